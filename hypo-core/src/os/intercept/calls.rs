//! The system calls that can change a file, and what their arguments mean.

use std::ffi::{CStr, OsStr};
use std::ops::Range;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use libc::c_long;

use super::When::{self, Always, HasBits, Is};
use super::{Intercepted, files};

// Older releases of the `libc` crate lack these.
const SYS_FCHMODAT2: c_long = 452;
const SYS_SETXATTRAT: c_long = 463;
const SYS_SENDFILE: c_long = if cfg!(target_arch = "x86_64") { 40 } else { 71 };
const SYS_RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };
const FICLONE: u32 = 0x4004_9409;
const FICLONERANGE: u32 = 0x4020_940d;
const RWF_DSYNC_OR_SYNC: u64 = 0x2 | 0x4;
const RWF_APPEND: u64 = 0x10;

/// `O_TMPFILE` is this bit together with `O_DIRECTORY`.
const UNNAMED: i32 = libc::O_TMPFILE & !libc::O_DIRECTORY;
const CHANGES_ON_OPENING: i32 = libc::O_CREAT | libc::O_TRUNC | UNNAMED;

pub(super) const INTERCEPTED: &[(c_long, When)] = &[
    (libc::SYS_write, Always),
    (libc::SYS_pwrite64, Always),
    (libc::SYS_writev, Always),
    (libc::SYS_pwritev, Always),
    (libc::SYS_pwritev2, Always),
    (SYS_SENDFILE, Always),
    (libc::SYS_copy_file_range, Always),
    (libc::SYS_splice, Always),
    (libc::SYS_fsync, Always),
    (libc::SYS_fdatasync, Always),
    (libc::SYS_sync, Always),
    (libc::SYS_syncfs, Always),
    (libc::SYS_msync, HasBits(2, libc::MS_SYNC)),
    (libc::SYS_mmap, HasBits(3, libc::MAP_SHARED)),
    (libc::SYS_openat, HasBits(2, CHANGES_ON_OPENING)),
    (libc::SYS_openat2, Always),
    (libc::SYS_truncate, Always),
    (libc::SYS_ftruncate, Always),
    (libc::SYS_fallocate, Always),
    (libc::SYS_ioctl, Is(1, FICLONE)),
    (libc::SYS_ioctl, Is(1, FICLONERANGE)),
    (SYS_RENAMEAT, Always),
    (libc::SYS_renameat2, Always),
    (libc::SYS_unlinkat, Always),
    (libc::SYS_mkdirat, Always),
    (libc::SYS_mknodat, Always),
    (libc::SYS_linkat, Always),
    (libc::SYS_symlinkat, Always),
    (libc::SYS_fchmod, Always),
    (libc::SYS_fchmodat, Always),
    (SYS_FCHMODAT2, Always),
    (libc::SYS_setxattr, Always),
    (libc::SYS_lsetxattr, Always),
    (libc::SYS_fsetxattr, Always),
    (SYS_SETXATTRAT, Always),
    (libc::SYS_io_uring_setup, Always),
    (libc::SYS_io_uring_enter, Always),
    (libc::SYS_io_submit, Always),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, HasBits(1, CHANGES_ON_OPENING)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, Always),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, Always),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_unlink, Always),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rmdir, Always),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, Always),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mknod, Always),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_link, Always),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_symlink, Always),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, Always),
];

