//! Programs that go on from where an earlier one reached something rare: a rule, an event or a
//! score.
//!
//! The earlier steps are replayed and new ones drawn after them, under a variant of the same plan.
//! The new steps then use the same pool of arguments. Since that may lack the value that leads on,
//! half of the programs go on in another style instead.

use std::rc::Rc;

use crate::choice::{Choice, Constraint, Draft, Label, SpanKind, SpanTree, Token};
use crate::config::Shape;
use crate::draw::rules::Milestone;
use crate::exec::Outcome;
use crate::phases::archive::{Archive, Claim, Niche};
use crate::sample::Plan;
use crate::util::rng::Rng;

/// This many random examples come first. They tell what is rare, and whether a plain property is a
/// list of operations that has events.
const WARM_UP: u64 = 10;

/// The most milestones that are kept. An event may be made from a value.
const MOST_MILESTONES: usize = 256;

/// A milestone is rare if at most one random program in this many reaches it.
const RARITY: u64 = 4;

/// After this many programs have gone on from a milestone, it gets a smaller share of them.
const PATIENCE: u64 = 16;

/// The simplest program known to reach a milestone.
struct Witness {
    milestone: Milestone,
    /// The milestone takes at least this many steps. In a plain list of operations, nothing tells
    /// which step reached it, so that is found by bisection.
    at_least: usize,
    program: KeptProgram,
    plan: Plan,
}

/// Recording every program of a machine would cost more than running the rare ones twice.
#[derive(Clone)]
enum KeptProgram {
    /// It is the random example of its plan.
    Random,
    /// That example has been proposed, in order to record it.
    Requested,
    Recorded(Rc<SpanTree>),
}

pub(super) struct Frontier {
    rng: Rng,
    is_machine: bool,
    max_steps: usize,
    /// Whether the examples are programs with milestones. `None` while that is not known.
    is_on: Option<bool>,
    has_events: bool,
    random_examples: u64,
    /// Each milestone is a feature, and a program's cost is its number of steps.
    entries: Archive<Witness>,
    /// For each niche, how many random programs have reached its milestone.
    by_chance: Vec<u64>,
    /// The niche whose list was just cut short, its `at_least`, and the steps that were left.
    cut: Option<(usize, usize, usize)>,
}

impl Frontier {
    pub(super) fn new(seed: u64, shape: Shape, max_steps: usize) -> Self {
        let is_machine = shape == Shape::Machine;
        Self {
            rng: Rng::new(!seed),
            is_machine,
            max_steps,
            is_on: is_machine.then_some(true),
            has_events: false,
            random_examples: 0,
            entries: Archive::new(0),
            by_chance: Vec::new(),
            cut: None,
        }
    }

    /// Whether it must be told of each example, with its events.
    pub(super) fn listens(&self) -> bool {
        self.is_on != Some(false)
    }

    /// Whether it needs each example's record too, to find the operations of a plain list.
    pub(super) fn needs_records(&self) -> bool {
        self.listens() && self.has_events && !self.is_machine
    }

    /// Whether a program that was cut short has yet to run.
    pub(super) fn is_cutting(&self) -> bool {
        self.cut.is_some()
    }

    /// Narrows the bisection, now that the program that was cut short has run.
    pub(super) fn settle_cut(&mut self) {
        if let Some((index, at_least, steps)) = self.cut.take() {
            let entry = self.entries.get_mut(self.entries.niches[index].owner);
            entry.at_least = if entry.milestone.steps <= steps { at_least } else { steps + 1 };
        }
    }

