//! Draws that enclose other draws.

use crate::choice::{Label, SpanKind};
use crate::draw::data::{Data, Mark};
use crate::draw::stop::{Rejector, Site, Stop};
use crate::sample::Growth;

/// How often a filter tries before it rejects the example.
const TRIES: usize = 16;

/// Makes the draws of `value` one unit for the shrinker.
#[inline(always)]
pub fn group<T>(data: &mut Data, label: &'static str, value: impl FnOnce(&mut Data) -> T) -> T {
    if !data.is_fast() {
        data.open(Label::named(SpanKind::Group, label));
    }
    let value = value(data);
    if !data.is_fast() {
        data.close();
    }
    value
}

/// A [`group`] for a value that may be recursive. When groups with the same `label` nest, hypo
/// steers the recursion to an end, limits its depth, and grows the stack as needed.
#[inline(always)]
pub fn nest<T>(data: &mut Data, label: &'static str, value: impl FnOnce(&mut Data) -> T) -> T {
    let outer = data.enter_nest(label);
    let value = if outer.needs_stack { data.deeper(value) } else { value(data) };
    data.leave_nest(&outer);
    value
}

/// Calls `value` until it gives `Some`, as a filter does. The draws of failed tries are forgotten.
/// Too many failed tries reject the example, and `site` is blamed.
pub fn attempt<T>(data: &mut Data, site: Site, mut value: impl FnMut(&mut Data) -> Option<T>) -> T {
    group(data, "filter", |data| {
        let (before, growth) = (data.mark(), data.sampler.growth);
        let (mut tries, mut largest, choices_left) = (0, 0, data.choices_left);
        loop {
            let value = value(data);
            let size = choices_left.saturating_sub(data.choices_left);
            largest = if size > largest { size } else { largest };
            if let Some(value) = value {
                data.filtered += largest - size;
                data.sampler.growth = growth;
                return value;
            }
            tries += 1;
            retry(data, site, &before, tries);
        }
    })
}

fn retry(data: &mut Data, site: Site, before: &Mark, tries: usize) {
    if data.tape.strict || tries == TRIES {
        Stop::Rejected(Rejector::Filter, site).raise();
    }
    data.rewind(before);
    if data.is_random() {
        data.sampler.growth = Growth::Free;
        data.sampler.vary(tries);
    } else {
        data.nudge = tries as u64;
    }
}
