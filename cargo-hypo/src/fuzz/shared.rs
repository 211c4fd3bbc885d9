//! Exchanges corpus and failures with other machines, through Redis or Valkey.
//!
//! An exchange takes a few round trips however many properties there are, since each step is one
//! pipeline for all of them. `mirror` has what is known of each property.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use redis::{Client, Connection, RedisError, RedisResult};

use super::mirror::{Hash, Mirror, Page};
use super::target::Target;

const INTERVAL: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(3);

/// The most commands in a pipeline of changes.
const MOST_COMMANDS: usize = 256;

/// The errors of a server that will be of use again in a while.
const PASSING_ERRORS: [&str; 5] = ["LOADING", "BUSY", "MASTERDOWN", "TRYAGAIN", "OOM"];

/// Checks the address, and that a server which answers there can be used.
pub fn server(address: &str) -> Result<Client> {
    // The address is not repeated, since it may hold a password.
    let server = Client::open(address)
        .context("--shared takes an address such as redis://HOST:6379, or rediss://HOST for TLS")?;
    match connect(&server) {
        Err(error) if !is_outage(&error) => Err(refusal(&server, &error)),
        _ => Ok(server),
    }
}

fn connect(server: &Client) -> Result<Connection> {
    let mut connection = server.get_connection_with_timeout(TIMEOUT)?;
    connection.set_read_timeout(Some(TIMEOUT))?;
    connection.set_write_timeout(Some(TIMEOUT))?;
    if redis::cmd("CLUSTER").arg("INFO").exec(&mut connection).is_ok() {
        bail!("it is part of a cluster, and hypo needs a single server");
    }
    // Any command on a key tells whether a password is missing.
    redis::cmd("HLEN").arg("hypo:1:").exec(&mut connection)?;
    Ok(connection)
}

/// Whether waiting may help, as it does not with a wrong password.
fn is_outage(error: &anyhow::Error) -> bool {
    let is_passing = |code: &str| PASSING_ERRORS.contains(&code);
    error.downcast_ref::<RedisError>().is_some_and(|error| {
        let replies = error.clone().into_server_errors().unwrap_or_default();
        error.is_io_error() && tls_error(error).is_none()
            || error.code().is_some_and(is_passing)
            || replies.iter().any(|(_, error)| is_passing(error.code()))
            || error.detail().is_some_and(|text| text.contains("max number of clients"))
    })
}

/// Why TLS failed, if it did. The client gives that as an error of I/O, but waiting would not help.
fn tls_error(error: &RedisError) -> Option<&rustls::Error> {
    let source = std::error::Error::source(error)?;
    let source =
        source.downcast_ref::<Arc<dyn Error + Send + Sync>>().map_or(source, |inner| &**inner);
    source.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref()
}

fn refusal(server: &Client, error: &anyhow::Error) -> anyhow::Error {
    let is_password = error.downcast_ref::<RedisError>().is_some_and(|error| {
        error.kind() == redis::ErrorKind::AuthenticationFailed || error.code() == Some("NOAUTH")
    });
    let hint = match error.downcast_ref().and_then(tls_error) {
        _ if is_password => "\nGive the right password, as in redis://:PASSWORD@HOST",
        Some(rustls::Error::InvalidCertificate(_)) => {
            "\nTo trust your own authority, name its certificate's file in SSL_CERT_FILE"
        }
        _ => "",
    };
    anyhow!("cannot share through {}: {error}{hint}", server.get_connection_info().addr())
}

/// The thread that talks to the server.
pub struct Exchange {
    failed_here: Sender<usize>,
    failed_elsewhere: Receiver<usize>,
    thread: JoinHandle<Result<()>>,
}

