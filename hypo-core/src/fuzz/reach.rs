//! For `--coverage`: runs all that is known of a property, and lists the code that this reaches.

use std::fs::File;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::coverage::{Blocks, Counters};
use super::evaluator::SharingExecutor;
use super::{Field, Folder};
use crate::choice::buffer::Buffer;
use crate::config::settings::Config;
use crate::config::{PinInput, Property};
use crate::exec::{Executor, Input, RunOptions};
use crate::output::database::Store;
use crate::output::sections;
use crate::sample::Plan;

/// The corpus tells apart only the branches that the optimiser left. Random examples fill in the
/// others: this many, unless they take longer than this.
const RANDOM: (u64, Duration) = (2000, Duration::from_secs(2));

/// Writes the addresses of each block that ran to the state's list of blocks, a line for each. That
/// is done after each example, since the next may end the process.
pub(crate) fn list_blocks(
    property: &Property,
    config: &Config,
    mut executor: SharingExecutor<'_>,
) -> io::Result<()> {
    let corpus = Folder::around(executor.state).corpus()?;
    let mut list = File::create(executor.state.blocks_file())?;
    let (mut counters, blocks) = (Counters::new(), Blocks::new());
    let mut is_listed = vec![false; counters.len()];
    // After an input has ended the process, the next worker goes on from the input after it.
    let mut done = 0..executor.state.get(Field::EarlierRuns);
    let mut run = |input: Input<'_>| {
        if done.next().is_some() {
            return Ok(());
        }
        executor.run(input, RunOptions::default());
        let mut lines = String::new();
        counters.drain(|counter, _| {
            if !std::mem::replace(&mut is_listed[counter], true)
                && let Some(addresses) = blocks.addresses(counter)
            {
                lines += &format!("{} {}\n", addresses.start, addresses.end);
            }
        });
        list.write_all(lines.as_bytes())
    };

    let store = config.database.as_ref().map(|file| Store::new(file, property.identity.key()));
    let mut encoded = store.as_ref().map(Store::kept).unwrap_or_default();
    encoded.extend(corpus.examples().values().map(|entry| entry.buffer.clone()));
    encoded.sort();
    let mut buffers: Vec<Buffer> =
        encoded.iter().flat_map(|bytes| Buffer::from_bytes(bytes)).collect();
    let mut pinned = Vec::new();
    for (index, pin) in property.pins.iter().enumerate() {
        match pin.input {
            PinInput::Values { count } => pinned.extend((0..count).map(|item| (index, item))),
            PinInput::Buffer(text) => buffers.extend(Buffer::from_text(text)),
        }
    }
    let stored = store.iter().flat_map(Store::load).filter(|stored| !stored.fatal);
    buffers.extend(stored.map(|stored| stored.buffer));
    for buffer in &buffers {
        run(Input::replay(&sections::to_tokens(property, buffer)))?;
    }
    for pin in pinned {
        run(Input { pinned: Some(pin), ..Input::replay(&[]) })?;
    }
    run(Input::replay(&[]))?;
    let started = Instant::now();
    let mut indices = (0..RANDOM.0).take_while(|_| started.elapsed() < RANDOM.1);
    indices.try_for_each(|index| run(Input::random(Plan { seed: 0, index })))
}
