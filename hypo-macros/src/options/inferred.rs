//! `_::Kind::Small` in a pin: a value of a derived type that need not be in scope.
//!
//! Rust cannot write a variant or a struct of an inferred type. So the derive implements `Construct`
//! for each constructor, under a hash of its name, and a pin calls that.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, FieldValue, Ident, Result, Token};

use crate::names::private_at;
use crate::tokens::{is_punct, map_group};

/// The number for a constructor such as `Kind::Small`, and its fields in the order of the tuple
/// that `Construct` takes. A field without a name is known by its place.
pub fn key<T>(constructor: &str, mut fields: Vec<(Option<String>, T)>) -> (u64, Vec<T>) {
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    let (names, fields): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    let mut hasher = DefaultHasher::new();
    (constructor, names).hash(&mut hasher);
    (hasher.finish(), fields)
}

/// `code` with each `_::..` replaced by a call. It works on tokens, to see into `vec!`.
pub fn expand(code: TokenStream) -> Result<TokenStream> {
    // Parsing would drop the invisible groups of `macro_rules!`, so other code is left alone.
    if has_inferred(code.clone()) { read.parse2(code) } else { Ok(code) }
}

fn has_inferred(code: TokenStream) -> bool {
    let tokens: Vec<_> = code.into_iter().collect();
    tokens.iter().enumerate().any(|(index, token)| match token {
        TokenTree::Ident(name) => name == "_" && is_punct(&tokens[index + 1..], "::"),
        TokenTree::Group(group) => has_inferred(group.stream()),
        _ => false,
    })
}

fn read(input: ParseStream) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() {
        if input.peek(Token![_]) && input.peek2(Token![::]) {
            tokens.extend(construction(input)?);
            continue;
        }
        tokens.extend([match input.parse()? {
            TokenTree::Group(group) => {
                let inside = expand(group.stream())?;
                map_group(&group, |_| inside)
            }
            other => other,
        }]);
    }
    Ok(tokens)
}

fn construction(input: ParseStream) -> Result<TokenStream> {
    input.parse::<Token![_]>()?;
    let mut path: Vec<Ident> = Vec::new();
    while input.parse::<Option<Token![::]>>()?.is_some() {
        path.push(input.parse()?);
    }
    let mut fields: Vec<(Option<String>, Expr)> = Vec::new();
    if input.peek(syn::token::Paren) || input.peek(syn::token::Brace) {
        let group: Group = input.parse()?;
        let inside = expand(group.stream())?;
        if group.delimiter() == Delimiter::Parenthesis {
            fields
                .extend(crate::attributes::expressions(inside)?.into_iter().map(|one| (None, one)));
        } else {
            let named = syn::punctuated::Punctuated::<FieldValue, Token![,]>::parse_terminated;
            let name = |one: &FieldValue| one.member.to_token_stream().to_string();
            fields
                .extend(named.parse2(inside)?.into_iter().map(|one| (Some(name(&one)), one.expr)));
        }
    }
    let names: Vec<_> = path.iter().map(|name| name.to_string()).collect();
    let (key, values) = key(&names.join("::"), fields);
    let span = Span::mixed_site().located_at(path[0].span());
    let private = private_at(span);
    Ok(quote_spanned!(span=> #private::construct::<#key, _, _>((#(#values,)*))))
}
