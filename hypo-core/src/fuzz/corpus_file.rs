//! The corpus of one property on disk. Any number of processes may use it at once.
//!
//! docs/fuzzing.md describes the format. Changes are appended under a lock, and each line stands
//! alone, so a process that is killed while it writes costs only that line.

use std::collections::HashMap;
use std::fmt::{self, Write as _};
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use crate::choice::buffer::MAX_BYTES;
use crate::util::rng::new_seed;

const HEADER: &str = "hypo corpus ";

/// The formats that this file can have, the latest first. Format 2 has no provenance.
const FORMATS: [&str; 2] = ["3 ", "2 "];

/// The file is written anew when it has this many lines more than twice its examples.
const SPARE_LINES: usize = 256;

/// Where an example came from. The default stands for an example of which nothing is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    /// Whether it stems from generation alone. Any other example may hold the user's private data.
    pub is_generated: bool,
    /// The number of the `cargo hypo fuzz` command that found it.
    pub run: u64,
    /// A hash of the edges that it reached then, which tells whether a later build sees as much.
    pub behaviour: u32,
}

impl Provenance {
    /// The inverse of `to_string`.
    pub fn parse(text: &str) -> Option<Self> {
        let [origin, run, behaviour] = text.split(' ').collect::<Vec<_>>().try_into().ok()?;
        let behaviour = u32::from_str_radix(behaviour, 16).ok()?;
        Some(Self { is_generated: origin == "generated", run: parse_name(run)?, behaviour })
    }

    /// Whether it should take the place of `old`, which another finder of the same example gave.
    pub fn tells_more_than(&self, old: &Self) -> bool {
        (self.is_generated, self.run != 0) > (old.is_generated, old.run != 0)
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = if self.is_generated { "generated" } else { "private" };
        write!(f, "{origin} {:x} {:x}", self.run, self.behaviour)
    }
}

/// An example in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CorpusEntry {
    /// Its encoded buffer.
    pub buffer: Vec<u8>,
    /// Where it came from.
    pub provenance: Provenance,
}

impl CorpusEntry {
    /// An example of which nothing is known, such as one that was imported.
    pub fn of_unknown_origin(buffer: Vec<u8>) -> Self {
        Self { buffer, provenance: Provenance::default() }
    }
}

/// The examples of a corpus, as its file had them at the last [`update`](Self::update).
pub struct CorpusFile {
    path: PathBuf,
    /// The file's first line, which changes whenever the file is written anew.
    header: Vec<u8>,
    /// How many bytes and lines of the file have been read.
    read: (u64, usize),
    examples: HashMap<u64, CorpusEntry>,
}

impl CorpusFile {
    /// Reads the corpus in `folder`, after taking over one of format 1.
    pub fn open(folder: &Path) -> io::Result<Self> {
        let path = folder.join("corpus.txt");
        let mut corpus = Self { path, header: Vec::new(), read: (0, 0), examples: HashMap::new() };
        corpus.update(&[], &[])?;
        corpus.take_over(&folder.join("corpus"))?;
        Ok(corpus)
    }

    /// The name of the example that has these bytes.
    pub fn name(bytes: &[u8]) -> u64 {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(bytes);
        hasher.finish()
    }

    /// The examples, by their names.
    pub fn examples(&self) -> &HashMap<u64, CorpusEntry> {
        &self.examples
    }

    /// Reads what other processes have changed, then adds and removes these examples.
    pub fn update(&mut self, added: &[CorpusEntry], removed: &[u64]) -> io::Result<()> {
        // The corpus's own file is replaced now and then, so it cannot hold the lock.
        let lock = File::create(self.path.with_extension("lock"))?;
        lock.lock()?;
        let result = self.update_locked(added, removed);
        // A process that is being started may share the descriptor, so closing is not enough.
        lock.unlock().and(result)
    }

