//! `st::one_of!`.
//!
//! The arms form a balanced tree of pairs. They are not boxed, so they may borrow, and any number
//! of them stays within the compiler's recursion limit.

use std::any::type_name;
use std::panic::Location;

use hypo_core::draw::{self, Branches};
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{BoxedStrategy, Data, IntoStrategy, Strategy, impl_or};

/// A value of one of several strategies or ranges. Earlier arms are simpler.
///
/// With weights, which are `u32`, arms come up about in proportion. An arm of weight 0 is not even
/// evaluated, and neither is one that a `#[cfg]` leaves out.
///
/// ```
/// use hypo::prelude::*;
///
/// let status = st::one_of![200..300, 400..600, st::just(304)];
/// assert_eq!(hypo::find(&Settings::default().seed(1), status, |&code| code > 350), Some(400));
///
/// let mostly_small = st::one_of![9 => 0..10, 1 => 1000..2000, 0 => st::just(-1)];
/// assert!(!mostly_small.samples(100).contains(&-1));
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __one_of {
    ($($arms:tt)*) => {
        $crate::__private::one_of!($crate $($arms)*)
    };
}

/// The arms of a [`OneOf`](crate::st::OneOf), as a tree of [`Pair`]s.
pub trait Arms {
    /// The type of the values.
    type Value;
    #[doc(hidden)]
    const COUNT: usize;

    #[doc(hidden)]
    fn generate_arm(&self, data: &mut Data, index: usize) -> Self::Value;
    #[doc(hidden)]
    fn invert_arm(&self, value: &Self::Value, out: &mut Choices, index: usize) -> Inverted;
}

/// One arm of a `one_of!`. It has no strategy if its weight is 0.
#[derive(Clone, Debug)]
pub struct Arm<S>(Option<S>);

/// A tree of one alternative.
pub fn arm<S: IntoStrategy>(strategy: S) -> Arm<S> {
    Arm(Some(strategy))
}

/// Stands for an arm of weight 0.
pub fn no_arm<S>() -> Arm<S> {
    Arm(None)
}

/// Stands for an arm that `#[cfg]` leaves out, and whose type is therefore unknown.
pub fn uncompiled_arm<T>() -> Arm<BoxedStrategy<T>> {
    Arm(None)
}

/// Gives the weights their type, before they are compared with 0.
pub fn weights<const N: usize>(weights: [u32; N]) -> [u32; N] {
    weights
}

impl<S: IntoStrategy> Arms for Arm<S> {
    type Value = S::Value;
    const COUNT: usize = 1;

    #[inline(always)]
    fn generate_arm(&self, data: &mut Data, _: usize) -> S::Value {
        let Some(strategy) = &self.0 else { unreachable!("an arm of weight 0 is never chosen") };
        strategy.draw_from(data)
    }

    fn invert_arm(&self, value: &S::Value, out: &mut Choices, _: usize) -> Inverted {
        out.value(self.0.as_ref().ok_or(out.outside())?, value)
    }
}

/// The arms of `A`, then those of `B`.
#[derive(Clone, Debug)]
pub struct Pair<A, B>(A, B);

/// The alternatives of `left`, then those of `right`.
pub fn pair<A: Arms, B: Arms<Value = A::Value>>(left: A, right: B) -> Pair<A, B> {
    Pair(left, right)
}

impl<A: Arms, B: Arms<Value = A::Value>> Arms for Pair<A, B> {
    type Value = A::Value;
    const COUNT: usize = A::COUNT + B::COUNT;

    fn generate_arm(&self, data: &mut Data, index: usize) -> A::Value {
        if index < A::COUNT {
            self.0.generate_arm(data, index)
        } else {
            self.1.generate_arm(data, index - A::COUNT)
        }
    }

    fn invert_arm(&self, value: &A::Value, out: &mut Choices, index: usize) -> Inverted {
        if index < A::COUNT {
            self.0.invert_arm(value, out, index)
        } else {
            self.1.invert_arm(value, out, index - A::COUNT)
        }
    }
}

/// The strategy of `st::one_of!`. `N` is the number of weights, which is 0 if there are none.
#[derive(Clone, Debug)]
#[must_use]
pub struct OneOf<A, const N: usize> {
    arms: A,
    weights: [u32; N],
}

/// Makes `st::one_of![a, b]`.
pub fn equally<A: Arms>(arms: A) -> OneOf<A, 0> {
    OneOf { arms, weights: [] }
}

/// Makes `st::one_of![3 => a, 1 => b]`.
#[track_caller]
pub fn weighted<A: Arms, const N: usize>(weights: [u32; N], arms: A) -> OneOf<A, N> {
    if weights == [0; N] {
        draw::invalid(
            Location::caller(),
            "every weight of `st::one_of!` is 0, so no arm can be chosen; raise at least one",
        );
    }
    OneOf { arms, weights }
}

impl<A: Arms, const N: usize> Strategy for OneOf<A, N> {
    type Value = A::Value;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> A::Value {
        let weights: Option<&[u32]> = if N == 0 { None } else { Some(&self.weights) };
        let branches = Branches { label: type_name::<Self>(), count: A::COUNT, weights, exit: 0 };
        draw::branch(data, &branches, |data, index| self.arms.generate_arm(data, index))
    }

    fn __invert(&self, value: &A::Value, out: &mut Choices) -> Inverted {
        out.branch(A::COUNT, |index, out| self.arms.invert_arm(value, out, index))
    }
}

impl_or!([A, const N: usize] OneOf<A, N>);
