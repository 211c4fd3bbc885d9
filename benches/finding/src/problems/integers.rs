super::problems! {
    min_over_minus_one: |a: i64, b: i64| a == i64::MIN && b == -1;
    three_maxima: |a: u32, b: u32, c: u32| a == u32::MAX && b == u32::MAX && c == u32::MAX;
    min_zero_and_positive: |a: i32, b: i32, c: i32| a == i32::MIN && b == 0 && c > 1;
    one_below_max: |a: u64| a == u64::MAX - 1;
    narrowing_cast: |a: i64| a == 1 << 31;
    negative_narrowing_cast: |a: i64| a == i64::from(i32::MIN) - 1;
    varint_length: |a: u64| a == 1 << 14 || a == 1 << 21 || a == 1 << 28;
    digit_count: |a: u64| a > 1 << 53 && (a + u64::from(a < u64::MAX)).ilog10() != a.ilog10();
    wide_minimum: |a: i128, b: u8| a == i128::MIN && b > 1;
    wide_carry: |a: u128, b: u128| a as u64 == u64::MAX && a >> 64 != 0 && (1..1 << 64).contains(&b);
    equal_and_large: |a: u64, b: u64| a == b && a > 1 << 20 && a.count_ones() > 3 && a.count_zeros() > 3;
    adjacent_and_large: |a: i64, b: i64| a.checked_add(1) == Some(b) && a.unsigned_abs() > 1 << 20;
    opposite: |a: i32, b: i32| a.checked_neg() == Some(b) && a.unsigned_abs() > 1000;
    sum_just_overflows: |a: u32, b: u32| a > 1000 && b > 1000 && a.wrapping_add(b) == 0;
    touching_intervals: |a: u32, b: u32, c: u32, d: u32| a < b && b == c && c < d;
    shift_by_width: |a: u64, shift: u32| a > 1 && shift == 64;
    leap_day: |year: i32, month: u8, day: u8| year % 4 == 0 && month == 2 && day == 29;
    valid_time_at_hour_end: |hour: u8, minute: u8, second: u8| hour < 24 && minute == 59 && second < 60;
    nanos_carry: |seconds: i64, nanos: u32| seconds < 0 && nanos == 1_000_000_000;
    small_grid: |width: usize, height: usize, at: usize| {
        (2..50).contains(&width) && (2..50).contains(&height) && width != height && at == width
    };
    mid_range_window: |a: u32| (5_000_000..6_000_000).contains(&a);
    residue: |a: u64, b: u64| a % 7 == 3 && b % 11 == 5 && a > 1 << 60;
    page_aligned: |address: u64, len: u16| address > 1 << 32 && address % 4096 == 0 && len == 0;
}
