//! The search for the simplest character that fails.
//!
//! Tests tell characters apart by kind more than by size, as in `c.is_uppercase()` or
//! `c.len_utf8() > 2`, so the first character of each kind is tried before any bisection.

use std::sync::LazyLock;

use super::search::find_least;
use super::shrinker::Require;
use super::values::Attempt;
use crate::choice::{CharSet, Choice};
use crate::util::sorting;

/// The first digits, letters, controls and spaces, and the first of each width in UTF-8.
const COMMON: [char; 10] = ['0', '1', 'A', 'a', '\0', '\t', ' ', '\u{80}', '\u{800}', '\u{10000}'];

/// Tries the [`COMMON`] characters, then bisects among those of the same kind.
pub(super) fn lower(set: &CharSet, c: char, attempt: &mut Attempt<'_>) {
    let mut common = vec![set.nth(0), set.nth(1), c.to_ascii_uppercase()];
    common.extend(COMMON);
    let c = first_failing(set, c, common, attempt).unwrap_or(c);
    // Only the neighbours of the same kind are likely to fail too.
    let rank = set.rank(c);
    if rank > 0 && attempt(Choice::Char(set.nth(rank - 1)), Require::Simpler).fails() {
        let floor = COMMON.iter().map(|&c| set.rank(c)).filter(|&other| other < rank).max();
        let floor = floor.unwrap_or(0);
        find_least((rank - 1 - floor).into(), &mut |above| {
            attempt(Choice::Char(set.nth(floor + above as u32)), Require::Simpler)
        });
    }
}

/// Also tries each earlier letter or digit, all ASCII punctuation, and the first of each Unicode
/// kind.
pub(super) fn lower_thoroughly(set: &CharSet, c: char, attempt: &mut Attempt<'_>) {
    let mut others: Vec<char> = (0..4).map(|rank| set.nth(rank)).collect();
    if c.is_ascii_alphanumeric() {
        let first = COMMON[..4].iter().rfind(|&&mark| mark <= c);
        others.extend(*first.unwrap_or(&c)..c);
    } else {
        // The meaning of punctuation has no order, so each is tried.
        others.extend(('\t'..='\u{7f}').filter(|c| c.is_ascii_punctuation() || c.is_whitespace()));
        others.push('\u{7f}');
    }
    if !c.is_ascii() {
        others.extend(&*FIRST_OF_EACH_KIND);
        others.extend(c.to_lowercase().chain(c.to_uppercase()));
    }
    first_failing(set, c, others, attempt);
}

/// Tries those of `others` that are simpler than `c`, simplest first.
fn first_failing(
    set: &CharSet,
    c: char,
    mut others: Vec<char>,
    attempt: &mut Attempt<'_>,
) -> Option<char> {
    others.retain(|&other| set.contains(other) && set.rank(other) < set.rank(c));
    sorting::sort_by_key(&mut others, |&other| set.rank(other));
    others.dedup();
    others.into_iter().find(|&other| attempt(Choice::Char(other), Require::Simpler).fails())
}

/// The first character beyond ASCII of each [`kind`]. The ranges that are searched hold the first
/// letters, digits and spaces of each width in UTF-8.
static FIRST_OF_EACH_KIND: LazyLock<Vec<char>> = LazyLock::new(|| {
    let mut kinds = std::collections::HashSet::new();
    let ranges = ['\u{80}'..'\u{1100}', '\u{1680}'..'\u{2200}', '\u{10000}'..'\u{10430}'];
    ranges.into_iter().flatten().filter(|&c| kinds.insert(kind(c))).collect()
});

/// What the standard library can tell about a character.
fn kind(c: char) -> ([bool; 8], [usize; 3]) {
    let width = |chars: &mut dyn Iterator<Item = char>| chars.map(char::len_utf8).sum();
    let cased = c.is_lowercase() || c.is_uppercase() || !c.to_lowercase().eq([c]);
    let classes = [
        c.is_alphabetic(),
        c.is_lowercase(),
        c.is_uppercase(),
        c.is_numeric(),
        c.is_whitespace(),
        cased && c.to_uppercase().len() > 1,
        cased && !c.to_uppercase().flat_map(char::to_lowercase).eq(c.to_lowercase()),
        cased && !c.to_uppercase().eq([c]),
    ];
    let widths =
        if cased { [width(&mut c.to_lowercase()), width(&mut c.to_uppercase())] } else { [0; 2] };
    (classes, [c.len_utf8(), widths[0], widths[1]])
}
