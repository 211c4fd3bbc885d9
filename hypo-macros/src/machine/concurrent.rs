//! What `#[hypo::concurrent]` does differently from `#[state_machine]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Ident, LitInt, Result, Token};

use super::parse::Machine;
use super::{calls, show};
use crate::errors::Errors;
use crate::mentions::idents;
use crate::names::{local, private};
use crate::parameters::Source;
use crate::parameters::expand::{self, Draws};

/// The arguments of the attribute.
#[derive(Clone, Copy)]
pub struct Concurrency {
    threads: usize,
}

impl Default for Concurrency {
    fn default() -> Self {
        Self { threads: 2 }
    }
}

impl Concurrency {
    pub fn parse(arguments: TokenStream) -> Result<Self> {
        if arguments.is_empty() {
            return Ok(Self::default());
        }
        let read = |input: ParseStream| {
            let (name, _, count) =
                (input.parse::<Ident>()?, input.parse::<Token![=]>()?, input.parse::<LitInt>()?);
            input.parse::<Option<Token![,]>>()?;
            Ok((name, count.base10_parse()?))
        };
        match read.parse2(arguments.clone()) {
            Ok((name, threads @ 2..=8)) if name == "threads" => Ok(Self { threads }),
            _ => Err(Error::new_spanned(
                arguments,
                "expected `threads = N`, with a number from 2 to 8",
            )),
        }
    }
}

/// All calls are drawn before any is made, so none can depend on the state or on another's result.
pub fn validate(machine: &Machine, errors: &mut Errors) {
    if let Some(lifetime) = machine.generics.lifetimes().next() {
        errors.at(lifetime, "a type that threads share cannot borrow; keep this in an `Arc`");
    }
    for rule in &machine.rules {
        let reads_self = |expression: &dyn ToTokens| {
            idents(expression.to_token_stream()).contains(&local("self"))
        };
        let draws = |parameter: &&crate::parameters::Parameter| {
            matches!(parameter.source, Source::Data) || reads_self(&parameter.expression())
        };
        let bundles = &rule.bundles;
        let name = &rule.signature.ident;
        if rule.mutates() {
            errors
                .at(rule.signature.receiver(), "threads share the value, so a rule takes `&self`");
        } else if !rule.preconditions.is_empty() {
            errors.at(name, "another thread could undo a precondition; check it inside the rule");
        } else if !bundles.produces.is_empty()
            || !bundles.takes.is_empty()
            || !bundles.clears.is_empty()
        {
            errors.at(name, "concurrent rules have no bundles; keep these values in the type");
        } else if let Some(parameter) = rule.parameters.iter().find(draws) {
            let message = "the arguments of a concurrent rule are drawn before any call, so they \
                           cannot come from `self` or from `Data`";
            errors.at(&parameter.pattern, message);
        }
    }
}

fn is_async(machine: &Machine) -> bool {
    machine.rules.iter().any(|rule| rule.signature.asyncness.is_some())
}

/// An expression of type `Race`.
pub fn race(machine: &Machine, Concurrency { threads }: Concurrency) -> TokenStream {
    let (private, is_async) = (private(), is_async(machine));
    let names = machine.rules.iter().map(calls::name);
    let weights = machine.rules.iter().map(calls::weight);
    quote!(#private::Race::new(&[#(#names),*], &[#(#weights),*], #threads, #is_async))
}

/// Statements that draw the calls, make them, and check the value. Adds the rules' strategies to
/// `strategies`.
pub fn steps(machine: &Machine, strategies: &mut Vec<TokenStream>) -> TokenStream {
    let (private, data, trial) = (private(), local("data"), local("program"));
    let (state, this, chosen, drawn) =
        (local("state"), local("self"), local("rule"), local("calls"));
    let arms = machine.rules.iter().enumerate().map(|(index, rule)| {
        let (cfgs, Draws { once, each }) =
            (&rule.cfgs, expand::draws(&rule.parameters, "step_argument"));
        strategies.extend(once.iter().map(|statement| quote!(#(#[cfg(#cfgs)])* #statement)));
        let show = show::call(machine, &format!("state.{}", rule.signature.ident), rule, false);
        let call = calls::call(rule, Some(quote!(#this)));
        let call = if is_async(machine) {
            quote!(#private::task(async move { #call }))
        } else {
            quote!(#private::job(move |#this: &Self| #call))
        };
        quote!(#(#[cfg(#cfgs)])* #index => { #each #show #call })
    });
    let draw = quote! {
        let #drawn = #trial.draw(#data, &mut |#data, #chosen| match #chosen {
            #(#arms)*
            _ => #private::std::unreachable!(),
        });
    };
    let run = if is_async(machine) {
        quote! {
            let #this = &*#state;
            #draw
            if !#trial.as_tasks(#data, #drawn).await {
                return;
            }
        }
    } else {
        quote! {
            #draw
            #state = match #trial.on_threads(#data, #private::release(#state), #drawn) {
                #private::std::option::Option::Some(#state) => #private::Held::new(#state),
                #private::std::option::Option::None => return,
            };
        }
    };
    let invariants = machine.invariants.iter().map(|method| calls::invariant(machine, method));
    let teardown = calls::teardown(machine);
    quote!(#run #(#invariants)* #teardown)
}
