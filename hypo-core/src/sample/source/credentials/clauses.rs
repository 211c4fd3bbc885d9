//! Which tokens stand beside a name: those that it is given, compared with or matched against.

use std::ops::Range;

use crate::sample::source::lexer::{Kind, closing};
use crate::sample::source::modules::Code;

/// How many tokens before a name are looked at.
const LOOK_BACK: usize = 64;

/// The tokens of the clause around the name at `at`. `brackets` are those that are open there.
///
/// In `user == "root" && password == "two words"`, the clause of `password` has only the second
/// string.
pub(super) fn around(code: &Code, at: usize, brackets: &[u8]) -> Range<usize> {
    let start = start(code, at);
    let before = |words: &[&[u8]]| (start..at).any(|index| words.contains(&code.text(index)));
    let owns_block = matches!(code.text(at.wrapping_sub(1)), b"fn" | b"mod")
        || (code.tokens[at].first.is_ascii_uppercase() && code.text(at + 1) == b"{");
    let is_condition = before(&[b"if", b"while"]);
    let statement = (at.saturating_sub(LOOK_BACK)..at).rev().map(|index| code.text(index));
    let is_matched =
        statement.take_while(|text| !matches!(*text, b"{" | b"}" | b";")).any(|t| t == b"match");
    let enters_block = is_matched || (owns_block && !is_condition);
    let is_compared = before(&[b"==", b"!=", b"eq", b"contains", b"ct_eq", b"starts_with"]);
    // The first argument of `assert_eq!("two words", password)`.
    let is_second = start >= 4
        && (code.text(start - 1), code.text(start - 3)) == (b",", b"(")
        && (code.text(start - 4) == b"!" || code.text(start - 4).ends_with(b"eq"));
    let first = match (is_second, is_compared) {
        (true, _) => start - 2,
        (_, true) => start,
        _ => at,
    };
    first..end(code, at, brackets, enters_block, is_condition)
}

fn start(code: &Code, at: usize) -> usize {
    let (mut start, mut depth) = (at, 0);
    while start > 0 && at - start < LOOK_BACK {
        let token = code.tokens[start - 1];
        match token.kind {
            Kind::Open | Kind::Close if depth == 0 && matches!(token.first, b'{' | b'}') => break,
            Kind::Close => depth += 1,
            Kind::Open if depth > 0 => depth -= 1,
            Kind::Sign if depth == 0 => {
                if matches!(code.text(start - 1), b";" | b"," | b"&&" | b"||" | b"=>") {
                    break;
                }
            }
            _ => {}
        }
        start -= 1;
    }
    start
}

fn end(code: &Code, at: usize, brackets: &[u8], mut enters: bool, is_condition: bool) -> usize {
    let (tokens, mut end, mut depth) = (&code.tokens, at + 1, brackets.len());
    while end < tokens.len() {
        match code.text(end) {
            b"(" | b"[" => end = closing(tokens, end),
            b"{" if enters => {
                end = closing(tokens, end);
                if code.text(end + 1) != b"else" {
                    break;
                }
            }
            b")" | b"]" => depth = depth.saturating_sub(1),
            b"=" => enters |= !is_condition,
            // The arguments of a call belong together, as in `set_var("PASSWORD", "two words")`.
            b"," if depth > 0 && brackets[depth - 1] == b'(' => {}
            // A map's entry, `"password" => "two words"`.
            b"=>" if end == at + 1 && tokens[at].kind == Kind::Quoted => {}
            // The alternatives of `matches!(password, "a" | "b")`, or a closure's bars.
            b"|" | b"||" if depth > 0 && brackets[depth - 1] == b'(' => {}
            b"{" | b"}" | b";" | b"," | b"&&" | b"||" | b"|" | b"=>" => break,
            _ => {}
        }
        end += 1;
    }
    end.min(tokens.len())
}
