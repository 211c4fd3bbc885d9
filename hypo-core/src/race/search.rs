//! Runs one program again and again, until a run goes wrong or the schedules are used up.

use std::mem::take;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::time::Duration;

use super::history::History;
use super::orders::Orders;
use super::trial::{Rules, Trial, replace_lines};
use crate::choice::Token;
use crate::draw::data::{Body, Clock, Data, Ending, Input, Keep};
use crate::draw::{context, invalid};
use crate::sample::Sampler;
use crate::scheduler::{self, IS_SCHEDULED, Schedules};
use crate::util::clock::Instant;

/// How long a program is repeated on free threads: a new one, one that is being shrunk, and a pinned
/// or stored one.
const NEW_TIME: Duration = Duration::from_millis(8);
const SHRINKING_TIME: Duration = Duration::from_millis(30);
const KNOWN_TIME: Duration = Duration::from_millis(500);

/// With slow calls, the schedules of a new program, and those of any other, are cut short after this.
const NEW_SCHEDULES_TIME: Duration = Duration::from_secs(2);
const SCHEDULES_TIME: Duration = Duration::from_secs(20);

/// Threads that cannot go on may be waiting for one that the example did not start, so a deadlock
/// has to last. While one is being shrunk, the shorter time is enough.
const DEADLOCK_TIME: Duration = Duration::from_secs(1);
const SHORT_DEADLOCK_TIME: Duration = Duration::from_millis(15);

const NO_ORDER: &str = "No order of these calls, one at a time, gives these results.";
const DEADLOCK: &str = "These calls deadlock: some never return.";
const UNSTEADY: &str = "This type gives different results with no threads at all, so hypo cannot tell \
                        what is a race.";

/// Makes a value, draws the calls and makes them through its [`Trial`], and checks the value.
type Example<'a> = dyn FnMut(&mut Data, &mut Trial<'_>) + 'a;

/// One concurrent test.
pub struct Race {
    rules: Rules,
    /// Whether hypo decides the schedule.
    is_exact: bool,
    is_async: bool,
    has_failed: bool,
    has_deadlocked: bool,
    /// Whether a failure needed more than one preemption.
    needs_depth: bool,
}

/// A run, and what it showed.
struct Run {
    history: History,
    lines: Vec<String>,
    /// How many of the lines are the constructor's and the calls'.
    calls_end: usize,
    notes: Vec<String>,
    /// How its constructor, an invariant or the teardown ended.
    ending: Ending,
}

