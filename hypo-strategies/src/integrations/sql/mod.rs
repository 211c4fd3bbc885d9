//! Rows that fit an SQLite schema.
//!
//! Each row is tried in a database in memory, so SQLite itself judges every constraint.

mod checks;
mod fill;
mod row;
mod schema;
mod values;

use std::cell::Cell;
use std::panic::Location;
use std::path::Path;
use std::rc::Rc;

use hypo_core::draw::{self, IntoSize, Site, Size};
use hypo_core::{BoxedStrategy, Data, IntoStrategy, Strategy, impl_or};

pub use self::row::{Row, Value};
use self::schema::Schema;
use crate::st;

/// The strategy of [`rows`] and [`rows_for_database`].
#[derive(Clone)]
#[must_use]
pub struct Rows {
    schema: Rc<Schema>,
    /// One for each table.
    plans: Vec<Plan>,
    /// For a table with no size of its own.
    size: Size,
    /// Whether every table is known to take some row.
    probed: Cell<bool>,
    site: Site,
}

/// What the user asked of a table.
#[derive(Clone)]
struct Plan {
    size: Option<Size>,
    /// One for each column.
    values: Vec<Option<BoxedStrategy<Value>>>,
}

/// Rows for the tables that the SQL of `schema` creates, in an order in which they can be inserted.
///
/// They meet `NOT NULL`, `UNIQUE`, foreign keys and `CHECK`. A `CHECK` that no generated row meets
/// is an error that names it: give its column a strategy with [`column`](Rows::column). Rows that
/// `schema` itself inserts are taken into account, and are not among the results. If deferred
/// foreign keys form a cycle, insert the rows in one transaction.
///
/// ```
/// use hypo::prelude::*;
///
/// let rows = st::sql::rows(
///     "CREATE TABLE posts (author INT NOT NULL REFERENCES users, stars INT CHECK (stars > 3));
///      CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);",
/// );
/// let found = hypo::find(&Settings::default().seed(1), rows, |rows| {
///     rows.iter().any(|row| row.table() == "posts" && row["stars"] != st::sql::Value::Null)
/// });
/// let statements: Vec<String> = found.unwrap().iter().map(|row| row.to_sql()).collect();
/// assert_eq!(statements, [
///     r#"INSERT INTO "users" ("id", "name") VALUES (0, '');"#,
///     r#"INSERT INTO "posts" ("author", "stars") VALUES (0, 4);"#,
/// ]);
/// ```
#[track_caller]
pub fn rows(schema: impl AsRef<str>) -> Rows {
    Rows::new(Schema::from_sql(schema.as_ref()))
}

/// As [`rows`], for an empty database with the schema of the SQLite file at `path`. The file is
/// only read, and its rows are ignored.
#[track_caller]
pub fn rows_for_database(path: impl AsRef<Path>) -> Rows {
    Rows::new(Schema::from_file(path.as_ref()))
}

impl Rows {
    #[track_caller]
    fn new(schema: Result<Schema, String>) -> Self {
        let site = Location::caller();
        let schema = schema.unwrap_or_else(|cause| draw::invalid(site, cause));
        let plans = schema
            .tables
            .iter()
            .map(|table| Plan { size: None, values: vec![None; table.columns.len()] });
        let (plans, size) = (plans.collect(), Size { min: 0, max: 16 });
        Self { schema: Rc::new(schema), plans, size, probed: Cell::new(false), site }
    }

    /// The number of rows in each table: a `usize`, or a range of them. By default it is up to 16.
    #[track_caller]
    pub fn size(mut self, size: impl IntoSize) -> Self {
        self.size = size.into_size(Location::caller());
        self.probed.set(false);
        self
    }

    /// The number of rows in `table`, whatever [`size`](Self::size) says.
    #[track_caller]
    pub fn table_size(mut self, table: &str, size: impl IntoSize) -> Self {
        let table = position("table", table, self.schema.tables.iter().map(|table| &*table.name));
        self.plans[table].size = Some(size.into_size(Location::caller()));
        self.probed.set(false);
        self
    }

    /// The values of one column: integers, floats, `bool`, strings, `Vec<u8>`, or an `Option` of one.
    #[track_caller]
    pub fn column<S>(mut self, table: &str, column: &str, values: S) -> Self
    where
        S: IntoStrategy<Value: Into<Value>> + 'static,
    {
        let table = position("table", table, self.schema.tables.iter().map(|table| &*table.name));
        let columns = self.schema.tables[table].columns.iter();
        let column = position("column", column, columns.map(|column| &*column.name));
        self.plans[table].values[column] = Some(st::of(values).map(Into::into).boxed());
        self.probed.set(false);
        self
    }
}

#[track_caller]
fn position<'a>(kind: &str, name: &str, names: impl Iterator<Item = &'a str>) -> usize {
    let names: Vec<&str> = names.collect();
    let Some(position) = names.iter().position(|known| known.eq_ignore_ascii_case(name)) else {
        draw::invalid(
            Location::caller(),
            format_args!("there is no {kind} `{name}` to fill; choose one of {names:?}"),
        )
    };
    position
}

impl Strategy for Rows {
    type Value = Vec<Row>;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Vec<Row> {
        if !self.probed.get() {
            fill::probe(self);
            self.probed.set(true);
        }
        draw::group(data, "sql rows", |data| fill::tables(self, data))
    }
}

impl_or!([] Rows);
