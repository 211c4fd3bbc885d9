use hypo::prelude::*;
use url::{Host, Url};

use crate::GOLDEN;
use crate::support::*;

#[test]
fn urls_vary_and_shrink() {
    let urls = st::any::<Url>;
    assert_eq!(simplest(urls()).as_str(), "http://0.0.0.0/");
    assert_eq!(minimal(urls(), |url| url.scheme() == "file").as_str(), "file:///");
    sometimes(urls(), |url| matches!(url.host(), Some(Host::Ipv6(_))));
    sometimes(urls(), |url| url.as_str().contains("xn--"));
    sometimes(urls(), |url| url.password().is_some() && url.port().is_some());
}

#[test]
fn the_strings_of_st_urls_parse() {
    always(st::urls(), |text| Url::parse(text).is_ok_and(|url| url.domain().is_some()));
}

#[test]
fn golden() {
    GOLDEN.check("Url", st::vecs(st::any::<Url>().map(String::from)).size(2));
}
