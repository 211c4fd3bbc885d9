//! The stored form of an example: its choices, as bytes for the database and as text for people.
//!
//! docs/database.md describes the format. Each version must decode to the same choices for ever.

mod decode;
mod encode;
mod text;

use std::fmt;

use crate::choice::{Choice, MAX_CHOICES};

/// The largest encoded buffer. An example of [`MAX_CHOICES`] of the widest choices fits.
pub const MAX_BYTES: usize = 48 << 20;

/// The most sections in a buffer.
pub const MAX_SECTIONS: usize = 4096;

/// The first byte of a buffer that has no [`Choice::Name`], which every release can read.
const PLAIN: u8 = 1;

/// The first byte of a buffer that starts with a table of names.
const WITH_NAMES: u8 = 2;

/// The first byte of a buffer that also has a [`Choice::Annotation`].
const ANNOTATED: u8 = 3;

/// The first byte of each entry of a section.
mod tag {
    pub(crate) const FALSE: u8 = 0;
    pub(crate) const TRUE: u8 = 1;
    pub(crate) const INT: u8 = 2;
    pub(crate) const NEGATIVE_INT: u8 = 3;
    pub(crate) const FLOAT: u8 = 4;
    pub(crate) const CHAR: u8 = 5;
    pub(crate) const COPY: u8 = 6;
    /// This tag and those up to `ASCII` are the integers from 0.
    pub(crate) const SMALL_INT: u8 = 7;
    /// In format 3, these four are annotations rather than small integers.
    pub(super) const LABEL_DIGEST: u8 = 27;
    pub(super) const VALUE_DIGEST: u8 = 28;
    pub(super) const END_FIELD: u8 = 29;
    pub(super) const FIELDS: u8 = 30;
    /// With a table of names, this is an index into it rather than the last of the small integers.
    pub(super) const NAME: u8 = 31;
    /// This tag and those up to 127 are the characters with the same codes.
    pub(crate) const ASCII: u8 = 32;
    /// Added to a tag: a `true` comes first, as it does before each element of a collection.
    pub(crate) const AFTER_TRUE: u8 = 128;
}

/// The choices behind one example.
#[derive(Clone, Debug, PartialEq, Eq, Default)]
pub struct Buffer {
    /// One for each argument, then one named `""` for the body's draws, if it made any.
    pub sections: Vec<Section>,
}

/// The choices behind one argument.
#[derive(Clone, Debug, PartialEq, Eq, Default)]
pub struct Section {
    /// The argument's name.
    pub name: String,
    /// Its choices, in the order drawn.
    pub choices: Vec<Choice>,
}

impl Buffer {
    /// Whether it is in format 3.
    pub(crate) fn has_annotations(&self) -> bool {
        let mut entries = self.sections.iter().flat_map(|section| &section.choices);
        entries.any(|entry| matches!(entry, Choice::Annotation(_)))
    }

    /// The form that the database holds.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode::buffer(self)
    }

    /// The inverse of [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BufferError> {
        match decode::buffer(bytes)? {
            (buffer, []) => Ok(buffer),
            _ => Err(BufferError::Damaged),
        }
    }
}

/// Why some bytes or text are not a buffer. It reads as a clause: "the buffer is ..".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferError {
    /// It was cut off, changed, or never was a buffer.
    Damaged,
    /// Its format, of this version, is not known to this release.
    Newer(u8),
    /// It is over [`MAX_BYTES`].
    TooManyBytes,
    /// It holds more than [`MAX_CHOICES`].
    TooManyChoices,
    /// It holds more than [`MAX_SECTIONS`].
    TooManySections,
    /// It is a plain buffer where one that names its test is needed.
    NoTest,
}

impl fmt::Display for BufferError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the buffer ")?;
        match self {
            Self::Damaged => write!(f, "is cut off or damaged"),
            Self::Newer(version) => {
                write!(f, "is damaged, or in format {version}, which needs a newer hypo")
            }
            Self::TooManyBytes => write!(f, "is over the limit of {} MiB", MAX_BYTES >> 20),
            Self::TooManyChoices => write!(f, "is over the limit of {MAX_CHOICES} choices"),
            Self::TooManySections => write!(f, "is over the limit of {MAX_SECTIONS} arguments"),
            Self::NoTest => write!(f, "names no test, as the text of a `Replay it:` line does"),
        }
    }
}

impl std::error::Error for BufferError {}
