//! Holds a state machine and the members of its bundles.

use std::ops::{Deref, DerefMut};

use hypo_core::Data;
use hypo_core::property::{Program, ignoring_panics, show_line, showing};

use super::products::{Binding, Plain, Product};

/// A machine or a member. Unless it is taken out, its program has failed or was refused, and so
/// whatever its `Drop` finds wrong is of no interest.
pub struct Held<T>(Option<T>);

impl<T> Held<T> {
    /// Holds `value`.
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }
}

/// Takes the value out. It is no method, since it would hide one of `T`.
pub fn release<T>(mut held: Held<T>) -> T {
    held.0.take().expect("only this and `drop` take the value")
}

impl<T> Deref for Held<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only `release` and `drop` take the value")
    }
}

impl<T> DerefMut for Held<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("only `release` and `drop` take the value")
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        if self.0.is_some() {
            ignoring_panics(&mut || self.0 = None);
        }
    }
}

/// The values of one bundle. The [`Program`] knows which of them a step takes.
pub struct Bundle<T> {
    index: usize,
    name: &'static str,
    /// By number.
    members: Vec<Option<Held<T>>>,
}

impl<T> Bundle<T> {
    /// The machine's bundle of this `index` and `name`.
    pub fn new(index: usize, name: &'static str) -> Self {
        Self { index, name, members: Vec::new() }
    }

    /// The member that the step takes as its `nth`.
    pub fn take(&mut self, program: &Program<'_>, nth: usize) -> Held<T> {
        self.members[program.taken(nth)].take().expect("a step takes distinct live members")
    }

    /// The member with this `number`, for the condition of a `#[uses]` or a `#[consumes]`.
    pub fn member(&self, number: usize) -> &T {
        self.members[number].as_ref().expect("a condition is asked about live members")
    }

    /// Undoes [`take`](Self::take).
    pub fn put_back(&mut self, program: &Program<'_>, nth: usize, member: Held<T>) {
        self.members[program.taken(nth)] = Some(member);
    }

    /// The report's variable for the member that the step takes as its `nth`, after `borrow`.
    pub fn text(&self, borrow: &str, program: &Program<'_>, nth: usize) -> String {
        format!("{borrow}{}_{}", self.name, program.taken(nth))
    }

    /// Adds what a rule produced, if anything.
    pub fn add(&mut self, data: &Data, program: &mut Program<'_>, product: Product<T>) -> Binding {
        let (Plain { value, unwraps }, first) = (product.0, self.members.len());
        self.extend(program, value);
        if !showing(data) {
            return Binding::default();
        }
        Binding::unwrapping(self.variables(first), unwraps)
    }

    /// Adds each item of what a rule produced.
    pub fn add_each(
        &mut self,
        data: &Data,
        program: &mut Program<'_>,
        product: Product<impl IntoIterator<Item = T>>,
    ) -> Binding {
        let (Plain { value, unwraps }, first) = (product.0, self.members.len());
        let has_value = value.is_some();
        self.extend(program, value.into_iter().flatten());
        if !showing(data) {
            return Binding::default();
        }
        let mut binding = Binding::unwrapping(String::new(), unwraps);
        if has_value {
            (binding.pattern, binding.before) =
                (format!("[{}]", self.variables(first)), "Vec::from_iter(");
            binding.after += ").try_into().ok().unwrap()";
        }
        binding
    }

    fn extend(&mut self, program: &mut Program<'_>, members: impl IntoIterator<Item = T>) {
        for member in members {
            self.members.push(Some(Held::new(member)));
            program.produce(self.index);
        }
    }

    /// The report's declarations of the members from the number `first` on.
    fn variables(&self, first: usize) -> String {
        let each = (first..self.members.len()).map(|number| format!("mut {}_{number}", self.name));
        each.collect::<Vec<_>>().join(", ")
    }
}

/// The newest member goes first, as the newest variable of the report would.
impl<T> Drop for Bundle<T> {
    fn drop(&mut self) {
        while self.members.pop().is_some() {}
    }
}

/// A bundle of any type.
pub trait AnyBundle {
    fn index(&self) -> usize;
    fn drop_member(&mut self, data: &mut Data, number: usize);
}

impl<T> AnyBundle for Bundle<T> {
    fn index(&self) -> usize {
        self.index
    }

    fn drop_member(&mut self, data: &mut Data, number: usize) {
        if showing(data) {
            show_line(data, format!("drop({}_{number});", self.name));
        }
        drop(self.members[number].take().map(release));
    }
}

/// Drops all members of `bundles`, the newest first.
pub fn clear(data: &mut Data, program: &mut Program<'_>, bundles: &mut [&mut dyn AnyBundle]) {
    let place =
        |bundles: &[&mut dyn AnyBundle], index| bundles.iter().position(|one| one.index() == index);
    while let Some((index, number)) = program.pop_member(&|index| place(bundles, index).is_some()) {
        let place = place(bundles, index).expect("the member is of one of these bundles");
        bundles[place].drop_member(data, number);
    }
}
