//! What stays the same throughout one example: the kinds of its numbers, the length of its
//! collections, the branches that it favours, and so on.
//!
//! Each field is worked out from the example's seed when it is read. Most examples read only a few,
//! and filling in all of them would cost more than a small example does.

use crate::util::rng::mix;

#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    /// Rises by one from each example to the next. The rotating fields follow from it.
    counter: u64,
    /// Random bits, from which the other fields follow.
    pub(super) bits: u64,
    /// The top five bits of `first_mix + span * mix_per_span` are the index of the mix of kinds for
    /// the integers of a range with that span.
    pub(super) first_mix: u64,
    pub(super) mix_per_span: u64,
    /// Whether a recursive value is one long chain, to test depth.
    pub(super) goes_deep: bool,
    /// Whether each value of a range, and each branch, is as likely as a plain generator makes it.
    pub(super) is_uniform: bool,
    /// Whether values differ as much as they can, to fill a collection of unique ones.
    pub(super) seeks_distinct: bool,
    /// Whether numbers, collections and recursive values are all very small.
    pub(super) is_small: bool,
}

impl Style {
    /// Becomes the style of `counter`. It works in place, since a debug build would copy a result.
    #[inline(always)]
    pub(super) fn reset(&mut self, counter: u64) {
        self.counter = counter;
        self.bits = mix(counter);
        self.first_mix = counter.wrapping_mul(0x9e37_79b9_7f4a_7c15); // golden ratio
        // In half of the examples each range has its own mix, since it probably has its own role.
        // A bug may need a `u64` address at its maximum together with an ordinary `u16` length.
        self.mix_per_span = if self.bits & 1 == 1 { self.bits } else { 0 };
        self.goes_deep = counter.wrapping_mul(0xcbbb_9d5d_c105_9ed9) >> 60 == 0; // √23
        self.is_uniform = false;
        self.seeks_distinct = false;
        self.is_small = false;
    }

    /// Gives every integer the mix at this index, of 32.
    #[inline(always)]
    pub(super) fn set_mix(&mut self, index: u64) {
        (self.first_mix, self.mix_per_span) = (index << 59, 0);
    }

    /// Random bits that stay the same for `key` throughout the example.
    #[inline(always)]
    pub(super) fn bits_for(&self, key: u64) -> u64 {
        mix(self.bits ^ key)
    }
}

