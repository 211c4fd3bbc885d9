//! Keeps comparison tracing from teaching the fuzzer a credential, which would then be in reports,
//! the corpus and the committed database.

use super::coverage::Comparisons;
use crate::choice::Token;
use crate::config::Property;
use crate::sample::source::{Credentials, looks_like_credential, names_credential};

/// A shorter variable, or compared string, is more likely a keyword than a credential.
const SHORTEST: usize = 8;

/// The credentials of the source and of the environment.
pub(super) struct Secrets(Credentials);

impl Secrets {
    pub(super) fn of(property: &Property) -> Self {
        let mut credentials = Credentials::of_package(&property.identity.package_root());
        for (name, value) in std::env::vars_os() {
            let is_path = std::path::Path::new(&value).exists();
            let value = value.as_encoded_bytes();
            if value.len() >= SHORTEST
                && !is_path
                && (name.to_str().is_some_and(names_credential) || looks_like_credential(value))
            {
                credentials.add(value);
            }
        }
        // A loop that compares a byte at a time is solved from one end. It must stop early, but not
        // inside a public prefix such as `github_pat_`.
        for text in credentials.texts().to_vec() {
            let len = (text.len() / 3).max(6).min(text.len());
            credentials.add(&text[..len]);
            credentials.add(&text[text.len() - len..]);
        }
        Self(credentials)
    }

    /// Whether the input holds a credential, or one end of one. Such an input is never run.
    pub(super) fn occur_among(&self, tokens: &[Token]) -> bool {
        self.0.occur_among(tokens)
    }

    /// Removes from `trace` each comparison with a credential, even one that only a dependency has.
    pub(super) fn redact(&self, trace: &mut Comparisons) {
        let is_secret = |side: &[u8]| {
            self.0.occur_in(side) || side.len() >= SHORTEST && looks_like_credential(side)
        };
        let secret =
            trace.strings.iter().filter(|string| is_secret(string.a()) || is_secret(string.b()));
        for site in secret.map(|string| string.site).collect::<Vec<_>>() {
            trace.forget(site);
        }
    }
}
