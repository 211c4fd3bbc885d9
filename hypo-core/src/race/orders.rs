//! Checks linearizability: looks for an order of the calls, made one at a time on a fresh value, that
//! gives the results of a concurrent execution. The search is Wing and Gong's, with the type itself as
//! its own model. Each call is made by the thread that made it then.
//!
//! A `#[blocking]` call may be left waiting in an order while later calls are made. That is how a
//! rendezvous, a barrier or a queue of waiters is explained. It is allowed only where the call could
//! not simply be made later. Otherwise a bug on the path that waits, such as a lost wake-up, would
//! happen in the order too, and so explain itself.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::history::{History, Reply};
use super::plan::CallPlan;

/// Before a type is blamed for a race, this many orders are each run this many times more.
const RECHECKED: (usize, usize) = (16, 8);

/// Makes these calls on a fresh value, one at a time. It stops at a call whose thread still waits.
pub(super) type Sequentially<'a, E> = dyn FnMut(&[usize]) -> Result<History, E> + 'a;

/// The orders that have been run for one program. Each also stands for all of its prefixes.
#[derive(Default)]
pub(super) struct Orders {
    known: BTreeMap<Vec<usize>, Rc<History>>,
    /// Whether any of their histories does.
    pub(super) rests_on_time: bool,
}

/// What `call` had returned once the first `steps` calls of an order had been made.
fn reply_after(history: &History, steps: usize, call: usize) -> Option<&Reply> {
    let next = history.sequence.get(steps).map_or(u64::MAX, |&next| history.calls[next].start);
    history.calls[call].reply().filter(|_| history.calls[call].end < next)
}

fn are_same(a: Option<&Reply>, b: Option<&Reply>) -> bool {
    a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| a.is_same(b))
}

impl Orders {
    /// Whether some order gives the results of `history`. Unless `with_unfinished`, the calls that
    /// still wait are left out.
    pub(super) fn explain<E>(
        &mut self,
        (plan, history): (&CallPlan, &History),
        with_unfinished: bool,
        run: &mut Sequentially<'_, E>,
    ) -> Result<bool, E> {
        let mut calls: Vec<_> = (0..history.calls.len()).collect();
        calls.retain(|&call| history.calls[call].was_made());
        calls.retain(|&call| with_unfinished || !history.calls[call].is_unfinished());
        // The order in which the calls ended is the likeliest to fit.
        crate::util::sorting::sort_by(&mut calls, |&a, &b| {
            history.calls[a].end.cmp(&history.calls[b].end)
        });
        let is_optional = |call: usize| {
            let operation = &history.calls[call];
            operation.was_cancelled()
                || operation
                    .reply()
                    .is_some_and(|reply| reply.is_spurious && history.overlaps_another(call))
        };
        let required = calls.iter().copied().filter(|&call| !is_optional(call)).collect();
        Linearizer { orders: self, plan, history, calls, required, run }
            .complete(&mut Vec::new(), &History::default())
    }

    /// A history that starts with `order`, if those calls can all be made. If none is known yet,
    /// `order` is run together with the calls that are `likely` to follow.
    fn history<E>(
        &mut self,
        order: &[usize],
        likely: &mut dyn Iterator<Item = usize>,
        run: &mut Sequentially<'_, E>,
    ) -> Result<Option<Rc<History>>, E> {
        let next = self.known.range(order.to_vec()..).next();
        let history = match next.filter(|(known, _)| known.starts_with(order)) {
            Some((_, history)) => Rc::clone(history),
            None => {
                let longer: Vec<_> = order.iter().copied().chain(likely).collect();
                let history = Rc::new(run(&longer)?);
                self.rests_on_time |= history.rests_on_time;
                let told = longer[..history.sequence.len().max(order.len())].to_vec();
                self.known.insert(told, Rc::clone(&history));
                history
            }
        };
        Ok(history.sequence.starts_with(order).then_some(history))
    }

