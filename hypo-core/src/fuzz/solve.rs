//! Works on the comparisons of one example that no input has yet made equal.
//!
//! If [`Substitution`] does not help, the sides are computed from the input. Changing one value at
//! a time shows which values they depend on, and those become the unknown of an [`Equation`].

use std::collections::HashMap;
use std::time::Duration;

use super::coverage::{Compare, Site};
use super::equation::Equation;
use super::evaluator::{Evaluator, Halt, Mode};
use super::features::{self, Feature};
use super::substitute::{Substitution, signed};
use crate::choice::{Choice, Constraint, Draft, SpanTree};
use crate::phases::mutate::Dictionary;
use crate::util::rng::Rng;

const MOST_GOALS: usize = 48;
const MOST_PROBED: usize = 96;
const MOST_EQUATIONS: usize = 6;

/// How many numbers, and how many words, the dictionary holds.
const DICTIONARY: usize = 512;

/// A comparison, and the feature that making it equal would give.
#[derive(Clone, Copy)]
struct Goal {
    compare: Compare,
    feature: Feature,
}

pub(super) struct Solver {
    rng: Rng,
    /// For each site, how often substitution and an equation have failed there. Most comparisons,
    /// such as those of bounds and pointers, can never be equal, and must not take all the time.
    failures: HashMap<Site, [u64; 2]>,
}

impl Solver {
    pub(super) fn new(seed: u64) -> Self {
        Self { rng: Rng::new(seed), failures: HashMap::new() }
    }

    /// How long each step of the work on an example may take. The rest is done when the example is
    /// picked again.
    pub(super) fn turn(evaluator: &Evaluator<'_, '_>) -> Duration {
        (evaluator.pace.usual * 2000).clamp(Duration::from_millis(5), Duration::from_millis(100))
    }

    pub(super) fn work_on(
        &mut self,
        evaluator: &mut Evaluator<'_, '_>,
        example: &SpanTree,
        dictionary: &mut Dictionary,
    ) -> Result<(), Halt> {
        evaluator.run(&example.record.tokens, Mode::Traced)?;
        let mut goals = self.goals(evaluator);
        let mut strings = evaluator.trace.strings.clone();
        for Compare { a, bits, .. } in goals.iter().map(|goal| goal.compare) {
            self.remember(
                &mut dictionary.numbers,
                if bits > 8 { signed(a, bits) } else { a as i64 },
            );
        }
        for string in &strings {
            self.remember(&mut dictionary.words, string.a().to_vec());
            self.remember(&mut dictionary.words, string.b().to_vec());
        }
        self.rng.shuffle(&mut strings);
        strings.retain(|string| self.is_due(string.site, 0));

        let until = evaluator.pace.now + Self::turn(evaluator);
        let mut substitution = Substitution::new(evaluator, example, &mut self.rng, until);
        for string in strings.iter().take(MOST_GOALS) {
            substitution.strings(string)?;
        }
        let mut tried = 0;
        while tried < goals.len() && substitution.has_time() {
            substitution.numbers(&goals[tried].compare)?;
            tried += 1;
        }
        goals.truncate(tried);
        goals.retain(|goal| !evaluator.corpus.has(goal.feature));
        for goal in &goals {
            self.failures.entry(goal.compare.site).or_default()[0] += 1;
        }
        goals.retain(|goal| self.is_due(goal.compare.site, 1));
        self.solve_equations(evaluator, example, &goals)
    }

    /// Adds to a list of the dictionary. When it is full, a random item makes room.
    fn remember<T: PartialEq>(&mut self, items: &mut Vec<T>, item: T) {
        if !items.contains(&item) {
            items.push(item);
        }
        if items.len() > DICTIONARY {
            items.swap_remove(self.rng.index(DICTIONARY));
        }
    }

    /// Whether to try `method` at `site`. The more often it has failed there, the less likely, down
    /// to one time in 64.
    fn is_due(&mut self, site: Site, method: usize) -> bool {
        let failures = self.failures.get(&site).map_or(0, |failures| failures[method]);
        self.rng.one_in((1 + failures / 2).min(64))
    }

