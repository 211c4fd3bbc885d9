//! Executes the program of one example, as often as it is asked to, and judges an execution.

use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::execution::{Execution, Manner, Trace};
use super::lines;
use super::orders::Orders;
use super::search::Rules;
use super::stall::Patience;
use super::tally::Tally;
use crate::choice::Token;
use crate::draw::context;
use crate::draw::data::{Body, Clock, Data, Ending, Input, Keep};
use crate::draw::faults::{self, DropError};
use crate::sample::Sampler;
use crate::scheduler::{self, IS_SCHEDULED, Schedules};

const NO_ORDER: &str = "No order of these calls, one at a time, gives these results.";
const DEADLOCK: &str = "These calls deadlock: some never return.";
const LOST_WAKE_UP: &str =
    "A wake-up was lost: a call still waits that would return after every order of the others.";
const UNSTEADY: &str = "This type gives different results with no threads at all, so hypo cannot tell \
                        what is a race.";
const MAY_BLOCK: &str = "If a call may rightly wait for another, mark its rule `#[blocking]`.";

/// Makes a value, draws the calls and makes them through its [`Execution`], and checks the value.
pub(super) type Example<'a> = dyn FnMut(&mut Data, &mut Execution<'_>) + 'a;

/// An execution that has ended.
pub(super) struct Executed {
    pub(super) trace: Trace,
    /// If it is shown: the lines of its example, and how many are the constructor's and the calls'.
    pub(super) lines: Vec<String>,
    calls_end: usize,
    pub(super) notes: Vec<String>,
    /// How its constructor, an invariant or the teardown ended.
    pub(super) ending: Ending,
    pub(super) rests_on_time: bool,
}

/// What is wrong with an execution.
pub(super) enum Flaw {
    /// It panicked, deadlocked or gave `Err`.
    Own,
    NoOrder,
    LostWakeUp,
    /// This other execution went wrong, although it made its calls one at a time.
    InOrder(Box<Executed>),
}

impl Flaw {
    pub(super) fn is_of_the_results(&self) -> bool {
        matches!(self, Self::NoOrder | Self::LostWakeUp)
    }

    /// The execution to report, with the words for this flaw of `executed`.
    pub(super) fn blame(self, mut executed: Box<Executed>) -> Box<Executed> {
        let Trace { plan, history, pauses, .. } = &executed.trace;
        let has_threads = (0..history.calls.len())
            .any(|call| history.calls[call].was_made() && !history.sequence.contains(&call));
        let mut details: Vec<_> =
            pauses.iter().map(|pause| lines::pause(pause, has_threads)).collect();
        let verdict = match self {
            Self::InOrder(other) => return other,
            Self::Own if !history.is_deadlocked => {
                executed.notes.append(&mut details);
                return executed;
            }
            Self::Own => {
                let is_lone = history.calls.iter().filter(|call| call.is_unfinished()).count() == 1;
                details.extend(is_lone.then(|| MAY_BLOCK.to_owned()));
                DEADLOCK
            }
            Self::NoOrder | Self::LostWakeUp => {
                details.splice(..0, lines::timing(plan, history));
                if matches!(self, Self::NoOrder) { NO_ORDER } else { LOST_WAKE_UP }
            }
        };
        executed.failing(verdict, details)
    }
}

impl Executed {
    fn has_failed(&self) -> bool {
        let history = &self.trace.history;
        history.panic.is_some() || history.is_deadlocked || !matches!(self.ending, Ending::Passed)
    }

    /// Checks the tracked values, once the results have been compared. A use of a dead value takes the
    /// place of any other `flaw`. A leak counts only if nothing else went wrong and no call waits.
    pub(super) fn check_tracked(&mut self, flaw: Option<Flaw>) -> Option<Flaw> {
        let history = &mut self.trace.history;
        let Some(log) = history.faults.clone() else { return flaw };
        history.drop_results();
        let skips_leaks = flaw.is_some() || history.has_unfinished();
        let Some(DropError { message, .. }) = log.close_ledger(skips_leaks) else { return flaw };
        (history.panic, history.is_deadlocked) = (None, false);
        // The first line tells one bug from another, so it must not have the value's number.
        self.ending = Ending::Race(message.replacen(": ", ":\n  ", 1));
        Some(Flaw::Own)
    }

    fn failing(mut self: Box<Self>, verdict: &str, details: Vec<String>) -> Box<Self> {
        self.lines.truncate(self.calls_end);
        self.ending = Ending::Race([vec![verdict.to_owned()], details].concat().join("\n"));
        self
    }
}

