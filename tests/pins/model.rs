//! Types and machines as values, so that hypo can generate and edit them. They make the calls that
//! `#[derive(Arbitrary)]` and `#[state_machine]` expand to.

use std::fmt::{self, Debug};

use hypo::__private::{
    Fields, Machine, Rule, begin_fields, end_field, run_program, show_digest, showing, variant,
};
use hypo::prelude::*;

#[derive(Clone, Debug)]
pub enum Type {
    /// A range, and a number that a `map` adds.
    Number(i32, i32, i32),
    Sampled(Vec<i32>),
    List(Box<Type>),
    /// A composite of two draws, which may be made in either order.
    Pair(Box<[Type; 2]>, bool),
    /// `one_of!`, with each arm mapped to a variant.
    OneOf(Vec<(&'static str, Type)>),
    Struct(Record),
    Enum(Vec<Record>),
}

/// A struct, a variant or a rule.
#[derive(Clone, Debug)]
pub struct Record {
    pub name: &'static str,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Stays the same when the field is moved or renamed.
    pub id: usize,
    pub name: &'static str,
    pub ty: Type,
}

#[derive(Clone)]
pub enum Value {
    Number(i32),
    List(Vec<Value>),
    Tagged(&'static str, Box<Value>),
    Record(&'static str, Vec<(usize, &'static str, Value)>),
}

/// As `#[derive(Debug)]` would print the real type.
impl Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::List(items) => items.fmt(f),
            Self::Tagged(tag, value) => f.debug_tuple(tag).field(value).finish(),
            Self::Record(name, fields) => {
                let mut out = f.debug_struct(name);
                fields.iter().for_each(|(_, name, value)| _ = out.field(name, value));
                out.finish()
            }
        }
    }
}

impl Value {
    /// Whether `new` is this value, apart from fields that have been added.
    pub fn lives_on_in(&self, new: &Self) -> bool {
        match (self, new) {
            (Self::Number(old), Self::Number(new)) => old == new,
            (Self::List(old), Self::List(new)) => {
                old.len() == new.len() && old.iter().zip(new).all(|(old, new)| old.lives_on_in(new))
            }
            (Self::Tagged(tag, old), Self::Tagged(same, new)) => {
                tag == same && old.lives_on_in(new)
            }
            (Self::Record(name, old), Self::Record(same, new)) => {
                let lives_on = |(id, _, old): &(usize, _, Self)| {
                    new.iter().any(|(same, _, new)| id == same && old.lives_on_in(new))
                };
                name == same && old.iter().all(lives_on)
            }
            _ => false,
        }
    }
}

fn joined(names: impl Iterator<Item = &'static str>) -> &'static str {
    Vec::from_iter(names).join(" ").leak()
}

impl Strategy for Type {
    type Value = Value;

    fn generate(&self, data: &mut Data) -> Value {
        match self {
            Self::Number(low, high, added) => Value::Number(data.draw(*low..=*high) + added),
            Self::Sampled(items) => Value::Number(data.draw(st::sampled_from(items.clone()))),
            Self::List(item) => Value::List(data.draw(st::vecs(&**item).size(..4))),
            Self::Pair(types, is_reversed) => {
                let order = if *is_reversed { [1, 0] } else { [0, 1] };
                let drawn = order.map(|at| data.draw(&types[at]));
                Value::List(order.map(|at| drawn[at].clone()).into())
            }
            Self::OneOf(arms) => variant(data, (arms.len(), ""), None, 0, |data, at| {
                Value::Tagged(arms[at].0, Box::new(data.draw(&arms[at].1)))
            }),
            Self::Struct(record) => record.draw(data, false),
            Self::Enum(variants) => {
                let names = joined(variants.iter().map(|variant| variant.name));
                variant(data, (variants.len(), names), None, 0, |data, at| {
                    variants[at].draw(data, false)
                })
            }
        }
    }
}

impl Record {
    fn draw(&self, data: &mut Data, is_rule: bool) -> Value {
        let constructor = if is_rule { "" } else { self.name };
        let names = joined(self.fields.iter().map(|field| field.name));
        begin_fields(data, Box::leak(Box::new(Fields { constructor, names, is_newtype: false })));
        let fields = self.fields.iter().map(|field| {
            let value = data.draw_silent(&field.ty);
            if is_rule && showing(data) {
                show_digest(data, Some(format!("{value:?}")), "");
            }
            end_field::<()>(data);
            (field.id, field.name, value)
        });
        Value::Record(self.name, fields.collect())
    }
}

/// Runs a program of `rules`, and gives `step` each call.
pub fn run_machine(data: &mut Data, rules: &[Record], step: &mut dyn FnMut(Value)) {
    let members = &Fields { constructor: "", names: "", is_newtype: false };
    let rule = |_| Rule { weight: 1, takes: &[], has_conditions: false, produces: &[], members };
    let names = Vec::from_iter(rules.iter().map(|rule| rule.name)).leak();
    let machine = Machine { names, rules: &Vec::from_iter(rules.iter().map(rule)), bundles: 0 };
    run_program(data, &machine, &mut |data, program| {
        let met = vec![true; rules.len()];
        while let Some(rule) = rules.get(program.next_rule(data, &met, &mut |_, _, _| true)) {
            step(rule.draw(data, true));
        }
    });
}
