//! Runs async subjects on one thread. A task is polled only when it is woken, so a lost wake-up shows.

use std::cell::RefCell;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use futures::executor::LocalPool;
use futures::task::LocalSpawnExt;
use hypo::Faults;

#[derive(Default)]
pub struct Tasks(LocalPool);

impl Tasks {
    pub fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.0.spawner().spawn_local(task).unwrap();
    }

    /// Polls the tasks until none can go on.
    pub fn settle(&mut self) {
        self.0.run_until_stalled();
    }
}

/// Stands for slow work.
pub async fn pause() {
    let mut is_over = false;
    poll_fn(|context| {
        if std::mem::replace(&mut is_over, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// The property of a channel: every message arrives, though one of two receivers may give up.
pub fn delivers_all(
    messages: Vec<u8>,
    faults: Faults,
    send: impl AsyncFn(u8) + 'static,
    receive: impl AsyncFn() -> u8 + Clone + 'static,
) {
    let (mut tasks, received) = (Tasks::default(), Rc::new(RefCell::new(Vec::new())));
    let (first, list) = (receive.clone(), received.clone());
    tasks.spawn(async move {
        while let Some(message) = faults.cancel(first()).await {
            list.borrow_mut().push(message);
        }
    });
    let list = received.clone();
    tasks.spawn(async move {
        loop {
            let message = receive().await;
            list.borrow_mut().push(message);
        }
    });
    let mut sent = messages.clone();
    tasks.spawn(async move {
        for message in messages {
            send(message).await;
        }
        // The end of the sender would wake every receiver.
        std::future::pending::<()>().await;
    });
    tasks.settle();
    let mut received = received.take();
    sent.sort();
    received.sort();
    assert_eq!(received, sent);
}
