//! Finds the functions whose code depends on the operating system. The compiler shows only this
//! system's version of them, and a written test may later be run on another.

use proc_macro2::TokenTree::{Group, Ident, Punct};
use quote::ToTokens;
use syn::{Attribute, Item};

use super::contracts::words;
use crate::tree::{self, Tree};

const SYSTEM_OPTIONS: [&str; 6] =
    ["unix", "windows", "target_os", "target_family", "target_env", "target_vendor"];

/// Words that all occur in the path of one function: the names of its crate, of its type if it is a
/// method, and its own.
pub type Function = Vec<String>;

/// The functions of the crate `name`, which `tree` holds, that have or are under such a condition.
pub fn dependent_functions(name: &str, tree: &Tree) -> Vec<Function> {
    let mut found = Vec::new();
    let has_condition = |attributes: &[Attribute]| attributes.iter().any(names_a_system);
    for (id, item) in tree.items() {
        let mut modules = tree.ancestors(id.module).map(|module| &tree.modules[module]);
        let is_inside = has_condition(tree::attributes(item))
            || modules.any(|module| has_condition(&module.attrs));
        let (owner, parts) = match item {
            Item::Mod(_) => continue,
            Item::Impl(block) => (
                if let syn::Type::Path(ty) = &*block.self_ty { Some(&ty.path) } else { None },
                block.items.iter().map(ToTokens::to_token_stream).collect(),
            ),
            _ => (None, vec![item.to_token_stream()]),
        };
        for part in parts.into_iter().filter(|part| is_inside || names_a_system(part)) {
            // This also finds the functions inside a macro such as `cfg_if!`.
            for pair in words(part).windows(2).filter(|pair| pair[0] == "fn") {
                // If a type has `Drop` only on another system, all of its methods are in doubt.
                let own = Some(pair[1].clone()).filter(|own| own != "drop");
                let names = [Some(name.to_owned()), owner.map(tree::last), own];
                found.push(names.into_iter().flatten().collect());
            }
        }
    }
    found
}

/// Whether the code has a `cfg(..)` or a `cfg!(..)` with an option that tells systems apart.
fn names_a_system(code: &impl ToTokens) -> bool {
    let tokens: Vec<_> = code.to_token_stream().into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| match (&tokens[..at], token) {
        ([.., Ident(name)] | [.., Ident(name), Punct(_)], Group(condition)) if name == "cfg" => {
            words(condition.stream()).iter().any(|word| SYSTEM_OPTIONS.contains(&word.as_str()))
        }
        (_, Group(group)) => names_a_system(&group.stream()),
        _ => false,
    })
}