impl Race {
    /// For the rules with these `names` and `weights`.
    #[track_caller]
    pub fn new(
        names: &'static [&'static str],
        weights: &[u32],
        threads: usize,
        is_async: bool,
    ) -> Self {
        if weights.iter().all(|&weight| weight == 0) {
            invalid(Location::caller(), "the concurrent test has no rule whose weight is above 0");
        }
        let (rules, is_exact) =
            (Rules { names, weights: weights.to_vec(), threads }, is_async || IS_SCHEDULED);
        Self {
            rules,
            is_exact,
            is_async,
            has_failed: false,
            has_deadlocked: false,
            needs_depth: false,
        }
    }

    /// Runs one example.
    pub fn run(&mut self, data: &mut Data, example: &mut Example<'_>) {
        data.start_recording();
        let Err(run) = self.search(data, example).map_err(|run| *run) else { return };
        self.has_deadlocked |= run.history.deadlocked;
        replace_lines(data, 0, run.lines);
        context::remark(|example| example.remarks.notes = run.notes);
        let mut is_stopped = false;
        context::remark(|example| is_stopped = example.stop.is_some());
        self.has_failed |= !is_stopped;
        match run.history.panic {
            Some(payload) => resume_unwind(payload),
            None => data.stage.ending = run.ending,
        }
    }

    /// The error is the run that went wrong.
    fn search(&mut self, data: &mut Data, example: &mut Example<'_>) -> Result<(), Box<Run>> {
        let (started, is_new) = (Instant::now(), data.is_random());
        let time = match (is_new, self.has_failed) {
            (true, _) if self.is_exact => NEW_SCHEDULES_TIME,
            (false, _) if self.is_exact => SCHEDULES_TIME,
            (true, _) => NEW_TIME,
            (false, true) => SHRINKING_TIME,
            (false, false) => KNOWN_TIME,
        };
        let mut schedules = Schedules::new(!is_new && (self.needs_depth || !self.has_failed));
        let mut run = self.once(data, example, None, &mut schedules, 0);
        if let Ending::Skipped = run.ending {
            data.stage.ending = Ending::Skipped;
            return Ok(());
        }
        let (mut replay, mut orders) = (Replay::of(data), Orders::default());
        for round in 1.. {
            let is_concurrent = run.history.threads.contains(&2);
            let judged = self.judge(run, &mut orders, &mut replay, example);
            self.needs_depth |= judged.is_err() && schedules.is_deep();
            judged?;
            if !is_concurrent
                || started.elapsed() >= time
                || (self.is_exact && !schedules.advance())
            {
                break;
            }
            run = self.once(replay.restart(), example, None, &mut schedules, round);
        }
        Ok(())
    }

    fn judge(
        &self,
        mut run: Box<Run>,
        orders: &mut Orders,
        replay: &mut Replay,
        example: &mut Example<'_>,
    ) -> Result<(), Box<Run>> {
        let pauses = take(&mut run.history.pauses);
        if run.history.panic.is_some() || !matches!(run.ending, Ending::Passed) {
            run.notes.extend(pauses);
            return Err(run);
        }
        if run.history.deadlocked {
            return Err(run.failing(DEADLOCK, pauses));
        }
        let mut sequentially = |order: &[usize]| {
            self.once(replay.restart(), example, Some(order), &mut Schedules::default(), 0)
        };
        let mut results = |order: &[usize]| {
            let run = sequentially(order);
            if run.history.panic.is_some() { Err(run) } else { Ok(run.history) }
        };
        if orders.explain(&run.history, &mut Vec::new(), &mut results)? {
            return Ok(());
        }
        if let Some((order, answers)) = orders.find_unsteady(&mut results)? {
            return Err(sequentially(&order)
                .failing(UNSTEADY, vec![format!("The last call gave {answers}.")]));
        }
        let details = [run.history.timing(), pauses].concat();
        Err(run.failing(NO_ORDER, details))
    }

    fn once(
        &self,
        data: &mut Data,
        example: &mut Example<'_>,
        order: Option<&[usize]>,
        schedules: &mut Schedules,
        round: u64,
    ) -> Box<Run> {
        let is_scheduled = IS_SCHEDULED && !self.is_async;
        let is_sure = self.has_deadlocked && !data.is_showing();
        let patience = if is_sure { SHORT_DEADLOCK_TIME } else { DEADLOCK_TIME };
        if is_scheduled {
            scheduler::begin(take(schedules), data.is_showing());
        }
        let (history, texts) = Default::default();
        let mut trial = Trial {
            rules: &self.rules,
            order,
            schedules,
            patience,
            round,
            history,
            texts,
            first_line: 0,
        };
        let result = catch_unwind(AssertUnwindSafe(|| example(data, &mut trial)));
        let Trial { mut history, texts, first_line, .. } = trial;
        if is_scheduled {
            (*schedules, history.pauses) = scheduler::end();
        }
        history.panic = history.panic.take().or(result.err());
        let mut notes = Vec::new();
        context::remark(|example| notes = take(&mut example.remarks.notes));
        let (lines, ending) = (data.stage.shown.program.clone(), take(&mut data.stage.ending));
        Box::new(Run { history, lines, calls_end: first_line + texts.len(), notes, ending })
    }
}

impl Run {
    fn failing(mut self: Box<Self>, verdict: &str, details: Vec<String>) -> Box<Self> {
        self.lines.truncate(self.calls_end);
        self.ending = Ending::Race([vec![verdict.to_owned()], details].concat().join("\n"));
        self
    }
}

/// Draws an example once more from its choices.
struct Replay {
    tokens: Vec<Token>,
    keep: Keep,
    data: Data,
}

impl Replay {
    fn of(original: &Data) -> Self {
        let mut data = Data::new(Sampler::new(None), 0);
        data.stage.body_draws = true;
        let keep = if original.is_showing() { Keep::Text } else { Keep::Verdict };
        Self { tokens: original.record.tokens.clone(), keep, data }
    }

    fn restart(&mut self) -> &mut Data {
        (self.data.record, self.data.stage.shown) = Default::default();
        self.data.begin(Input::replay(&self.tokens), Body::Run, self.keep, Some(Clock::default()));
        &mut self.data
    }
}
