//! IP and socket addresses, often in a block that has a meaning of its own.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};

use hypo_core::{Data, Strategy, draw};

use super::{Convert, any, arbitrary, drawn};
use crate::hints;

arbitrary! {
    [] Ipv4Addr => drawn(ipv4, |ip, out| out.integer(ip.to_bits(), 0, u32::MAX));
    [] Ipv6Addr => drawn(ipv6, |ip, out| out.integer(ip.to_bits(), 0, u128::MAX));
    [] IpAddr =>
        any().wrapped(Self::V4, |any| if let Self::V4(v4) = any { Some(v4) } else { None })
        | any().wrapped(Self::V6, |any| if let Self::V6(v6) = any { Some(v6) } else { None });
    [] SocketAddrV4 =>
        any().map_invertible(|(ip, port)| Self::new(ip, port), |at| Some((*at.ip(), at.port())));
    // The flow label stays 0: `Debug` does not show it, so a report could not explain a failure.
    [] SocketAddrV6 => any().map_invertible(
        |(ip, port, scope)| Self::new(ip, port, 0, scope),
        |at| (at.flowinfo() == 0).then_some((*at.ip(), at.port(), at.scope_id())),
    );
    [] SocketAddr =>
        any().wrapped(Self::V4, |any| if let Self::V4(v4) = any { Some(v4) } else { None })
        | any().wrapped(Self::V6, |any| if let Self::V6(v6) = any { Some(v6) } else { None });
}

/// The private, shared, loopback, link-local, documentation, multicast and reserved blocks.
const V4_BLOCKS: &[([u8; 4], u32)] = &[
    ([10, 0, 0, 0], 8),
    ([172, 16, 0, 0], 12),
    ([192, 168, 0, 0], 16),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([192, 0, 2, 0], 24),
    ([224, 0, 0, 0], 4),
    ([240, 0, 0, 0], 4),
];

/// The first segments of the link-local, unique local, multicast, 6to4 and documentation blocks.
const V6_BLOCKS: &[u128] = &[0xfe80_0000, 0xfc00_0000, 0xff02_0000, 0x2002_0000, 0x2001_0db8];

/// The first, last and some other address of a block.
fn v4_hints(data: &mut Data) -> [i128; 3] {
    let (octets, prefix) = hints::pick(data, V4_BLOCKS);
    let (first, size) = (i128::from(u32::from_be_bytes(octets)), 1 << (32 - prefix));
    [first, first + i128::from(size) - 1, first + i128::from(hints::below(data, size))]
}

fn ipv4(data: &mut Data) -> Ipv4Addr {
    let hints = v4_hints(data);
    Ipv4Addr::from_bits(draw::integer_hinted(data, 0, u32::MAX.into(), 0, &hints) as u32)
}

fn ipv6(data: &mut Data) -> Ipv6Addr {
    let mapped = 0xffff << 32 | v4_hints(data)[2];
    let in_block = (hints::pick(data, V6_BLOCKS) << 96) as i128 | hints::magnitude(data, 64);
    // Runs of zero segments are what the text form abbreviates.
    let sparse = (0..8).fold(0, |bits, _| {
        let segment = hints::magnitude(data, 16);
        bits << 16 | hints::pick(data, &[0, segment])
    });
    let hints = [mapped, in_block, sparse];
    Ipv6Addr::from_bits(draw::integer_hinted(data, 0, u128::MAX as i128, 0, &hints) as u128)
}
