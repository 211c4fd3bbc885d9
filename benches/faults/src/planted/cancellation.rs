//! Async code that loses its state at a `Pending`, or when it is dropped there.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Poll, Waker, ready};

use futures::executor::block_on;
use hypo::Faults;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::subject::{Bug, bug};
use crate::tasks::{delivers_all, pause};

pub fn bugs() -> Vec<Bug> {
    vec![
        bug(
            "A tag written again after `Pending`",
            1,
            tag_is_written_once,
        ),
        bug(
            "A frame's length forgotten by a timeout",
            2,
            frames_survive_timeouts,
        ),
        bug(
            "`read_exact` in a loop with a timeout",
            3,
            numbers_survive_timeouts,
        ),
        bug(
            "`write_all` retried after a timeout",
            3,
            message_survives_timeouts,
        ),
        bug(
            "A connection that never returns to its pool",
            1,
            pool_stays_full,
        ),
        bug(
            "A job taken from its queue before an await",
            1,
            no_job_is_lost,
        ),
        bug(
            "A wake-up that a dropped waiter does not pass on",
            1,
            queue_delivers,
        ),
    ]
}

fn tag_is_written_once(body: Vec<u8>, faults: Faults) {
    let (mut socket, mut rest) = (faults.io(Vec::new()), &body[..]);
    block_on(poll_fn(|context| {
        ready!(Pin::new(&mut socket).poll_write(context, b"$")).unwrap();
        while !rest.is_empty() {
            rest = &rest[ready!(Pin::new(&mut socket).poll_write(context, rest)).unwrap()..];
        }
        Poll::Ready(())
    }));
    assert_eq!(socket.into_inner(), [b"$", &body[..]].concat());
}

/// Keeps the bytes of a frame in `partial` across cancellations, but not its length.
async fn read_frame(socket: &mut (impl AsyncRead + Unpin), partial: &mut Vec<u8>) -> Vec<u8> {
    let len = usize::from(socket.read_u8().await.unwrap());
    while partial.len() < len {
        partial.push(socket.read_u8().await.unwrap());
    }
    std::mem::take(partial)
}

fn frames_survive_timeouts(mut frames: Vec<Vec<u8>>, faults: Faults) {
    frames.iter_mut().for_each(|frame| frame.truncate(255));
    let data = Vec::from_iter(
        frames
            .iter()
            .flat_map(|it| [&[it.len() as u8], &it[..]].concat()),
    );
    let (mut socket, mut partial, mut read) = (faults.io(&data[..]), Vec::new(), Vec::new());
    while read.len() < frames.len() {
        read.extend(block_on(
            faults.cancel(read_frame(&mut socket, &mut partial)),
        ));
    }
    assert_eq!(read, frames);
}

fn numbers_survive_timeouts(numbers: Vec<u32>, faults: Faults) {
    let data = Vec::from_iter(numbers.iter().flat_map(|number| number.to_be_bytes()));
    let (mut socket, mut read, mut word) = (faults.io(&data[..]), Vec::new(), [0; 4]);
    loop {
        match block_on(faults.cancel(socket.read_exact(&mut word))) {
            Some(Ok(_)) => read.push(u32::from_be_bytes(word)),
            Some(Err(_)) => return assert_eq!(read, numbers),
            None => {}
        }
    }
}

fn message_survives_timeouts(message: Vec<u8>, faults: Faults) {
    let mut socket = faults.io(Vec::new());
    while block_on(faults.cancel(socket.write_all(&message))).is_none() {}
    assert_eq!(socket.into_inner(), message);
}

fn pool_stays_full(queries: Vec<bool>, faults: Faults) {
    let pool = RefCell::new(vec![1, 2, 3]);
    let query = async |is_slow| {
        let connection = pool.borrow_mut().pop().unwrap();
        if is_slow {
            pause().await;
        }
        pool.borrow_mut().push(connection);
    };
    for is_slow in queries {
        block_on(faults.cancel(query(is_slow)));
        assert_eq!(pool.borrow().len(), 3);
    }
}

fn no_job_is_lost(jobs: Vec<u8>, faults: Faults) {
    let (mut queue, mut done) = (VecDeque::from(jobs.clone()), Vec::new());
    while !queue.is_empty() {
        done.extend(block_on(faults.cancel(async {
            pause().await;
            let job = queue.pop_front().unwrap();
            // Each eighth job is acknowledged.
            if queue.len() % 8 == 7 {
                pause().await;
            }
            job
        })));
    }
    assert_eq!(done, jobs);
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<u8>,
    waiters: VecDeque<Waker>,
}

fn queue_delivers(messages: Vec<u8>, faults: Faults) {
    let sender = Rc::new(RefCell::new(Queue::default()));
    let receiver = sender.clone();
    let send = async move |message| {
        let mut queue = sender.borrow_mut();
        queue.messages.push_back(message);
        queue.waiters.pop_front().into_iter().for_each(Waker::wake);
    };
    let receive = async move || {
        poll_fn(|context| {
            let mut queue = receiver.borrow_mut();
            let message = queue.messages.pop_front();
            queue
                .waiters
                .extend(message.is_none().then(|| context.waker().clone()));
            message.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    };
    delivers_all(messages, faults, send, receive);
}
