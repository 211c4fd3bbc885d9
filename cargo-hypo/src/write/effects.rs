//! Tells what the compiled code of each drafted test can do: leave the process, or panic.
//!
//! All crates but std are in the [`Program`], so what a test can do outside the process is what the
//! functions of std and of C that it reaches can do. Only those that are listed here are taken to
//! be harmless. The tests are never run.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};

use super::ir::{Node, Program};
use super::platforms;

/// The starts of the paths in std, after `std::`, that reach no file, process or socket. A test may
/// print, read the clock and its variables, and start threads.
const HARMLESS_STD: &str = "alloc:: backtrace:: collections:: env::_var error:: f32:: f64:: ffi:: \
    hash:: io::Error io::IoSlice io::cursor:: io::error:: io::stdio::Stderr io::stdio::Stdout \
    io::stdio::_eprint io::stdio::_print io::stdio::stderr io::stdio::stdout io::util:: panic:: \
    panicking:: path:: process::abort random:: sync:: sys::backtrace:: sys::io::error:: \
    sys::os_str:: sys::pal::unix::decode_error_kind sys::pal::unix::futex:: sys::pal::unix::sync:: \
    sys::pal::unix::thread:: sys::pal::unix::time:: sys::pal::windows::thread:: sys::path:: \
    sys::random:: sys::stdio::unix::Stderr sys::stdio::windows::Stderr sys::sync:: sys::thread:: \
    sys::thread_local:: sys::time:: sys_common::wtf8:: thread:: time::";

/// The traits of std whose methods do only what the type that has them does.
const IO_TRAITS: [&str; 4] = ["Read", "BufRead", "Write", "Seek"];

/// The functions of `std::path` that ask the file system.
const PATH_QUERIES: &str = "absolute canonicalize exists is_dir is_file is_symlink metadata read_dir \
    read_link symlink_metadata try_exists";

/// The functions of C that rustc and std's inline code call for memory, unwinding and numbers.
const HARMLESS_C: &str = "bcmp calloc free malloc memchr memcmp memcpy memmove memset realloc strlen \
    rust_eh_personality _Unwind_Resume __CxxFrameHandler3 __rust_no_alloc_shim_is_unstable \
    acos acosh asin asinh atan atan2 atanh cbrt cosh expm1 fdim hypot log1p sinh tan tanh";

/// Code that calls the system, but only for random bytes, to park a thread, or to end a test.
const TRUSTED: [&str; 4] = [
    "getrandom::",
    "parking_lot_core::thread_parker::",
    "<parking_lot_core::thread_parker::",
    "test::assert_test_result",
];

/// Words of assembly that enter the kernel, call unseen code, or give an instruction as a number.
const ESCAPES: &str = "syscall sysenter int svc swi ecall sc scv call callq bl blr blx br jmp jal \
    jalr tail byte inst insn long word";

/// Parts of the names of std's functions that can panic without naming their caller's line.
const PANICKING_STD: &str = "core::ops::arith:: >::sum:: >::product:: >::abs >::pow >::repeat \
    >::next_power_of_two >::next_multiple_of >::clamp >::from_str_radix >::to_digit >::from_digit \
    >::split_at >::split_off >::chunks >::rchunks >::windows >::step_by >::drain >::splice \
    ]>::rotate_ ]>::copy_within String>::insert String>::remove String>::truncate \
    String>::replace_range Duration>::from_secs_f Duration>::mul_ Duration>::div_";

pub struct Effects<'a> {
    program: Program<'a>,
    /// The functions that are written in the test file. A search ends at them, since each is
    /// judged by itself.
    own: HashSet<Node<'a>>,
    /// The indices of the modules of hypo's own crates.
    engine: Vec<usize>,
    /// The functions that may do something else on another operating system.
    system_dependent: &'a [platforms::Function],
    /// For each mutable static, the code that may fill it before `main`, as `inventory` does.
    initialisers: HashMap<Node<'a>, Vec<Node<'a>>>,
    /// The nodes from which a finished search found no way out.
    harmless: HashSet<Node<'a>>,
}

