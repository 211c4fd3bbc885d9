//! Runs a state machine's program: picks its steps, and leaves out those that `assume` refuses.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};

use super::Steps;
use super::context;
use super::data::Data;
use super::example::{end_step, start_step};
use super::fields::{Fields, begin_fields, end_field, skip_fields};
use super::members::{Members, can_fill};
use super::remarks::Remarks;
use super::rules::{Milestone, RuleCount};
use super::stop::{Rejector, Stop, invalid};

/// Each refusal in a row halves the weight of a rule, up to this many times.
const HALVINGS: u32 = 3;

/// Each refusal runs the earlier steps again, so a program ends after this many for each step of
/// `max_steps`.
const REFUSALS_PER_STEP: usize = 2;

/// What the macro tells the engine about a state machine.
pub struct Machine<'a> {
    /// The names of the rules' methods.
    pub names: &'static [&'static str],
    /// The rules, in the same order.
    pub rules: &'a [Rule],
    /// The number of bundles.
    pub bundles: usize,
}

/// One rule of a [`Machine`].
pub struct Rule {
    /// A rule of weight 0 never runs.
    pub weight: u32,
    /// Its parameters that are members of bundles.
    pub takes: &'static [Take],
    /// Whether any of those has a condition.
    pub has_conditions: bool,
    /// The bundles that its result joins, each once.
    pub produces: &'static [usize],
    /// The names of its `takes`, and then one more name if it `produces` anything.
    pub members: &'static Fields,
}

/// A parameter of a [`Rule`] that is a member of a bundle.
pub struct Take {
    /// The index of the bundle.
    pub bundle: usize,
    /// Whether the rule takes the member out of the bundle.
    pub consumes: bool,
}

/// Tells whether a member meets a parameter's condition. It is given the index of the rule, the
/// place of the parameter among the rule's `takes`, and the number of the member.
type Condition<'a> = &'a mut dyn FnMut(usize, usize, usize) -> bool;

/// One run of a program.
pub struct Program<'a> {
    machine: &'a Machine<'a>,
    /// The steps that were refused in earlier runs, by their place among all that began.
    refused: &'a [usize],
    steps: Option<Steps>,
    members: Members,
    /// For each rule that has conditions, the members that now pass them.
    candidates: Vec<Vec<Vec<(usize, usize)>>>,
    /// How many steps have begun, the refused ones included.
    begun: usize,
    /// The rule of the step that is being taken.
    running: Option<usize>,
    /// How many steps have run.
    taken: usize,
    counts: Vec<RuleCount>,
    milestones: Vec<Milestone>,
    /// How many of the example's events are among the milestones.
    events: usize,
    /// For each rule, the times that it was refused since it last ran.
    streaks: Vec<u32>,
    weights: Vec<u32>,
}

