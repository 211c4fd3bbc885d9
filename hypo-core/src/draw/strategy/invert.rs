//! From a value back to the choices that give it.
//!
//! A strategy's `__invert` mirrors its `generate`: for each draw, it calls the method of [`Choices`]
//! that has the draw's name. Spans are left out, since replaying the choices restores them.

use std::any::type_name;
use std::fmt::{self, Display};
use std::hash::BuildHasher;
use std::panic::Location;

use fnv::FnvBuildHasher;

use super::{IntoStrategy, apart};
use crate::choice::{
    CharSet, Choice, Float, FloatRange, Label, Limit, MAX_CHOICES, MAX_DEPTH, Size, SpanKind, Token,
};
use crate::draw::data::{Body, Data, Input, Keep};
use crate::draw::example::{argument_at, with_stack};
use crate::draw::stop::Stop;
use crate::draw::{Integer, Site};

/// The most choices that a user's value may take. It is more than an example may have, since a
/// large value is first cut down by `phases::from_value`.
pub(crate) const MAX_VALUE_CHOICES: usize = 4 * MAX_CHOICES;

/// Whether the choices of a value were written.
pub type Inverted = Result<(), NoChoices>;

/// Why a value has no choices. It reads as a cause, a remedy and the user's line.
#[derive(Clone, Copy, Debug)]
pub enum NoChoices {
    /// The strategy at this line never gives the value, or its part of the value.
    Outside(Site),
    /// As `Outside`, with a sentence that says which part of the value is wrong.
    Refused(&'static str, Site),
    /// A strategy cannot tell how it would give a value.
    OneWay {
        /// Names the strategy.
        strategy: &'static str,
        /// What the user can do.
        remedy: &'static str,
        /// Its line.
        site: Site,
    },
    /// The value takes more than `MAX_VALUE_CHOICES`.
    TooLarge,
    /// It nests too deep.
    TooDeep,
    /// The search among the strategy's alternatives took too long.
    GaveUp,
}

impl Display for NoChoices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Outside(site) => write!(
                f,
                "the strategy cannot give this value; widen the strategy, or change the value\n  \
                 at {site}"
            ),
            Self::Refused(cause, site) => {
                write!(f, "the strategy cannot give this value: {cause}\n  at {site}")
            }
            Self::OneWay { strategy, remedy, site } => {
                write!(
                    f,
                    "`{strategy}` cannot turn a value back into choices; {remedy}\n  at {site}"
                )
            }
            Self::TooLarge => write!(
                f,
                "the value is past the limit of {MAX_VALUE_CHOICES} choices (a character takes \
                 two); start from a part of it"
            ),
            Self::TooDeep => {
                write!(f, "the value is past {}; start from a part of it", Limit::Depth)
            }
            Self::GaveUp => write!(
                f,
                "the strategy has too many ways to try for this value; start from a smaller \
                 value, or make the strategy's alternatives differ"
            ),
        }
    }
}

/// The choices of a value, as they are written.
#[derive(Debug)]
pub struct Choices {
    tokens: Vec<Token>,
    /// The user's line that made the strategy, as far as that is known.
    site: Site,
    pub(super) depth: usize,
    /// The branches that have been tried in vain.
    failures: usize,
}

/// The choices by which `strategy`, from the line `site`, gives `value`.
pub(crate) fn choices_of<S: IntoStrategy>(
    strategy: &S,
    value: &S::Value,
    site: Site,
) -> Result<Vec<Token>, NoChoices> {
    let mut out = Choices { tokens: Vec::new(), site, depth: 0, failures: 0 };
    with_stack(|| out.value(strategy, value))?;
    Ok(out.tokens)
}

/// Whether this run is the preview of a pinned example, in which its values are inverted into
/// choices.
#[inline(always)]
pub fn inverting(data: &Data) -> bool {
    data.stage.pinned.is_some()
        && data.stage.body == Body::Skip
        && data.is_recording()
        && !data.is_showing()
}

/// Inverts the next argument of a pinned example, and adds its outline to the record's tokens.
/// Such a record has no constraints or ranks, and serves only as the input of another run.
#[track_caller]
pub fn invert_argument<S: IntoStrategy>(data: &mut Data, strategy: &S, value: &S::Value) {
    invert_argument_at(data, Location::caller(), strategy, value);
}

pub(crate) fn invert_argument_at<S: IntoStrategy>(
    data: &mut Data,
    site: Site,
    strategy: &S,
    value: &S::Value,
) {
    let outline = choices_of(strategy, value, site).and_then(|all| outline(strategy, all, site));
    let mut outline = outline.unwrap_or_else(|cause| Stop::Invalid(cause.to_string()).raise());
    outline.insert(0, Token::Open(Label::plain(SpanKind::Section)));
    outline.push(Token::Close);
    if data.record.tokens.is_empty() {
        data.record.tokens = outline;
    } else {
        data.record.tokens.append(&mut outline);
    }
}

