//! Which of the many images that the model allows are worth building.

use super::{DiskEdit, FileLog, OperationKind};
use crate::util::rng::Rng;

/// Up to this many edits are each lost alone: the newest half, and others spread over the rest.
const LOST_ALONE: usize = 32;

/// Up to this many random losses are tried at one point.
const RANDOM_LOSSES: usize = 6;

/// A loss of power after the operation at `after`, at which the `lost` edits were not on disk.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Crash {
    pub(crate) after: usize,
    pub(crate) lost: Vec<usize>,
}

/// A way to pick the edits that a crash loses, among those at risk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    /// As when the process is killed.
    Nothing,
    /// The names arrive, but no pages or lengths.
    Data,
    /// The lengths arrive too, so that appended bytes read as zeros.
    Pages,
    Names,
    Everything,
    /// Only the newest write arrives, as a commit record may before its data.
    EarlierWrites,
    /// One edit, counted from the newest.
    Edit(usize),
    /// Each edit by chance, from this seed.
    Random(usize),
}

impl FileLog {
    /// The points to crash at, each with the losses to try there.
    ///
    /// What can be lost at one point can still be lost just before the next sync. So the losses
    /// that pick single edits are tried only there, and where a step ends.
    pub(crate) fn losses(&self, loses_power: bool) -> Vec<(usize, Loss)> {
        let mut losses = Vec::new();
        for (after, operation) in self.operations.iter().enumerate() {
            let next = self.operations.get(after + 1);
            let is_end = |kind| matches!(kind, OperationKind::Return | OperationKind::End);
            // The end of a step has the same images, and promises no less.
            if next.is_some_and(|next| is_end(next.kind) && next.step == operation.step)
                && operation.kind != OperationKind::End
            {
                continue;
            }
            let mut add = |loss| losses.push((after, loss));
            add(Loss::Nothing);
            let count = operation.at_risk;
            if loses_power && count > 0 {
                add(Loss::Data);
                add(Loss::Pages);
                if is_end(operation.kind)
                    || next.is_none_or(|next| next.kind == OperationKind::Sync)
                {
                    [Loss::Names, Loss::Everything, Loss::EarlierWrites]
                        .into_iter()
                        .for_each(&mut add);
                    let half = count.min(LOST_ALONE / 2);
                    let older = (half..count).step_by((count - half).div_ceil(half).max(1));
                    (0..half).chain(older).map(Loss::Edit).for_each(&mut add);
                    (0..RANDOM_LOSSES.min(count.saturating_sub(2)))
                        .map(Loss::Random)
                        .for_each(&mut add);
                }
            }
            if operation.kind == OperationKind::End {
                break;
            }
        }
        losses
    }

    /// How much must go wrong for a crash. A kill is simplest. Next comes a loss after a call has
    /// returned, which is easy to follow.
    pub(crate) fn complexity(&self, after: usize, loss: Loss) -> u8 {
        if loss == Loss::Nothing { 0 } else { 2 - u8::from(self.operations[after].has_returned) }
    }

    /// The crash after the operation at `after` that loses what `loss` picks.
    pub(crate) fn crash(&self, after: usize, loss: Loss) -> Crash {
        let at_risk = if loss == Loss::Nothing { Vec::new() } else { self.at_risk(after) };
        let is_page = |at: usize| matches!(self.edits[at], DiskEdit::Page { .. });
        let mut operations = self.operations[..=after].iter().map(|operation| &operation.edits);
        let newest_write = operations.rfind(|&edits| edits.clone().any(is_page));
        let mut rng =
            Rng::new(if let Loss::Random(seed) = loss { (after << 8 | seed) as u64 } else { 0 });
        let lost = self.with_dependents(&at_risk, &mut |at| match loss {
            Loss::Nothing => false,
            Loss::Data => self.edits[at].file().is_some(),
            Loss::Pages => is_page(at),
            Loss::Names => self.edits[at].file().is_none(),
            Loss::Everything => true,
            Loss::EarlierWrites => {
                is_page(at) && newest_write.is_some_and(|write| at < write.start)
            }
            Loss::Edit(age) => at == at_risk[at_risk.len() - 1 - age],
            // One lost name or length takes the later ones with it, so those are picked less often.
            Loss::Random(_) => {
                rng.one_in(if is_page(at) { 3 } else { 2 + at_risk.len() as u64 / 2 })
            }
        });
        Crash { after, lost }
    }
}
