//! The identity of a test.

use std::hash::Hasher;
use std::path::{Path, PathBuf};

use fnv::FnvHasher;

/// Names a test. Its body is no part of this, so stored examples outlive edits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestKey {
    /// The package's name.
    pub package: String,
    /// `lib`, or `test:`, `bin:`, `example:` or `bench:` and the target's name.
    pub target: String,
    /// The test's name as libtest prints it.
    pub path: String,
}

impl TestKey {
    /// 64-bit FNV-1a of the three names, each followed by a zero byte. It is a stored format.
    pub fn hash(&self) -> u64 {
        let mut hasher = FnvHasher::default();
        for part in [&self.package, &self.target, &self.path] {
            hasher.write(part.as_bytes());
            hasher.write(&[0]);
        }
        hasher.finish()
    }

    /// Where fuzzing keeps the test's corpus.
    pub fn fuzz_folder(&self, package_root: &Path) -> PathBuf {
        self.folder(package_root, "fuzz")
    }

    /// `.hypo/KIND/NAME-HASH`, where `NAME` is the last 50 characters of the test's path.
    pub(crate) fn folder(&self, package_root: &Path, kind: &str) -> PathBuf {
        let name = self.path.replace("::", ".");
        let name = &name[name.char_indices().rev().nth(49).map_or(0, |(at, _)| at)..];
        package_root.join(".hypo").join(kind).join(format!("{name}-{:016x}", self.hash()))
    }
}
