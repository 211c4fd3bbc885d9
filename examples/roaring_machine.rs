//! A state machine that finds a real bug in roaring 0.11.3 by comparing its bitmap with a
//! `BTreeSet`: removing the smallest or biggest values goes wrong when it uses up a run exactly.
//!
//! `cargo test --example roaring_machine -- --nocapture`

fn main() {
    println!("This example is a set of tests: cargo test --example roaring_machine -- --nocapture");
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use hypo::prelude::*;
    use roaring::RoaringBitmap;

    #[derive(Default)]
    struct Bitmap {
        bitmap: RoaringBitmap,
        model: BTreeSet<u32>,
    }

    // The bug is known, so the test expects it. The report is printed all the same.
    #[state_machine]
    #[settings(max_examples = 10_000, report_multiple_bugs = false)]
    #[should_panic(expected = "state.remove_")]
    impl Bitmap {
        #[rule(value = 0..100)]
        fn insert(&mut self, value: u32) {
            assert_eq!(self.bitmap.insert(value), self.model.insert(value));
        }

        #[rule(value = 0..100)]
        fn remove(&mut self, value: u32) {
            assert_eq!(self.bitmap.remove(value), self.model.remove(&value));
        }

        #[rule(start = 0..100, length = 0..20)]
        fn insert_range(&mut self, start: u32, length: u32) {
            self.bitmap.insert_range(start..start + length);
            self.model.extend(start..start + length);
        }

        #[rule(count = 0..=self.model.len())]
        fn remove_smallest(&mut self, count: usize) {
            self.bitmap.remove_smallest(count as u64);
            for _ in 0..count {
                self.model.pop_first();
            }
        }

        #[rule(count = 0..=self.model.len())]
        fn remove_biggest(&mut self, count: usize) {
            self.bitmap.remove_biggest(count as u64);
            for _ in 0..count {
                self.model.pop_last();
            }
        }

        #[invariant]
        fn matches_model(&self) {
            assert_eq!(self.bitmap.len(), self.model.len() as u64);
            assert_eq!(Vec::from_iter(&self.bitmap), Vec::from_iter(self.model.iter().copied()));
        }
    }
}
