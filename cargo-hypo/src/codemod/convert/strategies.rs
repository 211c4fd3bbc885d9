//! proptest's strategies.

use syn::visit::Visit;
use syn::{Expr, ExprCall, FnArg, Item, ReturnType, Signature, Type};

use super::rewriter::{ERROR, Returns, Rewriter};
use super::syntax::{self, Alternative, bare, braced};
use crate::codemod::library::Library;
use crate::tree::{self, Meaning, Namespace};

impl Rewriter<'_> {
    /// Converts an expression known to be a strategy. Only here does a string mean a pattern.
    pub fn native_strategy(&mut self, expr: &Expr, needs_trait: bool) {
        match bare(expr) {
            inner if self.is_pattern(inner) => {
                let regex = self.regex("from_regex", inner);
                self.replace(expr, regex);
            }
            Expr::Range(range) if self.open_float_range(range).is_some() => {
                let floats = self.open_float_range(range).unwrap_or_default();
                self.replace(expr, floats);
            }
            inner if needs_trait && self.is_range(inner) => {
                let around = if matches!(expr, Expr::Paren(_)) {
                    ["hypo::st::of", ""]
                } else {
                    ["hypo::st::of(", ")"]
                };
                self.wrap(expr, around, |this| this.visit_expr(expr));
            }
            Expr::Tuple(tuple) => tuple.elems.iter().for_each(|part| self.as_strategy(part, false)),
            Expr::Array(array) => {
                let parts: String =
                    array.elems.iter().map(|part| self.strategy(part) + ", ").collect();
                let (parts, count) = (parts.trim_end(), array.elems.len());
                let parts = if count > 1 { parts.trim_end_matches(',') } else { parts };
                self.findings.calls_methods = true;
                self.replace(expr, format!("({parts}).map(<[_; {count}]>::from)"));
            }
            Expr::Repeat(array) => {
                let (element, count) = (self.strategy(&array.expr), self.original(&array.len));
                self.replace(expr, format!("hypo::st::arrays::<_, {}>({element})", braced(count)));
            }
            inner @ (Expr::Block(_) | Expr::If(_) | Expr::Match(_)) => {
                self.value(inner, Returns::Strategy)
            }
            inner if self.is_foreign(inner) => {
                self.refuse(expr, "this strategy is made by code that is not converted");
            }
            _ => self.visit_expr(expr),
        }
    }

    /// A range, or a constant or function that is one.
    fn is_range(&self, expr: &Expr) -> bool {
        let names_range =
            |ty: &Type| matches!(ty, Type::Path(ty) if tree::last(&ty.path).starts_with("Range"));
        match self.own_item(if let Expr::Call(call) = expr { &call.func } else { expr }) {
            Some((_, Item::Const(constant))) => names_range(&constant.ty),
            Some((_, Item::Fn(function))) => {
                matches!(&function.sig.output, ReturnType::Type(_, ty) if names_range(ty))
            }
            _ => matches!(expr, Expr::Range(_)),
        }
    }

    /// Whether proptest takes this value as a strategy that hypo lacks or defines otherwise: a
    /// string, or an open range such as `0.0..`.
    pub fn is_plain_strategy(&self, value: &Expr) -> bool {
        match bare(value) {
            Expr::Range(range) => range.start.is_none() || range.end.is_none(),
            Expr::Tuple(tuple) => tuple.elems.iter().any(|part| self.is_plain_strategy(part)),
            other => self.is_pattern(other),
        }
    }

    /// Whether a strategy comes from another crate, a macro, or a type of the user's own.
    fn is_foreign(&self, strategy: &Expr) -> bool {
        match strategy {
            Expr::Call(call) => self.is_foreign_function(&call.func),
            Expr::Macro(call) => !matches!(
                &*tree::last(&call.mac.path),
                "prop_oneof" | "panic" | "unreachable" | "todo" | "unimplemented"
            ),
            Expr::Reference(borrow) => !matches!(*borrow.expr, Expr::Path(_)),
            Expr::Struct(_) => true,
            Expr::Path(_) => {
                let name = self.original(strategy);
                name.starts_with('$') || self.plain_locals.iter().any(|local| local == name)
            }
            Expr::MethodCall(call) if call.method == "as_str" => true,
            _ => false,
        }
    }

    pub fn is_foreign_function(&self, function: &Expr) -> bool {
        let Expr::Path(path) = function else { return false };
        let (segments, name) = (tree::segments(&path.path), tree::last(&path.path));
        let is_local = self.functions.iter().any(|signature| signature.ident == name);
        match self.meaning(&segments, Namespace::Value) {
            _ if name == "arbitrary_with" => true,
            _ if name == "arbitrary" || segments[0] == "Self" => false,
            _ if is_local && segments.len() == 1 => self.in_definition,
            Some(Meaning::Item(id, rest)) => match (self.tree.item(id), &rest[..]) {
                (Item::Fn(own), _) => !gives_strategy(&own.sig),
                (item, [name]) => tree::declared(item)
                    .is_none_or(|(ty, ..)| !self.has_inherent(&ty.to_string(), name)),
                _ => true,
            },
            // A name that does not resolve is a tuple struct, or a function that a macro declares.
            _ => self.identify(&path.path, Namespace::Value).is_none(),
        }
    }

    /// Converts `expr` if it is one of proptest's, whatever place it stands in.
    pub fn strategy_expr(&mut self, expr: &Expr) -> bool {
        let new = match expr {
            Expr::MethodCall(call) => return self.combinator(call),
            Expr::Call(call) => match self.value_name(&call.func) {
                Some(name) => self.constructor(&name, call),
                None => return self.helper_call(call),
            },
            Expr::Path(_) if self.value_name(expr).as_deref() == Some("TestCaseError::fail") => {
                Some(format!("<{ERROR}>::from"))
            }
            Expr::Path(_) | Expr::Binary(_) => self.constant(expr),
            _ => None,
        };
        new.map(|new| self.replace(expr, new)).is_some()
    }

    pub fn one_of(&mut self, call: &syn::Macro) {
        let Some(arms) = syntax::separated::<Alternative>(&call.tokens) else {
            return self.refuse(call, "this `prop_oneof!` does not parse");
        };
        self.replace(&call.path, "hypo::st::one_of");
        arms.iter().for_each(|Alternative(arm)| self.as_strategy(arm, false));
    }

    fn constructor(&mut self, name: &str, call: &ExprCall) -> Option<String> {
        let Expr::Path(function) = &*call.func else { return None };
        let types = tree::type_arguments(&function.path);
        let arguments: Vec<_> = call.args.iter().collect();
        let (module, last) = name.rsplit_once("::").unwrap_or(("", name));
        Some(match (module, last, &arguments[..]) {
            ("", "any", []) => match types[..] {
                [ty] => self.any(ty, Library::Proptest),
                _ => self.inferred(Library::Proptest),
            },
            ("", "Just", [value]) => {
                let ty = types.first().map(|ty| format!("::<{}>", self.ty(ty))).unwrap_or_default();
                format!("hypo::st::just{ty}({})", self.expr(value))
            }
            ("LazyJust", "new", [make]) => {
                format!("hypo::st::from_fn(|_| ({})())", self.expr(make))
            }
            ("Union", "new", [options]) => {
                self.findings.calls_methods = true;
                format!("hypo::st::sampled_from({}).flat_map(|chosen| chosen)", self.expr(options))
            }
            ("collection", "size_range", [size])
            | ("collection::SizeRange", "new" | "from", [size]) => self.size(size),
            ("collection", "hash_map" | "btree_map", [key, value, size]) => {
                let (key, value) = (self.strategy(key), self.strategy(value));
                format!("hypo::st::{last}s({key}, {value}).size({})", self.size(size))
            }
            ("collection", _, [element, size]) => {
                let (plural, from) = match last {
                    "vec" | "hash_set" | "btree_set" => (last, None),
                    "vec_deque" => ("vec", Some("VecDeque")),
                    "linked_list" => ("vec", Some("LinkedList")),
                    "binary_heap" => ("vec", Some("BinaryHeap")),
                    _ => return None,
                };
                self.findings.calls_methods |= from.is_some();
                let map = from.map(|to| {
                    format!(
                        ".map(|items| items.into_iter().collect::<std::collections::{to}<_>>())"
                    )
                });
                let (element, size) = (self.strategy(element), self.size(size));
                format!("hypo::st::{plural}s({element}).size({size}){}", map.unwrap_or_default())
            }
            ("option", "of", [some]) => format!("hypo::st::options({})", self.strategy(some)),
            ("option", "weighted", [probability, some]) => {
                let ((yes, no), some) = (self.weights(probability), self.mapped(some, "Some"));
                format!("hypo::st::one_of![{no} => hypo::st::none(), {yes} => {some}]")
            }
            ("result", "maybe_ok" | "maybe_err", [ok, err]) => {
                format!("hypo::st::results({}, {})", self.strategy(ok), self.strategy(err))
            }
            ("result", "maybe_ok_weighted" | "maybe_err_weighted", [probability, ok, err]) => {
                let (yes, no) = self.weights(probability);
                let (oks, errs) = if last == "maybe_ok_weighted" { (yes, no) } else { (no, yes) };
                let (ok, err) = (self.mapped(ok, "Ok"), self.mapped(err, "Err"));
                format!("hypo::st::one_of![{oks} => {ok}, {errs} => {err}]")
            }
            ("sample", "select", [items]) => {
                format!("hypo::st::sampled_from({})", self.expr(items))
            }
            ("sample", "subsequence", [items, size]) => {
                format!("hypo::st::subsequences({}).size({})", self.expr(items), self.size(size))
            }
            ("array", _, [element]) => {
                let count = last.strip_prefix("uniform")?;
                let given = match tree::arguments(&function.path).nth(1) {
                    Some(count) => self.original(count),
                    None => count,
                };
                let count =
                    if given.is_empty() { String::new() } else { format!("::<_, {given}>") };
                format!("hypo::st::arrays{count}({})", self.strategy(element))
            }
            ("bool", "weighted", [probability]) => self.weighted_bool(probability),
            ("char", "any", []) => "hypo::st::chars()".to_owned(),
            ("char", "range", [first, last]) => {
                format!("hypo::st::chars().range({}..={})", self.expr(first), self.expr(last))
            }
            ("TestCaseError", "fail" | "Fail", [reason]) => {
                format!("<{ERROR}>::from({})", self.message(reason))
            }
            ("TestCaseError", "reject" | "Reject", [_]) => {
                "{ hypo::assume(false); unreachable!() }".to_owned()
            }
            _ => return None,
        })
    }

    /// A reason for failing, without the `.into()` that made it proptest's own type.
    fn message(&mut self, reason: &Expr) -> String {
        match reason {
            Expr::MethodCall(call) if call.method == "into" => self.expr(&call.receiver),
            _ => self.expr(reason),
        }
    }

    fn size(&mut self, size: &Expr) -> String {
        match bare(size) {
            Expr::Tuple(ends) if ends.elems.len() == 2 => {
                format!("{}..{}", self.expr(&ends.elems[0]), self.expr(&ends.elems[1]))
            }
            Expr::Call(call)
                if self
                    .value_name(&call.func)
                    .is_some_and(|name| name.ends_with("SizeRange::default")) =>
            {
                "0..100".to_owned()
            }
            _ => self.expr(size),
        }
    }

    fn mapped(&mut self, strategy: &Expr, function: &str) -> String {
        self.findings.calls_methods = true;
        let strategy = self.render(self.range(strategy), |this| this.as_strategy(strategy, true));
        format!("{strategy}.map({function})")
    }

    /// A call of the user's own function that takes strategies.
    fn helper_call(&mut self, call: &ExprCall) -> bool {
        let Some((_, Item::Fn(helper))) = self.own_item(&call.func) else { return false };
        let is_strategy = |input: &FnArg| matches!(input, FnArg::Typed(typed) if names_strategy(&helper.sig, &typed.ty));
        if helper.sig.inputs.len() != call.args.len() || !helper.sig.inputs.iter().any(is_strategy)
        {
            return false;
        }
        self.visit_expr(&call.func);
        for (input, argument) in helper.sig.inputs.iter().zip(&call.args) {
            if is_strategy(input) {
                self.as_strategy(argument, true)
            } else {
                self.visit_expr(argument)
            }
        }
        true
    }
}

