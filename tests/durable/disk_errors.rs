//! A write, a sync or a rename that hypo makes fail.

use std::fs::{self, File};
use std::io::Write;
use std::process::abort;

use crate::stores::{cases, load, replace, save, sync, write_synced};

cases! {
    an_error_may_be_returned { put = save };
    an_error_may_cause_a_panic { put = |folder, bytes| save(folder, bytes).map_err(|error| panic!("{error}")) };
    an_error_may_cause_an_abort { put = |folder, bytes| save(folder, bytes).map_err(|_| abort()) };
    an_error_may_be_retried { put = |folder, bytes| save(folder, bytes).or_else(|_| save(folder, bytes)) };
    an_ignored_write {
        put = |folder, bytes| replace(folder, |new| {
            let mut file = File::create(new)?;
            let _ = file.write_all(bytes);
            file.sync_all()
        })
    } => [
        "    state.put(0).unwrap();\nIn this call, the write of 5 bytes to \"db.tmp\" failed because the disk was full, yet the call returned as usual.\n",
    ];
    an_ignored_sync {
        put = |folder, bytes| replace(folder, |new| fs::write(new, bytes).map(|()| _ = sync(new)))
    } => ["the sync of \"db.tmp\" failed with an I/O error", "Not yet on disk: the 5 bytes", "must report the error"];
    an_ignored_rename_behind_aborts {
        put = |folder, bytes| {
            write_synced(&folder.join("db.tmp"), bytes).unwrap_or_else(|_| abort());
            let _ = fs::rename(folder.join("db.tmp"), folder.join("db"));
            sync(folder).map_err(|_| abort())
        }
    } => ["the rename of \"db.tmp\" to \"db\" failed", "Expected Some(0), but contents gave None"];
    a_cleanup_that_removes_the_old_file {
        put = |folder, bytes| save(folder, bytes).inspect_err(|_| _ = fs::remove_file(folder.join("db")))
    } => ["    state.put(0).unwrap();\n    state.put(0).unwrap();\nIn this call, ", "and the call gave an `Err`"];
    the_same_cleanup_before_an_abort {
        put = |folder, bytes| save(folder, bytes).map_err(|_| {
            let _ = fs::remove_file(folder.join("db"));
            abort()
        })
    } => ["    state.put(0).unwrap();\n    state.put(0).unwrap();\nIn this call, ", "and the process ended."];
    a_short_write_that_is_taken_for_whole {
        options = (crash = process),
        put = |folder, bytes| {
            let mut file = File::create(folder.join("padding.tmp"))?;
            _ = file.write(&[1; 5000])?;
            fs::rename(folder.join("padding.tmp"), folder.join("padding"))?;
            save(folder, bytes)
        },
        open = |folder| {
            assert!(fs::read(folder.join("padding")).map_or(true, |padding| padding.len() == 5000));
            load(folder)
        }
    } => ["stopped at the end of a page because the disk was full"];
}
