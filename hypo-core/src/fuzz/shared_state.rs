//! Shared memory between `cargo hypo fuzz` and one worker: commands, counts and the current input.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Acquire, Release};

use super::VERSION;
use crate::exec::Input;
use crate::os::Mapping;
use crate::process::isolate::SavedInput;
use crate::process::record::InputRecord;

/// The file is sparse. This holds any mutated input, and nearly any other.
const BYTES: u64 = 64 << 20;

/// The word at which the running input starts.
const INPUT: usize = 32;

/// A word of the shared state.
#[derive(Clone, Copy)]
pub enum Field {
    /// From the tool: its [`VERSION`].
    Version,
    /// From the tool: a [`Task`].
    Task,
    /// From the tool: how many inputs the property's earlier workers ran.
    EarlierRuns,
    /// From the tool: when `--time` is up, in milliseconds since 1970, or 0 for never.
    Deadline,
    /// From the tool: how many bytes the worker may allocate.
    MaxMemory,
    /// From the tool: a number that is the same for all workers of one command.
    Run,
    /// From the tool: 1 if the worker may use the pins, and inputs that may be private. All that it
    /// finds then counts as private too.
    UsesPrivate,
    /// 1 once the worker has passed over a pin or a private input.
    HasPrivate,
    /// From the tool: 1 when the worker should end.
    Stop,
    /// A [`Stage`].
    Stage,
    /// How many inputs were started.
    Runs,
    /// The inputs that were not rejected.
    Valid,
    /// The edges that the corpus covers.
    Edges,
    /// The size of the corpus.
    Corpus,
    /// How many inputs had a feature or a score that was new to the corpus.
    Gains,
    /// 1 while an input runs, and 0 between examples.
    Input,
}

/// What a worker is started for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// To make new inputs until it is stopped.
    Fuzz,
    /// To run the pins, the database and the inputs in abandoned shared states, and end.
    Check,
    /// The same, after a worker was killed at the timeout.
    CheckHang,
    /// To list the blocks of code that the known inputs reach, and end.
    Cover,
    /// To put a small set of generated inputs, which reaches all that they do, in the database.
    Keep,
    /// To remove the inputs that add nothing.
    Prune,
    /// To add the files of the folder in the argument to the corpus.
    Import,
    /// To write the corpus as files, into the folder in the argument.
    Export,
}

/// What a worker is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The test has not reached hypo.
    Starting,
    /// It runs the examples that are known.
    Loading,
    /// It makes new inputs.
    Fuzzing,
    /// It has a failure, and has left what went wrong as its report.
    Shrinking,
    /// It has ended with no failure, and may have left a summary as its report.
    Done,
    /// It has ended, and left a report of a failure or an error.
    Failed,
    /// It has ended, and left as its report why the property is not one to fuzz.
    Skipped,
}

/// One worker's shared state. The tool holds a lock on it for as long as the worker lives.
pub struct SharedState {
    path: PathBuf,
    file: File,
    words: Mapping,
}

impl SharedState {
    /// Makes and locks the file. It gets its final name afterwards, so that nobody else claims it.
    pub(crate) fn create(path: PathBuf) -> io::Result<Self> {
        let draft = path.with_extension("new");
        File::create(&draft)?.set_len(BYTES)?;
        let mut state = Self::open(draft)?;
        state.file.lock()?;
        state.set(Field::Version, VERSION);
        fs::rename(&state.path, &path)?;
        state.path = path;
        Ok(state)
    }

