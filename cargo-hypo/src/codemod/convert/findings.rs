//! What goes into the conversion of a piece of source, and what comes out of it beside the text.

use std::collections::BTreeSet;

use super::domain::Domain;
use super::settings::Shared;
use crate::codemod::library::{Library, Versions};
use crate::codemod::text;

/// How to convert a piece.
#[derive(Clone, Default)]
pub struct Style {
    pub versions: Versions,
    /// The edition is 2015 or 2018, where `assert!` does not format a message that stands alone.
    pub is_before_2021: bool,
    /// The names of the package's own functions that run a quickcheck property.
    pub runners: Vec<String>,
    /// Draw the arguments in the body, which needs no types, rather than name them in `#[given]`.
    pub draws: bool,
    /// Leave every strategy to the old library, behind a bridge.
    pub bridges_all: bool,
    /// The helpers and types that are not converted, each with whether it is a type.
    pub staying: BTreeSet<(String, bool)>,
    /// Whether the piece, or something that it uses, has a filter or an assumption.
    pub rejects: bool,
    /// Keep the old library's derive next to hypo's.
    pub keeps_old_derive: bool,
    /// Keep the `use` items inside the piece.
    pub keeps_imports: bool,
    /// Leave `a == b` and `ref x` as they are, rather than write `assert_eq!` and `x: &T`.
    pub is_literal: bool,
    pub shared: Shared,
    pub pins: Vec<Pin>,
}

/// A value for each parameter, from a regression file.
#[derive(Clone)]
pub struct Pin {
    /// The index of its line among the package's regressions.
    pub origin: usize,
    pub values: Vec<String>,
}

/// What was learnt about a piece while rewriting it.
#[derive(Clone, Default)]
pub struct Findings {
    pub libraries: BTreeSet<Library>,
    pub problem: Option<Problem>,
    /// How its meaning changes.
    pub changes: BTreeSet<String>,
    /// The result calls methods of hypo's `Strategy`.
    pub calls_methods: bool,
    /// It has a rewrite that [`Style::is_literal`] would leave out.
    pub is_tidied: bool,
    /// How many properties it converted.
    pub tests: usize,
    /// The properties that became a `#[given]`.
    pub headers: Vec<Header>,
    /// The [`Pin::origin`] of each pin that was written.
    pub pinned: BTreeSet<usize>,
    /// The package's own types that it needs hypo's `Arbitrary` for.
    pub generated: BTreeSet<String>,
}

impl Findings {
    /// Adds what was found in code that the piece refers to at `offset`.
    pub fn merge(&mut self, other: Self, offset: usize) {
        self.libraries.extend(other.libraries);
        self.changes.extend(other.changes);
        self.generated.extend(other.generated);
        self.calls_methods |= other.calls_methods;
        self.is_tidied |= other.is_tidied;
        self.problem = self.problem.take().or(other.problem.map(|p| Problem { offset, ..p }));
    }
}

/// Why a piece stays as it is.
#[derive(Clone, Debug)]
pub struct Problem {
    pub offset: usize,
    pub reason: String,
}

/// The name and the parameters of a converted test.
#[derive(Clone)]
pub struct Header {
    pub name: String,
    pub parameters: Vec<Argument>,
    pub library: Library,
    /// Whether it has a filter, an assumption or a limit on rejected inputs.
    pub rejects: bool,
}

/// A parameter as text.
#[derive(Clone)]
pub struct Argument {
    pub pattern: String,
    pub ty: String,
    /// `None` where the type's own strategy serves.
    pub strategy: Option<String>,
    pub domain: Domain,
    /// Its strategy is meant to read earlier parameters.
    pub reads_earlier: bool,
}

impl Argument {
    pub fn name(&self) -> Option<&str> {
        match text::words(&self.pattern)[..] {
            [name] | ["mut" | "ref", name] | ["ref", "mut", name] if name != "_" => Some(name),
            _ => None,
        }
    }

    /// `x: &T` if the pattern is `ref x`, and `x: &mut T` if it is `ref mut x`.
    pub fn as_reference(&self) -> Option<String> {
        match text::words(&self.pattern)[..] {
            ["ref", name] => Some(format!("{name}: &{}", self.ty)),
            ["ref", "mut", name] => Some(format!("{name}: &mut {}", self.ty)),
            _ => None,
        }
    }

    pub fn strategy_or_any(&self) -> String {
        self.strategy.clone().unwrap_or_else(|| match self.ty.as_str() {
            "_" => "hypo::st::any()".to_owned(),
            ty => format!("hypo::st::any::<{ty}>()"),
        })
    }
}
