//! What the fuzzer remembers: the corpus, and the inputs that it keeps in the database.

use hypo_core::cli::Choice;
use hypo_core::cli::buffer::Buffer;
use hypo_core::cli::database::Database;
use hypo_core::cli::fuzz::CorpusFile;

use crate::fuzz::{Fuzzing, corpus_size, eventually};
use crate::support::{Project, run};

/// Only comparison tracing gets to the last line. `bug` stands for a later change of the code.
const PARSER: &str = r#"
pub fn parse(text: &str) -> usize {
    let Some(rest) = text.strip_prefix(&*"NOISREV".chars().rev().collect::<String>()) else { return 0 };
    let Some(rest) = rest.strip_prefix(&*"=ROJAM".chars().rev().collect::<String>()) else { return 1 };
    assert!(!std::path::Path::new("bug").exists() || rest.is_empty(), "a later bug");
    rest.split(',').filter(|word| word.parse::<u8>().is_ok()).count()
}
"#;

fn fuzz_until(project: &Project, arguments: &[&str], what: &str, holds: impl FnMut() -> bool) {
    let fuzzing = Fuzzing::start(project, arguments);
    eventually(what, holds);
    assert!(fuzzing.interrupt(), "{}", project.read("log"));
}

/// The characters of a buffer.
fn text_of(buffer: &[u8]) -> String {
    let sections = Buffer::from_bytes(buffer).unwrap().sections;
    let choices = sections.iter().flat_map(|section| &section.choices);
    choices.filter_map(|choice| if let Choice::Char(c) = choice { Some(c) } else { None }).collect()
}

fn kept(project: &Project) -> Vec<String> {
    let all = Database::at(&project.path(".hypo/examples.db")).kept().unwrap();
    all.iter().flat_map(|kept| &kept.inputs).map(|input| text_of(input)).collect()
}

/// The text of each input in the corpus, and whether it stems from generation.
pub fn corpus(project: &Project) -> Vec<(String, bool)> {
    let folders = std::fs::read_dir(project.path(".hypo/fuzz")).into_iter().flatten().flatten();
    let folders = folders.map(|entry| entry.path()).filter(|path| path.is_dir());
    let files: Vec<_> = folders.map(|folder| CorpusFile::open(&folder).unwrap()).collect();
    let entries = files.iter().flat_map(|file| file.examples().values());
    entries.map(|entry| (text_of(&entry.buffer), entry.provenance.is_generated)).collect()
}

#[test]
fn what_fuzzing_reached_stays_tested_and_follows_a_rename() {
    let project = Project::new("guarded");
    let tests = "#[hypo::given] fn parses(text: String) { guarded::parse(&text); }";
    project.write("src/lib.rs", PARSER).write("tests/p.rs", tests);
    let has_header = || corpus(&project).iter().any(|(text, _)| text.starts_with("VERSIONMAJOR="));
    fuzz_until(&project, &[], "the header is found", has_header);
    assert!(project.read("log").contains("of parses in .hypo/examples.db"));
    project.hypo(&["list"]).succeeds().says(&format!("{} kept", kept(&project).len()));
    project.hypo(&["db", "show"]).succeeds().says("kept inputs").says("0 stored examples");

    let (size, inputs) = (corpus_size(&project), kept(&project));
    project.write("tests/p.rs", tests.replace("parses", "reads"));
    project.hypo(&["db", "mv", "parses", "reads"]).succeeds().says("kept inputs and the corpus");
    assert_eq!((corpus_size(&project), kept(&project)), (size, inputs));
    let folder = std::fs::read_dir(project.path(".hypo/fuzz")).unwrap().flatten();
    assert!(folder.map(|e| e.file_name()).all(|name| !name.to_string_lossy().contains("parses")));

    std::fs::remove_dir_all(project.path(".hypo/fuzz")).unwrap();
    let test = |count| {
        run(project
            .command("cargo")
            .args(["test", "--test=p"])
            .env("HYPO_MAX_CORPUS_EXAMPLES", count))
    };
    test("2000").succeeds();
    project.write("bug", "");
    test("0").succeeds();
    test("2000").fails().says(r#"text = "VERSIONMAJOR=0","#);
    project.hypo(&["db", "rm", "reads"]).succeeds().says("1 example and ");
    assert!(kept(&project).is_empty());
}

#[test]
fn the_corpus_and_the_kept_inputs_follow_reordered_fields() {
    let tests = r#"
        #[derive(Debug, hypo::Arbitrary)]
        struct Order { count: u32, note: String, price: u32 }

        #[hypo::given] fn totals(order: Order) {
            if std::hint::black_box(order.count.wrapping_mul(77_777)) == 0x8123_4567 {
                std::fs::write("reached", order.note + &order.price.to_string()).unwrap();
            }
        }"#;
    let project = Project::new("reordered");
    fuzz_until(project.write("tests/p.rs", tests), &[], "the count is found", || {
        project.path("reached").exists()
    });
    let reordered =
        tests.replace("count: u32, note: String, price", "price: u32, note: String, count");
    let reaches = |output: crate::support::Output| {
        std::fs::remove_file(project.path("reached")).unwrap_or_else(|_| panic!("{output}"));
        output
    };
    std::fs::remove_file(project.path("reached")).unwrap();
    let mut test = project.write("tests/p.rs", reordered).command("cargo");
    test.args(["test", "--test=p"]).env("HYPO_PHASES", "reuse").env("HYPO_SEED", "1");
    reaches(run(test.env("HYPO_STATISTICS", "1")).succeeds()).never_says("no longer fit");
    // Pruning makes no new input, so only one of the corpus can have the count.
    std::fs::remove_file(project.path(".hypo/examples.db")).unwrap();
    for _ in 0..2 {
        reaches(project.hypo(&["corpus", "prune"]).succeeds());
    }
}