    /// An order whose last call does not always give the same result, and two of those as text.
    /// The sequential start of `history` is such an order too.
    pub(super) fn find_unsteady<E>(
        &self,
        history: &History,
        run: &mut Sequentially<'_, E>,
    ) -> Result<Option<(Vec<usize>, String)>, E> {
        for known in
            [history].into_iter().chain(self.known.values().map(|known| &**known)).take(RECHECKED.0)
        {
            // Which of two waiting calls is served first may rightly differ.
            let is_alone = |call: &&usize| {
                known.calls[**call].reply().is_some() && !known.overlaps_another(**call)
            };
            let order: Vec<_> = known.sequence.iter().take_while(is_alone).copied().collect();
            for _ in 0..RECHECKED.1 {
                let again = run(&order)?;
                for (at, &call) in order.iter().enumerate() {
                    if let (Some(old), Some(new)) =
                        (known.calls[call].reply(), again.calls[call].reply())
                        && !old.is_same(new)
                    {
                        let answers = format!("{:?}, and then {:?}", old.answer, new.answer);
                        return Ok(Some((order[..=at].to_vec(), answers)));
                    }
                }
            }
        }
        Ok(None)
    }
}

/// The search for an order that explains one history.
struct Linearizer<'a, 'r, E> {
    orders: &'a mut Orders,
    plan: &'a CallPlan,
    history: &'a History,
    /// The calls that an order may have, and those that it must have. A cancelled call, or one with a
    /// spurious result, may have had no effect.
    calls: Vec<usize>,
    required: Vec<usize>,
    run: &'a mut Sequentially<'r, E>,
}

impl<E> Linearizer<'_, '_, E> {
    /// Whether `order`, which fits so far and gave `sequential`, can be completed.
    fn complete(&mut self, order: &mut Vec<usize>, sequential: &History) -> Result<bool, E> {
        let (history, steps) = (self.history, order.len());
        let mut waiting = order.clone();
        waiting.retain(|&call| reply_after(sequential, steps, call).is_none());
        if self.required.iter().all(|call| order.contains(call))
            && waiting.iter().all(|&call| history.calls[call].is_unfinished())
        {
            return Ok(true);
        }
        for call in self.calls.clone() {
            if !self.may_follow(call, order, &waiting) {
                continue;
            }
            order.push(call);
            let mut likely = self.required.iter().copied().filter(|call| !order.contains(call));
            if let Some(next) = self.orders.history(order, &mut likely, self.run)? {
                let fits = |&call: &usize| {
                    let seen = &history.calls[call];
                    reply_after(&next, steps + 1, call).is_none_or(|reply| {
                        seen.was_cancelled() || are_same(seen.reply(), Some(reply))
                    })
                };
                if waiting.iter().chain([&call]).all(fits)
                    && self.all_must_wait(&waiting, order, &next)?
                    && self.complete(order, &next)?
                {
                    return Ok(true);
                }
            }
            order.pop();
        }
        Ok(false)
    }

    /// A call that had returned before another began must do so in the order too.
    fn may_follow(&self, call: usize, order: &[usize], waiting: &[usize]) -> bool {
        let (history, thread) = (self.history, self.plan.0[call].thread);
        let is_missing = |other: &usize| !order.contains(other) && history.precedes(*other, call);
        let is_in_the_way =
            |&other: &usize| history.precedes(other, call) || self.plan.0[other].thread == thread;
        order.iter().all(|&other| other != call && !history.precedes(call, other))
            && !self.required.iter().any(is_missing)
            && !waiting.iter().any(is_in_the_way)
    }

    /// Whether each of the calls that were `waiting` during the last step of `order` had to be: if it
    /// is made only afterwards, then it waits, or the other calls give other results.
    fn all_must_wait(
        &mut self,
        waiting: &[usize],
        order: &[usize],
        sequential: &History,
    ) -> Result<bool, E> {
        let steps = order.len();
        for &call in waiting {
            let others = order.iter().copied().filter(|&other| other != call);
            let moved: Vec<_> = others.clone().chain([call]).collect();
            let Some(later) = self.orders.history(&moved, &mut std::iter::empty(), self.run)?
            else {
                continue;
            };
            let is_unchanged = |other| {
                are_same(
                    reply_after(sequential, steps, other),
                    reply_after(&later, steps - 1, other),
                )
            };
            if reply_after(&later, steps, call).is_some() && others.clone().all(is_unchanged) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
