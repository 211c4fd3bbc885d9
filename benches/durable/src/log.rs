//! Appends each change to a log, and at every tenth moves them all into a checkpoint.

use std::fs::{self, File};
use std::io::{Result, Write};
use std::path::{Path, PathBuf};

use crate::{Map, corrupt, decode, encode, frame, sync_folder, unframe, update};

const CHECKPOINT_EVERY: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Bug {
    None,
    SkipsChecksums,
    RefusesTornTail,
    SkipsSyncOfRemovals,
    /// It syncs only an append that makes the log longer than its longest so far.
    SyncsOnlyNewSpace,
    IgnoresWriteError,
    SkipsCheckpointSync,
    TruncatesBeforeCheckpoint,
    /// It drops a torn tail by writing the whole log again.
    RepairsInPlace,
}

pub struct Store {
    folder: PathBuf,
    log: File,
    map: Map,
    records: usize,
    longest: u64,
    bug: Bug,
}

impl Store {
    pub fn open(folder: &Path, bug: Bug) -> Result<Self> {
        let (checkpoint, path) = (folder.join("checkpoint"), folder.join("log"));
        let mut map = if checkpoint.exists() { decode(&fs::read(checkpoint)?)? } else { Map::new() };
        let log = File::options().create(true).append(true).open(&path)?;
        let (bytes, mut records) = (fs::read(&path)?, 0);
        let mut rest = &bytes[..];
        while let Some(record) = unframe(&mut rest, bug != Bug::SkipsChecksums) {
            let [key, is_put, value @ ..] = record else { return Err(corrupt()) };
            update(&mut map, *key, (*is_put == 1).then(|| value.to_vec()));
            records += 1;
        }
        let whole = &bytes[..bytes.len() - rest.len()];
        match bug {
            _ if rest.is_empty() => {}
            Bug::RefusesTornTail => return Err(corrupt()),
            Bug::RepairsInPlace => fs::write(&path, whole)?,
            _ => log.set_len(whole.len() as u64)?,
        }
        log.sync_all()?;
        sync_folder(folder)?;
        Ok(Self { folder: folder.to_owned(), log, map, records, longest: 0, bug })
    }

    pub fn set(&mut self, key: u8, value: Option<Vec<u8>>) -> Result<()> {
        let record = frame(&[&[key, value.is_some().into()], value.as_deref().unwrap_or_default()].concat());
        let written = self.log.write_all(&record);
        if self.bug != Bug::IgnoresWriteError {
            written?;
        }
        let len = self.log.metadata()?.len();
        match self.bug {
            Bug::SkipsSyncOfRemovals if value.is_none() => {}
            Bug::SyncsOnlyNewSpace if len <= self.longest => {}
            _ => self.log.sync_data()?,
        }
        update(&mut self.map, key, value);
        (self.records, self.longest) = (self.records + 1, self.longest.max(len));
        if self.records >= CHECKPOINT_EVERY { self.checkpoint() } else { Ok(()) }
    }

    fn checkpoint(&mut self) -> Result<()> {
        if self.bug == Bug::TruncatesBeforeCheckpoint {
            self.log.set_len(0)?;
        }
        let new = self.folder.join("checkpoint.new");
        let mut file = File::create(&new)?;
        file.write_all(&encode(&self.map))?;
        if self.bug != Bug::SkipsCheckpointSync {
            file.sync_all()?;
        }
        fs::rename(new, self.folder.join("checkpoint"))?;
        sync_folder(&self.folder)?;
        self.log.set_len(0)?;
        self.records = 0;
        self.log.sync_all()
    }

    pub fn contents(&self) -> Result<Map> {
        Ok(self.map.clone())
    }
}
