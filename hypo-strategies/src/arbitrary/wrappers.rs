//! Types that hold a value or two of another.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::{Ordering, Reverse};
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, RwLock};

use hypo_core::Strategy;

use super::{Arbitrary, arbitrary};
use crate::choice::{just, options, results};
use crate::items::sampled_from;

arbitrary! {
    [T: Arbitrary] Option<T> => options(T::strategy());
    [T: Arbitrary, E: Arbitrary] Result<T, E> => results(T::strategy(), E::strategy());
    [T: Arbitrary] Box<T> => T::strategy().map(Self::new);
    [T: Arbitrary] Rc<T> => T::strategy().map(Self::new);
    [T: Arbitrary] Arc<T> => T::strategy().map(Self::new);
    [T: ToOwned<Owned: Arbitrary> + ?Sized] Cow<'_, T> => T::Owned::strategy().map(Cow::Owned);
    [T: ?Sized] PhantomData<T> => just(PhantomData);

    [T: Arbitrary] Cell<T> => T::strategy().map(Self::new);
    [T: Arbitrary] RefCell<T> => T::strategy().map(Self::new);
    [T: Arbitrary] Mutex<T> => T::strategy().map(Self::new);
    [T: Arbitrary] RwLock<T> => T::strategy().map(Self::new);
    [T: Arbitrary] OnceCell<T> =>
        options(T::strategy()).map(|value| value.map_or_else(Self::new, Self::from));
    [T: Arbitrary] OnceLock<T> =>
        options(T::strategy()).map(|value| value.map_or_else(Self::new, Self::from));

    [T: Arbitrary] Range<T> => <(T, T)>::strategy().map(|(start, end)| start..end);
    [T: Arbitrary] RangeInclusive<T> => <(T, T)>::strategy().map(|(start, end)| start..=end);
    [T: Arbitrary] RangeFrom<T> => T::strategy().map(|start| start..);
    [T: Arbitrary] RangeTo<T> => T::strategy().map(|end| ..end);
    [T: Arbitrary] RangeToInclusive<T> => T::strategy().map(|end| ..=end);
    [] RangeFull => just(..);
    // `Unbounded` takes the fewest choices, so it must come first to be tried first.
    [T: Arbitrary] Bound<T> => just(()).map(|()| Bound::Unbounded)
        | T::strategy().map(Bound::Included)
        | T::strategy().map(Bound::Excluded);

    [] Ordering => sampled_from([Ordering::Less, Ordering::Equal, Ordering::Greater]);
    [T: Arbitrary] Reverse<T> => T::strategy().map(Reverse);
}
