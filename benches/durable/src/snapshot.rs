//! Writes the whole map to a new file, and renames that over the old one.

use std::fs::{self, File};
use std::io::{Result, Write};
use std::path::{Path, PathBuf};

use crate::{Map, decode, encode, sync_folder, update};

#[derive(Clone, Copy, PartialEq)]
pub enum Bug {
    None,
    WritesInPlace,
    SkipsFileSync,
    SkipsFolderSync,
    SyncsAfterRename,
    RemovesBeforeRename,
    CopiesOver,
    IgnoresSyncError,
    IgnoresRenameError,
    /// On opening, it takes a leftover new file for a finished one.
    PromotesLeftover,
    /// It cannot create its new file while a leftover is there, and does that on opening too.
    TripsOnLeftover,
    /// On closing, it saves once more, in place.
    SavesOnDrop,
}

pub struct Store {
    folder: PathBuf,
    map: Map,
    bug: Bug,
}

impl Store {
    pub fn open(folder: &Path, bug: Bug) -> Result<Self> {
        let (file, new) = (folder.join("db"), folder.join("db.new"));
        if bug == Bug::PromotesLeftover && new.exists() {
            fs::rename(&new, &file)?;
        }
        let map = if file.exists() { decode(&fs::read(file)?)? } else { Map::new() };
        if bug == Bug::TripsOnLeftover && !map.is_empty() {
            File::create_new(&new)?;
            fs::remove_file(&new)?;
        }
        Ok(Self { folder: folder.to_owned(), map, bug })
    }

    pub fn set(&mut self, key: u8, value: Option<Vec<u8>>) -> Result<()> {
        update(&mut self.map, key, value);
        let (path, new, bug) = (self.folder.join("db"), self.folder.join("db.new"), self.bug);
        let mut file = File::create(if bug == Bug::WritesInPlace { &path } else { &new })?;
        file.write_all(&encode(&self.map))?;
        match bug {
            Bug::SkipsFileSync | Bug::SyncsAfterRename => {}
            Bug::IgnoresSyncError => _ = file.sync_all(),
            _ => file.sync_all()?,
        }
        if bug == Bug::RemovesBeforeRename && path.exists() {
            fs::remove_file(&path)?;
        }
        match bug {
            Bug::WritesInPlace => {}
            Bug::CopiesOver => fs::copy(&new, &path).and_then(|_| File::open(&path)?.sync_all())?,
            Bug::IgnoresRenameError => _ = fs::rename(&new, &path),
            _ => fs::rename(&new, &path)?,
        }
        if bug == Bug::SyncsAfterRename {
            file.sync_all()?;
        }
        if bug == Bug::SkipsFolderSync { Ok(()) } else { sync_folder(&self.folder) }
    }

    pub fn contents(&self) -> Result<Map> {
        Ok(self.map.clone())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if self.bug == Bug::SavesOnDrop && !self.map.is_empty() {
            let _ = fs::write(self.folder.join("db"), encode(&self.map));
        }
    }
}
