//! The values that an example has drawn so far, so that later ones can coincide with them.

use super::Wyrand;
use super::text::Chars;

const INTEGERS: usize = 64;
const FLOATS: usize = 16;
const TEXTS: usize = 8;

/// How many of the newest values of each type may be looked at. The rings are never cleared, and
/// are read backward from their heads, so older values have no effect.
#[derive(Clone, Copy, Default)]
pub(super) struct Visible {
    pub(super) integers: u32,
    pub(super) floats: u32,
    /// Lone characters are only counted, so that each can take another literal.
    pub(super) characters: u32,
    pub(super) texts: u32,
    /// The length of the last collection or string, plus one; 0 if there was none.
    pub(super) length: u32,
    /// Whether `Recent::list` is from this example.
    pub(super) list: bool,
    /// Whether the current list takes its bytes or characters from a text.
    pub(super) in_text: bool,
}

impl Visible {
    pub(super) const NONE: Self = Self {
        integers: 0,
        floats: 0,
        characters: 0,
        texts: 0,
        length: 0,
        list: false,
        in_text: false,
    };

    /// After an element that was drawn with nothing visible, shows the values from `before` it again.
    #[inline(always)]
    pub(super) fn extend(&mut self, before: &Self) {
        self.integers = self.integers.wrapping_add(before.integers);
        self.floats = self.floats.wrapping_add(before.floats);
        self.characters = self.characters.wrapping_add(before.characters);
        self.texts = self.texts.wrapping_add(before.texts);
        self.length = before.length;
    }
}

pub(super) struct Recent {
    pub(super) visible: Visible,
    /// Each value with the span of its range, which tells keys, say, from lengths.
    integers: [(u64, u64); INTEGERS],
    integer_head: usize,
    floats: [f64; FLOATS],
    float_head: usize,
    texts: [Chars; TEXTS],
    text_head: usize,
    /// The last list that can be repeated.
    pub(super) list: super::repeats::Pattern,
}

impl Default for Recent {
    fn default() -> Self {
        Self {
            visible: Visible::NONE,
            integers: [(0, 0); INTEGERS],
            integer_head: 0,
            floats: [0.0; FLOATS],
            float_head: 0,
            texts: Default::default(),
            text_head: 0,
            list: Default::default(),
        }
    }
}

/// The slot of a random one of the `seen` newest values in a ring of `size`.
#[inline(always)]
fn slot(rng: &mut Wyrand, head: usize, seen: u32, size: usize) -> usize {
    let back = rng.index(if (seen as usize) < size { seen as usize } else { size });
    head.wrapping_sub(back) & (size - 1)
}

impl Recent {
    #[inline(always)]
    pub(super) fn add_integer(&mut self, word: u64, span: u64) {
        self.integer_head = self.integer_head.wrapping_add(1) & (INTEGERS - 1);
        self.integers[self.integer_head] = (word, span);
        self.visible.integers = self.visible.integers.wrapping_add(1);
    }

    pub(super) fn add_integers(&mut self, words: &[u64], span: u64) {
        let (mut head, mut i) = (self.integer_head, 0);
        while i < words.len() {
            head = head.wrapping_add(1) & (INTEGERS - 1);
            self.integers[head] = (words[i], span);
            i += 1;
        }
        self.integer_head = head;
        self.visible.integers = self.visible.integers.wrapping_add(i as u32);
    }

    /// An earlier integer, most often from a range of this `span`. There must be one visible.
    pub(super) fn integer(&self, rng: &mut Wyrand, span: u64) -> u64 {
        let mut tries = 0;
        loop {
            let at = slot(rng, self.integer_head, self.visible.integers, INTEGERS);
            if self.integers[at].1 == span || tries == 3 {
                return self.integers[at].0;
            }
            tries += 1;
        }
    }

    /// The newest integer from a range of this `span`, if that was a short while ago.
    pub(super) fn last_integer(&self, span: u64) -> Option<u64> {
        let mut back = 0;
        while back < self.visible.integers && back < 8 {
            let at = self.integer_head.wrapping_sub(back as usize) & (INTEGERS - 1);
            if self.integers[at].1 == span {
                return Some(self.integers[at].0);
            }
            back += 1;
        }
        None
    }

    #[inline(always)]
    pub(super) fn add_float(&mut self, value: f64) {
        self.float_head = (self.float_head + 1) % FLOATS;
        self.floats[self.float_head] = value;
        self.visible.floats = self.visible.floats.wrapping_add(1);
    }

    /// An earlier float. There must be one visible.
    pub(super) fn float(&self, rng: &mut Wyrand) -> f64 {
        self.floats[slot(rng, self.float_head, self.visible.floats, FLOATS)]
    }

    /// Keeps the last string, and leaves a spare buffer in its place.
    #[inline(always)]
    pub(super) fn remember_text(&mut self, text: &mut Chars) {
        self.text_head = (self.text_head + 1) % TEXTS;
        std::mem::swap(text, &mut self.texts[self.text_head]);
    }

    /// An earlier string. There must be one visible.
    pub(super) fn text(&self, rng: &mut Wyrand) -> &[char] {
        self.texts[slot(rng, self.text_head, self.visible.texts, TEXTS)].as_slice()
    }
}
