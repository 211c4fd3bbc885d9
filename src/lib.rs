//! Property-based testing in the manner of Hypothesis.
