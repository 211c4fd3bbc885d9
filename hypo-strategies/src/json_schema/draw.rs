//! Draws a value by the plans of its goals.

use hypo_core::Data;
use hypo_core::draw::{self, Branches, CharSet, List, Size};
use serde_json::{Map, Value};

use super::Version;
use super::arrays::Array;
use super::goals::{Form, Goal, Plan, Planner};
use super::logic::{Demand, meet};
use super::objects::Object;
use super::validate::equal;
use crate::hints;

/// Marks recursion for the engine, which then keeps the value small and makes it end.
static RECURSION: &str = "JSON Schema";

/// A value counts as recursive from this many arrays and objects, one inside another or in all. The
/// schemas of a large API refer to each other widely, long before one comes up again.
const DEEP: usize = 6;
const MANY: usize = 32;

/// The arrays and objects of the value that is being drawn.
#[derive(Default)]
pub(super) struct Containers {
    open: Vec<*const Plan>,
    count: usize,
}

/// True once in about `odds` times, and never to end a recursion.
fn rarely(data: &mut Data, odds: usize) -> bool {
    let branches =
        Branches { label: "rarely", count: 2, weights: Some(&[odds as u32 - 1, 1]), exit: 0 };
    draw::branch(data, &branches, |_, index| index == 1)
}

/// Whether a choice tells if the length is the greatest of `size`. Inside a larger value, the engine
/// would not go that far.
pub(super) fn has_far_end(size: Size) -> bool {
    size.max - size.min > 2 && size.max <= 10_000
}

/// `size`, or now and then its greatest length, at an average cost of `budget` elements.
fn leaning(data: &mut Data, size: Size, budget: usize) -> Size {
    let is_full = has_far_end(size) && rarely(data, (size.max / budget).max(8));
    if is_full { Size::exactly(size.max) } else { size }
}

impl Planner {
    /// A value of the whole schema.
    pub(super) fn generate(&mut self, data: &mut Data) -> Value {
        let root = self.root();
        let is_possible = self.is_possible(root);
        assert!(is_possible, "the schema had a value before");
        draw::nest(data, RECURSION, |data| {
            draw::attempt(data, self.site, |data| {
                let value = self.try_value(data, root, &mut Containers::default())?;
                // The plans ensure this, apart from rare corners of `unevaluatedProperties`.
                self.schema.meets(meet(self.schema.root), &value).then_some(value)
            })
        })
    }

    fn value(&mut self, data: &mut Data, goal: Goal, containers: &mut Containers) -> Value {
        draw::attempt(data, self.site, |data| self.try_value(data, goal, containers))
    }

    fn try_value(
        &mut self,
        data: &mut Data,
        goal: Goal,
        containers: &mut Containers,
    ) -> Option<Value> {
        if self.schema.version == Version::Given && draw::weighted(data, 0.0) {
            return self.draw_verbatim(data, goal);
        }
        let plan = self.plan(goal);
        self.follow(data, &plan, containers)
    }

    /// A value of the plan's form, if it passes the plan's checks.
    pub(super) fn follow(
        &mut self,
        data: &mut Data,
        plan: &Plan,
        containers: &mut Containers,
    ) -> Option<Value> {
        let value = match &plan.form {
            &Form::Choice { ref ways, exit, label } => {
                let branches = Branches { label, count: ways.len(), weights: None, exit };
                return draw::branch(data, &branches, |data, index| {
                    self.note_hidden_branch(&ways[index]);
                    // Finding the possible ways beforehand would take a search for each. So an
                    // impossible way stands for the next one that is possible.
                    let mut later = ways[index..].iter().chain(ways).map(|(goal, _)| *goal);
                    let goal = later.find(|&goal| self.is_possible(goal))?;
                    let plan = self.plan(goal);
                    self.follow(data, &plan, containers)
                });
            }
            Form::Values(values) if values.is_empty() => return None,
            Form::Values(values) => values[draw::index(data, values.len())].clone(),
            &Form::Multiples { step, lo, hi } => step.times(draw::integer(data, lo, hi)),
            Form::Floats(range) => draw::float::<f64>(data, range).into(),
            Form::Singles(range) => f64::from(draw::float::<f32>(data, range)).into(),
            Form::Text { grammar, size } => match (grammar, leaning(data, *size, 16)) {
                (Some(grammar), size) => grammar.draw_string(data, size)?.into(),
                (None, size) => draw::text(data, &CharSet::all(), size).into(),
            },
            Form::Product(product) => product.draw(data).into(),
            Form::Array(_) | Form::Object(_) => self.container(data, plan, containers),
        };
        let unmet = self.schema.unmet(&plan.checks, &value);
        self.last_unmet = unmet.or(self.last_unmet);
        unmet.is_none().then_some(value)
    }

