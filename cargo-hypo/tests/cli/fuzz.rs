//! `fuzz`. A run ends when all its properties have failed, so `--time` is only an upper limit.

use std::process::Child;
use std::time::{Duration, Instant};

use crate::support::{Project, run};

pub const LIBRARY: &str = r#"
pub fn check(bytes: &[u8], key: u64) {
    if let [a, b, c, d, ..] = *bytes
        && a.wrapping_mul(7) ^ 0x5a == 0x13
        && b.wrapping_add(a) == 0xe7
        && c.rotate_left(3) ^ b == 0x99
        && d.wrapping_mul(13).wrapping_sub(c) == 0x42
        && key.wrapping_mul(0x9e37_79b9_7f4a_7c15) == 0xdead_beef_cafe_f00d
    {
        panic!("behind five comparisons");
    }
}

/// No mutation finds the magic word, so the fuzzer must start from a pin that has it.
pub fn read(file: &[u8]) {
    let step = |hash: u64, &byte: &u8| (hash ^ byte as u64).wrapping_mul(0x100_0000_01b3) >> 3;
    let hash = |bytes: &[u8]| bytes.iter().fold(0, step);
    let magic: Vec<u8> = (1..=16).map(|n| n * 7).collect();
    if file.len() > 16 && hash(&file[..16]) == hash(&magic) {
        assert!(file[16] < 200, "past the magic word");
    }
}

pub fn is_rare(n: u32) -> bool {
    std::hint::black_box(n.wrapping_mul(77_777)) == 0x8123_4567
}
"#;

const FAILING: &str = r#"
use hypo::prelude::*;

#[given]
fn guarded(bytes: Vec<u8>, key: u64) { fuzzed::check(&bytes, key) }

#[given]
#[examples([(1..=17).map(|n| n * 7).collect::<Vec<u8>>()])]
fn seeded(file: Vec<u8>) { fuzzed::read(&file) }

#[given]
fn aborts(n: u32) { if fuzzed::is_rare(n) { std::process::abort() } }

#[given]
#[settings(timeout = std::time::Duration::from_secs(1))]
fn hangs(n: u32) { if fuzzed::is_rare(n) { loop { std::thread::park() } } }

#[given]
fn rejects(_n: u64) { assume(false) }

#[given]
#[should_panic]
fn expected(n: u8) { assert!(n < 5) }

#[derive(Default)]
struct Lock(bool);

#[state_machine]
impl Lock {
    #[rule]
    fn arm(&mut self, n: u32) { self.0 |= fuzzed::is_rare(n) }

    #[rule]
    fn open(&mut self) { assert!(!self.0) }
}
"#;

pub const PASSING: &str = r#"
#[hypo::given]
fn holds(text: String) {
    std::fs::write("worker", std::process::id().to_string()).unwrap();
    println!("{}", text.split(',').filter(|word| word.parse::<u8>().is_ok()).count());
}
"#;

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(900), "never saw that {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Fuzzes until it is interrupted, with all that it prints in the file `log`.
pub struct Fuzzing(Child);

impl Fuzzing {
    pub fn start(project: &Project, arguments: &[&str]) -> Self {
        let mut command = project.command("cargo-hypo");
        let log = std::fs::File::create(project.path("log")).unwrap();
        command.args(["fuzz", "--jobs", "1"]).args(arguments);
        Self(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap())
    }

    /// Sends Ctrl-C, and tells whether the command succeeded.
    pub fn interrupt(mut self) -> bool {
        signal("INT", &self.0.id().to_string());
        self.0.wait().unwrap().success()
    }
}

impl Drop for Fuzzing {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}

fn signal(name: &str, process: &str) {
    run(std::process::Command::new("sh").args(["-c", "kill -s $0 $1", name, process])).succeeds();
}

pub fn corpus_size(project: &Project) -> usize {
    let folders = std::fs::read_dir(project.path(".hypo/fuzz")).into_iter().flatten().flatten();
    let text: String = folders
        .flat_map(|folder| std::fs::read_to_string(folder.path().join("corpus.txt")))
        .collect();
    let changes = text.lines().filter(|line| !line.starts_with("hypo corpus"));
    changes.fold(0, |size, line| if line.starts_with('-') { size - 1 } else { size + 1 })
}

