use hypo::prelude::*;
use uuid::{Uuid, Variant};

use crate::GOLDEN;
use crate::support::*;

#[test]
fn any_bits_by_default() {
    assert_eq!(simplest(st::any::<Uuid>()), Uuid::nil());
    sometimes(st::any::<Uuid>(), |id| id.as_u128() == u128::MAX);
    sometimes(st::any::<Uuid>(), |id| {
        (id.get_version_num(), id.get_variant()) == (7, Variant::RFC4122)
    });
}

#[test]
fn versions_are_marked() {
    for version in 1..=8 {
        always(st::uuid::uuids().version(version), |id| {
            (id.get_version_num(), id.get_variant()) == (version.into(), Variant::RFC4122)
        });
    }
    refused(|| st::uuid::uuids().version(9), "version 9");
}

#[test]
fn golden() {
    GOLDEN.check("Uuid", (st::any::<Uuid>(), st::uuid::uuids().version(4)));
}
