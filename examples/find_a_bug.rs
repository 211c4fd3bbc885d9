//! Finds a real bug in a published crate: num-rational 0.4.2 panics on parsing some fractions.
//!
//! `cargo test --example find_a_bug -- --nocapture`

fn main() {
    println!("This example is a set of tests: cargo test --example find_a_bug -- --nocapture");
}

#[cfg(test)]
mod tests {
    use hypo::prelude::*;
    use num_rational::Rational64;

    /// Parsing may refuse a fraction, but what it accepts has the value that was written.
    ///
    /// `#[should_panic]` is here because the bug is known: the report is printed, and the test
    /// passes. Take it away to see the test fail, and the input saved for the next run.
    #[given]
    #[settings(max_examples = 10_000)]
    #[should_panic(expected = "-9223372036854775808")]
    fn parsing_keeps_the_value(numerator: i64, denominator: i64) {
        if let Ok(parsed) = format!("{numerator}/{denominator}").parse::<Rational64>() {
            let (top, bottom) = (i128::from(*parsed.numer()), i128::from(*parsed.denom()));
            assert!(bottom > 0);
            assert_eq!(top * i128::from(denominator), i128::from(numerator) * bottom);
        }
    }

    /// A property that holds: whatever the crate prints, it reads back.
    #[given(denominator = 1..)]
    #[example(numerator = i64::MIN, denominator = 1)]
    fn printing_round_trips(numerator: i64, denominator: i64) {
        let fraction = Rational64::new(numerator, denominator);
        assert_eq!(fraction.to_string().parse(), Ok(fraction));
    }
}
