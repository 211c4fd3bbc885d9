//! The options that weaken what a store promises.

use std::fs;
use std::io::Result;
use std::path::{Path, PathBuf};

use crate::stores::{cases, load, replace, save, text, write_synced};
use crate::support::{assert_has, report};

/// Never tears the file, but may lose the last change.
fn save_without_folder_sync(folder: &Path, bytes: &[u8]) -> Result<()> {
    write_synced(&folder.join("db.tmp"), bytes)?;
    fs::rename(folder.join("db.tmp"), folder.join("db"))
}

/// Makes a header in place, and refuses a torn one.
fn open_with_header(folder: &Path) -> Result<Option<u8>> {
    match fs::read(folder.join("header")) {
        Ok(header) => assert_eq!(header, b"v1"),
        Err(_) => write_synced(&folder.join("header"), b"v1")?,
    }
    load(folder)
}

cases! {
    a_store_may_promise_only_not_to_tear { options = (after = []), put = save_without_folder_sync };
    then_it_must_not_tear { options = (after = []), put = |folder, bytes| replace(folder, |new| fs::write(new, bytes)) } => ["Expected None or Some(0), but open gave Err("];
    a_kill_needs_no_sync { options = (crash = process), put = |folder, bytes| replace(folder, |new| fs::write(new, bytes)) };
    a_kill_still_tears { options = (crash = process), put = |folder, bytes| fs::write(folder.join("db"), bytes) } => ["The process was killed during this call"];
    creation_is_crashed { put = save, open = open_with_header } => ["Store::open(folder).unwrap();\nPower was lost during this call, after the creation of \"header\"."];
    creation_can_be_skipped { options = (skip_creation, crash = power), put = save, open = open_with_header };
}

macro_rules! buffered {
    ($flush:expr) => {
        struct Buffered(PathBuf, Option<u8>);

        #[hypo::durable(after = [flush])]
        #[settings(database = None, max_examples = 20, max_steps = 6, seed = 1)]
        impl Buffered {
            #[init]
            fn open(folder: &Path) -> Result<Self> {
                Ok(Self(folder.to_owned(), load(folder)?))
            }

            #[rule]
            fn put(&mut self, number: u8) {
                self.1 = Some(number);
            }

            #[rule]
            fn flush(&self) -> Result<()> {
                self.1.map_or(Ok(()), |number| $flush(&self.0, &text(number)))
            }

            #[contents]
            fn contents(&mut self) -> &Option<u8> {
                &self.1
            }
        }
    };
}

#[test]
fn work_since_the_last_flush_may_be_lost() {
    buffered!(save);
    buffered();
}

#[test]
fn work_before_it_may_not() {
    buffered!(save_without_folder_sync);
    assert_has(
        &report(buffered),
        &["    state.put(0);\n    state.flush().unwrap();\nPower was lost after this returned."],
    );
}