    pub(crate) fn open(path: PathBuf) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(&path)?;
        if file.metadata()?.len() < INPUT as u64 * 8 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(Self { words: Mapping::of(&file)?, path, file })
    }

    /// Opens and locks the file, unless its worker still lives.
    pub(crate) fn claim(path: PathBuf) -> Option<Self> {
        Self::open(path).ok().filter(|state| state.file.try_lock().is_ok())
    }

    /// The shared state's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads a word.
    #[inline]
    pub fn get(&self, field: Field) -> u64 {
        self.words[field as usize].load(Acquire)
    }

    /// Writes a word. Each has one writer.
    #[inline]
    pub fn set(&self, field: Field, value: u64) {
        self.words[field as usize].store(value, Release);
    }

    #[inline]
    pub(crate) fn count(&self, field: Field) {
        self.set(field, self.get(field) + 1);
    }

    /// What the worker is doing.
    pub fn stage(&self) -> Stage {
        use Stage::*;
        let stages = [Starting, Loading, Fuzzing, Shrinking, Done, Failed, Skipped];
        stages.into_iter().find(|&stage| stage as u64 == self.get(Field::Stage)).unwrap_or(Starting)
    }

    pub(crate) fn task(&self) -> Task {
        use Task::*;
        let tasks = [Check, CheckHang, Cover, Keep, Prune, Import, Export];
        tasks.into_iter().find(|&task| task as u64 == self.get(Field::Task)).unwrap_or(Fuzz)
    }

    pub(crate) fn enter(&self, stage: Stage) {
        self.set(Field::Stage, stage as u64);
    }

    /// Enters a stage that has a report.
    pub(crate) fn enter_with(&self, stage: Stage, report: &str) -> io::Result<()> {
        fs::write(self.path.with_extension("report"), report)?;
        self.enter(stage);
        Ok(())
    }

    /// The report of a worker that is shrinking, or has failed or skipped its property.
    pub fn report(&self) -> io::Result<String> {
        fs::read_to_string(self.path.with_extension("report"))
    }

    /// Replaces the [`interim_report`](Self::interim_report), whole or not at all.
    pub(crate) fn set_interim_report(&self, report: &str) -> io::Result<()> {
        fs::write(self.path.with_extension("new"), report)?;
        fs::rename(self.path.with_extension("new"), self.path.with_extension("interim"))
    }

    /// The report of the simplest failing input that a shrinking worker has found so far.
    pub fn interim_report(&self) -> io::Result<String> {
        fs::read_to_string(self.path.with_extension("interim"))
    }

    /// Holds what the task needs to be told: the path of a folder, or for fuzzing the words of the
    /// dictionaries, each after a byte that gives its length.
    pub fn argument_file(&self) -> PathBuf {
        self.path.with_extension("argument")
    }

    /// Gets the result of [`Task::Cover`]: a line with the two ends of each block that ran.
    pub fn blocks_file(&self) -> PathBuf {
        self.path.with_extension("blocks")
    }

    /// Deletes the shared state. One that is merely dropped stays, for a later worker to check its input.
    pub fn remove(&self) {
        // What cannot be deleted now is claimed and deleted by the next run.
        for extension in ["report", "interim", "new", "blocks", "argument"] {
            let _ = fs::remove_file(self.path.with_extension(extension));
        }
        let _ = fs::remove_file(&self.path);
    }

    /// Stores the input that is about to run.
    pub(crate) fn begin(&self, input: Input<'_>, record: &mut InputRecord) {
        // One that does not fit leaves the record empty.
        let _ = record.write(&self.words[INPUT..], input);
        self.set(Field::Input, 1);
    }

    /// The example has ended, and the process is alive.
    pub(crate) fn end(&self) {
        self.set(Field::Input, 0);
    }

    /// The input that was running, if one was and it fitted.
    pub(crate) fn input(&self) -> Option<SavedInput> {
        (self.get(Field::Version) == VERSION && self.get(Field::Input) == 1).then_some(())?;
        InputRecord::read(&self.words[INPUT..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sample::Plan;

    #[test]
    fn the_input_of_a_dead_worker_can_be_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("1.state");
        let tokens = [crate::choice::Token::Rank(9)];
        let state = SharedState::create(path.clone()).unwrap();
        state.begin(
            Input { tokens: &tokens, ..Input::random(Plan { seed: 3, index: 4 }) },
            &mut InputRecord::default(),
        );
        assert!(SharedState::claim(path.clone()).is_none());
        // A process that another test is starting may share the descriptor for a moment.
        state.file.unlock().unwrap();

        let state = SharedState::claim(path).unwrap();
        let saved = state.input().unwrap();
        assert_eq!(saved.input().tokens, tokens);
        assert_eq!(saved.input().random.map(|plan| (plan.seed, plan.index)), Some((3, 4)));
        state.end();
        assert!(state.input().is_none());
    }
}
