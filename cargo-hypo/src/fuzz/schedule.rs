//! Shares the processors among the properties, until the time is up or all have failed.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use anyhow::Result;
use hypo_core::fuzz::{Stage, Task};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::display::Display;
use super::shared::Exchange;
use super::subject::{Notice, State, Subject};
use super::worker::Worker;

const TICK: Duration = Duration::from_millis(20);

/// A worker keeps its processor this long, and at least ten times as long as it took to start.
const TURN: Duration = Duration::from_millis(500);

/// A worker is then replaced, so that a leak in the tested code cannot grow for ever.
const LONGEST_LIFE: Duration = Duration::from_secs(300);

/// After Ctrl-C, workers get this long to save their corpus.
const GRACE: Duration = Duration::from_secs(2);

struct Schedule {
    subjects: Vec<Subject>,
    workers: Vec<Worker>,
    jobs: usize,
    display: Display,
    exchange: Option<Exchange>,
    warnings: Sender<String>,
}

pub fn run(
    subjects: Vec<Subject>,
    jobs: usize,
    time: Option<Duration>,
    server: Option<redis::Client>,
) -> Result<ExitCode> {
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
    }
    let (warnings, received) = channel();
    let exchange = server.map(|server| Exchange::start(server, &subjects, warnings.clone()));
    let display = Display::new(&subjects, jobs);
    let mut schedule =
        Schedule { subjects, workers: Vec::new(), jobs, display, exchange, warnings };

    let (started, mut interrupted_at) = (Instant::now(), None);
    let mut looked = started;
    loop {
        let now = Instant::now();
        // Ctrl-Z or a closed lid stops the tool, and must not make a hang of a worker.
        let tick = (now - std::mem::replace(&mut looked, now)).min(TICK * 10);
        if interrupted.load(Relaxed) {
            interrupted_at.get_or_insert(now);
        }
        schedule.look(tick)?;
        let is_ending = time.is_some_and(|time| now - started >= time);
        match interrupted_at {
            Some(at) if now - at > GRACE => break,
            Some(_) => schedule.workers.iter().for_each(Worker::stop),
            None => schedule.assign(is_ending)?,
        }
        received.try_iter().for_each(|warning| schedule.display.warn(warning));
        if schedule.workers.is_empty() {
            break;
        }
        schedule.display.refresh(&schedule.subjects);
        std::thread::sleep(TICK);
    }
    schedule.wind_up();
    received.try_iter().for_each(|warning| schedule.display.warn(warning));
    schedule.display.finish(&schedule.subjects);
    let failed = schedule.subjects.iter().any(|subject| subject.state == State::Failed);
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The lowest goes next: the property that made progress most recently. All its time counts a
/// little, so that one which always finds something new cannot starve the others.
fn turn_order(stale: Duration, spent: Duration, workers: usize) -> Duration {
    (stale + spent / 8 + TURN) * (workers as u32 + 1)
}

impl Schedule {
    fn look(&mut self, tick: Duration) -> Result<()> {
        for mut worker in std::mem::take(&mut self.workers) {
            let (index, task, status) = (worker.subject, worker.task, worker.status()?);
            let subject = &mut self.subjects[index];
            let done = worker.look(tick, subject.property.timeout);
            subject.advance(&worker, done, tick);
            let notice = match status {
                Some(status) => subject.settle(task, worker.end(status)?),
                None => {
                    self.workers.push(worker);
                    subject.require_valid(false)
                }
            };
            self.tell(index, notice);
        }
        for index in self.exchange.iter().flat_map(Exchange::failed_elsewhere) {
            self.subjects[index].stale = Duration::ZERO;
        }
        Ok(())
    }

    fn tell(&mut self, index: usize, notice: Option<Notice>) {
        let Some(notice) = notice else { return };
        if let (Notice::Failure(_), Some(exchange)) = (&notice, &self.exchange) {
            exchange.share_failures(index);
        }
        self.display.tell(&self.subjects[index], notice);
    }

    /// Stops the workers whose time is up, and starts others.
    fn assign(&mut self, is_ending: bool) -> Result<()> {
        for at in 0..self.workers.len() {
            let worker = &self.workers[at];
            let is_wanted = !is_ending && self.subjects[worker.subject].state == State::Ready;
            let turn = TURN.max(worker.loading * 10);
            let turn_is_over = worker.turn_began.is_some_and(|began| began.elapsed() >= turn);
            if !is_wanted || worker.started.elapsed() > LONGEST_LIFE {
                worker.stop();
            } else if turn_is_over && self.next(Some(at)) == Some((worker.subject, Task::Fuzz)) {
                self.workers[at].turn_began = Some(Instant::now());
            } else if turn_is_over {
                worker.stop();
            }
        }
        while self.workers.len() < self.jobs {
            // Once the time is up, only what a worker died of is still looked into.
            let is_due = |&(index, task): &(usize, Task)| {
                !is_ending || (task != Task::Fuzz && self.subjects[index].runs > 0)
            };
            let Some((index, task)) = self.next(None).filter(is_due) else { break };
            let subject = &mut self.subjects[index];
            self.workers.push(Worker::start(index, subject, task, self.warnings.clone())?);
            if task != Task::Fuzz {
                subject.state = State::Checking;
            }
        }
        Ok(())
    }

    /// The subject and the task for a free processor, as if the worker at `without` had ended.
    fn next(&self, without: Option<usize>) -> Option<(usize, Task)> {
        let choices = self.subjects.iter().enumerate().filter_map(|(index, subject)| {
            let others = self.workers.iter().enumerate().filter(|&(at, _)| Some(at) != without);
            let count = others.filter(|(_, w)| w.subject == index && !w.is_stopping()).count();
            let (class, task) = match subject.state {
                State::Needs(task) if subject.runs > 0 => (0, task),
                State::Needs(task) => (1, task),
                State::Ready => (2, Task::Fuzz),
                _ => return None,
            };
            Some(((class, turn_order(subject.stale, subject.spent, count)), index, task))
        });
        choices.min_by_key(|&(order, ..)| order).map(|(_, index, task)| (index, task))
    }

    /// Kills the workers that are left after Ctrl-C, and records how far each property got.
    fn wind_up(&mut self) {
        for worker in std::mem::take(&mut self.workers) {
            let subject = &mut self.subjects[worker.subject];
            if worker.board.stage() == Stage::Shrinking && !subject.is_over() {
                subject.state = State::Failed;
                let text = "Shrinking was interrupted. `cargo test` replays the stored failure.";
                self.tell(worker.subject, Some(Notice::Failure(text.to_owned())));
            }
        }
        for index in 0..self.subjects.len() {
            self.subjects[index].record();
            let notice = self.subjects[index].require_valid(true);
            self.tell(index, notice);
        }
        if let Some(exchange) = self.exchange.take() {
            exchange.finish();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_property_that_makes_progress_gets_most_turns_but_not_all() {
        let (mut lively, mut stale) = (Duration::ZERO, Duration::ZERO);
        for _ in 0..1000 {
            if turn_order(Duration::ZERO, lively, 0) <= turn_order(stale, stale, 0) {
                lively += TURN;
            } else {
                stale += TURN;
            }
        }
        assert!(lively > stale * 5 && stale > lively / 20, "{lively:?} and {stale:?}");
    }
}
