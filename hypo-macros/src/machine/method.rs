//! Reads and checks one method of a state machine, and takes hypo's attributes off it.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, ImplItemFn, ReceiverKind, Signature};

use super::Kind;
use super::bundles::{self, Bundles};
use super::marks::{self, Marks};
use crate::errors::Errors;
use crate::mentions::replace_self;
use crate::names::local;
use crate::parameters::{self, Parameter, Source};
use crate::{attributes, types};

pub struct Method {
    pub signature: Signature,
    pub parameters: Vec<Parameter>,
    /// Expressions in which `self` has become a variable of the expansion.
    pub preconditions: Vec<TokenStream>,
    pub weight: Option<Expr>,
    pub bundles: Bundles,
    pub marks: Marks,
    /// The conditions of a rule's `#[cfg]`, which the compiler has not looked at yet.
    pub cfgs: Vec<TokenStream>,
}

impl Method {
    pub fn mutates(&self) -> bool {
        let kind = self.signature.receiver().map(|receiver| &receiver.kind);
        !matches!(kind, Some(ReceiverKind::Reference(_, _, None)))
    }

    pub fn borrows_self(&self) -> bool {
        borrows_self(&self.signature)
    }
}

fn borrows_self(signature: &Signature) -> bool {
    signature
        .receiver()
        .is_some_and(|receiver| matches!(receiver.kind, ReceiverKind::Reference(..)))
}

/// The method and the attribute that gives its role, if it has one.
pub(super) fn parse(
    function: &mut ImplItemFn,
    index: usize,
    kind: &Kind,
    consumed: &mut Vec<Attribute>,
    errors: &mut Errors,
) -> Option<(Attribute, Method)> {
    let roles = attributes::take(
        &mut function.attrs,
        &["rule", "invariant", "init", "teardown", "contents"],
    );
    let guards = attributes::take(&mut function.attrs, &["precondition"]);
    let mut of_rules = attributes::take(&mut function.attrs, &["weight", "produces", "clears"]);
    let mut marks = bundles::take_marks(&mut function.sig);
    let is_exported =
        |attribute: &&Attribute| !["teardown", "contents"].contains(&&*attributes::name(attribute));
    consumed.extend(roles.iter().chain(&guards).filter(is_exported).cloned());
    if let Some(second) = roles.get(1) {
        let last = if kind.is_durable() { ", `#[contents]` and" } else { " and" };
        let all = format!("`#[rule]`, `#[invariant]`, `#[init]`{last} `#[teardown]`");
        errors.at(second, format!("a method has only one of {all}"));
    }
    let role = roles.into_iter().next();
    let name = role.as_ref().map(attributes::name).unwrap_or_default();
    let of_threads = if role.is_some() { marks::take(&mut function.attrs) } else { Vec::new() };
    let guard = guards.first().filter(|_| name != "invariant");
    let misplaced =
        guard.or(of_rules.first()).or(of_threads.first()).or(marks.iter().flatten().next());
    let misplaced = misplaced.filter(|_| name != "rule");
    if let Some(attribute) = misplaced {
        errors.at(attribute, place_of(&attributes::name(attribute)));
    }
    let is_sound = misplaced.is_none();
    let owner = format!("method_{index}");
    let role = role?;
    let mut parameters = parameters::parse(&mut function.sig, &owner, consumed, errors);
    #[cfg(feature = "durable")]
    if kind.is_durable() && name == "init" {
        super::durable::give_folder(&mut parameters, &function.sig.ident, errors);
    }
    if !is_sound {
        (of_rules, marks) = Default::default();
    }
    let weight = weight(&attributes::take(&mut of_rules, &["weight"]), errors);
    let bundles = Bundles::parse(of_rules, &marks, (&function.sig, &mut parameters), errors);
    if is_sound && validate(&role, &function.sig, &parameters, errors) {
        let mut strategies = errors.keep(attributes::arguments(&role)).unwrap_or_default();
        strategies.iter_mut().filter(|_| name == "rule").for_each(read_state);
        parameters::set_strategies(
            &mut parameters,
            strategies,
            (&name, role.path().span()),
            errors,
        );
    }
    let preconditions = guards.iter().filter_map(|guard| {
        let condition =
            errors.keep(attributes::only_argument(guard, "#[precondition(CONDITION)]"))?;
        Some(replace_self(condition.into_token_stream(), &local("self")))
    });
    let preconditions = preconditions.collect();
    let cfgs = function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let cfgs = cfgs.filter_map(|cfg| Some(cfg.meta.require_list().ok()?.tokens.clone())).collect();
    parameters::quiet((&mut function.attrs, &mut function.sig, &mut function.block), &parameters);
    bundles.lend_consumed(&mut parameters);
    let (signature, marks) = (function.sig.clone(), Marks::parse(of_threads, errors));
    Some((role, Method { signature, parameters, preconditions, weight, bundles, marks, cfgs }))
}

