//! The child's side: runs the examples that the parent asks for, and tells how each goes.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::messages::{Done, RUN_BEGINS, RUN_ENDS, WorkerReply, WorkerRequest};
use super::progress::Sent;
use crate::config::settings::Config;
use crate::draw::data::Data;
use crate::draw::remarks;
use crate::exec::{Body, Executor, Keep, Local, Outcome, RunOptions, Timing, panics};
use crate::os::{self, Channel};
use crate::process;
use crate::sample::{Plan, source};
use crate::util::wire::Wire;

/// Where replies to the parent process go. It is global, because hooks write to it.
struct Parent {
    replies: File,
    sent: Sent,
    /// See [`Request::is_resumed`].
    is_resumed: bool,
}

static PARENT: OnceLock<Mutex<Parent>> = OnceLock::new();
static REQUESTS: OnceLock<Mutex<BufReader<File>>> = OnceLock::new();

fn parent() -> MutexGuard<'static, Parent> {
    PARENT.get().expect("this is a worker").lock().unwrap_or_else(PoisonError::into_inner)
}

impl Parent {
    fn send(&mut self, replies: &[WorkerReply]) {
        let mut bytes = Vec::new();
        let encoded = replies.iter().try_for_each(|reply| reply.put(&mut bytes));
        if encoded.and_then(|()| self.replies.write_all(&bytes)).is_err() {
            os::quit();
        }
    }
}

/// Runs examples until the parent has no more. `root` is the package's folder.
pub(crate) fn serve(executor: &mut Local<'_>, config: &Config, root: &Path) {
    // A test that calls its property twice has served its parent by the second time.
    let Some(Channel { reader, writer }) = process::parent().take() else { return };
    REQUESTS.get_or_init(|| Mutex::new(BufReader::new(reader)));
    PARENT.get_or_init(|| {
        Mutex::new(Parent { replies: writer, sent: Sent::default(), is_resumed: false })
    });
    // Shrinking crashes hundreds of workers.
    os::crash_quietly();
    if config.catch_crashes {
        os::name_overflows();
    }
    remarks::relay_notes(|note| parent().send(&[WorkerReply::Noted(note.to_owned())]));
    panics::relay(|panic| parent().send(&[WorkerReply::Panicked(panic.clone())]));
    executor.counts_all_threads = true;
    parent().send(&[WorkerReply::Ready]);
    while let Ok(Some(request)) = receive::<Option<WorkerRequest>>() {
        let is_random = request.input.input().random.is_some();
        if config.source_literals && request.options.timing == Timing::Short && is_random {
            // The scan may take longer than the example is given.
            source::of_package(root);
            parent().send(&[WorkerReply::Ready]);
        }
        parent().is_resumed = request.is_resumed;
        answer(executor, &request);
    }
}

/// Runs the examples of a burst one by one, so that the parent knows which of them is running.
fn answer(executor: &mut Local<'_>, request: &WorkerRequest) {
    let &WorkerRequest { options, is_pooled, awaits_threads, .. } = request;
    let mut input = request.input.input();
    if is_pooled {
        executor.ask_of_repeats(claim);
    }
    executor.awaits_threads = awaits_threads && options.body != Body::Skip;
    executor.tap((options.burst == 0).then_some(send_progress));
    if options.keep == Keep::Report {
        mark_output(RUN_BEGINS);
    }
    for left in (0..=options.burst).rev() {
        let mut run = || executor.run(input, RunOptions { burst: 0, ..options });
        let outcome = match options.memory_limit {
            Some(bytes) => os::limit_memory(bytes, run),
            None => run(),
        };
        if left == 0 || !outcome.only_passed() {
            if options.keep == Keep::Report {
                mark_output(RUN_ENDS);
            }
            return send_outcome(outcome);
        }
        parent().send(&[WorkerReply::Passed(outcome.fingerprint)]);
        input.random = input.random.map(|plan| Plan { index: plan.index + 1, ..plan });
    }
}

fn receive<T: Wire>() -> io::Result<T> {
    let requests = REQUESTS.get().expect("this is a worker");
    T::get(&mut *requests.lock().unwrap_or_else(PoisonError::into_inner))
}

fn claim(fingerprint: u64) -> bool {
    parent().send(&[WorkerReply::Claim(fingerprint)]);
    receive().unwrap_or_else(|_| os::quit())
}

fn send_outcome(outcome: Outcome) {
    let Outcome { verdict, remarks, record, shown, reached_body, .. } = outcome;
    let Outcome { draw_time, body_time, slowest_step, filtered, fingerprint, .. } = outcome;
    let mut parent = parent();
    let progress = std::mem::take(&mut parent.sent).progress(&record, &shown, reached_body);
    let done = Done { verdict, remarks, draw_time, body_time, slowest_step, filtered, fingerprint };
    parent.send(&[WorkerReply::DrawnSoFar(Box::new(progress)), WorkerReply::Done(Box::new(done))]);
}

fn send_progress(data: &Data) {
    let (mut parent, stage) = (parent(), &data.stage);
    let reached_body = stage.body_started().is_some();
    let progress = parent.sent.progress(&data.record, &stage.shown, reached_body);
    parent.send(&[WorkerReply::DrawnSoFar(Box::new(progress))]);
}

/// What a durable test and the parent tell each other in the middle of an example.
#[cfg(all(feature = "durable", target_os = "linux"))]
pub(crate) mod in_example {
    use super::{WorkerReply, parent};
    use crate::process::death::Death;

    /// Starts the `timeout` anew.
    pub(crate) fn heartbeat() {
        parent().send(&[WorkerReply::Ready]);
    }

    pub(crate) fn if_it_dies(death: Death) {
        parent().send(&[WorkerReply::IfItDies(death)]);
    }

    /// Whether the last worker died in this example, at a point where that was no failure.
    pub(crate) fn is_resumed() -> bool {
        parent().is_resumed
    }
}

fn mark_output(mark: &str) {
    let _ = io::stdout().flush();
    let _ = io::stderr().write_all(mark.as_bytes());
}
