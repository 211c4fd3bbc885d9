//! The folder in which a store runs, and the one in which failed images are kept.
//!
//! ```text
//! TMPDIR/hypo-durable-PID-HASH    belongs to the test's process, which removes it
//!   disk                          the root of each image
//!     store                       the folder that the store is given
//!   learnt, doing                 see `handover`
//! ```
//!
//! The store's path is the same in every run, since it may write that path into its files. The root
//! is one level up so that the store can also remove or replace its whole folder.

use std::cell::RefCell;
use std::fs::{self, DirBuilder, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::disk::{DiskImage, Inode};
use super::trace;
use crate::process::role::Role;

const PREFIX: &str = "hypo-durable-";
pub(super) const DISK: &str = "disk";
pub(super) const STORE: &str = "store";

/// In a worker for a durable test: whether its file operations are intercepted, or why not.
static INSTALLED: OnceLock<Result<(), String>> = OnceLock::new();

thread_local! {
    /// The folder of the test that this thread runs.
    static CURRENT: RefCell<PathBuf> = RefCell::default();
}

/// The folder of one durable test. It is removed when the test's own process drops this.
pub struct TestFolder {
    path: PathBuf,
    /// Shows other processes that the folder is in use. A worker has none.
    lock: Option<File>,
}

impl TestFolder {
    /// In the test's own process, makes the folder. In its worker, starts to intercept file
    /// operations, so this must come before any fixture can start a thread.
    pub fn enter(module: &str, name: &str, line: u32) -> Self {
        let test = module.split("::").skip(1).chain([name]);
        let is_worker = matches!(Role::current(), Role::Worker(own) if own.split("::").eq(test));
        let owner =
            if is_worker { std::os::unix::process::parent_id() } else { std::process::id() };
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((module, name, line));
        // The store may change the working directory.
        let temporary = std::path::absolute(std::env::temp_dir()).unwrap_or_default();
        let path = temporary.join(format!("{PREFIX}{owner}-{:08x}", hash as u32));
        CURRENT.set(path.clone());
        if is_worker {
            INSTALLED.get_or_init(|| trace::install().map_err(refusal));
            return Self { path, lock: None };
        }
        match create(&path) {
            Ok(lock) => Self { path, lock: Some(lock) },
            Err(error) => panic!("Cannot test power loss: hypo cannot make {path:?}: {error}"),
        }
    }

    /// The folder that the store of this thread's test is given.
    pub fn of_store() -> PathBuf {
        Self::current().join(DISK).join(STORE)
    }

    pub(super) fn current() -> PathBuf {
        CURRENT.with_borrow(PathBuf::clone)
    }
}

impl Drop for TestFolder {
    fn drop(&mut self) {
        if self.lock.is_some() {
            let _ = trace::remove(&self.path);
        }
    }
}

/// Why this process cannot run the examples of a durable test, if it cannot.
pub(super) fn obstacle() -> Option<&'static str> {
    match INSTALLED.get() {
        None => Some("its examples run only in a child process of `cargo test`"),
        Some(installed) => installed.as_ref().err().map(String::as_str),
    }
}

fn refusal(error: io::Error) -> String {
    format!(
        "Linux refused the seccomp filter that shows hypo the file operations: {error}. It needs \
         Linux 5.5 with /proc. An emulator, a sandbox, or a container that has its own seccomp \
         listener may forbid it"
    )
}

fn create(path: &Path) -> io::Result<File> {
    remove_abandoned(path.parent().unwrap_or(path));
    // This fails if anything has the name already, so nobody else can have prepared the folder.
    DirBuilder::new().mode(0o700).create(path)?;
    let lock = File::open(path)?;
    // Without locks on this file system, abandoned folders just stay.
    let _ = lock.try_lock();
    Ok(lock)
}

/// Removes the folders of tests that were killed. Their process may be in another container, where
/// only the lock shows it.
fn remove_abandoned(temporary: &Path) {
    for entry in fs::read_dir(temporary).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let Some((owner, hash)) =
            name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.split_once('-'))
        else {
            continue;
        };
        let is_hypos = owner.parse::<u32>().is_ok()
            && hash.len() == 8
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_hypos
            && !Path::new("/proc").join(owner).exists()
            && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok())
        {
            let _ = trace::remove(&entry.path());
        }
    }
}

/// The disk before the first `#[init]`: only the store's folder, which is empty.
pub(super) fn new_disk() -> DiskImage {
    let folder = |names: &[_]| (Inode::Folder(names.iter().cloned().collect()), 0o700);
    DiskImage { inodes: vec![folder(&[(STORE.into(), 1)]), folder(&[])] }
}

/// Makes `.hypo/images/TEST`, which holds an image for each failing program, and keeps it out of Git.
pub(super) fn prepare_images(test: &Path) -> io::Result<()> {
    fs::create_dir_all(test)?;
    fs::write(test.join(".gitignore"), "*\n")
}

/// Removes an image that has not failed after all, and the folders that held only that image.
pub(super) fn discard_image(root: &Path) {
    let test = root.parent().unwrap_or(root);
    if trace::remove(root).is_ok() && fs::read_dir(test).is_ok_and(|entries| entries.count() == 1) {
        discard_images(test);
    }
}

/// Removes `.hypo/images/TEST`, and the two folders above it if they are then empty.
pub(super) fn discard_images(test: &Path) {
    if test.exists() && trace::remove(test).is_ok() {
        let _ = test.ancestors().skip(1).take(2).try_for_each(fs::remove_dir);
    }
}
