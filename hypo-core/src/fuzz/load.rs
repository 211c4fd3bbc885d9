//! Gives a worker the inputs that are already known: pins, kept inputs and the corpus on disk.

use super::corpus::OnDisk;
use super::evaluator::{Evaluator, Halt, Mode};
use super::{CorpusEntry, CorpusFile, Field, Provenance, Task};
use crate::choice::buffer::{Buffer, BufferError};
use crate::config::{Pin, PinInput};
use crate::exec::{Input, Verdict};
use crate::output::sections;

impl Evaluator<'_, '_> {
    /// Offers the corpus the pins, where their strategies can tell the choices behind them.
    pub(super) fn load_pins(&mut self) -> Result<(), Halt> {
        let property = self.property;
        if !self.uses_private {
            self.executor
                .state
                .set(Field::HasPrivate, u64::from(property.pins.iter().any(is_seed)));
            return Ok(());
        }
        for (index, pin) in property.pins.iter().enumerate().filter(|(_, pin)| is_seed(pin)) {
            match pin.input {
                PinInput::Values { count } => {
                    for item in 0..count {
                        let input = Input { pinned: Some((index, item)), ..Input::replay(&[]) };
                        let preview = self.preview(input);
                        if preview.verdict == Verdict::Skipped {
                            self.offer(Input::replay(&preview.record.tokens), Mode::Full)?;
                        }
                    }
                }
                PinInput::Buffer(text) => {
                    if let Ok(buffer) = Buffer::from_text(text) {
                        let tokens = sections::to_tokens(property, &buffer);
                        self.offer(Input::replay(&tokens), Mode::Full)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Offers the corpus the inputs that are kept in the database, which a new checkout starts from.
    pub(super) fn load_kept(&mut self, kept: &[Vec<u8>]) -> Result<(), Halt> {
        for bytes in kept {
            if !self.file.examples().contains_key(&CorpusFile::name(bytes))
                && let Ok(buffer) = Buffer::from_bytes(bytes)
                && let (outcome, Some(cost), _) = self.replay(&buffer)?
            {
                self.admit(outcome, cost, CorpusFile::name(bytes), OnDisk::Lasting);
            }
        }
        Ok(())
    }

    /// Runs the examples on disk that this worker lacks: those of earlier runs, of other workers
    /// and of other machines.
    pub(super) fn load(&mut self) -> Result<(), Halt> {
        self.save()?;
        let mut unknown = Vec::new();
        for (&name, entry) in self.file.examples() {
            if !entry.provenance.is_generated && !self.uses_private {
                self.executor.state.set(Field::HasPrivate, 1);
            } else if self.loaded.insert(name) {
                unknown.push((name, entry.clone()));
            }
        }
        // The small ones own most features, so fewer are taken in only to be dropped.
        unknown.sort_by_key(|(_, entry)| entry.buffer.len());
        for (name, CorpusEntry { buffer, provenance }) in unknown {
            match Buffer::from_bytes(&buffer) {
                Ok(buffer) => self.load_one(name, &buffer, provenance)?,
                // A later release may read it.
                Err(BufferError::Newer(_)) => {}
                Err(_) => self.corpus.discard(name),
            }
        }
        self.save()
    }

    /// Runs an example of the file. A better one may replace it there only if this build sees all
    /// that the example's finder saw, or if the user asked to prune.
    fn load_one(&mut self, name: u64, buffer: &Buffer, then: Provenance) -> Result<(), Halt> {
        let (outcome, cost, fits) = self.replay(buffer)?;
        let (now, prunes) = (self.provenance(&outcome), self.executor.state.task() == Task::Prune);
        // A private example must not replace a generated one, which the database could keep.
        let is_removable = then.is_generated == now.is_generated
            && (prunes || then.run == now.run || then.behaviour == now.behaviour);
        let on_disk = if is_removable { OnDisk::Removable } else { OnDisk::Lasting };
        if prunes && is_removable && !fits {
            self.corpus.discard(name);
        }
        match cost {
            Some(cost) if fits => _ = self.admit(outcome, cost, name, on_disk),
            // What a narrower strategy makes of the example is another example.
            Some(_) => _ = self.offer(Input::replay(&outcome.record.tokens), Mode::Full)?,
            None => {}
        }
        Ok(())
    }
}

/// A pin with `shrink` is often private input, which hypo promises to store nowhere.
fn is_seed(pin: &Pin) -> bool {
    !pin.should_panic && !pin.shrink
}
