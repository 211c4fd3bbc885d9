//! Writes long lists and strings with their repeats folded, as in `vec![0; 9999]`.

use std::any::type_name;

use super::{Literal, Place, Writer};

/// A list or a string with fewer items than this is written out.
pub(super) const LONG: usize = 64;

/// The fewest equal neighbours that are worth folding.
const RUN: usize = 32;

/// A stretch of a list.
enum Part<'a, T> {
    Repeated(&'a T, usize),
    Listed(&'a [T]),
}

/// Splits `items` at its runs.
fn parts<T: PartialEq>(items: &[T]) -> Vec<Part<'_, T>> {
    let (mut parts, mut start, mut end) = (Vec::new(), 0, 0);
    for run in items.chunk_by(T::eq) {
        if run.len() >= RUN {
            parts.extend((start < end).then(|| Part::Listed(&items[start..end])));
            parts.push(Part::Repeated(&run[0], run.len()));
            start = end + run.len();
        }
        end += run.len();
    }
    parts.extend((start < end).then(|| Part::Listed(&items[start..])));
    parts
}

fn has_runs<T: PartialEq>(items: &[T]) -> bool {
    items.chunk_by(T::eq).any(|run| run.len() >= RUN)
}

/// Whether `T` is built only of primitive types and the `allowed` ones. Generic code has no other
/// way to learn that a type is `Clone`, and a wrong "no" only makes the expression longer.
fn is_built_of<T>(allowed: &[&str]) -> bool {
    let mut paths = type_name::<T>().split(|c: char| !c.is_alphanumeric() && c != ':' && c != '_');
    paths.all(|path| !path.contains("::") || allowed.contains(&path))
}

const COPY: &[&str] = &["core::option::Option", "core::result::Result"];
const CLONE: &[&str] = &[COPY[0], COPY[1], "alloc::string::String", "alloc::vec::Vec"];

/// The texts of the items of a list.
pub(super) struct LongList(Vec<String>);

impl LongList {
    /// Writes each item for [`Place::Argument`], since `#[example]` does not convert the string
    /// literals inside a folded list.
    pub(super) fn new<'a>(
        items: impl Iterator<Item = &'a dyn Literal>,
        out: &Writer,
    ) -> Option<Self> {
        items.map(|item| out.apart(Place::Argument, item)).collect::<Option<_>>().map(Self)
    }

    pub(super) fn has_runs(&self) -> bool {
        has_runs(&self.0)
    }

    /// The items, with commas between them.
    pub(super) fn listed(&self) -> String {
        self.0.join(", ")
    }

    /// An expression of type `Vec<T>`.
    pub(super) fn vec<T>(&self) -> String {
        let is_clone = is_built_of::<T>(CLONE);
        let texts = parts(&self.0).into_iter().map(|part| match part {
            Part::Listed(items) => format!("vec![{}]", items.join(", ")),
            Part::Repeated(item, count) if is_clone => format!("vec![{item}; {count}]"),
            Part::Repeated(item, count) => {
                format!("std::iter::repeat_with(|| {item}).take({count}).collect::<Vec<_>>()")
            }
        });
        match &texts.collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            all if is_clone => format!("[{}].concat()", all.join(", ")),
            all => format!("vec![{}].into_iter().flatten().collect::<Vec<_>>()", all.join(", ")),
        }
    }

    /// An expression of type `[T; N]`.
    pub(super) fn array<T>(&self) -> String {
        match parts(&self.0)[..] {
            [Part::Repeated(item, count)] if is_built_of::<T>(COPY) => format!("[{item}; {count}]"),
            _ => format!(
                "<[_; {}] as std::convert::TryFrom<Vec<_>>>::try_from({}).ok().unwrap()",
                self.0.len(),
                self.vec::<T>()
            ),
        }
    }
}

/// An expression of type `String`, if `text` is long and has runs.
pub(super) fn string(text: &str) -> Option<String> {
    let chars: Vec<char> = text.chars().collect();
    if chars.len() < 3 * LONG || !has_runs(&chars) {
        return None;
    }
    let texts = parts(&chars).into_iter().map(|part| match part {
        Part::Listed(chars) => format!("String::from({:?})", String::from_iter(chars)),
        Part::Repeated(c, count) => format!("{:?}.repeat({count})", c.to_string()),
    });
    Some(match &texts.collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        all => format!("[{}].concat()", all.join(", ")),
    })
}
