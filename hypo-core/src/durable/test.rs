//! Runs one example of a durable test: the program, and then the search of its crashes.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::rc::Rc;

use super::folders::{self, DISK, TestFolder};
use super::memory::{Doing, Memory};
use super::run::{Observed, Purpose, StoreRun};
use super::search::{CrashSearch, Halt};
use super::subject::Subject;
use super::{Error, Example, StoreSpec, explain, trace};
use crate::config::Property;
use crate::draw::data::{Data, Ending};
use crate::draw::example::end_step;
use crate::process::death::Death;
use crate::process::role::Role;
use crate::util::rng::Rng;

/// One durable test.
pub struct DurableTest {
    spec: StoreSpec,
    folder: PathBuf,
    /// Where failed images are kept.
    images: PathBuf,
    memory: Option<Memory>,
    /// The rules that have been seen to give the same contents twice. `None` stands for `#[init]`.
    repeatable: Vec<Option<usize>>,
    examples: u64,
}

impl DurableTest {
    /// Removes the images of the test's last run.
    pub fn new(property: &Property, spec: StoreSpec) -> Self {
        let identity = &property.identity;
        let images = identity.key().folder(&identity.package_root(), "images");
        if Role::current() == Role::Test {
            folders::discard_images(&images);
        }
        let folder = TestFolder::current();
        Self { spec, folder, images, memory: None, repeatable: Vec::new(), examples: 0 }
    }

    /// Runs one example.
    pub fn run(&mut self, data: &mut Data, example: &mut Example<'_>) {
        let max_steps = data.max_steps;
        let result = catch_unwind(AssertUnwindSafe(|| self.try_run(data, example)));
        data.max_steps = max_steps;
        if let Some(memory) = &mut self.memory {
            (memory.interrupted, memory.left_behind) = (None, None);
            let _ = memory.begin(Doing::Program, Death::default());
        }
        if let Err(error) = result.unwrap_or_else(|payload| resume_unwind(payload)) {
            error.raise(&self.spec);
        }
    }

    fn try_run(&mut self, data: &mut Data, example: &mut Example<'_>) -> Result<(), Error> {
        if let Some(obstacle) = folders::obstacle() {
            return Err(Error::Cause(obstacle.to_owned()));
        }
        let memory = match &mut self.memory {
            Some(memory) => memory,
            None => self.memory.insert(Memory::open(&self.folder)?),
        };
        memory.begin(Doing::Program, Death::default())?;
        data.start_recording();
        let (max_steps, is_new) = (data.max_steps, data.is_random());
        shorten_program(data);
        let (spec, root, image) = (&self.spec, &self.folder.join(DISK), &folders::new_disk());
        let mut run = StoreRun {
            spec,
            root,
            image,
            purpose: Purpose::Program,
            observed: Observed::default(),
        };
        let result = catch_unwind(AssertUnwindSafe(|| example(data, &mut run)));
        end_step(data);
        let has_passed = result.is_ok() && matches!(data.stage.ending, Ending::Passed);
        // The program may have failed only because hypo refused one of its calls.
        let log = Rc::new(trace::end(has_passed.then_some(root))?);
        if !has_passed {
            result.unwrap_or_else(|payload| resume_unwind(payload));
            return Ok(());
        }
        let kept =
            data.is_reported().then(|| self.images.join(format!("{:08x}", data.hash as u32)));
        let (tokens, observed, reopened) =
            (data.record.tokens.clone(), run.observed, HashMap::new());
        let mut subject =
            Subject { spec, root, example, tokens, max_steps, log, observed, reopened, kept };
        let known = self.repeatable.len();
        for rule in subject.observed.rules.iter().copied().map(Some).chain([None]) {
            self.repeatable.extend((!self.repeatable.contains(&rule)).then_some(rule));
        }
        if self.repeatable.len() > known {
            subject.check_repeats().inspect_err(|_| self.repeatable.truncate(known))?;
        }
        self.examples += 1;
        let (allowance, rng) =
            (memory.priorities.allowance(is_new), Rng::new(data.hash ^ self.examples));
        let lines = data.stage.shown.program.clone();
        let mut search = CrashSearch { subject: &mut subject, memory, data, lines, allowance, rng };
        let result = search.run();
        if is_new {
            search.memory.priorities.refund(&search.allowance);
        }
        let result = conclude(&mut search, result);
        if let Some(kept) =
            subject.kept.filter(|_| !matches!(data.stage.ending, Ending::PowerLoss(_)))
        {
            folders::discard_image(&kept);
        }
        result
    }
}

/// A machine's random programs are mostly as long as they may be. Each step here has many crashes,
/// so lengths are spread evenly on a logarithmic scale instead.
fn shorten_program(data: &mut Data) {
    if data.is_random() && data.tape.is_spent() {
        let most = (data.max_steps as f64 + 1.0).powf(data.sampler.rng.unit());
        data.max_steps = (most as usize + 1).min(data.max_steps);
    }
}

/// Fails the example if the search has found something.
fn conclude(search: &mut CrashSearch<'_, '_, '_>, result: Result<(), Halt>) -> Result<(), Error> {
    let mut found = match result {
        Ok(()) => {
            search.show(usize::MAX, &|_| String::new());
            return Ok(());
        }
        Err(Halt::Error(error)) => return Err(error),
        Err(Halt::Found(scenario, symptom)) => (*scenario, symptom),
    };
    search.memory.begin(Doing::Program, Death::default())?;
    search.subject.check_repeats()?;
    if search.data.is_reported() {
        found = search.simplify(found)?;
    }
    let (scenario, symptom) = found;
    search.subject.keep(&scenario.log.image(&scenario.crash))?;
    search.show(scenario.step(), &|_| String::new());
    search.data.stage.ending =
        Ending::PowerLoss(explain::finding(search.subject, &scenario, &symptom));
    Ok(())
}
