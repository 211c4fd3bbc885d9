//! Domain names, email addresses and URLs.

use std::fmt::Write;
use std::sync::LazyLock;

use hypo_core::draw::{self, CharSet, List, Size};
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, Strategy, impl_or};

use crate::st;

/// Stored buffers hold positions in this list, so add to it only at its end.
const TOP_LEVEL: &[&str] =
    &["com", "org", "net", "io", "de", "jp", "info", "museum", "international", "COM"];

const SCHEMES: [&str; 2] = ["http", "https"];

const MAX_DOMAIN: usize = 253;
const MAX_EMAIL: usize = 254;
const MAX_LOCAL_PART: usize = 64;

static LABEL: LazyLock<CharSet> = LazyLock::new(|| alphanumeric_or("-"));
static ATOM: LazyLock<CharSet> = LazyLock::new(|| alphanumeric_or("!#$%&'*+-/=?^_`{|}~"));

fn alphanumeric_or(others: &str) -> CharSet {
    let ranges = [('0', '9'), ('A', 'Z'), ('a', 'z')].into_iter();
    CharSet::from_ranges(ranges.chain(others.chars().map(|c| (c, c)))).expect("it has members")
}

/// The strategy of [`domains`], [`emails`] and [`urls`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Addresses {
    label: &'static str,
    make: fn(&mut Data) -> String,
    /// Writes the choices of an address, if it is one that `make` gives.
    split: fn(&str, &mut Choices) -> Inverted,
}

impl Strategy for Addresses {
    type Value = String;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> String {
        draw::group(data, self.label, self.make).into_boxed_str().into()
    }

    fn __invert(&self, value: &String, out: &mut Choices) -> Inverted {
        let made = out.replayed(self, |out| (self.split)(value, out))?;
        out.require(made == *value)
    }
}

impl_or!([] Addresses);

/// Valid ASCII host names under real top-level domains, in mixed case. The simplest is `0.com`.
///
/// Some of them exist, so do not connect to them.
///
/// ```
/// use hypo::prelude::*;
///
/// let nested = hypo::find(&Settings::default().seed(1), st::domains(), |name| {
///     name.split('.').count() > 2
/// });
/// assert_eq!(nested.unwrap(), "0.0.com");
/// ```
pub fn domains() -> Addresses {
    Addresses { label: "domain", make: |data| domain(data, MAX_DOMAIN), split: split_domain }
}

/// Valid email addresses without quotes or comments. The simplest is `0@0.com`.
///
/// ```
/// use hypo::prelude::*;
///
/// assert!(st::emails().samples(100).iter().all(|email| email.split('@').count() == 2));
/// ```
pub fn emails() -> Addresses {
    Addresses { label: "email", make: email, split: split_email }
}

/// Valid `http` and `https` URLs, some with a port, a query or a fragment. Characters that a URL
/// may not hold are percent-encoded. The simplest is `http://0.com/`.
///
/// ```
/// use hypo::prelude::*;
///
/// let with_query = hypo::find(&Settings::default().seed(1), st::urls(), |url| url.contains('?'));
/// assert_eq!(with_query.unwrap(), "http://0.com/?");
/// ```
pub fn urls() -> Addresses {
    Addresses { label: "url", make: url, split: split_url }
}

pub(crate) fn domain(data: &mut Data, max_len: usize) -> String {
    let mut labels = Vec::new();
    let mut list = List::begin(data, Size { min: 1, max: 4 });
    while list.more(data) {
        labels.push(label(data));
    }
    let mut name = TOP_LEVEL[draw::index(data, TOP_LEVEL.len())].to_owned();
    for label in labels.iter().rev() {
        if label.len() + 1 + name.len() <= max_len {
            name = format!("{label}.{name}");
        }
    }
    name
}

fn split_domain(name: &str, out: &mut Choices) -> Inverted {
    let (labels, top) = name.rsplit_once('.').ok_or(out.outside())?;
    out.list(Size::ANY, labels.split('.'), |label, out| out.text(label, &LABEL, Size::ANY))?;
    out.position(TOP_LEVEL.iter().position(|known| *known == top))
}

fn label(data: &mut Data) -> String {
    let label = draw::text(data, &LABEL, Size { min: 1, max: 63 });
    // Hyphens in the third and fourth places mark an encoded name, such as `xn--`.
    let misplaced =
        |at| at == 0 || at == label.len() - 1 || (at == 3 && label.as_bytes()[2] == b'-');
    label.char_indices().map(|(at, c)| if c == '-' && misplaced(at) { '0' } else { c }).collect()
}

