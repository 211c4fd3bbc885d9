//! `use` and `extern crate` items, as flat lists.

use syn::{Item, UseTree, Visibility};

/// One leaf of a `use` tree.
#[derive(Clone)]
pub struct Import {
    /// The name it gives, or `None` for a glob.
    pub name: Option<String>,
    pub path: Vec<String>,
    pub visibility: Visibility,
    /// The path starts with the name of a crate, whatever the module holds.
    pub absolute: bool,
}

pub fn imports(item: &Item) -> Vec<Import> {
    let mut leaves = Vec::new();
    let (visibility, absolute) = match item {
        Item::Use(item) => {
            flatten(&item.tree, Vec::new(), &mut leaves);
            (&item.vis, item.leading_colon.is_some())
        }
        Item::ExternCrate(item) => {
            let name = item.rename.as_ref().map_or(&item.ident, |(_, name)| name);
            let is_own = item.ident == "self";
            let target = if is_own { "crate".to_owned() } else { item.ident.to_string() };
            leaves.push((Some(name.to_string()), vec![target]));
            (&item.vis, !is_own)
        }
        _ => return Vec::new(),
    };
    let import = |(name, path)| Import { name, path, visibility: visibility.clone(), absolute };
    leaves.into_iter().map(import).collect()
}

fn flatten(tree: &UseTree, mut path: Vec<String>, leaves: &mut Vec<(Option<String>, Vec<String>)>) {
    let (ident, rename) = match tree {
        UseTree::Path(tree) => {
            path.push(tree.ident.to_string());
            return flatten(&tree.tree, path, leaves);
        }
        UseTree::Group(group) => {
            return group.items.iter().for_each(|tree| flatten(tree, path.clone(), leaves));
        }
        UseTree::Glob(_) => return leaves.push((None, path)),
        UseTree::Name(leaf) => (&leaf.ident, None),
        UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
    };
    if ident != "self" || path.is_empty() {
        path.push(ident.to_string());
    }
    leaves.push((rename.or_else(|| path.last().cloned()), path));
}
