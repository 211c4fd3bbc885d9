//! Pieces of Rust as text: their tokens, comments and indentation.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};

use super::marks;
use crate::source::Edit;

/// The tokens of `text` in order, a bracket counting as one. `None` if brackets do not match.
pub fn tokens(text: &str) -> Option<Vec<Range<usize>>> {
    fn collect(stream: TokenStream, ranges: &mut Vec<Range<usize>>) {
        for token in stream {
            if let TokenTree::Group(group) = token {
                ranges.push(group.span_open().byte_range());
                collect(group.stream(), ranges);
                ranges.push(group.span_close().byte_range());
            } else {
                ranges.push(token.span().byte_range());
            }
        }
    }
    let mut ranges = Vec::new();
    collect(text.parse().ok()?, &mut ranges);
    // A doc comment lexes as several tokens on top of each other; the first covers it.
    let mut end = 0;
    ranges.retain(|range| {
        range.start >= end && {
            end = range.end;
            true
        }
    });
    Some(ranges)
}

pub fn words(text: &str) -> Vec<&str> {
    tokens(text).unwrap_or_default().into_iter().map(|range| &text[range]).collect()
}

pub fn mentions(text: &str, name: &str) -> bool {
    text.contains(name) && words(text).contains(&name)
}

/// The words of `text` that may need an import, which are those that do not follow `::`.
pub fn unqualified(text: &str) -> Vec<&str> {
    let words = words(text);
    let is_first = |&at: &usize| at < 2 || words[at - 2..at] != [":", ":"];
    (0..words.len()).filter(is_first).map(|at| words[at]).collect()
}

/// The comments between the tokens of `text`, a line at a time.
pub fn comments(text: &str) -> Vec<&str> {
    let Some(tokens) = tokens(text) else { return Vec::new() };
    let starts = std::iter::once(0).chain(tokens.iter().map(|token| token.end));
    let ends = tokens.iter().map(|token| token.start).chain([text.len()]);
    let lines = starts.zip(ends).flat_map(|(start, end)| text[start..end].lines());
    lines.map(str::trim).filter(|line| !line.is_empty()).collect()
}

/// `new`, with those comments of `old` that it lacks placed above it.
pub fn with_comments(old: &str, new: &str, indent: &str) -> String {
    if !old.contains("//") && !old.contains("/*") {
        return new.to_owned();
    }
    let lost = comments(old).into_iter().filter(|comment| !new.contains(comment));
    lost.map(|comment| format!("{comment}\n{indent}")).chain([new.to_owned()]).collect()
}

/// `text`, which starts at `offset` of its file, after `edits`. `None` if two overlap.
pub fn apply(text: &str, offset: usize, mut edits: Vec<Edit>) -> Option<String> {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let mut result = String::new();
    let mut done = 0;
    for edit in edits {
        result += text.get(done..edit.range.start.checked_sub(offset)?)?;
        result += &edit.text;
        done = edit.range.end - offset;
    }
    Some(result + text.get(done..)?)
}

/// Moves every line but the first from one indentation to another. String literals stay as they are.
pub fn reindent(text: &str, from: &str, to: &str) -> String {
    let tokens = tokens(text).unwrap_or_default();
    let edits = text.match_indices('\n').filter_map(|(at, _)| {
        let start = at + 1;
        let before = tokens.partition_point(|token| token.start < start).checked_sub(1);
        let is_in_token = before.is_some_and(|index| tokens[index].end > start);
        let is_blank = text[start..].starts_with(['\r', '\n']);
        let moves = !is_in_token && !is_blank && text[start..].starts_with(from);
        moves.then(|| Edit::replace(start..start + from.len(), to))
    });
    apply(text, 0, edits.collect()).expect("there is one edit for each line")
}

/// One level of indentation: a tab if `file` is indented with tabs, and otherwise four spaces.
pub fn step(file: &str) -> &'static str {
    if file.contains("\n\t") { "\t" } else { "    " }
}

/// `(a, b)`, or one item to a line if that would be too long. Other text takes up `used` columns of
/// the same line.
pub fn list(items: &[String], used: usize, indent: &str, step: &str) -> String {
    let line = items.join(", ");
    // The marks and most `hypo::` prefixes will be removed, so they take no room.
    let width = marks::removed(&line).replace("hypo::", "").chars().count();
    if !line.contains('\n') && indent.len() + used + width <= 98 {
        return format!("({line})");
    }
    let lines: String = items.iter().map(|item| format!("{indent}{step}{item},\n")).collect();
    format!("(\n{lines}{indent})")
}

/// A tuple of several items, or the one item.
pub fn group(items: &[String]) -> String {
    if let [only] = items { only.clone() } else { format!("({})", items.join(", ")) }
}

/// The range with its whole lines, if nothing else stands on them.
pub fn whole_lines(text: &str, range: Range<usize>) -> Range<usize> {
    let before = text[..range.start].trim_end_matches([' ', '\t']);
    let after = text[range.end..].trim_start_matches([' ', '\t', '\r']);
    let starts_line = before.is_empty() || before.ends_with(['\n', '\u{feff}']);
    match after.strip_prefix('\n') {
        Some(rest) if starts_line => before.len()..text.len() - rest.len(),
        _ => range,
    }
}

/// The start of the comments that stand directly above the item at `offset`.
pub fn above_comments(text: &str, mut offset: usize) -> usize {
    loop {
        let Some(before) = text[..offset].trim_end_matches([' ', '\t']).strip_suffix('\n') else {
            return offset;
        };
        let line = before
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .trim_start_matches([' ', '\t', '\u{feff}']);
        if !line.starts_with("//") || line.starts_with("//!") {
            return offset;
        }
        offset = before.len() - line.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_not_found_in_strings_or_docs() {
        let text = "/// doc é\nf(\"// no\", // yes\n /* also */ 1) // last";
        assert_eq!(comments(text), ["// yes", "/* also */", "// last"]);
    }

    #[test]
    fn reindenting_leaves_string_literals() {
        let text = "{\n    /// é\n    f(\"a\n    b\");\n\n    }";
        assert_eq!(reindent(text, "    ", ""), "{\n/// é\nf(\"a\n    b\");\n\n}");
    }
}
