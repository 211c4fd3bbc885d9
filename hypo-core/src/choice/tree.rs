//! A record with an index of its spans, from which the shrinker and the mutator make new inputs.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Choice, Constraint, Label, Record, SpanKind, Token};

/// A span, or a choice that is not a list's flag.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// A span's tokens include its `Open` and `Close`.
    pub(crate) tokens: Range<usize>,
    pub(crate) slots: Range<usize>,
    /// The first later node that is not inside this one.
    pub(crate) next: usize,
    pub(crate) parent: usize,
    /// `None` for a choice, and for the root.
    pub(crate) label: Option<Label>,
}

impl Node {
    pub(crate) fn is(&self, kind: SpanKind) -> bool {
        matches!(self.label, Some(label) if label.kind == kind)
    }

    /// The tokens between a span's `Open` and `Close`.
    pub(crate) fn inside(&self) -> Range<usize> {
        self.tokens.start + 1..self.tokens.end - 1
    }

    /// The tokens of a span's value: all those inside it but an element's flag.
    pub(crate) fn contents(&self) -> Range<usize> {
        self.tokens.start + 1 + usize::from(self.is(SpanKind::Element))..self.tokens.end - 1
    }
}

/// A choice and its position. Elsewhere, a "slot" is the index of a choice among the choices, as
/// opposed to its index among the tokens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedChoice {
    pub(crate) token: usize,
    /// The innermost span around it.
    pub(crate) span: usize,
    pub(crate) choice: Choice,
}

/// A record and its nodes in preorder. Node 0 is the root.
pub(crate) struct SpanTree {
    pub(crate) record: Record,
    pub(crate) nodes: Vec<Node>,
    pub(crate) slots: Vec<PlacedChoice>,
    /// The slots of integers, floats, characters and booleans.
    pub(crate) values: Vec<usize>,
    /// The slots that pick a branch or a rule.
    pub(crate) branches: Vec<usize>,
    /// The nodes of lists.
    pub(crate) lists: Vec<usize>,
    /// The slots of all choices that could be simpler.
    shrinkable: Vec<usize>,
}

impl SpanTree {
    pub(crate) fn new(record: Record) -> Self {
        let (tokens, constraints, ranks): (&[Token], &[Constraint], &[u128]) =
            (&record.tokens, &record.constraints, &record.ranks);
        let (len, count) = (tokens.len(), constraints.len());
        let mut nodes = Vec::with_capacity(len - count / 2 + 1);
        nodes.push(Node { tokens: 0..len, slots: 0..count, next: 0, parent: 0, label: None });
        let mut slots = Vec::with_capacity(count);
        let [mut values, mut branches, mut lists, mut shrinkable] = [const { Vec::new() }; 4];
        let (mut at, mut slot, mut span) = (0, 0, 0);
        while at < len {
            match tokens[at] {
                Token::Open(label) => {
                    let (tokens, slots) = (at..len, slot..count);
                    nodes.push(Node { tokens, slots, next: 0, parent: span, label: Some(label) });
                    span = nodes.len() - 1;
                    if matches!(label.kind, SpanKind::List) {
                        lists.push(span);
                    }
                }
                Token::Close => {
                    let next = nodes.len();
                    let node = &mut nodes[span];
                    (node.tokens.end, node.slots.end, node.next) = (at + 1, slot, next);
                    span = node.parent;
                }
                Token::Choice(choice) => {
                    slots.push(PlacedChoice { token: at, span, choice });
                    if !matches!(constraints[slot], Constraint::Flag { .. }) {
                        let (tokens, slots, next) = (at..at + 1, slot..slot + 1, nodes.len() + 1);
                        nodes.push(Node { tokens, slots, next, parent: span, label: None });
                        match constraints[slot] {
                            Constraint::Branch { .. } => branches.push(slot),
                            _ => values.push(slot),
                        }
                    }
                    if ranks[slot] > 0 && !constraints[slot].is_simplest(ranks[slot]) {
                        shrinkable.push(slot);
                    }
                    slot += 1;
                }
                Token::Rank(_) => unreachable!("a record holds no ranks"),
            }
            at += 1;
        }
        nodes[0].next = nodes.len();
        Self { record, nodes, slots, values, branches, lists, shrinkable }
    }

    /// The number of choices.
    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn choice(&self, slot: usize) -> Choice {
        self.slots[slot].choice
    }

    pub(crate) fn constraint(&self, slot: usize) -> &Constraint {
        &self.record.constraints[slot]
    }

    pub(crate) fn rank(&self, slot: usize) -> u128 {
        self.record.ranks[slot]
    }

    pub(crate) fn is_simplest(&self, slot: usize) -> bool {
        let rank = self.rank(slot);
        rank == 0 || self.constraint(slot).is_simplest(rank)
    }

    /// The innermost span around a choice.
    pub(crate) fn span_of(&self, slot: usize) -> &Node {
        &self.nodes[self.slots[slot].span]
    }

    /// The values among `slots`.
    pub(crate) fn values_in(&self, slots: &Range<usize>) -> &[usize] {
        let find = |bound| self.values.partition_point(|&slot| slot < bound);
        &self.values[find(slots.start)..find(slots.end)]
    }

    /// The values that could be simpler.
    pub(crate) fn shrinkable_values(&self) -> Vec<usize> {
        let is_value = |&slot: &usize| {
            !matches!(self.constraint(slot), Constraint::Flag { .. } | Constraint::Branch { .. })
        };
        self.shrinkable.iter().copied().filter(is_value).collect()
    }

    /// How many of `slots` could be simpler, flags and branches included.
    pub(crate) fn shrinkable_in(&self, slots: &Range<usize>) -> usize {
        let find = |bound| self.shrinkable.partition_point(|&slot| slot < bound);
        find(slots.end).saturating_sub(find(slots.start))
    }

