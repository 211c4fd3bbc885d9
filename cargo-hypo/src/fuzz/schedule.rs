//! Shares the processors among the properties, until the time is up or all have failed.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use hypo_core::cli::fuzz::Task;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::display::Display;
use super::shared::Exchange;
use super::target::{Notice, State, Target};
use super::worker::{Orders, TICK, Worker};

/// A worker keeps its processor this long, and at least ten times as long as it took to start.
const TURN: Duration = Duration::from_millis(500);

/// A worker is replaced after this long, so that a leak in the tested code cannot grow for ever.
const LONGEST_LIFE: Duration = Duration::from_secs(300);

/// After Ctrl-C or `--time`, workers get this long to save their corpus and to report.
const GRACE: Duration = Duration::from_secs(3);

/// This many workers that are held up do not count as jobs, so that the others go on.
const MOST_EXTRA: usize = 4;

/// A property gets no new worker while this many of its own are held up.
const MOST_HELD_UP: usize = 2;

struct Schedule<'a> {
    targets: &'a mut [Target],
    workers: Vec<Worker>,
    jobs: usize,
    orders: Orders,
    display: Display,
    exchange: Option<Exchange>,
    warnings: Sender<String>,
}

pub fn run(
    targets: &mut [Target],
    orders: &Orders,
    jobs: usize,
    time: Option<Duration>,
    server: Option<redis::Client>,
) -> Result<ExitCode> {
    let [interrupted, has_ended] = [false; 2].map(|flag| Arc::new(AtomicBool::new(flag)));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
        // Ctrl-C must still end the work of `--coverage`, which comes afterwards.
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&has_ended))?;
    }
    let (warnings, received) = channel();
    let exchange = server.map(|server| Exchange::start(server, targets, warnings.clone()));
    let exchange = exchange.transpose()?;
    let (display, workers) = (Display::new(targets, jobs), Vec::new());
    let deadline = time.and_then(|time| SystemTime::now().checked_add(time));
    let orders = Orders { deadline, ..orders.clone() };
    let mut schedule = Schedule { targets, workers, jobs, orders, display, exchange, warnings };

    let (started, mut interrupted_at) = (Instant::now(), None);
    let mut polled = started;
    loop {
        let now = Instant::now();
        // Time for which the tool was suspended must not count toward a worker's timeout.
        let tick = (now - std::mem::replace(&mut polled, now)).min(TICK * 10);
        if interrupted.load(Relaxed) || schedule.exchange.as_ref().is_some_and(Exchange::has_ended)
        {
            interrupted_at.get_or_insert(now);
        }
        schedule.poll(tick)?;
        let overtime = time.and_then(|time| (now - started).checked_sub(time));
        match interrupted_at {
            _ if overtime > Some(GRACE) => break,
            Some(at) if now - at > GRACE => break,
            Some(_) => schedule.workers.iter().for_each(Worker::stop),
            None => schedule.assign(overtime.is_some())?,
        }
        received.try_iter().for_each(|warning| schedule.display.warn(warning));
        if schedule.workers.is_empty() {
            break;
        }
        schedule.display.refresh(schedule.targets);
        std::thread::sleep(TICK);
    }
    let shared = schedule.finish();
    received.try_iter().for_each(|warning| schedule.display.warn(warning));
    schedule.display.finish(schedule.targets);
    has_ended.store(true, Relaxed);
    shared?;
    let failed = schedule.targets.iter().any(|target| target.state == State::Failed);
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The property with the lowest value runs next: mostly, the one that made progress last. Its total
/// time counts too, so that one which always finds something new cannot starve the others.
fn turn_order(since_progress: Duration, spent: Duration, workers: usize) -> Duration {
    (since_progress + spent / 8 + TURN) * (workers as u32 + 1)
}