    /// For each site of the last trace, the comparison that ended its streak, or another that
    /// could be its first equal one. The least tried come first.
    fn goals(&mut self, evaluator: &Evaluator<'_, '_>) -> Vec<Goal> {
        let mut compares = evaluator.trace.numbers.clone();
        self.rng.shuffle(&mut compares);
        let mut goals: Vec<Goal> = Vec::new();
        for compare in compares {
            let streak = evaluator.trace.counts(compare.site).streak;
            let feature = features::equality(
                compare.site,
                if compare.nth == streak { streak + 1 } else { 0 },
            );
            goals.push(Goal { compare, feature });
        }
        // What one example has reached, another may still need: a header that is checked twice, or
        // a second digit with the same tag. So a few goals are not new.
        let again = self.rng.next();
        goals.retain(|goal| {
            goal.compare.a != goal.compare.b
                && (!evaluator.corpus.has(goal.feature)
                    || (again ^ u64::from(goal.feature)).is_multiple_of(16))
        });
        goals.sort_by_key(|goal| goal.feature);
        goals.dedup_by_key(|goal| goal.feature);
        self.rng.shuffle(&mut goals);
        goals.retain(|goal| self.is_due(goal.compare.site, 0));
        goals.sort_by_key(|goal| {
            (evaluator.corpus.has(goal.feature), self.failures.get(&goal.compare.site).copied())
        });
        goals.truncate(MOST_GOALS);
        goals
    }

    fn solve_equations(
        &mut self,
        evaluator: &mut Evaluator<'_, '_>,
        example: &SpanTree,
        goals: &[Goal],
    ) -> Result<(), Halt> {
        if goals.is_empty() {
            return Ok(());
        }
        let causes = self.causes(evaluator, example, goals)?;
        let until = evaluator.pace.now + Self::turn(evaluator);
        let moved = goals.iter().zip(causes).filter(|(_, causes)| !causes.is_empty());
        for (goal, mut causes) in moved.take(MOST_EQUATIONS) {
            if evaluator.pace.now > until {
                break;
            }
            self.failures.entry(goal.compare.site).or_default()[1] += 1;
            // Several values may be the digits of one number, in either order.
            causes.sort_by_key(|digit| digit.slot);
            let mut unknowns = Vec::new();
            if causes.len() > 1 && causes.iter().map(|digit| digit.bits).sum::<u32>() <= 128 {
                unknowns.extend([causes.clone(), causes.iter().rev().copied().collect()]);
            }
            self.rng.shuffle(&mut causes);
            unknowns.extend(causes.into_iter().take(3).map(|digit| vec![digit]));
            for unknown in unknowns {
                if self.solve(evaluator, example, &goal.compare, &unknown)? {
                    self.failures.remove(&goal.compare.site);
                    break;
                }
            }
        }
        Ok(())
    }

    /// For each goal, the values on which its sides depend.
    fn causes(
        &mut self,
        evaluator: &mut Evaluator<'_, '_>,
        example: &SpanTree,
        goals: &[Goal],
    ) -> Result<Vec<Vec<Digit>>, Halt> {
        // Comparisons of addresses and clocks differ between two runs of one input. Skip those.
        evaluator.run(&example.record.tokens, Mode::Traced)?;
        let steady = goals
            .iter()
            .enumerate()
            .filter(|(_, goal)| evaluator.trace.numbers.contains(&goal.compare));
        let steady: HashMap<_, _> = steady
            .map(|(index, Goal { compare, .. })| ((compare.site, compare.nth), index))
            .collect();

        let mut digits: Vec<Digit> =
            example.values.iter().filter_map(|&slot| Digit::of(example, slot)).collect();
        self.rng.shuffle(&mut digits);
        let (mut causes, until) =
            (vec![Vec::<Digit>::new(); goals.len()], evaluator.pace.now + Self::turn(evaluator));
        for digit in digits.into_iter().take(MOST_PROBED) {
            if evaluator.pace.now > until {
                break;
            }
            // A small step keeps to the same path, and a large one gets through a division.
            let far = u128::from(self.rng.next()) << 64 | u128::from(self.rng.next());
            for flips in [1, far >> 1 >> (128 - digit.bits)] {
                let choice = digit.choice(digit.number ^ flips);
                evaluator
                    .run(&Draft::of(example).set(digit.slot, choice).finish(), Mode::Traced)?;
                for compare in &evaluator.trace.numbers {
                    if let Some(&index) = steady.get(&(compare.site, compare.nth))
                        && *compare != goals[index].compare
                        && causes[index].last().is_none_or(|last| last.slot != digit.slot)
                    {
                        causes[index].push(digit);
                    }
                }
            }
        }
        Ok(causes)
    }

