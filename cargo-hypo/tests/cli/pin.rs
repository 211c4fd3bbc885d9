//! `pin`.

use crate::support::Project;

#[test]
fn a_failure_is_pinned_once_and_no_other_byte_changes() {
    let source = "\u{feff}use hypo::prelude::*;\r\nmod inner {\r\n\tuse super::*;\r\n\t// é stays\r\n\t#[given]\r\n\tfn small(n: u32) { assert!(n < 4242) }\r\n}";
    let project = Project::new("pinned");
    project.write("tests/p.rs", source).cargo(&["test"]).fails();
    project.hypo(&["pin", "--dry-run"]).succeeds().says("#[example(n = 4242)]").says("Would pin 1");
    assert_eq!(project.read("tests/p.rs"), source);

    project.hypo(&["pin", "--comment", "ticket 7"]).succeeds().says("Pinned 1 example");
    let pinned = source.replace("\tfn", "\t#[example(n = 4242)] // ticket 7\r\n\tfn");
    assert_eq!(project.read("tests/p.rs"), pinned);
    project.hypo(&["pin"]).succeeds().says("Nothing to pin");
    project.cargo(&["test"]).fails().says("Falsifying explicit example");
}

#[test]
fn what_has_no_literal_is_pinned_by_its_buffer_and_a_comment_stays_one() {
    let source = "use hypo::prelude::*;
mod hidden {
    #[derive(Debug, hypo::Arbitrary)]
    pub struct Level(pub(super) u8);
}

#[given]
fn hidden_field(level: hidden::Level) { assert!(level.0 < 3) }

#[derive(Default)]
struct Counter(u8);

#[state_machine]
impl Counter {
    #[rule]
    fn add(&mut self) { self.0 += 1; assert!(self.0 < 2) }
}
";
    let project = Project::new("buffered");
    project.write("tests/p.rs", source).cargo(&["test"]).fails();
    project.hypo(&["pin", "--comment", "a\ncompile_error!(\"b\"); */"]).succeeds();
    assert_eq!(project.read("tests/p.rs").matches("#[example_buffer(").count(), 2);
    let output = project.cargo(&["test"]).fails();
    assert_eq!(output.stdout.matches("Falsifying explicit example").count(), 2, "{output}");
}

#[test]
fn a_file_that_does_not_parse_is_left_alone() {
    let source = "#[hypo::given] fn small(n: u32) { assert!(n < 5) }";
    let project = Project::new("unparsed");
    project.write("tests/p.rs", source).cargo(&["test"]).fails();
    project.append("tests/p.rs", " fn").hypo(&["pin"]).fails();
    assert_eq!(project.read("tests/p.rs"), format!("{source} fn"));
}

#[test]
fn the_pins_of_a_generic_property_name_their_types() {
    let source = "use hypo::prelude::*;
mod model {
    #[derive(Debug, hypo::Arbitrary)]
    pub struct Level(pub u8);
}

#[given]
#[hypo::types(T = [u8, Vec<u8>, model::Level, std::cell::Cell<u8>])]
fn never<T>(_x: T) { panic!() }

#[given]
#[hypo::types(T = [bool, Option<u8>])]
fn draws<T: Arbitrary>(data: &mut Data) { data.draw_silent(st::any::<T>()); panic!() }
";
    let project = Project::new("generic");
    project.write("tests/p.rs", source).cargo(&["test"]).fails();
    project.hypo(&["pin"]).succeeds().says("Pinned 6 examples");
    let pinned = project.read("tests/p.rs");
    for pin in [
        "#[example(T = u8, _x = 0)]",
        "#[example(T = Vec<u8>, _x = vec![])]",
        "#[example(T = model::Level, _x = _::Level(0))]",
        "#[example_buffer(T = Option<u8>, \"",
    ] {
        assert!(pinned.contains(pin), "{pinned}");
    }
    project.hypo(&["pin"]).succeeds().says("Nothing to pin");
    let output = project.cargo(&["test"]).fails();
    assert_eq!(output.stdout.matches("Falsifying explicit example").count(), 6, "{output}");
}

