use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use hypo::Faults;

use crate::fewest;

/// Polls `future` until it ends, with no runtime.
fn finish<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}

async fn pause() {
    let mut is_over = false;
    poll_fn(
        |_| if std::mem::replace(&mut is_over, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await;
}

#[test]
fn a_future_is_dropped_before_its_first_poll_or_at_any_pending() {
    let stops_at = |wanted: u8| {
        fewest(|faults| {
            let mut steps = 0;
            let result = finish(faults.cancel(async {
                for _ in 0..3 {
                    steps += 1;
                    pause().await;
                }
            }));
            assert_eq!(result.is_none(), faults.failed());
            assert!(result.is_some() || steps != wanted);
        })
    };
    assert_eq!(stops_at(0), "future 1 poll 1: cancel");
    assert!(["future 1 wait 2: cancel", "future 1 poll 3: cancel"].contains(&&*stops_at(2)));
}

#[test]
fn a_future_is_also_dropped_after_it_was_woken() {
    let plan = fewest(|faults| {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let mut receive = pin!(faults.cancel(receiver));
        if receive.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
            sender.send(7).unwrap();
            assert_eq!(finish(receive), Some(Ok(7)));
        }
    });
    assert_eq!(plan, "future 1 poll 2: cancel");
}

#[hypo::given]
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[settings(max_examples = 10, deadline = None)]
async fn a_loop_that_retries_ends_in_any_task(numbers: [u8; 3], faults: Faults) {
    let (sender, mut receiver) = tokio::sync::mpsc::channel(1);
    let task = tokio::spawn(async move {
        let mut received = Vec::new();
        while received.len() < 3 {
            received.extend(faults.cancel(receiver.recv()).await.flatten());
        }
        received
    });
    for number in numbers {
        sender.send(number).await.unwrap();
    }
    assert_eq!(task.await.unwrap(), numbers);
}

#[cfg(feature = "tokio")]
#[test]
fn tokios_traits_lose_nothing_but_read_exact_is_not_cancel_safe() {
    use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncSeekExt, AsyncWriteExt};
    crate::holds(|data, faults| {
        finish(async {
            let (mut file, mut read) = (faults.io(std::io::Cursor::new(Vec::new())), Vec::new());
            file.write_all(&data).await.unwrap();
            file.shutdown().await.unwrap();
            file.rewind().await.unwrap();
            file.read_until(0, &mut read).await.unwrap();
            file.read_to_end(&mut read).await.unwrap();
            assert_eq!(read, data);
        });
    });
    let plan = fewest(|faults| {
        let (mut reader, mut header) = (faults.io(&b"abcdefgh"[..]), [0; 2]);
        while finish(faults.cancel(reader.read_exact(&mut header))).is_none() {}
        assert_eq!(&header, b"ab");
    });
    assert!(plan.starts_with("read 1: short 1; read 2: pending; future 1 "), "{plan}");
    assert_eq!(plan.split(';').count(), 3);
}

#[cfg(feature = "futures-io")]
#[test]
fn the_traits_of_futures_lose_nothing_and_pending_wakes_the_task() {
    use futures_util::io::{AsyncBufReadExt, AsyncReadExt, AsyncSeekExt, AsyncWriteExt, Cursor};
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    crate::holds(|data, faults| {
        runtime.block_on(async {
            let (mut file, mut read) = (faults.io(Cursor::new(Vec::new())), Vec::new());
            file.write_all(&data).await.unwrap();
            file.close().await.unwrap();
            file.seek(std::io::SeekFrom::Start(0)).await.unwrap();
            file.read_until(0, &mut read).await.unwrap();
            file.read_to_end(&mut read).await.unwrap();
            assert_eq!(read, data);
        });
    });
}

#[cfg(feature = "tokio")]
#[test]
fn a_pending_that_does_not_matter_goes_though_it_moves_the_polls() {
    use tokio::io::AsyncReadExt;
    let plan = fewest(|faults| {
        let (mut reader, mut read) = (faults.io(&[0; 40][..]), 0);
        let result = finish(faults.cancel(async {
            while reader.read_u8().await.is_ok() {
                read += 1;
            }
        }));
        assert!(result.is_some() || read < 20);
    });
    assert_eq!(plan.split(';').count(), 2, "{plan}");
}
