//! The pieces of a package that use the old libraries. Each is converted whole or not at all.

use std::ops::Range;
use std::rc::Rc;

use syn::visit::Visit;
use syn::{ImplItem, Item};

use super::convert::{Composite, Findings, Rewriter, Style, TestBlock};
use super::library::Library;
use super::{count, marks, text};
use crate::tree::{self, Meaning, Namespace, Tree};

pub struct Unit {
    pub module: usize,
    /// The root module of its crate.
    pub root: usize,
    /// `root` again if no other crate can see the unit, and otherwise `None`.
    pub only_root: Option<usize>,
    pub range: Range<usize>,
    pub node: Node,
    pub role: Role,
    /// The name by which the command's output refers to the unit.
    pub name: String,
    /// The offset of that name in the file.
    pub offset: usize,
    /// How many properties it holds. For a macro, how many all its calls write.
    pub properties: usize,
    pub style: Style,
    pub findings: Findings,
    /// Its text in hypo's terms, with the `marks` around what is still the old library's.
    pub converted: String,
}

#[derive(Clone)]
pub enum Node {
    Item(Box<Item>),
    /// A function or a `prop_compose!` in the `impl` of the type with this name.
    Method(Box<ImplItem>, String),
    Test(Rc<TestBlock>, usize),
}

/// How other code depends on a unit.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    None,
    /// Its signature changes, so its callers must change with it.
    Helper,
    /// A macro whose calls must change with it. Unlike a function, it is never copied for hypo.
    Macro,
    /// A `ProptestConfig`, or a macro or function that only configures tests. It is written out at
    /// each test, and then not needed.
    Config,
    /// It lets the type called `name` be generated.
    Arbitrary,
}

impl Unit {
    pub fn new(tree: &Tree, module: usize, node: Node, style: &Style) -> Self {
        let source = tree.source(module);
        let (range, name) = match &node {
            Node::Test(block, index) => {
                (block.parts[*index].clone(), Some(block.name(*index).clone()))
            }
            Node::Method(method, _) => (source.range(method), method_name(method)),
            Node::Item(item) => (source.range(item), item_name(item)),
        };
        let root = tree.root(module);
        let is_private = tree.modules[module].file == tree.modules[root].file
            && !tree.libraries.values().any(|&library| library == root);
        let code = &source.text[range.clone()];
        let mut unit = Self {
            module,
            root,
            only_root: is_private.then_some(root),
            role: Role::None,
            offset: name.as_ref().map_or(range.start, |name| source.range(name).start),
            name: name.map_or("this item".to_owned(), |name| name.to_string()),
            properties: match &node {
                Node::Test(..) => 1,
                // A function that only runs a given property has none of its own.
                Node::Item(item) if matches!(&**item, Item::Fn(own) if count::is_runner(own)) => 0,
                _ => count::properties(code, &style.runners),
            },
            range,
            node,
            style: style.clone(),
            findings: Findings::default(),
            converted: String::new(),
        };
        unit.convert(tree);
        if !unit.findings.libraries.is_empty() {
            unit.role = unit.role(tree);
            if unit.role == Role::Config {
                unit.convert(tree);
            }
        }
        unit
    }

    /// Sets `converted` and `findings`, in the unit's style. Tests that cannot be converted so are
    /// tried with all their strategies bridged.
    pub fn convert(&mut self, tree: &Tree) {
        if self.role == Role::Config {
            let libraries = std::mem::take(&mut self.findings.libraries);
            (self.converted, self.findings) =
                (String::new(), Findings { libraries, ..Findings::default() });
            return;
        }
        (self.converted, self.findings) = self.render(tree, self.style.clone());
        if self.findings.problem.is_some() && self.findings.tests > 0 && self.can_bridge() {
            let bridged = self.render(tree, Style { bridges_all: true, ..self.style.clone() });
            if bridged.1.problem.is_none() {
                (self.converted, self.findings) = bridged;
            }
        }
    }

