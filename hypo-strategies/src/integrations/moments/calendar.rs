//! Draws a date or a time field by field, so that the year can shrink while 29 February stays.

use hypo_core::{Data, draw};

use crate::hints;

/// Year, month, day, hour, minute, second and nanosecond.
pub type Fields = [i128; 7];

/// The simplest moment.
pub(crate) const ORIGIN: Fields = [2000, 1, 1, 0, 0, 0, 0];

const LAST_NANO: i128 = 999_999_999;

/// The least and greatest values of the field at `index`, given the earlier ones.
pub(crate) fn limits(fields: &Fields, index: usize) -> (i128, i128) {
    let [year, month, ..] = *fields;
    let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    match index {
        0 => (i128::MIN, i128::MAX),
        1 => (1, 12),
        2 if month == 2 => (1, 28 + i128::from(leap)),
        2 if matches!(month, 4 | 6 | 9 | 11) => (1, 30),
        2 => (1, 31),
        3 => (0, 23),
        4 | 5 => (0, 59),
        _ => (0, LAST_NANO),
    }
}

/// Draws a moment from `lo` to `hi`. Only the fields in `used` are drawn. The earlier fields are
/// the same in both bounds.
pub(crate) fn moment(
    data: &mut Data,
    used: std::ops::Range<usize>,
    lo: &Fields,
    hi: &Fields,
) -> Fields {
    let landmark = landmark(data, lo, hi);
    let mut fields = *lo;
    draw::group(data, "moment", |data| {
        for index in used {
            let (least, greatest) = limits(&fields, index);
            let least = if fields[..index] == lo[..index] { lo[index] } else { least };
            let greatest = if fields[..index] == hi[..index] { hi[index] } else { greatest };
            let [origin, hint] = [ORIGIN, landmark].map(|of| of[index].clamp(least, greatest));
            fields[index] = draw::integer_hinted(data, least, greatest, origin, &[hint]);
        }
    });
    fields
}

/// A moment at which date code tends to go wrong, or an everyday one.
fn landmark(data: &mut Data, lo: &Fields, hi: &Fields) -> Fields {
    let mut between =
        |lo: i128, hi: i128| lo + i128::from(hints::below(data, (hi - lo + 1) as u64));
    let recent = |year: i128| year.clamp(lo[0], hi[0]);
    let (year, month) = (between(recent(1970), recent(2037)), between(1, 12));
    let [day, hour, minute, second] =
        [between(1, 31), between(0, 23), between(0, 59), between(0, 59)];
    let leap_year = if year - year.rem_euclid(4) >= lo[0] { year & !3 } else { (year + 3) & !3 };
    let odd_year = hints::pick(data, &[-1, 0, 1, 99, 999, 1582, 1900, 1969, 2100, 9999, 10_000]);
    hints::pick(
        data,
        &[
            // A bound of the range is drawn only if every field takes its hint, which is rare, so
            // each bound is listed twice.
            *lo,
            *lo,
            *hi,
            *hi,
            [leap_year, 2, 29, 0, 0, 0, 0],
            [leap_year, 2, 29, hour, minute, second, 0],
            [leap_year, 2, 29, 23, 59, 59, LAST_NANO],
            [leap_year, 12, 31, hour, minute, 0, 0],
            [year, 12, 31, 23, 59, 59, LAST_NANO],
            [year, 1, 1, 0, 0, 0, 0],
            [year, month, 31, 12, 0, 0, 0],
            [year, month, day, hour, minute, second, 0],
            [odd_year, 2, 29, hour, 0, 0, 0],
            [1970, 1, 1, 0, 0, 0, 0],
            [2038, 1, 19, 3, 14, 8, 0],
        ],
    )
}
