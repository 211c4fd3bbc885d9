//! Property-based testing in the manner of Python's Hypothesis.
//!
//! Put [`#[given]`](macro@given) on a function and run `cargo test`. hypo generates awkward inputs,
//! shrinks a failure to the simplest one, stores it to replay on every later run, and prints an
//! [`#[example(..)]`](macro@example) line to pin it.
//!
#![doc = hypo_macros::manual_page!("tutorial")]
//!
//! # Finding your way
//!
//! | to | use |
//! |---|---|
//! | choose the inputs | [`st`], [`#[composite]`](macro@composite), [`#[derive(Arbitrary)]`](macro@Arbitrary), [`Data`] |
//! | generate and pin your own types | [`Arbitrary`](trait@Arbitrary), [`Strategy`], [`Literal`] |
//! | test several types at once | [`#[hypo::types]`](macro@types) |
//! | keep an input | [`#[example]`](macro@example), [`#[examples]`](macro@examples), [`#[example_buffer]`](macro@example_buffer) |
//! | steer and watch the search | [`assume`], [`target`], [`event`], [`note!`] |
//! | test code that has state | [`#[state_machine]`](macro@state_machine) |
//! | test code that threads share | [`#[hypo::concurrent]`](macro@concurrent) |
//! | test what a store loses in a crash | [`#[hypo::durable]`](manual::power_loss) |
//! | inject short reads, errors, cancellations and panics | [`Faults`] |
//! | change how tests run | [`#[settings]`](macro@settings), [`register_profile!`], [`Settings`] |
//! | search without a test | [`find`], [`check`] |
//! | simplify a value that you have | [`shrink`], [`#[example(.., shrink)]`](macro@example) |
//!
//! The [`manual`] has a page for each topic.

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
pub mod manual;
pub mod prelude;

pub use hypo_core::settings::OptionalPath;
pub use hypo_core::{
    BoxedStrategy, Data, Failure, Faults, FaultyIo, HealthCheck, IntoStrategy, Phase, Settings,
    ShrinkError, Strategy, Tracked, Verbosity, assume, check, cover, event, find, shrink, target,
    target_labelled,
};
/// `#[strategy(..)]` on a field may use the named fields before it, and `#[weight(n)]` makes a
/// variant more or less likely.
///
/// ```
/// use hypo::prelude::*;
///
/// #[derive(Arbitrary)]
/// enum Shape {
///     #[weight(3)]
///     Line { #[strategy(1..=9)] length: u8 },
///     Group(Vec<Shape>),
/// }
///
/// let shapes = st::any::<Shape>().samples(50);
/// assert!(!shapes.iter().any(|shape| matches!(shape, Shape::Line { length: 0 })));
/// ```
///
pub use hypo_macros::Arbitrary;
/// The function's first parameter is a [`Data`] to draw from, which its callers leave out.
///
/// ```
/// use hypo::prelude::*;
///
/// #[composite]
/// fn interval(data: &mut Data, max: u32) -> (u32, u32) {
///     let start = data.draw(0..=max);
///     (start, data.draw(start..=max))
/// }
///
/// assert!(interval(10).samples(50).iter().all(|(start, end)| start <= end));
/// ```
///
pub use hypo_macros::composite;
/// hypo calls the `#[rule]` methods from two threads, or from `threads = N`, and checks that some
/// order of the calls, one at a time, explains their results. See [races](manual::races).
///
/// ```test_harness
/// use hypo::prelude::*;
/// use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
///
/// #[derive(Default)]
/// struct Counter(AtomicU32);
///
/// #[hypo::concurrent]
/// impl Counter {
///     #[rule]
///     fn next(&self) -> u32 { self.0.fetch_add(1, SeqCst) }
/// }
/// ```
///
pub use hypo_macros::concurrent;
/// See [Power loss](manual::power_loss).
#[cfg(feature = "durable")]
pub use hypo_macros::durable;
/// Each parameter is generated: by the strategy named for it, else by its type's default one. A
/// panic or an `Err` fails the test.
///
/// ```test_harness
/// use hypo::prelude::*;
///
/// #[given(xs = st::vecs(st::integers()).size(1..), i = 0..xs.len())]
/// #[settings(max_examples = 500)]
/// fn swapping_twice_changes_nothing(xs: Vec<u8>, i: usize) {
///     let mut swapped = xs.clone();
///     swapped.swap(0, i);
///     swapped.swap(i, 0);
///     assert_eq!(swapped, xs);
/// }
/// ```
///
pub use hypo_macros::given;
/// hypo calls the `#[rule]` methods in random orders, and every `#[invariant]` after each step.
///
/// ```test_harness
/// use hypo::prelude::*;
///
/// #[derive(Default)]
/// struct Text { text: String, chars: usize }
///
/// #[state_machine]
/// impl Text {
///     #[rule]
///     fn push(&mut self, c: char) { self.text.push(c); self.chars += 1; }
///
///     #[rule]
///     #[precondition(self.chars > 0)]
///     fn pop(&mut self) { self.text.pop(); self.chars -= 1; }
///
///     #[invariant]
///     fn is_counted(&self) { assert_eq!(self.text.chars().count(), self.chars); }
/// }
/// ```
///
pub use hypo_macros::state_machine;
/// The tests are in a module named after the function: here `order_is_total::u8` and
/// `order_is_total::vec_bool`. A pin that names a type is for that type alone.
///
/// ```test_harness
/// use hypo::prelude::*;
///
/// #[given]
/// #[hypo::types(T = [u8, Vec<bool>])]
/// #[example(T = u8, a = 0, b = 1)]
/// fn order_is_total<T: Ord>(a: T, b: T) {
///     assert_eq!(a.cmp(&b), b.cmp(&a).reverse());
/// }
/// ```
///
pub use hypo_macros::types;
pub use hypo_macros::{
    example, example_buffer, examples, fixture, init, invariant, precondition, register_profile,
    reproduce_failure, rule, seed, settings,
};
pub use hypo_strategies::{Arbitrary, Literal, st};

/// Adds a line to the report, if this example is the one reported. It takes what `format!` takes.
#[macro_export]
macro_rules! note {
    ($($format:tt)+) => {
        if $crate::__private::noting() {
            $crate::__private::note($crate::__private::note_text($crate::__private::std::format_args!($($format)+)));
        }
    };
}
