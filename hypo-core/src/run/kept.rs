//! Reads a property's kept inputs from the database, and runs them.

use super::recorder::Recorder;
use crate::choice::buffer::Buffer;
use crate::config::Property;
use crate::config::settings::Phase;
use crate::output::database::Store;
use crate::output::{comparison, sections};
use crate::phases::kept::KeptInputs;
use crate::phases::mutate::Mutator;
use crate::phases::search::Search;

/// Runs the kept inputs and their edits, as far as the `phases` have them, until one fails.
pub(super) fn run<'a>(property: &Property, search: &mut Search<'a, Recorder<'a>>) -> KeptInputs {
    let (config, store) = (search.config, search.listener.persister.store());
    if !config.phases.contains(&Phase::Reuse) || config.max_corpus_examples == Some(0) {
        return KeptInputs::default();
    }
    let encoded = store.map(Store::kept).unwrap_or_default();
    if encoded.is_empty() {
        return KeptInputs::default();
    }
    let buffers: Vec<_> = encoded.iter().flat_map(|bytes| Buffer::from_bytes(bytes)).collect();
    let mut inputs = buffers.iter().map(|buffer| sections::to_tokens(property, buffer));
    let mut kept = KeptInputs::new(config, &mut inputs);
    search.listener.is_running_kept = true;
    kept.replay(search, &|index, outcome| comparison::fits(property, &buffers[index], outcome));
    if config.phases.contains(&Phase::Generate) {
        let literals = config.source_literals.then(|| property.identity.package_root());
        let mutator = Mutator::new(!search.seed, literals);
        kept.edit(search, mutator);
    }
    search.listener.end_kept(encoded.len(), kept.unfit);
    if !(search as &Search<'_>).has_real_failure() {
        // They run on top of `max_examples`.
        search.valid = 0;
    }
    kept
}
