//! Ctrl-C, and the exceptions that end a process.

use std::process::ExitStatus;
use std::sync::Once;

use windows_sys::Win32::Foundation::{
    STATUS_ACCESS_VIOLATION, STATUS_BREAKPOINT, STATUS_CONTROL_C_EXIT, STATUS_HEAP_CORRUPTION,
    STATUS_ILLEGAL_INSTRUCTION, STATUS_IN_PAGE_ERROR, STATUS_INTEGER_DIVIDE_BY_ZERO,
    STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW,
};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS, GetErrorMode,
    SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

use crate::os::Termination;

/// In a supervisor: leaves Ctrl-C to the tests, which share the console and may have handlers.
pub(crate) fn collect() {
    extern "system" fn ignore(_: u32) -> i32 {
        1
    }
    // SAFETY: `ignore` lives as long as the program.
    unsafe { SetConsoleCtrlHandler(Some(ignore), 1) };
}

/// Windows has no signal to pass on.
pub(crate) fn take() -> Option<i32> {
    None
}

/// Whether a process ended because a person told it to.
pub(crate) fn is_interruption(termination: Termination) -> bool {
    termination == Termination::Signal(STATUS_CONTROL_C_EXIT)
}

/// Ends this process as `termination` says, with no handler run.
pub(crate) fn die(termination: Termination) -> ! {
    let status = match termination {
        Termination::Exit(status) | Termination::Signal(status) => status,
        Termination::Overflow => STATUS_STACK_OVERFLOW,
        Termination::Hang => 101,
    };
    // SAFETY: no memory is passed.
    unsafe { TerminateProcess(GetCurrentProcess(), status.cast_unsigned()) };
    std::process::abort()
}

/// A process that crashed has the code of the exception as its status.
pub(crate) fn termination(status: ExitStatus) -> Termination {
    match status.code().unwrap_or(1) {
        STATUS_STACK_OVERFLOW => Termination::Overflow,
        code if code == STATUS_BREAKPOINT || code as u32 >> 16 == 0xc000 => {
            Termination::Signal(code)
        }
        code => Termination::Exit(code),
    }
}

pub(crate) fn signal_name(number: i32) -> Option<&'static str> {
    Some(match number {
        // `abort` is `__fastfail`, which ends the process with this code.
        STATUS_STACK_BUFFER_OVERRUN => "SIGABRT",
        STATUS_ACCESS_VIOLATION => "STATUS_ACCESS_VIOLATION",
        STATUS_IN_PAGE_ERROR => "STATUS_IN_PAGE_ERROR",
        STATUS_ILLEGAL_INSTRUCTION => "STATUS_ILLEGAL_INSTRUCTION",
        STATUS_INTEGER_DIVIDE_BY_ZERO => "STATUS_INTEGER_DIVIDE_BY_ZERO",
        STATUS_BREAKPOINT => "STATUS_BREAKPOINT",
        STATUS_HEAP_CORRUPTION => "STATUS_HEAP_CORRUPTION",
        _ => return None,
    })
}

/// Lets a crash end this process at once. Error reporting takes seconds, or waits for a click.
pub(crate) fn crash_quietly() {
    // SAFETY: it only sets a flag of the process.
    unsafe { SetErrorMode(GetErrorMode() | SEM_NOGPFAULTERRORBOX) };
}

/// Makes a stack overflow end the process with that status. The search for a handler could overflow
/// again, and that ends it with another, or under Wine ends only the thread.
pub(crate) fn name_overflows() {
    unsafe extern "system" fn on_exception(exception: *mut EXCEPTION_POINTERS) -> i32 {
        // SAFETY: Windows gives a valid record.
        if unsafe { (*(*exception).ExceptionRecord).ExceptionCode } == STATUS_STACK_OVERFLOW {
            die(Termination::Overflow);
        }
        EXCEPTION_CONTINUE_SEARCH
    }
    static INSTALLED: Once = Once::new();
    // SAFETY: `on_exception` lives as long as the program. With 0 it comes after earlier handlers.
    INSTALLED.call_once(|| _ = unsafe { AddVectoredExceptionHandler(0, Some(on_exception)) });
}
