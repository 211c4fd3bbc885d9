//! Turns a pinned value that fails into a finding, so that it can be shrunk like any other.

use std::ops::Range;

use super::search::Search;
use crate::choice::Token;
use crate::config::settings::Phase;
use crate::exec::{ExampleFailure, Input, Keep, RunOptions, Verdict};
use crate::util::clock::Instant;

/// An example of this many tokens is quick enough to leave to the shrinker.
const SMALL: usize = 2_000;

/// A block of elements is worth a run only if it is at least one part in this many of the example.
const LEAST_SHARE: usize = 16;

/// Into how many parts a long list is cut, to look for one or two that fail by themselves.
const CHUNKS: usize = 8;

/// Adds a finding for the pinned value `pinned`, which gave `failure`. The error says why the value
/// cannot be shrunk, and what to do.
pub(crate) fn adopt(
    search: &mut Search<'_>,
    pinned: (usize, usize),
    failure: &ExampleFailure,
) -> Result<(), String> {
    let input = Input { pinned: Some(pinned), ..Input::replay(&[]) };
    let preview = search.executor.run(input, RunOptions::PREVIEW);
    let mut tokens = match preview.verdict {
        Verdict::Skipped => { preview.record }.tokens,
        Verdict::Invalid(error) => return Err(error),
        verdict => return Err(format!("the strategy {verdict}")),
    };
    search.deadline = search.deadline.filter(|_| failure.is_slow());
    let (started, limit) = (Instant::now(), search.config.max_shrink_time);
    if search.config.phases.contains(&Phase::Shrink) {
        cut_down(&mut tokens, &mut |tokens| {
            let input = Input { strict: true, max_choices: tokens.len(), ..Input::replay(tokens) };
            let options = RunOptions { keep: Keep::Verdict, ..RunOptions::TRIAL };
            (started.elapsed() < limit)
                .then(|| search.run(Phase::Shrink, input, options).verdict.fails_like(failure))
        });
    }
    let outcome = search.run(Phase::Shrink, Input::replay(&tokens), RunOptions::TRIAL);
    match &outcome.verdict {
        verdict if verdict.fails_like(failure) => _ = search.keep(Phase::Shrink, &outcome),
        Verdict::TooLarge(limit) => {
            return Err(format!(
                "what matters in the value is past {limit}; start from a part of it"
            ));
        }
        verdict => {
            return Err(format!(
                "the same value from the strategy {verdict}\nThe outcome may depend on what the \
                 strategy leaves out, such as a skipped field or the order of a hash table."
            ));
        }
    }
    Ok(())
}

/// Deletes large blocks of elements, as long as the example still `fails`. It stops early if
/// `fails` gives `None`, which means that time is up. The shrinker would delete them too, but it
/// records and indexes each candidate, which for a megabyte takes seconds.
fn cut_down(
    tokens: &mut Vec<Token>,
    fails: &mut dyn FnMut(&[Token]) -> Option<bool>,
) -> Option<()> {
    let (mut depth, mut before) = (0, tokens.len());
    while tokens.len() > SMALL {
        let elements = elements_at(tokens, depth);
        if elements.iter().map(Range::len).sum::<usize>() < tokens.len() / LEAST_SHARE {
            // If the example has halved, blocks that were too small to try may be worth it now.
            (tokens.len() <= before / 2).then_some(())?;
            (depth, before) = (0, tokens.len());
            continue;
        }
        if keep_few_chunks(tokens, &elements, fails)? {
            continue;
        }
        // Later blocks go first, so that the positions of the earlier ones stay true.
        let mut blocks = vec![&elements[..]];
        while let Some(block) = blocks.pop().filter(|_| tokens.len() > SMALL) {
            let size: usize = block.iter().map(Range::len).sum();
            if size < tokens.len() / LEAST_SHARE {
                continue;
            }
            let candidate = without(tokens, block);
            if fails(&candidate)? {
                *tokens = candidate;
                shorten_ancestors(tokens, block);
            } else if let [first, .., last] = block {
                let middle = first.start.midpoint(last.end);
                let half =
                    block.partition_point(|element| element.start.midpoint(element.end) < middle);
                blocks.extend(<[_; 2]>::from(block.split_at(half.clamp(1, block.len() - 1))));
            }
        }
        depth += 1;
    }
    Some(())
}

