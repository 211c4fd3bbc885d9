//! Reads the files of a crate into modules.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use syn::ext::IdentExt;
use syn::{Attribute, Item, ItemMod, Meta};

use super::imports::{Import, imports};
use super::syntax::string;
use crate::source::Source;

/// The files and modules of some crates. Both are referred to by their index.
#[derive(Default)]
pub struct Tree {
    pub files: Vec<Source>,
    pub modules: Vec<Module>,
    /// Files that could not be read or parsed. Their modules are missing.
    pub unread: Vec<Unread>,
    /// The roots that other crates can name.
    pub libraries: HashMap<String, usize>,
    /// Whether a module of another crate holds a name, for `use other::module::*`.
    pub foreign_glob: Option<fn(&[String], &str) -> bool>,
    /// Whether a path into another crate is a macro, which hides no crate or module of its name.
    pub foreign_macro: Option<fn(&[String]) -> bool>,
    by_path: HashMap<PathBuf, Option<usize>>,
}

#[derive(Default)]
pub struct Module {
    pub parent: Option<usize>,
    pub file: usize,
    /// The outer attributes of the `mod` item, and the module's inner attributes.
    pub attrs: Vec<Attribute>,
    pub items: Vec<Item>,
    pub imports: Vec<Import>,
    /// The module that each `mod` item declares, by the item's index.
    pub children: HashMap<usize, usize>,
    /// Edition 2015, where the path of a `use` starts at the crate's root.
    pub rooted_imports: bool,
}

pub struct Unread {
    pub path: PathBuf,
    pub is_submodule: bool,
    pub error: anyhow::Error,
}

/// An item, by its module and its index there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId {
    pub module: usize,
    pub index: usize,
}

/// Maps each item that is read to the items that the tree gets: none, itself, or more.
pub type Prepare<'a> = &'a dyn Fn(Item) -> Vec<Item>;

impl Tree {
    /// Reads a crate from its root file. A file that several crates hold is read once.
    pub fn add_crate(
        &mut self,
        root: &Path,
        edition_2015: bool,
        prepare: Prepare,
    ) -> Option<usize> {
        let module = Module { rooted_imports: edition_2015, ..Module::default() };
        self.add_file(root, root.parent()?, module, prepare)
    }

    pub fn item(&self, id: ItemId) -> &Item {
        &self.modules[id.module].items[id.index]
    }

    pub fn items(&self) -> impl Iterator<Item = (ItemId, &Item)> {
        self.modules.iter().enumerate().flat_map(|(module, m)| {
            m.items.iter().enumerate().map(move |(index, item)| (ItemId { module, index }, item))
        })
    }

    pub fn source(&self, module: usize) -> &Source {
        &self.files[self.modules[module].file]
    }

    /// The module, its parent, and so on up to the crate's root.
    pub fn ancestors(&self, module: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(module), |&module| self.modules[module].parent)
    }

    pub fn root(&self, module: usize) -> usize {
        self.ancestors(module).last().unwrap_or(module)
    }

    /// `folder` is where the files of the module's children are.
    fn add_file(
        &mut self,
        path: &Path,
        folder: &Path,
        mut module: Module,
        prepare: Prepare,
    ) -> Option<usize> {
        // A module for another platform may have no file.
        let path = path.canonicalize().ok()?;
        if let Some(known) = self.by_path.get(&path) {
            return *known;
        }
        self.by_path.insert(path.clone(), None);
        let source = match Source::read(&path) {
            Ok(source) => source,
            Err(error) => {
                self.unread.push(Unread { path, is_submodule: module.parent.is_some(), error });
                return None;
            }
        };
        module.file = self.files.len();
        module.attrs.extend(source.syntax.attrs.iter().cloned());
        module.items = source.syntax.items.clone();
        self.files.push(source);
        let id = self.add_module(module, folder, path.parent()?, prepare);
        self.by_path.insert(path, Some(id));
        Some(id)
    }

    /// `base` is what a `#[path]` in the module is relative to.
    fn add_module(
        &mut self,
        mut new: Module,
        folder: &Path,
        base: &Path,
        prepare: Prepare,
    ) -> usize {
        new.items = new.items.into_iter().flat_map(prepare).collect();
        new.imports = new.items.iter().flat_map(imports).collect();
        let declarations: Vec<_> = (new.items.iter().enumerate())
            .filter_map(|(index, item)| match item {
                Item::Mod(declaration) => Some((index, declaration.clone())),
                _ => None,
            })
            .collect();
        let id = self.modules.len();
        self.modules.push(new);
        for (index, declaration) in declarations {
            if let Some(child) = self.add_child(id, declaration, folder, base, prepare) {
                self.modules[id].children.insert(index, child);
            }
        }
        id
    }

    fn add_child(
        &mut self,
        parent: usize,
        declaration: ItemMod,
        folder: &Path,
        base: &Path,
        prepare: Prepare,
    ) -> Option<usize> {
        let given = path_attribute(&declaration.attrs).map(|path| base.join(path));
        let own_folder = folder.join(declaration.ident.unraw().to_string());
        let Module { file, rooted_imports, .. } = self.modules[parent];
        let attrs = declaration.attrs;
        let module =
            Module { parent: Some(parent), file, attrs, rooted_imports, ..Module::default() };
        match (declaration.content, given) {
            (Some((_, items)), given) => {
                let folder = given.unwrap_or(own_folder);
                Some(self.add_module(Module { items, ..module }, &folder, &folder, prepare))
            }
            (None, Some(path)) => self.add_file(&path, path.parent()?, module, prepare),
            (None, None) => {
                let paths = [own_folder.with_extension("rs"), own_folder.join("mod.rs")];
                self.add_file(paths.iter().find(|p| p.exists())?, &own_folder, module, prepare)
            }
        }
    }
}

fn path_attribute(attrs: &[Attribute]) -> Option<String> {
    attrs.iter().find_map(|attr| match &attr.meta {
        Meta::NameValue(pair) if pair.path.is_ident("path") => string(&pair.value),
        _ => None,
    })
}
