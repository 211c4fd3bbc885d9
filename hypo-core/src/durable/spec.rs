//! What the macro tells the engine about a store.

/// A store's methods, and what it promises.
pub struct StoreSpec {
    /// The name of the `#[init]` method.
    pub init: &'static str,
    /// The name of the `#[contents]` method.
    pub contents: &'static str,
    /// For each rule: its name, and whether all that came before is safe once it has returned.
    pub rules: &'static [(&'static str, bool)],
    /// False under `crash = process`.
    pub loses_power: bool,
    /// Whether nothing is promised about a crash in the first `#[init]`.
    pub skips_creation: bool,
    /// The file and line of the test.
    pub site: (&'static str, u32),
}

impl StoreSpec {
    pub(super) fn error(&self, cause: &str) -> String {
        format!("Cannot test power loss: {cause}\n  at {}:{}", self.site.0, self.site.1)
    }
}
