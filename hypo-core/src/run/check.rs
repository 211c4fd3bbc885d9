//! Properties without attributes: [`check`], [`find`] and [`shrink`].

use std::cell::Cell;
use std::fmt::{self, Debug, Display};
use std::panic::Location;
use std::path::PathBuf;

use crate::config::Shape;
use crate::config::settings::{Config, HealthCheck, Phase, Settings};
use crate::draw::data::Data;
use crate::draw::example::{argument_at, pinned, returned_error, showing, start_body};
use crate::draw::printing::ReturnedError;
use crate::draw::stop::Site;
use crate::draw::strategy::IntoStrategy;
use crate::draw::strategy::invert::{invert_argument_at, inverting};
use crate::exec::{Body, Cause, ExampleFailure, Input, Keep, Local, Outcome, RunOptions, Verdict};
use crate::output::report::fit::fit;
use crate::output::report::{self, values};
use crate::phases::from_value::adopt;
use crate::phases::generate::generate;
use crate::phases::kept::KeptInputs;
use crate::phases::search::{Flaky, Search, SearchError};

/// The simplest value for which [`check`] saw its test fail.
#[derive(Clone, Debug)]
pub struct Failure<T> {
    value: T,
    message: String,
}

impl<T> Failure<T> {
    /// The value.
    pub fn value(&self) -> &T {
        &self.value
    }

    /// Takes the value.
    pub fn into_value(self) -> T {
        self.value
    }

    /// The message of the test's panic on that value.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl<T: Debug> Display for Failure<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Falsifying example: {:?}\n{}", self.value, self.message)
    }
}

impl<T: Debug> std::error::Error for Failure<T> {}

/// Runs `test` on values of `strategy`, and gives the simplest on which it panics.
///
/// It uses no database, profile, `HYPO_` variable or `jobs`, prints no report, and does not survive a crash.
///
/// # Panics
///
/// On an invalid strategy or setting, a failed health check, a missed `cover`, or a failure that
/// does not always repeat. With `attempts` above 1 such a failure is returned like any other.
///
/// If the strategy panics, so does `check`, with what had been drawn and the seed.
#[track_caller]
pub fn check<S: IntoStrategy>(
    settings: &Settings,
    strategy: S,
    mut test: impl FnMut(S::Value),
) -> Result<(), Failure<S::Value>> {
    let site = Location::caller();
    let (mut simplest, has_hash_order) = (None, Cell::new(false));
    let failure = simplest_failure(&config(settings), Some(&has_hash_order), &mut |data| {
        let value = draw(data, site, &strategy);
        has_hash_order.set(data.stage.has_hash_order);
        if showing(data) {
            simplest = Some(value);
        } else if start_body(data) {
            test(value);
        }
    });
    match (failure, simplest) {
        (None, _) => Ok(()),
        (Some(failure), None) => panic!("the strategy gave no value again, after it {failure}"),
        (Some(failure), Some(value)) if failure.is_slow() => {
            Err(Failure { value, message: format!("Deadline exceeded: the example {failure}") })
        }
        (Some(ExampleFailure { mut message, earlier, .. }), Some(value)) => {
            for panic in earlier {
                message += &format!("\nBefore that it {panic}\n{}", panic.thread.remark());
            }
            Err(Failure { value, message })
        }
    }
}

/// The simplest value of `strategy` that meets `predicate`, if one is found.
///
/// Like [`check`], but with no deadline and no health checks.
///
/// # Panics
///
/// On an invalid strategy or setting, when no value is valid, or when `predicate` panics.
#[track_caller]
pub fn find<S: IntoStrategy>(
    settings: &Settings,
    strategy: S,
    mut predicate: impl FnMut(&S::Value) -> bool,
) -> Option<S::Value> {
    let suppress_health_check =
        vec![HealthCheck::FilterTooMuch, HealthCheck::TooSlow, HealthCheck::DataTooLarge];
    let config = Config { deadline: None, suppress_health_check, ..config(settings) };
    let site = Location::caller();
    let mut simplest = None;
    simplest_failure(&config, None, &mut |data| {
        let value = draw(data, site, &strategy);
        if start_body(data) && predicate(&value) {
            returned_error(data, ReturnedError::default());
            if showing(data) {
                simplest = Some(value);
            }
        }
    })?;
    simplest
}

/// Why [`shrink`] could not start from a value. It reads as the cause, the remedy and the line.
#[derive(Clone, PartialEq, Eq)]
pub struct ShrinkError(String);

impl Display for ShrinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cannot shrink: {}", self.0)
    }
}

// `unwrap` prints this.
impl fmt::Debug for ShrinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for ShrinkError {}