/// What a call asks for. A descriptor is given as its path in `/proc`.
pub(crate) enum FileCall {
    /// Writes or copies bytes. `source` is the descriptor that a copy reads.
    Write {
        file: PathBuf,
        source: Option<RawFd>,
    },
    /// Opens a file, and may create or empty it.
    Open(PathBuf),
    /// Creates a file that has no name, on the file system of this folder.
    OpenUnnamed(PathBuf),
    /// Sets the length of a file.
    Resize(PathBuf),
    /// Reserves space, and makes the file at least `len` bytes long.
    Allocate {
        file: PathBuf,
        len: u64,
    },
    /// Changes a file in another way, as by punching a hole or cloning.
    Edit(PathBuf),
    /// Adds or removes this name.
    Name(PathBuf),
    Rename(PathBuf, PathBuf),
    SetMode(PathBuf),
    SetAttribute(PathBuf),
    /// Syncs a file or a folder.
    Sync(PathBuf),
    SyncAll,
    /// Syncs the files that are mapped at these addresses.
    SyncMapped(Range<u64>),
    /// Maps a file that was opened for writing, so that changes to the memory reach it.
    Map {
        file: PathBuf,
        is_writable: bool,
    },
    /// Starts input and output that no system call shows, through the interface of this name.
    Asynchronous(&'static str),
}

/// Where a write puts its bytes.
pub(crate) struct Offset {
    pub(crate) start: u64,
    /// Whether the call returns only once they are on disk, as under `O_SYNC`.
    pub(crate) is_synced: bool,
}

impl Intercepted {
    /// `None` if the call changes no file, or is malformed. Another process's paths are not read.
    pub(crate) fn decode(&self) -> Option<FileCall> {
        use FileCall::*;
        let arguments = self.notification.arguments;
        let (file, at) =
            (|index| self.descriptor(index), |index| self.path(Some(index), index + 1));
        let write = |index, source: Option<usize>| Write {
            file: file(index),
            source: source.map(|source| arguments[source] as RawFd),
        };
        let open = |path, flags: u64| match flags as i32 & CHANGES_ON_OPENING {
            0 => None,
            flags if flags & UNNAMED != 0 => Some(OpenUnnamed(path)),
            _ => Some(Open(path)),
        };
        Some(match self.number() {
            libc::SYS_write
            | libc::SYS_pwrite64
            | libc::SYS_writev
            | libc::SYS_pwritev
            | libc::SYS_pwritev2 => write(0, None),
            SYS_SENDFILE => write(0, Some(1)),
            libc::SYS_copy_file_range | libc::SYS_splice => write(2, Some(0)),
            libc::SYS_fsync | libc::SYS_fdatasync => Sync(file(0)),
            libc::SYS_sync | libc::SYS_syncfs => SyncAll,
            libc::SYS_msync if self.is_own_process => {
                SyncMapped(arguments[0]..arguments[0].saturating_add(arguments[1]))
            }
            libc::SYS_mmap if arguments[3] as i32 & libc::MAP_ANONYMOUS == 0 => {
                let is_writable = arguments[2] as i32 & libc::PROT_WRITE != 0;
                // `mprotect` can make it writable later.
                if !is_writable && !self.is_open_for_writing(4) {
                    return None;
                }
                Map { file: file(4), is_writable }
            }
            libc::SYS_openat => open(at(0)?, arguments[2])?,
            libc::SYS_openat2 => open(at(0)?, self.word(arguments[2])?)?,
            libc::SYS_truncate => Resize(self.path(None, 0)?),
            libc::SYS_ftruncate => Resize(file(0)),
            libc::SYS_fallocate => {
                let (offset, len) = (arguments[2] as i64, arguments[3] as i64);
                let end = offset
                    .checked_add(len)
                    .filter(|_| offset >= 0 && len > 0 && self.is_open_for_writing(0));
                match (arguments[1] as i32, end) {
                    (0, Some(end)) => Allocate { file: file(0), len: end as u64 },
                    (libc::FALLOC_FL_KEEP_SIZE, Some(_)) => Allocate { file: file(0), len: 0 },
                    _ => Edit(file(0)),
                }
            }
            libc::SYS_ioctl => Edit(file(0)),
            SYS_RENAMEAT | libc::SYS_renameat2 => Rename(at(0)?, at(2)?),
            libc::SYS_unlinkat | libc::SYS_mkdirat | libc::SYS_mknodat => Name(at(0)?),
            libc::SYS_linkat => Name(at(2)?),
            libc::SYS_symlinkat => Name(at(1)?),
            libc::SYS_fchmod => SetMode(file(0)),
            libc::SYS_fchmodat | SYS_FCHMODAT2 => SetMode(at(0)?),
            libc::SYS_setxattr | libc::SYS_lsetxattr => SetAttribute(self.path(None, 0)?),
            libc::SYS_fsetxattr => SetAttribute(file(0)),
            SYS_SETXATTRAT => SetAttribute(at(0)?),
            libc::SYS_io_uring_setup | libc::SYS_io_uring_enter => Asynchronous("io_uring"),
            libc::SYS_io_submit => Asynchronous("Linux's asynchronous I/O (`io_submit`)"),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => open(self.path(None, 0)?, arguments[1])?,
            #[cfg(target_arch = "x86_64")]
            libc::SYS_creat => Open(self.path(None, 0)?),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_rename => Rename(self.path(None, 0)?, self.path(None, 1)?),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_unlink | libc::SYS_rmdir | libc::SYS_mkdir | libc::SYS_mknod => {
                Name(self.path(None, 0)?)
            }
            #[cfg(target_arch = "x86_64")]
            libc::SYS_link | libc::SYS_symlink => Name(self.path(None, 1)?),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => SetMode(self.path(None, 0)?),
            _ => return None,
        })
    }

