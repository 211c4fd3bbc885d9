//! Where settings come from, and which source wins.

use std::path::Path;
use std::time::Duration;

use hypo::prelude::*;
use hypo_core::settings::Config;

use crate::support::{Root, assert_has, run};

hypo::register_profile!("thorough", max_examples = 1000, max_steps = 80, timeout = None);
hypo::register_profile!("default", max_shrink_time = Duration::from_secs(59));

/// Prints the settings of a test with no attribute, and of one with several.
#[test]
#[ignore = "the tests below run it"]
fn child_prints() {
    let root = std::env::var("CARGO_MANIFEST_DIR").unwrap();
    let own = Settings::default().max_examples(7).max_steps(8).database(None).seed(9);
    for (label, settings) in [("bare", Settings::default()), ("own", own)] {
        match Config::resolve(&settings, Path::new(&root)) {
            Ok(config) => {
                let escaped = root.replace('\\', r"\\");
                println!("\n{label}: {}", format!("{config:?}").replace(&escaped, "ROOT"));
            }
            Err(error) => println!("\n{label}: {}", error.replace('\n', "")),
        }
    }
}

fn resolved(root: &Root, label: &str, variables: &[(&str, &str)]) -> String {
    let (_, output) = run(root.command("settings::child_prints").envs(variables.iter().copied()));
    let line = output.lines().find_map(|line| line.strip_prefix(label)?.strip_prefix(": "));
    line.unwrap_or_else(|| panic!("{output}")).to_owned()
}

fn with_file(text: &str, variables: &[(&str, &str)]) -> String {
    resolved(Root::new().write("hypo.toml", text), "bare", variables)
}

#[test]
fn the_defaults() {
    let config = Config::plain(&Settings::default()).unwrap();
    let expected = "Config { max_examples: 100, max_corpus_examples: None, max_time: None, deadline: Some(200ms), \
        timeout: Some(60s), time_limit: None, jobs: 1, attempts: 1, strict_panics: false, \
        derandomize: false, seed: None, database: None, \
        phases: [Explicit, Reuse, Generate, Target, Shrink, Explain], max_steps: 50, \
        max_shrink_time: 60s, report_multiple_bugs: true, suppress_health_check: [], \
        source_literals: true, catch_crashes: true, isolate: false, verbosity: Normal, \
        statistics: false, observe: None }";
    assert_eq!(format!("{config:?}"), expected);
    assert_has(&with_file("", &[]), &["database: Some(\"ROOT", "examples.db"]);
}

#[test]
fn the_file_and_the_variables_set_everything_alike() {
    let settings = [
        ("max_examples", "5_000", "5000", "5000"),
        ("max_corpus_examples", "0", "0", "Some(0)"),
        ("max_time", "\"1.5s\"", "1.5s", "Some(1.5s)"),
        ("deadline", "\"off\"", "off", "None"),
        ("timeout", "\"2m\"", "2m", "Some(120s)"),
        ("time_limit", "\"1h 30min\"", "1h30m", "Some(5400s)"),
        ("jobs", "3", "3", "3"),
        ("attempts", "7", "7", "7"),
        ("strict_panics", "true", "on", "true"),
        ("derandomize", "true", "1", "true"),
        ("seed", "0xffffffffffffffff", "18446744073709551615", "Some(18446744073709551615)"),
        ("database", "\"off\"", "off", "None"),
        ("phases", "[\"explicit\", \"Generate\"]", "explicit, generate", "[Explicit, Generate]"),
        ("max_steps", "9", "9", "9"),
        ("max_shrink_time", "\"500ms\"", "500ms", "500ms"),
        ("report_multiple_bugs", "false", "false", "false"),
        (
            "suppress_health_check",
            "\"too_slow,DataTooLarge\"",
            "TooSlow,data-too-large",
            "[TooSlow, DataTooLarge]",
        ),
        ("source_literals", "false", "off", "false"),
        ("catch_crashes", "false", "0", "false"),
        ("isolate", "true", "TRUE", "true"),
        ("verbosity", "\"quiet\"", "quiet", "Quiet"),
        ("statistics", "true", "true", "true"),
        if cfg!(windows) {
            ("observe", "\"C:/seen\"", "C:/seen", "Some(\"C:/seen\")")
        } else {
            ("observe", "\"/seen\"", "/seen", "Some(\"/seen\")")
        },
    ];
    let lines = settings.map(|(name, value, ..)| format!("{name} = {value} # note\n")).concat();
    let file = format!("[profile.default]\n{lines}");
    let names = settings.map(|(name, ..)| format!("HYPO_{}", name.to_uppercase()));
    let variables: Vec<_> =
        names.iter().zip(settings).map(|(name, row)| (name.as_str(), row.2)).collect();
    let expected = settings.map(|(name, .., shown)| format!("{name}: {shown}")).join(", ");
    let expected = format!("Config {{ {expected} }}");
    assert_eq!(with_file(&file, &[]), expected);
    assert_eq!(with_file(&format!("\u{feff}{}", file.replace('\n', "\r\n")), &[]), expected);
    assert_eq!(with_file("", &variables), expected);
}

