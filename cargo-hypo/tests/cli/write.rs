//! `write`.

use crate::support::Project;

const LIBRARY: &str = r#"
use std::{fmt, str::FromStr};

mod private {
    pub fn encode(bytes: impl AsRef<[u8]>) -> String { bytes.as_ref().iter().map(|&b| b as char).collect() }
    pub fn decode(text: &str) -> crate::Result<Vec<u8>> { text.chars().map(|c| c.try_into().map_err(|_| crate::Error)).collect() }
}
pub use private::*;

#[derive(Debug)]
pub struct Error;
pub type Result<T> = std::result::Result<T, Error>;

pub fn sorted(mut xs: Vec<i32>) -> Vec<i32> { xs.sort(); xs }
pub fn sorted_badly(xs: &[i32]) -> Vec<i32> { let mut xs = sorted(xs.to_vec()); xs.dedup(); xs }
pub fn sort<T: Ord>(xs: &mut Vec<T>) { xs.sort() }
pub fn tidy(text: &str) -> &str { text.trim() }
pub fn join(a: &str, b: &str) -> String { format!("{a}{b}") }
pub fn count(reader: &mut impl std::io::Read, r#type: Option<&str>, (_a, _b): (u8, Shape)) -> usize { r#type.map_or(0, |_| reader.read(&mut [0]).unwrap()) }
#[cfg(not(debug_assertions))]
pub fn hidden(_: u8) {}

#[derive(Debug, Clone, PartialEq)]
pub struct Point { pub x: i32 }
impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { self.x.fmt(f) }
}
impl FromStr for Point {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> { text.parse().map(|x| Self { x }).map_err(|_| Error) }
}

pub enum Shape { Empty, Dots(Vec<Point>), Both { left: Box<Shape>, right: Box<Shape> } }

pub struct Words<'a>(&'a str);
impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self { Self(text) }
    pub fn first(&self) -> Option<&str> { Some(&self.0[..self.0.find(' ')?]) }
}

pub mod stack {
    pub struct Stack<T>(Vec<T>);
    impl<T> Stack<T> {
        pub fn with_capacity(capacity: usize) -> Self { Self(Vec::with_capacity(capacity)) }
        pub fn push(&mut self, item: T) { self.0.push(item) }
        pub fn pop(&mut self) -> T { self.0.pop().unwrap() }
    }
}

pub fn size(file: &std::fs::File) -> bool { file.metadata().is_ok() }
pub fn unsigned<T: Copy>(n: T) -> u32 where u32: From<T> { n.into() }
"#;

fn project(name: &str) -> Project {
    let project = Project::new(name);
    project.write("src/lib.rs", LIBRARY);
    project
}

fn write(project: &Project, arguments: &str) -> String {
    let arguments: Vec<_> = ["write"].into_iter().chain(arguments.split(' ')).collect();
    let text = project.hypo(&arguments).succeeds().stdout;
    project.write("tests/written.rs", &text);
    text
}

#[test]
fn a_whole_crate_gets_formatted_tests_that_find_its_bug() {
    let project = project("ghosted");
    let text = write(&project, "ghosted");
    for part in [
        "fn encode_decode_roundtrip(",
        "`ghosted::tidy`,",
        "fn point_to_string_from_str_roundtrip(",
        "fn count_never_panics(",
        "fn words_first_never_panics(",
        "hypo cannot generate `std::fs::File`",
        "no test for `ghosted::unsigned`: it would not compile",
    ] {
        assert!(text.contains(part), "no {part} in {text}");
    }
    assert!(!text.contains("hidden") && text.matches("would not compile").count() == 1, "{text}");
    let mut rustfmt = project.command("rustfmt");
    crate::support::run(rustfmt.args(["--check", "--edition=2024", "tests/written.rs"])).succeeds();
    let output = project.cargo(&["test", "--test", "written"]).never_says("warning");
    output.says("StackMachine::start(0);\n    state.pop();").says(" passed; 1 failed");
}

#[test]
fn options_choose_the_law() {
    let project = project("lawful");
    for (arguments, verdict) in [
        ("--roundtrip crate::decode", "ok. 1 passed"),
        ("--roundtrip lawful::Point::to_string lawful::Point::from_str", "ok. 1 passed"),
        ("--equivalent lawful::sorted lawful::sorted_badly", "xs = [0, 0],"),
        ("--idempotent lawful::tidy lawful::sort lawful::sorted", "ok. 3 passed"),
        ("--binary-op lawful::join", "1 passed; 1 failed"),
    ] {
        write(&project, arguments);
        project.cargo(&["test", "--test", "written"]).says(verdict).never_says("warning");
    }
}

