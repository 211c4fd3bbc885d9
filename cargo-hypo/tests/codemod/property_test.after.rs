use hypo::prelude::*;

#[given(
    x = st::floats::<f64>().allow_nan(false).allow_infinity(false),
    digits = st::from_regex("[0-9]{1,2}"),
)]
fn has_types(x: f64, digits: String) {
    assert!(x.is_finite() && digits.parse::<u8>().is_ok());
}

#[given]
#[settings(max_examples = 30)]
fn has_a_configuration(_n: u8) {}
