//! Runs examples on this thread.

use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::threads::Offspring;
use super::{Burst, BurstEnd, Cause, Executor, Fault, Input, Outcome, Verdict, Want};
use super::{panics, waiting};
use crate::choice::MAX_CHOICES;
use crate::context::{CONTEXT, Context, Listening, Remarks};
use crate::data::Data;
use crate::property::Shape;
use crate::sample::{Plan, Sampler};
use crate::stop::Stop;

/// The [`Executor`] that calls a test's closure.
pub struct Local<'a> {
    example: &'a mut dyn FnMut(&mut Data),
    data: Data,
    cursor: Arc<Cursor>,
    offspring: Offspring,
}

/// How far a burst has got, for another thread to read after a crash.
#[derive(Default)]
pub(crate) struct Cursor {
    index: AtomicU64,
    skipped: AtomicU64,
}

impl Cursor {
    /// The index of the running example, and how many of the burst were repeats.
    pub(crate) fn read(&self) -> (u64, u64) {
        (self.index.load(Relaxed), self.skipped.load(Relaxed))
    }
}

impl<'a> Local<'a> {
    /// `literals` is the root of the package whose literals random examples may use.
    #[track_caller]
    pub fn new(
        example: &'a mut dyn FnMut(&mut Data),
        shape: Shape,
        literals: Option<PathBuf>,
        max_steps: usize,
    ) -> Self {
        panics::install_hook();
        let mut data = Data::new(Sampler::new(literals), max_steps);
        data.stage.body_draws = shape != Shape::Plain;
        Self { example, data, cursor: Arc::default(), offspring: Offspring::new() }
    }

    pub(crate) fn cursor(&self) -> Arc<Cursor> {
        Arc::clone(&self.cursor)
    }

    /// How many more choices the last example could have taken.
    #[cfg(all(target_os = "linux", any(feature = "fuzz", hypo_instrumented)))]
    pub(crate) fn choices_left(&self) -> usize {
        self.data.choices_left
    }

    /// Has `tap` hear of each draw and each line of text as it is made.
    pub(crate) fn tap(&mut self, tap: fn(&Data)) {
        self.data.tap = Some(tap);
    }

    fn prepare(&mut self, input: Input<'_>, want: Want) {
        let data = &mut self.data;
        data.restart(input.max_choices);
        // Without a plan the sampler still holds the mood, which must not be left from before.
        data.sampler.start(input.random.unwrap_or(Plan { seed: 0, index: 0 }));
        data.random_tail = input.random.is_some();
        data.fast = data.random_tail && input.tokens.is_empty() && !want.record && !want.show;
        (data.strict, data.nudge, data.recording) = (input.strict, 0, want.record);
        data.tape.load(input.tokens);
        let stage = &mut data.stage;
        (stage.watched, stage.timed, stage.body_started) = (true, true, None);
        (stage.skip_body, stage.skip_repeats) = (!want.body, want.skip_repeats);
        (stage.pinned, stage.showing, stage.showing_draws) = (input.pinned, want.show, false);
    }

    /// The verdict on the example that just ended with `result`.
    fn verdict(&mut self, result: std::thread::Result<()>) -> Verdict {
        let stage = &mut self.data.stage;
        stage.unusual = false;
        let (skipped, error) = (take(&mut stage.skipped), stage.error.take());
        match (result.map_err(|payload| payload.downcast::<Stop>()), error) {
            (Ok(()), Some(error)) => Verdict::Failed(Fault::new(Cause::Error, error)),
            (Ok(()), None) if skipped => Verdict::Skipped,
            (Ok(()), None) => Verdict::Passed,
            (Err(Err(payload)), _) => {
                let mut fault = panics::fault(payload);
                self.offspring.explain(&mut fault);
                Verdict::Failed(fault)
            }
            (Err(Ok(stop)), _) => match *stop {
                Stop::Rejected(rejector, site) => Verdict::Rejected(rejector, site.into()),
                Stop::TooLarge(limit) => Verdict::TooLarge(limit),
                Stop::Invalid(error) => Verdict::Invalid(error),
            },
        }
    }

