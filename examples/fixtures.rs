//! Parameters that are not generated: hypo's `#[fixture]`, and rstest's cases and fixtures.
//!
//! `cargo test --example fixtures`

fn main() {
    println!("This example is a set of tests: cargo test --example fixtures -- --nocapture");
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use hypo::prelude::*;
    use rstest::{fixture, rstest};

    /// Stands for something that is slow to set up.
    fn squares() -> Vec<u64> {
        (0..100_000).map(|n| n * n).collect()
    }

    /// A reference is built once and lent to every example. Strategies can read it.
    #[given(n = 0..table.len())]
    fn search_finds_each_square(#[fixture(squares())] table: &[u64], n: usize) {
        assert_eq!(table.binary_search(&table[n]), Ok(n));
    }

    /// A value is built anew for each example, so that none sees what another left behind.
    #[given]
    fn a_first_insert_replaces_nothing(
        #[fixture(BTreeMap::new())] mut map: BTreeMap<String, u8>,
        key: String,
    ) {
        assert_eq!(map.insert(key, 0), None);
    }

    #[fixture]
    fn header() -> String {
        "name".to_owned()
    }

    /// Each case is a test of its own, with its own stored examples.
    #[given(fields = st::vecs(st::text().alphabet("abc ")))]
    #[rstest]
    #[case::csv(",")]
    #[case::tsv("\t")]
    fn splitting_undoes_joining(
        #[case] separator: &str,
        #[from(header)] first: String,
        mut fields: Vec<String>,
    ) {
        fields.insert(0, first);
        assert_eq!(Vec::from_iter(fields.join(separator).split(separator)), fields);
    }
}
