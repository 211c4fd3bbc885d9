//! Which goals have a value, and the plan for drawing one.
//!
//! A schema with `n` conditionals has two to the `n` goals, so they are made only as draws reach them.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use hypo_core::draw::{FloatRange, Site, Size};
use hypo_core::property::with_stack;
use hypo_core::strategy::search;
use serde_json::Value;

use super::Version;
use super::arrays::Array;
use super::logic::{self, Demand, Rule, Schema, Types, meet};
use super::numbers::{self, Decimal};
use super::objects::Object;
use crate::grammar::Grammar;
use crate::grammar::product::Product;
use crate::labels;

/// The most demands that one search for a value may look at.
const MAX_WORK: usize = 1_000_000;

/// The deepest that such a search may go.
const MAX_DEPTH: usize = 5_000;

/// The goals are forgotten once they hold this many demands, so that a long run has bounded memory.
const KEPT: usize = 4_000_000;

/// How often a plan that cannot ensure its demands is tried before it is given up.
const TRIES: usize = 200;

/// A goal's position in its planner.
pub(super) type Goal = usize;

/// The demands that rule out every value.
pub(super) type Conflict = Rc<[Demand]>;

pub(super) struct Plan {
    pub(super) form: Form,
    /// The demands that the form does not ensure.
    pub(super) checks: Vec<Demand>,
}

pub(super) enum Form {
    /// Each way is a goal, and the demands that it adds. The way `exit` leads out of any recursion.
    Choice {
        ways: Vec<(Goal, Vec<Demand>)>,
        exit: usize,
        label: &'static str,
    },
    /// It is empty where only a part that is held verbatim will do.
    Values(Vec<Value>),
    Multiples {
        step: Decimal,
        lo: i128,
        hi: i128,
    },
    Floats(FloatRange),
    /// Floats that an `f32` holds.
    Singles(FloatRange),
    Text {
        grammar: Option<Arc<Grammar>>,
        size: Size,
    },
    Product(Product),
    Array(Array),
    Object(Object),
}

#[derive(Clone)]
enum Status {
    Unknown,
    /// A search is inside it. If that `met` it again, it went on as if it had no value.
    Open {
        met: bool,
    },
    Possible,
    Impossible(Conflict),
}

/// Flat demands, and the one type that has been chosen, if any has.
type Key = Rc<(Vec<Demand>, Option<Types>)>;

struct Entry {
    key: Key,
    status: Status,
    plan: Option<Rc<Plan>>,
}

pub(super) struct Planner {
    pub(super) schema: Rc<Schema>,
    pub(super) site: Site,
    entries: Vec<Entry>,
    goals: HashMap<Key, Goal>,
    ways: HashMap<Demand, Vec<Vec<Demand>>>,
    /// The goals that the current search has found impossible, in order.
    impossible: Vec<Goal>,
    depth: usize,
    /// The demands of all goals, and how many there were when the current search began.
    work: (usize, usize),
    /// The demand that a drawn value last failed.
    pub(super) last_unmet: Option<Demand>,
    /// Why parts of the schema never come up, for warnings that have not been printed yet.
    pub(super) left_out: Vec<String>,
}

impl Planner {
    /// A planner that has seen a value of `schema`, or the cause and remedy of a refusal.
    pub(super) fn new(schema: Schema, site: Site) -> Result<Self, String> {
        let left_out = schema.rules.iter().filter_map(|rule| match rule {
            Rule::Unusable { cause, .. } => Some(cause.clone()),
            _ => None,
        });
        let mut planner = Self {
            left_out: left_out.collect(),
            schema: Rc::new(schema),
            site,
            entries: Vec::new(),
            goals: HashMap::new(),
            ways: HashMap::new(),
            impossible: Vec::new(),
            depth: 0,
            work: (0, 0),
            last_unmet: None,
        };
        let root = planner.root();
        let conflict = match planner.possible(root) {
            Err(conflict) => conflict,
            Ok(()) if planner.schema.version == Version::Given => return Ok(planner),
            Ok(()) if search(TRIES, |data| Some(planner.generate(data))).is_some() => {
                return Ok(planner);
            }
            Ok(()) => planner.last_unmet.into_iter().collect(),
        };
        let schema = &planner.schema;
        for demand in conflict.iter() {
            if let Rule::Unusable { cause, .. } = &schema.rules[demand.id] {
                return Err(cause.clone());
            }
        }
        let whole = conflict.is_empty().then_some(meet(schema.root));
        Err(format!(
            "it finds no value that meets {}; loosen that, or pick another part with `.at`",
            schema.describe_all(conflict.iter().copied().chain(whole))
        ))
    }

    /// The goal of the whole schema. Earlier goals may be forgotten.
    pub(super) fn root(&mut self) -> Goal {
        // A search that is still open here was ended by a refusal.
        if self.work.0 > KEPT || self.depth > 0 {
            (self.entries, self.goals, self.depth, self.work) = Default::default();
        }
        if self.entries.is_empty() { self.goal(&[meet(self.schema.root)], None) } else { 0 }
    }

