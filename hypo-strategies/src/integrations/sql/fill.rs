//! Draws rows, and keeps those that the database takes.

use std::cell::RefCell;

use hypo_core::draw::{self, Branches, List, Size};
use hypo_core::{Data, Phase, Settings, Strategy};

use super::Rows;
use super::row::{Row, Value, quoted};
use super::schema::{self, Reference};
use crate::st;

/// How often to draw for a value that meets its column's `CHECK`s. If none does, the last is used
/// and its row is refused.
const VALUE_TRIES: usize = 12;

/// Limits on the search for one valid row of every table: the number of examples, and of rows tried
/// in each.
const PROBE_EXAMPLES: u64 = 100;
const PROBE_ROWS: usize = 8;

/// One example's transaction. It is rolled back on drop, since a draw may unwind.
struct Filling<'a> {
    rows: &'a Rows,
    /// For each table, its rows as `SELECT *` gives them.
    stored: Vec<Vec<Vec<Value>>>,
}

/// The rows of every table.
pub(super) fn tables(rows: &Rows, data: &mut Data) -> Vec<Row> {
    let mut filling = Filling::begin(rows);
    let sizes = sizes(rows);
    let mut kept = Vec::new();
    for &table in &rows.schema.order {
        let size = if filling.lacks_parent(table) { Size::exactly(0) } else { sizes[table] };
        let mut list = List::begin(data, size);
        while list.more(data) {
            match filling.try_row(data, table) {
                Ok(row) => kept.push(row),
                Err(_) => list.discard(data, rows.site),
            }
        }
    }
    kept
}

/// The size of each table. One that must have rows needs a row in each of its parents.
fn sizes(rows: &Rows) -> Vec<Size> {
    let tables = &rows.schema.tables;
    let mut sizes: Vec<_> = rows.plans.iter().map(|plan| plan.size.unwrap_or(rows.size)).collect();
    for &child in rows.schema.order.iter().rev() {
        for &Reference { parent, optional, .. } in &tables[child].references {
            if sizes[child].min == 0 || optional || !tables[parent].seeded.is_empty() {
                continue;
            }
            if sizes[parent].max == 0 {
                let (child, parent) = (&tables[child].name, &tables[parent].name);
                draw::invalid(
                    rows.site,
                    format_args!(
                        "rows of `{child}` need a row of `{parent}`, whose size is 0; raise it"
                    ),
                );
            }
            sizes[parent].min = sizes[parent].min.max(1);
        }
    }
    sizes
}

/// Fails if some table accepts no generated row. Without this check it would stay empty in silence.
///
/// It is a seeded search of its own, so that it gives one verdict and leaves the example's draws alone.
pub(super) fn probe(rows: &Rows) {
    let sizes = sizes(rows);
    // For each table, whether it has taken a row, and until then the last refusal.
    let refusals = RefCell::new(vec![(false, None::<String>); sizes.len()]);
    let attempts = st::from_fn(|data| {
        let mut filling = Filling::begin(rows);
        for &table in rows.schema.order.iter().filter(|&&table| sizes[table].max > 0) {
            for _ in 0..if filling.lacks_parent(table) { 0 } else { PROBE_ROWS } {
                let outcome = filling.try_row(data, table);
                let (filled, refusal) = &mut refusals.borrow_mut()[table];
                *filled |= outcome.is_ok();
                *refusal = outcome.err().filter(|_| !*filled);
            }
        }
    });
    let unfilled = || {
        let refusals = refusals.borrow();
        rows.schema.order.iter().find_map(|&table| Some((table, refusals[table].1.clone()?)))
    };
    let settings = Settings::default()
        .seed(0)
        .source_literals(false)
        .max_examples(PROBE_EXAMPLES)
        .phases([Phase::Generate]);

    hypo_core::find(&settings, attempts, |()| unfilled().is_none());
    if let Some((table, refusal)) = unfilled() {
        let table = &rows.schema.tables[table].name;
        draw::invalid(
            rows.site,
            format_args!(
                "no generated row of `{table}` was accepted ({refusal}); give the columns of that \
                 constraint their values with `.column({table:?}, .., strategy)`"
            ),
        );
    }
}

impl<'a> Filling<'a> {
    fn begin(rows: &'a Rows) -> Self {
        rows.schema.connection.execute_batch("BEGIN").expect("no transaction is open");
        let stored = rows.schema.tables.iter().map(|table| table.seeded.clone()).collect();
        Self { rows, stored }
    }

    fn lacks_parent(&self, table: usize) -> bool {
        let mut references = self.rows.schema.tables[table].references.iter();
        references
            .any(|key| !key.optional && key.parent != table && self.stored[key.parent].is_empty())
    }

