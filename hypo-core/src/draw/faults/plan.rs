//! The faults of a plan, and the points that they are aimed at.

use std::hash::BuildHasher;

use fnv::FnvBuildHasher;

/// What the tested code does at a point. Stored buffers hold these positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Read,
    Write,
    Flush,
    Seek,
    Close,
    /// A future is about to be polled: for the first time, or after it was woken.
    Poll,
    /// A future has just returned `Pending`.
    Wait,
    /// Inside `panicking`, a tracked value is used or `may_panic` is called.
    Use,
    /// `fails` is called.
    Call,
}

/// What a fault does, from the mildest to the harshest. Stored buffers hold these positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Short,
    Pending,
    Interrupted,
    Cancel,
    Fail,
    Error,
    End,
    LastingError,
    Panic,
}

impl Operation {
    pub(super) const ALL: [Self; 9] = {
        use Operation::*;
        [Read, Write, Flush, Seek, Close, Poll, Wait, Use, Call]
    };

    /// The set of actions that make sense for it.
    pub(super) fn actions(self) -> u32 {
        use Action::*;
        let control = Pending.bit() | Error.bit() | LastingError.bit();
        match self {
            Self::Read => control | Short.bit() | Interrupted.bit() | End.bit(),
            Self::Write => control | Short.bit() | Interrupted.bit(),
            Self::Flush | Self::Seek | Self::Close => control,
            Self::Poll | Self::Wait => Cancel.bit(),
            Self::Use => Panic.bit(),
            Self::Call => Fail.bit(),
        }
    }
}

impl Action {
    pub(crate) const ALL: [Self; 9] = {
        use Action::*;
        [Short, Pending, Interrupted, Cancel, Fail, Error, End, LastingError, Panic]
    };

    /// The set that holds only this action.
    pub(crate) fn bit(self) -> u32 {
        1 << self as u32
    }

    /// Whether it counts for `Faults::failed`. A healthy stream may do all the others.
    pub(super) fn is_failure(self) -> bool {
        !matches!(self, Self::Short | Self::Pending | Self::Interrupted)
    }
}

/// Names a point. Each source counts its own points, so that other threads do not move them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub(crate) operation: Operation,
    /// Which stream, future or `panicking` closure, from 0 in the order in which they were made.
    pub(crate) source: u32,
    /// The label of a `fails`, which stands for its source.
    pub(crate) label: String,
    /// Which such operation of that source, from 0.
    pub(crate) nth: u32,
}

/// Where a fault happens.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    At(Address),
    /// At about one in so many of the points that allow it. Random examples have such faults, since
    /// they cannot know which points the body will reach.
    Scattered {
        one_in: u32,
        seed: u32,
    },
}

/// One entry of a plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fault {
    pub(crate) action: Action,
    /// The most bytes of a short transfer. It is 1 for any other action.
    pub(crate) bytes: u32,
    pub(crate) target: Target,
}

impl Fault {
    /// How often it may happen in one run. The limit lets a loop that retries end.
    pub(super) fn most_times(&self) -> u32 {
        if self.action == Action::Short { 1_000 } else { 32 }
    }

    pub(super) fn hits(&self, address: &Address) -> bool {
        match self.target {
            Target::At(ref own) => own == address,
            Target::Scattered { one_in, seed } => scatter(seed, address).is_multiple_of(one_in),
        }
    }
}

/// A hash of the address, by the finaliser of MurmurHash3. Stored plans rest on it, so it is fixed.
fn scatter(seed: u32, Address { operation, source, label, nth }: &Address) -> u32 {
    let words = [*operation as u32, *source, *nth].into_iter().chain(label.bytes().map(u32::from));
    words.fold(seed, |hash, word| {
        let hash = (hash ^ word).wrapping_add(0x9e37_79b9);
        let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
        let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
        hash ^ hash >> 16
    })
}

/// A fault of an example, which may have several `Faults` values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Aimed {
    /// Which of those values has it, from 0.
    pub(crate) owner: usize,
    pub(crate) fault: Fault,
}

impl Aimed {
    /// Its point, unless it is scattered.
    pub(crate) fn address(&mut self) -> Option<&mut Address> {
        match &mut self.fault.target {
            Target::At(address) => Some(address),
            Target::Scattered { .. } => None,
        }
    }

    /// Tells a list of faults from others.
    pub(crate) fn fingerprint(faults: &[Self]) -> u64 {
        FnvBuildHasher::default().hash_one(faults)
    }
}

/// Orders the faults of examples: aimed ones before scattered ones, then the fewest, then the
/// mildest. Between two failures, this counts before the simplicity of their arguments.
pub(crate) fn severity(faults: &[Aimed]) -> (bool, usize, usize) {
    let is_scattered = |aimed: &Aimed| matches!(aimed.fault.target, Target::Scattered { .. });
    let harshness = faults.iter().map(|aimed| aimed.fault.action as usize).sum();
    (faults.iter().any(is_scattered), faults.len(), harshness)
}
