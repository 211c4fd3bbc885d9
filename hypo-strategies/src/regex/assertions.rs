//! Anchors and word boundaries: whether one holds in a string, and whether a pattern's ever can.

use std::array::from_fn;
use std::sync::LazyLock;

use hypo_core::draw::CharSet;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};

use super::compile::Node;

/// All that an assertion can tell about the character on one side of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Edge,
    LineFeed,
    Return,
    AsciiWord,
    UnicodeWord,
    Other,
}
use Side::{AsciiWord, Edge, LineFeed, Other, Return, UnicodeWord};

const SIDES: [Side; 6] = [Edge, LineFeed, Return, AsciiWord, UnicodeWord, Other];

fn side(c: char) -> Side {
    match c {
        '\n' => LineFeed,
        '\r' => Return,
        _ if !regex_syntax::is_word_character(c) => Other,
        _ if c.is_ascii() => AsciiWord,
        _ => UnicodeWord,
    }
}

fn holds(look: Look, before: Side, after: Side) -> bool {
    let ascii = [before, after].map(|side| side == AsciiWord);
    let unicode = [before, after].map(|side| matches!(side, AsciiWord | UnicodeWord));
    let inside_crlf = (before, after) == (Return, LineFeed);
    match look {
        Look::Start => before == Edge,
        Look::End => after == Edge,
        Look::StartLF => matches!(before, Edge | LineFeed),
        Look::EndLF => matches!(after, Edge | LineFeed),
        Look::StartCRLF => matches!(before, Edge | LineFeed | Return) && !inside_crlf,
        Look::EndCRLF => matches!(after, Edge | LineFeed | Return) && !inside_crlf,
        Look::WordAscii => ascii[0] != ascii[1],
        Look::WordAsciiNegate => ascii[0] == ascii[1],
        Look::WordStartAscii => ascii == [false, true],
        Look::WordEndAscii => ascii == [true, false],
        Look::WordStartHalfAscii => !ascii[0],
        Look::WordEndHalfAscii => !ascii[1],
        Look::WordUnicode => unicode[0] != unicode[1],
        Look::WordUnicodeNegate => unicode[0] == unicode[1],
        Look::WordStartUnicode => unicode == [false, true],
        Look::WordEndUnicode => unicode == [true, false],
        Look::WordStartHalfUnicode => !unicode[0],
        Look::WordEndHalfUnicode => !unicode[1],
    }
}

/// Whether `look` holds at the byte offset `at` of `text`.
pub(super) fn holds_at(look: Look, text: &[u8], at: usize) -> bool {
    // `None` where the nearest bytes are not UTF-8.
    let nearest = |bytes: Option<&[u8]>| str::from_utf8(bytes?).ok()?.parse().ok().map(side);
    let before = (1..=4).find_map(|len| nearest(text.get(at.checked_sub(len)?..at)));
    let after = (1..=4).find_map(|len| nearest(text.get(at..at + len)));
    let before = if at == 0 { Some(Edge) } else { before };
    let after = if at == text.len() { Some(Edge) } else { after };
    match (look, before, after) {
        (Look::WordUnicodeNegate | Look::WordStartHalfUnicode, None, _)
        | (Look::WordUnicodeNegate | Look::WordEndHalfUnicode, _, None) => false,
        _ => holds(look, before.unwrap_or(Other), after.unwrap_or(Other)),
    }
}

/// For assertions, a position in a string is described by the kinds of character before and after
/// it. Each such pair is a *place*, and a set of places is a `u64`.
const PLACES: usize = SIDES.len() * SIDES.len();

fn sides(place: usize) -> (Side, Side) {
    (SIDES[place / SIDES.len()], SIDES[place % SIDES.len()])
}

fn places(keep: impl Fn(Side, Side) -> bool) -> u64 {
    (0..PLACES).filter(|&place| keep(sides(place).0, sides(place).1)).map(|place| 1 << place).sum()
}

/// A node as a transition relation: for each place at which it may start, the set of places at
/// which it may end.
type Moves = [u64; PLACES];

/// Whether some string matches `root` with all of its assertions.
pub(super) fn can_hold(root: &Node) -> bool {
    ends(places(|before, _| before == Edge), &moves(root)) & places(|_, after| after == Edge) != 0
}

fn moves(node: &Node) -> Moves {
    let stay: Moves = from_fn(|place| 1 << place);
    match node {
        Node::Literal(c) => past(&[side(*c)]),
        Node::Class(set) => past(&sides_of(set)),
        Node::Byte(set) => past(&[sides_of(set), vec![UnicodeWord, Other]].concat()),
        Node::Look(look) => {
            let allowed = places(|before, after| holds(*look, before, after));
            stay.map(|place| place & allowed)
        }
        Node::Sequence(nodes) => nodes.iter().fold(stay, |all, node| then(&all, &moves(node))),
        Node::Alternatives(nodes) => {
            nodes.iter().fold([0; PLACES], |all, node| either(&all, &moves(node)))
        }
        Node::Repeat(node, size) => {
            let once = moves(node);
            let optional = (size.max - size.min).min(PLACES);
            then(&power(once, size.min), &power(either(&once, &stay), optional))
        }
    }
}

/// The kinds of character in `set`.
fn sides_of(set: &CharSet) -> Vec<Side> {
    static CLASSES: LazyLock<[(Side, ClassUnicode); 3]> = LazyLock::new(|| {
        [(AsciiWord, "[[:word:]]"), (UnicodeWord, r"[\w--[:ascii:]]"), (Other, r"[\W--\r\n]")].map(
            |(side, pattern)| match regex_syntax::parse(pattern).map(Hir::into_kind) {
                Ok(HirKind::Class(Class::Unicode(class))) => (side, class),
                _ => unreachable!("{pattern} is a class"),
            },
        )
    });
    let members = ClassUnicode::new(set.ranges().map(|(lo, hi)| ClassUnicodeRange::new(lo, hi)));
    let overlaps = |class: &ClassUnicode| {
        let mut shared = members.clone();
        shared.intersect(class);
        !shared.ranges().is_empty()
    };
    let breaks =
        ['\n', '\r'].into_iter().filter(|c| set.ranges().any(|(lo, hi)| (lo..=hi).contains(c)));
    let others = CLASSES.iter().filter(|(_, class)| overlaps(class)).map(|&(side, _)| side);
    breaks.map(side).chain(others).collect()
}

/// The moves past one character of any of these kinds.
fn past(kinds: &[Side]) -> Moves {
    let landings = SIDES.map(|kind| places(|before, _| before == kind && kinds.contains(&kind)));
    from_fn(|place| landings[place % SIDES.len()])
}

fn ends(starts: u64, moves: &Moves) -> u64 {
    (0..PLACES).filter(|place| starts >> place & 1 == 1).fold(0, |all, place| all | moves[place])
}

fn then(first: &Moves, second: &Moves) -> Moves {
    first.map(|middles| ends(middles, second))
}

fn either(one: &Moves, other: &Moves) -> Moves {
    from_fn(|place| one[place] | other[place])
}

fn power(once: Moves, times: usize) -> Moves {
    match times {
        0 => from_fn(|place| 1 << place),
        1 => once,
        _ if times % 2 == 1 => then(&once, &power(once, times - 1)),
        _ => power(then(&once, &once), times / 2),
    }
}
