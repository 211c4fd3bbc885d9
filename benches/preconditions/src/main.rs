//! How soon hypo finds planted bugs behind a precondition, given only the input's types and `assume`.
//!
//! A task is one bug with one property that it makes false. A model wrote all the code and its bugs.
//! The search was developed with the `tuned` tasks in view, and without running the `held-out` ones.
//!
//! Usage: `preconditions tuned|held-out|shrinking [SEEDS] [INPUTS] [NAME]`. `INPUTS` is the most for
//! one run. `NAME` keeps the kinds that have it in their name, and lists their tasks one by one.
//! `preconditions list` prints each task's set, kind and name.

mod held_out;
#[cfg(test)]
mod kept;
mod tasks;
mod tuned;

use tasks::Kind;

fn main() {
    let mut arguments = std::env::args().skip(1);
    let table = arguments.next().unwrap_or_default();
    let mut number = |default| arguments.next().map_or(default, |n| n.parse().expect("a number"));
    let (seeds, inputs) = (number(5), number(100_000));
    let wanted = arguments.next();
    let keep = |mut kinds: Vec<Kind>| {
        kinds.retain(|kind| kind.name.contains(wanted.as_deref().unwrap_or_default()));
        kinds
    };
    match table.as_str() {
        "tuned" => finding(&keep(tuned::all()), seeds, inputs, wanted.is_some()),
        "held-out" => finding(&keep(held_out::all()), seeds, inputs, wanted.is_some()),
        "shrinking" => shrinking(&keep(tuned::trees()), seeds, inputs, wanted.is_some()),
        "list" => {
            for (set, kinds) in [("tuned", tuned::all()), ("held out", held_out::all())] {
                for kind in kinds {
                    for name in kind.groups.iter().flat_map(|group| group.names()) {
                        println!("{set}\t{}\t{name}", kind.name);
                    }
                }
            }
        }
        _ => panic!("usage: preconditions tuned|held-out|shrinking [SEEDS] [INPUTS] [NAME]"),
    }
}

/// Prints how many tasks are solved within each budget, on at least half of the seeds.
fn finding(kinds: &[Kind], seeds: u64, inputs: u64, lists_tasks: bool) {
    let budgets: Vec<u64> = (2..).map(|n| 10_u64.pow(n)).take_while(|&n| n <= inputs).collect();
    let solved = |medians: &[u64]| {
        let within = |&budget| medians.iter().filter(|&&median| median <= budget).count();
        budgets.iter().map(|budget| within(budget).to_string()).collect::<Vec<_>>().join(" | ")
    };
    let headings: Vec<_> = budgets.iter().map(u64::to_string).collect();
    println!("| solved on half of {seeds} seeds | tasks | {} |", headings.join(" | "));
    println!("|---|---|{}", "---|".repeat(budgets.len()));
    let mut all = Vec::new();
    for kind in kinds {
        let mut medians = Vec::new();
        for group in &kind.groups {
            let runs: Vec<_> = (0..seeds).map(|seed| group.search(seed, inputs)).collect();
            for (task, name) in group.names().into_iter().enumerate() {
                let mut needed: Vec<_> = runs.iter().map(|run| run[task]).collect();
                needed.sort_by_key(|inputs| inputs.unwrap_or(u64::MAX));
                medians.push(needed[(needed.len() - 1) / 2].unwrap_or(u64::MAX));
                if lists_tasks {
                    println!("{name}: {:?}", needed.iter().flatten().collect::<Vec<_>>());
                }
            }
        }
        println!("| {} | {} | {} |", kind.name, medians.len(), solved(&medians));
        all.extend(medians);
    }
    println!("| **all** | {} | {} |", all.len(), solved(&all));
}

/// Prints how many runs end on a value as small as the smallest that any seed gave for their task.
fn shrinking(kinds: &[Kind], seeds: u64, inputs: u64, lists_tasks: bool) {
    println!("| {seeds} seeds | runs that found the bug | % on the smallest | mean calls |");
    println!("|---|---|---|---|");
    for kind in kinds {
        let (mut runs, mut smallest, mut calls) = (0, 0, 0);
        for group in &kind.groups {
            for (task, name) in group.names().into_iter().enumerate() {
                let ends: Vec<_> =
                    (0..seeds).filter_map(|seed| group.shrink(task, seed, inputs)).collect();
                let Some(best) = ends.iter().min_by_key(|end| end.size()) else { continue };
                for end in &ends {
                    runs += 1;
                    smallest += u64::from(end.size() == best.size());
                    calls += end.calls;
                    if lists_tasks && end.size() > best.size() {
                        println!("{name}:\n    {}\nnot {}", end.value, best.value);
                    }
                }
            }
        }
        let (share, calls) = (100 * smallest / runs.max(1), calls / runs.max(1));
        println!("| {} | {runs} | {share} | {calls} |", kind.name);
    }
}
