//! The macros that hold functions: `proptest!`, `quickcheck!` and `prop_compose!`.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, Block, Expr};

use super::given::{self, Site};
use super::rewriter::{ERROR, Returns, Rewriter};
use super::settings::Config;
use super::syntax::{Closure, Composite, Tests};
use crate::codemod::library::Library;
use crate::codemod::text;
use crate::source::Source;

/// One call of `proptest!`, `quickcheck!` or a wrapper of them, around functions.
pub struct TestBlock {
    pub library: Library,
    /// The whole call, with its attributes and semicolon.
    pub range: Range<usize>,
    /// The call's attributes, which each test takes over.
    attrs: Vec<String>,
    /// The name of the macro and the configuration, which a test that stays needs.
    pub heading: String,
    /// Whether a function is a test without `#[test]`.
    all_are_tests: bool,
    /// The configuration that a wrapper macro adds.
    config: Option<Config>,
    contents: Tests,
    /// Each test with the comments above it and beside its last line.
    pub parts: Vec<Range<usize>>,
}

impl TestBlock {
    pub fn name(&self, index: usize) -> &syn::Ident {
        &self.contents.tests[index].name
    }

    /// The comments in the macro call that come before the first test, and those after the last.
    /// They stay when the call is removed.
    pub fn frame(&self, source: &Source) -> (String, String) {
        let indent = source.indent(self.range.start);
        let inside = match (self.parts.first(), self.parts.last()) {
            (Some(first), Some(last)) => first.start..last.end,
            _ => self.range.end..self.range.end,
        };
        let (head, foot) = (
            &source.text[self.range.start..inside.start],
            &source.text[inside.end..self.range.end],
        );
        let frame = format!("{head}\n{foot}");
        let in_head = |comment: &&str| comment.as_ptr() < frame[head.len()..].as_ptr();
        let (before, after): (Vec<_>, Vec<_>) =
            text::comments(&frame).into_iter().partition(in_head);
        (
            before.iter().map(|comment| format!("{comment}\n{indent}")).collect(),
            after.iter().map(|comment| format!("\n{indent}{comment}")).collect(),
        )
    }
}

