//! The text of values in `Pin it:` lines. `paste` checks that such text compiles.

use std::collections::{BTreeMap, HashSet};

use hypo::__private::{Place, Probe};

macro_rules! assert_prints {
    ($($value:expr => $text:expr,)*) => {$(
        assert_eq!(Probe::of(&$value).hypo_literal(Place::Pin).as_deref(), Some($text));
    )*};
}

#[test]
fn floats_keep_their_bits() {
    assert_prints! {
        [-0.0, 0.1, 5e-324, 1e300] => "[-0.0, 0.1, 5e-324, 1e300]",
        (f64::NAN, f32::NEG_INFINITY) => "(f64::NAN, f32::NEG_INFINITY)",
        -f32::NAN => "f32::from_bits(0xffc00000)",
        f64::from_bits(0x7ff0_0000_0000_0001) => "f64::from_bits(0x7ff0000000000001)",
    }
}

#[test]
fn odd_characters_are_escaped() {
    assert_prints! {
        ['\'', '\0', '\u{301}'] => r"['\'', '\0', '\u{301}']",
        String::from("\"\\\r\u{202e}é") => r#""\"\\\r\u{202e}é""#,
    }
}

#[test]
fn strings_are_bare_only_where_example_converts_them() {
    let text = String::new;
    assert_prints! {
        vec![(Some(text()), [text()])] => r#"vec![(Some(""), [""])]"#,
        Box::new(vec![text()]) => r#"Box::new(vec![String::from("")])"#,
        BTreeMap::from([(text(), (text(),))]) =>
            r#"std::collections::BTreeMap::from([(String::from(""), (String::from(""),))])"#,
    }
}

#[test]
fn hashed_collections_print_in_one_order() {
    assert_prints! {
        HashSet::from([3, 1, 4, 2]) => "std::collections::HashSet::from([1, 2, 3, 4])",
    }
}

#[test]
fn a_foreign_type_has_no_literal() {
    assert_eq!(Probe::of(&vec![std::io::empty()]).hypo_literal(Place::Pin), None);
}
