//! `cargo hypo write`: writes tests for the public items of a crate.
//!
//! `api` finds the items, `signatures` gives their types, and `contracts` their preconditions.
//! `values` and `builders` write strategies for those types. `choose` decides on the tests, and
//! `laws`, `traits` and `machine` write them into a `draft`. `verify` compiles each draft, and
//! `effects` tells from its `ir` which tests could do harm, and which could not fail. `platforms`
//! finds the code that this compilation cannot show.

mod api;
mod builders;
mod choose;
mod contracts;
mod draft;
mod effects;
mod generics;
mod inputs;
mod inverses;
mod ir;
mod laws;
mod library;
mod machine;
mod platforms;
mod results;
mod signatures;
mod traits;
mod types;
mod values;
mod verify;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cargo_metadata::Edition;

use crate::trial::{self, Trial};
use crate::workspace::{Selection, Workspace};
use choose::Law;
use draft::Draft;
use library::Loaded;

const EXAMPLES: &str = "\
Examples:
  cargo hypo write mycrate::encode > tests/encode.rs     A round trip, if there is a `decode`
  cargo hypo write mycrate::Stack                        A state machine, if it has `&mut self` methods
  cargo hypo write mycrate                               Tests for all that is public
  cargo hypo write --equivalent mycrate::{fast,slow}     The two must agree
  cargo hypo write --binary-op mycrate::Set::union       Associative and commutative";

/// Print a file of tests for public functions, types or modules
///
/// The file belongs in the package's `tests` folder. Without an option, inverse pairs get a round
/// trip, types with `&mut self` methods get a state machine, traits that are not derived get their
/// laws, and the rest must never panic. The tests are compiled, but never run. What may reach files,
/// processes or sockets gets no test.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A function, a method, a type or a module, of the package or of a dependency
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<String>,
    /// The second function undoes the first
    #[arg(long, group = "law")]
    roundtrip: bool,
    /// The functions give equal results
    #[arg(long, group = "law")]
    equivalent: bool,
    /// Applying a function twice is the same as once
    #[arg(long, group = "law")]
    idempotent: bool,
    /// A function of two values is associative and commutative
    #[arg(long, group = "law")]
    binary_op: bool,
    /// Has no effect: only the compiler can tell that a test is harmless
    #[arg(long)]
    no_verify: bool,
}

pub fn run(selection: &Selection, args: Args) -> Result<ExitCode> {
    let laws = [
        (args.roundtrip, Law::Roundtrip),
        (args.equivalent, Law::Equivalent),
        (args.idempotent, Law::Idempotent),
        (args.binary_op, Law::BinaryOp),
    ];
    let law = laws.into_iter().find_map(|(is_chosen, law)| is_chosen.then_some(law));
    let workspace = Workspace::load(selection)?;
    let Loaded { host, api, paths, unseen } = library::load(&workspace, &args.paths)?;
    ensure!(trial::has_hypo(&host), "add `hypo-test` to the dev-dependencies of {}", host.name);
    let mut imports = format!("use {}::prelude::*;", api.host.hypo);
    if host.edition == Edition::E2015 {
        let crates = [&api.host.hypo].into_iter().chain(api.tree.libraries.keys());
        let mut lines: Vec<_> = crates.map(|name| format!("extern crate {name};\n")).collect();
        lines.sort();
        imports.insert_str(0, &(lines.concat() + "\n"));
    }
    let draft = verify::settle(&Trial::new(&workspace, &[])?, &host, &unseen, |refusals| {
        Ok(Draft { imports: imports.clone(), ..choose::tests(&api, &paths, law, refusals)? })
    })?;
    draft.omitted().for_each(|omission| eprintln!("warning: {omission}"));
    ensure!(!draft.tests.is_empty(), "no test could be written for {}", paths.join(", "));
    std::io::stdout().write_all(draft.formatted(&host)?.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
