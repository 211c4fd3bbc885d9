//! Hashes a value's `Debug` text, so that a pin can tell whether it still gives the same value.
//!
//! The hash is part of buffer format 3, and must never change. It leaves out whatever can differ
//! while the value stays the same:
//!
//! - the order of fields, and of the entries of sets and maps;
//! - fields that the pin does not know, and the new names of those that it does;
//! - the name of a type, where the parameter's or field's declared type says it anyway;
//! - addresses, white space, and whether a character is escaped.

use std::hash::Hasher;

use fnv::FnvHasher;

/// A digest has this many bits, which take three bytes in a buffer.
const BITS: u32 = 21;

/// A hexadecimal number with this many digits is taken to be an address.
const ADDRESS_DIGITS: usize = 6;

/// A field of a derived struct or variant.
pub(super) struct KnownField {
    pub(super) constructor: &'static str,
    pub(super) name: &'static str,
    /// Its name in the buffer that is being replayed. `None` if it is new.
    pub(super) stored_as: Option<&'static str>,
    pub(super) type_name: &'static str,
}

impl KnownField {
    pub(super) fn is(&self, constructor: &str, name: &str) -> bool {
        self.constructor == constructor && self.name == name
    }
}

/// The digest of `text`, which shows a value of the type `type_name`.
pub(super) fn digest(text: &str, type_name: &str, known: &[KnownField]) -> u32 {
    let (mut outer, mut node) = (Vec::new(), Bracketed::new('\0', "", type_name, known));
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let (word, after) = rest.split_at(rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()));
        let (after, is_inside) = (after.trim_start(), !outer.is_empty());
        rest = match after.chars().next() {
            Some(bracket @ ('(' | '[' | '{')) => {
                let inner = Bracketed::new(bracket, word, node.item_type, known);
                outer.push(std::mem::replace(&mut node, inner));
                &after[1..]
            }
            Some(':') if node.takes_key(word) => {
                node.set_key(word.to_owned());
                &after[1..]
            }
            _ if !word.is_empty() => {
                node.add(word_hash(word, node.item_type));
                after
            }
            Some(',') if is_inside => {
                node.end_item();
                &after[1..]
            }
            Some(')' | ']' | '}') if is_inside => {
                close(&mut outer, &mut node);
                &after[1..]
            }
            _ => {
                let (literal, after) =
                    literal(rest).unwrap_or((first.into(), &rest[first.len_utf8()..]));
                node.add(hash(&[], &literal));
                after
            }
        }
        .trim_start();
    }
    while !outer.is_empty() {
        close(&mut outer, &mut node);
    }
    (hash(node.item.as_slice(), "") >> (64 - BITS)) as u32
}

fn close<'a>(outer: &mut Vec<Bracketed<'a>>, node: &mut Bracketed<'a>) {
    if let Some(parent) = outer.pop() {
        let inner = std::mem::replace(node, parent).finish();
        node.add(inner);
    }
}

/// A pair of brackets with the name before it, such as `Point { .. }`, `Some(..)` or `[..]`.
struct Bracketed<'a> {
    bracket: char,
    name: &'a str,
    /// The declared type of the nearest parameter or derived field around it.
    type_name: &'a str,
    known: &'a [KnownField],
    /// The items that have ended, and how many of those count.
    ended: usize,
    counted: usize,
    /// The sum of the hashes of those that count, with their keys; and the last one without its key.
    sum: u64,
    last: u64,
    /// The current item: its hash so far, its field's stored name or its position, and its type.
    item: Option<u64>,
    key: Option<String>,
    item_type: &'a str,
}

impl<'a> Bracketed<'a> {
    fn new(bracket: char, name: &'a str, type_name: &'a str, known: &'a [KnownField]) -> Self {
        let (ended, counted, sum, last, item, key) = Default::default();
        let item_type = type_name;
        let mut node = Self {
            bracket,
            name,
            type_name,
            known,
            ended,
            counted,
            sum,
            last,
            item,
            key,
            item_type,
        };
        node.begin_item();
        node
    }

    fn begin_item(&mut self) {
        self.set_key(if self.bracket == '{' { String::new() } else { self.ended.to_string() });
    }

    /// Whether `word` before a colon is the name of a field.
    fn takes_key(&self, word: &str) -> bool {
        self.bracket == '{' && !self.name.is_empty() && !word.is_empty() && self.item.is_none()
    }

    fn set_key(&mut self, key: String) {
        (self.key, self.item_type) = match self.known.iter().find(|field| field.is(self.name, &key))
        {
            Some(field) => (field.stored_as.map(str::to_owned), field.type_name),
            None => (Some(key), self.type_name),
        };
    }

    fn add(&mut self, part: u64) {
        self.item = Some(self.item.map_or(part, |before| hash(&[before, part], "")));
    }

