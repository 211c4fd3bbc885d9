//! Covers a small domain whole, with each choice sequence once.
//!
//! Every example that has run leaves a fork at each choice that could have gone another way. The
//! next example takes an unused value at one fork and is random from there. Each unused value leads
//! to at least one more example, so their number tells early when a domain is too large.
//!
//! Such examples are smaller and more alike than random ones, and find fewer bugs in a domain that
//! turns out too large. So only a tiny domain is covered at once, whatever the budget. For a larger
//! one, random examples come first, and covering goes on when they bring nothing new.

use std::collections::VecDeque;

use super::{Generation, Origin};
use crate::choice::{Constraint, Record, Token};
use crate::config::Shape;
use crate::exec::{Input, Verdict};
use crate::phases::search::SearchError;
use crate::sample::Plan;
use crate::util::rng::mix;

/// The largest domain that is covered at once.
pub(super) const TINY: u64 = 100;

/// The largest domain that is covered at all under `max_time`.
const TIMED: u64 = 1 << 16;

impl Generation<'_, '_> {
    /// Runs examples that have not run, starting with the simplest, while the domain may have at
    /// most `most`. Drops the domain once it is known to exceed the budget.
    pub(super) fn cover_domain(&mut self, most: u64) -> Result<(), SearchError> {
        let config = self.search.config;
        let budget = if config.max_time.is_some() { TIMED } else { config.max_examples };
        while self.goes_on() {
            let Some(next) = self.next_of_domain() else { break };
            let outcome = self.single(Origin::Domain, next.input(), true)?;
            let Some(domain) = &mut self.domain else { break };
            domain.runs += 1;
            domain.valid += u64::from(!matches!(outcome.verdict, Verdict::Rejected(..)));
            let fits = !matches!(outcome.verdict, Verdict::TooLarge(_))
                && domain.learn(&next, &outcome.record, budget.saturating_sub(domain.valid))
                && domain.runs < budget.saturating_mul(10).max(1_000);
            let is_large = domain.valid + domain.unused > most;
            self.exhausted = fits && domain.unused == 0;
            // A body that draws cannot skip repeats, so it cannot leave the domain and come back.
            let can_pause = self.search.shape == Shape::Plain;
            if !fits || (is_large && !can_pause && looks_vast(&outcome.record, budget)) {
                self.domain = None;
                break;
            } else if is_large && can_pause {
                break;
            }
        }
        Ok(())
    }

    /// The next example to run. With `jobs`, the executor is told of those after it too.
    fn next_of_domain(&mut self) -> Option<Prefix> {
        let (window, options) = (self.window(), self.options(Origin::Domain, true));
        let mut domain = self.domain.take()?;
        while domain.waiting.is_empty() || domain.waiting.len() < window && !domain.open.is_empty()
        {
            // A large example may lose its record, and with it the forks that it passed.
            let prefix = domain.next_prefix(self.take_plan().up_to(0));
            domain.waiting.push_back(prefix);
        }
        if self.search.executor.jobs() > 1 {
            let runs: Vec<_> =
                domain.waiting.iter().map(|prefix| (prefix.input(), options)).collect();
            self.search.expect(&runs, 1);
        }
        self.domain.insert(domain).waiting.pop_front()
    }
}

/// Whether the choices of one example have far more combinations than `budget`.
fn looks_vast(record: &Record, budget: u64) -> bool {
    let values = record.constraints.iter().filter(|of| !matches!(of, Constraint::Flag { .. }));
    values.map(Constraint::count).fold(1, u128::saturating_mul) > u128::from(budget) << 10
}

/// A choice with several values, reached by one sequence of earlier choices.
struct Fork {
    /// The previous fork on the way here, and the rank taken there.
    after: Option<(u32, u32)>,
    /// How many choices with only one possible value lie between the previous fork and this one.
    forced: u32,
    count: u32,
    /// The rank taken last. Ranks are taken in a cycle, from whichever came first.
    latest: u32,
    unused: u32,
}

/// The start of an example that has not run.
struct Prefix {
    tokens: Vec<Token>,
    /// Its last fork, and the rank taken there. `None` for the first example, which is the simplest.
    end: Option<(u32, u32)>,
    plan: Plan,
}

impl Prefix {
    fn input(&self) -> Input<'_> {
        let random = Input { tokens: &self.tokens, strict: true, ..Input::random(self.plan) };
        if self.end.is_some() { random } else { Input::replay(&[]) }
    }
}

#[derive(Default)]
pub(super) struct Domain {
    forks: Vec<Fork>,
    /// The forks that have unused values.
    open: Vec<u32>,
    /// How many values of forks no example has run with yet, including those in `waiting`.
    unused: u64,
    /// How many examples of the domain have run, and how many of those were not rejected.
    runs: u64,
    valid: u64,
    waiting: VecDeque<Prefix>,
}

impl Domain {
    /// Learns from the example that followed `prefix`. False if at least `room` more
    /// examples would be needed.
    fn learn(&mut self, prefix: &Prefix, record: &Record, room: u64) -> bool {
        self.unused -= u64::from(prefix.end.is_some());
        let (mut after, prefix) = (prefix.end, prefix.tokens.len());
        let mut forced = 0;
        for (constraint, &rank) in record.constraints.iter().zip(&record.ranks).skip(prefix) {
            let Ok(count) = u32::try_from(constraint.count()) else { return false };
            if count == 1 {
                forced += 1;
                continue;
            }
            self.unused += u64::from(count - 1);
            let (true, Ok(id)) = (self.unused <= room, u32::try_from(self.forks.len())) else {
                return false;
            };
            self.forks.push(Fork { after, forced, count, latest: rank as u32, unused: count - 1 });
            self.open.push(id);
            (after, forced) = (Some((id, rank as u32)), 0);
        }
        self.unused <= room
    }

    /// Takes an unused value at a fork that `plan` picks.
    fn next_prefix(&mut self, plan: Plan) -> Prefix {
        let Some(at) = mix(plan.seed ^ mix(plan.index)).checked_rem(self.open.len() as u64) else {
            return Prefix { tokens: Vec::new(), end: None, plan };
        };
        let at = at as usize;
        let id = self.open[at];
        let fork = &mut self.forks[id as usize];
        (fork.latest, fork.unused) = ((fork.latest + 1) % fork.count, fork.unused - 1);
        if fork.unused == 0 {
            self.open.swap_remove(at);
        }
        let end = Some((id, fork.latest));
        let (mut prefix, mut step) = (Vec::new(), end);
        while let Some((id, rank)) = step {
            let fork = &self.forks[id as usize];
            prefix.push(Token::Rank(rank.into()));
            prefix.resize(prefix.len() + fork.forced as usize, Token::Rank(0));
            step = fork.after;
        }
        prefix.reverse();
        Prefix { tokens: prefix, end, plan }
    }
}
