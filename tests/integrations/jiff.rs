use hypo::prelude::*;
use hypo::st::jiff::*;
use jiff::civil::{Date, DateTime, Time, Weekday, date, time};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};

use crate::GOLDEN;
use crate::support::*;

use crate::seeds_that_find;

fn tomorrow_is_not_24_hours_away(now: &ZonedDateTime) -> bool {
    now.tomorrow().is_ok_and(|then| now.duration_until(&then) != SignedDuration::from_hours(24))
}

#[test]
fn date_bugs_are_found_in_100_examples_on_eight_seeds_in_ten() {
    let zoned = st::any::<ZonedDateTime>;
    assert!(seeds_that_find(zoned(), tomorrow_is_not_24_hours_away) >= 40);
    assert!(seeds_that_find(dates(), |d| (d.month(), d.day()) == (2, 29)) >= 40);
    assert!(seeds_that_find(datetimes(), |d| (d.month(), d.day()) == (2, 29)) >= 40);
    assert!(seeds_that_find(zoned(), |d| (d.month(), d.day()) == (2, 29)) >= 40);
    assert!(seeds_that_find(dates(), |d| d.day_of_year() == 366) >= 40);
    assert!(seeds_that_find(dates(), |d| d.tomorrow().is_err()) >= 40);
}

#[test]
fn limits_come_up() {
    sometimes(dates(), |&d| d == Date::MIN);
    sometimes(times(), |&t| t == Time::MAX);
    sometimes(datetimes(), |&d| d == DateTime::MAX);
    sometimes(timestamps(), |&t| t == Timestamp::MIN);
    sometimes(timestamps(), |&t| t == Timestamp::UNIX_EPOCH);
    sometimes(st::any::<ZonedDateTime>(), |z| z.timestamp() == Timestamp::MAX);
    sometimes(durations(), |&d| d == SignedDuration::MIN);
    sometimes(st::any::<Offset>(), |&o| o == Offset::MAX);
    always(st::any::<Span>(), |span| span.to_string().parse::<Span>().is_ok());
    sometimes(st::any::<Span>(), |span| span.get_years() == -19_998);
}

#[test]
fn values_shrink() {
    assert_eq!(simplest(st::any::<ZonedDateTime>()).to_string(), "2000-01-01T00:00:00+00:00[UTC]");
    assert_eq!(minimal(dates(), |d| (d.month(), d.day()) == (2, 29)), date(2000, 2, 29));
    assert_eq!(minimal(times(), |t| t.hour() > 12), time(13, 0, 0, 0));
    assert_eq!(minimal(st::any::<Span>(), |span| span.get_months() < 0).to_string(), "-P1M");
    let paris = st::just(TimeZone::get("Europe/Paris").unwrap());
    let fold = minimal(zoned_datetimes(paris), |now| {
        let offset = now.time_zone().to_ambiguous_timestamp(now.datetime()).offset();
        matches!(offset, AmbiguousOffset::Fold { .. })
    });
    assert_eq!(fold.date(), date(2000, 10, 29));
}

#[test]
fn empty_ranges_are_refused() {
    refused(|| dates().range(..Date::MIN), "is empty");
    refused(|| times().range(..Time::MIN), "is empty");
    refused(|| durations().range(SignedDuration::ZERO..SignedDuration::ZERO), "is empty");
    refused(|| zoned_datetimes(time_zones()).range(..Timestamp::MIN), "is empty");
}

#[given(end = timestamps().range(start..), zoned = zoned_datetimes(time_zones()).range(start..=end))]
#[settings(database = None, max_examples = 500)]
fn instants_stay_in_any_range(start: Timestamp, end: Timestamp, zoned: ZonedDateTime) {
    assert!((start..=end).contains(&zoned.timestamp()));
}

#[given]
#[settings(database = None, max_examples = 500)]
fn an_excluded_end_leaves_the_day_before(day: Date, data: &mut Data) {
    if let Ok(next) = day.tomorrow() {
        assert_eq!(data.draw(dates().range(day..next)), day);
    }
}

#[test]
fn golden() {
    GOLDEN.check("jiff civil", st::any::<(Date, Time, DateTime, Weekday)>());
    let lengths = st::any::<(SignedDuration, Span, Offset)>();
    GOLDEN.check("jiff lengths", lengths.map(|(d, s, o)| format!("{d} {s} {o}")));
    GOLDEN.check("jiff Timestamp", st::any::<Timestamp>());
    let past =
        "1990-01-01T00:00Z".parse::<Timestamp>().unwrap()..="2020-01-01T00:00Z".parse().unwrap();
    let zone = st::just(TimeZone::get("Australia/Lord_Howe").unwrap());
    GOLDEN.check("jiff zoned", st::vecs(zoned_datetimes(zone).range(past)).size(3));
    GOLDEN.check("jiff zones", time_zones().map(|zone| zone.iana_name().map(String::from)));
}
