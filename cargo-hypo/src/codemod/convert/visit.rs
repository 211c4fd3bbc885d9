//! The walk over a piece of source, which hands each node to the case that knows it.

use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Item, ReturnType, Stmt, Type};

use super::rewriter::{ERROR, Returns, Rewriter};
use super::syntax;
use crate::codemod::library::{self, Library};
use crate::tree::{self, Meaning, Namespace, cfg};

impl<'ast> Visit<'ast> for Rewriter<'_> {
    fn visit_item(&mut self, item: &'ast Item) {
        match item {
            Item::Use(import) if self.drops_runners(&import.tree) => self.remove(item),
            Item::Use(_) | Item::ExternCrate(_) => self.inner_import(item),
            _ if self.keeps_item(item) => {}
            Item::Macro(call) if self.item_macro(item, &call.attrs, &call.mac) => {}
            Item::Fn(function) => self.function(&function.attrs, &function.sig, &function.block),
            Item::Impl(block) if self.arbitrary_impl(block) => {}
            Item::Struct(_) | Item::Enum(_) if self.arbitrary_derive(item) => {}
            // A trait and its implementations must agree, and may be in different crates.
            Item::Trait(_) | Item::Impl(syn::ItemImpl { trait_: Some(_), .. }) => {
                let keeps = self.keeps_strategies || self.can_bridge(Library::Proptest);
                let outer = std::mem::replace(&mut self.keeps_strategies, keeps);
                visit::visit_item(self, item);
                self.keeps_strategies = outer;
            }
            Item::Mod(module) => {
                module.content.iter().flat_map(|(_, items)| items).for_each(|i| self.declare(i));
                visit::visit_item_mod(self, module);
            }
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_impl_item_fn(&mut self, function: &'ast syn::ImplItemFn) {
        if !self.keeps_function(function, &function.sig) {
            self.function(&function.attrs, &function.sig, &function.block);
        }
    }

    fn visit_trait_item_fn(&mut self, function: &'ast syn::TraitItemFn) {
        if !self.keeps_function(function, &function.sig) {
            visit::visit_trait_item_fn(self, function);
        }
    }

    fn visit_impl_item_macro(&mut self, call: &'ast syn::ImplItemMacro) {
        if !self.item_macro(call, &call.attrs, &call.mac) {
            self.visit_macro(&call.mac);
        }
    }

    fn visit_local(&mut self, local: &'ast syn::Local) {
        if let (syn::Pat::Type(typed), Some(init)) = (&local.pat, &local.init) {
            self.expected.push((self.range(&init.expr).start, self.module, (*typed.ty).clone()));
        }
        visit::visit_local(self, local);
        if let (syn::Pat::Ident(name), Some(init)) = (&local.pat, &local.init) {
            self.plain_locals.retain(|known| name.ident != known);
            if self.is_plain_strategy(&init.expr) {
                self.plain_locals.push(name.ident.to_string());
            }
        }
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.statements(&block.stmts, Returns::Other);
    }

    fn visit_stmt(&mut self, stmt: &'ast Stmt) {
        match stmt {
            _ if self.runs_property && self.config_statement(stmt) => self.remove_statement(stmt),
            Stmt::Macro(call) if self.item_macro(stmt, &call.attrs, &call.mac) => {}
            Stmt::Expr(Expr::Macro(call), _) if self.item_macro(stmt, &call.attrs, &call.mac) => {}
            Stmt::Expr(Expr::If(branch), None) if self.discard_guard(branch) => {}
            _ => visit::visit_stmt(self, stmt),
        }
    }

    fn visit_expr(&mut self, expr: &'ast Expr) {
        let function = match expr {
            Expr::Call(call) if matches!(*call.func, Expr::Path(_)) => self.original(&call.func),
            _ => "",
        };
        if self.keeps_bridge(expr, function)
            || self.test_result(expr)
            || self.quickcheck_call(expr)
            || self.runner_call(expr).is_some()
            || self.keeps_expr(expr)
            || self.generator_use(expr)
            || self.strategy_expr(expr)
        {
            return;
        }
        match expr {
            Expr::Return(exit) => self.exit(exit),
            Expr::Closure(_) => {
                self.returning(Returns::Other, |this| visit::visit_expr(this, expr))
            }
            Expr::Path(_) if self.configs.iter().any(|(name, _)| name == self.original(expr)) => {
                self.refuse(expr, "this use of a configuration has no counterpart in hypo");
            }
            // A variable may be called `vec` or `any`.
            Expr::Path(path) if is_variable(&path.path) => {}
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_expr_path(&mut self, path: &'ast syn::ExprPath) {
        self.refuse_if_known(&path.path, Namespace::Value);
        path.qself.iter().for_each(|qself| self.visit_qself(qself));
        visit::visit_path(self, &path.path);
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        self.refuse_if_known(path, Namespace::Type);
        visit::visit_path(self, path);
    }

    fn visit_return_type(&mut self, output: &'ast ReturnType) {
        match output {
            ReturnType::Type(_, ty) if self.type_name(ty).as_deref() == Some("TestResult") => {
                self.drop_output(output);
            }
            _ => visit::visit_return_type(self, output),
        }
    }

    fn visit_type(&mut self, ty: &'ast Type) {
        let Type::Path(path) = ty else { return visit::visit_type(self, ty) };
        match self.type_name(ty).as_deref() {
            Some(name)
                if is_plain_type(name) || (self.keeps_strategies && name.ends_with("Strategy")) =>
            {
                self.keep(ty);
            }
            Some("BoxedStrategy" | "SBoxedStrategy") => {
                self.rename(&path.path, "hypo::BoxedStrategy")
            }
            Some("TestCaseError") => self.replace(ty, ERROR),
            Some("TestCaseResult") => self.replace(ty, format!("Result<(), {ERROR}>")),
            Some("TestResult") => self.replace(ty, "()"),
            _ if self.is_generator_type(ty) => self.replace(ty, "hypo::Data"),
            _ => visit::visit_type(self, ty),
        }
    }

    fn visit_trait_bound(&mut self, bound: &'ast syn::TraitBound) {
        let Some((library, name)) = self.identify(&bound.path, Namespace::Type) else {
            return visit::visit_trait_bound(self, bound);
        };
        self.uses(library);
        match (library, name.as_str()) {
            (_, "Strategy") if self.keeps_strategies => self.keep(bound),
            // Outside an `Arbitrary`, the values of a type parameter come through the bridge.
            (_, "Arbitrary") if self.type_parameters.is_empty() && self.can_bridge(library) => {
                self.keep(bound);
            }
            (_, "Strategy") => self.rename(&bound.path, "hypo::Strategy"),
            // proptest's trait implied `Debug`, and quickcheck's `Clone + 'static`.
            (Library::Proptest, "Arbitrary") => {
                self.replace(bound, "hypo::Arbitrary + std::fmt::Debug")
            }
            (Library::Quickcheck, "Arbitrary") => {
                self.replace(bound, "hypo::Arbitrary + Clone + 'static")
            }
            _ => self.visit_path(&bound.path),
        }
    }

    fn visit_attribute(&mut self, attr: &'ast Attribute) {
        if !attr.path().is_ident("doc") && self.keeps_bridge(attr, self.original(attr)) {
            return;
        }
        let inside = cfg::condition(&attr.meta).map(|_| cfg::conditional(&attr.meta));
        let mut names = inside.iter().flatten().map(|meta| tree::last(meta.path()));
        if let Some(library) = names.find_map(|name| Library::of_macro(&name)) {
            self.uses(library);
            self.refuse(attr, "the test's attribute is conditional");
        }
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        match self.macro_name(call).as_deref() {
            Some(name @ ("prop_assert" | "prop_assert_eq" | "prop_assert_ne")) => {
                let arguments = syntax::separated::<Expr>(&call.tokens);
                if let ("prop_assert", Some([condition])) = (name, arguments.as_deref())
                    && matches!(call.delimiter, syn::MacroDelimiter::Paren(_))
                    && let Some(comparison) = self.comparison(condition)
                {
                    return self.replace(call, comparison);
                }
                self.replace(&call.path, name.trim_start_matches("prop_"));
                match arguments.as_deref() {
                    Some([condition, message])
                        if name == "prop_assert"
                            && self.style.is_before_2021
                            && self.original(message).contains('{') =>
                    {
                        self.visit_expr(condition);
                        self.wrap(message, ["\"{}\", format_args!(", ")"], |_| {});
                    }
                    _ => self.macro_arguments(call),
                }
            }
            Some("prop_assume") => match syntax::separated::<Expr>(&call.tokens).as_deref() {
                Some([condition, ..]) => {
                    let condition = self.expr(condition);
                    self.replace(call, format!("hypo::assume({condition})"));
                }
                _ => self.refuse(call, "the condition of `prop_assume!` does not parse"),
            },
            Some("prop_oneof") => self.one_of(call),
            Some("proptest") => self.closure_check(call),
            Some(name) => self.refuse(call, format!("this `{name}!` does not parse")),
            None if tree::last(&call.path) == "prop_state_machine" => {
                self.uses(Library::Proptest);
                self.refuse(
                    call,
                    "a state machine must be rewritten by hand, as `#[state_machine]`",
                );
            }
            None if call.path.is_ident("macro_rules") => self.macro_definition(call),
            None => {
                match self.own_macro(&call.path).filter(|(_, rules)| self.takes_strategies(rules)) {
                    Some((module, rules)) => self.own_macro_call(call, module, rules),
                    None => self.macro_arguments(call),
                }
            }
        }
    }
}

impl Rewriter<'_> {
    /// Visits a block's statements, the last of which gives a value of the kind `value`.
    pub fn statements(&mut self, statements: &[Stmt], value: Returns) {
        self.declare_all(statements);
        if let Some(Stmt::Expr(last, None)) = statements.last() {
            self.tails.push(self.range(last));
        }
        for (index, statement) in statements.iter().enumerate() {
            let is_last = index + 1 == statements.len();
            match (statement, value) {
                (_, Returns::Other | Returns::Nothing) => self.visit_stmt(statement),
                (Stmt::Expr(expr, None), _) if is_last => self.value(expr, value),
                (Stmt::Macro(call), _) if is_last && call.semi_token.is_none() => {
                    let (attrs, mac) = (call.attrs.clone(), call.mac.clone());
                    self.value(&Expr::Macro(syn::ExprMacro { attrs, mac }), value);
                }
                _ => self.visit_stmt(statement),
            }
        }
    }

    pub fn body(&mut self, block: &Block, returns: Returns) {
        self.returning(returns, |this| this.statements(&block.stmts, returns));
    }

    pub fn returning(&mut self, returns: Returns, edit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.returns, returns);
        edit(self);
        self.returns = outer;
    }

    /// Notes the names that a block's items bring into scope.
    pub fn declare_all(&mut self, statements: &[Stmt]) {
        for statement in statements {
            if let Stmt::Item(item) = statement {
                self.declare(item);
            }
        }
    }

    fn declare(&mut self, item: &Item) {
        self.imports.extend(tree::imports(item));
        match item {
            Item::Fn(function) => self.functions.push(function.sig.clone()),
            Item::Struct(item) => self.local_types.push(item.ident.to_string()),
            Item::Enum(item) => self.local_types.push(item.ident.to_string()),
            Item::Macro(call) => {
                let name = syntax::Composite::of(&call.mac).map(|composite| composite.name);
                self.functions
                    .extend(name.map(|name| -> syn::Signature { syn::parse_quote!(fn #name()) }));
            }
            _ => {}
        }
    }

    /// The name of a macro of the old libraries.
    pub fn macro_name(&mut self, call: &syn::Macro) -> Option<String> {
        let name = tree::last(&call.path);
        let library = Library::of_macro(&name)?;
        let is_shadowed = self.own_macro(&call.path).is_some();
        self.uses(library);
        if is_shadowed {
            self.refuse(call, format!("`{name}!` is a macro of this crate's own"));
        }
        Some(name)
    }

    pub fn type_name(&mut self, ty: &Type) -> Option<String> {
        match ty {
            Type::Path(path) if path.qself.is_none() => self.name(&path.path, Namespace::Type),
            _ => None,
        }
    }

    /// Replaces a path, and keeps the generic arguments of its last segment.
    pub fn rename(&mut self, path: &syn::Path, new: &str) {
        let Some(last) = path.segments.last() else { return };
        self.replace_range(self.range(path).start..self.range(&last.ident).end, new);
        self.visit_path_arguments(&last.arguments);
    }

    pub fn drop_output(&mut self, output: &ReturnType) {
        if let ReturnType::Type(..) = output {
            let range = self.range(output);
            let before = self.source.text[..range.start].trim_end_matches([' ', '\t']);
            self.replace_range(before.len()..range.end, "");
        }
    }

    fn refuse_if_known(&mut self, path: &syn::Path, namespace: Namespace) {
        let Some(known) = (!is_variable(path)).then(|| self.name(path, namespace)).flatten() else {
            return;
        };
        if is_plain_type(&known) {
            return self.keep(path);
        }
        let name = tree::segments(path).join("::");
        self.refuse(path, format!("`{name}` has no counterpart in hypo"));
    }

    fn inner_import(&mut self, item: &Item) {
        let is_old = |import: &tree::Import| match self.tree.resolve(
            self.module,
            &self.imports,
            &import.path,
            Namespace::Type,
        )? {
            Meaning::Foreign(path) => library::identify(&path).map(|(library, _)| library),
            _ => None,
        };
        let libraries: Vec<_> = tree::imports(item).iter().map(is_old).collect();
        let Some(&library) = libraries.iter().flatten().next() else { return };
        self.uses(library);
        if self.style.keeps_imports {
            // The converted code calls hypo's methods, and the bridged code the old library's.
            let (old, indent) = (self.original(item), self.indent(item));
            let allow = format!("#[allow(unused_imports)]\n{indent}");
            let own = if self.in_definition {
                format!("\n{indent}{allow}use hypo::Strategy as _;")
            } else {
                String::new()
            };
            return self
                .overwrite(item, format!("{allow}{}{own}", crate::codemod::marks::old(old)));
        }
        if libraries.contains(&None) {
            return self.refuse(item, "this `use` mixes the library with other crates");
        }
        // The code of a macro may be expanded where nothing else brings the methods into scope.
        if self.in_definition && library == Library::Proptest {
            let indent = self.indent(item);
            self.replace(
                item,
                format!("#[allow(unused_imports)]\n{indent}use hypo::Strategy as _;"),
            );
        } else {
            self.remove(item);
        }
    }
}

/// proptest's types that a test handles as values. They stay, and their strategies are bridged.
fn is_plain_type(name: &str) -> bool {
    name.starts_with("sample::Index") || name.starts_with("sample::Selector")
}

fn is_variable(path: &syn::Path) -> bool {
    path.get_ident().is_some_and(|ident| !ident.to_string().starts_with(char::is_uppercase))
}
