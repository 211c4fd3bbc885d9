//! Collections, arrays and tuples.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::RandomState;

use super::{Literal, Place, Verbatim, Writer, literal};

literal! {
    [T: Literal] [T] => |items, out| out.open_list(("vec![", "]"), each(items));
    [T: Literal] Vec<T> => |items, out| <[T]>::hypo_write(items, out);
    [T: Literal, const N: usize] [T; N] => |items, out| out.open_list(("[", "]"), each(items));
    [T: Literal] VecDeque<T> => |items, out| collection("VecDeque::from", each(items), out);
    [T: Literal] LinkedList<T> => |items, out| collection("LinkedList::from", each(items), out);
    [T: Literal] BinaryHeap<T> => |items, out| collection("BinaryHeap::from", each(items), out);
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

fn collection<'a>(
    function: &str,
    items: impl Iterator<Item = &'a dyn Literal>,
    out: &mut Writer,
) -> Option<()> {
    out.list((&format!("std::collections::{function}(["), "])"), Place::Argument, items)
}

/// The items are sorted, so that one value always prints one way.
fn hashed<'a, S>(
    name: &str,
    items: impl Iterator<Item = &'a dyn Literal>,
    out: &mut Writer,
) -> Option<()> {
    let texts = items.map(|item| {
        let mut out = Writer { text: String::new(), place: Place::Argument };
        item.hypo_write(&mut out).map(|()| Verbatim(out.text))
    });
    let mut texts = texts.collect::<Option<Vec<_>>>()?;
    texts.sort_by(|a, b| a.0.cmp(&b.0));
    let is_default = type_name::<S>() == type_name::<RandomState>();
    let function = format!("{name}::{}", if is_default { "from" } else { "from_iter" });
    collection(&function, each(&texts), out)
}

literal! {
    [A: Literal] (A,) => |(only,), out| out.open_list(("(", ",)"), [only as &dyn Literal]);
}

macro_rules! tuples {
    ($type:ident $name:ident) => {};
    ($first_type:ident $first:ident $($type:ident $name:ident)*) => {
        literal! {
            [$first_type: Literal, $($type: Literal),*] ($first_type, $($type),*) =>
                |($first, $($name),*), out| {
                    out.open_list(("(", ")"), [$first as &dyn Literal, $($name),*])
                };
        }
        tuples!($($type $name)*);
    };
}
tuples!(A a B b C c D d E e F f G g H h I i J j K k L l);
