//! The formats of JSON Schema and OpenAPI: regexes for strings, and bounds for numbers.

use serde_json::{Number, Value};

use super::Version;
use super::logic::Rule;
use crate::regex::{Mode, grammar};

/// The least and the greatest number of a format that names a width.
pub(super) fn width(name: &str, version: Version) -> Option<[Number; 2]> {
    let floats = |lo: f64, hi: f64| Some([Number::from_f64(lo)?, Number::from_f64(hi)?]);
    let signed = |bits: u32| Some([i64::MIN, i64::MAX].map(|end| (end >> (64 - bits)).into()));
    let unsigned = |bits: u32| Some([0, u64::MAX >> (64 - bits)].map(Number::from));
    match name {
        "int32" => signed(32),
        "int64" => signed(64),
        _ if version == Version::First => None,
        "int8" => signed(8),
        "int16" => signed(16),
        "int" => signed(64),
        "int128" => floats(i128::MIN as f64, (i128::MAX as f64).next_down()),
        "uint8" => unsigned(8),
        "uint16" => unsigned(16),
        "uint32" => unsigned(32),
        "uint64" | "uint" => unsigned(64),
        "uint128" => floats(0.0, (u128::MAX as f64).next_down()),
        "double-int" => Some([1 - (1_i64 << 53), (1 << 53) - 1].map(Number::from)),
        "float" => floats(f32::MIN.into(), f32::MAX.into()),
        _ => None,
    }
}

/// The decimal text of the integers from `lo` to `hi`, as APIs write those that JavaScript would
/// round. `None` if the ends are floats.
pub(super) fn integer_text([lo, hi]: &[Number; 2]) -> Option<Rule> {
    /// The positive numbers up to `most`: the shorter ones, then by the first digit that is lower.
    fn up_to(most: u64) -> String {
        let most = most.to_string();
        let mut ways = vec![format!("[1-9][0-9]{{0,{}}}", most.len() - 2)];
        for (at, digit) in most.bytes().map(|digit| digit - b'0').enumerate() {
            let (least, left) = (u8::from(at == 0), most.len() - at - 1);
            if digit > least {
                ways.push(format!("{}[{least}-{}][0-9]{{{left}}}", &most[..at], digit - 1));
            }
        }
        format!("{}|{most}", ways.join("|"))
    }
    let negative = match lo.as_i64()? {
        0 => String::new(),
        lo => format!("|-(?:{})", up_to(lo.unsigned_abs())),
    };
    Some(rule(&format!("0|{}{negative}", up_to(hi.as_u64()?)), None, "(?s:.*)"))
}

fn rule(exact: &str, wide: Option<&str>, loose: &str) -> Rule {
    let compile = |regex: &str| grammar(regex, Mode::Text).expect("it is a valid regex");
    Rule::Pattern { exact: compile(exact), wide: wide.map(compile), loose: compile(loose) }
}

/// A count of `{1}` takes two choices. With those, a rarer day takes as many choices as the
/// first of January, which is then the simplest.
const DATE: &str = "(?:(?:20[0-9][0-9]|19[0-9][0-9]|[1-9][0-9]{3}|0[0-9]{2}[1-9])-\
    (?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30){1}|\
    (?:0[13578]|1[02])-(?:31){1})|\
    (?:20|19|[1-9][0-9])(?:[02468][48]|[2468]0|[13579][26])-{1}(?:02){1}(?:-29){1}|\
    (?:2000){1}(?:-02){1}(?:-2){1}9{1}(?:){1})";
const TIME: &str = r"(?:0[0-9]|1[0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,9})?";
const OFFSET: &str = "(?:Z|[+-](?:0[0-9]|1[0-9]|2[0-3]):[0-5][0-9])";
const CLOCK: &str = "T(?:[0-9]{1,9}S|[0-9]{1,9}M(?:[0-9]{1,9}S)?|\
    [0-9]{1,9}H(?:[0-9]{1,9}M(?:[0-9]{1,9}S)?)?)";
