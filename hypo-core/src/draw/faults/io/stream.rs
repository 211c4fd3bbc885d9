//! Decides what each operation of a stream does, whichever trait it came through.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::task::{Poll, Waker, ready};

use crate::draw::faults::plan::{Action, Operation};
use crate::draw::faults::source::{Reached, Source};

/// The length of a read that is a `fill_buf`, which asks for all that is at hand.
pub(super) const BUFFERED: usize = usize::MAX;

/// Does an operation on the stream inside, on at most so many bytes. It gives their number.
type Inner<'a> = &'a mut dyn FnMut(usize) -> Poll<io::Result<usize>>;

pub(super) struct Stream {
    source: Source,
    may_fail: bool,
    /// For each of a stream's operations, how many points it has had.
    counts: [u32; 5],
    /// And the point at which the stream inside gave `Pending`. Polling it again is no new point,
    /// since how often that happens depends on timing.
    waiting: [Option<Reached>; 5],
    /// The bytes that `fill_buf` has shown and that are not yet consumed. They cannot be taken back.
    shown: usize,
    is_broken: bool,
    has_ended: bool,
}

fn error() -> Poll<io::Result<usize>> {
    Poll::Ready(Err(io::Error::other("an error that hypo injected")))
}

impl Stream {
    pub(super) fn new(source: Source, may_fail: bool) -> Self {
        let (counts, waiting, shown, is_broken, has_ended) = Default::default();
        Self { source, may_fail, counts, waiting, shown, is_broken, has_ended }
    }

    pub(super) fn consume(&mut self, len: usize) {
        self.shown = self.shown.saturating_sub(len);
    }

    /// One operation on up to `len` bytes. It is async if it has a `waker`.
    pub(super) fn step(
        &mut self,
        operation: Operation,
        len: usize,
        waker: Option<&Waker>,
        inner: Inner<'_>,
    ) -> Poll<io::Result<usize>> {
        let is_read = operation == Operation::Read;
        let count = match self.shown {
            1.. if is_read => ready!(inner(len.min(self.shown)))?.min(self.shown),
            _ if self.is_broken => return error(),
            _ if is_read && self.has_ended => 0,
            _ => ready!(self.point(operation, len, waker, inner))?,
        };
        match operation {
            Operation::Read if len == BUFFERED => self.shown = count,
            Operation::Read => self.consume(count),
            Operation::Seek => self.shown = 0,
            _ => {}
        }
        Poll::Ready(Ok(count))
    }

    fn point(
        &mut self,
        operation: Operation,
        len: usize,
        waker: Option<&Waker>,
        inner: Inner<'_>,
    ) -> Poll<io::Result<usize>> {
        let mut actions = operation.actions();
        actions &= !if waker.is_some() { Action::Interrupted.bit() } else { Action::Pending.bit() };
        if !self.may_fail {
            actions &= Action::Short.bit() | Action::Pending.bit() | Action::Interrupted.bit();
        }
        if actions == 0 || len == 0 && matches!(operation, Operation::Read | Operation::Write) {
            return inner(len);
        }
        let point = self.waiting[operation as usize].take().unwrap_or_else(|| {
            self.counts[operation as usize] += 1;
            self.source.reach(operation, self.counts[operation as usize] - 1, actions)
        });
        let inject = |words: &dyn Display| {
            let (word, nth) = (operation.word(), point.nth + 1);
            match self.source.number + 1 {
                1 => self.source.inject(&point, &format_args!("{word} {nth} {words}")),
                n => {
                    self.source.inject(&point, &format_args!("{word} {nth} of stream {n} {words}"))
                }
            }
        };
        let fault = point.fault.as_ref().map(|fault| (fault.action, fault.bytes as usize));
        let limit = match fault {
            Some((Action::Pending, _)) => {
                inject(&"gave `Pending`");
                waker.inspect(|waker| waker.wake_by_ref());
                return Poll::Pending;
            }
            Some((Action::Interrupted, _)) => {
                inject(&"gave `Interrupted`");
                return Poll::Ready(Err(ErrorKind::Interrupted.into()));
            }
            Some((Action::Error, _)) => {
                inject(&"gave an error");
                return error();
            }
            Some((Action::LastingError, _)) => {
                self.is_broken = inject(&"gave an error, as did all that followed");
                return error();
            }
            // An early end reads one byte too, since it is no fault where the stream ends anyway.
            Some((_, bytes)) => bytes.min(len),
            None => len,
        };
        let Poll::Ready(at_hand) = inner(limit)? else {
            self.waiting[operation as usize] = Some(point);
            return Poll::Pending;
        };
        let (mut count, wanted) = (at_hand.min(limit), if len == BUFFERED { at_hand } else { len });
        match fault {
            Some((Action::End, _)) if count > 0 => {
                (self.has_ended, count) = (inject(&"found the end too early"), 0);
            }
            Some((Action::Short, _)) if count == limit && limit < wanted => {
                let verb = if operation == Operation::Read { "gave" } else { "took" };
                inject(&format_args!("{verb} {count} of {wanted} bytes"));
            }
            _ => {}
        }
        self.source.transferred(&point, count);
        Poll::Ready(Ok(count))
    }
}
