//! What the threads and tasks of an example do belongs to it.

use std::panic::catch_unwind;
use std::thread;

use hypo::prelude::*;

use crate::support::{assert_has, between, child, report};

#[test]
fn a_tasks_panic_comes_before_the_bodys() {
    #[given]
    #[settings(database = None)]
    #[tokio::test]
    async fn asks_an_actor(n: u32) {
        let (reply, answer) = tokio::sync::oneshot::channel();
        tokio::spawn(async move {
            assert!(n < 1000, "the actor chokes");
            reply.send(n).unwrap();
        });
        answer.await.unwrap();
    }
    let text = report(asks_an_actor);
    assert_has(between(&text, "n = 1000,", "RecvError"), &["the actor chokes", "Then it panicked"]);
}

#[test]
fn each_bug_of_a_worker_thread_has_one_report_with_its_notes() {
    #[given]
    #[settings(database = None)]
    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    async fn joins(n: i32) {
        let task = async move {
            note!("the task saw {n}");
            assert!(n < 1000, "large");
            assert!(n > -1000, "small");
        };
        tokio::spawn(task).await.unwrap();
    }
    let text = report(joins);
    assert!(text.starts_with("hypo found 2 distinct failures."), "{text}");
    assert_has(between(&text, "n = 1000,", "Pin it"), &["the task saw 1000", "large"]);
    assert_has(between(&text, "n = -1000,", "Pin it"), &["the task saw -1000", "small"]);
}

#[test]
fn a_swallowed_assume_still_rejects() {
    #[given]
    #[tokio::test]
    async fn in_a_task(n: u32) {
        tokio::spawn(async move { assume(n % 2 == 1) }).await.unwrap();
    }
    in_a_task();
    #[given]
    fn caught(_n: u32) {
        let _ = catch_unwind(|| assume(false));
    }
    assert!(report(caught).starts_with("Unsatisfiable:"));
    #[given]
    fn on_a_thread(n: u32) {
        thread::spawn(move || assume(n % 2 == 1)).join().unwrap();
    }
    on_a_thread();
}

#[test]
fn strict_panics_fails_what_was_absorbed() {
    #[given]
    #[settings(database = None, strict_panics = true)]
    fn caught(n: u32) {
        let _ = catch_unwind(|| assert!(n < 1000, "absorbed"));
    }
    assert_has(&report(caught), &["n = 1000,", "absorbed", "`strict_panics`"]);
    #[given]
    #[settings(database = None, strict_panics = true)]
    fn detached(n: u32) {
        let named = thread::Builder::new().name("detached".to_owned());
        named.spawn(move || assert!(n < 1000, "absorbed")).unwrap();
    }
    if cfg!(target_os = "linux") {
        assert_has(&report(detached), &["Falsifying example", "n = 1000,", "absorbed"]);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux tells which threads are new")]
fn strict_panics_ignores_a_thread_that_the_example_did_not_start() {
    let (requests, received) = std::sync::mpsc::channel::<std::sync::mpsc::Sender<()>>();
    let pool = thread::spawn(move || {
        for done in received {
            let _ = catch_unwind(|| panic!("someone else's"));
            done.send(()).unwrap();
        }
    });
    let settings = Settings::default().strict_panics(true).max_examples(3);
    let result = hypo::check(&settings, st::any::<u32>(), |_| {
        let (done, wait) = std::sync::mpsc::channel();
        requests.send(done).unwrap();
        wait.recv().unwrap();
    });
    drop(requests);
    pool.join().unwrap();
    result.unwrap();
}

#[given]
#[ignore = "another test runs it"]
fn absorbs_panics(n: u32) {
    let _ = catch_unwind(|| assert!(n < 10, "first place"));
    let _ = thread::spawn(move || assert!(n < 10, "second place")).join();
    thread::spawn(move || assert!(n < 10, "third place"));
}

#[test]
fn absorbed_panics_are_printed_once_for_each_place() {
    let (passed, output) = child("threads::absorbs_panics", &[("RUST_TEST_NOCAPTURE", "1")]);
    assert!(passed, "{output}");
    assert_eq!(
        ["first place", "second place"].map(|text| output.matches(text).count()),
        [1, 1],
        "{output}"
    );
    // A few may outlive the whole test.
    assert!((1..30).contains(&output.matches("third place").count()), "{output}");
}

#[test]
#[ignore = "another test runs it"]
fn misuses_check() {
    let _ = hypo::check(&Settings::default(), st::any::<u32>(), |_| assume(false));
}

#[test]
fn an_error_of_check_is_printed() {
    assert_has(&child("threads::misuses_check", &[]).1, &["Unsatisfiable:"]);
}
