//! Gives each panic to the example that it belongs to.

use std::any::type_name;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::PanicHookInfo;
use std::sync::OnceLock;

use super::{Local, SourceLocation};
use crate::draw::context::{self, Handle, State};
use crate::draw::remarks::{Panic, PanicThread, Stray};
use crate::draw::turns::{self, Suspects};
use crate::os::threads::Thread;
use crate::util::libtest;
use crate::util::panics::{is_ignoring, message};

/// The most panics that are kept of one example.
const KEPT: usize = 64;

static RELAY: OnceLock<fn(&Panic)> = OnceLock::new();

/// Passes each panic to `relay` as it begins, in case it ends the process.
pub(crate) fn relay(relay: fn(&Panic)) {
    RELAY.get_or_init(|| relay);
}

/// Keeps a panic for its example's report, and tells whether to print it as well.
pub(super) fn keep(info: &PanicHookInfo<'_>) -> bool {
    if is_ignoring() {
        return false;
    }
    let Some(listening) = context::listening().filter(|listening| listening.panics) else {
        return true;
    };
    let backtrace = listening.backtrace.then(Backtrace::capture);
    let backtrace = backtrace.filter(|backtrace| backtrace.status() == BacktraceStatus::Captured);
    let mut panic = Panic {
        location: info.location().map(|location| SourceLocation {
            file: location.file().to_owned().into(),
            line: location.line(),
            column: location.column(),
        }),
        message: message(info.payload()),
        backtrace: backtrace.map(|backtrace| users_frames(&backtrace.to_string())),
        thread: if context::is_own_thread() { PanicThread::Own } else { PanicThread::Other },
        stray: None,
    };
    RELAY.get().inspect(|relay| relay(&panic));
    if let Some(own) = Handle::current() {
        return !own.remark(|example| add(example, &panic));
    }

    let Suspects { all: suspects, owner } = turns::suspects();
    let name = std::thread::current().name().unwrap_or_default().to_owned();
    let may_be_a_test = libtest::is_path(&name);
    panic.stray = Some(Stray { name, id: Thread::current().map(|thread| thread.id) });
    if owner.is_none() || suspects.len() > 1 {
        panic.thread = PanicThread::Unknown;
    }
    let (mut is_kept, mut is_new) = (false, false);
    for suspect in suspects {
        is_kept |= suspect.remark(|example| {
            add(example, &panic);
            if !example.printed.contains(&panic.location) {
                example.printed.push(panic.location.clone());
                is_new = true;
            }
        });
    }
    // A plain test takes no turns, so the panic may be one of its own, and all that it has to show.
    !is_kept || !libtest::is_alone() && (may_be_a_test || is_new)
}

fn add(example: &mut State, panic: &Panic) {
    // The last one is likely to be what ends the example.
    example.remarks.panics.truncate(KEPT - 1);
    example.remarks.panics.push(panic.clone());
}

/// Drops the frames of the panic machinery above the example, and those of hypo below it.
fn users_frames(backtrace: &str) -> String {
    let executor = type_name::<Local<'_>>().trim_end_matches("<'_>");
    let lines: Vec<&str> = backtrace.lines().collect();
    let is_frame = |line: &str| !line.trim_start().starts_with("at ");
    let start = lines.iter().position(|line| line.contains("__rust_end_short_backtrace"));
    let frames = lines[start.map_or(0, |at| at + 1)..].iter().skip_while(|line| !is_frame(line));
    let users = frames.take_while(|line| !line.contains(executor));
    users.copied().collect::<Vec<_>>().join("\n")
}
