//! Readers and writers that trust their stream too far.

use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};

use crate::streams::Streams;
use crate::subject::{Bug, stream_bug};

pub fn bugs() -> Vec<Bug> {
    vec![
        stream_bug("One `read` for a length prefix", 1, frames_come_back),
        stream_bug("UTF-8 decoded piece by piece", 1, text_comes_back),
        stream_bug("A short read taken for the end", 1, copy_is_whole),
        stream_bug("CRLF split between two reads", 1, lines_come_back),
        stream_bug(
            "The end of a header split between two buffers",
            1,
            body_comes_back,
        ),
        stream_bug("A cut record taken for the end", 2, records_are_whole),
        stream_bug(
            "A checksum of bytes that were not written",
            1,
            checksum_fits,
        ),
        stream_bug(
            "A retry that writes from the start",
            2,
            message_is_sent_once,
        ),
        stream_bug("A `BufWriter` that is only dropped", 1, saved_means_written),
    ]
}

/// `read`, retried after `Interrupted`.
fn read(reader: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match reader.read(buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

fn framed(frames: &[Vec<u8>]) -> Vec<u8> {
    frames
        .iter()
        .flat_map(|frame| [&(frame.len() as u32).to_be_bytes(), &frame[..]].concat())
        .collect()
}

fn read_frame(reader: &mut dyn Read) -> io::Result<Option<Vec<u8>>> {
    let (mut prefix, mut frame) = ([0; 4], Vec::new());
    if read(reader, &mut prefix)? == 0 {
        return Ok(None);
    }
    reader
        .take(u32::from_be_bytes(prefix).into())
        .read_to_end(&mut frame)?;
    Ok(Some(frame))
}

fn frames_come_back(frames: Vec<Vec<u8>>, streams: &Streams) {
    let data = framed(&frames);
    let mut reader = streams.reader(&data);
    assert_eq!(
        Vec::from_iter(std::iter::from_fn(|| read_frame(&mut reader).unwrap())),
        frames
    );
}

fn text_comes_back(text: String, streams: &Streams) {
    let (mut reader, mut buffer, mut out) =
        (streams.reader(text.as_bytes()), [0; 65_536], String::new());
    while let len @ 1.. = read(&mut reader, &mut buffer).unwrap() {
        out += &String::from_utf8_lossy(&buffer[..len]);
    }
    assert_eq!(out, text);
}

fn copy_is_whole(data: Vec<u8>, streams: &Streams) {
    let (mut reader, mut block, mut out) = (streams.reader(&data), [0; 512], Vec::new());
    loop {
        let len = read(&mut reader, &mut block).unwrap();
        out.extend_from_slice(&block[..len]);
        if len < block.len() {
            return assert_eq!(out, data);
        }
    }
}

fn lines_come_back(numbers: Vec<u32>, streams: &Streams) {
    let text = String::from_iter(numbers.iter().map(|number| format!("{number}\r\n")));
    let (mut reader, mut buffer, mut out) =
        (streams.reader(text.as_bytes()), [0; 65_536], String::new());
    while let len @ 1.. = read(&mut reader, &mut buffer).unwrap() {
        out += &str::from_utf8(&buffer[..len])
            .unwrap()
            .replace("\r\n", "\n");
    }
    assert_eq!(
        Vec::from_iter(
            out.split_terminator('\n')
                .map(|line| line.parse::<u32>().unwrap())
        ),
        numbers
    );
}

fn skip_header(reader: &mut dyn BufRead) {
    loop {
        let Ok(buffer) = reader.fill_buf() else {
            continue;
        };
        let (len, end) = (
            buffer.len(),
            buffer.windows(4).position(|four| four == b"\r\n\r\n"),
        );
        reader.consume(end.map_or(len, |end| end + 4));
        if end.is_some() || len == 0 {
            return;
        }
    }
}

fn body_comes_back(body: Vec<u8>, streams: &Streams) {
    let header = format!(
        "POST /upload HTTP/1.1\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    let request = [header.as_bytes(), &body].concat();
    let (mut reader, mut out) = (BufReader::new(streams.reader(&request)), Vec::new());
    skip_header(&mut reader);
    reader.read_to_end(&mut out).unwrap();
    assert_eq!(out, body);
}

fn read_records(reader: &mut dyn Read) -> io::Result<Vec<u64>> {
    let (mut records, mut record) = (Vec::new(), [0; 8]);
    loop {
        match reader.read_exact(&mut record) {
            Ok(()) => records.push(u64::from_le_bytes(record)),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(records),
            Err(error) => return Err(error),
        }
    }
}

fn records_are_whole(records: Vec<u64>, streams: &Streams) {
    let data = Vec::from_iter(records.iter().flat_map(|record| record.to_le_bytes()));
    let mut reader = streams.failing_reader(&data).take(data.len() as u64);
    let result = read_records(&mut reader);
    // No reader could notice an end between two records.
    assert!(result.is_err() || reader.limit() % 8 == 0);
}

struct Summing<W>(W, u64);

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let written = self.0.write(data)?;
        self.1 += sum(data);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn sum(data: &[u8]) -> u64 {
    data.iter().map(|&byte| u64::from(byte)).sum()
}

fn checksum_fits(data: Vec<u8>, streams: &Streams) {
    let mut out = Vec::new();
    let mut writer = Summing(streams.writer(&mut out), 0);
    writer.write_all(&data).unwrap();
    assert_eq!(writer.1, sum(&data));
}

fn try_send(writer: &mut dyn Write, mut message: &[u8]) -> io::Result<()> {
    while !message.is_empty() {
        message = &message[writer.write(message)?..];
    }
    Ok(())
}

fn message_is_sent_once(message: Vec<u8>, streams: &Streams) {
    let mut out = Vec::new();
    let mut writer = streams.writer(&mut out);
    while try_send(&mut writer, &message).is_err_and(|error| error.kind() == ErrorKind::Interrupted)
    {
    }
    drop(writer);
    assert_eq!(out, message);
}

fn save(file: impl Write, numbers: &[u32]) -> io::Result<()> {
    let mut file = BufWriter::new(file);
    numbers
        .iter()
        .try_for_each(|number| file.write_all(&number.to_le_bytes()))
}

fn saved_means_written(numbers: Vec<u32>, streams: &Streams) {
    let mut out = Vec::new();
    let result = save(streams.failing_writer(&mut out), &numbers);
    assert!(result.is_err() || out.len() == 4 * numbers.len());
}
