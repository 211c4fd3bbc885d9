//! Follows what the tested code does in hypo's folder, and logs it.
//!
//! The listener thread and the test's thread share one [`Tracer`]. The test's thread must make no
//! intercepted call, such as a write, while it holds the lock: the listener could not answer it.

mod calls;
mod folder;
mod reading;

use std::collections::{HashMap, HashSet};
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

pub(super) use folder::{remove, write_image};
pub(super) use reading::read_image;

use super::disk::{DiskImage, FileLog, InodeId, OperationKind};
use crate::os::intercept::{self, CallError, FileCall, Intercepted, files};
use crate::os::spawn::spawn_or_panic;
use crate::util::wire::wire_struct;

/// The most that one run may write. Each write counts with the whole pages that it touches.
const MOST_BYTES: u64 = 128 << 20;

static TRACER: Mutex<Option<Tracer>> = Mutex::new(None);

/// An interface that hides its writes. It may be set up once, outside any run, and used in all.
static HIDDEN_WRITES: OnceLock<&'static str> = OnceLock::new();

/// One call to make fail: the `nth` write, sync or rename of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct DiskError {
    pub(super) step: usize,
    pub(super) nth: usize,
    /// Whether the write stops at the end of its first page, and the write of the rest fails.
    pub(super) is_short: bool,
}

wire_struct! { DiskError { step, nth, is_short } }

/// Why a run cannot be judged.
#[derive(Debug)]
pub(super) enum Untraced {
    Interface(&'static str),
    Subprocess,
    Attribute,
    TooLarge,
    /// The folder differs from the log at this path.
    Unseen(PathBuf),
    Io(io::Error),
}

impl From<io::Error> for Untraced {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl std::fmt::Display for Untraced {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Interface(name) => write!(
                f,
                "the store uses {name}, which hypo cannot follow; make it use plain reads and writes"
            ),
            Self::Subprocess => f.write_str(
                "another process wrote in the folder, and hypo can follow only the test's own",
            ),
            Self::Attribute => {
                f.write_str("the store sets an extended attribute, which hypo cannot follow")
            }
            Self::TooLarge => write!(
                f,
                "one program wrote more than the limit of {} MiB; use smaller values, or lower `max_steps`",
                MOST_BYTES >> 20
            ),
            Self::Unseen(path) => write!(
                f,
                "{:?} changed in a way that hypo cannot follow, as by another process, or through a hard link outside the folder",
                super::explain::in_folder(path)
            ),
            Self::Io(error) => write!(f, "hypo cannot use its folder: {error}"),
        }
    }
}

/// A device, and an inode number on it.
type FileKey = (u64, u64);

fn key(metadata: &Metadata) -> FileKey {
    (metadata.dev(), metadata.ino())
}

struct Tracer {
    log: FileLog,
    /// The device of the folder.
    device: u64,
    known: HashMap<FileKey, InodeId>,
    /// Each file and folder stays open for the whole run. That keeps its inode number from being
    /// reused, and closing a file would release the POSIX locks that the store has on it.
    handles: HashMap<InodeId, File>,
    /// The files that are mapped, and whether a mapping was writable from its start.
    mapped: Vec<(InodeId, bool)>,
    /// Files outside the folder with unsynced writes, in case they are moved in.
    dirty_outside: HashSet<FileKey>,
    written: u64,
    error: Option<DiskError>,
    /// How many calls of this step could have been made to fail.
    fallible: usize,
    /// The file whose next write fails, because its last one was cut short.
    full: Option<InodeId>,
    untraced: Option<Untraced>,
}

fn lock() -> MutexGuard<'static, Option<Tracer>> {
    TRACER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Intercepts the file operations of this thread, and of all that it starts, for good.
pub(super) fn install() -> io::Result<()> {
    files::raise_limit_on_open_files();
    intercept::start(handle)
}

fn handle(mut call: Intercepted) {
    match call.decode() {
        None => {}
        Some(FileCall::Asynchronous(interface)) => {
            HIDDEN_WRITES.get_or_init(|| interface);
            call.fail(CallError::Unsupported);
        }
        // The listener must stay free, since the thread that fills the pipe needs it too.
        Some(FileCall::Write { source: Some(pipe), .. })
            if call.is_own_process() && files::would_block(pipe) =>
        {
            spawn_or_panic(Box::new(move || {
                files::await_input(pipe);
                handle(call);
            }));
        }
        Some(request) => with_tracer(&mut |tracer| tracer.follow(&mut call, &request)),
    }
}

/// Does `work` if a run is being traced, and keeps its error.
fn with_tracer(work: &mut dyn FnMut(&mut Tracer) -> Result<(), Untraced>) {
    if let Some(tracer) = &mut *lock()
        && let Err(untraced) = work(tracer)
    {
        tracer.untraced.get_or_insert(untraced);
    }
}

/// Makes `root` hold `image`, and starts a new log of it.
pub(super) fn begin(root: &Path, image: &DiskImage, error: Option<DiskError>) -> io::Result<()> {
    drop(lock().take());
    let handles = write_image(root, image)?;
    let tracer = Tracer { error, ..Tracer::new(image.clone(), handles)? };
    *lock() = Some(tracer);
    Ok(())
}

pub(super) fn start_step() {
    with_tracer(&mut |tracer| {
        tracer.log_mapped_writes(true)?;
        (tracer.log.step, tracer.log.has_returned) = (tracer.log.step + 1, false);
        tracer.fallible = 0;
        Ok(())
    });
}

/// Logs that the step has returned, or that the run has ended. No call fails after either.
pub(super) fn mark(kind: OperationKind) {
    with_tracer(&mut |tracer| {
        tracer.error.take_if(|error| error.step == tracer.log.step);
        tracer.full = None;
        tracer.log_mapped_writes(true)?;
        tracer.log.finish(kind, None);
        Ok(())
    });
}

/// Ends the log. If `root` is given, checks that the log explains all that it holds.
pub(super) fn end(root: Option<&Path>) -> Result<FileLog, Untraced> {
    // The lock keeps the store's remaining threads from changing the folder meanwhile.
    let mut guard = lock();
    if let Some(interface) = HIDDEN_WRITES.get() {
        return Err(Untraced::Interface(interface));
    }
    let Some(mut tracer) = guard.take() else { return Ok(FileLog::new(DiskImage::empty())) };
    if let Some(untraced) = tracer.untraced {
        return Err(untraced);
    }
    if let Some(root) = root {
        tracer.log_mapped_writes(true)?;
        if let Some(path) = read_image(root)?.difference(&tracer.log.current) {
            return Err(Untraced::Unseen(path));
        }
    }
    Ok(tracer.log)
}

impl Tracer {
    /// `handles` are those of the files and folders of `image`, its root included.
    fn new(image: DiskImage, handles: HashMap<InodeId, File>) -> io::Result<Self> {
        let mut known = HashMap::new();
        for (&id, handle) in &handles {
            known.insert(key(&handle.metadata()?), id);
        }
        Ok(Self {
            log: FileLog::new(image),
            device: handles[&DiskImage::ROOT].metadata()?.dev(),
            known,
            handles,
            mapped: Vec::new(),
            dirty_outside: HashSet::new(),
            written: 0,
            error: None,
            fallible: 0,
            full: None,
            untraced: None,
        })
    }
}
