//! What a name says about the literals beside it.
//!
//! `password` always means a credential. `token` and `key` more often hold a lexer's keyword or a
//! map's key, so beside those the literal itself decides.

/// How sure a name makes it that a literal beside it is a credential.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Hint {
    Certain,
    /// The literal may be a keyword, unless it mixes letters and digits or is longer than this.
    Ambiguous {
        longest_keyword: usize,
    },
}

/// Names of headers and settings are up to about this long, and keys are longer.
const LONGEST_KEYWORD: usize = 23;

/// These count anywhere in a name, as in `adminpassword`.
const STEMS: &[&str] =
    &["password", "passwd", "passphrase", "passcode", "secret", "credential", "apikey", "privkey"];

const WORDS: &[&str] = &["pwd", "pw", "creds", "jwt", "otp", "mnemonic", "pepper"];

/// These make a credential of `key`, `token`, `pass` or `pin`.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "access", "admin", "aes", "api", "app", "auth", "bearer", "bot", "cipher", "client", "csrf", "db",
    "decryption", "deploy", "encryption", "hmac", "licence", "license", "login", "master", "oauth",
    "priv", "private", "refresh", "rsa", "service", "session", "signing", "smtp", "ssh", "tls",
    "user", "webhook",
];

/// A name that ends in one of these only describes a credential, as `PASSWORD_LENGTH` does.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "age", "attempts", "bits", "chars", "count", "env", "error", "expiry", "field", "file", "header",
    "kind", "len", "length", "lifetime", "limit", "max", "min", "name", "param", "path", "prefix",
    "secs", "size", "timeout", "ttl", "type", "var",
];

/// The hint of an identifier, an environment variable or a key of a map.
pub(super) fn hint(name: &[u8]) -> Option<Hint> {
    if !may_hint(name) {
        return None;
    }
    let words = words(name);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let last = words.last()?.as_str();
    if DESCRIPTIONS.contains(&last) || matches!(words[0].as_str(), "max" | "min") {
        return None;
    }
    let has_stem =
        |word: &String| !word.starts_with("secretar") && STEMS.iter().any(|s| word.contains(s));
    if words.iter().any(has_stem) || has(WORDS) {
        return Some(Hint::Certain);
    }
    let longest_keyword = if has(&["token", "tokens", "pass"]) {
        LONGEST_KEYWORD / 2
    } else if has(&["key", "keys", "pin", "auth", "authorization", "bearer", "cookie", "salt"]) {
        LONGEST_KEYWORD
    } else {
        return None;
    };
    if has(&["key", "keys", "token", "tokens", "pass", "pin"]) && has(QUALIFIERS) {
        return Some(Hint::Certain);
    }
    // `GITHUB_TOKEN` is likelier to be a credential than a variable called `token` is.
    let is_constant = !name.iter().any(u8::is_ascii_lowercase);
    Some(Hint::Ambiguous { longest_keyword: longest_keyword >> u8::from(is_constant) })
}

/// The hint of a file's or a folder's name, for every literal inside.
pub(super) fn file_hint(stem: &[u8]) -> Option<Hint> {
    if stem == b"keys" { Some(Hint::Certain) } else { hint(stem) }
}

/// A quick test that nearly every name of a program fails.
fn may_hint(name: &[u8]) -> bool {
    let (mut at, len, mut last) = (0, name.len(), [0; 2]);
    while at < len {
        let letter = name[at] | 0x20;
        if let [_, b'p', b'w']
        | [b'p', b'a', b's']
        | [b'e', b'c', b'r']
        | [b'k', b'e', b'y' | b'n']
        | [b'c', b'r', b'e']
        | [b'a', b'u', b't']
        | [b'p', b'i', b'n']
        | [b'j', b'w', b't']
        | [b'o', b't', b'p']
        | [b'm', b'n', b'e']
        | [b'p', b'e', b'p']
        | [b'b', b'e', b'a']
        | [b'o', b'k', b'i']
        | [b's', b'a', b'l'] = [last[0], last[1], letter]
        {
            return true;
        }
        (last, at) = ([last[1], letter], at + 1);
    }
    false
}

/// The words of a name in snake, kebab or camel case, in lower case.
fn words(name: &[u8]) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), b'_');
    for &byte in name {
        if byte.is_ascii_alphabetic() {
            let starts = !last.is_ascii_alphabetic()
                || last.is_ascii_lowercase() && byte.is_ascii_uppercase();
            match words.last_mut().filter(|_| !starts) {
                Some(word) => word.push(byte.to_ascii_lowercase().into()),
                None => words.push(char::from(byte.to_ascii_lowercase()).into()),
            }
        }
        last = byte;
    }
    words
}

impl Hint {
    /// The hint for a whole function or file. A lexer's `next_token` is full of keywords.
    pub(super) fn for_a_block(self) -> Self {
        match self {
            Self::Certain => Self::Certain,
            Self::Ambiguous { .. } => Self::Ambiguous { longest_keyword: LONGEST_KEYWORD },
        }
    }

    /// Whether a string beside a name with this hint is a credential.
    pub(super) fn covers(self, text: &[u8]) -> bool {
        let has = |test: fn(&u8) -> bool| text.iter().any(test);
        match self {
            Self::Certain => text.len() >= 3,
            Self::Ambiguous { longest_keyword } => {
                let is_mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
                let is_long = text.len() > longest_keyword && text[0].is_ascii_alphanumeric();
                (is_mixed && text.len() >= 7)
                    || (is_long && has(u8::is_ascii_lowercase))
                    || (text.len() >= 8 && str::from_utf8(text).is_err())
            }
        }
    }
}
