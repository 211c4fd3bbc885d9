//! A trial build: compiles changed files in a copy of the workspace, so the user's are not touched.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, CompilerMessage, Message, Package};
use tempfile::TempDir;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::suite::cargo_config::CargoConfig;
use crate::workspace::{self, Workspace};
use crate::{files, manifest, progress};

/// One file of IR for each crate, in which no call is inlined and each symbol names its types.
const IR_FLAGS: [&str; 5] = [
    "--emit=llvm-ir",
    "-Ccodegen-units=1",
    "-Copt-level=0",
    "-Coverflow-checks=on",
    "-Csymbol-mangling-version=v0",
];

pub struct Trial<'a> {
    workspace: &'a Workspace,
    root: PathBuf,
    copy: TempDir,
    /// The features of hypo-test that are off in the copy.
    unwanted: &'a [&'a str],
    /// Trials of one workspace take turns, since cargo gives their output the same names.
    _lock: fs::File,
}

/// A compiler error.
#[derive(Debug)]
pub struct CompileError {
    pub message: String,
    /// Files of the real workspace and lines in them, the nearest to the cause first.
    pub places: Vec<(PathBuf, usize)>,
}

/// What the compiler said of a build.
#[derive(Default)]
pub struct Diagnostics {
    pub errors: Vec<CompileError>,
    /// The file, the line and the column of each `mut` that is not needed.
    pub unused_muts: Vec<(PathBuf, usize, usize)>,
}

/// The name of a crate, and the file of its LLVM IR.
pub type Emitted = (String, PathBuf);

/// Whether the package's tests can say `use hypo`.
pub fn has_hypo(package: &Package) -> bool {
    package.name == "hypo-test" || package.dependencies.iter().any(|d| d.name == "hypo-test")
}

/// The key in cargo's configuration of the settings for debug builds of this package alone.
pub fn profile_of(package: &Package) -> String {
    format!("profile.dev.package.\"{}@{}\"", package.name, package.version)
}