pub(super) struct ProgramRunner<'a, 'e> {
    pub(super) rules: &'a Rules,
    patience: &'a mut Patience,
    data: &'a mut Data,
    example: &'a mut Example<'e>,
    /// After the first execution: the choices that it made, and a `Data` that replays them.
    copy: Option<(Vec<Token>, Data)>,
    pub(super) tally: Tally,
}

impl<'a, 'e> ProgramRunner<'a, 'e> {
    pub(super) fn new(
        rules: &'a Rules,
        patience: &'a mut Patience,
        data: &'a mut Data,
        example: &'a mut Example<'e>,
    ) -> Self {
        Self { rules, patience, data, example, copy: None, tally: Tally::default() }
    }

    pub(super) fn execute(
        &mut self,
        manner: Manner<'_>,
        schedules: &mut Schedules,
    ) -> Box<Executed> {
        let keep = if self.data.is_showing() { Keep::Text } else { Keep::Verdict };
        let (data, original) = match &mut self.copy {
            Some((tokens, copy)) => {
                (copy.record, copy.stage.shown) = Default::default();
                copy.begin(Input::replay(tokens), Body::Run, keep, Some(Clock::default()));
                (copy, Some(&mut *self.data))
            }
            None => (&mut *self.data, None),
        };
        let (rules, patience, trace) = (self.rules, &mut *self.patience, Trace::default());
        let mut execution = Execution { rules, manner, schedules, patience, original, trace };
        // A runtime's threads cannot be scheduled, so with `async` rules only the calls are.
        if IS_SCHEDULED && !rules.any(|rule| rule.is_async) {
            execution.start_scheduler(data, true);
        }
        let result = catch_unwind(AssertUnwindSafe(|| (self.example)(data, &mut execution)));
        let mut trace = execution.trace;
        if trace.has_scheduler {
            *schedules = scheduler::end();
        }
        let (mut notes, mut lines, mut calls_end) =
            (Vec::new(), data.stage.shown.program.clone(), 0);
        if keep == Keep::Text && !trace.history.calls.is_empty() {
            let made = lines::made(&trace.plan, &trace.history);
            calls_end = trace.lines.start + made.len();
            lines.splice(trace.lines.clone(), made.iter().map(|line| line.text(&trace.texts)));
        }
        trace.history.panic = trace.history.panic.take().or(result.err());
        trace.history.faults = faults::Log::detach();
        context::remark(|example| notes = take(&mut example.remarks.notes));
        let (ending, rests_on_time) = (take(&mut data.stage.ending), trace.history.rests_on_time);
        self.tally.count(&trace, manner);
        self.copy.get_or_insert_with(|| {
            let mut copy = Data::new(Sampler::new(None), 0);
            copy.stage.body_draws = true;
            (self.data.record.tokens.clone(), copy)
        });
        Box::new(Executed { trace, lines, calls_end, notes, ending, rests_on_time })
    }

    /// What is wrong with `executed`, if anything. Orders are executed in this `manner`.
    pub(super) fn judge(
        &mut self,
        executed: &Executed,
        orders: &mut Orders,
        manner: Manner<'_>,
    ) -> Option<Flaw> {
        if executed.has_failed() {
            return Some(Flaw::Own);
        }
        self.linearize(&executed.trace, orders, manner)
            .unwrap_or_else(|other| Some(Flaw::InOrder(other)))
    }

    fn linearize(
        &mut self,
        Trace { plan, history, .. }: &Trace,
        orders: &mut Orders,
        manner: Manner<'_>,
    ) -> Result<Option<Flaw>, Box<Executed>> {
        let mut in_order = |order: &[usize]| {
            self.execute(Manner { order: Some(order), ..manner }, &mut Schedules::default())
        };
        let mut results = |order: &[usize]| match in_order(order) {
            executed if executed.has_failed() => Err(Flaw::Own.blame(executed)),
            executed => Ok(executed.trace.history),
        };
        if orders.explain((plan, history), true, &mut results)? {
            return Ok(None);
        }
        if let Some((order, answers)) = orders.find_unsteady(history, &mut results)? {
            let details = vec![format!("The last call gave {answers}.")];
            return Err(in_order(&order).failing(UNSTEADY, details));
        }
        let only_waits_wrongly =
            history.has_unfinished() && orders.explain((plan, history), false, &mut results)?;
        Ok(Some(if only_waits_wrongly { Flaw::LostWakeUp } else { Flaw::NoOrder }))
    }
}