/// Whether a function returns what is a strategy in hypo too, once it is converted.
fn gives_strategy(signature: &Signature) -> bool {
    let ReturnType::Type(_, ty) = &signature.output else { return false };
    let name = quote::quote!(#ty).to_string();
    name.contains("Strategy") || name.contains("Range") || names_strategy(signature, ty)
}

/// Whether a type in a signature is `impl Strategy`, or a parameter bound by it.
pub fn names_strategy(signature: &Signature, ty: &Type) -> bool {
    let is_strategy = |bound: &syn::TypeParamBound| matches!(bound, syn::TypeParamBound::Trait(bound) if tree::last(&bound.path) == "Strategy");
    match ty {
        Type::ImplTrait(bounds) => bounds.bounds.iter().any(is_strategy),
        Type::Path(path) => {
            let declared =
                signature.generics.type_params().filter(|p| path.path.is_ident(&p.ident));
            let predicates =
                signature.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
            let later = predicates.filter_map(|predicate| match predicate {
                syn::WherePredicate::Type(on) if matches!(&on.bounded_ty, Type::Path(p) if tree::segments(&p.path) == tree::segments(&path.path)) => Some(&on.bounds),
                _ => None,
            });
            declared.map(|p| &p.bounds).chain(later).flatten().any(is_strategy)
        }
        _ => false,
    }
}
