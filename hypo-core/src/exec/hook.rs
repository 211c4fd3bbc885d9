//! hypo's panic hook, which stands in for std's default one and leaves all others to work as usual.
//!
//! It is installed before `main`, so the hooks that libtest and the tests add later are called
//! first, and reach it when they call the hook that was there before. If a test drops or hides it,
//! a new one is put around whatever hook there is then.

#![allow(unsafe_code, reason = "`before_main!` names a section of the binary")]

use std::cell::Cell;
use std::panic::{self, PanicHookInfo};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, PoisonError};

use super::panics;
use crate::draw::turns;
use crate::util::platform::PANIC_IS_FINAL;

crate::before_main!(put_on_top);

/// How many of hypo's hooks exist, and the address of the last one to be installed.
static ALIVE: AtomicUsize = AtomicUsize::new(0);
static LATEST: AtomicUsize = AtomicUsize::new(0);

/// How often [`put_on_top`] has been at work. A panic may have gone unseen before, or meanwhile.
pub(super) static CHANGES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// While one of hypo's hooks calls an earlier hook: whether the panic is to be printed.
    static PRINTS: Cell<Option<bool>> = const { Cell::new(None) };
}

struct Hook {
    earlier: Box<dyn Fn(&PanicHookInfo<'_>) + Send + Sync>,
    /// Whether `earlier` is std's, which only prints.
    only_prints: bool,
}

impl Hook {
    fn call(&self, info: &PanicHookInfo<'_>) {
        let outer = PRINTS.get();
        let prints = outer.unwrap_or_else(|| panics::keep(info));
        if prints || !self.only_prints {
            PRINTS.set(Some(prints));
            (self.earlier)(info);
            PRINTS.set(outer);
        }
    }
}

impl Drop for Hook {
    /// `set_hook` drops the old hook once it has released its lock, so another can be set here.
    fn drop(&mut self) {
        LATEST.store(0, SeqCst);
        if ALIVE.fetch_sub(1, SeqCst) == 1 && !turns::suspects().all.is_empty() {
            put_on_top();
        }
    }
}

/// Installs a hook if all of hypo's have been dropped.
#[inline]
pub(super) fn keep_alive() {
    if ALIVE.load(SeqCst) == 0 {
        put_on_top();
    }
}

/// Makes sure that the next panic reaches hypo first.
pub(super) fn put_on_top() {
    static CHANGING: Mutex<()> = Mutex::new(());
    // The hook cannot be changed during a panic, as from a `Drop` that runs a property.
    if std::thread::panicking() || PANIC_IS_FINAL {
        return;
    }
    let alone = CHANGING.lock().unwrap_or_else(PoisonError::into_inner);
    CHANGES.fetch_add(1, SeqCst);
    // Taking the hook leaves the default one, so the second call gives that to compare with.
    let (mut hook, default) = (panic::take_hook(), panic::take_hook());
    if std::ptr::from_ref(&*hook).addr() != LATEST.load(SeqCst) {
        // Miri runs nothing before `main`, so there the hook is libtest's, which only prints too.
        let only_prints = std::ptr::eq(&raw const *hook, &raw const *default) || cfg!(miri);
        let own = Hook { earlier: hook, only_prints };
        ALIVE.fetch_add(1, SeqCst);
        hook = Box::new(move |info| own.call(info));
        LATEST.store(std::ptr::from_ref(&*hook).addr(), SeqCst);
    }
    drop(alone);
    panic::set_hook(hook);
}
