//! What hypo cannot judge is an error, and neither a pass nor a finding.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use crate::stores::{cases, save, store};
use crate::support::{assert_has, report};

cases! {
    io_uring {
        put = |folder, bytes| {
            // SAFETY: with no parameters the call can only fail.
            unsafe { libc::syscall(libc::SYS_io_uring_setup, 0, 0) };
            save(folder, bytes)
        }
    } => ["Cannot test power loss: the store uses io_uring", "at tests/durable/refusals.rs:"];
    a_subprocess_that_writes {
        put = |folder, _| Command::new("echo").stdout(File::create(folder.join("db"))?).status().map(drop)
    } => ["Cannot test power loss: another process wrote in the folder"];
    a_subprocess_that_renames {
        put = |folder, bytes| {
            save(folder, bytes)?;
            Command::new("mv").args(["db", "moved"]).current_dir(folder).status().map(drop)
        }
    } => ["Cannot test power loss: ", "changed in a way that hypo cannot follow"];
    a_subprocess_may_work_elsewhere {
        put = |folder, bytes| {
            assert_eq!(Command::new("echo").output()?.stdout, b"\n");
            save(folder, bytes)
        }
    };
    endless_writing {
        put = |folder, _| {
            let (mut file, block) = (File::create(folder.join("db"))?, vec![0; 1 << 20]);
            loop {
                file.write_all(&block)?;
            }
        }
    } => ["Cannot test power loss: one program wrote more than the limit of 128 MiB"];
}

#[test]
fn contents_that_do_not_repeat() {
    struct Stamped(u32);

    #[hypo::durable]
    #[settings(database = None)]
    impl Stamped {
        #[init]
        fn open(_folder: &Path) -> Self {
            Self(0)
        }

        #[rule]
        fn stamp(&mut self) {
            static CLOCK: AtomicU32 = AtomicU32::new(1);
            self.0 = CLOCK.fetch_add(1, SeqCst);
        }

        #[contents]
        fn time(&self) -> u32 {
            self.0
        }
    }
    assert_has(
        &report(stamped),
        &[
            "Cannot test power loss: the contents differ between two runs",
            "After `stamp`, `time` gave",
        ],
    );
}

#[test]
fn a_refused_filter() {
    store!(put = save);
    // In hypo's child, a filter that denies `seccomp` stands in for a sandbox that does.
    if std::env::args().any(|argument| argument.contains("worker ")) {
        let instruction = |code: u32, k, jf| libc::sock_filter { code: code as u16, jt: 0, jf, k };
        let mut filter = [
            instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
            instruction(libc::BPF_JMP | libc::BPF_JEQ, libc::SYS_seccomp as u32, 1),
            instruction(libc::BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
            instruction(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
        ];
        let program = libc::sock_fprog { len: 4, filter: filter.as_mut_ptr() };
        // SAFETY: `program` outlives the call.
        unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64);
            libc::syscall(libc::SYS_seccomp, 1, 0, &program);
        }
    }
    assert_has(
        &report(store),
        &["Cannot test power loss: Linux refused the seccomp filter", "Operation not permitted"],
    );
}