    pub(crate) fn tokens(&self, range: &Range<usize>) -> &[Token] {
        &self.record.tokens[range.start..range.end]
    }

    pub(crate) fn children(&self, node: usize) -> Vec<usize> {
        let nodes: &[Node] = &self.nodes;
        let (mut children, mut child) = (Vec::new(), node + 1);
        while child < nodes[node].next {
            children.push(child);
            child = nodes[child].next;
        }
        children
    }

    /// The spans around a node, from the innermost. The root is not among them.
    pub(crate) fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        let parent = |&node: &usize| Some(self.nodes[node].parent).filter(|&parent| parent > 0);
        std::iter::successors(parent(&node), parent)
    }

    /// The token at which each element of a list starts, and then the one after the last element.
    pub(crate) fn element_bounds(&self, list: usize) -> Vec<usize> {
        let ends = self.children(list).into_iter().map(|element| self.nodes[element].tokens.end);
        [self.nodes[list].inside().start].into_iter().chain(ends).collect()
    }

    /// If the value at `slot` is a whole list element, as a character of a string is, the tokens of
    /// that element.
    pub(crate) fn element_of(&self, slot: usize) -> Option<Range<usize>> {
        let span = self.span_of(slot);
        (span.is(SpanKind::Element) && span.tokens.len() == 4).then(|| span.tokens.clone())
    }

    /// The tokens from the first of some siblings to the last.
    pub(crate) fn extent(&self, siblings: &[usize]) -> Range<usize> {
        self.nodes[siblings[0]].tokens.start..self.nodes[siblings[siblings.len() - 1]].tokens.end
    }

    /// Whether the list of these `elements` is longer than its least size.
    pub(crate) fn has_optional_element(&self, elements: &[usize]) -> bool {
        elements.last().is_some_and(|&last| self.rank(self.nodes[last].slots.start) > 0)
    }

    /// Whether a span of `other` could probably stand in the place of a span of this tree: they
    /// have one label, and start with the same kind of choice at the same depth.
    pub(crate) fn is_like(&self, span: usize, other: &Self, other_span: usize) -> bool {
        other.starts_as(other_span, self.nodes[span].label, self.first_choice(span))
    }

    /// The first `most` spans of `other` that are [like](Self::is_like) a span of this tree.
    pub(crate) fn like_spans(&self, span: usize, other: &Self, most: usize) -> Vec<usize> {
        let (label, first) = (self.nodes[span].label, self.first_choice(span));
        let (len, mut like, mut at) = (other.nodes.len(), Vec::with_capacity(most), 1);
        while at < len {
            if other.starts_as(at, label, first) {
                like.push(at);
                if like.len() == most {
                    break;
                }
            }
            at += 1;
        }
        like
    }

    /// Whether a node has this `label`, and this [`first_choice`](Self::first_choice).
    #[inline(always)]
    fn starts_as(&self, node: usize, label: Option<Label>, first: u64) -> bool {
        let nodes: &[Node] = &self.nodes;
        // In a debug build, `==` on labels is several calls.
        let has_label = match (&nodes[node].label, &label) {
            (Some(own), Some(label)) => own.id == label.id && own.kind as u8 == label.kind as u8,
            (None, None) => true,
            _ => false,
        };
        has_label && self.first_choice(node) == first
    }

    /// One number for the depth in a span of its first choice, and for that choice's type. It is 0
    /// if the span has no choice.
    fn first_choice(&self, span: usize) -> u64 {
        let (nodes, mut first): (&[Node], _) = (&self.nodes, span + 1);
        while first < nodes[span].next && matches!(nodes[first].label, Some(Label { .. })) {
            first += 1;
        }
        if first == nodes[span].next {
            return 0;
        }
        let kind = match self.constraint(nodes[first].slots.start) {
            Constraint::Int(range) => range.span().leading_zeros(),
            Constraint::Bool | Constraint::Flag { .. } => 129,
            Constraint::Float(_) => 130,
            Constraint::Char(_) => 131,
            Constraint::Branch { count, .. } => 132 + count,
        };
        ((first - span) as u64) << 32 | kind as u64
    }

    /// Whether two nodes hold the same choices.
    pub(crate) fn same(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.nodes[a].slots, &self.nodes[b].slots);
        let (slots, len): (&[PlacedChoice], _) = (&self.slots, a.end - a.start);
        let mut i = if b.end - b.start == len { 0 } else { return false };
        while i < len && slots[a.start + i].choice == slots[b.start + i].choice {
            i += 1;
        }
        i == len
    }

    /// Compares two ranges of slots by their ranks. Putting the lesser one first makes the example
    /// simpler.
    pub(crate) fn order(&self, a: &Range<usize>, b: &Range<usize>) -> Ordering {
        let (mut i, mut j) = (a.start, b.start);
        while i < a.end && j < b.end {
            let (x, y) = (self.rank_anywhere(i), self.rank_anywhere(j));
            if x != y {
                return x.cmp(&y);
            }
            (i, j) = (i + 1, j + 1);
        }
        (a.end - i).cmp(&(b.end - j))
    }

    /// A rank that stays the same when the choice is moved. The true rank of a flag or a branch
    /// depends on its position, which may force the flag or rule out some branches.
    fn rank_anywhere(&self, slot: usize) -> u128 {
        match (self.constraint(slot), self.choice(slot)) {
            (Constraint::Flag { .. }, Choice::Bool(more)) => more as u128,
            (Constraint::Branch { .. }, Choice::Int(index)) => index as u128,
            _ => self.rank(slot),
        }
    }
}

impl Default for SpanTree {
    fn default() -> Self {
        Self::new(Record::default())
    }
}
