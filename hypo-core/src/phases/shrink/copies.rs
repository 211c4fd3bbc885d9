//! Shrinks equal compound values together, and deletes the same positions from lists of equal
//! length.

use std::collections::HashMap;
use std::ops::Range;

use super::search::{Effort, remove_blocks};
use super::shrinker::Shrinker;
use super::subject::{Candidate, Replayed, Subject};
use crate::choice::{Draft, Record, SpanKind, SpanTree, Token};
use crate::util::sorting;

/// Runs `shrink` on each value that occurs more than once, and changes its copies with it.
pub(super) fn as_one(s: &mut Shrinker<'_>, shrink: fn(Record, &mut dyn Subject)) {
    let mut from = 0;
    while !s.stalled() {
        let base = s.best();
        let Some(spans) = first_copies(&base, from) else { break };
        let first = &base.nodes[spans[0]];
        from = first.next;
        let start = excerpt(&base.record, first.tokens.start, first.slots.start);
        shrink(start, &mut Copies { s, base: &base, spans });
    }
}

/// Finds the first compound value, from the node `from` on, that could be simpler and occurs more
/// than once. Gives the nodes of all its occurrences.
fn first_copies(base: &SpanTree, from: usize) -> Option<Vec<usize>> {
    let could_be_simpler = |&index: &usize| {
        let node = &base.nodes[index];
        let is_compound =
            (node.is(SpanKind::Group) || node.is(SpanKind::Branch)) && node.slots.len() > 1;
        (is_compound || node.is(SpanKind::List)) && base.shrinkable_in(&node.slots) > 0
    };
    let size = |&index: &usize| base.nodes[index].tokens.len();
    let mut spans: Vec<usize> = (from..base.nodes.len()).filter(could_be_simpler).collect();
    // Hashing only spans of a shared size avoids hashing each level of a deep value.
    sorting::sort_by_key(&mut spans, size);
    let mut copies: HashMap<&[Token], Vec<usize>> = HashMap::new();
    for &span in spans.chunk_by(|a, b| size(a) == size(b)).filter(|alike| alike.len() > 1).flatten()
    {
        copies.entry(base.tokens(&base.nodes[span].tokens)).or_default().push(span);
    }
    copies.into_values().filter(|spans| spans.len() > 1).min()
}

/// Cuts out of `record` the span that starts at the token `token`, whose first choice is at `slot`.
fn excerpt(record: &Record, token: usize, slot: usize) -> Record {
    let (mut tokens, mut depth, mut end) = (Vec::new(), 0, slot);
    for &token in record.tokens.iter().skip(token) {
        tokens.push(token);
        match token {
            Token::Open(_) => depth += 1,
            Token::Close => depth -= 1,
            _ => end += 1,
        }
        if depth <= 0 {
            break;
        }
    }
    match (depth, record.ranks.get(slot..end)) {
        (0, Some(ranks)) => Record {
            tokens,
            constraints: record.constraints[slot..end].to_vec(),
            ranks: ranks.to_vec(),
        },
        _ => Record::default(),
    }
}

/// The test, seen as a test of one value: each candidate is put in the place of all the `spans`.
struct Copies<'a, 's> {
    s: &'a mut Shrinker<'s>,
    base: &'a SpanTree,
    spans: Vec<usize>,
}

impl Copies<'_, '_> {
    fn in_each_place(
        &mut self,
        candidate: Candidate<'_>,
        method: fn(&mut Shrinker<'_>, Candidate<'_>) -> Option<Replayed>,
    ) -> Option<Replayed> {
        let mut draft = Draft::of(self.base);
        for &span in &self.spans {
            draft.replace(self.base.nodes[span].tokens.clone(), candidate.tokens);
        }
        let max_choices = self.base.len() + self.spans.len();
        let replayed =
            method(self.s, Candidate { tokens: &draft.finish(), max_choices, ..candidate })?;
        let first = &self.base.nodes[self.spans[0]];
        Some(Replayed {
            record: excerpt(&replayed.record, first.tokens.start, first.slots.start),
            ..replayed
        })
    }
}

impl Subject for Copies<'_, '_> {
    fn preview(&mut self, candidate: Candidate<'_>) -> Option<Replayed> {
        self.in_each_place(candidate, |s, candidate| s.preview(candidate))
    }

    fn run(&mut self, candidate: Candidate<'_>) -> Replayed {
        self.in_each_place(candidate, |s, candidate| Some(s.run(candidate)))
            .expect("a run gives a result")
    }

    fn out_of_time(&mut self) -> bool {
        !self.s.count_try()
    }
}

/// With up to this many lists of one length, each pair of them is tried as well as all together.
const FEW: usize = 4;

/// Deletes the same positions from lists of equal length. Needed by lists that must be as long as
/// each other, such as the arguments of a `zip` or the columns of a table.
pub(super) fn delete_in_step(s: &mut Shrinker<'_>) {
    let base = s.best();
    let lists = (0..base.nodes.len()).filter(|&node| base.nodes[node].is(SpanKind::List));
    let mut lists: Vec<Vec<usize>> = lists.map(|list| base.children(list)).collect();
    lists.retain(|elements| base.has_optional_element(elements));
    sorting::sort_by_key(&mut lists, |elements| std::cmp::Reverse(elements.len()));
    let gains = s.gains;
    for alike in lists.chunk_by(|a, b| a.len() == b.len()).filter(|alike| alike.len() > 1) {
        let mut sets = vec![alike.iter().collect::<Vec<_>>()];
        for j in if alike.len() <= FEW { 1..alike.len() } else { 0..0 } {
            sets.extend(alike[..j].iter().map(|other| vec![other, &alike[j]]));
        }
        for set in sets {
            let is_duplicate = |i: usize| set.iter().all(|list| base.same(list[i], list[i + 1]));
            let without = &mut |s: &mut Shrinker<'_>, blocks: &[Range<usize>]| {
                let mut draft = Draft::of(&base);
                for list in &set {
                    blocks
                        .iter()
                        .for_each(|block| _ = draft.remove(base.extent(&list[block.clone()])));
                }
                s.accepts(&mut draft)
            };
            if s.gains == gains {
                remove_blocks(s, set[0].len(), Effort::EXHAUSTIVE, &is_duplicate, without);
            }
        }
    }
}
