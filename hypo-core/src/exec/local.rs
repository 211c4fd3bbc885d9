//! Runs examples on this thread.

use std::mem::{replace, take};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::{
    Body, Cause, Cursor, Executor, Input, Keep, Outcome, Passes, RunOptions, Timing, Verdict,
    burst, hook, threads, verdict,
};
use crate::config::Shape;
use crate::config::settings::Config;
use crate::draw::context::{Handle, Listening};
use crate::draw::data::{Clock, Data};
use crate::draw::example::end_step;
use crate::draw::remarks::Panic;
use crate::draw::turns;
use crate::os::threads::Thread;
use crate::sample::Sampler;
use crate::util::clock::Instant;
use crate::util::libtest;
use crate::util::seen::Seen;
use crate::util::terminal;

/// The [`Executor`] that calls a test's closure.
pub(crate) struct Local<'a> {
    example: &'a mut dyn FnMut(&mut Data),
    /// In a box, since each copy of it on the stack would take kilobytes from the body.
    data: Box<Data>,
    context: Handle,
    /// Where to tell a supervisor of each example.
    pub(crate) cursor: Option<Cursor>,
    strict_panics: bool,
    /// Whether a failure that rests on a stray thread's panic is certain, or can be confirmed in a
    /// child. If not, `strict_panics` counts only the threads that began during the example.
    pub(crate) counts_all_threads: bool,
    /// Whether each example waits for all other threads, since one of them may be about to crash.
    pub(crate) awaits_threads: bool,
    /// Whether the examples have been seen to use stray threads, and so take exclusive turns.
    uses_strays: bool,
    /// Whether hypo's panic hook has been put on top for this test.
    has_raised_hook: bool,
}

impl<'a> Local<'a> {
    /// `literals` is the root of the package whose literals random examples may use.
    #[track_caller]
    pub(crate) fn new(
        example: &'a mut dyn FnMut(&mut Data),
        shape: Shape,
        literals: Option<PathBuf>,
        max_steps: usize,
    ) -> Self {
        let mut data = Box::new(Data::new(Sampler::new(literals), max_steps));
        data.stage.body_draws = shape != Shape::Plain;
        Self {
            example,
            data,
            context: Handle::default(),
            cursor: None,
            strict_panics: false,
            counts_all_threads: false,
            awaits_threads: false,
            uses_strays: false,
            has_raised_hook: false,
        }
    }

    /// As `config` says, for a test of the package at `root`.
    #[track_caller]
    pub(crate) fn configured(
        example: &'a mut dyn FnMut(&mut Data),
        shape: Shape,
        config: &Config,
        root: Option<&Path>,
    ) -> Self {
        let literals = root.filter(|_| config.source_literals).map(Path::to_owned);
        let mut local = Self::new(example, shape, literals, config.max_steps);
        if config.strict_panics {
            (local.strict_panics, local.uses_strays) = (true, true);
            local.raise_hook();
        }
        local
    }

    /// How many more choices the last example could have taken.
    #[cfg(all(unix, any(feature = "fuzz", hypo_instrumented)))]
    pub(crate) fn choices_left(&self) -> usize {
        self.data.choices_left
    }

    /// Whether no example with this fingerprint has run, here or by way of this call.
    pub(crate) fn is_new(&mut self, fingerprint: u64) -> bool {
        self.data.stage.seen.insert(fingerprint)
    }

    /// Leaves it to `is_new` to tell repeats from new arguments.
    pub(crate) fn ask_of_repeats(&mut self, is_new: fn(u64) -> bool) {
        self.data.stage.seen = Seen::kept_by(is_new);
    }

    /// Calls `tap` at each draw and each line of text as it is made.
    pub(crate) fn tap(&mut self, tap: Option<fn(&Data)>) {
        self.data.tap = tap;
    }

    /// Other threads' panics go unseen while the hook changes, so each test does this once at most.
    fn raise_hook(&mut self) {
        if !replace(&mut self.has_raised_hook, true) {
            hook::put_on_top();
        }
    }

    /// Also tells whether stray threads were heard that matter to the outcome.
    fn run_in_turn(
        &mut self,
        input: Input<'_>,
        options: RunOptions,
        is_exclusive: bool,
    ) -> (Outcome, bool) {
        let (context, cursor, mut result) = (self.context.clone(), self.cursor, None);
        let advance = || {
            if let Some(Cursor { epoch, .. }) = cursor {
                epoch.store(epoch.load(Relaxed) + 1, Relaxed);
            }
        };
        turns::in_turn(&context, is_exclusive, &mut || {
            advance();
            result = Some(self.run_once(input, options));
            advance();
        });
        result.expect("its turn has come")
    }

