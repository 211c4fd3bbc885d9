//! The tasks as one `#[given]` test, for the script `kept` to fuzz and to run.
//!
//! `TASK` is the index of a task in the list that `preconditions list` prints. The code has that
//! task's bug if `BUG` is set.

use crate::tasks::{Group, Input};

struct Chosen {
    group: Box<dyn Group>,
    task: usize,
    has_bug: bool,
}

thread_local! {
    static CHOSEN: Chosen = {
        let mut task: usize = std::env::var("TASK").map_or(0, |task| task.parse().expect("an index"));
        let kinds = crate::tuned::all().into_iter().chain(crate::held_out::all());
        let group = kinds.flat_map(|kind| kind.groups).find(|group| {
            task.checked_sub(group.names().len()).inspect(|&rest| task = rest).is_none()
        });
        let has_bug = std::env::var_os("BUG").is_some();
        Chosen { group: group.expect("there is such a task"), task, has_bug }
    };
}

#[hypo::given(CHOSEN.with(|chosen| chosen.group.inputs()))]
fn task(input: Box<dyn Input>) {
    CHOSEN.with(|chosen| chosen.group.check(chosen.task, chosen.has_bug, &*input));
}
