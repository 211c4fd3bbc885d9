//! What `#[hypo::concurrent]` does differently from `#[state_machine]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, Lit, Meta, Result, Token};

use super::method::Method;
use super::parse::Machine;
use super::{calls, show};
use crate::errors::Errors;
use crate::mentions::idents;
use crate::names::{local, private, private_at};
use crate::parameters::Source;
use crate::parameters::expand::{self, Draws};

const MOST_THREADS: usize = 8;

/// The arguments of the attribute.
#[derive(Clone, Copy)]
pub struct Concurrency {
    threads: usize,
    /// Where `one_thread` is written, if it is.
    one_thread: Option<Span>,
}

impl Default for Concurrency {
    fn default() -> Self {
        Self { threads: 2, one_thread: None }
    }
}

impl Concurrency {
    pub fn parse(arguments: TokenStream) -> Result<Self> {
        let refusal = |place: &dyn ToTokens| {
            Error::new_spanned(
                place,
                "expected `one_thread`, or `threads = N` with a number from 2 to 8",
            )
        };
        let list = Punctuated::<Meta, Token![,]>::parse_terminated.parse2(arguments.clone());
        let mut concurrency = Self::default();
        for argument in list.map_err(|_| refusal(&arguments))? {
            match &argument {
                Meta::Path(path) if path.is_ident("one_thread") => {
                    concurrency.one_thread = Some(path.span())
                }
                Meta::NameValue(pair) if pair.path.is_ident("threads") => {
                    let count =
                        number(&pair.value).filter(|count| (2..=MOST_THREADS).contains(count));
                    concurrency.threads = count.ok_or_else(|| refusal(&argument))?;
                }
                _ => return Err(refusal(&argument)),
            }
        }
        Ok(concurrency)
    }
}

fn number(expression: &Expr) -> Option<usize> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().ok(),
        Expr::Group(group) => number(&group.expr),
        _ => None,
    }
}

/// All calls are drawn before any is made, so none can depend on the state or on another's result.
pub fn validate(machine: &Machine, concurrency: Concurrency, errors: &mut Errors) {
    if let Some(lifetime) = machine.generics.lifetimes().next() {
        errors.at(lifetime, "a type that threads share cannot borrow; keep this in an `Arc`");
    }
    if let Some(span) = concurrency.one_thread.filter(|_| !is_async(machine)) {
        let message = "`one_thread` is for `async` rules; plain ones cannot overlap on one thread";
        errors.at(Ident::new("one_thread", span), message);
    }
    if let Some(label) = labels(machine).get(MOST_THREADS) {
        errors.at(label, "a concurrent test has at most 8 threads, and so at most 8 labels");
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
        let if_plain = |mark| rule.marks.get(mark).filter(|_| rule.signature.asyncness.is_none());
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
        } else if let Some(mark) = if_plain("cancellable") {
            errors.at(mark, "only the call of an `async` rule can be cancelled");
        } else if let Some(mark) = if_plain("blocking").filter(|_| concurrency.one_thread.is_some())
        {
            errors.at(mark, "under `one_thread`, a plain call that waits would stop all others; make it `async`");
        }
    }
}

fn is_async(machine: &Machine) -> bool {
    machine.rules.iter().any(|rule| rule.signature.asyncness.is_some())
}

/// The labels of `#[thread(..)]`, in the order in which they first appear.
fn labels(machine: &Machine) -> Vec<&Ident> {
    let mut labels = Vec::new();
    for label in machine.rules.iter().filter_map(|rule| rule.marks.thread.as_ref()) {
        if !labels.contains(&label) {
            labels.push(label);
        }
    }
    labels
}

