//! Programs: the steps of a state machine, or a list of operations.
//!
//! A bug in stateful code needs several different rules to use the same key, handle or
//! amount. So a program favours some rules but seldom drops one, and takes most of its arguments
//! from a small pool.
//!
//! The pool holds no values. As in `repeats`, an argument gets a number from which its random state
//! follows, so equal numbers give equal values of any one strategy, in whichever rule.

use super::recent::Visible;
use super::sizes::WARM_UP;
use super::style::Style;
use super::{Growth, Sampler, Wyrand};
use crate::util::rng::{mix, scale};

/// How many numbers the pool has. With 0, every value is new. Most bugs need two or three keys.
const POOL_SIZES: [u64; 16] = [0, 0, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 6, 6, 8, 12];

/// How the rules of a program are picked.
#[derive(Clone, Copy, Default)]
enum RuleMix {
    /// As their weights say.
    #[default]
    Even,
    /// Half of the time from a few favourites.
    Leaning,
    /// Only from many favourites, so that a rule or two may be off.
    Most,
    /// Only from a few favourites, for fifty pushes and no pop.
    Few,
    /// Mostly from a few favourites that change now and then, to fill a thing and then drain it.
    Phases,
}
use RuleMix::*;

const MIXES: [RuleMix; 16] = [
    Even, Even, Even, Even, Leaning, Leaning, Leaning, Leaning, Leaning, Leaning, Leaning, Most,
    Phases, Phases, Few, Few,
];

/// Stands for a missing `list_budget` or `last_rule`.
const NONE: usize = usize::MAX;

#[derive(Default)]
pub(super) struct ProgramState {
    scope: Scope,
    /// Whether the fields below are those of the current program.
    has_begun: bool,
    /// Picks rules and pool numbers. The sampler's generator cannot, since each argument resets it.
    rng: Wyrand,
    /// Decides the pool.
    seed: u64,
    mix: RuleMix,
    /// Decides the favourite rules.
    favourites: u64,
    last_rule: usize,
    /// Whether the last step had an argument.
    had_arguments: bool,
    /// A bit for each of the first 64 rules that becomes rare if it has no arguments and is always
    /// ready. Such a rule acts on the whole state, and may undo all progress, as `clear` does.
    may_be_rare: u64,
    rare: u64,
    /// The kind and the number of the current step's last argument.
    last_argument: Option<(u64, u64)>,
    /// The random state with which the current argument began.
    start: u64,
    /// What to restore after each of the arguments that are being drawn.
    outer: Vec<BeforeArgument>,
}

/// Which draws are part of a program.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// How many more levels of arguments, and of their fields, come from the pool.
    levels: u8,
    /// The budget inside the list of operations. A branch drawn under that budget is one of its elements.
    list_budget: usize,
}

struct BeforeArgument {
    scope: Scope,
    rng: Wyrand,
    visible: Visible,
    style: Style,
    literals: u8,
}

impl ProgramState {
    /// Draws go on as they do outside a program.
    #[inline(always)]
    pub(super) fn stop_pooling(&mut self) {
        self.scope = Scope { levels: 0, list_budget: NONE };
    }

    /// Among how many favourites the next of `rules` is picked, or 0 if among all.
    fn favoured(&mut self, rules: u64) -> u64 {
        let few = 1 + scale(mix(self.favourites), rules.min(4));
        match self.mix {
            Even => 0,
            Leaning => rules * self.rng.below(2),
            Most => 3 * rules,
            Few => few,
            Phases => {
                self.favourites ^= if self.rng.one_in(16) { self.rng.next() } else { 0 };
                if self.rng.one_in(4) { 0 } else { few }
            }
        }
    }

