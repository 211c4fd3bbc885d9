//! One execution of a program: what the macro's closure calls to draw the calls and to make them.

#![allow(unsafe_code)]

use std::future::poll_fn;
use std::mem::take;
use std::panic::Location;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use super::history::{History, Journal};
use super::lane::{Job, Lane, SendJob};
use super::lines::{self, Line};
use super::lock;
use super::plan::CallPlan;
use super::search::Rules;
use super::stall::{Care, Patience, Stall};
use super::tasks::Tasks;
use super::threads::{Remains, Threads};
use crate::draw::data::Data;
use crate::draw::example::end_step;
use crate::draw::{self, invalid};
use crate::scheduler::{self, IS_SCHEDULED, Pause, Schedules};
use crate::util::panics::ignoring_panics;

/// Runs a thread's work where it can use the timers and tasks of the test's runtime.
pub type EnterRuntime = Arc<dyn Fn(&mut dyn FnMut()) + Send + Sync>;

/// The real threads, or the tasks, that make the calls of an execution.
pub(super) trait Callers {
    /// Lets each of these `threads` make one more call, for each time that it is named. If they go
    /// `together`, the schedule decides how their calls interleave.
    fn allow(&mut self, threads: &[usize], together: bool);

    /// Is `Ready` once all the calls that were allowed have ended, or seem as if they never will.
    fn poll_rest(&mut self, waker: &Waker, observer: &mut Observer<'_, '_>) -> Poll<()>;
}

/// How a program is to be executed.
#[derive(Clone, Copy)]
pub(super) struct Manner<'a> {
    /// Whether real threads make the calls, and not tasks on the test's own thread.
    pub(super) on_threads: bool,
    /// The calls to make one at a time, if the execution is not concurrent.
    pub(super) order: Option<&'a [usize]>,
    pub(super) care: Care,
    /// Counts the executions of this program.
    pub(super) round: u64,
}

/// What an execution has found out.
#[derive(Default)]
pub(super) struct Trace {
    pub(super) plan: CallPlan,
    pub(super) history: History,
    pub(super) pauses: Vec<Pause>,
    pub(super) remains: Remains,
    /// Whether the `async` rules could run on real threads.
    pub(super) is_sendable: bool,
    pub(super) has_scheduler: bool,
    /// If it is shown: each call as Rust, and which lines of the example stand for the calls.
    pub(super) texts: Vec<String>,
    pub(super) lines: std::ops::Range<usize>,
}

/// One execution of a program.
pub struct Execution<'a> {
    pub(super) rules: &'a Rules,
    pub(super) manner: Manner<'a>,
    pub(super) schedules: &'a mut Schedules,
    pub(super) patience: &'a mut Patience,
    /// The example's own `Data`, if this execution draws from a copy. Its lines outlive a crash.
    pub(super) original: Option<&'a mut Data>,
    pub(super) trace: Trace,
}

