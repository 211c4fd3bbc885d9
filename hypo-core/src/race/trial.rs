//! One run of a program: the calls that the macro's closure makes.

use std::time::Duration;

use super::history::{History, Lane};
use super::tasks::{self, Task};
use super::threads::{self, Job};
use crate::draw::data::Data;
use crate::draw::example::{end_step, retract_line, show_line, with_stack};
use crate::draw::{self};
use crate::scheduler::Schedules;

/// The rules of a type, and how many threads call them.
pub(super) struct Rules {
    pub(super) names: &'static [&'static str],
    pub(super) weights: Vec<u32>,
    pub(super) threads: usize,
}

/// One run of a program.
pub struct Trial<'a> {
    pub(super) rules: &'a Rules,
    /// The calls to make one at a time, if this run is not concurrent.
    pub(super) order: Option<&'a [usize]>,
    pub(super) schedules: &'a mut Schedules,
    /// How long nothing may be able to go on, before that is a deadlock.
    pub(super) patience: Duration,
    /// Counts the runs of this program.
    pub(super) round: u64,
    pub(super) history: History,
    /// If the run is shown: each call as Rust, and the lines before the first.
    pub(super) texts: Vec<String>,
    pub(super) first_line: usize,
}

impl Trial<'_> {
    /// Draws the program. `call` draws the arguments of a rule and shows the call as one line.
    pub fn draw<C>(
        &mut self,
        data: &mut Data,
        call: &mut dyn FnMut(&mut Data, usize) -> C,
    ) -> Vec<C> {
        let Rules { names, weights, threads } = self.rules;
        // The orders to try grow quickly with the calls, and few races need more.
        let (most, mut calls) = ((2 + 3 * threads).min(12), Vec::new());
        // The deadline is not for a program that is run many times.
        end_step(data);
        self.first_line = data.stage.shown.program.len();
        draw::calls::draw(data, (names, weights), (*threads, most), &mut |data, rule, thread| {
            self.history.threads.push(thread);
            calls.push(call(data, rule));
        });
        let lines = data.stage.shown.program[self.first_line..].iter();
        self.texts = lines.map(|line| line.trim_end_matches(';').to_owned()).collect();
        calls
    }

    /// Makes the calls on threads. Gives `state` back if it is to be checked.
    pub fn on_threads<S: Sync + 'static>(
        &mut self,
        data: &mut Data,
        state: S,
        calls: Vec<Job<S>>,
    ) -> Option<S> {
        let lanes = self.lanes(calls);
        let state = threads::run(state, lanes, self);
        let is_to_check = self.finish(data);
        state.filter(|_| is_to_check)
    }

    /// Polls the calls as tasks. Tells whether the state is to be checked.
    pub async fn as_tasks(&mut self, data: &mut Data, calls: Vec<Task<'_>>) -> bool {
        let lanes = self.lanes(calls);
        tasks::run(lanes, self).await;
        self.finish(data)
    }

    /// The sequential start, and then the calls of each thread that has any.
    fn lanes<C>(&mut self, calls: Vec<C>) -> Vec<Lane<C>> {
        let mut calls: Vec<_> = calls.into_iter().map(Some).collect();
        self.history.returned.resize_with(calls.len(), || None);
        let mut lane = |places: &mut dyn Iterator<Item = usize>| -> Lane<C> {
            places.filter_map(|at| Some((at, calls.get_mut(at)?.take()?))).collect()
        };
        if let Some(order) = self.order {
            return vec![lane(&mut order.iter().copied())];
        }
        // Threads are numbered without gaps, so that a report never starts at thread 2.
        let used = self.history.threads.clone();
        for thread in &mut self.history.threads {
            *thread = (1..=*thread).filter(|earlier| used.contains(earlier)).count();
        }
        let last = self.history.threads.iter().copied().max().unwrap_or(0);
        (0..=last).map(|thread| lane(&mut self.history.calls_of(thread))).collect()
    }

    /// Shows the calls with their results, and tells whether a concurrent run has gone well so far.
    pub(super) fn finish(&mut self, data: &mut Data) -> bool {
        if data.is_showing() {
            let lines = match self.order {
                Some(order) => order.iter().map(|&call| format!("{};", self.texts[call])).collect(),
                None => with_stack(|| self.history.lines(&self.texts)),
            };
            replace_lines(data, self.first_line, lines);
        }
        self.order.is_none() && self.history.panic.is_none() && !self.history.deadlocked
    }
}

/// Shows `lines` in place of those from `start` on.
pub(super) fn replace_lines(data: &mut Data, start: usize, lines: Vec<String>) {
    while data.stage.shown.program.len() > start {
        retract_line(data);
    }
    lines.into_iter().for_each(|line| show_line(data, line));
}
