//! The state of one conversion, and the ways to edit its text.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::{Expr, Item, Signature};

use super::findings::{Findings, Problem, Style};
use super::settings::Config;
use crate::codemod::library::{self, Library};
use crate::codemod::text;
use crate::source::{Edit, Source};
use crate::tree::{self, Import, ItemId, Meaning, Namespace, Tree};

/// The error type that takes the place of `TestCaseError`.
pub const ERROR: &str = "Box<dyn std::error::Error>";

/// Aliases, constants and configurations may name each other this deep.
const DEEPEST: usize = 16;

/// What the function that is being rewritten returns, which decides how its results are converted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Returns {
    #[default]
    Other,
    /// `Ok(())` alone, which is dropped.
    Nothing,
    Bool,
    ResultOfBool,
    Strategy,
}

pub struct Rewriter<'a> {
    pub tree: &'a Tree,
    pub module: usize,
    pub source: &'a Source,
    pub style: Style,
    pub findings: Findings,
    /// The `use` items and functions declared inside the piece.
    pub imports: Vec<Import>,
    pub functions: Vec<Signature>,
    /// The names of variables that hold quickcheck's `Gen`, and of type parameters bound by it.
    pub generators: Vec<String>,
    pub returns: Returns,
    /// The types that are declared inside the piece.
    pub local_types: Vec<String>,
    /// The type parameters of the `Arbitrary` that is being converted.
    pub type_parameters: Vec<String>,
    /// The type that this `Arbitrary` is implemented for.
    pub self_type: Option<syn::Path>,
    /// The type that each `Arbitrary::arbitrary(g)` must give, where a `let` or a field shows it:
    /// the offset of the call, the module in which the type is written, and the type.
    pub expected: Vec<(usize, usize, syn::Type)>,
    /// The variables that hold a string or an open range. As strategies they are bridged.
    pub plain_locals: Vec<String>,
    /// The variables that hold a configuration.
    pub configs: Vec<(String, Config)>,
    /// Whether the current function runs a property. Only then are the variables in `configs`
    /// tracked.
    pub runs_property: bool,
    /// The size of quickcheck's `Gen`, if it is not the usual one.
    pub size: Option<String>,
    /// Inside a `macro_rules!`.
    pub in_definition: bool,
    /// Whether to leave strategies unconverted, except where they are a property's parameters. This
    /// is set where their users cannot be seen, as in a macro or a trait, and when all strategies
    /// are bridged.
    pub keeps_strategies: bool,
    /// The places of the expressions that end a block.
    pub tails: Vec<Range<usize>>,
    depth: usize,
    edits: Vec<Edit>,
}

impl<'a> Rewriter<'a> {
    pub fn new(tree: &'a Tree, module: usize, style: Style) -> Self {
        Self {
            tree,
            module,
            source: tree.source(module),
            findings: Findings::default(),
            imports: Vec::new(),
            functions: Vec::new(),
            generators: Vec::new(),
            returns: Returns::Other,
            local_types: Vec::new(),
            type_parameters: Vec::new(),
            self_type: None,
            expected: Vec::new(),
            plain_locals: Vec::new(),
            configs: Vec::new(),
            runs_property: false,
            size: None,
            in_definition: false,
            keeps_strategies: style.bridges_all,
            tails: Vec::new(),
            depth: 0,
            edits: Vec::new(),
            style,
        }
    }

    pub fn range(&self, node: &impl Spanned) -> Range<usize> {
        self.source.range(node)
    }

