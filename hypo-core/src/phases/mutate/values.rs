//! Changes to single numbers, characters, booleans and branches.

use super::Mutation;
use crate::choice::{CharSet, Choice, Constraint, FloatRange, IntRange, SpanTree};
use crate::draw;

/// Gives a value or a branch another one, in any of many ways.
pub(super) fn change(m: &mut Mutation<'_>) -> Option<()> {
    let tree = m.tree;
    let index = m.rng.index(tree.values.len() + tree.branches.len());
    if let Some(&slot) = tree.values.get(index) {
        let choice = m.other_choice(slot)?;
        m.draft.set(slot, choice);
        return Some(());
    }
    let slot = *tree.branches.get(index - tree.values.len())?;
    let count = Some(tree.constraint(slot).count() as u64).filter(|&count| count > 1)?;
    m.draft.set_rank(slot, (tree.rank(slot) as u64 + 1 + m.rng.below(count - 1)) % count);
    // The old branch's values are kept for the new one, or else drawn again.
    if m.rng.one_in(2) {
        m.draft.remove(tree.slots[slot].token + 1..tree.span_of(slot).inside().end);
    }
    Some(())
}

/// Values that are equal often have to stay so, as a key and its later look-up do.
pub(super) fn change_equal(m: &mut Mutation<'_>) -> Option<()> {
    let (tree, slot) = (m.tree, *m.any(&m.tree.values)?);
    let choice = m.other_choice(slot)?;
    for &other in &tree.values {
        if tree.choice(other) == tree.choice(slot)
            && tree.constraint(other) == tree.constraint(slot)
        {
            m.draft.set(other, choice);
        }
    }
    Some(())
}

/// Moves a number or a character by a step whose size is spread evenly over all scales.
pub(super) fn shift(m: &mut Mutation<'_>) -> Option<()> {
    let (tree, slot) = (m.tree, *m.any(&m.tree.values)?);
    let (least, most) = match (tree.choice(slot), tree.constraint(slot)) {
        (Choice::Float(bits), Constraint::Float(range)) => {
            let size = f64::from_bits(bits).abs();
            let most = match range.hi - range.lo {
                width if width < 1e100 && m.rng.one_in(2) => width,
                _ if size.is_normal() && !m.rng.one_in(4) => (size * 2.0).min(f64::MAX),
                _ => 1e3,
            };
            (most * if m.rng.one_in(4) { 1e-12 } else { 1e-3 }, most)
        }
        (_, constraint) => (1.0, constraint.count() as f64),
    };
    let by = least * (most / least).powf(m.rng.unit()) * m.rng.pick(&[1.0, -1.0]);
    let choice = shifted(tree, slot, by);
    (choice != tree.choice(slot)).then(|| _ = m.draft.set(slot, choice))
}

/// The value at `slot` plus `by`. Integers and characters stop at their bounds.
pub(super) fn shifted(tree: &SpanTree, slot: usize, by: f64) -> Choice {
    match (tree.choice(slot), tree.constraint(slot)) {
        (Choice::Int(value), Constraint::Int(range)) => {
            let offset = value.wrapping_sub(range.lo) as u128;
            let offset = offset.saturating_add_signed(by as i128).min(range.span());
            Choice::Int(range.lo.wrapping_add_unsigned(offset))
        }
        (Choice::Float(bits), _) => {
            let value = f64::from_bits(bits);
            Choice::Float(if value.is_finite() { value + by } else { by }.to_bits())
        }
        (Choice::Char(c), Constraint::Char(set)) => {
            Choice::Char(set.nth(set.rank(c).saturating_add_signed(by as i32)))
        }
        (other, _) => other,
    }
}

