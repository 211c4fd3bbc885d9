//! The file of this very program. A build may put another in its place while the tests run.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// On Linux, the program that is running, even if it has no other name any more.
const RUNNING: &str = "/proc/self/exe";

/// The program's arguments, with its name first. This works before `main` too.
pub(crate) fn arguments() -> Vec<OsString> {
    let arguments: Vec<_> = std::env::args_os().collect();
    // With musl, std learns them only in `main`.
    #[cfg(all(target_os = "linux", not(miri)))]
    if arguments.is_empty() {
        use std::os::unix::ffi::OsStringExt;
        let bytes = fs::read("/proc/self/cmdline").unwrap_or_default();
        let words = bytes.strip_suffix(&[0]).unwrap_or_default().split(|&byte| byte == 0);
        return words.map(|word| OsString::from_vec(word.to_vec())).collect();
    }
    arguments
}

/// Whether this same program started this process. Only Linux tells.
pub(crate) fn is_own_child() -> bool {
    #[cfg(target_os = "linux")]
    if let Ok(parent) = fs::metadata(format!("/proc/{}/exe", std::os::unix::process::parent_id())) {
        return fs::metadata(RUNNING).is_ok_and(|own| identity(&own) == identity(&parent));
    }
    false
}

/// The path and the identity that the file had at the first call.
pub(crate) fn remember() -> Option<&'static (PathBuf, (u64, u64))> {
    static FIRST: OnceLock<Option<(PathBuf, (u64, u64))>> = OnceLock::new();
    let look = || {
        let path = std::env::current_exe().ok()?;
        fs::metadata(&path).ok().map(|file| (path, identity(&file)))
    };
    FIRST.get_or_init(look).as_ref()
}

/// A path that starts this program.
///
/// Its own path comes first, since emulators follow it and `ps` shows it.
pub(crate) fn path() -> io::Result<&'static Path> {
    match remember() {
        Some((path, first)) if fs::metadata(path).is_ok_and(|now| identity(&now) == *first) => {
            Ok(path)
        }
        _ if cfg!(target_os = "linux") => Ok(Path::new(RUNNING)),
        _ => Err(io::Error::other("the test binary has been replaced since it started")),
    }
}

#[cfg(unix)]
fn identity(file: &Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino())
}

/// Windows lets a program that runs be renamed, and another take its name.
#[cfg(not(unix))]
fn identity(file: &Metadata) -> (u64, u64) {
    let written =
        file.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    (file.len(), written.unwrap_or_default().as_nanos() as u64)
}
