//! The rules of a concurrent test, and which thread makes each call of a program.

/// What the macro tells the engine about a rule.
#[derive(Clone, Copy)]
pub struct ConcurrentRule {
    /// A rule of weight 0 never runs.
    pub weight: u32,
    /// Whether its method is `async`.
    pub is_async: bool,
    /// Whether it has `#[blocking]`.
    pub is_blocking: bool,
    /// Whether it has `#[cancellable]`.
    pub is_cancellable: bool,
    /// If it has `#[thread(..)]`: the number of that label, from 1.
    pub thread: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct PlannedCall {
    pub(super) rule: ConcurrentRule,
    /// From 1.
    pub(super) thread: usize,
    /// Whether it belongs to the sequential start.
    pub(super) is_in_start: bool,
}

/// The calls of a program, in the order in which they were drawn.
#[derive(Default)]
pub(super) struct CallPlan(pub(super) Vec<PlannedCall>);

impl CallPlan {
    /// `drawn` has each call's rule, and its thread or 0 for the start.
    ///
    /// Threads are numbered without gaps, so that a report never starts at thread 2. Thread 1 makes
    /// the calls of the start, apart from those that a label ties to another thread.
    pub(super) fn new(drawn: &[(ConcurrentRule, usize)]) -> Self {
        let concurrent = drawn.iter().filter(|call| call.1 > 0);
        let wanted: Vec<_> =
            concurrent.map(|(rule, thread)| rule.thread.unwrap_or(*thread)).collect();
        let last = wanted.iter().copied().max().unwrap_or(0);
        let mut used: Vec<_> = (1..=last).filter(|thread| wanted.contains(thread)).collect();
        let mut number = |thread| {
            if !used.contains(&thread) {
                used.push(thread);
            }
            used.iter().take_while(|&&other| other != thread).count() + 1
        };
        let plan = |&(rule, drawn): &(ConcurrentRule, usize)| {
            let thread = rule.thread.or((drawn > 0).then_some(drawn)).map_or(1, &mut number);
            PlannedCall { rule, thread, is_in_start: drawn == 0 }
        };
        Self(drawn.iter().map(plan).collect())
    }

    pub(super) fn threads(&self) -> usize {
        self.0.iter().map(|call| call.thread).max().unwrap_or(0)
    }

    /// The calls of the start, and then the others.
    pub(super) fn in_order(&self) -> (Vec<usize>, Vec<usize>) {
        (0..self.0.len()).partition(|&call| self.0[call].is_in_start)
    }

    /// Whether two threads have calls after the start.
    pub(super) fn is_concurrent(&self) -> bool {
        self.0.iter().any(|call| !call.is_in_start && call.thread > 1)
    }
}
