//! Takes out the imports that conversion leaves unused, and brings in hypo's.

use std::collections::BTreeSet;

use syn::{Item, UseTree, Visibility};

use super::library::{self, Library};
use super::plan::{COPY_SUFFIX, Decision, Plan};
use super::units::{Role, Unit};
use super::{find, marks, text};
use crate::source::Edit;
use crate::tree::{self, Import, Meaning, Namespace};

const PRELUDE: &str = "given example examples example_buffer seed settings reproduce_failure composite \
    state_machine st Strategy Arbitrary Data assume note event target Settings Phase HealthCheck Verbosity";

/// How one module imports hypo.
pub struct Access {
    /// The names that it can write without `hypo::`.
    short: BTreeSet<String>,
    import: Option<String>,
}

impl Access {
    pub fn shorten(&self, code: &str) -> String {
        let cuts = hypo_names(code).into_iter().filter(|(name, _)| self.short.contains(*name));
        let edits = cuts.map(|(_, prefix)| Edit::replace(prefix, "")).collect();
        text::apply(code, 0, edits).expect("the prefixes are apart")
    }
}

/// Each `hypo::NAME`, with the place of its prefix.
fn hypo_names(code: &str) -> Vec<(&str, std::ops::Range<usize>)> {
    let tokens = text::tokens(code).unwrap_or_default();
    let word = |at: usize| &code[tokens[at].clone()];
    let is_prefix = |&at: &usize| {
        word(at) == "hypo" && word(at + 1) == ":" && (at == 0 || word(at - 1) != "use")
    };
    let starts = (0..tokens.len().saturating_sub(3)).filter(is_prefix);
    starts.map(|at| (word(at + 3), tokens[at].start..tokens[at + 3].start)).collect()
}

