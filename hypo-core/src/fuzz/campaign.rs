//! Shares a worker's time among the ways of making inputs.

use std::path::PathBuf;
use std::time::Duration;

use super::corpus::MOST_LABELS;
use super::evaluator::{Evaluator, Halt, Mode, SharingExecutor};
use super::solve::Solver;
use super::{Field, SharedState, Stage};
use crate::config::Property;
use crate::config::settings::Config;
use crate::exec::Outcome;
use crate::output::database::Store;
use crate::phases::mutate::{EXPLORING, GROWING, Mutator};
use crate::phases::target::Climbers;
use crate::sample::Plan;
use crate::util::rng::Rng;

/// How long an activity keeps its turn, and one example stays the parent.
const TURN: Duration = Duration::from_micros(250);

/// How often the file is read for the finds of other workers, and smaller examples are written.
const SYNC: Duration = Duration::from_millis(500);

/// One mutated input in this many has its comparisons traced.
const TRACED: u64 = 32;

/// In one turn, edits add at most this many tokens, doubled fewer than this many times.
const LEAST_GROWTH: usize = 16;
const GROWTH_SCALES: u64 = 10;

/// One random example in this many is very small.
const SMALL: u64 = 4;

/// How many edits make one mutated input: any of these.
const EDITS: [usize; 10] = [1, 1, 1, 1, 2, 2, 2, 3, 4, 8];

#[derive(Clone, Copy)]
enum Task {
    /// Random examples, as in an ordinary run. Their boundary values and equal pairs find the
    /// bugs that coverage gives no hint of.
    Generate,
    Mutate,
    Solve,
    /// Raising the scores of `target`.
    Climb,
}

/// Fuzzes `property` until an input fails or the tool asks the worker to stop.
pub(crate) fn run(
    property: &Property,
    config: &Config,
    executor: &mut SharingExecutor<'_>,
) -> Halt {
    let (state, seed) = (executor.state, crate::util::rng::new_seed());
    // Random examples grow with their index, and a new worker should not start small again.
    let first = Plan { seed, index: state.get(Field::EarlierRuns) };
    let literals = config.source_literals.then(|| property.identity.package_root());
    let store = config.database.as_ref().map(|file| Store::new(file, property.identity.key()));
    let store = store.as_ref();
    let started = Evaluator::new(property, executor, seed).and_then(|mut evaluator| {
        evaluator.warm_up()?;
        evaluator.load_pins()?;
        evaluator.load()?;
        evaluator.load_kept(&store.map(Store::kept).unwrap_or_default())?;
        Ok(evaluator)
    });
    match started {
        Ok(evaluator) => {
            state.enter(Stage::Fuzzing);
            let mut campaign = Campaign::new(evaluator, first, literals);
            campaign.mutator.dictionary.given = given_words(state);
            campaign.run()
        }
        Err(halt) => halt,
    }
}

/// The words of the user's dictionaries.
fn given_words(state: &SharedState) -> Vec<Vec<u8>> {
    let (file, mut words) = (std::fs::read(state.argument_file()).unwrap_or_default(), Vec::new());
    let mut rest = &file[..];
    while let Some((&len, tail)) = rest.split_first()
        && let Some((word, tail)) = tail.split_at_checked(len.into())
    {
        words.push(word.to_vec());
        rest = tail;
    }
    words
}

struct Campaign<'l, 'a> {
    evaluator: Evaluator<'l, 'a>,
    rng: Rng,
    mutator: Mutator,
    solver: Solver,
    climbers: Climbers,
    labels: Vec<String>,
    next: Plan,
    /// For each activity, the time that it has had, divided by its share.
    used: [f64; 4],
}

impl<'l, 'a> Campaign<'l, 'a> {
    /// `first` is the first random example, and `literals` the root of the package that has them.
    fn new(evaluator: Evaluator<'l, 'a>, first: Plan, literals: Option<PathBuf>) -> Self {
        let mut rng = Rng::new(first.seed);
        Self {
            evaluator,
            mutator: Mutator::new(rng.next(), literals),
            solver: Solver::new(rng.next()),
            climbers: Climbers::new(rng.next()),
            labels: Vec::new(),
            rng,
            next: first,
            used: [0.0; 4],
        }
    }

    /// Fuzzes until there is a reason not to, and leaves the corpus on disk.
    fn run(mut self) -> Halt {
        let Err(halt) = self.take_turns();
        match (self.evaluator.save(), halt) {
            (Err(error), Halt::Stopped) => error,
            (_, halt) => halt,
        }
    }

