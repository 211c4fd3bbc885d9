//! Properties whose verdicts a busy machine or a neighbour could change, and such neighbours.
//! `.ci/soak` runs them again and again, shuffled. The false ones are marked `should_panic`.

use std::hint::black_box;
use std::panic;
use std::sync::{LazyLock, Mutex};
use std::thread::{self, sleep};
use std::time::Duration;

use hypo::prelude::*;
use tokio::runtime::{Builder, Runtime};

use crate::pools::on_pool;
use crate::servers::Server;

/// A few milliseconds of arithmetic.
fn work(n: u64) -> u64 {
    (0..300_000).fold(n, |sum, i| black_box(sum.wrapping_mul(31) ^ i))
}

static SHARED: Mutex<()> = Mutex::new(());

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Builder::new_multi_thread().build().unwrap());

fn on_runtime(work: impl FnOnce() + Send + 'static) {
    RUNTIME.block_on(RUNTIME.spawn(async { work() })).unwrap();
}

macro_rules! soak {
    ($($name:ident $(#[$runtime:meta])? [$($async:tt)?] ($($parameters:tt)*) $body:block)*) => {$(
        #[given]
        $(#[$runtime])?
        #[settings(max_examples = 3, database = None)]
        #[ignore = ".ci/soak runs it"]
        $($async)? fn $name($($parameters)*) $body
    )*};
}

soak! {
    computes [] (n: u64) { assert_eq!(work(n), work(n)); }
    sleeps [] (_n: u64) { sleep(Duration::from_millis(60)); }
    joins [] (n: u64) { assert_eq!(thread::spawn(move || work(n)).join().unwrap(), work(n)); }
    fans_out [] (n: u64) { thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| work(n))))); }
    locks_and_computes [] (n: u64) { let _guard = SHARED.lock(); work(n); }
    locks_and_sleeps [] (_n: u64) { let _guard = SHARED.lock(); sleep(Duration::from_millis(90)); }
    locks_and_joins [] (n: u64) { let _guard = SHARED.lock(); thread::spawn(move || work(n)).join().unwrap(); }
    locks_and_sleeps_too [] (_n: u64) { let _guard = SHARED.lock(); sleep(Duration::from_millis(90)); }
    has_a_slow_fixture [] (#[fixture(sleep(Duration::from_millis(250)))] _server: (), n: u64) { work(n); }
    absorbs_a_panic [] (n: u64) { assert!(thread::spawn(move || panic!("{n}")).join().is_err()); }
    uses_the_pool [] (n: u64) { on_pool(|| _ = work(n)); }
    uses_the_runtime [] (n: u64) { on_runtime(move || _ = work(n)); }
    covers_on_the_pool [] (_n: u64) { on_pool(|| hypo::cover(100.0, true, "all")); }
    assumes_on_the_runtime [] (n: u64) { on_runtime(move || assume(n != 0)); assert_ne!(n, 0); }
    has_a_server #[settings(isolate = true)] [] (#[fixture(Server::start(true))] _server: &Server, n: u64) { work(n); }
    awaits_a_task #[tokio::test] [async] (n: u64) { tokio::spawn(async move { work(n) }).await.unwrap(); }
    awaits_a_worker #[tokio::test(flavor = "multi_thread")] [async] (n: u64) {
        tokio::spawn(async move { work(n) }).await.unwrap();
        tokio::task::spawn_blocking(move || work(n)).await.unwrap();
    }
}

#[given]
#[settings(max_examples = 3, database = None, strict_panics = true)]
#[ignore = ".ci/soak runs it"]
fn is_strict_beside_other_tests_panics(n: u64) {
    thread::spawn(move || work(n));
}

macro_rules! false_properties {
    ($($name:ident $(#[$settings:meta])? ($n:ident) $body:block)*) => {$(
        #[given($n = 0..8)]
        $(#[$settings])?
        #[should_panic(expected = "n = 5,")]
        #[ignore = ".ci/soak runs it"]
        fn $name($n: u8) $body
    )*};
}

false_properties! {
    fails(n) { assert!(n < 5); }
    fails_on_the_pool(n) { on_pool(|| assert!(n < 5)); }
    fails_on_the_runtime(n) { on_runtime(move || assert!(n < 5)); }
    fails_behind_assume(n) { on_pool(|| assume(n >= 5)); panic!(); }
    fails_strictly #[settings(strict_panics = true)] (n) { let _ = thread::spawn(move || assert!(n < 5)).join(); }
}

macro_rules! plain_tests {
    ($($name:ident $body:block)*) => {$(
        #[test]
        #[ignore = ".ci/soak runs it"]
        fn $name() $body
    )*};
}

plain_tests! {
    keeps_the_pool_busy { (0..4).for_each(|_| _ = rayon::broadcast(|_| sleep(Duration::from_millis(250)))); }
    keeps_the_runtime_busy { (0..4).for_each(|_| on_runtime(|| sleep(Duration::from_millis(250)))); }
    panics_on_the_pool { (0..20).for_each(|_| _ = panic::catch_unwind(|| on_pool(|| panic!("plain")))); }
    panics_on_threads { (0..20).for_each(|_| _ = thread::spawn(|| panic!("plain")).join()); }
    drops_the_hook { panic::set_hook(Box::new(|_| {})); drop(panic::take_hook()); }
    adds_a_hook { let earlier = panic::take_hook(); panic::set_hook(Box::new(move |info| earlier(info))); }
    hides_the_hook_for_a_while {
        let earlier = panic::take_hook();
        sleep(Duration::from_millis(300));
        panic::set_hook(earlier);
    }
    starts_a_server { let _server = Server::start(true); sleep(Duration::from_millis(300)); }
}
