//! How often shrinking ends on the minimum, and how many calls it takes.
//!
//! `shrinking [--seeds N] [--misses] challenge | further | peers | NAME`

#[cfg(feature = "peers")]
mod peers;
#[path = "../../../tests/shrinking/predicates.rs"]
mod predicates;
#[path = "../../../tests/shrinking/problems/mod.rs"]
#[allow(dead_code, reason = "the budgets are for the tests")]
mod problems;

use problems::{FURTHER, Problem, Run, challenge};

/// The runs of one problem that found a failure.
struct Score {
    runs: Vec<(u64, Run)>,
}

impl Score {
    fn of(problem: &Problem, seeds: u64) -> Self {
        Self { runs: (0..seeds).filter_map(|seed| Some((seed, (problem.run)(seed)?))).collect() }
    }

    fn mean(&self, of: fn(&Run) -> f64) -> f64 {
        self.runs.iter().fold(0.0, |sum, (_, run)| sum + of(run)) / self.runs.len().max(1) as f64
    }

    fn percent(&self) -> f64 {
        self.mean(|run| if run.is_minimum { 100.0 } else { 0.0 })
    }

    fn calls(&self) -> f64 {
        self.mean(|run| run.calls as f64)
    }
}

fn table(title: &str, problems: &[Problem], seeds: u64, show_misses: bool) {
    println!("\n| {title} | found, of {seeds} | on the minimum | calls |\n|---|---|---|---|");
    let (mut percent, mut calls) = (0.0, 0.0);
    for problem in problems {
        let score = Score::of(problem, seeds);
        let (name, found) = (problem.name, score.runs.len());
        println!("| {name} | {found} | {:.1}% | {:.0} |", score.percent(), score.calls());
        (percent, calls) = (percent + score.percent(), calls + score.calls());
        let misses = score.runs.iter().filter(|(_, run)| show_misses && !run.is_minimum);
        misses.take(3).for_each(|(seed, run)| println!("    seed {seed}: {:.200}", run.value));
    }
    println!("| all {} | | {:.1}% | {calls:.0} |", problems.len(), percent / problems.len() as f64);
}

fn main() {
    let (mut seeds, mut show_misses, mut wanted) = (100, false, Vec::new());
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--seeds" => seeds = arguments.next().and_then(|n| n.parse().ok()).expect("a number"),
            "--misses" => show_misses = true,
            _ => wanted.push(argument),
        }
    }
    let wants = |name: &str| wanted.iter().any(|wanted| wanted == name);
    let mut families = vec![("challenge", challenge::problems(), wanted.is_empty())];
    families.extend(FURTHER.map(|(name, problems)| (name, problems(), wants("further"))));
    #[cfg(feature = "peers")]
    families.extend(peers::all().map(|(name, problems)| (name, problems, wants("peers"))));
    for (family, mut problems, whole) in families {
        problems.retain(|problem| whole || wants(family) || wants(problem.name));
        if !problems.is_empty() {
            table(family, &problems, seeds, show_misses);
        }
    }
}
