//! The calls that a test's closure makes for each example.

use std::any::type_name;
use std::panic::Location;

use super::data::{Body, Ending, Stage};
use crate::choice::{Label, SpanKind};
use crate::draw::context::Handle;
use crate::draw::data::{Data, ShownArgument};
use crate::draw::fields::digest_of;
use crate::draw::printing::ReturnedError;
use crate::draw::stop::Site;
use crate::draw::strategy::IntoStrategy;
use crate::os::stack;

/// If this run is of a pinned example: the index of the attribute, and of the example within it.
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
    let is_fast = data.is_fast();
    if !is_fast {
        data.open(Label::plain(SpanKind::Section));
    }
    let value = strategy.draw_from(data);
    if !is_fast {
        data.close();
    }
    value
}

/// Draws an argument of a state machine's rule.
#[track_caller]
#[inline(always)]
pub fn step_argument<S: IntoStrategy>(data: &mut Data, strategy: &S) -> S::Value {
    data.site = Location::caller();
    part(data, strategy)
}

/// Draws an argument of a rule, a field or an item of a tuple. In a program, these come from a
/// small pool for each type, so that steps often use the same key.
#[inline(always)]
pub(crate) fn part<S: IntoStrategy>(data: &mut Data, strategy: &S) -> S::Value {
    let is_pooled = data.sampler.pools();
    if is_pooled {
        data.sampler.begin_argument(type_name::<S::Value>());
    }
    let value = strategy.draw_from(data);
    if is_pooled {
        data.sampler.end_argument();
    }
    value
}

/// Whether this run must keep its values as text, for a report or an observation.
#[inline(always)]
pub fn showing(data: &Data) -> bool {
    data.is_showing()
}

/// Shows the next argument.
pub fn show_argument(
    data: &mut Data,
    debug: Option<String>,
    literal: Option<String>,
    type_name: &'static str,
) {
    // All the arguments have been drawn by now. The digest belongs at the end of this one's section.
    let sections = data.record.sections();
    if let (Some(debug), Some(section)) = (&debug, sections.get(data.stage.shown.arguments.len())) {
        let digest = digest_of(data, debug, type_name);
        data.stage.shown.annotations.push((section.end - 1, digest));
    }
    data.stage.shown.arguments.push(ShownArgument { debug, literal });
    data.changed();
}

/// Says that an owned fixture is being built, or no longer is. That time is not the body's.
pub fn in_fixture(data: &mut Data, is_inside: bool) {
    if is_inside {
        end_step(data)
    } else {
        start_step(data)
    }
    if data.is_showing() {
        data.stage.shown.in_fixture = is_inside;
        data.changed();
    }
}

/// Shows the statement that a state machine is about to run.
pub fn show_line(data: &mut Data, statement: String) {
    data.stage.shown.program.push(statement);
    data.changed();
}

/// Takes back the last statement shown.
pub fn retract_line(data: &mut Data) -> Option<String> {
    let statement = data.stage.shown.program.pop();
    data.changed();
    statement
}

/// Runs `work` with enough stack to walk or print the deepest value that can be drawn.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stack::grown(256 << 20, work)
}

/// Ends the arguments, and tells whether to run the body.
#[inline(always)]
pub fn start_body(data: &mut Data) -> bool {
    match data.stage {
        Stage { clock: None, body: Body::Run, .. } => true,
        // The common case of a burst, in which nothing is timed, shown or recorded.
        Stage { clock: None, body: Body::RunIfNew, .. } if data.is_fast() => is_new(data),
        _ => start_body_slowly(data),
    }
}

fn is_new(data: &mut Data) -> bool {
    let is_new = data.stage.seen.insert(data.hash);
    if !is_new {
        data.stage.ending = Ending::Skipped;
    }
    is_new
}

fn start_body_slowly(data: &mut Data) -> bool {
    if data.stage.pinned.is_some() {
        Handle::current().inspect(|example| example.state().pin_tokens = None);
    }
    start_step(data);
    let runs = match data.stage.body {
        Body::Run => true,
        Body::RunIfNew => data.stage.seen.insert(data.hash),
        Body::Skip => false,
    };
    if runs {
        data.stage.shows_draws = data.is_showing();
        if data.stage.body_draws && !data.is_fast() {
            data.open(Label::plain(SpanKind::Section));
        }
    } else {
        data.stage.ending = Ending::Skipped;
    }
    data.changed();
    runs
}

/// Starts a timed step: what the body does from here on has the whole deadline to itself.
#[inline(always)]
pub(crate) fn start_step(data: &mut Data) {
    if let Some(clock) = &mut data.stage.clock {
        clock.start_step();
    }
}

/// What the body does from here until [`start_step`] is not held to the deadline.
#[inline(always)]
pub(crate) fn end_step(data: &mut Data) {
    if let Some(clock) = &mut data.stage.clock {
        clock.end_step();
    }
}

/// The body gave `Err`.
pub fn returned_error(data: &mut Data, error: ReturnedError) {
    data.stage.ending = Ending::Error(error);
}