    pub fn render(&self, tree: &Tree, style: Style) -> (String, Findings) {
        let mut rewriter = Rewriter::new(tree, self.module, style.clone());
        rewriter.findings.libraries = self.findings.libraries.clone();
        let range = self.range.clone();
        let converted = match &self.node {
            Node::Item(item) => rewriter.render(range, |this| this.visit_item(item)),
            Node::Method(method, _) => rewriter.render(range, |this| this.visit_impl_item(method)),
            Node::Test(block, index) => rewriter.test_text(block, *index),
        };
        if converted.contains(marks::START) && !style.keeps_imports {
            return self.render(tree, Style { keeps_imports: true, ..style });
        }
        let is_whole = match self.node {
            _ if rewriter.findings.libraries.is_empty() => true,
            Node::Method(..) => syn::parse_str::<ImplItem>(&converted).is_ok(),
            _ => syn::parse_file(&converted).is_ok(),
        };
        if !is_whole {
            rewriter.refuse_at(self.offset, "its layout is beyond this tool");
        }
        if rewriter.findings.tests < self.properties
            && !self.is_macro()
            && !rewriter.findings.libraries.is_empty()
        {
            rewriter
                .refuse_at(self.offset, "it runs a property in a way that this tool does not know");
        }
        (converted, rewriter.findings)
    }

