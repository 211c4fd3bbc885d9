//! Strategies for text, floats and weighted choices, written to give the same values as proptest's.

use regex_syntax::ast::{self, Ast, RepetitionKind, RepetitionRange};
use syn::{Expr, ExprRange, Item, Lit, Type};

use super::rewriter::Rewriter;
use super::syntax::bare;
use crate::codemod::text;
use crate::source::Edit;
use crate::tree::{self, Namespace};

/// The most that proptest repeats for `*` and `+`.
const MOST_REPETITIONS: u32 = 32;

/// A probability becomes two weights that add up to this, or to a divisor of it.
const WHOLE: u32 = 1_000_000;

impl Rewriter<'_> {
    /// Whether the expression is a string, which as a strategy is a regular expression.
    pub fn is_pattern(&self, expr: &Expr) -> bool {
        let is_text = |ty: &Type| matches!(ty, Type::Reference(to) if matches!(&*to.elem, Type::Path(p) if p.path.is_ident("str")));
        match (expr, self.own_item(expr)) {
            (_, Some((_, Item::Const(item)))) => is_text(&item.ty),
            (_, Some((_, Item::Static(item)))) => is_text(&item.ty),
            (Expr::Macro(call), _) => call.mac.path.is_ident("concat"),
            _ => tree::string(expr).is_some(),
        }
    }

    /// The value of a string literal, or of a constant that is one.
    pub fn pattern_text(&self, expr: &Expr) -> Option<String> {
        match self.own_item(expr) {
            Some((_, Item::Const(item))) => tree::string(&item.expr),
            Some((_, Item::Static(item))) => tree::string(&item.expr),
            _ => tree::string(expr),
        }
    }

    /// A call of `function`, which is `from_regex` or `bytes_from_regex`.
    pub fn regex(&mut self, function: &str, pattern: &Expr) -> String {
        let old = self.pattern_text(pattern);
        let argument = match old.as_deref().and_then(bounded) {
            Some(new) if Some(&new) == old.as_ref() => self.expr(pattern),
            Some(new) if matches!(pattern, Expr::Lit(_)) => string_literal(&new),
            _ => {
                self.is_inexact(
                    pattern,
                    "`*` and `+` may repeat more often than proptest's 32 times",
                );
                self.expr(pattern)
            }
        };
        format!("hypo::st::{function}({argument})")
    }

    /// A range of floats with an open end, where proptest stops short of infinity.
    pub fn open_float_range(&mut self, range: &ExprRange) -> Option<String> {
        let ((Some(end), None) | (None, Some(end))) = (&range.start, &range.end) else {
            return None;
        };
        let ty = match self.type_of(end).or_else(|| self.declared_type(end)) {
            Some(ty) if ty.starts_with('f') => format!("::<{ty}>"),
            None if is_float_literal(end) => String::new(),
            None if self.number(end).is_none() => {
                self.is_inexact(range, "if this is a range of floats, it now has infinity");
                return None;
            }
            _ => return None,
        };
        Some(format!(
            "hypo::st::floats{ty}().range({}).allow_infinity(false)",
            self.original(range)
        ))
    }

    /// `bool::ANY`, `num::u8::ANY`, and classes of floats such as `f64::NORMAL | f64::ZERO`.
    pub fn constant(&mut self, expr: &Expr) -> Option<String> {
        let mut names = Vec::new();
        self.flags(expr, &mut names)?;
        let module = names[0].rsplit_once("::")?.0;
        let has = |flag: &str| names.iter().any(|name| name.rsplit("::").next() == Some(flag));
        let ty = match module {
            "bool" if has("ANY") => return Some("hypo::st::booleans()".to_owned()),
            _ => module.strip_prefix("num::").filter(|_| !has("SIGNALING_NAN"))?,
        };
        if has("ANY") {
            let kind = if ty.starts_with('f') { "floats" } else { "integers" };
            return Some(format!("hypo::st::{kind}::<{ty}>()"));
        }
        if ["POSITIVE", "NEGATIVE", "NORMAL", "ZERO"].into_iter().all(has) {
            let options =
                [("QUIET_NAN", "nan"), ("INFINITE", "infinity"), ("SUBNORMAL", "subnormal")];
            let off = options.iter().filter(|(flag, _)| !has(flag));
            let off: String = off.map(|(_, option)| format!(".allow_{option}(false)")).collect();
            return Some(format!("hypo::st::floats::<{ty}>(){off}"));
        }
        let classes = [
            ("ZERO", format!("hypo::st::just(0.0{ty})")),
            ("NORMAL", format!("hypo::st::of({ty}::MIN_POSITIVE..={ty}::MAX)")),
            ("SUBNORMAL", format!("hypo::st::of({ty}::from_bits(1)..{ty}::MIN_POSITIVE)")),
            ("INFINITE", format!("hypo::st::just({ty}::INFINITY)")),
            ("QUIET_NAN", format!("hypo::st::just({ty}::NAN)")),
        ];
        let chosen: Vec<_> =
            classes.iter().filter(|(flag, _)| has(flag)).map(|(_, s)| &**s).collect();
        // With no class proptest gives normal numbers, and with no sign positive ones.
        let positive = match chosen[..] {
            [] => classes[1].1.clone(),
            [only] => only.to_owned(),
            _ => format!("hypo::st::one_of![{}]", chosen.join(", ")),
        };
        self.findings.calls_methods |= has("NEGATIVE");
        Some(match (has("POSITIVE"), has("NEGATIVE")) {
            (true, true) => {
                format!(
                    "({positive}, hypo::st::booleans()).map(|(x, minus)| if minus {{ -x }} else {{ x }})"
                )
            }
            (false, true) => format!("{positive}.map(|x| -x)"),
            (_, false) => positive,
        })
    }

    pub fn flags(&mut self, expr: &Expr, names: &mut Vec<String>) -> Option<()> {
        match bare(expr) {
            Expr::Binary(both) if matches!(both.op, syn::BinOp::BitOr(_)) => {
                self.flags(&both.left, names)?;
                self.flags(&both.right, names)
            }
            Expr::Path(path) if tree::last(&path.path).starts_with(char::is_uppercase) => {
                self.name(&path.path, Namespace::Value).map(|name| names.push(name))
            }
            _ => None,
        }
    }

    /// The weights of "yes" and "no" for a probability of "yes".
    pub fn weights(&mut self, probability: &Expr) -> (String, String) {
        let Some(share) = self.number(probability).filter(|_| matches!(probability, Expr::Lit(_)))
        else {
            let share = format!("f64::from({})", self.expr(probability));
            return (format!("({share} * 1e6) as u32"), format!("((1.0 - {share}) * 1e6) as u32"));
        };
        // Rounding must not make a rare outcome impossible.
        let (least, most) = (u32::from(share > 0.0), WHOLE - u32::from(share < 1.0));
        let yes = ((share * f64::from(WHOLE)).round() as u32).clamp(least, most);
        let (mut divisor, mut rest) = (WHOLE, yes);
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        ((yes / divisor).to_string(), ((WHOLE - yes) / divisor).to_string())
    }

    pub fn weighted_bool(&mut self, probability: &Expr) -> String {
        let (yes, no) = self.weights(probability);
        format!("hypo::st::one_of![{no} => hypo::st::just(false), {yes} => hypo::st::just(true)]")
    }
}

