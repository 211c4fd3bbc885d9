//! Serialises values for another process of this same binary. The format is never stored, so it may
//! change freely.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

/// A value that can be sent. Its encoding tells where it ends, so a stream of values needs no
/// framing.
pub(crate) trait Wire: Sized {
    /// Allocates nothing unless `out` does, since it may run after a crash inside the allocator.
    fn put(&self, out: &mut dyn Write) -> io::Result<()>;

    fn get(input: &mut dyn Read) -> io::Result<Self>;
}

pub(crate) fn garbled() -> io::Error {
    ErrorKind::InvalidData.into()
}

/// Implements [`Wire`] for a struct. A field that is left out does not compile.
macro_rules! wire_struct {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl $crate::util::wire::Wire for $name {
            fn put(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
                $($crate::util::wire::Wire::put(&self.$field, out)?;)*
                Ok(())
            }

            fn get(input: &mut dyn std::io::Read) -> std::io::Result<Self> {
                Ok(Self { $($field: $crate::util::wire::Wire::get(input)?),* })
            }
        }
    )*};
}

/// Implements [`Wire`] for an enum. A variant that is left out does not compile.
macro_rules! wire_enum {
    ($($name:ident {$(
        $tag:literal $variant:ident $(($($item:ident),*))? $({$($field:ident),*})?
    ),*})*) => {$(
        impl $crate::util::wire::Wire for $name {
            fn put(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
                match self {$(
                    Self::$variant $(($($item),*))? $({$($field),*})? => {
                        out.write_all(&[$tag])?;
                        $($($crate::util::wire::Wire::put($item, out)?;)*)?
                        $($($crate::util::wire::Wire::put($field, out)?;)*)?
                    }
                )*}
                Ok(())
            }

            fn get(input: &mut dyn std::io::Read) -> std::io::Result<Self> {
                match <u8 as $crate::util::wire::Wire>::get(input)? {
                    $($tag => {
                        $($(let $item = $crate::util::wire::Wire::get(input)?;)*)?
                        $($(let $field = $crate::util::wire::Wire::get(input)?;)*)?
                        Ok(Self::$variant $(($($item),*))? $({$($field),*})?)
                    })*
                    _ => Err($crate::util::wire::garbled()),
                }
            }
        }
    )*};
}

pub(crate) use wire_enum;
pub(crate) use wire_struct;

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Wire for $type {
            fn put(&self, out: &mut dyn Write) -> io::Result<()> {
                out.write_all(&self.to_ne_bytes())
            }

            fn get(input: &mut dyn Read) -> io::Result<Self> {
                let mut bytes = [0; size_of::<Self>()];
                input.read_exact(&mut bytes)?;
                Ok(Self::from_ne_bytes(bytes))
            }
        }
    )*};
}
numbers!(u8 u32 u64 u128 usize i32 i128 f64);

impl Wire for bool {
    fn put(&self, out: &mut dyn Write) -> io::Result<()> {
        u8::from(*self).put(out)
    }

    fn get(input: &mut dyn Read) -> io::Result<Self> {
        Ok(u8::get(input)? != 0)
    }
}

impl Wire for char {
    fn put(&self, out: &mut dyn Write) -> io::Result<()> {
        u32::from(*self).put(out)
    }

    fn get(input: &mut dyn Read) -> io::Result<Self> {
        Self::from_u32(u32::get(input)?).ok_or_else(garbled)
    }
}

impl Wire for Duration {
    fn put(&self, out: &mut dyn Write) -> io::Result<()> {
        u64::try_from(self.as_nanos()).unwrap_or(u64::MAX).put(out)
    }

    fn get(input: &mut dyn Read) -> io::Result<Self> {
        u64::get(input).map(Self::from_nanos)
    }
}

fn put_text(text: &str, out: &mut dyn Write) -> io::Result<()> {
    text.len().put(out)?;
    out.write_all(text.as_bytes())
}

impl Wire for String {
    fn put(&self, out: &mut dyn Write) -> io::Result<()> {
        put_text(self, out)
    }

    fn get(input: &mut dyn Read) -> io::Result<Self> {
        let (len, mut text) = (u64::try_from(usize::get(input)?).unwrap_or(0), Self::new());
        let read = input.take(len).read_to_string(&mut text)?;
        if read as u64 == len { Ok(text) } else { Err(ErrorKind::UnexpectedEof.into()) }
    }
}

impl Wire for &'static str {
    fn put(&self, out: &mut dyn Write) -> io::Result<()> {
        put_text(self, out)
    }

    fn get(input: &mut dyn Read) -> io::Result<Self> {
        String::get(input).map(|text| super::intern::intern(&text))
    }
}

impl Wire for Cow<'static, str> {
    fn put(&self, out: &mut dyn Write) -> io::Result<()> {
        put_text(self, out)
    }

    fn get(input: &mut dyn Read) -> io::Result<Self> {
        String::get(input).map(Cow::Owned)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, out: &mut dyn Write) -> io::Result<()> {
        self.is_some().put(out)?;
        self.as_ref().map_or(Ok(()), |value| value.put(out))
    }

    fn get(input: &mut dyn Read) -> io::Result<Self> {
        bool::get(input)?.then(|| T::get(input)).transpose()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, out: &mut dyn Write) -> io::Result<()> {
        self.len().put(out)?;
        for item in self {
            item.put(out)?;
        }
        Ok(())
    }

    fn get(input: &mut dyn Read) -> io::Result<Self> {
        let mut items = Self::new();
        for _ in 0..usize::get(input)? {
            items.push(T::get(input)?);
        }
        Ok(items)
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn put(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0.put(out)?;
        self.1.put(out)
    }

    fn get(input: &mut dyn Read) -> io::Result<Self> {
        Ok((A::get(input)?, B::get(input)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_is_cut_short_is_never_read_as_another() {
        let value = vec![(Some('é'), "two\nlines".to_owned()), (None, "last".to_owned())];
        let mut bytes = Vec::new();
        value.put(&mut bytes).unwrap();
        let get = |mut bytes: &[u8]| Vec::<(Option<char>, String)>::get(&mut bytes).ok();
        assert_eq!(get(&bytes), Some(value));
        assert!((0..bytes.len()).all(|len| get(&bytes[..len]).is_none()));
    }
}
