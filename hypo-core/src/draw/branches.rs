//! Drawing booleans, indices and branches.

use crate::choice::{Choice, Constraint, IntRange, Label, SpanKind};
use crate::draw::data::{Data, Source};
use crate::sample::Growth;

/// A boolean. The simplest is `false`.
#[inline]
pub fn boolean(data: &mut Data) -> bool {
    if data.is_fast() && matches!(data.sampler.growth, Growth::Free) {
        let value = data.sampler.boolean();
        data.tally(value as u64);
        return value;
    }
    any_boolean(data, None)
}

/// A boolean that is `true` with about the given chance. Both values remain possible on replay.
pub fn weighted(data: &mut Data, chance_of_true: f64) -> bool {
    any_boolean(data, Some(chance_of_true))
}

fn any_boolean(data: &mut Data, chance: Option<f64>) -> bool {
    let value = match if data.is_fast() { Source::Random } else { data.source() } {
        Source::Given(Choice::Bool(value)) => value,
        Source::Rank(rank) => rank > 0,
        Source::Random => match (data.sampler.growth, chance) {
            (Growth::Ending, _) => data.ending_rank(2) == 1,
            (Growth::Deepening, _) => data.sampler.deepening_branch(0, 2, None) == 1,
            (Growth::Free, Some(chance)) => data.sampler.rng.unit() < chance,
            (Growth::Free, None) => data.sampler.boolean(),
        },
        _ => data.missing_rank(1) == 1 || data.ending_rank(2) == 1,
    };
    data.tally(value as u64);
    if data.is_recording() {
        data.push(Choice::Bool(value), Constraint::Bool, value as u128);
    }
    value
}

/// A number below `count`, which must not be 0. Unlike [`integer`](super::integer), it does not
/// favour edge cases.
pub fn index(data: &mut Data, count: usize) -> usize {
    let last = count as i128 - 1;
    let value = match if data.is_fast() { Source::Random } else { data.source() } {
        Source::Random => data.sampler.branch(0, count, None) as i128,
        Source::Given(Choice::Int(value)) => {
            data.tape.exact &= (0..=last).contains(&value);
            value.clamp(0, last)
        }
        Source::Rank(rank) => last.min(rank.into()),
        _ => data.missing_rank(last as u128).into(),
    };
    data.tally(value as u64);
    if data.is_recording() {
        let range = IntRange { lo: 0, hi: last, origin: 0 };
        data.push(Choice::Int(value), Constraint::Int(range), value as u128);
    }
    value as usize
}

/// The alternatives of a strategy.
pub struct Branches<'a> {
    /// Names the strategy: its type's name, or the like.
    pub label: &'static str,
    /// The number of branches, at least one.
    pub count: usize,
    /// One for each branch, not all 0. A branch of weight 0 is never taken.
    pub weights: Option<&'a [u32]>,
    /// The branch to take when a recursion must end. If that branch turns out to recurse too, the
    /// following ones are tried in turn.
    pub exit: usize,
}

impl Branches<'_> {
    /// The indices that may be taken.
    fn open(&self) -> impl Iterator<Item = usize> {
        (0..self.count).filter(|&i| self.weights.is_none_or(|weights| weights[i] > 0))
    }

    /// How many of the branches before `index` may be taken.
    fn rank(&self, index: usize) -> usize {
        if self.weights.is_none() { index } else { self.open().take_while(|&i| i < index).count() }
    }

    /// The branch of `rank`, wrapping around.
    pub(super) fn nth(&self, rank: usize) -> usize {
        self.open().nth(rank % self.rank(self.count)).unwrap_or(0)
    }

    pub(super) fn record(&self, data: &mut Data, index: usize, names: &'static str) {
        data.tally(index as u64);
        if data.is_recording() {
            let (count, open) = (self.count as u32, self.rank(self.count) as u32);
            let rank = self.rank(index) as u128;
            data.push(Choice::Int(index as i128), Constraint::Branch { count, open, names }, rank);
        }
    }
}

/// Picks a branch and has `value` draw it. The simplest is the first.
#[inline(always)]
pub fn branch<T>(
    data: &mut Data,
    branches: &Branches<'_>,
    value: impl FnOnce(&mut Data, usize) -> T,
) -> T {
    named_branch(data, branches, "", value)
}

