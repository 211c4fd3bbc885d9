//! Runs one example of a durable test: the program, and then the search of its crashes.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use super::folders::{self, DISK, TestFolder};
use super::handover::{Doing, Handover};
use super::priorities::TimeBudget;
use super::program::StoreProgram;
use super::run::{Observed, Purpose, StoreRun};
use super::scenario::{FailedScenario, Symptom};
use super::search::{CrashSearch, SearchEnd};
use super::{Refusal, StoreBody, StoreSpec, explain, trace};
use crate::config::Property;
use crate::config::settings::{Config, Settings};
use crate::draw::context::remark;
use crate::draw::data::{Data, Ending};
use crate::draw::example::end_step;
use crate::draw::stop::Stop;
use crate::process::death::Death;
use crate::process::role::Role;
use crate::util::rng::Rng;

/// The processor time for generation, unless the settings say how long to search. Some stores take
/// a tenth of a second just to open.
const DEFAULT_TIME: Duration = Duration::from_secs(8);

/// One durable test.
pub struct DurableTest {
    spec: StoreSpec,
    folder: PathBuf,
    /// Where failed images are kept.
    images: PathBuf,
    handover: Option<Handover>,
    /// The rules that have been seen to give the same contents twice. `None` stands for `#[init]`.
    repeatable: Vec<Option<usize>>,
    examples: u64,
    /// Whether [`DEFAULT_TIME`] applies.
    has_default_length: bool,
}

impl DurableTest {
    /// Removes the images of the test's last run.
    pub fn new(property: &Property, spec: StoreSpec) -> Self {
        let root = property.identity.package_root();
        let images = property.identity.key().folder(&root, "images");
        if Role::current() == Role::Test {
            folders::discard_images(&images);
        }
        let folder = TestFolder::current();
        let length = |config: Config| (config.max_examples, config.max_time);
        let has_default_length = Config::resolve(&property.settings, &root).map(length)
            == Config::plain(&Settings::default()).map(length);
        let (handover, repeatable) = (None, Vec::new());
        Self { spec, folder, images, handover, repeatable, examples: 0, has_default_length }
    }

    /// Runs one example.
    pub fn run(&mut self, data: &mut Data, example: &mut StoreBody<'_>) {
        let max_steps = data.max_steps;
        let result = catch_unwind(AssertUnwindSafe(|| self.try_run(data, example)));
        data.max_steps = max_steps;
        if let Some(handover) = &mut self.handover {
            (handover.interrupted, handover.left_behind) = (None, None);
            let _ = handover.begin(Doing::Program, Death::default());
        }
        if let Err(error) = result.unwrap_or_else(|payload| resume_unwind(payload)) {
            error.raise(&self.spec);
        }
    }

    fn try_run(&mut self, data: &mut Data, example: &mut StoreBody<'_>) -> Result<(), Refusal> {
        if let Some(obstacle) = folders::obstacle() {
            return Err(Refusal::Cause(obstacle.to_owned()));
        }
        let handover = match &mut self.handover {
            Some(handover) => handover,
            None => self.handover.insert(Handover::open(&self.folder)?),
        };
        handover.begin(Doing::Program, Death::default())?;
        data.start_recording();
        // The first example to be generated is the simplest, which has no input and is not random.
        let (max_steps, is_new) = (data.max_steps, data.is_random() || data.tape.is_spent());
        shorten_program(data);
        let (spec, root, image) = (&self.spec, &self.folder.join(DISK), &folders::new_disk());
        let mut run = StoreRun {
            spec,
            root,
            image,
            purpose: Purpose::Program,
            observed: Observed::default(),
        };
        let stopwatch = TimeBudget::of(Duration::ZERO);
        let result = catch_unwind(AssertUnwindSafe(|| example(data, &mut run)));
        let took = stopwatch.used();
        end_step(data);
        let has_passed = result.is_ok() && matches!(data.stage.ending, Ending::Passed);
        // The program may have failed only because hypo refused one of its calls.
        let log = Rc::new(trace::end(has_passed.then_some(root))?);
        if !has_passed {
            handover.priorities.has_plain_failure |= match &result {
                Ok(()) => matches!(data.stage.ending, Ending::Error(_)),
                Err(payload) => !payload.is::<Stop>(),
            };
            result.unwrap_or_else(|payload| resume_unwind(payload));
            return Ok(());
        }
        let has_written = log.operations.iter().any(|operation| !operation.edits.is_empty());
        remark(|example| example.remarks.was_exercised = Some(has_written));
        // If the package's folder is read-only, the report does without the image.
        let kept = (data.is_reported() && folders::prepare_images(&self.images).is_ok())
            .then(|| self.images.join(format!("{:08x}", data.hash as u32)));
        let (tokens, observed, reopened) =
            (data.record.tokens.clone(), run.observed, HashMap::new());
        let mut program =
            StoreProgram { spec, root, example, tokens, max_steps, log, observed, reopened, kept };
        let known = self.repeatable.len();
        for rule in program.observed.rules.iter().copied().map(Some).chain([None]) {
            self.repeatable.extend((!self.repeatable.contains(&rule)).then_some(rule));
        }
        if self.repeatable.len() > known {
            program.check_repeats().inspect_err(|_| self.repeatable.truncate(known))?;
        }
        // A worker that takes over a reported run must try the same crashes in the same order.
        self.examples += 1;
        let seed = if data.is_reported() { data.hash } else { data.hash ^ self.examples };
        let (budget, rng) = (handover.priorities.budget(is_new, took), Rng::new(seed));
        let lines = data.stage.shown.program.clone();
        let mut search = CrashSearch { program: &mut program, handover, data, lines, budget, rng };
        let result = search.run();
        if is_new {
            let priorities = &mut search.handover.priorities;
            priorities.refund(&search.budget);
            priorities.spent += stopwatch.used();
            if self.has_default_length && priorities.spent >= DEFAULT_TIME {
                remark(|example| example.remarks.is_out_of_time = true);
            }
        }
        let result = conclude(&mut search, result);
        if let Some(kept) =
            program.kept.filter(|_| !matches!(data.stage.ending, Ending::PowerLoss(_)))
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
fn conclude(
    search: &mut CrashSearch<'_, '_, '_>,
    result: Result<(), SearchEnd>,
) -> Result<(), Refusal> {
    let mut found = match result {
        Ok(()) => {
            search.show(usize::MAX, &|_| String::new());
            return Ok(());
        }
        Err(SearchEnd::Refused(error)) => return Err(error),
        Err(SearchEnd::Found(found)) => *found,
    };
    search.handover.begin(Doing::Program, Death::default())?;
    search.program.check_repeats()?;
    if search.data.is_reported() {
        found = search.simplify(found)?;
    }
    let FailedScenario { scenario, symptom } = found;
    search.program.keep(&scenario.log.image(&scenario.crash));
    let symptom = match symptom {
        Symptom::Described(text) => text,
        // Only the parent can describe a death, so this worker opens the image and dies too.
        Symptom::Death => {
            let death = Death::Explained(search.text_before_death(&scenario));
            search.handover.begin(Doing::Program, death)?;
            let text = search.program.reopen(&scenario, true)?.0;
            text.unwrap_or_else(|| "reopening the store crashed, though not each time".to_owned())
        }
    };
    search.show(scenario.step(), &|_| String::new());
    search.data.stage.ending =
        Ending::PowerLoss(explain::finding(search.program, &scenario, &symptom));
    Ok(())
}