    /// The next example, unless it should be another kind.
    pub(super) fn propose(&mut self) -> Option<(Vec<Token>, Plan)> {
        let random_examples = self.random_examples;
        (self.listens() && random_examples >= WARM_UP).then_some(())?;
        let is_rare = |&(index, niche): &(usize, &Niche)| {
            let entry = self.entries.get(niche.owner);
            !matches!(entry.program, KeptProgram::Requested)
                && (entry.milestone.score.is_some()
                    || self.by_chance[index] * RARITY <= random_examples)
        };
        let rare = self.entries.niches.iter().enumerate().filter(is_rare);
        // Of two milestones that are equally rare, the later is likely to lie beyond the earlier.
        let (index, &Niche { owner, picks, .. }) =
            rare.rev().min_by_key(|(_, niche)| niche.hits + niche.picks)?;
        let quarters = if picks < PATIENCE { 3 } else { 1 };
        (self.rng.below(4) < quarters).then_some(())?;
        let entry = self.entries.get_mut(owner);
        let (Witness { milestone, at_least, plan, .. }, program) = (&*entry, entry.program.clone());
        let (steps, at_least, plan) = (milestone.steps, *at_least, *plan);
        let KeptProgram::Recorded(program) = &program else {
            entry.program = KeptProgram::Requested;
            // The recorded run then takes the niche, though it has no fewer steps.
            self.entries.niches[index].cost = u64::MAX;
            return Some((Vec::new(), plan));
        };
        let list = list_of_steps(program)?;
        let bounds = program.element_bounds(list);
        let (mut draft, end) = (Draft::of(program), program.nodes[list].inside().end);
        if at_least < steps {
            self.cut.is_none().then_some(())?;
            let half = at_least.midpoint(steps);
            self.cut = Some((index, at_least, half));
            draft.replace(bounds[half]..end, &[Token::Choice(Choice::Bool(false))]);
        } else {
            self.entries.niches[index].picks += 1;
            // Leaving out some steps may make room for more.
            if steps > self.max_steps / 3 && self.rng.one_in(2) {
                let start = self.rng.index(steps);
                let len = 1 + self.rng.index((steps - start).min(steps / 3 + 1));
                draft.remove(bounds[start]..bounds[start + len]);
            }
            let element = Token::Open(Label::plain(SpanKind::Element));
            let step = [element, Token::Choice(Choice::Bool(true)), Token::Close];
            draft.replace(bounds[steps]..end, &step.repeat(self.max_steps.min(1 << 10)));
        }
        let mut plan = plan.variant(self.rng.next());
        if self.rng.one_in(2) {
            plan.seed = self.rng.next();
        }
        Some((draft.finish(), plan))
    }

    /// Learns from a valid example of `plan`, which `is_random` if it was given no tokens.
    pub(super) fn learn(&mut self, outcome: &Outcome, plan: Plan, is_random: bool) {
        let remarks = &outcome.remarks;
        self.random_examples += u64::from(is_random);
        self.has_events |= !remarks.events.is_empty();
        // Programs that seek out rare events would distort the shares that `cover` checks.
        if !remarks.covers.is_empty() {
            self.is_on = Some(false);
        }
        let is_recorded = self.needs_records() || (self.is_machine && !is_random);
        let tree = is_recorded.then(|| SpanTree::new(outcome.record.clone()));
        let steps = tree.as_ref().and_then(|tree| Some(tree.children(list_of_steps(tree)?).len()));
        if self.is_on.is_none() {
            let patience = if self.has_events { 2 * WARM_UP } else { WARM_UP };
            self.is_on =
                steps.map(|_| true).or((self.random_examples >= patience).then_some(false));
        }
        let (program, steps) = match (tree, steps) {
            (Some(tree), Some(steps)) => (KeptProgram::Recorded(Rc::new(tree)), steps),
            (None, _) if self.is_machine => (KeptProgram::Random, usize::MAX),
            _ => return,
        };
        let events = remarks.events.iter().filter(|_| !self.is_machine);
        let events: Vec<_> = events.map(|event| Milestone::new(("event", event), steps)).collect();
        for &milestone in remarks.milestones.iter().chain(&events) {
            let milestone = Milestone { steps: milestone.steps.min(steps), ..milestone };
            let at_least = if self.is_machine { milestone.steps } else { 0 };
            self.add(Witness { milestone, at_least, program: program.clone(), plan }, is_random);
        }
    }

    fn add(&mut self, entry: Witness, is_random: bool) {
        let (Milestone { key, steps, score }, known) = (entry.milestone, self.by_chance.len());
        let index = self.entries.find(key).unwrap_or(known);
        if index < MOST_MILESTONES {
            let (scores, cost) = (&[(key, score.unwrap_or_default())], steps as u64);
            self.entries.offer(Claim { scores, cost, ..Claim::default() }, || entry);
            self.by_chance.resize(self.entries.niches.len(), 0);
            self.by_chance[index] += u64::from(is_random);
        }
    }
}

/// The last outermost list whose first element starts with a branch: a rule, or an operation.
fn list_of_steps(tree: &SpanTree) -> Option<usize> {
    tree.lists.iter().copied().rfind(|&list| {
        let slots = &tree.nodes[list].slots;
        slots.len() > 2
            && matches!(tree.constraint(slots.start + 1), Constraint::Branch { .. })
            && !tree
                .ancestors(list)
                .any(|outer| outer != list && tree.nodes[outer].is(SpanKind::List))
    })
}
