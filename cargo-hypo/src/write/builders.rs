//! Strategies for a type of the crate: from its fields, or from the functions that return it.

use quote::ToTokens;
use syn::{Fields, ImplItem, Item, Type};

use super::api::{Api, is_hidden, is_public};
use super::draft::labelled;
use super::generics::Scope;
use super::inputs::{Generator, Inputs, Written, pass};
use super::signatures::{self, Callable};
use super::types::{Ty, list};
use crate::tree;

/// The most constructors and constants that one strategy uses. More would only make it harder to
/// read.
const MOST_SOURCES: usize = 4;

/// The most texts that are taken from the source for one parser.
const MOST_SAMPLES: usize = 8;

/// One way to make a value: an expression, and the inputs that it uses.
struct Source {
    inputs: Inputs,
    expression: String,
    /// Whether the expression is an `Option`.
    is_optional: bool,
}

/// The key in the refusals for the whole strategy of `ty`.
pub fn subject(ty: &Ty) -> String {
    format!("the strategy of {ty}")
}

/// The strategy of `ty`. `others` are the functions of the whole crate.
pub fn strategy(api: &Api, values: &mut impl Generator, ty: &Ty, others: &[Callable]) -> Written {
    let label = |source: &Source| format!("{ty} from {}", source.expression);
    let mut refusal = values.refusal(&subject(ty)).cloned();
    let (mut sources, is_literal) = match refusal {
        Some(_) => (Vec::new(), false),
        None => sources(api, values, ty, others),
    };
    sources.retain(|source| {
        values.refusal(&label(source)).inspect(|&reason| refusal = Some(reason.clone())).is_none()
    });
    let is_filtered = sources.iter().any(|source| source.is_optional);
    let arm = |source: &Source, method| {
        let is_wrapped = is_filtered && !source.is_optional;
        let value =
            if is_wrapped { &format!("Some({})", source.expression) } else { &source.expression };
        labelled(&label(source), &source.inputs.mapped(method, value))
    };
    let arms = list(sources.iter().map(|source| arm(source, "map")));
    let made = match &sources[..] {
        [] => {
            let remedy = "give it a public constructor that takes any arguments, \
                #[derive(hypo::Arbitrary)] or a strategy of your own";
            return Err(format!(
                "hypo cannot generate `{ty}`: {}",
                refusal.unwrap_or(remedy.into())
            ));
        }
        [only] => arm(only, if is_filtered { "filter_map" } else { "map" }),
        // With one filter around all, a source that refuses most inputs gives way to the others.
        _ if is_filtered => format!("st::one_of![{arms}].filter_map(|made| made)"),
        _ => format!("st::one_of![{arms}]"),
    };
    // A constructor that can refuse guards an invariant, which other values of the fields might
    // break.
    Ok(if is_literal || is_filtered { made } else { with_fields(api, values, ty, made) })
}

/// Extends the strategy `made` to assign generated values to the public fields. This is for a
/// struct that tests cannot write as a literal, such as a `#[non_exhaustive]` one.
fn with_fields(api: &Api, values: &mut impl Generator, ty: &Ty, made: String) -> String {
    let Ty::Local { id, arguments, .. } = ty else { return made };
    let Item::Struct(record) = api.tree.item(*id) else { return made };
    let (mut inputs, scope) = (Inputs::default(), Scope::inside(api, *id, arguments));
    inputs.with_strategy("made", ty, Some(made.clone()));
    let fields = record.fields.iter().zip(record.fields.members());
    let public = fields.filter(|(field, _)| is_public(&field.vis) && !is_hidden(&field.attrs));
    let assignments = public.filter_map(|(field, member)| {
        let member = member.to_token_stream().to_string();
        let value = inputs.exact(values, member.trim_start_matches("r#"), &scope.read(&field.ty));
        Some(format!("made.{member} = {};\n", value.ok()?))
    });
    match assignments.collect::<String>() {
        none if none.is_empty() => made,
        all => inputs.mapped("map", &format!("{{\n{all}made\n}}")).replacen(
            "|(made, ",
            "|(mut made, ",
            1,
        ),
    }
}