impl Rewriter<'_> {
    pub fn test_block(
        &mut self,
        node: &impl Spanned,
        attrs: &[Attribute],
        call: &syn::Macro,
    ) -> Option<TestBlock> {
        let mut attrs: Vec<_> = attrs.iter().map(|attr| self.original(attr).to_owned()).collect();
        let own = self.own_macro(&call.path);
        let (library, config) = match (own, crate::tree::last(&call.path).as_str()) {
            (Some((module, rules)), _) => {
                // A rewriter of its own reads the macro, so that its findings are not added to this
                // piece's.
                let wrapper =
                    Rewriter::new(self.tree, module, self.style.clone()).wrapper(rules)?;
                attrs.extend(wrapper.attrs);
                (wrapper.library, Some(wrapper.config))
            }
            (None, "proptest") => (Library::Proptest, None),
            (None, "quickcheck") => (Library::Quickcheck, None),
            _ => return None,
        };
        let all_are_tests = library == Library::Quickcheck || attrs.iter().any(|a| a == "#[test]");
        attrs.retain(|attr| attr != "#[test]");
        let contents: Tests = call.parse_body().ok()?;
        let line_end = |offset: usize| {
            let rest = self.source.text[offset..].lines().next().unwrap_or_default();
            offset + if rest.trim_start().starts_with("//") { rest.len() } else { 0 }
        };
        let mut start = line_end(match &contents.config {
            Some((attr, _)) => self.range(attr).end,
            None => self.range(&call.delimiter.span().open()).end,
        });
        let parts = contents.tests.iter().map(|test| {
            let end = line_end(self.range(&test.body).end);
            std::mem::replace(&mut start, end)..end
        });
        let parts = parts.collect();
        let written = contents.config.as_ref().map_or("", |(_, config)| self.original(config));
        let heading = format!("{}!({written})", self.original(&call.path));
        let range = self.range(node);
        Some(TestBlock { library, range, attrs, heading, all_are_tests, config, contents, parts })
    }

    /// Converts a macro that stands for items, inside a function or another macro.
    pub fn item_macro(
        &mut self,
        node: &impl Spanned,
        attrs: &[Attribute],
        call: &syn::Macro,
    ) -> bool {
        if crate::tree::last(&call.path) == "prop_compose" {
            return self.composite(node, attrs, call);
        }
        let Some(block) = self.test_block(node, attrs, call) else { return false };
        let indent = self.source.indent(block.range.start);
        // All tests are rendered together, since one `$(..)*` of a `macro_rules!` may span them.
        let start = block.parts.first().map_or(block.range.end, |first| first.start);
        let end = self.range(&call.delimiter.span().close()).start.max(start);
        let inside = self.render(start..end, |this| {
            (0..block.parts.len()).for_each(|index| this.block_test(&block, index))
        });
        let inside = self.outdent(&inside, indent);
        self.overwrite(node, block.frame(self.source).0 + &inside);
        true
    }

    /// One test of a block, at the indentation of the block.
    pub fn test_text(&mut self, block: &TestBlock, index: usize) -> String {
        let new = self.render(block.parts[index].clone(), |this| this.block_test(block, index));
        self.outdent(&new, self.source.indent(block.range.start))
    }

    fn outdent(&self, inside: &str, indent: &str) -> String {
        let first = inside.lines().skip(1).find(|line| !line.trim().is_empty()).unwrap_or_default();
        let from = &first[..first.len() - first.trim_start().len()];
        let starts_a_line = inside.lines().next().is_some_and(|line| line.trim().is_empty());
        text::reindent(inside.trim(), if starts_a_line { from } else { indent }, indent)
    }

    fn block_test(&mut self, block: &TestBlock, index: usize) {
        let test = &block.contents.tests[index];
        self.uses(block.library);
        let start = self.range(&test.start).start;
        for attr in &block.attrs {
            let first = test.attrs.first().map_or(start, |first| self.range(first).start);
            self.insert(first, format!("{attr}\n{}", self.source.indent(first)));
        }
        let is_test = block.all_are_tests || test.attrs.iter().any(|attr| self.is_test_mark(attr));
        let written = block.contents.config.as_ref().map(|(_, config)| config);
        let settings = match &block.config {
            Some(config) if written.is_none() => config.clone(),
            _ => self.settings(written, block.library),
        };
        let arguments = self.arguments(&test.parameters.list, block.library, &settings);
        if !is_test {
            // It is an ordinary function, which runs the property when called.
            self.overwrite(&test.parameters.span, "()");
            let body = self.closure_body(&test.body);
            self.wrap(&test.body, ["{ ", " }"], |this| {
                this.check(&test.body, &arguments, &settings, &body)
            });
            return;
        }
        let (name, attrs, parentheses) = (&test.name, &test.attrs[..], test.parameters.span);
        let site = Site { name, attrs, start, parentheses, body: &test.body, runtime: None };
        self.given(&site, &arguments, &settings);
        match block.library {
            Library::Proptest => {
                self.proptest_body(&test.body, self.range(&test.parameters.span).end)
            }
            Library::Quickcheck => self.verdict_body(&test.output, &test.body),
        }
    }

    /// Converts a body that proptest ran as if it ended in `Ok(())`. If the body uses `?` or
    /// returns an error, the function gets a return type at the offset `output`.
    pub fn proptest_body(&mut self, body: &Block, output: usize) {
        if !self.needs_result(body) {
            return self.body(body, Returns::Nothing);
        }
        self.insert(output, format!(" -> Result<(), {ERROR}>"));
        self.body(body, Returns::Other);
        let Some(last) = body.stmts.last() else { return };
        let is_open = !self.original(last).ends_with([';', '}']);
        self.insert(self.range(last).end, if is_open { ";" } else { "" });
        let inside = self.source.text[..self.range(body).end - 1].trim_end().len();
        self.insert(inside, format!("\n{}Ok(())", self.indent(last)));
    }

    /// A proptest body as that of a closure that returns nothing.
    fn closure_body(&mut self, body: &Block) -> String {
        let range = self.range(body);
        let new = self.render(range.clone(), |this| this.proptest_body(body, range.start));
        if self.needs_result(body) { format!("(||{new})().unwrap()") } else { new }
    }

    /// `proptest!(|(x in ..)| ..)` in the middle of a function.
    pub fn closure_check(&mut self, call: &syn::Macro) {
        let Ok(closure) = call.parse_body::<Closure>() else {
            return self.refuse(call, "this `proptest!` does not parse");
        };
        let settings = self.settings(closure.config.as_ref(), Library::Proptest);
        let arguments = self.arguments(&closure.parameters.list, Library::Proptest, &settings);
        let body = match &closure.body {
            Expr::Block(block) => self.closure_body(&block.block),
            body => self.expr(body),
        };
        let is_statement = matches!(call.delimiter, syn::MacroDelimiter::Brace(_))
            && !self.source.text[self.range(call).end..].trim_start().starts_with([';', ',', ')']);
        self.check(call, &arguments, &settings, &body);
        self.insert(self.range(call).end, if is_statement { ";" } else { "" });
    }

    /// A `#[test]` that is nothing but `proptest!(|(x in ..)| { .. })`.
    pub fn closure_test(
        &mut self,
        site: &Site,
        statement: &syn::Stmt,
        call: &syn::Macro,
    ) -> Option<()> {
        let closure: Closure = call.parse_body().ok()?;
        let Expr::Block(body) = &closure.body else { return None };
        // `#[given]` cannot see the function's own items.
        if site.body.stmts.iter().any(|other| matches!(other, syn::Stmt::Item(_)))
            || self.needs_result(&body.block)
            || self.macro_name(call)? != "proptest"
        {
            return None;
        }
        let settings = self.settings(closure.config.as_ref(), Library::Proptest);
        let arguments = self.arguments(&closure.parameters.list, Library::Proptest, &settings);
        self.given(site, &arguments, &settings);
        let range = self.range(body);
        let inside = self.render(range.start + 1..range.end - 1, |this| {
            this.body(&body.block, Returns::Nothing)
        });
        self.replace(statement, self.outdent(&inside, self.indent(statement)));
        Some(())
    }

    fn composite(&mut self, node: &impl Spanned, attrs: &[Attribute], call: &syn::Macro) -> bool {
        let Some(composite) = Composite::of(call) else { return false };
        self.macro_name(call);
        if self.keeps_strategies {
            self.keep(node);
            return true;
        }
        let (indent, step) = (self.indent(&composite.fn_token), self.step());
        let data = Self::fresh(self.original(node), "data");
        let (open, close) = (call.delimiter.span().open(), call.delimiter.span().close());
        let inside = self.render(self.range(&open).end..self.range(&close).start, |this| {
            let start = match composite.vis {
                syn::Visibility::Inherited => this.range(&composite.fn_token).start,
                _ => this.range(&composite.vis).start,
            };
            composite.attrs.iter().for_each(|attr| this.visit_attribute(attr));
            let attrs = attrs.iter().map(|attr| this.original(attr)).chain(["#[hypo::composite]"]);
            let attrs: String = attrs.map(|attr| format!("{attr}\n{indent}")).collect();
            this.insert(start, attrs);
            let mut parameters = vec![format!("{data}: &mut hypo::Data")];
            for argument in super::syntax::separated::<syn::FnArg>(&composite.arguments.stream())
                .unwrap_or_default()
            {
                parameters
                    .push(this.render(this.range(&argument), |this| this.visit_fn_arg(&argument)));
            }
            let mut lines = Vec::new();
            for layer in &composite.layers {
                lines.extend(given::draws(
                    &data,
                    &this.arguments(&layer.list, Library::Proptest, &Config::of(Library::Proptest)),
                ));
            }
            let header =
                this.range(&composite.arguments).start..this.range(&composite.output).start;
            let drawn = lines.join("\n");
            let comments = text::comments(&this.source.text[header.clone()]);
            lines.splice(
                0..0,
                comments.into_iter().filter(|c| !drawn.contains(c)).map(str::to_owned),
            );
            this.overwrite_range(
                header,
                format!("{} -> ", text::list(&parameters, 30, indent, step)),
            );
            this.visit_type(&composite.output);
            this.start_with(&composite.body, &lines, indent);
            this.body(&composite.body, Returns::Other);
        });
        self.replace(node, self.outdent(&inside, self.indent(node)));
        true
    }
}
