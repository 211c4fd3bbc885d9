//! One property's corpus and failures, here and on the server.
//!
//! It has three hashes there, whose fields are the names of examples. `hypo:1:HASH:corpus` and
//! `hypo:1:HASH:failures` hold buffers, and `hypo:1:HASH:provenance` tells where those of the corpus
//! came from. Whatever comes from the server goes into the corpus. A worker then runs it, so a
//! failure gets into this machine's database only if it fails here too.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::path::PathBuf;

use anyhow::{Context, Result};
use hypo_core::cli::database::{Database, TestKey};
use hypo_core::cli::fuzz::{CorpusEntry, CorpusFile, Provenance};
use redis::Cmd;

use super::target::Target;

/// The server forgets a property that nobody has fuzzed for this many seconds.
const LIFETIME: i64 = 30 * 24 * 3600;

/// About the most examples in one command or reply.
const PAGE: usize = 512;

/// A hash may change and keep its length, so it is read again after this many exchanges.
const MOST_IDLE: u32 = 10;

/// The reply to `HSCAN`: where to go on, or 0 at the end, and some examples.
pub type Page = (u64, Vec<(u64, Vec<u8>)>);

/// What is known of a hash on the server.
#[derive(Default)]
pub struct Hash {
    pub key: String,
    /// The names that it is believed to have.
    names: HashSet<u64>,
    /// While it is being read: where to go on, and the names so far.
    scan: Option<(u64, HashSet<u64>)>,
    idle: u32,
    /// The examples that were read, and were not among `names`.
    arrived: HashMap<u64, Vec<u8>>,
}

impl Hash {
    /// Begins to read the hash, whose length is `len`, if it may differ from what is known.
    pub fn scan_if_changed(&mut self, len: usize, is_new_connection: bool) {
        self.idle += 1;
        let is_due = len != self.names.len() || self.idle >= MOST_IDLE;
        if is_new_connection || (is_due && self.scan.is_none()) {
            (self.scan, self.idle) = (Some(Default::default()), 0);
        }
    }

    pub fn next_page(&self) -> Option<Cmd> {
        let mut command = redis::cmd("HSCAN");
        command.arg(&self.key).arg(self.scan.as_ref()?.0).arg("COUNT").arg(PAGE);
        Some(command)
    }

    pub fn read_page(&mut self, (cursor, examples): Page) {
        let (_, mut seen) = self.scan.take().unwrap_or_default();
        for (name, bytes) in examples {
            seen.insert(name);
            if self.names.insert(name) {
                self.arrived.insert(name, bytes);
            }
        }
        if cursor == 0 { self.names = seen } else { self.scan = Some((cursor, seen)) }
    }

    /// The commands that add the `value` of each of `examples` that it lacks, and delete `deleted`.
    fn change<T>(
        &mut self,
        examples: &HashMap<u64, T>,
        value: fn(&T) -> Option<Vec<u8>>,
        deleted: &[u64],
    ) -> Vec<Cmd> {
        let lacking = examples.iter().filter(|(name, _)| !self.names.contains(name));
        let added: Vec<_> = lacking.filter_map(|(name, of)| Some((*name, value(of)?))).collect();
        for names in [&mut self.names].into_iter().chain(self.scan.as_mut().map(|scan| &mut scan.1))
        {
            names.extend(added.iter().map(|(name, _)| *name));
            deleted.iter().for_each(|name| _ = names.remove(name));
        }
        let additions = added.chunks(PAGE).map(|page| Cmd::hset_multiple(&self.key, page));
        let deletions = deleted.chunks(PAGE).map(|page| Cmd::hdel(&self.key, page));
        additions.chain(deletions).chain([Cmd::expire(&self.key, LIFETIME)]).collect()
    }
}

/// Each exchange compares the two sides whole, so one that was missed, or a server that has lost
/// everything, needs no special care.
pub struct Mirror {
    key: TestKey,
    file: CorpusFile,
    database: PathBuf,
    corpus: Hash,
    provenance: Hash,
    failures: Hash,
    own_failures: HashMap<u64, Vec<u8>>,
    /// The examples that were in the file at the last exchange.
    had: HashSet<u64>,
    /// Those that a worker here has replaced with a better one, and that were deleted on the server.
    dropped: HashSet<u64>,
}

impl Mirror {
    pub fn new(target: &Target) -> Result<Self> {
        let key = target.property.key.clone();
        let hash =
            |kind| Hash { key: format!("hypo:1:{:016x}:{kind}", key.hash()), ..Hash::default() };
        Ok(Self {
            corpus: hash("corpus"),
            provenance: hash("provenance"),
            failures: hash("failures"),
            key,
            file: target.folder.corpus()?,
            database: target.property.database.clone(),
            own_failures: HashMap::new(),
            had: HashSet::new(),
            dropped: HashSet::new(),
        })
    }

    pub fn hashes(&mut self) -> [&mut Hash; 3] {
        [&mut self.corpus, &mut self.provenance, &mut self.failures]
    }

    /// Has the property's stored examples sent from now on.
    pub fn read_failures(&mut self) {
        let rows = Database::at(&self.database).rows_of(&self.key).unwrap_or_default();
        let named = rows.into_iter().map(|row| (CorpusFile::name(&row.buffer), row.buffer));
        self.own_failures = named.collect();
    }

    /// Puts what has arrived into the corpus. Tells whether a failure was among it, and adds the
    /// commands that bring the server up to date.
    pub fn reconcile(&mut self, commands: &mut Vec<Cmd>) -> Result<bool> {
        let has_new_failure = !self.failures.arrived.is_empty();
        // A machine that runs other code may send a dropped example again. It then stays there.
        let mut arrived = take(&mut self.corpus.arrived);
        arrived.retain(|name, _| !self.dropped.contains(name));
        arrived.extend(take(&mut self.failures.arrived));
        // An example and its provenance may arrive in either order, and an older peer sends none.
        let mut added = Vec::new();
        self.provenance.arrived.retain(|name, text| {
            let known = || Some(self.file.examples().get(name)?.buffer.clone());
            let Some(buffer) = arrived.remove(name).or_else(known) else {
                return !self.dropped.contains(name);
            };
            let provenance = Provenance::parse(&String::from_utf8_lossy(text)).unwrap_or_default();
            added.push(CorpusEntry { buffer, provenance });
            false
        });
        added.extend(arrived.into_values().map(CorpusEntry::of_unknown_origin));
        self.file.update(&added, &[]).context("cannot write the corpus")?;

        let examples = self.file.examples();
        let had = std::mem::replace(&mut self.had, examples.keys().copied().collect());
        let is_dropped = |name: &u64| !examples.contains_key(name) && self.dropped.insert(*name);
        let dropped: Vec<u64> = had.into_iter().filter(is_dropped).collect();
        let provenance = |entry: &CorpusEntry| {
            (entry.provenance != Provenance::default()).then(|| entry.provenance.to_string().into())
        };
        commands.extend(self.provenance.change(examples, provenance, &dropped));
        commands.extend(self.corpus.change(examples, |entry| Some(entry.buffer.clone()), &dropped));
        commands.extend(self.failures.change(&self.own_failures, |bytes| Some(bytes.clone()), &[]));
        Ok(has_new_failure)
    }
}
