//! Stable sorting through one instance of std's algorithm.
//!
//! Users compile the engine, and each call of `sort_by` is another copy of a large algorithm.

use std::cmp::Ordering;

/// As [`slice::sort_by`].
pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let order = order(items.len(), &|a, b| compare(&items[a], &items[b]));
    arrange(order, &mut |a, b| items.swap(a, b));
}

pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

pub(crate) fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

fn order(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Brings the item at `order[i]` to `i`, one cycle of the permutation at a time.
fn arrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut at = start;
        while order[at] != start {
            let from = std::mem::replace(&mut order[at], at);
            swap(at, from);
            at = from;
        }
        order[at] = at;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::draw::integer;
    use crate::draw::strategy::from_fn;

    #[test]
    fn it_agrees_with_std_and_is_stable() {
        let keyed = from_fn(|data| -> Vec<(u8, u8)> {
            (0..integer(data, 0, 40)).map(|place| (integer(data, 0, 9), place)).collect()
        });
        let result = crate::check(&Settings::default().seed(1), keyed, |mut items| {
            let mut expected = items.clone();
            expected.sort();
            sort_by_key(&mut items, |item| item.0);
            assert_eq!(items, expected);
        });
        result.unwrap();
    }
}
