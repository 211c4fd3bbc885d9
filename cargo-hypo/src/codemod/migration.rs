//! Converts one package: compiles the result, and retries or leaves what does not compile.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::Edition;

use super::assemble::NewFile;
use super::convert::{Pin, Problem, Shared, Style};
use super::package::Package;
use super::plan::{self, Decision, Plan};
use super::regressions::{self, Regression};
use super::units::{Role, Unit};
use super::{count, debug_text, find, marks};
use crate::trial::{CompileError, Diagnostics, Trial};
use crate::{manifest, progress};

pub struct Migration<'a> {
    pub package: &'a Package,
    pub units: Vec<Unit>,
    pub decisions: Vec<Decision>,
    pub files: Vec<NewFile>,
    pub regressions: Vec<Regression>,
    refused: HashMap<usize, Problem>,
    keeps_imports: bool,
    /// Whether the compiler will see the result.
    is_checked: bool,
    /// How often the compiler has rejected the result.
    rounds: usize,
}

const TARGETS: [&str; 2] = ["--tests", "--examples"];

impl<'a> Migration<'a> {
    /// `is_checked` tells that [`Self::verify`] will follow.
    pub fn new(package: &'a Package, is_checked: bool, shared: Shared) -> Result<Self> {
        let tree = &package.tree;
        let style = Style {
            versions: package.versions(),
            is_before_2021: package.manifest.as_ref().is_some_and(|p| p.edition < Edition::E2021),
            runners: count::runners(tree),
            shared,
            ..Style::default()
        };
        let mut units = find::units(tree, &style);
        let regressions = regressions::pin(package, &mut units, is_checked);
        // A file that does not parse may need any import.
        let keeps_imports = tree.unread.iter().any(|unread| unread.is_submodule);
        let (decisions, files, refused) = Default::default();
        let mut migration = Self {
            package,
            units,
            decisions,
            files,
            regressions,
            refused,
            keeps_imports,
            is_checked,
            rounds: 0,
        };
        for index in 0..migration.units.len() {
            let unit = &migration.units[index];
            if !package.covers(&tree.source(unit.module).path) {
                migration.refuse(index, "it is outside the given paths");
            } else if package.exports(unit) {
                migration.refuse(index, "it is not test code, so other crates may depend on it");
            } else if unit.role == Role::Config && unit.is_macro() && package.shares_macro(unit) {
                migration.refuse(index, "it is exported or imported by its name");
            }
        }
        migration.plan()?;
        Ok(migration)
    }

