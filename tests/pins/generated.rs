//! Generates a type or a machine, a failure and an edit.

use std::cell::{Cell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::catch_unwind;

use hypo::prelude::*;

use crate::model::{Field, Record, Type, Value, run_machine};
use crate::{DRIFT, PIN, pin_from};

thread_local! {
    /// The type of the argument, or for a machine an enum of its rules.
    static TYPE: RefCell<Type> = const { RefCell::new(Type::Number(0, 0, 0)) };
    static SEED: Cell<u64> = const { Cell::new(0) };
    /// The argument or the calls of the last example.
    static LAST: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
}

/// Makes types in which no two records or fields have the same name.
#[derive(Default)]
struct Maker(usize);

impl Maker {
    fn name(&mut self, start: &str) -> &'static str {
        self.0 += 1;
        format!("{start}{}", self.0).leak()
    }

    fn ty(&mut self, data: &mut Data, depth: u8) -> Type {
        let count = |data: &mut Data| 0..data.draw_silent(2..=3);
        match data.draw_silent(0..if depth == 0 { 2 } else { 9 }) {
            0 => Type::Number(0, data.draw_silent(1..100), 0),
            1 => Type::Sampled(vec![10, 20, 30]),
            2 => Type::List(Box::new(self.ty(data, depth - 1))),
            3 => Type::Pair(Box::new([(); 2].map(|()| self.ty(data, depth - 1))), false),
            4 => Type::OneOf(
                count(data).map(|_| (self.name("Arm"), self.ty(data, depth - 1))).collect(),
            ),
            5 | 6 => Type::Struct(self.record(data, depth - 1)),
            _ => Type::Enum(count(data).map(|_| self.record(data, depth - 1)).collect()),
        }
    }

    fn record(&mut self, data: &mut Data, depth: u8) -> Record {
        let fields = (0..data.draw_silent(0..=3)).map(|_| self.field(data, depth)).collect();
        Record { name: self.name("Record"), fields }
    }

    fn field(&mut self, data: &mut Data, depth: u8) -> Field {
        Field { name: self.name("field"), id: self.0, ty: self.ty(data, depth) }
    }

    /// Edits `ty` or a part of it. Tells whether every pin must survive that.
    fn edit(&mut self, data: &mut Data, ty: &mut Type) -> bool {
        let place = |data: &mut Data, count: usize| data.draw_silent(0..count);
        let kind = data.draw_silent(0..6);
        match (ty, kind) {
            (Type::Number(_, high, _), 0 | 1) => *high += 1000,
            (Type::Number(low, high, _), 2 | 3) => {
                *low = (*high + 1) / 2;
                return false;
            }
            (Type::Number(.., added), _) => {
                *added += 1;
                return false;
            }
            (Type::Sampled(items), 0 | 1) => items.push(40),
            (Type::Sampled(items), _) => {
                items.insert(place(data, 3), 5);
                return false;
            }
            (Type::List(item), _) => return self.edit(data, item),
            (Type::Pair(_, is_reversed), 0..3) => {
                *is_reversed = true;
                return false;
            }
            (Type::Pair(types, _), _) => {
                let at = place(data, 2);
                return self.edit(data, &mut types[at]);
            }
            (Type::OneOf(arms), 0) => arms.push((self.name("Arm"), self.ty(data, 0))),
            (Type::OneOf(arms), 1..4) => {
                arms.rotate_left(1);
                return false;
            }
            (Type::OneOf(arms), _) => {
                let at = place(data, arms.len());
                return self.edit(data, &mut arms[at].1);
            }
            (Type::Struct(record), _) => return self.edit_record(data, record),
            (Type::Enum(variants), 0) => variants.insert(0, self.record(data, 0)),
            (Type::Enum(variants), 1) => variants.reverse(),
            (Type::Enum(variants), 2) => {
                variants[0].name = self.name("Record");
                return false;
            }
            (Type::Enum(variants), _) => {
                let at = place(data, variants.len());
                return self.edit_record(data, &mut variants[at]);
            }
        }
        true
    }

    fn edit_record(&mut self, data: &mut Data, Record { fields, .. }: &mut Record) -> bool {
        let at = data.draw_silent(0..=fields.len());
        match data.draw_silent(0..6) {
            _ if at == fields.len() => fields.push(self.field(data, 1)),
            0 => fields.insert(at, self.field(data, 1)),
            1 => fields.rotate_left(1),
            2 => fields[at].name = self.name("field"),
            3 => {
                fields.remove(at);
                return false;
            }
            _ => return self.edit(data, &mut fields[at].ty),
        }
        true
    }
}

/// Notes an argument or a call. Until there is a pin, that fails for some values.
fn see(value: Value) {
    let mut hasher = DefaultHasher::new();
    LAST.with_borrow_mut(|last| last.push(value));
    LAST.with_borrow(|last| (SEED.get(), format!("{last:?}")).hash(&mut hasher));
    assert!(!PIN.get().is_empty() || !hasher.finish().is_multiple_of(4));
}

/// The property of a type and that of a machine, with these attributes.
macro_rules! properties {
    ($($attributes:tt)*) => {{
        #[given(value = TYPE.with_borrow(Type::clone))]
        #[settings(database = None, deadline = None, source_literals = false, seed = SEED.get())]
        $($attributes)*
        fn of_type(value: Value) {
            LAST.take();
            see(value);
        }

        #[given]
        #[settings(database = None, deadline = None, source_literals = false, seed = SEED.get())]
        $($attributes)*
        fn of_machine(data: &mut Data) {
            let Type::Enum(rules) = TYPE.with_borrow(Type::clone) else { unreachable!() };
            LAST.take();
            run_machine(data, &rules, &mut see);
        }

        [of_type as fn(), of_machine]
    }};
}

#[given]
#[settings(max_examples = 600, deadline = None, database = None, derandomize = true)]
fn a_pin_gives_the_same_values_or_is_an_error(is_machine: bool, seed: u64, data: &mut Data) {
    let searching =
        properties!(#[settings(phases = [Phase::Generate], report_multiple_bugs = false)]);
    let pinned = properties!(#[settings(phases = [Phase::Explicit])] #[example_buffer(PIN.get())]);
    let mut maker = Maker::default();
    let mut ty = match is_machine {
        true => Type::Enum(vec![maker.record(data, 2), maker.record(data, 1)]),
        false => maker.ty(data, 3),
    };
    note!("{ty:?}");
    TYPE.set(ty.clone());
    SEED.set(seed);
    PIN.set("");
    let Err(report) = catch_unwind(searching[usize::from(is_machine)]) else { return };
    pin_from(report.downcast_ref::<String>().unwrap(), "Pin it:");
    let old = Value::List(LAST.take());

    let must_survive = maker.edit(data, &mut ty);
    note!("becomes {ty:?}\nThe pin gave {old:?}");
    TYPE.set(ty);
    let result = catch_unwind(pinned[usize::from(is_machine)]);
    let new = Value::List(LAST.take());
    hypo::cover(5.0, result.is_err(), "an error");
    hypo::cover(10.0, result.is_ok() && format!("{old:?}") != format!("{new:?}"), "survived");
    match result {
        Ok(()) => assert!(old.lives_on_in(&new), "in silence, it gives {new:?}"),
        Err(error) => {
            let error = error.downcast::<String>().unwrap();
            assert!(error.starts_with(DRIFT) && !must_survive, "{error}");
        }
    }
}
