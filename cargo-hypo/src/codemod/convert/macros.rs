//! The definitions and calls of macros other than the libraries' own.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::visit::Visit;
use syn::{Block, Expr};

use super::rewriter::{Returns, Rewriter};
use super::syntax;
use crate::codemod::library::Library;
use crate::codemod::{expand, marks, text};
use crate::tree::Namespace;

impl Rewriter<'_> {
    pub fn macro_definition(&mut self, rules: &syn::Macro) {
        let outer = (self.in_definition, self.keeps_strategies);
        (self.in_definition, self.keeps_strategies) = (true, self.can_bridge(Library::Proptest));
        for (_, transcriber) in expand::rules(&rules.tokens) {
            let tokens = syntax::without_metavariables(transcriber);
            match Block::parse_within.parse2(tokens.clone()) {
                Ok(statements) => self.statements(&statements, Returns::Other),
                Err(_) => self.opaque(tokens),
            }
        }
        (self.in_definition, self.keeps_strategies) = outer;
    }

    /// Whether a macro writes properties. It then bridges the strategies that it is given.
    pub fn takes_strategies(&self, rules: &syn::ItemMacro) -> bool {
        let code = rules.mac.tokens.to_string();
        ["proptest", "quickcheck", "prop_compose"].iter().any(|name| code.contains(name))
    }

    pub fn own_macro_call(&mut self, call: &syn::Macro, module: usize, rules: &syn::ItemMacro) {
        if let Some(wrapper) = Rewriter::new(self.tree, module, self.style.clone()).wrapper(rules) {
            self.uses(wrapper.library);
            return self.refuse(call, "the functions in this macro do not parse");
        }
        if text::mentions(&rules.mac.tokens.to_string(), "from_proptest") {
            self.uses(Library::Proptest);
        }
        let keeps = self.can_bridge(Library::Proptest);
        let outer = std::mem::replace(&mut self.keeps_strategies, keeps);
        if keeps && syntax::separated::<Expr>(&call.tokens).is_none() {
            self.free_form(call.tokens.clone());
        } else {
            self.macro_arguments(call);
        }
        self.keeps_strategies = outer;
    }

    /// Converts arguments that follow a macro's own grammar. Blocks count as test bodies, and are
    /// converted. The rest may hold strategies, and is kept.
    fn free_form(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let has_block = |token: &TokenTree| {
            matches!(token, TokenTree::Group(_)) && text::mentions(&token.to_string(), "{")
        };
        for run in tokens.chunk_by(|a, b| !has_block(a) && !has_block(b)) {
            match run {
                [TokenTree::Group(group)] if has_block(&run[0]) => {
                    match Block::parse_within.parse2(group.stream()) {
                        Ok(body) if group.delimiter() == Delimiter::Brace => {
                            self.statements(&body, Returns::Other)
                        }
                        _ => self.free_form(group.stream()),
                    }
                }
                _ => {
                    let range = self.range(&run[0]).start..self.range(&run[run.len() - 1]).end;
                    self.overwrite_range(range.clone(), marks::old(&self.source.text[range]));
                }
            }
        }
    }

    pub fn macro_arguments(&mut self, call: &syn::Macro) {
        // In braces, `proptest! { .. }` is an item, though it would parse as an expression too.
        let is_list = !matches!(call.delimiter, syn::MacroDelimiter::Brace(_))
            || Block::parse_within.parse2(call.tokens.clone()).is_err();
        if let Some(arguments) = syntax::separated::<Expr>(&call.tokens).filter(|_| is_list) {
            arguments.iter().for_each(|argument| self.visit_expr(argument));
        } else if let Ok(statements) = Block::parse_within.parse2(call.tokens.clone()) {
            self.statements(&statements, Returns::Other);
        } else {
            self.opaque(call.tokens.clone());
        }
    }

    /// Tokens that are not plain Rust can only be searched for the old libraries' names.
    fn opaque(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.opaque(group.stream()),
                TokenTree::Ident(ident) => {
                    let word = ident.to_string();
                    let after = &self.source.text[self.range(&ident).end..];
                    let is_used = word.starts_with(char::is_uppercase)
                        || after.starts_with(['(', '!'])
                        || after.starts_with("::");
                    let library = (Library::of_macro(&word).or(Library::of_crate(&word)))
                        .or_else(|| word.starts_with("prop_map").then_some(Library::Proptest))
                        .or_else(|| {
                            Some(self.identify(&ident.clone().into(), Namespace::Value)?.0)
                        });
                    if let Some(library) = library.filter(|_| is_used || word == "quickcheck") {
                        self.uses(library);
                        self.refuse(
                            &ident,
                            format!("`{word}` is inside a macro that is not plain Rust"),
                        );
                    }
                }
                _ => {}
            }
        }
    }
}
