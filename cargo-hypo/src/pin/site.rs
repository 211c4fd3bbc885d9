//! Where in a file a property's next attribute goes, and how it is spelled there.

use std::ops::Range;

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, MetaNameValue, Token, UseTree};

use crate::source::{Edit, Source};

const PROPERTIES: &[&str] = &["given", "state_machine", "concurrent", "durable"];
const PINS: &[&str] = &["example", "examples", "example_buffer"];

pub struct Site {
    pub offset: usize,
    indent: String,
    /// Whether `offset` starts a line. If not, it is the start of an attribute.
    starts_line: bool,
    /// The path, if any, that `example`, `example_buffer` and `settings` each need here.
    prefixes: [String; 3],
    /// Where the value of the item's own `attempts` setting is.
    attempts: Option<Range<usize>>,
    /// The tokens inside the brackets of each pin that is there, from its last name on.
    present: Vec<String>,
}

impl Site {
    /// The place for the property of this name whose item covers `line`.
    pub fn find(source: &Source, name: &str, line: usize) -> Option<Self> {
        let finder = Finder::search(source, name, line);
        let attributes = finder.found?;
        let main = attributes.iter().find(|attribute| is_among(attribute, PROPERTIES));
        let pins = || attributes.iter().filter(|attribute| is_among(attribute, PINS));
        let main = main.or(attributes.last())?;
        let last = pins().chain([main]).max_by_key(|attribute| source.range(attribute).start)?;

        let range = source.range(last);
        let rest = source.text[range.end..].split_inclusive('\n').next().unwrap_or_default();
        let starts_line = rest.trim().is_empty() || rest.trim().starts_with("//");
        Some(Self {
            offset: if starts_line { range.end + rest.len() } else { range.start },
            indent: source.indent(range.start).to_owned(),
            starts_line,
            prefixes: ["example", "example_buffer", "settings"]
                .map(|name| prefix(main, name, &finder.imports)),
            attempts: attempts(attributes).map(|value| source.range(&value)),
            present: pins().filter_map(|pin| call(&pin.meta)).collect(),
        })
    }

    /// Whether the item has this attribute, however it is laid out.
    pub fn has(&self, attribute: &str) -> bool {
        let inside = attribute.strip_prefix("#[").and_then(|rest| rest.strip_suffix(']'));
        let meta = inside.and_then(|inside| syn::parse_str(inside).ok());
        meta.and_then(|meta| call(&meta)).is_some_and(|call| self.present.contains(&call))
    }

    /// The attribute with the user's comment: beside it, or above it if that has several lines. A
    /// buffer's `values` take the place of the comment, or else stand above.
    pub fn lines(&self, attribute: &str, values: &str, comment: &str) -> Vec<String> {
        let values = if attribute.starts_with("#[example_buffer") { values } else { "" };
        let (values, comment) = if comment.is_empty() { ("", values) } else { (values, comment) };
        let prefix = &self.prefixes[usize::from(attribute.starts_with("#[example_buffer"))];
        let attribute = attribute.replacen("#[", &format!("#[{prefix}"), 1);
        let commented = |line| format!("// {line}").trim_end().to_owned();
        let mut lines: Vec<_> = values.lines().chain(comment.lines()).map(commented).collect();
        let beside = lines.pop_if(|_| comment.lines().count() == 1);
        lines.push(beside.map_or(attribute.clone(), |beside| format!("{attribute} {beside}")));
        lines
    }

    pub fn edit(&self, attribute: &str, values: &str, comment: &str) -> Edit {
        self.insert(self.lines(attribute, values, comment))
    }

    /// Changes the item's `attempts` setting, or adds one.
    pub fn set_attempts(&self, attempts: u64) -> Edit {
        match &self.attempts {
            Some(value) => Edit::replace(value.clone(), attempts.to_string()),
            None => {
                self.insert(vec![format!("#[{}settings(attempts = {attempts})]", self.prefixes[2])])
            }
        }
    }

