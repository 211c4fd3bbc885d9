//! Executes one program again and again, until an execution goes wrong or the schedules are used up.

use std::panic::{Location, resume_unwind};
use std::time::Duration;

use super::execution::{Manner, replace_lines};
use super::lines::{self, Line};
use super::orders::Orders;
use super::plan::ConcurrentRule;
use super::program::{Example, Executed, ProgramRunner};
use super::stall::{Care, Patience};
use super::tally;
use crate::choice::Token;
use crate::draw::data::{Data, Ending};
use crate::draw::remarks::Panic;
use crate::draw::{context, invalid};
use crate::scheduler::{IS_SCHEDULED, Schedules};
use crate::util::clock::Instant;
use crate::util::{panics, terminal};

/// How long a program is repeated on free threads: a new one, one that is being shrunk, and a pinned
/// or stored one.
const NEW_TIME: Duration = Duration::from_millis(8);
const SHRINKING_TIME: Duration = Duration::from_millis(30);
const KNOWN_TIME: Duration = Duration::from_millis(500);

/// With slow calls, the schedules of a new program, and those of any other, are cut short after this.
const NEW_SCHEDULES_TIME: Duration = Duration::from_secs(2);
const SCHEDULES_TIME: Duration = Duration::from_secs(20);

/// Under `cargo test`, the same for a new program that may block. Each wait takes a look at all threads.
const NEW_BLOCKING_TIME: Duration = Duration::from_millis(50);

/// What tokio and actix panic with on a thread that is not their runtime's.
const NO_RUNTIME: [&str; 3] =
    ["context of a Tokio", "`spawn_local` called", "System is not running"];

/// The rules of a type, and how many threads call them.
pub(super) struct Rules {
    pub(super) names: &'static [&'static str],
    pub(super) rules: Vec<ConcurrentRule>,
    pub(super) weights: Vec<u32>,
    pub(super) threads: usize,
}

impl Rules {
    pub(super) fn any(&self, test: fn(&ConcurrentRule) -> bool) -> bool {
        self.rules.iter().any(test)
    }
}

/// One concurrent test.
pub struct Race {
    rules: Rules,
    patience: Patience,
    learnt: Learnt,
    /// The calls and results of each program that has failed. If its failure comes and goes, the
    /// execution that is shown may pass, and its results would only mislead.
    failures: Vec<(Vec<Token>, Vec<Line>)>,
}

/// What the failures so far say about where to look for more.
#[derive(Default)]
struct Learnt {
    has_failed: bool,
    has_failed_on_threads: bool,
    has_stalled: bool,
    /// Whether a failure needed more than one preemption.
    needs_depth: bool,
    has_missed_the_runtime: bool,
}

impl Race {
    /// For the `rules` with these `names`.
    #[track_caller]
    pub fn new(names: &'static [&'static str], rules: &[ConcurrentRule], threads: usize) -> Self {
        let weights: Vec<_> = rules.iter().map(|rule| rule.weight).collect();
        if weights.iter().all(|&weight| weight == 0) {
            invalid(Location::caller(), "the concurrent test has no rule whose weight is above 0");
        }
        let rules = Rules { names, rules: rules.to_vec(), weights, threads };
        Self {
            rules,
            patience: Patience::default(),
            learnt: Learnt::default(),
            failures: Vec::new(),
        }
    }

    /// Runs one example.
    pub fn run(&mut self, data: &mut Data, example: &mut Example<'_>) {
        data.start_recording();
        self.patience.is_shrinking = self.learnt.has_stalled && !data.is_showing();
        let is_new = data.is_random();
        let mut runner = ProgramRunner::new(&self.rules, &mut self.patience, data, example);
        let result = self.learnt.search(&mut runner, is_new);
        let mut is_stopped = false;
        context::remark(|example| is_stopped = example.stop.is_some());
        tally::add(&runner.tally, &self.rules, result.is_err() && !is_stopped);
        let (Ok(last) | Err(last)) = &result;
        if let Some(log) = last.trace.history.faults.clone() {
            // The example keeps this log for its trace of faults. Its values need no further check.
            log.close_ledger(true);
            log.attach();
        }
        let mut executed = match result {
            Ok(passed) => return self.show_pass(data, &passed),
            Err(executed) => *executed,
        };
        let history = &mut executed.trace.history;
        context::remark(|example| {
            if let Some(payload) = &history.panic {
                forget_repeats(&mut example.remarks.panics, &panics::message(&**payload));
            }
            example.remarks.notes = executed.notes;
            example.remarks.needs_solitude |= executed.rests_on_time;
        });
        replace_lines(data, 0, executed.lines);
        let panic = history.panic.take();
        if !is_stopped {
            self.learnt.has_failed = true;
            self.learnt.has_stalled |= history.has_unfinished() && panic.is_none();
            if !history.calls.is_empty() {
                let lines = lines::made(&executed.trace.plan, history);
                self.failures.push((data.record.tokens.clone(), lines));
            }
        }
        match panic {
            Some(payload) => resume_unwind(payload),
            None => data.stage.ending = executed.ending,
        }
    }

    /// Shows the program of an example that has passed, with the results of an earlier failure or none.
    fn show_pass(&self, data: &mut Data, passed: &Executed) {
        let trace = &passed.trace;
        if let Ending::Skipped = passed.ending {
            data.stage.ending = Ending::Skipped;
        } else if data.is_showing() {
            let failure = self.failures.iter().rfind(|failure| failure.0 == data.record.tokens);
            let planned = lines::planned(&trace.plan, &trace.plan.in_order().0);
            let lines = failure.map_or(&planned, |failure| &failure.1).iter();
            replace_lines(
                data,
                trace.lines.start,
                lines.map(|line| line.text(&trace.texts)).collect(),
            );
        }
    }
}

