//! A worker's own time, and which inputs take too much of it.
//!
//! One slow value, such as a large count, would otherwise get nearly all the time: a thousand fast
//! inputs cost nothing beside it. So the values of slow inputs become *suspects*, until a fast
//! input has them too, and inputs with a suspect run only while slow ones have had little time.

use std::time::{Duration, Instant};

use crate::choice::{Choice, Token};
use crate::os::threads;
use crate::util::rng::mix;

/// A slow run takes at least this long, and [`SLOW`] times as long as the usual one.
const LONG: Duration = Duration::from_millis(1);
const SLOW: u32 = 300;

/// Slow runs may have one part in this many of the time.
const SHARE: u32 = 10;

/// A suspect has been in this many slow inputs, with no fast one between.
const STRIKES: u8 = 2;

/// After this many inputs in a row were refused, one runs, since a suspect may be innocent.
const MOST_REFUSED: u32 = 256;

const TABLE: usize = 1 << 12;

pub(super) struct Pace {
    /// The time so far, without that spent waiting for a processor.
    pub(super) now: Duration,
    /// About the median time of a run.
    pub(super) usual: Duration,
    looked: Instant,
    waited: Duration,
    /// The time of the slow runs.
    lost: Duration,
    /// Whether suspects are refused in this turn.
    is_wary: bool,
    refused: u32,
    /// By their keys, the latest values of slow inputs, each with its strikes.
    suspects: Vec<(u32, u8)>,
}

impl Pace {
    pub(super) fn new() -> Self {
        Self {
            now: Duration::ZERO,
            usual: Duration::from_micros(10),
            looked: Instant::now(),
            waited: threads::waited(),
            lost: Duration::ZERO,
            is_wary: false,
            refused: 0,
            suspects: vec![(0, 0); TABLE],
        }
    }

    /// Moves `now` on, and tells by how much.
    pub(super) fn tick(&mut self) -> Duration {
        let now = Instant::now();
        let mut passed = now - std::mem::replace(&mut self.looked, now);
        // Asking the system costs more than most runs.
        if passed >= LONG {
            let before = std::mem::replace(&mut self.waited, threads::waited());
            passed = passed.saturating_sub(self.waited.saturating_sub(before)).max(self.usual);
        }
        self.now += passed;
        passed
    }

    pub(super) fn begin_turn(&mut self) {
        self.is_wary = self.lost * SHARE > self.now;
    }

    /// Whether slow runs have had far more than their share.
    pub(super) fn is_swamped(&self) -> bool {
        self.lost * 2 > self.now
    }

    pub(super) fn is_slow(&self, time: Duration) -> bool {
        time >= LONG && time >= self.usual * SLOW
    }

    /// The input of `tokens` has taken `time`.
    pub(super) fn learn(&mut self, tokens: &[Token], time: Duration) {
        let step = Duration::from_nanos(self.usual.as_nanos() as u64 / 32);
        self.usual = if time > self.usual { self.usual + step } else { self.usual - step };
        let is_slow = self.is_slow(time);
        if is_slow {
            self.lost += time;
            // One turn of the solver may have many runs.
            self.is_wary |= self.is_swamped();
            let mut keys: Vec<u32> = keys(tokens).collect();
            keys.sort_unstable();
            keys.dedup();
            for key in keys {
                match &mut self.suspects[key as usize % TABLE] {
                    (known, strikes) if *known == key => *strikes = STRIKES.min(*strikes + 1),
                    (_, STRIKES) => {}
                    other => *other = (key, 1),
                }
            }
        } else if self.is_wary {
            for key in keys(tokens) {
                let (known, strikes) = &mut self.suspects[key as usize % TABLE];
                if *known == key {
                    *strikes = 0;
                }
            }
        }
    }

    /// Whether the input of `tokens` is likely to be slow, at a time when that is not wanted.
    pub(super) fn refuses(&mut self, tokens: &[Token]) -> bool {
        let refuses = self.is_wary
            && self.refused < MOST_REFUSED
            && keys(tokens).any(|key| self.suspects[key as usize % TABLE] == (key, STRIKES));
        self.refused = if refuses { self.refused + 1 } else { 0 };
        refuses
    }
}

/// What may make an input slow: its rough length, and each argument's values and their rough sizes.
fn keys(tokens: &[Token]) -> impl Iterator<Item = u32> {
    let (mut argument, mut depth) = (0, 0_i32);
    let values = tokens.iter().filter_map(move |token| {
        let (bits, size) = match *token {
            Token::Choice(Choice::Int(n)) => (n as u64, (n as f64).to_bits()),
            Token::Choice(Choice::Float(bits)) => (bits, bits),
            Token::Choice(Choice::Char(c)) => (c.into(), 0),
            Token::Open(_) | Token::Close => {
                depth += if *token == Token::Close { -1 } else { 1 };
                argument += u64::from(depth == 0);
                return None;
            }
            _ => return None,
        };
        // The exponent of the size, and that with the next four bits.
        let [rough, finer] = [size >> 52, size >> 48 | 1 << 16].map(|size| size << 32);
        Some([mix(bits), rough, finer].map(|key| key ^ argument))
    });
    let length = u64::from(tokens.len().leading_zeros());
    values.flatten().chain([length]).map(|key| mix(key) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::choice::{Label, SpanKind};
    use crate::util::rng::Rng;

    /// The share of the time that slow inputs get, and how many of them run, when each takes a second.
    fn slow_inputs(is_slow: fn(u32) -> bool) -> (f64, u32) {
        let (mut pace, mut rng, mut count) = (Pace::new(), Rng::new(1), 0);
        let open = Token::Open(Label::plain(SpanKind::Section));
        while pace.now < Duration::from_secs(100) {
            let mut number = || (rng.next() as u32) >> rng.below(32);
            let arguments = [number(), number()];
            let tokens =
                arguments.map(|n| [open, Token::Choice(Choice::Int(n.into())), Token::Close]);
            pace.begin_turn();
            if !pace.refuses(tokens.as_flattened()) {
                count += u32::from(is_slow(arguments[0]));
                let time = Duration::from_millis(if is_slow(arguments[0]) { 1000 } else { 1 });
                pace.now += time;
                pace.learn(tokens.as_flattened(), time);
            }
        }
        (pace.lost.div_duration_f64(pace.now), count)
    }

    #[test]
    fn slow_values_get_some_time_but_little() {
        for is_slow in [(|n| n == 77) as fn(u32) -> bool, |n| n >= 1 << 28, |n| n >= 7 << 29] {
            let (share, count) = slow_inputs(is_slow);
            assert!(share < 0.2 && count >= 5, "{share} of the time, for {count}");
        }
    }
}