/// The ways to make a `ty`, and whether they are literals of a struct or of variants.
fn sources(
    api: &Api,
    values: &mut impl Generator,
    ty: &Ty,
    others: &[Callable],
) -> (Vec<Source>, bool) {
    let mut own = signatures::methods(api, ty);
    own.extend(signatures::conversions(api, ty, &own));
    own.retain(|method| !method.has_receiver && makes(method, ty));
    // A struct whose constructor can refuse has an invariant, even if its fields are public.
    let has_rules = own.iter().any(|one| is_fallible(one) && one.name().ends_with("new"));
    let mut found = if has_rules { Vec::new() } else { literals(api, values, ty) };
    if !found.is_empty() {
        return (found, true);
    }
    let others = others.iter().filter(|one| one.owner.as_ref() != Some(ty) && makes(one, ty));
    // A method such as `get` or `build` may refuse every value that it is called on.
    let others = others.filter(|one| !(one.has_receiver && is_fallible(one)));
    let (careful, risky) = own.iter().partition(|one| is_fallible(one) || !one.contract.may_panic);
    for mut functions in [careful, others.collect(), risky] as [Vec<&Callable>; 3] {
        functions.sort_by_key(|one| (one.parameters.is_empty(), is_parser(one), !is_fallible(one)));
        let calls = functions.into_iter().filter_map(|one| call(api, values, one));
        found.splice(..0, calls.take(MOST_SOURCES));
        if found.iter().any(|source| !source.inputs.is_empty()) {
            break;
        }
    }
    let constant =
        |expression| Source { inputs: Inputs::default(), expression, is_optional: false };
    found.extend(constants(api, ty).into_iter().map(constant));
    found.truncate(MOST_SOURCES);
    if found.is_empty() && has_rules { (literals(api, values, ty), true) } else { (found, false) }
}

/// Expressions for the public constants of type `ty`.
fn constants(api: &Api, ty: &Ty) -> Vec<String> {
    let Ty::Local { id, .. } = ty else { return Vec::new() };
    let members = api.impls(*id).flat_map(|(_, block)| &block.items);
    let associated = members.filter_map(|member| {
        let ImplItem::Const(one) = member else { return None };
        let path = format!("{}::{}", ty.in_expression(), one.ident);
        let (written, expression) = match &one.ty {
            Type::Reference(to) if api.implements(*id, "Clone") => {
                (&*to.elem, format!("Clone::clone({path})"))
            }
            other => (other, path),
        };
        let Type::Path(written) = written else { return None };
        let is_own = ["Self", ty.name()].contains(&&*tree::last(&written.path));
        (is_own && is_public(&one.vis) && !is_hidden(&one.attrs)).then_some(expression)
    });
    let free = api.paths.iter().filter(|(id, _)| {
        matches!(api.tree.item(**id), Item::Const(one) if Scope::new(api, id.module).read(&one.ty) == *ty)
    });
    associated.chain(free.map(|(_, path)| path.clone())).collect()
}

/// Whether a strategy can get a `ty` from `function`, with any arguments.
fn makes(function: &Callable, ty: &Ty) -> bool {
    // What a value borrows from its arguments would not outlive the strategy.
    let lends = ty.borrows() && function.parameters.iter().any(|(_, ty)| ty.borrows());
    function.output.success().0 == ty && function.takes_anything() && !lends
}

fn is_fallible(function: &Callable) -> bool {
    function.output.success().1.is_some()
}

/// Whether it reads text or bytes of some format, and so refuses nearly all random ones.
fn is_parser(function: &Callable) -> bool {
    let reads = |ty: &Ty| ty.is("String") || ty.is("Cursor") || *ty == Ty::bytes();
    let is_read = |(_, ty): &(String, Ty)| reads(ty) || reads(&ty.owned());
    is_fallible(function) && function.parameters.iter().any(is_read)
}

