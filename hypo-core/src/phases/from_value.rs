//! Turns a pinned value that fails into a finding, so that it can be shrunk like any other.

use std::ops::Range;

use super::search::Search;
use crate::choice::{SpanKind, Token};
use crate::config::settings::Phase;
use crate::exec::{ExampleFailure, Input, Keep, RunOptions, Verdict};
use crate::util::clock::Instant;

/// An example of this many tokens is quick enough to leave to the shrinker.
const SMALL: usize = 4_000;

/// A block of elements is worth a run only if it is at least one part in this many of the example.
const LEAST_SHARE: usize = 16;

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

/// The elements, of any lists, that lie inside `depth` other elements.
fn elements_at(tokens: &[Token], depth: usize) -> Vec<Range<usize>> {
    // `innermost` counts the spans around the innermost open element. `open` has the start of each
    // open element, with the count for the one around it.
    let (mut found, mut open) = (Vec::new(), Vec::new());
    let (mut at, mut spans, mut innermost, len) = (0, 0, usize::MAX, tokens.len());
    while at < len {
        match tokens[at] {
            Token::Open(label) => {
                if matches!(label.kind, SpanKind::Element) {
                    open.push((at, innermost));
                    innermost = spans;
                }
                spans += 1;
            }
            Token::Close => {
                spans -= 1;
                if spans == innermost
                    && let Some((start, outer)) = open.pop()
                {
                    innermost = outer;
                    if open.len() == depth {
                        found.push(start..at + 1);
                    }
                }
            }
            _ => {}
        }
        at += 1;
    }
    found
}

fn without(tokens: &[Token], elements: &[Range<usize>]) -> Vec<Token> {
    let (mut kept, mut done) = (Vec::with_capacity(tokens.len()), 0);
    for element in elements {
        kept.extend_from_slice(&tokens[done..element.start]);
        done = element.end;
    }
    kept.extend_from_slice(&tokens[done..]);
    kept
}
