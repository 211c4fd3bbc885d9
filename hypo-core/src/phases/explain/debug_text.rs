//! Finds the part in which two `Debug` texts differ.

/// A field, element or entry of a value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Part<'a> {
    /// How it is reached from its parent, such as `.name`, `.0` or `[2]`. It is empty for the
    /// contents of a `Some`, `Ok` or `Err`.
    pub(super) accessor: String,
    pub(super) text: &'a str,
}

/// The path to the difference between two `Debug` texts: nested parts of `text`, from the outside
/// in, each of which holds all that differs in `other`.
pub(super) fn difference<'a>(mut text: &'a str, mut other: &str) -> Vec<Part<'a>> {
    let mut chain = Vec::new();
    while let (Some((name, parts)), Some((other_name, others))) = (split(text), split(other)) {
        let mut differing = parts.iter().zip(&others).filter(|(a, b)| a != b);
        let is_alike = name == other_name && parts.len() == others.len();
        match (differing.next(), differing.next()) {
            (Some((a, b)), None) if is_alike && a.accessor == b.accessor => {
                (text, other) = (a.text, b.text);
                chain.push(a.clone());
            }
            _ => break,
        }
    }
    chain
}

/// The name and the parts of a value that is written as `#[derive(Debug)]` and std write them.
fn split(text: &str) -> Option<(&str, Vec<Part<'_>>)> {
    let open = text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != ' ')?;
    let (name, inside) = (text[..open].trim_end(), &text[open..]);
    let bracket = inside.chars().next()?;
    let close = [('(', ')'), ('[', ']'), ('{', '}')].into_iter().find(|pair| pair.0 == bracket)?.1;
    let items = items(inside[1..].strip_suffix(close)?)?.into_iter().enumerate();
    let parts = items.map(|(index, item)| {
        let (accessor, text) = match (bracket, item.split_once(": ")) {
            ('{', Some((field, value))) if !name.is_empty() => (format!(".{field}"), value),
            ('{', Some((key, value))) if !key.contains(['(', '[', '{']) => {
                (format!("[{key}]"), value)
            }
            ('(', _) if ["Some", "Ok", "Err"].contains(&name) => (String::new(), item),
            ('(', _) => (format!(".{index}"), item),
            _ => (format!("[{index}]"), item),
        };
        Part { accessor, text }
    });
    Some((name, parts.collect()))
}

/// Splits at the commas that are outside brackets and quotes.
fn items(list: &str) -> Option<Vec<&str>> {
    let (mut items, mut start, mut depth, mut quote) = (Vec::new(), 0, 0_usize, None);
    let mut chars = list.char_indices();
    while let Some((at, c)) = chars.next() {
        match (quote, c) {
            (Some(_), '\\') => drop(chars.next()),
            (Some(open), _) if open == c => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.checked_sub(1)?,
            (None, ',') if depth == 0 => {
                items.push(list[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    items.push(list[start..].trim());
    Some(items)
}

#[cfg(test)]
mod tests {
    fn path(text: &str, other: &str) -> String {
        super::difference(text, other).into_iter().map(|part| part.accessor).collect()
    }

    #[test]
    fn the_path_ends_where_more_than_one_part_differs() {
        let text = r#"[Some(A { s: "}, ", p: P(1, ','), m: {3: 4} })]"#;
        assert_eq!(path(text, &text.replace("P(1", "P(2")), "[0].p.0");
        assert_eq!(path(text, &text.replace("4}", "5}")), "[0].m[3]");
        assert_eq!(path(text, &text.replace("1, ','", "2, 'a'")), "[0].p");
        assert_eq!(path(text, "[None]"), "[0]");
        assert_eq!(path("1 < 2)", "1 < 3)"), "");
    }
}
