use hypo::prelude::*;

use crate::support::*;

#[test]
fn characters_are_ordered_from_zero() {
    assert_eq!(simplest(st::chars()), '0');
    assert_eq!(minimal(st::chars(), |c| c.is_alphabetic()), 'A');
    assert_eq!(minimal(st::chars(), |&c| !('0'..='\x7f').contains(&c)), '\0');
    assert_eq!(simplest(st::chars().range(..'0')), '\0');
}

#[test]
fn extreme_character_ranges() {
    for c in ['\0', '\u{d7ff}', '\u{e000}', char::MAX] {
        always(st::chars().range(c..=c), |&drawn| drawn == c);
        sometimes(st::chars().range('\u{d7ff}'.min(c)..='\u{e000}'.max(c)), |&drawn| drawn == c);
    }
    always('\u{d7ff}'..'\u{e000}', |&c| c == '\u{d7ff}');
    refused(|| st::chars().range('a'..'a'), "'a'..'a' is empty");
}

#[test]
fn text_is_awkward() {
    assert_eq!(simplest(st::text()), "");
    sometimes(st::text(), |s| s.contains(char::is_control));
    sometimes(st::text(), |s| s.contains(|c| c > '\u{ffff}'));
    assert_eq!(minimal(st::text(), |s| s.len() != s.chars().count()), "\u{80}");
}

#[test]
fn size_counts_characters() {
    always(st::text().size(3), |s| s.chars().count() == 3);
    always(st::text().size(..1), String::is_empty);
    always(st::binary().size(2..5), |bytes| (2..5).contains(&bytes.len()));
    assert_eq!(simplest(st::text().size(2..)), "00");
    refused(|| st::text().size(3..3), "3..3 is empty");
}

#[test]
fn every_kind_of_alphabet() {
    let lower = |s: &String| s.chars().all(|c| c.is_ascii_lowercase());
    let owned = String::from("cba");
    always(st::text().alphabet("cba"), lower);
    always(st::text().alphabet(&owned), lower);
    always(st::text().alphabet('a'..='z'), lower);
    always(st::text().alphabet(st::chars().range('a'..'d')), lower);
    always(st::text().alphabet(st::sampled_from(['x', 'y']).boxed()), lower);
    assert_eq!(simplest(st::text().size(2).alphabet("é!ba")), "aa");
    assert_eq!(simplest(st::text().alphabet("é").size(2)), "éé");
    refused(|| st::text().alphabet(""), "alphabet is empty");
    refused(|| st::text().alphabet('a'..'a'), "is empty");
}

fn is_domain(name: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            && label.trim_matches('-') == label
            && label.get(2..4) != Some("--")
    };
    name.len() <= 253 && name.contains('.') && name.split('.').all(is_label)
}

#[test]
fn domains_are_valid() {
    assert_eq!(simplest(st::domains()), "0.com");
    assert_eq!(hypo::find(&seeded(0).max_examples(3000), st::domains(), |d| !is_domain(d)), None);
    sometimes(st::domains(), |name| name.contains('-'));
    sometimes(st::domains(), |name| name.len() > 63);
}

#[test]
fn emails_are_valid() {
    assert_eq!(simplest(st::emails()), "0@0.com");
    always(st::emails(), |email| {
        let (local, domain) = email.split_once('@').unwrap();
        let dotted = !local.split('.').any(str::is_empty);
        email.len() <= 254 && local.len() <= 64 && dotted && is_domain(domain)
    });
    assert_eq!(minimal(st::emails(), |email| email.contains('+')), "+@0.com");
}

#[test]
fn urls_are_valid() {
    assert_eq!(simplest(st::urls()), "http://0.com/");
    always(st::urls(), |url| {
        let (scheme, rest) = url.split_once("://").unwrap();
        let escapes_are_whole = |rest: &str| u8::from_str_radix(&rest[..2], 16).is_ok();
        matches!(scheme, "http" | "https")
            && is_domain(rest.split([':', '/']).next().unwrap())
            && url.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"<>\\^`{|}[]".contains(&byte))
            && url.split('%').skip(1).all(escapes_are_whole)
            && url.matches('#').count() <= 1
    });
    assert_eq!(minimal(st::urls(), |url| url.contains("com:")), "http://0.com:1/");
}