    /// The features of hypo-test that the result needs, and that the package does not ask for.
    pub fn missing_features(&self) -> BTreeSet<&'static str> {
        let converted = self.units.iter().zip(&self.decisions).filter(|(_, d)| d.gets_new());
        let has = |feature: &str| {
            self.package.hypo().is_some_and(|hypo| hypo.features.iter().any(|on| on == feature))
        };
        converted.flat_map(|(unit, _)| unit.bridges()).filter(|feature| !has(feature)).collect()
    }

    /// The number of examples that the converted tests need from the profile, and whether any of
    /// them rejects inputs. `None` if no test was converted.
    pub fn needed_settings(&self) -> Option<(u64, bool)> {
        let converted = self.units.iter().zip(&self.decisions).filter(|(_, d)| d.gets_new());
        let headers = || converted.clone().flat_map(|(unit, _)| &unit.findings.headers);
        let examples = headers().map(|header| header.library.examples()).max()?;
        Some((examples, headers().any(|header| header.rejects)))
    }

    /// The text of the package's `Cargo.toml` with those features on.
    pub fn manifest(&self, old: &str) -> Result<String> {
        match (self.package.hypo(), self.missing_features()) {
            (Some(hypo), features) if !features.is_empty() => {
                manifest::with_features(old, hypo.rename.as_ref().unwrap_or(&hypo.name), &features)
            }
            _ => Ok(old.to_owned()),
        }
    }

    /// Leaves only what compiles, also behind the package's features. Gives a warning for each part
    /// that could not be checked.
    pub fn verify(
        &mut self,
        trial: &Trial,
        manifest: &cargo_metadata::Package,
    ) -> Result<Vec<String>> {
        let name = &manifest.name;
        let unchecked = |cause: String| format!("the result for {name} is not checked, as {cause}");
        if let Err(cause) = self.verify_with(trial, manifest, None)? {
            self.is_checked = false;
            self.drop_doubtful_pins()?;
            return Ok(vec![unchecked(cause)]);
        }
        let features: Vec<_> = manifest.features.keys().filter(|f| *f != "default").collect();
        if features.is_empty() || trial.has_all_features() {
            return Ok(Vec::new());
        }
        let (mut warnings, rounds) = (Vec::new(), self.rounds);
        // Features may exclude one another, and one may need a nightly compiler.
        if self.verify_with(trial, manifest, Some("--all-features"))?.is_err() {
            for feature in features {
                let option = format!("--features={feature}");
                if let Err(cause) = self.verify_with(trial, manifest, Some(&option))? {
                    warnings.push(format!("{name} is not checked with `{option}`, as {cause}"));
                }
            }
        }
        if self.rounds > rounds
            && let Err(cause) = self.verify_with(trial, manifest, None)?
        {
            warnings.push(unchecked(cause));
        }
        Ok(warnings)
    }

    /// Drops the pins that name a type or a variant. Only the compiler could tell whether those
    /// names are in scope.
    fn drop_doubtful_pins(&mut self) -> Result<()> {
        for unit in self.units.iter_mut().filter(|unit| !unit.style.pins.is_empty()) {
            unit.style
                .pins
                .retain(|pin| pin.values.iter().all(|value| debug_text::is_plain(value)));
            unit.convert(&self.package.tree);
        }
        self.plan()
    }

    /// Compiles the result with the chosen features and with `option`, and retries or leaves units
    /// until it builds. The inner error says why nothing could be checked.
    fn verify_with(
        &mut self,
        trial: &Trial,
        manifest: &cargo_metadata::Package,
        option: Option<&str>,
    ) -> Result<Result<(), String>> {
        let mut is_first = true;
        while !self.files.is_empty() {
            let errors = match self.check(trial, manifest, option, &self.files) {
                Ok(said) if said.errors.is_empty() => {
                    self.remove_muts(said.unused_muts);
                    break;
                }
                Ok(said) => said.errors,
                // The package may pin a version of the old library that hypo's bridge cannot use.
                Err(error) if option.is_none() && !self.missing_features().is_empty() => {
                    eprintln!("warning: going on without bridges, as cargo failed: {error:#}");
                    for unit in &mut self.units {
                        unit.style.versions = unit.style.versions.without_bridges();
                        unit.convert(&self.package.tree);
                    }
                    self.plan()?;
                    continue;
                }
                Err(error) => return Ok(Err(format!("cargo failed: {error:#}"))),
            };
            if std::mem::take(&mut is_first)
                && let Some(error) = self.check(trial, manifest, option, &[])?.errors.first()
            {
                return Ok(Err(format!("its tests did not compile before: {}", error.message)));
            }
            self.rounds += 1;
            self.retry_or_leave(&errors);
            self.plan()?;
        }
        Ok(Ok(()))
    }

    /// Removes each `mut` at these places in converted code, unless a condition or a call of a macro
    /// might need it. The old libraries' macros hid such warnings.
    fn remove_muts(&mut self, mut places: Vec<(PathBuf, usize, usize)>) {
        places.sort();
        places.dedup();
        for (path, line, column) in places.into_iter().rev() {
            let Some((unit, old)) = self.unit_at(&path, line) else { continue };
            let unit = &self.units[unit];
            let (before, after) =
                old.split_at(old.chars().take(column - 1).map(char::len_utf8).sum());
            let is_conditional = unit.is_macro() || unit.converted.contains("cfg(");
            if after.starts_with("mut ") && !is_conditional {
                let (file, start) = (self.package.tree.modules[unit.module].file, before.len());
                let text = &mut self
                    .files
                    .iter_mut()
                    .find(|new| new.file == file)
                    .expect("it has the unit")
                    .text;
                let start =
                    start + text.split_inclusive('\n').take(line - 1).map(str::len).sum::<usize>();
                text.replace_range(start..start + "mut ".len(), "");
            }
        }
    }

    /// The line of a place in a unit that stays: as the file is now, or as it will be.
    pub fn line(&self, unit: &Unit, offset: usize, before: bool) -> usize {
        let source = self.package.tree.source(unit.module);
        let file =
            self.files.iter().find(|file| file.file == self.package.tree.modules[unit.module].file);
        let shifts = file.filter(|_| !before).into_iter().flat_map(|file| &file.shifts);
        let shift = shifts.take_while(|(end, _)| *end <= offset).map(|(_, lines)| lines).sum();
        source.line(offset).saturating_add_signed(shift)
    }

    /// The line at which a unit starts: as it is now, or as it will be once converted.
    pub fn converted_line(&self, index: usize, before: bool) -> usize {
        let lines = self.files.iter().flat_map(|file| &file.lines).filter(|_| !before);
        let new = lines.filter(|(_, unit)| *unit == index).map(|(lines, _)| *lines.start()).next();
        new.unwrap_or_else(|| self.line(&self.units[index], self.units[index].offset, before))
    }

    fn check(
        &self,
        trial: &Trial,
        manifest: &cargo_metadata::Package,
        option: Option<&str>,
        files: &[NewFile],
    ) -> Result<Diagnostics> {
        for (index, source) in self
            .package
            .tree
            .files
            .iter()
            .enumerate()
            .filter(|(_, source)| self.package.covers(&source.path))
        {
            let new = files.iter().find(|file| file.file == index);
            trial.write(&source.path, new.map_or(&source.text, |file| &file.text))?;
        }
        trial.edit_manifest(manifest, |old| self.manifest(old))?;
        let what = if files.is_empty() { "as it was" } else { "as converted" };
        let with = option.map(|option| format!(", with {option}")).unwrap_or_default();
        progress::status("Checking", format_args!("{} {what}{with}", manifest.name));
        trial.check(manifest, &[&TARGETS, option.as_slice()].concat())
    }

    fn plan(&mut self) -> Result<()> {
        let (package, keeps_imports) = (self.package, self.keeps_imports);
        let is_cautious = keeps_imports || !self.is_checked;
        self.decisions = plan::decide(&package.tree, &mut self.units, &self.refused, is_cautious);
        self.files = Plan {
            package,
            tree: &package.tree,
            all: &self.units,
            decisions: &self.decisions,
            keeps_imports,
        }
        .files()?;
        Ok(())
    }

    fn refuse(&mut self, index: usize, reason: impl Into<String>) {
        self.refused
            .insert(index, Problem { offset: self.units[index].offset, reason: reason.into() });
    }

    /// Gives each unit that does not compile another style, or else leaves it unconverted. Each
    /// call uses up a style, so the rounds come to an end.
    fn retry_or_leave(&mut self, errors: &[CompileError]) {
        let tree = &self.package.tree;
        let (mut failing, mut lost_pins) = (BTreeMap::new(), BTreeSet::new());
        for error in errors {
            let mut places = error.places.iter();
            let Some((index, code)) = places.find_map(|(path, line)| self.unit_at(path, *line))
            else {
                continue;
            };
            let is_blamed = |pin: &&Pin| {
                code.contains("example(") && pin.values.iter().all(|value| code.contains(value))
            };
            match self.units[index].style.pins.iter().find(is_blamed) {
                Some(pin) => _ = lost_pins.insert((index, pin.origin)),
                None => {
                    _ = failing
                        .entry(self.macro_to_retry(index).unwrap_or(index))
                        .or_insert(&error.message)
                }
            }
        }
        for &(index, origin) in &lost_pins {
            self.units[index].style.pins.retain(|pin| pin.origin != origin);
            self.units[index].convert(tree);
            failing.remove(&index);
        }
        // An error in a helper spreads to its callers, which may be sound.
        if failing.keys().any(|&unit| self.units[unit].role != Role::None) {
            failing.retain(|&unit, _| self.units[unit].role != Role::None);
        }
        if failing.is_empty()
            && lost_pins.is_empty()
            && std::mem::replace(&mut self.keeps_imports, true)
        {
            let new: Vec<_> =
                (0..self.units.len()).filter(|&unit| self.decisions[unit].gets_new()).collect();
            let in_file = |&unit: &usize| {
                errors[0]
                    .places
                    .iter()
                    .any(|(path, _)| *path == tree.source(self.units[unit].module).path)
            };
            let near: Vec<_> = new.iter().copied().filter(in_file).collect();
            failing.extend(
                if near.is_empty() { new } else { near }
                    .into_iter()
                    .map(|unit| (unit, &errors[0].message)),
            );
        }
        for (index, message) in failing {
            if !next_style(&mut self.units[index], message) {
                self.refuse(index, format!("converted, it would not compile: {message}"));
            }
            self.units[index].convert(tree);
        }
    }

    /// If the unit is a call of a macro that writes tests, gives that macro: an error at the call
    /// is really in the macro's converted definition.
    fn macro_to_retry(&self, index: usize) -> Option<usize> {
        let unit = &self.units[index];
        let called =
            unit.helpers(&self.package.tree, &marks::new_parts(&unit.converted), &self.units);
        called.into_iter().find(|&other| {
            unit.findings.tests == 0
                && self.units[other].role == Role::Macro
                && self.units[other].findings.tests > 0
        })
    }

    /// The converted unit on a line of a new file, and the text of that line.
    fn unit_at(&self, path: &Path, line: usize) -> Option<(usize, &str)> {
        let file =
            self.files.iter().find(|file| self.package.tree.files[file.file].path == path)?;
        let (_, unit) = file.lines.iter().find(|(lines, _)| lines.contains(&line))?;
        Some((*unit, file.text.lines().nth(line - 1)?))
    }
}

/// Moves a unit that does not compile on to its next style, and tells whether there was one. The
/// styles are: without the rewrites that only make it tidier; and for a test, with its arguments
/// drawn in the body, with bridges, and with both.
fn next_style(unit: &mut Unit, error: &str) -> bool {
    let may_be_tidying = unit.findings.is_tidied && !unit.style.is_literal;
    let is_last = unit.findings.tests == 0 || unit.style.draws;
    if may_be_tidying && (is_last || error.contains("Debug")) {
        unit.style.is_literal = true;
        return true;
    }
    (unit.style.draws, unit.style.bridges_all) = match (unit.style.draws, unit.style.bridges_all) {
        _ if unit.findings.tests == 0 => return false,
        (false, bridges_all) => (true, bridges_all),
        (true, false) if unit.can_bridge() => (false, true),
        (true, _) => return false,
    };
    true
}
