//! From a strategy to the type of its values, and to their domain.

use syn::{
    BinOp, Expr, FnArg, GenericArgument, Item, Lit, RangeLimits, ReturnType, Type, TypeParamBound,
};

use super::any::is_integer;
use super::domain::{Domain, literal};
use super::rewriter::Rewriter;
use super::syntax::{self, Alternative, bare};
use crate::codemod::text;
use crate::source::Edit;
use crate::tree;

fn is_number(name: &str) -> bool {
    is_integer(name) || name == "f32" || name == "f64"
}

impl Rewriter<'_> {
    /// The type of a strategy's values, with `_` for what only the compiler can tell.
    pub fn value_type(&mut self, strategy: &Expr) -> String {
        // A part that cannot be converted gets a bridge later, so a problem found here is dropped.
        let problem = self.findings.problem.take();
        let ty = self.known_type(bare(strategy)).filter(|_| self.findings.problem.is_none());
        self.findings.problem = problem;
        ty.unwrap_or_else(|| "_".to_owned())
    }

    fn known_type(&mut self, strategy: &Expr) -> Option<String> {
        if self.is_pattern(strategy) {
            return Some("String".to_owned());
        }
        match strategy {
            Expr::Range(range) => {
                range.start.iter().chain(&range.end).find_map(|end| self.type_of(end))
            }
            Expr::Tuple(tuple) if tuple.elems.len() > 1 => {
                let parts: Vec<_> = tuple.elems.iter().map(|part| self.value_type(part)).collect();
                Some(format!("({})", parts.join(", ")))
            }
            Expr::Repeat(array) => {
                Some(format!("[{}; {}]", self.value_type(&array.expr), self.original(&array.len)))
            }
            Expr::Macro(call) if tree::last(&call.mac.path) == "prop_oneof" => {
                let arms = syntax::separated::<Alternative>(&call.mac.tokens)?;
                arms.iter().find_map(|Alternative(arm)| self.known_type(bare(arm)))
            }
            Expr::MethodCall(call) => match (call.method.to_string().as_str(), call.args.last()) {
                (
                    "prop_filter" | "boxed" | "sboxed" | "no_shrink" | "prop_shuffle"
                    | "prop_union" | "prop_recursive" | "unwrap" | "expect",
                    _,
                ) => self.known_type(bare(&call.receiver)),
                ("prop_map", Some(Expr::Closure(closure))) => match &closure.output {
                    ReturnType::Type(_, ty) => Some(self.ty(ty)),
                    ReturnType::Default => self.type_of(&closure.body),
                },
                _ => None,
            },
            Expr::Call(call) => self.call_type(call),
            _ => {
                let mut names = Vec::new();
                self.flags(strategy, &mut names)?;
                names[0].rsplit("::").nth(1).map(str::to_owned)
            }
        }
    }

    fn call_type(&mut self, call: &syn::ExprCall) -> Option<String> {
        let Expr::Path(function) = &*call.func else { return None };
        let Some(name) = self.value_name(&call.func) else { return self.helper_type(call) };
        let first = call.args.first();
        Some(match name.as_str() {
            "any" | "any_with" => self.ty(tree::type_arguments(&function.path).first()?),
            "Just" => self.type_of(first?)?,
            "collection::vec" => format!("Vec<{}>", self.value_type(first?)),
            "collection::hash_map" | "collection::btree_map" if self.has_std() => {
                let (key, value) = (self.value_type(first?), self.value_type(call.args.get(1)?));
                format!("{}<{key}, {value}>", self.collection_type(&name))
            }
            "collection::hash_set" | "collection::btree_set" | "collection::vec_deque"
                if self.has_std() =>
            {
                format!("{}<{}>", self.collection_type(&name), self.value_type(first?))
            }
            "option::of" | "option::weighted" => {
                format!("Option<{}>", self.value_type(call.args.last()?))
            }
            "sample::subsequence" => "Vec<_>".to_owned(),
            "string::string_regex" => "String".to_owned(),
            "string::bytes_regex" => "Vec<u8>".to_owned(),
            "bool::weighted" => "bool".to_owned(),
            "char::any" | "char::range" => "char".to_owned(),
            _ => {
                let count: usize = name.strip_prefix("array::uniform")?.parse().ok()?;
                format!("[{}; {count}]", self.value_type(first?))
            }
        })
    }

    /// Whether a path may start with `std` here, which it cannot in edition 2015 or under `no_std`.
    fn has_std(&self) -> bool {
        let root = &self.tree.modules[self.tree.root(self.module)];
        let mut attrs = root.attrs.iter().flat_map(|attr| tree::cfg::conditional(&attr.meta));
        !root.rooted_imports && !attrs.any(|attr| attr.path().is_ident("no_std"))
    }

    /// The type of std that a strategy such as `collection::hash_map` gives, by its short name if
    /// that is imported.
    fn collection_type(&self, strategy: &str) -> String {
        let name = heck::AsUpperCamelCase(&strategy["collection::".len()..]).to_string();
        let name = name.replace("Btree", "BTree");
        match self.meaning(std::slice::from_ref(&name), tree::Namespace::Type) {
            Some(tree::Meaning::Foreign(path)) if ["std", "alloc"].contains(&&*path[0]) => name,
            _ => format!("std::collections::{name}"),
        }
    }

    /// The value type that the user's strategy function declares, if each name in that type means
    /// the same in the current module.
    fn helper_type(&mut self, call: &syn::ExprCall) -> Option<String> {
        let (id, Item::Fn(helper)) = self.own_item(&call.func)? else { return None };
        let ReturnType::Type(_, output) = &helper.sig.output else { return None };
        let value = match &**output {
            Type::ImplTrait(bounds) => bounds.bounds.iter().find_map(|bound| {
                let TypeParamBound::Trait(bound) = bound else { return None };
                tree::arguments(&bound.path).find_map(|argument| match argument {
                    GenericArgument::AssocType(value) => Some(&value.ty),
                    _ => None,
                })
            })?,
            Type::Path(path) if tree::last(&path.path).ends_with("BoxedStrategy") => {
                *tree::type_arguments(&path.path).first()?
            }
            _ => return None,
        };
        let source = self.tree.source(id.module);
        let written = &source.text[source.range(value)];
        let (tokens, words, tree) = (text::tokens(written)?, text::words(written), self.tree);
        let generics = syntax::type_parameters(&helper.sig.generics);
        let (mut edits, mut at) = (Vec::new(), 0);
        while at < words.len() {
            // The value type of a strategy that the function takes is found from the argument.
            let (parameter, length) = match words[at..] {
                ["<", name, ":", ":", "Tree", "as", "ValueTree", ">", ":", ":", "Value", ..] => {
                    (name, 11)
                }
                [name, ":", ":", "Value", ..] => (name, 4),
                ["&" | "impl" | "super" | "self" | "prop" | "proptest" | "Index", ..] => {
                    return None;
                }
                _ => {
                    let meaning = |module| tree.lookup(module, words[at], tree::Namespace::Type);
                    let is_generic = generics.iter().any(|name| name == words[at]);
                    (!is_generic && meaning(id.module) == meaning(self.module)).then_some(())?;
                    at += 1;
                    continue;
                }
            };
            let position = helper.sig.inputs.iter().position(|input| {
                matches!(input, FnArg::Typed(one) if source.text[source.range(&one.ty)] == *parameter)
            })?;
            let range = tokens[at].start..tokens[at + length - 1].end;
            edits.push(Edit::replace(range, self.value_type(call.args.get(position)?)));
            at += length;
        }
        text::apply(written, 0, edits).filter(|_| helper.sig.generics.const_params().count() == 0)
    }

    /// The type of a number's variable, from the last `name: Type` before it.
    pub fn declared_type(&self, variable: &Expr) -> Option<String> {
        let before = &self.source.text[..self.range(variable).start];
        let (start, rest) = before.rsplit_once(&format!("{}: ", self.original(variable)))?;
        let ty: String = rest.chars().take_while(char::is_ascii_alphanumeric).collect();
        let is_whole = !start.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        (is_whole && is_number(&ty)).then_some(ty)
    }

    /// The type of a literal, a cast, a constant or the like, if its text shows it.
    pub fn type_of(&mut self, value: &Expr) -> Option<String> {
        match bare(value) {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Char(_) => Some("char"),
                Lit::Byte(_) => Some("u8"),
                Lit::Bool(_) => Some("bool"),
                number => Some(number.suffix()).filter(|suffix| !suffix.is_empty()),
            }
            .map(str::to_owned),
            Expr::Cast(cast) => Some(self.ty(&cast.ty)),
            Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Neg(_)) => {
                self.type_of(&unary.expr)
            }
            Expr::Binary(binary) => {
                use syn::BinOp::{Add, Div, Mul, Shl, Shr, Sub};
                let keeps_type =
                    matches!(binary.op, Add(_) | Sub(_) | Mul(_) | Div(_) | Shl(_) | Shr(_));
                self.type_of(&binary.left).filter(|ty| keeps_type && is_number(ty))
            }
            Expr::MethodCall(call) if call.method == "len" => Some("usize".to_owned()),
            Expr::MethodCall(call) if call.method == "to_string" => Some("String".to_owned()),
            Expr::Macro(call) if call.mac.path.is_ident("format") => Some("String".to_owned()),
            value @ Expr::Path(path) => {
                match (self.own_item(value), &tree::segments(&path.path)[..]) {
                    (Some((id, Item::Const(constant))), _) => {
                        let source = self.tree.source(id.module);
                        Some(source.text[source.range(&constant.ty)].to_owned())
                            .filter(|ty| is_number(ty))
                    }
                    (_, [.., ty, bound]) if (bound == "MIN" || bound == "MAX") && is_number(ty) => {
                        Some(ty.clone())
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub fn domain(&mut self, strategy: &Expr) -> Domain {
        self.known_domain(bare(strategy)).unwrap_or(Domain::Unknown)
    }

    fn known_domain(&mut self, strategy: &Expr) -> Option<Domain> {
        if let Some(pattern) = self.pattern_text(strategy) {
            return Some(Domain::Matching(regex_syntax::parse(&pattern).ok()?));
        }
        Some(match strategy {
            Expr::Range(range) => {
                let start = range.start.as_ref().map_or(Some(f64::MIN), |end| self.number(end))?;
                let end = range.end.as_ref().map_or(Some(f64::MAX), |end| self.number(end))?;
                Domain::Numbers(start, end, matches!(range.limits, RangeLimits::Closed(_)))
            }
            Expr::Tuple(tuple) => {
                Domain::Tuples(tuple.elems.iter().map(|p| self.domain(p)).collect())
            }
            Expr::Call(call) => match (&*self.value_name(&call.func)?, call.args.first()) {
                ("any", None) => Domain::All,
                ("collection::vec", Some(element)) => {
                    let length = call.args.last()?;
                    let exact = self.number(length).map(|n| Domain::Numbers(n, n, true));
                    let length = exact.unwrap_or_else(|| self.domain(length));
                    Domain::Lists(Box::new(self.domain(element)), Box::new(length))
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    /// The value of literals, constants and their sums and products.
    pub fn number(&mut self, expr: &Expr) -> Option<f64> {
        match (bare(expr), self.own_item(bare(expr))) {
            (_, Some((id, Item::Const(constant)))) => {
                self.in_module(id.module, |this| this.number(&constant.expr))?
            }
            (Expr::Binary(both), _) => {
                let (left, right) = (self.number(&both.left)?, self.number(&both.right)?);
                match both.op {
                    BinOp::Add(_) => Some(left + right),
                    BinOp::Sub(_) => Some(left - right),
                    BinOp::Mul(_) => Some(left * right),
                    _ => None,
                }
            }
            (other, _) => literal(other),
        }
    }
}
