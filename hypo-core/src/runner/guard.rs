//! The executor of a test: examples run in this process, under watch, unless they may be fatal.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::choice::Token;
use crate::context;
use crate::crash::{Evidence, Watch};
use crate::exec::{Burst, BurstEnd, Cursor, Executor, Input, Local, News, Outcome, Verdict, Want};
use crate::isolate::{Isolated, SavedInput};
use crate::property::Property;
use crate::settings::{Config, Phase};
use crate::wire::{Wire, wire_enum, wire_struct};

/// Where a search stands: what a rescue needs in order to go on with it.
#[derive(Default)]
pub(super) struct Situation {
    /// The property's.
    pub(super) path: String,
    pub(super) seed: u64,
    /// `None` before the first.
    pub(super) phase: Option<Phase>,
    /// The valid examples generated before `input`.
    pub(super) valid: u64,
    pub(super) slowest: Duration,
    pub(super) known: Vec<Known>,
    pub(super) input: SavedInput,
    /// Whether `input` is only the first of a burst.
    pub(super) in_burst: bool,
}

/// A finding so far.
pub(super) struct Known {
    pub(super) tokens: Vec<Token>,
    pub(super) phase: Phase,
    pub(super) found_after: u64,
}

wire_struct! {
    Situation { path, seed, phase, valid, slowest, known, input, in_burst }
    Known { tokens, phase, found_after }
}
wire_enum! { Phase { 0 Explicit, 1 Reuse, 2 Generate, 3 Target, 4 Shrink, 5 Explain } }

impl Situation {
    /// Reads what [`Shared`] wrote, with a burst's cursor applied.
    pub(super) fn read(mut evidence: &[u8]) -> Option<Self> {
        let (index, skipped): (u64, u64) = Wire::get(&mut evidence).ok()?;
        let mut situation = Self::get(&mut evidence).ok()?;
        if let Some(mut plan) = situation.input.input().random.filter(|_| situation.in_burst) {
            situation.valid += index.saturating_sub(plan.index + skipped);
            plan.index = index;
            situation.input = Input::random(plan).into();
        }
        Some(situation)
    }
}

/// What the watchdog can reach. The lock is never held while an example runs.
struct Shared {
    situation: Mutex<Situation>,
    cursor: Arc<Cursor>,
}

impl Shared {
    fn situation(&self) -> MutexGuard<'_, Situation> {
        self.situation.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Evidence for Shared {
    fn position(&self) -> u64 {
        self.cursor.read().0
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let situation = self.situation();
        self.cursor.read().put(out)?;
        situation.put(out)
    }
}

pub(super) struct Guard<'a> {
    property: &'a Property,
    config: &'a Config,
    local: Local<'a>,
    shared: Arc<Shared>,
    watch: Option<Watch>,
    /// Whether examples run in a worker: `None` if they never can, as inside another's example.
    isolating: Option<bool>,
    isolated: Option<Isolated>,
}

impl<'a> Guard<'a> {
    pub(super) fn new(property: &'a Property, config: &'a Config, local: Local<'a>) -> Self {
        let path = property.identity.path();
        let is_outermost = !context::in_example() && !cfg!(miri);
        let situation = Mutex::new(Situation { path: path.clone(), ..Situation::default() });
        let shared = Arc::new(Shared { situation, cursor: local.cursor() });
        let watch = (is_outermost && !config.isolate && !super::rescue::is_helper())
            .then(|| Watch::new(&path, config.timeout, config.catch_crashes, shared.clone()));
        let (watch, isolating) = (watch.flatten(), is_outermost.then_some(config.isolate));
        Self { property, config, local, shared, watch, isolating, isolated: None }
    }

    fn worker(&mut self) -> Option<&mut Isolated> {
        let new = || Isolated::new(self.property, self.config);
        (self.isolating == Some(true)).then(|| self.isolated.get_or_insert_with(new))
    }

    /// Runs `work`, which tells how long its slowest body took at most and how many were valid.
    fn watched<T>(
        &mut self,
        input: Input<'_>,
        in_burst: bool,
        work: impl FnOnce(&mut Local<'a>) -> (T, Duration, u64),
    ) -> T {
        let Some(watch) = &self.watch else { return work(&mut self.local).0 };
        let input = input.into();
        let mut situation = self.shared.situation();
        (situation.input, situation.in_burst) = (input, in_burst);
        drop(situation);
        watch.enter();
        let (result, time, valid) = work(&mut self.local);
        watch.leave();
        let mut situation = self.shared.situation();
        situation.slowest = situation.slowest.max(time);
        if situation.phase == Some(Phase::Generate) {
            situation.valid += valid;
        }
        result
    }
}

fn is_valid(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Passed | Verdict::Failed(_))
}

impl Executor for Guard<'_> {
    fn run(&mut self, input: Input<'_>, want: Want) -> Outcome {
        if let Some(worker) = self.worker() {
            let outcome = worker.run(input, want);
            // Without `isolate`, a worker is only a precaution.
            if worker.broken().is_none() || self.config.isolate {
                return outcome;
            }
        }
        self.watched(input, false, |local| {
            let outcome = local.run(input, want);
            let (time, valid) = (outcome.body_time, is_valid(&outcome) && !want.net_time);
            (outcome, time, u64::from(valid))
        })
    }

    fn burst(&mut self, burst: Burst) -> BurstEnd {
        if let Some(worker) = self.worker() {
            return worker.burst(burst);
        }
        self.watched(Input::random(burst.first), true, |local| {
            let started = Instant::now();
            let end = local.burst(burst);
            let valid = end.passed + u64::from(end.last.as_deref().is_some_and(is_valid));
            (end, started.elapsed(), valid)
        })
    }

    fn hear(&mut self, news: News<'_>) {
        match news {
            News::Risky(risky) => {
                let isolating = risky || self.config.isolate;
                self.isolating = self.isolating.map(|_| isolating);
                self.isolated.take_if(|_| !isolating);
            }
            News::Phase { phase, seed } => {
                let mut situation = self.shared.situation();
                (situation.phase, situation.seed) = (Some(phase), seed);
            }
            News::Finding { index, tokens, phase, found_after } => {
                let new = Known { tokens: tokens.to_vec(), phase, found_after };
                let known = &mut self.shared.situation().known;
                if index < known.len() { known[index] = new } else { known.push(new) }
            }
        }
    }
}
