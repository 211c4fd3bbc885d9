//! Moves what many values contribute to a total into fewer, later ones.

use super::arithmetic::{Class, clamp, classes, extreme, like, offset, wrap};
use super::delete::{each_list, without};
use super::lengths::may_control_draws;
use super::search::{Effort, remove_blocks};
use super::shrinker::Shrinker;
use crate::choice::{Choice, Draft, SpanKind, SpanTree};

/// Resets each class of numbers but for its last members, which get the sum or the xor of them all.
/// Needed by a property of a total or a checksum: `[0, 0, 900]` is simpler than `[300, 300, 300]`.
pub(super) fn move_to_last(s: &mut Shrinker<'_>) {
    s.each_class(|s, base, class, slots| {
        let slots: Vec<usize> =
            slots.iter().copied().filter(|&slot| !may_control_draws(base, slot)).collect();
        let (&[_, .., last], true) = (&slots[..], class.is_number()) else { return };
        if fill_from_end(base, &slots).is_some_and(|mut draft| s.accepts(&mut draft)) {
            return;
        }
        let integer =
            |&slot: &usize| if let Choice::Int(n) = base.choice(slot) { Some(n) } else { None };
        let integers = slots.iter().filter_map(integer);
        // Up to four values are left to `pairs::move_amount`.
        if integers.clone().filter(|&n| n != 0).count() > 4 {
            [i128::wrapping_add, |a, b| a ^ b].into_iter().any(|fold| {
                let total = Choice::Int(integers.clone().fold(0, fold));
                let mut draft = Draft::of(base);
                slots.iter().for_each(|&slot| _ = draft.set_rank(slot, 0));
                s.accepts(draft.set(last, wrap(base.constraint(last), total)))
            });
        }
    });
}

/// Spreads the sum of the values over them from the last on, filling each to its bound.
fn fill_from_end<'a>(base: &'a SpanTree, slots: &[usize]) -> Option<Draft<'a>> {
    let simplest = |slot| base.constraint(slot).simplest();
    let zero = like(simplest(slots[0]), 0)?;
    let mut left = zero;
    for &slot in slots {
        left = offset(left, base.choice(slot), simplest(slot))?;
    }
    let mut draft = Draft::of(base);
    for &slot in slots.iter().rev() {
        let value = clamp(base.constraint(slot), offset(simplest(slot), left, zero)?);
        left = offset(left, simplest(slot), value)?;
        draft.set(slot, value);
    }
    Some(draft)
}

/// Deletes an element, and adds one of its numbers to the nearest of the same class. Needed by a
/// property of a sum: `[1000]` is simpler than `[400, 600]`, though neither element can just go.
pub(super) fn delete_and_add(s: &mut Shrinker<'_>) {
    s.each(
        |base| base.values.len(),
        |s, base, index| {
            let slot = base.values[index];
            let span = enclosing_element(base, slot);
            let (element, class) = (&base.nodes[span], Class::of(base.constraint(slot)));
            let Some(zero) =
                like(base.choice(slot), 0).filter(|&zero| span > 0 && zero != base.choice(slot))
            else {
                return false;
            };
            let can_receive = |other: &&usize| Class::of(base.constraint(**other)) == class;
            let later = base.values_in(&(element.slots.end..base.len())).iter().find(can_receive);
            let receiver = later
                .or_else(|| base.values_in(&(0..element.slots.start)).iter().rfind(can_receive));

            receiver.is_some_and(|&receiver| {
                offset(base.choice(receiver), base.choice(slot), zero).is_some_and(|sum| {
                    let sum = wrap(base.constraint(receiver), sum);
                    s.accepts(Draft::of(base).remove(element.tokens.clone()).set(receiver, sum))
                })
            })
        },
    );
}

/// The nearest list element at most four spans above a value, or else the root, which is 0.
fn enclosing_element(base: &SpanTree, slot: usize) -> usize {
    let span = base.slots[slot].span;
    [span]
        .into_iter()
        .chain(base.ancestors(span))
        .take(4)
        .find(|&span| base.nodes[span].is(SpanKind::Element))
        .unwrap_or(0)
}

/// Deletes elements, and sets the other values of one class to their bound. Needed by any other
/// total to which larger values contribute more: a product, a sum of squares, a length in bytes.
pub(super) fn delete_and_raise(s: &mut Shrinker<'_>) {
    each_list(s, |s, base, elements| {
        let (len, gains) = (elements.len(), s.gains);
        let list = &base.nodes[base.nodes[elements[0]].parent];
        for (_, slots) in classes(base, base.values_in(&list.slots)) {
            for greatest in [true, false] {
                let Some(end) = extreme(base.constraint(slots[0]), greatest) else { continue };
                let effort = Effort { patience: 8, ..Effort::EXHAUSTIVE };
                if len > 1 && s.gains == gains {
                    remove_blocks(s, len, effort, &|_| false, &mut |s, blocks| {
                        let mut draft = without(base, elements, blocks);
                        slots.iter().for_each(|&slot| _ = draft.set(slot, end));
                        s.accepts(&mut draft)
                    });
                }
            }
        }
        false
    });
}
