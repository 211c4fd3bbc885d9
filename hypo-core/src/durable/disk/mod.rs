//! The model of the disk, which `docs/disk-model.md` states. It touches no real file.

mod crashes;
mod image;
mod log;
#[cfg(test)]
mod tests;

pub(super) use crashes::{Crash, Loss};
pub(super) use image::{
    DiskImage, FileData, Inode, InodeId, NameEdit, PAGE_SIZE, Page, is_same_page,
};
pub(super) use log::{DiskEdit, FileLog, FileOperation, OperationKind, Synced};
