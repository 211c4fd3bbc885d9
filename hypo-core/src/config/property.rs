//! What the macros tell the engine about a test.

use super::Identity;
use crate::config::settings::Settings;

/// A test, apart from its closure.
#[derive(Clone, Debug)]
pub struct Property {
    /// Where it lives.
    pub identity: Identity,
    /// Whether its body draws.
    pub shape: Shape,
    /// Its generated parameters, in order: each one's name, or the text of its pattern.
    pub arguments: &'static [&'static str],
    /// Its pinned examples, top to bottom.
    pub pins: Vec<Pin>,
    /// From `#[settings]` and `#[seed]`.
    pub settings: Settings,
    /// From `#[reproduce_failure]`.
    pub reproduce: Option<Pin>,
    /// From `#[should_panic]`: the text that the report must hold, which may be empty.
    pub should_panic: Option<&'static str>,
}

/// Whether a test's body draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Its arguments are all that it gets.
    Plain,
    /// It has a `&mut Data`.
    Interactive,
    /// It is a state machine's program.
    Machine,
    /// It is a program whose calls are made on several threads.
    Concurrent,
    /// It is a program that is cut short by crashes and disk errors.
    Durable,
}

impl Shape {
    /// Whether its examples are shown as statements.
    pub(crate) fn is_program(self) -> bool {
        matches!(self, Self::Machine | Self::Concurrent | Self::Durable)
    }
}

/// An attribute that pins examples.
#[derive(Clone, Copy, Debug)]
pub struct Pin {
    /// The examples.
    pub input: PinInput,
    /// Whether they must fail.
    pub should_panic: bool,
    /// Whether one that fails is shrunk too.
    pub shrink: bool,
    /// The attribute's file.
    pub file: &'static str,
    /// The attribute's line.
    pub line: u32,
}

/// What a [`Pin`] holds.
#[derive(Clone, Copy, Debug)]
pub enum PinInput {
    /// Values written in the attribute, which the macro has compiled into the test's closure.
    Values {
        /// How many examples they make.
        count: usize,
    },
    /// The text of a buffer.
    Buffer(&'static str),
}
