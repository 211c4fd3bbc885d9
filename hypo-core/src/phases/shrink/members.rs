//! Merges two members of a state machine's bundle: the steps that used one now use the other.
//!
//! Needed when a failing program uses two transactions where one would do. Neither the first
//! `commit` nor the second `begin` can be deleted alone.

use super::shrinker::Shrinker;
use crate::choice::Draft;

pub(super) fn merge(s: &mut Shrinker<'_>) {
    s.each_span(|s, base, span| {
        let label = base.nodes[span].label;
        if !label.is_some_and(|label| label.is_member()) {
            return false;
        }
        let picks = base.nodes.iter().filter(|node| node.label == label && !node.slots.is_empty());
        let picks: Vec<_> = picks.map(|node| (node, base.choice(node.slots.start))).collect();
        let Some(at) = picks.iter().position(|(node, _)| node.tokens == base.nodes[span].tokens)
        else {
            return false;
        };
        let (earlier, member) = (&picks[..at], picks[at].1);
        // Each member is tried once, at its first pick, with the member that was picked before.
        let Some(&(last, other)) =
            earlier.last().filter(|_| earlier.iter().all(|pick| pick.1 != member))
        else {
            return false;
        };
        let mut draft = Draft::of(base);
        for (node, _) in picks.iter().filter(|pick| pick.1 == member) {
            draft.set(node.slots.start, other);
        }
        // The other member's last step may have consumed it.
        let step = base.nodes[last.parent].tokens.clone();
        s.accepts(&mut draft.clone())
            || (last.parent != base.nodes[span].parent && s.accepts(draft.remove(step)))
    });
}
