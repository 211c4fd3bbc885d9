//! Pieces of text that mean something to parsers: keywords, escapes, delimiters and numerals.

use super::{Sampler, literals};

/// What data formats and languages read as something other than a plain word.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "true", "false", "null", "True", "FALSE", "Null", "nil", "None", "undefined", "yes", "no", "on",
    "off", "y", "n", "~", "NaN", "nan", "inf", "-inf", "+inf", "Infinity", "-Infinity", ".inf",
    ".nan", "if", "self", "type", "and", "or", "not",
];

/// Escape sequences: complete ones, truncated ones, and some with values out of range.
const ESCAPES: &[&str] = &[
    "\\", "\\\\", "\\\"", "\\'", "\\n", "\\0", "\\x", "\\x41", "\\xff", "\\u", "\\u0041",
    "\\u0000", "\\ud800", "\\u{41}", "\\\n", "%", "%2", "%20", "%25", "%00", "%ff", "%s", "&",
    "&amp;", "&lt;", "&#", "&#0;", "&#x41;", "=\r\n", "=3D", "\x1b[", "\x1b[0m", "$1", "${",
    "xn--",
];

pub(super) const DELIMITERS: &[&str] = &[
    "\r\n", "\n", "\n\n", "\r", " ", "  ", "\t", "\0", "\u{feff}", "\"", "\"\"", "'", "''",
    "\"\"\"", "```", "()", "[]", "{}", "(", ")", "[", "]", "{", "}", "{{", "}}", "<", ">", "</",
    "/>", "<a>", "<!--", "-->", "]]>", "<?", "/*", "*/", "//", "#", "# ", "--", "---", "- ", "-",
    "*", "**", ": ", ":", "::", ",", ", ", ";", "=", "==", "?", "@", "|", ".", "..", "...", "/",
    "./", "../", "://", "_", "+",
];

/// Valid text of common formats, as a start that gets past a parser's first checks.
#[rustfmt::skip]
const SAMPLES: &[&str] = &[
    "1970-01-01", "2000-02-29", "9999-12-31T23:59:59Z", "2016-12-31T23:59:60.5+00:00", "00:00:00",
    "24:00", "P1DT1S", "0.0.0.0", "255.255.255.255", "127.0.0.1:80", "::1", "::ffff:1.2.3.4",
    "10.0.0.0/8", "1.0.0", "1.2.3-a.1+b", "http://a.b/c?d=e#f", "file:///", "a@b.c", "C:\\",
    "/a/../b", "a.b", "a=b", "a: b", "[1]", "{\"a\":1}", "<a b=\"c\"/>", "[a](b)", "#fff",
    "text/plain", "en-US", "00000000-0000-0000-0000-000000000000", "AA==",
];

const UNITS: &[&str] =
    &["s", "ms", "ns", "m", "h", "d", "y", "k", "K", "B", "KB", "GiB", "%", "f", "i"];

/// `#` stands for decimal digits, `^` for a radix and its digits, `~` for a sign, `!` for a word that
/// names a float, and `$` for a unit.
const NUMERALS: &[&str] = &[
    "#", "#", "#", "#.#", "#.#", "#.", ".#", "#e#", "#e~#", "#.#E~#", "0^", "0^", "0^", "!", "#$",
    "#.#$", "#$#$",
];

/// What stands between words.
pub(super) const GAPS: &[&str] =
    &[" ", " ", " ", " ", " ", "  ", "\n", "\n", "\n\n", "\r\n", "\n ", "\t", "-", "_", ", ", ". "];

/// What opens and closes.
#[rustfmt::skip]
pub(crate) const PAIRS: &[(&str, &str)] = &[
    ("(", ")"), ("[", "]"), ("[", "]"), ("{", "}"), ("\"", "\""), ("'", "'"), ("<", ">"),
    ("<a>", "</a>"), ("{\"a\":", "}"), ("/*", "*/"), ("*", "*"), ("- ", ""),
];

impl Sampler {
    /// A word of any sort.
    pub(crate) fn any_word(&mut self) -> String {
        self.text.len = 0;
        self.push_word();
        self.text.as_slice().iter().collect()
    }

