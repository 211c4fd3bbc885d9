//! Counts properties by their tokens, so that those which cannot be converted are counted too.

use std::collections::HashMap;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Item;

use super::expand::{self, is_punct};
use super::library::Library;
use super::text;
use crate::tree::Tree;

/// The macros that hold properties.
const BLOCKS: [&str; 3] = ["proptest", "quickcheck", "prop_state_machine"];

/// rustc's own limit on macros that call macros.
const DEEPEST: usize = 128;

/// The most calls to expand. Only a macro that never ends comes near it.
const MOST_CALLS: usize = 100_000;

/// The properties that are written out in `code`, outside the definitions of macros.
/// `runners` are the package's own functions that run one.
pub fn properties(code: &str, runners: &[String]) -> usize {
    let mut calls = vec!["quickcheck", "quicktest"];
    calls.extend(
        runners.iter().map(String::as_str).chain(code.contains("TestRunner").then_some("run")),
    );
    code.parse().map_or(0, |tokens| written(tokens, &calls))
}

/// Whether a function takes a quickcheck property.
pub fn is_runner(function: &syn::ItemFn) -> bool {
    let signature = &function.sig;
    quote::quote!(#signature).to_string().contains("Testable")
}

pub fn runners(tree: &Tree) -> Vec<String> {
    let names = tree.items().filter_map(|(_, item)| match item {
        Item::Fn(function) if is_runner(function) => Some(function.sig.ident.to_string()),
        _ => None,
    });
    names.collect()
}

/// Counts the properties in `tokens`. Each call of a function or method among `calls` is one.
fn written(tokens: TokenStream, calls: &[&str]) -> usize {
    use TokenTree::{Group, Ident};
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut count, mut rest) = (0, &tokens[..]);
    while !rest.is_empty() {
        let (found, length) = match rest {
            [Ident(name), _, _, Group(_), ..] if name == "macro_rules" => (0, 4),
            [Ident(word), _, ..] if word == "fn" && matches!(rest[1], Ident(_)) => (0, 2),
            [Ident(name), bang, Group(inside), ..]
                if is_punct(bang, "!") && (BLOCKS.iter().any(|block| name == block)) =>
            {
                (in_block(inside.stream(), name == "proptest", calls), 3)
            }
            [hash, Group(attr), after @ ..] if is_punct(hash, "#") => {
                (usize::from(is_mark(attr.stream()) && starts_function(after)), 2)
            }
            [Ident(name), Group(arguments), ..]
                if arguments.delimiter() == Delimiter::Parenthesis
                    && calls.iter().any(|call| name == call) =>
            {
                (1, 2)
            }
            [Group(group), ..] => (written(group.stream(), calls), 1),
            _ => (0, 1),
        };
        (count, rest) = (count + found, &rest[length..]);
    }
    count
}

/// Counts the properties inside one `proptest!` or `quickcheck!`: its functions, or its one
/// closure.
fn in_block(inside: TokenStream, takes_closure: bool, calls: &[&str]) -> usize {
    let tokens: Vec<_> = inside.clone().into_iter().collect();
    // `quickcheck! { @as_items .. }` calls an inner rule, which only passes its items on.
    if tokens.first().is_some_and(|first| is_punct(first, "@")) {
        return written(inside, calls);
    }
    let is_function = |pair: &&[TokenTree]| match pair {
        [TokenTree::Ident(word), TokenTree::Group(name)] => {
            word == "fn" && name.delimiter() == Delimiter::Bracket
        }
        [TokenTree::Ident(word), _] => word == "fn",
        _ => false,
    };
    let is_closure = takes_closure && tokens.iter().any(|token| is_punct(token, "|"));
    tokens.windows(2).filter(is_function).count().max(usize::from(is_closure))
}

