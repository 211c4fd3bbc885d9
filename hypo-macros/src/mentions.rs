//! Which variables an expression reads, and which a pattern binds.

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Pat;
use syn::ext::IdentExt;

/// Whether `code` may read the variable `name`. It works on tokens, to see into macro calls.
pub fn mentions(code: &impl ToTokens, name: &Ident) -> bool {
    reads(code.to_token_stream(), &name.unraw().to_string())
}

fn reads(code: TokenStream, name: &str) -> bool {
    let tokens: Vec<_> = code.into_iter().collect();
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        let found = match token {
            TokenTree::Ident(ident) => ident.unraw() == name && is_variable(&tokens, index),
            TokenTree::Group(group) => reads(group.stream(), name),
            TokenTree::Literal(literal) => is_formatted(&literal.to_string(), name),
            TokenTree::Punct(_) => {
                index += shadowing_closure(&tokens, index, name).unwrap_or(0);
                false
            }
        };
        if found {
            return true;
        }
        index += 1;
    }
    false
}

fn is_punct(token: Option<&TokenTree>, symbols: &str) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if symbols.contains(punct.as_char()))
}

/// Rules out fields, methods, path segments, macros and called functions.
fn is_variable(tokens: &[TokenTree], index: usize) -> bool {
    let before = |distance| index.checked_sub(distance).map(|index| &tokens[index]);
    let member = is_punct(before(1), ".") && !is_punct(before(2), ".");
    let in_path = is_punct(before(1), ":") && is_punct(before(2), ":");
    let leads = match tokens.get(index + 1) {
        Some(TokenTree::Group(group)) => group.delimiter() == Delimiter::Parenthesis,
        Some(TokenTree::Punct(punct)) if punct.as_char() == '!' => {
            punct.spacing() == Spacing::Alone
        }
        next => is_punct(next, ":"),
    };
    !(member || in_path || leads)
}

/// Whether a format string holds `{name}`, `{name:..}` or the width `name$`.
fn is_formatted(literal: &str, name: &str) -> bool {
    [format!("{{{name}}}"), format!("{{{name}:"), format!("{name}$}}")]
        .iter()
        .any(|form| literal.contains(form))
}

/// The length of the closure that starts at `start`, if a parameter of it is called `name`.
fn shadowing_closure(tokens: &[TokenTree], start: usize, name: &str) -> Option<usize> {
    let opens = match tokens[..start].last() {
        Some(TokenTree::Ident(word)) => word == "move",
        before => before.is_none() || is_punct(before, ","),
    };
    let rest = &tokens[start + 1..];
    let bar = rest.iter().position(|token| is_punct(Some(token), "|"))?;
    let binds = idents(rest[..bar].iter().cloned().collect()).iter().any(|ident| ident == name);
    let end = rest[bar..].iter().position(|token| is_punct(Some(token), ",;"));
    (opens && is_punct(tokens.get(start), "|") && binds)
        .then(|| end.map_or(rest.len(), |end| bar + end))
}

/// Every identifier in `code`, at any depth.
pub fn idents(code: TokenStream) -> Vec<Ident> {
    let each = code.into_iter().flat_map(|token| match token {
        TokenTree::Ident(ident) => vec![ident],
        TokenTree::Group(group) => idents(group.stream()),
        _ => Vec::new(),
    });
    each.collect()
}

/// `code` with the variable `self` replaced.
pub fn replace_self(code: TokenStream, by: &Ident) -> TokenStream {
    let tokens: Vec<_> = code.into_iter().collect();
    let replaced = tokens.iter().enumerate().map(|(index, token)| match token {
        TokenTree::Ident(ident) if ident == "self" && !is_punct(tokens.get(index + 1), ":") => {
            Ident::new(&by.to_string(), by.span().located_at(ident.span())).into()
        }
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), by));
            replaced.set_span(group.span());
            replaced.into()
        }
        other => other.clone(),
    });
    replaced.collect()
}

/// The variables of `pattern`. It loses its `mut` and `ref`, so that it can match a reference.
pub fn bindings(pattern: &mut Pat) -> Vec<Ident> {
    match pattern {
        Pat::Ident(binding) => {
            (binding.by_ref, binding.mutability) = (None, None);
            let mut all = binding.subpat.as_mut().map_or_else(Vec::new, |(_, rest)| bindings(rest));
            all.push(binding.ident.clone());
            all
        }
        Pat::Paren(inner) => bindings(&mut inner.pat),
        Pat::Reference(inner) => bindings(&mut inner.pat),
        Pat::Slice(slice) => slice.elems.iter_mut().flat_map(bindings).collect(),
        Pat::Tuple(tuple) => tuple.elems.iter_mut().flat_map(bindings).collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter_mut().flat_map(bindings).collect(),
        Pat::Struct(all) => all.fields.iter_mut().flat_map(|one| bindings(&mut one.pat)).collect(),
        Pat::Or(or) => or.cases.iter_mut().map(bindings).last().unwrap_or_default(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reads_n(code: &str) -> bool {
        reads(code.parse().unwrap(), "n")
    }

    #[test]
    fn finds_variables() {
        let reading = ["0..n", "..=n", "f(&n)", "m![n]", "P { x: n }", "P { n }", "n != 1", "r#n"];
        for code in reading.into_iter().chain(["f(|x| x + n)", "f(|n| n, n)", "a | n | b"]) {
            assert!(reads_n(code), "{code}");
        }
        assert!(reads_n(r#"format!("a{{{n}}}")"#));
    }

    #[test]
    fn passes_over_other_uses_of_the_name() {
        for code in ["x.n", "x.n()", "n()", "m::n", "n::m", "n![]", "P { n: 1 }", "f(|(a, n)| n)"] {
            assert!(!reads_n(code), "{code}");
        }
    }
}
