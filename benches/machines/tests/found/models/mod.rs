//! Each model holds a small system with one bug, and what the system should be.

mod caches;
mod later;
mod services;
mod stores;
mod structures;

use crate::libraries::Machine;

macro_rules! machines {
    ($($module:ident::$name:ident),* $(,)?) => {
        vec![$($module::$name::machine()),*]
    };
}

/// The machines on which changes to the generator are tried.
pub fn tuning() -> Vec<Machine> {
    machines![
        stores::delete_not_synced,
        stores::tombstone_dropped,
        stores::savepoint_shadowed,
        stores::hard_link,
        caches::lru_overwrite,
        caches::stale_timer,
        caches::interner_revival,
        caches::negative_cache,
        services::frozen_account,
        services::lock_upgrade,
        services::old_password,
        services::amended_order,
        structures::probe_chain,
        structures::ring_growth,
        structures::leaf_separator,
        structures::undo_dirty,
    ]
}

/// The machines whose results are only looked at once such a change is settled.
pub fn held_out() -> Vec<Machine> {
    machines![
        stores::stale_index,
        stores::log_truncation,
        caches::write_back,
        caches::memo_dependency,
        services::redelivery,
        services::double_subscription,
        structures::replicated_set,
        structures::graph_edges,
    ]
}

/// The machines that were written after the last such change.
pub fn later() -> Vec<Machine> {
    machines![
        later::displaced_pair,
        later::oldest_snapshot,
        later::stale_priority,
        later::second_group,
        later::lost_permit,
        later::merged_reservation,
        later::idle_union,
        later::counted_twice,
    ]
}
