//! Collections, arrays and tuples.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::RandomState;

use super::runs::{LONG, LongList};
use super::{Literal, Place, Verbatim, Writer, literal};

literal! {
    [T: Literal] [T] => |items, out| foldable(("vec![", "]"), items, LongList::vec::<T>, out);
    [T: Literal] Vec<T> => |items, out| <[T]>::hypo_write(items, out);
    [T: Literal, const N: usize] [T; N] => |items, out| {
        foldable(("[", "]"), items, LongList::array::<T>, out)
    };
    [T: Literal] VecDeque<T> => |items, out| sequence("VecDeque", items.iter(), out);
    [T: Literal] LinkedList<T> => |items, out| sequence("LinkedList", items.iter(), out);
    [T: Literal] BinaryHeap<T> => |items, out| sequence("BinaryHeap", items.iter(), out);
    [T: Literal] BTreeSet<T> => |items, out| collection("BTreeSet::from", each(items), out);
    [K: Literal, V: Literal] BTreeMap<K, V> => |map, out| {
        collection("BTreeMap::from", each(&Vec::from_iter(map.iter().map(Entry))), out)
    };
    [T: Literal, S] HashSet<T, S> => |items, out| hashed::<S>("HashSet", each(items), out);
    [K: Literal, V: Literal, S] HashMap<K, V, S> => |map, out| {
        hashed::<S>("HashMap", each(&Vec::from_iter(map.iter().map(Entry))), out)
    };
    [K: Literal, V: Literal] Entry<'_, K, V> => |&Entry((key, value)), out| {
        out.call("", &[key, value])
    };
}

struct Entry<'a, K, V>((&'a K, &'a V));

fn each<'a, T: Literal + 'a>(
    items: impl IntoIterator<Item = &'a T>,
) -> impl Iterator<Item = &'a dyn Literal> {
    items.into_iter().map(|item| item as &dyn Literal)
}

/// Writes a vector or an array. A long one with runs of equal items is written by `folded`, and any
/// other is listed between `brackets`.
fn foldable<T: Literal>(
    brackets: (&str, &str),
    items: &[T],
    folded: fn(&LongList) -> String,
    out: &mut Writer,
) -> Option<()> {
    if items.len() >= LONG {
        let list = LongList::new(each(items), out)?;
        if list.has_runs() {
            return out.text(folded(&list));
        }
        if out.item_place() == Place::Argument {
            return out.text(format_args!("{}{}{}", brackets.0, list.listed(), brackets.1));
        }
    }
    out.items(brackets, each(items))
}

/// A collection of std, other than `Vec`, that can hold equal items.
fn sequence<'a, T: Literal + 'a>(
    name: &str,
    items: impl ExactSizeIterator<Item = &'a T>,
    out: &mut Writer,
) -> Option<()> {
    if items.len() < LONG {
        return collection(&format!("{name}::from"), each(items), out);
    }
    let items = LongList::new(each(items), out)?.vec::<T>();
    out.text(format_args!("{items}.into_iter().collect::<std::collections::{name}<_>>()"))
}

fn collection<'a>(
    function: &str,
    items: impl Iterator<Item = &'a dyn Literal>,
    out: &mut Writer,
) -> Option<()> {
    out.list((&format!("std::collections::{function}(["), "])"), Place::Argument, items)
}

/// Another crate's map or set, whose type is `ty`. An item of a map is a key and a value.
#[cfg(any(feature = "indexmap", feature = "serde_json"))]
pub(crate) fn collected<'a>(
    ty: &str,
    items: impl Iterator<Item = (&'a dyn Literal, Option<&'a dyn Literal>)>,
    out: &mut Writer,
) -> Option<()> {
    out.text("vec![")?;
    for (index, (key, value)) in items.enumerate() {
        out.text(if index == 0 { "" } else { ", " })?;
        match value {
            Some(value) => out.call("", &[key, value])?,
            None => out.at(Place::Argument, key)?,
        }
    }
    out.text(format_args!("].into_iter().collect::<{ty}>()"))
}

/// The items are sorted, so that one value always prints one way.
fn hashed<'a, S>(
    name: &str,
    items: impl Iterator<Item = &'a dyn Literal>,
    out: &mut Writer,
) -> Option<()> {
    let texts = items.map(|item| out.apart(Place::Argument, item).map(Verbatim));
    let mut texts = texts.collect::<Option<Vec<_>>>()?;
    texts.sort_by(|a, b| a.0.cmp(&b.0));
    let is_default = type_name::<S>() == type_name::<RandomState>();
    let function = format!("{name}::{}", if is_default { "from" } else { "from_iter" });
    collection(&function, each(&texts), out)
}

literal! {
    [A: Literal] (A,) => |(only,), out| out.items(("(", ",)"), [only as &dyn Literal]);
}

macro_rules! tuples {
    ($type:ident $name:ident) => {};
    ($first_type:ident $first:ident $($type:ident $name:ident)*) => {
        literal! {
            [$first_type: Literal, $($type: Literal),*] ($first_type, $($type),*) =>
                |($first, $($name),*), out| {
                    out.items(("(", ")"), [$first as &dyn Literal, $($name),*])
                };
        }
        tuples!($($type $name)*);
    };
}
tuples!(A a B b C c D d E e F f G g H h I i J j K k L l);
