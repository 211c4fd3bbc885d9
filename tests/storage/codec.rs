//! The codec of buffers. `cargo hypo fuzz codec` runs these properties with coverage.

use hypo::prelude::*;
use hypo_core::buffer::{Buffer, BufferError, MAX_BYTES, Section};
use hypo_core::choice::Annotation::{Digest, EndField, Fields};
use hypo_core::choice::Choice::{self, Annotation, Bool, Char, Float, Int, Name};
use hypo_core::choice::DigestOf::{Label, Value};
use hypo_core::choice::MAX_CHOICES;

fn buffer(sections: &[(&str, &[Choice])]) -> Buffer {
    let section = |&(name, choices): &(&str, &[Choice])| Section {
        name: name.into(),
        choices: choices.into(),
    };
    Buffer { sections: sections.iter().map(section).collect() }
}

fn choices() -> impl Strategy<Value = Vec<Choice>> {
    let choice = st::one_of![
        st::booleans().map(Bool),
        st::integers().map(Int),
        st::integers().map(Float),
        st::chars().map(Char),
        st::sampled_from(vec!["put", "Get", "é"]).map(Name),
        st::sampled_from(vec![
            Fields("a b"),
            Fields("put"),
            EndField,
            Digest(Value(7)),
            Digest(Label(1 << 20))
        ])
        .map(Annotation),
    ];
    let run =
        st::of((st::vecs(choice).size(..30), 1..6_usize)).map(|(run, times)| run.repeat(times));
    st::vecs(run).size(..4).map(|runs| runs.concat())
}

fn buffers() -> impl Strategy<Value = Buffer> {
    let section =
        st::of((st::text().size(..8), choices())).map(|(name, choices)| Section { name, choices });
    st::vecs(section).size(..4).map(|sections| Buffer { sections })
}

