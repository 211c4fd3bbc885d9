//! The manual. Start with the [tutorial](crate) on the front page.
//!
//! These modules hold only text, and exist only in the documentation. Their examples run as tests.
#![cfg(any(doc, doctest))]

/// A module for each page of `docs`. The examples of a page run only if its features are on.
macro_rules! pages {
    ($($module:ident: $page:literal $(if $($feature:literal)+)?,)*) => {$(
        #[cfg(any(not(doctest), all($($(feature = $feature),+)?)))]
        #[doc = hypo_macros::manual_page!($page)]
        pub mod $module {
            // Tells cargo to render the page again when its file changes.
            const _: &str = include_str!(concat!("../docs/", $page, ".md"));
        }
    )*};
}

pages! {
    attributes: "attributes",
    benchmarks: "benchmarks",
    bridges: "bridges" if "proptest" "quickcheck" "rand09",
    bug_reports: "bug-reports",
    cargo_hypo: "cargo-hypo",
    database: "database",
    debugging: "debugging",
    disk_model: "disk-model",
    errors: "errors",
    faults: "faults" if "tokio",
    from_cargo_fuzz: "from-cargo-fuzz",
    from_hypothesis: "from-hypothesis",
    from_proptest: "from-proptest",
    fuzzing: "fuzzing",
    guarantees: "guarantees",
    inputs: "inputs",
    integrations: "integrations" if
        "arbitrary" "arrow" "bytes" "chrono" "http" "indexmap" "jiff" "ndarray" "num-bigint"
        "rust_decimal" "serde_json" "sql" "url" "uuid",
    own_types: "own-types",
    pinning: "pinning",
    platforms: "platforms",
    power_loss: "power-loss" if "durable",
    preconditions: "preconditions",
    properties: "properties",
    races: "races",
    schemas: "schemas" if "abnf" "json-schema" "serde",
    settings: "settings",
    state_machines: "state-machines",
    strategies: "strategies",
    tools: "tools",
}

const _: &str = include_str!("../docs/tutorial.md");

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
