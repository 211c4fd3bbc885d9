//! Reads from SQL text what no pragma lists, such as the `CHECK` expressions of a `CREATE TABLE`.
//!
//! Those only guide generation. SQLite itself checks each row, so misreading one only causes
//! retries.

/// One `CHECK`.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Check {
    pub(super) expression: String,
    /// The identifiers and keywords in it.
    pub(super) names: Vec<String>,
    pub(super) strings: Vec<String>,
    pub(super) numbers: Vec<f64>,
}

pub(super) fn of_table(sql: &str) -> Vec<Check> {
    let mut checks = Vec::new();
    let mut tokens = tokens(sql);
    while tokens.any(|token| token.eq_ignore_ascii_case("check")) {
        let (mut check, mut depth, mut previous) = (Check::default(), 0, "");
        for token in tokens.by_ref() {
            check.expression += token;
            let unquoted = |quote: &str| token[1..token.len() - 1].replace(&quote.repeat(2), quote);
            match token.as_bytes() {
                b"(" => depth += 1,
                b")" if depth <= 1 => break,
                b")" => depth -= 1,
                [b'\'', .., b'\''] => check.strings.push(unquoted("'")),
                [b'"', .., b'"'] => check.names.push(unquoted("\"")),
                [b'`', .., b'`'] | [b'[', .., b']'] => check.names.push(unquoted("`")),
                [b'0'..=b'9', ..] => {
                    let sign = if previous == "-" { -1.0 } else { 1.0 };
                    check.numbers.extend(token.parse::<f64>().map(|number| sign * number));
                }
                _ if token.starts_with(in_word) => check.names.push(token.to_owned()),
                _ => {}
            }
            previous = token;
        }
        checks.push(check);
    }
    checks
}

pub(super) fn has_keyword(sql: &str, keyword: &str) -> bool {
    tokens(sql).any(|token| token.eq_ignore_ascii_case(keyword))
}

fn words(sql: &str) -> impl Iterator<Item = String> {
    tokens(sql).filter(|token| token.starts_with(in_word)).map(str::to_ascii_lowercase)
}

/// For each foreign key of a `CREATE TABLE`, in order, whether it is checked only at the commit.
pub(super) fn deferred_keys(sql: &str) -> Vec<bool> {
    let words = Vec::from_iter(words(sql));
    let is_deferred = |clause: &[String]| {
        (clause.windows(4))
            .any(|four| four[0] != "not" && four[1..] == ["deferrable", "initially", "deferred"])
    };
    // The parent's name may be quoted, so each clause keeps its `references` as a first word.
    let clauses = words.chunk_by(|_, next| next != "references");
    clauses.filter(|clause| clause[0] == "references").map(is_deferred).collect()
}

/// `sql` without the statements that create SQLite's own tables, such as `sqlite_sequence`. The
/// shell's `.schema` prints them, but SQLite refuses them.
pub(super) fn without_internal_tables(sql: &str) -> String {
    let tokens = Vec::from_iter(tokens(sql));
    let statements = tokens.split_inclusive(|token| *token == ";").map(<[_]>::concat);
    let is_internal = |statement: &String| {
        let words = Vec::from_iter(words(statement).take(3));
        words.len() == 3 && words[..2] == ["create", "table"] && words[2].starts_with("sqlite_")
    };
    statements.filter(|statement| !is_internal(statement)).collect()
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii()
}

/// Comments, quoted text, words, numbers and single other characters. They add up to `sql`.
fn tokens(mut sql: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let through = |end: &str, from: usize| {
            sql[from..].find(end).map_or(sql.len(), |at| from + at + end.len())
        };
        let run = |keep: fn(char) -> bool| sql.find(|c| !keep(c)).unwrap_or(sql.len());
        let len = match sql.as_bytes() {
            [] => return None,
            [b'-', b'-', ..] => through("\n", 2),
            [b'/', b'*', ..] => through("*/", 2),
            [b'[', ..] => through("]", 1),
            [b'\'' | b'"' | b'`', ..] => {
                let (quote, mut len) = (&sql[..1], 0);
                // An escaped (doubled) quote is read as the end of one token and the start of the
                // next.
                while sql[len..].starts_with(quote) {
                    len = through(quote, len + 1);
                }
                len
            }
            [b'0'..=b'9', ..] => run(|c| in_word(c) || c == '.'),
            _ => run(in_word).max(1),
        };
        let token;
        (token, sql) = sql.split_at(len);
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_comments_hide_what_they_hold() {
        let sql = "CREATE TABLE t (a DEFAULT 'check (', -- check (x)\n\
                   \"check\" CHECK ([a b] IN ('it''s', ')') /* ) */ OR (é > -1.5)), b)";
        let expected = Check {
            expression: " ([a b] IN ('it''s', ')') /* ) */ OR (é > -1.5))".into(),
            names: ["a b", "IN", "OR", "é"].map(String::from).into(),
            strings: vec!["it's".into(), ")".into()],
            numbers: vec![-1.5],
        };
        assert_eq!(of_table(sql), [expected]);
    }
}
