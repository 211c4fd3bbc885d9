//! Numbers and booleans.

use std::num::{NonZero, Saturating, Wrapping};
use std::sync::atomic;

use hypo_core::Strategy;

use super::{Arbitrary, Convert, any, arbitrary};
use crate::choice::just;
use crate::numbers::{booleans, floats, integers};

arbitrary! {
    [] () => just(());
    [] bool => booleans();
    [] f32 => floats();
    [] f64 => floats();
    [T: Arbitrary] Wrapping<T> => T::strategy().wrapped(Wrapping, |n| Some(&n.0));
    [T: Arbitrary] Saturating<T> => T::strategy().wrapped(Saturating, |n| Some(&n.0));
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        arbitrary! {
            [] $type => integers();
            // A signed type's range includes 0. That is mapped to 1, so the simplest values are
            // still 1, -1, 2.
            [] NonZero<$type> => integers()
                .range(if <$type>::MIN == 0 { 1 } else { <$type>::MIN }..)
                .map_invertible(
                    |n| Self::new(if n == 0 { 1 } else { n }).expect("it is not 0"),
                    |n| Some(n.get()),
                );
        }
    )*};
}
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! atomics {
    ($($width:literal: $($name:ident)*;)*) => {$($(
        #[cfg(target_has_atomic = $width)]
        arbitrary! {
            [] atomic::$name =>
                any().map_invertible(Self::new, |n| Some(n.load(atomic::Ordering::Relaxed)));
        }
    )*)*};
}
atomics! {
    "8": AtomicBool AtomicI8 AtomicU8;
    "16": AtomicI16 AtomicU16;
    "32": AtomicI32 AtomicU32;
    "64": AtomicI64 AtomicU64;
    "ptr": AtomicIsize AtomicUsize;
}
