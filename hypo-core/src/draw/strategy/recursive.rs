//! Strategies that hold themselves.

use std::any::type_name;
use std::cell::{Cell, OnceCell};
use std::panic::Location;
use std::rc::{Rc, Weak};

use super::{BoxedStrategy, Choices, IntoStrategy, Inverted, Strategy, of};
use crate::choice::MAX_DEPTH;
use crate::draw::data::Data;
use crate::{draw, impl_or};

/// Below 128, the depth at which several parsers refuse their input by design.
const DEFAULT_DEPTH: usize = 100;

/// The most that `max_depth` may be. It leaves room for composites between the levels.
const DEEPEST: usize = MAX_DEPTH / 5;

/// The strategy of [`recursive`].
#[must_use]
pub struct Recursive<T> {
    levels: Rc<Levels<T>>,
    max_depth: usize,
}

struct Levels<T> {
    leaf: BoxedStrategy<T>,
    extension: BoxedStrategy<T>,
    /// The level of the value being drawn, and the `max_depth` of the outermost strategy.
    place: Cell<(usize, usize)>,
}

/// What `extend` receives. The link is weak, since `Levels` owns that strategy.
struct Inner<T>(Weak<Levels<T>>);

/// Trees: a value of `leaf`, or of the strategy that `extend` builds around smaller trees.
///
/// Most are shallow, and now and then one goes far down a single branch.
#[track_caller]
pub fn recursive<T, L, S>(leaf: L, extend: impl FnOnce(BoxedStrategy<T>) -> S) -> Recursive<T>
where
    T: 'static,
    L: IntoStrategy<Value = T> + 'static,
    S: IntoStrategy<Value = T> + 'static,
{
    let leaf = of(leaf).boxed();
    let levels = Rc::new_cyclic(|levels| Levels {
        leaf,
        extension: of(extend(Inner(levels.clone()).boxed())).boxed(),
        place: Cell::new((0, 0)),
    });
    Recursive { levels, max_depth: DEFAULT_DEPTH }
}

impl<T> Recursive<T> {
    /// The most levels above a leaf: 100 by default, and at most 10,000.
    #[track_caller]
    pub fn max_depth(self, max_depth: usize) -> Self {
        if max_depth > DEEPEST {
            draw::invalid(
                Location::caller(),
                format_args!(
                    "`max_depth({max_depth})` is past the limit on nesting depth; ask for at most \
                     {DEEPEST} levels"
                ),
            );
        }
        Self { max_depth, ..self }
    }
}

/// Restores the `place` of `Levels` when dropped. This must also happen on unwinding, since the strategy
/// is used again after an example is rejected.
struct Restore<'a>(&'a Cell<(usize, usize)>, (usize, usize));

impl Drop for Restore<'_> {
    fn drop(&mut self) {
        self.0.set(self.1);
    }
}

impl<T> Levels<T> {
    fn generate(&self, data: &mut Data, level: usize, max_depth: usize) -> T {
        let _restore = Restore(&self.place, self.place.replace((level, max_depth)));
        draw::nest(data, type_name::<Self>(), |data| {
            let extended = draw::extend(data, type_name::<Self>(), level, max_depth);
            let value = if extended { &self.extension } else { &self.leaf }.generate(data);
            if !data.is_fast() {
                data.close();
            }
            value
        })
    }

    fn invert(&self, value: &T, out: &mut Choices, level: usize, max_depth: usize) -> Inverted {
        let _restore = Restore(&self.place, self.place.replace((level, max_depth)));
        let (parts, count) = ([&self.leaf, &self.extension], if level < max_depth { 2 } else { 1 });
        out.nest(|out| out.branch(count, |index, out| out.value(parts[index], value)))
    }
}

impl<T> Strategy for Recursive<T> {
    type Value = T;

    crate::built_in!();

    fn generate(&self, data: &mut Data) -> T {
        self.levels.generate(data, 0, self.max_depth)
    }

    fn __invert(&self, value: &T, out: &mut Choices) -> Inverted {
        self.levels.invert(value, out, 0, self.max_depth)
    }
}

impl<T> Strategy for Inner<T> {
    type Value = T;

    crate::built_in!();

    fn generate(&self, data: &mut Data) -> T {
        let Some(levels) = self.0.upgrade() else {
            draw::invalid(
                data.site,
                "the inner strategy of `st::recursive` was used outside it; draw from the result",
            )
        };
        let (level, max_depth) = levels.place.get();
        levels.generate(data, level + 1, max_depth)
    }

    fn __invert(&self, value: &T, out: &mut Choices) -> Inverted {
        let levels = self.0.upgrade().ok_or(out.outside())?;
        let (level, max_depth) = levels.place.get();
        levels.invert(value, out, level + 1, max_depth)
    }
}

impl<T> Clone for Recursive<T> {
    fn clone(&self) -> Self {
        Self { levels: Rc::clone(&self.levels), max_depth: self.max_depth }
    }
}

/// The strategy of [`deferred`].
#[derive(Clone)]
#[must_use]
pub struct Deferred<F, S> {
    build: F,
    built: OnceCell<S>,
}

/// The strategy that `build` makes at the first draw, so that definitions can refer to each other.
pub fn deferred<S: IntoStrategy, F: Fn() -> S>(build: F) -> Deferred<F, S> {
    Deferred { build, built: OnceCell::new() }
}

impl<S: IntoStrategy, F: Fn() -> S> Strategy for Deferred<F, S> {
    type Value = S::Value;

    crate::built_in!();

    fn generate(&self, data: &mut Data) -> S::Value {
        draw::nest(data, type_name::<Deferred<(), S::Value>>(), |data| {
            self.built.get_or_init(&self.build).draw_from(data)
        })
    }

    fn __invert(&self, value: &S::Value, out: &mut Choices) -> Inverted {
        out.nest(|out| match out.depth {
            ..=DEFAULT_DEPTH => out.value(self.built.get_or_init(&self.build), value),
            // Each level keeps the strategy that it built. Dropping a much longer chain of those
            // would overflow the user's stack, so deeper levels are built anew.
            _ => out.value(&(self.build)(), value),
        })
    }
}

impl_or!([T] Recursive<T>);
impl_or!([F, S] Deferred<F, S>);
