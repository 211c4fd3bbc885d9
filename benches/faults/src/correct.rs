//! Code that is right under every fault, by its documentation. A failure here is a false alarm.

use std::cell::RefCell;
use std::collections::{BTreeMap, BinaryHeap};
use std::io::{BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
use std::rc::Rc;

use flate2::{Compress, Compression, FlushCompress};
use futures::executor::block_on;
use hypo::Faults;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt};
use tokio::sync::{Mutex, mpsc};

use crate::subject::{Subject, subject};
use crate::tasks::delivers_all;

pub fn subjects() -> Vec<Subject> {
    vec![
        subject("std: `BufReader::lines`", std_lines),
        subject("std: `BufWriter` on a failing stream", std_buffered_writer),
        subject(
            "std: `Vec`'s `sort`, `dedup`, `retain` and `clone`",
            std_vec,
        ),
        subject("std: `BTreeMap` and `BinaryHeap`", std_trees),
        subject("tokio: a cancelled `next_line`", tokio_lines),
        subject(
            "tokio: a cancelled `write` or `flush` of `BufWriter`",
            tokio_buffered_writer,
        ),
        subject("tokio: a cancelled `recv` behind a `Mutex`", tokio_channel),
        subject("serde_json: `from_reader` on a failing stream", json_reader),
        subject("serde_json: `to_writer`", json_writer),
        subject("flate2: `ZlibDecoder`", zlib_reader),
    ]
}

fn std_lines(text: String, faults: Faults) {
    let lines = BufReader::new(faults.io(text.as_bytes()))
        .lines()
        .map(Result::unwrap);
    assert!(lines.eq(text.lines()));
}

fn std_buffered_writer(parts: (Vec<u8>, Vec<u8>), faults: Faults) {
    let mut file = BufWriter::with_capacity(16, faults.failing_io(Vec::new()));
    let result = file
        .write_all(&parts.0)
        .and_then(|()| file.write_all(&parts.1));
    assert_eq!(result.and_then(|()| file.flush()).is_err(), faults.failed());
    let (all, written) = ([parts.0, parts.1].concat(), file.get_ref().get_ref());
    assert!(all.starts_with(written) && (faults.failed() || *written == all));
}

fn std_vec(items: Vec<u8>, faults: Faults) {
    let mut items = Vec::from_iter(items.into_iter().take(24).map(|item| faults.tracked(item)));
    faults.panicking(|| items.sort());
    faults.panicking(|| items.dedup());
    faults.panicking(|| items.retain(|item| **item % 3 > 0));
    faults.panicking(|| items.clone());
}

fn std_trees(keys: Vec<u8>, faults: Faults) {
    let (mut map, mut heap) = (BTreeMap::new(), BinaryHeap::new());
    for key in keys.into_iter().take(16) {
        faults.panicking(|| map.insert(faults.tracked(key), ()));
        faults.panicking(|| heap.push(faults.tracked(key)));
    }
    assert_eq!(map.len(), map.iter().count());
    faults.panicking(|| heap.pop());
    faults.panicking(|| map.clear());
}

fn tokio_lines(text: String, faults: Faults) {
    let (mut lines, mut read) = (faults.io(text.as_bytes()), Vec::new());
    let mut lines = AsyncBufReadExt::lines(&mut lines);
    loop {
        match block_on(faults.cancel(lines.next_line()))
            .transpose()
            .unwrap()
        {
            Some(None) => return assert!(read.iter().eq(text.lines())),
            line => read.extend::<Option<String>>(line.flatten()),
        }
    }
}

fn tokio_buffered_writer(data: Vec<u8>, faults: Faults) {
    let mut socket = tokio::io::BufWriter::with_capacity(16, faults.io(Vec::new()));
    let mut rest = &data[..];
    while !rest.is_empty() {
        let write = socket.write(&rest[..rest.len().div_ceil(2)]);
        rest = &rest[block_on(faults.cancel(write)).map_or(0, Result::unwrap)..];
    }
    while block_on(faults.cancel(socket.flush())).is_none() {}
    assert_eq!(socket.into_inner().into_inner(), data);
}

fn tokio_channel((mut messages, capacity): (Vec<u8>, u8), faults: Faults) {
    messages.truncate(16);
    let (sender, receiver) = mpsc::channel(usize::from(capacity % 4 + 1));
    let receiver = Rc::new(Mutex::new(receiver));
    let send = async move |message| sender.send(message).await.unwrap();
    let receive = async move || receiver.lock().await.recv().await.unwrap();
    delivers_all(messages, faults, send, receive);
}

fn json_reader(value: (i64, String), faults: Faults) {
    let json = serde_json::to_vec(&value).unwrap();
    match serde_json::from_reader::<_, (i64, String)>(faults.failing_io(&json[..])) {
        Ok(read) => assert_eq!(read, value),
        Err(error) => {
            assert!(faults.failed() && error.io_error_kind() != Some(ErrorKind::Interrupted))
        }
    }
}

fn json_writer(value: (i64, String), faults: Faults) {
    let mut file = faults.io(Vec::new());
    serde_json::to_writer(&mut file, &value).unwrap();
    assert_eq!(file.into_inner(), serde_json::to_vec(&value).unwrap());
}

fn zlib_reader(data: Vec<u8>, faults: Faults) {
    // A new compressor for each run would take most of the time.
    thread_local!(static ENCODER: RefCell<Compress> = Compress::new(Compression::fast(), true).into());
    let (mut packed, mut out) = (Vec::with_capacity(2 * data.len() + 128), Vec::new());
    ENCODER.with_borrow_mut(|encoder| {
        encoder.reset();
        encoder
            .compress_vec(&data, &mut packed, FlushCompress::Finish)
            .unwrap();
    });
    flate2::read::ZlibDecoder::new(faults.io(&packed[..]))
        .read_to_end(&mut out)
        .unwrap();
    assert_eq!(out, data);
}
