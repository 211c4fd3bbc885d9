//! The parameters of a property, a rule or a constructor, and where their values come from.

mod assign;
pub mod expand;
mod parse;

pub use assign::{assign, is_named};
pub use parse::{check_signature, parse, set_strategies};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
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
}

pub enum Source {
    /// Drawn from this strategy, or from the type's own.
    Generated(Option<Expr>),
    /// hypo's `&mut Data`.
    Data,
    Fixture(Expr),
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

    /// The type that is generated.
    pub fn owned_type(&self) -> TokenStream {
        let Some(Loan { referent, .. }) = &self.loan else { return self.ty.to_token_stream() };
        let span = referent.span();
        let named = |name| types::is_named(referent, name);
        match types::bare(referent) {
            Type::Slice(slice) => {
                let element = &slice.elem;
                quote_spanned!(span=> ::std::vec::Vec<#element>)
            }
            Type::TraitObject(object) => quote_spanned!(span=> ::std::boxed::Box<#object>),
            _ if named("str") => quote_spanned!(span=> ::std::string::String),
            // These may be std's unsized types, or the user's own of the same name.
            _ if named("Path") || named("OsStr") || named("CStr") => {
                let private = crate::names::private_at(span);
                quote_spanned!(span=> <#referent as #private::Lend>::Owned)
            }
            _ => referent.to_token_stream(),
        }
    }
}

/// The parameters that are generated, in order.
pub fn generated(parameters: &[Parameter]) -> Vec<&Parameter> {
    parameters.iter().filter(|parameter| parameter.is_generated()).collect()
}
