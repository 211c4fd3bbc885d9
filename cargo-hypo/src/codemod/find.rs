//! Finds the units of a package.

use std::rc::Rc;

use syn::{ImplItem, Item};

use super::convert::{Composite, Rewriter, Style};
use super::units::{Node, Role, Unit, item_name};
use super::{count, text};
use crate::tree::{self, Tree};

/// The words with which the old libraries reject an input.
const REJECTING: &str = "prop_assume prop_filter prop_filter_map discard reject Reject";

/// Declares the function of a `prop_compose!` next to it, so that its name resolves.
pub fn prepare(item: Item) -> Vec<Item> {
    let call = if let Item::Macro(call) = &item { Some(&call.mac) } else { None };
    let declaration = call.and_then(Composite::of).map(|Composite { vis, name, arguments, output, .. }| {
        let arguments = arguments.stream();
        syn::parse2(quote::quote!(#[declared_by_a_macro] #vis fn #name(#arguments) -> impl Strategy<Value = #output> {}))
    });
    [item].into_iter().chain(declaration.and_then(Result::ok)).collect()
}

pub fn is_written(item: &Item) -> bool {
    !tree::attributes(item).iter().any(|attr| attr.path().is_ident("declared_by_a_macro"))
}

pub fn units(tree: &Tree, style: &Style) -> Vec<Unit> {
    let mut candidates = Vec::new();
    for (id, item) in tree.items().filter(|(_, item)| is_written(item)) {
        let block = match item {
            Item::Macro(call) => Rewriter::new(tree, id.module, style.clone()).test_block(
                item,
                &call.attrs,
                &call.mac,
            ),
            _ => None,
        };
        let nodes = match (item, block) {
            (Item::Use(_) | Item::ExternCrate(_) | Item::Mod(_), _) => Vec::new(),
            (_, Some(block)) => {
                let block = Rc::new(block);
                (0..block.parts.len()).map(|index| Node::Test(block.clone(), index)).collect()
            }
            (Item::Impl(block), _) if block.trait_.is_none() => {
                let owner = item_name(item).map(|name| name.to_string()).unwrap_or_default();
                let method = |item: &ImplItem| Node::Method(Box::new(item.clone()), owner.clone());
                block.items.iter().map(method).collect()
            }
            _ => vec![Node::Item(Box::new(item.clone()))],
        };
        candidates.extend(nodes.into_iter().map(|node| Unit::new(tree, id.module, node, style)));
    }
    let (mut units, plain): (Vec<_>, Vec<_>) =
        candidates.into_iter().partition(|unit| !unit.findings.libraries.is_empty());
    // Code that only calls a helper names no library, but must be converted together with it.
    let count = units.len();
    for mut unit in plain {
        if let Some(&helper) = unit.helpers(tree, unit.original(tree), &units[..count]).first() {
            unit.findings.libraries = units[helper].findings.libraries.clone();
            unit.convert(tree);
            units.push(unit);
        }
    }
    let by_macro = count::by_macro(tree, &style.runners);
    for unit in units.iter_mut().filter(|unit| unit.is_macro() && unit.role != Role::Config) {
        unit.properties = by_macro.get(&(unit.root, unit.name.clone())).copied().unwrap_or(0);
    }
    mark_rejecting(tree, &mut units);
    units.sort_by_key(|unit| (tree.modules[unit.module].file, unit.range.start));
    units
}

/// Finds the units that reject inputs, themselves or through a helper or a type that they name.
fn mark_rejecting(tree: &Tree, units: &mut [Unit]) {
    let words: Vec<_> = units.iter().map(|unit| text::words(unit.original(tree))).collect();
    let has_filter = |words: &[&str]| {
        words.windows(2).any(|w| w[1] == "filter" && matches!(w[0], "[" | "(" | ","))
    };
    let rejects =
        |words: &[&str]| has_filter(words) || REJECTING.split(' ').any(|w| words.contains(&w));
    let mut pending: Vec<_> = (0..units.len()).filter(|&index| rejects(&words[index])).collect();
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut units[index].style.rejects, true) {
            continue;
        }
        units[index].convert(tree);
        let Unit { name, role, only_root, .. } = &units[index];
        let names_it = |&user: &usize| {
            only_root.is_none_or(|root| root == units[user].root) && words[user].contains(&&**name)
        };
        pending.extend((0..units.len()).filter(|_| *role != Role::None).filter(names_it));
    }
    // The arguments of a macro may put an assumption into the tests that the macro writes.
    for index in 0..units.len() {
        let is_caller = |unit: &Unit| unit.style.rejects && unit.name == units[index].name;
        if units[index].role == Role::Macro && units.iter().any(is_caller) {
            units[index].style.rejects = true;
            units[index].convert(tree);
        }
    }
}
