//! The text of a plan, as `Faults::plan` takes it. Pins hold it, so it is a stored format.
//!
//! ```text
//! read 2: short 4; stream 2 flush 1: error; future 1 wait 1: cancel; 'db' call 3: fail
//! ```

use std::fmt::Write;

use super::plan::{Action, Address, Fault, Operation, Target};

/// For each [`Operation`], the word for its source and the word for it.
const OPERATIONS: [(&str, &str); 9] = [
    ("stream", "read"),
    ("stream", "write"),
    ("stream", "flush"),
    ("stream", "seek"),
    ("stream", "close"),
    ("future", "poll"),
    ("future", "wait"),
    ("closure", "point"),
    ("", "call"),
];

/// The word for each [`Action`].
const ACTIONS: [&str; 9] =
    ["short", "pending", "interrupted", "cancel", "fail", "error", "end", "lasting error", "panic"];

/// A label may hold any character but the one between faults.
const ESCAPES: [(&str, &str); 2] = [("%", "%25"), (";", "%3B")];

impl Operation {
    pub(super) fn word(self) -> &'static str {
        OPERATIONS[self as usize].1
    }
}

impl Action {
    pub(crate) fn word(self) -> &'static str {
        ACTIONS[self as usize]
    }
}

pub(super) fn write(plan: &[Fault]) -> String {
    let mut text = String::new();
    for Fault { action, bytes, target } in plan {
        text += if text.is_empty() { "" } else { "; " };
        let _ = match target {
            Target::Scattered { one_in: 1, .. } => write!(text, "every point"),
            Target::Scattered { one_in, seed } => write!(text, "1 in {one_in} points seed {seed}"),
            Target::At(Address { operation, source, label, nth }) => {
                let _ = match OPERATIONS[*operation as usize].0 {
                    "stream" if *source == 0 => Ok(()),
                    "" => {
                        let escape = |text: String, &(from, to): &_| text.replace(from, to);
                        write!(text, "'{}' ", ESCAPES.iter().fold(label.clone(), escape))
                    }
                    noun => write!(text, "{noun} {} ", u64::from(*source) + 1),
                };
                write!(text, "{} {}", operation.word(), u64::from(*nth) + 1)
            }
        };
        let _ = write!(text, ": {}", action.word());
        if *action == Action::Short {
            let _ = write!(text, " {bytes}");
        }
    }
    text
}

/// The plan, or the entry that is not a fault.
pub(super) fn parse(text: &str) -> Result<Vec<Fault>, &str> {
    let entries = text.split(';').map(str::trim).filter(|entry| !entry.is_empty());
    entries.map(|entry| fault(entry).ok_or(entry)).collect()
}

fn fault(entry: &str) -> Option<Fault> {
    let (target, action) = entry.rsplit_once(':')?;
    let (action, bytes) = match action.trim().strip_prefix("short ") {
        Some(bytes) => (Action::Short, positive(bytes.trim())?),
        None => (Action::ALL[1 + ACTIONS[1..].iter().position(|word| *word == action.trim())?], 1),
    };
    let (label, target) = match target.strip_prefix('\'') {
        Some(quoted) => quoted.rsplit_once('\'').map(|(label, rest)| (Some(label), rest))?,
        None => (None, target),
    };
    let at = |noun: &str, source: &str, word: &str, nth: &str| {
        let operation = Operation::ALL[OPERATIONS.iter().position(|own| *own == (noun, word))?];
        let unescape = |text: String, &(to, from): &_| text.replace(from, to);
        let label = ESCAPES.iter().rev().fold(label.unwrap_or_default().to_owned(), unescape);
        let (source, nth) = (positive(source)? - 1, positive(nth)? - 1);
        (operation.actions() & action.bit() != 0).then_some(Target::At(Address {
            operation,
            source,
            label,
            nth,
        }))
    };
    let target = match (label, &Vec::from_iter(target.split_whitespace())[..]) {
        (Some(_), &[word, nth]) => at("", "1", word, nth)?,
        (None, ["every", "point"]) => Target::Scattered { one_in: 1, seed: 0 },
        (None, ["1", "in", one_in, "points", "seed", seed]) => {
            Target::Scattered { one_in: positive(one_in)?, seed: seed.parse().ok()? }
        }
        (None, &[word, nth]) => at("stream", "1", word, nth)?,
        (None, &[noun, source, word, nth]) => at(noun, source, word, nth)?,
        _ => return None,
    };
    Some(Fault { action, bytes, target })
}

fn positive(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|&number| number > 0)
}
