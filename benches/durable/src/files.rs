//! Keeps each value in a file of its own, and a manifest that names the file of each key.

use std::fs::{self, File};
use std::io::{BufWriter, Result, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::{Map, decode, encode, sync_folder, update};

#[derive(Clone, Copy, PartialEq)]
pub enum Bug {
    None,
    /// It writes values without `O_SYNC`.
    SkipsValueSync,
    /// It syncs the manifest while its bytes are still in a buffer.
    SyncsBeforeFlush,
    RemovesOldValueFirst,
    /// A new value goes into the file of the old one.
    ReusesFile,
}

pub struct Store {
    folder: PathBuf,
    /// The name of the file of each key.
    manifest: Map,
    next: u32,
    bug: Bug,
}

impl Store {
    pub fn open(folder: &Path, bug: Bug) -> Result<Self> {
        fs::create_dir_all(folder.join("values"))?;
        let path = folder.join("manifest");
        let manifest = if path.exists() { decode(&fs::read(path)?)? } else { Map::new() };
        let next = manifest.values().filter_map(|name| String::from_utf8_lossy(name).parse().ok()).max();
        Ok(Self { folder: folder.to_owned(), manifest, next: next.unwrap_or(0), bug })
    }

    fn path(&self, name: &[u8]) -> PathBuf {
        self.folder.join("values").join(&*String::from_utf8_lossy(name))
    }

    pub fn set(&mut self, key: u8, value: Option<Vec<u8>>) -> Result<()> {
        let mut old = self.manifest.get(&key).cloned();
        if let Some(old) = old.take_if(|_| self.bug == Bug::RemovesOldValueFirst) {
            fs::remove_file(self.path(&old))?;
        }
        self.next += 1;
        let reused = old.take_if(|_| self.bug == Bug::ReusesFile && value.is_some());
        let name = reused.unwrap_or_else(|| self.next.to_string().into_bytes());
        if let Some(value) = &value {
            let flags = if self.bug == Bug::SkipsValueSync { 0 } else { libc::O_SYNC };
            let mut options = File::options();
            options.create(true).truncate(true).write(true).custom_flags(flags);
            options.open(self.path(&name))?.write_all(value)?;
            sync_folder(&self.folder.join("values"))?;
        }
        update(&mut self.manifest, key, value.map(|_| name));
        let new = self.folder.join("manifest.new");
        let mut file = BufWriter::new(File::create(&new)?);
        file.write_all(&encode(&self.manifest))?;
        if self.bug != Bug::SyncsBeforeFlush {
            file.flush()?;
        }
        file.get_ref().sync_all()?;
        file.flush()?;
        fs::rename(new, self.folder.join("manifest"))?;
        sync_folder(&self.folder)?;
        old.map_or(Ok(()), |old| fs::remove_file(self.path(&old)))
    }

    pub fn contents(&self) -> Result<Map> {
        self.manifest.iter().map(|(key, name)| Ok((*key, fs::read(self.path(name))?))).collect()
    }
}