impl Execution<'_> {
    /// Draws the program. `call` draws the arguments of a rule and shows the call as one line.
    pub fn draw<C>(
        &mut self,
        data: &mut Data,
        call: &mut dyn FnMut(&mut Data, usize) -> C,
    ) -> Vec<C> {
        let Rules { names, weights, rules, threads } = self.rules;
        // The orders to try grow quickly with the calls, and few races need more.
        let (most, mut calls, mut drawn) = ((2 + 3 * threads).min(12), Vec::new(), Vec::new());
        // The deadline is not for a program that is run many times.
        end_step(data);
        let first_line = data.stage.shown.program.len();
        draw::calls::draw(data, (names, weights), (*threads, most), &mut |data, rule, thread| {
            drawn.push((rules[rule], thread));
            calls.push(call(data, rule));
        });
        let lines = data.stage.shown.program[first_line..].iter();
        self.trace.texts = lines.map(|line| line.trim_end_matches(';').to_owned()).collect();
        (self.trace.plan, self.trace.lines) = (CallPlan::new(&drawn), first_line..first_line);
        calls
    }

    /// Makes the calls of plain rules. Gives `state` back if it is to be checked.
    pub fn on_threads<S: Sync + 'static>(
        &mut self,
        data: &mut Data,
        state: S,
        calls: Vec<SendJob<S>>,
    ) -> Option<S> {
        let calls = calls.into_iter().map(|call| call.0).collect();
        // SAFETY: `S` is `Sync`, and the arguments and results of these calls are `Send`.
        let making = pin!(unsafe { self.make(data, state, calls, None) });
        match making.poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(state) => state,
            Poll::Pending => unreachable!("without a runtime, the observer blocks"),
        }
    }

    /// As [`on_threads`](Self::on_threads), if some rules are `async`.
    ///
    /// # Safety
    ///
    /// There may be a `runtime` only if `S` is `Sync`, and the arguments, the futures and the results
    /// of all rules are `Send`.
    pub async unsafe fn in_runtime<S: 'static>(
        &mut self,
        data: &mut Data,
        state: S,
        calls: Vec<Job<S>>,
        runtime: Option<EnterRuntime>,
        site: &'static Location<'static>,
    ) -> Option<S> {
        self.trace.is_sendable = runtime.is_some();
        if self.manner.on_threads && runtime.is_none() {
            invalid(
                site,
                "a plain `#[blocking]` rule needs a thread of its own, so the type must be `Sync`, \
                 and the arguments, futures and results of its rules must be `Send`",
            );
        }
        if self.manner.on_threads && IS_SCHEDULED {
            self.start_scheduler(data, false);
        }
        // SAFETY: threads are used only with a `runtime`, for which the caller has promised this.
        unsafe { self.make(data, state, calls, runtime) }.await
    }

    pub(super) fn start_scheduler(&mut self, data: &Data, adopts_threads: bool) {
        scheduler::begin(take(self.schedules), data.is_showing(), adopts_threads);
        self.trace.has_scheduler = true;
    }

    /// # Safety
    ///
    /// If the calls are to be made on threads, they and their results must be safe to send there.
    async unsafe fn make<S: 'static>(
        &mut self,
        data: &mut Data,
        state: S,
        calls: Vec<Job<S>>,
        runtime: Option<EnterRuntime>,
    ) -> Option<S> {
        // A blocked thread cannot be ended, so what it borrows must be able to stay for ever.
        let pointer = Box::into_raw(Box::new(state));
        // SAFETY: the box is freed only below, once every task that has this reference is gone. A job
        // works for any lifetime, so it cannot have kept the reference elsewhere.
        let state: &'static S = unsafe { &*pointer };
        let tasks = calls.into_iter().map(|job| Some(job(state))).collect();
        // SAFETY: by the caller's promise, and since the state is freed only if no thread remains.
        unsafe { self.make_tasks(data, tasks, runtime) }.await;
        let Trace { history, remains, .. } = &self.trace;
        // SAFETY: the tasks have been dropped, and their threads joined.
        let mut state = (remains.threads == 0).then(|| *unsafe { Box::from_raw(pointer) });
        if self.manner.order.is_some() || history.has_unfinished() {
            ignoring_panics(&mut || state = None);
        }
        state
    }

    /// # Safety
    ///
    /// As for [`Threads::new`], if the calls are to be made on threads.
    async unsafe fn make_tasks(
        &mut self,
        data: &mut Data,
        mut tasks: Vec<Option<super::Task<'static>>>,
        runtime: Option<EnterRuntime>,
    ) {
        let Manner { on_threads, order, care, round } = self.manner;
        let plan = &self.trace.plan;
        let (sequence, others) =
            order.map_or_else(|| plan.in_order(), |order| (order.to_vec(), Vec::new()));
        let mut lanes: Vec<_> = (0..plan.threads()).map(|_| Lane::default()).collect();
        for &call in sequence.iter().chain(&others) {
            let (planned, task) =
                (plan.0[call], tasks[call].take().expect("no call is made twice"));
            lanes[planned.thread - 1].push(
                call,
                planned.rule.is_cancellable && order.is_none(),
                task,
            );
        }
        #[allow(clippy::arc_with_non_send_sync, reason = "`Threads::new` has the argument")]
        let log = Arc::new(Journal::new(tasks.len()));
        let mut observer = Observer {
            log: Arc::clone(&log),
            stall: Stall::new(self.patience, care),
            schedules: self.schedules,
            trace: &mut self.trace,
            shown: data.is_showing().then_some((data, self.original.as_deref_mut())),
            is_order: order.is_some(),
        };
        if on_threads {
            // SAFETY: by the caller's promise.
            let mut threads = unsafe { Threads::new(lanes, &log, runtime, round) };
            observer.direct(&mut threads, &sequence, &others).await;
            observer.trace.remains = threads.end();
        } else {
            observer.direct(&mut Tasks::new(lanes), &sequence, &others).await;
        }
        observer.show_end();
    }
}

/// The test's own thread, while the calls are being made.
pub(super) struct Observer<'a, 'd> {
    pub(super) log: Arc<Journal>,
    pub(super) stall: Stall<'a>,
    pub(super) schedules: &'a mut Schedules,
    trace: &'a mut Trace,
    /// If the execution is shown: its `Data`, and the original if that is a copy.
    shown: Option<(&'d mut Data, Option<&'d mut Data>)>,
    is_order: bool,
}

