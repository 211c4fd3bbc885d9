//! Each mistake gives one error, at the right place. `TRYBUILD=overwrite` renews the expectations.
//!
//! The files are not compiled as tests, so a case that needs its types checked carries
//! `#[rust_analyzer::test]`, as `support` explains.

#[test]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
