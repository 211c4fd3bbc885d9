//! From a path, as written in a module, to what it names.

use std::collections::HashMap;

use syn::Visibility;

use super::imports::Import;
use super::modules::{ItemId, Tree};
use super::syntax::{Namespace, declared};

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Module(usize),
    /// An item, and the segments after it: a method's or a variant's name.
    Item(ItemId, Vec<String>),
    /// A path into a crate that was not read, or a name that nothing here declares.
    Foreign(Vec<String>),
}

impl Tree {
    /// `inner` holds the imports of the block that the path is in.
    pub fn resolve(
        &self,
        module: usize,
        inner: &[Import],
        path: &[String],
        namespace: Namespace,
    ) -> Option<Meaning> {
        let mut query = Query::new(self);
        let (first, rest) = path.split_first()?;
        let start = query.in_imports(module, inner, first, head(rest, namespace), module);
        match start {
            Some(start) => query.follow(start, rest, namespace),
            None => query.path(module, path, namespace),
        }
    }

    pub fn resolve_import(&self, module: usize, import: &Import, ns: Namespace) -> Option<Meaning> {
        Query::new(self).import(module, import, ns)
    }

    /// What a name declared in, or imported into, the module means.
    pub fn lookup(&self, module: usize, name: &str, namespace: Namespace) -> Option<Meaning> {
        Query::new(self).name(module, name, namespace, module)
    }
}

/// The namespace of the segment before `rest`. Only a path's last segment can be a value.
fn head(rest: &[String], last: Namespace) -> Namespace {
    if rest.is_empty() { last } else { Namespace::Type }
}

struct Query<'a> {
    tree: &'a Tree,
    /// A name that is still being resolved maps to `None`, which ends a cycle of imports.
    seen: HashMap<(usize, String, Namespace, bool), Option<Meaning>>,
}

impl<'a> Query<'a> {
    fn new(tree: &'a Tree) -> Self {
        Self { tree, seen: HashMap::new() }
    }

    fn path(&mut self, module: usize, path: &[String], namespace: Namespace) -> Option<Meaning> {
        let (first, rest) = path.split_first()?;
        let start = match first.as_str() {
            "crate" => Meaning::Module(self.tree.root(module)),
            "self" => Meaning::Module(module),
            "super" => Meaning::Module(self.tree.modules[module].parent?),
            _ => (self.name(module, first, head(rest, namespace), module))
                .unwrap_or_else(|| self.other_crate(first)),
        };
        self.follow(start, rest, namespace)
    }

    fn other_crate(&self, name: &str) -> Meaning {
        match self.tree.libraries.get(name) {
            Some(&root) => Meaning::Module(root),
            None => Meaning::Foreign(vec![name.to_owned()]),
        }
    }

    fn follow(&mut self, start: Meaning, path: &[String], namespace: Namespace) -> Option<Meaning> {
        let Some((first, rest)) = path.split_first() else { return Some(start) };
        let next = match start {
            Meaning::Module(module) if first == "super" => {
                Meaning::Module(self.tree.modules[module].parent?)
            }
            Meaning::Module(module) => self.name(module, first, head(rest, namespace), module)?,
            Meaning::Item(id, after) => return Some(Meaning::Item(id, [&after, path].concat())),
            Meaning::Foreign(start) => return Some(Meaning::Foreign([&start, path].concat())),
        };
        self.follow(next, rest, namespace)
    }

    fn import(&mut self, module: usize, import: &Import, namespace: Namespace) -> Option<Meaning> {
        let Some((first, rest)) = import.path.split_first() else {
            return Some(Meaning::Module(self.tree.root(module)));
        };
        let is_relative = first == "self" || first == "super";
        if self.tree.modules[module].rooted_imports && !is_relative {
            self.path(self.tree.root(module), &import.path, namespace)
        } else if import.absolute {
            self.follow(self.other_crate(first), rest, namespace)
        } else {
            self.path(module, &import.path, namespace)
        }
    }

    fn name(&mut self, module: usize, name: &str, ns: Namespace, viewer: usize) -> Option<Meaning> {
        let key = (module, name.to_owned(), ns, self.sees(viewer, module, &Visibility::Inherited));
        if let Some(known) = self.seen.get(&key) {
            return known.clone();
        }
        self.seen.insert(key.clone(), None);
        let imports = &self.tree.modules[module].imports;
        let meaning = (self.in_items(module, name, ns, viewer))
            .or_else(|| self.in_imports(module, imports, name, ns, viewer));
        self.seen.insert(key, meaning.clone());
        meaning
    }

    fn in_items(&self, module: usize, name: &str, ns: Namespace, viewer: usize) -> Option<Meaning> {
        let holder = &self.tree.modules[module];
        holder.items.iter().enumerate().find_map(|(index, item)| {
            let (ident, visibility, namespace) = declared(item)?;
            let found = namespace == ns && ident == name && self.sees(viewer, module, visibility);
            found.then(|| match holder.children.get(&index) {
                Some(&child) => Meaning::Module(child),
                None => Meaning::Item(ItemId { module, index }, Vec::new()),
            })
        })
    }

    fn in_imports(
        &mut self,
        module: usize,
        imports: &[Import],
        name: &str,
        namespace: Namespace,
        viewer: usize,
    ) -> Option<Meaning> {
        let visible: Vec<_> =
            imports.iter().filter(|import| self.sees(viewer, module, &import.visibility)).collect();
        // `extern crate quickcheck` does not hide a function called `quickcheck`.
        let gives_it = |import: &Import| {
            let is_crate = import.absolute && import.path.len() == 1;
            import.name.as_deref() == Some(name) && !(is_crate && namespace == Namespace::Value)
        };
        for import in visible.iter().filter(|import| gives_it(import)) {
            // `use proptest::proptest` imports a macro: it does not hide the crate.
            let is_namesake = (import.path.len() > 1 && import.path[0] == name)
                || self.tree.foreign_macro.is_some_and(|is_macro| is_macro(&import.path));
            match self.import(module, import, namespace) {
                Some(Meaning::Foreign(_)) if is_namesake && namespace == Namespace::Type => {}
                None => {}
                found => return found,
            }
        }
        // A glob cannot bring in the module or crate that its own path starts with.
        let starts_with_it = |import: &Import| {
            namespace == Namespace::Type && import.path.first().is_some_and(|first| first == name)
        };
        let mut globs = visible.iter().filter(|i| i.name.is_none() && !starts_with_it(i));
        globs.find_map(|import| match self.import(module, import, Namespace::Type)? {
            Meaning::Module(source) => self.name(source, name, namespace, module),
            Meaning::Foreign(path) if (self.tree.foreign_glob?)(&path, name) => {
                Some(Meaning::Foreign([path, vec![name.to_owned()]].concat()))
            }
            _ => None,
        })
    }

    fn sees(&self, viewer: usize, module: usize, visibility: &Visibility) -> bool {
        !matches!(visibility, Visibility::Inherited)
            || self.tree.ancestors(viewer).any(|ancestor| ancestor == module)
    }
}