    pub(super) fn goal(&mut self, demands: &[Demand], kind: Option<Types>) -> Goal {
        let key = Rc::new((self.schema.flatten(demands), kind));
        self.work.0 += key.0.len() + 1;
        *self.goals.entry(Rc::clone(&key)).or_insert_with(|| {
            self.entries.push(Entry { key, status: Status::Unknown, plan: None });
            self.entries.len() - 1
        })
    }

    pub(super) fn is_possible(&mut self, goal: Goal) -> bool {
        self.possible(goal).is_ok()
    }

    pub(super) fn demands(&self, goal: Goal) -> &[Demand] {
        &self.entries[goal].key.0
    }

    pub(super) fn meets(&self, goal: Goal, value: &Value) -> bool {
        let kind = self.entries[goal].key.1.unwrap_or(logic::ALL_TYPES);
        kind & logic::type_of(value) != 0 && self.schema.unmet(self.demands(goal), value).is_none()
    }

    /// Whether some finite value meets `goal`, as far as can be told without drawing all of one.
    pub(super) fn possible(&mut self, goal: Goal) -> Result<(), Conflict> {
        match &mut self.entries[goal].status {
            Status::Possible => Ok(()),
            Status::Impossible(conflict) => Err(Rc::clone(conflict)),
            Status::Open { met } => {
                *met = true;
                Err(Rc::new([]))
            }
            Status::Unknown if self.depth > 0 => self.search(goal),
            Status::Unknown => {
                self.work.1 = self.work.0;
                self.impossible.clear();
                with_stack(|| self.search(goal))
            }
        }
    }

    fn search(&mut self, goal: Goal) -> Result<(), Conflict> {
        self.depth += 1;
        if self.depth > MAX_DEPTH || self.work.0 - self.work.1 > MAX_WORK {
            let near = self.entries[goal].key.0.last().map_or(self.schema.root, |last| last.id);
            let cause = format!(
                "near #{}, the search for a value is past its limit of {MAX_WORK} steps or \
                 {MAX_DEPTH} levels; simplify the schema, or pick a part with `.at`",
                self.schema.paths[near]
            );
            super::refuse(self.site, &cause);
        }
        let earlier = self.impossible.len();
        self.entries[goal].status = Status::Open { met: false };
        let plan = self.build(goal, false);
        self.depth -= 1;
        let plan = plan.inspect_err(|conflict| {
            self.entries[goal].status = Status::Impossible(Rc::clone(conflict));
            self.impossible.push(goal);
        })?;
        let before = std::mem::replace(&mut self.entries[goal].status, Status::Possible);
        if matches!(before, Status::Open { met: true }) {
            for doubtful in self.impossible.split_off(earlier) {
                self.entries[doubtful].status = Status::Unknown;
            }
        }
        if !matches!(plan.form, Form::Array(_) | Form::Object(_)) {
            self.entries[goal].plan = Some(Rc::new(plan));
        }
        Ok(())
    }

    /// The plan of a goal that is possible.
    pub(super) fn plan(&mut self, goal: Goal) -> Rc<Plan> {
        if let Some(plan) = &self.entries[goal].plan {
            return Rc::clone(plan);
        }
        let Ok(plan) = self.build(goal, true) else { unreachable!("the goal is possible") };
        Rc::clone(self.entries[goal].plan.insert(Rc::new(plan)))
    }

