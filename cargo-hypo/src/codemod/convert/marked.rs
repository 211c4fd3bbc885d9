//! Tests that an attribute marks: `#[quickcheck]`, proptest's `#[property_test]`, and
//! test-strategy's `#[proptest]`.

use proc_macro2::TokenTree;
use syn::{Attribute, Expr, FnArg, Pat, ReturnType, Signature};

use super::domain::Domain;
use super::fields::{self, Field};
use super::findings::Argument;
use super::given::Site;
use super::rewriter::Rewriter;
use super::settings::Config;
use crate::codemod::expand::is_punct;
use crate::codemod::library::Library;
use crate::tree::{self, Namespace};

impl Rewriter<'_> {
    /// The library that runs a function with this attribute, which may be imported by another name.
    pub fn marking(&self, attr: &Attribute) -> Option<Library> {
        let known = self.identify(attr.path(), Namespace::Value).map(|(_, name)| name);
        Library::of_macro(&known.unwrap_or_else(|| tree::last(attr.path())))
    }

    pub fn is_test_mark(&self, attr: &Attribute) -> bool {
        attr.path().is_ident("test") || self.marking(attr).is_some()
    }

    pub fn marked_test(
        &mut self,
        mut site: Site,
        signature: &Signature,
        mark: &Attribute,
        library: Library,
    ) {
        self.uses(library);
        let config = self.mark_options(mark, library, &mut site).unwrap_or_else(|| {
            self.refuse(mark, "this configuration cannot be written as `#[settings]`");
            Config::of(library)
        });
        let has_runtime = site.runtime.is_some()
            || site
                .attrs
                .iter()
                .any(|attr| attr.path().segments.len() > 1 && tree::last(attr.path()) == "test");
        if signature.asyncness.is_some() && !has_runtime {
            self.refuse(mark, "an async test needs its runtime's attribute beside `#[given]`");
        }
        let inputs = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(input) => Some(input),
            FnArg::Receiver(_) => None,
        });
        let inputs: Vec<_> = inputs.collect();
        let all = inputs.iter().map(|input| {
            let name = match &*input.pat {
                Pat::Ident(name) => name.ident.to_string(),
                pattern => self.original(pattern).to_owned(),
            };
            Field { name, ty: &input.ty, attrs: &input.attrs }
        });
        let all: Vec<_> = all.collect();
        let (mut pending, mut assumptions) = (Vec::new(), Vec::new());
        for (field, input) in all.iter().zip(&inputs) {
            let recipe = match library {
                Library::Proptest => self.recipe(field, &all, true),
                Library::Quickcheck => fields::Recipe {
                    strategy: self.narrowed(field.ty, library),
                    ..Default::default()
                },
            };
            let others = field
                .attrs
                .iter()
                .filter(|attr| fields::helpers(std::slice::from_ref(attr)).is_empty());
            let others: String = others.map(|attr| format!("{} ", self.original(attr))).collect();
            let argument = Argument {
                pattern: others + self.original(&input.pat),
                ty: self.ty(field.ty),
                strategy: recipe.strategy,
                domain: if field.attrs.is_empty() { Domain::All } else { Domain::Unknown },
                reads_earlier: !recipe.reads.is_empty(),
            };
            pending.push((&field.name, recipe.reads, argument));
            assumptions.extend(recipe.assumptions);
        }
        // In test-strategy a strategy may read any parameter, and in hypo only earlier ones. So
        // sort the parameters topologically.
        let mut arguments = Vec::new();
        while let Some(next) = (0..pending.len())
            .find(|&at| pending.iter().all(|(name, ..)| !pending[at].1.contains(*name)))
        {
            arguments.push(pending.remove(next).2);
        }
        if !pending.is_empty() {
            self.refuse(&signature.inputs, "its strategies read each other in a circle");
        }
        self.given(&site, &arguments, &config);
        let lines: Vec<_> =
            assumptions.iter().map(|holds| format!("hypo::assume({holds});")).collect();
        self.start_with(site.body, &lines, self.source.indent(site.start));
        match (library, &signature.output) {
            (Library::Proptest, ReturnType::Default) => {
                self.proptest_body(site.body, self.range(&site.parentheses).end)
            }
            (Library::Proptest, output) => self.result_body(output, site.body),
            _ => self.verdict_body(&signature.output, site.body),
        }
    }

    /// Reads the attribute's arguments: `(configuration, field = value, async = "tokio")`, or
    /// `(config = configuration)`.
    fn mark_options(
        &mut self,
        mark: &Attribute,
        library: Library,
        site: &mut Site,
    ) -> Option<Config> {
        let mut config = Config::of(library);
        let syn::Meta::List(list) = &mark.meta else { return Some(config) };
        let mut tokens: Vec<_> = list.tokens.clone().into_iter().collect();
        if let Some(at) = tokens
            .iter()
            .position(|token| matches!(token, TokenTree::Ident(word) if word == "async"))
        {
            // test-strategy builds tokio's runtime of several threads.
            (tokens.get(at + 2)?.to_string() == "\"tokio\"").then_some(())?;
            site.runtime = Some("#[tokio::test(flavor = \"multi_thread\")]");
            let has_comma = tokens.get(at + 3).is_some_and(|next| is_punct(next, ","));
            tokens.drain(at..at + 3 + usize::from(has_comma));
        }
        for option in super::syntax::separated::<Expr>(&tokens.into_iter().collect())? {
            match &option {
                Expr::Assign(pair) => match self.original(&pair.left) {
                    "config" => config = self.settings(Some(&pair.right), library),
                    "proptest_path" => {}
                    name => self.field(name, &pair.right, &mut config)?,
                },
                whole => config = self.settings(Some(whole), library),
            }
        }
        Some(config)
    }
}
