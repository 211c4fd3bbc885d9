//! Writes the choices by which `draw` gives a value.

use hypo_core::draw::CharSet;
use hypo_core::strategy::{Choices, Inverted};
use serde_json::{Map, Value};

use super::Version;
use super::arrays::Array;
use super::draw::has_far_end;
use super::goals::{Form, Goal, Planner};
use super::objects::Object;

impl Planner {
    pub(super) fn invert(&mut self, value: &Value, out: &mut Choices) -> Inverted {
        let root = self.root();
        self.invert_goal(root, value, out)
    }

    fn invert_goal(&mut self, goal: Goal, value: &Value, out: &mut Choices) -> Inverted {
        if self.schema.version != Version::Given {
            return self.invert_plan(goal, value, out);
        }
        out.require(self.is_possible(goal))?;
        out.first_of(2, |way, out| {
            out.boolean(way == 1)?;
            match way {
                0 => self.invert_plan(goal, value, out),
                _ => self.invert_verbatim(goal, value, out),
            }
        })
    }

    fn invert_plan(&mut self, goal: Goal, value: &Value, out: &mut Choices) -> Inverted {
        out.require(self.is_possible(goal))?;
        let plan = self.plan(goal);
        out.require(self.schema.unmet(&plan.checks, value).is_none())?;
        match (&plan.form, value) {
            (Form::Choice { ways, .. }, _) => out.branch(ways.len(), |index, out| {
                let (goal, added) = &ways[index];
                out.require(self.schema.unmet(added, value).is_none())?;
                self.invert_plan(*goal, value, out)
            }),
            (Form::Values(values), _) => out.position(values.iter().position(|own| own == value)),
            (&Form::Multiples { step, lo, hi }, Value::Number(number)) => {
                let count = step.count_in(number).filter(|count| (lo..=hi).contains(count));
                let count = count.filter(|&count| step.times(count) == *value);
                out.integer(count.ok_or_else(|| out.outside())?, lo, hi)
            }
            (Form::Floats(range), Value::Number(number)) if number.is_f64() => {
                out.float(number.as_f64().unwrap_or(f64::NAN), range)
            }
            (Form::Singles(range), Value::Number(number)) if number.is_f64() => {
                let single = number.as_f64().unwrap_or(f64::NAN) as f32;
                out.require(*value == f64::from(single))?;
                out.float(single, range)
            }
            (Form::Text { grammar, size }, Value::String(text)) => {
                if has_far_end(*size) {
                    out.index(0)?;
                }
                match grammar {
                    Some(grammar) => grammar.invert(text.as_bytes(), out),
                    None => out.text(text, &CharSet::all(), *size),
                }
            }
            (Form::Product(product), Value::String(text)) => product.invert(text, out),
            (Form::Array(array), Value::Array(items)) => {
                out.nest(|out| self.invert_items(array, items, out))
            }
            (Form::Object(object), Value::Object(map)) => {
                out.nest(|out| self.invert_properties(object, map, out))
            }
            _ => out.require(false),
        }
    }

    fn invert_items(&mut self, array: &Array, items: &[Value], out: &mut Choices) -> Inverted {
        let (mut items, mut inserted) = (Vec::from_iter(items), Vec::new());
        for &goal in array.inserted.iter().rev() {
            let at = (array.prefix()..items.len()).rfind(|&at| self.meets(goal, items[at]));
            let at = at.ok_or_else(|| out.outside())?;
            inserted.push((goal, at - array.prefix(), items.remove(at)));
        }
        if array.unique.is_none() && has_far_end(array.size) {
            out.index(0)?;
        }
        out.list(array.size, items.into_iter().enumerate(), |(at, item), out| {
            self.invert_goal(array.item(at), item, out)
        })?;
        inserted.into_iter().rev().try_for_each(|(goal, at, item)| {
            out.index(at)?;
            self.invert_goal(goal, item, out)
        })
    }

    fn invert_properties(
        &mut self,
        object: &Object,
        map: &Map<String, Value>,
        out: &mut Choices,
    ) -> Inverted {
        for (name, goal) in &object.required {
            self.invert_goal(*goal, map.get(name).ok_or_else(|| out.outside())?, out)?;
        }
        let optional = object.optional.iter().enumerate();
        let optional = optional.filter_map(|(at, (name, goal))| Some((at, *goal, map.get(name)?)));
        let count = object.required.len() + optional.clone().count();
        out.list(object.optional_size(), optional, |(at, goal, value), out| {
            out.index(at)?;
            self.invert_goal(goal, value, out)
        })?;
        let further = map.iter().filter(|(name, _)| !object.members.named.contains_key(*name));
        out.require(count + further.clone().count() == map.len())?;
        if object.sources.is_empty() {
            return out.require(count == map.len());
        } else if object.is_record() {
            out.index((count < map.len()).into())?;
        }
        out.list(object.further_size(count), further, |(name, value), out| {
            let key = Value::from(name.as_str());
            out.branch(object.sources.len(), |at, out| {
                self.invert_goal(object.sources[at], &key, out)
            })?;
            let goal = self.goal(&object.members.of(&self.schema, name), None);
            self.invert_goal(goal, value, out)
        })
    }
}
