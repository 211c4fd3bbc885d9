//! The functions and methods that a test can call.

use syn::ext::IdentExt;
use syn::{FnArg, ImplItem, Item, Pat, ReturnType, Signature, Type};

use super::api::{Api, is_hidden, is_public, trait_of};
use super::contracts::{self, Contract};
use super::generics::{Scope, parameters};
use super::types::{Ty, list, snake};
use crate::tree::{self, ItemId};

/// A function or a method, with concrete types.
#[derive(Clone, PartialEq)]
pub struct Callable {
    /// As the user would name it.
    pub path: String,
    /// The type whose method it is.
    pub owner: Option<Ty>,
    /// The names and types of the parameters, starting with any receiver.
    pub parameters: Vec<(String, Ty)>,
    pub has_receiver: bool,
    pub output: Ty,
    /// Why no test can call it.
    pub obstacle: Option<&'static str>,
    pub contract: Contract,
    form: Form,
}

#[derive(Clone, PartialEq)]
enum Form {
    /// What stands before the arguments, after any receiver.
    Call(String),
    Parse,
    Collect,
}

impl Callable {
    pub fn name(&self) -> &str {
        self.path.rsplit("::").next().unwrap_or_default().trim_start_matches("r#")
    }

    /// Its path without the crate's name, for naming a test.
    pub fn title(&self) -> String {
        match &self.owner {
            Some(owner) => format!("{}_{}", snake(owner.name()), self.name().trim_matches('_')),
            None => self
                .path
                .split("::")
                .skip(1)
                .collect::<Vec<_>>()
                .join("_")
                .replace("r#", "")
                .trim_end_matches('_')
                .to_owned(),
        }
    }

    pub fn call(&self, arguments: &[String]) -> String {
        // A method borrows its receiver by itself.
        let receiver = || arguments[0].trim_start_matches('&').trim_start_matches("mut ");
        match &self.form {
            Form::Call(name) if self.has_receiver => {
                format!("{}.{name}({})", receiver(), list(&arguments[1..]))
            }
            Form::Call(path) => format!("{path}({})", list(arguments)),
            Form::Parse => format!("{}.parse::<{}>()", receiver(), self.output.success().0),
            Form::Collect => format!("{}.into_iter().collect::<{}>()", arguments[0], self.output),
        }
    }

    /// Whether a test can call it with any arguments.
    pub fn takes_anything(&self) -> bool {
        self.obstacle.is_none() && self.contract.precondition.is_none()
    }

    /// Whether it changes or makes something that could grow with an argument.
    pub fn may_allocate(&self) -> bool {
        fn is_small(ty: &Ty) -> bool {
            let is_primitive =
                matches!(ty, Ty::Foreign { .. }) && ty.name().starts_with(char::is_lowercase);
            match ty.success() {
                (value, Some(_)) => is_small(value),
                _ => is_primitive || ty.is_borrowed(),
            }
        }
        !is_small(&self.output) || self.parameters.iter().any(|(_, ty)| ty.is_mutable())
    }

    /// Whether it makes a value of its owner without a receiver, from any arguments.
    pub fn is_constructor(&self) -> bool {
        !self.has_receiver
            && self.takes_anything()
            && Some(self.output.success().0) == self.owner.as_ref()
    }
}

/// The function `id`, if it is one.
pub fn function(api: &Api, id: ItemId) -> Option<Callable> {
    let Item::Fn(function) = api.tree.item(id) else { return None };
    let path = api.paths.get(&id)?;
    let contract = contracts::read(&function.attrs, &function.sig, &function.block);
    let scope = Scope::new(api, id.module);
    Some(read(scope, (&function.sig, contract), path.clone(), path.clone(), None))
}

