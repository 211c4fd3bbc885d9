use chrono::{
    DateTime, Datelike, Days, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta,
    TimeZone, Utc, Weekday,
};
use chrono_tz::Tz;
use hypo::prelude::*;
use hypo::st::chrono::*;

use crate::GOLDEN;
use crate::support::*;

use crate::seeds_that_find;

fn tomorrow_is_not_24_hours_away(now: &DateTime<Tz>) -> bool {
    now.checked_add_days(Days::new(1)).is_some_and(|then| then - *now != TimeDelta::hours(24))
}

fn is_leap_day(date: &impl Datelike) -> bool {
    (date.month(), date.day()) == (2, 29)
}

#[test]
fn date_bugs_are_found_in_100_examples_on_eight_seeds_in_ten() {
    assert!(seeds_that_find(st::any(), tomorrow_is_not_24_hours_away) >= 40);
    assert!(seeds_that_find(dates(), is_leap_day) >= 40);
    assert!(seeds_that_find(utc_datetimes(), is_leap_day) >= 40);
    assert!(seeds_that_find(st::any::<DateTime<Tz>>(), is_leap_day) >= 40);
    assert!(seeds_that_find(dates(), |date| date.succ_opt().is_none()) >= 40);
}

#[test]
fn limits_come_up() {
    sometimes(dates(), |&d| d == NaiveDate::MIN);
    sometimes(datetimes(), |&d| d == NaiveDateTime::MAX);
    sometimes(utc_datetimes(), |&d| d == DateTime::<Utc>::MIN_UTC);
    sometimes(durations(), |&d| d == TimeDelta::MIN);
    sometimes(durations(), |&d| d == TimeDelta::MAX);
    sometimes(st::any::<FixedOffset>(), |offset| offset.local_minus_utc() == 45 * 60);
}

#[test]
fn every_zoned_time_has_a_local_time() {
    always(st::any::<DateTime<FixedOffset>>(), |time| time.naive_local() <= NaiveDateTime::MAX);
    let open = zoned_datetimes(time_zones()).range(DateTime::UNIX_EPOCH..);
    always(open, |time| time.naive_local().year() >= 1969);
}

#[test]
fn values_shrink() {
    assert_eq!(simplest(st::any::<DateTime<Tz>>()).to_string(), "2000-01-01 00:00:00 UTC");
    assert_eq!(minimal(dates(), is_leap_day).to_string(), "2000-02-29");
    assert_eq!(minimal(durations(), |d| d.num_hours() < 0), TimeDelta::hours(-1));
    let paris = zoned_datetimes(st::just(chrono_tz::Europe::Paris));
    let before_gap = minimal(paris, |time| {
        let later = time.naive_local() + TimeDelta::seconds(1);
        time.timezone().from_local_datetime(&later).earliest().is_none()
    });
    assert_eq!(before_gap.to_string(), "2000-03-26 01:59:59 CET");
}

#[given(end = datetimes().range(start..), time = datetimes().range(start..=end))]
#[settings(database = None, max_examples = 500)]
fn times_stay_in_any_range(start: NaiveDateTime, end: NaiveDateTime, time: NaiveDateTime) {
    assert!((start..=end).contains(&time));
}

#[test]
fn empty_ranges_are_refused() {
    refused(|| dates().range(NaiveDate::MAX..NaiveDate::MAX), "is empty");
    refused(|| times().range(..NaiveTime::MIN), "is empty");
    refused(|| durations().range(..TimeDelta::MIN), "is empty");
}

#[test]
fn golden() {
    GOLDEN.check("chrono naive", st::any::<(NaiveDate, NaiveTime, NaiveDateTime)>());
    GOLDEN.check("chrono names", st::any::<(Weekday, Month)>());
    GOLDEN.check("chrono TimeDelta", st::any::<TimeDelta>().map(|delta| delta.to_string()));
    GOLDEN.check("chrono instants", st::any::<(DateTime<Utc>, DateTime<FixedOffset>)>());
    let year = |year| Utc.with_ymd_and_hms(year, 1, 1, 0, 0, 0).unwrap();
    let past =
        zoned_datetimes(st::just(chrono_tz::America::Sao_Paulo)).range(year(1990)..year(2015));
    GOLDEN.check("chrono zoned", st::vecs(past.map(|time| time.to_rfc3339())).size(3));
    GOLDEN.check("chrono zones", time_zones().map(|zone| zone.name()));
}
