//! Keeps the database in step with the findings, so that a kill at any moment loses none.

use std::time::Duration;

use crate::config::Property;
use crate::config::settings::{Config, Phase};
use crate::exec::Outcome;
use crate::output::comparison::compare;
use crate::output::database::{Store, Stored};
use crate::output::report::values;
use crate::output::sections::{self, Repeats};
use crate::phases::search::{Finding, Shrinking};
use crate::util::clock::Instant;

/// How often the progress of shrinking is written.
const CHECKPOINT: Duration = Duration::from_secs(5);

pub(super) struct Persister<'a> {
    property: &'a Property,
    config: &'a Config,
    store: Option<Store>,
    /// One for each finding.
    rows: Vec<Saved>,
    /// The rows that were there before this run.
    loaded: Vec<Stored>,
    /// The row whose example is being kept.
    replaying: Option<Stored>,
    /// Whether this test has ended a process, so that even its other failures are safer in a child.
    has_crashed: bool,
}

/// What the database has of a finding.
struct Saved {
    row: Option<Stored>,
    /// The fingerprint of the example that the row gives.
    example: u64,
    /// When writing it was last tried.
    written: Instant,
}

impl<'a> Persister<'a> {
    pub(super) fn new(property: &'a Property, config: &'a Config) -> Self {
        let store = config.database.as_ref().map(|file| Store::new(file, property.identity.key()));
        Self {
            property,
            config,
            store,
            rows: Vec::new(),
            loaded: Vec::new(),
            replaying: None,
            has_crashed: false,
        }
    }

    pub(super) fn store(&self) -> Option<&Store> {
        self.store.as_ref()
    }

    /// Stores nothing from now on.
    pub(super) fn close(&mut self) {
        self.store = None;
    }

    /// Notes that this test has ended a process.
    pub(super) fn note_crash(&mut self) {
        self.has_crashed = true;
    }

    /// Notes which row is being replayed, if any, so that its failure is not stored a second time.
    pub(super) fn note_replay(&mut self, row: Option<Stored>) {
        self.replaying = row;
    }

    pub(super) fn load(&mut self) -> Vec<Stored> {
        self.loaded = self.store.as_ref().map(Store::load).unwrap_or_default();
        self.loaded.clone()
    }

    /// The finding at `index` is new or has changed.
    pub(super) fn update(&mut self, index: usize, finding: &Finding) {
        let is_new = index == self.rows.len();
        if is_new {
            self.rows.push(Saved { row: None, example: 0, written: Instant::now() });
        }
        if let Some(stored) = self.replaying.take() {
            (self.rows[index].row, self.rows[index].example) =
                (Some(stored), finding.record.fingerprint());
        } else if is_new
            || finding.shrinking != Shrinking::Pending
            // A hang is only a guess until its shrinking has ended.
            || (self.rows[index].written.elapsed() >= CHECKPOINT && !finding.failure.is_hang())
        {
            self.write(index, finding, None);
        }
    }

    /// Removes the rows that this run wrote for the findings after the first.
    pub(super) fn keep_only_first(&mut self) {
        for Saved { row, .. } in self.rows.split_off(1) {
            if let (Some(store), Some(row)) =
                (&self.store, row.filter(|row| !self.loaded.contains(row)))
            {
                store.remove(&row.buffer);
            }
        }
    }

    /// Writes the finding as it ends up, and names the file if it is there.
    pub(super) fn settle(
        &mut self,
        index: usize,
        finding: &Finding,
        last_run: &Outcome,
    ) -> Option<String> {
        self.write(index, finding, Some(last_run)).then_some(())?;
        let (store, stored) = (self.store.as_ref()?, self.rows[index].row.as_ref()?);
        store.label(stored, &values::text(self.property, &last_run.shown));
        if let Some(repeats) = Repeats::of(&stored.buffer) {
            let is_same_bug =
                |row: &&Stored| Repeats::of(&row.buffer).is_some_and(|old| old.bug == repeats.bug);
            for old in
                store.load().iter().filter(is_same_bug).filter(|old| old.buffer != stored.buffer)
            {
                store.remove(&old.buffer);
            }
        }
        let (file, root) = (self.config.database.as_ref()?, self.property.identity.package_root());
        let file = file.strip_prefix(root).unwrap_or(file).display().to_string();
        Some(file.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// Writes the finding, with the names and digests of its `last_run` once it has had that. Tells
    /// whether it is in the file afterwards. A buffer that the user gave is not stored.
    pub(super) fn write(
        &mut self,
        index: usize,
        finding: &Finding,
        last_run: Option<&Outcome>,
    ) -> bool {
        let Some(store) = self.store.as_ref().filter(|_| finding.phase != Phase::Explicit) else {
            return false;
        };
        let (saved, example) = (&mut self.rows[index], finding.record.fingerprint());
        let mut buffer =
            sections::of_finding(self.property, finding, last_run.unwrap_or(&Outcome::default()));
        let same =
            saved.row.as_ref().filter(|_| saved.example == example && finding.flaky.is_none());
        // A row never loses its annotations. A finished row of an earlier release is not rewritten
        // just to add digests, since that release could then no longer read it.
        let lacks_only_digests =
            |old: &Stored| old.shrunk && old.buffer == sections::without_digests(&buffer);
        if let Some(old) = same.filter(|old| last_run.is_none() || lacks_only_digests(old)) {
            buffer = old.buffer.clone();
        }
        let is_renewal = same.zip(last_run).is_some_and(|(old, last_run)| {
            let comparison = compare(self.property, &old.buffer, last_run);
            comparison.misfit.is_none() && !comparison.ended_early && buffer.has_annotations()
        });
        // The row of a flaky failure must stay replaceable.
        let shrunk = last_run.is_some()
            && finding.shrinking == Shrinking::Finished
            && finding.flaky.is_none();
        let new = Stored { buffer, shrunk, fatal: self.has_crashed || finding.failure.is_fatal() };
        saved.written = Instant::now();
        let is_saved = match &saved.row {
            Some(old)
                if old.buffer == new.buffer
                    && old.shrunk >= new.shrunk
                    && old.fatal >= new.fatal =>
            {
                return true;
            }
            Some(old) if is_renewal => store.renew(&old.buffer, &new),
            Some(old) => store.replace(&old.buffer, &new),
            None => store.save(&new),
        };
        if is_saved {
            (saved.row, saved.example) = (Some(new), example);
        }
        is_saved
    }
}
