//! What has no native form stays in the old library, and hypo reaches it through a bridge.

use syn::spanned::Spanned;
use syn::{Expr, Item, ReturnType, Signature};

use super::rewriter::Rewriter;
use super::syntax::bare;
use crate::codemod::library::Library;
use crate::codemod::{marks, text};
use crate::tree::{self, Meaning, Namespace};

impl Rewriter<'_> {
    pub fn can_bridge(&self, library: Library) -> bool {
        self.style.versions.bridge(library).is_some()
    }

    /// The text of an expression that stands where hypo takes a strategy or a range.
    pub fn strategy(&mut self, expr: &Expr) -> String {
        self.render(self.range(expr), |this| this.as_strategy(expr, false))
    }

    /// Converts an expression known to be a strategy, or else bridges it. Strategies nest, so only
    /// the smallest one that cannot be converted is bridged. `needs_trait` is for the places where
    /// a bare range will not do.
    pub fn as_strategy(&mut self, expr: &Expr, needs_trait: bool) {
        let before = self.findings.clone();
        self.findings.problem = None;
        let outer = std::mem::replace(&mut self.keeps_strategies, false);
        let native = self.render(self.range(expr), |this| this.native_strategy(expr, needs_trait));
        self.keeps_strategies = outer;
        let calls = |(name, is_type): &(String, bool)| {
            !is_type && text::mentions(&marks::new_parts(&native), name)
        };
        let is_native = !self.style.bridges_all
            && self.findings.problem.is_none()
            && !self.style.staying.iter().any(calls);
        if is_native || !self.can_bridge(Library::Proptest) {
            self.findings.problem = before.problem.or(self.findings.problem.take());
            return self.overwrite(expr, native);
        }
        self.findings = before;
        let bridged = self.bridged(self.original(bare(expr)));
        self.overwrite(expr, bridged);
    }

    /// A proptest strategy as one of hypo's.
    pub fn bridged(&mut self, old: &str) -> String {
        self.uses(Library::Proptest);
        format!("hypo::st::from_proptest({})", marks::old(old))
    }

    /// The old library's own strategy for a type, if its version has a bridge.
    pub fn bridged_type(&mut self, ty: &str, library: Library) -> Option<String> {
        let feature = self.style.versions.bridge(library)?;
        Some(match library {
            Library::Proptest => {
                self.bridged(&format!("{}::any::<{ty}>()", self.proptest_prelude()))
            }
            Library::Quickcheck => {
                let size = self.size.as_ref().map(|size| format!(".size({size})"));
                format!(
                    "hypo::st::from_{feature}::<{}>(){}",
                    marks::old(ty),
                    size.unwrap_or_default()
                )
            }
        })
    }

    /// The path of proptest's prelude. It starts with `::` if the user has a module called
    /// `proptest`.
    pub fn proptest_prelude(&self) -> &'static str {
        match self.tree.lookup(self.module, "proptest", Namespace::Type) {
            None | Some(Meaning::Foreign(_)) => "proptest::prelude",
            _ => "::proptest::prelude",
        }
    }

    /// Leaves a node to the old library.
    pub fn keep(&mut self, node: &impl Spanned) {
        self.overwrite(node, marks::old(self.original(node)));
    }

    /// Keeps a node that calls a bridge already, as after an earlier run, with all that it names.
    pub fn keeps_bridge(&mut self, node: &impl Spanned, code: &str) -> bool {
        let library = match code {
            _ if code.contains("from_proptest") || code.contains(".cases)") => Library::Proptest,
            _ if code.contains("from_quickcheck") => Library::Quickcheck,
            _ => return false,
        };
        self.uses(library);
        self.keep(node);
        true
    }

    /// Tells the user that the converted code means something else.
    pub fn changes(&mut self, how: impl Into<String>) {
        self.findings.changes.insert(how.into());
    }

    /// Marks a strategy whose native form would give other values. It is bridged if possible, and
    /// otherwise listed as changed.
    pub fn is_inexact(&mut self, node: &impl Spanned, how: &str) {
        if self.can_bridge(Library::Proptest) {
            self.refuse(node, how);
        } else {
            self.changes(how);
        }
    }

    /// Keeps a strategy that stands outside any property's parameters, where
    /// [`keeps_strategies`](Self::keeps_strategies) asks for that.
    pub fn keeps_expr(&mut self, expr: &Expr) -> bool {
        let is_kept = self.keeps_strategies && self.is_old_strategy(expr);
        is_kept.then(|| self.keep(expr)).is_some()
    }

    /// As [`Self::keeps_expr`], for an item that makes strategies.
    pub fn keeps_item(&mut self, item: &Item) -> bool {
        let is_kept = self.keeps_strategies
            && match item {
                Item::Impl(block) => self.implements(block).map(|l| self.uses(l)).is_some(),
                Item::Struct(_) | Item::Enum(_) => self.old_derive(item).is_some(),
                Item::Fn(function) => self.makes_values(&function.sig),
                _ => false,
            };
        is_kept.then(|| self.keep(item)).is_some()
    }

    /// As [`Self::keeps_expr`], for a method that makes strategies.
    pub fn keeps_function(&mut self, node: &impl Spanned, signature: &Signature) -> bool {
        (self.keeps_strategies && self.makes_values(signature)).then(|| self.keep(node)).is_some()
    }

    /// Whether a function returns a strategy or takes quickcheck's `Gen`.
    fn makes_values(&mut self, signature: &Signature) -> bool {
        let words = text::words(self.original(signature));
        let makes = words.iter().any(|word| word.ends_with("Strategy") || *word == "Gen");
        // The visit records the library, if these names really come from it.
        self.render_aside(self.range(signature), |this| {
            syn::visit::Visit::visit_signature(this, signature);
        });
        makes
    }

    fn is_old_strategy(&mut self, expr: &Expr) -> bool {
        let is_about_running = |name: &str| {
            ["Test", "QuickCheck", "quickcheck"].iter().any(|start| name.starts_with(start))
        };
        match expr {
            Expr::MethodCall(call) if call.method.to_string().starts_with("prop_") => {
                self.uses(Library::Proptest);
                true
            }
            Expr::MethodCall(call) => self.is_old_strategy(&call.receiver),
            Expr::Macro(call) => {
                tree::last(&call.mac.path) == "prop_oneof" && self.macro_name(&call.mac).is_some()
            }
            Expr::Call(call) => match self.own_item(&call.func) {
                Some((_, Item::Fn(function))) => {
                    matches!(&function.sig.output, ReturnType::Type(_, ty)
                    if quote::quote!(#ty).to_string().contains("Strategy"))
                }
                _ => self.value_name(&call.func).is_some_and(|name| !is_about_running(&name)),
            },
            Expr::Path(path) if path.path.segments.len() > 1 => {
                self.value_name(expr).is_some_and(|name| !is_about_running(&name))
            }
            _ => false,
        }
    }
}
