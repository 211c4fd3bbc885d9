//! The strategy of a type that derives `Arbitrary`.

use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::marker::PhantomData;
use std::panic::Location;
use std::rc::Rc;

use hypo_core::draw::{self, Branches};
use hypo_core::property::{end_field, step_argument};
use hypo_core::strategy::{Choices, Inverted, NoChoices};
use hypo_core::{Data, IntoStrategy, Strategy};

/// Draws a derived type. Its fields' strategies are built at each draw and not beforehand, which
/// lets the type be recursive.
pub trait Derive: Sized {
    /// Draws the variant and the fields.
    fn hypo_generate(data: &mut Data) -> Self;

    /// Writes the choices by which that gives `value`.
    fn hypo_invert(_value: &Self, out: &mut Choices) -> Inverted {
        out.one_way(type_name::<Self>(), "a packed struct does not lend its fields, so unpack it")
    }
}

struct Derived<T>(PhantomData<fn() -> T>);

/// The default strategy of a derived type.
#[inline(always)]
pub fn derived<T: Derive>() -> impl Strategy<Value = T> {
    Derived(PhantomData)
}

impl<T: Derive> Strategy for Derived<T> {
    type Value = T;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> T {
        draw::nest(data, type_name::<T>(), T::hypo_generate)
    }

    fn __invert(&self, value: &T, out: &mut Choices) -> Inverted {
        out.nest(|out| T::hypo_invert(value, out))
    }
}

/// Draws a field, after `begin_fields`. If its strategy is invalid, the error names the field's line.
#[track_caller]
#[inline(always)]
pub fn field<S: IntoStrategy>(data: &mut Data, strategy: &S) -> S::Value {
    let value = step_argument(data, strategy);
    end_field::<S::Value>(data);
    value
}

/// The inverse of [`field`].
#[track_caller]
pub fn invert_field<S: IntoStrategy>(
    out: &mut Choices,
    strategy: &S,
    value: &S::Value,
) -> Inverted {
    out.at(Location::caller(), |out| out.value(strategy, value))
}

/// As [`invert_field`], and gives a copy of the value.
#[track_caller]
pub fn copy_field<S: IntoStrategy>(
    out: &mut Choices,
    strategy: &S,
    value: &S::Value,
) -> Result<S::Value, NoChoices> {
    out.at(Location::caller(), |out| out.copy(strategy, value))
}

/// The inverse of the choice that [`variant`] makes.
#[track_caller]
pub fn invert_variant(out: &mut Choices, weights: Option<&[u32]>, index: usize) -> Inverted {
    out.at(Location::caller(), |out| out.require(weights.is_none_or(|all| all[index] > 0)))?;
    out.index(index)
}

/// Picks one of `count` variants for `fields` to draw. Their `names` have spaces between them.
#[inline(always)]
pub fn variant<T>(
    data: &mut Data,
    (count, names): (usize, &'static str),
    weights: Option<&[u32]>,
    exit: usize,
    fields: impl FnOnce(&mut Data, usize) -> T,
) -> T {
    let branches = Branches { label: type_name::<T>(), count, weights, exit };
    draw::named_branch(data, &branches, names, fields)
}

/// Draws a `T`, of which at most `most` may nest. `value` is told whether it is at the deepest
/// level allowed.
#[track_caller]
pub fn limit_depth<T>(data: &mut Data, most: usize, value: impl FnOnce(&mut Data, bool) -> T) -> T {
    draw::limit_depth(data, (type_name::<T>(), most, Location::caller()), value)
}

/// Checks the weights of an enum's variants, at compile time.
pub const fn weights(weights: &[u32]) -> Option<&[u32]> {
    let mut index = 0;
    while index < weights.len() && weights[index] == 0 {
        index += 1;
    }
    assert!(
        index < weights.len(),
        "there is no value to generate: no variant has a weight above 0"
    );
    Some(weights)
}

thread_local! {
    /// The strategies of fields, sorted by the type of the closure that built each.
    static KEPT: RefCell<Vec<(TypeId, Rc<dyn Any>)>> = const { RefCell::new(Vec::new()) };
}

/// The result of `build`, which is called once on each thread. It must capture nothing.
pub fn kept<S: 'static, F: FnOnce() -> S + 'static>(build: F) -> Rc<S> {
    let key = TypeId::of::<F>();
    let strategy = look_up(key).unwrap_or_else(|| keep(key, Rc::new(build())));
    strategy.downcast().expect("a closure has one return type")
}

fn look_up(key: TypeId) -> Option<Rc<dyn Any>> {
    KEPT.with_borrow(|kept| {
        // In a debug build std's binary search takes several times as long.
        let mut rest = &kept[..];
        while !rest.is_empty() {
            let middle = rest.len() / 2;
            match &rest[middle] {
                (other, strategy) if *other == key => return Some(Rc::clone(strategy)),
                (other, _) if *other < key => rest = &rest[middle + 1..],
                _ => rest = &rest[..middle],
            }
        }
        None
    })
}

fn keep(key: TypeId, strategy: Rc<dyn Any>) -> Rc<dyn Any> {
    KEPT.with_borrow_mut(|kept| {
        let index = kept.partition_point(|(other, _)| *other < key);
        kept.insert(index, (key, Rc::clone(&strategy)));
    });
    strategy
}
