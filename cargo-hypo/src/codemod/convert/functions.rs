//! Ordinary functions: helpers, and tests that call `quickcheck` or a `TestRunner`.

use syn::visit::Visit;
use syn::{Attribute, Block, Expr, FnArg, ReturnType, Signature, Stmt, Type};

use super::domain::Domain;
use super::findings::Argument;
use super::given::Site;
use super::rewriter::{ERROR, Returns, Rewriter};
use super::settings::Config;
use super::strategies::names_strategy;
use super::syntax::{self, bare};
use crate::codemod::count;
use crate::codemod::library::Library;
use crate::tree;

/// `quickcheck(property as fn(A) -> R)`, taken apart.
struct Run {
    arguments: Vec<Argument>,
    config: Config,
    /// A call of the property that panics if it fails.
    call: String,
}

impl Rewriter<'_> {
    pub fn function(&mut self, attrs: &[Attribute], signature: &Signature, body: &Block) {
        let scope =
            [self.imports.len(), self.functions.len(), self.generators.len(), self.configs.len()];
        let runs = count::properties(self.original(body), &self.style.runners) > 0;
        let outer = std::mem::replace(&mut self.runs_property, runs);
        self.declare_all(&body.stmts);
        attrs.iter().for_each(|attr| self.visit_attribute(attr));
        let start = self.range(signature).start;
        // A visibility stands between the attributes and the signature.
        let before = self.source.text[..start].trim_end();
        let start = before.strip_suffix("pub").map_or(start, str::len);
        let (name, parentheses) = (&signature.ident, signature.paren_token.span.join());
        let site = Site { name, attrs, start, parentheses, body, runtime: None };
        let is_plain_test = attrs.iter().any(|attr| attr.path().is_ident("test"))
            && signature.inputs.is_empty()
            && matches!(signature.output, ReturnType::Default);
        if let Some((mark, library)) =
            attrs.iter().find_map(|attr| Some((attr, self.marking(attr)?)))
        {
            self.marked_test(site, signature, mark, library);
        } else if !(is_plain_test && runs && self.sole_property(&site).is_some()) {
            self.configs.truncate(scope[3]);
            // Only the names in the signature can tell whether its `Strategy` is proptest's.
            let outer = std::mem::take(&mut self.findings.libraries);
            self.generator_signature(signature);
            let is_strategy = self.findings.libraries.contains(&Library::Proptest)
                && matches!(&signature.output, ReturnType::Type(_, ty) if names_strategy(signature, ty))
                && !self.original(&signature.output).contains("hypo::");
            self.findings.libraries.extend(outer);
            self.body(body, if is_strategy { Returns::Strategy } else { Returns::Other });
        }
        self.imports.truncate(scope[0]);
        self.functions.truncate(scope[1]);
        self.generators.truncate(scope[2]);
        self.configs.truncate(scope[3]);
        self.runs_property = outer;
    }

    /// A `#[test]` that does nothing but configure and run one property becomes that property.
    fn sole_property(&mut self, site: &Site) -> Option<()> {
        let is_item = |statement: &&Stmt| matches!(statement, Stmt::Item(_));
        let (items, others): (Vec<_>, Vec<_>) = site.body.stmts.iter().partition(is_item);
        let (last, before) = others.split_last()?;
        before.iter().all(|statement| self.config_statement(statement)).then_some(())?;
        match syntax::expression(last)? {
            Expr::Macro(call) => self.closure_test(site, last, &call.mac)?,
            call => {
                let run = self.run(&call)?;
                self.given(site, &run.arguments, &run.config);
                self.replace(&call, run.call);
            }
        }
        before.iter().for_each(|statement| self.remove_statement(statement));
        items.iter().for_each(|item| self.visit_stmt(item));
        Some(())
    }

    /// Removes a statement, and keeps its comments.
    pub fn remove_statement(&mut self, statement: &Stmt) {
        if crate::codemod::text::comments(self.original(statement)).is_empty() {
            self.remove(statement);
        } else {
            self.replace(statement, "");
        }
    }

    /// `quickcheck(..)` in the middle of a function.
    pub fn quickcheck_call(&mut self, expr: &Expr) -> bool {
        self.run(expr).map(|run| self.check(expr, &run.arguments, &run.config, &run.call)).is_some()
    }

    /// The property and the `QuickCheck` of a call that runs it.
    pub fn run_parts<'e>(&mut self, call: &'e Expr) -> Option<(&'e Expr, Option<&'e Expr>)> {
        match call {
            Expr::Call(call) if self.value_name(&call.func)? == "quickcheck" => {
                Some((bare(call.args.first()?), None))
            }
            Expr::MethodCall(call) if call.method == "quickcheck" => {
                Some((bare(call.args.first()?), Some(&*call.receiver)))
            }
            _ => None,
        }
    }

    fn run(&mut self, call: &Expr) -> Option<Run> {
        let own = if let Expr::Call(call) = call { self.runner_parts(call) } else { None };
        let (cast, config) = match own {
            Some(parts) => parts,
            None => {
                let (cast, config) = self.run_parts(call)?;
                (cast, self.settings(config, Library::Quickcheck))
            }
        };
        self.uses(Library::Quickcheck);
        let (property, pointer) = match cast {
            Expr::Cast(syn::ExprCast { expr, ty, .. }) if !self.original(ty).contains("$(") => {
                match &**ty {
                    Type::FnPtr(pointer) => Some((expr, pointer)),
                    _ => None,
                }
            }
            _ => None,
        }
        .or_else(|| {
            self.refuse(cast, "the property is not of the form `name as fn(..)`");
            None
        })?;
        let name = self.expr(property);
        let declared = self.declaration(property);
        let outer = std::mem::replace(&mut self.size, config.size.clone());
        let mut arguments = Vec::new();
        for (index, input) in pointer.inputs.iter().enumerate() {
            let (own_name, own_type) =
                declared.as_ref().and_then(|(inputs, _)| inputs.get(index).cloned()).unzip();
            let ty = own_type
                .flatten()
                .filter(|_| self.original(&input.ty).contains('_'))
                .unwrap_or_else(|| input.ty.clone());
            let pattern = own_name.flatten().unwrap_or_else(|| format!("arg{}", index + 1));
            let pattern = if matches!(**property, Expr::Path(_)) {
                Self::fresh(&name, &pattern)
            } else {
                pattern
            };
            let (strategy, ty) = (self.narrowed(&ty, Library::Quickcheck), self.ty(&ty));
            arguments.push(Argument {
                pattern,
                ty,
                strategy,
                domain: Domain::All,
                reads_earlier: false,
            });
        }
        self.size = outer;
        let names: Vec<_> = arguments.iter().map(|argument| argument.pattern.as_str()).collect();
        let call = format!("{name}({})", names.join(", "));
        let output = match (&pointer.output, declared) {
            (ReturnType::Type(_, ty), Some((_, own))) if matches!(**ty, Type::Infer(_)) => own,
            (output, _) => output.clone(),
        };
        let call = match (self.verdict(&output), &output) {
            (Returns::Bool, _) => format!("assert!({call})"),
            (Returns::ResultOfBool, _) => format!("assert!({call}.unwrap())"),
            (_, ReturnType::Type(_, ty)) if self.original(ty).contains("Result<") => {
                format!("{call}.unwrap()")
            }
            _ => call,
        };
        Some(Run { arguments, config, call })
    }

    /// `runner.run(&strategy, |value| ..).unwrap()`.
    pub fn runner_call(&mut self, expr: &Expr) -> Option<()> {
        let Expr::MethodCall(unwrap) = expr else { return None };
        let Expr::MethodCall(run) = &*unwrap.receiver else { return None };
        let [Expr::Reference(strategy), Expr::Closure(test)] =
            run.args.iter().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        if run.method != "run" || !matches!(&*unwrap.method.to_string(), "unwrap" | "expect") {
            return None;
        }
        let (config, pattern) = (self.config(&run.receiver)?, test.inputs.first()?);
        let pattern = self.render(self.range(pattern), |this| this.visit_pat(pattern));
        let strategy = Some(self.strategy(bare(&strategy.expr)));
        let argument = Argument {
            pattern,
            ty: "_".to_owned(),
            strategy,
            domain: Domain::Unknown,
            reads_earlier: false,
        };
        let body = match &*test.body {
            Expr::Block(block) if self.only_passes(&block.block) => {
                self.render(self.range(block), |this| this.without_ok(&block.block))
            }
            body => {
                let body = self.render(self.range(body), |this| {
                    this.returning(Returns::Other, |this| this.visit_expr(body));
                });
                let body = if body.starts_with('{') { body } else { format!("{{ {body} }}") };
                format!("(|| -> Result<(), {ERROR}> {body})().unwrap()")
            }
        };
        self.check(expr, &[argument], &config, &body);
        Some(())
    }

    /// The names and types of a property's parameters, and its return type, if this file has them.
    fn declaration(&self, property: &Expr) -> Option<(Vec<Input>, ReturnType)> {
        let Expr::Path(path) = property else { return None };
        let inner =
            self.functions.iter().rfind(|signature| signature.ident == tree::last(&path.path));
        let signature = inner.or_else(|| match self.own_item(property)? {
            (id, syn::Item::Fn(function))
                if std::ptr::eq(self.tree.source(id.module), self.source) =>
            {
                Some(&function.sig)
            }
            _ => None,
        })?;
        let input = |input: &FnArg| {
            let FnArg::Typed(input) = input else { return (None, None) };
            let name = match &*input.pat {
                syn::Pat::Ident(name) => {
                    Some(name.ident.to_string()).filter(|name| !name.starts_with('_'))
                }
                _ => None,
            };
            (name, signature.generics.params.is_empty().then(|| (*input.ty).clone()))
        };
        Some((signature.inputs.iter().map(input).collect(), signature.output.clone()))
    }
}

type Input = (Option<String>, Option<Type>);
