//! Keeps the end of what a worker prints. A hung example may print without end.

use std::io::{self, PipeWriter, Read, Write};
use std::process::Command;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::messages::{RUN_BEGINS, RUN_ENDS};

/// The most that is shown of one example's output.
const KEPT: usize = 1 << 20;

/// How long to wait for the mark that ends an example's output, which the example may have lost by
/// redirecting its stderr.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Output {
    tail: Arc<(Mutex<Vec<u8>>, Condvar)>,
    writer: PipeWriter,
}

impl Output {
    /// Takes both stdout and stderr of `command`, and reads them on a thread until they are closed.
    pub(super) fn of(command: &mut Command) -> io::Result<Self> {
        let (mut pipe, writer) = io::pipe()?;
        command.stdout(writer.try_clone()?).stderr(writer.try_clone()?);
        let shared = Arc::<(Mutex<Vec<u8>>, Condvar)>::default();
        let output = Self { tail: Arc::clone(&shared), writer };
        crate::os::spawn::spawn(
            std::thread::Builder::new().name("hypo output".to_owned()),
            Box::new(move || {
                let mut piece = [0; 1 << 14];
                loop {
                    let len = match pipe.read(&mut piece) {
                        Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                        read => read.unwrap_or(0),
                    };
                    let mut tail = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
                    tail.extend_from_slice(&piece[..len]);
                    if tail.len() > 2 * KEPT {
                        tail.drain(..KEPT);
                    }
                    shared.1.notify_all();
                    if len == 0 {
                        return;
                    }
                }
            }),
        )?;
        Ok(output)
    }

    /// What the example printed that the worker has died of. A server that it started may still hold
    /// the pipe open, so this marks the end itself.
    pub(super) fn take_last(&mut self) -> String {
        let _ = self.writer.write_all(RUN_ENDS.as_bytes());
        self.take()
    }

    /// What the latest example printed, once its end has been marked.
    pub(super) fn take(&self) -> String {
        let (tail, changed) = &*self.tail;
        let tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        let goes_on = |tail: &mut Vec<u8>| !String::from_utf8_lossy(tail).contains(RUN_ENDS);
        let waited = changed.wait_timeout_while(tail, PATIENCE, goes_on);
        let bytes = std::mem::take(&mut *waited.unwrap_or_else(PoisonError::into_inner).0);
        let text = String::from_utf8_lossy(&bytes);
        let run = text.rsplit(RUN_BEGINS).next().and_then(|run| run.split(RUN_ENDS).next());
        let run = run.unwrap_or_default();
        match (run.len().saturating_sub(KEPT)..).find(|&at| run.is_char_boundary(at)) {
            Some(at @ 1..) => format!("[earlier output is left out]\n{}", &run[at..]),
            _ => run.to_owned(),
        }
    }
}
