//! Makes the test of a state machine.

use proc_macro2::{Group, Ident, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, ItemFn, Token};

use super::method::Method;
use super::parse::Machine;
use super::{Kind, calls, concurrent};
use crate::given::runtime::unless_stuck;
use crate::names::{local, private, with_strategy_methods};
use crate::options::Descriptor;
use crate::parameters::Source;
use crate::parameters::expand::{self, Draws};
use crate::parameters::fixtures::{Fixtures, fixtures};

/// The code that `#[hypo::durable]` adds to that of a state machine. The default adds none.
#[derive(Default)]
pub struct Additions {
    pub test_attribute: TokenStream,
    pub before_fixtures: TokenStream,
    /// Runs each time that a program starts, even before the arguments of `#[init]` are drawn.
    pub before_program: TokenStream,
    pub before_steps: TokenStream,
    /// Stands in for the calls of the invariants.
    pub checks: Option<TokenStream>,
    /// Runs once the rule of a step has been chosen.
    pub before_step: TokenStream,
}

/// The code stands in an `impl`, so that strategies and preconditions can name `Self`. Fixtures are
/// made in a function of their own, since the machine's lifetimes may be those of their loans.
pub fn expand(machine: &Machine) -> TokenStream {
    let Machine { ty, generics, lints, .. } = machine;
    let (private, block_on) = (private(), local("block_on"));
    let parameters = machine.init.as_ref().map_or(&[][..], |init| &init.parameters);
    let lent = parameters
        .iter()
        .filter(|one| matches!(one.source, Source::Fixture(_)) && one.loan.is_some());
    let (mut inputs, mut arguments): (Vec<_>, Vec<_>) = lent
        .map(|parameter| {
            let (slot, ty) = (&parameter.slot, &parameter.ty);
            (quote!(mut #slot: #ty), expand::pass(parameter))
        })
        .unzip();
    let runtime = machine.runtime.as_ref().map(|_| quote!(#block_on: #private::BlockOn<'_>));
    inputs.extend(runtime.clone());
    arguments.extend(runtime.as_ref().map(|_| quote!(#block_on)));

    let (fixtures, any) = (fixtures(parameters), any_lifetimes(ty.to_token_stream()));
    let additions = match &machine.kind {
        #[cfg(feature = "durable")]
        Kind::Durable(_) => super::durable::additions(machine),
        Kind::Sequential | Kind::Concurrent(_) => Additions::default(),
    };
    let (first, once) = (&additions.before_fixtures, &fixtures.once);
    let lend = block(machine, &quote!(#first #once <#any>::__hypo_run(#(#arguments),*);));
    let run = run(machine, &fixtures, &additions);
    let test = test(machine, &quote!(<#any>::__hypo_test), &additions.test_attribute);
    let bounds = &generics.where_clause;
    quote! {
        #(#lints)*
        impl #generics #ty #bounds {
            fn __hypo_test(#runtime) #lend
            fn __hypo_run(#(#inputs),*) #run
        }
        #test
    }
}

/// A block for `statements` that hold expressions of the user's.
fn block(machine: &Machine, statements: &TokenStream) -> TokenStream {
    // The tests of a generic block are named after types, and must not hide the user's functions.
    let outer_names = machine.types.as_ref().map(|_| quote!(super::*)).into_iter();
    with_strategy_methods(&quote!(#(use #outer_names;)* #statements))
}

/// The test, which calls `function`.
///
/// hypo knows no runtime. It lets the runtime's test attribute turn a body that awaits a program
/// into blocking code, which [`resume`] then passes to `function` as a closure.
fn test(machine: &Machine, function: &TokenStream, added: &TokenStream) -> TokenStream {
    let Machine { test_name, test_attributes, .. } = machine;
    // A second `#[ignore]` would be a warning.
    let test_attributes =
        if test_attributes.is_empty() { added.clone() } else { quote!(#(#test_attributes)*) };
    let (private, future) = (private(), local("future"));
    let visibility = machine.types.as_ref().map(|_| quote!(pub));
    let Some(runtime) = &machine.runtime else {
        return quote! {
            #[#private::std::prelude::v1::test]
            #test_attributes
            #visibility fn #test_name() { #function(); }
        };
    };
    quote! {
        #runtime
        #test_attributes
        #[#private::resume_machine(#function, #future)]
        #visibility async fn #test_name() { #future.await }
    }
}

/// Completes the test whose body the runtime's attribute has made blocking.
pub fn resume(waiting: TokenStream, item: TokenStream) -> TokenStream {
    let read = |input: ParseStream| {
        Ok((input.parse::<Expr>()?, input.parse::<Token![,]>()?, input.parse::<Ident>()?))
    };
    let expansion = read.parse2(waiting).and_then(|(function, _, future)| {
        let ItemFn { attrs, vis, sig, block, .. } = syn::parse2(item)?;
        if sig.asyncness.is_some() {
            let remedy = "use that of a runtime, such as `#[tokio::test]`";
            let message = format!("this machine's test attribute runs nothing `async`; {remedy}");
            return Err(Error::new_spanned(sig.ident, message));
        }
        Ok(quote!(#(#attrs)* #vis #sig { #function(&|#future| #block); }))
    });
    expansion.unwrap_or_else(Error::into_compile_error)
}

/// The block that runs the test.
fn run(
    machine: &Machine,
    Fixtures { early, late, .. }: &Fixtures,
    additions: &Additions,
) -> TokenStream {
    let (private, data, program) = (private(), local("data"), local("program"));
    let parameters = machine.init.as_ref().map_or(&[][..], |init| &init.parameters);
    let descriptor = Descriptor {
        name: &machine.test_name,
        shape: match machine.kind {
            Kind::Concurrent(_) => quote!(Concurrent),
            Kind::Sequential => quote!(Machine),
            #[cfg(feature = "durable")]
            Kind::Durable(_) => quote!(Durable),
        },
        parameters,
        options: &machine.options,
        case: quote!(#private::std::option::Option::None),
        types: machine.types.as_deref().unwrap_or_default(),
        should_panic: machine.should_panic.clone(),
    };
    let (descriptor, show) = (descriptor.expand(), expand::show(parameters));
    let Draws { once: mut strategies, each: fill } = expand::draws(parameters, "argument");
    let construct = calls::construct(machine);
    let steps = match machine.kind {
        Kind::Concurrent(concurrency) => concurrent::steps(machine, concurrency, &mut strategies),
        _ => steps(machine, &mut strategies, additions),
    };
    let first = &additions.before_program;
    let mut example = quote!({
        #first
        #early
        #fill
        #show
        if !#private::start_body(#data) {
            return;
        }
        #private::in_fixture(#data, true);
        #late
        #private::in_fixture(#data, false);
        #construct
        #steps
    });
    if machine.runtime.is_some() {
        let (block_on, mut future) = (local("block_on"), quote!(async #example));
        // A concurrent test finds its own deadlocks, and knows which calls may rightly wait.
        if !matches!(machine.kind, Kind::Concurrent(_)) {
            future = unless_stuck(&future);
        }
        example = quote!(#private::block_on(#block_on, #future));
    }
    if let Kind::Concurrent(concurrency) = machine.kind {
        let (race, new) = (local("race"), concurrent::race(machine, concurrency));
        let run = quote!(#private::run(&#descriptor, &mut |#data| #race.run(#data, &mut |#data, #program| #example)););
        return block(machine, &quote!(#(#strategies)* let mut #race = #new; #run));
    }
    let (table, rules) =
        (local("machine"), machine.rules.iter().map(|rule| describe(machine, rule)));
    let names = machine.rules.iter().map(calls::name);
    let bundles = machine.bundles.len();
    let program = quote!(#private::run_program(#data, &#table, &mut |#data, #program| #example));
    let run = match &machine.kind {
        #[cfg(feature = "durable")]
        Kind::Durable(promises) => super::durable::run(machine, promises, &descriptor, &program),
        _ => quote!(#private::run(&#descriptor, &mut |#data| #program);),
    };
    block(
        machine,
        &quote! {
            #(#strategies)*
            let #table = #private::Machine { names: &[#(#names),*], rules: &[#(#rules),*], bundles: #bundles };
            #run
        },
    )
}

/// An expression of type `Rule`.
fn describe(machine: &Machine, rule: &Method) -> TokenStream {
    let private = private();
    let weight = calls::weight(rule);
    let takes = rule.bundles.takes.iter().map(|take| {
        let (index, consumes) = (machine.bundle_index(&take.bundle), take.consumes);
        quote!(#private::Take { bundle: #index, consumes: #consumes })
    });
    let has_conditions = rule.parameters.iter().any(|one| one.condition().is_some());
    let produces = rule.bundles.produced().map(|name| machine.bundle_index(name));
    let names = rule.bundles.takes.iter().map(|take| rule.parameters[take.parameter].label());
    let product = (!rule.bundles.produces.is_empty()).then(|| "#[produces]".to_owned());
    let members = expand::field_names("", names.chain(product), false);
    quote! {
        #private::Rule {
            weight: #weight,
            takes: &[#(#takes),*],
            has_conditions: #has_conditions,
            produces: &[#(#produces),*],
            members: #members,
        }
    }
}

/// Statements that take the steps and end the program. Adds the rules' strategies to `strategies`.
fn steps(
    machine: &Machine,
    strategies: &mut Vec<TokenStream>,
    additions: &Additions,
) -> TokenStream {
    let (private, data, program) = (private(), local("data"), local("program"));
    let (state, this, met) = (local("state"), local("self"), local("met"));
    let arms = machine.order.iter().map(|&index| {
        let rule = &machine.rules[index];
        let (cfgs, Draws { once, each }) =
            (&rule.cfgs, expand::draws(&rule.parameters, "step_argument"));
        strategies.extend(once.iter().map(|statement| quote!(#(#[cfg(#cfgs)])* #statement)));
        let step = calls::step(machine, rule, &each);
        quote!(#(#[cfg(#cfgs)])* #index => { #step })
    });
    let (mut bundles, mut all) = (Vec::new(), Vec::new());
    for (index, name) in machine.bundles.iter().enumerate() {
        // Without its rules, a bundle would have no type.
        let rules = machine.rules.iter().filter(|rule| rule.bundles.mentions(name));
        let cfgs = rules.map(|Method { cfgs, .. }| quote!(all(#(#cfgs),*)));
        let (cfg, bundle, name) =
            (quote!(#[cfg(any(#(#cfgs),*))]), machine.bundle(name), name.to_string());
        bundles.push(quote!(#cfg let mut #bundle = #private::Bundle::new(#index, #name);));
        all.push(quote!(#cfg &mut #bundle));
    }
    let invariants = machine.invariants.iter().map(|method| calls::invariant(machine, method));
    let Additions { before_steps, checks, before_step, .. } = additions;
    let checks = checks.clone().unwrap_or_else(|| invariants.collect());
    let (preconditions, teardown) =
        (machine.rules.iter().map(calls::precondition), calls::teardown(machine));
    let (next, conditions) = (local("next"), calls::conditions(machine));
    // The steps stand above the conditions, since the types of members are inferred from them.
    quote! {
        #(#bundles)*
        #before_steps
        let mut #next = #private::std::primitive::usize::MAX;
        loop {
            match #next {
                #private::std::primitive::usize::MAX => {}
                #(#arms)*
                _ => break,
            }
            #checks
            let #this = &*#state;
            let #met = [#(#preconditions),*];
            #next = #program.next_rule(#data, &#met, &mut #conditions);
            #before_step
        }
        #private::clear(#data, #program, &mut [#(#all),*]);
        #teardown
    }
}

/// `code` with `'_` for each lifetime but `'static`.
pub fn any_lifetimes(code: TokenStream) -> TokenStream {
    let mut in_lifetime = false;
    let each = code.into_iter().map(|token| {
        let is_quote = |punct: &proc_macro2::Punct| {
            punct.as_char() == '\'' && punct.spacing() == Spacing::Joint
        };
        let is_name = std::mem::replace(
            &mut in_lifetime,
            matches!(&token, TokenTree::Punct(punct) if is_quote(punct)),
        );
        match token {
            TokenTree::Ident(name) if is_name && name != "static" => {
                Ident::new("_", name.span()).into()
            }
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), any_lifetimes(group.stream())).into()
            }
            other => other,
        }
    });
    each.collect()
}
