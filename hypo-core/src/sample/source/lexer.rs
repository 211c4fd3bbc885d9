//! Splits Rust source into tokens, without comments.
//!
//! It runs unoptimised in every test process, where a real lexer is twenty times slower, hence the
//! plain loops. Any bytes are accepted.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// A string or a character, with its quotes and any prefix.
    Quoted,
    /// `(`, `[` or `{`.
    Open,
    Close,
    /// Other punctuation. The operators that compare, match or shift are one token each.
    Sign,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Lexeme {
    pub kind: Kind,
    /// The first byte of the text.
    pub first: u8,
    pub start: usize,
    pub end: usize,
}

impl Lexeme {
    #[inline(always)]
    pub(crate) fn text<'a>(&self, source: &'a [u8]) -> &'a [u8] {
        &source[self.start..self.end]
    }
}

/// The tokens of `source`. The text of its doc comments is appended to `docs`.
pub(super) fn tokens(source: &[u8], docs: &mut Vec<u8>) -> Vec<Lexeme> {
    let mut tokens: Vec<Lexeme> = Vec::with_capacity(source.len() / 6);
    let (mut at, len) =
        (if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }, source.len());
    let mut after_dot = false;
    while at < len {
        let (start, first) = (at, source[at]);
        at += 1;
        if first <= b' ' {
            continue;
        }
        let kind = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => {
                at = word_end(source, at);
                match (at - start <= 2, byte(source, at)) {
                    (true, b'"' | b'\'' | b'#') => prefixed(source, start, &mut at),
                    _ => Kind::Word,
                }
            }
            b'(' | b'[' | b'{' => Kind::Open,
            b')' | b']' | b'}' => Kind::Close,
            b'0'..=b'9' => {
                at = if after_dot { word_end(source, at) } else { number_end(source, start) };
                // After a dot, it is a tuple's field.
                if after_dot { Kind::Word } else { Kind::Number }
            }
            b'"' => {
                at = quote_end(source, at, b'"');
                Kind::Quoted
            }
            b'\'' => character_or_lifetime(source, &mut at),
            b'/' if byte(source, at) == b'/' => {
                while at < len && source[at] != b'\n' {
                    at += 1;
                }
                if matches!(byte(source, start + 2), b'/' | b'!') {
                    docs.extend_from_slice(&source[start + 3..len.min(at + 1)]);
                }
                continue;
            }
            b'/' if byte(source, at) == b'*' => {
                at = comment_end(source, at + 1);
                if let [b'/', b'*', b'*' | b'!', text @ .., b'*', b'/'] = &source[start..at] {
                    docs.extend_from_slice(text);
                }
                continue;
            }
            _ => {
                at += match (first, byte(source, at)) {
                    (b'.', b'.') => 1 + (byte(source, at + 1) == b'=') as usize,
                    (b'=' | b'!' | b'<' | b'>', b'=') | (b'=' | b'-', b'>') => 1,
                    (b'<', b'<') | (b'>', b'>') | (b':', b':') | (b'|', b'|') => 1,
                    (b'&', b'&') => 1,
                    _ => 0,
                };
                Kind::Sign
            }
        };
        after_dot = first == b'.' && at == start + 1;
        tokens.push(Lexeme { kind, first, start, end: at });
    }
    tokens
}

/// The index of the token that closes the group opened at `open`, or else the number of tokens.
pub(super) fn closing(tokens: &[Lexeme], open: usize) -> usize {
    let (mut at, mut depth, len) = (open + 1, 1, tokens.len());
    while at < len {
        match tokens[at].kind {
            Kind::Open => depth += 1,
            Kind::Close if depth == 1 => return at,
            Kind::Close => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    len
}

/// The text of the token at `index`, or nothing if there is none.
pub(super) fn text_at<'a>(source: &'a [u8], tokens: &[Lexeme], index: usize) -> &'a [u8] {
    if index < tokens.len() { tokens[index].text(source) } else { b"" }
}

#[inline(always)]
fn byte(source: &[u8], at: usize) -> u8 {
    if at < source.len() { source[at] } else { 0 }
}

#[inline(always)]
fn word_end(source: &[u8], mut at: usize) -> usize {
    let len = source.len();
    while at < len && matches!(source[at], b'a'..=b'z' | b'_' | b'A'..=b'Z' | b'0'..=b'9' | 0x80..)
    {
        at += 1;
    }
    at
}

fn number_end(source: &[u8], start: usize) -> usize {
    let mut at = word_end(source, start);
    if matches!(&source[start..at], [b'0', b'x' | b'o' | b'b', ..]) {
        return at;
    }
    // The dot of `1..2` and of `1.max(2)` is no part of the number.
    if byte(source, at) == b'.'
        && !matches!(byte(source, at + 1), b'.' | b'_' | b'A'..=b'Z' | b'a'..=b'z')
    {
        at = word_end(source, at + 1);
    }
    let has_exponent = matches!(source[start..at], [.., b'0'..=b'9' | b'_', b'e' | b'E']);
    if has_exponent && matches!(byte(source, at), b'+' | b'-') {
        at = word_end(source, at + 1);
    }
    at
}

/// Reads on from a word of one or two letters that a quote or a `#` follows.
fn prefixed(source: &[u8], start: usize, at: &mut usize) -> Kind {
    match (&source[start..*at], source[*at]) {
        (b"b" | b"c", quote @ (b'"' | b'\'')) => *at = quote_end(source, *at + 1, quote),
        (b"r" | b"br" | b"cr", _) => {
            let hashes = source[*at..].iter().take_while(|&&byte| byte == b'#').count();
            if byte(source, *at + hashes) != b'"' {
                *at = word_end(source, *at + hashes);
                return Kind::Word;
            }
            *at = raw_end(source, *at + hashes + 1, hashes);
        }
        _ => return Kind::Word,
    }
    Kind::Quoted
}

fn character_or_lifetime(source: &[u8], at: &mut usize) -> Kind {
    let end = word_end(source, *at);
    if end > *at && byte(source, end) != b'\'' {
        *at = end;
        return Kind::Word;
    }
    *at = quote_end(source, *at, b'\'');
    Kind::Quoted
}

fn quote_end(source: &[u8], mut at: usize, quote: u8) -> usize {
    let len = source.len();
    while at < len && source[at] != quote {
        at += if source[at] == b'\\' { 2 } else { 1 };
    }
    len.min(at + 1)
}

fn raw_end(source: &[u8], mut at: usize, hashes: usize) -> usize {
    let len = source.len();
    while at < len {
        at += 1;
        if source[at - 1] == b'"' && (at..at + hashes).all(|at| byte(source, at) == b'#') {
            return at + hashes;
        }
    }
    len
}

fn comment_end(source: &[u8], mut at: usize) -> usize {
    let (mut depth, len) = (1, source.len());
    while depth > 0 && at < len {
        match (source[at], byte(source, at + 1)) {
            (b'/', b'*') => (depth, at) = (depth + 1, at + 2),
            (b'*', b'/') => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    at
}
