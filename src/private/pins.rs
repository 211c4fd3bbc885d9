//! Converts and holds the values of `#[example]` and `#[examples]`.

/// The rows of one `#[examples]`.
pub struct Examples<T>(Vec<Option<T>>);

impl<T> Examples<T> {
    /// Holds `rows` until the runner asks for them. Rows with a `Faults` are only counted, since that
    /// must be made inside its example.
    pub fn new(rows: Vec<T>) -> Self {
        let has_faults = hypo_core::property::made_faults_outside_example();
        Self(rows.into_iter().map(|row| (!has_faults).then_some(row)).collect())
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Moves a row out. Rows need not be `Clone`, so a second request for one evaluates the list
    /// `again`.
    pub fn take(&mut self, index: usize, again: impl FnOnce() -> Vec<T>) -> T {
        let row = self.0[index].take().or_else(|| again().into_iter().nth(index));
        row.expect("the list of `#[examples]` was shorter when it was evaluated again")
    }
}

/// The rows that are written out in the attribute.
pub fn written_rows<T, const N: usize>(rows: [T; N]) -> Vec<T> {
    rows.into()
}

/// An item of a list of examples: a row, or a reference to one, as a `const` slice gives.
#[diagnostic::on_unimplemented(
    message = "the items of this list are `{Self}`, but the parameters need `{T}`",
    label = "expected tuples in the order of the parameters, or plain values for one parameter"
)]
pub trait Row<T> {
    fn into_row(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T> Row<T> for T {
    fn into_row(self) -> T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Row<T> for &T {
    fn into_row(self) -> T {
        self.clone()
    }
}

/// The rows of a list that is not written out in the attribute, such as the result of a call.
pub fn items<T, L: IntoIterator<Item: Row<T>>>(list: L) -> Vec<T> {
    list.into_iter().map(Row::into_row).collect()
}

/// The items of a list for one string parameter.
pub fn string_items(list: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    list.into_iter().map(string).collect()
}

/// Converts each item to a row.
pub fn map_rows<I, T>(items: Vec<I>, row: impl FnMut(I) -> T) -> Vec<T> {
    items.into_iter().map(row).collect()
}

/// Any kind of string as a `String`.
pub fn string(text: impl AsRef<str>) -> String {
    text.as_ref().to_owned()
}

/// An array that is pinned for a slice.
pub fn vec_of<T, const N: usize>(array: [T; N]) -> Vec<T> {
    array.into()
}

/// A type that a string literal can be pinned for.
#[diagnostic::on_unimplemented(
    message = "expected `{Self}`, found a string literal",
    label = "a string literal serves only for a type that converts from `&str`"
)]
pub trait FromLiteral {
    fn convert(literal: &'static str) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: From<&'static str>> FromLiteral for T {
    fn convert(literal: &'static str) -> Self {
        literal.into()
    }
}

/// A string literal as the type that is expected.
pub fn from_literal<T: FromLiteral>(literal: &'static str) -> T {
    T::convert(literal)
}

/// A derived type that has the variant or fields whose names hash to `KEY`. A pin writes them after
/// `_::` where the type may not be in scope.
#[diagnostic::on_unimplemented(
    message = "this pin does not fit `{Self}`",
    label = "`{Self}` has no such name, variant or fields, or does not derive `Arbitrary`"
)]
pub trait Construct<const KEY: u64, Fields> {
    fn hypo_construct(fields: Fields) -> Self;
}

/// The value that `_::..` stands for.
pub fn construct<const KEY: u64, F, T: Construct<KEY, F>>(fields: F) -> T {
    T::hypo_construct(fields)
}
