//! Dates and times of the `time` crate. They lean to leap days, the ends of months and years, and
//! the types' limits. The simplest is the start of the year 2000.
//!
//! `Date`, `Time`, `PrimitiveDateTime`, `UtcDateTime`, `OffsetDateTime`, `UtcOffset`, `Duration`,
//! `Weekday` and `Month` are [`Arbitrary`](crate::Arbitrary).

use std::ops::Range;

use hypo_core::{IntoStrategy, Strategy};
use time::{
    Date, Duration, Month, OffsetDateTime, PrimitiveDateTime, Time, UtcDateTime, UtcOffset, Weekday,
};

use super::moments::calendar::{Fields, ORIGIN};
pub use super::moments::ranged::{Durations, Moments};
use super::moments::ranged::{Length, Moment};
pub use super::moments::zones::ZonedMoments;
use super::moments::zones::{self, Zone};
use crate::arbitrary::{arbitrary, drawn};
use crate::hints::SECOND;
use crate::literal::{Literal, literal};
use crate::st;

/// The largest offset, 25:59:59.
const MOST_SECONDS: i32 = 93_599;

/// Dates without an offset.
///
/// ```
/// use hypo::prelude::*;
///
/// let start = time::Date::from_ordinal_date(2021, 1).unwrap();
/// let dates = st::time::dates().range(start..);
/// let long_year = hypo::find(&Settings::default().seed(1), dates, |date| date.ordinal() == 366);
/// assert!(time::util::is_leap_year(long_year.unwrap().year()));
/// ```
pub fn dates() -> Moments<Date> {
    Moments::all()
}

/// Times of day.
pub fn times() -> Moments<Time> {
    Moments::all()
}

/// Dates with times, without an offset.
pub fn datetimes() -> Moments<PrimitiveDateTime> {
    Moments::all()
}

/// Instants in UTC.
pub fn utc_datetimes() -> Moments<UtcDateTime> {
    Moments::all()
}

/// Instants at the offsets of `offsets`, such as `st::any()` or `st::just(UtcOffset::UTC)`. They
/// stay two days inside the type's limits, so that each has a local time at every offset.
pub fn offset_datetimes<Z: IntoStrategy<Value = UtcOffset>>(
    offsets: Z,
) -> ZonedMoments<Z, UtcDateTime> {
    ZonedMoments::new(offsets)
}

/// Signed durations, often of whole units. The simplest is zero.
pub fn durations() -> Durations<Duration> {
    Durations::all()
}

arbitrary! {
    [] Date => dates();
    [] Time => times();
    [] PrimitiveDateTime => datetimes();
    [] UtcDateTime => utc_datetimes();
    [] OffsetDateTime => offset_datetimes(st::any::<UtcOffset>());
    [] UtcOffset => drawn(
        |data| Self::from_whole_seconds(zones::offset(data, MOST_SECONDS)).expect("it is in range"),
        |offset, out| out.integer(offset.whole_seconds(), -MOST_SECONDS, MOST_SECONDS),
    );
    [] Duration => durations();
    [] Weekday => st::of(0..7)
        .map_invertible(|days| Self::Monday.nth_next(days), |day| Some(day.number_days_from_monday()));
    [] Month => st::of(0..12)
        .map_invertible(|months| Self::January.nth_next(months), |&month| Some(u8::from(month) - 1));
}

literal! {
    [] Date => |date, out| {
        let (year, month, day) = date.to_calendar_date();
        out.unwrapped_call("time::Date::from_calendar_date", &[&year, &month, &day])
    };
    [] Time => |time, out| {
        let (hour, minute, second, nano) = time.as_hms_nano();
        out.unwrapped_call("time::Time::from_hms_nano", &[&hour, &minute, &second, &nano])
    };
    [] PrimitiveDateTime => |at, out| {
        out.call("time::PrimitiveDateTime::new", &[&at.date(), &at.time()])
    };
    [] UtcDateTime => |at, out| out.call("time::UtcDateTime::new", &[&at.date(), &at.time()]);
    [] OffsetDateTime => |at, out| {
        let parts: [&dyn Literal; 3] = [&at.date(), &at.time(), &at.offset()];
        out.call("time::OffsetDateTime::new_in_offset", &parts)
    };
    [] UtcOffset => |offset, out| match offset.whole_seconds() {
        0 => out.text("time::UtcOffset::UTC"),
        seconds => out.unwrapped_call("time::UtcOffset::from_whole_seconds", &[&seconds]),
    };
    [] Duration => |length, out| {
        out.call("time::Duration::new", &[&length.whole_seconds(), &length.subsec_nanoseconds()])
    };
    [] Weekday => |day, out| out.text(format_args!("time::Weekday::{day:?}"));
    [] Month => |month, out| out.text(format_args!("time::Month::{month:?}"));
}

