//! Notices a precondition that only small examples meet.

/// The sizes, in choices, of the valid and the rejected examples of one run.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExampleSizes {
    valid: Total,
    rejected: Total,
}

#[derive(Clone, Copy, Debug, Default)]
struct Total {
    examples: u64,
    choices: u64,
}

impl ExampleSizes {
    /// Counts an example that has `choices` choices. `filtered` counts the further choices of
    /// values that its filters refused.
    pub fn add(&mut self, is_valid: bool, choices: u64, filtered: u64) {
        if is_valid {
            self.valid.examples += 1;
            self.valid.choices += choices;
        }
        if !is_valid || filtered > 0 {
            self.rejected.examples += 1;
            self.rejected.choices += choices + filtered;
        }
    }

    /// A warning, if many were rejected and they had over four times the size of the valid ones.
    pub fn warning(&self) -> Option<String> {
        let mean = |total: Total| total.choices as f64 / total.examples as f64;
        let (valid, rejected) = (mean(self.valid), mean(self.rejected));
        let are_many = self.rejected.examples >= (self.valid.examples / 4).max(10);
        (are_many && rejected > 4.0 * valid).then(|| {
            format!(
                "Valid examples are far smaller than rejected ones: {valid:.0} choices on average, \
                 against {rejected:.0}. Large inputs go untested unless a strategy builds valid ones."
            )
        })
    }
}
