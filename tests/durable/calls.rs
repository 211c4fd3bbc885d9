//! Each way to change or sync a file is seen.

use std::ffi::CString;
use std::fs::{self, File, Permissions};
use std::io::{self, IoSlice, Result, Seek, SeekFrom, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use crate::stores::{cases, load, replace, save, sync, write_synced};

fn checked(result: impl TryInto<usize>) -> Result<()> {
    result.try_into().map(drop).map_err(|_| io::Error::last_os_error())
}

fn c_path(path: &Path) -> CString {
    CString::new(path.as_os_str().as_bytes()).unwrap()
}

fn open(path: &Path, flags: i32) -> Result<File> {
    File::options()
        .create(true)
        .truncate(false)
        .read(true)
        .write(true)
        .custom_flags(flags)
        .open(path)
}

/// Writes `bytes` at `offset` through a mapping, and then calls `msync` with `flags`.
fn write_mapped(file: &File, offset: usize, bytes: &[u8], flags: i32) -> Result<()> {
    let len = offset + bytes.len();
    file.set_len(file.metadata()?.len().max(len as u64))?;
    // SAFETY: the file is as long as the mapping, which ends here.
    unsafe {
        let start = libc::mmap(
            null_mut(),
            len,
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_SHARED,
            file.as_raw_fd(),
            0,
        );
        assert_ne!(start, libc::MAP_FAILED);
        start.cast::<u8>().add(offset).copy_from(bytes.as_ptr(), bytes.len());
        let synced = checked(libc::msync(start, len, flags));
        libc::munmap(start, len);
        synced
    }
}

/// After each program, hypo compares its log with the folder, and it is an error if they differ. So
/// this passes only if every call is followed exactly, the ones that fail included.
struct AnyCall(PathBuf);

#[hypo::durable(after = [])]
#[settings(database = None, max_examples = 60, seed = 1)]
impl AnyCall {
    #[init]
    fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    fn path(&self, name: usize) -> PathBuf {
        self.0.join(["a", "b", "c", "a/b", "c/../b"][name])
    }

    #[rule(name = 0..5, how = 0..12, offset = 0..10_000, len = 1..9_000)]
    #[weight(2)]
    fn change_data(&self, name: usize, how: u8, offset: u64, len: usize, byte: u8) {
        let flags = if how == 1 || how == 2 { libc::O_APPEND } else { 0 };
        let Ok(mut file) = open(&self.path(name), flags) else { return };
        let (bytes, fd, (at, count)) =
            (vec![byte; len], file.as_raw_fd(), (offset as i64, len as i64));
        let source = File::open(self.path(0));
        let from = source.as_ref().map_or(-1, File::as_raw_fd);
        file.seek(SeekFrom::Start(offset)).unwrap();
        let vector = libc::iovec { iov_base: bytes.as_ptr().cast_mut().cast(), iov_len: len };
        // SAFETY: each pointer is to a local of the right type.
        let _ = unsafe {
            match how {
                0 | 1 => file.write_all(&bytes),
                2 | 3 => file.write_all_at(&bytes, offset / 2),
                4 => file.write_vectored(&[IoSlice::new(&bytes), IoSlice::new(b"end")]).map(drop),
                5 => checked(libc::pwritev(fd, &vector, 1, at / 2)),
                6 => file.set_len(offset),
                7 => checked(libc::fallocate(fd, 0, at, count)),
                8 => checked(libc::fallocate(
                    fd,
                    libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE,
                    at / 4,
                    count,
                )),
                9 => checked(libc::copy_file_range(from, null_mut(), fd, &mut (at / 2), len, 0)),
                10 => checked(libc::sendfile(fd, from, null_mut(), len)),
                _ => write_mapped(&file, offset as usize, &bytes, libc::MS_ASYNC),
            }
        };
    }

    #[rule(a = 0..5, b = 0..5, how = 0..10)]
    fn change_names(&self, how: u8, a: usize, b: usize) {
        let (a, b, here) = (self.path(a), self.path(b), libc::AT_FDCWD);
        let (c_a, c_b) = (c_path(&a), c_path(&b));
        let _ = match how {
            0 => fs::rename(a, b),
            1 => fs::remove_file(a),
            2 => fs::create_dir(a),
            3 => fs::remove_dir_all(a),
            4 => fs::hard_link(a, b),
            5 => symlink(a, b),
            6 => fs::copy(a, b).map(drop),
            7 => File::create(a).map(drop),
            // SAFETY: the paths end with a zero.
            8 => checked(unsafe { libc::truncate(c_a.as_ptr(), 5) }),
            // SAFETY: as above.
            _ => checked(unsafe {
                libc::syscall(
                    libc::SYS_renameat2,
                    here,
                    c_a.as_ptr(),
                    here,
                    c_b.as_ptr(),
                    libc::RENAME_EXCHANGE,
                )
            }),
        };
    }

    #[contents]
    fn nothing(&self) {}
}

/// Saves through a file that has no name until it is whole.
fn link_unnamed(folder: &Path, bytes: &[u8], syncs: bool) -> Result<()> {
    replace(folder, |new| {
        let mut file = File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder)?;
        file.write_all(bytes)?;
        if syncs {
            file.sync_data()?;
        }
        let old = c_path(format!("/proc/self/fd/{}", file.as_raw_fd()).as_ref());
        // SAFETY: the paths end with a zero.
        checked(unsafe {
            libc::linkat(
                libc::AT_FDCWD,
                old.as_ptr(),
                libc::AT_FDCWD,
                c_path(new).as_ptr(),
                libc::AT_SYMLINK_FOLLOW,
            )
        })
    })
}

