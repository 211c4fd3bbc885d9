//! Types that hold a value or two of another.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::{Ordering, Reverse};
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use hypo_core::Strategy;

use super::{Arbitrary, Convert, arbitrary};
use crate::choice::{invert_option, just, options, results};
use crate::items::sampled_from;

arbitrary! {
    [T: Arbitrary] Option<T> => options(T::strategy());
    [T: Arbitrary, E: Arbitrary] Result<T, E> => results(T::strategy(), E::strategy());
    [T: Arbitrary] Box<T> => T::strategy().wrapped(Self::new, |held| Some(held));
    [T: Arbitrary] Rc<T> => T::strategy().wrapped(Self::new, |held| Some(held));
    [T: Arbitrary] Arc<T> => T::strategy().wrapped(Self::new, |held| Some(held));
    [T: ToOwned<Owned: Arbitrary> + ?Sized] Cow<'_, T> =>
        T::Owned::strategy().map_invertible(Cow::Owned, |held: &Self| Some(T::to_owned(held)));
    [T: ?Sized] PhantomData<T> => just(PhantomData);

    [T: Arbitrary] Cell<T> => T::strategy().convert_with(Self::new, |_, _, out| {
        out.one_way("Cell", "it does not lend its value, so use a `RefCell`")
    });
    [T: Arbitrary] RefCell<T> =>
        T::strategy().convert_with(Self::new, |inner, cell, out| out.value(inner, &cell.borrow()));
    [T: Arbitrary] Mutex<T> => T::strategy().convert_with(Self::new, |inner, lock, out| {
        out.value(inner, &lock.lock().unwrap_or_else(PoisonError::into_inner))
    });
    [T: Arbitrary] RwLock<T> => T::strategy().convert_with(Self::new, |inner, lock, out| {
        out.value(inner, &lock.read().unwrap_or_else(PoisonError::into_inner))
    });
    [T: Arbitrary] OnceCell<T> => options(T::strategy()).convert_with(
        |value| value.map_or_else(Self::new, Self::from),
        |_, cell, out| invert_option(&T::strategy(), cell.get(), out),
    );
    [T: Arbitrary] OnceLock<T> => options(T::strategy()).convert_with(
        |value| value.map_or_else(Self::new, Self::from),
        |_, cell, out| invert_option(&T::strategy(), cell.get(), out),
    );

    [T: Arbitrary] Range<T> => (T::strategy(), T::strategy()).convert_with(
        |(start, end)| start..end,
        |(ends, _), range, out| out.value(ends, &range.start).and(out.value(ends, &range.end)),
    );
    [T: Arbitrary] RangeInclusive<T> => (T::strategy(), T::strategy()).convert_with(
        |(start, end)| start..=end,
        |(ends, _), range, out| out.value(ends, range.start()).and(out.value(ends, range.end())),
    );
    [T: Arbitrary] RangeFrom<T> => T::strategy().wrapped(|start| start.., |from| Some(&from.start));
    [T: Arbitrary] RangeTo<T> => T::strategy().wrapped(|end| ..end, |to| Some(&to.end));
    [T: Arbitrary] RangeToInclusive<T> => T::strategy().wrapped(|end| ..=end, |to| Some(&to.end));
    [] RangeFull => just(..);
    // `Unbounded` takes the fewest choices, so it must come first to be tried first.
    [T: Arbitrary] Bound<T> =>
        just(()).map_invertible(|()| Self::Unbounded, |end| matches!(end, Self::Unbounded).then_some(()))
        | T::strategy().wrapped(Self::Included, |end| match end {
            Self::Included(end) => Some(end),
            _ => None,
        })
        | T::strategy().wrapped(Self::Excluded, |end| match end {
            Self::Excluded(end) => Some(end),
            _ => None,
        });

    [] Ordering => sampled_from([Ordering::Less, Ordering::Equal, Ordering::Greater]).comparable();
    [T: Arbitrary] Reverse<T> => T::strategy().wrapped(Reverse, |held| Some(&held.0));
}