/// The public methods of `ty`, and those that it has from `Display`, `FromStr` and `Default`.
pub fn methods(api: &Api, ty: &Ty) -> Vec<Callable> {
    let Ty::Local { id, path, .. } = ty else { return Vec::new() };
    let mut found = Vec::new();
    for (module, block) in api.impls(*id).filter(|(_, block)| trait_of(block).is_none()) {
        let Some(scope) = scope_of(api, module, block, ty) else { continue };
        for member in &block.items {
            if let ImplItem::Fn(method) = member
                && is_public(&method.vis)
                && !is_hidden(&method.attrs)
            {
                let name = &method.sig.ident;
                let callee = match method.sig.receiver() {
                    Some(_) => name.to_string(),
                    None => format!("{}::{name}", ty.in_expression()),
                };
                found.push(read(
                    scope.clone(),
                    (&method.sig, contracts::read(&method.attrs, &method.sig, &method.block)),
                    format!("{path}::{name}"),
                    callee,
                    Some(ty),
                ));
            }
        }
    }
    for index in 0..found.len() {
        if passes_on_arguments(&found[index], &found) {
            let reason = "it calls a method that has a precondition; write a test that keeps to it";
            found[index].contract.precondition.get_or_insert(reason);
        }
    }
    let text = ("text".to_owned(), Ty::plain("str").borrowed(false));
    let this = (snake(ty.name()), ty.clone().borrowed(false));
    let parsed = Ty::named("Result", [ty.clone()]);
    let default = Form::Call(format!("{}::default", ty.in_expression()));
    for (from, name, parameters, output, form) in [
        ("Display", "to_string", vec![this], Ty::plain("String"), Form::Call("to_string".into())),
        ("FromStr", "from_str", vec![text], parsed, Form::Parse),
        ("Default", "default", Vec::new(), ty.clone(), default),
    ] {
        if api.implements(*id, from) && found.iter().all(|method| method.name() != name) {
            let (path, owner, has_receiver) =
                (format!("{path}::{name}"), Some(ty.clone()), from == "Display");
            found.push(Callable {
                path,
                owner,
                parameters,
                has_receiver,
                output,
                obstacle: None,
                contract: Contract::default(),
                form,
            });
        }
    }
    found
}

/// Whether `method` has arguments, and makes an unchecked call of another that has a precondition.
fn passes_on_arguments(method: &Callable, others: &[Callable]) -> bool {
    let is_called =
        |other: &Callable| method.contract.unchecked_calls.iter().any(|name| name == other.name());
    method.parameters.len() > usize::from(method.has_receiver)
        && others.iter().any(|other| other.contract.precondition.is_some() && is_called(other))
}

/// The implementations of `From`, `TryFrom` and `FromIterator` for `ty`, which has `methods`.
pub fn conversions(api: &Api, ty: &Ty, methods: &[Callable]) -> Vec<Callable> {
    let Ty::Local { id, path, .. } = ty else { return Vec::new() };
    let conversion = |(module, block)| {
        let (implemented, scope) = (trait_of(block)?, scope_of(api, module, block, ty)?);
        let source = scope.read(tree::type_arguments(implemented).first()?);
        let call = |name| Form::Call(format!("{}::{name}", ty.in_expression()));
        let (parameter, output, form) = match tree::last(implemented).as_str() {
            "From" => (("value", source), ty.clone(), call("from")),
            "TryFrom" => (("value", source), Ty::named("Result", [ty.clone()]), call("try_from")),
            "FromIterator" => (("items", Ty::named("Vec", [source])), ty.clone(), Form::Collect),
            _ => return None,
        };
        let method = block.items.iter().find_map(|member| match member {
            ImplItem::Fn(method) => Some(method),
            _ => None,
        })?;
        let attributes = [&block.attrs[..], &method.attrs].concat();
        let conversion = Callable {
            path: format!("{path}::{}", method.sig.ident),
            owner: Some(ty.clone()),
            parameters: vec![(parameter.0.to_owned(), parameter.1)],
            has_receiver: false,
            output,
            obstacle: None,
            contract: contracts::read(&attributes, &method.sig, &method.block),
            form,
        };
        // A conversion from a list usually calls `insert` or `push`, perhaps through `extend`, and
        // so has their preconditions.
        let has_rules =
            |one: &Callable| ["insert", "push"].contains(&one.name()) && !one.takes_anything();
        let source = &conversion.parameters[0].1;
        let is_list = source.is("Vec") || matches!(source, Ty::Array(..));
        let is_checked = is_list && methods.iter().any(has_rules);
        // An argument of `From::from` gets no deref coercion, so a `&String` cannot stand for a
        // `&str`.
        let is_owned = !conversion.parameters[0].1.borrows();
        (is_owned && !is_checked && !passes_on_arguments(&conversion, methods))
            .then_some(conversion)
    };
    api.impls(*id).filter_map(conversion).collect()
}

/// The type `id` with arguments that one of its `impl` blocks takes: the one with most methods.
pub fn instance(api: &Api, id: ItemId) -> Option<Ty> {
    let declared = Scope::new(api, id.module).local(id, &[]);
    let implemented =
        api.impls(id).filter(|(_, block)| trait_of(block).is_none()).map(|(module, block)| {
            let mut scope = Scope::new(api, module);
            scope.choose(&block.generics);
            scope.read(&block.self_ty)
        });
    let candidates = implemented.chain(declared).filter(|ty| matches!(ty, Ty::Local { .. }));
    candidates.max_by_key(|ty| (ty.is_nameable(), methods(api, ty).len()))
}