/// Saves through a file in the system's temporary folder.
fn move_in(folder: &Path, bytes: &[u8], syncs: bool) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(bytes)?;
    if syncs {
        file.as_file().sync_all()?;
    }
    file.persist(folder.join("db"))?;
    sync(folder)
}

const NEVER_SYNCED: &str = "the 5 bytes written to \"db.tmp\", now \"db\"";

cases! {
    a_write_under_o_sync_is_safe { put = |folder, bytes| replace(folder, |new| open(new, libc::O_DSYNC)?.write_all(bytes)) };
    o_sync_covers_only_its_own_write {
        put = |folder, bytes| replace(folder, |new| {
            open(new, 0)?.write_all(bytes)?;
            let file = open(new, libc::O_SYNC)?;
            file.write_all_at(b"!", 5000)?;
            file.set_len(5)
        })
    } => ["Not yet on disk"];
    msync_is_a_sync { put = |folder, bytes| replace(folder, |new| write_mapped(&open(new, 0)?, 0, bytes, libc::MS_SYNC)) };
    an_asynchronous_msync_is_none { put = |folder, bytes| replace(folder, |new| write_mapped(&open(new, 0)?, 0, bytes, libc::MS_ASYNC)) } => [NEVER_SYNCED];
    syncfs_covers_every_file {
        put = |folder, bytes| replace(folder, |new| {
            fs::write(new, bytes)?;
            // SAFETY: it takes no pointer.
            checked(unsafe { libc::syncfs(File::open(folder)?.as_raw_fd()) })
        })
    };
    a_copy_needs_its_own_sync {
        put = |folder, bytes| replace(folder, |new| write_synced(&folder.join("old"), bytes).and_then(|()| fs::copy(folder.join("old"), new).map(drop)))
    } => [NEVER_SYNCED];
    a_copy_from_a_pipe_waits_for_its_writer {
        put = |folder, bytes| replace(folder, |new| {
            let ((mut reader, mut writer), mut file) = (io::pipe()?, File::create(new)?);
            std::thread::scope(|scope| {
                scope.spawn(move || writer.write_all(bytes));
                io::copy(&mut reader, &mut file)
            })?;
            file.sync_all()
        })
    };
    a_synced_unnamed_file_is_safe { put = |folder, bytes| link_unnamed(folder, bytes, true) };
    an_unsynced_unnamed_file_is_not { put = |folder, bytes| link_unnamed(folder, bytes, false) } => ["a file with no name, now \"db\""];
    a_synced_file_from_outside_is_safe { put = |folder, bytes| move_in(folder, bytes, true) };
    an_unsynced_file_from_outside_is_not { put = |folder, bytes| move_in(folder, bytes, false) } => ["now \"db\". It was never synced"];
    a_shared_pool_is_followed {
        put = |folder, bytes| {
            static POOL: std::sync::LazyLock<tokio::runtime::Runtime> = std::sync::LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
            let (folder, bytes) = (folder.to_owned(), bytes.to_vec());
            POOL.block_on(POOL.spawn_blocking(move || replace(&folder, |new| fs::write(new, bytes))))?
        }
    } => [NEVER_SYNCED];
    an_absolute_link_leads_to_the_same_place {
        put = |folder, bytes| replace(folder, |new| {
            let version = folder.join(String::from_utf8_lossy(bytes).as_ref());
            if !version.exists() {
                write_synced(&version, bytes)?;
            }
            symlink(version, new)
        })
    };
    permissions_are_kept {
        put = |folder, bytes| replace(folder, |new| write_synced(new, bytes).and_then(|()| fs::set_permissions(new, Permissions::from_mode(0o400)))),
        open = |folder| {
            assert!(fs::metadata(folder.join("db")).map_or(true, |file| file.mode() & 0o777 == 0o400));
            load(folder)
        }
    };
    the_whole_folder_can_be_replaced {
        put = |folder, bytes| {
            let new = folder.with_extension("new");
            fs::create_dir_all(&new)?;
            write_synced(&new.join("db"), bytes)?;
            let (a, b) = (c_path(&new), c_path(folder));
            // SAFETY: the paths end with a zero.
            checked(unsafe { libc::syscall(libc::SYS_renameat2, libc::AT_FDCWD, a.as_ptr(), libc::AT_FDCWD, b.as_ptr(), libc::RENAME_EXCHANGE) })?;
            sync(folder.parent().unwrap())
        }
    };
    huge_sparse_files_cost_nothing {
        put = |folder, bytes| {
            let file = open(&folder.join("huge"), 0)?;
            // SAFETY: it takes no pointer.
            checked(unsafe { libc::fallocate(file.as_raw_fd(), 0, 0, 1 << 40) })?;
            write_mapped(&file, 1 << 36, bytes, libc::MS_SYNC)?;
            assert!(file.metadata()?.blocks() < 1 << 16);
            save(folder, bytes)
        }
    };
    the_stores_locks_are_left_alone {
        put = |folder, bytes| {
            let mut file = open(&folder.join("lock"), 0)?;
            // SAFETY: zeros are a valid `flock`, which outlives the calls.
            unsafe {
                let mut lock = libc::flock { l_type: libc::F_WRLCK as _, ..std::mem::zeroed() };
                checked(libc::fcntl(file.as_raw_fd(), libc::F_SETLK, &lock))?;
                file.write_all(bytes)?;
                // A lock of this kind conflicts even with the same process's POSIX lock.
                checked(libc::fcntl(file.as_raw_fd(), libc::F_OFD_GETLK, &mut lock))?;
                if i32::from(lock.l_type) != libc::F_WRLCK {
                    return Err(io::Error::other("the lock is gone"));
                }
            }
            save(folder, bytes)
        }
    };
}
