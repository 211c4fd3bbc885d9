//! Reads what a rule does with bundles, and checks that it can get its members.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, FnArg, Signature, Token};

use super::method::Method;
use crate::errors::{Errors, suggest};
use crate::parameters::{Loan, Parameter, Source};
use crate::{attributes, types};

/// What one rule does with bundles.
#[derive(Default)]
pub struct Bundles {
    pub takes: Vec<Take>,
    pub produces: Option<Ident>,
    pub clears: Vec<Ident>,
}

/// A parameter that is a member of a bundle.
pub struct Take {
    /// Its place among the parameters.
    pub parameter: usize,
    pub bundle: Ident,
    pub consumes: bool,
}

/// Takes `#[uses]` and `#[consumes]` off the parameters. Gives those of each.
pub fn take_marks(signature: &mut Signature) -> Vec<Vec<Attribute>> {
    let typed = signature.inputs.iter_mut().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(attributes::take(&mut typed.attrs, &["uses", "consumes"])),
        FnArg::Receiver(_) => None,
    });
    typed.collect()
}

impl Bundles {
    /// Reads a rule's `#[produces]` and `#[clears]`, and the `marks` of its parameters.
    pub fn parse(
        mut attributes: Vec<Attribute>,
        marks: &[Vec<Attribute>],
        (signature, parameters): (&Signature, &mut [Parameter]),
        errors: &mut Errors,
    ) -> Self {
        let mut bundles = Self::default();
        for (index, produces) in attributes::take(&mut attributes, &["produces"]).iter().enumerate()
        {
            if index > 0 {
                errors.at(produces, "a rule's result joins one bundle; remove this `#[produces]`");
                continue;
            }
            bundles.produces = names(produces, errors).pop();
            if bundles.produces.is_some() && types::returned(&signature.output).is_none() {
                errors.at(produces, "this rule returns nothing that could join the bundle");
            }
        }
        for (index, marks) in marks.iter().enumerate() {
            bundles.mark(index, &mut parameters[index], marks, errors);
        }
        for clears in &attributes {
            for name in names(clears, errors) {
                if bundles.takes.iter().any(|take| take.bundle == name) {
                    let cause = format!("`{name}` is cleared before the rule runs");
                    errors.at(&name, format!("{cause}, so the rule cannot take a member of it"));
                } else if !bundles.clears.contains(&name) {
                    bundles.clears.push(name);
                }
            }
        }
        bundles
    }

    fn mark(
        &mut self,
        index: usize,
        parameter: &mut Parameter,
        marks: &[Attribute],
        errors: &mut Errors,
    ) {
        let Some(mark) = marks.first() else { return };
        parameter.source = Source::Member;
        if let Some(second) = marks.get(1) {
            return errors.at(second, "this parameter already has a value from another attribute");
        }
        let Some(bundle) = names(mark, errors).pop() else { return };
        let consumes = attributes::name(mark) == "consumes";
        match (consumes, &parameter.loan) {
            (true, Some(_)) => errors.at(
                &parameter.ty,
                "`#[consumes]` gives the member away, so take it by value; `#[uses]` lends it",
            ),
            (false, None) => errors.at(
                &parameter.ty,
                "`#[uses]` lends the member, so take `&` or `&mut`; `#[consumes]` gives it away",
            ),
            _ => {}
        }
        self.takes.push(Take { parameter: index, bundle, consumes });
    }

    /// Lets the strategies of later parameters see a consumed member by reference.
    pub fn lend_consumed(&self, parameters: &mut [Parameter]) {
        for take in self.takes.iter().filter(|take| take.consumes) {
            let parameter = &mut parameters[take.parameter];
            parameter.loan = Some(Loan { mutable: false, referent: parameter.ty.clone() });
        }
    }

    /// The bundles that the rule takes members of, or clears.
    fn needed(&self) -> impl Iterator<Item = &Ident> {
        self.takes.iter().map(|take| &take.bundle).chain(&self.clears)
    }

    pub fn mentions(&self, bundle: &Ident) -> bool {
        self.needed().chain(&self.produces).any(|name| name == bundle)
    }
}

/// The bundles that `attribute` names. Only `#[clears]` may have several.
fn names(attribute: &Attribute, errors: &mut Errors) -> Vec<Ident> {
    let kind = attributes::name(attribute);
    match attribute.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated) {
        Ok(names) if names.len() == 1 || (kind == "clears" && !names.is_empty()) => {
            names.iter().map(IdentExt::unraw).collect()
        }
        _ => {
            errors
                .at(attribute, format!("expected the name of a bundle, as in `#[{kind}(files)]`"));
            Vec::new()
        }
    }
}

/// The bundles, and the indices of all rules, in an order in which each rule comes after a producer
/// for each member that it takes. In that order the compiler can infer the types of the members.
pub fn order(rules: &[Method], errors: &mut Errors) -> (Vec<Ident>, Vec<usize>) {
    let (mut bundles, mut order) = (Vec::<Ident>::new(), Vec::new());
    while let Some(index) = (0..rules.len()).find(|index| {
        let mut takes = rules[*index].bundles.takes.iter();
        !order.contains(index) && takes.all(|take| bundles.contains(&take.bundle))
    }) {
        order.push(index);
        let product = rules[index].bundles.produces.clone();
        bundles.extend(product.filter(|name| !bundles.contains(name)));
    }
    // Another mistake may be what hides a producer.
    if errors.is_empty() {
        check(rules, &bundles, errors);
    }
    (bundles, order)
}

/// Gives an error for each bundle that no rule produces, or else for one that cannot be `filled`.
fn check(rules: &[Method], filled: &[Ident], errors: &mut Errors) {
    let products = rules.iter().filter_map(|rule| rule.bundles.produces.as_ref());
    let mut known: Vec<String> = products.map(Ident::to_string).collect();
    known.sort();
    known.dedup();
    let needed = || rules.iter().flat_map(|rule| rule.bundles.needed());
    let mut unknown = Vec::new();
    for name in needed().filter(|name| !known.contains(&name.to_string())) {
        if !unknown.contains(&name) {
            let remedy = match suggest(&name.to_string(), &known) {
                none if none.is_empty() => format!("; mark one with `#[produces({name})]`"),
                hint => hint,
            };
            errors.at(name, format!("no rule produces the bundle `{name}`{remedy}"));
            unknown.push(name);
        }
    }
    if let Some(name) = needed().find(|name| unknown.is_empty() && !filled.contains(name)) {
        let cause = "each rule that produces it takes a member of a bundle that stays empty";
        errors.at(name, format!("the bundle `{name}` can never get its first member: {cause}"));
    }
}
