//! Arrow record batches. `RecordBatch`, `Schema`, `DataType`, and the primitive, boolean, string
//! and binary arrays are [`Arbitrary`](crate::Arbitrary).

mod build;
pub(crate) mod cells;
mod defaults;
mod invert;

use std::collections::HashSet;
use std::panic::Location;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{Field, Schema, SchemaRef};
use hypo_core::draw::{self, IntoSize, List, Site, Size};
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{BoxedStrategy, Data, IntoStrategy, Strategy, impl_or};

use self::cells::Cell;
pub use self::cells::Native;
use crate::st;

/// The strategy of [`record_batches`] and [`from_schema`].
#[derive(Clone, Debug)]
#[must_use]
pub struct RecordBatches {
    schema: SchemaRef,
    columns: Vec<Column>,
    rows: Size,
    site: Site,
}

#[derive(Clone, Debug)]
struct Column {
    /// `None` for any value of the field.
    cells: Option<BoxedStrategy<Cell>>,
    unique: bool,
}

/// Batches with the columns that [`column`](RecordBatches::column) adds. Many are slices of a longer
/// batch, so that their arrays start at an offset. The simplest has no rows.
///
/// ```
/// use hypo::prelude::*;
///
/// let batches = st::arrow::record_batches()
///     .column("id", st::integers::<i64>())
///     .column("name", st::options(st::text()))
///     .unique("id");
/// let settings = Settings::default().seed(1);
/// let nameless = hypo::find(&settings, batches, |batch| batch["name"].null_count() > 0);
/// assert_eq!(nameless.unwrap().num_rows(), 1);
/// ```
#[track_caller]
pub fn record_batches() -> RecordBatches {
    from_schema(Schema::empty())
}

/// Batches of `schema`, with nulls where it allows them.
///
/// Every type is covered but unions, list views, run-end encoding and maps with sorted keys.
///
/// ```
/// use arrow_schema::{DataType, Field, Schema};
/// use hypo::prelude::*;
///
/// let tags = Field::new_list("tags", Field::new_list_field(DataType::Utf8, false), true);
/// let schema = Schema::new(vec![Field::new("day", DataType::Date32, false), tags]);
/// let batches = st::arrow::from_schema(schema).column("day", 0..365).rows(1..=10);
/// assert!(batches.samples(10).iter().all(|batch| batch["day"].null_count() == 0));
/// ```
#[track_caller]
pub fn from_schema(schema: impl Into<SchemaRef>) -> RecordBatches {
    let (schema, site): (SchemaRef, Site) = (schema.into(), Location::caller());
    for field in schema.fields() {
        if let Some(refused) = cells::unsupported(field.data_type()) {
            draw::invalid(
                site,
                format_args!(
                    "column `{}` holds the type {refused}, which hypo cannot generate; leave it \
                     out of the schema and add it with `.map`",
                    field.name()
                ),
            );
        }
    }
    let columns = vec![Column { cells: None, unique: false }; schema.fields().len()];
    RecordBatches { schema, columns, rows: Size::ANY, site }
}

impl RecordBatches {
    /// Adds the column `name`, or gives the values of the one that has that name.
    ///
    /// The values are integers of up to 64 bits, floats, `bool`, `String` or `Vec<u8>`, or an
    /// `Option` of one, which makes the column nullable. For a date, a time or a decimal of the
    /// schema, they are the integers that Arrow stores.
    #[track_caller]
    pub fn column<S>(mut self, name: &str, values: S) -> Self
    where
        S: IntoStrategy<Value: Native> + 'static,
    {
        let given = Field::new(name, S::Value::DATA_TYPE, S::Value::NULLABLE);
        let cells =
            Some(st::of(values).map_invertible(Native::into_cell, Native::from_cell).boxed());
        if let Some((index, field)) = self.schema.column_with_name(name) {
            if !cells::accepts(field, &given) {
                let (wanted, given) = (describe(field), describe(&given));
                draw::invalid(
                    Location::caller(),
                    format_args!(
                        "column `{name}` is {wanted}, but its strategy gives {given}; change one \
                         of them"
                    ),
                );
            }
            self.columns[index].cells = cells;
        } else {
            let fields: Vec<_> =
                self.schema.fields().iter().cloned().chain([given.into()]).collect();
            self.schema =
                Arc::new(Schema::new_with_metadata(fields, self.schema.metadata().clone()));
            self.columns.push(Column { cells, unique: false });
        }
        self
    }