    /// Leaves a warning if a way is a tagged branch of a `oneOf`, and all its values match another
    /// branch too. Authors often expect the tag to tell such branches apart, but validators ignore it.
    fn note_hidden_branch(&mut self, (goal, added): &(Goal, Vec<Demand>)) {
        let [branch, tag, _, ..] = added[..] else { return };
        if !tag.met || self.is_possible(*goal) {
            return;
        }
        let (alone, among_rivals) = (self.goal(&[branch, tag], None), self.goal(added, None));
        if self.is_possible(alone) && !self.is_possible(among_rivals) {
            let path = &self.schema.paths[branch.id];
            self.left_out.push(format!(
                "every value of the branch #{path} matches another branch too, which `oneOf` \
                 forbids; give its tag a `const`, or use `anyOf`"
            ));
        }
    }

    fn container(&mut self, data: &mut Data, plan: &Plan, containers: &mut Containers) -> Value {
        let Containers { open, count } = containers;
        let recurses = open.len() >= DEEP || *count >= MANY || open.contains(&&raw const *plan);
        *count += 1;
        open.push(plan);
        let mut fill = |data: &mut Data| match &plan.form {
            Form::Array(array) => Value::Array(self.items(data, array, containers)),
            Form::Object(object) => Value::Object(self.properties(data, object, containers)),
            _ => unreachable!("it is an array or an object"),
        };
        let value = if recurses { draw::nest(data, RECURSION, fill) } else { fill(data) };
        containers.open.pop();
        value
    }

    fn items(&mut self, data: &mut Data, array: &Array, containers: &mut Containers) -> Vec<Value> {
        let size = if array.unique.is_some() { array.size } else { leaning(data, array.size, 2) };
        let mut items: Vec<Value> = Vec::new();
        let mut list = List::begin(data, size);
        while list.more(data) {
            let item = self.value(data, array.item(items.len()), containers);
            if array.unique.is_some() && items.iter().any(|other| equal(other, &item)) {
                self.last_unmet = array.unique;
                list.discard(data, self.site);
            } else {
                items.push(item);
            }
        }
        for &goal in &array.inserted {
            let at = array.prefix() + draw::index(data, items.len() - array.prefix() + 1);
            items.insert(at, self.value(data, goal, containers));
        }
        items
    }

    fn properties(
        &mut self,
        data: &mut Data,
        object: &Object,
        containers: &mut Containers,
    ) -> Map<String, Value> {
        let mut map = Map::new();
        for (name, goal) in &object.required {
            map.insert(name.clone(), self.value(data, *goal, containers));
        }
        // A list of positions, rather than a flag for each, makes fewer properties fewer choices.
        let (optional, count) = (&object.optional, object.optional.len());
        let mut list = List::begin(data, object.optional_size());
        while list.more(data) {
            let start = hints::below(data, count as u64) as usize;
            let free =
                (start..count).chain(0..start).find(|&at| !map.contains_key(&optional[at].0));
            let hint = [free.unwrap_or(0) as i128];
            let (name, goal) =
                &optional[draw::integer_hinted(data, 0, count as i128 - 1, 0, &hint) as usize];
            if map.contains_key(name) {
                list.discard(data, self.site);
            } else {
                map.insert(name.clone(), self.value(data, *goal, containers));
            }
        }
        if object.sources.is_empty() {
            return map;
        }
        let none = object.is_record() && !rarely(data, 4);
        let size = if none { Size::exactly(0) } else { object.further_size(map.len()) };
        let mut list = List::begin(data, size);
        while list.more(data) {
            // Inside the branch, a property that leads back here makes the next source the exit.
            let sources =
                Branches { label: "property", count: object.sources.len(), weights: None, exit: 0 };
            let entry = draw::branch(data, &sources, |data, source| {
                let name = self.value(data, object.sources[source], containers);
                let name = name.as_str().expect("a name's goal is a string");
                let goal = self.goal(&object.members.of(&self.schema, name), None);
                let is_taken = map.contains_key(name) || object.members.named.contains_key(name);
                (!is_taken && self.is_possible(goal))
                    .then(|| (name.to_owned(), self.value(data, goal, containers)))
            });
            match entry {
                Some((name, value)) => _ = map.insert(name, value),
                None => list.discard(data, self.site),
            }
        }
        map
    }
}
