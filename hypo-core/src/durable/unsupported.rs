//! Stands in for this layer where there is no seccomp. The macro marks the test as ignored there,
//! so these only let it compile, and refuse to run under `--ignored`.
#![allow(missing_docs)]

mod spec;

use std::convert::Infallible;
use std::fmt::Debug;
use std::path::PathBuf;

pub use spec::StoreSpec;

use crate::config::Property;
use crate::draw::data::Data;
use crate::draw::stop::Stop;

pub struct TestFolder;

impl TestFolder {
    pub fn enter(_module: &str, _name: &str, _line: u32) -> Self {
        Self
    }

    pub fn of_store() -> PathBuf {
        panic!("Cannot test power loss: {NEEDS}")
    }
}

const NEEDS: &str = "it needs Linux on x86_64 or aarch64";

pub struct DurableTest(StoreSpec);

impl DurableTest {
    pub fn new(_property: &Property, spec: StoreSpec) -> Self {
        Self(spec)
    }

    pub fn run(&mut self, _: &mut Data, _: &mut dyn FnMut(&mut Data, &mut StoreRun<'_>)) {
        Stop::Invalid(self.0.error(NEEDS)).raise()
    }
}

pub struct EndOfRun;

/// No value of this type exists.
pub struct StoreRun<'a>(&'a Infallible);

impl StoreRun<'_> {
    pub fn begin(&mut self) {}

    pub fn returned(&mut self, _data: &Data) -> bool {
        match *self.0 {}
    }

    pub fn calls(&mut self, _method: &'static str) {}

    pub fn holds<T: PartialEq + Debug + 'static>(&mut self, _contents: T) -> bool {
        match *self.0 {}
    }

    pub fn starts(&mut self, _rule: usize) {
        match *self.0 {}
    }
}
