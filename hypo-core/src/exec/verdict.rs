//! How an example ended, and how that follows from what it raised and said.

use std::fmt::{self, Display};
use std::mem::take;

use super::failure::is_second_hand;
use super::{Cause, ExampleFailure, Limit, Rejector, Remarks, SourceLocation};
use crate::draw::context::Ended;
use crate::draw::data::Ending;
use crate::draw::faults::DropError;
use crate::draw::remarks::{Panic, PanicThread};
use crate::draw::stop::Stop;
use crate::util::{libtest, panics};

/// How an example ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Verdict {
    /// The property held.
    #[default]
    Passed,
    /// The body was not wanted, or has had these arguments.
    Skipped,
    /// It is not a valid input.
    Rejected(Rejector, SourceLocation),
    /// It went past a stated limit.
    TooLarge(Limit),
    /// A strategy was misused. This is the whole error.
    Invalid(String),
    /// The property is false.
    Failed(ExampleFailure),
}

impl Verdict {
    /// The failure, if it failed.
    pub(crate) fn failure(&self) -> Option<&ExampleFailure> {
        if let Self::Failed(failure) = self { Some(failure) } else { None }
    }

    /// Whether it failed in the same way as `failure`.
    pub(crate) fn fails_like(&self, failure: &ExampleFailure) -> bool {
        self.failure().is_some_and(|own| own.cause == failure.cause)
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => f.write_str("passed"),
            Self::Skipped => f.write_str("was skipped"),
            Self::Rejected(rejector, place) => write!(f, "was rejected by {rejector} at {place}"),
            Self::TooLarge(limit) => write!(f, "went past {limit}"),
            Self::Invalid(error) => f.write_str(error),
            Self::Failed(failure) => failure.fmt(f),
        }
    }
}

/// The verdict on an example, and what it said. If it passed, that includes the panics to print.
///
/// `strict` is for `strict_panics`: it tells which panics fail the example though its body passed.
pub(super) fn judge(
    Ended { result, stop, mut remarks, drop_error, .. }: Ended,
    ending: Ending,
    strict: Option<&dyn Fn(&Panic) -> bool>,
) -> (Verdict, Remarks) {
    let mut panics = take(&mut remarks.panics);
    let verdict = match (stop, result, ending) {
        (Some(Stop::Rejected(rejector, site)), ..) => Verdict::Rejected(rejector, site.into()),
        (Some(Stop::TooLarge(limit)), ..) => Verdict::TooLarge(limit),
        (Some(Stop::Invalid(error)), ..) => Verdict::Invalid(error),
        (None, Err(payload), _) => {
            let message = panics::message(&*payload);
            panics.retain(|panic| !is_another_tests(panic));
            // No hook sees a `resume_unwind`.
            let (failure, later) = match panics.iter().rposition(|panic| panic.message == message) {
                Some(at) => (panics.remove(at).into(), panics.split_off(at)),
                None => (ExampleFailure::new(Cause::Panic(None), message), Vec::new()),
            };
            failed(failure, panics, later)
        }
        (None, Ok(()), Ending::Error(error)) => {
            panics.retain(|panic| !is_another_tests(panic));
            let failure = ExampleFailure::new(Cause::Error(error.variant), error.debug);
            failed(failure, panics, Vec::new())
        }
        (None, Ok(()), Ending::Race(message)) => {
            let cause = Cause::Race(message.lines().next().unwrap_or_default().to_owned());
            Verdict::Failed(ExampleFailure::new(cause, message))
        }
        (None, Ok(()), Ending::PowerLoss(story)) => {
            Verdict::Failed(ExampleFailure::new(Cause::PowerLoss, story))
        }
        (None, Ok(()), Ending::Skipped) => Verdict::Skipped,
        (None, Ok(()), Ending::Passed) => {
            let fails = |panic: &Panic| {
                strict.is_some_and(|counts| counts(panic) && !is_another_tests(panic))
            };
            if panics.iter().any(fails) {
                panics.retain(fails);
                remarks.needs_solitude |= panics.iter().all(|panic| panic.stray.is_some());
                let (thread, mut failure) =
                    (panics[0].thread, ExampleFailure::from(panics.remove(0)));
                failure.message +=
                    &format!("\n{} It fails under `strict_panics`.", thread.remark());
                Verdict::Failed(ExampleFailure { later: panics, ..failure })
            } else {
                // Beside other tests, the hook has printed those of stray threads.
                panics.retain(|panic| panic.stray.is_none() || libtest::is_alone());
                remarks.panics = panics;
                Verdict::Passed
            }
        }
    };
    (with_drop_error(verdict, drop_error), remarks)
}

/// A use of a dead tracked value is one bug, whatever else it led to. A leak counts only in an example
/// that passed, since any early end may leak.
fn with_drop_error(verdict: Verdict, error: Option<DropError>) -> Verdict {
    match (error, verdict) {
        (Some(DropError { is_leak: false, message }), Verdict::Passed | Verdict::Failed(_)) => {
            Verdict::Failed(ExampleFailure::new(Cause::DeadValue, message))
        }
        (Some(DropError { message, .. }), Verdict::Passed) => {
            Verdict::Failed(ExampleFailure::new(Cause::Leak, message))
        }
        (_, verdict) => verdict,
    }
}

fn is_another_tests(panic: &Panic) -> bool {
    !libtest::is_alone() && panic.stray.as_ref().is_some_and(|stray| libtest::is_test(&stray.name))
}

/// Adds to `failure` the example's other panics.
fn failed(mut failure: ExampleFailure, mut earlier: Vec<Panic>, mut later: Vec<Panic>) -> Verdict {
    let passes_one_on = is_second_hand(&failure.message);
    earlier.retain(|panic| panic.thread != PanicThread::Unknown || passes_one_on);
    later.retain(|panic| panic.thread != PanicThread::Unknown);
    earlier.dedup_by(|a, b| (&a.location, &a.message) == (&b.location, &b.message));
    if let Some(backtrace) = earlier.first().and_then(|panic| panic.backtrace.clone())
        && passes_one_on
    {
        failure.backtrace = Some(backtrace);
    }
    Verdict::Failed(ExampleFailure { earlier, later, ..failure })
}