/// Checks that `strategy` takes all of `tokens` unchanged, and gives them back as an outline. A
/// value may have millions of tokens, so they are neither copied nor recorded.
fn outline<S: IntoStrategy>(
    strategy: &S,
    mut tokens: Vec<Token>,
    site: Site,
) -> Result<Vec<Token>, NoChoices> {
    let input = Input { strict: true, max_choices: tokens.len(), ..Input::replay(&[]) };
    let replay = apart::run(input, Keep::Verdict, &mut |data| {
        data.tape.outline(std::mem::take(&mut tokens));
        argument_at(data, site, strategy);
    });
    match replay {
        Ok(((), data)) if data.tape.exact && data.tape.is_spent() => Ok(data.tape.into_tokens()),
        Err(invalid @ Stop::Invalid(_)) => invalid.raise(),
        _ => Err(NoChoices::Outside(site)),
    }
}

impl Choices {
    #[inline(always)]
    fn push(&mut self, choice: Choice) -> Inverted {
        self.tokens.push(Token::Choice(choice));
        if self.tokens.len() > MAX_VALUE_CHOICES { Err(NoChoices::TooLarge) } else { Ok(()) }
    }

    /// Writes choices that were found in another way.
    pub fn extend(&mut self, choices: Vec<Choice>) -> Inverted {
        choices.into_iter().try_for_each(|choice| self.push(choice))
    }

    /// The strategy never gives the value.
    pub fn outside(&self) -> NoChoices {
        NoChoices::Outside(self.site)
    }

    /// The strategy never gives the value, for this `cause`.
    pub fn refused(&self, cause: &str) -> NoChoices {
        NoChoices::Refused(crate::util::intern::intern(cause), self.site)
    }

    /// For `draw::versioned`. `version` is not 0.
    pub fn version(&mut self, version: u8) -> Inverted {
        self.push(crate::draw::versions::marker(version))
    }

    /// The strategy gives the value only if `condition` holds.
    #[inline(always)]
    pub fn require(&self, condition: bool) -> Inverted {
        if condition { Ok(()) } else { Err(self.outside()) }
    }

    /// The strategy cannot tell how it would give a value.
    pub fn one_way(&self, strategy: &'static str, remedy: &'static str) -> Inverted {
        Err(NoChoices::OneWay { strategy, remedy, site: self.site })
    }

