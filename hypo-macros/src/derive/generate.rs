//! The strategy of a derived type.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Fields, Generics, Member, parse_quote};

use super::keep::{field_strategy, needs_static};
use super::parse::{Model, Variant};
use super::{bounds, invert, recursion, via};
use crate::names::{generated, hypo_at, local, private, private_at, with_strategy_methods};
use crate::parameters::expand::{field_names, in_scope};

pub fn expand(model: &Model) -> TokenStream {
    let mut body = match &model.variants[..] {
        [only] if only.name.is_none() => construct(model, only),
        _ => choose(model),
    };
    if let Some(most) = &model.options.max_depth {
        let (private, data, is_last) = (private_at(most.span()), local("data"), local("is_last"));
        body = quote_spanned! {most.span()=>
            #private::limit_depth::<Self>(#data, #most, |#data, #is_last| { #body })
        };
    }
    impls(model.input, &generics(model), &with_strategy_methods(&body), &invert::method(model))
}

/// The type's generics, with the bounds that its strategy needs.
pub fn generics(model: &Model) -> Generics {
    let (written, hypo) = (&model.input.generics, hypo_at(Span::call_site()));
    if let Some(bound) = &model.options.bound {
        let mut generics = written.clone();
        generics.make_where_clause().predicates.extend(bound.iter().cloned());
        return generics;
    }
    let types: Vec<_> = model.drawn_fields().map(|(field, _)| &field.ty).collect();
    let mut generics = bounds::bounded(written, &types, &quote!(#hypo::Arbitrary));
    bounds::bound_keys(&mut generics, &types);
    if needs_static(model) {
        for parameter in written.type_params().map(|parameter| &parameter.ident) {
            generics.make_where_clause().predicates.push(parse_quote!(#parameter: 'static));
        }
    }
    generics
}

/// The impls for a type that `body` generates.
pub fn impls(
    input: &DeriveInput,
    generics: &Generics,
    body: &TokenStream,
    invert: &TokenStream,
) -> TokenStream {
    let (hypo, private, data) = (hypo_at(Span::call_site()), private(), local("data"));
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    // A lint would take a bound that the type declares too for a mistake of the user's.
    let (parameters, bounds) = (generated(&parameters), generated(&bounds));
    quote! {
        #[automatically_derived]
        impl #parameters #private::Derive for #name #arguments #bounds {
            fn hypo_generate(#data: &mut #hypo::Data) -> Self {
                #body
            }

            #invert
        }

        #[automatically_derived]
        impl #parameters #hypo::Arbitrary for #name #arguments #bounds {
            fn strategy() -> impl #hypo::Strategy<Value = Self> {
                #private::derived::<Self>()
            }
        }
    }
}

fn choose(model: &Model) -> TokenStream {
    let (private, data, index) = (private(), local("data"), local("variant"));
    let variants = &model.variants;
    let (count, exit) = (variants.len(), recursion::exit(model));
    let names = variants.iter().filter_map(|variant| Some(variant.name?.to_string()));
    let names = names.collect::<Vec<_>>().join(" ");
    let mut weights = model.weights(|_| true);
    if model.options.max_depth.is_some()
        && variants.iter().any(|one| recursion::is_leaf(model, one))
    {
        let (is_last, leaves) =
            (local("is_last"), model.weights(|one| recursion::is_leaf(model, one)));
        weights = quote!(if #is_last { #leaves } else { #weights });
    }
    let drawn = variants.iter().enumerate().filter(|(_, variant)| !variant.is_skipped());
    let arms = drawn.map(|(index, variant)| {
        let construct = construct(model, variant);
        quote!(#index => { #construct })
    });
    quote! {
        #private::variant::<Self>(#data, (#count, #names), #weights, #exit, |#data, #index| match #index {
            #(#arms)*
            _ => #private::std::unreachable!(),
        })
    }
}

fn construct(model: &Model, variant: &Variant) -> TokenStream {
    let (data, is_last) = (local("data"), local("is_last"));
    let draws = variant.fields.iter().enumerate().map(|(index, field)| {
        let (earlier, written) = (&variant.fields[..index], field.expression());
        let (strategy, span) = field_strategy(model, field, earlier);
        let private = private_at(span);
        let mut draw = quote_spanned!(span=> #private::field(#data, &#strategy));
        if model.options.max_depth.is_some() && recursion::may_recurse(model, &field.ty) {
            draw = quote_spanned!(span=> #private::ending(#data, #is_last, |#data| #draw));
        }
        let (slot, draw) = (&field.slot, in_scope(earlier, &written, draw));
        quote!(let mut #slot = #draw;)
    });
    let names = variant.written.members().map(|member| match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    });
    let constructor = variant.name.unwrap_or(&model.input.ident).unraw().to_string();
    let is_newtype = variant.name.is_none()
        && matches!(variant.written, Fields::Unnamed(all) if all.unnamed.len() == 1);
    let (private, fields) = (private(), field_names(&constructor, names, is_newtype));
    let (draws, value) =
        (quote!(#private::begin_fields(#data, #fields); #(#draws)*), variant.with_slots());
    match &model.options.via {
        Some(function) => via::generate(model, function, &draws),
        None => quote!(#draws #value),
    }
}
