//! What fuzzing keeps on disk for one property. Any number of processes may use it at once.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{CorpusFile, SharedState};
use crate::config::TestKey;
use crate::process::isolate::SavedInput;

/// `.hypo/fuzz/NAME-HASH` in a package.
#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
}

impl Folder {
    /// Touches no file yet.
    pub fn of(package_root: &Path, key: &TestKey) -> Self {
        Self { path: key.fuzz_folder(package_root) }
    }

    pub(crate) fn around(state: &SharedState) -> Self {
        Self { path: state.path().with_file_name("") }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Makes the folder, and keeps it out of Git and out of `cargo package`.
    pub fn create(&self) -> io::Result<()> {
        fs::create_dir_all(&self.path)?;
        let ignore = self.path.with_file_name(".gitignore");
        if ignore.exists() { Ok(()) } else { fs::write(ignore, "*\n") }
    }

    /// Reads the corpus.
    pub fn corpus(&self) -> io::Result<CorpusFile> {
        CorpusFile::open(&self.path)
    }

    /// A shared state for a new worker.
    pub fn new_state(&self) -> io::Result<SharedState> {
        SharedState::create(self.path.join(format!(
            "{}-{}.state",
            std::process::id(),
            crate::util::rng::new_seed()
        )))
    }

    /// The shared states of workers that died.
    pub(crate) fn abandoned_states(&self) -> Vec<SharedState> {
        let is_state = |file: &PathBuf| file.extension().is_some_and(|ending| ending == "state");
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(is_state).filter_map(SharedState::claim).collect()
    }

    /// Keeps the state of a worker that was stopped in the middle of a slow input. Unlike an
    /// abandoned one, it does not have to be checked before fuzzing begins.
    pub fn postpone(&self, state: &SharedState) -> io::Result<()> {
        fs::rename(state.path(), self.path.join("postponed"))?;
        state.remove();
        Ok(())
    }

    /// The input that was postponed, for one worker alone.
    pub(crate) fn take_postponed(&self) -> Option<SavedInput> {
        let state = SharedState::claim(self.path.join("postponed"))?;
        state.remove();
        state.input()
    }
}
