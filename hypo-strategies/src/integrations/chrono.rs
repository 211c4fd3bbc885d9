//! Dates and times of `chrono` and `chrono-tz`. They lean to leap days, the ends of months and years,
//! the types' limits, and the gaps and folds of daylight saving. The simplest is the start of the
//! year 2000. Leap seconds are not generated.
//!
//! `NaiveDate`, `NaiveTime`, `NaiveDateTime`, `Weekday`, `Month`, `TimeDelta`, `Utc`, `FixedOffset`,
//! `Tz`, and `DateTime` in those three are [`Arbitrary`](crate::Arbitrary).

use std::ops::Range;
use std::sync::LazyLock;

use chrono::{
    DateTime, Datelike, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta,
    TimeZone, Timelike, Utc, Weekday,
};
use chrono_tz::{TZ_VARIANTS, Tz};
use hypo_core::{Data, IntoStrategy, Strategy};

use super::moments::calendar::{Fields, ORIGIN};
pub use super::moments::ranged::{Durations, Moments};
use super::moments::ranged::{Length, Moment};
use super::moments::zones::{self, Zone};
pub use super::moments::zones::{TimeZones, ZonedMoments};
use crate::arbitrary::{arbitrary, drawn};
use crate::hints::SECOND;
use crate::literal::{Literal, literal};
use crate::st;

/// Dates without a zone.
///
/// ```
/// use chrono::{Datelike, NaiveDate};
/// use hypo::prelude::*;
///
/// let start = NaiveDate::from_ymd_opt(2021, 1, 1).unwrap();
/// let dates = st::chrono::dates().range(start..);
/// let long_year = hypo::find(&Settings::default().seed(1), dates, |date| date.ordinal() == 366);
/// assert!(long_year.unwrap().leap_year());
/// ```
pub fn dates() -> Moments<NaiveDate> {
    Moments::all()
}

/// Times of day.
pub fn times() -> Moments<NaiveTime> {
    Moments::all()
}

/// Dates with times, without a zone.
pub fn datetimes() -> Moments<NaiveDateTime> {
    Moments::all()
}

/// Instants in UTC.
pub fn utc_datetimes() -> Moments<DateTime<Utc>> {
    Moments::all()
}

/// Signed durations, often of whole units. The simplest is zero.
pub fn durations() -> Durations<TimeDelta> {
    Durations::all()
}

/// The zones of `chrono-tz`, often ones with odd rules. The simplest is UTC.
pub fn time_zones() -> TimeZones<Tz> {
    static NAMES: LazyLock<Vec<String>> =
        LazyLock::new(|| zones::catalogue(TZ_VARIANTS.iter().map(|zone| zone.name().to_owned())));
    TimeZones {
        catalogue: &NAMES,
        zone: |name| name.parse().unwrap_or(TZ_VARIANTS[0]),
        name: |zone| Some(zone.name()),
    }
}

/// Instants in the zones of `zones`, such as [`time_zones`], `st::any::<FixedOffset>()` or
/// `st::just(zone)`. They stay a day inside the type's limits, so that each has a local time.
///
/// ```
/// use chrono::TimeZone;
/// use hypo::prelude::*;
///
/// let zoned = st::chrono::zoned_datetimes(st::just(chrono_tz::Europe::Paris));
/// let ambiguous = hypo::find(&Settings::default().seed(1), zoned, |time| {
///     time.timezone().from_local_datetime(&time.naive_local()).single().is_none()
/// });
/// assert_eq!(ambiguous.unwrap().to_rfc3339(), "2000-10-29T02:00:00+01:00");
/// ```
pub fn zoned_datetimes<Z: IntoStrategy<Value: TimeZone>>(
    zones: Z,
) -> ZonedMoments<Z, DateTime<Utc>> {
    ZonedMoments::new(zones)
}

fn offsets() -> impl Strategy<Value = FixedOffset> {
    let offset = |data: &mut Data| {
        FixedOffset::east_opt(zones::offset(data, 86_399)).expect("it is less than a day")
    };
    drawn(offset, |offset, out| out.integer(offset.local_minus_utc(), -86_399, 86_399))
}

arbitrary! {
    [] NaiveDate => dates();
    [] NaiveTime => times();
    [] NaiveDateTime => datetimes();
    [] Weekday => st::of(0..7_u8).map_invertible(
        |day| Self::try_from(day).expect("it is in range"),
        |day| Some(day.num_days_from_monday() as u8),
    );
    [] Month => st::of(1..=12_u8).map_invertible(
        |month| Self::try_from(month).expect("it is in range"),
        |month| Some(month.number_from_month() as u8),
    );
    [] TimeDelta => durations();
    [] Utc => st::just(Utc);
    [] FixedOffset => offsets();
    [] Tz => time_zones();
    [] DateTime<Utc> => utc_datetimes();
    [] DateTime<FixedOffset> => zoned_datetimes(offsets());
    [] DateTime<Tz> => zoned_datetimes(time_zones());
}

