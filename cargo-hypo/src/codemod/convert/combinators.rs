//! The methods of proptest's `Strategy`.

use syn::visit::Visit;
use syn::{Expr, ExprMethodCall};

use super::rewriter::{Returns, Rewriter};
use crate::codemod::library::Library;

impl Rewriter<'_> {
    pub fn combinator(&mut self, call: &ExprMethodCall) -> bool {
        let method = call.method.to_string();
        let arguments: Vec<_> = call.args.iter().collect();
        let receiver = self.range(&call.receiver);
        let (name, end) = (self.range(&call.method).start, self.range(call).end);
        match (method.as_str(), &arguments[..]) {
            ("unwrap" | "expect", _) => return self.unwrapped_regex(call).is_some(),
            // Futures and streams have a `boxed` too, so the method alone does not show a strategy.
            ("boxed", []) if !self.findings.libraries.contains(&Library::Proptest) => return false,
            ("boxed" | "sboxed", []) => self.replace(&call.method, "boxed"),
            ("prop_map", [f]) => {
                self.replace(&call.method, "map");
                self.visit_expr(f);
            }
            ("prop_filter" | "prop_filter_map", [_, f]) => {
                let open = format!("{}(", method.trim_start_matches("prop_"));
                self.replace_range(name..self.range(f).start, open);
                self.visit_expr(f);
            }
            ("prop_flat_map" | "prop_ind_flat_map", [f]) => {
                self.replace(&call.method, "flat_map");
                self.maker(f);
            }
            ("prop_map_into", []) => {
                let to = call.turbofish.as_ref().map_or("", |types| self.original(types));
                self.replace_range(name..end, format!("map(Into{to}::into)"));
            }
            ("prop_shuffle", []) => {
                self.replace_range(name..end, "flat_map(hypo::st::permutations)")
            }
            ("no_shrink", []) => {
                self.changes("values under `no_shrink` are now shrunk");
                self.replace_range(receiver.end..end, "");
            }
            ("prop_union", [other]) => {
                let (first, other) = (self.strategy(&call.receiver), self.strategy(other));
                self.uses(Library::Proptest);
                self.replace(call, format!("hypo::st::one_of![{first}, {other}]"));
                return true;
            }
            ("prop_recursive", [depth, _, _, extend]) => {
                self.uses(Library::Proptest);
                self.changes("`prop_recursive` keeps its depth, and hypo chooses the size");
                self.wrap(&call.receiver, ["hypo::st::recursive(", ""], |this| {
                    this.as_strategy(&call.receiver, false)
                });
                self.replace_range(receiver.end..self.range(extend).start, ", ");
                self.maker(extend);
                let depth = self.widened(depth, "usize");
                self.insert(end, format!(".max_depth({depth})"));
                return true;
            }
            ("prop_perturb" | "prop_ind_flat_map2" | "new_tree", [_]) => {
                self.uses(Library::Proptest);
                self.refuse(&call.method, format!("`{method}` has no counterpart in hypo"));
                return false;
            }
            _ => return false,
        }
        self.uses(Library::Proptest);
        self.findings.calls_methods |= method != "no_shrink";
        self.as_strategy(&call.receiver, true);
        true
    }

    /// A `u32` of proptest's as a wider integer.
    pub fn widened(&mut self, number: &Expr, ty: &str) -> String {
        match number {
            Expr::Lit(_) => {
                self.original(number).trim_end_matches("u32").trim_end_matches('_').to_owned()
            }
            Expr::Path(_) | Expr::Call(_) | Expr::MethodCall(_) => {
                format!("{} as {ty}", self.expr(number))
            }
            _ => format!("({}) as {ty}", self.expr(number)),
        }
    }

    /// Converts a closure or a path that returns a strategy, such as the argument of
    /// `prop_flat_map`.
    fn maker(&mut self, function: &Expr) {
        if self.is_foreign_function(function) {
            self.refuse(function, "this strategy is made by code that is not converted");
        }
        let Expr::Closure(closure) = function else { return self.visit_expr(function) };
        closure.inputs.iter().for_each(|input| self.visit_pat(input));
        self.visit_return_type(&closure.output);
        self.returning(Returns::Strategy, |this| this.as_strategy(&closure.body, false));
    }

    /// `string_regex(p).unwrap()` and `bytes_regex(p).unwrap()`.
    fn unwrapped_regex(&mut self, unwrap: &ExprMethodCall) -> Option<()> {
        let Expr::Call(call) = &*unwrap.receiver else { return None };
        let function = match self.value_name(&call.func)?.as_str() {
            "string::string_regex" => "from_regex",
            "string::bytes_regex" => "bytes_from_regex",
            _ => return None,
        };
        let regex = self.regex(function, call.args.first()?);
        self.replace(unwrap, regex);
        Some(())
    }
}