    /// Draws a row and inserts it, or tells why it does not fit.
    fn try_row(&mut self, data: &mut Data, index: usize) -> Result<Row, String> {
        let table = &self.rows.schema.tables[index];
        let mut values = vec![None; table.columns.len()];
        let in_key = |column: usize| {
            table.references.iter().any(|key| key.pairs.iter().any(|&(from, _)| from == column))
        };
        for (column, value) in values.iter_mut().enumerate() {
            if !in_key(column) || self.rows.plans[index].values[column].is_some() {
                *value = Some(self.value(data, index, column));
            }
        }
        for key in &table.references {
            self.link(data, index, key, &mut values)?;
        }
        let cells = table.columns.iter().zip(values).enumerate().map(|(at, (column, value))| {
            (column.name.clone(), value.unwrap_or_else(|| self.value(data, index, at)))
        });
        let row = Row { table: table.name.clone(), cells: cells.collect() };

        let connection = &self.rows.schema.connection;
        let insert = |verb: &str| {
            let sql = format!("{verb} {} RETURNING *", row.target_and_values());
            schema::all_values(connection, &sql)
        };
        // `OR ABORT` overrules the table's `ON CONFLICT REPLACE`, which would drop an earlier row.
        let mut inserted = insert("INSERT OR ABORT");
        // But it overrules what triggers say too, so a conflict elsewhere is left to them.
        let own_conflict = format!("constraint failed: {}.", table.name);
        if inserted.as_ref().is_err_and(|error| !error.to_string().contains(&own_conflict))
            && !connection.is_autocommit()
        {
            connection.execute_batch("SAVEPOINT plain").map_err(|error| error.to_string())?;
            inserted = insert("INSERT");
            let undo = if inserted.is_err() { "ROLLBACK TO plain;" } else { "" };
            // It fails only after a rollback.
            let _ = connection.execute_batch(&format!("{undo} RELEASE plain"));
        }
        // A trigger's `RAISE(ROLLBACK)` takes the earlier rows with it.
        hypo_core::assume(!connection.is_autocommit());
        let stored = inserted.map_err(|error| error.to_string())?.pop();
        self.stored[index].push(stored.ok_or("a trigger ignored it")?);
        Ok(row)
    }

    fn value(&self, data: &mut Data, table: usize, index: usize) -> Value {
        let column = &self.rows.schema.tables[table].columns[index];
        let mut tries = 0;
        draw::attempt(data, self.rows.site, |data| {
            let value = match &self.rows.plans[table].values[index] {
                Some(values) => values.generate(data),
                None => column.value(data),
            };
            tries += 1;
            let passes = column.own_checks.as_ref().is_none_or(|checks| {
                let (value, name) = (value.literal(), quoted(&column.name));
                let sql = format!("SELECT {checks} FROM (SELECT {value} AS {name})");
                let result = schema::all_values(&self.rows.schema.connection, &sql);
                !result.is_ok_and(|rows| rows == [[Value::Integer(0)]])
            });
            (passes || tries == VALUE_TRIES).then_some(value)
        })
    }

    /// Fills the columns of `key` from a parent that agrees with those already filled.
    fn link(
        &self,
        data: &mut Data,
        table: usize,
        key: &Reference,
        values: &mut [Option<Value>],
    ) -> Result<(), String> {
        let child = &self.rows.schema.tables[table];
        if key.pairs.iter().any(|&(from, _)| values[from] == Some(Value::Null)) {
            return Ok(());
        }
        let parents: Vec<&Vec<Value>> = (self.stored[key.parent].iter())
            .filter(|parent| {
                key.pairs.iter().all(|&(from, to)| {
                    parent[to] != Value::Null
                        && values[from].as_ref().is_none_or(|v| *v == parent[to])
                })
            })
            .collect();
        let open = key.pairs.iter().map(|&(from, _)| from).filter(|&from| values[from].is_none());
        let nullable: Vec<usize> = open.filter(|&from| child.columns[from].nullable).collect();

        let weights = [
            u32::from(!nullable.is_empty()),
            4 * u32::from(!parents.is_empty()),
            u32::from(key.parent == table),
        ];
        if weights == [0; 3] {
            let parent = &self.rows.schema.tables[key.parent].name;
            return Err(format!("FOREIGN KEY constraint failed: no row of {parent} fits"));
        }
        let branches =
            Branches { label: "foreign key", count: 3, weights: Some(&weights), exit: 0 };
        draw::branch(data, &branches, |data, branch| match branch {
            0 => nullable.iter().for_each(|&from| values[from] = Some(Value::Null)),
            1 => {
                let parent = parents[draw::index(data, parents.len())];
                key.pairs.iter().for_each(|&(from, to)| values[from] = Some(parent[to].clone()));
            }
            // The row is its own parent.
            _ => {
                for &(from, to) in &key.pairs {
                    let to =
                        child.columns.iter().position(|column| column.name == child.stored[to]);
                    let to = to.unwrap_or(from);
                    let own = values[to].get_or_insert_with(|| self.value(data, table, to)).clone();
                    values[from] = Some(own);
                }
            }
        });
        Ok(())
    }
}

impl Drop for Filling<'_> {
    fn drop(&mut self) {
        // The rollback can fail only if a trigger has rolled back already.
        let _ = self.rows.schema.connection.execute_batch("ROLLBACK");
    }
}
