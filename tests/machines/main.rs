//! `#[state_machine]`.

mod basics;
mod bundles;
mod counts;
mod endings;
mod fixtures;
mod generic;
mod products;
mod refusals;
mod runtimes;
mod search;
mod stored;
#[path = "../support/subjects.rs"]
mod subjects;
#[allow(unused)]
#[path = "../engine/support.rs"]
mod support;
