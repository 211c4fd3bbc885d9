//! Finds the credentials in the source, so that none is tried, shown in a report or stored.
//!
//! A literal is taken for a credential by its shape, by a name beside it, or by its file's name. A
//! doubtful literal counts as a credential, since leaving it out costs the search only one guess.

mod clauses;
mod names;
mod shapes;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::Path;

use names::Hint;

use super::lexer::Kind;
use super::modules::{self, Code};
use super::value::{self, Value};
use crate::choice::{Choice, Token};

/// The longest string that is searched for credentials. A private key has a few thousand bytes.
const LONGEST: usize = 1 << 16;

/// A shorter credential counts only as a whole word, so that `pass` is not found in `compass`.
const SHORTEST_INFIX: usize = 6;

/// The credentials of some source.
#[derive(Default)]
pub(crate) struct Credentials {
    texts: Vec<Vec<u8>>,
    /// A bit for each pair of bytes with which one of `texts` begins.
    beginnings: Vec<u64>,
    integers: Vec<i128>,
}

/// Whether `text` holds a token with a known prefix, a URL's password or a `password=..`.
pub(crate) fn looks_like_credential(text: &[u8]) -> bool {
    !shapes::announced(text).is_empty()
}

/// Whether a variable of this name is likely to hold a credential.
pub(crate) fn names_credential(name: &str) -> bool {
    names::hint(name.as_bytes()).is_some()
}

impl Credentials {
    /// The credentials of a package and its workspace, even in code whose literals are not tried.
    pub(crate) fn of_package(package_root: &Path) -> Self {
        Self::find(&mut modules::read(package_root, usize::MAX).codes)
    }

    /// Finds the credentials of `codes`, and blanks the tokens of those that are arrays of bytes.
    pub(super) fn find(codes: &mut [Code]) -> Self {
        let (mut found, mut constants) = (Self::default(), Vec::new());
        for code in codes.iter_mut() {
            found.search(code, &mut constants);
        }
        // In `password == EXPECTED`, the credential is wherever that constant is defined.
        for code in codes.iter_mut().filter(|_| !constants.is_empty()) {
            let mut at = 1;
            while at < code.tokens.len() {
                if matches!(code.tokens[at - 1].first, b'c' | b's')
                    && matches!(code.text(at - 1), b"const" | b"static")
                    && constants.iter().any(|name| name == code.text(at))
                {
                    found.take(code, clauses::around(code, at, &[]), at, Hint::Certain);
                }
                at += 1;
            }
        }
        found
    }

    fn search(&mut self, code: &mut Code, constants: &mut Vec<Vec<u8>>) {
        for hint in code.names.iter().filter_map(|name| names::file_hint(name)).collect::<Vec<_>>()
        {
            self.take(code, 0..code.tokens.len(), usize::MAX, hint);
        }
        let (mut brackets, mut at) = (Vec::new(), 0);
        while at < code.tokens.len() {
            let token = code.tokens[at];
            let hint = match token.kind {
                Kind::Word => hint_at(code, at),
                Kind::Quoted => self.search_string(code.text(at)),
                Kind::Open => {
                    brackets.push(token.first);
                    if token.first == b'[' {
                        self.take_array(code, at, shapes::is_binary_key);
                    }
                    None
                }
                Kind::Close => brackets.pop().and(None),
                Kind::Number | Kind::Sign => None,
            };
            if let Some(hint) = hint {
                let clause = clauses::around(code, at, &brackets);
                if hint == Hint::Certain {
                    self.follow_names(code, clause.clone(), constants);
                }
                self.take(code, clause, at, hint);
            }
            at += 1;
        }
    }

    /// Takes the parts of a string that have a credential's shape. A string that is itself a name,
    /// as in `env::var("DB_PASSWORD")`, gives its hint.
    fn search_string(&mut self, token: &[u8]) -> Option<Hint> {
        let text = value::quoted(token, LONGEST)?;
        for part in [shapes::announced(&text), shapes::random_runs(&text)].concat() {
            self.add(&text[part]);
        }
        if shapes::is_binary_key(&text) {
            self.add(&text);
        }
        let is_of_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
        names::hint(&text).filter(|_| text.iter().all(is_of_name))
    }

    /// Takes the literals among `tokens` that `hint` covers, except the `name` that gave the hint.
    fn take(&mut self, code: &mut Code, tokens: Range<usize>, name: usize, hint: Hint) {
        let hint = if tokens.len() > 32 { hint.for_a_block() } else { hint };
        for at in tokens.filter(|&at| at != name) {
            match code.tokens[at].kind {
                Kind::Quoted => match value::quoted(code.text(at), LONGEST) {
                    Some(text) if hint.covers(&text) => self.add(&text),
                    _ => {}
                },
                Kind::Number if hint == Hint::Certain => {
                    // Small and round numbers are limits.
                    if let Some(Value::Integer(number @ (..0 | 1000..))) =
                        value::number(code.text(at))
                        && number % 100 != 0
                        && number.count_ones() > 1
                    {
                        self.integers.push(number);
                        self.add(number.to_string().as_bytes());
                    }
                }
                Kind::Open if code.tokens[at].first == b'[' => {
                    self.take_array(code, at, |bytes| hint == Hint::Certain || bytes.len() >= 16);
                }
                _ => {}
            }
        }
    }

