//! How far recursive values grow.
//!
//! Most are bushy and shallow, within a budget of nodes. One example in sixteen goes deep instead: it
//! follows a single path far down, by repeating the choices that led to its first recursion.

use super::Sampler;
use super::branches::choice_key;
use crate::util::rng::{mix, scale};

/// What the draws at this point of a recursion aim for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Growth {
    /// The draws are random.
    Free,
    /// Ending the recursion as soon as possible.
    Ending,
    /// Going one level deeper.
    Deepening,
}

/// The deepest path into a type that states no limit. Code that walks the value needs stack too.
const DEPTH: u64 = 100;

/// For how many kinds of choice the last branch is remembered.
const REMEMBERED: usize = 64;

pub(super) struct Recursion {
    /// Whether the example has begun its one deep path.
    went_deep: bool,
    /// The nodes that the current value has, and how many it may have before it starts to end.
    nodes: usize,
    max_nodes: usize,
    /// The height at which the deep path ends, unless `last_level` decides.
    last_height: usize,
    /// The level of `st::recursive` at which the deep path ends.
    last_level: usize,
    /// The last branch taken at each kind of choice, with a key for that kind and this example.
    last_branches: [(u64, usize); REMEMBERED],
    /// Counts the examples, so that `last_branches` need not be cleared.
    example: u64,
}

impl Recursion {
    pub(super) const fn new() -> Self {
        Self {
            went_deep: false,
            nodes: 0,
            max_nodes: 0,
            last_height: 0,
            last_level: 0,
            last_branches: [(0, 0); REMEMBERED],
            example: 0,
        }
    }

    #[inline(always)]
    pub(super) fn reset(&mut self) {
        self.went_deep = false;
        self.nodes = 0;
        self.max_nodes = 8;
        self.example = self.example.wrapping_add(1);
    }

    pub(super) fn note_branch(&mut self, choice_key: u64, index: usize) {
        let key = mix(choice_key);
        self.last_branches[key as usize % REMEMBERED] = (key ^ self.example, index);
    }

    fn last_branch(&self, choice_key: u64) -> Option<usize> {
        let key = mix(choice_key);
        let (known, index) = self.last_branches[key as usize % REMEMBERED];
        (known == key ^ self.example).then_some(index)
    }
}

impl Sampler {
    /// Notes that a strategy has recursed: it is entered inside `height` calls of itself, as its
    /// parent's `child`th child, counting from one. The caller restores the growth and the budget.
    pub(crate) fn recurse(&mut self, height: usize, child: usize) {
        // A recursive value has its own budget of nodes.
        self.allowance.elements = 0;
        if height == 1 && child == 1 {
            self.recursion.nodes = 0;
            self.recursion.max_nodes = self.budget.min(4 + 2 * self.typical_length()).clamp(4, 200);
        }
        match self.growth {
            Growth::Ending => {}
            Growth::Deepening => {
                if child != self.style.deep_child() || height >= self.recursion.last_height {
                    self.growth = Growth::Ending;
                }
            }
            Growth::Free if self.style.is_small => {
                // Count nodes, not height: the new part of a mutated example may start far from the root.
                self.recursion.nodes += 1;
                self.budget = self.budget.min(2);
                if self.recursion.nodes > self.style.tallest() {
                    self.growth = Growth::Ending;
                }
            }
            Growth::Free if !self.style.goes_deep || self.recursion.went_deep => self.grow(height),
            Growth::Free if child < self.style.deep_child() => self.growth = Growth::Ending,
            Growth::Free => {
                self.recursion.went_deep = true;
                self.recursion.last_height = self.path_depth(DEPTH);
                self.recursion.last_level = 0;
                self.growth = Growth::Deepening;
                self.budget = 3;
            }
        }
    }

    /// A value that has enough nodes first gets empty collections, and only later loses its choice
    /// of branch, because ending by force gives the same kind of leaf every time.
    fn grow(&mut self, height: usize) {
        let tallest = self.style.tallest();
        if height > 1 {
            self.recursion.nodes += 1;
            if self.recursion.nodes > 2 * self.recursion.max_nodes || height > tallest + 1 {
                self.growth = Growth::Ending;
            }
        }
        let is_full = self.recursion.nodes >= self.recursion.max_nodes || height > tallest;
        self.budget = if is_full { 0 } else { self.budget.clamp(3, 8) };
    }

    fn path_depth(&self, limit: u64) -> usize {
        let bits = self.style.bits_for(DEPTH);
        (if bits & 1 == 0 { limit } else { limit - scale(bits, limit - limit / 8) }) as usize
    }

    /// As [`branch`](Self::branch), but the branch that led deeper the last time, if there is one.
    pub(crate) fn deepening_branch(
        &mut self,
        salt: u64,
        count: usize,
        weights: Option<&[u32]>,
    ) -> usize {
        match self.recursion.last_branch(choice_key(salt, count)) {
            Some(index) if index < count && weights.is_none_or(|of| of[index] > 0) => index,
            _ => self.branch(salt, count, weights),
        }
    }

    /// Whether `st::recursive` adds a level to the `level` that it has.
    pub(crate) fn extend(&mut self, level: usize, max_depth: usize) -> bool {
        match self.growth {
            Growth::Ending => false,
            Growth::Deepening => {
                if level == 1 {
                    self.recursion.last_height = usize::MAX;
                    self.recursion.last_level = self.path_depth(max_depth as u64);
                }
                level > 0 && level < self.recursion.last_level
            }
            Growth::Free if level == 0 => self.style.goes_deep || !self.rng.one_in(8),
            Growth::Free => self.budget > 0 && self.rng.below(8) < self.style.extend_eighths(),
        }
    }
}
