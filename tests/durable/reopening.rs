//! What can go wrong while a store is opened again.

use std::fs;
use std::time::Duration;

use crate::stores::{cases, load, replace, save, write_synced};

cases! {
    a_panic {
        put = save,
        open = |folder| {
            assert!(!folder.join("db.tmp").exists(), "a leftover");
            load(folder)
        }
    } => ["after the creation of \"db.tmp\".", "but open panicked at tests/durable/reopening.rs:", "a leftover"];
    a_crash {
        put = save,
        open = |folder| if folder.join("db.tmp").exists() { std::process::abort() } else { load(folder) }
    } => ["Falsifying example: store", "    state.put(0).unwrap();\nPower was lost during this call", "but reopening the store crashed: abort", "left them are in"];
    a_crash_is_simplified_to_the_least_loss {
        put = |folder, bytes| {
            fs::write(folder.join("unread"), bytes)?;
            replace(folder, |new| fs::write(new, bytes))
        },
        open = |folder| load(folder).map_err(|_| std::process::abort())
    } => [
        "Power was lost after this returned.\nNot yet on disk: the 5 bytes written to \"db.tmp\", now \"db\". It was never synced.\nA sync of \"db.tmp\"",
        "but reopening the store crashed: abort",
    ];
    a_hang {
        settings = (timeout = Duration::from_secs(2), max_shrink_time = Duration::from_secs(1), report_multiple_bugs = false),
        put = save,
        open = |folder| {
            while folder.join("db.tmp").exists() {
                std::thread::sleep(Duration::from_millis(10));
            }
            load(folder)
        }
    } => ["Power was lost during this call", "but reopening the store timed out"];
    a_crash_on_one_image_and_an_error_on_another {
        put = save,
        open = |folder| match fs::read(folder.join("db.tmp")) {
            Ok(bytes) if bytes.is_empty() => std::process::abort(),
            Ok(_) => Err(std::io::Error::other("a leftover")),
            Err(_) => load(folder),
        }
    } => ["Falsifying example: store", "    state.put(0).unwrap();\nPower was lost"];
    a_recovery_that_is_not_safe_itself {
        put = save,
        open = |folder| {
            if fs::remove_file(folder.join("db.tmp")).is_ok() && let Ok(bytes) = fs::read(folder.join("db")) {
                write_synced(&folder.join("db"), &bytes)?;
            }
            load(folder)
        }
    } => ["Power was lost again while open ran, after the truncation of \"db\" to 0 bytes."];
    one_point_among_many {
        put = |folder, bytes| {
            (0..60_u8).try_for_each(|count| std::io::Write::write_all(&mut fs::File::options().create(true).append(true).open(folder.join("count"))?, &[count]))?;
            fs::remove_file(folder.join("count"))?;
            save(folder, bytes)
        },
        open = |folder| {
            assert_ne!(fs::read(folder.join("count")).unwrap_or_default().len(), 41);
            load(folder)
        }
    } => ["    state.put(0).unwrap();\nPower was lost during this call, after the write of 1 byte to \"count\"."];
}
