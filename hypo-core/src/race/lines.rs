//! A history as the report shows it.

use super::history::{CallState, History, TimedCall};
use super::plan::CallPlan;
use crate::draw::example::with_stack;
use crate::scheduler::Pause;

/// A line of a program, which lacks the text of its call. Only a run that is shown has those texts.
#[derive(Clone)]
pub(super) struct Line {
    pub(super) call: usize,
    /// `None` for a call that was made while nothing else was under way.
    thread: Option<usize>,
    /// What follows the call, such as its result.
    pub(super) ending: String,
}

impl Line {
    pub(super) fn text(&self, calls: &[String]) -> String {
        let Self { call, ending, .. } = self;
        match self.thread {
            Some(thread) => format!("thread {thread}: {}{ending}", calls[*call]),
            None => format!("{};{ending}", calls[*call]),
        }
    }
}

/// A line for each call of the `sequence`, and then for the other calls of `plan`, thread by thread.
pub(super) fn planned(plan: &CallPlan, sequence: &[usize]) -> Vec<Line> {
    let line = |call, thread| Line { call, thread, ending: String::new() };
    let mut lines: Vec<_> = sequence.iter().map(|&call| line(call, None)).collect();
    let (start, others) = plan.in_order();
    for thread in 1..=plan.threads() {
        let is_its = |call: &&usize| plan.0[**call].thread == thread && !sequence.contains(call);
        lines.extend(
            start.iter().chain(&others).filter(is_its).map(|&call| line(call, Some(thread))),
        );
    }
    lines
}

impl Line {
    /// The line with what became of its call, unless that was never made.
    pub(super) fn completed(mut self, plan: &CallPlan, operation: &TimedCall) -> Option<Self> {
        let is_blocking = plan.0[self.call].rule.is_blocking;
        self.ending = match (&operation.state, self.thread) {
            (CallState::NotMade, _) => return None,
            (CallState::Cancelled, Some(_)) => " was cancelled".to_owned(),
            (CallState::Cancelled, None) => " // was cancelled".to_owned(),
            (_, None) => String::new(),
            (CallState::Returned(reply), _) => with_stack(|| format!(" -> {:?}", reply.answer)),
            (CallState::Unfinished, _) if is_blocking => " still waits".to_owned(),
            (CallState::Unfinished, _) => " did not return".to_owned(),
        };
        Some(self)
    }

    /// Says that the call is the one that runs, for a report that ends here.
    pub(super) fn blame(&mut self) {
        let comment = if self.thread.is_none() { " //" } else { "" };
        self.ending = format!("{comment} crashed or hung");
    }
}

/// A line for each call that was made.
pub(super) fn made(plan: &CallPlan, history: &History) -> Vec<Line> {
    let complete = |line: Line| {
        let (call, operation) = (line.call, &history.calls[line.call]);
        let mut line = line.completed(plan, operation)?;
        if line.thread.is_none() && plan.0[call].rule.is_blocking && history.overlaps_another(call)
        {
            line.ending = format!(" // on thread {}", plan.0[call].thread);
        } else if history.panic.is_some() && operation.is_unfinished() && line.thread.is_some() {
            line.ending = " did not return".to_owned();
        }
        Some(line)
    };
    planned(plan, &history.sequence).into_iter().filter_map(complete).collect()
}

/// Sentences on which calls did not overlap, since an order must keep to that.
pub(super) fn timing(plan: &CallPlan, history: &History) -> Vec<String> {
    let mut lines = planned(plan, &history.sequence);
    lines.retain(|line| line.thread.is_some());
    let name = |at: usize| {
        let thread = lines[at].thread;
        let number = lines[..=at].iter().filter(|other| other.thread == thread).count();
        format!("{number} of thread {}", thread.unwrap_or(0))
    };
    let (all, precedes) =
        (0..lines.len(), |a: usize, b: usize| history.precedes(lines[a].call, lines[b].call));
    let is_next = |a, b| {
        precedes(a, b) && !all.clone().any(|between| precedes(a, between) && precedes(between, b))
    };
    let pairs = all.clone().flat_map(|a| all.clone().map(move |b| (a, b)));
    pairs
        .filter(|&(a, b)| lines[a].thread != lines[b].thread && is_next(a, b))
        .map(|(a, b)| format!("Call {} had returned before call {} began.", name(a), name(b)))
        .collect()
}

/// `has_threads` tells whether the lines of the program name any thread.
pub(super) fn pause(pause: &Pause, has_threads: bool) -> String {
    match pause.thread {
        0 => format!("A thread that the tested code started {}.", pause.what),
        _ if !has_threads => format!("The last call {}.", pause.what),
        number => format!("Thread {number} {}.", pause.what),
    }
}
