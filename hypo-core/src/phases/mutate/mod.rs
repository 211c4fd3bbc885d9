//! Random changes to a recorded example, for targeting, fuzzing and meeting preconditions.
//!
//! The result is replayed through the strategies with a random tail, so it is always a valid input.

mod grow;
mod spans;
mod values;
pub(crate) mod words;

use std::path::PathBuf;

use crate::choice::{Choice, Constraint, Draft, MAX_CHOICES, SpanTree, Token};
use crate::draw::data::Data;
use crate::sample::{Plan, Sampler};
use crate::util::rng::Rng;

/// No change makes an example longer than this many tokens, which is a list of 8,192 numbers.
pub(crate) const MOST_TOKENS: usize = 1 << 15;

/// Makes one change, or gives `None` if the example has no part that it applies to.
pub(crate) type Edit = fn(&mut Mutation<'_>) -> Option<()>;

/// Edits and their weights.
pub(crate) type Mix = [(u32, Edit)];

/// Every kind of edit, for reaching new behaviour.
pub(crate) const EXPLORING: &Mix = &[
    (11, values::change),
    (1, values::change_equal),
    (3, spans::delete_elements),
    (3, spans::insert_random_elements),
    (2, spans::repeat_elements),
    (1, spans::continue_progression),
    (1, spans::move_elements),
    (2, spans::splice_elements),
    (3, words::insert),
    (2, spans::redraw),
    (2, spans::replace),
    (1, spans::change_depth),
];

/// Mostly the edits that [`extrapolate`] can continue, for raising a score.
pub(crate) const CLIMBING: &Mix = &[
    (16, values::shift),
    (2, values::change),
    (3, spans::repeat_elements),
    (2, spans::insert_random_elements),
    (2, spans::delete_elements),
    (2, |mutation| mutation.edit(EXPLORING)),
];

/// Small edits that often keep an example valid.
pub(crate) const GROWING: &Mix = &[
    (6, grow::graft),
    (6, grow::regrow),
    (8, grow::wrap),
    (6, grow::insert_known),
    (2, grow::lengthen),
    (6, words::compose),
    (6, grow::set_integer),
    (1, grow::spread),
    (4, spans::insert_random_elements),
    (3, values::change),
    (6, |mutation| mutation.edit(EXPLORING)),
];

/// The smallest edits, which find the near misses of an input that reaches deep.
pub(crate) const NUDGING: &Mix = &[
    (4, words::insert_letter),
    (4, values::change),
    (2, grow::set_integer),
    (1, spans::delete_elements),
    (1, spans::repeat_elements),
];

/// For an edited example that was rejected, and may be one more edit from valid.
pub(crate) const REPAIRING: &Mix =
    &[(4, grow::sort), (2, grow::set_integer), (2, |mutation| mutation.edit(GROWING))];

pub(crate) struct Mutator {
    rng: Rng,
    /// Draws single values as generation would.
    fresh: Data,
    pub(crate) dictionary: Dictionary,
    /// The most tokens that its edits may add to an example.
    pub(crate) growth: usize,
}

/// Values that the code under test is known to compare its input with.
#[derive(Default)]
pub(crate) struct Dictionary {
    pub(crate) numbers: Vec<i64>,
    pub(crate) words: Vec<Vec<u8>>,
    /// The words that the user gave with `--dict`.
    pub(crate) given: Vec<Vec<u8>>,
}

/// One input in the making.
pub(crate) struct Mutation<'a> {
    tree: &'a SpanTree,
    /// Another example, to take parts from.
    donor: &'a SpanTree,
    draft: Draft<'a>,
    rng: &'a mut Rng,
    fresh: &'a mut Data,
    dictionary: &'a Dictionary,
    most_tokens: usize,
}

impl Mutator {
    /// `literals` is the root of the package whose literals new values may use.
    pub(crate) fn new(seed: u64, literals: Option<PathBuf>) -> Self {
        let fresh = Data::new(Sampler::new(literals), 1);
        Self { rng: Rng::new(seed), fresh, dictionary: Dictionary::default(), growth: MOST_TOKENS }
    }

    /// The tokens of `tree` after `count` edits from `mix`, or fewer if few of them apply.
    pub(crate) fn mutate(
        &mut self,
        tree: &SpanTree,
        donor: &SpanTree,
        mix: &Mix,
        count: usize,
    ) -> Vec<Token> {
        let Self { rng, fresh, dictionary, growth } = self;
        let most_tokens = MOST_TOKENS.min(tree.record.tokens.len() + *growth);
        let mut mutation =
            Mutation { tree, donor, draft: Draft::of(tree), rng, fresh, dictionary, most_tokens };
        (0..count + 8).filter_map(|_| mutation.edit(mix)).take(count).for_each(drop);
        mutation.draft.finish()
    }
}

impl<'a> Mutation<'a> {
    /// Makes one edit of `mix`, picked by weight.
    fn edit(&mut self, mix: &Mix) -> Option<()> {
        let mut left = self.rng.below(mix.iter().map(|&(weight, _)| u64::from(weight)).sum());
        for &(weight, edit) in mix {
            match left.checked_sub(weight.into()) {
                Some(rest) => left = rest,
                None => return edit(self),
            }
        }
        None
    }

    fn any<T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.rng.index(items.len()))
    }

    /// A number from 1 to `most`, which is mostly small. 0 if `most` is.
    fn few(&mut self, most: usize) -> usize {
        let scale = if self.rng.one_in(8) { self.rng.below(10) } else { self.rng.below(3) };
        (1 + self.rng.index(most.min(1 << scale))).min(most)
    }

    /// How many more tokens the input may take.
    fn room(&self) -> usize {
        self.most_tokens.saturating_sub(self.draft.max_len())
    }

    /// A source of values in a new style.
    fn fresh(&mut self) -> &mut Data {
        self.fresh.restart(MAX_CHOICES);
        self.fresh.sampler.start(Plan { seed: self.rng.next(), index: self.rng.below(1 << 12) });
        self.fresh
    }
}

/// Goes on from `to` twice as far as it is from `from`, if only numbers moved or only one block of
/// tokens was inserted.
pub(crate) fn extrapolate(from: &SpanTree, to: &SpanTree) -> Option<Vec<Token>> {
    let (old, new) = (&from.record.tokens, &to.record.tokens);
    let added = new.len().checked_sub(old.len())?;
    let mut draft = Draft::of(to);
    if added > 0 {
        let at = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        (old[at..] == new[at + added..] && new.len() + 2 * added <= MOST_TOKENS).then_some(())?;
        draft.replace(at..at, &new[at..at + added].repeat(2));
        return Some(draft.finish());
    }
    for slot in 0..from.len().min(to.len()) {
        let by = match (from.choice(slot), to.choice(slot), to.constraint(slot)) {
            (old, new, _) if old == new => continue,
            (Choice::Int(old), Choice::Int(new), Constraint::Int(_)) => {
                new.wrapping_sub(old) as f64
            }
            (Choice::Float(old), Choice::Float(new), _) => {
                f64::from_bits(new) - f64::from_bits(old)
            }
            (Choice::Char(old), Choice::Char(new), Constraint::Char(set)) => {
                f64::from(set.rank(new)) - f64::from(set.rank(old))
            }
            _ => return None,
        };
        draft.set(slot, values::shifted(to, slot, 2.0 * by));
    }
    Some(draft.finish()).filter(|tokens| tokens != new)
}

#[cfg(test)]
mod tests;
