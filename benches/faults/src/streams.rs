//! Lets one property run on hypo's streams and on those of partial-io.

use std::io::{self, ErrorKind, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use hypo::Faults;
use partial_io::proptest_types::{interrupted_strategy, partial_op_strategy};
use partial_io::{PartialOp, PartialRead, PartialWrite};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

pub enum Streams {
    Hypo(Faults),
    /// The operations of a healthy stream, and of a failing one.
    PartialIo([Vec<PartialOp>; 2]),
}

impl Streams {
    pub fn reader<'a>(&self, data: &'a [u8]) -> Box<dyn Read + 'a> {
        match self {
            Self::Hypo(faults) => Box::new(faults.io(data)),
            Self::PartialIo([healthy, _]) => Box::new(PartialRead::new(data, healthy.clone())),
        }
    }

    pub fn failing_reader<'a>(&self, data: &'a [u8]) -> Box<dyn Read + 'a> {
        match self {
            Self::Hypo(faults) => Box::new(faults.failing_io(data)),
            Self::PartialIo([_, failing]) => Box::new(PartialRead::new(data, failing.clone())),
        }
    }

    pub fn writer<'a>(&self, out: &'a mut Vec<u8>) -> Box<dyn Write + 'a> {
        match self {
            Self::Hypo(faults) => Box::new(faults.io(out)),
            Self::PartialIo([healthy, _]) => {
                Box::new(SafeFlush(PartialWrite::new(out, healthy.clone())))
            }
        }
    }

    pub fn failing_writer<'a>(&self, out: &'a mut Vec<u8>) -> Box<dyn Write + 'a> {
        match self {
            Self::Hypo(faults) => Box::new(faults.failing_io(out)),
            Self::PartialIo([_, failing]) => Box::new(PartialWrite::new(out, failing.clone())),
        }
    }
}

/// partial-io also interrupts `flush`, which would fail the properties for another reason.
struct SafeFlush<W>(W);

impl<W: Write> Write for SafeFlush<W> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.0.write(data)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The runs until `property` first fails. With a `limit` of 128 bytes, a healthy stream has the
/// strategy of partial-io's documentation. A failing one also has 10% errors and 10% early ends.
pub fn runs_of_peer<T: Arbitrary>(
    seed: u64,
    limit: usize,
    property: fn(T, &Streams),
) -> Option<u32> {
    let healthy = || partial_op_strategy(interrupted_strategy(), limit);
    let (error, end) = (
        Just(PartialOp::Err(ErrorKind::Other)),
        Just(PartialOp::Limited(0)),
    );
    let failing = prop_oneof![8 => healthy(), 1 => error, 1 => end];
    let operations = (
        prop::collection::vec(healthy(), 0..128),
        prop::collection::vec(failing, 0..128),
    );
    let strategy = (any::<T>(), operations);
    let mut runner = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(seed),
        ..Config::default()
    });
    (1..=crate::MOST_RUNS).find(|_| {
        let (input, operations) = strategy.new_tree(&mut runner).unwrap().current();
        let streams = Streams::PartialIo(operations.into());
        catch_unwind(AssertUnwindSafe(|| property(input, &streams))).is_err()
    })
}
