//! A damaged or unwritable database gives one warning, changes no verdict, and is left as it is.

use std::fs;
use std::process::Command;

use hypo::prelude::*;
use hypo_core::cli::database::Store;
use rusqlite::Connection;

use crate::store::{example, key};
use crate::support::{Root, assert_has, run};

#[given]
#[ignore = "the tests below run it"]
fn child_fails(n: u32) {
    assert!(n < 1000);
}

#[given]
#[ignore = "the tests below run it"]
fn child_fails_too(xs: Vec<String>) {
    assert!(xs.len() < 2);
}

#[given]
#[ignore = "the tests below run it"]
fn child_passes(n: u8) {
    assert!(n.count_ones() <= 8);
}

const CHILDREN: &str = "trouble::child";

#[track_caller]
fn warns_once(root: &Root, command: &mut Command, remedy: &str) {
    let before = fs::read(root.database()).ok();
    let (_, output) = run(command);
    assert_has(&output, &["n = 1000,", "xs = [\"\", \"\"],", "1 passed; 2 failed"]);
    let warnings: Vec<_> =
        output.split("hypo: warning: ").skip(1).flat_map(|rest| rest.lines().next()).collect();
    assert_eq!(warnings.len(), 1, "{output}");
    assert_has(warnings[0], &["examples.db", remedy]);
    assert!(!output.contains("Saved in"), "{output}");
    assert!(fs::read(root.database()).ok() == before, "the file has changed");
}

/// A database of several pages, with examples of other tests.
fn filled() -> Root {
    let root = Root::new();
    (0..8).for_each(|n| {
        Store::new(&root.database(), key("other")).label(&example(n), &"x".repeat(1500))
    });
    root
}

fn altered(root: Root, sql: &str) -> Root {
    Connection::open(root.database()).unwrap().execute_batch(sql).unwrap();
    root
}

#[test]
fn a_file_that_is_not_sqlite() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12288\n";
    for (contents, remedy) in [(pointer, "git lfs pull"), ("\n", "move it away")] {
        let root = Root::new();
        warns_once(root.write(".hypo/examples.db", contents), &mut root.command(CHILDREN), remedy);
    }
}

#[test]
fn a_file_that_is_cut_off() {
    let whole = fs::read(filled().database()).unwrap();
    for length in [1, 16, 100, 4096, 5000, whole.len() - 4096, whole.len() - 1] {
        let root = Root::new();
        root.write(".hypo/examples.db", &whole[..length]);
        warns_once(&root, &mut root.command(CHILDREN), "move it away");
    }
}

#[test]
fn a_file_that_is_damaged_where_no_test_reads() {
    let root = filled();
    let mut bytes = fs::read(root.database()).unwrap();
    bytes[4 * 4096..5 * 4096].fill(0xab);
    warns_once(root.write(".hypo/examples.db", bytes), &mut root.command(CHILDREN), "Restore it");
}

#[test]
fn a_newer_format() {
    let root = altered(filled(), "PRAGMA user_version = 2");
    warns_once(&root, &mut root.command(CHILDREN), "Upgrade hypo");
}

#[test]
fn the_database_of_another_program() {
    for version in [0, 1] {
        let root = Root::new();
        root.write(".hypo/examples.db", "");
        let root =
            altered(root, &format!("CREATE TABLE users (name); PRAGMA user_version = {version}"));
        warns_once(&root, &mut root.command(CHILDREN), "not hypo's");
    }
}

#[test]
fn a_folder_in_the_file_s_place_and_a_file_in_the_folder_s() {
    for path in [".hypo/examples.db/inside", ".hypo"] {
        let root = Root::new();
        warns_once(root.write(path, ""), &mut root.command(CHILDREN), "HYPO_DATABASE");
    }
}

#[test]
#[cfg(unix)]
fn a_read_only_folder() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let set_mode =
        |path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    let programs = Root::new();
    fs::copy(std::env::current_exe().unwrap(), programs.path("tests")).unwrap();
    set_mode(programs.path(""), 0o755);
    let replayed = Root::new();
    run(&mut replayed.command(CHILDREN));
    for (root, has_the_failures) in [(Root::new(), false), (filled(), false), (replayed, true)] {
        fs::create_dir_all(root.path(".hypo")).unwrap();
        set_mode(root.path(""), 0o755);
        set_mode(root.path(".hypo"), 0o555);
        // Started through a shell. That delay lets any fork close the new copy, which cannot run
        // while it is open for writing.
        let script = "until \"$0\" --list >/dev/null 2>&1 || [ $((n += 1)) -gt 500 ]; do sleep 0.01; done; exec \"$0\" \"$@\"";
        let program = programs.path("tests");
        let mut command = root.command_through(
            "sh".as_ref(),
            &["-c", script, program.to_str().unwrap()],
            CHILDREN,
        );
        // Permissions do not stop the superuser.
        if root.path("").metadata().unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        if has_the_failures {
            let (_, output) = run(&mut command);
            assert!(
                output.contains("Replayed from the database") && !output.contains("warning"),
                "{output}"
            );
        } else {
            warns_once(&root, &mut command, "writable");
        }
        set_mode(root.path(".hypo"), 0o755);
    }
}

/// A limit on the size of files refuses writes as a full disk does, and needs no privilege.
#[test]
#[cfg(unix)]
fn a_full_disk() {
    let program = std::env::current_exe().unwrap();
    for blocks in [0, 12] {
        let root = filled();
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" \"$@\"");
        let args = ["-c", &script, program.to_str().unwrap()];
        warns_once(&root, &mut root.command_through("sh".as_ref(), &args, CHILDREN), "free space");
        assert_eq!(Store::new(&root.database(), key("other")).load().len(), 8);
    }
}

#[test]
fn a_garbage_row_is_skipped_and_kept() {
    for garbage in
        ["x''", "x'01ffffffffffffffffff'", "'text'", "7.5", "x'0201'", "zeroblob(51000000)"]
    {
        let root = Root::new();
        run(&mut root.command("trouble::child_fails_too"));
        let root =
            altered(root, &format!("UPDATE examples SET buffer = {garbage}, created_at = 5"));
        let (_, output) = run(&mut root.command("trouble::child_fails_too"));
        assert_has(&output, &["xs = [\"\", \"\"],", "is skipped", "cargo hypo db rm", "Saved in"]);
        assert_eq!(
            hypo_core::cli::database::Database::at(&root.database()).rows().unwrap().len(),
            2
        );
    }
}
