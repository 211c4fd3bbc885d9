//! The traits of `futures-io`.

use std::io::{self, IoSlice, IoSliceMut, SeekFrom};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_io::{AsyncBufRead, AsyncRead, AsyncSeek, AsyncWrite};

use super::polling::buffered_read_and_write;
use super::{BUFFERED, FaultyIo, Operation, first_bytes, first_bytes_mut, total};

impl<T: AsyncRead> AsyncRead for FaultyIo<T> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        self.polled(context, (Operation::Read, buffer.len()), |inner, context, limit| {
            inner.poll_read(context, &mut buffer[..limit])
        })
    }

    fn poll_read_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffers: &mut [IoSliceMut<'_>],
    ) -> Poll<io::Result<usize>> {
        self.polled(context, (Operation::Read, total(buffers)), |inner, context, limit| {
            inner.poll_read_vectored(context, &mut first_bytes_mut(buffers, limit))
        })
    }
}

buffered_read_and_write! { poll_close; }

impl<T: AsyncSeek> AsyncSeek for FaultyIo<T> {
    fn poll_seek(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        to: SeekFrom,
    ) -> Poll<io::Result<u64>> {
        let mut position = 0;
        let seek = self.polled(context, (Operation::Seek, 0), |inner, context, _| {
            position = ready!(inner.poll_seek(context, to))?;
            Poll::Ready(Ok(0))
        });
        seek.map_ok(|_| position)
    }
}
