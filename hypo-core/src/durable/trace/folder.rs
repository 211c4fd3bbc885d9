//! Writes an image into a real folder, and removes such folders.

use std::collections::HashMap;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::durable::disk::{DiskImage, FileData, Inode, InodeId, PAGE_SIZE};

/// Makes the folder `root` hold `image` and nothing else. Gives each file and folder, open to read.
pub(crate) fn write_image(root: &Path, image: &DiskImage) -> io::Result<HashMap<InodeId, File>> {
    remove(root)?;
    fs::create_dir(root)?;
    let mut handles = HashMap::from([(DiskImage::ROOT, File::open(root)?)]);
    let mut first_names = HashMap::<InodeId, PathBuf>::new();
    for (path, id) in image.paths() {
        let path = root.join(path);
        if let Some(first) = first_names.get(&id) {
            fs::hard_link(first, path)?;
            continue;
        }
        match &image.inodes[id].0 {
            Inode::Symlink(target) => {
                symlink(target, path)?;
                continue;
            }
            Inode::Folder(_) => fs::create_dir(&path)?,
            Inode::File(data) => write_file(&path, data)?,
        }
        handles.insert(id, File::open(&path)?);
        first_names.insert(id, path);
    }
    // Permissions come last, since they may forbid the work above.
    for (&id, handle) in &handles {
        let permissions = Permissions::from_mode(image.inodes[id].1);
        if handle.metadata()?.permissions().mode() & 0o7777 != permissions.mode() {
            handle.set_permissions(permissions)?;
        }
    }
    Ok(handles)
}

/// Writes each run of adjacent pages at once, and leaves holes between the runs.
fn write_file(path: &Path, data: &FileData) -> io::Result<()> {
    let (file, mut start, mut run) = (File::create_new(path)?, 0, Vec::new());
    for (index, page) in data.pages().filter(|(_, page)| !page.is_empty()) {
        if start + run.len() as u64 != index * PAGE_SIZE {
            file.write_all_at(&run, start)?;
            (start, run) = (index * PAGE_SIZE, Vec::new());
        }
        run.extend_from_slice(page);
    }
    file.write_all_at(&run, start)?;
    if start + (run.len() as u64) < data.len { file.set_len(data.len) } else { Ok(()) }
}

/// Removes a folder if it is there, even if the store has made parts of it read-only. It follows
/// no symbolic link.
pub(crate) fn remove(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            unlock(folder)?;
            fs::remove_dir_all(folder)
        }
        result => result,
    }
}

fn unlock(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path)?.is_dir() {
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
        fs::read_dir(path)?.try_for_each(|entry| unlock(&entry?.path()))?;
    }
    Ok(())
}