    pub fn original(&self, node: &impl Spanned) -> &'a str {
        &self.source.text[self.range(node)]
    }

    pub fn indent(&self, node: &impl Spanned) -> &'a str {
        self.source.indent(self.range(node).start)
    }

    pub fn step(&self) -> &'static str {
        text::step(&self.source.text)
    }

    /// The text of `range` after the edits that `edit` makes, which are not kept.
    pub fn render(&mut self, range: Range<usize>, edit: impl FnOnce(&mut Self)) -> String {
        let outer = std::mem::take(&mut self.edits);
        edit(self);
        let edits = std::mem::replace(&mut self.edits, outer);
        let original = &self.source.text[range.clone()];
        text::apply(original, range.start, edits).unwrap_or_else(|| {
            self.refuse_at(range.start, "its layout is beyond this tool");
            original.to_owned()
        })
    }

    /// An expression, converted.
    pub fn expr(&mut self, expr: &Expr) -> String {
        self.render(self.range(expr), |this| syn::visit::Visit::visit_expr(this, expr))
    }

    /// A type, converted.
    pub fn ty(&mut self, ty: &syn::Type) -> String {
        self.render(self.range(ty), |this| syn::visit::Visit::visit_type(this, ty))
    }

    pub fn replace(&mut self, node: &impl Spanned, new: impl AsRef<str>) {
        self.replace_range(self.range(node), new);
    }

    /// Comments in the range are kept.
    pub fn replace_range(&mut self, range: Range<usize>, new: impl AsRef<str>) {
        let Some(old) = self.source.text.get(range.clone()) else {
            return self.refuse_at(range.start, "its layout is beyond this tool");
        };
        let new = text::with_comments(old, new.as_ref(), self.source.indent(range.start));
        self.edits.push(Edit::replace(range, new));
    }

    /// As [`Self::replace`], but drops the comments in the node. The caller has kept them
    /// elsewhere.
    pub fn overwrite(&mut self, node: &impl Spanned, new: impl Into<String>) {
        self.overwrite_range(self.range(node), new);
    }

    pub fn overwrite_range(&mut self, range: Range<usize>, new: impl Into<String>) {
        self.edits.push(Edit::replace(range, new));
    }

    pub fn insert(&mut self, offset: usize, new: impl Into<String>) {
        self.edits.push(Edit::insert(offset, new));
    }

    /// Removes a node with its comments, and its lines if it has them to itself.
    pub fn remove(&mut self, node: &impl Spanned) {
        self.edits.push(Edit::replace(text::whole_lines(&self.source.text, self.range(node)), ""));
    }

    /// Puts text around a node, inside which `edit` works.
    pub fn wrap(&mut self, node: &impl Spanned, around: [&str; 2], edit: impl FnOnce(&mut Self)) {
        let range = self.range(node);
        self.insert(range.start, around[0]);
        edit(self);
        self.insert(range.end, around[1]);
    }

    pub fn refuse(&mut self, node: &impl Spanned, reason: impl Into<String>) {
        self.refuse_at(self.range(node).start, reason);
    }

    pub fn refuse_at(&mut self, offset: usize, reason: impl Into<String>) {
        self.findings.problem.get_or_insert_with(|| Problem { offset, reason: reason.into() });
    }

    pub fn uses(&mut self, library: Library) {
        self.findings.libraries.insert(library);
    }

    pub fn meaning(&self, path: &[String], namespace: Namespace) -> Option<Meaning> {
        Some(match self.tree.resolve(self.module, &self.imports, path, namespace)? {
            Meaning::Foreign(full) => {
                Meaning::Foreign(library::as_primitive(&full).unwrap_or(full))
            }
            other => other,
        })
    }

    /// Which of the old libraries' names a path is, if any.
    pub fn identify(&self, path: &syn::Path, namespace: Namespace) -> Option<(Library, String)> {
        let segments = tree::segments(path);
        // `::proptest` is the crate, even where the user has a module of that name.
        let is_absolute = path.leading_colon.is_some() && Library::of_crate(&segments[0]).is_some();
        let meaning = if is_absolute {
            Meaning::Foreign(segments)
        } else {
            self.meaning(&segments, namespace)?
        };
        match meaning {
            Meaning::Foreign(path) if path.len() > 1 => {
                library::identify(&path).filter(|(_, name)| !name.is_empty())
            }
            _ => None,
        }
    }

    /// As [`Self::identify`], noting that the piece uses the library.
    pub fn name(&mut self, path: &syn::Path, namespace: Namespace) -> Option<String> {
        let (library, name) = self.identify(path, namespace)?;
        self.uses(library);
        Some(name)
    }

    /// The library's name for an expression that is a path.
    pub fn value_name(&mut self, expr: &Expr) -> Option<String> {
        let Expr::Path(path) = expr else { return None };
        self.name(&path.path, Namespace::Value)
    }

    /// The item of the user's that an expression names.
    pub fn own_item(&self, expr: &Expr) -> Option<(ItemId, &'a Item)> {
        let Expr::Path(path) = expr else { return None };
        match self.meaning(&tree::segments(&path.path), Namespace::Value)? {
            Meaning::Item(id, rest) if rest.is_empty() => Some((id, self.tree.item(id))),
            _ => None,
        }
    }

    /// Runs `work` on code in another module, such as the definition of an alias. `None` if aliases
    /// form a cycle.
    pub fn in_module<R>(&mut self, module: usize, work: impl FnOnce(&mut Self) -> R) -> Option<R> {
        let (size, depth) = (self.size.clone(), self.depth + 1);
        let mut inner = Self { size, depth, ..Self::new(self.tree, module, self.style.clone()) };
        let result = (depth < DEEPEST).then(|| work(&mut inner));
        inner.findings.problem = None;
        self.findings.merge(inner.findings, 0);
        result
    }

    /// Converts an expression that is not in the file as such, like code in a string. It stands
    /// for the code at `offset`.
    pub fn fragment(
        &mut self,
        offset: usize,
        code: &str,
        convert: impl FnOnce(&mut Rewriter, &Expr) -> String,
    ) -> String {
        let source = Source::parse(&self.source.path, format!("const _: () = {code}\n;"));
        let Some((source, [Item::Const(constant)])) =
            source.as_ref().ok().map(|s| (s, &s.syntax.items[..]))
        else {
            self.refuse_at(offset, format!("`{code}` is not an expression"));
            return code.to_owned();
        };
        let mut inner = Rewriter {
            source,
            imports: self.imports.clone(),
            type_parameters: self.type_parameters.clone(),
            ..Rewriter::new(self.tree, self.module, self.style.clone())
        };
        inner.findings.libraries.clone_from(&self.findings.libraries);
        let new = convert(&mut inner, &constant.expr);
        self.findings.merge(inner.findings, offset);
        new
    }

    /// Visits code only to note which libraries it names.
    pub fn render_aside(&mut self, range: Range<usize>, visit: impl FnOnce(&mut Self)) {
        let before = self.findings.clone();
        self.render(range, visit);
        self.findings =
            Findings { libraries: std::mem::take(&mut self.findings.libraries), ..before };
    }

    /// A name that `code` does not use.
    pub fn fresh(code: &str, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while text::mentions(code, &name) {
            name.push('_');
        }
        name
    }
}
