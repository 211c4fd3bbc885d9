//! Decides what becomes of each unit. One that needs a unit which stays reaches it through a bridge
//! if it can, and otherwise stays too.

use std::collections::{BTreeSet, HashMap};

use syn::Item;

use super::convert::{Problem, Style};
use super::library::Library;
use super::package::Package;
use super::units::{Role, Unit};
use super::{marks, text};
use crate::tree::{self, Tree};

#[derive(Clone, Debug)]
pub enum Decision {
    Converted,
    /// Both converted code and code that stays need it, so it gets a copy for hypo.
    Duplicated,
    Left(Problem),
}

impl Decision {
    pub fn keeps_old(&self) -> bool {
        !matches!(self, Self::Converted)
    }

    pub fn gets_new(&self) -> bool {
        !matches!(self, Self::Left(_))
    }

    /// Whether all of the unit, or a part such as a bridged strategy, still uses the old library.
    pub fn has_old_code(&self, unit: &Unit) -> bool {
        self.keeps_old() || unit.converted.contains(marks::START)
    }

    /// The code of the unit that still uses the old library.
    pub fn old_code(&self, tree: &Tree, unit: &Unit) -> String {
        if self.keeps_old() { unit.in_context(tree) } else { marks::old_parts(&unit.converted) }
    }
}

/// Ends the name of a helper's copy for hypo.
pub const COPY_SUFFIX: &str = "_hypo";

/// The units of a package, and what becomes of each.
pub struct Plan<'a> {
    pub package: &'a Package,
    pub tree: &'a Tree,
    pub all: &'a [Unit],
    pub decisions: &'a [Decision],
    /// Keep all old imports, and import single names of hypo's in place of its prelude.
    pub keeps_imports: bool,
}

impl Plan<'_> {
    pub fn units(&self) -> impl Iterator<Item = (&Unit, &Decision)> {
        self.all.iter().zip(self.decisions)
    }
}

/// `refused` holds the units that must stay for reasons that their own text does not show. With
/// `is_cautious`, a test that stays keeps every old `Arbitrary`, and not only those that it names.
pub fn decide(
    tree: &Tree,
    units: &mut [Unit],
    refused: &HashMap<usize, Problem>,
    is_cautious: bool,
) -> Vec<Decision> {
    let mut refused = refused.clone();
    loop {
        let problems: Vec<_> = (0..units.len())
            .map(|index| refused.get(&index).or(units[index].findings.problem.as_ref()).cloned())
            .collect();
        let mut is_settled = true;
        for index in (0..units.len()).filter(|&index| problems[index].is_none()) {
            let missing = missing(tree, units, index, &problems);
            let Some((first, _)) = missing.first().cloned() else { continue };
            is_settled = false;
            let unit = &mut units[index];
            if missing.iter().all(|name| unit.style.staying.contains(name)) {
                let reason = format!("it needs `{first}`, which stays");
                refused.insert(index, Problem { offset: unit.offset, reason });
            } else {
                unit.style.staying.extend(missing);
                unit.convert(tree);
            }
        }
        if !is_settled {
            continue;
        }
        let decisions = decisions(tree, units, problems, is_cautious);
        let stuck = units.iter().zip(&decisions).position(|(unit, decision)| {
            matches!(decision, Decision::Duplicated) && !can_be_copied(tree, unit)
        });
        let Some(index) = stuck else { return decisions };
        refused.insert(index, still_needed(&units[index]));
    }
}

fn can_be_copied(tree: &Tree, unit: &Unit) -> bool {
    let both = || unit.render(tree, Style { keeps_old_derive: true, ..unit.style.clone() }).1;
    unit.role != Role::Macro && !(unit.is_derive() && both().problem.is_some())
}

fn still_needed(unit: &Unit) -> Problem {
    Problem { offset: unit.offset, reason: "code that stays needs it".to_owned() }
}

/// The helpers and types that the converted unit needs, but that are not converted themselves. Each
/// comes with whether it is a type.
fn missing(
    tree: &Tree,
    units: &[Unit],
    index: usize,
    problems: &[Option<Problem>],
) -> Vec<(String, bool)> {
    let unit = &units[index];
    let staying = new_needs(tree, unit, units).into_iter().filter(|&used| problems[used].is_some());
    let staying =
        staying.map(|used| (units[used].name.clone(), units[used].role == Role::Arbitrary));
    // A macro or another crate implements the old `Arbitrary` for these.
    let unknown = unit.findings.generated.iter().filter(|name| {
        !units.iter().any(|other| other.name == **name && implements_for(other, unit))
    });
    let unknown = unknown.map(|name| (name.clone(), true));
    staying.chain(unknown.filter(|name| !unit.style.staying.contains(name))).collect()
}