impl Exchange {
    /// Fetches what the server has before it returns, so that workers start from that.
    pub fn start(server: Client, targets: &[Target], warnings: Sender<String>) -> Result<Self> {
        let ((failed_here, to_share), (arrived, failed_elsewhere)) =
            (channel::<usize>(), channel());
        let mirrors = targets.iter().map(Mirror::new).collect::<Result<_>>()?;
        let (connection, outages, is_down) = (None, 0, false);
        let mut link = Link { server, connection, outages, is_down, mirrors, arrived, warnings };
        link.exchange()?;
        let thread = std::thread::spawn(move || {
            loop {
                match to_share.recv_timeout(INTERVAL) {
                    Ok(index) => link.mirrors[index].read_failures(),
                    Err(RecvTimeoutError::Timeout) => link.exchange()?,
                    Err(RecvTimeoutError::Disconnected) => return link.exchange(),
                }
            }
        });
        Ok(Self { failed_here, failed_elsewhere, thread })
    }

    /// Sends the stored examples of the target at `index`, now or when the server is back.
    pub fn share_failures(&self, index: usize) {
        let _ = self.failed_here.send(index);
    }

    /// The targets for which a failure has just arrived.
    pub fn failed_elsewhere(&self) -> impl Iterator<Item = usize> {
        self.failed_elsewhere.try_iter()
    }

    /// Whether it has met an error, which [`finish`](Self::finish) gives.
    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }

    /// Exchanges one last time, and ends the thread.
    pub fn finish(self) -> Result<()> {
        drop(self.failed_here);
        self.thread.join().expect("the exchange does not panic")
    }
}

struct Link {
    server: Client,
    connection: Option<Connection>,
    outages: u32,
    is_down: bool,
    mirrors: Vec<Mirror>,
    arrived: Sender<usize>,
    warnings: Sender<String>,
}

impl Link {
    fn exchange(&mut self) -> Result<()> {
        let result = self.try_exchange();
        let address = self.server.get_connection_info().addr();
        let warning = match (&result, std::mem::replace(&mut self.is_down, result.is_err())) {
            (Err(error), _) if !is_outage(error) => return Err(refusal(&self.server, error)),
            (Err(error), false) => {
                self.outages += 1;
                format!(
                    "cannot use the server at {address} ({error}); fuzzing goes on, and catches up when it is back"
                )
            }
            (Ok(()), true) => format!("the server at {address} is back"),
            _ => return Ok(()),
        };
        let again =
            if self.outages > 1 { format!(" (outage {})", self.outages) } else { String::new() };
        let _ = self.warnings.send(warning + &again);
        Ok(())
    }

    fn try_exchange(&mut self) -> Result<()> {
        let is_new = self.connection.is_none();
        let mut server = self.connection.take().map_or_else(|| connect(&self.server), Ok)?;
        let mut hashes: Vec<_> = self.mirrors.iter_mut().flat_map(Mirror::hashes).collect();
        let mut pipeline = redis::pipe();
        hashes.iter().for_each(|hash| _ = pipeline.hlen(&hash.key));
        for (hash, len) in hashes.iter_mut().zip(pipeline.query::<Vec<usize>>(&mut server)?) {
            hash.scan_if_changed(len, is_new);
        }
        // A new connection reads everything. Later, a large hash is read over several exchanges.
        while read_pages(&mut hashes, &mut server)? && is_new {}

        let mut commands = Vec::new();
        for (index, mirror) in self.mirrors.iter_mut().enumerate() {
            if mirror.reconcile(&mut commands)? {
                let _ = self.arrived.send(index);
            }
        }
        for commands in commands.chunks(MOST_COMMANDS) {
            pipeline.clear();
            commands.iter().for_each(|command| _ = pipeline.add_command(command.clone()));
            pipeline.exec(&mut server)?;
        }
        self.connection = Some(server);
        Ok(())
    }
}

/// Reads the next page of each hash that is being scanned. Tells whether there was one.
fn read_pages(hashes: &mut Vec<&mut Hash>, server: &mut Connection) -> RedisResult<bool> {
    let mut pipeline = redis::pipe();
    hashes.retain(|hash| hash.next_page().map(|command| pipeline.add_command(command)).is_some());
    if hashes.is_empty() {
        return Ok(false);
    }
    let pages: Vec<Page> = pipeline.query(server)?;
    hashes.iter_mut().zip(pages).for_each(|(hash, page)| hash.read_page(page));
    Ok(true)
}