impl<'a> Trial<'a> {
    pub fn new(workspace: &'a Workspace, unwanted: &'a [&'a str]) -> Result<Self> {
        let root = workspace.root().canonicalize()?;
        let target = &workspace.metadata.target_directory;
        let lock = fs::create_dir_all(target)
            .and_then(|()| fs::File::create(target.join(".hypo-trial-lock")))
            .and_then(|file| file.lock().map(|()| file))
            .with_context(|| format!("cannot write in {target}"))?;
        let trial = Self { workspace, root, copy: tempfile::tempdir()?, unwanted, _lock: lock };
        trial.fill().context("cannot copy the workspace to a temporary folder")?;
        Ok(trial)
    }

    /// The root folder of the copy.
    pub fn root(&self) -> &Path {
        self.copy.path()
    }

    /// Whether every check has all features on, by the user's choice.
    pub fn has_all_features(&self) -> bool {
        self.workspace.selection.all_features
    }

    /// Gives a file of the workspace this text in the copy.
    pub fn write(&self, path: &Path, text: &str) -> Result<()> {
        let copy = self.in_copy(path)?;
        fs::create_dir_all(copy.parent().context("not a file")?)?;
        // An untouched file spares its crate a rebuild.
        if fs::read(&copy).ok().as_deref() != Some(text.as_bytes()) {
            fs::write(copy, text)?;
        }
        Ok(())
    }

    /// Sets the copy's manifest of `package` to an edit of the real one.
    pub fn edit_manifest(
        &self,
        package: &Package,
        edit: impl FnOnce(&str) -> Result<String>,
    ) -> Result<()> {
        let real = package.manifest_path.canonicalize()?;
        self.write(&real, &edit(&self.moved_manifest(&real)?)?)
    }

    /// Gives the copy of `package` a test target, and tells the path to [`write`](Self::write) it at.
    pub fn add_test(&self, package: &Package, name: &str) -> Result<PathBuf> {
        let real = package.manifest_path.canonicalize()?;
        let (copy, file) = (self.in_copy(&real)?, format!("{name}.rs"));
        let mut manifest: DocumentMut = files::read(&copy)?.parse()?;
        // The package may have turned off the discovery of tests.
        let tests = manifest.entry("test").or_insert(toml_edit::array());
        let target = [("name", name), ("path", &file)];
        match tests.as_array_mut() {
            Some(inline) => inline.push(toml_edit::InlineTable::from_iter(target)),
            None => (tests.as_array_of_tables_mut().context("`test` in Cargo.toml is no list")?)
                .push(toml_edit::Table::from_iter(target)),
        }
        fs::write(copy, manifest.to_string())?;
        Ok(real.with_file_name(file))
    }

    /// Runs `cargo check OPTIONS` on one package. `Err` if cargo failed with no compiler error.
    pub fn check(&self, package: &Package, options: &[&str]) -> Result<Diagnostics> {
        let mut cargo = self.cargo("check", package)?;
        Ok(self.run(cargo.arg("--keep-going").args(options), package)?.1)
    }

    /// Builds a test target without optimisation, and gives the IR of each crate in it. Only the
    /// test's own IR has line numbers.
    pub fn emit_ir(
        &self,
        package: &Package,
        test: &str,
        options: &[String],
    ) -> Result<Result<Vec<Emitted>, Vec<CompileError>>> {
        let config = CargoConfig::load()?;
        let target = config.targets()?.swap_remove(0);
        let mut flags = config.rustflags(&target)?;
        flags.flags.extend(IR_FLAGS.map(String::from));
        let mut cargo = self.cargo("rustc", package)?;
        // With `--target`, build scripts and macros are compiled without the flags.
        cargo.args(["--test", test, "--target", &target]).args(options);
        cargo.args(["--config=profile.dev.debug=0", "--", "-Cdebuginfo=line-tables-only"]);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.encode()?).env("CARGO_INCREMENTAL", "0");
        let (artifacts, Diagnostics { errors, .. }) = self.run(&mut cargo, package)?;
        let emitted = artifacts.into_iter().filter_map(|artifact| {
            // rustc puts `NAME.ll` beside a program `NAME`, and beside a library `libNAME.rlib`.
            let prefix = if artifact.executable.is_some() { "" } else { "lib" };
            let mut files = artifact.filenames.iter().filter_map(|file| {
                let stem = file.file_stem()?.strip_prefix(prefix)?;
                Some(file.with_file_name(format!("{stem}.ll")).into_std_path_buf())
            });
            Some((artifact.target.name.replace('-', "_"), files.find(|file| file.exists())?))
                .filter(|_| !artifact.target.is_bin())
        });
        Ok(if errors.is_empty() { Ok(emitted.collect()) } else { Err(errors) })
    }

    fn cargo(&self, subcommand: &str, package: &Package) -> Result<Command> {
        let manifest = self.in_copy(&package.manifest_path.canonicalize()?)?;
        let mut cargo = workspace::cargo();
        cargo.args([subcommand, "--message-format=json", "--manifest-path"]).arg(manifest);
        cargo.arg("--target-dir").arg(&self.workspace.metadata.target_directory);
        cargo.args(self.workspace.selection.feature_args_for(package));
        // The target folder is the user's, so dependencies are not built again. A different profile
        // setting keeps cargo from confusing the copied members with the real ones.
        for member in self.workspace.metadata.workspace_packages() {
            cargo.arg(format!("--config={}.codegen-units=251", profile_of(member)));
        }
        Ok(cargo)
    }