    fn insert(&self, lines: Vec<String>) -> Edit {
        let indent = &self.indent;
        let laid_out = |line| {
            if self.starts_line { format!("{indent}{line}\n") } else { format!("{line}\n{indent}") }
        };
        Edit::insert(self.offset, lines.into_iter().map(laid_out).collect::<String>())
    }
}

/// The value of `attempts` in any `#[settings]` among `attributes`.
fn attempts(attributes: &[Attribute]) -> Option<syn::Expr> {
    let settings = attributes.iter().filter(|attribute| is_among(attribute, &["settings"]));
    let mut pairs = settings
        .flat_map(|one| {
            one.parse_args_with(Punctuated::<MetaNameValue, Token![,]>::parse_terminated)
        })
        .flatten();
    pairs.find(|pair| pair.path.is_ident("attempts")).map(|pair| pair.value)
}

/// The `#[example_buffer]` attributes of the property of this name whose item covers `line`.
pub fn buffer_pins<'a>(source: &'a Source, name: &str, line: usize) -> Vec<&'a Attribute> {
    let attributes = Finder::search(source, name, line).found.unwrap_or_default();
    attributes.iter().filter(|attribute| is_among(attribute, &["example_buffer"])).collect()
}

fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

fn is_among(attribute: &Attribute, names: &[&str]) -> bool {
    names.contains(&last_name(attribute.path()).as_str())
}

fn call(meta: &syn::Meta) -> Option<String> {
    let arguments = meta.require_list().ok()?.tokens.to_string();
    Some(format!("{}({})", last_name(meta.path()), arguments.trim_end_matches([',', ' '])))
}

/// The path by which the attribute called `name` is reached wherever `main` is.
fn prefix(main: &Attribute, name: &str, imports: &[(String, String)]) -> String {
    let main_name = last_name(main.path());
    let written = main.path().to_token_stream().to_string().replace(' ', "");
    let path = written.strip_suffix(&main_name).unwrap_or_default();
    let imported = imports.iter().find(|(_, imported)| *imported == main_name);
    match imported {
        Some((from, _))
            if path.is_empty() && !imports.contains(&(from.clone(), name.to_owned())) =>
        {
            from.clone()
        }
        _ => path.to_owned(),
    }
}

struct Finder<'a, 'ast> {
    name: &'a str,
    line: usize,
    found: Option<&'ast [Attribute]>,
    /// Each name that the file imports, after the path that it comes from.
    imports: Vec<(String, String)>,
}

impl<'a, 'ast> Finder<'a, 'ast> {
    fn search(source: &'ast Source, name: &'a str, line: usize) -> Self {
        let mut finder = Self { name, line, found: None, imports: Vec::new() };
        finder.visit_file(&source.syntax);
        finder
    }

    fn covers_line(&self, item: &impl Spanned) -> bool {
        (item.span().start().line..=item.span().end().line).contains(&self.line)
    }

    fn add_imports(&mut self, from: &str, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.add_imports(&format!("{from}{}::", path.ident), &path.tree),
            UseTree::Name(name) => self.imports.push((from.to_owned(), name.ident.to_string())),
            UseTree::Group(group) => {
                group.items.iter().for_each(|item| self.add_imports(from, item))
            }
            _ => {}
        }
    }
}

impl<'ast> Visit<'ast> for Finder<'_, 'ast> {
    fn visit_item_fn(&mut self, item: &'ast syn::ItemFn) {
        let bare = |name: &str| name.trim_start_matches("r#").to_owned();
        if bare(&item.sig.ident.to_string()) == bare(self.name) && self.covers_line(item) {
            self.found = Some(&item.attrs);
        }
        visit::visit_item_fn(self, item);
    }

    fn visit_item_impl(&mut self, item: &'ast syn::ItemImpl) {
        if item.attrs.iter().any(|attribute| is_among(attribute, PROPERTIES))
            && self.covers_line(item)
        {
            self.found = Some(&item.attrs);
        }
    }

    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        self.add_imports("", &item.tree);
    }
}
