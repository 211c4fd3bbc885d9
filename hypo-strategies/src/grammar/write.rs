//! Draws a string of a grammar.

use hypo_core::Data;
use hypo_core::draw::{self, Branches, List, Size};

use super::{Assertion, Grammar, Id, Part};

/// All recursive rules nest under one label, so that a cycle of any length is noticed.
static RECURSION: &str = "grammar rule";

impl Grammar {
    /// As [`draw`](Self::draw), for a grammar that has no `Byte`.
    pub(crate) fn draw_string(&self, data: &mut Data, length: Size) -> Option<String> {
        self.draw(data, length)
            .map(|text| String::from_utf8(text).expect("all parts are characters"))
    }

    /// Draws a string, or gives `None` if one of its assertions fails. It steers toward a length
    /// within `length` where that is easy, without changing what any stored choice means.
    pub(crate) fn draw(&self, data: &mut Data, length: Size) -> Option<Vec<u8>> {
        let mut writer = Writer { grammar: self, text: Vec::new(), assertions: Vec::new() };
        writer.write(data, self.root, length);
        let Writer { mut text, assertions, .. } = writer;
        text.shrink_to_fit();
        assertions.iter().all(|&(holds, at)| holds(&text, at)).then_some(text)
    }
}

struct Writer<'a> {
    grammar: &'a Grammar,
    text: Vec<u8>,
    /// The assertions passed, with their offsets. They are checked once the text is whole.
    assertions: Vec<(&'a Assertion, usize)>,
}

impl Writer<'_> {
    fn push(&mut self, c: char) {
        self.text.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
    }

    fn write(&mut self, data: &mut Data, id: Id, length: Size) {
        let Grammar { parts, lengths, .. } = self.grammar;
        let bounded = length.min > lengths[id].min || length.max < lengths[id].max;
        match &parts[id] {
            Part::Literal(c) => self.push(*c),
            Part::Class(set) => self.push(draw::character(data, set)),
            Part::Byte(set) => self.text.push(draw::character(data, set) as u8),
            Part::Assertion(holds) => self.assertions.push((holds, self.text.len())),
            Part::Sequence(ids) if bounded => {
                let start = self.text.len();
                for (at, &id) in ids.iter().enumerate() {
                    let later = super::total(ids[at + 1..].iter().map(|&id| lengths[id]));
                    self.write(data, id, self.left(length, start, later));
                }
            }
            Part::Sequence(ids) => ids.iter().for_each(|&id| self.write(data, id, Size::ANY)),
            Part::Alternatives(ids, label) => {
                let fits =
                    |&id: &Id| lengths[id].min <= length.max && length.min <= lengths[id].max;
                let weights: Option<Vec<u32>> = (bounded && ids.iter().any(fits))
                    .then(|| ids.iter().map(|id| fits(id).into()).collect());
                let branches =
                    Branches { label, count: ids.len(), weights: weights.as_deref(), exit: 0 };
                draw::branch(data, &branches, |data, index| self.write(data, ids[index], length));
            }
            &Part::Repeat(id, size) => self.repeat(data, id, size, bounded.then_some(length)),
            &Part::Rule { body, label, recursive } => {
                let mut rule = |data: &mut Data| {
                    draw::group(data, label, |data| self.write(data, body, length));
                };
                if recursive { draw::nest(data, RECURSION, rule) } else { rule(data) }
            }
        }
    }

    fn repeat(&mut self, data: &mut Data, id: Id, mut size: Size, length: Option<Size>) {
        let each = self.grammar.lengths[id];
        if let Some(length) = length {
            let most = length.max.checked_div(each.min).unwrap_or(usize::MAX);
            size.max = most.clamp(size.min, size.max);
            size.min = length.min.div_ceil(each.max.max(1)).clamp(size.min, size.max);
        }
        if let Part::Class(set) = &self.grammar.parts[id] {
            return self.text.extend_from_slice(draw::text(data, set, size).as_bytes());
        }
        let (start, mut count) = (self.text.len(), 0);
        let mut list = List::begin(data, size);
        while list.more(data) {
            count += 1;
            let later = Size {
                min: each.min.saturating_mul(size.min.saturating_sub(count)),
                max: each.max.saturating_mul(size.max - count),
            };
            self.write(data, id, length.map_or(Size::ANY, |all| self.left(all, start, later)));
        }
    }

    /// What `length` leaves for one part, after the text from `start` and before `later` parts.
    fn left(&self, length: Size, start: usize, later: Size) -> Size {
        let used = String::from_utf8_lossy(&self.text[start..]).chars().count();
        Size {
            min: length.min.saturating_sub(used).saturating_sub(later.max),
            max: length.max.saturating_sub(used).saturating_sub(later.min),
        }
    }
}