fn is_float_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Unary(negated) => is_float_literal(&negated.expr),
        Expr::Lit(literal) => matches!(literal.lit, Lit::Float(_)),
        _ => false,
    }
}

/// The pattern with proptest's limits written out. `None` if it does not parse.
pub fn bounded(pattern: &str) -> Option<String> {
    let (parsed, mut edits) = (ast::parse::Parser::new().parse(pattern).ok()?, Vec::new());
    let mut pending = vec![&parsed];
    while let Some(node) = pending.pop() {
        match node {
            Ast::Repetition(repetition) => {
                pending.push(&repetition.ast);
                let least = match repetition.op.kind {
                    RepetitionKind::ZeroOrMore => 0,
                    RepetitionKind::OneOrMore => 1,
                    RepetitionKind::Range(RepetitionRange::AtLeast(least)) => least,
                    _ => continue,
                };
                let most = if least < 2 { MOST_REPETITIONS } else { least.checked_mul(2)? - 1 };
                let range = repetition.op.span.start.offset..repetition.op.span.end.offset;
                edits.push(Edit::replace(range, format!("{{{least},{most}}}")));
            }
            Ast::Group(group) => pending.push(&group.ast),
            Ast::Alternation(all) => pending.extend(&all.asts),
            Ast::Concat(all) => pending.extend(&all.asts),
            _ => {}
        }
    }
    text::apply(pattern, 0, edits)
}

fn string_literal(text: &str) -> String {
    let reads_raw = text.contains('\\') && text.chars().all(|c| c.is_ascii_graphic() && c != '"');
    if reads_raw { format!("r\"{text}\"") } else { format!("{text:?}") }
}
