//! Fixtures that start a program, which inherits the streams of whatever process builds them.

use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use hypo::prelude::*;

use crate::support::{Root, assert_has, run};

/// How long a server lives unless it is killed.
const LIFE: Duration = Duration::from_secs(120);

pub struct Server(Child);

impl Server {
    pub fn start(logs: bool) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", "--ignored", "--nocapture", "servers::serves"]);
        Self(command.env("LOGS", logs.to_string()).spawn().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
#[ignore = "`Server` runs it"]
fn serves() {
    let started = Instant::now();
    while started.elapsed() < LIFE {
        if std::env::var("LOGS").unwrap() == "true" {
            println!("listening");
        }
        sleep(Duration::from_millis(5));
    }
}

#[given]
#[ignore = "another test runs it"]
fn holds(#[fixture(Server::start(true))] _server: &Server, _n: u32) {
    sleep(Duration::from_millis(2));
}

#[test]
fn a_server_that_logs_is_no_crash() {
    for (variable, value) in [("HYPO_ISOLATE", "true"), ("HYPO_JOBS", "2")] {
        let root = Root::new();
        let (passed, output) = run(root.command("servers::holds").env(variable, value));
        assert!(passed && !output.contains("warning") && !root.database().exists(), "{output}");
    }
}

#[given(0..4)]
#[ignore = "another test runs it"]
fn crashes(#[fixture(Server::start(false))] _server: &Server, n: u32) {
    if n >= 2 {
        std::process::abort();
    }
}

#[test]
fn the_report_of_a_crash_does_not_wait_for_a_server() {
    let started = Instant::now();
    let (_, output) = run(Root::new().command("servers::crashes").env("HYPO_ISOLATE", "true"));
    assert_has(&output, &["n = 2,", "crashed: abort"]);
    assert!(started.elapsed() < LIFE);
}
