//! `write`. `--no-verify` keeps the compiler from hiding a test that is wrong.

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
    pub fn first(&self) -> Option<&str> { self.0.split(' ').next() }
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
        "fn decode_never_panics(",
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
        write(&project, &format!("--no-verify {arguments}"));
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
