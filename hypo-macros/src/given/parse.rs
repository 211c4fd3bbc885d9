//! Reads and checks a `#[given]` function.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Attribute, ItemFn, Result};

use super::generic::{self, NOT_A_METHOD};
use crate::attributes;
use crate::errors::Errors;
use crate::mentions::idents;
use crate::options::{self, HELPERS, Options};
use crate::parameters::{self, Parameter, Source};

pub struct Property {
    /// The user's function, without attributes.
    pub function: ItemFn,
    pub parameters: Vec<Parameter>,
    pub options: Options,
    pub harness: Harness,
    /// Such as `T = u8`, if this is one instance of a generic function.
    pub types: Option<String>,
    /// The attributes that are not hypo's, for the test.
    pub attributes: Vec<Attribute>,
    /// The attributes that are.
    pub consumed: Vec<Attribute>,
}

/// What makes the function a test.
pub enum Harness {
    /// `#[test]`, which is to be added if `missing`. `should_panic` is an expression.
    Test {
        missing: bool,
        should_panic: TokenStream,
    },
    Rstest,
}

/// `registered` says that a `#[test]` for this function has been expanded already.
pub fn parse(arguments: TokenStream, mut function: ItemFn, registered: bool) -> Result<Property> {
    let mut errors = Errors::default();
    let mut attributes = std::mem::take(&mut function.attrs);
    for second in attributes::take(&mut attributes, &["given"]) {
        errors.at(second, "a function takes one `#[given]`; list all of its strategies there");
    }
    for cases in attributes::take(&mut attributes, &["test_case", "test_matrix"]) {
        let remedy = "put `#[rstest]` and `#[case(..)]` below `#[given]`, or generate the \
                      parameter with `st::sampled_from([..])`";
        errors.at(cases, format!("a property cannot take its cases from test-case; {remedy}"));
    }
    let types = generic::take_label(&mut attributes);
    let helpers = attributes::take(&mut attributes, HELPERS);
    let mut consumed = helpers.clone();
    let mut parameters =
        parameters::parse(&mut function.sig, "argument", &mut consumed, &mut errors);
    let strategies = errors.keep(attributes::expressions(arguments)).unwrap_or_default();

    let has = |name: &str| attributes.iter().any(|attribute| attributes::name(attribute) == name);
    let harness = if has("rstest") {
        Harness::Rstest
    } else {
        let missing = !registered && !has("test");
        let should_panic = options::take_should_panic(&mut attributes);
        Harness::Test { missing, should_panic: errors.keep(should_panic).unwrap_or_default() }
    };
    let mut options = Options::default();
    if validate(&function, &parameters, &harness, &mut errors) {
        let attribute = ("given", Span::call_site());
        parameters::set_strategies(&mut parameters, strategies, attribute, &mut errors);
        options = Options::parse(&helpers, &parameters, &mut errors);
    }
    errors.or(Property { function, parameters, options, harness, types, attributes, consumed })
}

/// Whether the function has anything to generate.
fn validate(
    function: &ItemFn,
    parameters: &[Parameter],
    harness: &Harness,
    errors: &mut Errors,
) -> bool {
    let under_rstest = matches!(harness, Harness::Rstest);
    parameters::check_signature(&function.sig, under_rstest, errors);
    if let Some(receiver) = function.sig.receiver() {
        errors.at(receiver, NOT_A_METHOD);
        return false;
    }
    let supplied = parameters.iter().find_map(|parameter| match &parameter.source {
        Source::Rstest(attributes) => attributes.first(),
        _ => None,
    });
    if let Some(attribute) = supplied.filter(|_| !under_rstest) {
        errors.at(attribute, "this attribute is rstest's; put `#[rstest]` below `#[given]`");
    }
    let varies = parameters.iter().any(|p| matches!(p.source, Source::Generated(_) | Source::Data));
    if !varies {
        // `#[serial]` drops the parameters, and wraps the body in a call into its own crate.
        let is_serial =
            idents(function.block.to_token_stream()).iter().any(|one| one == "serial_test");
        let message = if is_serial {
            "an attribute of serial_test has taken this function's parameters away; move it below \
             `#[given]`"
        } else {
            "this property has no parameter to generate; add one, or use `#[test]`\n\
             if an attribute such as `#[rstest]` has taken the parameters away, move it below `#[given]`"
        };
        errors.at(&function.sig.ident, message);
    }
    varies
}
