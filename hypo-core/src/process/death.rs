//! Names what ended an example's process.

use std::fmt::Write;
use std::time::Duration;

use crate::draw::remarks::Panic;
use crate::exec::{Cause, ExampleFailure};
use crate::os::{Termination, signal_name};

/// What std panics with in order to abort, once a `Drop` has panicked during a panic.
const IN_CLEANUP: &str = "panic in a destructor during cleanup";

/// The same, for a panic that reaches an `extern "C"` function.
const AT_BOUNDARY: &str = "panic in a function that cannot unwind";

/// Parts of what the allocators of glibc and macOS, and std's checks of `unsafe` code, print before they abort.
const CORRUPTION: [&str; 10] = [
    "double free",
    "corrupted ",
    "free(): ",
    "malloc(): ",
    "realloc(): ",
    "_chunk(): ",
    "malloc_consolidate(): ",
    "malloc: *** ",
    "unsafe precondition(s) violated",
    "pointer dereference",
];

/// The signals and exceptions that tell of misused memory.
const BAD_ACCESS: [&str; 4] =
    ["SIGSEGV", "SIGBUS", "STATUS_ACCESS_VIOLATION", "STATUS_HEAP_CORRUPTION"];

/// Of an example's panics, most have been caught by the example itself.
const PANICS_SHOWN: usize = 2;

/// What it would mean if a worker's process ended now. A durable test changes this as it goes.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Death {
    /// The example fails.
    #[default]
    Unexpected,
    /// The example fails, and this text goes before the words for the crash or hang.
    Explained(String),
    /// The code may abort here, so a new worker is given the same example. Only a hang fails, with
    /// this text before its words.
    Allowed(String),
    /// A new worker is given the same example, even after a hang.
    Irrelevant,
}

/// The failure of an example that ended by `termination`, after it printed `output` and raised `panics`.
pub(crate) fn failure(
    termination: Termination,
    timeout: Option<Duration>,
    output: &str,
    panics: &[Panic],
) -> ExampleFailure {
    let is_stds = |panic: &&Panic| [IN_CLEANUP, AT_BOUNDARY].contains(&panic.message.as_str());
    let users: Vec<&Panic> = panics.iter().filter(|panic| !is_stds(panic)).collect();
    let shown = &users[users.len().saturating_sub(PANICS_SHOWN)..];
    let sanitizer = output.lines().rev().find_map(|line| line.strip_prefix("SUMMARY: "));
    let sanitizer = sanitizer.filter(|line| line.contains("Sanitizer: "));
    let (cause, mut message) = match termination {
        Termination::Exit(_) | Termination::Signal(_) if sanitizer.is_some() => {
            sanitizer_error(sanitizer.unwrap_or_default())
        }
        Termination::Overflow => (Cause::Overflow, "crashed: stack overflow".to_owned()),
        Termination::Exit(status) => {
            (Cause::Exit, format!("called process::exit with status {status}"))
        }
        Termination::Hang => {
            let limit = timeout.unwrap_or_default();
            (Cause::Hang, format!("timed out: a hang, still running at the timeout of {limit:?}"))
        }
        Termination::Signal(number) => match signal_name(number) {
            Some("SIGABRT") => abort(output, panics.last(), shown.first().copied()),
            Some(name) if BAD_ACCESS.contains(&name) => {
                (Cause::Corruption, signal(number, Some(name)))
            }
            name => (Cause::Signal(number), signal(number, name)),
        },
    };
    for (i, panic) in shown.iter().enumerate() {
        let _ = write!(message, "\n{} {panic}", if i == 0 { "It had" } else { "Then it" });
    }
    let backtrace = shown.first().and_then(|panic| panic.backtrace.clone());
    ExampleFailure { backtrace, ..ExampleFailure::new(cause, message) }
}

/// std aborts for several reasons, and prints which.
fn abort(output: &str, last: Option<&Panic>, first: Option<&Panic>) -> (Cause, String) {
    let line =
        |words: &str| output.lines().rev().find_map(|line| line.find(words).map(|at| &line[at..]));
    let place = first.and_then(|panic| panic.location.clone());
    let is_corrupt = |text: &str| CORRUPTION.iter().any(|words| text.contains(words));
    if line("has overflowed its stack").is_some() {
        (Cause::Overflow, "crashed: stack overflow".to_owned())
    } else if let Some(line) = line("memory allocation of ") {
        (Cause::Allocation, format!("crashed: {line}"))
    } else if last.is_some_and(|panic| panic.message == IN_CLEANUP)
        || line("panicked while processing panic").is_some()
    {
        (Cause::FatalPanic(place), "crashed: a panic while panicking, which aborts".to_owned())
    } else if line("non-unwinding panic").is_some() {
        let is_check = last.is_some_and(|panic| is_corrupt(&panic.message));
        let cause = if is_check { Cause::Corruption } else { Cause::FatalPanic(place) };
        (cause, "crashed: a panic that cannot unwind, which aborts".to_owned())
    } else if let Some(line) = output.lines().next_back().filter(|line| is_corrupt(line)) {
        // libtest's `test NAME ... ` may stand before it.
        let line = line.rsplit(" ... ").next().unwrap_or(line);
        (Cause::Corruption, format!("crashed: abort (SIGABRT), since the heap is corrupt\n{line}"))
    } else {
        (Cause::Abort, "crashed: abort (SIGABRT)".to_owned())
    }
}

/// `summary` is like `AddressSanitizer: heap-buffer-overflow src/lib.rs:3:5 in parse`.
fn sanitizer_error(summary: &str) -> (Cause, String) {
    let (cause, what) = match summary.split(' ').nth(1) {
        Some("stack-overflow") => (Cause::Overflow, "stack overflow"),
        Some("SEGV") => (Cause::Corruption, "segfault, a segmentation fault"),
        _ => (Cause::Abort, "a sanitizer found an error"),
    };
    (cause, format!("crashed: {what}\n{summary}"))
}

fn signal(number: i32, name: Option<&str>) -> String {
    let name = match name {
        Some(name) => name,
        None if cfg!(windows) => return format!("crashed: exception {number:#x}"),
        None => return format!("crashed: signal {number}"),
    };
    let meaning = match name {
        "SIGSEGV" => "segfault, a segmentation fault",
        "STATUS_ACCESS_VIOLATION" => "segfault, an access violation",
        "STATUS_HEAP_CORRUPTION" => "the heap is corrupt",
        "SIGBUS" | "STATUS_IN_PAGE_ERROR" => "bus error",
        "SIGILL" | "STATUS_ILLEGAL_INSTRUCTION" => "illegal instruction",
        "SIGFPE" | "STATUS_INTEGER_DIVIDE_BY_ZERO" => "arithmetic fault",
        "SIGTRAP" | "STATUS_BREAKPOINT" => "trap",
        "SIGSYS" => "a system call that is not allowed",
        "SIGKILL" => "killed, perhaps for lack of memory",
        _ => "killed",
    };
    format!("crashed: {meaning} ({name})")
}
