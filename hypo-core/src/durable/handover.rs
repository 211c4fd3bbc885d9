//! What a worker has learnt and what it is doing, in two files for the worker that replaces it.
//!
//! A store may crash when it is opened on an image, and may abort on a disk error. Either ends the
//! worker. The files lie in the test's folder, and are no stored format. An encoded value knows its own
//! end, so each is written over the last without truncating the file.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::disk::DiskImage;
use super::folders::DISK;
use super::priorities::Priorities;
use super::simplify::SIMPLIFYING_TIME;
use super::trace::{DiskError, Untraced, read_image};
use crate::process::death::Death;
use crate::process::isolate::worker::in_example;
use crate::util::wire::{Wire, wire_enum, wire_struct};

/// How many workers of one test may die while its reports are simplified.
const MOST_DEATHS: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doing {
    /// Running the program with no fault.
    Program,
    /// Opening an image: the signature of its attempt, and the key of its scenario.
    Reopening(u64, u64),
    /// Running the program with a disk error, whose attempt has this signature.
    Failing(DiskError, u64),
    /// Opening the image of the scenario with this key, in search of a simpler crash.
    Simplifying(u64),
}

wire_enum! { Doing { 0 Program, 1 Reopening(signature, key), 2 Failing(error, signature), 3 Simplifying(key) } }

/// The workers that died while a report was being made.
#[derive(Default)]
pub(super) struct Deaths {
    /// The keys of the scenarios whose images crashed them.
    pub(super) scenarios: Vec<u64>,
    count: u32,
}

wire_struct! { Deaths { scenarios, count } }

impl Deaths {
    pub(super) fn allows_another(&self) -> bool {
        self.count < MOST_DEATHS
    }
}

pub(super) struct Handover {
    doing: File,
    learnt: File,
    /// What the parent was last told.
    death: Death,
    pub(super) priorities: Priorities,
    pub(super) deaths: Deaths,
    /// What the last worker was doing when it died, if this one has been given the same example.
    pub(super) interrupted: Option<Doing>,
    /// If it died of a disk error: the folder as it left it.
    pub(super) left_behind: Option<DiskImage>,
}

impl Handover {
    pub(super) fn open(folder: &Path) -> Result<Self, Untraced> {
        let open =
            |name| File::options().create(true).truncate(false).write(true).open(folder.join(name));
        let (doing, learnt) = (open("doing")?, open("learnt")?);
        let bytes = &mut &fs::read(folder.join("learnt"))?[..];
        let mut priorities = Priorities::get(bytes).unwrap_or_default();
        let mut deaths = Deaths::get(bytes).unwrap_or_default();
        let last = Doing::get(&mut &fs::read(folder.join("doing"))?[..]).ok();
        let (interrupted, mut left_behind) = (last.filter(|_| in_example::is_resumed()), None);
        let took = doing.metadata()?.modified()?.elapsed().unwrap_or_default();
        match (last, interrupted) {
            // That was a hang, and each further one would cost the whole timeout.
            (_, Some(Doing::Simplifying(_))) if took > SIMPLIFYING_TIME => {
                deaths.count = MOST_DEATHS
            }
            (_, Some(Doing::Reopening(_, key) | Doing::Simplifying(key))) => {
                deaths.scenarios.push(key);
                deaths.count += 1;
            }
            (_, Some(Doing::Failing(..))) => left_behind = Some(read_image(&folder.join(DISK))?),
            (Some(Doing::Reopening(signature, _) | Doing::Failing(_, signature)), None) => {
                priorities.suspect(signature)
            }
            (Some(Doing::Program), None) => priorities.has_plain_failure = true,
            _ => {}
        }
        let death = Death::default();
        let handover = Self { doing, learnt, death, priorities, deaths, interrupted, left_behind };
        handover.save()?;
        Ok(handover)
    }

    /// Notes what this worker is about to do, and tells its parent what a death would then mean.
    pub(super) fn begin(&mut self, doing: Doing, death: Death) -> io::Result<()> {
        if self.death != death {
            in_example::if_it_dies(death.clone());
            self.death = death;
        }
        let mut bytes = Vec::new();
        doing.put(&mut bytes)?;
        self.doing.write_all_at(&bytes, 0)
    }

    pub(super) fn save(&self) -> io::Result<()> {
        let mut bytes = Vec::new();
        self.priorities.put(&mut bytes)?;
        self.deaths.put(&mut bytes)?;
        self.learnt.write_all_at(&bytes, 0)
    }
}
