//! Strings that match a regular expression.

mod assertions;
mod compile;

use std::cell::RefCell;
use std::collections::HashMap;
use std::panic::Location;
use std::sync::Arc;

use hypo_core::draw::{self, Branches, List, Site};
use hypo_core::{Data, Strategy, impl_or};
use regex_syntax::hir::Look;

use self::compile::Node;

/// How many compiled patterns a thread keeps.
const CACHED: usize = 256;

thread_local! {
    // A composite or a derived type builds its strategies anew for each example.
    static COMPILED: RefCell<HashMap<String, Arc<Node>>> = RefCell::default();
}

/// The strategy of [`from_regex`].
#[derive(Clone, Debug)]
#[must_use]
pub struct FromRegex {
    root: Arc<Node>,
    site: Site,
}

/// Strings that match the whole of `pattern`, in the syntax of the `regex` crate.
///
/// As there, `\d`, `\w` and `\s` cover all of Unicode unless the pattern starts with `(?-u)`.
/// Look-around, backreferences, a pattern that nothing matches and more than 100,000 repetitions
/// are errors.
///
/// ```
/// use hypo::prelude::*;
///
/// let versions = st::from_regex(r"v[0-9]+\.[0-9]+(-(alpha|beta))?");
/// let found = hypo::find(&Settings::default().seed(1), versions, |v| v.contains('-'));
/// assert_eq!(found.unwrap(), "v0.0-alpha");
/// ```
#[track_caller]
pub fn from_regex(pattern: impl AsRef<str>) -> FromRegex {
    let (pattern, site) = (pattern.as_ref(), Location::caller());
    let root = COMPILED.with_borrow(|compiled| compiled.get(pattern).cloned());
    let root = root.unwrap_or_else(|| {
        let root = Arc::new(compile::compile(pattern).unwrap_or_else(|cause| {
            draw::invalid(site, format_args!("`st::from_regex` cannot use `{pattern}`: {cause}"))
        }));
        COMPILED.with_borrow_mut(|compiled| {
            if compiled.len() == CACHED {
                compiled.clear();
            }
            compiled.insert(pattern.to_owned(), Arc::clone(&root));
        });
        root
    });
    FromRegex { root, site }
}

impl Strategy for FromRegex {
    type Value = String;

    fn generate(&self, data: &mut Data) -> String {
        draw::attempt(data, self.site, |data| {
            let mut output = Output::default();
            output.write(data, &self.root);
            let Output { text, looks } = output;
            looks.iter().all(|&(look, at)| assertions::holds_at(look, &text, at)).then_some(text)
        })
    }
}

impl_or!([] FromRegex);

#[derive(Default)]
struct Output {
    text: String,
    /// The assertions passed, with their offsets. They are checked once the text is whole.
    looks: Vec<(Look, usize)>,
}

impl Output {
    fn write(&mut self, data: &mut Data, node: &Node) {
        match node {
            Node::Literal(c) => self.text.push(*c),
            Node::Class(set) => self.text.push(draw::character(data, set)),
            Node::Look(look) => self.looks.push((*look, self.text.len())),
            Node::Sequence(nodes) => nodes.iter().for_each(|node| self.write(data, node)),
            Node::Alternatives(nodes) => {
                let branches =
                    Branches { label: "regex", count: nodes.len(), weights: None, exit: 0 };
                draw::branch(data, &branches, |data, index| self.write(data, &nodes[index]));
            }
            Node::Repeat(node, size) => {
                if let Node::Class(set) = &**node {
                    self.text += &draw::text(data, set, *size);
                } else {
                    let mut list = List::begin(data, *size);
                    while list.more(data) {
                        self.write(data, node);
                    }
                }
            }
        }
    }
}