#[test]
fn what_cannot_be_written_is_explained() {
    let project = project("explained");
    for (arguments, message) in [
        (&["explained::encod"][..], "did you mean `explained::encode`?"),
        (&["explained::private::encode"], "is not public"),
        (&["other::encode"], "start the path with one of: explained"),
        (&["explained::size"], "cannot generate `std::fs::File`; write a strategy"),
        (&["--binary-op", "explained::tidy"], "it must take two arguments"),
        (&["--equivalent", "explained::tidy"], "two or more"),
        (&["--roundtrip", "explained::tidy"], "no inverse was found"),
    ] {
        let output = project.hypo(&[&["write"], arguments].concat()).fails().says(message);
        assert_eq!(output.stdout, "");
    }
}

/// Correct code, which careless tests would fail on.
const CAREFUL: &str = r#"
use std::{fmt, ops::Range};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Prefix(u8);
impl Prefix {
    /// # Panics
    ///
    /// If `len` is over 32.
    pub fn new_assert(len: u8) -> Self { Self::new(len).unwrap() }
    pub fn of(len: u8) -> Self { Self::new_assert(len) }
    pub fn new(len: u8) -> Result<Self, ()> { if len <= 32 { Ok(Self(len)) } else { Err(()) } }
    pub fn mask(&self) -> u64 { 1 << self.0 }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Version(u8, u8);
impl Version {
    pub fn major(&self) -> u8 { self.0 }
    pub fn series(&self) -> u8 { self.0 / self.1 }
}
/// `assert!(parse("v1.2").is_some())`
pub fn parse(text: &str) -> Option<Version> {
    let (major, minor) = text.strip_prefix('v')?.split_once('.')?;
    Some(Version(major.parse().ok()?, minor.parse().ok()?))
}

#[derive(Debug, PartialEq)]
pub struct Sample { pub weights: Vec<f64> }
impl Clone for Sample {
    fn clone(&self) -> Self { Self { weights: self.weights.clone() } }
}

pub fn zeros(bits: usize) -> Vec<bool> { vec![false; bits + 1] }
pub fn slots(most: std::num::NonZeroUsize) -> Vec<u64> { vec![1; most.get() + 1] }

#[derive(Clone, Copy)]
pub struct Key([u8; 4]);
impl Key {
    pub const TEST: &'static Self = &Self(*b"test");
    pub fn new(bytes: [u8; 4]) -> Option<Self> { (bytes == Self::TEST.0).then_some(Self(bytes)) }
    pub fn first(&self) -> u8 { self.0[0] - b'a' }
}

pub fn width(range: Range<u32>) -> u32 { range.end - range.start }
pub fn kilo(size: u64) -> u64 { size * 1000 }
pub fn nth(digits: [u8; 3], index: u8) -> u8 { assert!(index < 3); digits[usize::from(index)] }
pub fn forever(n: u8) -> impl Iterator<Item = u8> { std::iter::repeat(n) }
pub fn shown(n: u8) -> Option<impl fmt::Display> { n.checked_add(1) }
"#;

#[test]
fn correct_code_passes_and_preconditions_are_respected() {
    let project = Project::new("careful");
    project.write("src/lib.rs", CAREFUL);
    let text = write(&project, "careful");
    for part in [
        "careful::Prefix::new(len).ok()",
        "`careful::Prefix::new_assert`: it documents a panic",
        "`careful::Prefix::of`: it calls a method that has a precondition",
        "`careful::nth`: it starts by asserting",
        "`careful::kilo`: it only adds or multiplies",
        "`careful::Version::major`: its code has no place to panic",
        r#"st::sampled_from(["v1.2"])"#,
    ] {
        assert!(text.contains(part), "no {part} in {text}");
    }
    // `Prefix` derives its traits, which then cannot break their laws.
    assert!(!text.contains("prefix_has_a_total_order"), "{text}");
    project.cargo(&["test", "--test", "written"]).says("ok. 8 passed").never_says("warning");
}

/// Each item has one bug, which shows only in a law or when its result is used.
const BROKEN: &str = r#"
use std::{cmp::Ordering, fmt};

#[derive(Debug, Eq, Hash)]
pub struct Parity(pub u8);
impl PartialEq for Parity {
    fn eq(&self, other: &Self) -> bool { self.0 % 2 == other.0 % 2 }
}

#[derive(Debug, PartialEq, Eq, PartialOrd)]
pub struct Rank(pub u8);
impl Ord for Rank {
    fn cmp(&self, other: &Self) -> Ordering { other.0.cmp(&self.0) }
}

#[derive(Debug, PartialEq)]
pub struct Counter(pub u8);
impl Clone for Counter {
    fn clone(&self) -> Self { Self(0) }
}

#[derive(Debug, PartialEq)]
pub struct Score(pub u8);
impl serde_core::Serialize for Score {
    fn serialize<S: serde_core::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> { out.serialize_u8(self.0 / 2) }
}
impl<'a> serde_core::Deserialize<'a> for Score {
    fn deserialize<D: serde_core::Deserializer<'a>>(from: D) -> Result<Self, D::Error> { u8::deserialize(from).map(Self) }
}

#[derive(Default)]
#[non_exhaustive]
pub struct Options { pub level: u8, pub name: String }
pub fn apply(options: Options) -> u8 { 3 - options.level }

macro_rules! unit { ($name:ident) => { pub struct $name(pub u8); } }
unit!(Metre);

pub fn head(text: &str) -> &str { text.split_at(text.len().min(1)).0 }

pub fn halves(xs: Vec<u8>) -> impl Iterator<Item = u8> { xs.into_iter().map(|x| 2 / x) }

struct Shown(u8);
impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, "{}", 2 / self.0) }
}
pub fn show(n: u8) -> impl fmt::Display { Shown(n) }
"#;

