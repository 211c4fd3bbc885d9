//! What a parent and its worker say to each other.

use std::io::{self, Read, Write};
use std::time::Duration;

use crate::choice::{
    Annotation, CharSet, Choice, Constraint, FloatRange, IntRange, Label, Limit, SpanKind, Token,
};
use crate::draw::data::ShownArgument;
use crate::draw::remarks::{Cover, Panic, PanicThread, Stray};
use crate::draw::rules::{Milestone, RuleCount};
use crate::exec::{
    Body, Cause, ExampleFailure, Input, Keep, Rejector, Remarks, RunOptions, SourceLocation,
    Timing, Verdict,
};
use crate::process::death::Death;
use crate::sample::Plan;
use crate::util::wire::{Wire, garbled, wire_enum, wire_struct};

/// In a worker's output, around that of an example that may be reported.
pub(super) const RUN_BEGINS: &str = "\0hypo: begin\0";
pub(super) const RUN_ENDS: &str = "\0hypo: end\0";

/// An [`Input`] that owns its tokens.
#[derive(Default)]
pub(crate) struct SavedInput {
    tokens: Vec<Token>,
    random: Option<Plan>,
    pinned: Option<(usize, usize)>,
    strict: bool,
    max_choices: usize,
}

impl From<Input<'_>> for SavedInput {
    fn from(Input { tokens, random, pinned, strict, max_choices }: Input<'_>) -> Self {
        Self { tokens: tokens.to_vec(), random, pinned, strict, max_choices }
    }
}

impl SavedInput {
    pub(crate) fn input(&self) -> Input<'_> {
        let Self { ref tokens, random, pinned, strict, max_choices } = *self;
        Input { tokens, random, pinned, strict, max_choices }
    }
}

/// A worker is sent an `Option` of this. `None` ends it.
pub(super) struct WorkerRequest {
    pub(super) input: SavedInput,
    pub(super) options: RunOptions,
    /// Whether the parent tells repeats from new arguments, since it has other workers too.
    pub(super) is_pooled: bool,
    /// Whether the example ends only once all other threads are idle.
    pub(super) awaits_threads: bool,
    /// Whether the last worker died in this example, at a point where that was no failure.
    pub(super) is_resumed: bool,
}

pub(super) enum WorkerReply {
    /// The worker has prepared what it needs, such as its fixtures, or begins another run of a
    /// store. Timing starts anew.
    Ready,
    /// What it would mean from now on if the worker died in this example.
    IfItDies(Death),
    DrawnSoFar(Box<DrawnSoFar>),
    Noted(String),
    Panicked(Panic),
    /// The fingerprint of the arguments. The parent answers whether they are new.
    Claim(u64),
    /// The fingerprint of an example that only passed, and is not the last of its burst.
    Passed(u64),
    /// Without this, an example has not passed: `exit(0)` says nothing.
    Done(Box<Done>),
}

/// What an example has drawn and shown since its last progress.
pub(super) struct DrawnSoFar {
    pub(super) tokens: Splice<Token>,
    /// `None` is the last set of characters again. Each character has one, and it may be large.
    pub(super) constraints: Splice<Option<Constraint>>,
    pub(super) ranks: Splice<u128>,
    pub(super) arguments: Splice<ShownArgument>,
    pub(super) draws: Splice<(String, String)>,
    pub(super) annotations: Splice<(usize, Annotation)>,
    pub(super) program: Splice<String>,
    pub(super) in_fixture: bool,
    pub(super) reached_body: bool,
}

/// How many items of a list to keep, and those to add.
pub(super) type Splice<T> = (usize, Vec<T>);

pub(super) struct Done {
    pub(super) verdict: Verdict,
    pub(super) remarks: Remarks,
    pub(super) draw_time: Duration,
    pub(super) body_time: Duration,
    pub(super) slowest_step: Duration,
    pub(super) filtered: usize,
    pub(super) fingerprint: u64,
}

wire_struct! {
    SavedInput { tokens, random, pinned, strict, max_choices }
    WorkerRequest { input, options, is_pooled, awaits_threads, is_resumed }
    DrawnSoFar { tokens, constraints, ranks, arguments, draws, annotations, program, in_fixture, reached_body }
    Done { verdict, remarks, draw_time, body_time, slowest_step, filtered, fingerprint }
    RunOptions { body, keep, timing, events, heading, burst, memory_limit }
    Plan { seed, index }
    Label { kind, id }
    IntRange { lo, hi, origin }
    FloatRange { lo, hi, nan, infinity, subnormal, single }
    ShownArgument { debug, literal }
    Milestone { key, steps, score }
    RuleCount { name, ran, refused, ready, waiting }
    Cover { label, percent, location, is_met }
    Panic { location, message, backtrace, thread, stray }
    Stray { name, id }
    ExampleFailure { cause, message, backtrace, earlier, later }
    SourceLocation { file, line, column }
}

wire_enum! {
    WorkerReply { 0 Ready, 1 DrawnSoFar(a), 2 Noted(a), 3 Panicked(a), 4 Done(a), 5 Claim(a), 6 Passed(a), 7 IfItDies(a) }
    Death { 0 Unexpected, 1 Explained(a), 2 Allowed(a), 3 Irrelevant }
    Token { 0 Open(a), 1 Close, 2 Choice(a), 3 Rank(a) }
    Choice { 0 Bool(a), 1 Int(a), 2 Float(a), 3 Char(a), 4 Name(a), 5 Annotation(a) }
    Annotation { 0 Fields(a), 1 EndField, 2 Digest(a) }
    SpanKind { 0 Section, 1 List, 2 Element, 3 Branch, 4 Group }
    Constraint { 0 Bool, 1 Flag { forced }, 2 Branch { count, open, names }, 3 Int(a), 4 Float(a), 5 Char(a) }
    Verdict { 0 Passed, 1 Skipped, 2 Rejected(a, b), 3 TooLarge(a), 4 Invalid(a), 5 Failed(a) }
    Rejector { 0 Assume, 1 Filter, 2 Duplicates }
    Limit { 0 Choices, 1 Depth }
    Cause {
        0 Panic(a), 1 Error(a), 2 Deadline, 3 Overflow, 4 Abort, 5 Allocation, 6 FatalPanic(a), 7 Exit,
        8 Signal(a), 9 Hang, 10 Race(a), 11 PowerLoss, 12 MemoryLimit(a), 13 DeadValue, 14 Leak,
        15 Corruption
    }
    PanicThread { 0 Own, 1 Other, 2 Unknown }
    Body { 0 Run, 1 RunIfNew, 2 Skip }
    Keep { 0 Verdict, 1 Choices, 2 Text, 3 Report }
    Timing { 0 Plain, 1 Own, 2 Short }
}

impl<T: Wire> Wire for Box<T> {
    fn put(&self, out: &mut dyn Write) -> io::Result<()> {
        T::put(self, out)
    }

    fn get(input: &mut dyn Read) -> io::Result<Self> {
        T::get(input).map(Self::new)
    }
}

impl Wire for CharSet {
    fn put(&self, out: &mut dyn Write) -> io::Result<()> {
        self.ranges().count().put(out)?;
        self.ranges().try_for_each(|range| range.put(out))
    }

    fn get(input: &mut dyn Read) -> io::Result<Self> {
        Self::from_ranges(Vec::<(char, char)>::get(input)?).ok_or_else(garbled)
    }
}
