//! The text for a failure that did not always repeat.

use crate::exec::{Cause, ExampleFailure};
use crate::phases::search::Flaky;
use crate::scheduler::IS_SCHEDULED;

const CAUSES: &str = "Likely causes are hash order (that of a `HashMap` or `HashSet`), threads, \
                      clocks, other randomness, and state that outlives an example.";

const CORRUPTION: &str = "Memory was misused, which shows in different ways from run to run. Miri or \
                          AddressSanitizer can say where.";

const SCHEDULES: &str = "Threads meet by chance here. `cargo hypo race` controls them.";

const UNSCHEDULED: &str = "hypo chose the schedule, so the tested code itself varies. Likely causes \
                           are state that outlives a program, as an epoch collector's does, \
                           randomness, and threads that began before the program.";

/// `example` is empty, or lines that show the input.
pub(crate) fn flaky(
    example: &str,
    first: &ExampleFailure,
    flaky: &Flaky,
    (file, line): (&str, u32),
) -> String {
    let Flaky { other, failures, runs, state_outlived } = flaky;
    let (verb, causes) = match first.cause {
        Cause::Race(_) if IS_SCHEDULED => ("failed: ", UNSCHEDULED),
        Cause::Race(_) => ("failed: ", SCHEDULES),
        _ if first.corrupts_memory() => ("", CORRUPTION),
        _ => ("", CAUSES),
    };
    let start = format!("  at {file}:{line}\n{example}At first it {verb}{first}");
    if *state_outlived {
        return format!(
            "Flaky: state outlived the first failure, so its input was not shrunk\n{start}\nAfter \
             that, other runs failed too. One {other}\nLook for a `static` or a shared fixture that \
             the failure left broken, such as a poisoned `Mutex`, and build it anew for each example."
        );
    }
    let share = match (failures, runs) {
        (_, 0) => String::new(),
        (0, _) => format!(", and did not fail so again in {runs} runs"),
        _ => format!(", and fails {failures} of {runs} runs"),
    };
    format!("Flaky: one input gave two outcomes{share}\n{start}\nOn replay it {other}\n{causes}")
}

/// The line that follows the pin, if the pin needs repeating.
pub(super) fn attempts(flaky: &Flaky) -> Option<String> {
    let attempts = flaky.attempts();
    (flaky.failures > 0).then(|| format!("With it:   #[settings(attempts = {attempts})]"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::Verdict;

    #[test]
    fn a_race_reads_as_a_sentence_and_names_the_remedy() {
        let race = ExampleFailure::new(Cause::Race(String::new()), "No order fits.".to_owned());
        let text = flaky("", &race, &Flaky::new(Verdict::Passed), ("a.rs", 1));
        assert!(text.contains("At first it failed: No order") && text.contains("cargo hypo race"));
    }
}
