//! Characters and strings.

use std::ops::{Range, RangeBounds, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::panic::Location;

use hypo_core::draw::{self, CharSet, IntoSize, List, Site, Size};
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, Strategy, impl_or};

/// The strategy of [`chars`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Chars {
    set: CharSet,
}

/// Any character, with controls, combining marks and astral ones among them.
///
/// The simplest are `'0'` to U+7F, then those below `'0'`, then the rest.
///
/// ```
/// use hypo::prelude::*;
///
/// let wide = hypo::find(&Settings::default().seed(1), st::chars(), |c| c.len_utf8() > 1);
/// assert_eq!(wide, Some('\u{80}'));
/// ```
pub fn chars() -> Chars {
    Chars { set: CharSet::all() }
}

impl Chars {
    /// Only those of `range`, which must not be empty.
    #[track_caller]
    pub fn range(self, range: impl RangeBounds<char>) -> Self {
        Self { set: CharSet::of(&range, Location::caller()) }
    }
}

impl Strategy for Chars {
    type Value = char;

    hypo_core::built_in!();

    #[inline(always)]
    fn generate(&self, data: &mut Data) -> char {
        draw::character(data, &self.set)
    }

    fn __invert(&self, value: &char, out: &mut Choices) -> Inverted {
        out.character(*value, &self.set)
    }
}

/// The strategy of [`text`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Text<A = CharSet> {
    letters: A,
    size: Size,
}

/// Strings of any characters. The simplest is empty.
///
/// ```
/// use hypo::prelude::*;
///
/// let hex = st::text().alphabet("0123456789abcdef").size(1..=8);
/// assert!(hex.samples(100).iter().all(|s| u32::from_str_radix(s, 16).is_ok()));
///
/// let name = st::text().alphabet(st::of('a'..='z') | ('0'..='9')).size(2..);
/// assert_eq!(hypo::find(&Settings::default(), name, |_| true).unwrap(), "aa");
/// ```
#[inline(always)]
pub fn text() -> Text {
    Text { letters: CharSet::all(), size: Size::ANY }
}

impl<A> Text<A> {
    /// The length in characters: a `usize`, or a range of them.
    #[track_caller]
    pub fn size(self, size: impl IntoSize) -> Self {
        Self { size: size.into_size(Location::caller()), ..self }
    }

    /// The characters to use: those of a string or a range, or any strategy of `char`.
    #[track_caller]
    pub fn alphabet<Kind, B: Alphabet<Kind>>(self, alphabet: B) -> Text<B::Letters> {
        Text { letters: alphabet.into_letters(Location::caller()), size: self.size }
    }
}

impl<A: Letters> Strategy for Text<A> {
    type Value = String;

    hypo_core::built_in!();

    #[inline(always)]
    fn generate(&self, data: &mut Data) -> String {
        self.letters.draw_text(data, self.size)
    }

    fn __invert(&self, value: &String, out: &mut Choices) -> Inverted {
        self.letters.invert(value, self.size, out)
    }
}

/// Where the characters of a string come from.
pub trait Letters {
    #[doc(hidden)]
    fn draw_text(&self, data: &mut Data, size: Size) -> String;
    #[doc(hidden)]
    fn invert(&self, text: &str, size: Size, out: &mut Choices) -> Inverted;
}

impl Letters for CharSet {
    #[inline(always)]
    fn draw_text(&self, data: &mut Data, size: Size) -> String {
        draw::text(data, self, size)
    }

    fn invert(&self, text: &str, size: Size, out: &mut Choices) -> Inverted {
        out.text(text, self, size)
    }
}

/// Letters that a strategy draws one by one.
#[derive(Clone, Debug)]
pub struct Drawn<S>(S);

impl<S: Strategy<Value = char>> Letters for Drawn<S> {
    fn draw_text(&self, data: &mut Data, size: Size) -> String {
        let mut list = List::begin(data, size);
        let mut text = String::with_capacity(list.expected());
        while list.more(data) {
            text.push(self.0.__draw(data));
        }
        text.shrink_to_fit();
        text
    }

    fn invert(&self, text: &str, size: Size, out: &mut Choices) -> Inverted {
        out.list(size, text.chars(), |c, out| out.value(&self.0, &c))
    }
}

/// What [`Text::alphabet`] takes. `Kind` keeps the implementations from overlapping.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an alphabet",
    label = "expected a `&str`, a range of `char` or a strategy of `char`"
)]
pub trait Alphabet<Kind> {
    /// The form in which the strategy keeps the alphabet.
    type Letters: Letters;

    #[doc(hidden)]
    fn into_letters(self, site: Site) -> Self::Letters;
}

impl<S: Strategy<Value = char>> Alphabet<Drawn<()>> for S {
    type Letters = Drawn<S>;

    fn into_letters(self, _: Site) -> Drawn<S> {
        Drawn(self)
    }
}

macro_rules! sets {
    ($($type:ty),* => $make:expr) => {$(
        impl Alphabet<CharSet> for $type {
            type Letters = CharSet;

            fn into_letters(self, site: Site) -> CharSet {
                $make(&self, site)
            }
        }
    )*};
}
sets!(&str, String, &String => listed);
sets!(Range<char>, RangeInclusive<char>, RangeFrom<char> => CharSet::of);
sets!(RangeTo<char>, RangeToInclusive<char> => CharSet::of);

fn listed(characters: &str, site: Site) -> CharSet {
    CharSet::from_ranges(characters.chars().map(|c| (c, c))).unwrap_or_else(|| {
        draw::invalid(site, "the alphabet is empty; give it at least one character")
    })
}

impl_or!([] Chars);
impl_or!([A] Text<A>);
