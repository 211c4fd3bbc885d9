//! The code that prints a program as Rust.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{PathArguments, Type};

use super::method::Method;
use super::parse::Machine;
use crate::names::{local, private, source_text};
use crate::parameters::{Loan, Parameter, Source, expand};
use crate::types;

/// Shows the call of `method` whose text starts with `callee`.
pub fn call(machine: &Machine, callee: &str, method: &Method, unwraps: bool) -> TokenStream {
    let arguments = (0..method.parameters.len()).map(|index| argument(machine, method, index));
    let wait = if method.signature.asyncness.is_some() { ".await" } else { "" };
    let unwrap = if unwraps { ".unwrap()" } else { "" };
    line(&format!("{callee}("), arguments, &format!("){wait}{unwrap};"))
}

/// Shows a statement. Each of `parts` is an expression for a `String`.
pub fn line(start: &str, parts: impl IntoIterator<Item = TokenStream>, end: &str) -> TokenStream {
    let (private, data, parts) = (private(), local("data"), parts.into_iter());
    quote! {
        if #private::showing(#data) {
            #private::show_call(#data, #start, &[#(#parts),*], #end);
        }
    }
}

/// Shows a `let` for each fixture of the constructor, and for each argument that a fixture reads.
pub fn fixtures(machine: &Machine, init: &Method) -> TokenStream {
    let each = init.parameters.iter().enumerate().map(|(index, parameter)| {
        let pattern = source_text(&parameter.plain_pattern().0);
        match &parameter.source {
            _ if is_folder(machine, parameter, index) => TokenStream::new(),
            Source::Fixture(expression) => {
                let is_changed = parameter.loan.as_ref().is_some_and(|loan| loan.mutable);
                let (mutable, name) =
                    (if is_changed { "mut " } else { "" }, variable(parameter, index));
                let value = code_text(expression.to_token_stream(), &path_text(&machine.ty));
                line(&format!("let {mutable}{name} = {value}"), [], ";")
            }
            _ if is_read_by_a_fixture(init, index) => {
                let start = format!("let {pattern}: {} = ", source_text(&parameter.ty));
                line(&start, [value(init, parameter)], ";")
            }
            _ => TokenStream::new(),
        }
    });
    each.collect()
}

/// Whether `parameter` is hypo's folder, which a report leaves to the reader to make.
fn is_folder(machine: &Machine, parameter: &Parameter, index: usize) -> bool {
    machine.kind.is_durable() && index == 0 && matches!(parameter.source, Source::Fixture(_))
}

fn is_read_by_a_fixture(method: &Method, index: usize) -> bool {
    let parameter = &method.parameters[index];
    let mut later = method.parameters[index + 1..].iter();
    parameter.is_generated()
        && later.any(|one| {
            matches!(one.source, Source::Fixture(_))
                && !parameter.read_by(&one.expression()).is_empty()
        })
}

/// The report's variable for a fixture.
fn variable(parameter: &Parameter, index: usize) -> String {
    parameter.name().map_or_else(|| format!("fixture_{index}"), ToString::to_string)
}

fn borrow(parameter: &Parameter) -> &'static str {
    match &parameter.loan {
        None => "",
        Some(Loan { mutable: true, .. }) => "&mut ",
        Some(_) => "&",
    }
}

