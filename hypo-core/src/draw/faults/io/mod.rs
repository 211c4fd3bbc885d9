//! [`FaultyIo`]: a stream with injected faults. Each trait's methods pass through [`Stream::step`].

#[cfg(feature = "futures-io")]
mod futures;
#[cfg(any(feature = "tokio", feature = "futures-io"))]
mod polling;
mod stream;
#[cfg(feature = "tokio")]
mod tokio;

use std::fmt::{self, Debug};
use std::io::{self, BufRead, IoSlice, IoSliceMut, Read, Seek, SeekFrom, Write};
use std::task::Poll;

use self::stream::{BUFFERED, Stream};
use super::plan::Operation;
use super::source::Source;

/// A stream from [`Faults::io`](super::Faults::io) or [`Faults::failing_io`](super::Faults::failing_io).
///
/// It has `Read`, `BufRead`, `Write` and `Seek` if `T` has them, and the async traits under the
/// features `tokio` and `futures-io`. Those never give `Interrupted`, which async code need not retry.
pub struct FaultyIo<T> {
    inner: T,
    stream: Stream,
}

impl<T> FaultyIo<T> {
    pub(super) fn new(inner: T, source: Source, may_fail: bool) -> Self {
        Self { inner, stream: Stream::new(source, may_fail) }
    }

    /// The stream inside.
    pub fn get_ref(&self) -> &T {
        &self.inner
    }

    /// The stream inside, to use with no faults.
    pub fn get_mut(&mut self) -> &mut T {
        &mut self.inner
    }

    /// Unwraps the stream inside.
    pub fn into_inner(self) -> T {
        self.inner
    }

    /// One blocking operation on up to `len` bytes. `inner` gets the number that it may transfer.
    fn blocking(
        &mut self,
        operation: Operation,
        len: usize,
        mut inner: impl FnMut(&mut T, usize) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let mut inner = |limit| Poll::Ready(inner(&mut self.inner, limit));
        match self.stream.step(operation, len, None, &mut inner) {
            Poll::Ready(result) => result,
            Poll::Pending => unreachable!("only an operation with a waker waits"),
        }
    }
}

fn total<B: std::ops::Deref<Target = [u8]>>(buffers: &[B]) -> usize {
    buffers.iter().map(|buffer| buffer.len()).sum()
}

/// The first `limit` bytes of `buffers`.
fn first_bytes<'a>(buffers: &'a [IoSlice<'_>], mut limit: usize) -> Vec<IoSlice<'a>> {
    let cut = |buffer: &'a IoSlice<'_>| {
        let len = buffer.len().min(limit);
        limit -= len;
        IoSlice::new(&buffer[..len])
    };
    buffers.iter().map(cut).collect()
}

fn first_bytes_mut<'a>(buffers: &'a mut [IoSliceMut<'_>], mut limit: usize) -> Vec<IoSliceMut<'a>> {
    let cut = |buffer: &'a mut IoSliceMut<'_>| {
        let len = buffer.len().min(limit);
        limit -= len;
        IoSliceMut::new(&mut buffer[..len])
    };
    buffers.iter_mut().map(cut).collect()
}

impl<T: Read> Read for FaultyIo<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.blocking(Operation::Read, buffer.len(), |inner, limit| {
            inner.read(&mut buffer[..limit])
        })
    }

    fn read_vectored(&mut self, buffers: &mut [IoSliceMut<'_>]) -> io::Result<usize> {
        self.blocking(Operation::Read, total(buffers), |inner, limit| {
            inner.read_vectored(&mut first_bytes_mut(buffers, limit))
        })
    }
}

impl<T: BufRead> BufRead for FaultyIo<T> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        match self.blocking(Operation::Read, BUFFERED, |inner, _| Ok(inner.fill_buf()?.len()))? {
            0 => Ok(&[]),
            len => self.inner.fill_buf().map(|all| &all[..len.min(all.len())]),
        }
    }

    fn consume(&mut self, len: usize) {
        self.stream.consume(len);
        self.inner.consume(len);
    }
}

impl<T: Write> Write for FaultyIo<T> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.blocking(Operation::Write, buffer.len(), |inner, limit| inner.write(&buffer[..limit]))
    }

    fn write_vectored(&mut self, buffers: &[IoSlice<'_>]) -> io::Result<usize> {
        self.blocking(Operation::Write, total(buffers), |inner, limit| {
            inner.write_vectored(&first_bytes(buffers, limit))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.blocking(Operation::Flush, 0, |inner, _| inner.flush().map(|()| 0)).map(drop)
    }
}

impl<T: Seek> Seek for FaultyIo<T> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let mut position = 0;
        self.blocking(Operation::Seek, 0, |inner, _| {
            position = inner.seek(to)?;
            Ok(0)
        })?;
        Ok(position)
    }
}

impl<T: Debug> Debug for FaultyIo<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FaultyIo").field(&self.inner).finish()
    }
}
