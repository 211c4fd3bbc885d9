//! Code that `paste` compiles twice: here, and in the project that it pastes into.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use hypo::prelude::*;

#[derive(Arbitrary, Debug)]
pub enum Json {
    Null,
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Object { fields: BTreeMap<String, Json>, r#type: Option<Box<str>> },
}

#[derive(Arbitrary, Debug)]
pub struct Tagged<T>(pub T, pub Vec<String>);

pub struct Store(usize);

#[state_machine]
#[should_panic]
#[settings(max_examples = 1000)]
impl Store {
    #[init]
    pub fn open(_path: &Path, _name: &mut str) -> Result<Self, String> {
        Ok(Self(0))
    }

    #[rule]
    pub fn put(&mut self, key: &str, _value: Tagged<Json>, _span: &Range<u8>, _tags: &[String]) {
        self.0 += usize::from(!key.is_empty());
    }

    #[invariant]
    pub fn is_small(&self) -> Result<(), usize> {
        if self.0 < 2 { Ok(()) } else { Err(self.0) }
    }
}

/// The characters of the `Debug` text in order, since that of a hashed collection varies.
pub fn fingerprint(value: &dyn std::fmt::Debug) -> String {
    let mut text: Vec<char> = format!("{value:?}").chars().collect();
    text.sort_unstable();
    text.into_iter().collect()
}