    /// No value comes twice in the column `name`. Nulls may.
    #[track_caller]
    pub fn unique(mut self, name: &str) -> Self {
        let Some((index, _)) = self.schema.column_with_name(name) else {
            let names: Vec<_> = self.schema.fields().iter().map(|field| field.name()).collect();
            draw::invalid(
                Location::caller(),
                format_args!("there is no column `{name}` among {names:?}; add it first"),
            )
        };
        self.columns[index].unique = true;
        self
    }

    /// The number of rows: a `usize`, or a range of them.
    #[track_caller]
    pub fn rows(self, rows: impl IntoSize) -> Self {
        let site = Location::caller();
        Self { rows: rows.into_size(site), site, ..self }
    }

    // Drawn by rows, so that deleting a span deletes a row.
    fn draw_rows(&self, data: &mut Data) -> Vec<Vec<Cell>> {
        let mut seen = HashSet::new();
        let mut rows = Vec::new();
        let mut list = List::begin(data, self.rows);
        while list.more(data) {
            let columns = self.columns.iter().zip(self.schema.fields());
            let row: Vec<Cell> = columns
                .map(|(column, field)| match &column.cells {
                    Some(cells) => cells.generate(data),
                    None => cells::of_field(data, field),
                })
                .collect();
            let keys: Vec<(usize, Cell)> = (0..row.len())
                .filter(|&index| self.columns[index].unique && row[index] != Cell::Null)
                .map(|index| (index, row[index].key()))
                .collect();
            if keys.iter().any(|key| seen.contains(key)) {
                list.discard(data, self.site);
            } else {
                seen.extend(keys);
                rows.push(row);
            }
        }
        rows
    }
}

fn describe(field: &Field) -> String {
    format!("{}{}", if field.is_nullable() { "nullable " } else { "" }, field.data_type())
}

impl Strategy for RecordBatches {
    type Value = RecordBatch;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> RecordBatch {
        draw::group(data, "record batch", |data| {
            let rows = self.draw_rows(data);
            // Up to 9, so that a bitmap can start within its second byte.
            let offset = if draw::boolean(data) { draw::integer(data, 1, 9) } else { 0 };
            let padding = rows.iter().rev().cycle().take(offset);
            let padded: Vec<_> = padding.clone().chain(&rows).chain(padding).collect();

            let arrays = self.schema.fields().iter().enumerate().map(|(index, field)| {
                let cells: Vec<&Cell> = padded.iter().map(|row| &row[index]).collect();
                build::array(field.data_type(), &cells)
            });
            let options = RecordBatchOptions::new().with_row_count(Some(padded.len()));
            let batch = arrays.collect::<Result<_, _>>().and_then(|arrays| {
                RecordBatch::try_new_with_options(self.schema.clone(), arrays, &options)
            });
            match batch {
                Ok(batch) => batch.slice((padded.len() - rows.len()) / 2, rows.len()),
                Err(error) => draw::invalid(
                    self.site,
                    format_args!("Arrow refuses the batch ({error}); correct the schema or values"),
                ),
            }
        })
    }

    fn __invert(&self, batch: &RecordBatch, out: &mut Choices) -> Inverted {
        out.at(self.site, |out| {
            out.require(batch.schema_ref().fields() == self.schema.fields())?;
            out.list(self.rows, 0..batch.num_rows(), |row, out| {
                self.columns.iter().enumerate().try_for_each(|(at, column)| {
                    let cell = invert::cell(batch.column(at), row).ok_or(out.outside())?;
                    match &column.cells {
                        Some(cells) => out.value(cells, &cell),
                        None => invert::of_field(&cell, self.schema.field(at), out),
                    }
                })
            })?;
            out.boolean(false)
        })
    }
}

impl_or!([] RecordBatches);