impl<'a> Effects<'a> {
    pub fn new(
        program: Program<'a>,
        own: HashSet<Node<'a>>,
        engine: Vec<usize>,
        system_dependent: &'a [platforms::Function],
    ) -> Self {
        let (initialisers, harmless) = Default::default();
        let mut effects = Self { program, own, engine, system_dependent, initialisers, harmless };
        let is_early = |&node: &Node<'a>| {
            let text = effects.program.text(node);
            text.starts_with(" = ") && text.contains(", section \"") && !effects.is_engine(node)
        };
        let mut initialisers: HashMap<_, Vec<_>> = HashMap::new();
        for early in effects.program.nodes().filter(is_early) {
            let reached = effects.search(early, |node| !effects.is_trusted(node), |_| false).0;
            for node in reached.into_keys().filter(|&node| effects.is_mutable(node)) {
                initialisers.entry(node).or_default().push(early);
            }
        }
        effects.initialisers = initialisers;
        effects
    }

    /// How `function` may act outside the process, by its shortest chain of calls that does.
    pub fn escape(&mut self, function: Node<'a>) -> Option<String> {
        let enters = |node| {
            !self.own.contains(&node) && !self.harmless.contains(&node) && !self.is_trusted(node)
        };
        let (callers, found) = self
            .search(function, enters, |node| self.escapes(node) || self.depends_on_system(node));
        let Some(found) = found else {
            self.harmless.extend(callers.into_keys());
            return None;
        };
        let chain = std::iter::successors(Some(found), |node| callers[node]);
        let mut names: Vec<_> =
            chain.filter(|&node| !self.is_data(node)).map(|n| n.name()).collect();
        names.pop();
        names.reverse();
        // The user knows the last function outside std, and the function of std that it calls.
        let caller = names.iter().rposition(|name| !is_std(name) && !name.contains("hypo_"));
        let plain = |name: &String| name.split("::<").next().unwrap_or_default().to_owned();
        let mut callees = names[caller.map_or(0, |at| at + 1)..].iter().map(plain);
        let action = match callees.find(|name| !is_harmless(name)) {
            Some(callee) => format!("uses `{callee}`"),
            None if self.escapes(found) => "uses inline assembly".to_owned(),
            None => "may have other code on another operating system".to_owned(),
        };
        let caller = caller.map_or("it".to_owned(), |at| format!("`{}`", plain(&names[at])));
        Some(format!("it may reach files, processes or sockets, as {caller} {action}"))
    }

    /// Whether `function` calls code under test that has a place to panic. rustc gives each such
    /// place a `Location`, which names its file. Strategies do not count: only hypo calls them.
    pub fn can_fail(&self, function: Node<'a>, test_file: &str) -> bool {
        let is_tested_file = |text: &str| {
            let is_std =
                ["/library/", "\\\\library", "/rust/deps/"].iter().any(|p| text.contains(p));
            (text.contains(".rs\"") || text.contains(".rs\\00\""))
                && !is_std
                && !text.contains(test_file)
        };
        let is_panicking_std = |callee: &Node<'a>| {
            let name = callee.name();
            is_std(&name) && PANICKING_STD.split_whitespace().any(|part| name.contains(part))
        };
        self.search(
            function,
            |node| !names_hypo(node) && !self.is_trusted(node),
            |node| match node.name() {
                _ if self.is_data(node) => is_tested_file(self.program.text(node)),
                // std's own calls of its functions do not panic.
                name if is_std(&name) => false,
                // The written test checks the hint.
                name if name.ends_with("::size_hint") => true,
                _ => self.program.contents(node).references.iter().any(is_panicking_std),
            },
        )
        .1
        .is_some()
    }

    /// A breadth-first search. Gives the caller of each node that it saw, and the goal if it met one.
    fn search(
        &self,
        start: Node<'a>,
        enters: impl Fn(Node<'a>) -> bool,
        is_goal: impl Fn(Node<'a>) -> bool,
    ) -> (HashMap<Node<'a>, Option<Node<'a>>>, Option<Node<'a>>) {
        let (mut callers, mut queue) = (HashMap::from([(start, None)]), VecDeque::from([start]));
        while let Some(node) = queue.pop_front() {
            if is_goal(node) {
                return (callers, Some(node));
            }
            let early = self.initialisers.get(&node).into_iter().flatten().copied();
            for next in self.program.contents(node).references.into_iter().chain(early) {
                if let Entry::Vacant(entry) = callers.entry(next)
                    && enters(next)
                {
                    entry.insert(Some(node));
                    queue.push_back(next);
                }
            }
        }
        (callers, None)
    }

    fn escapes(&self, node: Node<'a>) -> bool {
        if node.module.is_none() {
            return !is_harmless(&node.name());
        }
        self.program.contents(node).assembly.iter().any(|template| {
            let lines = template.replace("\\0A", " ").replace("\\09", " ").to_lowercase();
            lines.split(|c: char| !c.is_alphanumeric()).any(|word| is_among(ESCAPES, word))
        })
    }

    fn depends_on_system(&self, node: Node<'a>) -> bool {
        self.system_dependent.iter().any(|words| {
            // The symbol is quicker to search than the name is to make.
            words.iter().all(|word| node.symbol.contains(word)) && {
                let name = node.name();
                let path = || name.split(|c: char| !c.is_alphanumeric() && c != '_');
                !is_std(&name) && words.iter().all(|word| path().any(|part| part == word))
            }
        })
    }

    /// hypo's generic code is compiled into the test's module, and is followed like any other.
    fn is_trusted(&self, node: Node<'a>) -> bool {
        let may_be = ["getrandom", "thread_parker", "assert_test_result"];
        self.is_engine(node) && names_hypo(node)
            || may_be.iter().any(|part| node.symbol.contains(part))
                && TRUSTED.iter().any(|start| node.name().starts_with(start))
    }

    fn is_engine(&self, node: Node<'a>) -> bool {
        node.module.is_some_and(|module| self.engine.contains(&module))
    }

    fn is_data(&self, node: Node<'a>) -> bool {
        self.program.text(node).starts_with(" = ")
    }

    fn is_mutable(&self, node: Node<'a>) -> bool {
        let mut words = self.program.text(node).split(' ');
        self.is_data(node) && words.find(|w| ["global", "constant"].contains(w)) == Some("global")
    }
}

/// Whether the symbol has a path of hypo's, in which the name of a crate follows its length.
fn names_hypo(node: Node<'_>) -> bool {
    ["4hypo", "9hypo_core", "15hypo_strategies"].iter().any(|name| node.symbol.contains(name))
}

/// Whether a function with this name belongs to std, or to a type of std.
fn is_std(name: &str) -> bool {
    let path = name.trim_start_matches(['<', '&', '[', '(', '*']).trim_start_matches("mut ");
    let first = path.split([':', ' ', '>', ']', ';', ',']).next().unwrap_or_default();
    let is_primitive = !path[first.len()..].starts_with(':');
    is_primitive || is_among("core alloc std std_detect hashbrown __rustc", first)
}

/// Judges a symbol that is not in the program by its name.
fn is_harmless(name: &str) -> bool {
    if !name.contains("::") {
        let is_listed = |name| is_among(HARMLESS_C, name);
        return name.starts_with("llvm.")
            || is_listed(name)
            || name.strip_suffix('f').is_some_and(is_listed);
    }
    let method = name.rsplit("::").next().unwrap_or_default();
    let mut in_std = name.match_indices("std::").map(|(at, _)| (&name[..at], &name[at + 5..]));
    name.split(" as ").all(is_std)
        && !(name.contains("std::path::") && is_among(PATH_QUERIES, method))
        && in_std.all(|(before, path)| {
            let is_io_trait = |name: &&str| path.starts_with(&format!("io::{name}>"));
            HARMLESS_STD.split_whitespace().any(|start| path.starts_with(start))
                || before.ends_with(" as ") && IO_TRAITS.iter().any(is_io_trait)
        })
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_known_to_stay_in_the_process_is_harmless() {
        for name in [
            "core::panicking::panic_fmt",
            "<std::path::Path>::file_name",
            "<alloc::string::String as core::fmt::Write>::write_str",
            "<std::io::stdio::Stdout as std::io::Write>::flush",
            "<u8 as core::fmt::Debug>::fmt",
            "tanf",
        ] {
            assert!(is_harmless(name), "{name}");
        }
        for name in [
            "std::sys::fs::remove_dir_all",
            "std::path::Path::is_dir",
            "<std::path::Path>::exists",
            "<&std::fs::File as std::io::Write>::write",
            "std::io::Write::write_all",
            "<str as std::net::socket_addr::ToSocketAddrs>::to_socket_addrs",
            "std::env::set_current_dir",
            "std::process::exit",
            "std::a_future_module::act",
            "a_crate_with_no_ir::act",
            "<u8 as a_crate_with_no_ir::Act>::act",
            "unlink",
        ] {
            assert!(!is_harmless(name), "{name}");
        }
    }
}
