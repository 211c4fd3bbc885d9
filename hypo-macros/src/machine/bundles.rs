//! Reads what a rule does with bundles, and checks that it can get its members.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, FnArg, Signature, Token};

use super::method::Method;
use crate::errors::{Errors, suggest};
use crate::mentions::replace_self;
use crate::names::local;
use crate::parameters::{Loan, Parameter, Source};
use crate::{attributes, types};

/// What one rule does with bundles.
#[derive(Default)]
pub struct Bundles {
    pub takes: Vec<Take>,
    /// One for the whole result, or one for each part of a tuple.
    pub produces: Vec<Produce>,
    pub clears: Vec<Ident>,
}

/// A bundle that a rule's result, or a part of it, joins.
pub struct Produce {
    pub bundle: Ident,
    /// Whether each item of the value is a member, rather than the value itself.
    pub each: bool,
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
                let remedy = "for the parts of a tuple, write `#[produces(first, second)]`";
                errors.at(produces, format!("a rule has only one `#[produces]`; {remedy}"));
                continue;
            }
            bundles.produces = products(produces, errors);
            if !bundles.produces.is_empty() && types::returned(&signature.output).is_none() {
                errors.at(produces, "this rule returns nothing that could join the bundle");
            }
        }
        for (index, marks) in marks.iter().enumerate() {
            bundles.mark(index, parameters, marks, errors);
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
        parameters: &mut [Parameter],
        marks: &[Attribute],
        errors: &mut Errors,
    ) {
        let Some(mark) = marks.first() else { return };
        parameters[index].source = Source::Member(None);
        if let Some(second) = marks.get(1) {
            return errors.at(second, "this parameter already has a value from another attribute");
        }
        let Some((bundle, condition)) = member(mark, errors) else { return };
        let own = parameters[index].plain_pattern().1;
        let mut read = parameters.iter().flat_map(|parameter| parameter.read_by(&condition));
        if let Some(other) = read.find(|name| !own.contains(name)) {
            let cause = format!("a condition sees only its own member and `self`, not `{other}`");
            errors.at(&condition, format!("{cause}; use `assume` in the rule"));
        }
        let parameter = &mut parameters[index];
        parameter.source = Source::Member(condition);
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
        self.needed().chain(self.produced()).any(|name| name == bundle)
    }

    /// The bundles that the rule adds to, each once.
    pub fn produced(&self) -> impl Iterator<Item = &Ident> {
        let names = self.produces.iter().map(|produce| &produce.bundle);
        let is_first = |at, name| self.produces[..at].iter().all(|other| &other.bundle != name);
        names.enumerate().filter_map(move |(at, name)| is_first(at, name).then_some(name))
    }
}

/// Reads the arguments of `attribute` with `read`, or else reports that they must name a bundle.
fn arguments<T>(
    attribute: &Attribute,
    errors: &mut Errors,
    read: impl FnOnce(ParseStream) -> syn::Result<T>,
) -> Option<T> {
    let kind = attributes::name(attribute);
    let forms = match &*kind {
        "produces" => ", `#[produces(each files)]` or `#[produces(readers, writers)]`".to_owned(),
        "clears" => String::new(),
        _ => format!(" or `#[{kind}(files, if CONDITION)]`"),
    };
    let is_empty = attribute.meta.require_list().is_ok_and(|list| list.tokens.is_empty());
    let read = attribute.parse_args_with(read).ok().filter(|_| !is_empty);
    if read.is_none() {
        let message = format!("expected the name of a bundle, as in `#[{kind}(files)]`{forms}");
        errors.at(attribute, message);
    }
    read
}

/// The bundles of a `#[clears]`.
fn names(attribute: &Attribute, errors: &mut Errors) -> Vec<Ident> {
    let names = arguments(attribute, errors, Punctuated::<Ident, Token![,]>::parse_terminated);
    names.iter().flatten().map(IdentExt::unraw).collect()
}

/// The arguments of a `#[produces]`.
fn products(attribute: &Attribute, errors: &mut Errors) -> Vec<Produce> {
    let product = |input: ParseStream| {
        let first: Ident = input.parse()?;
        let each = first == "each" && input.peek(syn::Ident);
        Ok(Produce { bundle: if each { input.parse()? } else { first }.unraw(), each })
    };
    let read =
        |input: ParseStream| Punctuated::<_, Token![,]>::parse_terminated_with(input, product);
    arguments(attribute, errors, read).into_iter().flatten().collect()
}

/// The bundle of a `#[uses]` or a `#[consumes]`, and its condition if it has one.
fn member(attribute: &Attribute, errors: &mut Errors) -> Option<(Ident, Option<TokenStream>)> {
    arguments(attribute, errors, |input| {
        let (bundle, mut condition) = (input.parse::<Ident>()?.unraw(), None);
        if input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            input.parse::<Token![if]>()?;
            condition =
                Some(replace_self(input.parse::<Expr>()?.into_token_stream(), &local("self")));
            input.parse::<Option<Token![,]>>()?;
        }
        Ok((bundle, condition))
    })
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
        let new = rules[index].bundles.produced().filter(|name| !bundles.contains(name));
        bundles.extend(new.cloned().collect::<Vec<_>>());
    }
    // Another mistake may be what hides a producer.
    if errors.is_empty() {
        check(rules, &bundles, errors);
    }
    (bundles, order)
}

/// Gives an error for each bundle that no rule produces, or else for one that cannot be `filled`.
fn check(rules: &[Method], filled: &[Ident], errors: &mut Errors) {
    let products = rules.iter().flat_map(|rule| rule.bundles.produced());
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
