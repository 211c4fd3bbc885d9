//! A crate's own macro around `proptest!` or `quickcheck!`. If it only adds attributes and a
//! configuration to the functions that it is given, its calls are converted like the library's own.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::{Block, Expr, Item, ItemMacro, Stmt};

use super::rewriter::Rewriter;
use super::settings::Config;
use super::syntax::without_metavariables;
use crate::codemod::expand::{self, is_punct};
use crate::codemod::library::Library;
use crate::tree;

/// What the macro does to each function.
pub struct Wrapper {
    pub library: Library,
    pub attrs: Vec<String>,
    pub config: Config,
}

impl<'a> Rewriter<'a> {
    /// The package's own macro that a call names, and its module.
    pub fn own_macro(&self, path: &syn::Path) -> Option<(usize, &'a ItemMacro)> {
        let (name, tree) = (tree::last(path), self.tree);
        let first = path.segments.first()?.ident.to_string();
        if path.segments.len() > 1 && first != "crate" && !tree.libraries.contains_key(&first) {
            return None;
        }
        let in_module = |module: usize| {
            tree.modules[module].items.iter().find_map(|item| match item {
                Item::Macro(rules) if rules.ident.as_ref().is_some_and(|own| *own == name) => {
                    Some((module, rules))
                }
                _ => None,
            })
        };
        // `#[macro_use]` makes a macro visible in other modules, so those are searched too, except
        // for a name such as `proptest`, which there means the library's macro.
        let others = (0..tree.modules.len()).filter(|_| Library::of_macro(&name).is_none());
        let (near, far): (Vec<_>, Vec<_>) =
            others.partition(|&module| tree.root(module) == tree.root(self.module));
        tree.ancestors(self.module).chain(near).chain(far).find_map(in_module)
    }

    /// What the macro adds to each function, if that is all that it does. `self` must be in the
    /// macro's module.
    pub fn wrapper(&mut self, definition: &ItemMacro) -> Option<Wrapper> {
        let mut rules = expand::rules(&definition.mac.tokens);
        rules.retain(|(matcher, _)| !matcher.to_string().starts_with('@'));
        let [(matcher, transcriber)] = &rules[..] else { return None };
        let [matcher, mut tokens] =
            [matcher, transcriber].map(|tokens| trees(without_metavariables(tokens.clone())));
        let mut library = None;
        if let Some((called, inside)) = sole_macro(&tokens) {
            match &inside[..] {
                // An inner rule such as `@as_items`, which passes its items on.
                [at, _, items @ ..] if is_punct(at, "@") => tokens = items.to_vec(),
                _ => (library, tokens) = (Some(Library::of_macro(&called)?), inside),
            }
        }
        let (mut attrs, mut config, mut rest) = (Vec::new(), None, &tokens[..]);
        loop {
            rest = match rest {
                [hash, bang, TokenTree::Group(attr), rest @ ..]
                    if is_punct(hash, "#") && is_punct(bang, "!") =>
                {
                    let call: syn::ExprCall = syn::parse2(attr.stream()).ok()?;
                    config = Some(self.config(call.args.first()?)?);
                    rest
                }
                [hash, attr, rest @ ..] if is_punct(hash, "#") => {
                    let attr = self.original(attr);
                    attrs.extend((!attr.contains('$')).then(|| format!("#{attr}")));
                    rest
                }
                _ => break,
            };
        }
        let mut given = outline(&matcher, true);
        let (library, config) = match library {
            Some(library) if outline(rest, false) == given => {
                (library, config.unwrap_or(Config::of(library)))
            }
            Some(_) => return None,
            None => {
                let (function, config) = self.quickcheck_test(rest)?;
                // The property has a fixed name, and the test takes the given one.
                given.get_mut(1)?.clone_from(function.get(1)?);
                (function == given).then_some((Library::Quickcheck, config))?
            }
        };
        self.uses(library);
        (!config.has_metavariable()).then_some(Wrapper { library, attrs, config })
    }

    /// `fn $name() { fn property(..) { .. } quickcheck(property as ..) }`: the outline of the
    /// property, and the configuration that it is run with.
    fn quickcheck_test(&mut self, tokens: &[TokenTree]) -> Option<(Vec<String>, Config)> {
        let [_, _, _, TokenTree::Group(body)] = tokens else { return None };
        let body = trees(body.stream());
        let is_block =
            |t: &TokenTree| matches!(t, TokenTree::Group(g) if g.delimiter() == Delimiter::Brace);
        let (function, rest) = body.split_at(body.iter().position(is_block)? + 1);
        let statements = Block::parse_within.parse2(rest.iter().cloned().collect()).ok()?;
        let (Stmt::Expr(run, _), before) = statements.split_last()? else { return None };
        if !before.iter().all(|statement| self.config_statement(statement)) {
            return None;
        }
        let (property, config) = self.run_parts(run)?;
        // The cast to a function pointer may be written by an inner rule of the macro.
        let is_plain = matches!(property, Expr::Macro(_))
            || matches!(property, Expr::Cast(cast) if matches!(*cast.expr, Expr::Path(_)));
        let config = config.map_or(Some(Config::of(Library::Quickcheck)), |c| self.config(c))?;
        is_plain.then(|| (outline(function, false), config))
    }
}

fn trees(tokens: TokenStream) -> Vec<TokenTree> {
    tokens.into_iter().collect()
}

/// The last name and the inside of `path::name! { .. }`, if the tokens are nothing else.
fn sole_macro(tokens: &[TokenTree]) -> Option<(String, Vec<TokenTree>)> {
    let tokens = if is_punct(tokens.last()?, ";") { &tokens[..tokens.len() - 1] } else { tokens };
    let call: syn::Macro = syn::parse2(tokens.iter().cloned().collect()).ok()?;
    Some((tree::last(&call.path), trees(call.tokens)))
}

/// The words of a function, without what may differ between a matcher and its transcriber: kinds of
/// fragment, attributes, brackets and commas.
fn outline(tokens: &[TokenTree], is_matcher: bool) -> Vec<String> {
    let (mut words, mut tokens) = (Vec::new(), tokens.iter());
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Group(group) => words.extend(outline(&trees(group.stream()), is_matcher)),
            _ if is_punct(token, ",") => {}
            _ => {
                let word = if is_punct(token, "#") { tokens.next() } else { Some(token) };
                let word = word.map(TokenTree::to_string).unwrap_or_default();
                if is_matcher && word.starts_with("__") {
                    tokens.nth(1);
                }
                words.extend((!is_punct(token, "#")).then_some(word));
            }
        }
    }
    words
}