/// Runs `example`, which makes a machine and takes the steps of its [`Program`].
///
/// A step that is refused may have changed the machine. So the example runs again from its start,
/// where it draws the same steps, and goes on without that one.
#[track_caller]
pub fn run_program(
    data: &mut Data,
    machine: &Machine<'_>,
    example: &mut dyn FnMut(&mut Data, &mut Program<'_>),
) {
    if machine.rules.iter().all(|rule| rule.weight == 0) {
        invalid(Location::caller(), "the state machine has no rule whose weight is above 0");
    }
    let start = data.mark();
    let mut refused = Vec::new();
    loop {
        let mut program = Program::new(machine, &refused);
        let result = catch_unwind(AssertUnwindSafe(|| example(data, &mut program)));
        let stop = take_stop();
        let refusal = match (&stop, program.running) {
            (Some(Stop::Rejected(rejector, _)), Some(rule)) => {
                program.counts[rule].ran -= 1;
                program.counts[rule].refused += 1;
                Some(*rejector)
            }
            _ => None,
        };
        if !refusal.is_some_and(|rejector| goes_on_after(data, rejector)) {
            let counts = program.counts.into_iter().zip(machine.rules);
            let counts =
                counts.filter(|(_, rule)| rule.weight > 0).map(|(count, _)| count).collect();
            context::remark(|example| {
                (example.remarks.rules, example.remarks.milestones) = (counts, program.milestones);
                example.stop = stop;
            });
            return result.unwrap_or_else(|payload| resume_unwind(payload));
        }
        refused.push(program.begun);
        end_step(data);
        context::remark(|example| example.remarks = Remarks::default());
        data.start_over(&start);
    }
}

/// How the example was stopped, if it was. The context forgets that.
fn take_stop() -> Option<Stop> {
    let mut stop = None;
    context::remark(|example| stop = example.stop.take());
    stop
}

/// Whether a program goes on after a refused step.
///
/// A strict input that goes on at random is covering a domain, and must run as it is. Any other is
/// a candidate of the shrinker's, for which only filters are strict.
fn goes_on_after(data: &Data, rejector: Rejector) -> bool {
    !data.tape.strict || (rejector == Rejector::Assume && !data.is_random())
}

impl<'a> Program<'a> {
    fn new(machine: &'a Machine<'a>, refused: &'a [usize]) -> Self {
        let count = |&name| RuleCount { name: Cow::Borrowed(name), ..RuleCount::default() };
        Self {
            machine,
            refused,
            steps: None,
            members: Members::new(machine.bundles),
            candidates: vec![Vec::new(); machine.rules.len()],
            begun: 0,
            running: None,
            taken: 0,
            milestones: Vec::new(),
            events: 0,
            counts: machine.names.iter().map(count).collect(),
            streaks: vec![0; machine.rules.len()],
            weights: vec![0; machine.rules.len()],
        }
    }

    /// Begins the next step, with a rule whose precondition is `met` and whose bundles have enough
    /// members that pass. Gives the index of that rule, or at the end the number of rules.
    pub fn next_rule(&mut self, data: &mut Data, met: &[bool], passes: Condition<'_>) -> usize {
        // A task, or `catch_unwind`, may have swallowed the refusal of the last step.
        if let Some(stop) = take_stop() {
            stop.raise();
        }
        context::remark(|example| self.note_milestones(&example.remarks));
        self.running = None;
        start_step(data);
        let mut steps = self.steps.take().unwrap_or_else(|| Steps::named(data, self.machine.names));
        self.weigh(met, passes);
        let most_refusals = data.max_steps.saturating_mul(REFUSALS_PER_STEP);
        loop {
            if self.refused.get(most_refusals).is_some_and(|&last| last <= self.begun) {
                self.weights.fill(0);
            }
            let Some(rule) = steps.next_weighted(data, &self.weights) else { return met.len() };
            self.begun += 1;
            if self.refused.contains(&self.begun) {
                self.counts[rule].refused += 1;
                self.streaks[rule] += 1;
                self.weights[rule] = self.weight(rule);
            } else if self.draw_members(data, rule) {
                self.counts[rule].ran += 1;
                self.taken += 1;
                (self.streaks[rule], self.steps, self.running) = (0, Some(steps), Some(rule));
                return rule;
            }
            steps.forget(data);
        }
    }

    /// Adds what the last step reached.
    fn note_milestones(&mut self, remarks: &Remarks) {
        let (steps, milestones) = (self.taken, &mut self.milestones);
        if let Some(rule) = self.running.filter(|&rule| self.counts[rule].ran == 1) {
            milestones.push(Milestone::new(("ran", rule), steps));
        }
        for event in &remarks.events[self.events..] {
            milestones.push(Milestone::new(("event", event), steps));
        }
        self.events = remarks.events.len();
        for (label, score) in &remarks.scores {
            let new = Milestone { score: Some(*score), ..Milestone::new(("score", label), steps) };
            match milestones.iter_mut().find(|old| old.key == new.key) {
                Some(old) if old.score < new.score => *old = new,
                Some(_) => {}
                None => milestones.push(new),
            }
        }
    }

    fn weight(&self, rule: usize) -> u32 {
        let factor = 1 << HALVINGS.saturating_sub(self.streaks[rule]);
        self.machine.rules[rule].weight.saturating_mul(factor)
    }

    /// Gives a weight to each rule that can run now.
    fn weigh(&mut self, met: &[bool], passes: Condition<'_>) {
        for (index, rule) in self.machine.rules.iter().enumerate() {
            let has_enough = |&Take { bundle, .. }: &Take| {
                rule.takes.iter().filter(|take| take.bundle == bundle).count()
                    <= self.members.count(bundle)
            };
            let mut is_ready = met[index] && rule.takes.iter().all(has_enough);
            if is_ready && rule.has_conditions {
                let candidates = rule.takes.iter().enumerate().map(|(nth, take)| {
                    self.members.passing(take.bundle, |number| passes(index, nth, number))
                });
                self.candidates[index] = candidates.collect();
                is_ready = can_fill(&self.candidates[index], &mut Vec::new());
            }
            self.weights[index] = if is_ready { self.weight(index) } else { 0 };
            let count = &mut self.counts[index];
            if is_ready && count.ready == 0 {
                self.milestones.push(Milestone::new(("ready", index), self.taken));
            }
            *if is_ready { &mut count.ready } else { &mut count.waiting } += 1;
        }
    }

    /// False if the input names a member that is not there.
    fn draw_members(&mut self, data: &mut Data, rule: usize) -> bool {
        let (Rule { takes, produces, members: names, .. }, members) =
            (&self.machine.rules[rule], &mut self.members);
        members.taken.clear();
        begin_fields(data, names);
        for (nth, take) in takes.iter().enumerate() {
            if !members.take(data, take.bundle, self.candidates[rule].get(nth..).unwrap_or(&[])) {
                skip_fields(data);
                return false;
            }
            end_field::<()>(data);
        }
        for (index, _) in takes.iter().enumerate().filter(|(_, take)| take.consumes) {
            members.remove(members.taken[index]);
        }
        if !produces.is_empty() {
            produces.iter().for_each(|&bundle| members.expect(data, bundle));
            end_field::<()>(data);
        }
        true
    }

    /// The number, in its bundle, of the member that the step takes as its `nth`.
    pub fn taken(&self, nth: usize) -> usize {
        self.members.taken[nth].1
    }

    /// The step has produced a member of `bundle`.
    pub fn produce(&mut self, bundle: usize) {
        self.members.produce(bundle);
    }

    /// Removes the newest member of the bundles that are `wanted`. Gives its bundle and number.
    pub fn pop_member(&mut self, wanted: &dyn Fn(usize) -> bool) -> Option<(usize, usize)> {
        self.members.pop(wanted)
    }
}
