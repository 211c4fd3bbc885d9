//! Types that implement the `Arbitrary` trait of quickcheck.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::panic::Location;

use hypo_core::{Data, Strategy, draw, impl_or};

/// The size that quickcheck uses by default.
const DEFAULT_SIZE: usize = 100;

/// How many values a thread keeps between the runs of a shrink.
const KEPT: usize = 1024;

/// A type with its version of quickcheck, a size and a seed, which together decide a value.
type Origin = (TypeId, usize, u64);

thread_local! {
    /// A [`Descent`] for each value that is being shrunk. Without it, every run of a shrink would
    /// repeat all the steps before it.
    static DESCENTS: RefCell<HashMap<Origin, Box<dyn Any>>> = RefCell::default();
}

type Shrink<T> = fn(&T) -> Box<dyn Iterator<Item = T>>;

/// The strategy of `from_quickcheck`.
#[derive(Clone, Debug)]
#[must_use]
pub struct FromQuickcheck<T> {
    size: usize,
    /// Differs for each type and each version of quickcheck.
    implementation: TypeId,
    /// Generates a value from a size and a seed.
    arbitrary: fn(usize, u64) -> T,
    shrink: Shrink<T>,
}

/// The values of `T`'s implementation of `quickcheck::Arbitrary`, shrunk by its `shrink`.
///
/// A stored example gives the same value for as long as the implementation and quickcheck's
/// version stay the same.
///
/// ```
/// use hypo::prelude::*;
///
/// let lists = st::from_quickcheck::<Vec<u8>>().size(20);
/// let found = hypo::find(&Settings::default(), lists, |list| list.iter().any(|&n| n >= 100));
/// assert_eq!(found, Some(vec![100]));
/// ```
#[cfg(feature = "quickcheck")]
pub fn from_quickcheck<T: quickcheck::Arbitrary>() -> FromQuickcheck<T> {
    FromQuickcheck {
        size: DEFAULT_SIZE,
        implementation: TypeId::of::<(T, quickcheck::Gen)>(),
        arbitrary: |size, seed| T::arbitrary(&mut quickcheck::Gen::from_size_and_seed(size, seed)),
        shrink: T::shrink,
    }
}

/// As `from_quickcheck`, for quickcheck 0.9, in which the size bounds numbers too.
///
/// ```
/// use hypo::prelude::*;
///
/// let numbers = st::from_quickcheck09::<u64>().size(20);
/// assert!(numbers.samples(100).iter().all(|&n| n < 20));
/// ```
#[cfg(feature = "quickcheck09")]
pub fn from_quickcheck09<T: quickcheck09::Arbitrary>() -> FromQuickcheck<T> {
    use rand07::SeedableRng;
    use rand07::rngs::StdRng;

    FromQuickcheck {
        size: DEFAULT_SIZE,
        implementation: TypeId::of::<(T, StdRng)>(),
        arbitrary: |size, seed| {
            T::arbitrary(&mut quickcheck09::StdGen::new(StdRng::seed_from_u64(seed), size))
        },
        shrink: T::shrink,
    }
}

impl<T> FromQuickcheck<T> {
    /// The size of the `Gen`, which collections stay below. It is 100 by default, and at least 1.
    #[track_caller]
    pub fn size(self, size: usize) -> Self {
        if size == 0 {
            let cause = "quickcheck's collections panic at `size(0)`; give a size of 1 or more";
            draw::invalid(Location::caller(), cause);
        }
        Self { size, ..self }
    }
}

impl<T: Clone + 'static> FromQuickcheck<T> {
    fn follow(&self, seed: u64, steps: &[u32]) -> Result<T, usize> {
        let root = || (self.arbitrary)(self.size, seed);
        if steps.is_empty() {
            return Ok(root());
        }
        let origin = (self.implementation, self.size, seed);
        let kept = DESCENTS.with_borrow_mut(|all| all.remove(&origin)?.downcast().ok());
        let mut descent = kept.unwrap_or_else(|| {
            Box::new(Descent { values: vec![root()], steps: Vec::new(), others: None })
        });
        let value = descent.follow(steps, self.shrink);
        DESCENTS.with_borrow_mut(|all| {
            if all.len() == KEPT {
                all.clear();
            }
            all.insert(origin, descent);
        });
        value
    }
}

/// A value and its ever simpler forms. Step `n` takes item `n` of `shrink()`.
struct Descent<T> {
    /// The first value, and one more for each step.
    values: Vec<T>,
    steps: Vec<u32>,
    /// What is left of the last step's `shrink()` iterator, so that the next candidate need not
    /// restart it.
    others: Option<Box<dyn Iterator<Item = T>>>,
}

impl<T: Clone + 'static> Descent<T> {
    fn follow(&mut self, steps: &[u32], shrink: Shrink<T>) -> Result<T, usize> {
        let shared = self.steps.iter().zip(steps).take_while(|(a, b)| a == b).count();
        for (index, &step) in steps.iter().enumerate().skip(shared) {
            let (mut items, skipped) = match (self.others.take(), &self.steps[index..]) {
                (Some(others), &[last]) if last < step => (others, step - last - 1),
                _ => (shrink(&self.values[index]), step),
            };
            self.steps.truncate(index);
            self.values.truncate(index + 1);
            self.values.push(items.nth(skipped as usize).ok_or(index)?);
            self.steps.push(step);
            self.others = Some(items);
        }
        Ok(self.values[steps.len()].clone())
    }
}

impl<T: Clone + 'static> Strategy for FromQuickcheck<T> {
    type Value = T;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> T {
        draw::foreign(data, |seed, steps| self.follow(seed, steps))
    }
}

impl_or!([T] FromQuickcheck<T>);
