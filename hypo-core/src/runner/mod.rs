//! Runs a property through its phases, and ends the test.

mod explicit;
mod journal;
mod keeper;
mod session;

use std::panic::resume_unwind;

pub use session::{Failed, Session};

use crate::data::Data;
use crate::exec::Local;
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
    if protocol::serve(property, &config, example) {
        return;
    }
    let literals = config.source_literals.then_some(root);
    let mut executor = Local::new(example, property.shape, literals, config.max_steps);
    let mut session = Session::new(property, &config, &mut executor);
    let result = session.search();
    finish(property, session.conclude(result));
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

/// Passes or fails the test, heeding `#[should_panic]`.
fn finish(property: &Property, result: Result<(), Failed>) {
    let (file, line) = (property.identity.file, property.identity.line);
    match (result, property.should_panic) {
        (Ok(()), None) => {}
        (Ok(()), Some(_)) => fail(
            property,
            &Failed::error(format!(
                "The test did not panic as expected: no example falsified it\n  at {file}:{line}"
            )),
        ),
        (Err(failed), Some(expected)) if failed.falsified && failed.report.contains(expected) => {
            print(&failed);
        }
        (Err(mut failed), Some(expected)) if failed.falsified => {
            failed.report += &format!("\nThe panic did not contain the expected {expected:?}.");
            fail(property, &failed)
        }
        (Err(failed), _) => fail(property, &failed),
    }
}

/// A property inside another's example is as quiet as any other panic there.
fn print(failed: &Failed) {
    if !context::in_example() {
        let backtrace =
            failed.backtrace.as_ref().map(|text| format!("stack backtrace:\n{text}\n\n"));
        eprintln!("{}{}", backtrace.unwrap_or_default(), failed.report);
    }
}

/// `panic!` would print the report under hypo's own location, and add a second backtrace.
fn fail(property: &Property, failed: &Failed) -> ! {
    protocol::tell_failure(property, &failed.report);
    print(failed);
    resume_unwind(Box::new(failed.report.clone()))
}
