use hypo::prelude::*;
use hypo::st::rust_decimal::decimals;
use rust_decimal::Decimal;

use crate::GOLDEN;
use crate::support::*;

#[test]
fn decimals_are_awkward_and_shrink() {
    let all = st::any::<Decimal>;
    assert_eq!(simplest(all()).to_string(), "0");
    assert_eq!(minimal(all(), |x| !x.fract().is_zero()).to_string(), "0.1");
    assert_eq!(minimal(all(), |&x| x > Decimal::ONE_HUNDRED).to_string(), "101");
    sometimes(all(), |&x| x == Decimal::MAX);
    sometimes(all(), |&x| x == Decimal::MIN);
    sometimes(all(), |x| x.scale() == 28);
    sometimes(all(), |x| x.scale() > x.normalize().scale());
}

#[test]
fn impossible_requests_are_refused() {
    refused(|| decimals().scale(29..), "28 is the greatest");
    refused(|| decimals().range(Decimal::ONE..Decimal::ONE), "is empty");
    refused(|| decimals().range(Decimal::MAX..).scale(1..), "is empty");
    refused(|| decimals().scale(..=1).range(Decimal::new(1, 2)..=Decimal::new(9, 2)), "is empty");
}

#[given(hi = decimals().range(lo..), x = decimals().range(lo..=hi))]
#[settings(database = None, max_examples = 1000)]
fn decimals_stay_in_any_range(lo: Decimal, hi: Decimal, x: Decimal, data: &mut Data) {
    assert!(lo <= x && x <= hi);
    if lo < hi {
        assert!(data.draw(decimals().range(lo..hi)) < hi);
    }
}

#[test]
fn golden() {
    GOLDEN.check("Decimal", (st::any::<Decimal>(), decimals().range(Decimal::ONE..).scale(2..=2)));
}
