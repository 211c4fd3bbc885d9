//! Tests a data layer against a real database, with rows that fit its schema.
//!
//! `cargo test --example data_layer --features sql -- --nocapture`

fn main() {
    println!("This example is a set of tests: cargo test --example data_layer --features sql");
}

#[cfg(test)]
mod tests {
    use hypo::prelude::*;
    use hypo::st::sql::Row;
    use rusqlite::{Connection, Result};

    const SCHEMA: &str = "
        CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE);
        CREATE TABLE orders (
            id INTEGER PRIMARY KEY,
            customer INTEGER NOT NULL REFERENCES customers,
            cents INTEGER NOT NULL CHECK (cents BETWEEN 1 AND 1000000)
        );";

    /// What each customer has spent. The bug: a plain join drops those who have bought nothing.
    fn spending(database: &Connection) -> Result<Vec<i64>> {
        let query = "SELECT sum(cents) FROM customers JOIN orders ON customer = customers.id
                     GROUP BY customers.id";
        database.prepare(query)?.query_map([], |row| row.get(0))?.collect()
    }

    fn load(rows: &[Row]) -> Result<Connection> {
        let database = Connection::open_in_memory()?;
        database.execute_batch(SCHEMA)?;
        rows.iter().try_for_each(|row| database.execute_batch(&row.to_sql()))?;
        Ok(database)
    }

    #[given(st::sql::rows(SCHEMA))]
    fn no_money_is_lost(rows: Vec<Row>) -> Result<()> {
        let database = load(&rows)?;
        let total = "SELECT ifnull(sum(cents), 0) FROM orders";
        let total: i64 = database.query_row(total, [], |row| row.get(0))?;
        assert_eq!(spending(&database)?.iter().sum::<i64>(), total);
        Ok(())
    }

    /// It shrinks to one customer with no order.
    #[given(st::sql::rows(SCHEMA))]
    #[should_panic(expected = "left: 0\n right: 1")]
    fn every_customer_is_listed(rows: Vec<Row>) {
        let customers = rows.iter().filter(|row| row.table() == "customers").count();
        assert_eq!(spending(&load(&rows).unwrap()).unwrap().len(), customers);
    }
}