impl Moment for PrimitiveDateTime {
    const USED: Range<usize> = 0..7;

    fn limits() -> [Self; 2] {
        [Self::MIN, Self::MAX]
    }

    fn fields(&self) -> Fields {
        let [month, day, hour, minute, second] =
            [self.month().into(), self.day(), self.hour(), self.minute(), self.second()]
                .map(i128::from);
        [self.year().into(), month, day, hour, minute, second, self.nanosecond().into()]
    }

    fn from_fields(fields: &Fields) -> Self {
        let [_, month, day, hour, minute, second, _] = fields.map(|field| field as u8);
        Month::try_from(month)
            .and_then(|month| Date::from_calendar_date(fields[0] as i32, month, day))
            .and_then(|date| date.with_hms_nano(hour, minute, second, fields[6] as u32))
            .expect("the fields are in range")
    }
}

impl Moment for Date {
    const USED: Range<usize> = 0..3;

    fn limits() -> [Self; 2] {
        [Self::MIN, Self::MAX]
    }

    fn fields(&self) -> Fields {
        self.midnight().fields()
    }

    fn from_fields(fields: &Fields) -> Self {
        PrimitiveDateTime::from_fields(fields).date()
    }
}

impl Moment for Time {
    const USED: Range<usize> = 3..7;

    fn limits() -> [Self; 2] {
        PrimitiveDateTime::limits().map(PrimitiveDateTime::time)
    }

    fn fields(&self) -> Fields {
        Date::from_fields(&ORIGIN).with_time(*self).fields()
    }

    fn from_fields(fields: &Fields) -> Self {
        PrimitiveDateTime::from_fields(fields).time()
    }
}

impl Moment for UtcDateTime {
    const USED: Range<usize> = 0..7;

    fn limits() -> [Self; 2] {
        [Self::MIN, Self::MAX]
    }

    fn fields(&self) -> Fields {
        self.date().with_time(self.time()).fields()
    }

    fn from_fields(fields: &Fields) -> Self {
        PrimitiveDateTime::from_fields(fields).as_utc()
    }
}

impl Length for Duration {
    const LIMITS: [Self; 2] = [Self::MIN, Self::MAX];

    fn nanos(&self) -> i128 {
        self.whole_nanoseconds()
    }

    fn from_nanos(nanos: i128) -> Self {
        Self::new((nanos / SECOND) as i64, (nanos % SECOND) as i32)
    }
}

impl Zone<UtcDateTime> for UtcOffset {
    type Zoned = OffsetDateTime;

    fn limits() -> [UtcDateTime; 2] {
        let margin = Duration::days(2);
        [UtcDateTime::MIN + margin, UtcDateTime::MAX - margin]
    }

    fn nanos(instant: &UtcDateTime) -> i128 {
        instant.unix_timestamp_nanos()
    }

    fn seconds_east(&self, _: i128) -> i32 {
        self.whole_seconds()
    }

    fn at(self, instant: i128) -> OffsetDateTime {
        // Older releases' `to_offset` panics on an offset of more than a day.
        let local = Self::instant(instant + i128::from(self.whole_seconds()) * SECOND);
        OffsetDateTime::new_in_offset(local.date(), local.time(), self)
    }

    fn instant(nanos: i128) -> UtcDateTime {
        UtcDateTime::from_unix_timestamp_nanos(nanos).expect("it is in range")
    }

    fn split(zoned: &OffsetDateTime) -> (Self, i128) {
        (zoned.offset(), zoned.unix_timestamp_nanos())
    }
}
