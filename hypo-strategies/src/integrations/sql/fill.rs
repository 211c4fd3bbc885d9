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
    /// For each table, the rows that forward keys refer to. Only the columns of a key are filled.
    owed: Vec<Vec<Cells>>,
    sizes: Vec<Size>,
}

/// A row that is being drawn: one entry for each of its table's `columns`.
type Cells = Vec<Option<Value>>;

/// The rows of every table.
pub(super) fn tables(rows: &Rows, data: &mut Data) -> Vec<Row> {
    let mut filling = Filling::begin(rows);
    let (mut kept, mut has_forward_keys) = (Vec::new(), false);
    for &table in &rows.schema.order {
        let Size { mut min, mut max } = filling.sizes[table];
        min = min.max(filling.is_needed(table).into());
        for cells in std::mem::take(&mut filling.owed[table]) {
            let row = |data: &mut Data| filling.try_row(data, table, Some(&cells)).ok();
            kept.push(draw::attempt(data, rows.site, row));
            (min, max, has_forward_keys) = (min.saturating_sub(1), max.saturating_sub(1), true);
        }
        let size = if filling.lacks_parent(table) {
            Size::exactly(0)
        } else {
            Size { min, max: max.max(min) }
        };
        let mut list = List::begin(data, size);
        while list.more(data) {
            match filling.try_row(data, table, None) {
                Ok(row) => kept.push(row),
                Err(_) => list.discard(data, rows.site),
            }
        }
    }
    if has_forward_keys {
        let broken = schema::all_values(&rows.schema.connection, "PRAGMA foreign_key_check");
        hypo_core::assume(broken.is_ok_and(|rows| rows.is_empty()));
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
                let outcome = filling.try_row(data, table, None);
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
        Self { rows, stored, owed: vec![Vec::new(); rows.plans.len()], sizes: sizes(rows) }
    }

    fn lacks_parent(&self, table: usize) -> bool {
        self.rows.schema.tables[table].references.iter().any(|key| match key.forward {
            true => self.sizes[key.parent].max == 0,
            false => !key.optional && key.parent != table && self.stored[key.parent].is_empty(),
        })
    }

    /// Whether `table` must get a row, because an owed row needs it as a parent or an ancestor.
    fn is_needed(&self, table: usize) -> bool {
        let schema = &self.rows.schema;
        let mut later = schema.order.iter().skip_while(|&&other| other != table).skip(1);
        self.stored[table].is_empty()
            && later.any(|&child| {
                let mut keys = schema.tables[child].references.iter();
                keys.any(|key| key.parent == table && !key.optional)
                    && (!self.owed[child].is_empty() || self.is_needed(child))
            })
    }

    /// Draws a row and inserts it, or tells why it does not fit. An `owed` row has its key already.
    fn try_row(
        &mut self,
        data: &mut Data,
        index: usize,
        owed: Option<&Cells>,
    ) -> Result<Row, String> {
        let table = &self.rows.schema.tables[index];
        let mut values = owed.cloned().unwrap_or_else(|| vec![None; table.columns.len()]);
        let in_key = |column: usize| {
            table.references.iter().any(|key| key.pairs.iter().any(|&(from, _)| from == column))
        };
        for (column, value) in values.iter_mut().enumerate() {
            if !in_key(column) || self.rows.plans[index].values[column].is_some() {
                value.get_or_insert_with(|| self.value(data, index, column));
            }
        }
        for key in table.references.iter().filter(|key| !key.forward) {
            self.link(data, index, key, &mut values, owed.is_some())?;
        }
        let mut debts = Vec::new();
        for key in table.references.iter().filter(|key| key.forward) {
            debts.push((key.parent, self.link_forward(data, key, &mut values)?));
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
        for (parent, cells) in debts {
            if !self.owed[parent].contains(&cells) {
                self.owed[parent].push(cells);
            }
        }
        Ok(row)
    }

    /// Fills the columns of a forward key, and gives the parent row that is then owed.
    fn link_forward(
        &self,
        data: &mut Data,
        key: &Reference,
        values: &mut [Option<Value>],
    ) -> Result<Cells, String> {
        let (parent, owed) = (&self.rows.schema.tables[key.parent], &self.owed[key.parent]);
        let is_full = owed.len() >= self.sizes[key.parent].max;
        let weights = [u32::from(!owed.is_empty()), u32::from(!is_full)];
        let branches =
            Branches { label: "forward key", count: 2, weights: Some(&weights), exit: 0 };
        let mut cells = draw::branch(data, &branches, |data, branch| match branch {
            0 => owed[draw::index(data, owed.len())].clone(),
            _ => vec![None; parent.columns.len()],
        });
        for &(from, to) in &key.pairs {
            let to = parent.columns.iter().position(|column| column.name == parent.stored[to]);
            let to = to.ok_or("a deferred foreign key refers to a generated column")?;
            let value = (values[from].take().or_else(|| cells[to].take()))
                .unwrap_or_else(|| self.value(data, key.parent, to));
            (values[from], cells[to]) = (Some(value.clone()), Some(value));
        }
        if is_full && !owed.contains(&cells) {
            return Err(format!("FOREIGN KEY constraint failed: {} is full", parent.name));
        }
        Ok(cells)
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

    /// Fills the columns of `key` from a parent that agrees with those already filled. A row
    /// that `is_owed` cannot be dropped, so it prefers a parent with no child, as `UNIQUE` may ask.
    fn link(
        &self,
        data: &mut Data,
        table: usize,
        key: &Reference,
        values: &mut [Option<Value>],
        is_owed: bool,
    ) -> Result<(), String> {
        let child = &self.rows.schema.tables[table];
        if key.pairs.iter().any(|&(from, _)| values[from] == Some(Value::Null)) {
            return Ok(());
        }
        let mut parents: Vec<&Vec<Value>> = (self.stored[key.parent].iter())
            .filter(|parent| {
                key.pairs.iter().all(|&(from, to)| {
                    parent[to] != Value::Null
                        && values[from].as_ref().is_none_or(|v| *v == parent[to])
                })
            })
            .collect();
        let is_childless = |parent: &&Vec<Value>| {
            !self.stored[table].iter().any(|row| {
                key.pairs.iter().all(|&(from, to)| {
                    let own =
                        child.stored.iter().position(|name| *name == child.columns[from].name);
                    own.is_some_and(|own| row[own] == parent[to])
                })
            })
        };
        if is_owed && parents.iter().any(is_childless) {
            parents.retain(is_childless);
        }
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
