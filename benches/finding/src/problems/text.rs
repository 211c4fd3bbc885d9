super::problems! {
    trailing_backslash: |s: String| s.len() > 1 && s.ends_with('\\');
    lone_quote: |s: String| s == "\"";
    quoted: |s: String| s.len() > 2 && s.starts_with('\'') && s.ends_with('\'');
    carriage_return_line_feed: |s: String| s.trim().contains("\r\n");
    blank_line_then_indent: |s: String| s.contains("\n\n ") || s.contains("\n \n");
    leading_space_in_lines: |s: String| s.starts_with(' ') && s.trim().contains('\n');
    only_odd_white_space: |s: String| !s.is_ascii() && s.trim().is_empty();
    byte_order_mark: |s: String| s.starts_with('\u{feff}');
    keyword: |s: String| s == "null";
    float_word: |s: String| s.parse::<f64>().is_ok_and(|x| !x.is_finite());
    negative_zero_text: |s: String| s == "-0";
    plus_sign: |s: String| s.starts_with('+') && s.parse::<u32>().is_ok();
    too_many_digits: |s: String| s.len() > 19 && s.bytes().all(|b| b.is_ascii_digit());
    huge_exponent: |s: String| s.split_once('e').is_some_and(|(a, b)| {
        a.parse::<f64>().is_ok() && b.parse::<i64>().is_ok_and(|e| e.unsigned_abs() > 400)
    });
    dotted_with_leading_zero: |s: String| {
        let parts: Vec<_> = s.split('.').collect();
        parts.len() == 3
            && parts.iter().all(|part| part.parse::<u64>().is_ok())
            && parts.iter().any(|part| part.len() > 1 && part.starts_with('0'))
    };
    percent_escape: |s: String| s.as_bytes().windows(3).any(|w| {
        w[0] == b'%' && w[1].is_ascii_hexdigit() && w[2].is_ascii_hexdigit()
    });
    sigil_then_multibyte: |s: String| s.strip_prefix('#').is_some_and(|rest| !rest.is_ascii());
    slice_inside_character: |s: String| s.len() == 6 && !s.is_char_boundary(2);
    digit_then_multibyte: |s: String| {
        s.starts_with(|c: char| c.is_ascii_digit()) && s.ends_with(|c: char| c.len_utf8() > 1)
    };
    parent_directory: |s: String| s.contains('/') && s.split('/').any(|part| part == "..");
    closing_marker: |s: String| s.contains("]]>");
    nested_brackets: |s: String| s.contains("[[[[") || s.contains("((((");
    lower_case_grows: |s: String| s.to_lowercase().len() > s.len();
    word_boundary_case: |s: String| s.is_ascii() && s.as_bytes().windows(3).any(|w| {
        w[0].is_ascii_uppercase() && w[1].is_ascii_digit() && w[2].is_ascii_lowercase()
    });
    leading_combining_mark: |s: String| s.starts_with(|c| ('\u{300}'..='\u{36f}').contains(&c));
    joined_emoji: |s: String| s.split('\u{200d}').skip(1).any(|rest| rest.starts_with(|c| c > '🌀'));
    numeric_but_no_digit: |c: char| c.is_numeric() && !c.is_ascii_digit();
    last_character: |c: char| c == char::MAX;
    same_but_for_case: |a: String, b: String| a != b && a.len() > 2 && a.eq_ignore_ascii_case(&b);
    proper_prefix: |a: String, b: String| a.len() > 3 && b.len() > a.len() && b.starts_with(&a);
    overlapping_needle: |hay: String, needle: String| {
        let at = |i| hay.get(i..).is_some_and(|rest| rest.starts_with(&needle));
        needle.len() > 2 && (0..hay.len()).filter(|&i| at(i)).count() > hay.matches(&needle).count()
    };
    shared_first_byte: |a: String, b: String| {
        a.bytes().next() == b.bytes().next() && a.chars().next() != b.chars().next()
    };
    separator_in_field: |s: String, separator: char| !separator.is_alphanumeric() && s.len() > 3 && s.contains(separator);
    wrap_at_width: |s: String, width: usize| (1..20).contains(&width) && s.contains(' ') && s.len() > width && !s.is_ascii();
    long_ascii: |s: String| s.is_ascii() && s.len() > 255;
    long_words: |a: String, b: String| a.chars().count() > 64 && b.chars().count() > 64 && a != b;
    empty_among_fields: |fields: Vec<String>| fields.len() > 2 && fields[0].len() > 1 && fields[fields.len() - 1].is_empty();
    repeated_key: |pairs: Vec<(String, i32)>| pairs.iter().enumerate().any(|(i, a)| {
        a.0.len() > 2 && pairs[..i].iter().any(|b| a.0 == b.0 && a.1 != b.1)
    });
}