impl Plan<'_> {
    /// Imports hypo's prelude. If a name in the prelude would clash with one that the module has,
    /// it imports single names, and those that clash keep their `hypo::`.
    pub fn access(&self, module: usize) -> Access {
        let own =
            || self.units().filter(|(unit, decision)| unit.module == module && decision.gets_new());
        let names = own()
            .filter(|(unit, _)| !unit.expands_elsewhere())
            .flat_map(|(unit, _)| hypo_names(&unit.converted));
        let in_prelude = |name: &&str| PRELUDE.split_whitespace().any(|known| known == *name);
        let needed: BTreeSet<_> =
            names.map(|(name, _)| name).filter(in_prelude).map(str::to_owned).collect();
        let calls_methods = own().any(|(unit, _)| {
            unit.findings.calls_methods
                && (!unit.expands_elsewhere() || !unit.converted.contains("Strategy as _"))
        });

        let root = self.tree.root(module);
        let is_mixed = self.keeps_imports
            || (!needed.is_empty() || calls_methods) && self.exports_a_namesake(root)
            || self
                .units()
                .any(|(unit, decision)| decision.has_old_code(unit) && unit.root == root);
        let owner = |name: &str| {
            let meanings =
                [Namespace::Type, Namespace::Value].map(|ns| self.tree.lookup(module, name, ns));
            match meanings.into_iter().flatten().next()? {
                Meaning::Foreign(path) if path[0] == "hypo" => Some(Owner::Hypo),
                Meaning::Foreign(path) if !is_mixed && library::identify(&path).is_some() => None,
                _ => Some(Owner::Other),
            }
        };
        let has_prelude = self.tree.modules[module]
            .imports
            .iter()
            .any(|i| i.name.is_none() && i.path == ["hypo", "prelude"]);
        if !is_mixed && PRELUDE.split_whitespace().all(|name| owner(name) != Some(Owner::Other)) {
            let is_needed = !has_prelude && (calls_methods || !needed.is_empty());
            return Access {
                short: needed,
                import: is_needed.then(|| "hypo::prelude::*".to_owned()),
            };
        }
        // The old libraries also have a `Strategy` and an `Arbitrary`, and an inner module may
        // import both theirs and hypo's.
        let is_free = |name: &String| {
            !matches!(name.as_str(), "Strategy" | "Arbitrary") && owner(name) != Some(Owner::Other)
        };
        let short: BTreeSet<_> = needed.into_iter().filter(is_free).collect();
        let mut missing: Vec<_> =
            short.iter().filter(|name| !has_prelude && owner(name).is_none()).cloned().collect();
        let has_trait = has_prelude
            || self.tree.modules[module].imports.iter().any(|i| i.path == ["hypo", "Strategy"]);
        let holder = &self.tree.modules[module];
        let sees_parent = holder.imports.iter().any(|i| i.name.is_none() && i.path == ["super"]);
        let inherited = holder.parent.filter(|_| sees_parent).and_then(|up| self.access(up).import);
        if calls_methods
            && !has_trait
            && !inherited.is_some_and(|list| list.contains("Strategy as _"))
        {
            missing.insert(0, "Strategy as _".to_owned());
        }
        let import = match &missing[..] {
            [] => None,
            [only] => Some(format!("hypo::{only}")),
            all => Some(format!("hypo::{{{}}}", all.join(", "))),
        };
        Access { short, import }
    }

    pub fn import_edits(&self, module: usize, access: &Access) -> Vec<Edit> {
        let (holder, source) = (&self.tree.modules[module], self.tree.source(module));
        let mut lines = Vec::new();
        let condition =
            if self.package.is_for_tests(module) { None } else { Some("#[cfg(test)]".to_owned()) };
        let is_used = self
            .units()
            .any(|(unit, decision)| decision.gets_new() && self.tree.root(unit.module) == module);
        if holder.rooted_imports
            && is_used
            && self.tree.lookup(module, "hypo", Namespace::Type).is_none()
        {
            lines.extend(condition.clone().into_iter().chain(["extern crate hypo;".to_owned()]));
        }
        if let Some(import) = &access.import {
            lines.extend(condition.into_iter().chain([format!("use {import};")]));
        }

        let mut edits = Vec::new();
        let items = || holder.items.iter().filter(|item| find::is_written(item));
        for item in items() {
            let imports = tree::imports(item);
            let leaves: Vec<_> =
                imports.iter().map(|import| self.leaf(module, item, import)).collect();
            let range = source.range(item);
            let indent = source.indent(range.start);
            if leaves.iter().all(|leaf| *leaf == Leaf::KEPT) {
                continue;
            }
            let rest = match item {
                Item::Use(item) => prune(&item.tree, &mut leaves.iter()).map(|rest| (item, rest)),
                _ => None,
            };
            let (range, new) = match rest {
                Some((item, rest)) => (source.range(&item.tree), rest),
                None => (range, std::mem::take(&mut lines).join(&format!("\n{indent}"))),
            };
            let new = text::with_comments(&source.text[range.clone()], &new, indent);
            edits.push(Edit::replace(
                if new.is_empty() { text::whole_lines(&source.text, range) } else { range },
                new,
            ));
        }
        if let Some(first) = items().next().filter(|_| !lines.is_empty()) {
            let last_import = items().take_while(|item| !tree::imports(item).is_empty()).last();
            let start = source.range(last_import.unwrap_or(first)).start;
            let indent = source.indent(start);
            let new = lines.join(&format!("\n{indent}"));
            let gap = if last_import.is_some() { "\n" } else { "\n\n" };
            let start = if last_import.is_some() {
                start
            } else {
                text::above_comments(&source.text, start)
            };
            edits.push(Edit::insert(start, format!("{new}{gap}{indent}")));
        }
        edits
    }

    fn leaf(&self, module: usize, item: &Item, import: &Import) -> Leaf {
        if self.is_exported(module, item, import) {
            return Leaf::KEPT;
        }
        let is_everywhere = matches!(item, Item::ExternCrate(_))
            || !matches!(import.visibility, Visibility::Inherited);
        let users = || {
            self.units().filter(|(unit, _)| {
                if is_everywhere {
                    self.tree.root(unit.module) == self.tree.root(module)
                        || !matches!(item, Item::ExternCrate(_))
                } else {
                    self.inherits(unit.module, module)
                }
            })
        };
        let name = import.name.as_deref();
        let names = |code: &str| name.is_none_or(|name| text::mentions(code, name));
        let old_users = || users().filter(|(unit, decision)| decision.has_old_code(unit));
        let is_named_in_old =
            || old_users().any(|(unit, decision)| names(&decision.old_code(self.tree, unit)));
        let meaning = [Namespace::Value, Namespace::Type]
            .into_iter()
            .find_map(|ns| self.tree.resolve_import(module, import, ns));
        match meaning {
            Some(Meaning::Foreign(path)) if !self.keeps_imports => {
                let Some((library, _)) = library::identify(&path) else { return Leaf::KEPT };
                let needs = |(unit, decision): (&Unit, &Decision)| {
                    let code = || decision.old_code(self.tree, unit);
                    unit.uses(library)
                        && (matches!(item, Item::ExternCrate(_))
                            || self.starts_an_import(module, name)
                            || is_needed(&path, name, &code(), &self.tree.modules[module].imports))
                };
                Leaf { old: old_users().any(needs), copy: false }
            }
            Some(Meaning::Item(id, _)) => {
                let is_helper = |(unit, _): &(&Unit, &Decision)| {
                    unit.module == id.module && Some(&unit.name) == import.path.last()
                };
                match self.units().find(is_helper).map(|(unit, decision)| (unit.role, decision)) {
                    Some((Role::Config, Decision::Converted)) => Leaf { old: false, copy: false },
                    Some((Role::Config, _)) => Leaf { old: is_named_in_old(), copy: false },
                    Some((Role::Helper, Decision::Duplicated))
                        if name == import.path.last().map(String::as_str) =>
                    {
                        let is_named_in_new = |(unit, decision): (&Unit, &Decision)| {
                            decision.gets_new() && names(&marks::new_parts(&unit.converted))
                        };
                        Leaf { old: is_named_in_old(), copy: users().any(is_named_in_new) }
                    }
                    _ => Leaf::KEPT,
                }
            }
            _ => Leaf::KEPT,
        }
    }

    /// Whether other crates may use the import, which must then stay even if this one does not.
    fn is_exported(&self, module: usize, item: &Item, import: &Import) -> bool {
        matches!(import.visibility, Visibility::Public(_)) && self.package.ships(module, item)
    }

    /// Whether the crate exports a name of the old libraries that hypo's prelude may also have.
    fn exports_a_namesake(&self, root: usize) -> bool {
        let mut items = self.tree.items().filter(|(id, _)| self.tree.root(id.module) == root);
        items.any(|(id, item)| {
            tree::imports(item).iter().any(|import| {
                self.is_exported(id.module, item, import)
                    && library::identify(&import.path).is_some()
                    && import.name.as_ref().is_none_or(|name| PRELUDE.contains(name))
            })
        })
    }

    /// Whether another import of the module starts from `name`.
    fn starts_an_import(&self, module: usize, name: Option<&str>) -> bool {
        let imports = &self.tree.modules[module].imports;
        imports.iter().any(|import| {
            import.path.first().map(String::as_str) == name
                && import.name.as_deref() != name
                && Library::of_crate(&import.path[0]).is_none()
        })
    }

    /// Whether `module` may see the private imports of `outer`.
    fn inherits(&self, module: usize, outer: usize) -> bool {
        let holder = &self.tree.modules[module];
        let looks_up = |import: &Import| {
            holder.rooted_imports
                || import.path.first().is_none_or(|first| first == "super" || first == "crate")
        };
        module == outer
            || (holder.imports.iter().any(looks_up)
                && self.tree.ancestors(module).any(|ancestor| ancestor == outer))
    }
}

