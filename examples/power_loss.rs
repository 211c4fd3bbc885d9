//! Finds what a small key-value store loses in a crash.
//!
//! `cargo test --example power_loss --features durable -- --nocapture`

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Result, Write};
use std::path::{Path, PathBuf};

/// Keeps a map in one JSON file, which it replaces on each change.
pub struct Db {
    folder: PathBuf,
    map: BTreeMap<u8, String>,
    syncs_file: bool,
}

impl Db {
    /// Reads the file in `folder`, if there is one.
    pub fn open(folder: &Path, syncs_file: bool) -> Result<Self> {
        let path = folder.join("db");
        let map =
            if path.exists() { serde_json::from_slice(&fs::read(path)?)? } else { BTreeMap::new() };
        Ok(Self { folder: folder.to_owned(), map, syncs_file })
    }

    /// Promises that the value is on disk when it returns.
    pub fn put(&mut self, key: u8, value: String) -> Result<()> {
        self.map.insert(key, value);
        let mut file = File::create(self.folder.join("db.tmp"))?;
        file.write_all(&serde_json::to_vec(&self.map)?)?;
        // Without this, the rename can reach the disk before the bytes do.
        if self.syncs_file {
            file.sync_all()?;
        }
        fs::rename(self.folder.join("db.tmp"), self.folder.join("db"))?;
        File::open(&self.folder)?.sync_all()
    }
}

fn main() {}

#[cfg(test)]
mod tests {
    use super::*;

    struct Hasty(Db);

    #[hypo::durable]
    #[should_panic(expected = "It was never synced.")]
    impl Hasty {
        #[init]
        fn open(folder: &Path) -> Result<Self> {
            Db::open(folder, false).map(Self)
        }

        #[rule]
        fn put(&mut self, key: u8, value: String) -> Result<()> {
            self.0.put(key, value)
        }

        #[contents]
        fn contents(&self) -> BTreeMap<u8, String> {
            self.0.map.clone()
        }
    }

    struct Careful(Db);

    #[hypo::durable]
    #[settings(max_examples = 20)]
    impl Careful {
        #[init]
        fn open(folder: &Path) -> Result<Self> {
            Db::open(folder, true).map(Self)
        }

        #[rule]
        fn put(&mut self, key: u8, value: String) -> Result<()> {
            self.0.put(key, value)
        }

        #[contents]
        fn contents(&self) -> BTreeMap<u8, String> {
            self.0.map.clone()
        }
    }
}