    /// The hot loop. It returns early at an example that gave `Err` or said something.
    fn pass_quickly(&mut self, context: &Context, burst: &Burst, end: &mut BurstEnd) {
        let (data, cursor) = (&mut self.data, &*self.cursor);
        let mut plan = burst.first;
        let stop = plan.index + burst.count;
        while plan.index < stop {
            cursor.index.store(plan.index, Relaxed);
            data.restart(MAX_CHOICES);
            data.sampler.start(plan);
            (self.example)(data);
            if data.stage.unusual {
                if !data.stage.skipped {
                    return;
                }
                (data.stage.unusual, data.stage.skipped) = (false, false);
                end.skipped += 1;
                cursor.skipped.store(end.skipped, Relaxed);
            } else if context.remarked.get() {
                return;
            } else {
                end.passed += 1;
            }
            plan.index += 1;
        }
    }
}

impl Executor for Local<'_> {
    fn run(&mut self, input: Input<'_>, want: Want) -> Outcome {
        self.prepare(input, want);
        self.offspring.begin(want.last);
        let listening = Listening {
            in_example: true,
            notes: want.show,
            events: want.events,
            backtrace: want.last,
        };
        let waited = want.net_time.then(waiting::so_far);
        let started = Instant::now();
        let (result, remarks) = listen(listening, &mut |_| (self.example)(&mut self.data));
        let ended = Instant::now();
        let waited = waited.map(|before| waiting::so_far().saturating_sub(before));
        let verdict = self.verdict(result);
        let data = &mut self.data;
        while data.tape.has_open_span() {
            data.close();
        }
        let body_started = data.stage.body_started.unwrap_or(ended);
        Outcome {
            verdict,
            record: take(&mut data.record),
            exact: data.tape.exact,
            reached_body: data.stage.body_started.is_some(),
            shown: take(&mut data.stage.shown),
            remarks,
            draw_time: body_started - started,
            body_time: (ended - body_started).saturating_sub(waited.unwrap_or_default()),
            output: String::new(),
        }
    }

    fn burst(&mut self, burst: Burst) -> BurstEnd {
        self.offspring.begin(false);
        self.cursor.skipped.store(0, Relaxed);
        let data = &mut self.data;
        (data.fast, data.random_tail, data.strict, data.recording) = (true, true, false, false);
        data.nudge = 0;
        let stage = &mut data.stage;
        (stage.watched, stage.skip_repeats) = (burst.skip_repeats, burst.skip_repeats);
        (stage.timed, stage.skip_body, stage.pinned) = (false, false, None);
        (stage.showing, stage.showing_draws) = (false, false);
        let mut end = BurstEnd::default();
        let listening = Listening { in_example: true, ..Listening::default() };
        let (result, remarks) =
            listen(listening, &mut |context| self.pass_quickly(context, &burst, &mut end));
        if end.passed + end.skipped < burst.count {
            let verdict = self.verdict(result);
            end.last = Some(Box::new(Outcome { verdict, remarks, ..Outcome::default() }));
        }
        end
    }
}

/// Runs `work` as an example. The example around it, if properties are nested, is left as it was.
fn listen(
    listening: Listening,
    work: &mut dyn FnMut(&Context),
) -> (std::thread::Result<()>, Remarks) {
    CONTEXT.with(|context| {
        let outer_listening = context.listening.replace(listening);
        let outer_remarks = context.take_remarks();
        let result = catch_unwind(AssertUnwindSafe(|| work(context)));
        context.listening.set(outer_listening);
        let remarks = context.take_remarks();
        if let Some(outer) = outer_remarks {
            context.remarked.set(true);
            context.remarks.replace(outer);
        }
        (result, remarks.unwrap_or_default())
    })
}