    /// Unless it is to be `whole`, the plan may lack the items and properties that are optional.
    fn build(&mut self, goal: Goal, whole: bool) -> Result<Plan, Conflict> {
        let (schema, key) = (Rc::clone(&self.schema), Rc::clone(&self.entries[goal].key));
        let (demands, kind) = (&key.0[..], key.1);
        let types = schema.types(demands);
        let open = types & kind.unwrap_or(logic::ALL_TYPES);
        let among = |keep: &dyn Fn(&Demand) -> bool| demands.iter().copied().filter(keep).collect();
        if open == 0 {
            return Err(among(&|&demand| schema.types_of(demand) != logic::ALL_TYPES));
        }
        let is_unusable = |demand: &&Demand| matches!(schema.rules[demand.id], Rule::Unusable { of, .. } if open & !of == 0);
        if let Some(&unusable) = demands.iter().find(is_unusable) {
            return self.only_verbatim().ok_or_else(|| [unusable].into());
        }
        let listed = match open {
            logic::NULL => Some(&[Value::Null][..]),
            logic::BOOLEAN => Some(&[Value::Bool(false), Value::Bool(true)][..]),
            _ => schema.listed(demands),
        };
        if let Some(values) = listed {
            let fits = |value: &&Value| {
                logic::type_of(value) & open != 0 && schema.unmet(demands, value).is_none()
            };
            let values: Vec<_> = values.iter().filter(fits).cloned().collect();
            return match values.is_empty() {
                true => Err(among(&|_| true)),
                false => Ok(Plan { form: Form::Values(values), checks: Vec::new() }),
            };
        }
        if let Some(at) = demands.iter().position(|&demand| schema.is_choice(demand)) {
            // A conflict among the plain demands is better found once than under every way.
            let is_plain = |demand: &Demand| {
                !schema.is_choice(*demand)
                    && !matches!(schema.rules[demand.id], Rule::Unevaluated { .. })
            };
            let plain: Conflict = among(&is_plain);
            let plain = self.goal(&plain, kind);
            self.possible(plain)?;
            let (choice, others) = (demands[at], [&demands[..at], &demands[at + 1..]].concat());
            let ways = self.ways.entry(choice).or_insert_with(|| schema.ways(choice)).clone();
            let ways =
                ways.into_iter().map(|way| (self.goal(&[&others, &way[..]].concat(), kind), way));
            let ways = ways.collect();
            return self
                .choice(goal, ways)
                .map_err(|inner| [&[choice], &inner[..]].concat().into());
        }
        if !open.is_power_of_two() {
            let kinds = (0..7).map(|bit| 1 << bit).filter(|kind| open & kind != 0);
            let ways = kinds.map(|kind| (self.goal(demands, Some(kind)), Vec::new())).collect();
            return self.choice(goal, ways);
        }
        let demands: Conflict = among(&|demand| schema.rules[demand.id].applies_to() & open != 0);
        match open {
            logic::ARRAY => self.array(&demands, whole),
            logic::OBJECT => self.object(&demands, whole),
            logic::STRING => self.string(&demands).ok_or(demands),
            _ => numbers::form(&schema, &demands, (open, types), self.site)
                .and_then(|form| {
                    let plan = self.if_found(Plan { form, checks: demands.to_vec() });
                    // Whole numbers and fractions are tried apart, and either may rightly have none.
                    let is_only = types & logic::NUMBER == logic::INTEGER;
                    plan.or_else(|| is_only.then(|| self.give_up("integer", &demands)).flatten())
                })
                .ok_or(demands),
        }
    }

    fn choice(&mut self, goal: Goal, ways: Vec<(Goal, Vec<Demand>)>) -> Result<Plan, Conflict> {
        let mut first = None;
        for exit in 0..ways.len() {
            match self.possible(ways[exit].0) {
                Err(conflict) => _ = first.get_or_insert(conflict),
                Ok(()) => {
                    let form = Form::Choice { ways, exit, label: labels::numbered(goal) };
                    return Ok(Plan { form, checks: Vec::new() });
                }
            }
        }
        Err(first.unwrap_or_default())
    }

    /// The plan for a goal that hypo cannot draw a value for, if a user's document may supply one.
    pub(super) fn only_verbatim(&self) -> Option<Plan> {
        let plan = Plan { form: Form::Values(Vec::new()), checks: Vec::new() };
        (self.schema.version == Version::Given).then_some(plan)
    }

    /// Leaves a warning that no `kind` of value was found for `demands`, although one may exist.
    pub(super) fn give_up(&mut self, kind: &str, demands: &[Demand]) -> Option<Plan> {
        let schema = &self.schema;
        // A demand that comes from a rival branch or from an `if` is often rightly impossible.
        let is_stated = |demand: &Demand| {
            let path = &schema.paths[demand.id];
            (demand.met || path.contains("/not/")) && !path.contains("/if/")
        };
        if demands.iter().all(is_stated) {
            let keywords = demands.iter().filter(|d| !matches!(schema.rules[d.id], Rule::Types(_)));
            let keywords = schema.describe_all(keywords.copied());
            self.left_out.push(format!("it finds no {kind} that meets {keywords}"));
        }
        self.only_verbatim()
    }

    /// The plan of a string or a number, if some of its values pass its checks.
    pub(super) fn if_found(&mut self, plan: Plan) -> Option<Plan> {
        let found = plan.checks.is_empty()
            || search(TRIES, |data| self.follow(data, &plan, &mut Default::default())).is_some();
        found.then_some(plan)
    }

    /// The lengths that `demands` on one type allow, if they allow any.
    pub(super) fn size(&self, demands: &[Demand]) -> Option<Size> {
        let mut size = Size::ANY;
        for &Demand { id, met } in demands {
            let Rule::Count { limit, lower, .. } = self.schema.rules[id] else { continue };
            match (lower, met) {
                (true, true) => size.min = size.min.max(limit),
                (false, true) => size.max = size.max.min(limit),
                (true, false) => size.max = size.max.min(limit.checked_sub(1)?),
                (false, false) => size.min = size.min.max(limit.checked_add(1)?),
            }
        }
        (size.min <= size.max && size.min < hypo_core::choice::MAX_CHOICES / 4).then_some(size)
    }
}
