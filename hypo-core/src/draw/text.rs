//! Drawing characters and strings.

use super::list::{END, List};
use crate::choice::{CharSet, Choice, Constraint, Label, Size, SpanKind, Token};
use crate::draw::data::{Data, Source};
use crate::util::rng::chain;

/// A character of `set`.
pub fn character(data: &mut Data, set: &CharSet) -> char {
    let c = match if data.is_fast() { Source::Random } else { data.source() } {
        Source::Random => data.sampler.character(set),
        Source::Given(Choice::Char(given)) => {
            let c = set.clamp(given);
            data.tape.exact &= c == given;
            c
        }
        Source::Rank(rank) => set.nth(u32::try_from(rank).unwrap_or(u32::MAX)),
        _ => set.nth(data.missing_rank(u128::from(set.count() - 1)) as u32),
    };
    data.tally(c as u64);
    if data.is_recording() {
        record_character(data, set, c);
    }
    c
}

fn record_character(data: &mut Data, set: &CharSet, c: char) {
    data.push(Choice::Char(c), Constraint::Char(set.clone()), set.rank(c).into());
}

/// A string of characters of `set`. It is recorded as a list of [`character`]s, but a random string
/// is composed as a whole, so that it can hold words and literals.
pub fn text(data: &mut Data, set: &CharSet, size: Size) -> String {
    if !(data.is_fast() || data.is_random() && data.tape.is_spent()) {
        let mut text = String::new();
        let mut list = List::begin(data, size);
        while list.more(data) {
            text.push(character(data, set));
        }
        text.shrink_to_fit();
        return text;
    }
    let len = data.sampler.compose_text(set, size);
    data.spend(2 * len);
    let text = encode(&data.sampler.text.slots[..len], &mut data.hash);
    data.tally(END ^ len as u64);
    if data.is_recording() {
        record_text(data, set, size, &text);
    }
    text
}

/// Collects the characters into a string with no spare capacity, as a pin gives, and mixes them into
/// `hash`.
fn encode(chars: &[char], hash: &mut u64) -> String {
    let (mut chained, mut bytes, mut rest) = (*hash, chars.len(), chars);
    while let [c, after @ ..] = rest {
        let code = *c as u64;
        if code >= 0x80 {
            bytes += 1 + (code >= 0x800) as usize + (code > 0xffff) as usize;
        }
        (chained, rest) = (chain(chained, code), after);
    }
    *hash = chained;
    // The optimiser narrows many characters in one instruction.
    if !cfg!(debug_assertions) && bytes == chars.len() {
        return String::from_utf8(chars.iter().map(|&c| c as u8).collect()).expect("it is ASCII");
    }
    let (mut text, mut rest) = (String::with_capacity(bytes), chars);
    while let [c, after @ ..] = rest {
        text.push(*c);
        rest = after;
    }
    text
}

fn record_text(data: &mut Data, set: &CharSet, size: Size, text: &str) {
    data.record.tokens.push(Token::Open(Label::plain(SpanKind::List)));
    let mut len = 0;
    for c in text.chars() {
        let forced = len < size.min;
        data.record.tokens.push(Token::Open(Label::plain(SpanKind::Element)));
        data.push(Choice::Bool(true), Constraint::Flag { forced }, u128::from(!forced));
        record_character(data, set, c);
        data.record.tokens.push(Token::Close);
        len += 1;
    }
    data.push(Choice::Bool(false), Constraint::Flag { forced: len == size.max }, 0);
    data.record.tokens.push(Token::Close);
}
