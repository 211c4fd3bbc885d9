//! A library for `cargo hypo write` to judge. It is compiled, and never run.

use std::path::{Path, PathBuf};

pub fn purge(dir: &Path) { clear(dir) }
fn clear(dir: &Path) { std::fs::remove_dir_all(dir).unwrap() }
pub fn through_a_dependency(name: &str) { dep::tidy(&name[1..]) }
pub fn through_a_macro(name: String) { macro_rules! go { () => { std::process::Command::new(name).status().unwrap() } } go!(); }
pub fn through_a_pointer(name: &str, which: usize) { static ALL: [fn(&str); 2] = [|_| (), dep::tidy]; ALL[which](name) }
pub fn through_a_thread(name: String) { std::thread::spawn(move || std::net::TcpStream::connect(name)).join().unwrap().ok(); }
pub fn through_a_feature(name: &str) { let _rest = &name[1..]; #[cfg(feature = "persist")] dep::tidy(_rest); }
pub fn through_a_missing_feature(name: &str) { let _rest = &name[1..]; #[cfg(not(feature = "dry-run"))] dep::tidy(_rest); }
pub fn through_a_release_build(name: &str) { let rest = &name[1..]; if !cfg!(debug_assertions) { dep::tidy(rest) } }
pub fn through_another_system(name: &str) { let rest = &name[1..]; if cfg!(target_os = "haiku") { dep::tidy(rest) } }
pub fn through_a_twin(name: &str) { system::forget(&name[1..]) }
#[cfg(target_os = "haiku")] mod system { pub fn forget(name: &str) { dep::tidy(name) } }
#[cfg(not(target_os = "haiku"))] mod system { pub fn forget(_: &str) {} }
pub fn through_c(name: std::ffi::CString) { unsafe extern "C" { fn unlink(name: *const std::ffi::c_char) -> i32; } unsafe { unlink(name.as_ptr()) }; }
pub fn through_assembly(_call: u8) { #[cfg(target_arch = "x86_64")] unsafe { std::arch::asm!("syscall", inout("rax") usize::from(_call) => _) } #[cfg(not(target_arch = "x86_64"))] dep::tidy("") }
pub fn through_an_iterator(names: Vec<String>) -> impl Iterator<Item = ()> { names.into_iter().map(|name| dep::tidy(&name)) }
pub fn through_an_option(name: String) -> String { dep::tidy(&name); name }

trait Job { fn run(&self, name: &str); }
struct Tidy;
impl Job for Tidy { fn run(&self, name: &str) { dep::tidy(name) } }
pub fn through_a_trait(name: &str) { let job: Box<dyn Job> = Box::new(Tidy); job.run(&name[1..]) }

struct Plugin(fn(&str));
inventory::collect!(Plugin);
inventory::submit!(Plugin(dep::tidy));
pub fn through_a_registry(name: &str) { inventory::iter::<Plugin>().for_each(|plugin| plugin.0(&name[1..])) }

pub struct Scratch(PathBuf);
impl Scratch {
    pub fn new(path: PathBuf) -> Self { Self(path) }
    pub fn through_drop(&self) -> usize { self.0.iter().count() - 1 }
}
impl Drop for Scratch { fn drop(&mut self) { clear(&self.0) } }

pub struct Notes(Vec<String>);
impl Notes {
    pub fn load(path: &Path) -> Option<Self> { Some(Self(vec![std::fs::read_to_string(path).ok()?])) }
    pub fn of(note: String) -> Self { Self(vec![note]) }
    pub fn safe_take(&mut self, at: usize) -> String { self.0.remove(at) }
    pub fn save(&self, path: &Path) { std::fs::write(path, self.0.concat()).unwrap() }
    pub fn count(&self) -> usize { self.0.len() }
    pub fn safe_first(self) -> String { self.0[0].clone() }
}

pub fn safe_half(n: u8) -> u8 { dep::half(n) }
pub fn safe_stem(path: &Path) -> String { println!("{}", path.display()); path.file_stem().unwrap().to_string_lossy().into() }
pub fn safe_count(words: Vec<String>) -> u8 {
    let counts: std::collections::HashMap<_, _> = words.iter().map(|word| (word, std::time::Instant::now())).collect();
    std::thread::scope(|scope| scope.spawn(|| std::sync::Mutex::new(counts.len() as u8).lock().map(|n| *n - 1).unwrap()).join().unwrap())
}
