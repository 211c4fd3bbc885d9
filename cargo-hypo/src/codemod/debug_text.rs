//! From what `Debug` printed to a Rust expression. Only literals, constructors and collections are
//! let through, so no other code can get from a regression file into the source.

use proc_macro2::{Delimiter, Group, TokenTree};
use syn::Item;

use super::expand::is_punct;
use super::text;
use crate::tree::Tree;

pub struct Printer<'a> {
    pub tree: &'a Tree,
    /// As much as is known of the whole value's type.
    pub ty: &'a str,
}

/// Splits the tokens at their commas.
pub fn items(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    tokens.split(|token| is_punct(token, ",")).filter(|item| !item.is_empty())
}

/// Whether the expression names nothing that could be out of scope.
pub fn is_plain(value: &str) -> bool {
    let is_name = |word: &&str| word.starts_with(char::is_alphabetic);
    let mut names = text::words(value).into_iter().filter(is_name);
    names.all(|name| matches!(name, "vec" | "true" | "false" | "Some" | "None" | "Ok" | "Err"))
}

impl Printer<'_> {
    /// `takes_literals` tells that `#[example]` makes a `String` of a string literal here.
    pub fn value(&self, tokens: &[TokenTree], takes_literals: bool) -> Option<String> {
        match tokens {
            [TokenTree::Group(group)] => self.collection(group, takes_literals),
            [TokenTree::Literal(text)] if text.to_string().starts_with('"') && !takes_literals => {
                Some(format!("{text}.into()"))
            }
            [TokenTree::Ident(name), TokenTree::Group(fields)] => {
                let name = name.to_string();
                let is_std = matches!(&*name, "Some" | "Ok" | "Err");
                let name = self.constructor(name)?;
                Some(match fields.delimiter() {
                    Delimiter::Parenthesis => {
                        format!(
                            "{name}({})",
                            self.list(fields, takes_literals && is_std)?.join(", ")
                        )
                    }
                    Delimiter::Brace => {
                        let field = |name: &[TokenTree], value| match name {
                            [TokenTree::Ident(name)] => Some(format!("{name}: {value}")),
                            _ => None,
                        };
                        format!("{name} {{ {} }}", self.pairs(fields, field)?)
                    }
                    _ => return None,
                })
            }
            _ => tokens.iter().map(|token| self.scalar(token)).collect(),
        }
    }

    /// One token of a number, a range or a unit variant.
    fn scalar(&self, token: &TokenTree) -> Option<String> {
        let float = if self.ty.contains("f32") { "f32" } else { "f64" };
        match (token, token.to_string()) {
            (TokenTree::Ident(_), word) => match &*word {
                "inf" => Some(format!("{float}::INFINITY")),
                "NaN" => Some(format!("{float}::NAN")),
                "true" | "false" => Some(word),
                _ => self.constructor(word),
            },
            (TokenTree::Literal(_), word) => Some(word),
            (_, word) => is_punct(token, "-.=").then_some(word),
        }
    }

    fn collection(&self, group: &Group, takes_literals: bool) -> Option<String> {
        let has = |name| text::mentions(self.ty, name);
        let collected = |items| format!("vec![{items}].into_iter().collect()");
        Some(match group.delimiter() {
            Delimiter::Parenthesis => match &self.list(group, takes_literals)?[..] {
                [only] => format!("({only},)"),
                all => format!("({})", all.join(", ")),
            },
            Delimiter::Bracket if has("[") && !has("Vec") => {
                format!("[{}]", self.list(group, takes_literals)?.join(", "))
            }
            Delimiter::Bracket
                if !["VecDeque", "LinkedList", "BinaryHeap"].into_iter().any(has) =>
            {
                format!("vec![{}]", self.list(group, takes_literals)?.join(", "))
            }
            _ if group.stream().is_empty() => "Default::default()".to_owned(),
            _ if group.stream().into_iter().any(|token| is_punct(&token, ":")) => {
                let entry = |key: &[TokenTree], value| {
                    Some(format!("({}, {value})", self.value(key, false)?))
                };
                collected(self.pairs(group, entry)?)
            }
            _ => collected(self.list(group, false)?.join(", ")),
        })
    }

    fn list(&self, group: &Group, takes_literals: bool) -> Option<Vec<String>> {
        let tokens: Vec<_> = group.stream().into_iter().collect();
        items(&tokens).map(|item| self.value(item, takes_literals)).collect()
    }

    /// Converts each `key: value` in the group with `print`, and joins the results with commas.
    fn pairs(
        &self,
        group: &Group,
        print: impl Fn(&[TokenTree], String) -> Option<String>,
    ) -> Option<String> {
        let tokens: Vec<_> = group.stream().into_iter().collect();
        let pairs = items(&tokens).map(|item| {
            let (key, value) = item.split_at(item.iter().position(|t| is_punct(t, ":"))?);
            print(key, self.value(&value[1..], false)?)
        });
        Some(pairs.collect::<Option<Vec<_>>>()?.join(", "))
    }

    /// `Debug` prints a variant without its enum, so look for the enum in the package.
    fn constructor(&self, name: String) -> Option<String> {
        if matches!(&*name, "Some" | "None" | "Ok" | "Err") {
            return Some(name);
        }
        let paths = self.tree.items().filter_map(|(_, item)| match item {
            Item::Struct(item) if item.ident == name => Some((&item.ident, name.clone())),
            Item::Enum(item) if item.variants.iter().any(|variant| variant.ident == name) => {
                Some((&item.ident, format!("{}::{name}", item.ident)))
            }
            _ => None,
        });
        let nearest = paths.min_by_key(|(owner, _)| !text::mentions(self.ty, &owner.to_string()));
        nearest
            .map(|(_, path)| path)
            .or_else(|| name.starts_with(char::is_uppercase).then_some(name))
    }
}