literal! {
    [] NaiveDate => |date, out| {
        let (year, month, day) = (date.year(), date.month(), date.day());
        out.unwrapped_call("chrono::NaiveDate::from_ymd_opt", &[&year, &month, &day])
    };
    [] NaiveTime => |time, out| {
        let (hour, minute, second) = (time.hour(), time.minute(), time.second());
        let nano = time.nanosecond();
        NaiveTime::from_hms_nano_opt(hour, minute, second, nano)?;
        out.unwrapped_call("chrono::NaiveTime::from_hms_nano_opt", &[&hour, &minute, &second, &nano])
    };
    [] NaiveDateTime => |at, out| out.call("chrono::NaiveDateTime::new", &[&at.date(), &at.time()]);
    [] Weekday => |day, out| out.text(format_args!("chrono::Weekday::{day:?}"));
    [] Month => |month, out| out.text(format_args!("chrono::Month::{month:?}"));
    [] TimeDelta => |delta, out| {
        let (seconds, nanos) = split(Length::nanos(delta));
        out.unwrapped_call("chrono::TimeDelta::new", &[&seconds, &nanos])
    };
    [] Utc => |_, out| out.text("chrono::Utc");
    [] FixedOffset => |offset, out| {
        out.unwrapped_call("chrono::FixedOffset::east_opt", &[&offset.local_minus_utc()])
    };
    [] Tz => |zone, out| out.text(format_args!("{:?}.parse::<chrono_tz::Tz>().unwrap()", zone.name()));
    [Z: TimeZone + Literal] DateTime<Z> => |at, out| {
        let (zone, utc) = (at.timezone().literal()?, at.naive_utc().literal()?);
        out.text(format_args!("chrono::TimeZone::from_utc_datetime(&{zone}, &{utc})"))
    };
}

impl Moment for NaiveDateTime {
    const USED: Range<usize> = 0..7;

    fn limits() -> [Self; 2] {
        [Self::MIN, Self::MAX]
    }

    fn fields(&self) -> Fields {
        let [month, day, hour, minute, second, nano] = [
            self.month(),
            self.day(),
            self.hour(),
            self.minute(),
            self.second(),
            self.nanosecond(),
        ]
        .map(i128::from);
        // A bound within a leap second stands for the last nanosecond before it.
        [self.year().into(), month, day, hour, minute, second, nano.min(SECOND - 1)]
    }

    fn from_fields(fields: &Fields) -> Self {
        let [_, month, day, hour, minute, second, nano] = fields.map(|field| field as u32);
        NaiveDate::from_ymd_opt(fields[0] as i32, month, day)
            .and_then(|date| date.and_hms_nano_opt(hour, minute, second, nano))
            .expect("the fields are in range")
    }
}

impl Moment for NaiveDate {
    const USED: Range<usize> = 0..3;

    fn limits() -> [Self; 2] {
        [Self::MIN, Self::MAX]
    }

    fn fields(&self) -> Fields {
        self.and_time(NaiveTime::MIN).fields()
    }

    fn from_fields(fields: &Fields) -> Self {
        NaiveDateTime::from_fields(fields).date()
    }
}

impl Moment for NaiveTime {
    const USED: Range<usize> = 3..7;

    fn limits() -> [Self; 2] {
        NaiveDateTime::limits().map(|limit| limit.time())
    }

    fn fields(&self) -> Fields {
        NaiveDate::from_fields(&ORIGIN).and_time(*self).fields()
    }

    fn from_fields(fields: &Fields) -> Self {
        NaiveDateTime::from_fields(fields).time()
    }
}

impl Moment for DateTime<Utc> {
    const USED: Range<usize> = 0..7;

    fn limits() -> [Self; 2] {
        [Self::MIN_UTC, Self::MAX_UTC]
    }

    fn fields(&self) -> Fields {
        self.naive_utc().fields()
    }

    fn from_fields(fields: &Fields) -> Self {
        NaiveDateTime::from_fields(fields).and_utc()
    }
}

impl Length for TimeDelta {
    const LIMITS: [Self; 2] = [Self::MIN, Self::MAX];

    fn nanos(&self) -> i128 {
        i128::from(self.num_seconds()) * SECOND + i128::from(self.subsec_nanos())
    }

    fn from_nanos(nanos: i128) -> Self {
        let (seconds, nanos) = split(nanos);
        Self::new(seconds, nanos).expect("it is in range")
    }
}

fn split(nanos: i128) -> (i64, u32) {
    (nanos.div_euclid(SECOND) as i64, nanos.rem_euclid(SECOND) as u32)
}

fn utc(nanos: i128) -> NaiveDateTime {
    let (seconds, nanos) = split(nanos);
    DateTime::from_timestamp(seconds, nanos).expect("it is in range").naive_utc()
}

impl<Z: TimeZone> Zone<DateTime<Utc>> for Z {
    type Zoned = DateTime<Z>;

    fn limits() -> [DateTime<Utc>; 2] {
        let day = TimeDelta::days(1);
        [DateTime::<Utc>::MIN_UTC + day, DateTime::<Utc>::MAX_UTC - day]
    }

    fn nanos(instant: &DateTime<Utc>) -> i128 {
        i128::from(instant.timestamp()) * SECOND + i128::from(instant.timestamp_subsec_nanos())
    }

    fn seconds_east(&self, instant: i128) -> i32 {
        self.offset_from_utc_datetime(&utc(instant)).fix().local_minus_utc()
    }

    fn at(self, instant: i128) -> DateTime<Z> {
        self.from_utc_datetime(&utc(instant))
    }

    fn instant(nanos: i128) -> DateTime<Utc> {
        utc(nanos).and_utc()
    }

    fn split(zoned: &DateTime<Z>) -> (Z, i128) {
        (zoned.timezone(), Self::nanos(&zoned.to_utc()))
    }
}
