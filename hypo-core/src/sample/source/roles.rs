//! Finds the literals among a file's tokens, and tells from their neighbours what each is for.

use super::lexer::{Kind, Lexeme};
use super::modules::Code;
use super::rank::{LiteralRole, Ranking, Usage};
use super::value::{self, Value};

/// Longer strings are prose or data, not keywords.
const LONGEST: usize = 128;

/// An open pair of brackets.
#[derive(Clone, Copy)]
struct Brackets {
    /// The index of the opening bracket.
    open: usize,
    /// The role of a literal inside that has none of its own.
    role: LiteralRole,
    /// The index of the table that its literals count toward.
    table: usize,
}

pub(super) fn collect(file: &Code, ranking: &mut Ranking) {
    let (tokens, distance) = (&file.tokens[..], file.distance);
    let mut group = Brackets { open: 0, role: LiteralRole::Other, table: ranking.new_table() };
    let mut outer: Vec<Brackets> = Vec::new();
    // The constant being defined, and how deep its definition stands.
    let mut constant: Option<(usize, usize)> = None;
    let (mut at, len) = (0, tokens.len());
    while at < len {
        let token = tokens[at];
        let mut add = |value, role, group: Brackets| {
            let constant = constant.map(|(name, _)| name);
            ranking.add(value, Usage { role, distance, constant, table: group.table });
        };
        match token.kind {
            Kind::Word => match token.first {
                b'A'..=b'Z' if file.is_constant_name(at) => {
                    if file.is_defined(at) {
                        constant = Some((ranking.constant(file.text(at)), outer.len()));
                    } else if file.role(at, at, group.role) == LiteralRole::Compared {
                        ranking.compare_constant(file.text(at));
                    }
                }
                _ => {}
            },
            Kind::Sign if token.first == b';' => {
                constant = constant.filter(|&(_, depth)| depth < outer.len());
            }
            Kind::Sign => {}
            Kind::Open => {
                outer.push(group);
                // Tuples and calls are the rows of the table around them.
                let starts_table = token.first != b'('
                    && (constant.is_none()
                        || tokens[at - 1].first == b'='
                        || tokens[at - 1].first == b'&');
                let table = if starts_table { ranking.new_table() } else { group.table };
                group = Brackets { open: at, role: file.role_inside(at, group.role), table };
            }
            Kind::Close => {
                let (open, inner) = (group.open, group);
                group = outer.pop().unwrap_or(group);
                if tokens[open].first == b'['
                    && at <= open + 65
                    && let Some(bytes) = value::byte_array(file, open)
                {
                    add(Value::Bytes(bytes), file.role(open, at, inner.role), group);
                }
                constant = constant.filter(|&(_, depth)| depth <= outer.len());
            }
            Kind::Number => {
                if let Some((value, first, last)) = file.number(at) {
                    let around = if group.role == LiteralRole::Message {
                        LiteralRole::Other
                    } else {
                        group.role
                    };
                    add(value, file.role(first, last, around), group);
                    at = last;
                }
            }
            Kind::Quoted => {
                let role = file.role(at, at, group.role);
                if role != LiteralRole::Message {
                    quoted_values(file.text(at)).into_iter().for_each(|v| add(v, role, group));
                }
            }
        }
        at += 1;
    }
}

fn quoted_values(text: &[u8]) -> Vec<Value> {
    let Some(bytes) = value::quoted(text, LONGEST) else { return Vec::new() };
    let mut values = match text {
        [b'b', b'\'', ..] => vec![Value::Integer(i128::from(bytes[0]))],
        [b'b', ..] => vec![Value::Bytes(bytes.clone())],
        _ => Vec::new(),
    };
    values.extend(String::from_utf8(bytes).map(Value::Text));
    values
}

impl Code {
    fn before(&self, index: usize, steps: usize) -> &[u8] {
        self.text(index.wrapping_sub(steps))
    }

    fn is_constant_name(&self, at: usize) -> bool {
        let Lexeme { start, end, .. } = self.tokens[at];
        let is_lower = |byte: u8| byte.is_ascii_lowercase();
        end - start > 1 && !is_lower(self.source[start + 1]) && !is_lower(self.source[end - 1])
    }

    fn is_defined(&self, at: usize) -> bool {
        matches!(self.before(at, 1), b"const" | b"static")
            && !matches!(self.before(at, 2), b"<" | b"," | b"*")
    }

    /// The number at `at` and the tokens that it spans, with a sign, factors and shifts worked in.
    fn number(&self, at: usize) -> Option<(Value, usize, usize)> {
        let after_operand = at >= 2
            && self.tokens[at - 2].kind != Kind::Sign
            && self.tokens[at - 2].kind != Kind::Open
            && !matches!(self.before(at, 2), b"return" | b"if" | b"in" | b"}");
        let negative = self.before(at, 1) == b"-" && !after_operand;
        let first = at - usize::from(negative);
        let mut value = match value::number(self.text(at))? {
            Value::Integer(value) => value,
            Value::Float(bits) => {
                return Some((Value::Float(bits | u64::from(negative) << 63), first, at));
            }
            _ => return None,
        };
        let mut last = at;
        while let Some(folded) = self.fold(value, last + 1) {
            (value, last) = (folded, last + 2);
        }
        Some((Value::Integer(if negative { value.wrapping_neg() } else { value }), first, last))
    }

