//! What the traits of tokio and of `futures-io` have in common.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::{FaultyIo, Operation, Stream};

impl<T> FaultyIo<T> {
    #[allow(unsafe_code)]
    pub(super) fn project(self: Pin<&mut Self>) -> (Pin<&mut T>, &mut Stream) {
        // SAFETY: `inner` is pinned structurally. `FaultyIo` has no `Drop`, is `Unpin` only if
        // `T` is, and moves `inner` only in methods that need it unpinned.
        unsafe {
            let Self { inner, stream } = self.get_unchecked_mut();
            (Pin::new_unchecked(inner), stream)
        }
    }

    /// As [`blocking`](Self::blocking), for one poll.
    pub(super) fn polled(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        (operation, len): (Operation, usize),
        mut poll: impl FnMut(Pin<&mut T>, &mut Context<'_>, usize) -> Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        let ((mut inner, stream), waker) = (self.project(), context.waker().clone());
        stream.step(operation, len, Some(&waker), &mut |limit| poll(inner.as_mut(), context, limit))
    }
}

/// Implements `AsyncBufRead` and `AsyncWrite`, which differ only in the name of `$close` and in `$more`.
macro_rules! buffered_read_and_write {
    ($close:ident; $($more:tt)*) => {
        impl<T: AsyncBufRead> AsyncBufRead for FaultyIo<T> {
            fn poll_fill_buf(
                mut self: Pin<&mut Self>,
                context: &mut Context<'_>,
            ) -> Poll<io::Result<&[u8]>> {
                let read = (Operation::Read, BUFFERED);
                let fill = self.as_mut().polled(context, read, |inner, context, _| {
                    inner.poll_fill_buf(context).map_ok(<[u8]>::len)
                });
                match ready!(fill)? {
                    0 => Poll::Ready(Ok(&[])),
                    len => (self.project().0.poll_fill_buf(context))
                        .map_ok(|all| &all[..len.min(all.len())]),
                }
            }

            fn consume(self: Pin<&mut Self>, len: usize) {
                let (inner, stream) = self.project();
                stream.consume(len);
                inner.consume(len);
            }
        }

        impl<T: AsyncWrite> AsyncWrite for FaultyIo<T> {
            fn poll_write(
                self: Pin<&mut Self>,
                context: &mut Context<'_>,
                buffer: &[u8],
            ) -> Poll<io::Result<usize>> {
                self.polled(context, (Operation::Write, buffer.len()), |inner, context, limit| {
                    inner.poll_write(context, &buffer[..limit])
                })
            }

            fn poll_write_vectored(
                self: Pin<&mut Self>,
                context: &mut Context<'_>,
                buffers: &[IoSlice<'_>],
            ) -> Poll<io::Result<usize>> {
                self.polled(context, (Operation::Write, total(buffers)), |inner, context, limit| {
                    inner.poll_write_vectored(context, &first_bytes(buffers, limit))
                })
            }

            fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
                self.polled(context, (Operation::Flush, 0), |inner, context, _| {
                    inner.poll_flush(context).map_ok(|()| 0)
                })
                .map_ok(drop)
            }

            fn $close(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
                self.polled(context, (Operation::Close, 0), |inner, context, _| {
                    inner.$close(context).map_ok(|()| 0)
                })
                .map_ok(drop)
            }

            $($more)*
        }
    };
}
pub(super) use buffered_read_and_write;
