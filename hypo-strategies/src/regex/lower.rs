//! Makes a grammar of a pattern's tree.

use std::sync::Arc;

use hypo_core::draw::{CharSet, Size};
use regex_syntax::hir::Look;

use super::assertions::holds_at;
use super::compile::{Node, compile};
use crate::grammar::{self, Grammar, Id, Part};

/// Which strings a pattern stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Those that match it as a whole.
    Text,
    /// The same, in bytes that need not be UTF-8.
    Bytes,
    /// Those that hold a match.
    #[cfg_attr(not(feature = "json-schema"), allow(dead_code))]
    Search,
    /// The same, but under `(?i)` an ASCII letter stays ASCII. Only some engines take `ſ` for `s`.
    #[cfg_attr(not(feature = "json-schema"), allow(dead_code))]
    PortableSearch,
}

/// The grammar of `pattern`, or the cause and remedy of its refusal.
pub(crate) fn grammar(pattern: &str, mode: Mode) -> Result<Arc<Grammar>, String> {
    grammar::cached(["text", "bytes", "search", "portable"][mode as usize], pattern, || {
        let mut root = compile(pattern, mode != Mode::Bytes)?;
        if mode == Mode::PortableSearch {
            drop_foreign_cases(&mut root);
        }
        if matches!(mode, Mode::Search | Mode::PortableSearch) {
            pad(&mut root, Look::Start, false);
            pad(&mut root, Look::End, false);
        }
        let (mut parts, mut lengths) = (Vec::new(), Vec::new());
        let root = lower(root, &mut parts, &mut lengths);
        Ok(Grammar::new(parts, lengths, root))
    })
}

/// Removes the long s and the Kelvin sign from classes that are otherwise ASCII and have their
/// letters in both cases.
fn drop_foreign_cases(node: &mut Node) {
    match node {
        Node::Class(set) => {
            let is_folded = |range| match range {
                ('\u{17f}', '\u{17f}') => set.contains('s') && set.contains('S'),
                ('\u{212a}', '\u{212a}') => set.contains('k') && set.contains('K'),
                _ => false,
            };
            if set.ranges().all(|range| range.1.is_ascii() || is_folded(range)) {
                let ascii = CharSet::from_ranges(set.ranges().filter(|range| range.1.is_ascii()));
                *set = ascii.expect("a folded letter has its ASCII form");
            }
        }
        Node::Sequence(nodes) | Node::Alternatives(nodes) => {
            nodes.iter_mut().for_each(drop_foreign_cases);
        }
        Node::Repeat(node, _) => drop_foreign_cases(node),
        Node::Literal(_) | Node::Byte(_) | Node::Look(_) => {}
    }
}

/// Whether every match of `node` passes the anchor `end`.
fn is_anchored(node: &Node, end: Look) -> bool {
    match node {
        Node::Look(look) => *look == end,
        Node::Sequence(nodes) => nodes.iter().any(|node| is_anchored(node, end)),
        Node::Alternatives(nodes) => nodes.iter().all(|node| is_anchored(node, end)),
        Node::Repeat(node, size) => size.min > 0 && is_anchored(node, end),
        Node::Literal(_) | Node::Class(_) | Node::Byte(_) => false,
    }
}

/// Allows any text at one `end` of `node`, unless it is anchored there.
///
/// Where the anchor is not outermost, as in `(?i)^a`, the padding is empty but still drawn, because
/// stored buffers have a choice for it.
fn pad(node: &mut Node, end: Look, has_anchor: bool) {
    let has_anchor = has_anchor || is_anchored(node, end);
    match node {
        Node::Look(look) if *look == end => {}
        Node::Alternatives(nodes) => nodes.iter_mut().for_each(|node| pad(node, end, has_anchor)),
        Node::Sequence(nodes) if !nodes.is_empty() => {
            let outermost = if end == Look::Start { 0 } else { nodes.len() - 1 };
            pad(&mut nodes[outermost], end, has_anchor);
        }
        _ => {
            let size = if has_anchor { Size::exactly(0) } else { Size::ANY };
            let anything = Node::Repeat(Box::new(Node::Class(CharSet::all())), size);
            let own = std::mem::replace(node, Node::Sequence(Vec::new()));
            *node = Node::Sequence(if end == Look::Start {
                vec![anything, own]
            } else {
                vec![own, anything]
            });
        }
    }
}

fn lower(node: Node, parts: &mut Vec<Part>, lengths: &mut Vec<Size>) -> Id {
    let mut all = |nodes: Vec<Node>| {
        Vec::from_iter(nodes.into_iter().map(|node| lower(node, parts, lengths)))
    };
    let (part, length) = match node {
        Node::Literal(c) => (Part::Literal(c), Size::exactly(1)),
        Node::Class(set) => (Part::Class(set), Size::exactly(1)),
        Node::Byte(set) => (Part::Byte(set), Size::exactly(1)),
        Node::Look(look) => {
            (Part::Assertion(Box::new(move |text, at| holds_at(look, text, at))), Size::exactly(0))
        }
        Node::Sequence(nodes) => {
            let ids = all(nodes);
            let length = grammar::total(ids.iter().map(|&id| lengths[id]));
            (Part::Sequence(ids), length)
        }
        Node::Alternatives(nodes) => {
            let ids = all(nodes);
            let each = ids.iter().map(|&id| lengths[id]);
            let length = each.reduce(|a, b| Size { min: a.min.min(b.min), max: a.max.max(b.max) });
            (Part::Alternatives(ids, "regex"), length.unwrap_or(Size::ANY))
        }
        Node::Repeat(node, size) => {
            let id = lower(*node, parts, lengths);
            let Size { min, max } = lengths[id];
            let length =
                Size { min: min.saturating_mul(size.min), max: max.saturating_mul(size.max) };
            (Part::Repeat(id, size), length)
        }
    };
    parts.push(part);
    lengths.push(length);
    parts.len() - 1
}