impl Observer<'_, '_> {
    /// Has the calls of `sequence` made one at a time, and then the `others` together.
    async fn direct(&mut self, callers: &mut dyn Callers, sequence: &[usize], others: &[usize]) {
        self.trace.history.sequence = sequence.to_vec();
        self.show_plan();
        let (mut made, mut is_stopped) = (0, false);
        while made < sequence.len() && !is_stopped {
            let calls = &sequence[made..][..self.next_at_once(&sequence[made..])];
            if calls.is_empty() {
                break;
            }
            self.make(callers, calls, false).await;
            is_stopped = self.log.has_panicked() || !self.may_all_wait();
            // A call of the start that waits is left to its thread, and overlaps all that follows.
            if !is_stopped && !self.is_order && self.log.unfinished().next().is_some() {
                self.trace.history.sequence.truncate(made);
                made += 1;
                break;
            }
            made += calls.len();
        }
        self.trace.history.sequence.truncate(made);
        if !is_stopped && !self.is_order {
            self.make(callers, &[&sequence[made..], others].concat(), true).await;
        }
        let Trace { plan, history, .. } = &mut *self.trace;
        self.log.close(history);
        let is_stuck =
            |call: usize| history.calls[call].is_unfinished() && !plan.0[call].rule.is_blocking;
        history.is_deadlocked = history.panic.is_none() && (0..plan.0.len()).any(is_stuck);
        history.rests_on_time = self.stall.rests_on_time;
    }

    /// How many of these calls one thread can make in a row, with no look in between. It is 0 if the
    /// thread of the first still waits.
    fn next_at_once(&self, calls: &[usize]) -> usize {
        let plan = &self.trace.plan.0;
        let thread = plan[calls[0]].thread;
        if self.log.unfinished().next().is_some() {
            return usize::from(self.log.unfinished().all(|call| plan[call].thread != thread));
        }
        let is_quick =
            |&&call: &&usize| plan[call].thread == thread && !plan[call].rule.is_blocking;
        calls.iter().take_while(is_quick).count().max(1)
    }

    async fn make(&mut self, callers: &mut dyn Callers, calls: &[usize], together: bool) {
        let threads: Vec<_> = calls.iter().map(|&call| self.trace.plan.0[call].thread).collect();
        if !threads.is_empty() {
            callers.allow(&threads, together);
            poll_fn(|context| callers.poll_rest(context.waker(), self)).await;
        }
    }

    fn may_all_wait(&self) -> bool {
        self.log.unfinished().all(|call| self.trace.plan.0[call].rule.is_blocking)
    }

    pub(super) fn update_stall(&mut self) {
        let time = self.log.time();
        let may_wait = self.log.unfinished().next().is_some() && self.may_all_wait();
        self.stall.update(time, may_wait || self.log.has_panicked());
    }

    /// The three functions below show what the report should say if the process were to end now.
    fn show_plan(&mut self) {
        if self.shown.is_some() {
            let mut lines = lines::planned(&self.trace.plan, &self.trace.history.sequence);
            if self.is_order {
                lines.truncate(self.trace.history.sequence.len());
            }
            self.show(&lines);
        }
    }

    /// `running` is the thread that is about to go on.
    pub(super) fn show_progress(&mut self, running: usize) {
        let Trace { plan, history, .. } = &*self.trace;
        let complete = |line: Line| {
            let (planned, operation) = (plan.0[line.call], lock(&self.log.calls[line.call]));
            let mut line = line.completed(plan, &operation)?;
            if operation.is_unfinished() && planned.thread == running {
                line.blame();
            }
            Some(line)
        };
        let lines = lines::planned(plan, &history.sequence).into_iter().filter_map(complete);
        self.show(&lines.collect::<Vec<_>>());
    }

    fn show_end(&mut self) {
        if self.shown.is_some() {
            self.show(&lines::made(&self.trace.plan, &self.trace.history));
        }
    }

    fn show(&mut self, lines: &[Line]) {
        let (Some((data, original)), trace) = (&mut self.shown, &mut *self.trace) else { return };
        if trace.has_scheduler {
            trace.pauses.append(&mut scheduler::take_pauses());
        }
        let mut lines: Vec<_> = lines.iter().map(|line| line.text(&trace.texts)).collect();
        let pauses = trace.pauses.iter().map(|pause| lines::pause(pause, true));
        lines
            .extend(pauses.flat_map(|text| {
                text.lines().map(|line| format!("// {line}")).collect::<Vec<_>>()
            }));
        trace.lines.end = trace.lines.start + lines.len();
        if let Some(original) = original {
            replace_lines(original, trace.lines.start, lines.clone());
        }
        replace_lines(data, trace.lines.start, lines);
    }
}

/// Shows `lines` in place of those from `start` on.
pub(super) fn replace_lines(data: &mut Data, start: usize, mut lines: Vec<String>) {
    data.stage.shown.program.truncate(start);
    data.changed();
    data.stage.shown.program.append(&mut lines);
    data.changed();
}
