//! Times, network addresses, and the types of `std::io`.

use std::io::{Error, ErrorKind, SeekFrom};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{Verbatim, literal};
use crate::arbitrary::io::{KINDS, kind_and_message};

literal! {
    [] Duration => |span, out| {
        out.call("std::time::Duration::new", &[&span.as_secs(), &span.subsec_nanos()])
    };
    [] SystemTime => |time, out| {
        let (sign, span) = match time.duration_since(UNIX_EPOCH) {
            Ok(after) => (" + ", after),
            Err(before) => (" - ", before.duration()),
        };
        out.operation(Some(&Verbatim("std::time::UNIX_EPOCH")), sign, Some(&span))
    };

    [] Ipv4Addr => |address, out| {
        let [a, b, c, d] = address.octets();
        out.call("std::net::Ipv4Addr::new", &[&a, &b, &c, &d])
    };
    [] Ipv6Addr => |address, out| {
        let segments = address.segments().map(|segment| format!("{segment:#x}"));
        out.call("std::net::Ipv6Addr::new", &[&Verbatim(segments.join(", "))])
    };
    [] IpAddr => |address, out| match address {
        IpAddr::V4(address) => out.call("std::net::IpAddr::V4", &[address]),
        IpAddr::V6(address) => out.call("std::net::IpAddr::V6", &[address]),
    };
    [] SocketAddrV4 => |socket, out| {
        out.call("std::net::SocketAddrV4::new", &[socket.ip(), &socket.port()])
    };
    [] SocketAddrV6 => |socket, out| {
        let (port, flow, scope) = (socket.port(), socket.flowinfo(), socket.scope_id());
        out.call("std::net::SocketAddrV6::new", &[socket.ip(), &port, &flow, &scope])
    };
    [] SocketAddr => |socket, out| match socket {
        SocketAddr::V4(socket) => out.call("std::net::SocketAddr::V4", &[socket]),
        SocketAddr::V6(socket) => out.call("std::net::SocketAddr::V6", &[socket]),
    };

    // A kind that is not stable cannot be named.
    [] ErrorKind => |kind, out| {
        KINDS.contains(kind).then(|| out.text(format_args!("std::io::ErrorKind::{kind:?}")))?
    };
    [] Error => |error, out| match kind_and_message(error)? {
        (kind, None) => out.call("std::io::Error::from", &[&kind]),
        (kind, Some(text)) => out.call("std::io::Error::new", &[&kind, &Verbatim(format!("{text:?}"))]),
    };
    [] SeekFrom => |position, out| match position {
        SeekFrom::Start(offset) => out.call("std::io::SeekFrom::Start", &[offset]),
        SeekFrom::Current(offset) => out.call("std::io::SeekFrom::Current", &[offset]),
        SeekFrom::End(offset) => out.call("std::io::SeekFrom::End", &[offset]),
    };
}
