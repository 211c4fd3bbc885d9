//! Runs a property through its phases, and ends the test.

pub(crate) mod check;
mod drift;
mod explicit;
mod failure;
#[cfg(all(unix, any(feature = "fuzz", hypo_instrumented)))]
mod fuzzing;
mod jobs;
mod kept;
mod persist;
pub mod protocol;
mod recorder;
mod rescue;
mod router;
mod session;
mod terminated;
mod verdict;

use std::panic::resume_unwind;

pub(crate) use failure::TestFailure;
use jobs::Jobs;
use router::Router;
pub(crate) use session::Session;

use crate::config::settings::{Config, HealthCheck};
use crate::config::{Property, Shape};
use crate::draw::context;
use crate::draw::data::Data;
use crate::exec::{Executor, Local};
use crate::output::observe;
use crate::process::isolate::worker;
use crate::process::rescue::{PropertyId, case};
use crate::process::role::Role;
use crate::process::slot::{Lease, Slot, Supervised};
use crate::util::libtest;
use crate::util::platform::{IS_SANDBOXED, PANIC_IS_FINAL};

/// Tests `property`, whose closure is `example`. A failure prints its report and unwinds with it.
#[track_caller]
pub fn run(property: &Property, example: &mut dyn FnMut(&mut Data)) {
    // The linker must keep the marker in the binary.
    std::hint::black_box(property.identity.marker);
    let root = property.identity.package_root();
    let config = match configure(property, &root) {
        Ok(config) => config,
        Err(error) => fail(property, &TestFailure::error(error)),
    };
    let local = |example| Local::configured(example, property.shape, &config, Some(&root));
    // A property inside another's example is not the one that the process was started for.
    match if context::in_example() { Role::Test } else { Role::current() } {
        Role::Worker(path) if path == property.identity.path() => {
            return worker::serve(&mut local(example), &config, &root);
        }
        Role::Rescue => {
            if let Some(case) = case(&property.identity.path()) {
                return rescue::run(property, &config, &mut local(example), case);
            }
        }
        #[cfg(all(unix, any(feature = "fuzz", hypo_instrumented)))]
        Role::Fuzz(state) => return fuzzing::serve(state, property, &config, example),
        Role::Tool(folder) if protocol::serve(&folder, property, &config, example) => return,
        _ => {}
    }
    match verdict::judge(property, test(property, &config, local(example))) {
        Ok(Some(expected)) if !context::in_example() => eprintln!("{}", expected.text()),
        Ok(_) => {}
        Err(failed) => fail(property, &failed),
    }
}

/// Runs the session, on `local` inside as many wrappers as the process and the settings call for.
fn test<'a>(
    property: &'a Property,
    config: &'a Config,
    mut local: Local<'a>,
) -> Result<(), TestFailure> {
    let session = |executor: &mut dyn Executor, slot: Option<Slot>| {
        let mut session = Session::supervised(property, config, executor, slot);
        let result = session.search();
        session.conclude(result)
    };
    // A property inside another's example crashes and hangs as a part of that example.
    if context::in_example() || IS_SANDBOXED {
        return session(&mut local, None);
    }
    let names = libtest::names(&property.identity.path());
    let run_start = config.observe.as_ref().map(|_| observe::run_start(None));
    let lease = Lease::take(&PropertyId { names, run_start }, config);
    local.cursor = lease.as_ref().map(Lease::cursor);
    let router = Router::new(property, config, local);
    let mut executor: Box<dyn Executor> = if config.jobs > 1 && libtest::role().is_none() {
        Box::new(Jobs::new(property, config, router))
    } else {
        Box::new(router)
    };
    match lease {
        Some(Lease(slot)) => session(&mut Supervised::new(&mut *executor, slot), Some(slot)),
        None => session(&mut *executor, None),
    }
}

fn configure(property: &Property, root: &std::path::Path) -> Result<Config, String> {
    let mut config = Config::resolve(&property.settings, root)?;
    if property.should_panic.is_some() {
        config.database = None;
    }
    // Only a worker's file operations are intercepted, and that makes each step far slower.
    if property.shape == Shape::Durable {
        (config.isolate, config.jobs, config.deadline) = (true, 1, None);
        config.suppress_health_check.push(HealthCheck::TooSlow);
    }
    Ok(config)
}

/// `panic!` would print the report under hypo's own location, and add a second backtrace.
fn fail(property: &Property, failed: &TestFailure) -> ! {
    let report = failed.short_report();
    // Only the panic hook may have a way to print.
    if PANIC_IS_FINAL {
        panic!("{report}");
    }
    protocol::tell_failure(property, &report);
    // A property inside another's example is as quiet as any other panic there.
    if !context::in_example() {
        // libtest captures these, so a test that catches the failure and passes annotates nothing.
        failed.annotations(&property.identity).iter().for_each(|line| println!("\n{line}"));
        eprintln!("{}", failed.final_text(&property.identity));
    }
    resume_unwind(Box::new(report))
}
