//! [`Source`]: looks each point up in the plan, and logs what happens there.

use std::fmt::Display;
use std::sync::atomic::Ordering::SeqCst;

use super::log::{Happened, Point};
use super::plan::{Action, Address, Aimed, Fault, Operation, Target};
use super::value::{Faults, Joined};
use crate::draw::stop::Site;

/// What has points: a stream, a future, a closure, or the calls of `fails` with one label.
#[derive(Clone)]
pub(super) struct Source {
    pub(super) faults: Faults,
    pub(super) site: Site,
    pub(super) number: u32,
    pub(super) label: String,
}

/// A point that has just been reached.
pub(super) struct Reached {
    pub(super) nth: u32,
    position: usize,
    /// What the plan wants there, aimed at this point.
    pub(super) fault: Option<Fault>,
}

impl Source {
    /// Logs a point that allows the set `actions`, and looks it up in the plan.
    pub(super) fn reach(&self, operation: Operation, nth: u32, actions: u32) -> Reached {
        let Joined { owner, plan, .. } = self.faults.joined();
        let address = Address { operation, source: self.number, label: self.label.clone(), nth };
        let (mut fault, mut at) = (None, 0);
        while at < plan.len() && fault.is_none() {
            let own @ &Fault { action, bytes, .. } = &plan[at];
            if actions & action.bit() != 0 && own.hits(&address) {
                let times = &mut self.faults.counts().times[at];
                if *times < own.most_times() {
                    *times += 1;
                    fault = Some(Fault { action, bytes, target: Target::At(address.clone()) });
                }
            }
            at += 1;
        }
        let place = self.site.line() << 8 ^ self.site.column();
        let position = owner.as_ref().map_or(0, |&(ref log, owner)| {
            log.reach(Point { owner, address, actions, bytes: 0, place })
        });
        Reached { nth, position, fault }
    }

    /// Logs how many bytes were transferred at `point`.
    pub(super) fn transferred(&self, point: &Reached, bytes: usize) {
        if let Some((log, _)) = &self.faults.joined().owner
            && let Some(point) = log.entries().trace.points.get_mut(point.position)
        {
            point.bytes = bytes.try_into().unwrap_or(u32::MAX);
        }
    }

    /// Logs the fault at `point`, if it has one, and tells the report in these `words`.
    pub(super) fn inject(&self, point: &Reached, words: &dyn Display) -> bool {
        let Some(fault) = point.fault.clone() else { return false };
        self.faults.0.has_failed.fetch_or(fault.action.is_failure(), SeqCst);
        if fault.action == Action::Panic {
            self.faults.allow_leaks();
        }
        if let &Some((ref log, owner)) = &self.faults.joined().owner {
            let happened = Happened { aimed: Aimed { owner, fault }, point: point.position };
            log.entries().trace.happened.push(happened);
        }
        if let Some(log) = &self.faults.0.log {
            log.tell(&format_args!("Fault at {}: {words}", self.site));
        }
        true
    }

    /// Whether to drop this future at its `nth` poll or wait.
    pub(super) fn cancels(&self, operation: Operation, nth: u32) -> bool {
        let point = self.reach(operation, nth, Action::Cancel.bit());
        point.fault.is_some() && {
            let when = match (operation, nth) {
                (Operation::Poll, 0) => "before its first poll".to_owned(),
                (Operation::Poll, _) => {
                    format!("after it was woken, in the place of poll {}", nth + 1)
                }
                _ => format!("when poll {} gave `Pending`", nth + 1),
            };
            self.inject(&point, &format_args!("future {} was dropped {when}", self.number + 1))
        }
    }
}
