//! Maps addresses to lines, by the binary's line table.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use addr2line::{Loader, Location};
use anyhow::{Result, anyhow, ensure};

/// For each file, the lines that have code, and whether each was reached.
pub type Lines = BTreeMap<PathBuf, BTreeMap<usize, bool>>;

/// Adds the lines that `binary` has code for, and counts those in `blocks` as reached. Relative
/// paths start from `root`.
pub fn add(lines: &mut Lines, binary: &Path, root: &Path, blocks: &[Range<u64>]) -> Result<()> {
    let unreadable = |error| anyhow!("cannot read the line table of {}: {error}", binary.display());
    let loader = Loader::new(binary).map_err(unreadable)?;
    let code = loader.get_section_range(b".text").map_or(0..0, |text| text.begin..text.end);
    let mut paths = HashMap::new();
    let mut mark = |Location { file, line, .. }, is_reached| {
        let (file, line) = (file?, line?);
        let path = paths.entry(file).or_insert_with(|| root.join(file).canonicalize().ok());
        *lines.entry(path.clone()?).or_default().entry(line as usize).or_default() |= is_reached;
        Some(())
    };
    let mut rows = 0;
    for (_, _, location) in loader.find_location_range(code.start, code.end).map_err(unreadable)? {
        rows += mark(location, false).map_or(0, |()| 1);
    }
    ensure!(rows > 0, "{} has no line table; do the rustflags strip it?", binary.display());
    for block in blocks {
        // The end of a function's last block is not known. It stops where the next function starts.
        let function = |address| loader.find_symbol_info(address).map(|symbol| symbol.address());
        let own = function(block.start);
        let rows = loader.find_location_range(block.start, block.end).map_err(unreadable)?;
        for (_, _, location) in rows.take_while(|row| function(row.0.max(block.start)) == own) {
            mark(location, true);
        }
    }
    Ok(())
}
