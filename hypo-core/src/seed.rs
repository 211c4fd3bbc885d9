//! The seed of a run.

use std::hash::Hasher;

use rand::TryRng;
use rand::rngs::SysRng;

use crate::settings::Config;

/// The seed that the settings ask for, for the test called `name`.
pub(crate) fn for_test(config: &Config, name: &str) -> u64 {
    match config.seed {
        Some(seed) => seed,
        None if config.derandomize => {
            let mut hasher = fnv::FnvHasher::default();
            hasher.write(name.as_bytes());
            hasher.finish() >> 33
        }
        None => random(),
    }
}

/// A new seed, short enough to copy from a report.
pub(crate) fn random() -> u64 {
    u64::from(SysRng.try_next_u32().expect("the system gives no random numbers") >> 1)
}
