//! `Faults` as an argument, and in a pin.

use hypo_core::{AnyFaults, Faults};

use super::arbitrary;
use crate::literal::literal;

arbitrary! {
    [] Faults => AnyFaults;
}

literal! {
    [] Faults => |faults, out| out.text(format_args!("hypo::{faults:?}"));
}
