//! Changes to text and bytes.

use std::ops::Range;

use super::{Mutation, spans};
use crate::choice::{CharSet, Choice, Constraint, Label, Size, SpanKind, Token};
use crate::draw;
use crate::sample::PAIRS;

/// An element of a list that holds one value.
pub(crate) fn element(value: Token) -> [Token; 4] {
    let open = Token::Open(Label::plain(SpanKind::Element));
    [open, Token::Choice(Choice::Bool(true)), value, Token::Close]
}

/// `bytes` as choices that suit `constraint`: characters if they are UTF-8, or else bytes.
pub(crate) fn letters(constraint: &Constraint, bytes: &[u8]) -> Option<Vec<Choice>> {
    match constraint {
        Constraint::Char(_) => {
            Some(str::from_utf8(bytes).ok()?.chars().map(Choice::Char).collect())
        }
        _ => constraint.is_byte().then(|| bytes.iter().map(|&b| Choice::Int(b.into())).collect()),
    }
}

/// Puts a word into text or bytes, or writes it over them.
pub(super) fn insert(m: &mut Mutation<'_>) -> Option<()> {
    let tree = m.tree;
    let slots = &tree.values[m.rng.index(tree.values.len())..];
    let constraint = tree.constraint(*slots.first()?);
    (constraint.is_byte() || matches!(constraint, Constraint::Char(_))).then_some(())?;
    let word = word(m, constraint.is_byte())?;
    let choices = letters(constraint, &word).filter(|choices| choices.len() * 4 <= m.room())?;
    match tree.element_of(slots[0]).filter(|_| !m.rng.one_in(3)) {
        Some(old) => {
            let at = if m.rng.one_in(2) { old.start } else { old.end };
            m.draft.remove(at..at);
            choices.into_iter().for_each(|new| _ = m.draft.append(&element(Token::Choice(new))));
        }
        None => {
            let alike = slots.iter().take_while(|&&slot| tree.constraint(slot) == constraint);
            alike.zip(choices).for_each(|(&slot, new)| _ = m.draft.set(slot, new));
        }
    }
    Some(())
}

/// Puts one letter into text or bytes: a letter of another example, or a new one.
pub(super) fn insert_letter(m: &mut Mutation<'_>) -> Option<()> {
    let (tree, list, source) = (m.tree, m.list()?, m.source());
    let &first = tree.values_in(&tree.nodes[list.node].slots).first()?;
    tree.element_of(first)?;
    let known =
        m.any(&source.values).filter(|&&slot| source.constraint(slot) == tree.constraint(first));
    let letter = match known {
        Some(&slot) if m.rng.one_in(2) => source.choice(slot),
        _ => m.other_choice(first)?,
    };
    let gap = m.gap(&list);
    m.put(gap, &element(Token::Choice(letter)))
}

/// A word of the dictionary, some random text, or a number in digits or in binary.
fn word(m: &mut Mutation<'_>, is_binary: bool) -> Option<Vec<u8>> {
    if !m.dictionary.given.is_empty() && m.rng.one_in(2) {
        return m.any(&m.dictionary.given).cloned();
    }
    let number = match m.rng.below(8) {
        0..=3 => return m.any(&m.dictionary.words).cloned(),
        4 | 5 => {
            return Some(draw::text(m.fresh(), &CharSet::all(), Size { min: 1, max: 12 }).into());
        }
        6 => *m.any(&m.dictionary.numbers)?,
        _ => draw::integer(m.fresh(), i64::MIN, i64::MAX),
    };
    if !is_binary || m.rng.one_in(4) {
        return Some(number.to_string().into());
    }
    let mut bytes = number.to_le_bytes()[..m.rng.pick(&[2, 4, 8])].to_vec();
    if m.rng.one_in(2) {
        bytes.reverse();
    }
    Some(bytes)
}

/// Treats text as a grammar would: puts brackets around a part, puts another whole text beside a
/// part or in its place, or inserts a word.
pub(super) fn compose(m: &mut Mutation<'_>) -> Option<()> {
    let (tree, list, source) = (m.tree, m.list()?, m.source());
    let &first = tree.values_in(&tree.nodes[list.node].slots).first()?;
    tree.element_of(first)?;
    let spell = |text: &str| {
        let choices = letters(tree.constraint(first), text.as_bytes())?;
        Some(choices.into_iter().flat_map(|c| element(Token::Choice(c))).collect::<Vec<_>>())
    };
    let part = if m.rng.one_in(2) { 0..list.len() } else { m.run_of(&list)? };
    let Range { start, end } = list.tokens(part);
    let other = spans::List::of(source, m.like_span(list.node, source)?);
    let whole = source.tokens(&other.tokens(0..other.len()));
    match m.rng.below(6) {
        4 | 5 => {
            let (word, gap) = (m.fresh().sampler.any_word(), m.gap(&list));
            m.put(gap, &spell(&word)?)
        }
        0 => {
            let (open, close) = m.rng.pick(PAIRS);
            m.put(start..start, &spell(open)?)?;
            m.put(end..end, &spell(close)?)
        }
        1 => m.put(start..end, whole),
        _ => {
            let separator = spell(m.rng.pick(SEPARATORS))?;
            m.put(end..end, &[&separator, whole].concat())
        }
    }
}

/// What stands between the parts of common formats, and the operators of common languages.
const SEPARATORS: &[&str] =
    &["", " ", " ", "\n", "\r\n", ",", ",", ";", ":", "=", ".", "/", "-", "+", "*", "&", "|"];
