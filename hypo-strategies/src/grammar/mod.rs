//! Sets of strings, as regexes and grammars describe them: drawing a member, and parsing one.

mod parse;
#[cfg(feature = "json-schema")]
pub(crate) mod product;
mod write;

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::{self, Debug};
use std::sync::Arc;

use hypo_core::draw::{CharSet, Size};

/// How many compiled grammars a thread keeps.
const CACHED: usize = 256;

/// A part's position in its grammar.
pub(crate) type Id = usize;

/// Whether an anchor or a word boundary holds at an offset of a string.
pub(crate) type Assertion = Box<dyn Fn(&[u8], usize) -> bool + Send + Sync>;

pub(crate) enum Part {
    Literal(char),
    Class(CharSet),
    /// One byte that need not be ASCII, as the character of the same number.
    Byte(CharSet),
    Assertion(Assertion),
    Sequence(Vec<Id>),
    /// With the label of its span. The first one must lead out of any recursion.
    Alternatives(Vec<Id>, &'static str),
    Repeat(Id, Size),
    /// A named rule. Every cycle passes through one that is `recursive`.
    #[cfg_attr(not(feature = "abnf"), expect(dead_code))]
    Rule {
        body: Id,
        label: &'static str,
        recursive: bool,
    },
}

pub(crate) struct Grammar {
    parts: Vec<Part>,
    /// For each part, bounds on how many characters its strings have.
    lengths: Vec<Size>,
    root: Id,
}

impl Grammar {
    pub(crate) fn new(parts: Vec<Part>, lengths: Vec<Size>, root: Id) -> Self {
        Self { parts, lengths, root }
    }

    /// Bounds on how many characters its strings have.
    #[cfg(feature = "json-schema")]
    pub(crate) fn length(&self) -> Size {
        self.lengths[self.root]
    }
}

impl Debug for Grammar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grammar").finish_non_exhaustive()
    }
}

/// The length of strings of these lengths, one after another.
pub(crate) fn total(lengths: impl Iterator<Item = Size>) -> Size {
    lengths.fold(Size::exactly(0), |sum, next| Size {
        min: sum.min.saturating_add(next.min),
        max: sum.max.saturating_add(next.max),
    })
}

/// The grammar that `compile` makes of `source`. `kind` tells apart the ways to read one source.
///
/// A composite or a derived type builds its strategies anew for each example, hence the cache.
pub(crate) fn cached(
    kind: &str,
    source: &str,
    compile: impl FnOnce() -> Result<Grammar, String>,
) -> Result<Arc<Grammar>, String> {
    thread_local! {
        static COMPILED: RefCell<HashMap<String, Arc<Grammar>>> = RefCell::default();
    }
    let key = format!("{kind}\n{source}");
    if let Some(grammar) = COMPILED.with_borrow(|compiled| compiled.get(&key).cloned()) {
        return Ok(grammar);
    }
    let grammar = Arc::new(compile()?);
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() == CACHED {
            compiled.clear();
        }
        compiled.insert(key, Arc::clone(&grammar));
    });
    Ok(grammar)
}
