//! The items of some crates that a test outside them can name.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use anyhow::{Result, bail};
use syn::{Attribute, ImplItem, Item, ItemImpl, Type, Visibility};

use crate::tree::{self, ItemId, Meaning, Namespace, Tree, cfg};

/// What the package that gets the tests offers them.
pub struct Host {
    /// The name of hypo's library there.
    pub hypo: String,
    /// The features of hypo that are on.
    pub integrations: Vec<String>,
    pub has_serde_json: bool,
}

pub struct Api {
    pub tree: Tree,
    pub host: Host,
    /// The shortest path of each public item.
    pub paths: BTreeMap<ItemId, String>,
    /// Every public path of an item.
    items: Vec<(String, ItemId)>,
    modules: Vec<String>,
    /// The `impl` blocks of each type.
    impls: BTreeMap<ItemId, Vec<ItemId>>,
}

/// What a path on the command line means.
pub enum Target {
    Item(ItemId),
    Method(ItemId, String),
    /// The items in a module, and in the modules below it.
    Module(Vec<ItemId>),
}

impl Api {
    pub fn new(tree: Tree, host: Host) -> Self {
        let mut roots: Vec<(String, usize)> = tree.libraries.clone().into_iter().collect();
        roots.sort();
        let (paths, items, modules, impls) = Default::default();
        let mut api = Self { tree, host, paths, items, modules, impls };
        let (mut queue, mut seen) = (VecDeque::from(roots), HashSet::new());
        while let Some((path, module)) = queue.pop_front() {
            if !seen.insert(module) {
                continue;
            }
            for name in api.public_names(module, &mut HashSet::new()) {
                let path = format!("{path}::{name}");
                for namespace in [Namespace::Type, Namespace::Value] {
                    match api.tree.lookup(module, &name, namespace) {
                        Some(Meaning::Module(child)) => queue.push_back((path.clone(), child)),
                        Some(Meaning::Item(id, rest)) if rest.is_empty() => {
                            api.paths.entry(id).or_insert_with(|| path.clone());
                            api.items.push((path.clone(), id));
                        }
                        _ => {}
                    }
                }
            }
            api.modules.push(path);
        }
        for (block, item) in api.tree.items() {
            if let Item::Impl(ItemImpl { self_ty, .. }) = item
                && let Type::Path(ty) = &**self_ty
                && let Some(Meaning::Item(id, _)) =
                    api.tree.resolve(block.module, &[], &tree::segments(&ty.path), Namespace::Type)
            {
                api.impls.entry(id).or_default().push(block);
            }
        }
        api
    }

    fn public_names(&self, module: usize, seen: &mut HashSet<usize>) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        if !seen.insert(module) {
            return names;
        }
        for item in
            self.tree.modules[module].items.iter().filter(|item| !is_hidden(tree::attributes(item)))
        {
            let declared = tree::declared(item).filter(|(_, visibility, _)| is_public(visibility));
            names.extend(declared.map(|(name, ..)| name.to_string()));
            for import in
                tree::imports(item).into_iter().filter(|import| is_public(&import.visibility))
            {
                if let Some(name) = import.name {
                    names.insert(name);
                } else if let Some(Meaning::Module(source)) =
                    self.tree.resolve_import(module, &import, Namespace::Type)
                {
                    names.extend(self.public_names(source, seen));
                }
            }
        }
        names.remove("_");
        names
    }

    pub fn target(&self, path: &str) -> Result<Target> {
        let item =
            |path: &str| self.items.iter().rfind(|(known, _)| known == path).map(|&(_, id)| id);
        if let Some(id) = item(path) {
            return Ok(Target::Item(id));
        }
        if self.modules.iter().any(|module| module == path) {
            let inside =
                self.items.iter().filter(|(known, _)| known.starts_with(&format!("{path}::")));
            return Ok(Target::Module(
                inside.map(|&(_, id)| id).collect::<BTreeSet<_>>().into_iter().collect(),
            ));
        }
        if let Some((id, method)) =
            path.rsplit_once("::").and_then(|(ty, method)| Some((item(ty)?, method)))
        {
            return Ok(Target::Method(id, method.to_owned()));
        }
        let known = self.items.iter().map(|(known, _)| known).chain(&self.modules);
        let nearest = known.min_by_key(|known| strsim::damerau_levenshtein(known, path));
        bail!(
            "`{path}` is not public, or does not exist, or a macro writes it; did you mean `{}`?",
            nearest.map_or("", String::as_str)
        )
    }

    /// Each `impl` block of a type, with its module.
    pub fn impls(&self, ty: ItemId) -> impl Iterator<Item = (usize, &ItemImpl)> {
        self.impls.get(&ty).into_iter().flatten().filter_map(|&id| match self.tree.item(id) {
            Item::Impl(block) => Some((id.module, block)),
            _ => None,
        })
    }

    /// Whether the type derives or implements a trait of this name.
    pub fn implements(&self, ty: ItemId, name: &str) -> bool {
        let derives =
            tree::attributes(self.tree.item(ty)).iter().filter(|a| a.path().is_ident("derive"));
        let mut derived = derives.flat_map(|derive| cfg::arguments(&derive.meta));
        derived.any(|derived| tree::last(derived.path()) == name) || self.has_impl(ty, name)
    }

    /// Whether the source has an `impl` block of a trait of this name for the type.
    pub fn has_impl(&self, ty: ItemId, name: &str) -> bool {
        self.impls(ty)
            .any(|(_, block)| trait_of(block).is_some_and(|path| tree::last(path) == name))
    }

    /// The calls of macros that may write public items in the module `path` or below it, as
    /// `name! in FILE`. At a crate's root that is all calls, since any item may be re-exported.
    pub fn macro_calls(&self, path: &str) -> Vec<String> {
        let segments: Vec<_> = path.split("::").map(str::to_owned).collect();
        let root = self.tree.libraries[&segments[0]];
        let segments = [&["crate".to_owned()], &segments[1..]].concat();
        let Some(Meaning::Module(top)) = self.tree.resolve(root, &[], &segments, Namespace::Type)
        else {
            return Vec::new();
        };
        let inside =
            self.tree.items().filter(|(id, _)| self.tree.ancestors(id.module).any(|m| m == top));
        let calls = inside.flat_map(|(id, item)| {
            let calls = match item {
                Item::Macro(call) if call.ident.is_none() => vec![&call.mac],
                Item::Impl(block) if block.trait_.is_none() => (block.items.iter())
                    .filter_map(|one| {
                        if let ImplItem::Macro(call) = one { Some(&call.mac) } else { None }
                    })
                    .collect(),
                _ => Vec::new(),
            };
            let file = self.tree.source(id.module).path.file_name().unwrap_or_default().display();
            calls.into_iter().map(move |call| format!("{}!` in `{file}", tree::last(&call.path)))
        });
        calls.collect()
    }
}

pub fn trait_of(block: &ItemImpl) -> Option<&syn::Path> {
    block.trait_.as_ref().map(|(path, _)| path)
}

pub fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// Hidden from the documentation, or deprecated.
pub fn is_hidden(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let says_hidden = |list: &syn::MetaList| list.tokens.to_string() == "hidden";
        attribute.path().is_ident("deprecated")
            || (attribute.path().is_ident("doc")
                && attribute.meta.require_list().is_ok_and(says_hidden))
    })
}
