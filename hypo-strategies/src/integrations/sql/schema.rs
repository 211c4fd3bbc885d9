//! Reads the tables, columns and foreign keys of a schema, and puts parents before children.

use std::path::Path;

use rusqlite::types::{FromSql, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Connection, OpenFlags, params};

use super::checks;
use super::row::{Value, quoted};
use super::values::Column;

pub(super) struct Schema {
    /// A database in memory with the schema. Examples change it only within a transaction.
    pub(super) connection: Connection,
    pub(super) tables: Vec<Table>,
    /// The positions of the tables, parents first.
    pub(super) order: Vec<usize>,
}

pub(super) struct Table {
    pub(super) name: String,
    /// Those that an `INSERT` gives.
    pub(super) columns: Vec<Column>,
    /// Every column's name, in the order of `SELECT *`.
    pub(super) stored: Vec<String>,
    pub(super) references: Vec<Reference>,
    /// Its `CREATE TABLE`.
    sql: String,
    /// The rows that the schema's own text inserted.
    pub(super) seeded: Vec<Vec<Value>>,
}

/// A foreign key.
pub(super) struct Reference {
    pub(super) parent: usize,
    /// Positions in the child's `columns`, each with one in the parent's `stored`.
    pub(super) pairs: Vec<(usize, usize)>,
    /// Whether the key may be null, so that a row needs no parent.
    pub(super) optional: bool,
    /// Whether SQLite checks it only at the commit.
    deferred: bool,
    /// Whether it breaks a cycle, so that its rows come before those of its parent.
    pub(super) forward: bool,
}

const OWN_TABLES: &str = "
    SELECT entry.name, entry.sql FROM sqlite_master AS entry
    JOIN pragma_table_list AS list ON list.name = entry.name AND list.schema = 'main'
    WHERE entry.type = 'table' AND list.type = 'table' AND entry.name NOT GLOB 'sqlite_*'
    ORDER BY entry.name";

/// A virtual table makes its shadow tables itself.
const DEFINITIONS: &str = "
    SELECT sql FROM sqlite_master WHERE sql NOT NULL AND name NOT GLOB 'sqlite_*'
    AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
    ORDER BY type <> 'table', type = 'trigger', rowid";

impl Schema {
    pub(super) fn from_sql(sql: &str) -> Result<Self, String> {
        Self::from_statements(&[checks::without_internal_tables(sql)])
    }

    pub(super) fn from_file(path: &Path) -> Result<Self, String> {
        let statements: Vec<String> =
            Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
                .and_then(|file| query(&file, DEFINITIONS, params![], |row| row.get(0)))
                .map_err(|error| {
                    let path = path.display();
                    format!("cannot read the schema of {path} ({error}); name an SQLite database")
                })?;
        Self::from_statements(&statements)
    }

    fn from_statements(statements: &[impl AsRef<str>]) -> Result<Self, String> {
        let refused = |error: rusqlite::Error| {
            // A syntax error quotes all the SQL from its statement on.
            format!("SQLite refuses the schema ({:.300}); correct its SQL", error.to_string())
        };
        let connection = Connection::open_in_memory().map_err(refused)?;
        for sql in statements {
            connection.execute_batch(sql.as_ref()).map_err(refused)?;
        }
        if !connection.is_autocommit() {
            connection.execute_batch("COMMIT").map_err(refused)?;
        }
        connection.execute_batch("PRAGMA foreign_keys = ON").map_err(refused)?;

        let read = |row: &rusqlite::Row| table(&connection, row.get(0)?, &row.get::<_, String>(1)?);
        let mut tables = query(&connection, OWN_TABLES, params![], read).map_err(refused)?;
        if tables.is_empty() {
            return Err("the schema has no table; give it a `CREATE TABLE`".into());
        }
        for child in 0..tables.len() {
            tables[child].references = references(&connection, &tables, &tables[child])?;
        }
        Ok(Self { order: parents_first(&mut tables)?, connection, tables })
    }
}

/// Runs one statement, and gives what `read` makes of each row of its result.
fn query<T>(
    connection: &Connection,
    sql: &str,
    parameters: &[&dyn ToSql],
    read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare(sql)?.query_map(parameters, read)?.collect()
}

/// Runs one statement, and gives every column of every row of its result.
pub(super) fn all_values(connection: &Connection, sql: &str) -> rusqlite::Result<Vec<Vec<Value>>> {
    let mut statement = connection.prepare(sql)?;
    let width = statement.column_count();
    let read = |row: &rusqlite::Row| (0..width).map(|at| Ok(row.get::<_, Cell>(at)?.0)).collect();
    statement.query_map(params![], read)?.collect()
}

/// Reads a [`Value`] without making rusqlite's trait a part of that type's public interface.
struct Cell(Value);

impl FromSql for Cell {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Ok(Self(match value {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(n) => Value::Integer(n),
            ValueRef::Real(x) => Value::Real(x),
            ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
            ValueRef::Blob(bytes) => Value::Blob(bytes.to_vec()),
        }))
    }
}

