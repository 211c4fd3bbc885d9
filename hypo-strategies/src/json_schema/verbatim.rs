//! Parts of a user's document that are valid, but that no plan gives, such as an address in quotes.
//!
//! Such a part is held as JSON text with a checksum. hypo cannot tell which edits of it would be
//! valid, so the checksum refuses them all: shrinking keeps the part, replaces it or removes it.

use hypo_core::Data;
use hypo_core::draw::{self, CharSet, Size};
use hypo_core::strategy::{Choices, Inverted};
use serde_json::Value;

use super::goals::{Goal, Planner};

impl Planner {
    pub(super) fn draw_verbatim(&self, data: &mut Data, goal: Goal) -> Option<Value> {
        let text = draw::text(data, &CharSet::all(), Size::ANY);
        (draw::integer(data, 0, u64::MAX) == self.checksum(goal, &text)).then_some(())?;
        // By default `serde_json` may read a float as its neighbour.
        let value: Value = serde_json::from_str(&text).ok()?;
        let value = if value.is_f64() { text.parse::<f64>().ok()?.into() } else { value };
        self.meets(goal, &value).then_some(value)
    }

    pub(super) fn invert_verbatim(&self, goal: Goal, value: &Value, out: &mut Choices) -> Inverted {
        out.require(self.meets(goal, value))?;
        let text = value.to_string();
        out.text(&text, &CharSet::all(), Size::ANY)?;
        out.integer(self.checksum(goal, &text), 0, u64::MAX)
    }

    /// The FNV-1a hash of the text and of its place in the schema. It is part of the stored format.
    fn checksum(&self, goal: Goal, text: &str) -> u64 {
        let paths = self.demands(goal).iter().map(|demand| &*self.schema.paths[demand.id]);
        let bytes = paths.chain([text]).flat_map(str::bytes);
        bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
    }
}