    fn update_locked(&mut self, added: &[CorpusEntry], removed: &[u64]) -> io::Result<()> {
        let mut file = File::options().read(true).append(true).create(true).open(&self.path)?;
        let is_cut_off = self.catch_up(&file)?;
        let mut lines = String::new();
        for entry in added {
            let name = Self::name(&entry.buffer);
            let old = self.examples.get(&name);
            if old.is_none_or(|old| entry.provenance.tells_more_than(&old.provenance)) {
                self.examples.insert(name, entry.clone());
                write_example(&mut lines, name, entry);
            }
        }
        for name in removed.iter().filter(|name| self.examples.remove(name).is_some()) {
            let _ = writeln!(lines, "-{name:016x}");
        }
        self.read.1 += lines.lines().count();
        let is_current = self.header.starts_with(format!("{HEADER}{}", FORMATS[0]).as_bytes());
        if !is_current || is_cut_off || self.is_mostly_waste() {
            return self.rewrite();
        }
        self.read.0 += lines.len() as u64;
        file.write_all(lines.as_bytes())
    }

    fn is_mostly_waste(&self) -> bool {
        self.read.1 > 2 * self.examples.len() + SPARE_LINES
    }

    /// Reads the lines that are new, and tells whether the last of them lacks its end.
    fn catch_up(&mut self, file: &File) -> io::Result<bool> {
        let (mut reader, mut header, mut bytes) = (BufReader::new(file), Vec::new(), Vec::new());
        reader.read_until(b'\n', &mut header)?;
        let first = String::from_utf8_lossy(&header);
        let is_known = |rest: &str| FORMATS.iter().any(|format| rest.starts_with(format));
        if first.split_once(HEADER).is_some_and(|(_, rest)| !is_known(rest)) {
            return Err(io::Error::other("it is in a format that needs a newer hypo"));
        }
        if header != self.header || file.metadata()?.len() < self.read.0 {
            (self.header, self.read) = (header, (0, 0));
            self.examples.clear();
        }
        reader.seek(SeekFrom::Start(self.read.0))?;
        self.read.0 += reader.read_to_end(&mut bytes)? as u64;
        for line in String::from_utf8_lossy(&bytes).lines() {
            self.read.1 += 1;
            self.apply(line);
        }
        Ok(bytes.last().is_some_and(|&last| last != b'\n'))
    }

    /// Adds or removes the example of one line. Gives `None` for a header or a damaged line.
    fn apply(&mut self, line: &str) -> Option<()> {
        if let Some(name) = line.strip_prefix('-') {
            return self.examples.remove(&parse_name(name)?).map(drop);
        }
        let (name, text) = line.split_once(' ')?;
        let (text, provenance) = text.split_once(' ').unwrap_or((text, ""));
        let (name, buffer) = (parse_name(name)?, BASE64_URL_SAFE_NO_PAD.decode(text).ok()?);
        let provenance = Provenance::parse(provenance).unwrap_or_default();
        (Self::name(&buffer) == name)
            .then(|| _ = self.examples.insert(name, CorpusEntry { buffer, provenance }))
    }

    /// Replaces the file, whole or not at all, with one that has a line for each example.
    fn rewrite(&mut self) -> io::Result<()> {
        let header = format!("{HEADER}{}{}\n", FORMATS[0], new_seed());
        let mut text = header.clone();
        self.examples.iter().for_each(|(&name, entry)| write_example(&mut text, name, entry));
        let draft = self.path.with_extension("new");
        let mut file = File::create(&draft)?;
        file.write_all(text.as_bytes())?;
        if !self.examples.is_empty() {
            file.sync_all()?;
        }
        fs::rename(draft, &self.path)?;
        (self.header, self.read) = (header.into(), (text.len() as u64, 1 + self.examples.len()));
        Ok(())
    }

    /// Format 1 is a folder with a file for each example. Those files are deleted only once the
    /// new file has their examples.
    fn take_over(&mut self, folder: &Path) -> io::Result<()> {
        let Ok(entries) = fs::read_dir(folder) else { return Ok(()) };
        let (mut files, mut examples) = (Vec::new(), Vec::new());
        for entry in entries.flatten() {
            if entry.file_name().to_str().and_then(parse_name).is_some()
                && entry.metadata().is_ok_and(|metadata| metadata.len() <= MAX_BYTES as u64)
                && let Ok(bytes) = fs::read(entry.path())
            {
                files.push(entry.path());
                examples.push(CorpusEntry::of_unknown_origin(bytes));
            }
        }
        self.update(&examples, &[])?;
        File::open(&self.path)?.sync_all()?;
        // What is left is taken over again next time, or is no example.
        files.iter().for_each(|file| _ = fs::remove_file(file));
        let _ = fs::remove_dir(folder);
        Ok(())
    }
}