/// A [`branch`] that buffers store by name. `names` has a name for each branch, with spaces between
/// them.
#[inline(always)]
pub fn named_branch<T>(
    data: &mut Data,
    branches: &Branches<'_>,
    names: &'static str,
    value: impl FnOnce(&mut Data, usize) -> T,
) -> T {
    let is_operation = data.sampler.is_at_operation();
    let is_plain = data.is_fast() && !is_operation && matches!(data.sampler.growth, Growth::Free);
    let (index, exiting) = if is_plain {
        (plain_branch(data, branches), false)
    } else {
        enter_branch(data, branches, names, is_operation)
    };
    let value = value(data, index);
    if is_operation {
        data.sampler.end_argument();
    }
    if exiting {
        data.nesting.leave_exit(branches.label);
    }
    if !data.is_fast() {
        data.close();
    }
    value
}

/// The source of the next choice. A stored name is turned into its index among `names`, or into -1
/// if no branch has that name any more.
pub(super) fn source_among(data: &mut Data, names: &str) -> Source {
    match data.source() {
        Source::Given(Choice::Name(name)) => {
            let index = names.split_whitespace().position(|other| other == name);
            Source::Given(Choice::Int(index.map_or(-1, |index| index as i128)))
        }
        source => source,
    }
}

/// The common case of [`enter_branch`].
#[inline]
fn plain_branch(data: &mut Data, branches: &Branches<'_>) -> usize {
    let index = data.sampler.variant(branches.label.len() as u64, branches.count, branches.weights);
    data.tally(index as u64);
    index
}

/// Opens the branch's span and picks it. Gives its index, and whether it was chosen in order to end
/// a recursion.
fn enter_branch(
    data: &mut Data,
    branches: &Branches<'_>,
    names: &'static str,
    is_operation: bool,
) -> (usize, bool) {
    if is_operation {
        data.sampler.begin_operation();
    }
    let salt = branches.label.len() as u64;
    let source = if data.is_fast() {
        Source::Random
    } else {
        data.open(Label::named(SpanKind::Branch, branches.label));
        source_among(data, names)
    };
    let chosen = match (source, data.sampler.growth) {
        (Source::Random, Growth::Free) if is_operation => {
            Some(data.sampler.rule(branches.count, branches.weights))
        }
        (Source::Random, Growth::Free) => {
            Some(data.sampler.variant(salt, branches.count, branches.weights))
        }
        (Source::Random, Growth::Deepening) => {
            Some(data.sampler.deepening_branch(salt, branches.count, branches.weights))
        }
        (Source::Given(Choice::Int(given)), _) => {
            let index = given.clamp(0, branches.count as i128 - 1) as usize;
            let index = branches.nth(branches.rank(index));
            data.tape.exact &= index as i128 == given;
            Some(index)
        }
        (Source::Rank(rank), _) => Some(branches.nth(rank as usize)),
        _ if data.nudge > 0 => {
            Some(branches.nth(data.missing_rank(branches.count as u128 - 1) as usize))
        }
        _ => None,
    };
    let index = chosen.unwrap_or_else(|| {
        data.tape.exact = false;
        branches.nth(branches.rank(branches.exit) + data.nesting.take_exit(branches.label))
    });
    branches.record(data, index, names);
    (index, chosen.is_none())
}

/// Whether a recursive strategy that is `level` deep adds another level. The caller closes the span.
pub(crate) fn extend(data: &mut Data, label: &'static str, level: usize, max_depth: usize) -> bool {
    let source = if data.is_fast() {
        Source::Random
    } else {
        data.open(Label::named(SpanKind::Branch, label));
        data.source()
    };
    let wanted = match source {
        Source::Random => data.sampler.extend(level, max_depth),
        Source::Given(Choice::Int(index)) => index > 0,
        Source::Rank(rank) => rank > 0,
        _ => data.missing_rank(0) > 0,
    };
    let allowed = level < max_depth;
    data.tape.exact &= allowed || !wanted;
    let weights = (!allowed).then_some(&[1, 0][..]);
    Branches { label, count: 2, weights, exit: 0 }.record(data, usize::from(wanted && allowed), "");
    wanted && allowed
}
