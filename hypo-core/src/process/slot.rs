//! What a running property tells the supervisor, in the memory that they share.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use super::record::{self, InputRecord};
use super::rescue::{Case, EarlierFailure, PropertyId};
use super::watchdog::Running;
use crate::config::settings::{Config, PHASES, Phase};
use crate::exec::{Cursor, Executor, Input, Outcome, Passes, RunOptions, Timing, Verdict};
use crate::os::threads::Thread;
use crate::os::{self, SharedMemory, Termination};
use crate::util::wire::Wire;

/// The most properties that are supervised at one time.
const SLOTS: usize = 256;

/// The words of a slot. Each slot has its own cache lines, since it is written for every example.
const SLOT_WORDS: usize = 32;

/// The memory starts with two counts, in the place of one more slot: of the slots that have ever
/// been taken, and of the words after the last slot that have been given to records.
const TAKEN: usize = 0;
const ALLOTTED: usize = 1;
const TABLE_WORDS: usize = (1 + SLOTS) * SLOT_WORDS;

/// The memory that this process shares with its supervisor, if it has one.
pub(super) static MEMORY: OnceLock<SharedMemory> = OnceLock::new();

/// A word of a slot.
#[derive(Clone, Copy)]
enum Word {
    /// 1 while a property has the slot.
    IsTaken,
    /// 1 if its crashes are to be reported.
    Catches,
    /// In nanoseconds, or 0 for none.
    Timeout,
    /// The system's id of the property's thread, or 0.
    Thread,
    Seed,
    /// The index of the phase among [`PHASES`].
    Phase,
    /// The valid examples generated before the running input.
    Valid,
    /// The time of the slowest example so far, in nanoseconds.
    Slowest,
    /// Odd while the input runs, in this process or in a worker.
    Runs,
    /// The input's [`RunOptions::burst`].
    Burst,
    /// The three words of the [`Cursor`].
    Epoch,
    Done,
    Skipped,
    /// The start of a record. The word after it is the record's capacity.
    PropertyId = 16,
    Input = 18,
    Findings = 20,
}

/// The place of one property.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    memory: SharedMemory,
    table: &'static [AtomicU64],
    index: usize,
}

impl Slot {
    fn table(memory: SharedMemory) -> impl Iterator<Item = Self> {
        let table = memory.words(0, TABLE_WORDS);
        (0..SLOTS).filter_map(move |index| Some(Self { memory, table: table?, index }))
    }

    /// The slots that have been in use.
    pub(super) fn all(memory: SharedMemory) -> impl Iterator<Item = Self> {
        Self::table(memory).take_while(|slot| (slot.index as u64) < slot.table[TAKEN].load(SeqCst))
    }

    fn word(self, word: Word) -> &'static AtomicU64 {
        &self.table[(1 + self.index) * SLOT_WORDS + word as usize]
    }

    fn get(self, word: Word) -> u64 {
        self.word(word).load(Relaxed)
    }

    fn set(self, word: Word, value: u64) {
        self.word(word).store(value, Relaxed);
    }

    fn place(self, record: Word) -> &'static [AtomicU64] {
        &self.table[(1 + self.index) * SLOT_WORDS + record as usize..][..2]
    }

    fn record(self, record: Word) -> &'static [AtomicU64] {
        let [start, len] = [0, 1].map(|at| self.place(record)[at].load(SeqCst) as usize);
        self.memory.words(start, len).unwrap_or_default()
    }

    /// Moves a record to where it has room for `len` words. If there is none, it stays.
    fn grow(self, record: Word, len: usize) -> &'static [AtomicU64] {
        let len = len.next_power_of_two().max(512);
        let start = TABLE_WORDS + self.table[ALLOTTED].fetch_add(len as u64, SeqCst) as usize;
        if self.memory.words(start, len).is_some() {
            self.place(record)[0].store(start as u64, SeqCst);
            self.place(record)[1].store(len as u64, SeqCst);
        }
        self.record(record)
    }

    fn write(self, record: Word, value: &impl Wire) {
        let mut bytes = Vec::new();
        value.put(&mut bytes).expect("a vector takes any bytes");
        if let Err(len) = record::write_bytes(self.record(record), &bytes) {
            let _ = record::write_bytes(self.grow(record, len), &bytes);
        }
    }

    /// The search, which has `seed`, begins `phase`.
    pub(crate) fn begin(self, phase: Phase, seed: u64) {
        self.set(Word::Seed, seed);
        self.set(Word::Phase, PHASES.iter().position(|named| named.1 == phase).unwrap_or(0) as u64);
    }

    fn phase(self) -> Phase {
        PHASES[self.get(Word::Phase) as usize % PHASES.len()].1
    }

    /// The search has these findings so far.
    #[allow(clippy::ptr_arg, reason = "only a vector can be sent")]
    pub(crate) fn keep(self, findings: &Vec<EarlierFailure>) {
        self.write(Word::Findings, findings);
    }

    /// In the supervisor: the example that is running. A worker's is timed by its own parent.
    pub(super) fn running(self) -> Option<Running> {
        let (runs, epoch) = (self.get(Word::Runs), self.get(Word::Epoch));
        let timeout = Some(self.get(Word::Timeout)).filter(|&time| time > 0 && epoch % 2 == 1);
        (runs % 2 == 1).then(|| Running {
            id: (runs.wrapping_add(epoch), self.get(Word::Done)),
            limit: timeout.map(Duration::from_nanos),
            thread: Some(self.get(Word::Thread) as u32).filter(|&id| id > 0),
        })
    }

    /// In the supervisor: whether a property has the slot, and wants its crashes reported.
    pub(super) fn catches(self) -> bool {
        self.get(Word::IsTaken) == 1 && self.get(Word::Catches) == 1
    }

    /// In the supervisor: where the property stood when its process ended.
    pub(super) fn case(self, termination: Termination, age: Duration) -> Option<Case> {
        let (done, skipped) = (self.get(Word::Done), self.get(Word::Skipped));
        let passes = Passes { passed: done.saturating_sub(skipped), skipped };
        let first = InputRecord::read(self.record(Word::Input));
        let is_here = self.get(Word::Epoch) % 2 == 1;
        Some(Case {
            subject: record::read_value(self.record(Word::PropertyId))?,
            termination,
            was_told_to_end: false,
            is_certain: false,
            age,
            seed: self.get(Word::Seed),
            phase: self.phase(),
            valid: self.get(Word::Valid) + passes.passed,
            slowest: Duration::from_nanos(self.get(Word::Slowest)),
            findings: record::read_value(self.record(Word::Findings)).unwrap_or_default(),
            input: first.map(|first| passes.last(first.input()).into()),
            burst: if is_here { 0 } else { self.get(Word::Burst) },
        })
    }
}

