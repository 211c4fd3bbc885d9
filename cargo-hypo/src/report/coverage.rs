//! What `cargo hypo fuzz` has recorded of its progress.

use serde_json::Value;

use crate::suite::Property;
use crate::workspace::package_root;

/// Seconds spent fuzzing the property and the edges covered by then. Empty if it was never fuzzed.
pub fn history(property: &Property) -> Vec<(f64, f64)> {
    let folder = package_root(&property.binary.package).join(".hypo").join("fuzz");
    let file = folder.join(format!("{:016x}", property.key.hash())).join("coverage.jsonl");
    let point = |line| {
        let record: Value = serde_json::from_str(line).ok()?;
        Some((record["seconds"].as_f64()?, record["edges"].as_f64()?))
    };
    std::fs::read_to_string(file).unwrap_or_default().lines().filter_map(point).collect()
}
