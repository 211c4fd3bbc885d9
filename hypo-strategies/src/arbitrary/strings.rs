//! Strings and paths.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hypo_core::Strategy;
use hypo_core::draw::Size;
use hypo_core::strategy::{Choices, Inverted, of};

use super::{Convert, arbitrary};
use crate::__one_of as one_of;
use crate::text::{chars, text};
use crate::vecs::vecs;

arbitrary! {
    [] char => chars();
    [] String => text();
    [] CString => Vec::<NonZero<u8>>::strategy()
        .map_invertible(Self::from, |text| text.as_bytes().iter().map(|&n| NonZero::new(n)).collect());
    [] OsString => os_strings(0);
    [] PathBuf => os_strings(12).map_invertible(Self::from, |path| Some(path.into()));
}

macro_rules! shared {
    ($($borrowed:ty: $owned:ty),*) => {$(
        arbitrary! {
            [] Box<$borrowed> =>
                <$owned>::strategy().map_invertible(Self::from, |text| Some((**text).to_owned()));
            [] Rc<$borrowed> =>
                <$owned>::strategy().map_invertible(Self::from, |text| Some((**text).to_owned()));
            [] Arc<$borrowed> =>
                <$owned>::strategy().map_invertible(Self::from, |text| Some((**text).to_owned()));
        }
    )*};
}
shared!(str: String, CStr: CString, OsStr: OsString, Path: PathBuf);

/// Every arm takes exactly one choice. An arm that took fewer would count as simpler than the
/// first.
fn os_strings(separator_weight: u32) -> impl Strategy<Value = OsString> {
    let piece = |c: char| OsString::from(c.to_string());
    let pieces = one_of![
        16 => chars().map(piece),
        8 => of('a'..='z').map(piece),
        1 + separator_weight => of('/'..='/').map(piece),
        1 + separator_weight => of('.'..='.').map(piece),
        1 => of(0x80..=0xff).map(not_unicode),
    ];
    let join =
        |pieces: Vec<OsString>| OsString::from_iter(pieces).into_boxed_os_str().into_os_string();
    vecs(pieces).convert_with(join, |_, text, out| split(text, out))
}

/// Takes a character from the first arm, and a byte that is not Unicode from the last.
fn split(text: &OsStr, out: &mut Choices) -> Inverted {
    #[cfg(not(windows))]
    let pieces = text.as_encoded_bytes().utf8_chunks().flat_map(|chunk| {
        let bytes = chunk.invalid().iter().map(|&byte| Err(cfg!(unix).then_some(byte)));
        chunk.valid().chars().map(Ok).chain(bytes)
    });
    #[cfg(windows)]
    let pieces = char::decode_utf16(std::os::windows::ffi::OsStrExt::encode_wide(text))
        .map(|piece| piece.map_err(|error| u8::try_from(error.unpaired_surrogate() ^ 0xdc00).ok()));
    out.list(Size::ANY, pieces, |piece, out| match piece {
        Ok(c) => out.index(0).and_then(|()| out.value(&chars(), &c)),
        Err(Some(byte)) => out.index(4).and_then(|()| out.integer(byte, 0x80, 0xff)),
        Err(None) => out.require(false),
    })
}

#[cfg(unix)]
fn not_unicode(byte: u8) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(vec![byte])
}

/// An unpaired surrogate.
#[cfg(windows)]
fn not_unicode(byte: u8) -> OsString {
    std::os::windows::ffi::OsStringExt::from_wide(&[0xdc00 | u16::from(byte)])
}

#[cfg(not(any(unix, windows)))]
fn not_unicode(_: u8) -> OsString {
    char::REPLACEMENT_CHARACTER.to_string().into()
}