    fn end_item(&mut self) {
        if let (Some(item), Some(key)) = (self.item.take(), &self.key) {
            self.sum = self.sum.wrapping_add(hash(&[item], key));
            (self.counted, self.last) = (self.counted + 1, item);
        }
        self.ended += 1;
        self.begin_item();
    }

    fn finish(mut self) -> u64 {
        self.end_item();
        match self.counted {
            0 if !self.name.is_empty() => word_hash(self.name, self.type_name),
            1 if names_type(self.name, self.type_name) => self.last,
            _ => hash(&[word_hash(self.name, self.type_name), self.sum], ""),
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && !c.is_whitespace()
}

/// Whether `word` is the name of `type_name`, or of a type in its generic arguments.
fn names_type(word: &str, type_name: &str) -> bool {
    word.starts_with(char::is_uppercase)
        && type_name.split(|c| !is_in_word(c)).any(|one| one == word)
}

fn word_hash(word: &str, type_name: &str) -> u64 {
    let is_address = word.strip_prefix("0x").is_some_and(|digits| digits.len() >= ADDRESS_DIGITS);
    hash(&[], if is_address || names_type(word, type_name) { "" } else { word })
}

/// The string or character literal at the start of `text`, and the text after it. `\u{..}` is
/// unescaped, since which characters `Debug` escapes depends on the release of Rust.
fn literal(text: &str) -> Option<(String, &str)> {
    let mut chars = text.chars();
    let is_character = text.starts_with("'\\") || text.chars().nth(2) == Some('\'');
    let quote = chars.next().filter(|&quote| quote == '"' || quote == '\'' && is_character)?;
    let mut literal = String::from(quote);
    loop {
        match chars.next() {
            Some('\\') => {
                match chars.as_str().strip_prefix("u{").and_then(|rest| rest.split_once('}')) {
                    Some((code, rest)) => {
                        literal.extend(u32::from_str_radix(code, 16).ok().and_then(char::from_u32));
                        chars = rest.chars();
                    }
                    None => literal.extend(['\\'].into_iter().chain(chars.next())),
                }
            }
            Some(c) if c != quote => literal.push(c),
            _ => return Some((literal, chars.as_str())),
        }
    }
}

/// FNV-1a, and then a mix of its high bits into its low ones, so that sums of hashes do not cancel.
fn hash(numbers: &[u64], text: &str) -> u64 {
    let mut hasher = FnvHasher::default();
    numbers.iter().for_each(|number| hasher.write(&number.to_le_bytes()));
    hasher.write(text.as_bytes());
    let hash = hasher.finish();
    (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(text: &str) -> u32 {
        digest(text, "Vec<app::Order>", &[])
    }

    #[test]
    fn the_same_value_has_the_same_digest() {
        let pairs = [
            ("A { x: 1, y: [2] }", "A {\n    y: [\n 2,\n],\n    x: 1,\n}"),
            ("{1: {\"a\", \"b\"}, 2: {}}", "{2: {}, 1: {\"b\", \"a\"}}"),
            ("(0x55d0c0de, 1)", "(0x7ffe0123, 1)"),
            ("(\"\\u{1fae9}\", '\\u{e9}')", "(\"\u{1fae9}\", 'é')"),
            ("[5]", "[Order(5)]"),
        ];
        for (a, b) in pairs {
            assert_eq!(plain(a), plain(b), "{a}");
        }
        assert_eq!(plain("Order { n: 1, m: 2 }"), digest("Sale { n: 1, m: 2 }", "Sale", &[]));
    }

    #[test]
    fn other_values_have_other_digests() {
        let texts = [
            "",
            "1",
            "-1",
            "[]",
            "[1]",
            "[[1]]",
            "[1, 2]",
            "[2, 1]",
            "[1, 1]",
            "[12]",
            "1.2",
            "A",
            "B",
            "A(1)",
            "B(1)",
            "A(1, 2)",
            "A(2, 1)",
            "A { x: 1, y: 2 }",
            "A { x: 2, y: 1 }",
            "{1: 2}",
            "{2: 1}",
            "{1: 2, 3: 4}",
            "{1: 4, 3: 2}",
            "\"a b\"",
            "\"ab\"",
            "\"A\"",
            "\"0x1234567\"",
            "\"{a, b}\"",
            "\"{b, a}\"",
            "','",
            "'\\''",
            "'\"'",
            "a) (b, 'é",
            "é",
            "0x10",
            "0x11",
        ];
        for (at, a) in texts.iter().enumerate() {
            assert!(texts[..at].iter().all(|b| plain(a) != plain(b)), "{a}");
        }
    }

    #[test]
    fn new_and_renamed_fields_do_not_count() {
        let field =
            |name, stored_as| KnownField { constructor: "A", name, stored_as, type_name: "u8" };
        let known = [field("new", None), field("renamed", Some("old"))];
        let edited = digest("[A { new: B(0), renamed: 1, same: 2 }]", "", &known);
        assert_eq!(edited, plain("[A { same: 2, old: 1 }]"));
    }
}
