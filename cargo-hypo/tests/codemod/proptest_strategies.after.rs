use hypo::prelude::*;

const DIGIT: &str = "[0-9]";
const SMALL: std::ops::Range<u8> = 0..9;

#[derive(Clone, Debug)]
enum Tree {
    Leaf,
    Fork(Vec<Tree>),
}

fn trees() -> hypo::BoxedStrategy<Tree> {
    st::recursive(st::just(Tree::Leaf), |inner| st::vecs(inner).size(0..3).map(Tree::Fork)).max_depth(3).boxed()
}

fn pairs<S: Strategy + Clone>(each: S) -> impl Strategy<Value = (S::Value, S::Value)> {
    (each.clone(), each)
}

fn at_least(least: u8) -> impl Strategy<Value = u8> {
    st::of(least..)
}

fn depth(tree: &Tree) -> usize {
    match tree {
        Tree::Leaf => 0,
        Tree::Fork(all) => 1 + all.iter().map(depth).max().unwrap_or(0),
    }
}

#[given(
    number = st::from_regex("[0-9]{1,32}"),
    _word = st::from_regex(r"\w{0,32}x{3,5}"),
    _digit = st::from_regex(DIGIT),
    _c = st::chars().range('a'..='z'),
)]
fn text(number: String, _word: String, _digit: String, _c: char) {
    number.parse::<u128>().unwrap();
}

#[given(_text = st::from_regex("a{1,32}"), bytes = st::bytes_from_regex(r"(?-u)\xFF{1,32}"))]
fn regex_functions(_text: String, bytes: Vec<u8>) {
    assert!(bytes.len() <= 32);
}

#[given(
    up = st::floats().range(0.0..).allow_infinity(false),
    down = st::floats::<f32>().range(..1.0_f32).allow_infinity(false),
    _n = at_least(5),
)]
fn open_ranges(up: _, down: f32, _n: u8) {
    let up: core::primitive::f64 = up;
    assert!(up.is_finite() && down.is_finite());
}

#[given(
    infinite = st::just(f64::INFINITY),
    tiny = st::one_of![st::just(0.0f32), st::of(f32::from_bits(1)..f32::MIN_POSITIVE)].map(|x| -x),
    normal = (st::of(f64::MIN_POSITIVE..=f64::MAX), st::booleans()).map(|(x, minus)| if minus { -x } else { x }),
    finite = st::floats::<f64>().allow_nan(false).allow_infinity(false).allow_subnormal(false),
    _any = st::floats::<f64>(),
)]
fn classes_of_floats(infinite: f64, tiny: f32, normal: f64, finite: f64, _any: f64) {
    assert!(infinite.is_infinite() && infinite > 0.0);
    assert!(tiny.is_sign_negative() && !tiny.is_normal());
    assert!(normal.is_normal() && finite.is_finite());
}

#[given(
    _one = st::one_of![9 => st::just(0_u8), 1 => 1..9_u8],
    _often = st::one_of![1 => st::none(), 9 => st::of(0..9_u8).map(Some)],
    _half = st::options(st::booleans()),
    never = st::one_of![1 => st::just(false), 0 => st::just(true)],
    _err = st::one_of![3 => st::of(0..9_u8).map(Ok), 1 => st::from_regex("e").map(Err)],
    _ok = st::results(st::integers::<u8>(), st::chars()),
)]
fn weights(_one: u8, _often: Option<u8>, _half: Option<bool>, never: bool, _err: _, _ok: _) {
    assert!(!never);
}

#[given(
    list = st::vecs(0..9_u8).size(2..5),
    _set = st::hash_sets(0..9_u8).size(..=3),
    _map = st::btree_maps(0..9_u8, st::any::<bool>()).size(2),
    _queue = st::vecs(0..9_u8).size(0..3).map(|items| items.into_iter().collect::<std::collections::VecDeque<_>>()),
    _array = st::arrays::<_, 3>(0..9_u8),
    _parts = (0..2_u8, 5..9_u8).map(<[_; 2]>::from),
    _one = st::sampled_from(vec![1, 2]),
    _some = st::subsequences(vec![1, 2, 3]).size(1..3),
)]
fn collections(
    list: Vec<u8>,
    _set: std::collections::HashSet<u8>,
    _map: std::collections::BTreeMap<u8, bool>,
    _queue: std::collections::VecDeque<u8>,
    _array: [u8; 3],
    _parts: _,
    _one: _,
    _some: Vec<_>,
) {
    assert!((2..5).contains(&list.len()));
}

#[given(
    st::of(SMALL).map(|n| n * 2).filter(|n| *n < 10),
    st::of(0..9_u8).filter_map(|n| (n % 2 == 0).then_some(n / 2)),
    st::of(1..9_u8).flat_map(|n| (st::just(n), 0..n)),
    st::of(0..9_u8).map(Into::<u32>::into),
    st::just(vec![1, 2]).flat_map(st::permutations),
    st::one_of![st::just(1), st::just(2)],
    st::sampled_from(vec![st::just(1), st::just(2)]).flat_map(|chosen| chosen),
    st::from_fn(|_| (|| 1)()),
    st::of(0..9_u8),
)]
fn combinators(
    even: _,
    _half: _,
    (n, below): _,
    _wide: _,
    _mixed: _,
    _either: _,
    _any_of: _,
    _lazy: _,
    _fixed: u8,
) {
    assert!(even % 2 == 0 && below < n);
}

#[given(trees(), pairs(st::of(0..9_u8)))]
fn helpers(tree: Tree, (a, b): (u8, u8)) {
    assert!(depth(&tree) <= 4 && a + b < 17);
}
