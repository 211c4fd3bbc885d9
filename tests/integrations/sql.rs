use hypo::prelude::*;
use hypo::st::sql::{Row, Value, rows, rows_for_database};
use rusqlite::Connection;

use crate::GOLDEN;
use crate::support::*;

const SHOP: &str = r#"
    CREATE TABLE items (
        tenant INT NOT NULL, basket INT NOT NULL, product TEXT NOT NULL REFERENCES products (code),
        amount INT NOT NULL CHECK (amount BETWEEN 1 AND 99),
        PRIMARY KEY (tenant, basket, product),
        FOREIGN KEY (tenant, basket) REFERENCES baskets
    ) WITHOUT ROWID;
    CREATE TABLE baskets (
        tenant INT NOT NULL REFERENCES tenants, number INT, opened DATE NOT NULL, closed DATETIME,
        state TEXT NOT NULL CHECK (state IN ('open', 'paid', 'it''s void')),
        PRIMARY KEY (tenant, number)
    );
    CREATE TABLE products (
        code VARCHAR(8) PRIMARY KEY CHECK (length(code) > 2), price REAL NOT NULL CHECK (price > 0),
        doubled AS (price * 2), photo BLOB, weight NUMERIC, "odd ""name", sold BOOLEAN, at TIME
    );
    CREATE TABLE tenants (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE COLLATE NOCASE) STRICT;
    CREATE UNIQUE INDEX one_open ON baskets (tenant) WHERE state = 'open';
    CREATE VIEW totals AS SELECT sum(amount) FROM items;
"#;

/// Inserts the rows into a new database that enforces foreign keys.
fn load(schema: &str, rows: &[Row]) -> Connection {
    let database = Connection::open_in_memory().unwrap();
    database.execute_batch(schema).unwrap();
    database.execute_batch("PRAGMA foreign_keys = ON").unwrap();
    for row in rows {
        assert_eq!(database.execute(&row.to_sql(), []), Ok(1), "{row:?}");
    }
    database
}

fn count(rows: &[Row], table: &str) -> usize {
    rows.iter().filter(|row| row.table() == table).count()
}

/// Asserts that all rows load, and that each of `tables` gets some.
#[track_caller]
fn fills(schema: &str, tables: &[&str]) {
    let mut all = Vec::new();
    let outcome = hypo::check(&seeded(0).max_examples(60), rows(schema), |rows| {
        load(schema, &rows);
        all.extend(rows);
    });
    outcome.unwrap();
    for table in tables {
        assert!(count(&all, table) > 5, "{table} got {} rows", count(&all, table));
    }
}

#[test]
fn a_real_schema_is_filled_parents_first() {
    fills(SHOP, &["items", "baskets", "products", "tenants"]);
}