#[given(buffer = buffers())]
#[settings(database = None, deadline = None, max_examples = 500)]
fn every_form_reads_back(buffer: Buffer, test: u64) {
    assert_eq!(Buffer::from_bytes(&buffer.to_bytes()).as_ref(), Ok(&buffer));
    assert_eq!(Buffer::from_text(&buffer.to_text()).as_ref(), Ok(&buffer));
    let replay = buffer.to_replay(test);
    assert!(replay.starts_with('A'), "a leading hyphen would read as an option");
    assert!(replay.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_'));
    assert_eq!(Buffer::from_text(&replay).as_ref(), Ok(&buffer));
    assert_eq!(Buffer::from_replay(&replay), Ok((test, buffer)));
}

#[given(buffer = buffers())]
#[settings(database = None, deadline = None, max_examples = 300)]
fn a_cut_is_noticed(buffer: Buffer, data: &mut Data) {
    let (bytes, text) = (buffer.to_bytes(), buffer.to_text());
    assert_eq!(Buffer::from_bytes(&bytes[..data.draw(0..bytes.len())]), Err(BufferError::Damaged));
    assert_eq!(Buffer::from_text(&text[..data.draw(0..text.len())]), Err(BufferError::Damaged));
}

fn is_refused_or_sound(bytes: &[u8]) {
    if let Ok(buffer) = Buffer::from_bytes(bytes) {
        assert!(buffer.sections.iter().map(|s| s.choices.len()).sum::<usize>() <= MAX_CHOICES);
        assert_eq!(Buffer::from_bytes(&buffer.to_bytes()), Ok(buffer));
    }
}

#[given]
#[settings(database = None, deadline = None, max_examples = 3000)]
fn garbage_is_refused_or_sound(bytes: Vec<u8>, text: &str) {
    is_refused_or_sound(&bytes);
    is_refused_or_sound(&[&[1, 1, 0], &bytes[..]].concat());
    assert_eq!(Buffer::from_replay(&format!("{text}!")), Err(BufferError::Damaged));
}

#[given(buffer = buffers())]
#[settings(database = None, deadline = None, max_examples = 1000)]
fn a_changed_buffer_is_refused_or_sound(buffer: Buffer, changes: Vec<(usize, u8)>) {
    let mut bytes = buffer.to_bytes();
    let length = bytes.len();
    changes.iter().take(3).for_each(|&(at, byte)| bytes[at % length] = byte);
    is_refused_or_sound(&bytes);
}

#[test]
fn format_1_keeps_its_meaning() {
    #[rustfmt::skip]
    let bytes = [
        1, 3,
        1, b'n', 7, 0, 7, 31, 2, 25, 2, 0x92, 0x21, 3, 0, 3, 0xff, 1,
        2, 0xc3, 0xa9, 7, 0x80 + b'a', 5, 0xe9, 1, 0x84, 0xbf, 0xe0, 3, b' ', 1,
        0, 21, 0x88, 6, 2, 18, 0,
    ];
    let ones = [[Bool(true), Int(1)].repeat(10), vec![Bool(false)]].concat();
    let expected = buffer(&[
        ("n", &[Bool(false), Int(0), Int(24), Int(25), Int(4242), Int(-1), Int(-256)]),
        (
            "é",
            &[
                Bool(true),
                Char('a'),
                Char('é'),
                Bool(true),
                Float(1_f64.to_bits()),
                Char(' '),
                Bool(true),
            ],
        ),
        ("", &ones),
    ]);
    assert_eq!(Buffer::from_bytes(&bytes).as_ref(), Ok(&expected));
    assert_eq!(expected.to_bytes(), bytes);
    let small = buffer(&[("n", &[Int(4242)])]);
    assert_eq!(Buffer::from_text("AQEBbgECkiH96g").as_ref(), Ok(&small));
    assert_eq!(Buffer::from_replay("AQEBbgECkiEBI0VniavN70Tq"), Ok((0x0123_4567_89ab_cdef, small)));
}

#[test]
fn format_3_keeps_its_meaning() {
    #[rustfmt::skip]
    let bytes = [
        3, 2, 3, b'a', b' ', b'b', 3, b'p', b'u', b't',
        1, 0, 9, 0x9f, 1, 30, 0, 26, 29, 2, 20, 29, 27, 5, 28, 0x92, 0x21,
    ];
    let (start, end) = (Annotation(Fields("a b")), Annotation(EndField));
    let digests = [Annotation(Digest(Label(5))), Annotation(Digest(Value(4242)))];
    let step = [Bool(true), Name("put"), start, Int(19), end, Int(20), end];
    let expected = buffer(&[("", &[&step[..], &digests].concat())]);
    assert_eq!(Buffer::from_bytes(&bytes).as_ref(), Ok(&expected));
    assert_eq!(expected.to_bytes(), bytes);
}

#[test]
fn a_mistyped_letter_is_noticed_and_a_wrapped_line_is_not() {
    let original = buffer(&[("n", &[Int(4242), Char('x')])]);
    let text = original.to_text();
    for at in 0..text.len() {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let letter = if text[at..].starts_with('B') { 'C' } else { 'B' };
        assert!(Buffer::from_text(&format!("{before}{letter}{after}")).is_err());
        assert_eq!(
            Buffer::from_text(&format!("{before}\r\n {}", &text[at..])).as_ref(),
            Ok(&original)
        );
    }
}

#[test]
fn a_long_shrunk_list_has_a_short_text() {
    let list = [Bool(true), Int(0), Char('0')].repeat(100_000);
    assert!(buffer(&[("xs", &list)]).to_text().len() < 30);
}

#[test]
fn limits_are_refused_by_name() {
    let error = |bytes: &[u8]| Buffer::from_bytes(bytes).unwrap_err().to_string();
    let huge = [0xff, 0xff, 0xff, 0xff, 0x07];
    assert!(error(&[&[1, 1, 0], &huge[..]].concat()).contains("limit of 2097152 choices"));
    assert!(error(&[&[1], &huge[..]].concat()).contains("limit of 4096 arguments"));
    assert!(error(&vec![1; MAX_BYTES + 1]).contains("limit of 48 MiB"));
    assert!(error(&[4, 0]).contains("newer hypo"));
    assert!(error(&[&[1, 1, 0, 2, 0, 6, 1], &huge[..]].concat()).contains("damaged"));
    let widest =
        buffer(&[("", &[Int(i128::MIN)])]).to_bytes().len() - buffer(&[("", &[])]).to_bytes().len();
    assert!(widest * MAX_CHOICES < MAX_BYTES, "every example that can be drawn can be stored");
}