    pub fn original<'a>(&self, tree: &'a Tree) -> &'a str {
        &tree.source(self.module).text[self.range.clone()]
    }

    /// The original text with all the code that it relies on. For a test in a block, that adds the
    /// block's macro and configuration. For a derive, it adds the code inside the strings of its
    /// attributes.
    pub fn in_context(&self, tree: &Tree) -> String {
        match &self.node {
            Node::Test(block, _) => format!("{}\n{}", block.heading, self.original(tree)),
            _ if self.is_derive() => {
                let strings = text::words(self.original(tree))
                    .into_iter()
                    .filter_map(|word| syn::parse_str::<syn::LitStr>(word).ok());
                let code = strings
                    .map(|string| string.value())
                    .filter(|code| text::tokens(code).is_some());
                code.fold(self.original(tree).to_owned(), |all, code| format!("{all}\n{code}"))
            }
            _ => self.original(tree).to_owned(),
        }
    }

    pub fn item(&self) -> Option<&Item> {
        if let Node::Item(item) = &self.node { Some(item) } else { None }
    }

    pub fn is_derive(&self) -> bool {
        self.role == Role::Arbitrary && !matches!(self.item(), Some(Item::Impl(_)))
    }

    /// Whether it is a `macro_rules!`.
    pub fn is_macro(&self) -> bool {
        matches!(self.item(), Some(Item::Macro(rules)) if rules.ident.is_some())
    }

    /// Whether its code may be expanded in another module than its own.
    pub fn expands_elsewhere(&self) -> bool {
        matches!(self.item(), Some(Item::Macro(_))) && self.role != Role::Helper
    }

    pub fn uses(&self, library: Library) -> bool {
        self.findings.libraries.contains(&library)
    }

    pub fn can_bridge(&self) -> bool {
        self.findings.libraries.iter().all(|&library| self.style.versions.bridge(library).is_some())
    }

    /// The features of hypo-test whose bridges the converted unit calls.
    pub fn bridges(&self) -> impl Iterator<Item = &'static str> {
        let features = Library::ALL.into_iter().filter_map(|l| self.style.versions.bridge(l));
        features.filter(|feature| self.converted.contains(&format!("hypo::st::from_{feature}")))
    }

    fn role(&self, tree: &Tree) -> Role {
        let mut rewriter = Rewriter::new(tree, self.module, self.style.clone());
        match (&self.node, self.item()) {
            (Node::Method(method, _), _) => match &**method {
                ImplItem::Fn(method) => rewriter.generator_signature(&method.sig),
                _ => return Role::Helper,
            },
            (_, Some(Item::Fn(function)))
                if function.attrs.iter().any(|attr| rewriter.is_test_mark(attr)) => {}
            (_, Some(item))
                if rewriter.config_item(item).is_some()
                    && !rewriter.findings.libraries.is_empty() =>
            {
                return Role::Config;
            }
            (_, Some(Item::Fn(function))) if rewriter.runner(function).is_some() => {
                return Role::Config;
            }
            (_, Some(Item::Fn(function))) => {
                rewriter.findings = Findings::default();
                rewriter.generator_signature(&function.sig);
            }
            (_, Some(Item::Macro(call))) if Composite::of(&call.mac).is_some() => {
                return Role::Helper;
            }
            (_, Some(Item::Macro(rules))) if self.is_macro() => {
                // A macro that only asserts works both in converted tests and in those that stay.
                let is_tied = self.findings.problem.is_some()
                    || self.converted.contains("hypo::")
                    || text::mentions(self.original(tree), "TestResult");
                return match rewriter.wrapper(rules) {
                    Some(_) => Role::Config,
                    None if is_tied => Role::Macro,
                    None => Role::None,
                };
            }
            (_, Some(Item::Const(_) | Item::Static(_) | Item::Type(_))) => return Role::Helper,
            (_, Some(Item::Impl(block))) if rewriter.implements(block).is_some() => {
                return Role::Arbitrary;
            }
            (_, Some(item @ (Item::Struct(_) | Item::Enum(_))))
                if rewriter.old_derive(item).is_some() =>
            {
                return Role::Arbitrary;
            }
            _ => {}
        }
        if rewriter.findings.libraries.is_empty() { Role::None } else { Role::Helper }
    }

    /// The helpers, macros and configurations that `code`, a text of this unit, names.
    pub fn helpers(&self, tree: &Tree, code: &str, units: &[Unit]) -> Vec<usize> {
        let is_candidate = |unit: &Unit| {
            matches!(unit.role, Role::Helper | Role::Macro | Role::Config)
                && !std::ptr::eq(unit, self)
                && code.contains(&unit.name)
        };
        let candidates: Vec<_> =
            (0..units.len()).filter(|&index| is_candidate(&units[index])).collect();
        let words = if candidates.is_empty() { Vec::new() } else { text::words(code) };
        let is_named =
            |&index: &usize| (0..words.len()).any(|at| self.names(tree, &words, at, &units[index]));
        candidates.into_iter().filter(is_named).collect()
    }

    /// Whether the word `at` refers to, or declares, `helper`.
    pub fn names(&self, tree: &Tree, words: &[&str], at: usize, helper: &Unit) -> bool {
        if words[at] != helper.name {
            return false;
        }
        let (before, after) = (&words[..at], &words[at + 1..]);
        let is_called = after.starts_with(&["("]) || after.starts_with(&[":", ":", "<"]);
        let mut path = vec![helper.name.clone()];
        let mut rest = before;
        while let [earlier @ .., segment, ":", ":"] = rest {
            path.insert(0, (*segment).to_owned());
            rest = earlier;
        }
        if helper.is_macro() {
            let is_own = path.len() == 1 || Library::of_crate(&path[0]).is_none();
            return after.starts_with(&["!"])
                && is_own
                && helper.only_root.is_none_or(|root| root == self.root);
        }
        if let Node::Method(_, owner) = &helper.node {
            return matches!(&path[..], [.., ty, _] if ty == owner || ty == "Self" || ty == ">")
                || (is_called && before.ends_with(&["."]))
                || (before.ends_with(&["fn"]) && std::ptr::eq(self, helper));
        }
        // A module or a macro may have the name of a function.
        let is_other = after.starts_with(&["!"]) || after.starts_with(&[":", ":"]) && !is_called;
        if is_other && !helper.name.starts_with(char::is_uppercase) {
            return false;
        }
        // A variable often has the name of the strategy that it comes from.
        let is_passed = matches!(before, [.., "flat_map" | "prop_flat_map", "("] | [.., "use"])
            || after.starts_with(&["as", "fn"]);
        let is_item = is_called
            || is_passed
            || path.len() > 1
            || helper.name.starts_with(char::is_uppercase)
            || before.ends_with(&["fn"]);
        let namespace = if matches!(helper.item(), Some(Item::Type(_))) {
            Namespace::Type
        } else {
            Namespace::Value
        };
        is_item
            && (!before.ends_with(&["."]) || before.ends_with(&[".", "."]))
            && match tree.resolve(self.module, &[], &path, namespace) {
                Some(Meaning::Item(id, _)) => id.module == helper.module,
                // The name does not resolve in the module, but a `use` inside the unit may import
                // it.
                _ => words.contains(&"use") || self.expands_elsewhere(),
            }
    }
}

fn method_name(item: &ImplItem) -> Option<syn::Ident> {
    match item {
        ImplItem::Fn(method) => Some(method.sig.ident.clone()),
        ImplItem::Const(constant) => Some(constant.ident.clone()),
        ImplItem::Macro(call) => Composite::of(&call.mac).map(|composite| composite.name),
        _ => None,
    }
}

pub fn item_name(item: &Item) -> Option<syn::Ident> {
    match item {
        Item::Impl(block) => match &*block.self_ty {
            syn::Type::Path(path) => Some(path.path.segments.last()?.ident.clone()),
            _ => None,
        },
        Item::Macro(call) => (Composite::of(&call.mac).map(|composite| composite.name))
            .or_else(|| call.ident.clone())
            .or_else(|| Some(call.mac.path.segments.last()?.ident.clone())),
        _ => tree::declared(item).map(|(name, ..)| name.clone()),
    }
}