#[test]
fn failures_crashes_and_hangs_are_shrunk_and_stored_for_cargo_test() {
    let project = Project::new("fuzzed");
    project.write("src/lib.rs", LIBRARY).write("tests/p.rs", FAILING);
    let mut random = project.command("cargo");
    run(random.args(["test", "guarded"]).env("HYPO_MAX_EXAMPLES", "100000").env("HYPO_SEED", "1"))
        .succeeds();

    let mut output = project.hypo(&["fuzz", "--time", "5m"]).fails();
    for part in [
        "bytes = [47, 184, 36, 126],",
        "105, 112, 200]",
        "crashed: abort",
        "timed out: a hang",
        "state.arm(494757815);\n    state.open();",
        "Unsatisfiable: none of",
        "Skipped expected",
        "7 properties, 6 failed",
    ] {
        output = output.says(part);
    }
    let replay = project.cargo(&["test", "--test", "p"]).fails();
    assert_eq!(replay.stdout.matches("Replayed from the database").count(), 5, "{replay}");
}

#[test]
fn a_killed_worker_and_ctrl_c_keep_the_corpus() {
    let project = Project::new("resumed");
    let fuzzing = Fuzzing::start(project.write("tests/p.rs", PASSING), &[]);
    eventually("the corpus grows", || corpus_size(&project) >= 5);
    let mut worker = String::new();
    eventually("a worker runs", || {
        worker = project.read("worker");
        !worker.is_empty()
    });
    signal("KILL", &worker);
    eventually("fuzzing goes on", || project.read("log").contains("its last input passes"));
    assert!(fuzzing.interrupt());
    assert!(corpus_size(&project) >= 5);
    project.hypo(&["list"]).succeeds().says("0 stored");

    project.hypo(&["fuzz", "--time", "1s"]).succeeds().says("1 property, 0 failed");
    project.hypo(&["report", "--output", "page.html"]).succeeds();
    assert!(project.read("page.html").contains("edges"));
}