    fn take_turns(&mut self) -> Result<std::convert::Infallible, Halt> {
        let mut synced = self.evaluator.pace.now;
        loop {
            let solving = if self.evaluator.corpus.has_unsolved() { 2.0 } else { 1.0 };
            let shares = [
                (Task::Generate, 2.0),
                (Task::Mutate, 6.0),
                (Task::Solve, solving),
                (Task::Climb, 3.0),
            ];
            let shares = &shares[..3 + usize::from(self.climbers.has_scores())];
            let used = |(activity, _): &&(Task, f64)| self.used[*activity as usize];
            let &(activity, share) = shares
                .iter()
                .min_by(|a, b| used(a).total_cmp(&used(b)))
                .expect("there are activities");
            let started = self.evaluator.pace.now;
            self.evaluator.pace.begin_turn();
            match activity {
                Task::Generate => self.repeat(Self::generate)?,
                Task::Mutate => self.mutate()?,
                Task::Solve => self.solve()?,
                Task::Climb => self.repeat(Self::climb)?,
            }
            self.evaluator.pace.tick();
            let now = self.evaluator.pace.now;
            self.used[activity as usize] += (now - started).as_secs_f64() / share;
            if !self.climbers.has_scores() {
                self.used[Task::Climb as usize] = self.used[Task::Generate as usize];
            }
            if now - synced > SYNC {
                self.evaluator.load()?;
                self.evaluator.resume()?;
                synced = self.evaluator.pace.now;
            }
        }
    }

    fn generate(&mut self) -> Result<(), Halt> {
        self.next.index += 1;
        let outcome = self.evaluator.generate(
            if self.rng.one_in(SMALL) { self.next.small() } else { self.next },
            Mode::Plain,
        )?;
        self.learn(outcome, Mode::Plain);
        Ok(())
    }

    /// Does `step` for one turn.
    fn repeat(&mut self, mut step: impl FnMut(&mut Self) -> Result<(), Halt>) -> Result<(), Halt> {
        let until = self.evaluator.pace.now + self.turn();
        while self.evaluator.pace.now < until {
            step(self)?;
        }
        Ok(())
    }

    fn turn(&self) -> Duration {
        TURN.max(self.evaluator.pace.usual * 4)
    }

    fn mutate(&mut self) -> Result<(), Halt> {
        if self.evaluator.corpus.len() == 0 {
            return self.generate();
        }
        let turn = self.turn();
        let Some(parent) = self.evaluator.corpus.pick(&mut self.rng, turn) else { return Ok(()) };
        // Each scale of growth gets the same time, so most runs are of short inputs.
        self.mutator.growth = LEAST_GROWTH << self.rng.below(GROWTH_SCALES);
        // The more inputs are rejected, the more turns go to the edits that keep an input valid.
        let state = self.evaluator.executor.state;
        let grows = self.rng.below(state.get(Field::Runs)) >= state.get(Field::Valid);
        self.repeat(|Self { evaluator, rng, mutator, .. }| {
            let donor = evaluator.corpus.any(rng);
            let (donor, edits) = (donor.as_ref().unwrap_or(&parent), rng.pick(&EDITS));
            let (mix, edits) =
                if grows { (GROWING, edits.div_ceil(3)) } else { (EXPLORING, edits) };
            let tokens = mutator.mutate(&parent, donor, mix, edits);
            let mode = if rng.one_in(TRACED) { Mode::Traced } else { Mode::Plain };
            evaluator.run(&tokens, mode).map(drop)
        })
    }

    fn solve(&mut self) -> Result<(), Halt> {
        let Self { evaluator, rng, solver, mutator, .. } = self;
        let turn = Solver::turn(evaluator);
        match evaluator.corpus.take_unsolved().or_else(|| evaluator.corpus.pick(rng, turn)) {
            Some(example) => solver.work_on(evaluator, &example, &mut mutator.dictionary),
            None => Ok(()),
        }
    }

    /// A climber that has no proposal is shown an example of the corpus, or a random one.
    fn climb(&mut self) -> Result<(), Halt> {
        let known = self.evaluator.corpus.any(&mut self.rng).filter(|_| self.rng.one_in(8));
        let outcome = match (self.climbers.propose(u64::MAX, 5), known) {
            (Some((tokens, _)), _) => self.evaluator.run(&tokens, Mode::Recorded)?,
            (None, Some(example)) => self.evaluator.run(&example.record.tokens, Mode::Recorded)?,
            (None, None) => {
                self.next.index += 1;
                self.evaluator.generate(self.next, Mode::Recorded)?
            }
        };
        self.learn(outcome, Mode::Recorded);
        Ok(())
    }

    fn learn(&mut self, mut outcome: Outcome, mode: Mode) {
        outcome.remarks.scores.retain(|(label, _)| {
            if self.labels.len() < MOST_LABELS && !self.labels.contains(label) {
                self.labels.push(label.clone());
            }
            self.labels.contains(label)
        });
        self.climbers
            .learn(&outcome.remarks.scores, (mode == Mode::Recorded).then_some(&outcome.record));
    }
}
