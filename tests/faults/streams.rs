use std::io::{BufRead, BufReader, Cursor, ErrorKind, IoSlice, Read, Seek, SeekFrom, Write};

use hypo::Faults;

use crate::{fewest, holds};

#[test]
fn a_plan_happens_as_written() {
    let faults = Faults::plan("read 1: short 2; read 2: interrupted; stream 2 flush 1: error");
    let (mut reader, mut writer) = (faults.io(&b"abcdef"[..]), faults.failing_io(Vec::new()));
    let mut buffer = [0; 5];
    assert_eq!(reader.read(&mut buffer).unwrap(), 2);
    assert_eq!(reader.read(&mut buffer).unwrap_err().kind(), ErrorKind::Interrupted);
    assert_eq!(reader.read(&mut buffer).unwrap(), 4);
    assert_eq!(writer.write(b"xyz").unwrap(), 3);
    assert!(!faults.failed());
    assert_eq!(writer.flush().unwrap_err().kind(), ErrorKind::Other);
    assert!(faults.clone().failed() && writer.flush().is_ok());
    assert_eq!((*reader.get_ref(), writer.into_inner()), (&b""[..], b"xyz".to_vec()));
}

#[test]
fn the_empty_plan_changes_nothing() {
    let faults = Faults::plan("");
    let parts = [IoSlice::new(b"ab"), IoSlice::new(b"cd")];
    assert_eq!(faults.failing_io(Vec::new()).write_vectored(&parts).unwrap(), 4);
    assert_eq!(faults.failing_io(&b"abcd"[..]).fill_buf().unwrap(), b"abcd");
    let mut short = Faults::plan("write 1: short 3").io(Vec::new());
    assert_eq!((short.write_vectored(&parts).unwrap(), &short.get_ref()[..]), (3, &b"abc"[..]));
}

#[test]
fn an_error_may_last_and_an_end_counts_only_if_it_is_early() {
    let mut broken = Faults::plan("write 1: lasting error").failing_io(Cursor::new(Vec::new()));
    assert!(broken.write(b"a").is_err() && broken.flush().is_err() && broken.rewind().is_err());
    for (data, is_early) in [(&b"ab"[..], true), (&b"a"[..], false)] {
        let (faults, mut read) = (Faults::plan("read 1: short 1; read 2: end"), Vec::new());
        faults.failing_io(data).read_to_end(&mut read).unwrap();
        assert_eq!((&read[..], faults.failed()), (&b"a"[..], is_early));
    }
}

#[test]
fn a_healthy_stream_loses_nothing_and_never_fails() {
    holds(|data, faults| {
        let mut file = faults.io(Cursor::new(Vec::new()));
        file.write_all(&data).unwrap();
        file.flush().unwrap();
        file.seek(SeekFrom::Start(0)).unwrap();
        let (mut head, mut tail) = (Vec::new(), Vec::new());
        file.read_until(0, &mut head).unwrap();
        BufReader::with_capacity(3, file).read_to_end(&mut tail).unwrap();
        assert_eq!([head, tail].concat(), data);
        assert!(!faults.failed());
    });
}

#[test]
fn failed_tells_exactly_whether_a_copy_went_wrong() {
    holds(|data, faults| {
        let mut copy = faults.failing_io(Vec::new());
        let result = std::io::copy(&mut faults.failing_io(&data[..]), &mut copy);
        assert!(data.starts_with(copy.get_ref()));
        assert_eq!(faults.failed(), result.is_err() || *copy.get_ref() != data);
    });
}

#[test]
fn what_fill_buf_has_shown_is_not_taken_back() {
    holds(|data, faults| {
        let mut reader = faults.failing_io(&data[..]);
        while let Ok(shown @ [_, ..]) = reader.fill_buf().map(<[u8]>::to_vec).as_deref() {
            assert_eq!(reader.fill_buf().unwrap(), shown);
            reader.consume(shown.len().div_ceil(2));
        }
    });
}

#[test]
fn each_kind_of_fault_is_found_and_the_mildest_is_reported() {
    let read = |stream: &mut dyn Read| stream.read(&mut [0; 4]).map_err(|error| error.kind());
    let data = &b"abcd"[..];
    assert_eq!(fewest(|f| assert_eq!(read(&mut f.failing_io(data)), Ok(4))), "read 1: short 1");
    assert_eq!(fewest(|f| assert!(read(&mut f.failing_io(data)).is_ok())), "read 1: interrupted");
    assert_eq!(fewest(|f| assert_ne!(read(&mut f.failing_io(data)), Ok(0))), "read 1: end");
    assert_eq!(fewest(|f| f.failing_io(Vec::new()).write_all(data).unwrap()), "write 1: error");
    let twice = |faults: Faults| {
        let mut file = faults.failing_io(Cursor::new([0]));
        file.rewind().or_else(|_| file.rewind()).unwrap();
    };
    assert_eq!(fewest(twice), "seek 1: lasting error");
}
