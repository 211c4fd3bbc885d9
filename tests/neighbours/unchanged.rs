//! A body finds its process as a plain test does. The manual's page of guarantees lists what differs.
#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::fmt::Write;
use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use hypo::prelude::*;

use crate::support::{Root, run};

fn names(folder: &str) -> Vec<String> {
    let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
    fs::read_dir(folder).unwrap().flatten().map(name).collect()
}

fn signals(status: &str) -> String {
    status.lines().filter(|line| ["SigBlk", "SigIgn", "SigCgt"].contains(&&line[..6])).collect()
}

/// What the calling code can see of its process.
fn surroundings() -> String {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let own = |file: &str| fs::read_to_string(format!("/proc/thread-self/{file}")).unwrap();
    let mut text = format!("{}\nchildren: {}\n", signals(&own("status")), own("children"));
    writeln!(text, "threads: {}", names("/proc/self/task").len()).unwrap();
    writeln!(text, "descriptors: {:?}", names("/proc/self/fd")).unwrap();
    writeln!(text, "{:?}\n{}", std::env::vars_os().collect::<Vec<_>>(), own("limits")).unwrap();

    let child = Command::new("cat").arg("/proc/self/status").output().unwrap().stdout;
    writeln!(text, "in a child: {}", signals(str::from_utf8(&child).unwrap())).unwrap();
    let inherited = Command::new("ls").arg("/proc/self/fd").output().unwrap().stdout;
    writeln!(text, "{inherited:?}").unwrap();

    // SAFETY: zeroes are valid for both structs, which outlive the calls that fill them in.
    let (for_signals, bottom, size) = unsafe {
        let (mut stack, mut attributes): (libc::stack_t, _) = std::mem::zeroed();
        let (mut bottom, mut size) = (std::ptr::null_mut(), 0);
        libc::sigaltstack(std::ptr::null(), &mut stack);
        libc::pthread_getattr_np(libc::pthread_self(), &mut attributes);
        libc::pthread_attr_getstack(&attributes, &mut bottom, &mut size);
        (stack.ss_size, bottom.addr(), size)
    };
    let used = (bottom + size).wrapping_sub((&raw const text).addr());
    writeln!(text, "stacks: {for_signals} {size}, nearly free: {}", used < 128 << 10).unwrap();

    let (earlier, before) = (std::panic::take_hook(), CALLS.load(SeqCst));
    std::panic::set_hook(Box::new(|_| _ = CALLS.fetch_add(1, SeqCst)));
    let _ = std::panic::catch_unwind(|| panic!());
    std::panic::set_hook(earlier);
    text + &format!("calls of a hook: {}", CALLS.load(SeqCst) - before)
}

#[test]
#[ignore = "another test runs it"]
fn plain() {
    fs::write("seen", surroundings()).unwrap();
}

#[given]
#[settings(max_examples = 20, deadline = None)]
#[ignore = "another test runs it"]
fn property(_text: String) {
    assert_eq!(surroundings(), fs::read_to_string("seen").unwrap());
}

#[test]
fn signals_hooks_variables_stacks_descriptors_and_children_are_those_of_a_plain_test() {
    let root = Root::new();
    for subject in ["unchanged::plain", "unchanged::property"] {
        let (passed, output) = run(root.command(subject).arg("--exact"));
        assert!(passed && output.contains("1 passed"), "{output}");
    }
}

#[given]
#[settings(max_examples = 5)]
fn a_real_time_signal_arrives(_n: u8) {
    static ARRIVED: AtomicU32 = AtomicU32::new(0);
    extern "C" fn count(_: i32) {
        ARRIVED.fetch_add(1, SeqCst);
    }
    for signal in libc::SIGRTMIN()..libc::SIGRTMAX() - 2 {
        let before = ARRIVED.load(SeqCst);
        // SAFETY: the handler only counts.
        unsafe {
            libc::signal(signal, count as extern "C" fn(i32) as usize);
            libc::raise(signal);
        }
        assert_eq!(ARRIVED.load(SeqCst), before + 1);
    }
}

#[test]
#[ignore = "another test runs it"]
fn tells_its_id() {
    fs::write("id", std::process::id().to_string()).unwrap();
}

#[test]
fn a_test_that_starts_a_plain_test_gets_the_very_process() {
    let root = Root::new();
    let mut command = root.command("unchanged::tells_its_id");
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(fs::read_to_string(root.path("id")).unwrap(), child.id().to_string());
}
