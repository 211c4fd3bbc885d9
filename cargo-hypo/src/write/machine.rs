//! A state machine that calls the methods of a type in any order.

use super::inputs::{Inputs, Written};
use super::results::statement;
use super::signatures::Callable;
use super::types::{Ty, list};
use super::values::Values;

/// Whether a machine can call it and go on.
pub fn is_rule(method: &Callable) -> bool {
    method.has_receiver && method.parameters[0].1.is_borrowed()
}

/// The machine up to its first rule.
pub fn frame(values: &mut Values<'_>, ty: &Ty, methods: &[Callable]) -> Written {
    let can_refuse = methods.iter().any(|one| one.is_constructor() && one.output != *ty);
    let is_plain = |method: &&Callable| {
        let lends = ty.borrows() && method.parameters.iter().any(|(_, ty)| ty.borrows());
        method.is_constructor()
            && method.output == *ty
            && !lends
            && !(method.contract.may_panic && can_refuse)
    };
    let constructed = methods.iter().filter(is_plain).find_map(|constructor| {
        let mut inputs = Inputs::default();
        let call = constructor.call(&inputs.arguments(values, &constructor.parameters).ok()?);
        Some((inputs, format!("subject: {call}")))
    });
    let (inputs, field) = match constructed {
        Some(constructed) => constructed,
        None => {
            let mut inputs = Inputs::default();
            let name = inputs.exact(values, "subject", ty)?;
            (inputs, name)
        }
    };
    let name = format!("{}Machine", ty.name());
    Ok(format!(
        "// Add a simple model beside `subject`, and an #[invariant] that compares the two.\n\
         struct {name} {{\nsubject: {ty},\n}}\n\n#[state_machine]\nimpl {name} {{\n{}\nfn start({}) -> Self {{\nSelf {{ {field} }}\n}}\n",
        inputs.attribute("init"),
        list(inputs.declarations()),
    ))
}

pub fn rule(values: &mut Values<'_>, method: &Callable) -> Written {
    let owner = &method.parameters[0].1.owned();
    if owner.borrows() && method.parameters[1..].iter().any(|(_, ty)| ty.borrows()) {
        return Err("its argument may have to outlive the step".into());
    }
    let mut inputs = Inputs::extreme(method.may_allocate());
    let arguments =
        [vec!["self.subject".to_owned()], inputs.arguments(values, &method.parameters[1..])?]
            .concat();
    let receiver = if method.parameters[0].1.is_mutable() { "&mut self" } else { "&self" };
    let name = match method.name() {
        name if name == "start" || syn::parse_str::<syn::Ident>(name).is_err() => {
            format!("call_{name}")
        }
        name => name.to_owned(),
    };
    let parameters = list([receiver.to_owned()].into_iter().chain(inputs.declarations()));
    Ok(format!(
        "{}\nfn {name}({parameters}) {{\n{}\n}}\n",
        inputs.attribute("rule"),
        statement(values.api, method, &arguments)
    ))
}
