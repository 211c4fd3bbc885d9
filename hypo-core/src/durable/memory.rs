//! What a worker has learnt and what it is doing, in two files for the worker that replaces it.
//!
//! A store may crash when it is opened on an image, and may abort on a disk error. Either ends the
//! worker. The files lie in the test's folder, and are no stored format.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::disk::DiskImage;
use super::folders::DISK;
use super::priorities::Priorities;
use super::trace::{DiskError, Untraced, read_image};
use crate::process::death::Death;
use crate::process::isolate::worker::in_example;
use crate::util::wire::{Wire, wire_enum};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doing {
    /// Running the program with no fault.
    Program,
    /// Opening an image that came of the attempt with this signature.
    Reopening(u64),
    /// Running the program with a disk error, whose attempt has this signature.
    Failing(DiskError, u64),
    /// Looking for a simpler crash than the one that was found.
    Simplifying,
}

wire_enum! { Doing { 0 Program, 1 Reopening(signature), 2 Failing(error, signature), 3 Simplifying } }

pub(super) struct Memory {
    doing: File,
    learnt: File,
    /// What the parent was last told.
    death: Death,
    pub(super) priorities: Priorities,
    /// What the last worker was doing when it died, if this one has been given the same example.
    pub(super) interrupted: Option<Doing>,
    /// If it died of a disk error: the folder as it left it.
    pub(super) left_behind: Option<DiskImage>,
}

impl Memory {
    pub(super) fn open(folder: &Path) -> Result<Self, Untraced> {
        let open =
            |name| File::options().create(true).truncate(false).write(true).open(folder.join(name));
        let (doing, learnt) = (open("doing")?, open("learnt")?);
        let mut priorities =
            Priorities::get(&mut &fs::read(folder.join("learnt"))?[..]).unwrap_or_default();
        let last = Doing::get(&mut &fs::read(folder.join("doing"))?[..]).ok();
        let interrupted = last.filter(|_| in_example::is_resumed());
        if let (Some(Doing::Reopening(signature) | Doing::Failing(_, signature)), None) =
            (last, interrupted)
        {
            priorities.suspect(signature);
        }
        let left_behind = matches!(interrupted, Some(Doing::Failing(..)))
            .then(|| read_image(&folder.join(DISK)))
            .transpose()?;
        priorities.simplifying_kills |= interrupted == Some(Doing::Simplifying);
        let memory =
            Self { doing, learnt, death: Death::default(), priorities, interrupted, left_behind };
        memory.save()?;
        Ok(memory)
    }

    /// Notes what this worker is about to do, and tells its parent what a death would then mean.
    pub(super) fn begin(&mut self, doing: Doing, death: Death) -> io::Result<()> {
        if self.death != death {
            in_example::if_it_dies(death.clone());
            self.death = death;
        }
        overwrite(&self.doing, &doing)
    }

    pub(super) fn save(&self) -> io::Result<()> {
        overwrite(&self.learnt, &self.priorities)
    }
}

/// A value knows its own end, so the rest of a longer one may stay in the file.
fn overwrite(file: &File, value: &impl Wire) -> io::Result<()> {
    let mut bytes = Vec::new();
    value.put(&mut bytes)?;
    file.write_all_at(&bytes, 0)
}
