//! `async` properties and machines that await something which nothing will wake.
#![cfg(target_os = "linux")]

use std::future::pending;
use std::net::{TcpListener, TcpStream};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use hypo::prelude::*;
use tokio::sync::{Mutex, oneshot};

use crate::support::{assert_has, child};

const DEADLOCK: &str = "deadlock: this awaits something that nothing will wake";

/// Longer than hypo waits before it looks at a body, the first time that it is asked for.
fn long_at_first(is_first: &AtomicBool) -> Duration {
    Duration::from_millis(if is_first.swap(false, SeqCst) { 1_500 } else { 0 })
}

/// Waits for input as a runtime's reactor does: on another thread, in `epoll_wait`.
#[allow(unsafe_code)]
async fn readable(socket: OwnedFd) {
    let (sender, receiver) = oneshot::channel();
    thread::spawn(move || {
        let mut event = libc::epoll_event { events: libc::EPOLLIN as u32, u64: 0 };
        // SAFETY: `event` outlives the calls, and nothing else owns the new descriptor.
        unsafe {
            let epoll = OwnedFd::from_raw_fd(libc::epoll_create1(libc::EPOLL_CLOEXEC));
            libc::epoll_ctl(epoll.as_raw_fd(), libc::EPOLL_CTL_ADD, socket.as_raw_fd(), &mut event);
            libc::epoll_wait(epoll.as_raw_fd(), &mut event, 1, -1);
        }
        sender.send(())
    });
    receiver.await.unwrap();
}

#[test]
fn a_stuck_body_is_shrunk_and_the_other_tests_finish() {
    let (passed, output) = child("stuck::subjects::", &[("HYPO_DATABASE", "off")]);
    assert!(!passed);
    let lines = ["below(\n    n = 10,", "above(\n    n = 20,", "1 passed; 4 failed", DEADLOCK];
    assert_has(&output, &lines);
    assert_has(&output, &["pair(\n    n = 30,", "panicked at tests/races/stuck.rs:"]);
    assert_has(&output, &["();\n    state.lock().await;\n    state.lock().await;\npanicked at"]);
}

mod subjects {
    use super::*;

    #[given]
    #[tokio::test(start_paused = true)]
    #[ignore = "a subject"]
    async fn below(n: u8) {
        let (_sender, receiver) = oneshot::channel::<()>();
        if n >= 10 {
            receiver.await.unwrap();
        }
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    #[given]
    #[ignore = "a subject"]
    async fn above(n: u8) {
        if n >= 20 {
            tokio::spawn(pending::<()>()).await.unwrap();
        }
    }

    #[given]
    #[tokio::test]
    #[ignore = "a subject"]
    async fn on_a_socket_pair(n: u8) {
        let (near, _far) = UnixStream::pair().unwrap();
        if n >= 30 {
            readable(near.into()).await;
        }
    }

    #[derive(Default)]
    struct Forgetful(Mutex<()>);

    #[state_machine]
    #[tokio::test(start_paused = true)]
    #[ignore = "a subject"]
    impl Forgetful {
        #[rule]
        async fn lock(&self) {
            std::mem::forget(self.0.lock().await);
        }
    }

    #[test]
    #[ignore = "a subject"]
    fn neighbour() {
        thread::sleep(Duration::from_millis(1_500));
    }
}

#[test]
fn a_body_that_something_will_wake_passes_when_alone() {
    for name in ["thread", "timer", "socket"] {
        let (passed, output) = child(&format!("stuck::awaits::a_{name}"), &[]);
        assert!(passed, "{output}");
    }
}

mod awaits {
    use super::*;

    #[given]
    #[tokio::test(start_paused = true)]
    #[settings(database = None, max_examples = 2)]
    #[ignore = "a subject"]
    async fn a_thread(n: u8) {
        static IS_FIRST: AtomicBool = AtomicBool::new(true);
        let (sender, receiver) = oneshot::channel();
        thread::spawn(move || {
            thread::sleep(long_at_first(&IS_FIRST));
            sender.send(n)
        });
        assert_eq!(receiver.await, Ok(n));
    }

    #[given]
    #[tokio::test]
    #[settings(database = None, max_examples = 2)]
    #[ignore = "a subject"]
    async fn a_timer(_n: u8) {
        static IS_FIRST: AtomicBool = AtomicBool::new(true);
        tokio::time::sleep(long_at_first(&IS_FIRST)).await;
    }

    /// The other end is written by a process that is no child of this one.
    #[given]
    #[tokio::test(start_paused = true)]
    #[settings(database = None, max_examples = 2)]
    #[ignore = "a subject"]
    async fn a_socket(_n: u8) {
        static IS_FIRST: AtomicBool = AtomicBool::new(true);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let client = OwnedFd::from(TcpStream::connect(listener.local_addr().unwrap()).unwrap());
        let script = format!("(sleep {}; echo) &", long_at_first(&IS_FIRST).as_secs_f32());
        Command::new("sh").args(["-c", &script]).stdout(client).status().unwrap();
        readable(listener.accept().unwrap().0.into()).await;
    }
}