#[test]
fn awkward_schemas() {
    fills("CREATE TABLE t (id INTEGER PRIMARY KEY, boss INT NOT NULL REFERENCES t)", &["t"]);
    fills("\u{feff}CREATE TABLE t (a INT, b INT, -- check\r\n CHECK (a < b));\r\n", &["t"]);
    fills("CREATE TABLE t (a BOOL NOT NULL UNIQUE ON CONFLICT IGNORE)", &["t"]);
    fills(r#"CREATE TABLE "x""; DROP" ("'" TEXT CHECK ("'" <> ''))"#, &["x\"; DROP"]);
    fills(
        "CREATE TABLE a (id INT PRIMARY KEY, b INT NOT NULL REFERENCES b);
         CREATE TABLE b (id INT PRIMARY KEY, a INT REFERENCES A (ID))",
        &["a", "b"],
    );
    fills(
        "CREATE TABLE t (n INT NOT NULL);
         CREATE TRIGGER odd BEFORE INSERT ON t WHEN new.n % 2 BEGIN SELECT RAISE(ABORT, 'odd'); END",
        &["t"],
    );
}

#[test]
fn seeded_rows_serve_as_parents() {
    let schema = "CREATE TABLE kinds (name TEXT PRIMARY KEY); INSERT INTO kinds VALUES ('cat');
                  CREATE TABLE pets (kind TEXT NOT NULL REFERENCES kinds)";
    let pets = rows(schema).table_size("kinds", 0).table_size("pets", 1..);
    always(pets, |rows| rows.iter().all(|row| row["kind"] == "cat".into()));
}

#[test]
fn text_and_blobs_arrive_unchanged() {
    let schema = "CREATE TABLE t (text TEXT NOT NULL, blob BLOB NOT NULL)";
    always(rows(schema).size(1), |rows| {
        let read = |row: &rusqlite::Row<'_>| <(String, Vec<u8>)>::try_from(row);
        let (text, blob) = load(schema, rows).query_row("SELECT * FROM t", [], read).unwrap();
        rows[0]["text"] == text.into() && rows[0]["blob"] == blob.into()
    });
    sometimes(rows(schema).size(1), |rows| rows[0].to_sql().contains("CAST"));
}

#[test]
fn sizes_hold() {
    let shop = rows(SHOP).size(..3).table_size("baskets", 2);
    let outcome = hypo::check(&seeded(0).max_examples(40), shop, |rows| {
        assert_eq!(count(&rows, "baskets"), 2);
        assert!(count(&rows, "products") < 3);
    });
    outcome.unwrap();
}

#[test]
fn rows_shrink() {
    assert_eq!(simplest(rows(SHOP)), []);
    let schema = "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT);
                  CREATE TABLE posts (author INT NOT NULL REFERENCES users, stars INT NOT NULL)";
    let found = minimal(rows(schema), |rows| count(rows, "posts") > 1);
    assert_eq!(
        format!("{found:?}"),
        "[users { id: Integer(0), name: Null }, posts { author: Integer(0), stars: Integer(0) }, \
         posts { author: Integer(0), stars: Integer(0) }]"
    );
}

#[test]
fn a_check_that_is_never_met_is_named_and_can_be_helped() {
    let schema =
        "CREATE TABLE t (code TEXT NOT NULL CONSTRAINT shape CHECK (hex(code) = '51575A21'))";
    refused(|| rows(schema), "CHECK constraint failed: shape");
    refused(|| rows("CREATE TABLE t (n INT NOT NULL CHECK (n > 5 AND n < 3))"), "n > 5 AND n < 3");
    let helped = rows(schema).column("t", "code", st::just("QWZ!")).size(1);
    assert_eq!(simplest(helped)[0]["code"], Value::Text("QWZ!".into()));
}

#[test]
fn mistakes_are_named() {
    refused(|| rows("CREATE TABEL t (a)"), "syntax error");
    refused(|| rows(""), "no table");
    refused(|| rows("CREATE TABLE t (a REFERENCES gone (id))"), "gone(id)");
    refused(|| rows(SHOP).table_size("item", 1), "no table `item`");
    refused(|| rows(SHOP).column("items", "amonut", 1..9), "no column `amonut`");
    refused(|| rows(SHOP).size(1).table_size("tenants", 0), "whose size is 0");
    refused(|| rows_for_database("no/such.db"), "no/such.db");
    refused(|| rows_for_database("Cargo.toml"), "not a database");
    let cycle = "CREATE TABLE a (id PRIMARY KEY REFERENCES b); CREATE TABLE b (id PRIMARY KEY REFERENCES a)";
    refused(|| rows(cycle), "form a cycle");
}

#[test]
fn a_database_file_gives_its_schema_and_is_left_alone() {
    let name = format!("shop-{}.db", std::process::id());
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    Connection::open(&path).unwrap().execute_batch(SHOP).unwrap();
    let before = std::fs::read(&path).unwrap();
    sometimes(rows_for_database(&path), |rows| {
        load(SHOP, rows);
        count(rows, "items") > 0
    });
    assert_eq!(std::fs::read(&path).unwrap(), before);
    std::fs::remove_file(path).unwrap();
}

#[test]
fn golden() {
    GOLDEN.check("sql", rows(SHOP).size(1..3));
    let staff = "CREATE TABLE staff (id INTEGER PRIMARY KEY, boss INT REFERENCES staff)";
    GOLDEN.check("sql self-reference", rows(staff));
}

#[test]
fn a_trigger_settles_its_own_conflicts() {
    for verb in ["INSERT OR REPLACE", "INSERT OR IGNORE"] {
        let schema = format!(
            "CREATE TABLE events (n INT NOT NULL);
             CREATE TABLE latest (id INTEGER PRIMARY KEY, n INT);
             INSERT INTO latest VALUES (1, 0);
             CREATE TRIGGER note AFTER INSERT ON events
             BEGIN {verb} INTO latest VALUES (1, new.n); END;"
        );
        let three = rows(&schema).size(0).table_size("events", 3);
        let outcome = hypo::check(&seeded(0), three, |rows| {
            load(&schema, &rows);
            assert_eq!(count(&rows, "events"), 3);
        });
        outcome.unwrap();
    }
}

#[test]
fn an_autoincrement_key_leaves_room_but_a_stored_one_stays() {
    let key = |row: &Row| if let Value::Integer(id) = row["id"] { id } else { panic!("{row:?}") };
    let counting = "CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT)";
    let outcome = hypo::check(&seeded(0).max_examples(300), rows(counting), |rows| {
        load(counting, &rows).execute("INSERT INTO t DEFAULT VALUES", []).unwrap();
    });
    outcome.unwrap();

    // The same choices as those of a key that may be the greatest.
    let plain = rows("CREATE TABLE t (id INTEGER PRIMARY KEY)").size(1);
    let (counting, mut keys) = (rows(counting).size(1), Vec::new());
    for seed in 0..200 {
        let choices = hypo_core::choices_of(&mut |data| _ = plain.generate(data), &[], Some(seed));
        let tokens: Vec<_> = choices.into_iter().map(hypo_core::choice::Token::Choice).collect();
        hypo_core::choices_of(
            &mut |data| keys.push(key(&counting.generate(data)[0])),
            &tokens,
            None,
        );
    }
    assert!(keys.contains(&i64::MAX));
}

#[test]
fn what_the_shell_prints_for_autoincrement_is_a_schema() {
    let table = "CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT);";
    let internal =
        "CREATE TABLE sqlite_sequence(name,seq);\nCREATE TABLE sqlite_stat1(tbl,idx,stat);";
    sometimes(rows(format!("{table}\n{internal}\n")), |rows| {
        load(table, rows);
        count(rows, "notes") > 1
    });
}

#[test]
fn a_cycle_of_deferred_keys_loads_in_one_transaction() {
    let later = "DEFERRABLE INITIALLY DEFERRED";
    for schema in [
        format!(
            "CREATE TABLE a (id INTEGER PRIMARY KEY, b INT NOT NULL REFERENCES b {later});
             CREATE TABLE b (id INTEGER PRIMARY KEY, a INT NOT NULL UNIQUE REFERENCES a {later});"
        ),
        format!(
            "CREATE TABLE a (id INTEGER PRIMARY KEY, b TEXT NOT NULL REFERENCES b);
             CREATE TABLE b (id TEXT PRIMARY KEY, c INT NOT NULL, FOREIGN KEY (c) REFERENCES \"c\" {later});
             CREATE TABLE c (id INTEGER PRIMARY KEY, a INT NOT NULL REFERENCES a);"
        ),
        format!(
            "CREATE TABLE a (id INT PRIMARY KEY REFERENCES b {later});
             CREATE TABLE b (id INT PRIMARY KEY REFERENCES a {later});"
        ),
    ] {
        let mut most = 0;
        let outcome = hypo::check(&seeded(0).max_examples(60), rows(&schema), |rows| {
            load(&format!("{schema} PRAGMA foreign_keys = ON; BEGIN;"), &rows).execute_batch("COMMIT").unwrap();
            assert!(count(&rows, "a").max(count(&rows, "b")) <= 16);
            most = most.max(count(&rows, "a").min(count(&rows, "b")));
        });
        assert!(outcome.is_ok() && most > 2, "{schema}: {most}");
    }
}
