use std::cmp::Ordering;
use std::collections::HashMap;
use std::ffi::CString;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::NonZero;
use std::ops::{Bound, Range};
use std::path::{Component, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use hypo::prelude::*;
use hypo::st::any;

use crate::support::*;

#[test]
fn simplest_values() {
    assert_eq!(simplest(any::<Bound<u8>>()), Bound::Unbounded);
    assert_eq!(simplest(any::<Range<u8>>()), 0..0);
    assert_eq!(simplest(any::<Ordering>()), Ordering::Less);
    assert_eq!(simplest(any::<Result<u8, u8>>()), Ok(0));
    assert_eq!(simplest(any::<Duration>()), Duration::ZERO);
    assert_eq!(simplest(any::<SystemTime>()), UNIX_EPOCH);
    assert_eq!(simplest(any::<SocketAddr>()).to_string(), "0.0.0.0:0");
    assert_eq!(simplest(any::<PathBuf>()), PathBuf::new());
    assert_eq!(simplest(any::<CString>()), CString::default());
    assert!(simplest(any::<HashMap<u8, u8, BuildHasherDefault<DefaultHasher>>>()).is_empty());
    type Twelve = (u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, (char,));
    assert_eq!(simplest(any::<Twelve>()), (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ('0',)));
}

#[test]
fn non_zero_numbers() {
    assert_eq!(simplest(any::<NonZero<i32>>()).get(), 1);
    assert_eq!(minimal(any::<NonZero<i32>>(), |n| n.get() != 1).get(), -1);
    assert_eq!(minimal(any::<NonZero<u128>>(), |n| n.get() != 1).get(), 2);
    sometimes(any::<NonZero<i64>>(), |&n| n == NonZero::<i64>::MIN);
    sometimes(any::<NonZero<u128>>(), |&n| n == NonZero::<u128>::MAX);
}

#[test]
fn times_reach_their_limits_and_shrink_to_thresholds() {
    let limit = Duration::from_millis(1500);
    assert_eq!(minimal(any::<Duration>(), |&d| d >= limit), limit);
    sometimes(any::<Duration>(), |&d| d == Duration::MAX);
    sometimes(any::<Duration>(), |d| d.as_secs() > 1 && d.subsec_nanos() == 0);
    let early = minimal(any::<SystemTime>(), |&time| time <= UNIX_EPOCH - limit);
    assert_eq!(early, UNIX_EPOCH - limit);
}

#[test]
fn addresses_fall_in_special_blocks() {
    sometimes(any(), Ipv4Addr::is_private);
    sometimes(any(), Ipv4Addr::is_loopback);
    sometimes(any(), Ipv4Addr::is_broadcast);
    sometimes(any(), Ipv6Addr::is_loopback);
    sometimes(any(), Ipv6Addr::is_unicast_link_local);
    sometimes(any::<Ipv6Addr>(), |ip| ip.to_ipv4_mapped().is_some());
    assert_eq!(minimal(any(), IpAddr::is_ipv6), Ipv6Addr::UNSPECIFIED);
    always(any::<SocketAddr>(), |address| address.to_string().parse() == Ok(*address));
}

#[test]
fn paths_have_structure() {
    assert_eq!(minimal(any::<PathBuf>(), |path| path.has_root()), PathBuf::from("/"));
    assert_eq!(minimal(any::<PathBuf>(), |path| path != &PathBuf::new()).as_os_str(), "0");
    sometimes(any::<PathBuf>(), |path| path.components().any(|part| part == Component::ParentDir));
    sometimes(any::<PathBuf>(), |path| path.extension().is_some());
    sometimes(any::<PathBuf>(), |path| path.to_str().is_none());
}

#[test]
fn any_builds_the_strategy_once() {
    static BUILT: AtomicUsize = AtomicUsize::new(0);
    struct Counted;
    impl Arbitrary for Counted {
        fn strategy() -> impl Strategy<Value = Self> {
            BUILT.fetch_add(1, Relaxed);
            st::integers::<u64>().map(|_| Self)
        }
    }
    assert_eq!(any::<Vec<Counted>>().samples(50).len(), 50);
    assert_eq!(BUILT.load(Relaxed), 1);
}

#[test]
fn the_types_of_io() {
    use std::io::{Error, ErrorKind, SeekFrom};
    sometimes(any::<ErrorKind>(), |&kind| kind == ErrorKind::Interrupted);
    assert_eq!(minimal(any(), |to| matches!(to, SeekFrom::End(..0))), SeekFrom::End(-1));
    let is_late = |error: &Error| error.kind() == ErrorKind::TimedOut;
    let late = Error::new(ErrorKind::TimedOut, "after 30 s");
    let simplest = hypo::shrink(&seeded(0), any(), late, is_late).unwrap();
    assert_eq!(format!("{simplest:?}"), "Kind(TimedOut)");
}

#[test]
fn an_invertible_map_starts_from_a_value() {
    let even = || st::of(0..999).map_invertible(|n| n * 2, |n| (n % 2 == 0).then_some(n / 2));
    always(even(), |n| n % 2 == 0);
    assert_eq!(hypo::shrink(&seeded(0), even(), 1000, |&n| n > 100), Ok(102));
    for outside in [1001, 5000] {
        let error = hypo::shrink(&seeded(0), even(), outside, |_| true).unwrap_err().to_string();
        assert!(error.contains("cannot give this value"), "{error}");
    }
}
