//! The text of one test for each kind of law.

use super::inputs::{Inputs, Obstacle, Written, pass};
use super::inverses;
use super::results::statement;
use super::signatures::{self, Callable};
use super::types::{Fallible, Ty};
use super::values::Values;

/// Binds `name` to the result of `call`, and leaves the test if there is none.
fn bind(name: &str, call: &str, output: &Ty) -> String {
    match output.success().1 {
        None => format!("let {name} = {call};"),
        Some(Fallible::Result) => format!("let Ok({name}) = {call} else {{ return }};"),
        Some(Fallible::Option) => format!("let Some({name}) = {call} else {{ return }};"),
    }
}

/// As [`pass`], but clones the value where the call would move or change it.
fn lend(values: &Values<'_>, owner: &str, ty: &Ty) -> String {
    let owned = ty.owned();
    let is_shared = ty.is_borrowed() || (ty.is("Option") && owned != *ty);
    let is_kept = !ty.is_mutable() && (is_shared || owned.is_copy(values.api));
    pass(&format!("{owner}{}", if is_kept { "" } else { ".clone()" }), ty)
}

/// Adds the parameters, and gives the arguments of any number of calls.
fn lent(
    values: &mut Values<'_>,
    inputs: &mut Inputs,
    parameters: &[(String, Ty)],
) -> Result<Vec<String>, Obstacle> {
    let argument = |(name, ty): &(String, Ty)| {
        let name = inputs.exact(values, name, &ty.owned())?;
        Ok(lend(values, &name, ty))
    };
    parameters.iter().map(argument).collect()
}

/// `result`, of the type `given`, as the argument for a parameter of the type `wanted`.
fn feed(result: &str, given: &Ty, wanted: &Ty) -> String {
    if given.owned().is("String") && wanted.owned() == Ty::bytes() {
        format!("{result}.as_bytes(){}", if wanted.is_borrowed() { "" } else { ".to_vec()" })
    } else if given == wanted {
        result.to_owned()
    } else if wanted.is_borrowed() {
        pass(result, wanted)
    } else if given.is("Cow") {
        format!("{result}.into_owned()")
    } else if wanted.owned() == Ty::bytes() {
        format!("{result}.to_vec()")
    } else {
        format!("{result}.to_owned()")
    }
}

pub fn never_panics(values: &mut Values<'_>, callable: &Callable) -> Written {
    let mut inputs = Inputs::extreme(callable.may_allocate());
    let borrowing =
        callable.owner.as_ref().filter(|owner| callable.has_receiver && owner.borrows());
    let body = match borrowing.and_then(|owner| made_in_place(values, owner, callable)) {
        Some((made, making, receiver)) => {
            inputs = made;
            let rest = inputs.arguments(values, &callable.parameters[1..])?;
            format!(
                "{making}\n{}",
                statement(values.api, callable, &[vec![receiver], rest].concat())
            )
        }
        None => statement(values.api, callable, &inputs.arguments(values, &callable.parameters)?),
    };
    Ok(inputs.test(&format!("{}_never_panics", callable.title()), &body))
}

/// A receiver that borrows is made in the test, from inputs that the test owns.
fn made_in_place(
    values: &mut Values<'_>,
    owner: &Ty,
    method: &Callable,
) -> Option<(Inputs, String, String)> {
    let constructors = signatures::methods(values.api, owner);
    constructors.iter().filter(|c| c.is_constructor() && !c.parameters.is_empty()).find_map(
        |constructor| {
            let mut inputs = Inputs::default();
            let call = constructor.call(&inputs.arguments(values, &constructor.parameters).ok()?);
            let pattern =
                if method.parameters[0].1.is_mutable() { "mut subject" } else { "subject" };
            Some((inputs, bind(pattern, &call, &constructor.output), "subject".to_owned()))
        },
    )
}

pub fn roundtrip(values: &mut Values<'_>, forward: &Callable, backward: &Callable) -> Written {
    if !inverses::fits(forward, backward) {
        let (forward, backward) = (&forward.path, &backward.path);
        return Err(format!(
            "`{backward}` must take what `{forward}` gives, and give what that takes"
        ));
    }
    let mut inputs = Inputs::default();
    let (name, original) = &forward.parameters[0];
    let name = inputs.exact(values, name, &original.owned())?;
    let mut arguments = vec![lend(values, &name, original)];
    arguments.extend(lent(values, &mut inputs, &forward.parameters[1..])?);

    // A key or a configuration must be the same both ways.
    let mut shared: Vec<_> = forward.parameters.iter().zip(&arguments).skip(1).collect();
    let mut back = vec![feed("encoded", forward.output.success().0, &backward.parameters[0].1)];
    for parameter in &backward.parameters[1..] {
        match shared.iter().position(|((_, ty), _)| *ty == parameter.1) {
            Some(at) => back.push(shared.remove(at).1.clone()),
            None => back.extend(inputs.arguments(values, std::slice::from_ref(parameter))?),
        }
    }
    let (result, fallible) = backward.output.success();
    let side = |name: &str, ty: &Ty, other: &Ty| match ty.owned() {
        owned if owned.is("String") && !other.owned().is("String") => format!("{name}.as_bytes()"),
        Ty::Array(..) if ty.owned() != other.owned() => format!("{name}.to_vec()"),
        _ if ty.is_borrowed() => format!("*{name}"),
        _ => name.to_owned(),
    };
    let encoded = if backward.parameters[0].1.is_mutable() { "mut encoded" } else { "encoded" };
    let body = format!(
        "{}\nlet decoded = {}{};\nassert_eq!({}, {});",
        bind(encoded, &forward.call(&arguments), &forward.output),
        backward.call(&back),
        if fallible.is_some() { ".unwrap()" } else { "" },
        side("decoded", result, original),
        side(&name, &original.owned(), result),
    );
    Ok(inputs.test(&format!("{}_{}_roundtrip", forward.title(), backward.name()), &body))
}

