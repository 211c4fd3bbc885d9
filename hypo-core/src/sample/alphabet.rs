//! The characters of one example.
//!
//! They come from one to three classes, and often from a palette of a few members of those, so
//! that characters often repeat and stand beside others of their class.

use super::unicode::{ANY, Class, EXOTIC, PLAIN};
use super::{Sampler, Wyrand, literals};
use crate::choice::CharSet;
use crate::util::rng::scale;

/// How many characters a palette has, where 0 is no palette.
const PALETTES: &[usize] = &[0, 0, 0, 0, 0, 1, 2, 2, 3, 3, 4, 5];

pub(super) struct Alphabet {
    /// The bits of the style for which the other fields were chosen.
    style: Option<u64>,
    classes: [Class; 4],
    palette: [char; 8],
    palette_len: usize,
}

impl Default for Alphabet {
    fn default() -> Self {
        Self { style: None, classes: [ANY; 4], palette: ['0'; 8], palette_len: 0 }
    }
}

#[inline(always)]
pub(super) fn member(class: Class, bits: u64) -> char {
    let (first, last) = class[scale(bits << 24, class.len() as u64) as usize];
    let code = first as u32 + scale(bits, (last as u32 - first as u32 + 1) as u64) as u32;
    // The short cut spares a debug build two calls, but is a branch that is hard to predict.
    if cfg!(debug_assertions) && code < 256 {
        return code as u8 as char;
    }
    char::from_u32(code).unwrap_or(first)
}

impl Sampler {
    #[inline(always)]
    pub(super) fn prepare_alphabet(&mut self) {
        if !matches!(self.alphabet.style, Some(style) if style == self.style.bits) {
            self.choose_alphabet();
        }
    }

    fn choose_alphabet(&mut self) {
        let mut rng = Wyrand { state: !self.style.bits };
        let lead = self.style.alphabet(PLAIN.len() + EXOTIC.len());
        let lead = if lead < PLAIN.len() { PLAIN[lead] } else { EXOTIC[lead - PLAIN.len()] };
        let alphabet = &mut self.alphabet;
        alphabet.style = Some(self.style.bits);
        alphabet.classes = [lead; 4];
        let others = rng.pick(&[0, 0, 1, 1, 2]);
        let mut i = 0;
        while i < others {
            let family = if rng.one_in(4) { EXOTIC } else { PLAIN };
            alphabet.classes[1 + i] = rng.pick(family);
            i += 1;
        }
        if others == 1 {
            alphabet.classes[3] = alphabet.classes[1];
        }
        alphabet.palette_len = rng.pick(PALETTES);
        let mut i = 0;
        while i < alphabet.palette_len {
            alphabet.palette[i] = member(alphabet.classes[i & 3], rng.next());
            i += 1;
        }
    }

    /// A character of the example's alphabet, which must have been prepared.
    #[inline(always)]
    pub(super) fn letter(&mut self) -> char {
        let bits = self.rng.next();
        if self.alphabet.palette_len > 0 && !self.style.seeks_distinct {
            self.alphabet.palette[scale(bits, self.alphabet.palette_len as u64) as usize]
        } else {
            member(
                if self.style.seeks_distinct {
                    ANY
                } else {
                    self.alphabet.classes[bits as usize & 3]
                },
                bits,
            )
        }
    }

    /// Appends `count` times what [`letter`](Self::letter) gives.
    pub(super) fn push_any_letters(&mut self, count: usize) {
        let (slots, mut rng, mut i) = (self.text.lengthen(count), self.rng, 0);
        let Alphabet { classes, palette, palette_len, .. } = &self.alphabet;
        if *palette_len > 0 && !self.style.seeks_distinct {
            while i < count {
                slots[i] = palette[rng.index(*palette_len) & 7];
                i += 1;
            }
        } else {
            let classes = if self.style.seeks_distinct { &[ANY; 4] } else { classes };
            while i < count {
                let bits = rng.next();
                slots[i] = member(classes[bits as usize & 3], bits);
                i += 1;
            }
        }
        self.rng = rng;
    }

    /// Appends short runs, each from a class of its own. One such string tries many classes, and
    /// the boundaries between them.
    pub(super) fn push_mixed_classes(&mut self, len: usize) {
        let plain_eighths = self.style.plain_eighths();
        while self.text.len < len {
            let family = if self.rng.below(8) < plain_eighths { PLAIN } else { EXOTIC };
            let (class, mut left) =
                (self.rng.pick(family), self.rng.pick(&[1, 1, 1, 2, 2, 3, 4, 6]));
            while left > 0 && self.text.len < len {
                self.text.push(member(class, self.rng.next()));
                left -= 1;
            }
        }
    }

    /// A character of `set`, from the example's alphabet if the set is large enough to have one.
    pub(super) fn letter_of(&mut self, set: &CharSet) -> char {
        let count = set.count();
        if count > 64 && (count > 1024 || !(self.style.is_uniform || self.style.ignores_alphabet()))
        {
            let c = self.letter();
            if set.contains(c) {
                return c;
            }
        }
        let bits = self.choice_bits(u64::from(count));
        set.member(match bits & 31 {
            0 if count > 32 => 0,
            1 if count > 32 => count - 1,
            _ => scale(bits, count.into()) as u32,
        })
    }

    /// A character of `set` that is drawn on its own.
    pub(crate) fn character(&mut self, set: &CharSet) -> char {
        self.prepare_alphabet();
        let c = match self.literal_character() {
            Some(c) if set.contains(c) => c,
            _ if set.is_all() => self.letter(),
            _ => self.letter_of(set),
        };
        self.recent.visible.characters = self.recent.visible.characters.wrapping_add(1);
        c
    }

    fn literal_character(&mut self) -> Option<char> {
        if self.literals.kinds & literals::STRINGS == 0 {
            None
        } else if self.holds_literal() {
            Some(self.next_text_character())
        } else {
            self.string_literal(self.recent.visible.characters)?.0.chars().next()
        }
    }
}

/// Changes the case of ASCII letters only. Unicode's case tables would make a seed's meaning depend
/// on the compiler's version.
pub(super) fn other_case(c: char) -> char {
    if c.is_ascii_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }
}