/// The simplest value of `strategy` that meets `predicate`, found by shrinking `value`.
///
/// Like [`find`], it uses no database and prints nothing.
///
/// # Errors
///
/// If `value` does not meet `predicate`, if `strategy` cannot give it, or if a part of `strategy`,
/// such as a `map`, cannot tell how it would.
///
/// # Panics
///
/// On an invalid setting, or when `predicate` panics on `value`.
#[track_caller]
pub fn shrink<S: IntoStrategy>(
    settings: &Settings,
    strategy: S,
    value: S::Value,
    mut predicate: impl FnMut(&S::Value) -> bool,
) -> Result<S::Value, ShrinkError> {
    let (site, config) = (Location::caller(), Config { deadline: None, ..config(settings) });
    let mut simplest = None;
    let mut example = |data: &mut Data| {
        let drawn = pinned(data).is_none().then(|| argument_at(data, site, &strategy));
        if inverting(data) {
            invert_argument_at(data, site, &strategy, &value);
        }
        if start_body(data) && predicate(drawn.as_ref().unwrap_or(&value)) {
            returned_error(data, ReturnedError::default());
            if showing(data) {
                simplest = drawn;
            }
        }
    };
    let mut executor = Local::configured(&mut example, Shape::Plain, &config, None);
    let place = (site.file(), site.line());
    let search: &mut Search<'_> =
        &mut Search::new(&mut executor, &config, Shape::Plain, 0, place, ());
    let input = Input { pinned: Some((0, 0)), ..Input::replay(&[]) };
    let failure = match search.run(Phase::Explicit, input, RunOptions::default()).verdict {
        Verdict::Failed(failure) if matches!(failure.cause, Cause::Error(_)) => failure,
        Verdict::Failed(failure) => panic!("the predicate {failure}"),
        _ => {
            let cause = "the value does not meet the predicate; start from one that does";
            return Err(ShrinkError(format!("{cause}\n  at {site}")));
        }
    };
    adopt(search, (0, 0), &failure).map_err(ShrinkError)?;
    last_witness(search);
    drop(executor);
    Ok(simplest.expect("the last run met the predicate"))
}

#[track_caller]
fn config(settings: &Settings) -> Config {
    match Config::plain(settings) {
        Ok(config) => Config { report_multiple_bugs: false, jobs: 1, ..config },
        Err(error) => panic!("{error}"),
    }
}

/// Draws the value of an example. If the strategy panics, the draws that it made can be shown.
fn draw<S: IntoStrategy>(data: &mut Data, site: Site, strategy: &S) -> S::Value {
    data.stage.shows_draws = showing(data);
    argument_at(data, site, strategy)
}

/// Panics with the failure of `culprit`, what the `run` had drawn, and the seed that found it.
#[track_caller]
fn pass_on(culprit: &str, failure: &ExampleFailure, run: &Outcome, seed: u64) -> ! {
    let mut text =
        format!("the {culprit} {failure}\nDrawn so far: {}", values::choices(&run.record));
    for (label, value) in &run.shown.draws {
        text += &format!("\n{label}: {value}");
    }
    panic!("{}\n{}", fit(&text), repeat_with(seed));
}

fn repeat_with(seed: u64) -> String {
    format!("Found with seed {seed}. To repeat this run, add `.seed({seed})` to the settings.")
}

/// Searches and shrinks, and ends by showing the simplest failure to `example`.
///
/// The test of `check` consumes its value, so the one that is shown is drawn once more and not
/// tested. That is sound only if its choices decide it, and `has_hash_order` tells of a doubt.
#[track_caller]
fn simplest_failure(
    config: &Config,
    has_hash_order: Option<&Cell<bool>>,
    example: &mut dyn FnMut(&mut Data),
) -> Option<ExampleFailure> {
    let site = Location::caller();
    if !config.phases.contains(&Phase::Generate) {
        super::session::warn_of_phases(&format!("the call at {site}"));
        return None;
    }
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let mut executor = Local::configured(example, Shape::Plain, config, package.as_deref());
    let seed = config.seed_for(std::thread::current().name().unwrap_or_default());
    let place = (site.file(), site.line());
    let search: &mut Search<'_> =
        &mut Search::new(&mut executor, config, Shape::Plain, seed, place, ());
    if let Err(SearchError(error)) = generate(search, &KeptInputs::default()) {
        panic!("{error}");
    }
    search.findings.first()?;
    let shown = RunOptions { keep: Keep::Text, ..RunOptions::RECORD };
    let Some(has_hash_order) = has_hash_order else {
        let (failure, run) = last_witness(search);
        if !matches!(failure.cause, Cause::Error(_)) {
            pass_on(if run.reached_body { "predicate" } else { "strategy" }, &failure, &run, seed);
        }
        return Some(failure);
    };
    search.shrink();
    if has_hash_order.get() && !search.findings[0].failure.is_slow() {
        search.measure(0);
    }
    let finding = search.findings.swap_remove(0);
    let is_expected =
        |flaky: &&Flaky| flaky.failures > 0 && config.attempts > 1 && !has_hash_order.get();
    if let Some(flaky) = finding.flaky.as_ref().filter(|flaky| !is_expected(flaky)) {
        panic!("{}\n{}", report::flaky("", &finding.failure, flaky, place), repeat_with(seed));
    }
    let run = search
        .executor
        .run(Input::replay(&finding.record.tokens), RunOptions { body: Body::Skip, ..shown });
    if let Some(failure) = run.verdict.failure() {
        pass_on("strategy", failure, &run, seed);
    }
    Some(finding.failure)
}

/// Shrinks the finding of a search whose test only borrows its value, and shows it to the test.
/// Returns the failure and that last run.
#[track_caller]
fn last_witness(search: &mut Search<'_>) -> (ExampleFailure, Outcome) {
    if search.config.phases.contains(&Phase::Shrink) {
        search.minimise();
    }
    let last = search.last_run(0, RunOptions { keep: Keep::Text, ..RunOptions::RECORD });
    let finding = search.findings.swap_remove(0);
    if let Some(flaky) =
        finding.flaky.as_ref().filter(|_| !last.verdict.fails_like(&finding.failure))
    {
        panic!("{}", report::flaky("", &finding.failure, flaky, search.site));
    }
    (finding.failure, last)
}
