//! The attribute that pins an example.

use crate::choice::buffer::Buffer;
use crate::config::{Property, Shape};
use crate::draw::data::Shown;
use crate::output::sections;

/// Below rustc's default `recursion_limit`, which nested `vec!` calls count against.
const DEEPEST_LITERAL: usize = 120;

/// The most characters of the values in a comment.
const LONGEST_COMMENT: usize = 200;

/// `#[example(..)]` if the arguments can be written and are all there is, else the buffer.
pub(crate) fn attribute(property: &Property, shown: &Shown, buffer: &Buffer) -> String {
    let types = property.identity.types;
    let comma = if types.is_empty() { "" } else { ", " };
    // Only a buffer can hold the memory limit that an example needs in order to fail.
    match values(property, shown).filter(|_| sections::memory_limit(buffer).is_none()) {
        Some(values) => format!("#[example({types}{comma}{values})]"),
        None => format!("#[example_buffer({types}{comma}\"{}\")]", buffer.to_text()),
    }
}

/// The [`attribute`], with the values in a comment if it is a buffer.
pub(crate) fn line(property: &Property, shown: &Shown, buffer: &Buffer) -> String {
    let (attribute, comment) = (attribute(property, shown, buffer), comment(property, shown));
    let has_comment = attribute.starts_with("#[example_buffer") && !comment.is_empty();
    if has_comment { format!("{attribute} // {comment}") } else { attribute }
}

/// The start of an example's values, as text that is safe in a line comment.
pub(crate) fn comment(property: &Property, shown: &Shown) -> String {
    let text = super::values::text(property, shown).replace(";\n", "; ").replace('\n', ", ");
    let mut comment = String::new();
    for c in text.chars().take(LONGEST_COMMENT) {
        match c {
            '"' | '\'' | '\\' => comment.push(c),
            // rustc refuses a comment with characters that reorder text.
            _ => comment.extend(c.escape_debug()),
        }
    }
    comment.extend(text.chars().nth(LONGEST_COMMENT).map(|_| '…'));
    comment
}

fn values(property: &Property, shown: &Shown) -> Option<String> {
    let names = property.arguments;
    if property.shape != Shape::Plain || names.is_empty() || shown.arguments.len() != names.len() {
        return None;
    }
    let by_name = names.iter().all(|name| is_name(name));
    let values = names.iter().zip(&shown.arguments).map(|(name, argument)| {
        let literal = argument.literal.as_ref().filter(|text| depth(text) <= DEEPEST_LITERAL)?;
        Some(if by_name { format!("{name} = {literal}") } else { literal.clone() })
    });
    Some(values.collect::<Option<Vec<_>>>()?.join(", "))
}

/// Whether a parameter's pattern is a plain name.
fn is_name(pattern: &str) -> bool {
    let name = pattern.strip_prefix("r#").unwrap_or(pattern);
    name != "_" && name.chars().all(|c| c == '_' || c.is_alphanumeric())
}

/// How deeply the brackets of an expression nest.
fn depth(expression: &str) -> usize {
    let (mut depth, mut deepest, mut quote) = (0_usize, 0, None);
    let mut chars = expression.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(_), '\\') => drop(chars.next()),
            (Some(open), _) if open == c => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

#[cfg(test)]
mod tests {
    #[test]
    fn brackets_in_text_do_not_nest() {
        assert_eq!(super::depth(r#"vec![("((\"((", '('), ("", '"')]"#), 2);
    }
}
