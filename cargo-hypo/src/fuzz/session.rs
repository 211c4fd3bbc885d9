//! The steps of `cargo hypo fuzz`: build, fuzz, keep inputs in the database, and show the coverage.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use hypo_core::cli::fuzz::Task;

use super::args::Args;
use super::target::{State, Target};
use super::worker::{End, Orders, Worker};
use super::{coverage, dictionary, schedule, shared};
use crate::instrument::{self, Purpose};
use crate::suite::{self, Filter};
use crate::text::visible;
use crate::workspace::{Selection, Workspace};
use crate::{files, progress};

/// The most dependencies that the hint about `--instrument` names.
const MOST_NAMED: usize = 4;

pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    ensure!(cfg!(target_os = "linux") || !args.coverage, "--coverage is supported only on Linux");
    let fuzzes = !args.coverage || args.time.is_some();
    ensure!(fuzzes || args.shared.is_none(), "with --coverage, --shared needs --time");
    let (argument, max_memory) = (dictionary::read(&args.dict)?, args.max_memory);
    let orders = Orders { argument, max_memory, ..Orders::new() };
    let server = args.shared.as_deref().map(shared::server).transpose()?;
    let workspace =
        Workspace::load(&Selection { targets: args.targets.clone(), ..selection.clone() })?;
    let build = |purpose| -> Result<_> {
        let mut targets = targets(&workspace, purpose, &args.instrument, &args.filter)?;
        targets.retain(|target| args.include_ignored || !target.property.ignored);
        ensure!(!targets.is_empty(), "those properties are all ignored; add --include-ignored");
        Ok(targets)
    };

    let mut code = ExitCode::SUCCESS;
    if fuzzes {
        let mut targets = build(Purpose::Fuzz)?;
        if args.instrument.is_empty() {
            hint_at_dependencies(&workspace, &targets);
        }
        let jobs = args.jobs.map_or_else(suite::processors, usize::from);
        code = schedule::run(&mut targets, &orders, jobs, args.time, server)?;
        targets.retain(|target| target.state == State::Ready && target.runs > 0);
        keep(&targets, &orders)?;
    }
    if args.coverage
        && !coverage::show(&workspace, &args.instrument, &build(Purpose::Cover)?, &orders)?
    {
        code = ExitCode::FAILURE;
    }
    Ok(code)
}

/// Builds the tests, and gives the properties that `filter` admits.
pub fn targets(
    workspace: &Workspace,
    purpose: Purpose,
    instrument: &[String],
    filter: &Filter,
) -> Result<Vec<Target>> {
    let binaries = instrument::build(workspace, purpose, instrument)?;
    let mut properties = suite::properties(workspace, &binaries, filter)?;
    filter.require_match(&properties)?;
    // A durable test runs in a child process, whose coverage the fuzzer cannot see.
    properties.retain(|property| !property.is_durable);
    ensure!(!properties.is_empty(), "there are no properties to fuzz");
    properties.into_iter().map(Target::new).collect()
}

/// Names the dependencies that the fuzzer is blind to: those that the properties' files use, or else
/// those of the library.
fn hint_at_dependencies(workspace: &Workspace, targets: &[Target]) {
    let members = workspace.metadata.workspace_packages();
    let (mut used, mut of_library) = (Vec::new(), Vec::new());
    for file in targets.chunk_by(|a, b| a.property.file == b.property.file) {
        let text = std::fs::read_to_string(&file[0].property.file).unwrap_or_default();
        for dependency in &file[0].property.binary.package.dependencies {
            let name = &dependency.name;
            if name == "hypo-test" || members.iter().any(|member| member.name == *name) {
                continue;
            }
            let path = dependency.rename.as_ref().unwrap_or(name).replace('-', "_") + "::";
            if text.contains(&path) {
                used.push(name.as_str());
            } else if dependency.kind == cargo_metadata::DependencyKind::Normal {
                of_library.push(name.as_str());
            }
        }
    }
    let mut names = if used.is_empty() { of_library } else { used };
    names.sort_unstable();
    names.dedup();
    names.truncate(MOST_NAMED);
    if !names.is_empty() {
        eprintln!(
            "hypo: note: only the workspace's own code guides the fuzzer. To test the code of a \
             dependency, add `--instrument {}`",
            names.join(",")
        );
    }
}

/// Puts in the database the inputs that plain `cargo test` will run.
fn keep(targets: &[Target], orders: &Orders) -> Result<()> {
    let keep = |target: &Target| {
        let (worker, status) = Worker::run(target.assignment(), Task::Keep, orders)?;
        worker.end(status)
    };
    let ends = suite::in_parallel("Keeping", targets, |target| target.name().to_owned(), keep)?;
    for (target, end) in targets.iter().zip(ends) {
        let (name, file) = (target.name(), files::shown(&target.property.database));
        match end.summary() {
            Ok(summary) if summary.is_empty() => {}
            Ok(summary) => progress::status("Kept", format_args!("{summary} of {name} in {file}")),
            Err(cause) => {
                eprintln!("hypo: warning: no new input of {name} is kept: {}", visible(&cause));
            }
        }
    }
    Ok(())
}

impl End {
    /// The worker's summary, or why it has none.
    pub fn summary(self) -> Result<String, String> {
        match self {
            Self::Done(summary) => Ok(summary),
            Self::Failed(cause) | Self::Skipped(cause) => Err(cause),
            Self::Hung | Self::Died(_) => {
                Err("an input crashed or hung, which `cargo hypo fuzz` will report".to_owned())
            }
        }
    }
}
