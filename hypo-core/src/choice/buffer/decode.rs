//! Bytes to choices. The bytes may be anything, so no length in them is trusted.

use super::BufferError::{self, Damaged};
use super::{ANNOTATED, Buffer, MAX_BYTES, MAX_SECTIONS, PLAIN, Section, WITH_NAMES, tag};
use crate::choice::{Annotation, Choice, DigestOf, MAX_CHOICES};
use crate::util::intern::intern;

/// The buffer at the start of `bytes`, and the bytes after it.
pub(super) fn buffer(bytes: &[u8]) -> Result<(Buffer, &[u8]), BufferError> {
    if bytes.len() > MAX_BYTES {
        return Err(BufferError::TooManyBytes);
    }
    let (&format, bytes) = bytes.split_first().ok_or(Damaged)?;
    let mut reader = Reader { bytes, format, names: Vec::new() };
    match format {
        PLAIN => {}
        WITH_NAMES | ANNOTATED => reader.names = reader.names()?,
        0 => return Err(Damaged),
        newer => return Err(BufferError::Newer(newer)),
    }
    let count: usize = reader.number()?;
    if count > MAX_SECTIONS {
        return Err(BufferError::TooManySections);
    }
    let mut sections = Vec::new();
    let mut room = MAX_CHOICES;
    for _ in 0..count {
        let name = reader.text()?.to_owned();
        let length = reader.number()?;
        room = room.checked_sub(length).ok_or(BufferError::TooManyChoices)?;
        sections.push(Section { name, choices: reader.choices(length)? });
    }
    Ok((Buffer { sections }, reader.bytes))
}

struct Reader<'a> {
    bytes: &'a [u8],
    format: u8,
    names: Vec<&'static str>,
}

impl<'a> Reader<'a> {
    fn byte(&mut self) -> Result<u8, BufferError> {
        self.bytes.split_off_first().copied().ok_or(Damaged)
    }

    /// Unsigned LEB128.
    fn number<T: TryFrom<u128>>(&mut self) -> Result<T, BufferError> {
        let mut value = 0;
        for shift in (0..u128::BITS).step_by(7) {
            let byte = self.byte()?;
            let digit = u128::from(byte & 0x7f);
            if digit.leading_zeros() < shift {
                break;
            }
            value |= digit << shift;
            if byte < 0x80 {
                return T::try_from(value).map_err(|_| Damaged);
            }
        }
        Err(Damaged)
    }

    fn text(&mut self) -> Result<&'a str, BufferError> {
        let length: usize = self.number()?;
        let bytes = self.bytes.split_off(..length).ok_or(Damaged)?;
        str::from_utf8(bytes).map_err(|_| Damaged)
    }

    fn names(&mut self) -> Result<Vec<&'static str>, BufferError> {
        match self.number()? {
            count @ ..=MAX_CHOICES => (0..count).map(|_| self.text().map(intern)).collect(),
            _ => Err(BufferError::TooManyChoices),
        }
    }

    /// An index into the table of names.
    fn name(&mut self) -> Result<&'static str, BufferError> {
        let index: usize = self.number()?;
        self.names.get(index).copied().ok_or(Damaged)
    }

    fn choices(&mut self, count: usize) -> Result<Vec<Choice>, BufferError> {
        let mut choices = Vec::new();
        while choices.len() < count {
            let byte = self.byte()?;
            if byte & tag::AFTER_TRUE != 0 {
                choices.push(Choice::Bool(true));
            }
            match byte & !tag::AFTER_TRUE {
                tag::COPY => self.copy(&mut choices, count)?,
                tag => choices.push(self.choice(tag)?),
            }
        }
        if choices.len() == count { Ok(choices) } else { Err(Damaged) }
    }

    fn copy(&mut self, choices: &mut Vec<Choice>, count: usize) -> Result<(), BufferError> {
        let (distance, length): (usize, usize) = (self.number()?, self.number()?);
        if distance == 0 || distance > choices.len() || length > count - choices.len() {
            return Err(Damaged);
        }
        let (start, end) = (choices.len() - distance, choices.len() + length);
        while choices.len() < end {
            let step = (choices.len() - start).min(end - choices.len());
            choices.extend_from_within(start..start + step);
        }
        Ok(())
    }

    fn choice(&mut self, tag: u8) -> Result<Choice, BufferError> {
        Ok(match tag {
            tag::FALSE => Choice::Bool(false),
            tag::TRUE => Choice::Bool(true),
            tag::INT => Choice::Int(self.number()?),
            tag::NEGATIVE_INT => Choice::Int(!self.number::<i128>()?),
            tag::FLOAT => Choice::Float(self.number::<u64>()?.swap_bytes()),
            tag::CHAR => Choice::Char(char::from_u32(self.number()?).ok_or(Damaged)?),
            tag::NAME if self.format >= WITH_NAMES => Choice::Name(self.name()?),
            tag::LABEL_DIGEST..=tag::FIELDS if self.format >= ANNOTATED => {
                Choice::Annotation(match tag {
                    tag::LABEL_DIGEST => Annotation::Digest(DigestOf::Label(self.number()?)),
                    tag::VALUE_DIGEST => Annotation::Digest(DigestOf::Value(self.number()?)),
                    tag::END_FIELD => Annotation::EndField,
                    _ => Annotation::Fields(self.name()?),
                })
            }
            tag::ASCII.. => Choice::Char(char::from(tag)),
            _ => Choice::Int(i128::from(tag - tag::SMALL_INT)),
        })
    }
}