#[test]
fn a_slow_shrink_is_announced_at_once_and_ends_with_the_time() {
    let tests = r#"
        use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
        use std::time::Duration;

        fn slow_once_failed(fails: bool, pause: Duration) {
            static HAS_FAILED: AtomicBool = AtomicBool::new(false);
            if HAS_FAILED.fetch_or(fails, Relaxed) { std::thread::sleep(pause) }
            assert!(!fails, "too many");
        }

        #[hypo::given]
        fn slow(numbers: std::collections::BTreeSet<u64>) {
            slow_once_failed(numbers.len() > 99, Duration::from_millis(100));
        }

        #[hypo::given]
        #[hypo::settings(timeout = None)]
        fn stuck(n: u64) { slow_once_failed(n > 99, Duration::MAX) }"#;
    let project = Project::new("hurried");
    let output =
        project.write("tests/p.rs", tests).hypo(&["fuzz", "--time=6s", "--jobs=2"]).fails();
    let output = output.says("Failed slow, now shrinking: ").says("Failed stuck, now shrinking: ");
    output
        .says("Shrinking stopped at the end of --time")
        .says("Shrinking was interrupted")
        .says("Falsifying example: stuck(\n    n = ");
    assert_eq!(project.hypo(&["list"]).succeeds().stdout.matches("1 stored").count(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn an_input_past_the_memory_limit_is_a_failure_and_replays_as_one() {
    // It would pass with no limit. Its memory is never touched, so the test stays cheap.
    let tests = "#[hypo::given] fn reserves(blocks: u8) {
        let all: Vec<Vec<u8>> = (0..blocks).map(|_| Vec::with_capacity(20_000_000)).collect();
        std::hint::black_box(all);
    }";
    let project = Project::new("greedy");
    project.write("tests/p.rs", tests).cargo(&["test", "--test=p"]).succeeds();
    project.hypo(&["fuzz", "--time=5m"]).fails().says("past the memory limit of 2000 MB");
    std::fs::remove_dir_all(project.path(".hypo")).unwrap();

    let output = project.hypo(&["fuzz", "--time=5m", "--max-memory=250MB"]).fails();
    let fails = |output: crate::support::Output| {
        output.fails().says("blocks = 14,").says("limit of 250 MB")
    };
    let report = fails(output).stdout;
    fails(project.cargo(&["test", "--test=p"])).says("Replayed from the database");
    std::fs::remove_dir_all(project.path(".hypo")).unwrap();
    let after = |start| report.split_once(start).unwrap().1.lines().next().unwrap().trim();
    fails(run(project.command("sh").args(["-c", after("Replay it:")])));
    project.write("tests/p.rs", tests.replace(" fn", &format!("{}\nfn", after("Pin it:"))));
    fails(project.cargo(&["test", "--test=p"]));
}

#[test]
fn an_input_that_does_not_end_holds_up_nothing_and_is_tried_again() {
    let tests = r#"
        #[hypo::given]
        #[hypo::settings(timeout = None)]
        fn a_blocked(n: u32) {
            if n > 1000 && std::fs::File::create_new("blocker").is_ok() {
                std::fs::write("blocker", n.to_string()).unwrap();
                loop { std::thread::park() }
            }
        }

        #[hypo::given]
        fn b_fails(_n: u32) { assert!(!std::path::Path::new("blocker").exists()) }"#;
    let project = Project::new("unblocked");
    let fuzzing = Fuzzing::start(project.write("tests/p.rs", tests), &[]);
    eventually("the other fails", || project.read("log").contains("---- b_fails"));
    assert!(!fuzzing.interrupt());
    assert!(project.read("log").contains("an input of a_blocked was still running"));
    let is_postponed = |entry: &walkdir::DirEntry| entry.file_name() == "postponed";
    let postponed = || {
        walkdir::WalkDir::new(project.path(".hypo")).into_iter().flatten().any(|e| is_postponed(&e))
    };
    assert!(postponed());
    let fuzzing = Fuzzing::start(&project, &["a_blocked"]);
    eventually("it is tried again", || !postponed());
    assert!(fuzzing.interrupt());
}

#[test]
fn a_locking_allocator_does_not_deadlock_and_no_subprocess_is_left() {
    let tests = r#"
        use std::alloc::{GlobalAlloc, Layout, System};
        use std::io::Write;

        struct Locking(std::sync::Mutex<usize>);

        #[global_allocator]
        static ALLOCATOR: Locking = Locking(std::sync::Mutex::new(0));

        unsafe impl GlobalAlloc for Locking {
            unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
                let mut count = self.0.lock().unwrap();
                let size = layout.size().to_le_bytes();
                if std::hint::black_box(&size[..]) != b"whatever" && layout.size() > 77 { *count += 1 }
                unsafe { System.alloc(layout) }
            }
            unsafe fn dealloc(&self, at: *mut u8, layout: Layout) { unsafe { System.dealloc(at, layout) } }
        }

        #[hypo::given]
        fn allocates(text: String, n: u64) { assert!(n.wrapping_mul(7777) != 0x1234_5678_9abc, "solved {text}") }

        fn sleeper() -> std::process::Child {
            let child = std::process::Command::new("sleep").arg("600").spawn().unwrap();
            let mut log = std::fs::File::options().create(true).append(true).open("sleepers").unwrap();
            log.write_all(format!("{}\n", child.id()).as_bytes()).unwrap();
            child
        }

        #[hypo::given]
        #[hypo::settings(timeout = std::time::Duration::from_secs(1))]
        fn waits(does: bool) { if does { sleeper().wait().unwrap(); } }

        #[hypo::given]
        fn aborts(does: bool) { if does { let _child = sleeper(); std::process::abort() } }"#;
    let project = Project::new("tidy");
    let output = project.write("tests/p.rs", tests).hypo(&["fuzz", "--time", "5m"]).fails();
    output.says("solved").says("timed out: a hang").says("crashed: abort");
    for id in project.read("sleepers").lines() {
        // A zombie has no command line.
        let ps = || run(std::process::Command::new("ps").args(["-o", "args=", "-p", id])).stdout;
        eventually("the subprocess ends", || !ps().contains("sleep 600"));
    }
}

/// The first release made `tests/golden/corpus-1`, and `values` has what it drew from each example.
#[test]
fn a_corpus_of_format_1_is_taken_over_whole() {
    let golden = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden/corpus-1");
    let project = Project::new("released");
    for entry in walkdir::WalkDir::new(&golden).into_iter().flatten().filter(|e| e.path().is_file())
    {
        let name = entry.path().strip_prefix(&golden).unwrap().to_str().unwrap();
        project.write(&name.replace("fuzz/", ".hypo/fuzz/"), std::fs::read(entry.path()).unwrap());
    }
    let expected = project.read("values");
    project.write("values", "").hypo(&["fuzz", "--time", "0s"]).succeeds();
    assert_eq!(corpus_size(&project), expected.lines().count());
    assert!(walkdir::WalkDir::new(project.path(".hypo/fuzz")).into_iter().count() < 8);

    let fuzzing = Fuzzing::start(&project, &[]);
    eventually("each example has run", || {
        let drawn = project.read("values");
        expected.lines().all(|line| drawn.lines().take(1000).any(|drawn| drawn == line))
    });
    assert!(fuzzing.interrupt());
}

#[test]
#[cfg(target_os = "linux")]
fn coverage_shows_the_lines_that_no_property_has_reached() {
    let library = "pub fn classify(n: u32) -> u32 {
    if n.wrapping_mul(77_777) == 0x8123_4567 {
        return std::hint::black_box(1);
    }
    if n > 5 && std::hint::black_box(n) < 3 {
        let never = n + 1;
        // A comment.
        return never * 2;
    }
    0
}

pub fn unused<T>(value: T) -> T {
    value
}

#[cfg(test)]
mod tests {
    fn helper() {}
}
";
    let tests = "#[hypo::given] fn classifies(n: u32) { covered::classify(n); }";
    let project = Project::new("covered");
    project.write("src/lib.rs", library).write("tests/p.rs", tests);
    project.hypo(&["fuzz", "--coverage"]).succeeds().says("src/lib.rs:3  return std::hint");
    let output = project.hypo(&["fuzz", "--coverage", "--time", "3s"]).succeeds();
    output.says(
        "src/lib.rs: 5 of 9 lines reached
  src/lib.rs:6-8  let never = n + 1;
  src/lib.rs:13-14  pub fn unused<T>(value: T) -> T {

1 property reached 5 of 9 lines (55%)",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn an_input_that_overflows_only_the_unoptimised_stack_is_reported_by_coverage() {
    let library = "pub fn depth(n: u32) -> u32 {\n if n == 0 { 0 } else { depth(n - 1) }\n}";
    let tests = "#[hypo::given] fn descends(n: u32) { overflowing::depth(n); }";
    let project = Project::new("overflowing");
    project.write("src/lib.rs", library).write("tests/p.rs", tests);
    let output = run(project
        .command("cargo-hypo")
        .args(["fuzz", "--coverage"])
        .env("HYPO_MAX_SHRINK_TIME", "2s"));
    let output = output.fails().says("Falsifying example").says("crashed: stack overflow");
    output.says("reached 2 of 2 lines");
}

#[test]
fn wrong_options_are_refused_before_the_build() {
    let project = Project::new("refused");
    project.hypo(&["fuzz", "--time", "soon"]).fails().says("--time");
    project.hypo(&["fuzz", "--max-memory", "2048"]).fails().says("such as 500MB or 4GB");
    project.hypo(&["fuzz", "--jobs", "0"]).fails().says("--jobs");
    project
        .hypo(&["fuzz", "--shared", "ftp://u:secret@x"])
        .fails()
        .says("redis://")
        .never_says("secret");
    project.hypo(&["fuzz", "--instrument", "refusde"]).fails().says("did you mean `refused`?");
    project.hypo(&["fuzz", "--test", "absent"]).fails().says("no test target named `absent`");
}
