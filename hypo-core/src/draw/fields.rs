//! Draws the fields of a derived type, or the parameters of a rule, by name.
//!
//! An example that is shown notes where each field starts and ends, and its buffer stores those
//! notes. When such a buffer is replayed, each field reads the choices that are stored under its
//! name, wherever they are. A new field finds none, and so gets its simplest value.

use std::ops::Range;
use std::str::SplitWhitespace;

use super::data::Data;
use super::digest::{KnownField, digest};
use crate::choice::{Annotation, DigestOf, Matching};

/// What the macros tell about a list of fields.
pub struct Fields {
    /// The name of the struct or variant, as `Debug` prints it. Empty for a rule.
    pub constructor: &'static str,
    /// The names of the fields in the order of their draws, with spaces between them.
    pub names: &'static str,
    /// Whether this is a struct with one unnamed field. Buffers do not know such a wrapper, so that
    /// one can be added or removed.
    pub is_newtype: bool,
}

/// The groups of fields that are being drawn, if the example is shown or its input has names.
#[derive(Default)]
pub(crate) struct FieldTracker {
    /// `!open.is_empty()`, which is slow in a debug build.
    is_active: bool,
    open: Vec<OpenGroup>,
    /// The fields of derived types that a shown example has drawn.
    known: Vec<KnownField>,
}

struct OpenGroup {
    fields: &'static Fields,
    /// The current field and those after it.
    names: SplitWhitespace<'static>,
    /// If the input has names here: for the same fields, last first, the stored name and its tokens.
    stored: Vec<Option<(&'static str, Range<usize>)>>,
    /// In that case, the tokens to read after the group.
    rest: Option<Range<usize>>,
    left: usize,
}

impl FieldTracker {
    /// Forgets the last example.
    pub(crate) fn reset(&mut self) {
        self.is_active = false;
        self.open.clear();
        self.known.clear();
    }
}

/// Starts `fields`. Each of them must be followed by [`end_field`].
#[inline(always)]
pub fn begin_fields(data: &mut Data, fields: &'static Fields) {
    if !data.is_fast()
        && (data.fields.is_active || data.is_showing() || data.tape.is_at_annotation())
    {
        begin(data, fields);
    }
}

/// Ends a field whose type is `T`. For a parameter of a rule, the type does not matter.
#[inline(always)]
pub fn end_field<T>(data: &mut Data) {
    if data.fields.is_active {
        end(data, std::any::type_name::<T>());
    }
}

fn begin(data: &mut Data, fields: &'static Fields) {
    let names = fields.names.split_whitespace();
    let left = names.clone().count();
    let mut open = OpenGroup { fields, names, stored: Vec::new(), rest: None, left };
    if !fields.is_newtype {
        data.annotate(Annotation::Fields(fields.names));
        if let Some(group) = data.tape.take_fields() {
            let stored = |at: usize| {
                Some((group.names.split_whitespace().nth(at)?, group.fields.get(at)?.clone()))
            };
            let matching = Matching::of_words(group.names, fields.names).stored;
            open.stored = matching.into_iter().rev().map(|at| stored(at?)).collect();
            open.rest = Some(data.tape.read_only(0..0));
        }
    }
    advance(data, open);
}

fn end(data: &mut Data, type_name: &'static str) {
    let Some(mut open) = data.fields.open.pop() else { return };
    let (constructor, name) = (open.fields.constructor, open.names.next().unwrap_or_default());
    let stored = open.stored.pop().map(|stored| stored.map(|(name, _)| name));
    if data.is_showing() && !constructor.is_empty() {
        let field =
            KnownField { constructor, name, stored_as: stored.unwrap_or(Some(name)), type_name };
        let known = &mut data.fields.known;
        match known.iter_mut().find(|known| known.is(constructor, name)) {
            Some(known) if stored.is_some() => known.stored_as = field.stored_as,
            Some(_) => {}
            None => known.push(field),
        }
    }
    if !open.fields.is_newtype {
        data.annotate(Annotation::EndField);
    }
    open.left -= 1;
    advance(data, open);
}

/// Ends the innermost group, whose remaining fields will not be drawn.
pub(super) fn skip_fields(data: &mut Data) {
    for _ in 0..data.fields.open.last().map_or(0, |open| open.left) {
        end(data, "");
    }
}

/// Points the tape at the next field of a group, or past the group if no field is left.
fn advance(data: &mut Data, open: OpenGroup) {
    if let Some(rest) = &open.rest {
        data.tape.read_only(match open.stored.last() {
            Some(Some((_, tokens))) => tokens.clone(),
            Some(None) => 0..0,
            None => rest.clone(),
        });
    }
    if open.left > 0 {
        data.fields.open.push(open);
    }
    data.fields.is_active = !data.fields.open.is_empty();
}

/// The digest of a value of the type `type_name` whose `Debug` text is `debug`.
pub(super) fn digest_of(data: &Data, debug: &str, type_name: &'static str) -> Annotation {
    Annotation::Digest(DigestOf::Value(digest(debug, type_name, &data.fields.known)))
}

/// In an example that is shown: notes the digest of the rule's argument that has just been drawn.
pub fn show_digest(data: &mut Data, debug: Option<String>, type_name: &'static str) {
    if let Some(debug) = debug {
        data.annotate(digest_of(data, &debug, type_name));
    }
}
