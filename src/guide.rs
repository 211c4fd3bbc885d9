//! Runs the Rust code of the manual as doctests.
#![cfg(doctest)]

macro_rules! pages {
    ($($(#[$condition:meta])* $module:ident: $file:literal,)*) => {$(
        $(#[$condition])*
        #[doc = include_str!(concat!("../", $file))]
        mod $module {}
    )*};
}

pages! {
    readme: "README.md",
    tutorial: "docs/tutorial.md",
    pinning: "docs/pinning.md",
    properties: "docs/properties.md",
    attributes: "docs/attributes.md",
    state_machines: "docs/state-machines.md",
    strategies: "docs/strategies.md",
    settings: "docs/settings.md",
    #[cfg(all(
        feature = "arbitrary", feature = "arrow", feature = "bytes", feature = "chrono",
        feature = "indexmap", feature = "jiff", feature = "ndarray", feature = "num-bigint",
        feature = "rust_decimal", feature = "serde_json", feature = "sql", feature = "url",
        feature = "uuid",
    ))]
    integrations: "docs/integrations.md",
}