    /// Tells whether some value of the unknown, whose lowest digit comes first, meets the goal.
    fn solve(
        &mut self,
        evaluator: &mut Evaluator<'_, '_>,
        example: &SpanTree,
        goal: &Compare,
        unknown: &[Digit],
    ) -> Result<bool, Halt> {
        let until = evaluator.pace.now + Self::turn(evaluator) * 5;
        let sides = &mut |mut x: u128| {
            if evaluator.pace.now > until {
                return Ok(None);
            }
            let mut draft = Draft::of(example);
            for digit in unknown {
                draft.set(digit.slot, digit.choice(x & u128::MAX >> (128 - digit.bits)));
                x = x.unbounded_shr(digit.bits);
            }
            evaluator.run(&draft.finish(), Mode::Traced)?;
            let same = |compare: &&Compare| (compare.site, compare.nth) == (goal.site, goal.nth);
            Ok(evaluator.trace.numbers.iter().find(same).map(|compare| (compare.a, compare.b)))
        };
        let x = unknown
            .iter()
            .rev()
            .fold(0_u128, |x, digit| x.unbounded_shl(digit.bits) | digit.number);
        let bits = unknown.iter().map(|digit| digit.bits).sum();
        Equation { sides, width: goal.bits.into(), bits, start: (x, (goal.a, goal.b)) }.solve()
    }
}

/// A value as one digit of an unknown: an unsigned number with the same order and, apart from the
/// sign, the same bits.
#[derive(Clone, Copy)]
struct Digit {
    slot: usize,
    old: Choice,
    number: u128,
    bits: u32,
    /// What an integer is when its digit is 0.
    least: i128,
}

impl Digit {
    fn of(example: &SpanTree, slot: usize) -> Option<Self> {
        let old = example.choice(slot);
        let (number, bits, least) = match (old, example.constraint(slot)) {
            (_, constraint) if constraint.count() < 2 => return None,
            (Choice::Int(own), Constraint::Int(range)) => {
                let is_signed = range.lo < 0;
                let greatest = if is_signed { (!range.lo).max(range.hi) } else { range.hi };
                let bits = 128 - greatest.leading_zeros() + u32::from(is_signed);
                let least = if is_signed { -1 << (bits - 1) } else { 0 };
                (own.wrapping_sub(least) as u128, bits, least)
            }
            (Choice::Char(own), _) => (own.into(), if own.is_ascii() { 8 } else { 21 }, 0),
            (Choice::Float(own), _) => {
                ((if own >> 63 == 0 { own | 1 << 63 } else { !own }).into(), 64, 0)
            }
            _ => return None,
        };
        Some(Self { slot, old, number, bits, least })
    }

    /// The choice for `digit`. One that is out of range is clamped when it is drawn.
    fn choice(&self, digit: u128) -> Choice {
        match self.old {
            Choice::Char(own) => Choice::Char(char::from_u32(digit as u32).unwrap_or(own)),
            Choice::Float(_) => {
                Choice::Float(if digit >> 63 == 1 { digit as u64 ^ 1 << 63 } else { !digit as u64 })
            }
            _ => Choice::Int(self.least.wrapping_add_unsigned(digit)),
        }
    }
}
