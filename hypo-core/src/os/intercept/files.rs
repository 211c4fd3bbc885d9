//! What Linux tells about descriptors, sparse files and mappings, and std does not.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, RawFd};
use std::path::PathBuf;

use super::checked;

/// A path that leads to the file of `descriptor`, even if that file has no name.
pub(crate) fn path_of(descriptor: RawFd) -> PathBuf {
    format!("/proc/self/fd/{descriptor}").into()
}

pub(super) fn open_flags(descriptor: RawFd) -> Option<i32> {
    // SAFETY: this takes no pointer and changes nothing.
    Some(unsafe { libc::fcntl(descriptor, libc::F_GETFL) }).filter(|&flags| flags != -1)
}

pub(super) fn position(descriptor: RawFd) -> Option<u64> {
    seek(descriptor, 0, libc::SEEK_CUR).ok()
}

fn seek(descriptor: RawFd, offset: u64, whence: i32) -> io::Result<u64> {
    // SAFETY: this takes no pointer.
    checked(unsafe { libc::lseek(descriptor, offset as libc::off_t, whence) })
}

/// The parts of `file` that are not holes, in order. This moves its position.
pub(crate) fn data_ranges(file: &File) -> io::Result<Vec<Range<u64>>> {
    let (descriptor, mut ranges, mut end) = (file.as_raw_fd(), Vec::new(), 0);
    loop {
        let start = match seek(descriptor, end, libc::SEEK_DATA) {
            Err(error) if error.raw_os_error() == Some(libc::ENXIO) => return Ok(ranges),
            start => start?,
        };
        end = seek(descriptor, start, libc::SEEK_HOLE)?;
        ranges.push(start..end);
    }
}

fn poll(descriptor: RawFd, milliseconds: i32) -> i16 {
    let mut request = libc::pollfd { fd: descriptor, events: libc::POLLIN, revents: 0 };
    // SAFETY: the pointer is to one `pollfd`.
    unsafe { libc::poll(&mut request, 1, milliseconds) };
    request.revents
}

/// Whether a read of `descriptor` would wait for input.
pub(crate) fn would_block(descriptor: RawFd) -> bool {
    let waits = open_flags(descriptor).is_some_and(|flags| flags & libc::O_NONBLOCK == 0);
    waits && poll(descriptor, 0) == 0
}

/// Waits until `descriptor` has input, or for a signal.
pub(crate) fn await_input(descriptor: RawFd) {
    poll(descriptor, -1);
}

pub(super) fn has_hung_up(descriptor: RawFd) -> bool {
    poll(descriptor, 0) & libc::POLLHUP != 0
}

/// The shared mappings at `addresses`: for each, its file's inode number and the bytes of that file.
pub(crate) fn mapped_at(addresses: &Range<u64>) -> io::Result<Vec<(u64, Range<u64>)>> {
    let hex = |text| u64::from_str_radix(text, 16).ok();
    // A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH".
    let maps = fs::read("/proc/self/maps")?;
    let maps = String::from_utf8_lossy(&maps);
    let shared = maps.lines().filter_map(|line| {
        let (span, rest) = line.split_once(' ').filter(|(_, rest)| rest.get(3..4) == Some("s"))?;
        let ((start, end), mut fields) = (span.split_once('-')?, rest.split(' '));
        let (start, end, offset) = (hex(start)?, hex(end)?, hex(fields.nth(1)?)?);
        let (from, to) = (start.max(addresses.start), end.min(addresses.end));
        let inode = fields.nth(1)?.parse().ok()?;
        (from < to).then(|| (inode, offset + (from - start)..offset + (to - start)))
    });
    Ok(shared.collect())
}

/// Lets this process keep as many files open as the system allows it.
pub(crate) fn raise_limit_on_open_files() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both pointers are to an `rlimit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            libc::setrlimit(
                libc::RLIMIT_NOFILE,
                &libc::rlimit { rlim_cur: limit.rlim_max, ..limit },
            );
        }
    }
}

/// The processor time that all threads of this process have used.
pub(crate) fn processor_time() -> std::time::Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a `timespec`. This bypasses a `clock_gettime` of the test's own.
    unsafe { libc::syscall(libc::SYS_clock_gettime, libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    std::time::Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