    /// The number of an argument of this `kind` in a pool of `size`, unless it is a new value.
    fn number(&mut self, kind: u64, size: u64) -> Option<u64> {
        if size == 0 || self.rng.one_in(32) {
            return None;
        }
        let mut number = self.rng.below(size);
        // A step such as `rename(from, to)` does little when its arguments are equal.
        if self.last_argument == Some((kind, number)) && !self.rng.one_in(4) {
            number = (number + 1 + self.rng.below(size - 1)) % size;
        }
        self.last_argument = Some((kind, number));
        Some(number)
    }
}

impl Sampler {
    /// Begins a state machine's program, and gives its length. Each step is checked, so a long
    /// program tests all that its prefixes do. A few are shorter, to test the teardown in other states.
    pub(crate) fn steps(&mut self, max: usize, outer_budget: usize) -> usize {
        self.begin_program();
        self.program.scope = Scope { levels: self.style.pooled_levels(), list_budget: NONE };
        self.budget = outer_budget / 16;
        self.recent.visible.length = 0;
        if self.index < WARM_UP / 2 {
            max.min(2 << self.index)
        } else if self.rng.one_in(8) {
            max - self.rng.index(max)
        } else {
            max
        }
    }

    /// Notes an outermost list that has just begun. If its elements are enum values, they may be drawn
    /// as a program's operations, unless the list `is_decided`: it repeats a pattern, or is uniform.
    #[inline(always)]
    pub(super) fn begin_outermost_list(&mut self, is_decided: bool) {
        let style = &self.style;
        let pools =
            !(is_decided | style.seeks_distinct | style.is_small) && style.pools_operations();
        self.program.scope.list_budget = if pools { self.budget } else { NONE };
        self.program.has_begun = false;
    }

    fn begin_program(&mut self) {
        let mut rng = Wyrand::new(self.rng.state);
        self.program.outer.clear();
        self.program = ProgramState {
            scope: self.program.scope,
            has_begun: true,
            seed: self.style.bits_for(1),
            mix: MIXES[self.style.branches(16)],
            favourites: rng.next(),
            last_rule: NONE,
            may_be_rare: if rng.one_in(4) { 0 } else { rng.next() },
            rng,
            outer: std::mem::take(&mut self.program.outer),
            ..ProgramState::default()
        };
    }

    /// One of `count` rules, at least one of which has a weight above 0. Where the weights differ,
    /// each rule comes up as often, over many programs, as its weight says.
    pub(crate) fn rule(&mut self, count: usize, weights: Option<&[u32]>) -> usize {
        let program = &mut self.program;
        let bit = |rule: usize| if rule < 64 { 1 << rule } else { 0 };
        if !std::mem::take(&mut program.had_arguments) {
            program.rare |= program.may_be_rare & bit(program.last_rule);
        }
        let all = weights.unwrap_or(&[1]);
        for (rule, _) in all.iter().enumerate().filter(|(_, weight)| **weight == 0) {
            program.may_be_rare &= !bit(rule);
        }
        program.rare &= program.may_be_rare;
        let greatest = all.iter().copied().max().unwrap_or(1);
        let are_equal = all.iter().all(|&weight| weight == greatest || weight == 0);
        // A favourite is a random state, which leads to the same rule whenever that one can run.
        let favoured = program.favoured(count as u64);
        let bits = program.rng.next();
        let mut picks = Wyrand::new(if favoured == 0 {
            bits
        } else {
            program.favourites ^ scale(bits, favoured)
        });
        // Bugs need different rules in a row, so a repeat of the last rule is drawn again, once.
        let mut avoided = if are_equal && favoured == 0 { program.last_rule } else { NONE };
        loop {
            let rule = picks.index(count);
            let is_drawn =
                weights.is_none_or(|all| picks.below(greatest.into()) < all[rule].into());
            if !is_drawn || (are_equal && program.rare & bit(rule) != 0 && !program.rng.one_in(8)) {
                continue;
            } else if rule != avoided {
                (program.last_rule, program.last_argument) = (rule, None);
                return rule;
            }
            avoided = NONE;
        }
    }

