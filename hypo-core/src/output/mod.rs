//! What a run leaves behind: its report, database rows, observations and statistics.

pub(crate) mod comparison;
pub mod database;
pub(crate) mod observe;
pub(crate) mod report;
pub(crate) mod sections;
pub(crate) mod sizes;
pub(crate) mod statistics;
