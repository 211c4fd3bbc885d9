//! Tests the model of the disk with hypo, against a plain file system in memory.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{
    DiskEdit, DiskImage, FileData, FileLog, Inode, InodeId, Loss, NameEdit, OperationKind,
    PAGE_SIZE, Page, Synced,
};
use crate::config::settings::Settings;
use crate::draw::strategy::Strategy;

const PAGE: usize = PAGE_SIZE as usize;
const FILES: usize = 2;

type Files = BTreeMap<PathBuf, Vec<u8>>;

fn bytes(file: &FileData) -> Vec<u8> {
    let mut bytes = vec![0; file.len as usize];
    for (index, page) in file.pages() {
        bytes[index as usize * PAGE..][..page.len()].copy_from_slice(page);
    }
    bytes
}

fn files(image: &DiskImage) -> Files {
    image.paths().into_iter().map(|(path, id)| (path, bytes(image.file(id).unwrap()))).collect()
}

/// A log, and beside it what each file held and was called after each operation.
struct Program {
    log: FileLog,
    data: Vec<[Vec<u8>; FILES]>,
    names: Vec<BTreeMap<PathBuf, InodeId>>,
    /// After each operation: the last sync of each file, and the last sync of any.
    syncs: Vec<([usize; FILES], usize)>,
}

impl Program {
    fn draw(data: &mut crate::Data) -> Self {
        let mut log = FileLog::new(DiskImage::empty());
        (0..FILES).for_each(|_| _ = log.add_inode(Inode::File(FileData::default()), 0o600));
        log.finish(OperationKind::Return, None);
        let mut program = Self {
            log,
            data: vec![Default::default()],
            names: vec![BTreeMap::new()],
            syncs: vec![Default::default()],
        };
        for fill in 1..data.draw(1..12_u8) {
            let (kind, file) = (data.draw(0..5), data.draw(0..FILES));
            program.step(kind, file, (data.draw(0..3 * PAGE), data.draw(1..2 * PAGE)), fill);
        }
        program
    }

    fn step(&mut self, kind: u8, index: usize, (offset, len): (usize, usize), fill: u8) {
        let (now, file, log) = (self.data.len(), index + 1, &mut self.log);
        let (mut data, mut names, mut syncs) =
            (self.data[now - 1].clone(), self.names[now - 1].clone(), self.syncs[now - 1]);
        let own = &mut data[index];
        match kind {
            0 | 1 => {
                own.resize(own.len().max(offset + len), 0);
                own[offset..offset + len].fill(fill);
                for (at, page) in own
                    .chunks(PAGE)
                    .enumerate()
                    .take((offset + len).div_ceil(PAGE))
                    .skip(offset / PAGE)
                {
                    log.edit(DiskEdit::Page {
                        file,
                        index: at as u64,
                        page: Page::new(page),
                        written: 0..0,
                    });
                }
            }
            2 => own.resize(offset, 0),
            3 => {
                let name = ["a", "b"][offset % 2];
                names.insert(name.into(), file);
                log.edit(DiskEdit::Names(vec![NameEdit {
                    folder: DiskImage::ROOT,
                    name: name.into(),
                    inode: Some(file),
                }]));
            }
            _ => {
                log.sync(&Synced::File(file, 0..u64::MAX));
                (syncs.0[index], syncs.1) = (now, now);
            }
        }
        log.resize(file, own.len() as u64);
        log.finish(
            if kind == 4 { OperationKind::Sync } else { OperationKind::Overwrite },
            Some(file),
        );
        self.data.push(data);
        self.names.push(names);
        self.syncs.push(syncs);
    }

    /// The model as its page states it: the names are those of some moment since the last sync, and
    /// a file's length and each of its pages are from some moment since its own last sync.
    fn check(&self, after: usize, image: &DiskImage) {
        let (synced, committed) = self.syncs[after];
        let names: BTreeMap<_, _> = image.paths().into_iter().collect();
        assert!(self.names[committed..=after].contains(&names));
        for (index, synced) in synced.into_iter().enumerate() {
            let found = bytes(image.file(index + 1).unwrap());
            let versions = || self.data[synced..=after].iter().map(|files| &files[index]);
            assert!(versions().any(|version| version.len() == found.len()));
            for (at, page) in found.chunks(PAGE).enumerate() {
                let is_from = |version: &Vec<u8>| {
                    let mut padded = version.clone();
                    padded.resize(found.len(), 0);
                    padded[at * PAGE..].starts_with(page)
                };
                // A truncation that arrives also cuts an older version of the page.
                let cut = |len: usize| {
                    versions().any(|version| is_from(&version[..len.min(version.len())].to_vec()))
                };
                assert!(versions().any(|version| cut(version.len())), "page {at} of file {index}");
            }
        }
    }
}

/// Checks `property` on random programs.
fn for_programs(property: fn(&Program)) {
    struct Programs;
    impl Strategy for Programs {
        type Value = Program;
        crate::built_in!();
        fn generate(&self, data: &mut crate::Data) -> Program {
            Program::draw(data)
        }
    }
    let settings = Settings::default().seed(1).max_examples(150).deadline(None);
    if let Err(failure) = crate::check(&settings, Programs, |program| property(&program)) {
        panic!("{failure}");
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.log.operations.fmt(f)
    }
}

#[test]
fn every_image_is_one_that_the_model_allows() {
    for_programs(|program| {
        for (after, loss) in program.log.losses(true) {
            program.check(after, &program.log.image(&program.log.crash(after, loss)));
        }
    });
}

#[test]
fn a_kill_loses_nothing_and_the_greatest_loss_keeps_what_was_synced() {
    for_programs(|Program { log, data, names, syncs }| {
        for (after, (synced, committed)) in syncs.iter().enumerate() {
            let expected = |named: usize, written: [usize; FILES]| -> Files {
                names[named]
                    .iter()
                    .map(|(name, file)| (name.clone(), data[written[file - 1]][file - 1].clone()))
                    .collect()
            };
            assert!(
                files(&log.image(&log.crash(after, Loss::Nothing)))
                    == expected(after, [after; FILES])
            );
            assert!(
                files(&log.image(&log.crash(after, Loss::Everything)))
                    == expected(*committed, *synced)
            );
        }
    });
}

#[test]
fn images_with_one_fingerprint_are_equal() {
    for_programs(|Program { log, .. }| {
        let mut seen = BTreeMap::new();
        for (after, loss) in log.losses(true) {
            let image = log.image(&log.crash(after, loss));
            assert_eq!(
                seen.entry(image.fingerprint()).or_insert_with(|| image.clone()).difference(&image),
                None
            );
        }
    });
}

#[test]
fn a_sync_of_a_range_leaves_other_pages_at_risk() {
    let mut log = FileLog::new(DiskImage::empty());
    let file = log.add_inode(Inode::File(FileData::default()), 0o600);
    for index in 0..3 {
        log.edit(DiskEdit::Page { file, index, page: Page::new(&[1]), written: 0..0 });
    }
    log.resize(file, 3 * PAGE_SIZE);
    log.sync(&Synced::File(file, PAGE_SIZE + 1..PAGE_SIZE + 2));
    log.finish(OperationKind::Sync, Some(file));
    assert_eq!(log.at_risk(0), [0, 2]);
}