    /// Blames the line `site` if `write` fails.
    pub fn at<T>(&mut self, site: Site, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.site, site);
        let result = write(self);
        self.site = outer;
        result
    }

    pub(super) fn site(&self) -> Site {
        self.site
    }

    /// For a draw from `strategy`.
    #[inline(always)]
    pub fn value<S: IntoStrategy>(&mut self, strategy: &S, value: &S::Value) -> Inverted {
        strategy.__invert_value(value, self)
    }

    /// For `draw::boolean` and `draw::weighted`.
    pub fn boolean(&mut self, value: bool) -> Inverted {
        self.push(Choice::Bool(value))
    }

    /// For `draw::index`, and for a `draw::branch` whose index is known.
    pub fn index(&mut self, index: usize) -> Inverted {
        self.push(Choice::Int(index as i128))
    }

    /// As [`index`](Self::index), for the result of looking the value up.
    pub fn position(&mut self, found: Option<usize>) -> Inverted {
        self.index(found.ok_or(self.outside())?)
    }

    /// For `draw::integer` and its kin.
    pub fn integer<T: Integer>(&mut self, value: T, lo: T, hi: T) -> Inverted {
        self.require(lo <= value && value <= hi)?;
        self.push(Choice::Int(value.to_bits()))
    }

    /// For `draw::float`.
    pub fn float<T: Float>(&mut self, value: T, range: &FloatRange) -> Inverted {
        self.require(range.contains(value.widen()))?;
        self.push(Choice::Float(value.widen().to_bits()))
    }

    /// For `draw::character`.
    #[inline(always)]
    pub fn character(&mut self, c: char, set: &CharSet) -> Inverted {
        if set.contains(c) { self.push(Choice::Char(c)) } else { Err(self.outside()) }
    }

    /// For `draw::text`.
    pub fn text(&mut self, text: &str, set: &CharSet, size: Size) -> Inverted {
        self.list(size, text.chars(), |c, out| out.character(c, set))
    }

    /// For a `draw::List`. `write` writes one element.
    pub fn list<T>(
        &mut self,
        size: Size,
        elements: impl IntoIterator<Item = T>,
        mut write: impl FnMut(T, &mut Self) -> Inverted,
    ) -> Inverted {
        let mut len = 0;
        for element in elements {
            self.push(Choice::Bool(true))?;
            write(element, self)?;
            len += 1;
        }
        self.require(size.min <= len && len <= size.max)?;
        self.push(Choice::Bool(false))
    }

    /// As [`list`](Self::list), for elements that come in another order on each run, as those of a
    /// `HashSet` do. The choices do not depend on that order.
    pub fn unordered_list<T>(
        &mut self,
        size: Size,
        elements: impl IntoIterator<Item = T>,
        mut write: impl FnMut(T, &mut Self) -> Inverted,
    ) -> Inverted {
        let (start, mut written) = (self.tokens.len(), Vec::new());
        for element in elements {
            write(element, self)?;
            written.push(self.tokens.split_off(start));
        }
        written.sort_by_cached_key(|tokens| FnvBuildHasher::default().hash_one(tokens));
        self.list(size, written, |tokens, out| {
            out.tokens.extend(tokens);
            Ok(())
        })
    }

    /// For a `draw::branch`: takes the first of `count` branches for which `write` succeeds.
    pub fn branch(
        &mut self,
        count: usize,
        mut write: impl FnMut(usize, &mut Self) -> Inverted,
    ) -> Inverted {
        self.first_of(count, |index, out| out.index(index).and_then(|()| write(index, out)))
    }

    /// Keeps the choices of the first of `count` ways in which `write` succeeds.
    pub fn first_of(
        &mut self,
        count: usize,
        mut write: impl FnMut(usize, &mut Self) -> Inverted,
    ) -> Inverted {
        let start = self.tokens.len();
        // The error to report is that of a branch with no inverse, which might have given the
        // value, or else that of the branch that got furthest.
        let (mut error, mut furthest) = (self.outside(), (false, 0));
        for index in 0..count {
            let own = match write(index, self) {
                Err(own @ (NoChoices::Outside(_) | NoChoices::Refused(..))) => own,
                Err(own @ NoChoices::OneWay { .. }) => own,
                result => return result,
            };
            let reach = (matches!(own, NoChoices::OneWay { .. }), self.tokens.len());
            if reach > furthest {
                (error, furthest) = (own, reach);
            }
            self.tokens.truncate(start);
            self.failures += 1;
            if self.failures > 4 * MAX_VALUE_CHOICES {
                return Err(NoChoices::GaveUp);
            }
        }
        Err(error)
    }

    /// For `draw::nest`.
    pub fn nest(&mut self, write: impl FnOnce(&mut Self) -> Inverted) -> Inverted {
        self.depth += 1;
        let result = if self.depth > MAX_DEPTH { Err(NoChoices::TooDeep) } else { write(self) };
        self.depth -= 1;
        result
    }

    /// Writes the choices of `value`, and makes a copy from them, for a later strategy to read.
    pub fn copy<S: IntoStrategy>(
        &mut self,
        strategy: &S,
        value: &S::Value,
    ) -> Result<S::Value, NoChoices> {
        self.replayed(strategy, |out| out.value(strategy, value))
    }

    /// Runs `write`, and gives the value that `strategy` draws from the choices that it added. An
    /// inverse that has to guess uses this to check its guess.
    pub fn replayed<S: IntoStrategy>(
        &mut self,
        strategy: &S,
        write: impl FnOnce(&mut Self) -> Inverted,
    ) -> Result<S::Value, NoChoices> {
        let start = self.tokens.len();
        write(self)?;
        apart::exactly(strategy, &self.tokens[start..], self.site).map(|(value, _)| value)
    }

    /// Inverts a type with `#[hypo(via)]`, which a function makes from generated arguments. `write`
    /// assumes that the value's fields are those arguments. This checks the assumption, by building
    /// the value again from them.
    #[track_caller]
    pub fn unchanged<S: IntoStrategy>(
        &mut self,
        strategy: &S,
        value: &S::Value,
        write: fn(&S::Value, &mut Self) -> Inverted,
    ) -> Inverted {
        let start = self.tokens.len();
        let made = self.replayed(strategy, |out| write(value, out))?;
        let own = self.tokens.split_off(start);
        if write(&made, self).is_ok() && self.tokens[start..] == own {
            return Ok(());
        }
        let remedy =
            "its function changes the fields, so generate its arguments and call it in the test";
        self.at(Location::caller(), |out| out.one_way("#[hypo(via)]", remedy))
    }
}

/// What to do about a strategy that runs the user's code.
pub const USE_PLAIN_VALUES: &str = "generate what it is made from and build it in the test, or use \
     `#[derive(Arbitrary)]` or `st::from_serde().serializable()`";

/// The inverse of a strategy of type `S` that has none of its own.
pub(super) fn unknown<S: ?Sized>(out: &Choices) -> Inverted {
    let name = type_name::<S>();
    out.one_way(name.split('<').next().unwrap_or(name), USE_PLAIN_VALUES)
}
