//! Bugs in published crates. Each property is a round trip, or only makes the call.

use std::io::{ErrorKind, Read, Write};
use std::sync::Arc;

use base64::prelude::*;
use futures::executor::block_on;
use hypo::Faults;
use lz4_flex::frame::{FrameDecoder, FrameEncoder};

use crate::streams::Streams;
use crate::subject::{Bug, bug, stream_bug};
use crate::tasks::{delivers_all, pause};

pub fn bugs() -> Vec<Bug> {
    vec![
        stream_bug(
            "base64 0.22.1: `write_all` fails after a short write",
            1,
            base64_encodes,
        ),
        stream_bug(
            "lz4_flex 0.11.7: `Interrupted` inside a header",
            1,
            lz4_decodes,
        ),
        stream_bug(
            "lz4_flex 0.11.7: a cut frame reads as whole",
            1,
            lz4_notices_a_cut,
        ),
        stream_bug(
            "integer-encoding 4.1.0: `Interrupted` inside a varint",
            1,
            varint_reads,
        ),
        stream_bug(
            "integer-encoding 3.0.1: a short write of a varint",
            1,
            varint_writes,
        ),
        bug(
            "sized-chunks 0.7.0: a `drop` panics in `clear`",
            1,
            chunk_clears,
        ),
        bug(
            "minivec 0.5.0: the clone of a used `IntoIter`",
            0,
            minivec_iterator_clones,
        ),
        bug(
            "qwutils 0.3.0: a `clone` panics in `insert_slice_clone`",
            1,
            qwutils_inserts,
        ),
        bug(
            "kanal 0.1.0-pre8: a dropped receive loses a message",
            1,
            kanal_delivers,
        ),
        bug(
            "singleflight-async 0.2.0: cancelled work leaks its key",
            1,
            singleflight_forgets,
        ),
    ]
}

fn base64_encodes(data: Vec<u8>, streams: &Streams) {
    let mut out = Vec::new();
    let mut encoder = base64::write::EncoderWriter::new(streams.writer(&mut out), &BASE64_STANDARD);
    encoder.write_all(&data).unwrap();
    encoder.finish().unwrap();
    drop(encoder);
    assert_eq!(out, BASE64_STANDARD.encode(&data).as_bytes());
}

fn lz4(data: &[u8]) -> Vec<u8> {
    let mut encoder = FrameEncoder::new(Vec::new());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

fn lz4_decodes(data: Vec<u8>, streams: &Streams) {
    let (packed, mut out) = (lz4(&data), Vec::new());
    FrameDecoder::new(streams.reader(&packed))
        .read_to_end(&mut out)
        .unwrap();
    assert_eq!(out, data);
}

fn lz4_notices_a_cut(data: Vec<u8>, streams: &Streams) {
    let (packed, mut out) = (lz4(&data), Vec::new());
    let mut reader = streams.failing_reader(&packed).take(u64::MAX);
    let result = FrameDecoder::new(&mut reader).read_to_end(&mut out);
    // A stream with no bytes at all is a valid series of no frames.
    assert!(result.is_err() || out == data || reader.limit() == u64::MAX);
}

fn varint_reads(number: u64, streams: &Streams) {
    use integer_encoding::{VarInt, VarIntReader};
    let encoded = number.encode_var_vec();
    let mut reader = streams.reader(&encoded);
    loop {
        match reader.read_varint::<u64>() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            read => return assert_eq!(read.unwrap(), number),
        }
    }
}

fn varint_writes(number: u64, streams: &Streams) {
    use integer_encoding_3::{VarInt, VarIntWriter};
    let mut out = Vec::new();
    let result = streams.writer(&mut out).write_varint(number);
    assert!(result.is_err() || out == number.encode_var_vec());
}

fn chunk_clears(items: Vec<u8>, faults: Faults) {
    let items = items.into_iter().take(64).map(|item| faults.tracked(item));
    let mut chunk = sized_chunks::Chunk::<_, 64>::from_iter(items);
    faults.panicking(|| chunk.clear());
}

fn minivec_iterator_clones((items, used): (Vec<u8>, u8), faults: Faults) {
    let items = minivec::MiniVec::from_iter(items.into_iter().map(|item| faults.tracked(item)));
    let mut iterator = items.into_iter();
    iterator.by_ref().take(used.into()).for_each(drop);
    faults.panicking(|| iterator.clone());
}

fn qwutils_inserts((items, more, at): (Vec<u8>, Vec<u8>, usize), faults: Faults) {
    use qwutils::imp::vec::VecExt;
    let [mut items, more] =
        [items, more].map(|all| Vec::from_iter(all.into_iter().map(|item| faults.tracked(item))));
    let at = at % (items.len() + 1);
    faults.panicking(|| items.insert_slice_clone(at, &more));
}

fn kanal_delivers((messages, capacity): (Vec<u8>, u8), faults: Faults) {
    let (sender, receiver) = kanal::bounded_async(usize::from(capacity % 4));
    let send = async move |message| sender.send(message).await.unwrap();
    delivers_all(messages, faults, send, async move || {
        receiver.recv().await.unwrap()
    });
}

fn singleflight_forgets(keys: Vec<u8>, faults: Faults) {
    let group = singleflight_async::SingleFlight::new();
    for key in keys.into_iter().map(Arc::new) {
        block_on(faults.cancel(group.work(key.clone(), pause)));
        assert_eq!(Arc::strong_count(&key), 1, "the group still holds the key");
    }
}
