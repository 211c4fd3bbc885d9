//! Tests what a store loses in a crash, for `#[hypo::durable]`.
//!
//! An example is a state machine's program. It runs once while its file operations are logged. From
//! that log come images of what the disk could hold after a crash. Each is written into the folder,
//! and the store is opened on it. Only the program is shrunk and stored: its crashes are searched
//! again each time it runs.
//!
//! ```text
//! test          runs one example
//! simplify      finds the simplest crash of a failing program
//! search        tries the crashes and disk errors of one program
//!   explain     puts a finding into words
//!   priorities  picks the crashes that there is time for
//!   handover    what a worker passes on to the next one, if the store kills it
//!   program     runs the program again, and opens the image of a `scenario`
//!   run         one run of the macro's closure: the program, or a reopening
//!     folders   where the store runs, and where failed images are kept
//!     trace     logs the intercepted file operations, and makes one fail
//!       disk    the model of the disk
//! ```

mod disk;
mod explain;
mod folders;
mod handover;
mod priorities;
mod program;
mod run;
mod scenario;
mod search;
mod simplify;
mod spec;
mod test;
mod trace;

pub use folders::TestFolder;
pub use run::{EndOfRun, StoreRun};
pub use spec::StoreSpec;
pub use test::DurableTest;
use trace::Untraced;

use crate::draw::data::Data;
use crate::draw::stop::Stop;

/// Opens the store through its [`StoreRun`], takes the steps, and closes it.
type StoreBody<'a> = dyn FnMut(&mut Data, &mut StoreRun<'_>) + 'a;

/// Why a test cannot go on. It is no finding.
enum Refusal {
    Cause(String),
    /// The whole text of an error from a later run of the program.
    Whole(String),
}

impl From<Untraced> for Refusal {
    fn from(untraced: Untraced) -> Self {
        Self::Cause(untraced.to_string())
    }
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Self {
        Untraced::Io(error).into()
    }
}

impl Refusal {
    fn raise(self, spec: &StoreSpec) -> ! {
        Stop::Invalid(match self {
            Self::Cause(cause) => spec.error(&cause),
            Self::Whole(text) => text,
        })
        .raise()
    }
}
