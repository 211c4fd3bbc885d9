//! Turns the values in the comments of proptest's regression files into pins.
//!
//! A file belongs to a source file, and its lines name no test: `cc SEED # shrinks to x = 4`.

use std::path::{Path, PathBuf};

use proc_macro2::TokenTree;

use super::convert::{Header, Pin};
use super::debug_text::{self, Printer};
use super::expand::is_punct;
use super::library::Library;
use super::package::Package;
use super::units::Unit;
use super::{marks, text};

/// One line of a regression file.
pub struct Regression {
    pub path: PathBuf,
    pub line: usize,
    /// The index of the source file that it belongs to.
    pub source: usize,
    /// What to tell the user if it ends up with no pin.
    pub obstacle: &'static str,
}

/// Gives the units their pins. `is_checked` tells that the compiler will see them first.
pub fn pin(package: &Package, units: &mut [Unit], is_checked: bool) -> Vec<Regression> {
    let (tree, mut all) = (&package.tree, Vec::new());
    for (source, file) in tree.files.iter().enumerate() {
        let is_here =
            |unit: &Unit| tree.modules[unit.module].file == source && unit.uses(Library::Proptest);
        let here: Vec<_> = (0..units.len()).filter(|&index| is_here(&units[index])).collect();
        for path in files_of(&file.path).into_iter().filter(|_| !here.is_empty()) {
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
                if line.starts_with("cc ") || line.starts_with("xs ") {
                    let obstacle = pin_line(package, units, &here, line, all.len(), is_checked)
                        .err()
                        .unwrap_or("its values do not compile as a pin");
                    all.push(Regression { path: path.clone(), line: index + 1, source, obstacle });
                }
            }
        }
    }
    for unit in units.iter_mut().filter(|unit| !unit.style.pins.is_empty()) {
        unit.convert(tree);
    }
    all
}

/// The places where proptest may keep the regressions of `source`: beside it, or under
/// `proptest-regressions`, which is beside the folder that holds `lib.rs` or `main.rs`.
fn files_of(source: &Path) -> Vec<PathBuf> {
    let is_root = |folder: &&Path| ["lib.rs", "main.rs"].iter().any(|f| folder.join(f).exists());
    let parallel = source.ancestors().skip(1).find(is_root).and_then(|root| {
        let folder = root.with_file_name("proptest-regressions");
        Some(folder.join(source.strip_prefix(root).ok()?).with_extension("txt"))
    });
    let beside = ["proptest-regressions", "regressions"].map(|end| source.with_extension(end));
    parallel.into_iter().chain(beside).collect()
}

fn pin_line(
    package: &Package,
    units: &mut [Unit],
    here: &[usize],
    line: &str,
    origin: usize,
    is_checked: bool,
) -> Result<(), &'static str> {
    const NOT_RUST: &str = "its values are not written as Rust";
    let (_, comment) = line.split_once("# shrinks to ").ok_or("it has only a seed")?;
    let (test, arguments) = parse(comment).ok_or(NOT_RUST)?;
    let fits = |header: &Header| {
        let is_named = |(name, _): &Argument, index: usize| {
            *name == key(&header.parameters[index].pattern) || *name == format!("arg{index}")
        };
        header.parameters.len() == arguments.len()
            && arguments.iter().enumerate().all(|(index, argument)| is_named(argument, index))
            && test.as_ref().is_none_or(|test| *test == squashed(&header.name))
    };
    let headers = here.iter().filter_map(|&index| match &units[index].findings.headers[..] {
        [only] if fits(only) && !units[index].expands_elsewhere() => Some((index, only.clone())),
        _ => None,
    });
    let candidates: Vec<_> = headers.collect();
    let mut result = Err("no test has these parameters");
    for (index, header) in &candidates {
        let pairs = || header.parameters.iter().zip(&arguments);
        let verdicts: Vec<_> = pairs()
            .map(|(parameter, (_, value))| {
                parameter.domain.has(&syn::parse2(value.iter().cloned().collect()).ok()?)
            })
            .collect();
        // Another test with the same names may never have been meant for these values.
        let is_sure = verdicts.iter().all(Option::is_some) && !units[*index].style.rejects;
        if verdicts.contains(&Some(false)) || (candidates.len() > 1 && !is_sure) {
            result = result.or(Err("no test is known to generate these values"));
            continue;
        }
        let values = pairs().map(|(parameter, (_, value))| {
            let ty = marks::removed(&parameter.ty);
            Printer { tree: &package.tree, ty: &ty }.value(value, true)
        });
        let values: Vec<_> = values.collect::<Option<_>>().ok_or(NOT_RUST)?;
        if !is_checked && !values.iter().all(|value| debug_text::is_plain(value)) {
            return Err("only the compiler could tell whether its values are Rust");
        }
        units[*index].style.pins.push(Pin { origin, values });
        result = Ok(());
    }
    result
}

/// A pattern's [`key`], and the value.
type Argument = (String, Vec<TokenTree>);

/// `a = 1, b = 2`. The attribute macros write `input = _MyTestArgs { a: 1, b: 2 }`, which also
/// gives the test's name.
fn parse(comment: &str) -> Option<(Option<String>, Vec<Argument>)> {
    let tokens: Vec<_> = comment.parse::<proc_macro2::TokenStream>().ok()?.into_iter().collect();
    let (test, tokens, separator) = match &tokens[..] {
        [.., TokenTree::Ident(name), TokenTree::Group(fields)]
            if (tokens.len() == 2 || (tokens.len() == 4 && tokens[0].to_string() == "input"))
                && name.to_string().ends_with("Args") =>
        {
            let test = squashed(name.to_string().strip_suffix("Args")?);
            (Some(test), fields.stream().into_iter().collect(), ":")
        }
        _ => (None, tokens, "="),
    };
    let arguments = debug_text::items(&tokens).map(|item| {
        let (pattern, value) = item.split_at(item.iter().position(|t| is_punct(t, separator))?);
        let pattern: proc_macro2::TokenStream = pattern.iter().cloned().collect();
        Some((key(&pattern.to_string()), value[1..].to_vec()))
    });
    Some((test, arguments.collect::<Option<_>>()?))
}

/// A pattern without its spaces, `mut` and `ref`.
fn key(pattern: &str) -> String {
    text::words(pattern).into_iter().filter(|word| !matches!(*word, "mut" | "ref")).collect()
}

/// The name in lower case and without underscores, so that `my_test` equals `_MyTest`.
fn squashed(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}
