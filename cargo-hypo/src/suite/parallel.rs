//! Work on several threads, under a progress bar.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use crate::progress;

pub fn processors() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Does the work on every processor, under a progress bar, and keeps the order of `items`.
pub fn in_parallel<T: Sync, R: Send>(
    verb: &'static str,
    items: &[T],
    label: impl Fn(&T) -> String + Sync,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let bar = progress::bar(verb, items.len());
    in_parallel_under(&bar, items, |item| {
        bar.set_message(label(item));
        work(item)
    })
}

/// As [`in_parallel`], for a caller that writes the message of the `bar` itself.
pub fn in_parallel_under<T: Sync, R: Send>(
    bar: &indicatif::ProgressBar,
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            done.push((index, work(item)));
            bar.inc(1);
        }
    };
    let threads = processors().min(items.len());
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|w| w.join().expect("the work does not panic")).collect()
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
