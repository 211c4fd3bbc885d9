//! Limits, remainders, bits, digits, and relations between two or three integers.

use hypo::{Strategy, assume, st};

use super::{Problem, problem};

pub fn problems() -> Vec<Problem> {
    let (i8, u8, i32) = (st::integers::<i8>, st::integers::<u8>, st::integers::<i32>);
    let (u32, i64, u64) = (st::integers::<u32>, st::integers::<i64>, st::integers::<u64>);
    let digit_sum =
        |x: &u32| x.to_string().bytes().map(|digit| u32::from(digit - b'0')).sum::<u32>();
    let is_prime = |x: u32| x > 1 && (2..=x.isqrt()).all(|d| !x.is_multiple_of(d));
    let assumed_odd = |x: &u32| {
        assume(x % 2 == 1);
        *x > 5000
    };
    vec![
        problem("limit", 100, i64(), |&x| x > 123_456_789, "123456790"),
        problem("round_limit", 50, u64(), |&x| x >= 1_000_000, "1000000"),
        problem("negative_limit", 60, i32(), |&x| x < -777, "-778"),
        problem("either_side", 80, i32(), |&x| !(-500..=900).contains(&x), "-501"),
        problem(
            "wide_limit",
            50,
            st::integers::<u128>(),
            |&x| x > 1 << 100,
            "1267650600228229401496703205377",
        ),
        problem("band", 60, i32(), |&x| (300..4000).contains(&x), "300"),
        problem("negation", 130, i8(), |x| x.checked_neg().is_none(), "-128"),
        problem("truncation", 50, i64(), |&x| i64::from(x as i16) != x, "32768"),
        problem("inexact_float", 300, u64(), |&x| x as f64 as u64 != x, "9007199254740993"),
        problem("remainder", 210, u64(), |&x| x % 7 == 3 && x > 1000, "1004"),
        problem("large_remainder", 140, u32(), |&x| x % 97 == 41, "41"),
        problem("signed_remainder", 110, i32(), |&x| x.rem_euclid(50) == 43, "-7"),
        problem("multiple", 210, st::of(1..=100_000), |&x| x % 37 == 0 && x > 500, "518"),
        problem("last_digits", 230, u32(), |&x| x % 100 >= 90, "90"),
        problem("two_bits", 300, u32(), |&x| x & 0x1040 == 0x1040, "4160"),
        problem("five_bits", 340, u64(), |&x| x.count_ones() >= 5, "31"),
        problem("nine_bits", 360, u32(), |&x| x.count_ones() == 9, "511"),
        problem("power_of_two", 140, u64(), |&x| x.is_power_of_two() && x > 100, "128"),
        problem("digit_sum", 490, u32(), move |x| digit_sum(x) >= 30, "3999"),
        problem("two_sevens", 260, u32(), |x| x.to_string().contains("77"), "77"),
        problem("prime", 150, st::of(0..100_000), move |&x| x > 20 && is_prime(x), "23"),
        problem("filter_even", 110, i32().filter(|x| x % 2 == 0), |&x| x > 1000, "1002"),
        problem("filter_multiple", 80, u32().filter(|x| x % 5 == 2), |&x| x > 777, "782"),
        problem("assume_odd", 170, u32(), assumed_odd, "5001"),
        problem("sum", 110, (0..=1000, 0..=1000), |&(a, b)| a + b > 1500, "(501, 1000)"),
        problem("exact_sum", 100, (0..=100, 0..=100), |&(a, b)| a + b == 130, "(30, 100)"),
        problem("weighted_sum", 60, (0..=1000, 0..=1000), |&(a, b)| 3 * a + b > 700, "(0, 701)"),
        problem(
            "sum_of_three",
            180,
            (u8(), u8(), u8()),
            |&(a, b, c)| u32::from(a) + u32::from(b) + u32::from(c) > 600,
            "(91, 255, 255)",
        ),
        problem(
            "add_overflow",
            80,
            (i32(), i32()),
            |&(a, b)| a.checked_add(b).is_none(),
            "(1, 2147483647)",
        ),
        problem(
            "sub_overflow",
            270,
            (i32(), i32()),
            |&(a, b)| a.checked_sub(b).is_none(),
            "(0, -2147483648)",
        ),
        problem(
            "mul_overflow",
            100,
            (u32(), u32()),
            |&(a, b)| a.checked_mul(b).is_none(),
            "(2, 2147483648)",
        ),
        problem(
            "signed_mul_overflow",
            180,
            (i32(), i32()),
            |&(a, b)| a.checked_mul(b).is_none(),
            "(-1, -2147483648)",
        ),
        problem("product", 130, (0..=1000, 0..=1000), |&(a, b)| a * b > 5000, "(6, 834)"),
        problem("exact_product", 70, (0..=60, 0..=60), |&(a, b)| a * b == 120, "(2, 60)"),
        problem("gap", 60, (i32(), i32()), |&(a, b)| a.abs_diff(b) > 100, "(0, 101)"),
        problem("ahead", 150, (u32(), u32()), |&(a, b)| a > b && b > 100, "(102, 101)"),
        problem("unordered", 20, (i32(), i32()), |&(a, b)| a > b, "(0, -1)"),
        problem(
            "opposites",
            80,
            (i64(), i64()),
            |&(a, b)| a > 50 && a.wrapping_add(b) == 0,
            "(51, -51)",
        ),
        problem("double", 150, (0..=200, 0..=200), |&(a, b)| a > 10 && b == 2 * a, "(11, 22)"),
        problem("divides", 30, (2..=1000, 2..=1000), |&(a, b)| a != b && a % b == 0, "(4, 2)"),
        problem("shared_bit", 150, (u32(), u32()), |&(a, b)| a & b & !7 != 0, "(8, 8)"),
        problem("xor", 150, (u8(), u8()), |&(a, b)| a ^ b == 0x5a, "(0, 90)"),
        problem(
            "three_equal",
            110,
            (i32(), i32(), i32()),
            |&(a, b, c)| a == b && b == c && a > 20,
            "(21, 21, 21)",
        ),
        problem(
            "ascending",
            200,
            (i32(), i32(), i32()),
            |&(a, b, c)| 100 < a && a < b && b < c,
            "(101, 102, 103)",
        ),
        problem(
            "sorted_pair",
            80,
            (i32(), i32()).filter(|(a, b)| a < b),
            |&(a, _)| a >= 70,
            "(70, 71)",
        ),
        problem(
            "triangle",
            170,
            (1..=100, 1..=100, 1..=100),
            |&(a, b, c)| a + b == c && a > 5 && b > 9,
            "(6, 10, 16)",
        ),
        problem(
            "enumeration",
            30,
            st::sampled_from(Vec::from_iter('a'..='z')),
            |&c| "kqvx".contains(c),
            "'k'",
        ),
    ]
}
