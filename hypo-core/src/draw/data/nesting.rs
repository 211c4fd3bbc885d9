//! Notices recursion among strategies, and makes it end.

use super::Data;
use crate::choice::{Label, Limit, MAX_DEPTH, SpanKind};
use crate::draw::stop::Stop;
use crate::os::stack;
use crate::sample::Growth;

/// A cycle of up to this many mutually recursive strategies is noticed.
const WINDOW: usize = 16;

/// The thread's own stack is of unknown size, so generation uses only this much of it before it
/// moves to a stack of its own.
const BORROWED_STACK: usize = 128 << 10;

#[derive(Default)]
pub(crate) struct Nesting {
    pub(crate) depth: usize,
    /// The labels of the innermost open nests, in a ring buffer. A *nest* is a span that
    /// `draw::nest` opened.
    labels: [&'static [u8]; WINDOW],
    pub(crate) level: Level,
    /// Below this address the stack must grow.
    floor: usize,
    exits: Vec<ExitGuess>,
    /// The open values whose depth is limited: the label of each, and its depth among its kind.
    pub(crate) limited: Vec<(&'static str, usize)>,
    /// Whether the last example used any of the above.
    pub(crate) used: bool,
}

/// Where the example stands in a recursion.
#[derive(Clone, Copy, Default)]
pub(crate) struct Level {
    /// How many of the open nests are inside one of their own kind.
    pub(crate) height: usize,
    /// How many of those were entered after the recursion was meant to end.
    pub(crate) overdue: usize,
    /// How many recursive children the innermost nest has had.
    children: usize,
}

/// A guess at which branch of a strategy ends its recursion: the one `skipped` places after its
/// stated exit.
struct ExitGuess {
    label: &'static [u8],
    skipped: usize,
    /// The depth of the open span that took this exit.
    open_at: Option<usize>,
}

/// The state outside a nest, which is restored when the nest ends.
pub(crate) struct Outer {
    label: &'static [u8],
    level: Level,
    growth: Growth,
    budget: usize,
    pub(crate) needs_stack: bool,
}

/// Whether two labels are equal. Equal addresses are only a short cut: whether the compiler merges
/// two copies of a text depends on unrelated code.
#[inline(always)]
fn is_same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && (std::ptr::eq(a, b) || a == b)
}

impl Nesting {
    pub(crate) fn reset(&mut self) {
        (self.depth, self.level, self.floor, self.used) = (0, Level::default(), 0, false);
        self.exits.clear();
        self.limited.clear();
    }

    /// How many branches to skip when the strategy `label` must end its recursion. The count rises
    /// each time that the branch last taken led back to the same strategy.
    pub(crate) fn take_exit(&mut self, label: &'static str) -> usize {
        let label = label.as_bytes();
        self.used = true;
        let Some(exit) = self.exits.iter_mut().find(|exit| is_same(exit.label, label)) else {
            self.exits.push(ExitGuess { label, skipped: 0, open_at: Some(self.depth) });
            return 0;
        };
        if exit.open_at.is_some_and(|depth| depth < self.depth) {
            exit.skipped += 1;
        }
        exit.open_at = Some(self.depth);
        exit.skipped
    }

    /// The branch given by [`take_exit`](Self::take_exit) has ended.
    pub(crate) fn leave_exit(&mut self, label: &'static str) {
        let label = label.as_bytes();
        if let Some(exit) = self.exits.iter_mut().find(|exit| is_same(exit.label, label)) {
            exit.open_at = None;
        }
    }
}

impl Data {
    #[cfg_attr(not(debug_assertions), inline)]
    pub(crate) fn enter_nest(&mut self, name: &'static str) -> Outer {
        if !self.is_fast() {
            self.open(Label::named(SpanKind::Group, name));
        }
        let label = name.as_bytes();
        let nesting = &mut self.nesting;
        let (depth, slot) = (nesting.depth, nesting.depth % WINDOW);
        let mut recursive = false;
        let mut i = if depth < WINDOW { depth } else { WINDOW };
        while i > 0 && !recursive {
            i -= 1;
            recursive = is_same(nesting.labels[i], label);
        }
        nesting.level.children += recursive as usize;
        let mut outer = Outer {
            label: nesting.labels[slot],
            level: nesting.level,
            growth: self.sampler.growth,
            budget: self.sampler.budget,
            needs_stack: false,
        };
        nesting.labels[slot] = label;
        nesting.depth += 1;
        nesting.used = true;
        if recursive {
            self.recurse();
        }
        if depth >= 4 {
            outer.needs_stack = self.needs_stack();
        }
        outer
    }

    fn recurse(&mut self) {
        let (spent, is_random) = (self.is_fast() || self.tape.is_spent(), self.is_random());
        let level = &mut self.nesting.level;
        level.height += 1;
        if spent && is_random {
            self.sampler.recurse(level.height, level.children);
        }
        if matches!(self.sampler.growth, Growth::Ending) || (spent && !is_random) {
            level.overdue += 1;
        }
        level.children = 0;
    }

    fn needs_stack(&mut self) -> bool {
        if self.nesting.depth > MAX_DEPTH {
            Stop::TooLarge(Limit::Depth).raise();
        }
        let position = stack::position();
        if self.nesting.floor == 0 {
            self.nesting.floor = position.saturating_sub(BORROWED_STACK);
        }
        position < self.nesting.floor
    }

    /// Runs `work` on a new segment of stack.
    pub(crate) fn deeper<T>(&mut self, work: impl FnOnce(&mut Data) -> T) -> T {
        let floor = self.nesting.floor;
        let value = stack::grown(stack::SEGMENT, || {
            self.nesting.floor = stack::position().saturating_sub(stack::SEGMENT / 8 * 7);
            work(self)
        });
        self.nesting.floor = floor;
        value
    }

    #[cfg_attr(not(debug_assertions), inline)]
    pub(crate) fn leave_nest(&mut self, outer: &Outer) {
        self.nesting.depth -= 1;
        self.nesting.labels[self.nesting.depth % WINDOW] = outer.label;
        self.nesting.level = outer.level;
        self.sampler.growth = outer.growth;
        self.sampler.budget = outer.budget;
        if !self.is_fast() {
            self.close();
        }
    }
}
