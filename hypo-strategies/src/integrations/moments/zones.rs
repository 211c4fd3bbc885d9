//! Time zones, and instants in them that are often near a change of the clocks.

use std::ops::RangeBounds;
use std::sync::LazyLock;

use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, IntoStrategy, Strategy, draw, impl_or};

use super::ranged::{Moment, Moments};
use crate::hints::{self, SECOND};

const WEEK: i128 = 7 * 86_400 * SECOND;

/// Zones with unusual rules, and a few common ones. They come before the rest of the database, so
/// that updates to it do not change their stored buffers. Do not change this list.
const NOTABLE: [&str; 16] = [
    "UTC",
    "America/New_York",
    "Europe/London",
    "Europe/Berlin",
    "Australia/Sydney",
    // Clocks that change at midnight.
    "America/Sao_Paulo",
    "America/Havana",
    // Clocks that change by half an hour, by two hours, and backward in Ramadan.
    "Australia/Lord_Howe",
    "Antarctica/Troll",
    "Africa/Casablanca",
    // Offsets that are not whole hours.
    "America/St_Johns",
    "Pacific/Chatham",
    "Asia/Kolkata",
    "Asia/Kathmandu",
    // Zones that skipped a day.
    "Pacific/Apia",
    "Pacific/Kiritimati",
];

/// The notable zones, then all of `names` in order.
pub(crate) fn catalogue(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut all: Vec<String> = NOTABLE.map(String::from).into_iter().chain(names).collect();
    all[NOTABLE.len()..].sort_unstable();
    all
}

/// A strategy of the zones of a time zone database.
#[derive(Clone, Debug)]
#[must_use]
pub struct TimeZones<Z> {
    pub(crate) catalogue: &'static LazyLock<Vec<String>>,
    pub(crate) zone: fn(&str) -> Z,
    pub(crate) name: fn(&Z) -> Option<&str>,
}

impl<Z> Strategy for TimeZones<Z> {
    type Value = Z;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Z {
        let notable = hints::below(data, NOTABLE.len() as u64).into();
        let last = self.catalogue.len() as i128 - 1;
        (self.zone)(&self.catalogue[draw::integer_hinted(data, 0, last, 0, &[notable]) as usize])
    }

    fn __invert(&self, zone: &Z, out: &mut Choices) -> Inverted {
        out.position(self.catalogue.iter().position(|name| Some(&**name) == (self.name)(zone)))
    }
}

/// An offset from UTC of at most `most` seconds, often a whole or quarter hour.
pub(crate) fn offset(data: &mut Data, most: i32) -> i32 {
    let quarters = i128::from(hints::below(data, 105)) - 48;
    let hints = [quarters * 900, quarters / 4 * 3600];
    draw::integer_hinted(data, (-most).into(), most.into(), 0, &hints) as i32
}

/// A time zone of the crate whose type for an instant is `I`. The methods take instants as
/// nanoseconds since the Unix epoch.
pub trait Zone<I> {
    /// An instant together with this zone.
    type Zoned;

    /// The first and last instants that have a local time in every zone.
    #[doc(hidden)]
    fn limits() -> [I; 2];
    #[doc(hidden)]
    fn nanos(instant: &I) -> i128;
    #[doc(hidden)]
    fn seconds_east(&self, instant: i128) -> i32;
    #[doc(hidden)]
    fn at(self, instant: i128) -> Self::Zoned;
    #[doc(hidden)]
    fn instant(nanos: i128) -> I;
    /// The inverse of `at`.
    #[doc(hidden)]
    fn split(zoned: &Self::Zoned) -> (Self, i128)
    where
        Self: Sized;
}

/// A strategy of instants in time zones, where `I` is the type of a bare instant.
#[derive(Clone, Debug)]
#[must_use]
pub struct ZonedMoments<Z, I> {
    zones: Z,
    instants: Moments<I>,
}

impl<Z: IntoStrategy<Value: Zone<I>>, I: Moment> ZonedMoments<Z, I> {
    pub(crate) fn new(zones: Z) -> Self {
        let [first, last] = Z::Value::limits();
        Self { zones, instants: Moments::all().range(first..=last) }
    }

