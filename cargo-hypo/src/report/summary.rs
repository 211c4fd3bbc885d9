//! Summarises a property's observations for the page.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use hypo_core::cli::ExampleSizes;
use serde_json::Value;

use crate::text::shortened;

const SAMPLES: usize = 8;
/// Candidates for samples are thinned to half when there are this many.
const CANDIDATES: usize = 512;
const LONGEST_TEXT: usize = 600;

const RULE_COUNTS: [&str; 4] = ["ran", "refused", "ready", "waiting"];

#[derive(Default)]
pub struct Summary {
    /// Pinned and stored examples. They are in none of the other counts.
    pub replayed: usize,
    /// The inputs that fuzzing kept, and their edits.
    pub kept: usize,
    pub rejected: usize,
    /// Inputs that came up again, and were not run again.
    pub repeated: usize,
    /// The number of choices of each valid example.
    pub sizes: Vec<f64>,
    pub all_sizes: ExampleSizes,
    /// The seconds that each valid example took, to generate and to run.
    pub times: Vec<f64>,
    pub reasons: BTreeMap<String, usize>,
    pub events: BTreeMap<String, usize>,
    /// For each label, the number of each valid example and its score.
    pub scores: BTreeMap<String, Vec<(f64, f64)>>,
    /// For each rule of a state machine, its totals of [`RULE_COUNTS`].
    pub rules: BTreeMap<String, [u64; 4]>,
    candidates: Vec<Sample>,
    /// The candidates are every `1 << thinned`th valid example.
    thinned: u32,
}

pub struct Sample {
    pub size: f64,
    pub failed: bool,
    pub text: String,
}

impl Summary {
    /// Reads the observations of the property called `name` among the files in `folder`.
    pub fn read(folder: &Path, name: &str) -> io::Result<Self> {
        let mut summary = Self::default();
        for entry in fs::read_dir(folder)? {
            for line in BufReader::new(File::open(entry?.path())?).split(b'\n') {
                // A crash may cut the last line short.
                let record: Value = serde_json::from_slice(&line?).unwrap_or_default();
                if record["type"] == "test_case" && record["property"] == name {
                    summary.add(&record);
                }
            }
        }
        summary.candidates.sort_by(|a, b| a.size.total_cmp(&b.size));
        Ok(summary)
    }

    pub fn valid(&self) -> usize {
        self.sizes.len()
    }

    /// A few valid examples, from the smallest to the largest.
    pub fn samples(&self) -> impl Iterator<Item = &Sample> {
        let (all, count) = (self.candidates.len(), self.candidates.len().min(SAMPLES));
        (0..count).map(move |index| &self.candidates[index * (all - 1) / (count - 1).max(1)])
    }

    fn add(&mut self, record: &Value) {
        let text =
            |field: &str| shortened(record[field].as_str().unwrap_or_default(), LONGEST_TEXT);
        self.repeated +=
            record["metadata"]["repeats_skipped"].as_u64().unwrap_or_default() as usize;
        let count = |key: &str| record["metadata"][key].as_f64().unwrap_or_default() as u64;
        let (choices, filtered) = (count("choices"), count("choices_filtered"));
        match record["how_generated"].as_str().unwrap_or_default() {
            "minimal failing example" => {}
            "explicit example" | "during reuse phase" => self.replayed += 1,
            "kept by fuzzing" | "edit of a kept input" => self.kept += 1,
            _ if record["status"] == "gave_up" => {
                self.rejected += 1;
                self.all_sizes.add(false, choices, filtered);
                *self.reasons.entry(text("status_reason")).or_default() += 1;
            }
            _ => {
                let size = choices as f64;
                self.consider(Sample {
                    size,
                    failed: record["status"] == "failed",
                    text: text("representation"),
                });
                self.sizes.push(size);
                self.all_sizes.add(true, choices, filtered);
                let times =
                    record["timing"].as_object().into_iter().flat_map(|times| times.values());
                self.times.push(times.filter_map(Value::as_f64).sum());
                self.add_features(&record["features"]);
                self.add_rules(&record["metadata"]["rules"]);
            }
        }
    }

    fn add_features(&mut self, features: &Value) {
        let number = self.valid() as f64;
        for (name, value) in features.as_object().into_iter().flatten() {
            let name = shortened(name, LONGEST_TEXT);
            match value.as_f64() {
                Some(score) => self.scores.entry(name).or_default().push((number, score)),
                None => *self.events.entry(name).or_default() += 1,
            }
        }
    }

    fn add_rules(&mut self, rules: &Value) {
        for (name, counts) in rules.as_object().into_iter().flatten() {
            let totals = self.rules.entry(name.clone()).or_default();
            for (total, field) in totals.iter_mut().zip(RULE_COUNTS) {
                *total += counts[field].as_u64().unwrap_or_default();
            }
        }
    }

    fn consider(&mut self, sample: Sample) {
        if self.valid().is_multiple_of(1 << self.thinned) {
            self.candidates.push(sample);
        }
        if self.candidates.len() == CANDIDATES {
            self.candidates = self.candidates.drain(..).step_by(2).collect();
            self.thinned += 1;
        }
    }
}
