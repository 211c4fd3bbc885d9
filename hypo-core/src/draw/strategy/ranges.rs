//! Bare ranges in place of strategies.

use std::ops::{Range, RangeBounds, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use super::{Choices, IntoStrategy, Inverted};
use crate::draw;
use crate::draw::data::Data;
use crate::draw::{CharSet, FloatRange, List};

/// A type whose ranges can be drawn from.
#[diagnostic::on_unimplemented(
    message = "a range of `{Self}` is not a strategy",
    label = "only ranges of integers, floats and chars are"
)]
pub trait Ranged: Copy {
    #[doc(hidden)]
    fn draw_in(range: &impl RangeBounds<Self>, data: &mut Data) -> Self;
    #[doc(hidden)]
    fn draw_list_in(
        range: &impl RangeBounds<Self>,
        data: &mut Data,
        list: &mut List,
        into: &mut Vec<Self>,
    );
    #[doc(hidden)]
    fn invert_in(range: &impl RangeBounds<Self>, value: Self, out: &mut Choices) -> Inverted;
}

macro_rules! ranged {
    (
        $($type:ty)* => |$range:ident, $data:ident| $draw:expr,
        |$value:ident, $out:ident| $invert:expr, $draw_list:expr
    ) => {$(
        impl Ranged for $type {
            #[inline(always)]
            fn draw_list_in(
                range: &impl RangeBounds<Self>,
                data: &mut Data,
                list: &mut List,
                into: &mut Vec<Self>,
            ) {
                $draw_list(data, list, range, into);
            }

            #[inline]
            fn draw_in($range: &impl RangeBounds<Self>, $data: &mut Data) -> Self {
                $draw
            }

            fn invert_in(
                $range: &impl RangeBounds<Self>,
                $value: Self,
                $out: &mut Choices,
            ) -> Inverted {
                $invert
            }
        }
    )*};
}

ranged!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize => |range, data| {
    let (lo, hi) = draw::integer_bounds(range, data.site);
    draw::integer(data, lo, hi)
}, |value, out| {
    let (lo, hi) = draw::integer_bounds(range, out.site());
    out.integer(value, lo, hi)
}, draw::integer_elements);
ranged!(f32 f64 => |range, data| draw::float(data, &FloatRange::of(range, data.site)),
    |value, out| out.float(value, &FloatRange::of(range, out.site())), one_by_one);
ranged!(char => |range, data| draw::character(data, &CharSet::of(range, data.site)),
    |value, out| out.character(value, &CharSet::of(range, out.site())), one_by_one);

/// Leaves the elements of a list to be drawn in the usual way.
#[inline(always)]
fn one_by_one<R, T>(_: &mut Data, _: &mut List, _: &R, _: &mut Vec<T>) {}

// With one generic impl for each kind of range, the type of the test's parameter can settle the
// type of `1..=10`.
macro_rules! ranges {
    ($($range:ident)*) => {$(
        impl<T: Ranged> IntoStrategy for $range<T> {
            type Value = T;

            #[inline(always)]
            fn draw_from(&self, data: &mut Data) -> T {
                T::draw_in(self, data)
            }

            #[inline(always)]
            fn __draw_list(&self, data: &mut Data, list: &mut List, into: &mut Vec<T>) {
                T::draw_list_in(self, data, list, into);
            }

            fn __invert_value(&self, value: &T, out: &mut Choices) -> Inverted {
                T::invert_in(self, *value, out)
            }
        }
    )*};
}
ranges!(Range RangeInclusive RangeFrom RangeTo RangeToInclusive);