fn table(connection: &Connection, name: String, sql: &str) -> rusqlite::Result<Table> {
    let described: Vec<(String, String, bool, bool)> = query(
        connection,
        r#"SELECT name, type, NOT ("notnull" OR pk), hidden FROM pragma_table_xinfo(?1)"#,
        params![name],
        |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?)),
    )?;
    let stored: Vec<String> = described.iter().map(|(name, ..)| name.clone()).collect();
    let checks = checks::of_table(sql);
    let mut columns: Vec<Column> = described
        .into_iter()
        .filter(|&(.., generated)| !generated)
        .map(|(name, declared, nullable, _)| {
            Column::new(name, &declared, nullable, &checks, &stored)
        })
        .collect();
    if checks::has_keyword(sql, "autoincrement") {
        const KEY: &str = "SELECT name FROM pragma_table_info(?1) WHERE pk";
        let key: Vec<String> = query(connection, KEY, params![name], |row| row.get(0))?;
        columns.iter_mut().for_each(|column| column.counts_up = key.contains(&column.name));
    }
    let all = format!("SELECT * FROM {} NOT INDEXED", quoted(&name));
    let seeded = all_values(connection, &all)?;
    Ok(Table { name, columns, stored, references: Vec::new(), sql: sql.to_owned(), seeded })
}

fn references(
    connection: &Connection,
    tables: &[Table],
    child: &Table,
) -> Result<Vec<Reference>, String> {
    // A key that names no columns refers to the parent's primary key.
    const KEYS: &str = r#"
        SELECT seq = 0, "table", "from", coalesce(
            "to", (SELECT name FROM pragma_table_info(link."table") WHERE pk = link.seq + 1), '')
        FROM pragma_foreign_key_list(?1) AS link ORDER BY id DESC, seq"#;
    let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?));
    let links: Vec<(bool, String, String, String)> =
        query(connection, KEYS, params![child.name], read).map_err(|error| error.to_string())?;

    let mut references: Vec<Reference> = Vec::new();
    let mut deferred = checks::deferred_keys(&child.sql).into_iter();
    for (starts_key, parent_name, from, to) in links {
        let missing = || {
            format!(
                "the foreign key on `{}.{from}` refers to a table or key `{parent_name}({to})` \
                 that the schema lacks; add it",
                child.name
            )
        };
        let parent = tables.iter().position(|table| table.name.eq_ignore_ascii_case(&parent_name));
        let parent = parent.ok_or_else(missing)?;
        let to = tables[parent].stored.iter().position(|name| name.eq_ignore_ascii_case(&to));
        let to = to.ok_or_else(missing)?;
        if starts_key {
            let (pairs, deferred) = (Vec::new(), deferred.next() == Some(true));
            references.push(Reference { parent, pairs, optional: false, deferred, forward: false });
        }
        let from = child.columns.iter().position(|column| column.name.eq_ignore_ascii_case(&from));
        if let (Some(from), Some(reference)) = (from, references.last_mut()) {
            reference.pairs.push((from, to));
            reference.optional |= child.columns[from].nullable;
        }
    }
    Ok(references)
}

/// A cycle is broken at a key that may be null, or whose parent has rows from the start. Failing
/// that, it is broken at a deferred key, which is marked as `forward`.
fn parents_first(tables: &mut [Table]) -> Result<Vec<usize>, String> {
    let mut order = Vec::new();
    let mut left: Vec<usize> = (0..tables.len()).collect();
    while !left.is_empty() {
        let known = &*tables;
        let waits_for = |child: usize, lenient: bool| {
            let tables = known;
            let needed = move |key: &&Reference| {
                !(key.forward || lenient && (key.optional || !tables[key.parent].seeded.is_empty()))
            };
            let parents = tables[child].references.iter().filter(needed).map(|key| key.parent);
            parents.filter(|&parent| parent != child && left.contains(&parent)).collect::<Vec<_>>()
        };
        let in_cycle = |table: usize| {
            let (mut ancestors, mut next) = (Vec::new(), waits_for(table, false));
            while let Some(ancestor) = next.pop() {
                if !ancestors.contains(&ancestor) {
                    ancestors.push(ancestor);
                    next.extend(waits_for(ancestor, false));
                }
            }
            ancestors.contains(&table)
        };
        let ready =
            left.iter().position(|&table| waits_for(table, false).is_empty()).or_else(|| {
                left.iter().position(|&table| waits_for(table, true).is_empty() && in_cycle(table))
            });
        let Some(ready) = ready else {
            let cycle = Vec::from_iter(left.iter().copied().filter(|&table| in_cycle(table)));
            let deferred = cycle.iter().find_map(|&child| {
                let parents = waits_for(child, true);
                let breaks =
                    |key: &Reference| key.deferred && !key.forward && parents.contains(&key.parent);
                Some((child, tables[child].references.iter().position(breaks)?))
            });
            let Some((child, key)) = deferred else {
                let names: Vec<_> = cycle.iter().map(|&table| &tables[table].name).collect();
                return Err(format!(
                    "the foreign keys of {names:?} form a cycle, so no row can come first; let one \
                     of those keys be null, or make it `DEFERRABLE INITIALLY DEFERRED`"
                ));
            };
            tables[child].references[key].forward = true;
            continue;
        };
        order.push(left.remove(ready));
    }
    Ok(order)
}
