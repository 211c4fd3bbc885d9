//! `#[settings]`, `#[seed]` and `register_profile!`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, ExprLit, Lit, Result};

use crate::attributes;
use crate::errors::{Errors, suggest};
use crate::names::{hypo_at, private, source_text};
use crate::types::ungrouped;

/// The methods of `Settings`.
const NAMES: &[&str] = &[
    "max_examples",
    "max_corpus_examples",
    "max_time",
    "deadline",
    "timeout",
    "time_limit",
    "jobs",
    "attempts",
    "strict_panics",
    "derandomize",
    "seed",
    "database",
    "phases",
    "max_steps",
    "max_shrink_time",
    "report_multiple_bugs",
    "suppress_health_check",
    "source_literals",
    "catch_crashes",
    "isolate",
    "verbosity",
    "statistics",
    "observe",
];

/// The settings that are durations, which also take text such as `"2s"`.
const DURATIONS: &[&str] = &["max_time", "deadline", "timeout", "time_limit", "max_shrink_time"];

#[derive(Default)]
pub struct Settings(Vec<(Ident, Expr)>);

impl Settings {
    pub fn add_attribute(&mut self, attribute: &Attribute, errors: &mut Errors) {
        if attributes::name(attribute) == "settings" {
            self.add_pairs(
                &errors.keep(attributes::arguments(attribute)).unwrap_or_default(),
                errors,
            );
        } else if let Some(seed) =
            errors.keep(attributes::only_argument(attribute, "#[seed(NUMBER)]"))
        {
            self.add("seed", attribute.path(), seed, errors);
        }
    }

    fn add_pairs(&mut self, pairs: &[Expr], errors: &mut Errors) {
        for pair in pairs {
            match ungrouped(pair) {
                Expr::Assign(pair) => {
                    self.add(&source_text(&pair.left), &pair.left, (*pair.right).clone(), errors);
                }
                other => errors.at(other, "Invalid setting: expected `name = value`"),
            }
        }
    }

    fn add(&mut self, name: &str, place: &impl ToTokens, value: Expr, errors: &mut Errors) {
        if !NAMES.contains(&name) {
            let hint = suggest(name, NAMES);
            errors.at(place, format!("Invalid setting: no setting is named `{name}`{hint}"));
        } else if self.0.iter().any(|(known, _)| known == name) {
            errors.at(place, format!("Invalid setting: `{name}` is set twice"));
        } else {
            self.0.push((Ident::new(name, place.span()), value));
        }
    }

    /// An expression of type `Settings`.
    pub fn expand(&self) -> TokenStream {
        let (hypo, private) = (hypo_at(Span::call_site()), private());
        let calls = self.0.iter().map(|(name, value)| match (name.to_string(), ungrouped(value)) {
            (setting, Expr::Lit(ExprLit { lit: Lit::Str(text), .. }))
                if DURATIONS.contains(&&*setting) =>
            {
                quote_spanned!(text.span()=> .__from_text(#setting, #text))
            }
            _ => quote!(.#name(#value)),
        });
        quote!(<#hypo::Settings as #private::std::default::Default>::default() #(#calls)*)
    }
}

pub fn register_profile(input: TokenStream) -> Result<TokenStream> {
    let arguments = attributes::expressions(input)?;
    let Some((name, pairs)) =
        arguments.split_first().filter(|(name, _)| !crate::parameters::is_named(name))
    else {
        let usage = "expected `register_profile!(\"NAME\", setting = value, ..)`";
        return Err(Error::new(Span::call_site(), usage));
    };
    let (mut settings, mut errors) = (Settings::default(), Errors::default());
    settings.add_pairs(pairs, &mut errors);
    let (hypo, private, settings) = (hypo_at(Span::call_site()), private(), settings.expand());
    errors.or(quote! {
        #hypo::__submit_profile! {
            #private::Profile {
                name: #name,
                settings: || #settings,
                file: #private::std::file!(),
                line: #private::std::line!(),
            }
        }
    })
}