#[derive(PartialEq)]
enum Owner {
    Hypo,
    Other,
}

/// What becomes of one leaf of a `use` tree.
#[derive(PartialEq)]
struct Leaf {
    old: bool,
    copy: bool,
}

impl Leaf {
    const KEPT: Self = Self { old: true, copy: false };
}

/// Whether `code` needs the import of `path` as `name`, which is `None` for a glob.
fn is_needed(path: &[String], name: Option<&str>, code: &str, siblings: &[Import]) -> bool {
    // In `proptest::arbitrary::any`, `arbitrary` is a module and must not count as a method call.
    let code = &code.replace("::arbitrary::", "::");
    let (words, first) = (text::words(code), text::unqualified(code));
    // Code calls the methods of a trait without naming it.
    let calls = |owner: &str| {
        words.windows(2).any(|pair| match (owner, pair[0], pair[1]) {
            ("Strategy", ".", method) => {
                method.starts_with("prop_")
                    || matches!(method, "boxed" | "sboxed" | "no_shrink" | "new_tree")
            }
            ("Arbitrary", ":" | ".", method) => {
                matches!(method, "arbitrary" | "arbitrary_with" | "shrink")
            }
            ("Testable", ".", "result")
            | ("ValueTree", ".", "current" | "simplify" | "complicate") => true,
            ("Rng" | "RngExt" | "RngCore" | "ProptestResultExt", ".", _) => true,
            _ => false,
        })
    };
    match name {
        // The same word followed by `::` is the crate.
        Some(name) if library::is_macro(path) => {
            first.contains(&name) && words.windows(2).any(|pair| pair[0] == name && pair[1] != ":")
        }
        // In `a: u64` and `u64::MAX`, the same word is the primitive type.
        Some(name) if library::as_primitive(path).is_some() => words
            .windows(4)
            .any(|four| four[..3] == [name, ":", ":"] && library::is_in_primitive_module(four[3])),
        Some(name) => first.contains(&name) || path.last().is_some_and(|last| calls(last)),
        None => {
            let holds = |word: &str| library::glob_holds(path, word);
            let is_imported = |word: &str| siblings.iter().any(|i| i.name.as_deref() == Some(word));
            let needs = |pair: &[&str]| match pair {
                [name, "!"] => Library::of_macro(name).is_some(),
                // An import by name may be the derive `Arbitrary`, while the glob supplies the
                // trait.
                [":" | "+" | "impl" | "as" | ">", "Arbitrary"] => holds("Arbitrary"),
                _ => pair[1] == "property_test",
            };
            let traits = ["Strategy", "Arbitrary", "ValueTree"];
            first.iter().any(|word| holds(word) && !is_imported(word))
                || words.windows(2).any(needs)
                || traits.into_iter().any(|owner| holds(owner) && calls(owner))
        }
    }
}

fn prune<'a>(tree: &UseTree, leaves: &mut impl Iterator<Item = &'a Leaf>) -> Option<String> {
    let parts = match tree {
        UseTree::Path(path) => {
            return Some(format!("{}::{}", path.ident, prune(&path.tree, leaves)?));
        }
        UseTree::Group(group) => {
            group.items.iter().filter_map(|tree| prune(tree, leaves)).collect()
        }
        leaf => {
            let Leaf { old, copy } = leaves.next()?;
            let text = quote::ToTokens::to_token_stream(leaf).to_string();
            let copy = copy.then(|| format!("{text}{COPY_SUFFIX}"));
            old.then_some(text).into_iter().chain(copy).collect::<Vec<_>>()
        }
    };
    match &parts[..] {
        [] => None,
        [only] if only != "self" => Some(only.clone()),
        _ => Some(format!("{{{}}}", parts.join(", "))),
    }
}