#[test]
fn later_layers_win() {
    let root = Root::new();
    root.write(
        "hypo.toml",
        "[profile.default]\nseed = 1\nmax_examples = 2\n[profile.thorough]\nmax_steps = 3",
    );
    let thorough = [("HYPO_PROFILE", "thorough")];
    let parts = ["max_examples: 1000", "max_steps: 3", "seed: Some(1)", "timeout: None", "59s"];
    assert_has(&resolved(&root, "bare", &thorough), &parts);
    assert_has(
        &resolved(&root, "own", &thorough),
        &["max_examples: 7", "max_steps: 8", "seed: Some(9)"],
    );
    let variables = [
        ("HYPO_MAX_EXAMPLES", "4"),
        ("HYPO_DATABASE", "x.db"),
        ("HYPO_SEED", "off"),
        ("HYPO_MAX_STEPS", ""),
    ];
    let parts = ["max_examples: 4", "max_steps: 8", "seed: None", "database: None"];
    assert_has(&resolved(&root, "own", &variables), &parts);
    assert_has(&resolved(&root, "bare", &variables), &["x.db"]);
}

#[test]
fn ci_turns_off_the_two_checks_of_time_and_nothing_else() {
    let usual = with_file("", &[]);
    let ci = usual
        .replace("deadline: Some(200ms)", "deadline: None")
        .replace("check: []", "check: [TooSlow]");
    for (value, expected) in
        [("true", &ci), ("1", &ci), ("false", &usual), ("0", &usual), ("", &usual)]
    {
        assert_eq!(&with_file("", &[("CI", value)]), expected, "CI={value}");
    }
    assert_eq!(with_file("", &[("CI", "1"), ("HYPO_PROFILE", "default")]), usual);
    let file = "[profile.default]\nsuppress_health_check = ['filter_too_much']\n[profile.ci]\ndatabase = 'off'";
    assert_has(
        &with_file(file, &[("CI", "1")]),
        &["[FilterTooMuch, TooSlow]", "database: None", "deadline: None"],
    );
}

#[test]
fn the_package_s_file_hides_the_workspace_s() {
    let root = Root::new();
    root.write("Cargo.toml", "[workspace]\nexclude = ['outside']");
    root.write("hypo.toml", "[profile.default]\nmax_examples = 11\nmax_steps = 12");
    root.write("own/hypo.toml", "[profile.default]\nmax_examples = 13");
    for (package, expected) in [
        ("plain", ["max_examples: 11", "max_steps: 12"]),
        ("own", ["max_examples: 13", "max_steps: 50"]),
        ("outside", ["max_examples: 100", "max_steps: 50"]),
    ] {
        root.write(&format!("{package}/Cargo.toml"), "[package]");
        let folder = root.path(package);
        let found = resolved(&root, "bare", &[("CARGO_MANIFEST_DIR", folder.to_str().unwrap())]);
        assert_has(&found, &expected);
        assert_has(&found, &["database: Some(\"ROOT"]);
    }
}

