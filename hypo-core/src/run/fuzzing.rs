//! What one worker process of `cargo hypo fuzz` does, from its start to its report.

use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::config::Property;
use crate::config::settings::{Config, Phase};
use crate::draw::data::Data;
use crate::exec::{Local, RunOptions};
use crate::fuzz::campaign;
use crate::fuzz::evaluator::{Halt, SharingExecutor};
use crate::fuzz::interim::InterimReports;
use crate::fuzz::{Field, Folder, SharedState, Stage, Task, VERSION, files, keep};
use crate::os;
use crate::process::isolate::Isolated;
use crate::run::{Session, TestFailure};

/// A failure that is found at the last moment is still shrunk for this long.
const LEAST_SHRINK_TIME: Duration = Duration::from_secs(1);

/// A worker may go past `--max-memory` by one part in this many, for its own corpus. An input that
/// kills it is then sure to go past the limit when it is checked alone.
const HEADROOM: u64 = 8;

/// Does the task in the file of shared state at `path`, and leaves the result there.
pub(crate) fn serve(
    path: PathBuf,
    property: &Property,
    config: &Config,
    example: &mut dyn FnMut(&mut Data),
) {
    os::end_with_parent();
    let state = &SharedState::open(path)
        .expect("hypo cannot open the file that cargo hypo fuzz made for it");
    // Instrumented code is slower, and its time says nothing of the real one's.
    let config = &Config { deadline: None, statistics: false, observe: None, ..config.clone() };
    let (stage, report) = if state.get(Field::Version) != VERSION {
        (Stage::Failed, "cargo-hypo and this hypo-test are of different versions".to_owned())
    } else if let Some(reason) = reason_to_skip(property, config, state.task()) {
        (Stage::Skipped, reason.to_owned())
    } else {
        state.enter(Stage::Loading);
        let result = match state.task() {
            // A check runs its examples in children, which each get the limit on memory.
            task @ (Task::Check | Task::CheckHang) => {
                check(property, config, state, task == Task::CheckHang).map(|()| String::new())
            }
            _ => {
                let (root, limit) = (property.identity.package_root(), state.get(Field::MaxMemory));
                let local = Local::configured(example, property.shape, config, Some(&root));
                let work = || work(property, config, SharingExecutor::new(local, state));
                os::limit_memory(limit.saturating_add(limit / HEADROOM), work)
            }
        };
        match result {
            Ok(summary) => (Stage::Done, summary),
            Err(failed) if time_left(state) == Some(Duration::ZERO) => {
                (Stage::Failed, failed.text().replace("at max_shrink_time", "at the end of --time"))
            }
            Err(failed) => (Stage::Failed, failed.text()),
        }
    };
    state.enter_with(stage, &report).expect("hypo cannot write its report for cargo hypo fuzz");
}

/// Does a task whose examples run in this process, and gives its summary.
fn work(
    property: &Property,
    config: &Config,
    mut executor: SharingExecutor<'_>,
) -> Result<String, TestFailure> {
    let result = match executor.state.task() {
        Task::Keep | Task::Prune => keep::run(property, config, &mut executor),
        Task::Import | Task::Export => files::run(property, config, &mut executor),
        #[cfg(target_os = "linux")]
        Task::Cover => crate::fuzz::reach::list_blocks(property, config, executor)
            .map(|()| String::new())
            .map_err(|error| Halt::Error(error.to_string())),
        _ => return fuzz(property, config, executor).map(|()| String::new()),
    };
    result.or_else(|halt| match halt {
        Halt::Stopped => Ok(String::new()),
        Halt::Error(error) => Err(TestFailure::error(error)),
        Halt::Failed(failed) => Err(TestFailure::error(format!(
            "an input fails, which `cargo hypo fuzz` will shrink and report: {}",
            failed.1
        ))),
    })
}