fn call(api: &Api, values: &mut impl Generator, function: &Callable) -> Option<Source> {
    let mut inputs = Inputs::default();
    let samples = if is_parser(function) { samples(api, function) } else { Vec::new() };
    let arguments = match &function.parameters[..] {
        [(name, ty)] if !samples.is_empty() => {
            let owned = ty.owned();
            let mut texts =
                format!("st::sampled_from([{}]).map({}::from)", list(samples), owned.name());
            if function.name().ends_with("new") {
                texts = format!("({texts} | st::any::<{owned}>())");
            }
            vec![pass(&inputs.with_strategy(name, &owned, Some(texts)), ty)]
        }
        // A parser with no samples would refuse nearly every input. A `new` is tried anyway, since
        // it mostly checks something simple, such as that a name is not empty.
        _ if is_parser(function) && !function.name().ends_with("new") => return None,
        parameters => inputs.arguments(values, parameters).ok()?,
    };
    let call = function.call(&arguments);
    let expression = if function.output.is("Result") { format!("{call}.ok()") } else { call };
    Some(Source { inputs, expression, is_optional: is_fallible(function) })
}

/// The string literals that the crate's examples and tests give to `parser` with success.
fn samples(api: &Api, parser: &Callable) -> Vec<String> {
    let (name, owner) = (parser.name(), parser.owner.as_ref().map(Ty::name));
    let opening = owner.map_or(format!("{name}("), |owner| format!("{owner}::{name}("));
    let mut found = Vec::new();
    for line in api.tree.files.iter().flat_map(|file| file.text.lines()) {
        let [before, text, after, ..] = line.split('"').collect::<Vec<_>>()[..] else { continue };
        let names_owner =
            line.split(|c: char| !c.is_alphanumeric()).any(|word| Some(word) == owner);
        let is_given = before.trim_end_matches('b').ends_with(&opening)
            || name == "from_str" && names_owner && after.starts_with(".parse");
        let is_refused = ["err(", "Err(", "None", "none("].iter().any(|word| line.contains(word));
        let literal = format!("\"{text}\"");
        let is_new = is_given && !is_refused && !found.contains(&literal);
        if is_new && syn::parse_str::<syn::LitStr>(&literal).is_ok() {
            found.push(literal);
        }
    }
    found.truncate(MOST_SAMPLES);
    found
}

/// A source for each variant, or for the struct, whose fields are all public.
fn literals(api: &Api, values: &mut impl Generator, ty: &Ty) -> Vec<Source> {
    let Ty::Local { id, path, arguments, .. } = ty else { return Vec::new() };
    let is_open = |attributes: &[syn::Attribute]| {
        !is_hidden(attributes) && attributes.iter().all(|a| !a.path().is_ident("non_exhaustive"))
    };
    let shapes: Vec<(String, &Fields)> = match api.tree.item(*id) {
        Item::Struct(record)
            if is_open(&record.attrs)
                && record
                    .fields
                    .iter()
                    .all(|field| is_public(&field.vis) && !is_hidden(&field.attrs)) =>
        {
            vec![(path.clone(), &record.fields)]
        }
        Item::Enum(choice) => (choice.variants.iter().filter(|variant| is_open(&variant.attrs)))
            .map(|variant| (format!("{path}::{}", variant.ident), &variant.fields))
            .collect(),
        _ => Vec::new(),
    };
    let mut scope = Scope::inside(api, *id, arguments);
    scope.names.insert("Self".to_owned(), ty.clone());
    let mut literal = |(path, fields): (String, &Fields)| {
        let (mut inputs, mut written) = (Inputs::default(), Vec::new());
        for field in fields {
            let (name, ty) = (field.ident.as_ref().map(ToString::to_string), scope.read(&field.ty));
            let value = inputs
                .exact(values, name.as_deref().unwrap_or("value").trim_start_matches("r#"), &ty)
                .ok()?;
            written.push(
                name.filter(|name| *name != value)
                    .map_or(value.clone(), |name| format!("{name}: {value}")),
            );
        }
        let expression = match fields {
            Fields::Named(_) => format!("{path} {{ {} }}", list(written)),
            Fields::Unnamed(_) => format!("{path}({})", list(written)),
            Fields::Unit => path,
        };
        Some(Source { inputs, expression, is_optional: false })
    };
    shapes.into_iter().filter_map(&mut literal).collect()
}
