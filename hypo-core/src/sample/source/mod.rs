//! The numbers and strings written in the code under test, which are good guesses at its special
//! cases, and the strings of its tests, which are good starts for its inputs.
//!
//! Attributes and properties are left out down to the last token, so that pasting a `#[seed]` or an
//! `#[example]` does not change what a seed gives. So are credentials.

mod cache;
#[allow(dead_code, reason = "a part serves only the fuzzer, which most builds lack")]
mod credentials;
mod lexer;
mod modules;
mod rank;
mod roles;
mod split;
mod test_strings;
#[cfg(test)]
mod tests;
mod value;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use cache::{Cache, Stamps};
pub(crate) use credentials::*;
use rank::Ranking;
use split::CodePart;

/// At most this many tokens of product code are read, which is about 60,000 lines, and as many of
/// tests.
const TOKEN_BUDGET: usize = 400_000;

/// No list has repeats or an empty string. The first four start with what is likeliest to matter.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Literals {
    /// Integers and byte literals. A `u128` above `i128::MAX` wraps.
    pub(crate) integers: Vec<i128>,
    pub(crate) floats: Vec<f64>,
    /// Strings, characters, and the byte strings that are UTF-8.
    pub(crate) strings: Vec<String>,
    /// Byte strings and short arrays of bytes.
    pub(crate) bytes: Vec<Vec<u8>>,
    /// The strings and bytes of the package's tests and doc examples.
    pub(crate) tested: Vec<Vec<u8>>,
}

/// The literals of a package and of its workspace. The source is read at most once in a process.
pub(crate) fn of_package(package_root: &Path) -> &'static Literals {
    static SCANNED: Mutex<Vec<(PathBuf, &Literals)>> = Mutex::new(Vec::new());
    let mut scanned = SCANNED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, literals)) = scanned.iter().find(|(root, _)| root == package_root) {
        return literals;
    }
    let cache = Cache::of_this_binary(package_root);
    let literals = cache.as_ref().and_then(|cache| cache.load().ok()).unwrap_or_else(|| {
        let (literals, stamps) = scan(package_root);
        // A cache that cannot be written only makes the next start slower.
        _ = cache.map(|cache| cache.store(&literals, &stamps));
        literals
    });
    let literals = Box::leak(Box::new(literals));
    scanned.push((package_root.to_owned(), literals));
    literals
}

fn scan(package_root: &Path) -> (Literals, Stamps) {
    let modules::ModuleReader { mut codes, stamps, .. } = modules::read(package_root, TOKEN_BUDGET);
    codes.retain(|code| code.part != CodePart::Ignored);
    let credentials = Credentials::find(&mut codes);
    let of_part = |part| codes.iter().filter(move |code| code.part == part);
    let mut ranking = Ranking::default();
    of_part(CodePart::Product).for_each(|code| roles::collect(code, &mut ranking));
    let tested = test_strings::collect(of_part(CodePart::Tests), &credentials);
    (Literals { tested, ..ranking.finish(&credentials) }, stamps)
}