fn email(data: &mut Data) -> String {
    let mut local = String::new();
    let mut list = List::begin(data, Size { min: 1, max: 4 });
    while list.more(data) {
        local += &draw::text(data, &ATOM, Size { min: 1, max: MAX_LOCAL_PART });
        local.push('.');
    }
    local.truncate(MAX_LOCAL_PART);
    let local = local.trim_end_matches('.');
    format!("{local}@{}", domain(data, MAX_EMAIL - local.len() - 1))
}

fn split_email(email: &str, out: &mut Choices) -> Inverted {
    let (local, domain) = email.split_once('@').ok_or(out.outside())?;
    out.list(Size::ANY, local.split('.'), |atom, out| out.text(atom, &ATOM, Size::ANY))?;
    split_domain(domain, out)
}

fn url(data: &mut Data) -> String {
    let scheme = SCHEMES[draw::index(data, 2)];
    let mut url = format!("{scheme}://{}", domain(data, MAX_DOMAIN));
    port_and_rest(data, &mut url);
    url
}

fn split_url(url: &str, out: &mut Choices) -> Inverted {
    let (scheme, rest) = url.split_once("://").ok_or(out.outside())?;
    let (host, rest) = rest.split_at(rest.find([':', '/']).unwrap_or(rest.len()));
    out.position(SCHEMES.iter().position(|known| *known == scheme))?;
    split_domain(host, out)?;
    split_port_and_rest(rest, out)
}

/// The inverse of [`port_and_rest`], for text that it gives.
pub(crate) fn split_port_and_rest(rest: &str, out: &mut Choices) -> Inverted {
    let (rest, fragment) =
        rest.split_once('#').map_or((rest, None), |(rest, last)| (rest, Some(last)));
    let (rest, query) =
        rest.split_once('?').map_or((rest, None), |(rest, last)| (rest, Some(last)));
    let (port, path) = rest.split_once('/').ok_or(out.outside())?;
    let part = |text: &str, out: &mut Choices| out.value(&encoded(""), &text.to_owned());
    out.value(
        &st::options(1..=u16::MAX),
        &port.strip_prefix(':').and_then(|port| port.parse().ok()),
    )?;
    out.list(Size::ANY, path.split('/').filter(|_| !path.is_empty()), part)?;
    out.index(query.is_some().into())?;
    if let Some(query) = query {
        out.list(Size::ANY, query.split_terminator('&'), |pair, out| {
            let (key, value) = pair.split_once('=').ok_or(out.outside())?;
            part(key, out).and_then(|()| part(value, out))
        })?;
    }
    out.index(fragment.is_some().into())?;
    fragment.map_or(Ok(()), |fragment| part(fragment, out))
}

/// Adds what follows the host of a URL.
pub(crate) fn port_and_rest(data: &mut Data, url: &mut String) {
    const IN_SEGMENT: &str = "!$&'()*+,;=:@";
    const IN_PAIR: &str = "!$'()*,;:@/?";
    const IN_FRAGMENT: &str = "!$&'()*+,;=:@/?";

    if let Some(port) = st::options(1..=u16::MAX).generate(data) {
        *url += &format!(":{port}");
    }
    let segments = st::vecs(encoded(IN_SEGMENT)).generate(data);
    *url += &format!("/{}", segments.join("/"));
    let pair = (encoded(IN_PAIR), encoded(IN_PAIR)).map(|(key, value)| format!("{key}={value}"));
    if let Some(pairs) = st::options(st::vecs(pair)).generate(data) {
        *url += &format!("?{}", pairs.join("&"));
    }
    if let Some(fragment) = st::options(encoded(IN_FRAGMENT)).generate(data) {
        *url += &format!("#{fragment}");
    }
}

/// Any text, with all but the unreserved characters and those of `kept` percent-encoded.
pub(crate) fn encoded(kept: &'static str) -> impl Strategy<Value = String> {
    let encode = move |text: String| {
        let mut encoded = String::new();
        for byte in text.bytes() {
            let c = char::from(byte);
            if c.is_ascii_alphanumeric() || "-._~".contains(c) || kept.contains(c) {
                encoded.push(c);
            } else {
                write!(encoded, "%{byte:02X}").expect("a string takes any text");
            }
        }
        encoded
    };
    st::text().map_invertible(encode, |encoded| decoded(encoded))
}

pub(crate) fn decoded(encoded: &str) -> Option<String> {
    let mut pieces = encoded.split('%');
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (code, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
