use arbitrary::{Error, Unstructured};
use hypo::prelude::*;

use crate::GOLDEN;
use crate::support::*;

#[derive(Debug, PartialEq)]
struct Odd(u8);

impl arbitrary::Arbitrary<'_> for Odd {
    fn arbitrary(bytes: &mut Unstructured<'_>) -> arbitrary::Result<Self> {
        Some(bytes.arbitrary()?).filter(|n| n % 2 == 1).map(Self).ok_or(Error::IncorrectFormat)
    }
}

#[test]
fn errors_are_tried_again() {
    assert_eq!(simplest(st::from_arbitrary::<Odd>()), Odd(1));
    always(st::from_arbitrary::<Odd>(), |odd| odd.0 % 2 == 1);
}

#[test]
fn the_last_field_of_a_wide_type_is_reached() {
    sometimes(st::from_arbitrary::<([u64; 100], u8)>(), |(_, last)| *last != 0);
}

#[test]
fn values_shrink() {
    assert_eq!(minimal(st::from_arbitrary::<u64>(), |&n| n != 0), 1);
    assert_eq!(minimal(st::from_arbitrary::<String>(), |text| !text.is_empty()), "\0");
}

#[test]
fn golden() {
    GOLDEN.check("from_arbitrary", st::from_arbitrary::<(u16, bool, i8)>());
}