impl Mutation<'_> {
    pub(super) fn other_choice(&mut self, slot: usize) -> Option<Choice> {
        let (old, constraint) = (self.tree.choice(slot), self.tree.constraint(slot));
        let new = match (old, constraint) {
            _ if constraint.count() < 2 => return None,
            (Choice::Bool(old), _) => Choice::Bool(!old),
            (Choice::Int(old), Constraint::Int(range)) => Choice::Int(self.integer(old, range)?),
            (Choice::Float(old), Constraint::Float(range)) => {
                Choice::Float(self.float(f64::from_bits(old), range)?.to_bits())
            }
            (Choice::Char(old), Constraint::Char(set)) => Choice::Char(self.character(old, set)?),
            _ => return None,
        };
        (new != old).then_some(new)
    }

    /// A value from elsewhere in the example, or now and then from the donor.
    fn neighbour(&mut self) -> Option<Choice> {
        let tree = if self.rng.one_in(4) { self.donor } else { self.tree };
        Some(tree.choice(*self.any(&tree.values)?))
    }

    fn neighbouring_integer(&mut self) -> Option<i128> {
        match self.neighbour()? {
            Choice::Int(value) => Some(value),
            Choice::Char(c) => Some(u32::from(c).into()),
            Choice::Float(bits) => Some(f64::from_bits(bits) as i128),
            _ => None,
        }
    }

    /// 0 half of the time, else 1 or -1.
    fn off_by_one(&mut self) -> i128 {
        self.rng.pick(&[0, 0, 1, -1])
    }

    fn signed(&mut self, size: i128) -> i128 {
        if self.rng.one_in(2) { size } else { size.wrapping_neg() }
    }

    fn integer(&mut self, old: i128, range: &IntRange) -> Option<i128> {
        let bit = self.rng.below((128 - range.span().leading_zeros()).into());
        let random = i128::from(self.rng.next()) << 64 | i128::from(self.rng.next());
        let new = match self.rng.below(16) {
            0 | 1 => old.wrapping_add(self.signed(1)),
            2 => old.wrapping_add(self.signed(1 + (random & 15))),
            3 => old ^ 1 << bit,
            4 => old.wrapping_add(self.signed(random & (1_i128 << bit).wrapping_sub(1) | 1 << bit)),
            5 => random,
            6 => self.rng.pick(&[range.lo, range.hi, range.origin]).wrapping_add(self.off_by_one()),
            7 => range.nth(random as u128 & 15 & range.span()),
            8 | 9 => self.neighbouring_integer()?.wrapping_add(self.off_by_one()),
            10 => {
                let (first, second) = (self.neighbouring_integer()?, self.neighbouring_integer()?);
                first.wrapping_add(self.signed(second)).wrapping_add(self.off_by_one())
            }
            11 => match self.rng.below(4) {
                0 => old.wrapping_neg(),
                1 => old.wrapping_mul(2),
                2 => old / 2,
                _ => {
                    self.tree.children(*self.any(&self.tree.lists)?).len() as i128
                        + self.off_by_one()
                }
            },
            12 => i128::from(*self.any(&self.dictionary.numbers)?) + self.off_by_one(),
            _ => draw::integer_near(self.fresh(), range.lo, range.hi, range.origin),
        };
        // Wrapping keeps the low bits, as a cast in the code under test would.
        let offset = new.wrapping_sub(range.lo) as u128;
        let offset = range.span().checked_add(1).map_or(offset, |count| offset % count);
        Some(range.lo.wrapping_add_unsigned(offset))
    }

    fn float(&mut self, old: f64, range: &FloatRange) -> Option<f64> {
        let near = match self.rng.below(16) {
            0 => return Some(range.step(old, self.rng.one_in(2))),
            1 => -old,
            2 => f64::from_bits(old.to_bits() ^ 1 << self.rng.below(64)),
            3 => {
                old * self
                    .rng
                    .pick(&[2_f64, 10.0])
                    .powi(self.rng.pick(&[1, -1, 2, -2, 8, -8, 30, -30]))
            }
            4 => old + self.rng.pick(&[1.0, -1.0, 0.5, -0.5, 0.1, 10.0, -10.0]),
            5 => old * (0.5 + self.rng.unit()),
            6 => {
                let scale = self.rng.pick(&[1.0, 1.0, 0.1, 0.01, 10.0]);
                (old * scale).round() / scale
            }
            7 | 8 => match self.neighbour()? {
                Choice::Float(bits) => {
                    let other = f64::from_bits(bits);
                    self.rng.pick(&[other, other, -other, old + other, old - other, 1.0 / other])
                }
                Choice::Int(other) => other as f64,
                _ => return None,
            },
            9 => *self.any(&self.dictionary.numbers)? as f64,
            _ => return Some(draw::float(self.fresh(), range)),
        };
        let near = range.clamp(near);
        Some(if self.rng.one_in(8) { range.step(near, self.rng.one_in(2)) } else { near })
    }

    fn character(&mut self, old: char, set: &CharSet) -> Option<char> {
        let code = match self.rng.below(12) {
            0..=2 => 0x20 + self.rng.below(0x5f) as u32,
            3 => self.rng.below(0x100) as u32,
            4 => u32::from(old).wrapping_add(self.rng.below(9) as u32).wrapping_sub(4),
            5 => u32::from(old) ^ 1 << self.rng.below(8),
            6 | 7 => self.neighbouring_integer()? as u32,
            8 => *self.any(&self.dictionary.numbers)? as u32,
            _ => return Some(draw::character(self.fresh(), set)),
        };
        let any = set.nth(self.rng.below(set.count().into()) as u32);
        Some(char::from_u32(code).filter(|&c| set.contains(c)).unwrap_or(any))
    }
}