/// An expression of type `Race`.
pub fn race(machine: &Machine, concurrency: Concurrency) -> TokenStream {
    let (private, labels) = (private(), labels(machine));
    let names = machine.rules.iter().map(calls::name);
    let rules = machine.rules.iter().map(|rule| {
        let (weight, is_async) = (calls::weight(rule), rule.signature.asyncness.is_some());
        let [is_blocking, is_cancellable] =
            ["blocking", "cancellable"].map(|mark| rule.marks.get(mark).is_some());
        let thread =
            match labels.iter().position(|&label| Some(label) == rule.marks.thread.as_ref()) {
                Some(index) => quote!(Some(#index + 1)),
                None => quote!(None),
            };
        quote! {
            #private::ConcurrentRule {
                weight: #weight,
                is_async: #is_async,
                is_blocking: #is_blocking,
                is_cancellable: #is_cancellable,
                thread: #private::std::option::Option::#thread,
            }
        }
    });
    let threads = concurrency.threads.max(labels.len());
    quote!(#private::Race::new(&[#(#names),*], &[#(#rules),*], #threads))
}

/// Statements that draw the calls, make them, and check the value. Adds the rules' strategies to
/// `strategies`.
pub fn steps(
    machine: &Machine,
    concurrency: Concurrency,
    strategies: &mut Vec<TokenStream>,
) -> TokenStream {
    let (private, data, execution) = (private(), local("data"), local("program"));
    let (state, this, chosen, drawn) =
        (local("state"), local("self"), local("rule"), local("calls"));
    let (mut arms, mut probes, mut verdicts) = (Vec::new(), Vec::new(), Vec::new());
    for (index, rule) in machine.rules.iter().enumerate() {
        let (cfgs, Draws { once, mut each }) =
            (&rule.cfgs, expand::draws(&rule.parameters, "step_argument"));
        strategies.extend(once.iter().map(|statement| quote!(#(#[cfg(#cfgs)])* #statement)));
        if is_async(machine) && concurrency.one_thread.is_none() {
            let probe = local(format_args!("probe_{index}"));
            probes.push(quote!(#(#[cfg(#cfgs)])* let #probe = #private::SendProbe::default();));
            verdicts.push(quote!(#(#[cfg(#cfgs)])* #probe.hypo_is_send()));
            each.extend(describe(&probe, rule));
        }
        let show = show::call(machine, &format!("state.{}", rule.signature.ident), rule, false);
        let (call, is_spurious) =
            (calls::call(rule, Some(quote!(#this))), rule.marks.is_spurious(&rule.parameters));
        let call = if is_async(machine) {
            quote!(#private::async_job(move |#this: &Self| #private::task(async move { #call }, #is_spurious)))
        } else {
            quote!(#private::job(move |#this: &Self| #call, #is_spurious))
        };
        arms.push(quote!(#(#[cfg(#cfgs)])* #index => { #each #show #call }));
    }
    let make = if is_async(machine) {
        let enter = enter_runtime(machine);
        quote!({
            #[allow(unused_imports)]
            use #private::NotSend as _;
            #private::in_runtime(#execution, #data, (#private::release(#state), #drawn), &[#(#verdicts),*], #enter).await
        })
    } else {
        // A type that is not `Sync` is blamed at its name.
        let (span, ty) = (Span::mixed_site().located_at(machine.ty.span()), &machine.ty);
        let here = private_at(span);
        quote_spanned!(span=> #here::on_threads::<#ty>(#execution, #data, #private::release(#state), #drawn))
    };
    let invariants = machine.invariants.iter().map(|method| calls::invariant(machine, method));
    let teardown = calls::teardown(machine);
    quote! {
        #(#probes)*
        let #drawn = #execution.draw(#data, &mut |#data, #chosen| match #chosen {
            #(#arms)*
            _ => #private::std::unreachable!(),
        });
        #state = match #make {
            #private::std::option::Option::Some(#state) => #private::Held::new(#state),
            #private::std::option::Option::None => return,
        };
        #(#invariants)*
        #teardown
    }
}

/// A statement that gives `probe` the types that a call of `rule` would take to another thread.
///
/// The probe cannot look at the `async` block of the call itself: the compiler does not know whether
/// that is `Send` until it has checked the whole function around it.
fn describe(probe: &Ident, rule: &Method) -> TokenStream {
    let (private, name) = (private(), &rule.signature.ident);
    let slots = rule.parameters.iter().map(|parameter| &parameter.slot);
    let arguments = (0..=rule.parameters.len()).map(|_| quote!(#private::any_value()));
    let mut call = quote!(Self::#name(#(#arguments),*));
    if rule.signature.asyncness.is_none() {
        call = quote!(#private::std::future::ready(#call));
    }
    quote! {
        #probe.describes((#private::std::marker::PhantomData::<&Self>, #(#private::type_of(&#slots)),*), || #call);
    }
}

/// A closure that runs a thread's work inside the test's runtime. Of the usual runtimes only tokio
/// needs that: the timers and tasks of smol and async-std work from any thread.
fn enter_runtime(machine: &Machine) -> TokenStream {
    let (work, handle, entered) = (local("work"), local("handle"), local("entered"));
    let words = idents(machine.runtime.to_token_stream());
    let is_renamed = words.iter().any(|word| word == "crate");
    match words.iter().find(|word| *word == "tokio").filter(|_| !is_renamed) {
        Some(tokio) => quote!({
            let #handle = #tokio::runtime::Handle::current();
            move |#work| {
                let #entered = #handle.enter();
                #work();
            }
        }),
        None => quote!(|#work| #work()),
    }
}
