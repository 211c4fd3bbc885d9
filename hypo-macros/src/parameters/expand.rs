//! The code that builds strategies, draws from them, and hands the values over.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Pat, ReturnType};

use super::{Loan, Parameter, Source, borrowed, generated};
use crate::mentions::mentions;
use crate::names::{local, private, private_at};
use crate::tokens::type_names;
use crate::types;

/// Evaluates `code` where the `visible` parameters that `reader` mentions have their own names and
/// types. The others are not bound, so that they do not shadow a function of the same name.
pub fn in_scope<'a>(
    visible: impl IntoIterator<Item = &'a Parameter>,
    reader: &impl ToTokens,
    code: TokenStream,
) -> TokenStream {
    let private = private();
    let (mut bind, mut restore) = (TokenStream::new(), TokenStream::new());
    for parameter in visible {
        let names = parameter.read_by(reader);
        if names.is_empty() {
            continue;
        }
        let (slot, (pattern, all)) = (&parameter.slot, parameter.plain_pattern());
        let whole = matches!(&pattern, Pat::Ident(binding) if binding.subpat.is_none());
        bind.extend(match &parameter.loan {
            _ if parameter.borrows_inside() => {
                let lent = borrowed::lend(&quote!(&#slot), &parameter.ty);
                quote!(let #pattern = #lent;)
            }
            Some(Loan { referent, .. }) => quote!(let #pattern: &#referent = &#slot;),
            None if whole && !matches!(parameter.source, Source::Rstest(_)) => {
                restore.extend(quote!(#slot = #pattern;));
                quote!(let #pattern = #slot;)
            }
            None => quote! {
                let #pattern = &#slot;
                #(let #names = #private::Probe::of(#names).hypo_copy();)*
            },
        });
        // A name with an underscore needs no use, and clippy objects to one.
        let all = all.iter().filter(|name| !name.to_string().starts_with('_'));
        bind.extend(quote!(#(let _ = &#all;)*));
    }
    if bind.is_empty() {
        return code;
    }
    let value = local("value");
    quote!({ #bind let #value = #code; #restore #value })
}

/// The strategy of a generated parameter, checked against its type, and the span for its errors.
pub fn strategy(parameter: &Parameter) -> (TokenStream, Span) {
    let written = parameter.loan.as_ref().map_or(&parameter.ty, |loan| &loan.referent);
    let type_name = types::last_segment(written).map_or(written.span(), |last| last.ident.span());
    let span = parameter.expression().map_or(type_name, Spanned::span);
    let span = written_at(parameter).unwrap_or(span);
    let (private, ty) = (private_at(span), parameter.owned_type());
    let strategy = match parameter.expression() {
        Some(strategy) if parameter.is_str() => quote_spanned!(span=> #private::strings(#strategy)),
        Some(strategy) => quote_spanned!(span=> #private::typed::<#ty, _>(#strategy)),
        None => quote_spanned!(span=> #private::arbitrary::<#private::Same<#ty>>()),
    };
    (strategy, span)
}

/// The first token of the strategy that the user wrote. The variable that replaces `self` is
/// skipped: it is generated, so `#[track_caller]` would give the macro's line.
fn written_at(parameter: &Parameter) -> Option<Span> {
    let mut tokens = parameter.expression()?.to_token_stream().into_iter();
    tokens.find(|token| local("self") != token.to_string()).map(|token| token.span())
}

/// The code for a list of parameters.
#[derive(Default)]
pub struct Draws {
    /// Statements that run once in a test, and build the strategies that depend on nothing.
    pub once: Vec<TokenStream>,
    /// Statements that fill the slots of the generated parameters.
    pub each: TokenStream,
}

/// Draws the generated parameters with `function`, which is `argument` or `step_argument`.
pub fn draws(parameters: &[Parameter], function: &str) -> Draws {
    let (mut draws, is_rule) = (Draws::default(), function == "step_argument");
    if is_rule {
        let names = generated(parameters).into_iter().map(Parameter::label);
        let (private, data, fields) = (private(), local("data"), field_names("", names, false));
        draws.each.extend(quote!(#private::begin_fields(#data, #fields);));
    }
    for (index, parameter) in parameters.iter().enumerate().filter(|(_, p)| p.is_generated()) {
        let (earlier, written) = (&parameters[..index], parameter.expression());
        let (mut strategy, span) = strategy(parameter);
        if let Some(built) = built_once(parameter, earlier) {
            draws.once.push(quote!(let #built = #strategy;));
            strategy = built.into_token_stream();
        }
        let (private, function, data) =
            (private_at(span), Ident::new(function, span), local("data"));
        let draw = quote_spanned!(span=> #private::#function(#data, &#strategy));
        let (slot, draw) = (&parameter.slot, in_scope(earlier, &written, draw));
        draws.each.extend(quote!(let mut #slot = #draw;));
        draws.each.extend(is_rule.then(|| end_parameter(slot)));
    }
    draws
}

/// Statements that follow the draw of a rule's argument into `slot`.
fn end_parameter(slot: &Ident) -> TokenStream {
    let (private, data) = (private(), local("data"));
    quote! {
        if #private::showing(#data) {
            #private::show_digest(
                #data,
                #private::Probe::of(&#slot).hypo_debug(),
                #private::std::any::type_name_of_val(&#slot),
            );
        }
        #private::end_field::<()>(#data);
    }
}

/// An expression for the `&'static Fields` by which buffers know these fields or parameters.
pub fn field_names(
    constructor: &str,
    names: impl Iterator<Item = String>,
    is_newtype: bool,
) -> TokenStream {
    // A parameter that is a pattern is known by its text.
    let names = names.map(|name| name.trim_start_matches("r#").replace(char::is_whitespace, ""));
    let (private, names) = (private(), Vec::from_iter(names).join(" "));
    quote!(&#private::Fields { constructor: #constructor, names: #names, is_newtype: #is_newtype })
}

/// The variable that holds the strategy of `parameter`, if it depends on nothing.
fn built_once(parameter: &Parameter, earlier: &[Parameter]) -> Option<Ident> {
    let written = parameter.expression();
    let reads_earlier = earlier.iter().any(|one| !one.read_by(&written).is_empty());
    (!reads_earlier && !mentions(&written, &local("self")))
        .then(|| format_ident!("{}_strategy", parameter.slot))
}

/// Statements that record the choices by which [`draws`] would give the values in the slots.
pub fn inversions(parameters: &[Parameter]) -> TokenStream {
    let generated = parameters.iter().enumerate().filter(|(_, parameter)| parameter.is_generated());
    let each = generated.map(|(index, parameter)| {
        let (earlier, written) = (&parameters[..index], parameter.expression());
        let (strategy, span) = strategy(parameter);
        let strategy = built_once(parameter, earlier).map_or(strategy, Ident::into_token_stream);
        let two_way = (parameter.is_str() && written.is_some()).then(|| quote!(.hypo_two_way()));
        let (private, data, slot) = (private_at(span), local("data"), &parameter.slot);
        let call =
            quote_spanned!(span=> #private::invert_argument(#data, &#strategy #two_way, &#slot));
        let call = in_scope(earlier, &written, call);
        quote!(#call;)
    });
    each.collect()
}

/// Tells the runner the values of the generated parameters, if it is showing this example.
pub fn show(parameters: &[Parameter]) -> TokenStream {
    show_with_scope(parameters, false)
}

/// As [`show`]. If `is_nested`, the test is in a module inside the one in which it was written.
pub fn show_with_scope(parameters: &[Parameter], is_nested: bool) -> TokenStream {
    let (private, data, scope) = (private(), local("data"), local("scope"));
    let mut names = Vec::new();
    for parameter in parameters {
        let (ty, code) = (&parameter.ty, parameter.expression());
        names.append(&mut type_names(quote!(#ty, #code)));
    }
    names.sort();
    names.dedup();
    let slots = generated(parameters).into_iter().map(|parameter| &parameter.slot);
    quote! {
        if #private::showing(#data) {
            let #scope = #private::Scope::new(#private::std::module_path!(), #is_nested, &[#(#names),*]);
            #(#private::show_argument(
                #data,
                #private::Probe::of(&#slots).hypo_debug(),
                #private::Probe::of(&#slots).hypo_pin(#scope),
                #private::std::any::type_name_of_val(&#slots),
            );)*
        }
    }
}

/// The argument for `parameter` in the call of its function.
pub fn pass(parameter: &Parameter) -> TokenStream {
    let span = Span::mixed_site().located_at(parameter.ty.span());
    let slot = Ident::new(&parameter.slot.to_string(), span);
    let private = private_at(span);
    match (&parameter.source, &parameter.loan) {
        _ if parameter.borrows_inside() => borrowed::lend(&quote!(&#slot), &parameter.ty),
        (Source::Data, _) => Ident::new(&local("data").to_string(), span).into_token_stream(),
        (Source::Rstest(_), None) => {
            quote_spanned!(span=> #private::std::clone::Clone::clone(&#slot))
        }
        (_, None) => slot.into_token_stream(),
        (_, Some(Loan { mutable: true, .. })) => quote_spanned!(span=> &mut #slot),
        (_, Some(_)) => quote_spanned!(span=> &#slot),
    }
}

/// Makes `call`, and ends the example if it gives an `Err`.
pub fn judge(call: &TokenStream, output: &ReturnType) -> TokenStream {
    let Some(ty) = types::returned(output) else { return quote!(#call;) };
    let span = Span::mixed_site().located_at(ty.span());
    let (private, data, error) = (private_at(span), local("data"), local("error"));
    let outcome = Ident::new(&local("outcome").to_string(), span);
    let described = quote_spanned!(span=> #private::error_of(#outcome));
    quote! {
        let #outcome = #call;
        if let #private::std::option::Option::Some(#error) = #described {
            return #private::returned_error(#data, #error);
        }
    }
}
