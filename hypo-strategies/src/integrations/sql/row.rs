//! A generated row, and its text in SQL.

use std::fmt::{self, Debug, Write};
use std::ops::Index;

/// A value of one of SQLite's storage classes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `NULL`.
    Null,
    /// An integer, or a boolean as 0 or 1.
    Integer(i64),
    /// A float. SQLite stores NaN as `NULL`.
    Real(f64),
    /// A string.
    Text(String),
    /// Bytes.
    Blob(Vec<u8>),
}

macro_rules! conversions {
    ($($variant:ident: $($type:ty),*;)*) => {$($(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}
conversions! {
    Integer: bool, i8, i16, i32, i64, u8, u16, u32;
    Real: f32, f64;
    Text: String, &str;
    Blob: Vec<u8>;
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl Value {
    pub(super) fn literal(&self) -> String {
        let hex = |bytes: &[u8]| {
            let mut hex = String::new();
            bytes
                .iter()
                .for_each(|byte| write!(hex, "{byte:02x}").expect("a string takes any text"));
            hex
        };
        match self {
            Self::Null => "NULL".into(),
            Self::Integer(n) => n.to_string(),
            Self::Real(x) if x.is_nan() => "NULL".into(),
            Self::Real(x) if x.is_infinite() => format!("{}e999", x.signum()),
            Self::Real(x) => format!("{x:?}"),
            // A NUL would end the statement.
            Self::Text(text) if text.contains('\0') => {
                format!("CAST(X'{}' AS TEXT)", hex(text.as_bytes()))
            }
            Self::Text(text) => format!("'{}'", text.replace('\'', "''")),
            Self::Blob(bytes) => format!("X'{}'", hex(bytes)),
        }
    }
}

pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// One row of a table. `row["name"]` is the value of a column, and panics if there is none.
#[derive(Clone, PartialEq)]
pub struct Row {
    pub(super) table: String,
    pub(super) cells: Vec<(String, Value)>,
}

impl Row {
    /// The name of its table.
    pub fn table(&self) -> &str {
        &self.table
    }

    /// The name and value of each column, in the table's order, leaving out generated columns.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.cells.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The statement that inserts it, with all names and values quoted.
    pub fn to_sql(&self) -> String {
        format!("INSERT {};", self.target_and_values())
    }

    pub(super) fn target_and_values(&self) -> String {
        let (names, values): (Vec<_>, Vec<_>) =
            self.columns().map(|(name, value)| (quoted(name), value.literal())).unzip();
        format!(
            "INTO {} ({}) VALUES ({})",
            quoted(&self.table),
            names.join(", "),
            values.join(", ")
        )
    }
}

impl Index<&str> for Row {
    type Output = Value;

    #[track_caller]
    fn index(&self, column: &str) -> &Value {
        match self.cells.iter().find(|(name, _)| name.eq_ignore_ascii_case(column)) {
            Some((_, value)) => value,
            None => panic!("a row of `{}` has no column `{column}`", self.table),
        }
    }
}

impl Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = f.debug_struct(&self.table);
        for (name, value) in self.columns() {
            row.field(name, value);
        }
        row.finish()
    }
}