    fn run(&self, cargo: &mut Command, package: &Package) -> Result<(Vec<Artifact>, Diagnostics)> {
        let spinner = progress::spinner("Checking");
        spinner.set_message(package.name.to_string());
        let output = cargo.output().context("cannot run cargo")?;
        let (mut artifacts, mut said) = (Vec::new(), Diagnostics::default());
        for message in Message::parse_stream(&output.stdout[..]).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => artifacts.push(artifact),
                Message::CompilerMessage(CompilerMessage { message, .. })
                    if message.level == DiagnosticLevel::Error =>
                {
                    said.errors.push(self.compile_error(message));
                }
                Message::CompilerMessage(CompilerMessage { message, .. })
                    if message.code.as_ref().is_some_and(|lint| lint.code == "unused_mut") =>
                {
                    let places = message.spans.iter().filter_map(|span| {
                        Some((self.real_path(&span.file_name)?, span.line_start, span.column_start))
                    });
                    said.unused_muts.extend(places);
                }
                _ => {}
            }
        }
        if said.errors.is_empty() && !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            bail!("{}", stderr.split_once("error: ").map_or(&*stderr, |(_, cause)| cause).trim());
        }
        Ok((artifacts, said))
    }

    fn compile_error(&self, mut diagnostic: Diagnostic) -> CompileError {
        diagnostic.spans.sort_by_key(|span| !span.is_primary);
        let places = (diagnostic.spans.iter())
            .flat_map(|span| {
                std::iter::successors(Some(span), |s| Some(&s.expansion.as_ref()?.span))
            })
            .filter_map(|span| Some((self.real_path(&span.file_name)?, span.line_start)))
            .collect();
        CompileError {
            message: diagnostic.message.lines().next().unwrap_or_default().to_owned(),
            places,
        }
    }

    /// The user's file for one that the compiler names.
    fn real_path(&self, name: &str) -> Option<PathBuf> {
        let copy = self.copy.path().join(name).canonicalize().ok()?;
        Some(self.root.join(copy.strip_prefix(self.copy.path().canonicalize().ok()?).ok()?))
    }

    fn in_copy(&self, path: &Path) -> Result<PathBuf> {
        let relative = (path.strip_prefix(&self.root))
            .with_context(|| format!("{} is outside the workspace's folder", path.display()))?;
        Ok(self.copy.path().join(relative))
    }

    fn fill(&self) -> Result<()> {
        let target = files::real(self.workspace.metadata.target_directory.as_std_path());
        let is_wanted = |entry: &walkdir::DirEntry| {
            let path = entry.path();
            let is_build_output = path.join("CACHEDIR.TAG").exists() || path == target;
            !is_build_output && entry.file_name() != ".git" && entry.file_name() != "node_modules"
        };
        let walk = walkdir::WalkDir::new(&self.root).follow_links(true).into_iter();
        // Entries that cannot be read, such as dangling links, are no part of a build.
        for entry in walk.filter_entry(is_wanted).flatten() {
            let copy = self.in_copy(entry.path())?;
            if entry.file_type().is_dir() {
                fs::create_dir_all(copy)?;
            } else if entry.file_name() == "Cargo.toml" {
                fs::write(copy, self.moved_manifest(entry.path())?)?;
            } else if entry.file_type().is_file() {
                // Not `fs::copy`: cargo must see a new date, and the copy must be writable.
                std::io::copy(&mut fs::File::open(entry.path())?, &mut fs::File::create(copy)?)?;
            }
        }
        Ok(())
    }

    /// The manifest, with the paths that lead out of the workspace made absolute.
    fn moved_manifest(&self, path: &Path) -> Result<String> {
        let text = files::read(path)?;
        // Test data may hold manifests that are broken on purpose.
        let Ok(mut manifest) = text.parse::<DocumentMut>() else { return Ok(text) };
        self.anchor(manifest.as_table_mut(), path.parent().context("not a file")?);
        manifest::without_features(&manifest.to_string(), self.unwanted)
    }

    fn anchor(&self, table: &mut dyn TableLike, folder: &Path) {
        for (key, item) in table.iter_mut() {
            if let Some(inner) = item.as_table_like_mut() {
                self.anchor(inner, folder);
            } else if key == "path"
                && let Some(Ok(target)) = item.as_str().map(|path| folder.join(path).canonicalize())
                && !target.starts_with(&self.root)
            {
                *item = Item::from(dunce::simplified(&target).display().to_string());
            }
        }
    }
}
