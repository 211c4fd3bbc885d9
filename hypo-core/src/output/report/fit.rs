//! Shortens a report so that it fits a screen, however large its values are.
//!
//! It works on the finished text, because a large value also turns up in panic messages and notes.

/// A line of up to this many characters is left as it is.
const LONG_LINE: usize = 200;

/// A statement of a state machine's program is kept whole up to this length, since a shortened one
/// cannot be pasted into a test.
const LONG_STATEMENT: usize = 1000;

/// Long lines are wrapped at this width, and keep this many rows from their start and their end.
const WIDTH: usize = 100;
const KEPT_ROWS: (usize, usize) = (5, 2);

/// A message, or a list of draws and notes, with more lines keeps this many from each end.
const LONG_BLOCK: usize = 50;
const KEPT_LINES: (usize, usize) = (20, 10);

/// The longest piece of text whose repeats are folded, and the fewest characters that a fold must
/// save.
const LONGEST_REPEAT: usize = 120;
const LEAST_SAVING: usize = 40;

/// Lines that are useless unless they are whole.
const WHOLE: [&str; 3] = ["Pin it:", "Renew it:", "Replay it:"];

/// Lines that start a part of the report, and so are never left out.
const HEADINGS: [&str; 6] =
    ["Falsifying", "Input:", "panicked", "returned Err(", "At first it", "Then it"];

/// `report` with repeats folded, long lines wrapped, and the middle of anything still too long cut.
pub(crate) fn fit(report: &str) -> String {
    let (mut lines, mut block) = (Vec::new(), Vec::new());
    for line in report.split('\n') {
        let starts_with = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        let is_statement = line.starts_with("    ") && line.ends_with(';');
        if !is_statement && !starts_with(&WHOLE) && !starts_with(&HEADINGS) {
            block.push(line);
            continue;
        }
        lines.extend(fit_block(&std::mem::take(&mut block)));
        let is_kept = starts_with(&WHOLE) || is_statement && line.len() <= LONG_STATEMENT;
        lines.extend(if is_kept { vec![line.to_owned()] } else { fit_line(line) });
    }
    lines.extend(fit_block(&block));
    lines.join("\n")
}

fn fit_block(block: &[&str]) -> Vec<String> {
    let (first, last) = KEPT_LINES;
    let rows = |lines: &[&str]| lines.iter().flat_map(|line| fit_line(line)).collect::<Vec<_>>();
    if block.len() <= LONG_BLOCK {
        return rows(block);
    }
    let gap = left_out(block.len() - first - last, "lines");
    [rows(&block[..first]), vec![gap], rows(&block[block.len() - last..])].concat()
}

fn fit_line(line: &str) -> Vec<String> {
    if line.chars().nth(LONG_LINE).is_none() {
        return vec![line.to_owned()];
    }
    let text = fold(&line.chars().collect::<Vec<_>>());
    if text.len() <= LONG_LINE {
        return vec![String::from_iter(text)];
    }
    let indent = " ".repeat(text.iter().take(8).take_while(|&&c| c == ' ').count() + 4);
    let (mut rows, mut rest, (first, last)) = (Vec::new(), &text[..], KEPT_ROWS);
    let width = WIDTH - indent.len();
    while !rest.is_empty() {
        if rows.len() == first && rest.len() > (last + 1) * width {
            let start = rest.len() - last * width;
            let cut = start + row_length(&rest[start..], width / 2);
            rows.push(format!("{indent}{}", left_out(cut, "characters")));
            rest = &rest[cut..];
        }
        let (row, after) = rest.split_at(row_length(rest, width));
        let row = String::from_iter(row);
        let row = if row.ends_with(", ") { row.trim_end() } else { &row };
        rows.push(format!("{}{row}", if rows.is_empty() { "" } else { &indent }));
        rest = after;
    }
    rows
}

/// How much of `text` goes in a row. The row ends after the last comma in its second half, else
/// between words. Only a word that is longer than a row is split.
fn row_length(text: &[char], width: usize) -> usize {
    if text.len() <= width {
        return text.len();
    }
    let comma = (width / 2..=width).rfind(|&end| text[..end].ends_with(&[',', ' ']));
    let word = (1..=width).rfind(|&start| text[start - 1] == ' ');
    let fits_a_row = |&start: &usize| text[start..].iter().take(width).any(|&c| c == ' ');
    let is_whole = |start: &usize| text.len() - start <= width || fits_a_row(start);
    comma.or(word.filter(is_whole)).unwrap_or(width)
}

fn left_out(count: usize, noun: &str) -> String {
    format!("<{count} {noun} left out; HYPO_VERBOSITY=verbose shows all>")
}

/// Replaces each run of repeats by its first few and a count, as in `[0, 0, 0, <9996 more> 1]`.
fn fold(mut text: &[char]) -> Vec<char> {
    let mut folded = Vec::new();
    // Folding stops after some rows, since what lies beyond is cut anyway and searching it would be
    // slow.
    while !text.is_empty() && folded.len() < 20 * WIDTH {
        let run = (1..=LONGEST_REPEAT.min(text.len())).find_map(|length| {
            let count = text.chunks(length).take_while(|next| **next == text[..length]).count();
            let shown = if length <= 10 { 3 } else { 1 };
            let is_worthwhile = count >= shown + 3 && (count - shown) * length >= LEAST_SAVING;
            is_worthwhile.then_some((length, shown, count))
        });
        let (length, shown, count) = run.unwrap_or((1, 1, 1));
        folded.extend(&text[..shown * length]);
        if count > shown {
            let gap = |is_needed| if is_needed && length > 1 { " " } else { "" };
            let (before, after) = (gap(text[0] == ','), gap(text[length - 1] == ' '));
            folded.extend(format!("{before}<{} more>{after}", count - shown).chars());
        }
        text = &text[count * length..];
    }
    folded.extend(text);
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_folded() {
        let list = |parts: [Vec<u8>; 2]| fit(&format!("{:?}", parts.concat()));
        assert_eq!(list([vec![0; 9999], vec![1]]), "[0, 0, 0, <9996 more> 1]");
        assert_eq!(list([vec![1], vec![0; 9999]]), "[1, 0, 0, 0 <9996 more>]");
        assert_eq!(fit(&format!("{:?}", "é".repeat(500) + "a")), "\"ééé<497 more>a\"");
        assert_eq!(
            fit(&format!("{:?}", vec![Some("word"); 99])),
            r#"[Some("word"), <97 more> Some("word")]"#
        );
    }

    #[test]
    fn anything_else_is_wrapped_and_cut() {
        let text = fit(&format!("    xs = {:?},", Vec::from_iter(0..100_000)));
        assert!(text.starts_with("    xs = [0, 1, 2,") && text.ends_with(" 99999],"), "{text}");
        assert!(text.lines().count() <= 8 && text.lines().all(|row| row.len() <= WIDTH), "{text}");
        assert_eq!(fit(&format!("{:#?}", vec![0; 10_000])).lines().count(), 31);
    }

    #[test]
    fn a_message_is_wrapped_between_words() {
        let words: Vec<String> = (0..40).map(|n| format!("word{}", n * n)).collect();
        let text = fit(&words.join(" "));
        assert!(text.lines().count() > 2, "{text}");
        assert_eq!(Vec::from_iter(text.split_whitespace()), words);
    }

    #[test]
    fn short_lines_programs_and_pins_are_kept() {
        let statement = format!("    state.put({:?});\n", vec![0; 200]).repeat(99);
        let report = format!("{:?}\n{statement}\nPin it: {}\r\n", [0; 60], "0".repeat(9999));
        assert_eq!(fit(&report), report);
    }
}
