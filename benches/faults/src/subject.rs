//! A property, in a form that the tables can run whatever its arguments are.

use std::fmt::Debug;

use hypo::Faults;
use hypo::prelude::*;

use crate::streams::{self, Streams};

pub struct Subject {
    pub name: &'static str,
    /// Runs the property. Gives how often the body ran, and the failure.
    pub check: Box<dyn Fn(&Settings) -> (u32, Option<Failure>)>,
}

pub struct Failure {
    pub faults: usize,
    pub text: String,
}

pub struct Bug {
    pub subject: Subject,
    /// The fewest faults that show it.
    pub fewest: usize,
    /// For a seed and a longest transfer, the runs that partial-io takes to find it.
    pub peer: Option<Box<dyn Fn(u64, usize) -> Option<u32>>>,
}

pub fn subject<T: Arbitrary + Debug>(
    name: &'static str,
    property: impl Fn(T, Faults) + 'static,
) -> Subject {
    let check = move |settings: &Settings| {
        let mut runs = 0;
        let result = hypo::check(settings, st::any::<(T, Faults)>(), |(input, faults)| {
            runs += 1;
            property(input, faults);
        });
        let failure = result.err().map(|failure| Failure {
            // Each fault of a plan is a point, a colon and an action. `Faults::plan` has no space.
            faults: format!("{:?}", failure.value().1).matches(": ").count(),
            text: format!("{:?} {:?}", failure.value(), failure.message()),
        });
        (runs, failure)
    };
    Subject {
        name,
        check: Box::new(check),
    }
}

pub fn bug<T: Arbitrary + Debug + 'static>(
    name: &'static str,
    fewest: usize,
    property: fn(T, Faults),
) -> Bug {
    Bug {
        subject: subject(name, property),
        fewest,
        peer: None,
    }
}

/// A bug of a blocking stream. Each library generates `T` in its default way.
pub fn stream_bug<T: Arbitrary + proptest::arbitrary::Arbitrary + 'static>(
    name: &'static str,
    fewest: usize,
    property: fn(T, &Streams),
) -> Bug {
    let subject = subject(name, move |input, faults| {
        property(input, &Streams::Hypo(faults))
    });
    let peer = move |seed, limit| streams::runs_of_peer(seed, limit, property);
    Bug {
        subject,
        fewest,
        peer: Some(Box::new(peer)),
    }
}
