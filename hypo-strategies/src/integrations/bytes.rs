//! Buffers of the `bytes` crate. `Bytes` and `BytesMut` are [`Arbitrary`](crate::Arbitrary).

use bytes::{Bytes, BytesMut};
use hypo_core::draw::IntoSize;
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, Strategy, impl_or};

use crate::arbitrary::arbitrary;
use crate::literal::literal;
use crate::numbers::Integers;
use crate::vecs::{Vecs, binary};

/// The strategy of [`bytes()`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Buffers(Vecs<Integers<u8>>);

/// The values of [`st::binary`](crate::st::binary), as `Bytes`.
///
/// ```
/// use hypo::prelude::*;
///
/// let frames = st::bytes::bytes().size(4..=64);
/// assert_eq!(hypo::find(&Settings::default(), frames, |_| true).unwrap(), [0; 4][..]);
/// ```
pub fn bytes() -> Buffers {
    Buffers(binary())
}

impl Buffers {
    /// The number of bytes: a `usize`, or a range of them.
    #[track_caller]
    pub fn size(self, size: impl IntoSize) -> Self {
        Self(self.0.size(size))
    }
}

impl Strategy for Buffers {
    type Value = Bytes;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Bytes {
        self.0.generate(data).into()
    }

    fn __invert(&self, value: &Bytes, out: &mut Choices) -> Inverted {
        self.0.invert_all(&value[..], out)
    }
}

impl_or!([] Buffers);

arbitrary! {
    [] Bytes => bytes();
    [] BytesMut => binary().map_invertible(|bytes| Self::from(&bytes[..]), |bytes| Some(bytes.to_vec()));
}

literal! {
    [] Bytes => |bytes, out| out.call("bytes::Bytes::from", &[&bytes.to_vec()]);
    [] BytesMut => |bytes, out| {
        out.text(format_args!("bytes::BytesMut::from(&{}[..])", bytes[..].literal()?))
    };
}