/// An expression for the text of an argument.
fn argument(machine: &Machine, method: &Method, index: usize) -> TokenStream {
    let (private, program, parameter) = (private(), local("program"), &method.parameters[index]);
    let mut takes = method.bundles.takes.iter().enumerate();
    if let Some((nth, take)) = takes.find(|(_, take)| take.parameter == index) {
        let (bundle, borrow) = (machine.bundle(&take.bundle), borrow(parameter));
        let borrow = if take.consumes { "" } else { borrow };
        return quote!(#bundle.text(#borrow, #program, #nth));
    }
    if matches!(parameter.source, Source::Fixture(_)) {
        let borrow = if is_folder(machine, parameter, index) { "" } else { borrow(parameter) };
        let text = format!("{borrow}{}", variable(parameter, index));
        return quote!(#private::std::string::String::from(#text));
    }
    value(method, parameter)
}

/// An expression for the text of a value that hypo supplies.
fn value(method: &Method, parameter: &Parameter) -> TokenStream {
    let (private, slot) = (private(), &parameter.slot);
    let name = format!("the argument `{}` of `{}`", parameter.label(), method.signature.ident);
    if matches!(parameter.source, Source::Data) {
        let (none, some) = (
            quote!(#private::std::option::Option::None),
            quote!(#private::std::option::Option::Some),
        );
        return quote!(#private::argument_text(#name, "", #none, || #some("data".into())));
    }
    // The owner of an `Option<&str>` would be written with a `String` in it.
    let slot = if parameter.borrows_inside() {
        let lent = expand::pass(parameter);
        if parameter.loan.is_some() { quote!(*#lent) } else { lent }
    } else {
        quote!(#slot)
    };
    let (borrow, place) = match &parameter.loan {
        None => ("", quote!(Argument)),
        Some(Loan { mutable: false, .. }) if parameter.is_str() => ("", quote!(Str)),
        Some(_) => (borrow(parameter), quote!(Operand)),
    };
    quote! {
        #private::argument_text(
            #name,
            #borrow,
            #private::Probe::of(&#slot).hypo_literal(#private::Place::#place),
            || #private::Probe::of(&#slot).hypo_debug(),
        )
    }
}

/// The type as the start of a path in an expression.
pub fn path_text(ty: &Type) -> String {
    let mut ty = types::bare(ty).clone();
    if let Type::Path(path) = &mut ty {
        for segment in &mut path.path.segments {
            if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
                arguments.colon2_token = Some(Default::default());
            }
        }
    }
    source_text(&super::expand::any_lifetimes(ty.to_token_stream())).replace(":: ", "::")
}

/// An expression, spaced much as people write it, with `own` for `Self`. Literals stay as they are.
fn code_text(code: TokenStream, own: &str) -> String {
    let (mut text, mut joint) = (String::new(), true);
    for token in code {
        let word = match &token {
            TokenTree::Ident(name) if name == "Self" => own.to_owned(),
            TokenTree::Group(group) => match (group.delimiter(), code_text(group.stream(), own)) {
                (Delimiter::Bracket, inside) => format!("[{inside}]"),
                (Delimiter::Brace, inside) => format!("{{ {inside} }}"),
                (Delimiter::None, inside) if group.stream().into_iter().count() == 1 => inside,
                (_, inside) => format!("({inside})"),
            },
            other => other.to_string(),
        };
        if !joint && needs_space(&text, &word) {
            text.push(' ');
        }
        text.push_str(&word);
        joint = matches!(&token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
    }
    text
}

/// Whether `word` stands apart from the `text` before it. Two symbols are joined only where they
/// cannot be read as one.
fn needs_space(text: &str, word: &str) -> bool {
    let is_operand = |c: char| c.is_alphanumeric() || "_\"'()[]".contains(c);
    let after_operand = text.ends_with(is_operand) || text.ends_with(['>', '?']);
    match word {
        "," | ";" => false,
        "." | "?" | ":" | "!" => !after_operand,
        "<" => !text.ends_with("::"),
        ">" => !text.contains("::<"),
        _ if word.starts_with(['(', '[']) && after_operand => false,
        _ => {
            let binds = ["::", "::<", ".", "&", "!"].iter().any(|end| text.ends_with(end));
            !(binds && word.starts_with(is_operand) && !text.ends_with("&&"))
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_fixture_is_printed_as_it_is_written() {
        let written = [
            r#"Server::start("a , b", &[1, 2]).await.unwrap()"#,
            "Vec::<u8>::with_capacity(1 + 2)",
            "vec![Port { number: 1 }; 2]",
            "open(|| 1.5, 0..3)?.name",
        ];
        for code in written {
            assert_eq!(super::code_text(code.parse().unwrap(), "Store"), code);
        }
        assert_eq!(super::code_text("Self :: pool ( )".parse().unwrap(), "Store"), "Store::pool()");
    }
}
