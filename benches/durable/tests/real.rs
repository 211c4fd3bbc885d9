//! Published stores, unmodified. A comment gives the calls of the shortest program that fails, or
//! `none` for a store that must pass.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Map = BTreeMap<u8, Vec<u8>>;

// Pickle: calls = 0
struct Pickle(pickledb::PickleDb);

#[hypo::durable]
impl Pickle {
    #[init]
    fn open(folder: &Path) -> Result<Self> {
        use pickledb::{PickleDb, PickleDbDumpPolicy::AutoDump};
        let path = folder.join("db");
        Ok(Self(if path.exists() { PickleDb::load_json(path, AutoDump)? } else { PickleDb::new_json(path, AutoDump) }))
    }

    #[rule]
    fn put(&mut self, key: u8, value: Vec<u8>) -> Result {
        Ok(self.0.set(&key.to_string(), &value)?)
    }

    #[contents]
    fn contents(&self) -> BTreeMap<String, Option<Vec<u8>>> {
        self.0.get_all().into_iter().map(|key| (key.clone(), self.0.get(&key))).collect()
    }
}

// Queue: calls = 0
struct Queue(queue_file::QueueFile);

#[hypo::durable]
impl Queue {
    #[init]
    fn open(folder: &Path) -> Result<Self> {
        Ok(Self(queue_file::QueueFile::open(folder.join("queue"))?))
    }

    #[rule]
    fn add(&mut self, item: Vec<u8>) -> Result {
        Ok(self.0.add(&item)?)
    }

    #[rule]
    fn remove(&mut self) -> Result {
        Ok(self.0.remove()?)
    }

    #[contents]
    fn contents(&mut self) -> Vec<Box<[u8]>> {
        self.0.iter().collect()
    }
}

// Wal: calls = 1
struct Wal(simple_wal::LogFile);

#[hypo::durable(after = [])]
impl Wal {
    #[init]
    fn open(folder: &Path) -> Result<Self> {
        Ok(Self(simple_wal::LogFile::open(folder.join("log"))?))
    }

    #[rule]
    fn write(&mut self, mut entry: Vec<u8>) -> Result {
        Ok(self.0.write(&mut entry)?)
    }

    #[contents]
    fn contents(&mut self) -> Result<Vec<Vec<u8>>> {
        Ok(self.0.iter(..)?.collect::<std::result::Result<_, _>>()?)
    }
}

// Sled: calls = 0
struct Sled(sled::Db);

#[hypo::durable(after = [put], skip_creation)]
impl Sled {
    #[init]
    fn open(folder: &Path) -> Result<Self> {
        Ok(Self(sled::Config::new().path(folder).flush_every_ms(None).open()?))
    }

    #[rule]
    fn put(&mut self, key: u8, value: Vec<u8>) -> Result {
        self.0.insert([key], value)?;
        Ok(self.0.flush().map(drop)?)
    }

    #[contents]
    fn contents(&self) -> Result<Map> {
        self.0.iter().map(|entry| Ok(entry.map(|(key, value)| (key[0], value.to_vec()))?)).collect()
    }
}

// CorrectAtomicWrites: calls = none
struct CorrectAtomicWrites(PathBuf);

#[hypo::durable]
impl CorrectAtomicWrites {
    #[init]
    fn open(folder: &Path) -> Self {
        Self(folder.join("settings"))
    }

    #[rule]
    fn save(&self, bytes: Vec<u8>) -> Result {
        Ok(atomicwrites::AtomicFile::new(&self.0, atomicwrites::AllowOverwrite).write(|file| file.write_all(&bytes))?)
    }

    #[contents]
    fn contents(&self) -> Option<Vec<u8>> {
        std::fs::read(&self.0).ok()
    }
}

macro_rules! redb {
    ($($name:ident: calls = $calls:tt, $crate_name:ident $(as $reads:ident)?, ($($option:tt)*);)*) => {$(
        struct $name($crate_name::Database);

        #[hypo::durable($($option)*)]
        impl $name {
            const TABLE: $crate_name::TableDefinition<'static, u8, &'static [u8]> = $crate_name::TableDefinition::new("table");

            #[init]
            fn open(folder: &Path) -> Result<Self> {
                Ok(Self($crate_name::Database::create(folder.join("db"))?))
            }

            #[rule]
            fn put(&mut self, key: u8, value: Vec<u8>) -> Result {
                let transaction = self.0.begin_write()?;
                transaction.open_table(Self::TABLE)?.insert(key, &value[..])?;
                Ok(transaction.commit()?)
            }

            #[rule]
            fn remove(&mut self, key: u8) -> Result {
                let transaction = self.0.begin_write()?;
                transaction.open_table(Self::TABLE)?.remove(key)?;
                Ok(transaction.commit()?)
            }

            #[contents]
            fn contents(&self) -> Result<Map> {
                use $crate_name::{ReadableTable, TableError $(, $reads)?};
                let table = match self.0.begin_read()?.open_table(Self::TABLE) {
                    Err(TableError::TableDoesNotExist(_)) => return Ok(Map::new()),
                    table => table?,
                };
                table.iter()?.map(|entry| Ok(entry.map(|(key, value)| (key.value(), value.value().to_vec()))?)).collect()
            }
        }
    )*};
}

redb! {
    RedbCreation: calls = 0, redb, ();
    // Killed after it grows the file in closing, and again in the repair, it panics in the next opening.
    RedbRecovery: calls = 0, redb, (skip_creation);
    CorrectRedb: calls = none, redb3 as ReadableDatabase, (skip_creation);
}

macro_rules! sqlite {
    ($($name:ident: calls = $calls:tt, $journal:ident, $synchronous:ident, ($($option:tt)*);)*) => {$(
        struct $name(rusqlite::Connection);

        #[hypo::durable($($option)*)]
        impl $name {
            #[init]
            fn open(folder: &Path) -> Result<Self> {
                let connection = rusqlite::Connection::open(folder.join("db"))?;
                connection.pragma_update(None, "synchronous", stringify!($synchronous))?;
                connection.pragma_update(None, "journal_mode", stringify!($journal))?;
                connection.execute_batch("CREATE TABLE IF NOT EXISTS map (key INTEGER PRIMARY KEY, value BLOB)")?;
                Ok(Self(connection))
            }

            #[rule]
            fn put(&mut self, key: u8, value: Vec<u8>) -> Result {
                Ok(self.0.execute("REPLACE INTO map VALUES (?, ?)", (key, value)).map(drop)?)
            }

            #[rule]
            fn remove(&mut self, key: u8) -> Result {
                Ok(self.0.execute("DELETE FROM map WHERE key = ?", [key]).map(drop)?)
            }

            #[contents]
            fn contents(&self) -> Result<Map> {
                let mut query = self.0.prepare("SELECT key, value FROM map")?;
                let rows = query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
                Ok(rows.collect::<rusqlite::Result<_>>()?)
            }
        }
    )*};
}

// The settings that fail are those that SQLite's manual calls unsafe, so they are not bugs.
sqlite! {
    CorrectSqliteWalFull: calls = none, WAL, FULL, ();
    CorrectSqliteDeleteExtra: calls = none, DELETE, EXTRA, ();
    CorrectSqliteWalNormal: calls = none, WAL, NORMAL, (after = []);
    CorrectSqliteOffKilled: calls = none, DELETE, OFF, (crash = process);
    UnsafeSqliteWalNormal: calls = 1, WAL, NORMAL, ();
    UnsafeSqliteDeleteFull: calls = 1, DELETE, FULL, ();
    UnsafeSqliteOff: calls = 0, DELETE, OFF, (after = []);
}
