//! The calls that a test's closure makes for each example.

use std::panic::Location;
use std::time::Instant;

use crate::choice::{Label, SpanKind};
use crate::data::{Data, ShownArgument, stack};
use crate::stop::Site;
use crate::strategy::IntoStrategy;

/// Enough for the `Debug` output of the deepest value that can be drawn.
const PRINTING_STACK: usize = 256 << 20;

/// The pin and its item to run instead of drawing arguments.
#[inline(always)]
pub fn pinned(data: &Data) -> Option<(usize, usize)> {
    data.stage.pinned
}

/// Draws the next argument.
#[track_caller]
#[inline(always)]
pub fn argument<S: IntoStrategy>(data: &mut Data, strategy: &S) -> S::Value {
    argument_at(data, Location::caller(), strategy)
}

#[inline(always)]
pub(crate) fn argument_at<S: IntoStrategy>(data: &mut Data, site: Site, strategy: &S) -> S::Value {
    data.site = site;
    if !data.fast {
        data.open(Label::plain(SpanKind::Section));
    }
    let value = strategy.draw_from(data);
    if !data.fast {
        data.close();
    }
    value
}

/// Draws an argument of a state machine's rule.
#[track_caller]
#[inline(always)]
pub fn step_argument<S: IntoStrategy>(data: &mut Data, strategy: &S) -> S::Value {
    data.site = Location::caller();
    strategy.draw_from(data)
}

/// Whether this example is shown.
#[inline(always)]
pub fn showing(data: &Data) -> bool {
    data.stage.showing
}

/// Shows the next argument.
pub fn show_argument(data: &mut Data, debug: Option<String>, literal: Option<String>) {
    data.stage.shown.arguments.push(ShownArgument { debug, literal });
    data.changed();
}

/// Shows the statement that a state machine is about to run.
pub fn show_line(data: &mut Data, statement: String) {
    data.stage.shown.program.push(statement);
    data.changed();
}

/// Takes back the last statement shown.
pub fn retract_line(data: &mut Data) {
    data.stage.shown.program.pop();
    data.changed();
}

/// Runs `work` with enough stack to format a deep value.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stack::grown(PRINTING_STACK, work)
}

/// Ends the arguments, and tells whether to run the body.
#[inline(always)]
pub fn start_body(data: &mut Data) -> bool {
    !data.stage.watched || start_watched_body(data)
}

fn start_watched_body(data: &mut Data) -> bool {
    let stage = &mut data.stage;
    if stage.timed {
        stage.body_started = Some(Instant::now());
    }
    if stage.skip_body || stage.skip_repeats && !stage.seen.insert(data.hash) {
        (stage.unusual, stage.skipped) = (true, true);
        data.changed();
        return false;
    }
    stage.showing_draws = stage.showing;
    if stage.body_draws && !data.fast {
        data.open(Label::plain(SpanKind::Section));
    }
    data.changed();
    true
}

/// The body gave `Err`.
pub fn returned_error(data: &mut Data, debug: String) {
    data.stage.unusual = true;
    data.stage.error = Some(debug);
}
