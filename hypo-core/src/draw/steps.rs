//! The list of a state machine's steps, and the choice of each step's rule.

use super::branches::source_among;
use super::data::{Data, Source};
use super::{Branches, List};
use crate::choice::{Choice, Size};
use crate::util::intern::intern;

/// The steps of a state machine: a list whose elements are a rule's index and its arguments.
pub struct Steps {
    list: List,
    /// The names of the rules, with spaces between them. Empty if buffers know them by index.
    names: &'static str,
}

impl Steps {
    /// Starts a program of at most `max_steps` steps.
    pub fn begin(data: &mut Data) -> Self {
        let mut list = List::begin(data, Size { min: 0, max: data.max_steps });
        list.lengthen_for_steps(data);
        Self { list, names: "" }
    }

    /// As [`begin`](Self::begin), for rules that buffers know by these names.
    pub(super) fn named(data: &mut Data, names: &[&str]) -> Self {
        let names = if data.is_fast() { "" } else { intern(&names.join(" ")) };
        Self { names, ..Self::begin(data) }
    }

    /// The next rule among those whose precondition is `met`, until the program ends.
    pub fn next(&mut self, data: &mut Data, met: &[bool]) -> Option<usize> {
        let weights: Vec<_> = met.iter().map(|&met| u32::from(met)).collect();
        self.next_weighted(data, &weights)
    }

    /// The next rule among those of a weight above 0. Without one, the program ends. A step of the
    /// input whose rule cannot run is left out.
    pub(super) fn next_weighted(&mut self, data: &mut Data, weights: &[u32]) -> Option<usize> {
        let rules = Branches { label: "", count: weights.len(), weights: Some(weights), exit: 0 };
        if weights.iter().all(|&weight| weight == 0) {
            self.list.end_here();
        }
        while self.list.more(data) {
            let rule = match if data.is_fast() {
                Source::Random
            } else {
                source_among(data, self.names)
            } {
                Source::Random => Some(data.sampler.rule(weights.len(), Some(weights))),
                Source::Rank(rank) => Some(rules.nth(rank as usize)),
                Source::Given(Choice::Int(rule)) => usize::try_from(rule)
                    .ok()
                    .filter(|&rule| weights.get(rule).is_some_and(|&weight| weight > 0)),
                _ => Some(rules.nth(data.missing_rank(0) as usize)),
            };
            if let Some(rule) = rule {
                rules.record(data, rule, self.names);
                return Some(rule);
            }
            self.forget(data);
        }
        None
    }

    /// Leaves out the step that has just begun.
    pub(super) fn forget(&mut self, data: &mut Data) {
        while data.tape.take_fields().is_some() {}
        self.list.forget_element(data);
    }
}