#[test]
fn laws_and_used_results_find_bugs_under_any_name_for_hypo() {
    let project = Project::new("broken");
    let manifest =
        project.read("Cargo.toml").replace("hypo-test = {", "props = { package = \"hypo-test\",");
    project.write(
        "Cargo.toml",
        manifest + "serde_json = \"1\"\n\n[dependencies]\nserde_core = \"1\"\n",
    );
    project.write("src/lib.rs", BROKEN);
    let text = write(&project, "broken");
    assert!(text.contains("no test for `unit!` in `lib.rs`: the items that a macro"), "{text}");
    let mut output = project.cargo(&["test", "--test", "written"]).says("0 passed; 8 failed");
    for test in [
        "parity_hashes_alike_if_equal",
        "rank_has_a_total_order",
        "counter_equals_its_clone",
        "score_survives_serde",
        "apply_never_panics",
        "head_never_panics",
        "halves_never_panics",
        "show_never_panics",
    ] {
        output = output.says(&format!("Falsifying example: {test}"));
    }
}

/// The written file is only read. No test of this library is ever run.
#[test]
fn what_can_reach_files_processes_or_sockets_gets_no_test() {
    let project = Project::new("harmful");
    let tables = "[features]\npersist = []\ndry-run = []\ndefault = ['dry-run']\n\
                  [dependencies]\ninventory = '0.3'\ndep.path = 'dep'\n";
    project.append("Cargo.toml", tables).write("src/lib.rs", include_str!("../write/harmful.rs"));
    project.write("dep/Cargo.toml", "[package]\nname = 'dep'\nedition = '2024'");
    let dependency = "pub fn tidy(name: &str) { _ = std::fs::remove_file(name) }\n\
                      pub fn half(n: u8) -> u8 { 2 / n }";
    project.write("dep/src/lib.rs", dependency);
    let output = project.hypo(&["write", "harmful"]).succeeds();
    let code = output.stdout.split("// no test for").next().unwrap();
    for name in ["purge", "through_", "Scratch", "load", "save"] {
        assert!(!code.contains(name), "{name} in {code}");
    }
    for name in project.read("src/lib.rs").split(|c: char| !c.is_alphanumeric() && c != '_') {
        let is_harm = |line: &str| line.contains(name) && line.contains("may reach files");
        assert!(!name.starts_with("through_") || output.stderr.lines().any(is_harm), "{name}");
        assert!(!name.starts_with("safe_") || code.contains(name), "no {name}: {output}");
    }
    output.says("as `harmful::clear` uses `std::fs::remove_dir_all`");

    let named = ["write", "--no-verify", "--idempotent", "harmful::through_an_option"];
    assert_eq!(project.hypo(&named).fails().says("may reach files").stdout, "");
}