impl Schedule<'_> {
    fn poll(&mut self, tick: Duration) -> Result<()> {
        for mut worker in std::mem::take(&mut self.workers) {
            let (index, task, status) = (worker.target, worker.task, worker.status()?);
            let target = &mut self.targets[index];
            let done = worker.poll(tick, target.property.timeout);
            target.advance(&worker, done, tick);
            let notice = match status {
                Some(status) => target.worker_ended(task, worker.end(status)?),
                None if target.is_over() && worker.is_held_up() => target.cut_short(worker),
                None => {
                    let notice = target.notice_failure(&worker);
                    self.workers.push(worker);
                    notice.or_else(|| target.require_valid(false))
                }
            };
            self.notify(index, notice);
        }
        for index in self.exchange.iter().flat_map(Exchange::failed_elsewhere) {
            self.targets[index].hurry();
        }
        Ok(())
    }

    fn notify(&mut self, index: usize, notice: Option<Notice>) {
        let Some(notice) = notice else { return };
        if let (Notice::Failure(_), Some(exchange)) = (&notice, &self.exchange) {
            exchange.share_failures(index);
        }
        self.display.notify(&self.targets[index], notice);
    }

    /// Stops the workers whose time is up, and starts others.
    fn assign(&mut self, is_ending: bool) -> Result<()> {
        for at in 0..self.workers.len() {
            let worker = &self.workers[at];
            let is_wanted = !is_ending && self.targets[worker.target].state == State::Ready;
            let turn = TURN.max(worker.loading * 10);
            let turn_is_over = worker.turn_began.is_some_and(|began| began.elapsed() >= turn);
            if !is_wanted || worker.started.elapsed() > LONGEST_LIFE {
                worker.stop();
            } else if worker.is_held_up() {
                continue;
            } else if turn_is_over
                && self.next(Some(at)) == Some((worker.target, Task::Fuzz))
                && !self.targets[worker.target].wants_other_than(worker)
            {
                self.workers[at].turn_began = Some(Instant::now());
            } else if turn_is_over {
                worker.stop();
            }
        }
        // A worker that was held up has come back, and the one that stood in for it makes room.
        if self.running(|worker| !worker.is_stopping()) > self.jobs {
            self.workers
                .iter()
                .rfind(|worker| worker.task == Task::Fuzz && !worker.is_held_up())
                .inspect(|worker| worker.stop());
        }
        while self.running(|_| true) < self.jobs && self.workers.len() < self.jobs + MOST_EXTRA {
            // Once the time is up, the only new task is to check an input that killed a worker.
            let is_due = |&(index, task): &(usize, Task)| {
                !is_ending || (task != Task::Fuzz && self.targets[index].runs > 0)
            };
            let Some((index, task)) = self.next(None).filter(is_due) else { break };
            let target = &mut self.targets[index];
            let warnings = self.warnings.clone();
            self.orders.uses_private = target.wants_private();
            self.workers.push(Worker::start(
                index,
                target.assignment(),
                task,
                &self.orders,
                warnings,
            )?);
            if task != Task::Fuzz {
                target.state = State::Checking;
            }
        }
        Ok(())
    }

    /// How many of the workers that `counts` picks are not held up.
    fn running(&self, counts: impl Fn(&Worker) -> bool) -> usize {
        self.workers.iter().filter(|worker| counts(worker) && !worker.is_held_up()).count()
    }

    /// The target and the task for a free processor, as if the worker at `without` had ended.
    fn next(&self, without: Option<usize>) -> Option<(usize, Task)> {
        let choices = self.targets.iter().enumerate().filter_map(|(index, target)| {
            let others = self.workers.iter().enumerate().filter(|&(at, _)| Some(at) != without);
            let count = others.filter(|(_, w)| w.target == index && !w.is_stopping()).count();
            let held_up =
                self.workers.iter().filter(|w| w.target == index && w.is_held_up()).count();
            let (class, task) = match target.state {
                State::Needs(task) if target.runs > 0 => (0, task),
                State::Needs(task) => (1, task),
                State::Ready if held_up < MOST_HELD_UP => (2, Task::Fuzz),
                _ => return None,
            };
            Some(((class, turn_order(target.since_progress, target.spent, count)), index, task))
        });
        choices.min_by_key(|&(order, ..)| order).map(|(_, index, task)| (index, task))
    }

    /// Kills the workers that are left, and records how far each property got.
    fn finish(&mut self) -> Result<()> {
        for worker in std::mem::take(&mut self.workers) {
            let index = worker.target;
            let notice = self.targets[index].cut_short(worker);
            self.notify(index, notice);
        }
        for index in 0..self.targets.len() {
            self.targets[index].record();
            let notice = self.targets[index].require_valid(true);
            self.notify(index, notice);
        }
        self.exchange.take().map_or(Ok(()), Exchange::finish)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_property_that_makes_progress_gets_most_turns_but_not_all() {
        let (mut progressing, mut since_progress) = (Duration::ZERO, Duration::ZERO);
        for _ in 0..1000 {
            if turn_order(Duration::ZERO, progressing, 0)
                <= turn_order(since_progress, since_progress, 0)
            {
                progressing += TURN;
            } else {
                since_progress += TURN;
            }
        }
        assert!(
            progressing > since_progress * 5 && since_progress > progressing / 20,
            "{progressing:?} and {since_progress:?}"
        );
    }
}
