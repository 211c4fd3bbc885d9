//! Decides every random value. Nothing here is a stored format: distributions may change freely.
//!
//! Most bugs need a boundary, or two things that coincide, and uniform sampling gives neither. So
//! each example first gets a [`Style`]: which kinds of number it uses, from which few characters its
//! text is made, which branches it favours, how long its collections are. One example is then all
//! boundaries, the next all neighbours of one value. A third are uniform, as a plain generator's are.
//!
//! Users run this code unoptimised, where every helper of the standard library is a real call. The
//! paths that run for each draw therefore keep to plain loops, slices and arithmetic.

mod alphabet;
mod branches;
mod floats;
mod integer_lists;
mod integers;
mod large;
mod literals;
mod plan;
mod programs;
mod recent;
mod recursion;
mod repeats;
mod sizes;
pub(crate) mod source;
mod style;
mod tested;
#[cfg(test)]
mod tests;
mod text;
mod unicode;
mod wide;
mod words;
mod wyrand;

use std::path::PathBuf;

pub(crate) use plan::{LAST_SIZE_STEP, Plan};
pub(crate) use recursion::Growth;
pub(crate) use repeats::Repetition;
use style::Style;
pub(crate) use words::PAIRS;
use wyrand::Wyrand;

/// The source of one example's random values.
pub(crate) struct Sampler {
    pub(crate) rng: Wyrand,
    pub(crate) growth: Growth,
    /// About how many elements the next collection may have, counting those of nested collections.
    pub(crate) budget: usize,
    /// The string that [`compose_text`](Self::compose_text) made.
    pub(crate) text: text::Chars,
    pub(crate) plan: Plan,
    /// The example's place in the run.
    index: u64,
    style: Style,
    allowance: large::Allowance,
    recent: recent::Recent,
    alphabet: alphabet::Alphabet,
    text_bytes: text::TextBytes,
    recursion: recursion::Recursion,
    program: programs::ProgramState,
    literals: literals::Sweep,
}

impl Sampler {
    /// `literals` is the root of a package, whose source is scanned when first needed.
    pub(crate) fn new(literals: Option<PathBuf>) -> Self {
        Self {
            rng: Wyrand::new(0),
            growth: Growth::Free,
            budget: sizes::FULL_BUDGET,
            text: text::Chars::default(),
            plan: Plan { seed: 0, index: 0 },
            index: 0,
            style: Style::default(),
            allowance: large::Allowance::NONE,
            recent: recent::Recent::default(),
            alphabet: alphabet::Alphabet::default(),
            text_bytes: text::TextBytes::default(),
            recursion: recursion::Recursion::new(),
            program: programs::ProgramState::default(),
            literals: literals::Sweep::new(literals),
        }
    }

    /// Begins an example.
    #[inline(always)]
    pub(crate) fn start(&mut self, plan: Plan) {
        (self.plan, self.index) = (plan, plan.index & Plan::PLACE);
        self.style.reset(plan.seed.wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(self.index));
        self.rng.state = self.style.bits ^ plan.index & !Plan::CEILING;
        self.growth = Growth::Free;
        self.budget = sizes::FULL_BUDGET;
        self.recent.visible = recent::Visible::NONE;
        self.recursion.reset();
        self.program.stop_pooling();
        self.literals.kinds = self.literal_kinds();
        self.literals.tested_draws = 0;
        self.allowance = large::Allowance::NONE;
        if plan.index & Plan::SMALL != 0 {
            // A small example has the short collections of a run's first example, and no literals.
            (self.index, self.literals.kinds) = (0, 0);
            (self.style.is_small, self.style.goes_deep) = (true, false);
            self.style.set_mix(integers::TINY_MIX);
        } else if plan::is_uniform(self.index) {
            self.style.is_uniform = true;
            self.style.set_mix(integers::UNIFORM_MIX);
        }
        if plan.index & Plan::CEILING != 0 && self.style.is_uniform {
            self.enlarge();
        }
    }

    /// Changes the style once a filter or a unique collection has refused `refusals` values in a
    /// row. A style of only even numbers, say, would never satisfy a filter for odd ones.
    pub(crate) fn vary(&mut self, refusals: usize) {
        if refusals >= 2 {
            self.program.stop_pooling();
            self.style.reset(self.rng.next());
            self.style.goes_deep = false;
            self.literals.kinds = 0;
            self.allowance = large::Allowance::NONE;
            if refusals.is_multiple_of(4) || refusals > 16 {
                self.style.seeks_distinct = true;
                self.style.set_mix(integers::UNIFORM_MIX);
            }
        }
    }
}