    fn run_once(&mut self, mut input: Input<'_>, options: RunOptions) -> (Outcome, bool) {
        let RunOptions { body, keep, timing, events, .. } = options;
        let burst = input.random.filter(|_| options.burst > 0).map(|plan| (plan, options.burst));
        let clock = match timing {
            _ if burst.is_some() => None,
            Timing::Own => Some(Clock::without(threads::lost_time())),
            Timing::Plain | Timing::Short => Some(Clock::default()),
        };
        if input.pinned.is_some() {
            self.context.state().pin_tokens = Some(take(&mut input.tokens).to_vec());
        }
        self.data.begin(input, body, keep, clock);
        let older = (self.strict_panics || self.awaits_threads).then(|| Thread::all(None));
        let (notes, backtrace) = (keep >= Keep::Text, keep == Keep::Report);
        let (started, mut passes) = (Instant::now(), Passes::default());
        let Self { example, data, context, cursor, awaits_threads, .. } = self;
        let listening = Listening { panics: true, notes, events, backtrace };
        let mut work = || match burst {
            Some(burst) => {
                burst::run(
                    (&mut **example, data),
                    burst,
                    (*cursor, &context.0.remarked),
                    &mut passes,
                );
            }
            None => example(data),
        };
        let result = context.begin(listening, &mut work);
        end_step(data);
        let stopped = Instant::now();
        if older.is_some() || context.0.remarked.load(Relaxed) {
            await_threads(context, older.as_deref(), *awaits_threads);
        }
        let ended = context.end(result);
        let has_stray_panic = ended.remarks.panics.iter().any(|panic| panic.stray.is_some());
        let heard_stray = ended.heard_stray;
        let ignored = older.filter(|_| !self.counts_all_threads).unwrap_or_default();
        let counts = |panic: &Panic| panic.stray_thread().is_none_or(|one| !ignored.contains(&one));
        let data = &mut self.data;
        let strict = self.strict_panics.then_some(&counts as &dyn Fn(&Panic) -> bool);
        let (verdict, remarks) = verdict::judge(ended, take(&mut data.stage.ending), strict);
        while data.tape.has_open_span() {
            data.close();
        }
        let clock = data.stage.clock.take().unwrap_or_default();
        let body_started =
            if burst.is_some() { started } else { clock.body_started.unwrap_or(stopped) };
        let strays_matter = heard_stray || has_stray_panic && verdict.failure().is_some();
        let outcome = Outcome {
            verdict,
            record: take(&mut data.record),
            filtered: data.filtered,
            reached_body: clock.body_started.is_some(),
            fingerprint: data.hash,
            shown: take(&mut data.stage.shown),
            remarks,
            draw_time: (body_started - started).saturating_sub(clock.lost_drawing),
            body_time: stopped - body_started,
            slowest_step: clock.slowest_step,
            output: String::new(),
            passes,
        };
        (outcome, strays_matter)
    }
}

/// Keeps an example open while its other threads may still panic or crash. `older` are the threads
/// from before it, if it must wait for the new ones.
fn await_threads(context: &Handle, older: Option<&[Thread]>, awaits_all: bool) {
    // A pool may abort once the panic has unwound, which must not happen in the next example.
    let mut panics = context.state().remarks.panics.clone();
    panics.retain(|panic| panic.stray.is_some() && libtest::is_alone());
    if older.is_some() || !panics.is_empty() {
        let mut busy: Vec<_> = panics.iter().filter_map(Panic::stray_thread).collect();
        busy.extend_from_slice(older.filter(|_| awaits_all).unwrap_or_default());
        threads::await_threads(&|| older.map(Thread::newer_than).unwrap_or_default(), &busy);
    }
}

impl Executor for Local<'_> {
    fn run(&mut self, input: Input<'_>, options: RunOptions) -> Outcome {
        if options.heading {
            terminal::mark_off_output();
        }
        hook::keep_alive();
        let changes = hook::CHANGES.load(SeqCst);
        let (first, strays_matter) = self.run_in_turn(input, options, self.uses_strays);
        let is_unseen = |verdict: &Verdict| {
            verdict.failure().is_some_and(|failure| failure.cause == Cause::Panic(None))
        };
        if is_unseen(&first.verdict) {
            self.raise_hook();
        }
        let missed_a_panic = is_unseen(&first.verdict) && hook::CHANGES.load(SeqCst) != changes;
        let is_in_doubt = strays_matter && !self.uses_strays && !libtest::is_alone();
        if !(missed_a_panic || is_in_doubt) || first.verdict == Verdict::Skipped {
            return first;
        }
        // In a turn of its own, the example hears its own threads and no others.
        let body = if options.body == Body::Skip { Body::Skip } else { Body::Run };
        let (input, options) = (first.passes.last(input), RunOptions { body, burst: 0, ..options });
        let (again, uses_strays) =
            self.run_in_turn(input, options, is_in_doubt || self.uses_strays);
        self.uses_strays |= uses_strays;
        let loses_a_failure = first.verdict.failure().is_some() && again.verdict == Verdict::Passed;
        if (uses_strays || missed_a_panic) && !loses_a_failure {
            Outcome { passes: first.passes, ..again }
        } else {
            first
        }
    }
}
