//! Four small key-value stores, each with bugs that can be switched on. A model wrote them.

pub mod files;
pub mod log;
pub mod pages;
pub mod snapshot;

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{Error, Result};
use std::path::Path;

pub type Map = BTreeMap<u8, Vec<u8>>;

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes) as u32 | 1).to_le_bytes()
}

/// `payload` after its length and its checksum.
fn frame(payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_le_bytes(), &checksum(payload), payload].concat()
}

/// Takes a frame off the start of `bytes`, if a whole one is there.
fn unframe<'a>(bytes: &mut &'a [u8], is_checked: bool) -> Option<&'a [u8]> {
    let (len, rest) = bytes.split_first_chunk()?;
    let (sum, rest) = rest.split_first_chunk()?;
    let (payload, rest) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
    (!is_checked || *sum == checksum(payload)).then(|| *bytes = rest)?;
    Some(payload)
}

fn encode(map: &Map) -> Vec<u8> {
    frame(&map.iter().flat_map(|(key, value)| frame(&[&[*key], &value[..]].concat())).collect::<Vec<_>>())
}

fn decode(mut bytes: &[u8]) -> Result<Map> {
    let mut entries = unframe(&mut bytes, true).ok_or_else(corrupt)?;
    Ok(std::iter::from_fn(|| unframe(&mut entries, false)).map(|entry| (entry[0], entry[1..].to_vec())).collect())
}

fn corrupt() -> Error {
    Error::other("the store is corrupt")
}

fn sync_folder(folder: &Path) -> Result<()> {
    File::open(folder)?.sync_all()
}

fn update(map: &mut Map, key: u8, value: Option<Vec<u8>>) {
    match value {
        Some(value) => map.insert(key, value),
        None => map.remove(&key),
    };
}
