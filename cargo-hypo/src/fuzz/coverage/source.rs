//! Decides which lines count: those of the functions in libraries and programs, but not of tests.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use cargo_metadata::{Edition, Package};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Item, Signature};

use super::lines::Lines;
use crate::files;
use crate::tree::{self, Tree};
use crate::workspace::Workspace;

pub struct File {
    pub path: PathBuf,
    pub text: Vec<String>,
    /// The numbers of the lines that count, and whether each was reached.
    pub lines: BTreeMap<usize, bool>,
}

/// The files of the chosen packages, and of the other members and the `dependencies` that `compiled`
/// has code of.
pub fn read(workspace: &Workspace, dependencies: &[Package], mut compiled: Lines) -> Vec<File> {
    let tree_of = |package: &Package| {
        let mut tree = Tree::default();
        let is_product = |t: &&cargo_metadata::Target| {
            !(t.is_test()
                || t.is_bench()
                || t.is_example()
                || t.is_custom_build()
                || t.is_proc_macro())
        };
        for target in package.targets.iter().filter(is_product) {
            let keep = |item: Item| {
                (!is_test(tree::attributes(&item))).then_some(item).into_iter().collect()
            };
            tree.add_crate(target.src_path.as_std_path(), target.edition == Edition::E2015, &keep);
        }
        tree
    };
    let mut sources = BTreeMap::new();
    for package in workspace.metadata.workspace_packages().into_iter().chain(dependencies) {
        let tree = tree_of(package);
        let is_chosen = workspace.packages.iter().any(|chosen| chosen.id == package.id);
        if is_chosen || tree.files.iter().any(|source| compiled.contains_key(&source.path)) {
            for unread in &tree.unread {
                eprintln!(
                    "hypo: warning: {} is left out: {:#}",
                    files::shown(&unread.path),
                    unread.error
                );
            }
            sources.extend(tree.files.into_iter().map(|source| (source.path.clone(), source)));
        }
    }
    let mut all = Vec::new();
    for (path, source) in sources {
        let text: Vec<String> = source.text.lines().map(str::to_owned).collect();
        let (compiled, mut functions) =
            (compiled.remove(&path).unwrap_or_default(), Functions::default());
        functions.visit_file(&source.syntax);
        let mut lines = BTreeMap::new();
        for function in functions.0 {
            match compiled.range(function.clone()).next() {
                Some(_) => lines.extend(compiled.range(function)),
                // No test calls it, so it was never linked, or never even compiled.
                None => lines.extend(function.map(|line| (line, false))),
            }
        }
        lines.retain(|&line, _| text.get(line - 1).is_some_and(|text| has_code(text)));
        all.push(File { path, text, lines });
    }
    all
}

/// Closing brackets have code that drops values while unwinding, which says nothing of the tests.
fn has_code(line: &str) -> bool {
    let code = line.trim_start_matches([' ', '\t', '}']).split("//").next().unwrap_or_default();
    code.contains(char::is_alphanumeric) && code.trim() != "else {"
}

/// Whether an item with these attributes is a test, or is only there for tests.
fn is_test(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match tree::last(attribute.path()).as_str() {
        "test" | "given" | "state_machine" | "concurrent" | "durable" | "rstest" => true,
        "cfg" => tree::cfg::needs_test(attribute),
        _ => false,
    })
}

/// The lines of each function.
#[derive(Default)]
struct Functions(Vec<RangeInclusive<usize>>);

impl Functions {
    fn add(&mut self, attributes: &[Attribute], signature: &Signature, body: &Block) {
        if !is_test(attributes) {
            self.0.push(signature.ident.span().start().line..=body.span().end().line);
            self.visit_block(body);
        }
    }
}

impl Visit<'_> for Functions {
    fn visit_item(&mut self, item: &Item) {
        if !is_test(tree::attributes(item)) {
            visit::visit_item(self, item);
        }
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.add(&function.attrs, &function.sig, &function.block);
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.add(&method.attrs, &method.sig, &method.block);
    }

    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        method.default.iter().for_each(|body| self.add(&method.attrs, &method.sig, body));
    }
}