#[test]
fn the_file_holds_any_seed() {
    let found = with_file("[profile.default]\nseed = 18446744073709551615", &[]);
    assert_has(&found, &["seed: Some(18446744073709551615)"]);
}

#[test]
fn the_workspace_is_found_through_any_manifest_that_cargo_reads() {
    let root = Root::new();
    let manifest = "\u{feff}[workspace]\r\nmetadata = {\r\n  since = 2024-05-27,\r\n}\r\n";
    root.write("Cargo.toml", manifest).write("member/Cargo.toml", "[package]");
    root.write("hypo.toml", "profile.default = {\n  max_examples = 0x11, # TOML 1.1\n}");
    let folder = root.path("member");
    let found = resolved(&root, "bare", &[("CARGO_MANIFEST_DIR", folder.to_str().unwrap())]);
    assert_has(&found, &["max_examples: 17"]);
}

/// Some parsers of TOML implement `AsRef` for slices, and then this does not compile.
#[test]
fn the_parser_leaves_as_ref_unambiguous() {
    let bytes: &[u8] = b"abc";
    assert_eq!(bytes.as_ref().len(), 3);
}

#[test]
fn a_mistake_in_the_file_gives_its_line_and_the_nearest_name() {
    for (line, expected) in [
        ("max_exmaples = 5", "did you mean `max_examples`"),
        ("phases = ['generate', 'shrnk']", "did you mean `shrink`"),
        ("verbosity = 'verbos'", "did you mean `verbose`"),
        ("deadline = 500", "such as `500ms`"),
        ("deadline = '-1s'", "such as `500ms`"),
        ("max_examples = -1", "not a whole number"),
        ("max_examples = 0", "at least 1"),
        ("database = false", "a path in quotes"),
        ("isolate = 'ture'", "did you mean `true`"),
        ("seed = [1]", "cannot be this array"),
        ("seed = 18446744073709551616", "not a whole number"),
        ("max_time = 00:30:00", "cannot be this datetime"),
        ("deadline = 2s", "not valid TOML"),
        ("[profiles.ci]", "did you mean `profile`"),
    ] {
        let error = with_file(&format!("\u{feff}# mine\r\n[profile.unused]\r\n{line}\r\n"), &[]);
        assert!(error.starts_with("Invalid setting: "), "{error}");
        assert_has(&error, &[expected, &format!("hypo.toml:3: {line}")]);
    }
    assert_has(&with_file("max_examples = 5", &[]), &["under `[profile.default]`", "hypo.toml:1"]);
    let root = Root::new();
    assert_has(
        &resolved(root.write("hypo.toml", b"\xff\xfe[\0"), "bare", &[]),
        &["Invalid setting:", "UTF-8"],
    );
}

#[test]
fn a_mistake_in_a_variable_names_it() {
    for (name, value, expected) in [
        ("HYPO_PROFILE", "thorogh", "did you mean `thorough`"),
        ("HYPO_MAX_EXAMPLE", "5", "did you mean `HYPO_MAX_EXAMPLES`"),
        ("HYPO_MAX_EXAMPLES", "many", "not a whole number"),
        ("HYPO_PHASES", "explicit,generat", "did you mean `generate`"),
        ("HYPO_OBSERVE", "true", "not a path"),
    ] {
        assert_has(&with_file("", &[(name, value)]), &["Invalid setting: ", name, expected]);
    }
    assert_eq!(
        with_file("", &[("HYPO_CHECKOUT", "/x"), ("HYPO_INTERNAL_X", "1")]),
        with_file("", &[])
    );
}

#[test]
fn a_mistake_in_code_gives_its_line() {
    let (settings, line) = (Settings::default().max_examples(0), line!());
    let error = Config::plain(&settings).unwrap_err();
    assert_has(&error, &["Invalid setting: `max_examples`", &format!("settings.rs:{line}:")]);
}

#[test]
fn the_longest_duration_does_not_overflow_a_clock() {
    let settings = Settings::default().timeout(Duration::MAX).max_shrink_time(Duration::MAX);
    assert_eq!(hypo::find(&settings.max_time(Duration::MAX), 0..9, |n| *n > 4), Some(5));
}
