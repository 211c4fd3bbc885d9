//! Leaves out the items that `#[cfg]` does, in a library as this machine's tests link it.

use std::env::consts::{ARCH, FAMILY, OS};

use syn::punctuated::Punctuated;
use syn::{Attribute, ImplItem, Item, Meta, MetaList, Token};

use crate::tree;

/// The item as the compiler sees it, or nothing.
pub fn active(mut item: Item, features: &[String]) -> Vec<Item> {
    match &mut item {
        Item::Impl(block) => block.items.retain(|member| match member {
            ImplItem::Fn(method) => holds_for(&method.attrs, features),
            _ => true,
        }),
        Item::Enum(choice) => {
            let variants = std::mem::take(&mut choice.variants).into_iter();
            choice.variants =
                variants.filter(|variant| holds_for(&variant.attrs, features)).collect();
            unfold(&mut choice.attrs, features);
        }
        Item::Struct(record) => unfold(&mut record.attrs, features),
        _ => {}
    }
    if holds_for(tree::attributes(&item), features) { vec![item] } else { Vec::new() }
}

pub fn arguments(list: &MetaList) -> Vec<Meta> {
    list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
        .into_iter()
        .flatten()
        .collect()
}

fn holds_for(attributes: &[Attribute], features: &[String]) -> bool {
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let mut conditions =
        conditions.flat_map(|attribute| attribute.meta.require_list()).flat_map(arguments);
    conditions.all(|condition| holds(&condition, features))
}

/// Adds what each `#[cfg_attr]` that holds stands for.
fn unfold(attributes: &mut Vec<Attribute>, features: &[String]) {
    for attribute in
        attributes.clone().iter().filter(|attribute| attribute.path().is_ident("cfg_attr"))
    {
        let mut parts = attribute.meta.require_list().into_iter().flat_map(arguments);
        if parts.next().is_some_and(|condition| holds(&condition, features)) {
            attributes.extend(parts.map(|meta| Attribute { meta, ..attribute.clone() }));
        }
    }
}

fn holds(condition: &Meta, features: &[String]) -> bool {
    let name = tree::last(condition.path());
    match condition {
        Meta::Path(_) => name == FAMILY || name == "debug_assertions",
        Meta::List(list) => {
            let mut parts = arguments(list).into_iter().map(|part| holds(&part, features));
            match name.as_str() {
                "all" => parts.all(|holds| holds),
                "not" => !parts.any(|holds| holds),
                _ => parts.any(|holds| holds),
            }
        }
        Meta::NameValue(pair) => {
            let value = tree::string(&pair.value).unwrap_or_default();
            match name.as_str() {
                "feature" => features.contains(&value),
                "target_os" => value == OS,
                "target_family" => value == FAMILY,
                "target_arch" => value == ARCH,
                "target_pointer_width" => value == usize::BITS.to_string(),
                "target_endian" => (value == "little") == cfg!(target_endian = "little"),
                other => other == "target_has_atomic",
            }
        }
    }
}
