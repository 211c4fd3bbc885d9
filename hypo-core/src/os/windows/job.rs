//! Job objects, which kill a process with all that it started, and limit its memory.

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::sync::OnceLock;

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOB_OBJECT_LIMIT_PROCESS_MEMORY,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

/// A process and all that it starts.
pub(super) struct Job(OwnedHandle);

impl Job {
    /// Windows kills this job when it is dropped, or when this process ends in any way.
    pub(super) fn of_child(process: HANDLE) -> Option<Self> {
        Self::new(process, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
    }

    fn new(process: HANDLE, limits: JOB_OBJECT_LIMIT) -> Option<Self> {
        // SAFETY: both pointers may be null, and nothing else owns a new handle.
        let handle = unsafe {
            HandleOrNull::from_raw_handle(CreateJobObjectW(std::ptr::null(), std::ptr::null()))
        };
        let job = Self(handle.try_into().ok()?);
        job.limit(limits, 0);
        // SAFETY: no memory is passed.
        (unsafe { AssignProcessToJobObject(job.0.as_raw_handle(), process) } != 0).then_some(job)
    }

    fn limit(&self, limits: JOB_OBJECT_LIMIT, memory: usize) {
        // SAFETY: zeroes are valid for these numbers, and the size is that of `info`.
        unsafe {
            let mut info: JOBOBJECT_EXTENDED_LIMIT_INFORMATION = std::mem::zeroed();
            info.BasicLimitInformation.LimitFlags = limits | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
            info.ProcessMemoryLimit = memory;
            SetInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const info).cast(),
                size_of_val(&info) as u32,
            );
        }
    }

    /// Lifts its limits, so that dropping it kills nothing.
    pub(super) fn release(&self) {
        self.limit(0, 0);
    }

    pub(super) fn kill(&self) {
        // SAFETY: no memory is passed.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// Runs `work` with at most `bytes` more memory than the process has now.
pub(crate) fn limit_memory<T>(bytes: u64, work: impl FnOnce() -> T) -> T {
    static OWN: OnceLock<Option<Job>> = OnceLock::new();
    // SAFETY: zeroes are valid for these numbers, and the size is that of `memory`.
    let (process, committed) = unsafe {
        let (process, mut memory) = (GetCurrentProcess(), std::mem::zeroed());
        K32GetProcessMemoryInfo(process, &mut memory, size_of::<PROCESS_MEMORY_COUNTERS>() as u32);
        (process, memory.PagefileUsage)
    };
    let Some(job) = OWN.get_or_init(|| Job::new(process, 0)) else { return work() };
    let most = committed.saturating_add(bytes.try_into().unwrap_or(usize::MAX));
    job.limit(JOB_OBJECT_LIMIT_PROCESS_MEMORY, most);
    let value = work();
    job.release();
    value
}