    /// Where a [`FileCall::Write`] to a file of `len` bytes will begin.
    pub(crate) fn offset(&self, len: u64) -> Option<Offset> {
        let (number, arguments) = (self.number(), self.notification.arguments);
        let is_copy = matches!(number, libc::SYS_copy_file_range | libc::SYS_splice);
        let descriptor = arguments[if is_copy { 2 } else { 0 }] as RawFd;
        let of_file = files::open_flags(descriptor)?;
        let of_call = if number == libc::SYS_pwritev2 { arguments[5] } else { 0 };
        let start = match number {
            // Under `O_APPEND`, Linux ignores even the offset of a `pwrite`.
            _ if of_file & libc::O_APPEND != 0 || of_call & RWF_APPEND != 0 => len,
            libc::SYS_pwrite64 | libc::SYS_pwritev | libc::SYS_pwritev2
                if arguments[3] != u64::MAX =>
            {
                arguments[3]
            }
            _ if is_copy && arguments[3] != 0 => self.word(arguments[3])?,
            _ => files::position(descriptor)?,
        };
        Some(Offset {
            start,
            is_synced: of_file & libc::O_DSYNC != 0 || of_call & RWF_DSYNC_OR_SYNC != 0,
        })
    }

    /// Makes a [`FileCall::Write`] short: it writes at most `most` bytes. False for a call with
    /// several buffers, which stays as it is.
    pub(crate) fn shorten(&mut self, most: u64) -> bool {
        let index = match self.number() {
            libc::SYS_write | libc::SYS_pwrite64 => 2,
            SYS_SENDFILE => 3,
            libc::SYS_copy_file_range | libc::SYS_splice => 4,
            _ => return false,
        };
        let count = &mut self.notification.arguments[index];
        *count = most.min(*count);
        true
    }

    /// Turns a [`FileCall::Allocate`] into a call that only sets the length of its file.
    pub(crate) fn truncate_instead(&mut self, len: u64) {
        self.notification.number = libc::SYS_ftruncate as i32;
        self.notification.arguments[1] = len;
    }

    fn number(&self) -> c_long {
        self.notification.number.into()
    }

    fn is_open_for_writing(&self, index: usize) -> bool {
        let flags = files::open_flags(self.notification.arguments[index] as RawFd);
        self.is_own_process && flags.is_some_and(|flags| flags & libc::O_ACCMODE != libc::O_RDONLY)
    }

    /// The path of the descriptor that is the argument at `index`.
    fn descriptor(&self, index: usize) -> PathBuf {
        let descriptor = self.notification.arguments[index] as RawFd;
        if self.is_own_process {
            files::path_of(descriptor)
        } else {
            format!("/proc/{}/fd/{descriptor}", self.notification.thread).into()
        }
    }

    /// The path that is the argument at `index`, relative to the descriptor at `folder`.
    fn path(&self, folder: Option<usize>, index: usize) -> Option<PathBuf> {
        let (arguments, mut bytes) = (self.notification.arguments, [0; libc::PATH_MAX as usize]);
        let len = self.read(&mut bytes, arguments[index])?;
        let path = OsStr::from_bytes(CStr::from_bytes_until_nul(&bytes[..len]).ok()?.to_bytes());
        Some(match folder.filter(|&folder| arguments[folder] as RawFd != libc::AT_FDCWD) {
            Some(folder) if path.is_empty() => self.descriptor(folder),
            Some(folder) => self.descriptor(folder).join(path),
            None => PathBuf::from(".").join(path),
        })
    }

    fn word(&self, address: u64) -> Option<u64> {
        let mut bytes = [0; 8];
        (self.read(&mut bytes, address)? == 8).then_some(u64::from_ne_bytes(bytes))
    }

    fn read(&self, bytes: &mut [u8], address: u64) -> Option<usize> {
        self.is_own_process.then(|| self.notifier.memory.read_at(bytes, address).ok())?
    }
}
