//! Tests a type under concurrent calls, for `#[hypo::concurrent]`.
//!
//! An example is a program: a sequential start, and calls for each thread. It is executed many times,
//! each on a fresh value and with its arguments drawn again from the same choices. Each execution
//! must be linearizable: its results must be those of some order of the calls, made one at a time.
//!
//! ```text
//! search       executes one program under many schedules
//!   program    executes it once, and judges that
//!   tally      counts schedules, and the threads that are left behind
//!   orders     looks for an order that explains the results
//!   execution  draws the calls, and has them made by `threads` or by `tasks`
//!     plan       which thread makes which call
//!     lane       the calls of one thread, and how they are polled and cancelled
//!     stall      decides when calls that have not returned never will
//!   history    what each call gave, and when
//!   lines      a history as the report shows it
//! stuck        fails any other `async` property whose body nothing will wake
//! snapshot     what the threads of the process are doing, for `stall` and `stuck`
//! ```

mod execution;
mod history;
mod lane;
mod lines;
mod orders;
mod plan;
mod program;
mod search;
mod snapshot;
mod stall;
mod stuck;
mod tally;
mod tasks;
mod threads;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use execution::{EnterRuntime, Execution};
pub use history::{Answer, Reply};
pub use lane::{Job, SendJob, Task};
pub use plan::ConcurrentRule;
pub use search::Race;
pub use stuck::unless_stuck;
pub use tally::SCHEDULES_VARIABLE;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