    /// One of the `count` members of `bundle`, which are in the order of their production. A program
    /// keeps to a few of the oldest or of the newest, or takes any.
    pub(crate) fn member(&mut self, bundle: usize, count: usize) -> usize {
        self.program.had_arguments = true;
        let bits = self.style.bits_for(2 + bundle as u64);
        let near_an_end = self.program.rng.index(count.min(1 + scale(bits, 3) as usize));
        match bits & 3 {
            0 => self.program.rng.index(count),
            1 => count - 1 - near_an_end,
            _ => near_an_end,
        }
    }

    /// Whether an argument or a field must be drawn between [`begin_argument`](Self::begin_argument)
    /// and [`end_argument`](Self::end_argument).
    #[inline(always)]
    pub(crate) fn pools(&self) -> bool {
        self.program.scope.levels != 0
    }

    /// Whether a branch here is an element of a list of operations.
    #[inline(always)]
    pub(crate) fn is_at_operation(&self) -> bool {
        self.budget == self.program.scope.list_budget && matches!(self.growth, Growth::Free)
    }

    /// Begins an operation. It is pooled like an argument, since an arm of `one_of!` has no fields to pool.
    pub(crate) fn begin_operation(&mut self) {
        if !self.program.has_begun {
            self.begin_program();
        }
        self.begin_pooled(0, self.style.pooled_levels());
    }

    /// Begins a value of the type `name`, which is most often one that the program has had before.
    pub(crate) fn begin_argument(&mut self, name: &str) {
        let last = name.as_bytes().last().map_or(0, |&byte| u64::from(byte));
        let kind = mix(self.program.seed ^ (name.len() as u64) << 8 ^ last);
        self.begin_pooled(kind, self.program.scope.levels - 1);
    }

    fn begin_pooled(&mut self, kind: u64, levels: u8) {
        let program = &mut self.program;
        let (visible, style, literals) = (self.recent.visible, self.style, self.literals.kinds);
        program.outer.push(BeforeArgument {
            scope: program.scope,
            rng: self.rng,
            visible,
            style,
            literals,
        });
        program.scope = Scope { levels, list_budget: NONE };
        let size = if kind != 0 && style.sizes_pools_by_type() {
            kind as usize & 15
        } else {
            style.pool_size(16)
        };
        let number = program.number(kind, POOL_SIZES[size]);
        program.start =
            number.map_or_else(|| program.rng.next(), |number| mix(program.seed ^ number));
        self.rng.state = program.start;
        if let Some(number) = number {
            self.recent.visible = Visible::NONE;
            // Only pool number 0 takes literals. Otherwise all numbers might give the same literal.
            self.literals.kinds = if number == 0 { literals } else { 0 };
        } else if let Some(outer) = program.outer.last_mut() {
            // The earlier values stay visible, so `end_argument` must not count them again.
            outer.visible = Visible { length: visible.length, ..Visible::NONE };
        }
    }

    /// Ends the innermost argument or operation.
    pub(crate) fn end_argument(&mut self) {
        let Some(outer) = self.program.outer.pop() else { return };
        self.program.had_arguments |= outer.scope.levels != 0 || !self.is_at_argument();
        (self.program.scope, self.rng, self.style) = (outer.scope, outer.rng, outer.style);
        self.literals.kinds = outer.literals;
        self.recent.visible.extend(&outer.visible);
    }

    /// Whether the current argument has drawn nothing yet.
    #[inline(always)]
    pub(super) fn is_at_argument(&self) -> bool {
        self.rng.state == self.program.start
    }

    /// As [`branch`](Self::branch), for the variant of an argument. A small pool would leave some
    /// variants out, so the variant is picked afresh. Its fields still come from the pool.
    #[inline(always)]
    pub(crate) fn variant(&mut self, salt: u64, count: usize, weights: Option<&[u32]>) -> usize {
        if !self.is_at_argument() {
            return self.branch(salt, count, weights);
        }
        self.rng.state = self.program.rng.next();
        let index = self.branch(salt, count, weights);
        self.rng.state = self.program.start;
        index
    }
}