/// Whether the attribute is `quickcheck`, `proptest(..)` or `property_test`, by any path and even
/// inside `cfg_attr`.
fn is_mark(attr: TokenStream) -> bool {
    let tokens: Vec<_> = attr.into_iter().collect();
    match &tokens[..] {
        [TokenTree::Ident(name), TokenTree::Group(list)] if name == "cfg_attr" => {
            let list: Vec<_> = list.stream().into_iter().collect();
            let mut attrs = list.split(|token| is_punct(token, ",")).skip(1);
            attrs.any(|attr| is_mark(attr.iter().cloned().collect()))
        }
        _ => tokens.iter().take_while(|token| !is_punct(token, "=")).any(|token| {
            matches!(token, TokenTree::Ident(name)
                if name == "quickcheck_async" || Library::of_macro(&name.to_string()).is_some())
        }),
    }
}

fn starts_function(tokens: &[TokenTree]) -> bool {
    let mut words = tokens.iter().filter_map(|token| match token {
        TokenTree::Ident(word) => Some(word),
        _ => None,
    });
    words.find(|word| *word != "pub" && *word != "async").is_some_and(|word| word == "fn")
}

/// For each of the package's own macros, by its root module and name: the properties that all its
/// calls write.
pub fn by_macro(tree: &Tree, runners: &[String]) -> HashMap<(usize, String), usize> {
    let definitions = tree.items().filter_map(|(id, item)| match item {
        Item::Macro(rules) => {
            let name = rules.ident.as_ref()?.to_string();
            Some(Definition { root: tree.root(id.module), name, rules: &rules.mac.tokens })
        }
        _ => None,
    });
    let mut others: Vec<_> = definitions.collect();
    let mut counter =
        Counter { runners, definitions: Vec::new(), counts: HashMap::new(), calls: 0 };
    // Only the macros that lead to a property are worth expanding.
    while let Some(index) = others.iter().position(|other| {
        let code = other.rules.to_string();
        ["proptest", "quickcheck", "property_test", "TestRunner"].iter().any(|w| code.contains(w))
            || runners.iter().any(|name| code.contains(name))
            || counter.definitions.iter().any(|known| text::mentions(&code, &known.name))
    }) {
        counter.definitions.push(others.remove(index));
    }
    if !counter.definitions.is_empty() {
        for (id, item) in tree.items().filter(|(_, item)| !matches!(item, Item::Mod(_))) {
            counter.walk(quote::quote!(#item), tree.root(id.module), 0);
        }
    }
    counter.counts
}

struct Definition<'a> {
    root: usize,
    name: String,
    rules: &'a TokenStream,
}

struct Counter<'a> {
    runners: &'a [String],
    definitions: Vec<Definition<'a>>,
    counts: HashMap<(usize, String), usize>,
    calls: usize,
}

impl Counter<'_> {
    fn walk(&mut self, tokens: TokenStream, root: usize, depth: usize) {
        use TokenTree::{Group, Ident};
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            let Group(group) = token else { continue };
            let called = match &tokens[..at] {
                [.., Ident(word), _, _] if word == "macro_rules" => continue,
                // A path leads to another crate's macro, unless it starts at `crate`.
                [.., Ident(from), _, colon, _, _] if is_punct(colon, ":") && from != "crate" => {
                    None
                }
                [.., Ident(name), bang] if is_punct(bang, "!") => Some(name),
                _ => None,
            };
            let is_called = |known: &&Definition| called.is_some_and(|name| *name == known.name);
            let known = self.definitions.iter().filter(is_called).min_by_key(|d| d.root != root);
            let known = known.filter(|d| d.root == root || Library::of_macro(&d.name).is_none());
            let output = known
                .filter(|_| depth < DEEPEST && self.calls < MOST_CALLS)
                .and_then(|known| Some((known, expand::expand(known.rules, group.stream())?)));
            let Some((known, output)) = output else {
                self.walk(group.stream(), root, depth);
                continue;
            };
            // Properties that are written in the call's arguments have been counted already.
            let added = properties(&output.to_string(), self.runners)
                .saturating_sub(properties(&group.stream().to_string(), self.runners));
            *self.counts.entry((known.root, known.name.clone())).or_default() += added;
            self.calls += 1;
            self.walk(output, root, depth + 1);
        }
    }
}
