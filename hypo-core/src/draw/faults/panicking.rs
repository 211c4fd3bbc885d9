//! Injects one panic into a closure, and catches it.
//!
//! Only the closure's own thread panics. Nothing could catch the panic on another.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::plan::{Action, Operation};
use super::source::Source;
use super::value::Faults;
use crate::draw::stop::Site;

/// The payload of an injected panic. Raising it runs no panic hook, so nothing is printed.
struct InjectedPanic;

/// A call of `panicking` that has had no panic yet.
struct Armed {
    source: Source,
    points: u32,
}

thread_local! {
    /// The innermost such call on this thread.
    static ARMED: RefCell<Option<Armed>> = const { RefCell::new(None) };
}

/// Runs `work`, unless an injected panic ends it.
pub(super) fn run(faults: &Faults, site: Site, work: &mut dyn FnMut()) {
    let source = faults.new_source(Operation::Use, site);
    let outer = ARMED.replace(Some(Armed { source, points: 0 }));
    let result = catch_unwind(AssertUnwindSafe(work));
    ARMED.set(outer);
    match result {
        Err(payload) if !payload.is::<InjectedPanic>() => resume_unwind(payload),
        _ => {}
    }
}

/// A point at which `what` may panic. Without a `site` of its own, it has that of the closure.
pub(super) fn panic_point(what: &str, site: Option<Site>) {
    // A tracked value may be dropped by the destructor of another thread-local.
    let Ok(Some(mut armed)) = ARMED.try_with(RefCell::take) else { return };
    if !std::thread::panicking() {
        let source = Source { site: site.unwrap_or(armed.source.site), ..armed.source.clone() };
        let point = source.reach(Operation::Use, armed.points, Action::Panic.bit());
        armed.points += 1;
        if point.fault.is_some() && cfg!(panic = "unwind") {
            let (nth, closure) = (armed.points, source.number + 1);
            source.inject(
                &point,
                &format_args!("{what} panicked (point {nth} of closure {closure})"),
            );
            resume_unwind(Box::new(InjectedPanic));
        }
    }
    ARMED.set(Some(armed));
}
