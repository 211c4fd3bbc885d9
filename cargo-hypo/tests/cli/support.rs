//! Temporary projects that depend on this checkout's hypo.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A folder that is removed when dropped. All projects share one target folder, so each package
/// that is built needs a name of its own.
pub struct Project {
    folder: TempDir,
}

impl Project {
    /// A package with an empty library and hypo as its dev-dependency.
    pub fn new(name: &str) -> Self {
        let project = Self::empty();
        project.write("Cargo.toml", format!("[workspace]\n\n{}", manifest(name)));
        project.write("src/lib.rs", "");
        project
    }

    /// A virtual workspace of such packages, each in a folder of its name.
    pub fn workspace(members: &[&str]) -> Self {
        let project = Self::empty();
        let root = format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n");
        project.write("Cargo.toml", root);
        for name in members {
            project.write(&format!("{name}/Cargo.toml"), manifest(name));
            project.write(&format!("{name}/src/lib.rs"), "");
        }
        project
    }

    /// Only a lock file, so that hypo's dependencies are the versions already downloaded.
    pub fn empty() -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        fs::copy(checkout().join("Cargo.lock"), project.path("Cargo.lock")).unwrap();
        project
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// Adds to a file. A manifest ends in its `[dev-dependencies]`.
    pub fn append(&self, relative: &str, text: &str) -> &Self {
        self.write(relative, self.read(relative) + text)
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Runs `cargo hypo ARGS` in the project's root.
    pub fn hypo(&self, args: &[&str]) -> Output {
        self.hypo_in("", args)
    }

    pub fn hypo_in(&self, folder: &str, args: &[&str]) -> Output {
        run(self.command("cargo-hypo").current_dir(self.path(folder)).arg("hypo").args(args))
    }

    pub fn cargo(&self, args: &[&str]) -> Output {
        run(self.command("cargo").args(args))
    }

    /// A program to run in the project, with this `cargo-hypo` first on the path, and none of the
    /// variables by which the machine could change what hypo does.
    pub fn command(&self, program: &str) -> Command {
        let tool = Path::new(env!("CARGO_BIN_EXE_cargo-hypo"));
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path =
            tool.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&path));
        let mut command =
            Command::new(if program == "cargo-hypo" { tool } else { program.as_ref() });
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            let cleared = ["HYPO_", "GIT_", "NEXTEST"].iter().any(|start| text.starts_with(start));
            if cleared || text == "CI" || text == "RUST_BACKTRACE" {
                command.env_remove(&name);
            }
        }
        command
            .current_dir(self.folder.path())
            .env("PATH", std::env::join_paths(path).unwrap())
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects"))
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_PROFILE_DEV_DEBUG", "0")
            .env("CARGO_TERM_COLOR", "never");
        command
    }
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn manifest(name: &str) -> String {
    format!(
        "[package]\nname = {name:?}\nversion = \"0.1.0\"\nedition = \"2024\"\n\n\
         [dev-dependencies]\nhypo-test = {{ path = {:?} }}\n",
        checkout()
    )
}

pub fn run(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Output {
        code: output.status.code(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

/// What a program did. The methods assert, and show all that it printed if they fail.
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert!(self.code == Some(0), "expected success\n{self}");
        self
    }

    #[track_caller]
    pub fn fails(self) -> Self {
        assert!(self.code != Some(0), "expected a failure\n{self}");
        self
    }

    /// `text` is on stdout or stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.has(text), "expected {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.has(text), "did not expect {text:?}\n{self}");
        self
    }

    fn has(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "status {:?}\n--- stdout\n{}--- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}
