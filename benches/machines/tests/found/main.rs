//! How often each library finds the bug planted in a state machine, and ends on a shortest program.
//!
//! A language model wrote the machines and their bugs. Each is as a user would first write it: the
//! default strategy for each argument, and no weights. `SEEDS` sets the number of runs, and
//! `MACHINE` keeps the machines whose group or name has it.

#[macro_use]
mod libraries;
mod models;

use libraries::{Machine, NAMES, failing_length};

/// Runs, those that found the bug, and those that ended on a shortest program.
#[derive(Clone, Copy, Default)]
struct Score {
    runs: u64,
    found: u64,
    shortest: u64,
}

impl Score {
    fn add(&mut self, other: Self) {
        self.runs += other.runs;
        self.found += other.found;
        self.shortest += other.shortest;
    }

    fn cell(self) -> String {
        let percent = |part: u64, whole: u64| 100.0 * part as f64 / whole as f64;
        match self.found {
            0 => "0".to_owned(),
            found => {
                format!("{:.0} / {:.0}", percent(found, self.runs), percent(self.shortest, found))
            }
        }
    }
}

fn score(machine: &Machine, search: fn(u64), seeds: u64) -> Score {
    let lengths: Vec<_> = (0..seeds).filter_map(|seed| failing_length(|| search(seed))).collect();
    if let Some(length) = lengths.iter().find(|&&length| length < machine.shortest) {
        println!("| {} has a failure of only {length} steps |", machine.name);
        panic!("the shortest program is wrong");
    }
    let shortest = lengths.iter().filter(|&&length| length == machine.shortest).count();
    Score { runs: seeds, found: lengths.len() as u64, shortest: shortest as u64 }
}

#[test]
fn table() {
    let seeds =
        std::env::var("SEEDS").map_or(20, |seeds| seeds.parse().expect("a number of seeds"));
    let wanted = std::env::var("MACHINE").unwrap_or_default();
    std::panic::set_hook(Box::new(|_| {}));
    let mut totals = vec![Score::default(); NAMES.len()];
    println!(
        "\n| % of {seeds} seeds found / % of those shortest | steps | {} |",
        NAMES.join(" | ")
    );
    println!("|---|---|{}", "---|".repeat(NAMES.len()));
    let bold = |label: &str, scores: &[Score]| {
        let cells: Vec<_> = scores.iter().map(|score| format!("**{}**", score.cell())).collect();
        println!("| **{label}** | | {} |", cells.join(" | "));
    };
    let groups =
        [("tuning", models::tuning()), ("held out", models::held_out()), ("new", models::later())];
    for (group, mut machines) in groups {
        machines.retain(|machine| group.contains(&wanted) || machine.name.contains(&wanted));
        let mut sums = vec![Score::default(); NAMES.len()];
        for machine in &machines {
            // A row is printed whole, since the libraries print their failures.
            let mut row = format!("\n| {} | {} |", machine.name, machine.shortest);
            for ((&search, sum), total) in machine.searches.iter().zip(&mut sums).zip(&mut totals) {
                let score = score(machine, search, seeds);
                sum.add(score);
                total.add(score);
                row += &format!(" {} |", score.cell());
            }
            println!("{row}");
        }
        bold(&format!("{group}: {} machines", machines.len()), &sums);
    }
    bold("all", &totals);
}
