//! Converts one package: tries, asks the compiler, and backs off from what it rejects.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::assemble::{NewFile, Outcome};
use super::convert::{Problem, Style};
use super::package::Package;
use super::plan::{self, Fate};
use super::units::{self, Role, Unit};
use crate::progress;
use crate::trial::{Fault, Trial};

pub struct Migration<'a> {
    pub package: &'a Package,
    pub units: Vec<Unit>,
    pub fates: Vec<Fate>,
    pub files: Vec<NewFile>,
    refused: HashMap<usize, Problem>,
    cautious: bool,
    /// How often the compiler has rejected the result.
    rounds: usize,
}

const TARGETS: [&str; 2] = ["--tests", "--examples"];

impl<'a> Migration<'a> {
    pub fn new(package: &'a Package) -> Result<Self> {
        let tree = &package.tree;
        let style = Style { small_numbers: package.has_early_quickcheck(), ..Style::default() };
        let units = units::find(tree, style);
        // A file that does not parse may need any import.
        let cautious = tree.unread.iter().any(|unread| unread.is_submodule);
        let (fates, files, refused) = Default::default();
        let mut migration = Self { package, units, fates, files, refused, cautious, rounds: 0 };
        for index in 0..migration.units.len() {
            let unit = &migration.units[index];
            if !package.covers(&tree.source(unit.module).path) {
                migration.refuse(index, "it is outside the given paths");
            } else if package.exports(unit) {
                migration.refuse(index, "it is not test code, so other crates may depend on it");
            }
        }
        migration.plan()?;
        Ok(migration)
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

    /// For the chosen features and those of `option`. The inner error says why nothing was checked.
    fn verify_with(
        &mut self,
        trial: &Trial,
        manifest: &cargo_metadata::Package,
        option: Option<&str>,
    ) -> Result<Result<(), String>> {
        let mut is_first = true;
        while !self.files.is_empty() {
            let faults = match self.check(trial, manifest, option, &self.files) {
                Ok(faults) if faults.is_empty() => break,
                Ok(faults) => faults,
                Err(error) => return Ok(Err(format!("cargo failed: {error:#}"))),
            };
            if std::mem::take(&mut is_first)
                && let Some(fault) = self.check(trial, manifest, option, &[])?.first()
            {
                return Ok(Err(format!("its tests did not compile before: {}", fault.message)));
            }
            self.rounds += 1;
            self.back_off(&faults);
            self.plan()?;
        }
        Ok(Ok(()))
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

    fn check(
        &self,
        trial: &Trial,
        manifest: &cargo_metadata::Package,
        option: Option<&str>,
        files: &[NewFile],
    ) -> Result<Vec<Fault>> {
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
        let what = if files.is_empty() { "as it was" } else { "as converted" };
        let with = option.map(|option| format!(", with {option}")).unwrap_or_default();
        progress::status("Checking", format_args!("{} {what}{with}", manifest.name));
        trial.check(manifest, &[&TARGETS, option.as_slice()].concat())
    }

    fn plan(&mut self) -> Result<()> {
        let (package, cautious) = (self.package, self.cautious);
        self.fates = plan::decide(&package.tree, &self.units, &self.refused);
        self.files = Outcome {
            package,
            tree: &package.tree,
            all: &self.units,
            fates: &self.fates,
            cautious,
        }
        .files()?;
        Ok(())
    }

    fn refuse(&mut self, index: usize, reason: impl Into<String>) {
        self.refused
            .insert(index, Problem { offset: self.units[index].offset, reason: reason.into() });
    }

    /// Each call gives up something, so the rounds end.
    fn back_off(&mut self, faults: &[Fault]) {
        let tree = &self.package.tree;
        let mut culprits = BTreeMap::new();
        for fault in faults {
            if let Some(unit) =
                fault.places.iter().find_map(|(path, line)| self.unit_at(path, *line))
            {
                culprits.entry(unit).or_insert(&fault.message);
            }
        }
        // An error in a helper spreads to its callers, which may be sound.
        if culprits.keys().any(|&unit| self.units[unit].role != Role::None) {
            culprits.retain(|&unit, _| self.units[unit].role != Role::None);
        }
        if culprits.is_empty() && std::mem::replace(&mut self.cautious, true) {
            let new: Vec<_> =
                (0..self.units.len()).filter(|&unit| self.fates[unit].gets_new()).collect();
            let in_file = |&unit: &usize| {
                faults[0]
                    .places
                    .iter()
                    .any(|(path, _)| *path == tree.source(self.units[unit].module).path)
            };
            let near: Vec<_> = new.iter().copied().filter(in_file).collect();
            culprits.extend(
                if near.is_empty() { new } else { near }
                    .into_iter()
                    .map(|unit| (unit, &faults[0].message)),
            );
        }
        for (index, message) in culprits {
            let unit = &mut self.units[index];
            if unit.findings.tests > 0 && !unit.style.draws {
                unit.style.draws = true;
                unit.convert(tree);
            } else {
                self.refuse(index, format!("converted, it would not compile: {message}"));
            }
        }
    }

    fn unit_at(&self, path: &std::path::Path, line: usize) -> Option<usize> {
        let file =
            self.files.iter().find(|file| self.package.tree.files[file.file].path == path)?;
        file.lines.iter().find(|(lines, _)| lines.contains(&line)).map(|(_, unit)| *unit)
    }
}
