//! Prints how often each literal of this package is found. Those of the other benchmarks, which are
//! members of the same workspace, compete with them.

use hypo::prelude::*;

const SEEDS: u64 = 40;

fn row<T: Arbitrary>(name: &str, fails: fn(&T) -> bool) {
    let share = |examples, literals| {
        let found = (0..SEEDS).filter(|&seed| {
            let settings = Settings::default()
                .seed(seed)
                .max_examples(examples)
                .source_literals(literals)
                .phases([Phase::Generate]);
            hypo::find(&settings, st::any::<T>(), fails).is_some()
        });
        100 * found.count() as u64 / SEEDS
    };
    println!("| {name} | {} | {} | {} |", share(100, true), share(1000, true), share(1000, false));
}

#[test]
fn table() {
    println!("\n| % of {SEEDS} seeds | 100 examples | 1,000 | 1,000 without `source_literals` |");
    println!("|---|---|---|---|");
    row("an integer", |&id| literals::integer(id));
    row("a constant, in the second argument", |&(kind, token)| literals::constant(kind, token));
    row("a negative pattern", |&offset| literals::negative(offset));
    row("one past an integer", |&limit| literals::just_past(limit));
    row("two integers at once", |&(major, minor)| literals::two_integers(major, minor));
    row("an element of a list", |readings: &Vec<i32>| literals::element(readings));
    row("an `f64`", |&temperature| literals::float(temperature));
    row("an `f32`", |&gain| literals::single(gain));
    row("a keyword", |word: &String| literals::keyword(word));
    row("a prefix with more after it", |header: &String| literals::prefix(header));
    row("magic bytes", |file: &Vec<u8>| literals::magic_bytes(file));
    row("an integer as text", |text: &String| literals::parsed(text));
}