const DAYS: &str = "(?:[0-9]{1,9}D|[0-9]{1,9}M(?:[0-9]{1,9}D)?|\
    [0-9]{1,9}Y(?:[0-9]{1,9}M(?:[0-9]{1,9}D)?)?)";
const OCTET: &str = "(?:[0-9]|[1-9][0-9]|1[0-9]{2}|2[0-4][0-9]|25[0-5])";
const HOST: &str = r"(?:[a-zA-Z0-9]{1,19}(?:-[a-zA-Z0-9]{1,9}){0,3}\.){1,4}[a-z]{2,13}";
const ATOM: &str = "[a-zA-Z0-9!#$%&'*+/=?^_`{|}~-]";
const PATH: &str = "(?:[a-zA-Z0-9._~!$&'()*+,;=:@-]|%[0-9A-F]{2})";
const POINTER: &str = "(?:/(?:[^/~]|~[01])*)*";
const BASE64: &str =
    "(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?";

fn ipv6(ipv4: &str) -> String {
    let group = "[0-9a-fA-F]{1,4}";
    let groups = |most: usize| format!("(?:{group}(?::{group}){{0,{}}})?", most - 1);
    let short = (1..7).map(|left| format!("{}::{}|", groups(left), groups(7 - left)));
    format!("{}{group}(?::{group}){{7}}|::ffff:{ipv4}", String::from_iter(short))
}

/// Host names of at most `len` characters: a few long labels, or many short ones.
fn any_host(len: usize) -> String {
    // Two hyphens never meet, since some validators would then decode the label as Punycode.
    let labels = |first: usize, later: usize| {
        let label = format!("[a-zA-Z0-9]{{1,{first}}}(?:-[a-zA-Z0-9]{{1,{later}}}){{0,2}}");
        format!(r"{label}(?:\.{label}){{0,{}}}", (len + 1) / (first + 2 * later + 3) - 1)
    };
    format!("(?:{}|{})", labels(30, 15), labels(12, 6))
}

/// The formats that schemars writes for `IpAddr`, and for times that have no offset. hypo 0.1
/// ignored them.
pub(super) const OF_SCHEMARS: [&str; 3] = ["ip", "partial-time", "partial-date-time"];