/// If one list of these `elements` is most of the example, tries to keep only one or two of its
/// [`CHUNKS`] parts, and tells whether that worked. Most failures lie in one place, or in two as for
/// a duplicate key, and these small candidates take little time and memory.
fn keep_few_chunks(
    tokens: &mut Vec<Token>,
    elements: &[Range<usize>],
    fails: &mut dyn FnMut(&[Token]) -> Option<bool>,
) -> Option<bool> {
    // The elements of one list follow each other with no gap.
    let lists = elements.chunk_by(|a, b| a.end == b.start);
    let size = |list: &&[Range<usize>]| list[list.len() - 1].end - list[0].start;
    let elements = lists.max_by_key(size).unwrap_or_default();
    if elements.len() < 2 * CHUNKS || size(&elements) < tokens.len() / 2 {
        return Some(false);
    }
    let size = elements.len().div_ceil(CHUNKS);
    let chunks = Vec::from_iter(elements.chunks(size));
    // A gap of 0 keeps a single chunk.
    let count = chunks.len();
    for (first, gap) in (0..count).flat_map(|gap| (0..count - gap).map(move |first| (first, gap))) {
        let mut others = chunks.clone();
        (others[first], others[first + gap]) = (&[], &[]);
        let others = others.concat();
        let candidate = without(tokens, &others);
        if fails(&candidate)? {
            *tokens = candidate;
            shorten_ancestors(tokens, &others);
            return Some(true);
        }
    }
    Some(false)
}

/// The elements, of any lists, that lie inside `depth` other elements of an outline. In an outline,
/// each element starts with a `Token::Rank` of its length: see `Tape::outline`.
fn elements_at(outline: &[Token], depth: usize) -> Vec<Range<usize>> {
    let (mut found, mut open_ends) = (Vec::new(), Vec::new());
    let (mut at, len) = (0, outline.len());
    while at < len {
        let Token::Rank(size) = outline[at] else {
            at += 1;
            continue;
        };
        while open_ends.pop_if(|end| *end <= at).is_some() {}
        let end = at + size as usize;
        if open_ends.len() == depth {
            found.push(at..end);
            at = end;
        } else {
            open_ends.push(end);
            at += 1;
        }
    }
    found
}

fn without(outline: &[Token], elements: &[Range<usize>]) -> Vec<Token> {
    let (mut kept, mut done) = (Vec::with_capacity(outline.len()), 0);
    for element in elements {
        kept.extend_from_slice(&outline[done..element.start]);
        done = element.end;
    }
    kept.extend_from_slice(&outline[done..]);
    kept
}

/// Corrects the lengths of the elements that held the `deleted` ones. `outline` has lost those
/// already, but they are given by their old positions.
fn shorten_ancestors(outline: &mut [Token], deleted: &[Range<usize>]) {
    // How many tokens were deleted before each of `deleted`, and then in all.
    let mut lost = vec![0];
    deleted.iter().for_each(|element| lost.push(lost[lost.len() - 1] + element.len()));
    let (mut at, mut next) = (0, 0);
    while next < deleted.len() {
        let old_at = at + lost[next];
        if deleted[next].start == old_at {
            next += 1;
            continue;
        }
        if let Token::Rank(size) = &mut outline[at] {
            let old_end = old_at + *size as usize;
            if old_end <= deleted[next].start {
                at += *size as usize;
                continue;
            }
            let past = deleted.partition_point(|element| element.start < old_end);
            *size -= (lost[past] - lost[next]) as u64;
        }
        at += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::choice::Choice;
    use crate::draw::strategy::from_fn;
    use crate::draw::{self, List, Size};

    /// A list of elements, each of which holds a number and another such list.
    #[derive(Clone, Debug)]
    struct Nested(Vec<(u8, Nested)>);

    impl Nested {
        fn draw(data: &mut crate::Data, levels: usize) -> Self {
            let mut list = List::begin(data, Size { min: 0, max: levels });
            let mut trees = Vec::new();
            while list.more(data) {
                trees.push((draw::integer(data, 0, 9), Self::draw(data, levels - 1)));
            }
            Self(trees)
        }

        fn outline(&self) -> Vec<Token> {
            let mut tokens = Vec::new();
            for (number, inner) in &self.0 {
                let inner = inner.outline();
                let number = Token::Choice(Choice::Int((*number).into()));
                tokens.extend([Token::Rank(2 + inner.len() as u64), number]);
                tokens.extend(inner);
            }
            tokens.push(Token::Choice(Choice::Bool(false)));
            tokens
        }

        fn remove_odd(&mut self, depth: usize) {
            match depth {
                0 => self.0.retain(|(number, _)| number % 2 == 0),
                _ => self.0.iter_mut().for_each(|(_, inner)| inner.remove_odd(depth - 1)),
            }
        }
    }

    #[test]
    fn deleting_from_an_outline_gives_the_outline_of_what_is_left() {
        let inputs = from_fn(|data| (Nested::draw(data, 4), draw::integer(data, 0, 3)));
        let result =
            crate::check(&crate::Settings::default().seed(1), inputs, |(mut all, depth)| {
                let outline = all.outline();
                let mut odd = elements_at(&outline, depth);
                odd.retain(|element| {
                matches!(outline[element.start + 1], Token::Choice(Choice::Int(n)) if n % 2 == 1)
            });
                let mut left = without(&outline, &odd);
                shorten_ancestors(&mut left, &odd);
                all.remove_odd(depth);
                assert_eq!(left, all.outline());
            });
        result.unwrap();
    }
}
