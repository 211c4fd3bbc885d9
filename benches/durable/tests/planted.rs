//! Each planted bug, with the calls of the shortest program that shows it. With no bug, each store
//! must pass.

use std::io::Result;
use std::path::Path;

use durable::Map;

macro_rules! subjects {
    ($($store:ident { $($name:ident: $bug:ident, calls = $calls:tt;)* })*) => {$($(
        struct $name(durable::$store::Store);

        #[hypo::durable]
        impl $name {
            #[init]
            fn open(folder: &Path) -> Result<Self> {
                durable::$store::Store::open(folder, durable::$store::Bug::$bug).map(Self)
            }

            #[rule]
            fn put(&mut self, key: u8, value: Vec<u8>) -> Result<()> {
                self.0.set(key, Some(value))
            }

            #[rule]
            fn remove(&mut self, key: u8) -> Result<()> {
                self.0.set(key, None)
            }

            #[contents]
            fn contents(&self) -> Result<Map> {
                self.0.contents()
            }
        }
    )*)*};
}

subjects! {
    snapshot {
        CorrectSnapshot: None, calls = none;
        WritesInPlace: WritesInPlace, calls = 1;
        SkipsFileSync: SkipsFileSync, calls = 1;
        SkipsFolderSync: SkipsFolderSync, calls = 1;
        SyncsAfterRename: SyncsAfterRename, calls = 1;
        RemovesBeforeRename: RemovesBeforeRename, calls = 2;
        CopiesOver: CopiesOver, calls = 1;
        IgnoresSyncError: IgnoresSyncError, calls = 1;
        IgnoresRenameError: IgnoresRenameError, calls = 1;
        PromotesLeftover: PromotesLeftover, calls = 1;
        TripsOnLeftover: TripsOnLeftover, calls = 1;
        SavesOnDrop: SavesOnDrop, calls = 1;
    }
    log {
        CorrectLog: None, calls = none;
        SkipsChecksums: SkipsChecksums, calls = 1;
        RefusesTornTail: RefusesTornTail, calls = 1;
        SkipsSyncOfRemovals: SkipsSyncOfRemovals, calls = 2;
        SyncsOnlyNewSpace: SyncsOnlyNewSpace, calls = 11;
        IgnoresWriteError: IgnoresWriteError, calls = 1;
        SkipsCheckpointSync: SkipsCheckpointSync, calls = 10;
        TruncatesBeforeCheckpoint: TruncatesBeforeCheckpoint, calls = 10;
        RepairsInPlace: RepairsInPlace, calls = 2;
    }
    pages {
        CorrectPages: None, calls = none;
        SkipsBarrier: SkipsBarrier, calls = 1;
        SkipsHeaderSync: SkipsHeaderSync, calls = 1;
        SyncsWrongRange: SyncsWrongRange, calls = 2;
        SyncsAsynchronously: SyncsAsynchronously, calls = 1;
        RefusesEmptyFile: RefusesEmptyFile, calls = 0;
    }
    files {
        CorrectFiles: None, calls = none;
        SkipsValueSync: SkipsValueSync, calls = 1;
        SyncsBeforeFlush: SyncsBeforeFlush, calls = 1;
        RemovesOldValueFirst: RemovesOldValueFirst, calls = 2;
        ReusesFile: ReusesFile, calls = 2;
    }
}