/// A slot that a property has taken. Dropping it gives the slot back.
pub(crate) struct Lease(pub(crate) Slot);

impl Lease {
    /// `None` if there is nothing to watch for, or no supervisor.
    pub(crate) fn take(subject: &PropertyId, config: &Config) -> Option<Self> {
        (config.catch_crashes || config.timeout.is_some()).then_some(())?;
        let is_free = |slot: &Slot| slot.word(Word::IsTaken).swap(1, SeqCst) == 0;
        let slot = Slot::table(*MEMORY.get()?).find(is_free)?;
        slot.table[TAKEN].fetch_max(slot.index as u64 + 1, SeqCst);
        slot.write(Word::PropertyId, subject);
        slot.write(Word::Input, &false);
        slot.keep(&Vec::new());
        for word in [Word::Phase, Word::Valid, Word::Slowest, Word::Done, Word::Skipped] {
            slot.set(word, 0);
        }
        slot.set(Word::Timeout, config.timeout.map_or(0, |time| time.as_nanos() as u64));
        slot.set(Word::Thread, Thread::current().map_or(0, |thread| thread.id.into()));
        slot.word(Word::Catches).store(config.catch_crashes.into(), SeqCst);
        if cfg!(windows) && config.catch_crashes {
            os::crash_quietly();
            os::name_overflows();
        }
        Some(Self(slot))
    }

    /// For the executor that runs examples in this process.
    pub(crate) fn cursor(&self) -> Cursor {
        let word = |word| self.0.word(word);
        Cursor { epoch: word(Word::Epoch), done: word(Word::Done), skipped: word(Word::Skipped) }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // Both are odd only if hypo itself has panicked.
        for word in [Word::Runs, Word::Epoch] {
            self.0.set(word, self.0.get(word).next_multiple_of(2));
        }
        self.0.set(Word::Catches, 0);
        self.0.word(Word::IsTaken).store(0, SeqCst);
    }
}

/// The [`Executor`] that keeps each input in a slot before another executor runs it.
pub(crate) struct Supervised<'a> {
    inner: &'a mut dyn Executor,
    slot: Slot,
    writer: InputRecord,
    record: &'static [AtomicU64],
    /// The valid examples of the last run, which count once the slot has the next input.
    uncounted: u64,
}

impl<'a> Supervised<'a> {
    pub(crate) fn new(inner: &'a mut dyn Executor, slot: Slot) -> Self {
        let (writer, record) = (InputRecord::default(), slot.record(Word::Input));
        Self { inner, slot, writer, record, uncounted: 0 }
    }
}

impl Executor for Supervised<'_> {
    fn run(&mut self, input: Input<'_>, options: RunOptions) -> Outcome {
        let slot = self.slot;
        // The first try may not get as far as to learn the whole length.
        for _ in 0..3 {
            let Err(len) = self.writer.write(self.record, input) else { break };
            self.record = slot.grow(Word::Input, len);
        }
        slot.set(Word::Done, 0);
        slot.set(Word::Skipped, 0);
        slot.set(Word::Burst, options.burst);
        slot.set(Word::Valid, slot.get(Word::Valid) + self.uncounted);
        slot.set(Word::Runs, slot.get(Word::Runs) + 1);
        let outcome = self.inner.run(input, options);
        slot.set(Word::Runs, slot.get(Word::Runs) + 1);
        slot.set(Word::Slowest, slot.get(Word::Slowest).max(outcome.body_time.as_nanos() as u64));
        let is_valid = matches!(outcome.verdict, Verdict::Passed | Verdict::Failed(_));
        let counts = slot.phase() == Phase::Generate && options.timing != Timing::Own;
        self.uncounted = if counts { outcome.passes.passed + u64::from(is_valid) } else { 0 };
        outcome
    }

    fn jobs(&self) -> usize {
        self.inner.jobs()
    }

    fn expect(&mut self, runs: &[(Input<'_>, RunOptions)]) {
        self.inner.expect(runs);
    }

    fn expect_crashes(&mut self, are_likely: bool) {
        self.inner.expect_crashes(are_likely);
    }
}