    /// Appends a word of any sort.
    pub(super) fn push_word(&mut self) {
        let list = match self.rng.below(8) {
            0 => KEYWORDS,
            1 | 2 => ESCAPES,
            3..=5 => DELIMITERS,
            6 => SAMPLES,
            _ => return self.push_numeral(),
        };
        let word = self.rng.pick(list);
        self.text.push_str(word);
    }

    /// Appends what a parser may take for a whole value.
    pub(super) fn push_value(&mut self) {
        let word = match self.rng.below(4) {
            0 => self.rng.pick(KEYWORDS),
            1 => self.rng.pick(SAMPLES),
            2 => self.rng.pick(DELIMITERS),
            _ => return self.push_word(),
        };
        self.text.push_str(word);
    }

    /// Appends a few numerals with one separator, as in a ratio, a time, a version or a list.
    pub(super) fn push_numerals(&mut self) {
        let separator =
            self.rng.pick(&['.', '.', '/', '/', ':', ':', '-', '-', ',', ' ', '+', '_']);
        let mut left = self.rng.pick(&[2, 2, 2, 3, 3, 4]);
        while left > 0 {
            if self.rng.one_in(8) {
                self.text.push('-');
            }
            self.push_digits();
            left -= 1;
            if left > 0 {
                self.text.push(separator);
            }
        }
    }

    /// Appends a number in one of the ways that people write them. Some have a stray sign,
    /// separator or zero, but only one: a parser that refuses the first never sees a second.
    pub(super) fn push_numeral(&mut self) {
        let sign = self.rng.pick(&["", "", "", "", "", "", "", "", "-", "-", "-", "+"]);
        self.text.push_str(sign);
        let shape = self.rng.pick(NUMERALS).as_bytes();
        let (stray, mut i) = (self.rng.index(4 * shape.len()), 0);
        while i < shape.len() {
            if i == stray {
                self.text.push(self.rng.pick(&['+', '-', '_', '.', '0']));
            }
            match shape[i] {
                b'#' => self.push_digits(),
                b'^' => {
                    let (letter, radix) = self.rng.pick(&[('b', 2), ('o', 8), ('x', 16)]);
                    self.text.push(letter);
                    for _ in 0..self.rng.pick(&[1, 1, 2, 2, 8, 17]) {
                        self.text.push(b"0123456789abcdef"[self.rng.index(radix)] as char);
                    }
                }
                b'~' => self.text.push(self.rng.pick(&['+', '-'])),
                b'!' => self.text.push_str(self.rng.pick(&["inf", "Infinity", "NaN", "nan"])),
                b'$' => self.text.push_str(self.rng.pick(UNITS)),
                byte => self.text.push(byte as char),
            }
            i += 1;
        }
    }

    pub(super) fn push_digits(&mut self) {
        if self.literals.kinds & literals::INTEGERS != 0
            && let Some(value) = self.integer_literal()
        {
            return self.text.push_str(&value.to_string());
        }
        let value = match self.rng.below(16) {
            0..=2 => return self.text.push('0'),
            3..=4 => return self.text.push('1'),
            5..=7 => self.rng.below(10).into(),
            8 | 9 => {
                let (tens, ones) = (self.rng.pick(&[0, 0, 1, 2, 3, 5, 6, 9]), self.rng.below(10));
                self.text.push((b'0' + tens) as char);
                ones.into()
            }
            10 => self.rng.below(3000).into(),
            11 => u128::from(self.rng.next() >> self.rng.below(64)),
            12 => {
                let (digit, count) = (self.rng.pick(&['0', '9']), 1 + self.rng.below(40));
                return (0..count).for_each(|_| self.text.push(digit));
            }
            // The greatest value of an integer type, and the first that is too large.
            _ => {
                let width = self.rng.pick(&[7, 8, 15, 16, 31, 31, 32, 32, 63, 63, 64, 64, 127]);
                (1_u128 << width) - u128::from(self.rng.below(2))
            }
        };
        self.text.push_str(&value.to_string());
    }
}
