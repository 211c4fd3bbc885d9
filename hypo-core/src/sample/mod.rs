//! Picks the random values. Nothing here is a stored format.

use std::path::PathBuf;

use crate::choice::{CharSet, FloatRange, IntRange};
use crate::draw::Size;

/// Decides a random example, together with the package's literals.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The seed of the test's run.
    pub seed: u64,
    /// The example's place in the run.
    pub index: u64,
}

/// Scrambles a word.
#[inline(always)]
pub(crate) fn mix(word: u64) -> u64 {
    let product =
        u128::from(word ^ 0xa076_1d64_78bd_642f) * u128::from(word ^ 0xe703_7ed1_a0b4_28db);
    product as u64 ^ (product >> 64) as u64
}

pub(crate) struct Rng(u64);

impl Rng {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    /// A number in `0.0..1.0`.
    pub(crate) fn unit(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// What a recursion in progress is meant to do.
#[derive(Clone, Copy)]
pub(crate) enum Mood {
    Free,
    /// Its budget is spent: take the branches that end it.
    Ending,
    /// Go far down this one branch.
    Diving,
}

/// How long a collection may be here. A list restores it when it ends.
#[derive(Clone, Copy)]
pub(crate) struct Room(usize);

/// The state of a list whose elements sometimes repeat earlier ones.
pub(crate) struct Echo;

pub(crate) struct Sampler {
    pub(crate) rng: Rng,
    pub(crate) mood: Mood,
    pub(crate) room: Room,
    /// The characters from `compose_text`.
    pub(crate) text: Vec<char>,
    budget: usize,
}

impl Sampler {
    pub(crate) fn new(_literals: Option<PathBuf>) -> Self {
        Self { rng: Rng(0), mood: Mood::Free, room: Room(0), text: Vec::new(), budget: 0 }
    }

    pub(crate) fn start(&mut self, plan: Plan) {
        self.rng = Rng(mix(plan.seed) ^ mix(!plan.index));
        (self.mood, self.room) = (Mood::Free, Room(16));
    }

    /// From `lo` to `lo + span`, wrapping. It must agree with `integer` on such a range.
    pub(crate) fn word(&mut self, lo: u64, span: u64, _origin: u64) -> u64 {
        lo.wrapping_add(((u128::from(self.rng.next()) * (u128::from(span) + 1)) >> 64) as u64)
    }

    pub(crate) fn integer(&mut self, range: &IntRange, _hints: &[i128]) -> i128 {
        let span = u64::try_from(range.span()).unwrap_or(u64::MAX);
        range.lo.wrapping_add(self.word(0, span, 0).into())
    }

    pub(crate) fn float(&mut self, range: &FloatRange) -> f64 {
        range.clamp(f64::from_bits(self.rng.next()))
    }

    pub(crate) fn boolean(&mut self) -> bool {
        self.rng.next() & 1 == 1
    }

    /// An index below `count` whose weight is not 0. `salt` tells strategies apart.
    pub(crate) fn branch(&mut self, _salt: u64, count: usize, weights: Option<&[u32]>) -> usize {
        loop {
            let index = self.rng.next() as usize % count;
            if weights.is_none_or(|weights| weights[index] > 0) {
                return index;
            }
        }
    }

    /// The branch to take while diving.
    pub(crate) fn dive_branch(&mut self, salt: u64, count: usize) -> usize {
        self.branch(salt, count, None)
    }

    /// Whether `st::recursive` adds a level.
    pub(crate) fn extend(&mut self, _level: usize, _max_depth: usize) -> bool {
        matches!(self.mood, Mood::Free) && self.boolean()
    }

    /// The index of a rule whose precondition is met.
    pub(crate) fn rule(&mut self, met: &[bool]) -> usize {
        loop {
            let index = self.rng.next() as usize % met.len();
            if met[index] {
                return index;
            }
        }
    }

    pub(crate) fn character(&mut self, set: &CharSet) -> char {
        set.member(self.rng.next() as u32 % set.count())
    }

    /// Fills `text`, and gives its length.
    pub(crate) fn compose_text(&mut self, set: &CharSet, size: Size) -> usize {
        let len = self.length(size);
        self.text = (0..len).map(|_| self.character(set)).collect();
        len
    }

    fn length(&mut self, size: Size) -> usize {
        let room = if matches!(self.mood, Mood::Ending) { 0 } else { self.room.0 };
        size.min + self.rng.next() as usize % ((size.max - size.min).min(room) + 1)
    }

    /// The length of a list. Sets the room of its elements.
    pub(crate) fn begin_list(&mut self, size: Size) -> (usize, Option<Box<Echo>>) {
        let len = self.length(size);
        self.room.0 /= 2;
        (len, None)
    }

    pub(crate) fn begin_element(&mut self, _echo: &mut Echo) {}

    /// Also called before the first element.
    pub(crate) fn end_element(&mut self, _echo: &mut Echo) {}

    /// The length of a state machine's program.
    pub(crate) fn steps(&mut self, max: usize, _outer: Room) -> usize {
        self.rng.next() as usize % (max + 1)
    }

    /// A filter or a unique collection refused `tries` values in a row: give other kinds.
    pub(crate) fn vary(&mut self, _tries: usize) {}

    /// A composite, derived or recursive strategy starts outside any other.
    pub(crate) fn enter_outermost(&mut self) {
        self.budget = 20;
    }

    /// Such a strategy is entered inside itself, as its parent's child number `children` (from 1).
    /// Sets the mood, which is restored on leaving.
    pub(crate) fn recurse(&mut self, _height: usize, _children: usize) {
        self.budget = self.budget.saturating_sub(1);
        if self.budget == 0 {
            self.mood = Mood::Ending;
        }
    }
}
