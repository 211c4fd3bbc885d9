//! Derives a strategy for a recursive type, and tests a simplifier with it.
//!
//! `cargo test --example derive -- --nocapture`

fn main() {
    println!("This example is a set of tests: cargo test --example derive -- --nocapture");
}

#[cfg(test)]
mod tests {
    use hypo::prelude::*;

    #[derive(Arbitrary, Clone, Debug, PartialEq)]
    enum Expr {
        #[weight(3)]
        Number(#[strategy(-9..=9)] i64),
        Add(Box<Expr>, Box<Expr>),
        Subtract(Box<Expr>, Box<Expr>),
    }

    impl Expr {
        fn value(&self) -> i64 {
            match self {
                Self::Number(n) => *n,
                Self::Add(a, b) => a.value() + b.value(),
                Self::Subtract(a, b) => a.value() - b.value(),
            }
        }

        /// Drops zeros. The bug: `0 - x` is not `x`.
        fn simplified(self) -> Self {
            match self {
                Self::Add(zero, x) | Self::Subtract(zero, x) if *zero == Self::Number(0) => *x,
                other => other,
            }
        }
    }

    /// The report pins the failure as Rust: `#[example(expr = Expr::Subtract(..))]`.
    #[given]
    #[settings(max_examples = 10_000)]
    #[should_panic(expected = "expr = Subtract(Number(0), Number(1)),")]
    fn simplifying_keeps_the_value(expr: Expr) {
        assert_eq!(expr.clone().simplified().value(), expr.value());
    }

    /// A field's strategy may read the fields before it.
    #[derive(Arbitrary, Debug)]
    struct Selection {
        text: Vec<char>,
        #[strategy(0..=text.len())]
        cursor: usize,
    }

    #[given]
    fn splitting_loses_nothing(Selection { text, cursor }: Selection) {
        let (before, after) = text.split_at(cursor);
        assert_eq!([before, after].concat(), text);
    }
}