    /// Only the instants of `range`, which must not be empty.
    #[track_caller]
    pub fn range(self, range: impl RangeBounds<I>) -> Self {
        let mut instants = self.instants.range(range);
        let [first, last] = Z::Value::limits().map(|limit| limit.fields());
        // An open end stops at the last instant that has a local time in every zone.
        instants.lo = instants.lo.max(first.min(instants.hi));
        instants.hi = instants.hi.min(last.max(instants.lo));
        Self { instants, ..self }
    }

    fn ends(&self) -> [i128; 2] {
        [&self.instants.lo, &self.instants.hi]
            .map(|fields| Z::Value::nanos(&I::from_fields(fields)))
    }

    /// The instant whose local time in `zone` has the fields of `utc`, if there is one in range.
    /// This makes dates such as 29 February come up in local time.
    fn read(&self, zone: &Z::Value, utc: i128) -> i128 {
        let ([lo, hi], local) = (self.ends(), utc - i128::from(zone.seconds_east(utc)) * SECOND);
        if (lo..=hi).contains(&local) && utc != lo && utc != hi { local } else { utc }
    }
}

impl<Z: IntoStrategy<Value: Zone<I>>, I: Moment> Strategy for ZonedMoments<Z, I> {
    type Value = <Z::Value as Zone<I>>::Zoned;

    hypo_core::built_in!();

    // An instant near a change of the clocks is stored as a distance from the next change, so that
    // it stays near one while its date and its zone shrink.
    fn generate(&self, data: &mut Data) -> Self::Value {
        draw::group(data, "zoned moment", |data| {
            let zone = self.zones.draw_from(data);
            let [lo, hi] = self.ends();
            let instant = self.read(&zone, Z::Value::nanos(&self.instants.generate(data)));
            let near_change = draw::weighted(data, 0.5);
            let reach = if near_change { 2 * 86_400 } else { 0 };
            let hints = [-86_400, -43_200, -3_600, -1_800, -1, 0, 1_800, 3_600];
            let distance = draw::integer_hinted(data, -reach, reach, 0, &hints) * SECOND;
            let change = near_change.then(|| next_change(&zone, instant, hi)).flatten();
            let near =
                change.map(|change| change + distance).filter(|near| (lo..=hi).contains(near));
            zone.at(near.unwrap_or(instant))
        })
    }

    fn __invert(&self, value: &Self::Value, out: &mut Choices) -> Inverted {
        let ((zone, instant), [lo, hi]) = (Z::Value::split(value), self.ends());
        out.value(&self.zones, &zone)?;
        out.require((lo..=hi).contains(&instant))?;
        let days = |count: i128| (instant + count * 86_400 * SECOND).clamp(lo, hi);
        let shifted =
            [0, -1, 1].map(|day| instant + i128::from(zone.seconds_east(days(day))) * SECOND);
        let mut fields = shifted.into_iter().chain([instant]).filter(|utc| (lo..=hi).contains(utc));
        // Next to a change of the clocks, some instants are given only as a distance from it.
        let (utc, distance) = match fields.find(|&utc| self.read(&zone, utc) == instant) {
            Some(utc) => (utc, None),
            None => {
                let change =
                    next_change(&zone, self.read(&zone, days(-3)), hi).ok_or(out.outside())?;
                out.require((instant - change) % SECOND == 0)?;
                (days(-3), Some((instant - change) / SECOND))
            }
        };
        out.value(&self.instants, &Z::Value::instant(utc))?;
        out.boolean(distance.is_some())?;
        out.integer(distance.unwrap_or(0), -2 * 86_400, 2 * 86_400)
    }
}

/// The first change of offset within a year after `from` and up to `last`.
fn next_change<I>(zone: &impl Zone<I>, from: i128, last: i128) -> Option<i128> {
    let offset = zone.seconds_east(from);
    let changed = |instant: i128| zone.seconds_east(instant) != offset;
    let after = (1..=53).map(|week| last.min(from + week * WEEK)).find(|&at| changed(at))?;
    let (mut before, mut after) = (from.div_euclid(SECOND), after.div_euclid(SECOND));
    while after - before > 1 {
        let middle = before.midpoint(after);
        if changed(middle * SECOND) { after = middle } else { before = middle }
    }
    Some(after * SECOND)
}

impl_or!([Z] TimeZones<Z>);
impl_or!([Z, I] ZonedMoments<Z, I>);
