//! Parsed URLs. `Url` is [`Arbitrary`](crate::Arbitrary).

use std::net::{Ipv4Addr, Ipv6Addr};

use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, Strategy, draw, impl_or};
use url::Url;

use crate::arbitrary::arbitrary;
use crate::internet::{decoded, encoded, port_and_rest, split_port_and_rest};
use crate::literal::literal;
use crate::st;

const SCHEMES: [&str; 6] = ["http", "https", "ws", "wss", "ftp", "git+ssh"];
const HOSTLESS: [&str; 4] = ["mailto:", "data:", "urn:", "file:///"];

/// The strategy of [`urls`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Urls(());

/// URLs of several schemes, with credentials, IP addresses and international names, and now and
/// then with no host. The simplest is `http://0.0.0.0/`. Some exist, so do not fetch them.
///
/// ```
/// use hypo::prelude::*;
///
/// let settings = Settings::default().seed(1);
/// let hostless = hypo::find(&settings, st::url::urls(), |url| url.cannot_be_a_base());
/// assert_eq!(hostless.unwrap().as_str(), "mailto:");
/// ```
pub fn urls() -> Urls {
    Urls(())
}

impl Strategy for Urls {
    type Value = Url;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Url {
        let starts = st::sampled_from(HOSTLESS);
        let hostless = (starts, encoded("@,;:/=")).map(|(start, rest)| format!("{start}{rest}"));
        // A URL with no host is drawn after a usual one, and replaces it. As a plain alternative it
        // would take fewer choices, and every URL would shrink to it.
        let instead = st::one_of![7 => st::none(), 1 => hostless.map(Some)];
        (st::from_fn(with_host), instead)
            .filter_map(|(usual, instead)| Url::parse(&instead.unwrap_or(usual)).ok())
            .generate(data)
    }

    fn __invert(&self, url: &Url, out: &mut Choices) -> Inverted {
        let start = HOSTLESS.iter().position(|start| url.as_str().starts_with(start));
        let made = out.replayed(self, |out| match start {
            None => split_with_host(url, out).and_then(|()| out.index(0)),
            Some(start) => {
                split_with_host(&Url::parse("http://0.0.0.0/").expect("it is a URL"), out)?;
                out.index(1)?;
                out.index(start)?;
                out.value(&encoded(""), &url.as_str()[HOSTLESS[start].len()..].to_owned())
            }
        })?;
        out.require(made == *url)
    }
}

fn with_host(data: &mut Data) -> String {
    let scheme = SCHEMES[draw::index(data, SCHEMES.len())];
    let credentials = (encoded(""), encoded("")).map(|(user, pass)| format!("{user}:{pass}@"));
    let credentials = st::one_of![3 => st::just(String::new()), 1 => credentials].generate(data);
    let mut url = format!("{scheme}://{credentials}{}", hosts().generate(data));
    port_and_rest(data, &mut url);
    url
}

fn split_with_host(url: &Url, out: &mut Choices) -> Inverted {
    out.position(SCHEMES.iter().position(|scheme| *scheme == url.scheme()))?;
    let credentials = [url.username(), url.password().unwrap_or_default()].map(str::to_owned);
    let has_credentials = credentials != ["", ""];
    out.index(has_credentials.into())?;
    if has_credentials {
        credentials.iter().try_for_each(|text| out.value(&encoded(""), text))?;
    }
    // An international name is in Punycode or percent-encoded, as its scheme decides.
    let host = url.host_str().ok_or(out.outside())?;
    let host = if host.starts_with("xn--") {
        Some(url::quirks::domain_to_unicode(host))
    } else {
        decoded(host)
    };
    out.value(&hosts(), &host.ok_or(out.outside())?)?;
    split_port_and_rest(&url[url::Position::AfterHost..], out)
}

fn hosts() -> impl Strategy<Value = String> {
    let international = st::text().alphabet("aßéя例").size(1..=12);
    st::one_of![
        4 => st::domains(),
        1 => st::any::<Ipv4Addr>().map_invertible(|ip| ip.to_string(), |host| host.parse().ok()),
        1 => st::any::<Ipv6Addr>()
            .map_invertible(|ip| format!("[{ip}]"), |host| host.trim_matches(['[', ']']).parse().ok()),
        1 => international
            .map_invertible(|label| label + ".com", |host| Some(host.strip_suffix(".com")?.to_owned())),
    ]
}

impl_or!([] Urls);

arbitrary! {
    [] Url => urls();
}

literal! {
    [] Url => |url, out| {
        // Its setters can leave a `Url` that its text does not parse back to.
        Url::parse(url.as_str()).ok().filter(|parsed| parsed == url)?;
        out.unwrapped_call("url::Url::parse", &[&url.as_str()])
    };
}
