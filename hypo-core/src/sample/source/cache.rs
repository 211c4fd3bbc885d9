//! Keeps a scan's result beside the test binary, since nextest starts that binary for each test.
//!
//! The file holds no credential. It is used only while the binary and all that was read are unchanged.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::Literals;
use crate::util::wire::{Wire, garbled};

/// A file that is younger than this could change again and keep its time, on a coarse clock.
const SETTLED: Duration = Duration::from_secs(2);

/// Paths, each with its length and its time of change when it was read.
#[derive(Default)]
pub(super) struct Stamps(Vec<(String, (u64, Duration))>);

impl Stamps {
    pub(super) fn add(&mut self, path: &Path) {
        self.0.push((path.to_string_lossy().into_owned(), stamp(path)));
    }
}

/// Zeros stand for a path with nothing there.
fn stamp(path: &Path) -> (u64, Duration) {
    let Ok(found) = fs::metadata(path) else { return Default::default() };
    let time = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    (found.len(), time.unwrap_or_default())
}

pub(super) struct Cache {
    file: PathBuf,
    /// The package, and the stamp of the binary. A rebuilt binary may have another release of hypo.
    key: (String, (u64, Duration)),
}

impl Cache {
    /// The cache of this binary, if that lies in one of cargo's folders, which `cargo clean` removes.
    pub(super) fn of_this_binary(package_root: &Path) -> Option<Self> {
        let binary = std::env::current_exe().ok()?;
        let is_cargos = |folder: &Path| {
            ["CACHEDIR.TAG", ".rustc_info.json"].iter().any(|mark| folder.join(mark).exists())
        };
        binary.ancestors().skip(1).any(is_cargos).then(|| Self::beside(&binary, package_root))?
    }

    pub(super) fn beside(binary: &Path, package_root: &Path) -> Option<Self> {
        let key = (package_root.to_str()?.to_owned(), stamp(binary));
        Some(Self { file: binary.with_extension("hypo-literals"), key })
    }

    pub(super) fn load(&self) -> io::Result<Literals> {
        let bytes = fs::read(&self.file)?;
        let input = &mut &bytes[..];
        let is_current = |(path, known): &(String, _)| stamp(Path::new(path)) == *known;
        if self.key != Wire::get(input)? || !Vec::get(input)?.iter().all(is_current) {
            return Err(garbled());
        }
        let (integers, floats) = Wire::get(input)?;
        let strings = get_lists(input)?.into_iter().map(String::from_utf8);
        let strings = strings.collect::<Result<_, _>>().map_err(|_| garbled())?;
        Ok(Literals {
            integers,
            floats,
            strings,
            bytes: get_lists(input)?,
            tested: get_lists(input)?,
        })
    }

    /// Stores `literals`, unless a file is too new for its stamp to be trusted.
    pub(super) fn store(&self, literals: &Literals, Stamps(stamps): &Stamps) -> io::Result<()> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        if stamps.iter().any(|(_, (_, time))| time.abs_diff(now) < SETTLED) {
            return Ok(());
        }
        let mut bytes = Vec::new();
        self.key.put(&mut bytes)?;
        stamps.put(&mut bytes)?;
        literals.integers.put(&mut bytes)?;
        literals.floats.put(&mut bytes)?;
        put_lists(&literals.strings, &mut bytes)?;
        put_lists(&literals.bytes, &mut bytes)?;
        put_lists(&literals.tested, &mut bytes)?;
        // Other tests may be reading the file.
        let draft = self.file.with_extension(format!("hypo-literals{}", std::process::id()));
        let stored = fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, &self.file));
        stored.inspect_err(|_| _ = fs::remove_file(&draft))
    }
}

/// [`Wire`] would make a call for each byte.
fn put_lists(lists: &[impl AsRef<[u8]>], out: &mut Vec<u8>) -> io::Result<()> {
    lists.len().put(out)?;
    for list in lists.iter().map(AsRef::as_ref) {
        out.extend((list.len() as u16).to_le_bytes());
        out.extend_from_slice(list);
    }
    Ok(())
}

fn get_lists(input: &mut &[u8]) -> io::Result<Vec<Vec<u8>>> {
    let (mut left, mut lists) = (usize::get(input)?, Vec::new());
    while left > 0 {
        let [low, high, rest @ ..] = *input else { return Err(garbled()) };
        let len = *low as usize | (*high as usize) << 8;
        let Some((list, rest)) = rest.split_at_checked(len) else { return Err(garbled()) };
        lists.push(list.to_vec());
        (*input, left) = (rest, left - 1);
    }
    Ok(lists)
}
