//! `fuzz --shared`, against a server of the test's own on loopback.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use hypo_core::cli::fuzz::CorpusFile;
use redis::Commands;

use crate::fuzz::{Fuzzing, PASSING, corpus_size, eventually};
use crate::support::{Project, run};

struct Server {
    process: Child,
    address: String,
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Server {
    fn start(port: u16) -> Self {
        Self::with(port, &[])
    }

    fn with(port: u16, options: &[&str]) -> Self {
        let mut command = Command::new("redis-server");
        command.args(["--bind", "127.0.0.1", "--save", "", "--port", &port.to_string()]);
        let process = command.args(options).stdout(Stdio::null()).spawn().unwrap();
        let server = Self { process, address: format!("redis://127.0.0.1:{port}") };
        eventually("the server starts", || !server.keys().is_err_and(|e| e.is_io_error()));
        server
    }

    fn keys(&self) -> redis::RedisResult<Vec<String>> {
        redis::Client::open(&*self.address)?.keys("hypo:*:corpus")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs Redis"]
fn a_failure_reaches_the_database_of_a_machine_that_could_not_find_it() {
    // No comparison leads to the input: a file system look-up decides.
    let tests = r#"
        #[hypo::given]
        fn secret(n: u64) {
            if std::path::Path::new("lucky").exists() && n > 1 << 40 && n % 1013 == 7 {
                panic!();
            }
            assert!(!std::path::Path::new(&format!("{n}.bad")).exists());
        }"#;
    let server = Server::start(free_port());
    let project = Project::new("exchanged");
    project.write("tests/p.rs", tests).write("lucky", "");
    let fuzz = || {
        run(project.command("cargo-hypo").args(["fuzz", "--time=5m", "--shared", &server.address]))
    };
    let found = fuzz().fails().stdout;
    let n = found.split("n = ").nth(1).unwrap().split(',').next().unwrap();

    std::fs::remove_dir_all(project.path(".hypo")).unwrap();
    std::fs::rename(project.path("lucky"), project.path(&format!("{n}.bad"))).unwrap();
    fuzz().fails().says(&format!("n = {n},"));
    project.cargo(&["test"]).fails().says("Replayed from the database");
}

#[test]
#[ignore = "needs Redis"]
fn a_wrong_password_and_a_cluster_are_errors() {
    let project = Project::new("unshared");
    let fuzz = |address: &str| project.hypo(&["fuzz", "--shared", address]).fails();
    let server = Server::with(free_port(), &["--requirepass", "right"]);
    fuzz(&server.address).says("Give the right password");
    let wrong = server.address.replace("//", "//:mistaken@");
    fuzz(&wrong).says("Give the right password").never_says("mistaken");
    fuzz(&wrong.replace("mistaken", "right")).says("there are no properties");

    let (folder, bus) = (project.path("").display().to_string(), free_port().to_string());
    let options = ["--cluster-enabled", "yes", "--dir", &folder, "--cluster-port", &bus];
    fuzz(&Server::with(free_port(), &options).address).says("part of a cluster");
}

#[test]
#[ignore = "needs Redis"]
fn rediss_checks_the_certificate_and_tells_peers_what_was_generated() {
    let project = Project::new("encrypted");
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    let leaf = "-subj /CN=server -keyout key.pem -out server.pem -CA ca.pem -CAkey ca.key \
                -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    for options in ["-subj /CN=authority -keyout ca.key -out ca.pem", leaf] {
        run(project.command("openssl").args(request.split(' ')).args(options.split(' ')))
            .succeeds();
    }
    let file = |name| project.path(name).display().to_string();
    let (port, certificate, key) = (free_port().to_string(), file("server.pem"), file("key.pem"));
    let tls = ["--tls-port", &port, "--tls-cert-file", &certificate, "--tls-key-file", &key];
    let server = Server::with(free_port(), &[&tls[..], &["--tls-auth-clients", "no"]].concat());
    let address = format!("rediss://127.0.0.1:{port}");
    project.write("tests/p.rs", PASSING);
    project.hypo(&["fuzz", "--shared", &address]).fails().says("SSL_CERT_FILE");

    let fuzz = |time| {
        let mut command = project.command("cargo-hypo");
        command.args(["fuzz", time, "--shared", &address]).env("SSL_CERT_FILE", file("ca.pem"));
        run(&mut command).succeeds().never_says("warning: cannot use");
    };
    eventually("the corpus is sent", || {
        fuzz("--time=2s");
        !server.keys().unwrap().is_empty()
    });
    std::fs::remove_dir_all(project.path(".hypo")).unwrap();
    fuzz("--time=0s");
    let corpus = crate::corpus::corpus(&project);
    assert!(!corpus.is_empty() && corpus.iter().all(|&(_, is_generated)| is_generated));
}

#[test]
#[ignore = "needs Redis"]
fn a_large_corpus_is_read_in_pages_and_a_later_refusal_is_an_error() {
    let server = Server::start(free_port());
    let project = Project::new("paged");
    let fuzzing =
        Fuzzing::start(project.write("tests/p.rs", PASSING), &["--shared", &server.address]);
    eventually("the corpus is sent", || !server.keys().unwrap().is_empty());
    let key = server.keys().unwrap().remove(0);
    let mut client = redis::Client::open(&*server.address).unwrap().get_connection().unwrap();
    client.set::<_, _, ()>(&key, "no hash").unwrap();
    eventually("it gives up", || project.read("log").contains("error: cannot share through"));
    assert!(!fuzzing.interrupt());

    std::fs::remove_dir_all(project.path(".hypo")).unwrap();
    let buffers = (0..3000_u32).map(|number| number.to_be_bytes().to_vec());
    let examples: Vec<_> = buffers.map(|bytes| (CorpusFile::name(&bytes), bytes)).collect();
    redis::pipe().del(&key).hset_multiple(&key, &examples).exec(&mut client).unwrap();
    project.hypo(&["fuzz", "--time", "0s", "--shared", &server.address]).succeeds();
    assert_eq!(corpus_size(&project), examples.len());
}

#[test]
#[ignore = "needs Redis"]
fn losing_the_server_is_a_warning_and_it_is_filled_again() {
    let port = free_port();
    let server = Server::start(port);
    let project = Project::new("outage");
    let fuzzing =
        Fuzzing::start(project.write("tests/p.rs", PASSING), &["--shared", &server.address]);
    eventually("the corpus is sent", || !server.keys().unwrap().is_empty());
    drop(server);
    eventually("it warns", || project.read("log").contains("hypo: warning: cannot use the server"));
    let server = Server::start(port);
    eventually("it catches up", || !server.keys().unwrap().is_empty());
    assert!(fuzzing.interrupt());

    std::fs::remove_dir_all(project.path(".hypo")).unwrap();
    project.hypo(&["fuzz", "--time", "0s", "--shared", &server.address]).succeeds();
    assert!(corpus_size(&project) > 0);
}
