//! The variable `BUG` names the property. Its arguments are made as `fuzz_target!` makes typed ones.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::arbitrary::{Arbitrary, Unstructured};

macro_rules! choose {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {
        match std::env::var("BUG").expect("BUG is set").as_str() {
            $(stringify!($name) => |bytes| {
                if let Ok(($($argument,)*)) = <($($type,)*)>::arbitrary_take_rest(Unstructured::new(bytes)) {
                    fuzz::run(|| real_bugs::$name::$name($($argument),*));
                }
            },)*
            other => panic!("no bug is named {other}"),
        }
    };
}

static PROPERTY: LazyLock<fn(&[u8])> = LazyLock::new(|| real_bugs::all_bugs!(choose));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PROPERTY(bytes));
