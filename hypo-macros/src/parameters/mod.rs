//! The parameters of a property, a rule or a constructor, and where their values come from.

mod assign;
mod borrowed;
pub mod expand;
pub mod fixtures;
mod lints;
mod parse;

pub use assign::{assign, is_named};
pub use lints::quiet;
pub use parse::{check_signature, parse, set_strategies};
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Attribute, Expr, Pat, Type};

use crate::mentions::{bindings, mentions};
use crate::names::source_text;
use crate::types;

pub struct Parameter {
    pub pattern: Pat,
    pub ty: Type,
    /// The variable of the expansion that holds the value.
    pub slot: Ident,
    pub source: Source,
    /// Set if the value is kept by the expansion and lent to the function.
    pub loan: Option<Loan>,
    /// Whether the value ends with the call, as that of a derived type's field does not.
    pub may_borrow: bool,
}

pub enum Source {
    /// Drawn from this strategy, or from the type's own.
    Generated(Option<Expr>),
    /// hypo's `&mut Data`.
    Data,
    Fixture(Expr),
    /// Taken from a bundle of a state machine, among the members that meet this condition.
    Member(Option<TokenStream>),
    /// Supplied by rstest, as these attributes say.
    Rstest(Vec<Attribute>),
}

pub struct Loan {
    pub mutable: bool,
    pub referent: Type,
}

impl Parameter {
    /// The parameter's name, unless it is a pattern that has none.
    pub fn name(&self) -> Option<&Ident> {
        match &self.pattern {
            Pat::Ident(binding) => Some(&binding.ident),
            _ => None,
        }
    }

    /// What reports and errors call the parameter.
    pub fn label(&self) -> String {
        self.name().map_or_else(|| source_text(&self.plain_pattern().0), Ident::to_string)
    }

    /// The pattern without `mut` and `ref`, and its variables.
    pub fn plain_pattern(&self) -> (Pat, Vec<Ident>) {
        let mut pattern = self.pattern.clone();
        let names = bindings(&mut pattern);
        (pattern, names)
    }

    /// The variables of this parameter that `code` reads.
    pub fn read_by(&self, code: &impl ToTokens) -> Vec<Ident> {
        let mut names = self.plain_pattern().1;
        names.retain(|name| !matches!(self.source, Source::Data) && mentions(code, name));
        names
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.source, Source::Generated(_))
    }

    /// Whether it is a `&str`, which any kind of string may supply.
    pub fn is_str(&self) -> bool {
        self.loan.as_ref().is_some_and(|loan| types::is_named(&loan.referent, "str"))
    }

    /// The strategy or the fixture's expression, as written.
    pub fn expression(&self) -> Option<&Expr> {
        match &self.source {
            Source::Generated(Some(expression)) | Source::Fixture(expression) => Some(expression),
            _ => None,
        }
    }

    /// The condition that its member must meet, if it is taken from a bundle.
    pub fn condition(&self) -> Option<&TokenStream> {
        if let Source::Member(condition) = &self.source { condition.as_ref() } else { None }
    }

    /// The type that is generated.
    pub fn owned_type(&self) -> TokenStream {
        match &self.loan {
            _ if self.borrows_inside() => borrowed::owned(&self.ty),
            Some(Loan { referent, .. }) => borrowed::owner(referent, ToTokens::to_token_stream),
            None => self.ty.to_token_stream(),
        }
    }

    /// Whether it is like `Option<&str>`, whose references are lent from an owned value. A strategy
    /// of the user's gives such a type as it is.
    pub fn borrows_inside(&self) -> bool {
        matches!(self.source, Source::Generated(None))
            && self.may_borrow
            && borrowed::inside(&self.ty)
    }
}

/// The parameters that are generated, in order.
pub fn generated(parameters: &[Parameter]) -> Vec<&Parameter> {
    parameters.iter().filter(|parameter| parameter.is_generated()).collect()
}
