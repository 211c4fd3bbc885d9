//! What the macros tell the engine about a test, and the calls that its closure makes.

mod example;

pub use example::{
    argument, pinned, retract_line, returned_error, show_argument, show_line, showing, start_body,
    step_argument, with_stack,
};

pub use crate::context::{note, noting};
pub use crate::draw::Steps;

/// Where a test lives.
#[derive(Clone, Copy, Debug)]
pub struct Identity {
    /// `CARGO_PKG_NAME`.
    pub package: &'static str,
    /// `CARGO_MANIFEST_DIR`.
    pub manifest_dir: &'static str,
    /// `module_path!()`.
    pub module: &'static str,
    /// The function's name.
    pub name: &'static str,
    /// What rstest adds to the test's path, such as `case_1`.
    pub case: Option<&'static str>,
    /// `CARGO_BIN_NAME`, which binaries and examples have.
    pub bin: Option<&'static str>,
    /// Whether `CARGO_TARGET_TMPDIR` is set, as it is for integration tests and benchmarks.
    pub integration: bool,
    /// `file!()`.
    pub file: &'static str,
    /// The line of the test.
    pub line: u32,
    /// The text by which `cargo hypo` finds the property in a test binary.
    pub marker: &'static str,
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
}

/// An attribute that pins examples.
#[derive(Clone, Copy, Debug)]
pub struct Pin {
    /// The examples.
    pub input: PinInput,
    /// Whether they must fail.
    pub should_panic: bool,
    /// The attribute's file.
    pub file: &'static str,
    /// The attribute's line.
    pub line: u32,
}

/// What a [`Pin`] holds.
#[derive(Clone, Copy, Debug)]
pub enum PinInput {
    /// Values that the closure has.
    Values {
        /// How many examples they make.
        count: usize,
    },
    /// The text of a buffer.
    Buffer(&'static str),
}
