//! Cargo features: those in a `Replay it:` line, and those that `init` and `codemod` set for hypo beside
//! a workspace's own SQLite.

use crate::support::Project;

#[test]
fn the_replay_line_asks_for_the_features_of_the_build() {
    let source = r#"
        #[cfg(all(feature = "extra", not(feature = "usual")))]
        #[hypo::given]
        fn lean(n: u8) { assert!(n < 5) }

        #[cfg(all(feature = "extra", feature = "usual"))]
        #[hypo::given]
        fn full(n: u8) { assert!(n < 5) }
    "#;
    let project = Project::new("featured");
    project.append("Cargo.toml", "\n[features]\ndefault = [\"usual\"]\nusual = []\nextra = []\n");
    project.write("tests/p.rs", source);
    for flags in ["--features extra", "--no-default-features --features extra"] {
        let arguments: Vec<_> = ["test"].into_iter().chain(flags.split(' ')).collect();
        let output = project.cargo(&arguments).fails();
        output.says(&format!(" cargo test -p featured {flags} --test p "));
    }
}

/// A project with this line among its dependencies, and hypo's entry after `cargo hypo COMMAND`.
fn after(command: &[&str], dependency: &str) -> (Project, String) {
    let project = Project::new("stored");
    project.append("Cargo.toml", &format!("[dependencies]\n{dependency}\n"));
    // Stands for the crate of this name, which claims the same native library as libsqlite3-sys.
    let rival = "[package]\nname = 'sqlite3-src'\nedition = '2024'\nlinks = 'sqlite3'";
    project.write("rival/Cargo.toml", rival).write("rival/build.rs", "fn main() {}");
    project.write("rival/src/lib.rs", "").hypo(command).succeeds();
    let manifest = project.read("Cargo.toml");
    project.hypo(command).succeeds().never_says("SQLite");
    assert_eq!(project.read("Cargo.toml"), manifest);
    (project, manifest.lines().find(|line| line.starts_with("hypo-test")).unwrap().to_owned())
}

#[test]
fn the_systems_sqlite_is_not_replaced() {
    let optional = "rusqlite = { version = '0.44', default-features = false, optional = true }\n\
                    [features]\nbundled = ['rusqlite?/bundled']";
    for (command, dependency) in [
        (&["init", "--ignore"][..], "rusqlite = { version = '0.44', default-features = false }"),
        (&["codemod"], optional),
    ] {
        let (project, hypo) = after(command, dependency);
        let features = r#"default-features = false, features = ["database", "regex", "toml"] }"#;
        assert!(hypo.ends_with(features), "{hypo}");
        let tree = project.cargo(&["tree", "--features=rusqlite/cache", "--format={p} {f}"]);
        tree.succeeds().says("libsqlite3-sys").never_says("bundled");
    }
}

#[test]
fn another_sqlite_resolves_beside_hypo() {
    let (project, hypo) = after(&["init", "--ignore"], "sqlite3-src.path = 'rival'");
    assert!(
        hypo.ends_with(r#"default-features = false, features = ["regex", "toml"] }"#),
        "{hypo}"
    );
    project.cargo(&["tree"]).succeeds().never_says("libsqlite3-sys");
}

#[test]
fn nothing_changes_without_a_conflict() {
    let bundled =
        "rusqlite = { version = '0.44', default-features = false, features = ['bundled'] }";
    for dependency in ["", bundled] {
        assert!(!after(&["init", "--ignore"], dependency).1.contains("features"));
    }
}
