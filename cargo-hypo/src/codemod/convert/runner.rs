//! A crate's own function around `quickcheck`, such as `fn check<P: Testable>(p: P, size: usize)`.
//! If it only configures the run, its calls are converted like those of `quickcheck` itself.

use syn::{Expr, ExprCall, FnArg, Item, ItemFn, Stmt};

use super::rewriter::Rewriter;
use super::settings::Config;
use super::syntax::bare;
use crate::codemod::library::Library;
use crate::codemod::{count, text};
use crate::source::Edit;
use crate::tree;

impl Rewriter<'_> {
    /// The property that a call hands to such a function, and the configuration that it gets.
    pub fn runner_parts<'e>(&mut self, call: &'e ExprCall) -> Option<(&'e Expr, Config)> {
        let Expr::Path(path) = &*call.func else { return None };
        let name = Some(tree::last(&path.path)).filter(|name| self.style.runners.contains(name))?;
        // The call may be inside a macro, where paths do not resolve, so the function is found by
        // its name.
        let all = self.tree.items().filter_map(|(id, item)| match item {
            Item::Fn(function) if function.sig.ident == name && count::is_runner(function) => {
                Some((id.module, function))
            }
            _ => None,
        });
        let root = self.tree.root(self.module);
        let (module, function) =
            all.min_by_key(|&(at, _)| (at != self.module, self.tree.root(at) != root))?;
        let (property, mut config) =
            Rewriter::new(self.tree, module, self.style.clone()).runner(function)?;
        let values: Vec<_> =
            parameters(function).zip(call.args.iter().map(|a| self.original(a))).collect();
        config.edit(|code| substituted(code, &values));
        Some((bare(call.args.iter().nth(property)?), config))
    }

    /// The position of the parameter that is run, and the configuration in terms of the others.
    /// `self` must be in the function's module.
    pub fn runner(&mut self, function: &ItemFn) -> Option<(usize, Config)> {
        let (Stmt::Expr(run, _), before) = function.block.stmts.split_last()? else { return None };
        before.iter().all(|statement| self.config_statement(statement)).then_some(())?;
        let (property, config) = self.run_parts(run)?;
        let config = config.map_or(Some(Config::of(Library::Quickcheck)), |c| self.config(c))?;
        Some((parameters(function).position(|name| name == self.original(property))?, config))
    }

    /// Takes the runner functions out of a `use` inside the piece, since they are removed. Tells
    /// whether the whole `use` must go.
    pub fn drops_runners(&mut self, tree: &syn::UseTree) -> bool {
        match tree {
            syn::UseTree::Name(leaf) => self.style.runners.contains(&leaf.ident.to_string()),
            syn::UseTree::Path(path) => self.drops_runners(&path.tree),
            syn::UseTree::Group(group) => {
                for item in &group.items {
                    if self.drops_runners(item) {
                        self.drop_from_list(item);
                    }
                }
                false
            }
            _ => false,
        }
    }
}

fn parameters(function: &ItemFn) -> impl Iterator<Item = String> {
    function.sig.inputs.iter().map(|input| match input {
        FnArg::Typed(syn::PatType { pat, .. }) => quote::quote!(#pat).to_string(),
        FnArg::Receiver(_) => "self".to_owned(),
    })
}

/// `code` with each parameter replaced by its argument.
fn substituted(code: &str, values: &[(String, &str)]) -> String {
    let edits = text::tokens(code).unwrap_or_default().into_iter().filter_map(|token| {
        let (_, value) = values.iter().find(|(name, _)| *name == code[token.clone()])?;
        let is_alone = token.len() == code.len() || text::words(value).len() == 1;
        Some(Edit::replace(
            token,
            if is_alone { (*value).to_owned() } else { format!("({value})") },
        ))
    });
    text::apply(code, 0, edits.collect()).expect("the tokens are apart")
}
