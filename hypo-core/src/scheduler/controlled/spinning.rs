//! Notices threads that spin, and makes time pass for those that wait for the clock.

use std::time::Duration;

/// A thread is spinning after this many steps on the same few addresses, or this many on any.
const SHORT_SPIN: u32 = 24;
const LONG_SPIN: u32 = 2_000;

/// A change of turn counts as this many steps.
const TURN_STEPS: u32 = 10;

/// The observer has a look after this many steps in which no call began.
const STEPS_BETWEEN_LOOKS: u32 = 20_000;

/// After this many idle spins in a row, each further one takes time: first a microsecond, then twice
/// as long every eight spins, up to about a second.
const FREE_SPINS: u32 = 64;

#[derive(Default)]
pub(super) struct Spinning {
    /// The steps since a call began, or since the observer's last look.
    steps: u32,
    /// The running thread's steps in this turn, and those since it last met a new address.
    in_turn: u32,
    repeats: u32,
    /// The latest addresses of atomics.
    addresses: [usize; 4],
    /// What has happened since the last spin.
    has_changed_memory: bool,
    has_read_clock: bool,
    /// The spins in a row that did no work.
    idle: u32,
}

impl Spinning {
    /// Counts a step on the atomic at `address`, and tells whether the thread should give way.
    pub(super) fn is_spinning_after(&mut self, address: usize) -> bool {
        if self.addresses.contains(&address) {
            self.repeats += 1;
        } else {
            self.addresses.rotate_right(1);
            (self.addresses[0], self.repeats) = (address, 0);
        }
        (self.steps, self.in_turn) = (self.steps.saturating_add(1), self.in_turn + 1);
        self.is_long() || self.repeats >= SHORT_SPIN
    }

    /// Whether the running thread has had the turn for so long that even timed waits should end.
    pub(super) fn is_long(&self) -> bool {
        self.in_turn >= LONG_SPIN
    }

    pub(super) fn note_change(&mut self, has_changed: bool) {
        self.has_changed_memory |= has_changed;
    }

    pub(super) fn note_clock(&mut self) {
        self.has_read_clock = true;
    }

    pub(super) fn note_progress(&mut self) {
        (self.steps, self.idle) = (0, 0);
    }

    /// The thread has spun once more, and no other can run.
    pub(super) fn keep_turn(&mut self) {
        (self.steps, self.repeats) = (self.steps.saturating_add(TURN_STEPS), 0);
        self.in_turn += 1;
    }

    pub(super) fn begin_turn(&mut self) {
        self.keep_turn();
        self.in_turn = 0;
    }

    /// How far the clock moves for the spin that has just ended. A loop that changes atomics, and
    /// neither yields nor looks at the clock, is at work: the timeouts of others must not pass.
    pub(super) fn time_spent(&mut self, has_yielded: bool) -> Duration {
        let works = self.has_changed_memory && !self.has_read_clock && !has_yielded;
        self.idle = if works { 0 } else { self.idle.saturating_add(1) };
        (self.has_changed_memory, self.has_read_clock) = (false, false);
        let paid = self.idle.checked_sub(FREE_SPINS);
        paid.map_or(Duration::ZERO, |paid| Duration::from_micros(1 << (paid / 8).min(20)))
    }

    pub(super) fn is_due_for_a_look(&mut self) -> bool {
        let is_due = self.steps >= STEPS_BETWEEN_LOOKS;
        if is_due {
            self.steps = 0;
        }
        is_due
    }
}
