//! Picks the next example, and with `jobs` tells the executor of those after it.
//!
//! Plain random examples are known in advance, so how many are told of changes nothing. An example
//! that is learned from others is proposed a fixed number of steps early, which `jobs` decides.

use super::{Generation, Origin, REMEMBERED, STALL, TIMED_EXAMPLES, learn};
use crate::choice::Token;
use crate::config::Shape;
use crate::exec::{AHEAD, Input, RunOptions, Verdict};
use crate::phases::search::SearchError;
use crate::sample::Plan;

const MOST_PER_VALID: u64 = 16;

/// An input that is waiting for its turn.
pub(super) struct Proposal {
    source: Proposer,
    tokens: Vec<Token>,
    plan: Plan,
    record: bool,
}

/// Who proposed an input, and what it must be reminded of with the outcome.
#[derive(Clone, Copy)]
enum Proposer {
    Random,
    Climber(Option<usize>),
    Frontier { is_cut: bool },
    Learner(learn::Kind),
}

impl Proposal {
    fn origin(&self) -> Origin {
        match self.source {
            Proposer::Random => Origin::Random,
            Proposer::Climber(_) => Origin::Target,
            Proposer::Frontier { .. } | Proposer::Learner(_) => Origin::Learned,
        }
    }

    fn input(&self) -> Input<'_> {
        // A filter that tried again would put a random value in the place of an edited one.
        let strict = matches!(self.source, Proposer::Learner(_)) && !self.tokens.is_empty();
        Input { tokens: &self.tokens, strict, ..Input::random(self.plan) }
    }
}

impl Generation<'_, '_> {
    /// How many inputs are chosen before the first of them has run. Only valid ones keep a worker
    /// busy, so there are more where few are valid.
    pub(super) fn window(&self) -> usize {
        let (jobs, valid) = (self.search.config.jobs as u64, self.search.valid);
        if jobs == 1 {
            return 1;
        }
        let wanted = self.goal.saturating_sub(valid).clamp(1, 2 * jobs);
        (wanted * (valid + self.wasted).div_ceil(valid.max(1)).clamp(1, MOST_PER_VALID)) as usize
    }

    pub(super) fn step(&mut self) -> Result<(), SearchError> {
        let valid = self.search.valid;
        if self.domain.is_some() && (self.repeats >= STALL || valid >= REMEMBERED / 2) {
            self.cover_domain(u64::MAX)?;
            self.repeats = 0;
            return Ok(());
        }
        self.learn_from_kept();
        let learns =
            self.climbers.has_scores() || self.learner.is_active() || self.frontier.listens();
        let is_shared = self.search.executor.jobs() > 1;
        while learns && self.waiting.len() < self.window() {
            let proposal = self.propose();
            self.waiting.push_back(proposal);
        }
        if self.waiting.is_empty() {
            let needs_clock = self.is_slow || self.next.examples_before_growth() == 0;
            if valid >= TIMED_EXAMPLES && !needs_clock && !is_shared && self.search.allows_bursts()
            {
                return self.burst();
            }
            let proposal = self.random(false);
            self.waiting.push_back(proposal);
        }
        if is_shared {
            self.expect(learns);
        }
        let Some(proposal) = self.waiting.pop_front() else { return Ok(()) };
        if let Proposer::Climber(proposer) = proposal.source {
            self.climbers.proposer = proposer;
        }
        let outcome = self.single(proposal.origin(), proposal.input(), proposal.record)?;
        match proposal.source {
            Proposer::Random => self.learner.learn(outcome, proposal.plan, learn::Kind::Random),
            Proposer::Learner(kind) => self.learner.learn(outcome, proposal.plan, kind),
            Proposer::Frontier { is_cut: true } => self.frontier.settle_cut(),
            Proposer::Frontier { .. } | Proposer::Climber(_) => {}
        }
        Ok(())
    }

    /// Gives an active learner the next kept input. One at each step spreads the cost.
    fn learn_from_kept(&mut self) {
        if let Some((tokens, rest)) = self.unlearned.split_first()
            && self.learner.is_active()
        {
            let is_plain = self.search.shape == Shape::Plain;
            let options = if is_plain { RunOptions::PREVIEW } else { RunOptions::RECORD };
            let outcome = self.search.executor.run(Input::replay(tokens), options);
            if matches!(outcome.verdict, Verdict::Passed | Verdict::Skipped) {
                self.learner.start_from(outcome.record);
            }
            self.unlearned = rest;
        }
    }

    fn propose(&mut self) -> Proposal {
        let record = self.climbers.has_scores()
            || self.learner.wants_record()
            || self.frontier.needs_records();
        let was_cutting = self.frontier.is_cutting();
        if let Some((tokens, plan)) = self.climbers.propose(self.search.valid, 2) {
            Proposal {
                source: Proposer::Climber(self.climbers.proposer.take()),
                tokens,
                plan,
                record: true,
            }
        } else if let Some((tokens, plan)) = self.frontier.propose() {
            let is_cut = self.frontier.is_cutting() && !was_cutting;
            Proposal { source: Proposer::Frontier { is_cut }, tokens, plan, record: true }
        } else if let Some((tokens, plan, kind)) = self.learner.propose() {
            Proposal { source: Proposer::Learner(kind), tokens, plan, record }
        } else {
            self.random(record)
        }
    }

    fn random(&mut self, record: bool) -> Proposal {
        Proposal { source: Proposer::Random, tokens: Vec::new(), plan: self.take_plan(), record }
    }

    /// Tells the executor of the inputs that are waiting, and of the random ones after them unless
    /// the next `are_learned`.
    fn expect(&mut self, are_learned: bool) {
        let mut runs: Vec<(Input<'_>, RunOptions)> = Vec::new();
        for proposal in &self.waiting {
            runs.push((proposal.input(), self.options(proposal.origin(), proposal.record)));
        }
        let left = self.goal.saturating_sub(self.search.valid);
        let most = left.min((self.search.config.jobs * AHEAD) as u64) as usize;
        let mut plan = self.next;
        while !are_learned && runs.len() < most {
            runs.push((Input::random(plan), self.options(Origin::Random, false)));
            plan.index += 1;
        }
        // An example that is larger than those before it must wait until they have been quick.
        runs.retain(|(input, _)| input.random.is_none_or(|plan| plan.examples_before_growth() > 0));
        self.search.expect(&runs, 1);
    }
}
