//! Which values a strategy gives, as far as its text shows. It decides which test gets a pin.

use std::collections::BTreeSet;

use regex_syntax::hir::{Class, Hir, HirKind};
use syn::{Expr, Lit, UnOp};

use crate::tree;

#[derive(Clone)]
pub enum Domain {
    /// Every value of the type.
    All,
    Unknown,
    /// The start, the end, and whether the end is included.
    Numbers(f64, f64, bool),
    Matching(Hir),
    /// The elements, and the length.
    Lists(Box<Domain>, Box<Domain>),
    Tuples(Vec<Domain>),
}

impl Domain {
    /// Whether it has the value that `Debug` printed, if that can be told.
    pub fn has(&self, value: &Expr) -> Option<bool> {
        let all = |verdicts: Vec<Option<bool>>| {
            if verdicts.contains(&Some(false)) {
                Some(false)
            } else {
                verdicts.into_iter().min().unwrap_or(Some(true))
            }
        };
        match (self, value) {
            (Self::All, _) => Some(true),
            (Self::Numbers(..), _) => self.has_number(literal(value)?),
            (Self::Matching(pattern), _) => {
                let text = tree::string(value)?;
                Some(ends(pattern, &text, [0].into()).contains(&text.len()))
            }
            (Self::Lists(element, length), Expr::Array(list)) => {
                let elements = list.elems.iter().map(|value| element.has(value));
                all(elements.chain([length.has_number(list.elems.len() as f64)]).collect())
            }
            (Self::Tuples(parts), Expr::Tuple(tuple)) => {
                all(parts.iter().zip(&tuple.elems).map(|(part, value)| part.has(value)).collect())
            }
            _ => None,
        }
    }

    fn has_number(&self, number: f64) -> Option<bool> {
        let &Self::Numbers(start, end, is_closed) = self else { return None };
        Some(start <= number && (number < end || (is_closed && number == end)))
    }
}

pub fn literal(expr: &Expr) -> Option<f64> {
    match expr {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => Some(-literal(&unary.expr)?),
        Expr::Lit(number) => match &number.lit {
            Lit::Int(number) => number.base10_parse().ok(),
            Lit::Float(number) => number.base10_parse().ok(),
            _ => None,
        },
        _ => None,
    }
}

/// The offsets in `text` at which a match can end, if it starts at one of `starts`.
fn ends(pattern: &Hir, text: &str, starts: BTreeSet<usize>) -> BTreeSet<usize> {
    let step = |length: &dyn Fn(&str) -> Option<usize>| {
        starts.iter().filter_map(|&at| Some(at + length(text.get(at..)?)?)).collect()
    };
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => starts,
        HirKind::Literal(bytes) => {
            step(&|rest| rest.as_bytes().starts_with(&bytes.0).then_some(bytes.0.len()))
        }
        HirKind::Class(class) => step(&|rest| {
            let c = rest.chars().next()?;
            let is_member = match class {
                Class::Unicode(class) => class.iter().any(|r| (r.start()..=r.end()).contains(&c)),
                Class::Bytes(class) => {
                    class.iter().any(|r| (char::from(r.start())..=char::from(r.end())).contains(&c))
                }
            };
            is_member.then_some(c.len_utf8())
        }),
        HirKind::Capture(group) => ends(&group.sub, text, starts),
        HirKind::Concat(parts) => parts.iter().fold(starts, |at, part| ends(part, text, at)),
        HirKind::Alternation(parts) => {
            parts.iter().flat_map(|part| ends(part, text, starts.clone())).collect()
        }
        HirKind::Repetition(repetition) => {
            let (mut found, mut at) = (BTreeSet::new(), starts);
            for count in 0..=repetition.max.unwrap_or(u32::MAX) {
                if count >= repetition.min {
                    at.retain(|&end| found.insert(end));
                }
                if at.is_empty() {
                    break;
                }
                at = ends(&repetition.sub, text, at);
            }
            found
        }
    }
}