#[test]
fn the_database_changes_only_when_more_was_reached() {
    let project = Project::new("steady");
    let tests = r#"#[hypo::given] fn holds(a: bool, b: bool) {
        if a && b { std::hint::black_box(1); }
    }"#;
    project.write("tests/p.rs", tests);
    fuzz_until(&project, &[], "all is reached", || corpus_size(&project) >= 2);
    let mut files = Vec::new();
    for _ in 0..3 {
        project.hypo(&["fuzz", "--time=1s"]).succeeds();
        files.push(std::fs::read(project.path(".hypo/examples.db")).unwrap());
    }
    assert!(files[1] == files[2]);
}

#[test]
fn nothing_private_is_kept_and_no_credential_is_learnt() {
    let library = r#"
        const ADMIN_TOKEN: &str = "ghp_0fJq7ZxLw2Vb9KcT4mYd8RnHs3PaE6uGi1Xo";
        pub fn log_in(text: &str) -> u8 {
            assert!(text != ADMIN_TOKEN);
            assert!(text != std::env::var("DEPLOY_SECRET").unwrap());
            let password = b"two hidden words";
            let same = text.bytes().zip(password).take_while(|(a, b)| a == *b).count();
            assert!(std::hint::black_box(same) < 12);
            match text { "keyword" => 1, _ if text.len() > 40 => 2, _ => 0 }
        }"#;
    let tests = r#"
        #[hypo::given]
        #[hypo::examples([std::fs::read_to_string("customer").unwrap()])]
        #[hypo::example(text = std::fs::read_to_string("incident").unwrap(), shrink)]
        fn logs_in(text: String) {
            discreet::log_in(&text);
            // Each of the three files is the only input with its event.
            hypo::event(if std::path::Path::new("known").join(&text).is_file() { &text } else { "" });
        }"#;
    let project = Project::new("discreet");
    project.write("src/lib.rs", library).write("tests/p.rs", tests);
    let private = ["Ada Lovelace", "Charles Babbage", "Mary Somerville"];
    for (file, text) in ["customer", "import/a", "incident"].into_iter().zip(private) {
        project.write(file, text).write(&format!("known/{text}"), "");
    }
    project.write(".cargo/config.toml", "[env]\nDEPLOY_SECRET = 'only in the environment'");
    project.hypo(&["corpus", "import", "logs_in", "import"]).succeeds();
    fuzz_until(&project, &[], "both kinds of worker have run", || {
        let has = |text: &str, generated| corpus(&project).contains(&(text.to_owned(), generated));
        has("keyword", true) && has(private[0], false)
    });
    let (kept, corpus) = (kept(&project), corpus(&project));
    assert!(kept.iter().any(|text| text == "keyword"));
    assert!(!kept.iter().any(|text| private.iter().any(|name| text.contains(&name[..6]))));
    for part in ["ghp_0fJq", "two hi", "only in", "Mary S"] {
        assert!(!corpus.iter().any(|(text, _)| text.contains(part)), "{part}");
    }
}

