//! The attributes and derive of hypo. Use them through the `hypo-test` package.
//!
//! Each macro parses its input into a model, checking it as it goes, and then expands the model.
//! An expansion must compile in any crate. So it names only hypo's paths, the standard library as
//! `hypo::__private::std`, and it has no `#[allow]`, which is an error under a `#![forbid]`.

mod attributes;
mod compiler;
mod composite;
mod conditions;
mod derive;
mod errors;
mod given;
mod instances;
mod machine;
mod manual;
mod mentions;
mod names;
mod one_of;
mod options;
mod parameters;
mod tokens;
mod types;
mod unparsed;

use conditions::decided;
use proc_macro::TokenStream;

macro_rules! attributes {
    ($($(#[$meta:meta])* $name:ident => $expand:expr,)*) => {$(
        $(#[$meta])*
        #[proc_macro_attribute]
        pub fn $name(arguments: TokenStream, item: TokenStream) -> TokenStream {
            let expand: fn(proc_macro2::TokenStream, proc_macro2::TokenStream) -> _ = $expand;
            unparsed::around(item.into(), |item| expand(arguments.into(), item)).into()
        }
    )*};
}

attributes! {
    /// Makes a function a property.
    given => |arguments, item| decided("given", arguments, item, given::given),
    /// Makes a function that draws values into a strategy.
    composite => composite::composite,
    /// Makes the rules of an `impl` block into a test.
    state_machine => |arguments, item| decided("state_machine", arguments, item, machine::state_machine),
    /// Makes the rules of an `impl` block into a test that calls them from several threads.
    concurrent => |arguments, item| decided("concurrent", arguments, item, machine::concurrent),
    /// Makes the rules of an `impl` block into a test of what a store loses in a crash.
    #[cfg(feature = "durable")]
    durable => |arguments, item| decided("durable", arguments, item, machine::durable),

    /// Pins one input: `#[example(a = vec![], b = 0)]`, or by position. It runs before any other.
    example => |arguments, item| attributes::expand_main_first("example", &arguments, item),
    /// Pins a list of inputs: `#[examples([(1, 2), (3, 4)])]`, or any `IntoIterator` of them.
    examples => |arguments, item| attributes::expand_main_first("examples", &arguments, item),
    /// Pins an input that has no Rust literal: `#[example_buffer("TEXT")]`, from its report.
    example_buffer => |arguments, item| attributes::expand_main_first("example_buffer", &arguments, item),
    /// Runs one buffer, which must fail, and nothing else: `#[reproduce_failure("TEXT")]`.
    reproduce_failure => |arguments, item| attributes::expand_main_first("reproduce_failure", &arguments, item),
    /// Fixes the seed of the random search: `#[seed(123)]`.
    seed => |arguments, item| attributes::expand_main_first("seed", &arguments, item),
    /// Changes the settings of one test: `#[settings(max_examples = 1000, deadline = None)]`.
    settings => |arguments, item| attributes::expand_main_first("settings", &arguments, item),

    /// Runs a generic property once for each listed type: `#[hypo::types(T = [u8, String])]`.
    types => |arguments, item| attributes::expand_main_first("types", &arguments, item),

    /// Gives a parameter a value that is not generated: `#[fixture(Server::start())] server: &Server`.
    fixture => |_, item| attributes::misplaced("fixture", "a parameter of a `#[given]` function", item),
    /// Marks a step that a state machine may take.
    rule => |_, item| attributes::misplaced("rule", machine::PLACE, item),
    /// Says when a rule or an invariant applies.
    precondition => |_, item| attributes::misplaced("precondition", machine::PLACE, item),
    /// Marks a check of a state machine.
    invariant => |_, item| attributes::misplaced("invariant", machine::PLACE, item),
    /// Marks the constructor of a state machine.
    init => |_, item| attributes::misplaced("init", machine::PLACE, item),

    #[doc(hidden)]
    resume_given => given::runtime::resume,
    #[doc(hidden)]
    resume_machine => machine::resume,
    #[doc(hidden)]
    rstest_case => |_, item| given::rstest::case(item),
}

/// Gives a struct or an enum its default strategy.
#[proc_macro_derive(Arbitrary, attributes(strategy, weight, hypo))]
pub fn arbitrary(item: TokenStream) -> TokenStream {
    derive::arbitrary(item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Defines a profile of settings in code: `register_profile!("nightly", max_examples = 10_000)`.
#[proc_macro]
pub fn register_profile(input: TokenStream) -> TokenStream {
    options::register_profile(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn one_of(input: TokenStream) -> TokenStream {
    one_of::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn manual_page(input: TokenStream) -> TokenStream {
    manual::page(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