/// The rule for the `name` of a format, an encoding or a media type, unless any string will do.
/// A media type counts only where it is `asserted`.
pub(super) fn format(keyword: &str, name: &str, schema: &Value, asserted: bool) -> Option<Rule> {
    let ipv4 = format!(r"{OCTET}(?:\.{OCTET}){{3}}");
    let rest = format!(r"(?:\?(?:{PATH}|[/?])*)?(?:#(?:{PATH}|[/?])*)?");
    // Stored buffers hold positions among these alternatives, so new ones go at the end.
    let host = format!("(?:{HOST}|localhost|{ipv4}|[a-z]{{1,20}}(?:-[a-z0-9]{{1,9}}){{0,3}})");
    let uri = format!(
        "(?:(?:https|http|[a-z][a-z0-9]{{1,7}})://{host}(?::[1-9][0-9]{{0,3}})?\
         (?:/{PATH}*)*{rest}|(?:urn:[a-z]{{2,9}}|mailto):{PATH}+{rest})"
    );
    let any_uri = format!(
        "[a-zA-Z][a-zA-Z0-9+.-]*:(?://(?:[a-zA-Z0-9._~:-]+@)?[a-zA-Z0-9._-]+(?::[1-5]?[0-9]{{1,4}})?\
         (?:/{PATH}*)*|///{PATH}+(?:/{PATH}*)*|{PATH}+(?:/{PATH}*)*){rest}"
    );
    let local_part = format!(r"{ATOM}{{1,30}}(?:\.{ATOM}{{1,15}}){{0,2}}");
    let wide = match (keyword, name) {
        ("format", "uri" | "iri" | "url") => Some(any_uri),
        ("format", "uri-reference" | "iri-reference") => {
            Some(format!("[a-zA-Z0-9._~-]*(?:/{PATH}+)*/?{rest}|{any_uri}|//{host}(?:/{PATH}*)*"))
        }
        ("format", "hostname" | "idn-hostname") => Some(any_host(253)),
        ("format", "email" | "idn-email") => Some(format!("{local_part}@{}", any_host(191))),
        _ => None,
    };
    let any_date = format!("(?:{DATE}|0000-[0-9]{{2}}-[0-9]{{2}})");
    let any_date_time = format!("{any_date}.[0-9]{{2}}:.*");
    let (hex, anything) = ("[0-9a-fA-F]", "(?s:.*)");
    let (exact, loose) = match (keyword, name) {
        ("format", "date") => (DATE.into(), &*any_date),
        ("format", "time") => (format!("{TIME}{OFFSET}"), "[0-9]{2}:[0-9]{2}:.*"),
        ("format", "partial-time") => (TIME.into(), "[0-9]{2}:[0-9]{2}.*"),
        ("format", "date-time") => (format!("{DATE}T{TIME}{OFFSET}"), &*any_date_time),
        ("format", "partial-date-time") => (format!("{DATE}T{TIME}"), &*any_date_time),
        ("format", "duration") => {
            (format!("P(?:{DAYS}(?:{CLOCK})?|{CLOCK}|[0-9]{{1,9}}W)"), "-?P.*")
        }
        ("format", "email" | "idn-email") => {
            (format!("{local_part}@{}", HOST.replace("1,4", "1,3")), "(?s:.*@.*)")
        }
        ("format", "hostname" | "idn-hostname") => (format!("{HOST}|[a-z]{{1,63}}"), "[^ :/@]+"),
        ("format", "ipv4") => (ipv4, "[0-9.]{7,15}"),
        ("format", "ipv6") => (ipv6(&ipv4), "[0-9a-fA-F.]*:.*:.*"),
        ("format", "ip") => (format!("{ipv4}|{}", ipv6(&ipv4)), "[0-9.]{7,15}|.*:.*:.*"),
        ("format", "uuid") => {
            (format!("{hex}{{8}}(?:-{hex}{{4}}){{3}}-{hex}{{12}}"), ".*[0-9a-fA-F-]{32}.*")
        }
        ("format", "uri" | "iri" | "url") => (uri, "(?s:[a-zA-Z].*:.*)"),
        ("format", "uri-reference" | "iri-reference") => {
            (format!("[a-zA-Z0-9._~-]*(?:/{PATH}+)*/?{rest}|{uri}"), "[^ ]*")
        }
        ("format", "uri-template") => {
            (r"(?:[a-zA-Z0-9/:._~?=&-]|\{[+#./;?&]?[a-zA-Z0-9_]+\*?\})*".into(), anything)
        }
        ("format", "json-pointer") => (POINTER.into(), POINTER),
        ("format", "relative-json-pointer") => {
            (format!("(?:0|[1-9][0-9]{{0,8}})(?:{POINTER}|#)"), "(?s:[0-9].*)")
        }
        ("format", "regex") => {
            (r"\^?(?:(?:[a-zA-Z0-9 _.-]|\\[dsw.]|\[a-z\])[*+?]?)*\$?".into(), anything)
        }
        ("format", "byte") | ("contentEncoding", "base64") => (BASE64.into(), anything),
        ("contentMediaType", "application/json") if asserted => {
            let encoded = schema["contentEncoding"] == "base64";
            let texts = r#"0|[1-9][0-9]{0,8}|null|"[a-z]*"|\[\]|\{\}"#;
            (if encoded { "MA==|bnVsbA==|W10=|e30=" } else { texts }.into(), anything)
        }
        _ => return None,
    };
    Some(rule(&exact, wide.as_deref(), loose))
}
