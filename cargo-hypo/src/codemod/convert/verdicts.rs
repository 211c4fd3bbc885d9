//! The values that functions give. A property that returned `bool` or `TestResult` now asserts.

use syn::visit::Visit;
use syn::{BinOp, Block, Expr, ExprBinary, ExprIf, ReturnType, Stmt, Type};

use super::rewriter::{Returns, Rewriter};
use super::syntax::{Exits, bare, tail};
use crate::codemod::text;
use crate::tree;

const FAIL: &str = "panic!(\"the property does not hold\")";

impl Rewriter<'_> {
    /// How a property with this return type tells its verdict.
    pub fn verdict(&mut self, output: &ReturnType) -> Returns {
        let ReturnType::Type(_, ty) = output else { return Returns::Other };
        let value = success_type(output).unwrap_or(ty);
        match (self.original(value), success_type(output)) {
            ("bool", None) => Returns::Bool,
            ("bool", Some(_)) => Returns::ResultOfBool,
            ("()", _) => Returns::Other,
            (name, _) => {
                // Its verdict would be dropped, and the test would always pass.
                if self.type_name(value).as_deref() != Some("TestResult") {
                    self.refuse(
                        value,
                        format!("this tool cannot tell when a `{name}` is a failure"),
                    );
                }
                Returns::Other
            }
        }
    }

    /// Converts the body of a test that returns a `Result`. If that is always `Ok(())`, the test
    /// loses its return type.
    pub fn result_body(&mut self, output: &ReturnType, body: &Block) {
        if self.only_passes(body) {
            self.drop_output(output);
            return self.without_ok(body);
        }
        self.visit_return_type(output);
        self.body(body, Returns::Other);
    }

    /// Whether a block ends in `Ok(())`, and gives nothing else.
    pub fn only_passes(&self, body: &Block) -> bool {
        tail(body).is_some_and(|last| self.original(last) == "Ok(())") && !self.needs_result(body)
    }

    /// Converts a block that only passes to one without the `Ok(())`.
    pub fn without_ok(&mut self, body: &Block) {
        self.body(body, Returns::Nothing);
        tail(body).into_iter().for_each(|ok| self.nothing(ok));
    }

    /// Whether a body has a `?`, or returns something other than `Ok(())`.
    pub fn needs_result(&self, body: &Block) -> bool {
        let mut exits = Exits::default();
        exits.visit_block(body);
        let is_plain = |exit: &&syn::ExprReturn| {
            exit.expr.as_ref().is_none_or(|value| self.original(value) == "Ok(())")
        };
        exits.has_try || !exits.returns.iter().all(is_plain)
    }

    pub fn verdict_body(&mut self, output: &ReturnType, body: &Block) {
        let returns = self.verdict(output);
        match (returns, output, success_type(output)) {
            (Returns::Bool, ..) => self.drop_output(output),
            (Returns::ResultOfBool, _, Some(success)) => self.replace(success, "()"),
            (_, ReturnType::Type(_, ty), _) if self.original(ty) == "()" => {
                self.drop_output(output)
            }
            _ => self.visit_return_type(output),
        }
        self.body(body, returns);
    }

    pub fn exit(&mut self, exit: &syn::ExprReturn) {
        let Some(value) = &exit.expr else { return };
        match (self.returns, self.original(value)) {
            (Returns::Nothing, "Ok(())") | (Returns::Bool, "true") => self.replace(exit, "return"),
            (Returns::Bool, "false") => self.replace(exit, FAIL),
            _ => match self.result_name(value).as_deref() {
                Some("passed") => self.replace(exit, "return"),
                Some("failed" | "error") => {
                    let panic = self.expr(value);
                    self.replace(exit, panic);
                }
                _ => self.value(value, self.returns),
            },
        }
    }

    /// Converts an expression that gives the function's value, through its branches.
    pub fn value(&mut self, expr: &Expr, returns: Returns) {
        match (expr, returns) {
            (_, Returns::Other | Returns::Nothing) | (Expr::Return(_), _) => self.visit_expr(expr),
            (Expr::Block(block), _) if block.label.is_none() => {
                self.statements(&block.block.stmts, returns)
            }
            (Expr::Unsafe(block), _) => self.statements(&block.block.stmts, returns),
            (Expr::If(branch), _) => {
                self.visit_expr(&branch.cond);
                self.statements(&branch.then_branch.stmts, returns);
                branch.else_branch.iter().for_each(|(_, other)| self.value(other, returns));
            }
            (Expr::Match(choice), _) => {
                self.visit_expr(&choice.expr);
                for arm in &choice.arms {
                    self.visit_pat(&arm.pat);
                    self.value(&arm.body, returns);
                }
            }
            (Expr::Block(_), Returns::Strategy) => self.visit_expr(expr),
            (_, Returns::Strategy) => self.as_strategy(expr, true),
            (Expr::Macro(call), _)
                if ["panic", "unreachable", "todo", "unimplemented"]
                    .contains(&&*tree::last(&call.mac.path)) =>
            {
                self.visit_expr(expr);
            }
            (_, Returns::Bool) => self.assert(expr, expr),
            (Expr::Call(call), _) if self.original(&call.func) == "Err" => self.visit_expr(expr),
            (Expr::Call(call), _) if self.original(&call.func) == "Ok" => match call.args.first() {
                Some(holds @ Expr::Binary(_)) if self.tails.contains(&self.range(expr)) => {
                    let (assertions, indent) = (self.assertions(holds), self.indent(expr));
                    self.replace(expr, format!("{assertions}\n{indent}Ok(())"));
                }
                verdict => verdict.into_iter().for_each(|one| self.value(one, Returns::Bool)),
            },
            _ => self
                .wrap(expr, ["(", ").map(|holds| assert!(holds))"], |this| this.visit_expr(expr)),
        }
    }

    /// Replaces `verdict` by an assertion of `condition`, which is all or part of it.
    fn assert(&mut self, verdict: &Expr, condition: &Expr) {
        let new = match self.original(condition) {
            "true" => return self.nothing(verdict),
            _ if self.tails.contains(&self.range(verdict)) => self.assertions(condition),
            _ => self.assertion(condition),
        };
        self.replace(verdict, new);
    }

    /// Statements that assert `condition`. `a == b && c == d` gets one for each comparison.
    fn assertions(&mut self, condition: &Expr) -> String {
        let is_equality = |side: &Expr| matches!(bare(side), Expr::Binary(pair) if matches!(pair.op, BinOp::Eq(_)));
        match bare(condition) {
            Expr::Binary(ExprBinary { left, op: BinOp::And(_), right, .. })
                if is_equality(left) || is_equality(right) =>
            {
                let indent = self.indent(condition);
                format!("{}\n{indent}{}", self.assertions(left), self.assertions(right))
            }
            _ => self.assertion(condition) + ";",
        }
    }

    fn assertion(&mut self, condition: &Expr) -> String {
        if self.original(condition) == "false" {
            return FAIL.to_owned();
        }
        self.comparison(condition)
            .unwrap_or_else(|| format!("assert!({})", self.expr(bare(condition))))
    }

    /// `assert_eq!` for `a == b` and `assert_ne!` for `a != b`, whose messages show both sides.
    pub fn comparison(&mut self, condition: &Expr) -> Option<String> {
        let Expr::Binary(pair) = bare(condition) else { return None };
        let name = match pair.op {
            // The types of a macro's arguments may differ in each call, and need not be `Debug`.
            _ if self.style.is_literal || self.in_definition => return None,
            BinOp::Eq(_) => "assert_eq",
            BinOp::Ne(_) => "assert_ne",
            _ => return None,
        };
        self.findings.is_tidied = true;
        Some(format!("{name}!({}, {})", self.expr(bare(&pair.left)), self.expr(bare(&pair.right))))
    }

    /// Converts a call such as `TestResult::discard()`, and tells whether `expr` is one.
    pub fn test_result(&mut self, expr: &Expr) -> bool {
        let (Some(name), Expr::Call(call)) = (self.result_name(expr), expr) else { return false };
        match (name.as_str(), call.args.first()) {
            ("passed", None) => self.nothing(expr),
            ("failed", None) => self.replace(expr, FAIL),
            ("discard", None) => self.replace(expr, "hypo::assume(false)"),
            ("from_bool" | "from", Some(holds)) => self.assert(expr, holds),
            ("error", Some(message)) => {
                let message = self.expr(message);
                self.replace(expr, format!("panic!(\"{{}}\", {message})"));
            }
            ("must_fail", Some(action)) => {
                let action = format!("std::panic::AssertUnwindSafe({})", self.expr(action));
                self.replace(expr, format!("assert!(std::panic::catch_unwind({action}).is_err())"));
            }
            _ => return false,
        }
        true
    }

    /// Converts `if condition { return TestResult::discard(); }` to `assume(!condition);`.
    pub fn discard_guard(&mut self, guard: &ExprIf) -> bool {
        let [Stmt::Expr(Expr::Return(exit), _)] = &guard.then_branch.stmts[..] else {
            return false;
        };
        let discards = exit
            .expr
            .as_ref()
            .is_some_and(|value| self.result_name(value).as_deref() == Some("discard"));
        if !discards
            || guard.else_branch.is_some()
            || text::mentions(self.original(&guard.cond), "let")
        {
            return false;
        }
        let kept = match bare(&guard.cond) {
            Expr::Unary(not) if matches!(not.op, syn::UnOp::Not(_)) => self.expr(bare(&not.expr)),
            condition => self.negated(condition),
        };
        self.replace(guard, format!("hypo::assume({kept});"));
        true
    }

    /// The opposite of `condition`, in a form that may stand beside `&&`.
    fn negated(&mut self, condition: &Expr) -> String {
        match bare(condition) {
            Expr::Unary(not) if matches!(not.op, syn::UnOp::Not(_)) => self.expr(&not.expr),
            Expr::Binary(ExprBinary { left, op: BinOp::Or(_), right, .. }) => {
                format!("{} && {}", self.negated(left), self.negated(right))
            }
            Expr::Binary(pair) if matches!(pair.op, BinOp::Eq(_) | BinOp::Ne(_)) => {
                let opposite = if matches!(pair.op, BinOp::Eq(_)) { "!=" } else { "==" };
                format!("{} {opposite} {}", self.expr(&pair.left), self.expr(&pair.right))
            }
            simple @ (Expr::MethodCall(_) | Expr::Call(_) | Expr::Path(_)) => {
                format!("!{}", self.expr(simple))
            }
            condition => format!("!({})", self.expr(condition)),
        }
    }

    fn result_name(&mut self, expr: &Expr) -> Option<String> {
        let Expr::Call(call) = expr else { return None };
        self.value_name(&call.func)?.strip_prefix("TestResult::").map(str::to_owned)
    }

    /// Removes a `true` or a `TestResult::passed()` that ends a block. Elsewhere it becomes `()`.
    fn nothing(&mut self, expr: &Expr) {
        let range = self.range(expr);
        let before = self.source.text[..range.start].trim_end();
        if self.tails.contains(&range) {
            self.replace_range(before.len()..range.end, "");
        } else {
            self.replace(expr, "()");
        }
    }
}

/// The `T` of `-> Result<T, E>`.
fn success_type(output: &ReturnType) -> Option<&Type> {
    let ReturnType::Type(_, ty) = output else { return None };
    let Type::Path(path) = &**ty else { return None };
    tree::type_arguments(&path.path).first().copied().filter(|_| tree::last(&path.path) == "Result")
}
