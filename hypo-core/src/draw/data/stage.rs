//! How an example passes from its arguments to its body, how it is timed, and what it shows.

use std::time::Duration;

use crate::choice::Annotation;
use crate::draw::printing::ReturnedError;
use crate::util::clock::Instant;
use crate::util::seen::Seen;

/// Whether a run goes on from the arguments to the body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Body {
    /// Run the body.
    #[default]
    Run,
    /// Run the body, unless an earlier `RunIfNew` run had the same arguments.
    RunIfNew,
    /// Only draw the arguments.
    Skip,
}

/// How much a run keeps of its example. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keep {
    /// How it ended.
    #[default]
    Verdict,
    /// Its choices.
    Choices,
    /// Its values as text, and its notes.
    Text,
    /// A panic's backtrace, and what it printed in a child process.
    Report,
}

/// How an example that did not unwind came to its end.
#[derive(Default)]
pub(crate) enum Ending {
    #[default]
    Passed,
    Skipped,
    Error(ReturnedError),
    /// Concurrent calls went wrong. The first line says how.
    Race(String),
    /// A store did not survive a crash, as this text tells.
    #[cfg_attr(not(all(feature = "durable", target_os = "linux")), allow(dead_code))]
    PowerLoss(String),
}

#[derive(Default)]
pub(crate) struct Stage {
    /// See [`Input::pinned`](super::Input::pinned).
    pub(crate) pinned: Option<(usize, usize)>,
    /// Whether the body has a section of its own in the record.
    pub(crate) body_draws: bool,
    pub(crate) body: Body,
    /// The hashes of the arguments of the earlier runs with [`Body::RunIfNew`].
    pub(crate) seen: Seen,
    pub(crate) ending: Ending,
    /// `None` for the examples of a burst, which are not timed.
    pub(crate) clock: Option<Clock>,
    /// Whether the next `draw` comes from the body itself, in an example that is shown.
    pub(crate) shows_draws: bool,
    pub(crate) shown: Shown,
    /// Whether any example so far has had a `HashSet` or a `HashMap`.
    pub(crate) has_hash_order: bool,
}

impl Stage {
    pub(super) fn begin(
        &mut self,
        pinned: Option<(usize, usize)>,
        body: Body,
        clock: Option<Clock>,
    ) {
        (self.pinned, self.body, self.clock, self.shows_draws) = (pinned, body, clock, false);
    }

    /// When the last argument had been drawn, if this example is timed and got so far.
    pub(crate) fn body_started(&self) -> Option<Instant> {
        self.clock.as_ref()?.body_started
    }
}

/// Times a body in steps, each of which is held to the deadline. Most bodies are one step.
#[derive(Default)]
pub(crate) struct Clock {
    pub(crate) body_started: Option<Instant>,
    /// The time that a busy machine took while the arguments were drawn.
    pub(crate) lost_drawing: Duration,
    /// Tells how much time a busy machine has taken from the example so far.
    lost: Option<Box<dyn Fn() -> Duration + Send + Sync>>,
    /// The start of the current step, and the time lost until then.
    step: Option<(Instant, Duration)>,
    pub(crate) slowest_step: Duration,
}

impl Clock {
    /// A clock that subtracts the time which `lost` reports, such as time spent waiting for a
    /// processor.
    pub(crate) fn without(lost: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Self { lost: Some(Box::new(lost)), ..Self::default() }
    }

    fn lost(&self) -> Duration {
        self.lost.as_ref().map_or(Duration::ZERO, |lost| lost())
    }

    /// Ends the current step, if there is one, and starts the next.
    pub(crate) fn start_step(&mut self) {
        self.end_step();
        let (lost, now) = (self.lost(), Instant::now());
        if self.body_started.is_none() {
            (self.body_started, self.lost_drawing) = (Some(now), lost);
        }
        self.step = Some((now, lost));
    }

    pub(crate) fn end_step(&mut self) {
        if let Some((started, lost)) = self.step.take() {
            let time = started.elapsed().saturating_sub(self.lost().saturating_sub(lost));
            self.slowest_step = self.slowest_step.max(time);
        }
    }
}

/// An example as its report shows it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shown {
    /// One for each generated argument.
    pub(crate) arguments: Vec<ShownArgument>,
    /// The values that the body drew, each after its label, such as `Draw 1`.
    pub(crate) draws: Vec<(String, String)>,
    /// The statements that a state machine ran.
    pub(crate) program: Vec<String>,
    /// What the example's buffer holds between its choices. Each comes before the token of the
    /// record that has this index.
    pub(crate) annotations: Vec<(usize, Annotation)>,
    /// Whether it ended while a fixture was being built.
    pub(crate) in_fixture: bool,
}

impl Shown {
    /// Puts `reason` in the place of every value.
    pub(crate) fn hide(&mut self, reason: &str) {
        self.arguments.fill(ShownArgument { debug: Some(reason.to_owned()), literal: None });
        self.draws.iter_mut().for_each(|(_, value)| reason.clone_into(value));
        self.annotations.retain(|(_, annotation)| !matches!(annotation, Annotation::Digest(_)));
        self.program.splice(.., self.program.first().map(|_| format!("// {reason}")));
    }
}

/// One argument as text, where its type allows.
#[derive(Clone, Debug)]
pub(crate) struct ShownArgument {
    /// Its `Debug` output.
    pub(crate) debug: Option<String>,
    /// A Rust expression for it.
    pub(crate) literal: Option<String>,
}
