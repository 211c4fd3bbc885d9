//! Tells valid examples apart by the patterns that their choices form, where there is no coverage.
//!
//! A precondition lets some patterns through easily, such as a lambda in a lambda, and others
//! seldom, such as a lambda that is applied. Bugs are as likely behind the second sort.

use std::cell::{Cell, OnceCell};

use super::archive::{Archive, Claim};
use crate::choice::{Choice, Constraint, Record, SpanKind, SpanTree, Token};
use crate::sample::Plan;
use crate::util::rng::{Rng, mix};

/// Patterns whose hashes are equal in this many bits count as one, which bounds their number.
const PATTERN_BITS: u32 = 15;

/// How many examples of about one size are stored, whatever their patterns.
const OF_EACH_SIZE: u64 = 8;

/// The most choices in one stored example, and in all together. A choice takes about 400 bytes.
pub(crate) const LARGEST: usize = 1 << 12;
const CAPACITY: usize = 1 << 16;

/// An example to edit. Its spans are indexed at the first edit, since most are replaced before that.
pub(crate) struct Parent {
    record: Cell<Record>,
    tree: OnceCell<SpanTree>,
    /// The plan that made its random draws.
    pub(crate) plan: Plan,
}

impl Parent {
    pub(crate) fn new(record: Record, plan: Plan) -> Self {
        Self { record: Cell::new(record), tree: OnceCell::new(), plan }
    }

    pub(crate) fn tree(&self) -> &SpanTree {
        self.tree.get_or_init(|| SpanTree::new(self.record.take()))
    }
}

/// For each pattern, about the smallest example that has it.
pub(crate) struct ByPattern {
    pub(crate) archive: Archive<Parent>,
    scanner: Scanner,
}

impl ByPattern {
    pub(crate) fn new() -> Self {
        Self { archive: Archive::new(CAPACITY), scanner: Scanner::default() }
    }

    /// Counts the patterns of a valid example, and stores it if it is the first or about the smallest
    /// with one of them.
    pub(crate) fn add(&mut self, record: Record, plan: Plan, rng: &mut Rng) {
        let size = record.ranks.len();
        if size == 0 || size > LARGEST {
            return;
        }
        // Now and then a slightly larger example takes over, or the store would stop changing.
        let slack = if rng.one_in(4) { 2 + size as u64 / 4 } else { 1 };
        let (features, cost) = (self.scanner.features(&record), size as u64);
        let claim = Claim { features, scores: &[], cost, slack, size };
        self.archive.offer(claim, || Parent::new(record, plan));
    }
}

/// What is known of a span that is open during a scan.
#[derive(Clone, Copy, Default)]
struct OpenSpan {
    label: u32,
    is_list: bool,
    /// For its next child, hashes of the branches above: the last, the last two and the last three.
    path: [u64; 3],
    /// For a list's next element, hashes of how the last element and the last two began.
    before: [u64; 2],
}

/// Finds the patterns of examples. It keeps its memory from one to the next.
#[derive(Default)]
pub(crate) struct Scanner {
    /// For each pattern, how often the example has it, up to 8. All are 0 between scans.
    counts: Box<[u8]>,
    features: Vec<u64>,
    outer: Vec<OpenSpan>,
}

impl Scanner {
    /// A feature for each pattern of `record`, with a rough count of how often it occurs, and one for
    /// its size. A pattern is a choice with up to three branches above it, or up to three elements of
    /// a list in a row.
    pub(crate) fn features(&mut self, record: &Record) -> &[u64] {
        if self.counts.is_empty() {
            self.counts = vec![0; 1 << PATTERN_BITS].into();
        }
        self.features.clear();
        let (tokens, constraints, ranks): (&[Token], &[Constraint], &[u128]) =
            (&record.tokens, &record.constraints, &record.ranks);
        let (mut span, mut at, mut slot) = (OpenSpan::default(), 0, 0);
        // The depth of the list whose latest element has had its flag and nothing more.
        let mut list: Option<usize> = None;
        while at < tokens.len() {
            match tokens[at] {
                Token::Open(label) => {
                    let is_list = matches!(label.kind, SpanKind::List);
                    let inner =
                        OpenSpan { label: label.id, is_list, path: span.path, before: [0; 2] };
                    span.next_child();
                    self.outer.push(std::mem::replace(&mut span, inner));
                }
                Token::Close => {
                    span = self.outer.pop().unwrap_or_default();
                    list = list.filter(|&depth| depth < self.outer.len());
                }
                Token::Choice(choice) => {
                    let constraint = &constraints[slot];
                    let class = class(choice, constraint, ranks[slot], span.label);
                    slot += 1;
                    if let Some(depth) = list.take() {
                        let [one, two] = self.outer[depth].before;
                        self.outer[depth].before = [class, join(one, class)];
                        self.count(join(!one, class));
                        self.count(join(two ^ 3, class));
                    }
                    if let Constraint::Flag { .. } = constraint {
                        if !span.is_list {
                            list = self.outer.len().checked_sub(1);
                        }
                    } else {
                        let [one, two, three] = span.path;
                        let short = join(one, class);
                        self.count(short);
                        self.count(join(two ^ 1, class));
                        self.count(join(three ^ 2, class));
                        if let Constraint::Branch { .. } = constraint {
                            span.path = [class, short, join(two, class)];
                        }
                        span.next_child();
                    }
                }
                Token::Rank(_) => unreachable!("a record holds no ranks"),
            }
            at += 1;
        }
        self.outer.clear();
        for feature in &mut self.features[..] {
            let count = std::mem::take(&mut self.counts[*feature as usize]);
            *feature |= u64::from(count.ilog2()) << PATTERN_BITS;
        }
        // Four classes of size for each doubling.
        let size = u64::from((ranks.len() as u128 + 1).pow(4).ilog2());
        let nth = record.fingerprint() % OF_EACH_SIZE;
        self.features.push((4 << PATTERN_BITS) + size * OF_EACH_SIZE + nth);
        &self.features
    }

    #[inline(always)]
    fn count(&mut self, hash: u64) {
        let pattern = hash >> (64 - PATTERN_BITS);
        let count = &mut self.counts[pattern as usize];
        if *count == 0 {
            self.features.push(pattern);
        }
        *count += (*count < 8) as u8;
    }
}

impl OpenSpan {
    /// The fields of a value differ by position, and the elements of a list do not.
    #[inline(always)]
    fn next_child(&mut self) {
        if !self.is_list {
            let [one, two, three] = self.path;
            self.path = [one.wrapping_add(1), two.wrapping_add(1), three.wrapping_add(1)];
        }
    }
}

#[inline(always)]
fn join(a: u64, b: u64) -> u64 {
    mix(a.rotate_left(17) ^ b)
}

/// A hash that is equal for choices that code probably treats alike. `label` is that of its span.
fn class(choice: Choice, constraint: &Constraint, rank: u128, label: u32) -> u64 {
    let class = match choice {
        Choice::Char(c) if c.is_ascii_digit() => '0' as u64,
        Choice::Char(c) if c.is_ascii_alphabetic() => 'a' as u64,
        Choice::Char(c) if c.is_ascii_graphic() || c.is_ascii_whitespace() => c as u64,
        Choice::Char(c) => c.len_utf8() as u64,
        Choice::Bool(_) => rank as u64,
        _ if rank >= 8 && constraint.is_byte() => 8 + u64::from(rank >= 128),
        _ if constraint.count() <= 256 => rank as u64,
        _ => u64::from(!constraint.is_simplest(rank)),
    };
    mix(u64::from(label) << 32 ^ class)
}