#[test]
fn a_run_that_sees_less_loses_no_input_until_it_is_pruned() {
    let project = Project::new("narrowed");
    let manifest =
        project.read("Cargo.toml").replace("[workspace]", "[workspace]\nexclude = ['p']");
    project.write("Cargo.toml", manifest + "parser = { path = 'p' }\n");
    project.write("p/Cargo.toml", "[package]\nname = 'parser'\nedition = '2024'");
    project.write("p/src/lib.rs", PARSER.replace("pub fn", "#[inline(never)] pub fn"));
    let tests =
        "#[hypo::given(hypo::st::text())] fn parses(text: String) { parser::parse(&text); }";
    project.write("tests/p.rs", tests);
    let deep = || corpus(&project).iter().filter(|(text, _)| text.contains("MAJOR=")).count();
    fuzz_until(&project, &["--instrument=parser"], "the corpus grows", || deep() >= 10);
    let (found, kept_before) = (deep(), kept(&project));

    let narrower = tests.replace("text()", "text().size(..4)");
    for tests in [tests, &narrower] {
        project
            .write("tests/p.rs", tests)
            .hypo(&["fuzz", "--time=3s"])
            .succeeds()
            .says("--instrument parser");
        assert!(deep() >= found);
        assert!(kept_before.iter().all(|text| kept(&project).contains(text)));
    }
    if cfg!(target_os = "linux") {
        let output = project.hypo(&["fuzz", "--coverage", "--instrument=parser"]).succeeds();
        output.says("p/src/lib.rs:").says("lines reached");
    }
    project.hypo(&["corpus", "prune"]).succeeds().says("parses: ").says("the database keeps");
    assert!(deep() == 0 && kept(&project).iter().all(|text| text.chars().count() < 4));
}

#[test]
fn files_and_dictionaries_of_libfuzzer_come_in_and_go_out() {
    let tests = r#"
        // No comparison leads to the word: a file system look-up decides.
        fn is_known(word: &str) -> bool { std::path::Path::new("known").join(word).is_file() }
        #[hypo::given] fn bytes(_n: u32, _data: Vec<u8>) {}
        #[hypo::given] fn numbers(_data: Vec<u32>) {}
        #[hypo::given] fn text(text: String) { assert!(!text.split(' ').any(is_known)) }"#;
    let project = Project::new("imported");
    project.write("tests/p.rs", tests).write("known/xq\"zzy", "");
    let files = [&b""[..], b"caf\xc3\xa9", b"\xff\x00"];
    project.write("in/a", files[0]).write("in/b", files[1]).write("in/deep/c", files[2]);
    let import = |test| project.hypo(&["corpus", "import", test, "in"]);
    import("bytes").succeeds().says("Imported 3 of 3 files (3 new)");
    import("text").succeeds().says("Imported 2 of 3 files").says("c is left out: it is not UTF-8");
    import("numbers").fails().says("no argument of bytes or text").says("tests/p.rs:5");
    import("e").fails().says("give the whole name");
    project.hypo(&["corpus", "export", "bytes", "out"]).succeeds().says("Wrote 3 files");
    let out = std::fs::read_dir(project.path("out")).unwrap();
    let mut out: Vec<_> = out.map(|entry| std::fs::read(entry.unwrap().path()).unwrap()).collect();
    out.sort();
    assert_eq!(out, files);

    project.write("words", "# Keywords\nmagic=\"xq\\\"zz\\x79\"\n");
    project
        .hypo(&["fuzz", "text", "--dict=words", "--time=5m"])
        .fails()
        .says(r#"text = "xq\"zzy""#);
}
