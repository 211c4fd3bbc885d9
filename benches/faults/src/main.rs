//! Measures `hypo::Faults` on real bugs, planted bugs and correct code. It prints Markdown tables.
//!
//! ```text
//! cargo run -- bugs [SEEDS] [FILTER]
//! cargo run -- peer [SEEDS] [FILTER]
//! cargo run -- correct [EXAMPLES] [FILTER]
//! ```

mod correct;
mod planted;
mod real;
mod streams;
mod subject;
mod tasks;

use hypo::{Phase, Settings};
use subject::Bug;

/// The peer gets this many runs. A miss counts as this many, for either library.
const MOST_RUNS: u32 = 2_100;

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let count = |default| {
        arguments
            .get(1)
            .map_or(default, |text| text.parse().expect("a count"))
    };
    let is_wanted = |name: &str| arguments.get(2).is_none_or(|filter| name.contains(filter));
    let bugs = real::bugs().into_iter().chain(planted::bugs());
    let bugs = Vec::from_iter(bugs.filter(|bug| is_wanted(bug.subject.name)));
    match arguments.first().map(String::as_str) {
        Some("bugs") => finding(&bugs, count(20)),
        Some("peer") => against_peer(&bugs, count(100)),
        Some("correct") => false_alarms(count(100_000), &is_wanted),
        _ => panic!("name a table: bugs, peer or correct"),
    }
}

/// How often the body runs until it first fails, with default settings.
fn runs_to_find(bug: &Bug, seed: u64) -> Option<u32> {
    let (runs, failure) =
        (bug.subject.check)(&Settings::default().seed(seed).phases([Phase::Generate]));
    failure.map(|_| runs)
}

fn finding(bugs: &[Bug], seeds: u64) {
    println!(
        "| bug | fewest faults | found in {seeds} | ended on the fewest | median runs to find |"
    );
    println!("|---|---|---|---|---|");
    let (mut all_finds, mut all_fewest) = (0, 0);
    for bug in bugs {
        let (mut runs, mut fewest) = (Vec::new(), 0);
        for seed in 0..seeds {
            let Some(failure) = (bug.subject.check)(&Settings::default().seed(seed)).1 else {
                continue;
            };
            runs.extend(runs_to_find(bug, seed));
            assert!(
                failure.faults >= bug.fewest,
                "{} needs fewer: {}",
                bug.subject.name,
                failure.text
            );
            fewest += usize::from(failure.faults == bug.fewest);
            if seed == 0 || failure.faults > bug.fewest {
                eprintln!("{}, seed {seed}: {}", bug.subject.name, failure.text);
            }
        }
        runs.sort();
        let median = runs
            .get(runs.len() / 2)
            .map_or(String::new(), u32::to_string);
        println!(
            "| {} | {} | {} | {fewest} | {median} |",
            bug.subject.name,
            bug.fewest,
            runs.len()
        );
        (all_finds, all_fewest) = (all_finds + runs.len(), all_fewest + fewest);
    }
    println!("| all {} | | {all_finds} | {all_fewest} | |", bugs.len());
}

/// The mean runs to the first failure, on the bugs of blocking streams.
fn against_peer(bugs: &[Bug], seeds: u64) {
    println!("| bug | hypo | partial-io, as documented | partial-io, at most 8 bytes |");
    println!("|---|---|---|---|");
    std::panic::set_hook(Box::new(|_| {}));
    let mean = |runs: &dyn Fn(u64) -> Option<u32>| {
        (0..seeds)
            .map(|seed| f64::from(runs(seed).unwrap_or(MOST_RUNS)))
            .sum::<f64>()
            / seeds as f64
    };
    let print = |name: &str, [hypo, documented, small]: [f64; 3]| {
        println!("| {name} | {hypo:.1} | {documented:.1} | {small:.1} |");
    };
    let mut rows = Vec::new();
    for bug in bugs {
        let Some(peer) = &bug.peer else { continue };
        let [documented, small] = [128, 8].map(|limit| mean(&|seed| peer(seed, limit)));
        rows.push([mean(&|seed| runs_to_find(bug, seed)), documented, small]);
        print(bug.subject.name, rows[rows.len() - 1]);
    }
    let average = |column: usize, map: fn(f64) -> f64| {
        rows.iter().map(|row| map(row[column])).sum::<f64>() / rows.len() as f64
    };
    print("mean", [0, 1, 2].map(|column| average(column, |runs| runs)));
    print(
        "geometric mean",
        [0, 1, 2].map(|column| average(column, f64::ln).exp()),
    );
}

fn false_alarms(examples: u64, is_wanted: &dyn Fn(&str) -> bool) {
    println!("| correct subject | runs, from {examples} examples | alarm |");
    println!("|---|---|---|");
    for subject in correct::subjects()
        .iter()
        .filter(|subject| is_wanted(subject.name))
    {
        let (runs, failure) = (subject.check)(&Settings::default().seed(0).max_examples(examples));
        let alarm = failure.map_or("none".to_owned(), |failure| failure.text);
        println!("| {} | {runs} | {alarm} |", subject.name);
    }
}