/// Keeps one of the `panics` that come from the place of the one with this `message`. Two threads
/// that fail the same assertion show the same bug as one thread does.
fn forget_repeats(panics: &mut Vec<Panic>, message: &str) {
    if let Some(at) = panics.iter().rposition(|panic| panic.message == message) {
        let (reported, mut later) = (panics.remove(at), panics.split_off(at));
        panics.retain(|panic| panic.location != reported.location);
        later.retain(|panic| panic.location != reported.location);
        panics.push(reported);
        panics.append(&mut later);
    }
}

/// The error is the execution that went wrong. Otherwise it is any one that passed.
type Searched = Result<Box<Executed>, Box<Executed>>;

impl Learnt {
    /// `async` rules are polled on one thread first, since a failure there always repeats.
    fn search(&mut self, runner: &mut ProgramRunner<'_, '_>, is_new: bool) -> Searched {
        let rules = runner.rules;
        if rules.any(|rule| rule.is_async) && !rules.any(|rule| rule.is_blocking && !rule.is_async)
        {
            let passed = self.explore(runner, is_new, false)?;
            let is_shrinking_without = !is_new && self.has_failed && !self.has_failed_on_threads;
            if !passed.trace.is_sendable
                || !passed.trace.plan.is_concurrent()
                || is_shrinking_without
            {
                return Ok(passed);
            }
            return match self.explore(runner, is_new, true) {
                Err(failed) if self.excuses(&failed) => Ok(passed),
                result => result.inspect_err(|_| self.has_failed_on_threads = true),
            };
        }
        self.explore(runner, is_new, true)
    }

    /// Whether a call `failed` only because hypo cannot bring its runtime to another thread.
    fn excuses(&mut self, failed: &Executed) -> bool {
        let message = failed.trace.history.panic.as_deref().map(|payload| panics::message(payload));
        let Some(message) =
            message.filter(|text| NO_RUNTIME.iter().any(|words| text.contains(words)))
        else {
            return false;
        };
        context::remark(|example| example.remarks.panics.clear());
        if !std::mem::replace(&mut self.has_missed_the_runtime, true) {
            terminal::warn(format_args!(
                "some programs of a concurrent test stay on one thread, because on others a call \
                 panics: {message}\nWrite `#[hypo::concurrent(one_thread)]` to keep them all there."
            ));
        }
        true
    }

    fn explore(
        &mut self,
        runner: &mut ProgramRunner<'_, '_>,
        is_new: bool,
        on_threads: bool,
    ) -> Searched {
        let (started, is_exact) = (Instant::now(), IS_SCHEDULED || !on_threads);
        let may_block = runner.rules.any(|rule| rule.is_blocking);
        let mut time = match (is_new, self.has_failed) {
            (true, _) if may_block && !on_threads && !IS_SCHEDULED => NEW_BLOCKING_TIME,
            (true, _) if is_exact => NEW_SCHEDULES_TIME,
            (false, _) if is_exact => SCHEDULES_TIME,
            (true, _) => NEW_TIME,
            (false, true) => SHRINKING_TIME,
            (false, false) => KNOWN_TIME,
        };
        let mut schedules = Schedules::new(!is_new && (self.needs_depth || !self.has_failed));
        let mut manner = Manner { on_threads, order: None, care: Care::Guess, round: 0 };
        let (mut orders, mut care_of_orders) = (Orders::default(), Care::Guess);
        loop {
            let mut executed = runner.execute(manner, &mut schedules);
            if let Ending::Skipped = executed.ending {
                return Ok(executed);
            }
            let for_orders = Manner { care: care_of_orders, ..manner };
            let mut flaw = runner.judge(&executed, &mut orders, for_orders);
            if flaw.is_some() && orders.rests_on_time && care_of_orders == Care::Guess {
                (orders, care_of_orders) = (Orders::default(), Care::Careful);
                flaw =
                    runner.judge(&executed, &mut orders, Manner { care: care_of_orders, ..manner });
            }
            let flaw = executed.check_tracked(flaw);
            let history = &executed.trace.history;
            let is_guess =
                history.rests_on_time && history.has_unfinished() && manner.care == Care::Guess;
            match flaw {
                // The calls that seem to wait may only be slow, so the execution is made again.
                Some(flaw) if is_guess && flaw.is_of_the_results() => {
                    (manner.care, time) = (Care::Sure, time.max(started.elapsed() + KNOWN_TIME));
                    schedules.rewind();
                    continue;
                }
                Some(flaw) => {
                    self.needs_depth |= schedules.is_deep();
                    executed = flaw.blame(executed);
                    executed.rests_on_time |= orders.rests_on_time;
                    return Err(executed);
                }
                None if is_exact => manner.care = Care::Guess,
                None => {}
            }
            let has_more =
                if is_exact { schedules.advance() } else { executed.trace.plan.is_concurrent() };
            if !has_more || started.elapsed() >= time || runner.tally.has_left_enough() {
                return Ok(executed);
            }
            manner.round += 1;
        }
    }
}
