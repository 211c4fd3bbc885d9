//! Each layer of hypo-core imports only from the layers that `lib.rs` declares before it.

use std::fs;
use std::path::{Path, PathBuf};

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// What `source` reaches at the crate's root that is not one of `allowed`. A file that lies `depth`
/// modules below the root could also get there with that many `super`s.
fn forbidden(source: &str, depth: usize, allowed: &[&str]) -> Vec<String> {
    // Unit tests may use all of hypo.
    let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let to_root = "super::".repeat(depth);
    let mut names = Vec::new();
    for line in code.map(|line| line.replace("$crate::", "")) {
        for path in line.split("crate::").skip(1).chain(line.split(&to_root).skip(1)) {
            let group = path.strip_prefix('{').map(|group| group.split(", ").collect());
            let is_allowed = |path: &&str| {
                let name = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                // Exported macros can only be named at the root.
                allowed.contains(&name)
                    || name.starts_with("impl_")
                    || ["built_in", "before_main"].contains(&name)
            };
            if !group.unwrap_or(vec![path]).iter().all(is_allowed) {
                names.push(line.trim().to_owned());
            }
        }
    }
    names
}

#[test]
fn imports_run_one_way() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(src.join("lib.rs")).unwrap();
    let declared = root.lines().map(|line| line.trim_start_matches("pub "));
    let layers: Vec<_> =
        declared.filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert_eq!(
        layers.len() + 1,
        fs::read_dir(&src).unwrap().count(),
        "a module outside the layers"
    );
    for (floor, layer) in layers.iter().enumerate() {
        for file in files(&src.join(layer)).iter().filter(|file| !file.ends_with("tests.rs")) {
            let parts = file.strip_prefix(&src).unwrap().iter().count();
            let depth = parts - usize::from(file.ends_with("mod.rs"));
            let found = forbidden(&fs::read_to_string(file).unwrap(), depth, &layers[..=floor]);
            assert!(found.is_empty(), "{} imports from above: {found:#?}", file.display());
        }
    }
}

#[test]
fn each_way_to_the_root_is_noticed() {
    for line in
        ["use crate::run::X;", "use crate::{draw, run};", "use super::super::run;", "crate::Data"]
    {
        assert_eq!(forbidden(line, 2, &["util", "draw"]), [line]);
    }
    assert!(forbidden("use crate::draw::Data;\nuse super::Tape;", 2, &["draw"]).is_empty());
}
