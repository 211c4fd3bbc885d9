//! The names by which cargo, libtest and the database know a test.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::features;
use crate::config::TestKey;

/// Where a test lives.
#[derive(Clone, Copy, Debug)]
pub struct Identity {
    /// `CARGO_PKG_NAME`.
    pub package: &'static str,
    /// `CARGO_MANIFEST_DIR`.
    pub manifest_dir: &'static str,
    /// `module_path!()`.
    pub module: &'static str,
    /// The function's name.
    pub name: &'static str,
    /// What rstest adds to the test's path, such as `case_1`.
    pub case: Option<&'static str>,
    /// Such as `T = u8` for a test of `#[hypo::types]`, else empty. Such a test is in a module
    /// that is named after the generic function.
    pub types: &'static str,
    /// The package's features that are on, other than `default`.
    pub features: &'static [&'static str],
    /// False if the package has default features and they are off.
    pub default_features: bool,
    /// `CARGO_BIN_NAME`, which binaries and examples have.
    pub bin: Option<&'static str>,
    /// Whether `CARGO_TARGET_TMPDIR` is set, as it is for integration tests and benchmarks.
    pub integration: bool,
    /// `file!()`.
    pub file: &'static str,
    /// The line of the test.
    pub line: u32,
    /// The text by which `cargo hypo` finds the property in a test binary.
    pub marker: &'static str,
}

impl Identity {
    /// The test's name as libtest prints it.
    pub fn path(&self) -> String {
        let module = self.module.split("::").skip(1);
        module.chain([self.name]).chain(self.case).collect::<Vec<_>>().join("::")
    }

    /// The test's name in a report.
    pub fn title(&self) -> String {
        let instance = (!self.types.is_empty()).then_some(self.name);
        [self.function()]
            .into_iter()
            .chain(instance)
            .chain(self.case)
            .collect::<Vec<_>>()
            .join("::")
    }

    /// The name of the function that the user wrote.
    pub fn function(&self) -> &'static str {
        if self.types.is_empty() { self.name } else { self.module.rsplit(':').next().unwrap_or("") }
    }

    /// The package's folder. Cargo's variable at run time wins over the compiled-in path, since a
    /// built test can be moved.
    pub fn package_root(&self) -> PathBuf {
        let is_ours = std::env::var_os("CARGO_PKG_NAME").is_some_and(|name| name == self.package);
        let current = std::env::var_os("CARGO_MANIFEST_DIR").filter(|_| is_ours);
        current.map_or_else(|| self.manifest_dir.into(), PathBuf::from)
    }

    /// The test's key in the database.
    pub fn key(&self) -> TestKey {
        let target = match self.target_kind() {
            "lib" => "lib".to_owned(),
            kind => format!("{kind}:{}", self.crate_name()),
        };
        TestKey { package: self.package.to_owned(), target, path: self.path() }
    }

    /// The arguments after `cargo test` that pick this test.
    pub fn cargo_arguments(&self) -> String {
        let target = match self.target_kind() {
            "lib" => "--lib".to_owned(),
            kind => format!("--{kind} {}", self.target_name(kind)),
        };
        let features = features::flags(&self.package_root(), self.features, self.default_features);
        format!("-p {} {features}{target} {}", self.package, self.path())
    }

    fn crate_name(&self) -> &'static str {
        self.module.split("::").next().unwrap_or_default()
    }

    fn target_kind(&self) -> &'static str {
        match (self.bin, self.integration, self.folder().to_str()) {
            (Some(_), _, Some("examples")) => "example",
            (Some(_), ..) => "bin",
            (None, true, Some("benches")) => "bench",
            (None, true, _) => "test",
            (None, false, _) => "lib",
        }
    }

    /// The top folder of the package that holds the test's file, such as `tests`. `file!()` is
    /// relative to the workspace's root, so the package's own path is taken off first.
    fn folder(&self) -> &'static OsStr {
        let (file, package) = (Path::new(self.file), Path::new(self.manifest_dir));
        let prefix = file.ancestors().skip(1).find(|prefix| package.ends_with(prefix));
        let inside = prefix.and_then(|prefix| file.strip_prefix(prefix).ok());
        inside.and_then(|inside| inside.iter().next()).unwrap_or_default()
    }

    /// Cargo's name for the target, which may have hyphens where the crate's name has none.
    fn target_name(&self, kind: &str) -> String {
        // `module_path!` writes a keyword, as in `tests/match.rs`, as a raw identifier.
        let crate_name = self.crate_name().trim_start_matches("r#");
        if let Some(name) = self.bin.or(cfg!(miri).then_some(crate_name)) {
            return name.to_owned();
        }
        let folder = self.package_root().join(if kind == "bench" { "benches" } else { "tests" });
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| entry.path().file_stem()?.to_str().map(str::to_owned))
            .find(|name| name.replace('-', "_") == crate_name)
            .unwrap_or_else(|| crate_name.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn identity(file: &'static str, bin: Option<&'static str>, integration: bool) -> Identity {
        Identity {
            package: "member",
            manifest_dir: "/workspace/benches/member",
            module: "x::inner",
            name: "holds",
            case: Some("case_1"),
            types: "",
            features: &[],
            default_features: true,
            bin,
            integration,
            file,
            line: 1,
            marker: "",
        }
    }

    fn target(file: &'static str, bin: Option<&'static str>, integration: bool) -> String {
        let identity = identity(file, bin, integration);
        assert_eq!(identity.key().path, "inner::holds::case_1");
        identity.key().target
    }

    #[test]
    fn a_target_may_be_named_by_a_keyword() {
        let identity = Identity { module: "r#match", ..identity("tests/match.rs", None, true) };
        assert_eq!(identity.cargo_arguments(), "-p member --test match holds::case_1");
    }

    #[test]
    fn the_target_does_not_depend_on_where_the_workspace_starts() {
        for file in
            ["tests/x.rs", "benches/member/tests/x.rs", "/workspace/benches/member/tests/x.rs"]
        {
            assert_eq!(target(file, None, true), "test:x");
        }
        assert_eq!(target("member/benches/x.rs", None, true), "bench:x");
        assert_eq!(target("member/examples/x.rs", Some("x"), false), "example:x");
        assert_eq!(target("member/src/examples/y.rs", Some("x"), false), "bin:x");
        assert_eq!(target("member/src/tests/y.rs", None, false), "lib");
    }
}
