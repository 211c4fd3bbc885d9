//! The traits of `tokio::io`.

use std::io::{self, IoSlice, SeekFrom};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncBufRead, AsyncRead, AsyncSeek, AsyncWrite, ReadBuf};

use super::polling::buffered_read_and_write;
use super::{BUFFERED, FaultyIo, Operation, first_bytes, total};

impl<T: AsyncRead> AsyncRead for FaultyIo<T> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let read =
            self.polled(context, (Operation::Read, buffer.remaining()), |inner, context, limit| {
                let mut part = ReadBuf::new(buffer.initialize_unfilled_to(limit));
                inner.poll_read(context, &mut part).map_ok(|()| part.filled().len())
            });
        read.map_ok(|len| buffer.advance(len))
    }
}

buffered_read_and_write! {
    poll_shutdown;

    fn is_write_vectored(&self) -> bool {
        self.inner.is_write_vectored()
    }
}

impl<T: AsyncSeek> AsyncSeek for FaultyIo<T> {
    fn start_seek(self: Pin<&mut Self>, to: SeekFrom) -> io::Result<()> {
        self.project().0.start_seek(to)
    }

    fn poll_complete(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<u64>> {
        let mut position = 0;
        let seek = self.polled(context, (Operation::Seek, 0), |inner, context, _| {
            position = ready!(inner.poll_complete(context))?;
            Poll::Ready(Ok(0))
        });
        seek.map_ok(|_| position)
    }
}