pub fn equivalent(values: &mut Values<'_>, all: &[Callable]) -> Written {
    let (first, mut inputs) = (&all[0], Inputs::default());
    let shape = |callable: &Callable| {
        callable.parameters.iter().map(|(_, ty)| ty.owned()).collect::<Vec<_>>()
    };
    if let Some(other) =
        all.iter().find(|other| shape(other) != shape(first) || first.parameters.is_empty())
    {
        return Err(format!(
            "`{}` and `{}` must take the same arguments, and at least one",
            first.path, other.path
        ));
    }
    let names = first.parameters.iter().map(|(name, ty)| inputs.exact(values, name, &ty.owned()));
    let names = names.collect::<Result<Vec<_>, _>>()?;
    let result = |callable: &Callable| {
        let arguments =
            names.iter().zip(&callable.parameters).map(|(name, (_, ty))| lend(values, name, ty));
        let mut arguments = arguments.collect::<Vec<_>>();
        if callable.output.is_unit() && callable.parameters[0].1.is_mutable() {
            arguments[0] = "&mut changed".to_owned();
            let call = callable.call(&arguments);
            return format!("{{ let mut changed = {}.clone(); {call}; changed }}", names[0]);
        }
        // Two functions need not describe an error in the same way.
        callable.call(&arguments) + if callable.output.is("Result") { ".ok()" } else { "" }
    };
    let mut body = format!("let expected = {};", result(first));
    for other in &all[1..] {
        body += &format!("\nassert_eq!({}, expected);", result(other));
    }
    let titles: Vec<String> = all.iter().map(Callable::title).collect();
    Ok(inputs.test(&format!("{}_agree", titles.join("_and_")), &body))
}

pub fn idempotent(values: &mut Values<'_>, callable: &Callable) -> Written {
    let (result, fallible) = callable.output.success();
    let is_repeatable = |(_, ty): &&(String, Ty)| ty.is_mutable() || ty.owned() == result.owned();
    let Some((name, ty)) = callable.parameters.first().filter(is_repeatable) else {
        return Err("it must give the type of its first argument, or change that in place".into());
    };
    let mut inputs = Inputs::default();
    let name = inputs.add(values, name, ty)?;
    let rest = lent(values, &mut inputs, &callable.parameters[1..])?;
    let with = |first: String| [vec![first], rest.clone()].concat();
    let first = with(pass(&name, ty));
    let body = if ty.is_mutable() {
        let call = statement(values.api, callable, &first);
        format!("{call}\nlet once = {name}.clone();\n{call}\nassert_eq!({name}, once);")
    } else {
        let once = if ty.is_borrowed() || result.is_borrowed() {
            feed("once", result, ty)
        } else {
            lend(values, "once", ty)
        };
        format!(
            "{}\nlet twice = {}{};\nassert_eq!(twice, once);",
            bind("once", &callable.call(&first), &callable.output),
            callable.call(&with(once)),
            if fallible.is_some() { ".unwrap()" } else { "" },
        )
    };
    Ok(inputs.test(&format!("{}_is_idempotent", callable.title()), &body))
}

pub fn binary_op(values: &mut Values<'_>, callable: &Callable) -> Written {
    let ty = &callable.output;
    let [(_, left), (_, right)] = &callable.parameters[..] else {
        return Err("it must take two arguments".into());
    };
    if [left, right].iter().any(|side| side.owned() != *ty || side.is_mutable()) {
        return Err("its two arguments and its result must have one type".into());
    }
    let mut test = |law: &str, names: &[&str]| -> Written {
        let mut inputs = Inputs::default();
        names.iter().try_for_each(|name| inputs.exact(values, name, ty).map(drop))?;
        let operand = |text: &str, side| {
            if names.contains(&text) { lend(values, text, side) } else { pass(text, side) }
        };
        let op = |a: &str, b: &str| callable.call(&[operand(a, left), operand(b, right)]);
        let (one, other) = match names {
            [a, b, c] => (op(&op(a, b), c), op(a, &op(b, c))),
            _ => (op("a", "b"), op("b", "a")),
        };
        Ok(inputs.test(
            &format!("{}_is_{law}", callable.title()),
            &format!("assert_eq!({one}, {other});"),
        ))
    };
    Ok(format!("{}\n{}", test("associative", &["a", "b", "c"])?, test("commutative", &["a", "b"])?))
}
