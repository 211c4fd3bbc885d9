//! The cost of a passing example. The workloads are tests, which `benches/run` times from outside.

/// The fourth workload.
#[derive(Clone, Debug, hypo::Arbitrary)]
pub struct Record {
    pub id: u64,
    pub flag: bool,
    pub count: i32,
    pub extra: Option<i32>,
    #[strategy(hypo::st::vecs(hypo::st::integers()).size(0..=8))]
    pub bytes: Vec<u8>,
}

/// A number that `benches/run` passes to the tests.
pub fn parameter(name: &str) -> usize {
    std::env::var(name).expect("set by benches/run").parse().expect("a number")
}