    /// Takes an array of bytes. Its numbers are blanked, since a list that tried the source's
    /// integers in turn would spell it.
    fn take_array(&mut self, code: &mut Code, open: usize, is_secret: impl Fn(&[u8]) -> bool) {
        if let Some(bytes) = value::byte_array(code, open).filter(|bytes| is_secret(bytes)) {
            self.add(&bytes);
            let items = code.tokens[open + 1..].iter_mut().take(2 * bytes.len() - 1);
            items.for_each(|token| token.kind = Kind::Sign);
        }
    }

    /// Notes the constants of a credential's `clause`, and takes the values of the variables that
    /// it is compared with.
    fn follow_names(
        &mut self,
        code: &mut Code,
        clause: Range<usize>,
        constants: &mut Vec<Vec<u8>>,
    ) {
        for at in clause {
            if code.tokens[at].kind != Kind::Word {
                continue;
            }
            let name = code.text(at).to_vec();
            let is_compared = [at.wrapping_sub(1), at + 1]
                .iter()
                .any(|&sign| matches!(code.text(sign), b"==" | b"!="));
            if !name.iter().any(u8::is_ascii_lowercase) && !constants.contains(&name) {
                constants.push(name);
            } else if is_compared
                && let Some(bound) = (at.saturating_sub(400).max(1)..at)
                    .rfind(|&bound| code.text(bound) == name && code.text(bound - 1) == b"let")
            {
                self.take(code, clauses::around(code, bound, &[]), bound, Hint::Certain);
            }
        }
    }

    /// Counts `text` as a credential, unless it has under three bytes.
    pub(crate) fn add(&mut self, text: &[u8]) {
        if text.len() >= 3 && !self.texts.iter().any(|known| known == text) {
            let pair = usize::from(text[0]) << 8 | usize::from(text[1]);
            self.beginnings.resize(1 << 10, 0);
            self.beginnings[pair >> 6] |= 1 << (pair & 63);
            self.texts.push(text.to_vec());
        }
    }

    /// Whether `bytes` hold one of the credentials.
    pub(crate) fn occur_in(&self, bytes: &[u8]) -> bool {
        let (beginnings, mut at) = (&self.beginnings[..], 0);
        let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
        while at + 2 < bytes.len() && !beginnings.is_empty() {
            let pair = (bytes[at] as usize) << 8 | bytes[at + 1] as usize;
            let starts_here = |text: &Vec<u8>| {
                bytes[at..].starts_with(text)
                    && (text.len() >= SHORTEST_INFIX
                        || !(is_letter(at.wrapping_sub(1)) || is_letter(at + text.len())))
            };
            if beginnings[pair >> 6] >> (pair & 63) & 1 == 1 && self.texts.iter().any(starts_here) {
                return true;
            }
            at += 1;
        }
        false
    }

    /// Whether the characters, bytes or integers of an example hold one of the credentials.
    pub(crate) fn occur_among(&self, tokens: &[Token]) -> bool {
        let mut bytes = Vec::new();
        for token in tokens {
            match *token {
                Token::Choice(Choice::Char(c)) => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
                Token::Choice(Choice::Int(byte @ 0..=255)) => bytes.push(byte as u8),
                Token::Choice(Choice::Int(number)) if self.include(number) => return true,
                // The end of a string or a list.
                Token::Choice(Choice::Bool(false)) => bytes.push(0),
                _ => {}
            }
        }
        self.occur_in(&bytes)
    }

    /// The credentials that are text or bytes. Of a URL, that is the password alone.
    pub(crate) fn texts(&self) -> &[Vec<u8>] {
        &self.texts
    }

    /// Whether `number` or its negative is one of the credentials.
    pub(super) fn include(&self, number: i128) -> bool {
        self.integers.iter().any(|&secret| secret == number || secret == number.wrapping_neg())
    }
}

/// The hint of the identifier at `at`.
fn hint_at(code: &Code, at: usize) -> Option<Hint> {
    let hint = names::hint(code.text(at))?;
    match (code.text(at), code.text(at + 1), code.text(at + 2)) {
        (_, b".", b"len" | b"is_empty") => None,
        // Elsewhere, as in `Box::pin`, the word has nothing to do with credentials.
        (b"pin" | b"PIN", b"==" | b"!=" | b":", _) => Some(Hint::Certain),
        (b"pin" | b"Pin", ..) => None,
        _ => Some(hint),
    }
}
