//! Tests a type under concurrent calls, for `#[hypo::concurrent]`.
//!
//! An example is a program: a sequential start, and calls for each thread. It is run many times,
//! each on a fresh value and with its arguments drawn again from the same choices. The results of
//! each run must be those of some order of the calls, made one at a time.
//!
//! ```text
//! search      runs one program under many schedules, and judges each run
//!   orders    looks for an order that explains the results
//!   trial     one run: draws the calls, and hands them to `threads` or `tasks`
//! ```

mod history;
mod orders;
mod search;
mod tasks;
mod threads;
mod trial;

pub use history::Answer;
pub use search::Race;
pub use tasks::Task;
pub use threads::Job;
pub use trial::Trial;
