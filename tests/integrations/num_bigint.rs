use hypo::prelude::*;
use num_bigint::{BigInt, BigUint};

use crate::GOLDEN;
use crate::support::*;

fn big(n: i32) -> BigInt {
    n.into()
}

#[test]
fn numbers_shrink_to_thresholds() {
    let all = st::any::<BigInt>;
    assert_eq!(simplest(all()), big(0));
    assert_eq!(minimal(all(), |n| n.bits() > 0), big(1));
    assert_eq!(minimal(all(), |n| *n < big(0)), big(-1));
    for limit in [big(1000), big(10).pow(30), big(2).pow(64), big(2).pow(128), big(2).pow(1000)] {
        assert_eq!(minimal(all(), |n| *n >= limit), limit);
    }
    assert_eq!(minimal(st::any::<BigUint>(), |n| n.bits() > 8), 256_u32.into());
}

#[test]
fn bounds_come_up() {
    let (lo, hi) = (-big(10).pow(50), big(7).pow(40));
    let within = || st::num_bigint::big_ints().range(lo.clone()..=hi.clone());
    sometimes(within(), |n| *n == lo);
    sometimes(within(), |n| *n == hi);
    assert_eq!(simplest(st::num_bigint::big_ints().range(..lo.clone())), &lo - 1);
    always(st::num_bigint::big_uints().range(..BigUint::from(1_u8)), |n| n.bits() == 0);
    refused(|| st::num_bigint::big_uints().range(..BigUint::from(0_u8)), "is empty");
    refused(|| st::num_bigint::big_ints().range(..big(1) << 2_000_000), "limit of");
}

#[given(hi = st::num_bigint::big_ints().range(lo.clone()..))]
#[settings(database = None, max_examples = 300)]
fn numbers_stay_in_any_range(lo: BigInt, hi: BigInt, data: &mut Data) {
    let n = data.draw(st::num_bigint::big_ints().range(lo.clone()..=hi.clone()));
    assert!(lo <= n && n <= hi);
}

#[test]
fn golden() {
    GOLDEN.check("BigInt", st::any::<(BigInt, BigUint)>());
    GOLDEN.check("big_ints.range", st::num_bigint::big_ints().range(-big(9).pow(60)..big(-5)));
}
