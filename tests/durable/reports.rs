//! What a report says, and what is left on disk afterwards.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::stores::{cases, load, replace, store, sync, write_synced};
use crate::support::{assert_has, between, child, report, scratch};

cases! {
    a_rename_with_no_sync { put = |folder, bytes| replace(folder, |new| fs::write(new, bytes)) } => [
        "Falsifying example: store
    let mut state = Store::open(folder).unwrap();
    state.put(0).unwrap();
Power was lost after this returned.
Not yet on disk: the 5 bytes written to \"db.tmp\", now \"db\". It was never synced.
Expected Some(0), but open gave Err(Custom { kind: Other, error: \"torn\" })
A sync of \"db.tmp\" before the rename of \"db.tmp\" to \"db\" would have saved it.\n",
    ];
    a_folder_with_no_sync {
        put = |folder, bytes| write_synced(&folder.join("db.tmp"), bytes).and_then(|()| fs::rename(folder.join("db.tmp"), folder.join("db")))
    } => [
        "Not yet on disk: the rename of \"db.tmp\" to \"db\". Its folder was never synced.\n",
        "Expected Some(0), but contents gave None\nA sync of the folder before returning would have saved it.",
    ];
    a_write_in_place { put = |folder, bytes| write_synced(&folder.join("db"), bytes) } => [
        "Power was lost during this call, after the creation of \"db\".\nAll that had been written was on disk.\n",
        "Expected None or Some(0), but open gave Err(",
        "No sync would have saved it",
    ];
    a_sync_that_comes_too_late {
        put = |folder, bytes| replace(folder, |new| fs::write(new, bytes)).and_then(|()| sync(&folder.join("db")))
    } => ["Power was lost during this call", "It was not synced until later."];
    a_pointer_that_overtakes_its_data {
        options = (after = []),
        put = |folder, bytes| {
            let file = fs::File::options().write(true).open(folder.join("pages"))?;
            file.write_all_at(bytes, 8192)?;
            file.write_all_at(&[1], 4096)?;
            file.sync_data()
        },
        open = |folder| {
            match fs::read(folder.join("pages")) {
                Ok(pages) => assert!(pages[4096] == 0 || pages[8192] != 0),
                Err(_) => write_synced(&folder.join("new"), &[0; 9000]).and_then(|()| fs::rename(folder.join("new"), folder.join("pages")))?,
            }
            load(folder)
        }
    } => [
        "Not yet on disk: the 5 bytes written to \"pages\" at offset 8192, so that zeros",
        "A sync of \"pages\" before the write of 1 byte to \"pages\" at offset 4096 would have saved it.",
    ];
    a_change_that_is_never_written { put = |_, _| Ok(()) } => ["after this returned", "was not written before the call returned"];
    an_ordinary_failure_is_reported_as_usual { put = |_, _| panic!("no crash needed") } => ["    state.put(0).unwrap();\npanicked at", "no crash needed"];
}

#[test]
fn the_image_that_failed_is_kept() {
    store!(put = |folder, bytes| replace(folder, |new| fs::write(new, bytes)));
    let report = report(store);
    let image = Path::new(between(&report, "left them are in ", "\n"));
    assert_eq!(fs::read(image.join("db")).unwrap(), b"");
    assert!(load(image).is_err());
}

mod stored {
    use std::fs;
    use std::path::{Path, PathBuf};

    use crate::stores::{load, replace, save, text};

    struct Subject(PathBuf);

    #[hypo::durable]
    #[settings(max_steps = 3, max_examples = 30)]
    #[ignore = "another test runs it"]
    impl Subject {
        #[init]
        fn open(folder: &Path) -> Self {
            Self(folder.to_owned())
        }

        #[rule]
        fn put(&self, number: u8) -> std::io::Result<()> {
            if number >= 10 && std::env::var_os("IS_FIXED").is_none() {
                replace(&self.0, |new| fs::write(new, text(number)))
            } else {
                save(&self.0, &text(number))
            }
        }

        #[contents]
        fn contents(&self) -> std::io::Result<Option<u8>> {
            load(&self.0)
        }
    }
}

#[test]
fn a_stored_program_is_crashed_again_and_nothing_is_left_behind() {
    let folder = scratch("durable");
    let temporary = folder.join("tmp");
    // A test that was killed left this. No process has such a number.
    fs::create_dir_all(temporary.join("hypo-durable-99999999-0123abcd/disk")).unwrap();
    fs::write(temporary.join("hypo-durable-notes"), "not hypo's").unwrap();
    let database = folder.join("examples.db");
    let run = |more: (&str, &str)| {
        let variables = [
            ("TMPDIR", temporary.to_str().unwrap()),
            ("HYPO_DATABASE", database.to_str().unwrap()),
            more,
        ];
        let (passed, output) = child("reports::stored::subject", &variables);
        let left: Vec<_> =
            fs::read_dir(&temporary).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        assert_eq!(left, ["hypo-durable-notes"], "{output}");
        (passed, output)
    };
    assert_has(
        &run(("HYPO_SEED", "1")).1,
        &["state.put(10).unwrap();\nPower was lost", "Saved in"],
    );
    let (_, replayed) = run(("HYPO_PHASES", "reuse"));
    assert_has(
        &replayed,
        &["state.put(10).unwrap();\nPower was lost", "Replayed from the database"],
    );
    let image = Path::new(between(&replayed, "left them are in ", "\n"));
    assert!(image.exists());
    assert!(run(("IS_FIXED", "yes")).0);
    assert!(!image.exists());
    fs::remove_dir_all(folder).unwrap();
}

mod neighbours {
    use super::*;

    #[test]
    fn the_tests_own_process_is_not_filtered() {
        let filters = || {
            fs::read_to_string("/proc/thread-self/status")
                .unwrap()
                .lines()
                .filter(|line| line.starts_with("Seccomp"))
                .collect::<String>()
        };
        let before = filters();
        store!(put = crate::stores::save);
        store();
        assert_eq!(filters(), before);
    }
}

struct Idle;

#[hypo::durable]
#[settings(database = None, max_examples = 3)]
#[ignore = "the next test runs it"]
impl Idle {
    #[init]
    fn open(_folder: &Path) -> Self {
        Self
    }

    #[rule]
    fn put(&self, _value: u8) {}

    #[contents]
    fn contents(&self) -> u8 {
        0
    }
}

#[test]
fn a_store_that_never_writes_in_its_folder_is_a_warning() {
    let (passed, output) = child("reports::idle", &[]);
    assert!(passed, "{output}");
    assert_has(&output, &["tested nothing about crashes"]);
}