fn reason_to_skip(property: &Property, config: &Config, task: Task) -> Option<&'static str> {
    if matches!(task, Task::Cover | Task::Import | Task::Export) {
        None
    } else if property.should_panic.is_some() {
        Some("it is marked #[should_panic]")
    } else if property.reproduce.is_some() {
        Some("it is marked #[reproduce_failure]")
    } else if !config.phases.contains(&Phase::Generate) {
        Some("its `phases` leave out generate")
    } else {
        None
    }
}

fn fuzz(
    property: &Property,
    config: &Config,
    mut executor: SharingExecutor<'_>,
) -> Result<(), TestFailure> {
    let state = executor.state;
    let (saved, failure) = match campaign::run(property, config, &mut executor) {
        Halt::Stopped => return Ok(()),
        Halt::Error(error) => return Err(TestFailure::error(error)),
        Halt::Failed(failure) => *failure,
    };
    let config = &within_deadline(config, state);
    let mut executor = InterimReports::new(&mut executor, property, state);
    executor.start_with(saved.input(), &failure);
    let mut session = fuzzing_session(property, config, &mut executor, state);
    session.trials().record_and_keep(Phase::Generate, saved.input(), failure);
    announce(&mut session, state);
    session.conclude(Ok(()))
}

/// Runs the pins, the stored examples and the inputs that workers died of, all in child processes.
fn check(
    property: &Property,
    config: &Config,
    state: &SharedState,
    hung: bool,
) -> Result<(), TestFailure> {
    let mut config = within_deadline(config, state);
    config.phases.retain(|&phase| phase != Phase::Generate);
    // The worker that fuzzes runs the kept inputs, far faster than a child would.
    config.max_corpus_examples = Some(0);
    let abandoned = Folder::around(state).abandoned_states();
    let mut isolated = Isolated::new(property, &config);
    (isolated.has_hung, isolated.memory_limit) = (hung, Some(state.get(Field::MaxMemory)));
    let mut executor = InterimReports::new(&mut isolated, property, state);
    let mut session = fuzzing_session(property, &config, &mut executor, state);
    let search = session.trials();
    let runs = std::mem::take(&mut search.valid);
    let known = session.search();
    let search = session.trials();
    search.valid = runs;
    for saved in abandoned.iter().filter_map(SharedState::input) {
        let outcome = search.run(Phase::Generate, saved.input(), RunOptions::TRIAL);
        search.keep(Phase::Generate, &outcome);
    }
    announce(&mut session, state);
    let result = session.conclude(known);
    // A fixture that holds a port cannot be built in a child, yet the property can be fuzzed.
    if isolated.broken().is_some() && abandoned.is_empty() {
        return Ok(());
    }
    abandoned.iter().for_each(SharedState::remove);
    result
}

/// How much is left of the tool's `--time`, if it has one.
fn time_left(state: &SharedState) -> Option<Duration> {
    let deadline = Some(state.get(Field::Deadline)).filter(|&deadline| deadline > 0)?;
    let left = (UNIX_EPOCH + Duration::from_millis(deadline)).duration_since(SystemTime::now());
    Some(left.unwrap_or_default())
}

/// `config` with no more time for shrinking than the tool has left.
fn within_deadline(config: &Config, state: &SharedState) -> Config {
    let left = time_left(state).unwrap_or(Duration::MAX).max(LEAST_SHRINK_TIME);
    Config { max_shrink_time: config.max_shrink_time.min(left), ..config.clone() }
}

/// Tells the tool of a failure that has been stored, before it is shrunk.
fn announce(session: &mut Session<'_>, state: &SharedState) {
    if let Some(finding) = session.trials().findings.first() {
        // If the folder cannot be written, the final report says so.
        let _ = state.enter_with(Stage::Shrinking, &finding.failure.to_string());
    }
}

fn fuzzing_session<'a>(
    property: &'a Property,
    config: &'a Config,
    executor: &'a mut dyn crate::exec::Executor,
    state: &SharedState,
) -> Session<'a> {
    let mut session = Session::new(property, config, executor);
    session.by_fuzzing = true;
    session.trials().valid = (state.get(Field::EarlierRuns) + state.get(Field::Runs)).max(1);
    session
}
