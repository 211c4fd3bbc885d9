use bytes::{Bytes, BytesMut};
use hypo::prelude::*;

use crate::GOLDEN;
use crate::support::*;

#[test]
fn sizes_and_shrinking() {
    always(st::bytes::bytes().size(2..5), |bytes| (2..5).contains(&bytes.len()));
    assert_eq!(minimal(st::any::<Bytes>(), |bytes| bytes.iter().any(|&b| b > 9)), [10][..]);
    assert_eq!(minimal(st::any::<BytesMut>(), |bytes| bytes.len() > 1), [0, 0][..]);
    refused(|| st::bytes::bytes().size(1..1), "is empty");
}

#[test]
fn golden() {
    GOLDEN.check("bytes", st::any::<(Bytes, BytesMut)>().map(|(a, b)| (a.to_vec(), b.to_vec())));
}
