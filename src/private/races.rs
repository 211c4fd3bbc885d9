//! Wraps the calls of a concurrent test for the engine, and finds out whether they may change threads.

use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

use hypo_core::Data;
use hypo_core::property::{Answer, EnterRuntime, Execution, Job, Reply, SendJob, Task};

/// A call of a plain rule. `is_spurious` tells the results that its `#[spurious]` names.
pub fn job<S: 'static, R: Answer + Send>(
    call: impl FnOnce(&S) -> R + Send + 'static,
    is_spurious: fn(&R) -> bool,
) -> SendJob<S> {
    SendJob::new(call, is_spurious)
}

/// A call of any rule of a type that has `async` ones.
pub fn async_job<S>(call: impl for<'a> FnOnce(&'a S) -> Task<'a> + 'static) -> Job<S> {
    Box::new(call)
}

/// The future of an [`async_job`].
pub fn task<'a, R: Answer>(
    call: impl Future<Output = R> + 'a,
    is_spurious: fn(&R) -> bool,
) -> Task<'a> {
    Box::pin(async move { Reply::new(call.await, is_spurious) })
}

/// A type whose plain rules can be called by several threads.
#[diagnostic::on_unimplemented(
    message = "threads cannot share `{Self}`, because it is not `Sync`",
    label = "the rules of this type are called from several threads",
    note = "keep each handle that is not `Sync` in a `Mutex` of its own; if only one thread may use \
            it, also give its rules one label, as in `#[thread(reader)]`"
)]
pub trait SharedByThreads: Sized {
    fn on_threads(self, _: &mut Execution<'_>, _: &mut Data, _: Vec<SendJob<Self>>)
    -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<S: Sync + 'static> SharedByThreads for S {
    fn on_threads(
        self,
        execution: &mut Execution<'_>,
        data: &mut Data,
        calls: Vec<SendJob<S>>,
    ) -> Option<S> {
        execution.on_threads(data, self, calls)
    }
}

/// Makes the `calls` of plain rules. Gives `state` back if it is to be checked.
pub fn on_threads<S: SharedByThreads>(
    execution: &mut Execution<'_>,
    data: &mut Data,
    state: S,
    calls: Vec<SendJob<S>>,
) -> Option<S> {
    state.on_threads(execution, data, calls)
}

/// As [`on_threads`], if some rules are `async`. `probes` has a verdict of [`SendProbe`] for each
/// rule, or none under `one_thread`. `enter` runs a thread's work inside the test's runtime.
#[track_caller]
#[allow(unsafe_code)]
pub fn in_runtime<S: 'static>(
    execution: &mut Execution<'_>,
    data: &mut Data,
    (state, calls): (S, Vec<Job<S>>),
    probes: &[bool],
    enter: impl Fn(&mut dyn FnMut()) + Send + Sync + 'static,
) -> impl Future<Output = Option<S>> {
    let is_sendable = !probes.is_empty() && !probes.contains(&false);
    let runtime = is_sendable.then(|| Arc::new(enter) as EnterRuntime);
    // SAFETY: only the macro calls this. Each of its jobs holds just what a probe has found to be
    // `Send`: the reference to the state, the arguments, the rule's future and its result.
    unsafe { execution.in_runtime(data, state, calls, runtime, Location::caller()) }
}

/// Tells whether `T` is `Send`, at a place where `T` is known.
pub struct SendProbe<T>(PhantomData<fn(T) -> T>);

impl<T> Default for SendProbe<T> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<A, F: Future> SendProbe<(A, F, F::Output)> {
    /// Makes `T` stand for a rule: what its job holds, the future of its call, and the result.
    pub fn describes(&self, _held: A, _call: impl FnOnce() -> F) {}
}

impl<T: Send> SendProbe<T> {
    /// It hides the method of [`NotSend`].
    pub fn hypo_is_send(&self) -> bool {
        true
    }
}

/// The fallback of [`SendProbe`].
pub trait NotSend {
    fn hypo_is_send(&self) -> bool {
        false
    }
}

impl<T> NotSend for SendProbe<T> {}

/// Stands for the type of `_value`, for a [`SendProbe`].
pub fn type_of<T>(_value: &T) -> PhantomData<T> {
    PhantomData
}

/// An argument in a call that is only there for its type.
pub fn any_value<T>() -> T {
    unreachable!("this call is never made")
}