    fn fold(&self, left: i128, operator: usize) -> Option<i128> {
        match self.text(operator) {
            b"*" => left.checked_mul(self.integer(operator + 1)?),
            b"<<" => {
                left.checked_mul(2_i128.checked_pow(self.integer(operator + 1)?.try_into().ok()?)?)
            }
            _ => None,
        }
    }

    fn integer(&self, at: usize) -> Option<i128> {
        match self.tokens.get(at).filter(|token| token.kind == Kind::Number) {
            Some(token) => match value::number(token.text(&self.source))? {
                Value::Integer(value) => Some(value),
                _ => None,
            },
            None => None,
        }
    }

    /// The role of the operand from `first` to `last`, in a group of the role `around`.
    fn role(&self, mut first: usize, last: usize, around: LiteralRole) -> LiteralRole {
        loop {
            match self.before(first, 1) {
                b"&" | b"*" => first -= 1,
                b"::" if first >= 2 => first -= 2,
                _ => break,
            }
        }
        let (before, after) = (self.before(first, 1), self.text(last + 1));
        let compares =
            |sign: &[u8]| matches!(sign, b"==" | b"!=" | b"<" | b">" | b"<=" | b">=" | b"..=");
        let is_searched = after == b"." && tests_its_argument(self.text(last + 2));
        if compares(before)
            || compares(after)
            || is_searched
            || matches!(after, b"=>" | b"|" | b"if")
        {
            LiteralRole::Compared
        } else {
            around
        }
    }

    /// The role of what stands in the brackets opened at `open`.
    fn role_inside(&self, open: usize, around: LiteralRole) -> LiteralRole {
        let callee = self.before(open, 1);
        match (self.tokens[open].first, callee) {
            (b'{', _) => LiteralRole::Other,
            (_, b"!") => match self.before(open, 2) {
                b"matches" | b"assert_ne" | b"debug_assert_ne" => LiteralRole::Compared,
                name if prints(name) => LiteralRole::Message,
                _ => around,
            },
            (_, b"expect" | b"debug_struct" | b"debug_tuple") => LiteralRole::Message,
            (_, b"==" | b"!=") => LiteralRole::Compared,
            _ if tests_its_argument(callee) => LiteralRole::Compared,
            // `x == Some(7)`, or a pattern such as `Some(7) =>` and `(7, _) =>`.
            _ if matches!(self.before(open, 2), b"==" | b"!=" | b"let")
                || self.is_pattern(open) =>
            {
                LiteralRole::Compared
            }
            _ => around,
        }
    }

    /// Whether the brackets opened at `open` close soon, before an arm's arrow or a search.
    fn is_pattern(&self, open: usize) -> bool {
        let (mut at, mut depth, mut has_literal) = (open, 0, false);
        while at < self.tokens.len() && at < open + 32 {
            match self.tokens[at].kind {
                Kind::Open => depth += 1,
                Kind::Close if depth == 1 => {
                    return has_literal
                        && self.role(at, at, LiteralRole::Other) == LiteralRole::Compared
                        && matches!(self.text(at + 1), b"=>" | b"|" | b"if" | b".");
                }
                Kind::Close => depth -= 1,
                Kind::Number | Kind::Quoted => has_literal = true,
                _ => {}
            }
            at += 1;
        }
        false
    }
}

/// Whether the strings in this macro are messages or paths, and no data.
#[rustfmt::skip]
pub(super) fn prints(name: &[u8]) -> bool {
    matches!(
        name,
        b"panic" | b"unreachable" | b"todo" | b"unimplemented" | b"assert" | b"debug_assert"
            | b"print" | b"println" | b"eprint" | b"eprintln" | b"bail" | b"anyhow" | b"ensure"
            | b"error" | b"warn" | b"info" | b"debug" | b"trace" | b"env" | b"cfg" | b"include"
            | b"include_str" | b"include_bytes" | b"compile_error"
    )
}

fn tests_its_argument(function: &[u8]) -> bool {
    matches!(
        function,
        b"contains"
            | b"contains_key"
            | b"starts_with"
            | b"ends_with"
            | b"strip_prefix"
            | b"strip_suffix"
            | b"eq"
            | b"ne"
            | b"cmp"
            | b"eq_ignore_ascii_case"
            | b"find"
            | b"rfind"
            | b"split"
            | b"split_once"
            | b"rsplit_once"
            | b"replace"
            | b"trim_start_matches"
            | b"trim_end_matches"
            | b"binary_search"
            | b"tag"
    )
}
