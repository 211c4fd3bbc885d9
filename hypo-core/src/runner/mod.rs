//! Runs a property through its phases, and ends the test.

mod explicit;
mod guard;
mod journal;
mod keeper;
mod rescue;
mod session;
mod verdict;

use std::panic::resume_unwind;

use guard::Guard;
pub use session::{Failed, Session};

use crate::data::Data;
use crate::exec::Local;
use crate::isolate::worker;
use crate::property::Property;
use crate::settings::{Config, HealthCheck};
use crate::{context, protocol};

/// Tests `property`, whose closure is `example`. A failure prints its report and unwinds with it.
#[track_caller]
pub fn run(property: &Property, example: &mut dyn FnMut(&mut Data)) {
    // The linker must keep the marker in the binary.
    std::hint::black_box(property.identity.marker);
    let root = property.identity.package_root();
    let config = match configure(property, &root) {
        Ok(config) => config,
        Err(error) => fail(property, &Failed::error(error)),
    };
    let literals = config.source_literals.then_some(root);
    let local = |example| Local::new(example, property.shape, literals.clone(), config.max_steps);
    if !context::in_example() {
        if worker::is_wanted(&property.identity) {
            return worker::serve(&mut local(example), literals.as_deref(), config.catch_crashes);
        }
        if let Some(case) = rescue::case(property) {
            return rescue::run(property, &config, &mut local(example), case);
        }
        #[cfg(all(target_os = "linux", any(feature = "fuzz", hypo_instrumented)))]
        if let Some(board) = crate::fuzz::board() {
            return crate::fuzz::serve(&board, property, &config, local(example));
        }
    }
    if protocol::serve(property, &config, example) {
        return;
    }
    let mut executor = Guard::new(property, &config, local(example));
    let mut session = Session::new(property, &config, &mut executor);
    let result = session.search();
    let result = session.conclude(result);
    drop(executor);
    match verdict::judge(property, result) {
        Ok(None) => {}
        Ok(Some(expected)) => print(&expected),
        Err(failed) => fail(property, &failed),
    }
}

fn configure(property: &Property, root: &std::path::Path) -> Result<Config, String> {
    let mut config = Config::resolve(&property.settings, root)?;
    if property.should_panic.is_some() {
        config.database = None;
    }
    if cfg!(miri) {
        (config.deadline, config.source_literals, config.observe) = (None, false, None);
        config.suppress_health_check.push(HealthCheck::TooSlow);
    }
    Ok(config)
}

/// A property inside another's example is as quiet as any other panic there.
fn print(failed: &Failed) {
    if !context::in_example() {
        eprintln!("{}", failed.text());
    }
}

/// `panic!` would print the report under hypo's own location, and add a second backtrace.
fn fail(property: &Property, failed: &Failed) -> ! {
    protocol::tell_failure(property, &failed.report);
    print(failed);
    resume_unwind(Box::new(failed.report.clone()))
}
