//! What a buffer of format 3 holds between its choices, so that it keeps its meaning when the code
//! is edited: the names of fields, and digests of values and of labels.

use std::ops::Range;

use super::{Choice, Token};
use crate::util::wire::wire_enum;

/// An entry of a buffer that no draw takes. Here a rule's parameters count as fields too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Annotation {
    /// Starts a group of fields with these names, which have spaces between them.
    Fields(&'static str),
    /// Ends one field of the innermost group. The group ends with its last field.
    EndField,
    /// A hash of some text about the value that has just been drawn.
    Digest(DigestOf),
}

/// A digest, and the text that it was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DigestOf {
    /// The value's `Debug` text.
    Value(u32),
    /// The label under which the body drew the value.
    Label(u32),
}

wire_enum! {
    DigestOf { 0 Value(a), 1 Label(a) }
}

/// Where the fields of one [`Annotation::Fields`] are.
#[derive(Clone)]
pub(crate) struct FieldGroup {
    start: usize,
    pub(crate) names: &'static str,
    /// The entries of each field. If the example ended inside a field, that one is the last.
    pub(crate) fields: Vec<Range<usize>>,
    /// Whether the example ended inside a field.
    pub(crate) is_cut: bool,
    /// The first entry after the group.
    pub(crate) end: usize,
}

/// All the groups of a list of entries, in the order in which they start.
pub(crate) struct FieldGroups(Vec<FieldGroup>);

impl FieldGroups {
    /// Finds the groups. The end of a span cuts those that are open.
    pub(crate) fn new(entries: &mut dyn Iterator<Item = Token>) -> Self {
        let mut groups: Vec<FieldGroup> = Vec::new();
        // For each open group: its index, and how many of its fields have not ended.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (at, entry) in entries.chain([Token::Close]).enumerate() {
            match entry {
                Token::Choice(Choice::Annotation(Annotation::Fields(names))) => {
                    let count = names.split_whitespace().count();
                    open.extend((count > 0).then_some((groups.len(), count)));
                    let fields = Vec::new();
                    groups.push(FieldGroup {
                        start: at,
                        names,
                        fields,
                        is_cut: false,
                        end: at + 1,
                    });
                }
                Token::Choice(Choice::Annotation(Annotation::EndField)) => {
                    let Some((index, left)) = open.pop() else { continue };
                    let group = &mut groups[index];
                    group.fields.push(group.end..at);
                    group.end = at + 1;
                    open.extend((left > 1).then_some((index, left - 1)));
                }
                Token::Close => {
                    for (index, _) in open.drain(..) {
                        let group = &mut groups[index];
                        group.fields.push(group.end..at);
                        (group.end, group.is_cut) = (at, true);
                    }
                }
                _ => {}
            }
        }
        Self(groups)
    }

    /// The group whose [`Annotation::Fields`] is the entry `start`.
    pub(crate) fn at(&self, start: usize) -> &FieldGroup {
        &self.0[self.0.partition_point(|group| group.start < start)]
    }
}

/// Which of a buffer's names stands for each of today's names.
pub(crate) struct Matching {
    /// For each of today's names, the index of a stored name. `None` is a new field.
    pub(crate) stored: Vec<Option<usize>>,
    /// Whether a field was matched by its position although fields were added or removed. It may
    /// then get the value of another.
    pub(crate) is_guess: bool,
}

impl Matching {
    /// Matches equal names. A name that is left over is taken to be a new name for the one that was
    /// in its position, if that is left over too.
    pub(crate) fn new(stored: &[&str], current: &[&str]) -> Self {
        let mut matched: Vec<Option<usize>> = Vec::new();
        for name in current {
            let is_free = |at: &usize| stored[*at] == *name && !matched.contains(&Some(*at));
            matched.push((0..stored.len()).find(is_free));
        }
        // The names of a tuple's fields are their positions.
        let mut by_position = stored.first() == Some(&"0");
        for at in 0..current.len().min(stored.len()) {
            if matched[at].is_none() && !matched.contains(&Some(at)) {
                (matched[at], by_position) = (Some(at), true);
            }
        }
        Self { stored: matched, is_guess: by_position && stored.len() != current.len() }
    }

    /// As [`new`](Self::new), for names that have spaces between them.
    pub(crate) fn of_words(stored: &str, current: &str) -> Self {
        let words = |names| Vec::from_iter(str::split_whitespace(names));
        Self::new(&words(stored), &words(current))
    }
}