fn write_example(lines: &mut String, name: u64, CorpusEntry { buffer, provenance }: &CorpusEntry) {
    let _ = writeln!(lines, "{name:016x} {} {provenance}", BASE64_URL_SAFE_NO_PAD.encode(buffer));
}

fn parse_name(text: &str) -> Option<u64> {
    u64::from_str_radix(text, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(numbers: std::ops::Range<u32>) -> Vec<CorpusEntry> {
        numbers.map(|number| CorpusEntry::of_unknown_origin(number.to_be_bytes().into())).collect()
    }

    fn on_disk(folder: &Path) -> Vec<CorpusEntry> {
        let mut all: Vec<_> = CorpusFile::open(folder).unwrap().examples.into_values().collect();
        all.sort_by_key(|entry| entry.buffer.clone());
        all
    }

    #[test]
    fn two_users_see_each_others_changes_and_the_file_stays_small() {
        let folder = tempfile::tempdir().unwrap();
        let mut users = [(); 2].map(|()| CorpusFile::open(folder.path()).unwrap());
        users[0].update(&numbered(0..10), &[]).unwrap();
        for old in 0..1000_u32 {
            let removed = [CorpusFile::name(&old.to_be_bytes())];
            users[old as usize % 2].update(&numbered(old + 10..old + 11), &removed).unwrap();
        }
        users[0].update(&[], &[]).unwrap();
        assert_eq!(users[0].examples, users[1].examples);
        assert_eq!(on_disk(folder.path()), numbered(1000..1010));
        assert!(fs::read_to_string(&users[0].path).unwrap().lines().count() < 2 * SPARE_LINES);
    }

    #[test]
    fn damage_costs_only_its_own_line() {
        let folder = tempfile::tempdir().unwrap();
        let mut corpus = CorpusFile::open(folder.path()).unwrap();
        corpus.update(&numbered(0..4), &[]).unwrap();
        let text = fs::read_to_string(&corpus.path).unwrap().replace(" AAAAAQ", " AAAABw");
        let text = format!("\u{feff}{}", text[..text.len() - 15].replace('\n', "\r\n"));
        fs::write(&corpus.path, text).unwrap();
        corpus.update(&numbered(4..5), &[]).unwrap();
        assert_eq!(on_disk(folder.path()), [0..1, 2..3, 4..5].map(numbered).concat());
    }

    #[test]
    fn format_2_opens_whole_and_its_examples_count_as_private() {
        let folder = tempfile::tempdir().unwrap();
        let line = |bytes: &[u8], text| format!("{:016x} {text}\n", CorpusFile::name(bytes));
        let (kept, removed) = (line(&[0, 0, 0, 1], "AAAAAQ"), line(&[0, 0, 0, 2], "AAAAAg"));
        let text = format!("hypo corpus 2 7\n{kept}{removed}-{}\n", &removed[..16]);
        fs::write(folder.path().join("corpus.txt"), text).unwrap();
        assert_eq!(on_disk(folder.path()), numbered(1..2));

        let provenance = Provenance { is_generated: true, run: 5, behaviour: 6 };
        let generated = CorpusEntry { provenance, ..numbered(1..2).remove(0) };
        let mut corpus = CorpusFile::open(folder.path()).unwrap();
        corpus.update(&[generated.clone(), numbered(1..2).remove(0)], &[]).unwrap();
        assert_eq!(on_disk(folder.path()), [generated]);
    }

    #[test]
    fn a_newer_format_is_refused_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("corpus.txt");
        fs::write(&file, "hypo corpus 4 1\nanything").unwrap();
        assert!(CorpusFile::open(folder.path()).is_err_and(|e| e.to_string().contains("newer")));
        assert_eq!(fs::read_to_string(file).unwrap(), "hypo corpus 4 1\nanything");
    }
}
