//! Keeps a report of the simplest failing input so far, for when the tool must kill a worker that is
//! still shrinking.

use std::time::{Duration, Instant};

use super::SharedState;
use crate::choice::Record;
use crate::config::{Property, Shape};
use crate::exec::{Body, ExampleFailure, Executor, Input, Keep, Outcome, RunOptions};
use crate::output::report;

/// Formatting an input takes longer than most runs, so the report is renewed at most this often.
const GAP: Duration = Duration::from_millis(100);

/// An [`Executor`] that writes the report of each simpler failure to the shared state.
pub(crate) struct InterimReports<'a> {
    inner: &'a mut dyn Executor,
    property: &'a Property,
    state: &'a SharedState,
    /// The example that was last reported, and when.
    reported: Option<(Record, Instant)>,
}

impl<'a> InterimReports<'a> {
    pub(crate) fn new(
        inner: &'a mut dyn Executor,
        property: &'a Property,
        state: &'a SharedState,
    ) -> Self {
        Self { inner, property, state, reported: None }
    }

    /// Reports an input that has already failed, if that needs no run of the body.
    pub(crate) fn start_with(&mut self, input: Input<'_>, failure: &ExampleFailure) {
        if self.property.shape == Shape::Plain {
            let shown =
                self.inner.run(input, RunOptions { keep: Keep::Text, ..RunOptions::PREVIEW });
            self.report(&shown, failure);
        }
    }

    fn report(&mut self, shown: &Outcome, failure: &ExampleFailure) {
        let example = report::example(self.property, shown, &[]);
        let site = (self.property.identity.file, self.property.identity.line);
        let text = report::falsified("Falsifying example", &example, failure, site);
        // If the folder cannot be written, the final report says so.
        let _ = self.state.set_interim_report(&report::fit::fit(&text));
        self.reported = Some((shown.record.clone(), Instant::now()));
    }
}

impl Executor for InterimReports<'_> {
    fn run(&mut self, input: Input<'_>, options: RunOptions) -> Outcome {
        let is_due = self.reported.as_ref().is_none_or(|(_, at)| at.elapsed() >= GAP);
        if !is_due || options.body == Body::Skip || input.pinned.is_some() {
            return self.inner.run(input, options);
        }
        let keep = options.keep.max(Keep::Text);
        let shown = self.inner.run(input, RunOptions { keep, ..options });
        if let Some(failure) = shown.verdict.failure()
            && self.reported.as_ref().is_none_or(|(old, _)| shown.record.compare(old).is_lt())
        {
            self.report(&shown, failure);
        }
        shown
    }
}
