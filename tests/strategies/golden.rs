//! Every built-in strategy gives the same values from the same buffers for ever.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::CString;
use std::net::{IpAddr, SocketAddr};
use std::num::{NonZero, Saturating, Wrapping};
use std::ops::{Bound, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::rc::Rc;
use std::sync::atomic::AtomicI32;
use std::sync::{Arc, Mutex, OnceLock, RwLock};
use std::time::Duration;

use hypo::prelude::*;

use crate::recorded::Golden;

const GOLDEN: Golden = Golden(include_str!("golden.txt"));

#[test]
fn numbers() {
    GOLDEN.check("booleans", st::booleans());
    GOLDEN.check("signed", st::any::<(i8, i16, i32, i64, i128)>());
    GOLDEN.check("unsigned", st::any::<(u8, u16, u32, u64, u128)>());
    GOLDEN.check("integers.range", st::integers::<i64>().range(-1000..-10));
    GOLDEN.check("ranges", (1..=10_usize, -5..5_isize, 0.5..2.0_f32, 'a'..='z'));
    GOLDEN.check("f32", st::vecs(st::floats().map(f32::to_bits)));
    GOLDEN.check("f64", st::vecs(st::floats().map(f64::to_bits)));
    GOLDEN.check("floats.range", st::floats::<f64>().range(-1.0..).allow_infinity(false));
}

#[test]
fn text() {
    GOLDEN.check("chars", (st::chars(), st::chars().range('α'..='ω')));
    GOLDEN.check("text", st::text());
    GOLDEN.check("text.alphabet", st::text().alphabet("xyz!").size(2..6));
    GOLDEN.check("text.alphabet(strategy)", st::text().alphabet(st::just('-') | st::chars()));
    GOLDEN.check("binary", st::binary());
    GOLDEN.check("domains", st::domains());
    GOLDEN.check("emails", st::emails());
    GOLDEN.check("urls", st::urls());
}

#[test]
#[cfg(feature = "regex")]
fn regex() {
    GOLDEN.check("from_regex", st::from_regex(r"^(ab|a[c-f]|x)+-[0-9]{2,4}(?i:k)?.\.$"));
    GOLDEN.check("from_regex(boundary)", st::from_regex(r"(?-u)[a ]*\b\w+"));
}

#[test]
fn collections() {
    GOLDEN.check("vecs", st::vecs(st::vecs(0..100).size(..3)));
    GOLDEN.check("vecs.size", st::vecs(0..100).size(2..=4));
    GOLDEN.check("vecs.unique", st::vecs(0..10).unique());
    GOLDEN.check("vecs.unique_by", st::vecs(0..100_u8).unique_by(|n| n % 10));
    GOLDEN.check("hash_sets", st::hash_sets(0..100).map(BTreeSet::from_iter));
    GOLDEN.check("btree_sets", st::btree_sets(0..100));
    GOLDEN.check("hash_maps", st::hash_maps(0..100, 'a'..='z').map(BTreeMap::from_iter));
    GOLDEN.check("btree_maps", st::btree_maps(0..100, 'a'..='z'));
    GOLDEN.check("arrays", st::arrays::<_, 3>(0..100));
}

#[test]
fn choices() {
    GOLDEN.check("constants", (st::just(7), st::none::<u8>()));
    GOLDEN.check("options", st::vecs(st::options(0..100)));
    GOLDEN.check("results", st::vecs(st::results(0..100, 'a'..='z')));
    GOLDEN.check("sampled_from", st::vecs(st::sampled_from(["x", "y", "z"])));
    GOLDEN.check("permutations", st::permutations(1..=5));
    GOLDEN.check("subsequences", st::subsequences('a'..='h'));
    GOLDEN.check("one_of", st::vecs(st::one_of![0..10, 100..110, st::just(-1)]));
    GOLDEN.check("one_of(weights)", st::vecs(st::one_of![0 => 0..9, 3 => 10..19, 1 => 20..29]));
    GOLDEN.check("or", st::vecs(st::of(0..10) | (100..110) | st::just(-1)));
}

#[test]
fn structure() {
    fn lists() -> hypo::BoxedStrategy<String> {
        let longer = (0..10, st::deferred(lists)).map(|(head, tail)| format!("{head}:{tail}"));
        (st::just("nil".to_owned()) | longer).boxed()
    }
    GOLDEN.check("deferred", lists());
    GOLDEN.check("filter", st::of(0..100).filter(|n| n % 2 == 1));
    GOLDEN.check("filter_map", st::of(0..100_u8).filter_map(|n| n.checked_sub(50)));
    GOLDEN.check("flat_map", st::of(1..5_usize).flat_map(|n| st::vecs(0..n).size(n)));
    GOLDEN.check("from_fn", st::from_fn(|data| data.draw(0..10) * 100 + data.draw(0..10)));
    let trees = st::recursive(st::of(0..10).map(|n| n.to_string()), |inner| {
        st::vecs(inner).size(..3).map(|children| format!("({})", children.join(" ")))
    });
    GOLDEN.check("recursive", trees);
}

macro_rules! defaults {
    ($($name:literal: $type:ty,)*) => { $(GOLDEN.check($name, st::any::<$type>());)* };
}

#[test]
fn std_types() {
    defaults! {
        "NonZero": (NonZero<i8>, NonZero<u8>, NonZero<i128>),
        "wrappers": (Wrapping<i8>, Saturating<u8>, Reverse<u8>, AtomicI32),
        "pointers": (Box<u8>, Rc<u8>, Arc<u8>, Cow<'static, str>, Box<str>, Arc<[u8]>),
        "sequences": (Vec<u8>, VecDeque<u8>, LinkedList<u8>, [u8; 2]),
        "trees": (BTreeSet<u8>, BTreeMap<u8, bool>),
        "Option, Result": Vec<Result<Option<u8>, char>>,
        "std ranges": (Range<u8>, RangeInclusive<u8>, RangeFrom<u8>, RangeTo<u8>, RangeToInclusive<u8>),
        "Bound": Vec<Bound<u8>>,
        "Ordering": Vec<Ordering>,
        "Duration": Duration,
        "IpAddr": Vec<IpAddr>,
        "SocketAddr": Vec<SocketAddr>,
    }
    GOLDEN.check("CString", st::any().map(CString::into_bytes));
    GOLDEN.check("BinaryHeap", st::any().map(BinaryHeap::<u8>::into_sorted_vec));
    GOLDEN.check("HashSet", st::any::<HashSet<u8>>().map(BTreeSet::from_iter));
    GOLDEN.check("HashMap", st::any::<HashMap<u8, bool>>().map(BTreeMap::from_iter));
    let cells = st::any::<(Cell<u8>, RefCell<u8>, OnceCell<u8>)>();
    GOLDEN.check("cells", cells.map(|(a, b, c)| (a.get(), b.take(), c.into_inner())));
    let locks = st::any::<(Mutex<u8>, RwLock<u8>, OnceLock<u8>)>();
    GOLDEN.check("locks", locks.map(|(a, b, c)| (a.into_inner(), b.into_inner(), c.into_inner())));
}

/// Elsewhere, times are rounded and invalid Unicode has another form.
#[test]
#[cfg(unix)]
fn platform_types() {
    use std::ffi::OsString;
    use std::path::PathBuf;
    use std::time::{SystemTime, UNIX_EPOCH};

    let bytes = |text: OsString| text.as_encoded_bytes().escape_ascii().to_string();
    GOLDEN.check("OsString", st::any().map(bytes));
    GOLDEN.check("PathBuf", st::any().map(PathBuf::into_os_string).map(bytes));
    let offset = |time: SystemTime| time.duration_since(UNIX_EPOCH).map_err(|e| e.duration());
    GOLDEN.check("SystemTime", st::vecs(st::any().map(offset)));
}

#[test]
fn io() {
    use std::io::{Error, ErrorKind, SeekFrom};
    let golden = Golden(include_str!("golden-io.txt"));
    golden.check("ErrorKind", st::any::<Vec<ErrorKind>>());
    let parts = |error: Error| (error.kind(), error.get_ref().map(ToString::to_string));
    golden.check("Error", st::any::<Error>().map(parts));
    golden.check("SeekFrom", st::any::<[SeekFrom; 3]>());
}
