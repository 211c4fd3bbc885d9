//! The reference graph of a program, read from the LLVM IR that rustc emits for each of its crates.
//!
//! A node is a function or a piece of data, such as a static or a vtable. It has an edge to each
//! symbol that it names, whether it calls that symbol or only takes its address. So the graph covers
//! calls through function pointers and trait objects, and those that the compiler adds for `Drop`.

use std::collections::HashMap;

use memchr::{memchr, memchr3, memmem};

/// A definition, or a symbol that no module defines, such as a function of std or of C.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node<'a> {
    pub symbol: &'a str,
    /// The index of the module that defines it.
    pub module: Option<usize>,
}

pub struct Program<'a> {
    /// For each module, the text of each definition by its symbol.
    modules: Vec<HashMap<&'a str, &'a str>>,
    /// The module of each symbol that other modules can name.
    exported: HashMap<&'a str, usize>,
}

/// What a definition holds.
#[derive(Default)]
pub struct Contents<'a> {
    pub references: Vec<Node<'a>>,
    /// The templates of its inline assembly.
    pub assembly: Vec<&'a str>,
}

impl Node<'_> {
    /// Its path in Rust, or its plain symbol.
    pub fn name(&self) -> String {
        format!("{:#}", rustc_demangle::demangle(self.symbol))
    }
}

impl<'a> Program<'a> {
    pub fn new(modules: &'a [String]) -> Self {
        let mut program = Self { modules: Vec::new(), exported: HashMap::new() };
        for (index, text) in modules.iter().enumerate() {
            let mut definitions = HashMap::new();
            for (opening, closing) in [("\ndefine ", "\n}\n"), ("\n@", "\n")] {
                let end = memmem::Finder::new(closing);
                for start in memmem::find_iter(text.as_bytes(), opening) {
                    let rest = &text[start + 1..];
                    let definition = &rest[..end.find(rest.as_bytes()).unwrap_or(rest.len())];
                    let Some(at) = memchr(b'@', definition.as_bytes()) else { continue };
                    let (symbol, after) = symbol_at(&definition[at + 1..]);
                    let linkage =
                        after.strip_prefix(" = ").unwrap_or(&definition[opening.len() - 1..]);
                    if linkage.starts_with("extern") {
                        continue;
                    } else if !linkage.starts_with("private") && !linkage.starts_with("internal") {
                        program.exported.insert(symbol, index);
                    }
                    definitions.insert(symbol, after);
                }
            }
            program.modules.push(definitions);
        }
        program
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        self.modules.iter().enumerate().flat_map(|(index, module)| {
            module.keys().map(move |&symbol| Node { symbol, module: Some(index) })
        })
    }

    /// What follows the symbol in its definition: `(..) {..` for a function, and ` = ..` for data.
    pub fn text(&self, node: Node<'a>) -> &'a str {
        node.module.map_or("", |module| self.modules[module][node.symbol])
    }

    pub fn contents(&self, node: Node<'a>) -> Contents<'a> {
        let (mut rest, mut contents) = (self.text(node), Contents::default());
        while let Some(at) = memchr3(b'@', b'"', b';', rest.as_bytes()) {
            let (before, mark, after) = (&rest[..at], rest.as_bytes()[at], &rest[at + 1..]);
            if mark == b'@' {
                let symbol;
                (symbol, rest) = symbol_at(after);
                let own = node.module.filter(|&module| self.modules[module].contains_key(symbol));
                let module = own.or_else(|| self.exported.get(symbol).copied());
                contents.references.push(Node { symbol, module });
                continue;
            }
            // A comment ends with its line. A string has no quote inside, but the escape `\22`.
            let end = memchr(if mark == b';' { b'\n' } else { b'"' }, after.as_bytes());
            let Some(end) = end else { break };
            if mark == b'"' && before.rsplit('\n').next().is_some_and(|l| l.contains(" asm ")) {
                contents.assembly.push(&after[..end]);
            }
            rest = &after[end + 1..];
        }
        contents
    }
}

/// The line in the source `file` of each function of `module` that is written there, by symbol.
pub fn source_lines<'a>(module: &'a str, file: &str) -> HashMap<&'a str, usize> {
    let field = |record: &'a str, name: &str| record.split_once(name)?.1.split([',', ' ']).next();
    let records = memmem::find_iter(module.as_bytes(), "\n!").map(|at| &module[at + 1..]);
    let records: HashMap<&str, &str> =
        records.filter_map(|rest| rest.lines().next()?.split_once(" = ")).collect();
    let ending = format!("{file}\", directory");
    let headings = memmem::find_iter(module.as_bytes(), "\ndefine ").map(|at| &module[at + 1..]);
    let each = headings.filter_map(|rest| {
        let heading = rest.lines().next()?;
        let function = records.get(field(heading, "!dbg ")?)?;
        records.get(field(function, " file: ")?).filter(|source| source.contains(&ending))?;
        Some((symbol_at(heading.split_once('@')?.1).0, field(function, " line: ")?.parse().ok()?))
    });
    each.collect()
}

/// Splits the text that follows an `@` into the symbol and the rest.
fn symbol_at(text: &str) -> (&str, &str) {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$-".contains(byte);
    match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
        None => text.split_at(text.bytes().take_while(is_plain).count()),
    }
}