/// Declares fields that give a number below `count`. Each is a Weyl sequence: it advances by its own
/// irrational fraction from one example to the next. So a short run meets all of a field's values,
/// which random picks would not.
macro_rules! rotating_fields {
    ($($(#[$doc:meta])* $name:ident = $step:literal;)*) => {
        impl Style {$(
            $(#[$doc])*
            #[inline(always)]
            pub(super) fn $name(&self, count: usize) -> usize {
                ((self.counter.wrapping_mul($step) >> 32).wrapping_mul(count as u64) >> 32) as usize
            }
        )*}
    };
}

// The steps are the fractions of the square roots of 2, 3, 7, 11, 13, 19, 29, 31 and 37.
rotating_fields! {
    /// How long collections are.
    lengths = 0x6a09_e667_f3bc_c909;
    /// Which kinds of float are drawn.
    floats = 0xbb67_ae85_84ca_a73b;
    /// The main class of characters.
    alphabet = 0xa54f_f53a_5f1d_36f1;
    /// How strings are put together.
    text_form = 0x510e_527f_ade6_82d1;
    /// How unevenly branches and rules are picked.
    branches = 0x9b05_688c_2b3e_6c1f;
    /// Whether collections repeat their elements.
    repeats = 0x5be0_cd19_137e_2179;
    /// Where in a stated range of sizes a collection lies.
    stated_size = 0x629a_292a_367c_d507;
    /// How many values the arguments of a program share.
    pool_size = 0x9159_015a_3070_dd17;
    /// Whether strings are edits of those in the package's tests.
    tested_strings = 0x152f_ecd8_f70e_5939;
}

/// Declares fields that take one of the listed values at random. Each scrambles the style's bits
/// with a factor made from its name, so no two fields depend on each other.
macro_rules! random_fields {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $values:expr;)*) => {
        impl Style {$(
            $(#[$doc])*
            #[inline(always)]
            pub(super) fn $name(&self) -> $type {
                const FACTOR: u64 = factor(stringify!($name));
                const COUNT: u64 = $values.len() as u64;
                const VALUES: &[$type] = &$values;
                VALUES[(((self.bits.wrapping_mul(FACTOR) >> 32) * COUNT) >> 32) as usize]
            }
        )*}
    };
}

const fn factor(name: &str) -> u64 {
    let (mut hash, mut i) = (0, 0);
    while i < name.len() {
        hash = mix(hash ^ name.as_bytes()[i] as u64);
        i += 1;
    }
    hash | 1
}

/// The values of a field that is true in one example of `N`.
const fn one_in<const N: usize>() -> [bool; N] {
    let mut values = [false; N];
    values[0] = true;
    values
}

random_fields! {
    /// Which numbers get a minus sign: none (0), half (1) or all (2).
    negative_halves: u64 = [0, 0, 0, 0, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1];
    /// How many bits a small integer has.
    small_integer_bits: u64 = [4, 5, 6, 7];
    /// What separates the integers of a rising or falling run.
    stride: Stride = [
        Stride::One,
        Stride::One,
        Stride::One,
        Stride::One,
        Stride::UpToTwo,
        Stride::UpToSixteen,
        Stride::Fixed,
        Stride::PowerOfTwo,
    ];
    /// Whether such runs fall.
    falls: bool = one_in::<4>();
    /// How many integers in eight are one of their strategy's hints.
    hint_eighths: u64 = [2, 6, 7, 8];
    /// Whether the integers of a long collection are uniform. Trees and tables only split and grow
    /// on many distinct values.
    long_is_uniform: bool = one_in::<2>();

    /// How far from 0 an unbounded uniform float goes.
    float_scale: f64 = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];

    /// How many runs in eight of a string of mixed classes are ASCII.
    plain_eighths: u64 = [2, 4, 4, 7];
    /// Whether a set of up to 1,024 characters is sampled evenly, and not from the alphabet.
    ignores_alphabet: bool = one_in::<2>();
    /// How many strings in four are an earlier one, or nearly.
    reused_text_quarters: u64 = [0, 0, 1, 3];

    /// How many collections and strings in four are empty, in an example of short ones.
    empty_quarters: u64 = [0, 0, 0, 1, 1, 2, 2, 3];
    /// How long the longest collections are: up to 4,200 elements (0), 1,100 (1) or 320 (2).
    longest_tier: u8 = [0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2];
    /// Whether the strings inside collections may be long.
    long_inner_text: bool = one_in::<4>();

    /// Whether a program reuses whole arguments (1), or also their single fields (2).
    pooled_levels: u8 = [1, 2];
    /// Whether each type of argument has a pool of its own size.
    sizes_pools_by_type: bool = one_in::<4>();
    /// Whether a list of enum values, such as `Vec<Op>`, reuses its arguments as a program does.
    pools_operations: bool = [true, true, true, false];
    /// The height above which a recursive value's collections are empty.
    tallest: usize = [1, 2, 2, 3, 3, 4, 6, 10];
    /// Which child a deep path goes into, counting from one.
    deep_child: usize = [1, 1, 1, 2];
    /// How often in eight `st::recursive` adds a level.
    extend_eighths: u64 = [3, 4, 5, 6];

    /// Whether the example uses literals even after each has been tried many times.
    retries_literals: bool = one_in::<4>();
    /// By how many bits the rank of a varied literal is lowered, so that the best come up most.
    literal_rank_shift: u64 = [0, 1, 2, 3, 4, 5, 6, 7];
    /// Which type of literal binary data holds, if the source has one.
    binary_literal: BinaryLiteral = [
        BinaryLiteral::Bytes,
        BinaryLiteral::Bytes,
        BinaryLiteral::Text,
        BinaryLiteral::Integer,
    ];
    /// The byte order of an integer literal in binary data.
    is_big_endian: bool = one_in::<2>();
}

#[derive(Clone, Copy)]
pub(super) enum Stride {
    One,
    UpToTwo,
    UpToSixteen,
    /// From 2 to 9, and the same each time.
    Fixed,
    PowerOfTwo,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BinaryLiteral {
    Bytes,
    Text,
    Integer,
}
