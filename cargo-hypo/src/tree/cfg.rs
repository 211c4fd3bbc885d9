//! Evaluates the conditions of `#[cfg]` and `#[cfg_attr]`.

use cargo_metadata::cargo_platform::Cfg;
use syn::punctuated::Punctuated;
use syn::{Attribute, ImplItem, Item, Meta, Token};

use super::syntax::{attributes, last, string};

/// Whether the attribute is a `cfg` or a `cfg_attr` whose condition is false outside tests.
pub fn needs_test(attribute: &Attribute) -> bool {
    let outside_tests = |option: &str| (option == "test").then_some(false);
    condition(&attribute.meta).is_some_and(|one| evaluate(&one, &outside_tests) == Some(false))
}

/// The condition of a `cfg` or a `cfg_attr`.
pub fn condition(attribute: &Meta) -> Option<Meta> {
    let is_conditional = ["cfg", "cfg_attr"].iter().any(|name| attribute.path().is_ident(name));
    arguments(attribute).into_iter().next().filter(|_| is_conditional)
}

/// The attributes inside a `cfg_attr`, whatever its condition, or else the attribute itself.
pub fn conditional(attribute: &Meta) -> Vec<Meta> {
    if !attribute.path().is_ident("cfg_attr") {
        return vec![attribute.clone()];
    }
    arguments(attribute).iter().skip(1).flat_map(conditional).collect()
}

/// What stands between the parentheses of an attribute such as `derive(A, B)`.
pub fn arguments(attribute: &Meta) -> Vec<Meta> {
    let list = attribute.require_list();
    let parsed = list.and_then(|l| l.parse_args_with(Punctuated::<_, Token![,]>::parse_terminated));
    parsed.into_iter().flatten().collect()
}

/// The item as the compiler sees it when exactly the `options` are set, if it is there at all.
pub fn configured(mut item: Item, options: &[Cfg]) -> Option<Item> {
    let is_set = |option: &str| Some(option.parse().is_ok_and(|one| options.contains(&one)));
    let holds = |attribute: &Attribute| {
        condition(&attribute.meta).is_none_or(|one| evaluate(&one, &is_set) == Some(true))
    };
    let is_kept = |all: &[Attribute]| all.iter().filter(|a| a.path().is_ident("cfg")).all(holds);
    let unfold = |all: &mut Vec<Attribute>| {
        for attribute in std::mem::take(all).into_iter().filter(holds) {
            let inner = conditional(&attribute.meta).into_iter();
            all.extend(inner.map(|meta| Attribute { meta, ..attribute.clone() }));
        }
    };
    if !is_kept(attributes(&item)) {
        return None;
    }
    match &mut item {
        Item::Impl(block) => block.items.retain(|member| match member {
            ImplItem::Fn(method) => is_kept(&method.attrs),
            _ => true,
        }),
        Item::Enum(choice) => {
            let variants = std::mem::take(&mut choice.variants).into_iter();
            choice.variants = variants.filter(|variant| is_kept(&variant.attrs)).collect();
            unfold(&mut choice.attrs);
        }
        Item::Struct(record) => {
            if let syn::Fields::Named(fields) = &mut record.fields {
                let named = std::mem::take(&mut fields.named).into_iter();
                fields.named = named.filter(|field| is_kept(&field.attrs)).collect();
            }
            unfold(&mut record.attrs);
        }
        _ => {}
    }
    Some(item)
}

/// Three-valued logic, in which `None` is unknown. `is_set` is asked about each option, such as
/// `unix` or `feature="std"`.
fn evaluate(condition: &Meta, is_set: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
    let name = last(condition.path());
    match condition {
        Meta::Path(_) => is_set(&name),
        Meta::NameValue(pair) => is_set(&format!("{name}=\"{}\"", string(&pair.value)?)),
        Meta::List(_) => {
            let parts: Vec<_> = arguments(condition).iter().map(|p| evaluate(p, is_set)).collect();
            // One false part decides an `all`, and one true part decides an `any`.
            let decisive = name != "all";
            let value = match parts.contains(&Some(decisive)) {
                true => decisive,
                false if parts.contains(&None) => return None,
                false => !decisive,
            };
            Some(value != (name == "not"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn item(attribute: &str) -> Item {
        syn::parse_str(&format!("#[{attribute}] struct A;")).unwrap()
    }

    #[test]
    fn an_item_needs_test_only_if_no_other_option_can_turn_it_on() {
        let needs = |attribute| needs_test(&attributes(&item(attribute))[0]);
        assert!(needs("cfg(test)") && needs("cfg(all(unix, test))"));
        assert!(needs("cfg_attr(any(test, all(test, a)), b)") && needs("cfg(not(not(test)))"));
        assert!(!needs("cfg(any(test, unix))") && !needs("cfg(all(not(test), unix))"));
        assert!(!needs("cfg(feature = \"test\")") && !needs("allow(test)"));
    }

    #[test]
    fn an_item_is_there_if_its_condition_holds() {
        let options = ["unix", "feature=\"a\""].map(|option| option.parse().unwrap());
        let is_there = |attribute| configured(item(attribute), &options).is_some();
        assert!(is_there("cfg(all(unix, feature = \"a\", not(test)))") && is_there("cfg(all())"));
        assert!(!is_there("cfg(any(windows, feature = \"b\"))") && is_there("cfg_attr(no, a)"));
    }
}
