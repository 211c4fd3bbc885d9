//! How often a run finds the real bugs of published parsers, with each crate's own source and tests
//! as the package under test.
//!
//! Usage: `parser-bugs [SEEDS] [NAME]`. No bug was chosen: a bug is any place at which a property panics.

mod parsers;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic;
use std::path::Path;
use std::process::Command;

use hypo::{Phase, Settings, st};
use parsers::{PARSERS, Property};

/// The numbers of examples in a run. The shorter run is the start of the longer.
const BUDGETS: [u64; 2] = [100, 1_000];

thread_local! {
    static PANICKED_AT: Cell<Option<String>> = const { Cell::new(None) };
}

fn main() {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().expect("every panic has a place");
        let file = Path::new(place.file()).file_name().unwrap_or_default();
        PANICKED_AT.set(Some(format!("{}:{}", file.display(), place.line())));
    }));
    // Recursive parsers overflow a usual stack on deeply nested text, which would end the benchmark.
    let table = std::thread::Builder::new().stack_size(1 << 30).spawn(print_table);
    table.unwrap().join().unwrap_or_else(|_| std::process::exit(1));
}

fn print_table() {
    let mut arguments = std::env::args().skip(1);
    let seeds = arguments.next().map_or(20, |seeds| seeds.parse().expect("a number of seeds"));
    let wanted = arguments.next().unwrap_or_default();
    let metadata = metadata();
    println!(
        "| runs of {seeds} that find it | place | in 100 examples | in 1,000 |\n|---|---|---|---|"
    );
    let mut totals = [0, 0];
    for (name, property) in PARSERS.iter().filter(|(name, _)| name.contains(&wanted)) {
        // SAFETY: the only other thread is waiting for this one.
        unsafe { std::env::set_var("CARGO_MANIFEST_DIR", folder(&metadata, name)) };
        let mut bugs = BTreeMap::<String, Vec<u64>>::new();
        for seed in 0..seeds {
            let found = search(seed, *property);
            found.into_iter().for_each(|(place, after)| bugs.entry(place).or_default().push(after));
        }
        for (place, finds) in bugs {
            let [few, many] = BUDGETS.map(|most| finds.iter().filter(|&&n| n <= most).count());
            totals = [totals[0] + few, totals[1] + many];
            println!("| {name} | {place} | {few} | {many} |");
        }
    }
    println!("| **all** | | **{}** | **{}** |", totals[0], totals[1]);
}

/// The places at which `test` panics in one run, each with the examples that it took to get there.
fn search(seed: u64, test: Property) -> BTreeMap<String, u64> {
    let settings = Settings::default().seed(seed).max_examples(BUDGETS[1]).deadline(None);
    let (mut found, mut examples) = (BTreeMap::new(), 0);
    hypo::find(&settings.phases([Phase::Generate]), st::text(), |input| {
        examples += 1;
        if panic::catch_unwind(|| test(input)).is_err() {
            found.entry(PANICKED_AT.take().expect("the hook saw it")).or_insert(examples);
        }
        false
    });
    found
}

fn metadata() -> serde_json::Value {
    let mut cargo = Command::new(env!("CARGO"));
    let cargo = cargo.args(["metadata", "--format-version=1"]);
    let output = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().expect("cargo runs");
    serde_json::from_slice(&output.stdout).expect("cargo prints JSON")
}

/// Where cargo has unpacked the crate.
fn folder<'a>(metadata: &'a serde_json::Value, name: &str) -> &'a Path {
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == name).expect("it is a dependency");
    Path::new(package["manifest_path"].as_str().expect("a path")).parent().expect("a folder")
}