#[test]
fn an_upgraded_pin_keeps_its_bug_when_a_rule_and_a_parameter_are_added() {
    const FORMAT_2: &str = "AgIHZGVwb3NpdAh3aXRoZHJhdwEABp8AAhifAQIYhaA";
    let source = "use hypo::prelude::*;
#[derive(Default)]
struct Account(u32);

#[state_machine]
#[example_buffer(\"AQEABocfiB_kTg\")] // ticket 7
#[example_buffer(\"FORMAT_2\")]
impl Account {
    #[rule]
    fn deposit(&mut self, n: u8) { self.0 += u32::from(n) }
    #[rule]
    fn withdraw(&mut self, n: u8) { assert!(n < 24 || u32::from(n) > self.0) }
}

#[given]
#[example_buffer(\"AQEBbgECkiH96g\")]
fn has_no_names(n: u32) { let _ = n; }
"
    .replace("FORMAT_2", FORMAT_2)
    .replace('\n', "\r\n");
    let project = Project::new("upgraded");
    project.write("tests/p.rs", &source);
    project.hypo(&["pin", "--upgrade", "--dry-run"]).succeeds().says("Would upgrade 3 pins");
    assert_eq!(project.read("tests/p.rs"), source);

    project.hypo(&["pin", "--upgrade"]).succeeds().says("Upgraded 3 pins");
    let upgraded = project.read("tests/p.rs");
    let texts: Vec<_> = upgraded.split('"').skip(1).step_by(2).collect();
    // A text that starts with `Aw` is of format 3.
    assert!(texts[0] == texts[1] && texts.iter().all(|text| text.starts_with("Aw")), "{upgraded}");
    let program = "// let mut state = Account::default(); state.deposit(24); state.withdraw(24);";
    let expected = source
        .replace(
            "#[example_buffer(\"AQEABocfiB_kTg",
            &format!("{program}\r\n#[example_buffer(\"{}", texts[0]),
        )
        .replace(&format!("{FORMAT_2}\")]"), &format!("{}\")] {program}", texts[0]))
        .replace("AQEBbgECkiH96g\")]", &format!("{}\")] // n = 4242", texts[2]));
    assert_eq!(upgraded, expected);
    project.hypo(&["pin", "--upgrade"]).succeeds().says("Nothing to upgrade");

    let added = "impl Account { #[rule] fn rest(&mut self, _n: u8) {}";
    let edited = upgraded.replace("withdraw(&mut self,", "withdraw(&mut self, _fee: u8,");
    project.write("tests/p.rs", edited.replace("impl Account {", added));
    project.cargo(&["test"]).fails().says("Falsifying explicit example").says("withdraw(0, 24)");

    let gone = upgraded.replace("fn withdraw", "fn take");
    project.write("tests/p.rs", &gone).hypo(&["pin", "--upgrade"]).fails().says("no longer fits");
    assert_eq!(project.read("tests/p.rs"), gone);
}

#[test]
fn the_pin_of_a_flaky_failure_gets_its_attempts() {
    let source = "use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
static RUNS: AtomicU32 = AtomicU32::new(1);

#[hypo::given]
fn sometimes(n: u8) { assert!(n < 9 || RUNS.fetch_add(1, Relaxed) % 4 != 0) }
";
    let project = Project::new("flaky");
    project.write("tests/p.rs", source).cargo(&["test"]).fails().says("attempts = ");
    project.hypo(&["pin"]).succeeds().says("Pinned 1 example");
    let pinned = project.read("tests/p.rs");
    assert_eq!(pinned.matches("#[hypo::settings(attempts = ").count(), 1, "{pinned}");
    std::fs::remove_dir_all(project.path(".hypo")).unwrap();
    project.cargo(&["test"]).fails().says("Falsifying explicit example");
}
