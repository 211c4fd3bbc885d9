//! Properties without attributes.

use crate::data::Data;
use crate::sample::{Plan, Sampler};

#[track_caller]
pub(crate) fn sample(count: usize, draw: &mut dyn FnMut(&mut Data)) {
    let mut data = Data::new(Sampler::new(None), 0);
    for index in 0..count as u64 {
        data.restart(crate::choice::MAX_CHOICES);
        data.sampler.start(Plan { seed: 0, index });
        draw(&mut data);
    }
}
