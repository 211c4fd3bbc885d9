//! Memory that processes share, and a limit on a process's own.

use std::fs::{self, File};
use std::io;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::atomic::AtomicU64;

/// Shared memory, as atomic words. Other processes see each write at once, and a kill loses none.
pub(crate) struct Mapping {
    start: *mut AtomicU64,
    words: usize,
}

impl Mapping {
    /// Of a whole file, which must be open for reading and writing.
    pub(crate) fn of(file: &File) -> io::Result<Self> {
        Self::new(file.metadata()?.len() as usize / 8, 0, file.as_raw_fd())
    }

    fn new(words: usize, flags: i32, descriptor: i32) -> io::Result<Self> {
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | flags);
        // SAFETY: a new mapping at an address of the system's choice touches no memory in use.
        let start =
            unsafe { libc::mmap(std::ptr::null_mut(), words * 8, access, flags, descriptor, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the range is that mapping. A core dump would fill all of it with pages.
        #[cfg(target_os = "linux")]
        let _ = unsafe { libc::madvise(start, words * 8, libc::MADV_DONTDUMP) };
        Ok(Self { start: start.cast(), words })
    }
}

impl Deref for Mapping {
    type Target = [AtomicU64];

    fn deref(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned, this long, and lasts until `self` is dropped. Every
        // process reaches it through atomics, and hypo never shortens its file.
        unsafe { std::slice::from_raw_parts(self.start, self.words) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made, and no borrow of it is left.
        unsafe { libc::munmap(self.start.cast(), self.words * 8) };
    }
}

/// What a supervisor shares with the tests. It starts as zeroes, and is never unmapped.
#[derive(Clone, Copy)]
pub(crate) struct SharedMemory(&'static [AtomicU64]);

impl SharedMemory {
    /// Only the pages in use take memory.
    const WORDS: usize = if usize::BITS == 64 { 32 << 20 } else { 8 << 20 };

    fn keep(mapping: Mapping) -> Self {
        let mapping = ManuallyDrop::new(mapping);
        // SAFETY: as for `deref`, and the mapping is never dropped.
        Self(unsafe { std::slice::from_raw_parts(mapping.start, mapping.words) })
    }

    /// Memory that a fork shares.
    #[cfg(target_os = "linux")]
    pub(super) fn anonymous() -> Option<Self> {
        Mapping::new(Self::WORDS, libc::MAP_ANON | libc::MAP_NORESERVE, -1).ok().map(Self::keep)
    }

    /// Memory that a new program can [`inherit`](Self::inherit) by the number that comes with it.
    pub(in crate::os) fn inheritable() -> Option<(Self, usize)> {
        let path = std::env::temp_dir().join(format!("hypo-{}", std::process::id()));
        let mut options = File::options();
        let file = options.read(true).write(true).create_new(true).mode(0o600).open(&path).ok()?;
        fs::remove_file(path).and_then(|()| file.set_len(Self::WORDS as u64 * 8)).ok()?;
        let (memory, descriptor) = (Self::keep(Mapping::of(&file).ok()?), file.into_raw_fd());
        // SAFETY: no memory is passed. It clears the flag that closes the descriptor at `exec`.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, 0) };
        Some((memory, descriptor as usize))
    }

    pub(in crate::os) fn inherit(number: usize) -> Option<Self> {
        // SAFETY: the supervisor left the descriptor open for this process, and it is taken once.
        Mapping::of(&unsafe { File::from_raw_fd(number as i32) }).ok().map(Self::keep)
    }

    /// `None` if the range goes past the end.
    pub(crate) fn words(self, start: usize, len: usize) -> Option<&'static [AtomicU64]> {
        self.0.get(start..)?.get(..len)
    }
}

/// Runs `work` with at most `bytes` more memory than the process has now. Only Linux enforces that.
pub(crate) fn limit_memory<T>(bytes: u64, work: impl FnOnce() -> T) -> T {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let used = status.split_whitespace().skip_while(|&word| word != "VmData:").nth(1);
    let Some(Ok(kilobytes)) = used.map(str::parse::<u64>) else { return work() };
    let most = usize::try_from(bytes.saturating_add(kilobytes * 1024)).unwrap_or(usize::MAX);
    with_data_limit(|old| old.min(most as libc::rlim_t), work)
}

/// Runs `work`, which reserves `bytes` for hypo's own use, so that those count toward no limit.
#[allow(dead_code, reason = "not every architecture can switch stacks")]
pub(crate) fn beyond_memory_limit<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    with_data_limit(|old| old.saturating_add(bytes as libc::rlim_t), work)
}

/// Runs `work` while the limit on private memory is what `change` makes of it.
fn with_data_limit<T>(
    change: impl FnOnce(libc::rlim_t) -> libc::rlim_t,
    work: impl FnOnce() -> T,
) -> T {
    struct Restore(libc::rlimit);

    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: the limit outlives the call.
            unsafe { libc::setrlimit(libc::RLIMIT_DATA, &self.0) };
        }
    }

    let mut old = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: as above.
    unsafe { libc::getrlimit(libc::RLIMIT_DATA, &mut old) };
    let new = libc::rlimit { rlim_cur: change(old.rlim_cur).min(old.rlim_max), ..old };
    let _restore = (new.rlim_cur != old.rlim_cur).then(|| {
        // SAFETY: as above.
        unsafe { libc::setrlimit(libc::RLIMIT_DATA, &new) };
        Restore(old)
    });
    work()
}