fn decisions(
    tree: &Tree,
    units: &[Unit],
    problems: Vec<Option<Problem>>,
    is_cautious: bool,
) -> Vec<Decision> {
    let types = type_definitions(tree);
    let (blocked, free): (Vec<_>, Vec<_>) = (0..units.len()).partition(|&i| problems[i].is_some());
    let bridged = free.iter().flat_map(|&index| {
        let (unit, code) = (&units[index], marks::old_parts(&units[index].converted));
        old_needs(tree, &types, unit, &code, is_generic(&code), units)
    });
    let kept = with_needs(units.len(), blocked.into_iter().chain(bridged), |index| {
        let unit = &units[index];
        let code = unit.in_context(tree);
        // Generic code may generate any type. A generic helper is exempt, since its callers stay
        // too, and they name the types.
        let needs_all = !matches!(unit.role, Role::Arbitrary | Role::Helper)
            && (is_generic(&code)
                || is_cautious && (unit.properties > 0 || unit.findings.problem.is_some()));
        old_needs(tree, &types, unit, &code, needs_all, units)
    });
    let converted = (0..units.len()).filter(|&index| !kept[index]);
    let wanted = with_needs(units.len(), converted, |index| new_needs(tree, &units[index], units));
    let decision = |(index, problem): (usize, Option<Problem>)| match problem {
        Some(problem) => Decision::Left(problem),
        None if !kept[index] => Decision::Converted,
        None if wanted[index] && units[index].role != Role::Config => Decision::Duplicated,
        None => Decision::Left(still_needed(&units[index])),
    };
    problems.into_iter().enumerate().map(decision).collect()
}

/// Whether the converted unit calls a bridge, itself or through what it needs.
pub fn reaches_bridge(tree: &Tree, units: &[Unit], index: usize) -> bool {
    let reached =
        with_needs(units.len(), [index].into_iter(), |at| new_needs(tree, &units[at], units));
    units
        .iter()
        .zip(reached)
        .any(|(unit, is_reached)| is_reached && unit.bridges().next().is_some())
}

fn new_needs(tree: &Tree, unit: &Unit, units: &[Unit]) -> Vec<usize> {
    let generates = |other: &Unit| {
        unit.findings.generated.contains(&other.name)
            && implements_for(other, unit)
            && !std::ptr::eq(unit, other)
    };
    let mut needs = unit.helpers(tree, &marks::new_parts(&unit.converted), units);
    needs.extend((0..units.len()).filter(|&index| generates(&units[index])));
    needs
}

/// The helpers that `code` names, and the `Arbitrary` of each type that it names, directly or as
/// part of another type.
fn old_needs(
    tree: &Tree,
    types: &TypeDefinitions,
    unit: &Unit,
    code: &str,
    needs_all: bool,
    units: &[Unit],
) -> Vec<usize> {
    let (mut pending, mut named) = (text::words(code), BTreeSet::new());
    while let Some(word) = pending.pop() {
        if named.insert(word) {
            pending
                .extend(types.get(word).into_iter().flatten().flat_map(|text| text::words(text)));
        }
    }
    let is_needed = |other: &Unit| {
        implements_for(other, unit) && (needs_all || named.contains(other.name.as_str()))
    };
    let mut needs = unit.helpers(tree, code, units);
    needs.extend((0..units.len()).filter(|&index| is_needed(&units[index])));
    needs
}

/// Whether old code may generate a type that it does not name.
fn is_generic(code: &str) -> bool {
    let words = text::words(code);
    words.contains(&"Arbitrary")
        || words.contains(&"$")
        || words.windows(2).any(|w| w == ["<", "_"])
}

/// Whether `other` is an `Arbitrary` that `unit` could use.
fn implements_for(other: &Unit, unit: &Unit) -> bool {
    other.role == Role::Arbitrary
        && other.only_root.is_none_or(|root| root == unit.root)
        && Library::ALL.iter().any(|&library| unit.uses(library) && other.uses(library))
}

/// The text of each struct, enum and alias, by its name.
type TypeDefinitions<'a> = HashMap<String, Vec<&'a str>>;

fn type_definitions(tree: &Tree) -> TypeDefinitions<'_> {
    let mut types = TypeDefinitions::new();
    for (id, item) in tree.items() {
        if let (Item::Struct(_) | Item::Enum(_) | Item::Type(_), Some((name, ..))) =
            (item, tree::declared(item))
        {
            let source = tree.source(id.module);
            types.entry(name.to_string()).or_default().push(&source.text[source.range(item)]);
        }
    }
    types
}

/// For each unit, whether it is among `start` or is needed by one that is.
fn with_needs(
    count: usize,
    start: impl Iterator<Item = usize>,
    needs: impl Fn(usize) -> Vec<usize>,
) -> Vec<bool> {
    let (mut set, mut pending) = (vec![false; count], start.collect::<Vec<_>>());
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut set[index], true) {
            pending.extend(needs(index));
        }
    }
    set
}