/// The scope inside the `impl` block, if that block applies to `ty`.
fn scope_of<'a>(api: &'a Api, module: usize, block: &syn::ItemImpl, ty: &Ty) -> Option<Scope<'a>> {
    let Type::Path(written) = &*block.self_ty else { return None };
    let mut scope = Scope::new(api, module);
    let generic: Vec<String> = parameters(&block.generics).collect();
    for (written, argument) in tree::type_arguments(&written.path).into_iter().zip(ty.parts()) {
        if let Type::Path(written) = written
            && generic.contains(&tree::last(&written.path))
        {
            scope.names.insert(tree::last(&written.path), argument.clone());
        }
    }
    // To tell whether the type arguments of `ty` meet the block's bounds, compare them with the
    // types that those bounds would choose.
    let mut own_choice = Scope::new(api, module);
    own_choice.choose(&block.generics);
    let Ty::Local { id, .. } = ty else { return None };
    let defaults = Scope::new(api, id.module).local(*id, &[])?;
    let is_met = |name: &String| {
        let wanted = &own_choice.names[name];
        let is_default = |given: &Ty| !given.is("i32") && defaults.parts().contains(given);
        wanted.is("i32")
            || scope.names.get(name).is_none_or(|given| given == wanted || is_default(given))
    };
    generic.iter().all(is_met).then_some(())?;
    scope.choose(&block.generics);
    (scope.read(&block.self_ty) == *ty).then_some(())?;
    scope.names.insert("Self".to_owned(), ty.clone());
    Some(scope)
}

fn read(
    mut scope: Scope<'_>,
    (signature, mut contract): (&Signature, Contract),
    path: String,
    mut callee: String,
    owner: Option<&Ty>,
) -> Callable {
    scope.choose(&signature.generics);
    let parameter = |input: &FnArg| match input {
        FnArg::Receiver(receiver) => {
            let owner = owner.expect("only a method has a receiver").clone();
            let name = snake(owner.name());
            (
                name,
                match &receiver.kind {
                    syn::ReceiverKind::Reference(_, _, mutable) => {
                        owner.borrowed(mutable.is_some())
                    }
                    syn::ReceiverKind::Typed(_, ty) => scope.read(ty),
                    _ => owner,
                },
            )
        }
        FnArg::Typed(typed) => {
            let name = match &*typed.pat {
                Pat::Ident(name) => {
                    name.ident.unraw().to_string().trim_start_matches('_').to_owned()
                }
                _ => "value".to_owned(),
            };
            (name, scope.read(&typed.ty))
        }
    };
    let parameters: Vec<_> = signature.inputs.iter().map(parameter).collect();
    let output = match &signature.output {
        ReturnType::Default => Ty::Tuple(Vec::new()),
        ReturnType::Type(_, ty) => scope.read_result(ty),
    };
    let inputs = quote::ToTokens::to_token_stream(&signature.inputs).to_string();
    let is_inferred = |name: String| {
        inputs.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
    };
    let chosen =
        || super::generics::parameters(&signature.generics).map(|name| &scope.names[&name]);
    let needs_types = !super::generics::parameters(&signature.generics).all(is_inferred);
    if needs_types {
        callee += &format!("::<{}>", list(chosen()));
    }
    let obstacle = if matches!(signature.safety, syn::Safety::Unsafe(_)) {
        Some("it is unsafe")
    } else if signature.asyncness.is_some() {
        Some("it is async; put #[tokio::test] beside #[given] on a test of your own")
    } else if owner.is_some_and(|owner| !owner.is_nameable())
        || (needs_types && chosen().any(|ty| matches!(ty, Ty::Opaque(_))))
    {
        Some("no type is known to meet its bounds; write a wrapper with concrete types")
    } else {
        None
    };
    if contract.is_arithmetic && parameters.iter().any(|(_, ty)| ty.is_integer()) {
        contract
            .precondition
            .get_or_insert("it only adds or multiplies, so large arguments overflow");
    }
    let (owner, has_receiver) = (owner.cloned(), signature.receiver().is_some());
    Callable {
        path,
        owner,
        parameters,
        has_receiver,
        output,
        obstacle,
        contract,
        form: Form::Call(callee),
    }
}
