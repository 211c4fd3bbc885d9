//! Finds a real bug in a published crate: base64 0.22.1 cannot encode into a writer that takes only
//! part of what it is given, as a socket or a pipe may.
//!
//! `cargo test --example short_writes -- --nocapture`

fn main() {
    println!("This example is a set of tests: cargo test --example short_writes -- --nocapture");
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use base64::prelude::*;
    use base64::read::DecoderReader;
    use base64::write::EncoderWriter;
    use hypo::Faults;
    use hypo::prelude::*;

    /// Writing to a healthy stream succeeds. But after a short write the encoder returns `Ok(0)`,
    /// which `write_all` takes for a full disk.
    ///
    /// `#[should_panic]` is here because the bug is known: the report is printed, and the test passes.
    #[given]
    #[should_panic(expected = "WriteZero")]
    fn encodes_into_any_writer(lines: Vec<Vec<u8>>, faults: Faults) {
        let mut encoder = EncoderWriter::new(faults.io(Vec::new()), &BASE64_STANDARD);
        for line in &lines {
            encoder.write_all(line).unwrap();
        }
        let encoded = encoder.finish().unwrap().into_inner();
        assert_eq!(encoded, BASE64_STANDARD.encode(lines.concat()).as_bytes());
    }

    /// A property that holds: the decoder does not mind how its input is cut up.
    #[given]
    fn decodes_from_any_reader(data: Vec<u8>, faults: Faults) {
        let (encoded, mut decoded) = (BASE64_STANDARD.encode(&data), Vec::new());
        let mut decoder = DecoderReader::new(faults.io(encoded.as_bytes()), &BASE64_STANDARD);
        decoder.read_to_end(&mut decoded).unwrap();
        assert_eq!(decoded, data);
    }
}