/// The error for an attribute on a method of the wrong role.
fn place_of(attribute: &str) -> String {
    let place = match attribute {
        "precondition" => "beside `#[rule]` or `#[invariant]`",
        "uses" | "consumes" => "on a parameter of a `#[rule]`",
        _ => "beside `#[rule]`",
    };
    format!("`#[{attribute}]` belongs {place}")
}

fn weight(attributes: &[Attribute], errors: &mut Errors) -> Option<Expr> {
    if let Some(second) = attributes.get(1) {
        errors.at(second, "a rule has only one `#[weight]`");
    }
    let weight =
        errors.keep(attributes::only_argument(attributes.first()?, "#[weight(NUMBER)]"))?;
    if replace_self(weight.to_token_stream(), &local("self")).to_string().contains("__hypo_self") {
        errors.at(&weight, "a weight is fixed, so it cannot read `self`; use `#[precondition]`");
    }
    Some(weight)
}

/// Makes the `self` of a rule's strategy the machine.
fn read_state(strategy: &mut Expr) {
    match strategy {
        Expr::Assign(pair) => read_state(&mut pair.right),
        Expr::Group(group) => read_state(&mut group.expr),
        _ => *strategy = Expr::Verbatim(replace_self(strategy.to_token_stream(), &local("self"))),
    }
}

/// Whether the method may have strategies.
fn validate(
    role: &Attribute,
    signature: &Signature,
    parameters: &[Parameter],
    errors: &mut Errors,
) -> bool {
    parameters::check_signature(signature, false, errors);
    let role = attributes::name(role);
    match (&*role, signature.receiver()) {
        ("init", Some(receiver)) => {
            errors.at(receiver, "`#[init]` makes the machine, so it takes no `self`");
        }
        ("init", None) if types::returned(&signature.output).is_none() => {
            errors.at(&signature.ident, "`#[init]` must return `Self`");
        }
        ("init", None) => {}
        _ if borrows_self(signature) => {}
        ("teardown", Some(receiver)) if matches!(receiver.kind, ReceiverKind::Value) => {}
        ("teardown", _) => {
            errors.at(&signature.ident, "`#[teardown]` needs `self`, `&mut self` or `&self`");
        }
        _ => errors.at(&signature.ident, format!("`#[{role}]` needs `&mut self` or `&self`")),
    }
    for parameter in parameters {
        let message = match (&*role, &parameter.source) {
            ("invariant", _) => "an invariant takes only `self`; make this a `#[rule]`",
            ("contents", _) => {
                "`#[contents]` takes only `self`, and gives all that the store holds"
            }
            ("teardown", _) => "a teardown takes only `self`; keep this in a field",
            ("rule", Source::Fixture(_)) => {
                "the parameters of a rule are generated; give this fixture to `#[init]`"
            }
            (_, Source::Rstest(_)) => {
                "the parameters of a state machine are generated; keep this in a field"
            }
            _ => continue,
        };
        errors.at(&parameter.pattern, message);
        return false;
    }
    true
}
