//! `ProptestConfig`, `TestRunner` and the `QuickCheck` builder, as hypo's settings.

use syn::{Expr, Item, Member, Pat, Stmt};

use super::rewriter::Rewriter;
use super::settings::{Config, USUAL_SIZE};
use super::syntax::{bare, tail};
use crate::codemod::library::Library;
use crate::codemod::marks;
use crate::tree::{self, Namespace};

impl Rewriter<'_> {
    /// The configuration of a property, or the library's default.
    pub fn settings(&mut self, config: Option<&Expr>, library: Library) -> Config {
        let Some(expr) = config else { return Config::of(library) };
        // A named configuration may use names that are not in scope at the test.
        let is_kept = self.style.bridges_all && self.is_named_config(expr);
        if let Some(config) = self.config(expr).filter(|_| !is_kept) {
            return config;
        }
        let mut config = Config::of(library);
        if library == Library::Proptest {
            let old = marks::old(self.original(expr));
            let old = if matches!(expr, Expr::Path(_) | Expr::Call(_)) {
                old
            } else {
                format!("({old})")
            };
            config.set("max_examples", format!("u64::from({old}.cases)"));
            config.changes.push("of its configuration, only `cases` is kept");
        } else {
            self.refuse(expr, "this configuration cannot be written as `#[settings]`");
        }
        config
    }

    fn is_named_config(&self, expr: &Expr) -> bool {
        let name = if let Expr::Call(call) = expr { &call.func } else { expr };
        self.own_item(name).is_some()
    }

    pub fn config(&mut self, config: &Expr) -> Option<Config> {
        match bare(config) {
            Expr::Reference(reference) => self.config(&reference.expr),
            Expr::Block(block) => self.config_block(&block.block),
            Expr::If(branch) => {
                let yes = self.config_block(&branch.then_branch)?;
                let no = self.config(&branch.else_branch.as_ref()?.1)?;
                Config::either(self.original(&branch.cond), yes, no)
            }
            Expr::Struct(literal) if self.name(&literal.path, Namespace::Type)? == "Config" => {
                let base = literal.rest.as_ref().map(|base| self.config(base));
                let mut config = base.unwrap_or(Some(Config::of(Library::Proptest)))?;
                for field in &literal.fields {
                    let Member::Named(name) = &field.member else { return None };
                    self.field(&name.to_string(), &field.expr, &mut config)?;
                }
                Some(config)
            }
            Expr::Call(call) => self.constructed(call),
            Expr::MethodCall(call) => {
                let mut config = self.config(&call.receiver)?;
                match (call.method.to_string().as_str(), call.args.first()) {
                    ("tests", Some(count)) => config.set("max_examples", self.expr(count)),
                    ("max_tests", _) | ("clone", None) => {}
                    ("min_tests_passed", _) => config.changes.push(
                        "too few valid examples are a warning, where `min_tests_passed` failed",
                    ),
                    ("gen" | "r#gen" | "rng" | "set_rng", Some(generator)) => {
                        let generator = self.config(generator)?;
                        config.size = generator.size;
                        config.changes.extend(generator.changes);
                    }
                    _ => return None,
                }
                Some(config)
            }
            path => match self.configs.iter().rfind(|(name, _)| name == self.original(path)) {
                Some((_, config)) => Some(config.clone()),
                None => self.named_config(path),
            },
        }
    }

    fn constructed(&mut self, call: &syn::ExprCall) -> Option<Config> {
        const SEEDED: &str = "its seed gives other examples in hypo";
        let arguments: Vec<_> = call.args.iter().collect();
        let Some(name) = self.value_name(&call.func) else {
            return match self.original(call) {
                "Default::default()" => Some(Config::of(Library::Proptest)),
                _ => self.named_config(&call.func).filter(|_| arguments.is_empty()),
            };
        };
        let is_proptest = name.starts_with("Config") || name.starts_with("TestRunner");
        let mut config =
            Config::of(if is_proptest { Library::Proptest } else { Library::Quickcheck });
        match (name.as_str(), &arguments[..]) {
            ("Config::with_cases", [cases]) => self.field("cases", cases, &mut config)?,
            (
                "Config::default" | "Config::with_source_file" | "Config::with_failure_persistence",
                _,
            )
            | ("QuickCheck::new" | "QuickCheck::default" | "TestRunner::default", []) => {}
            ("TestRunner::new" | "QuickCheck::with_gen", [inner]) => return self.config(inner),
            ("TestRunner::deterministic", []) => config.set("derandomize", "true".to_owned()),
            ("Gen::new" | "StdThreadGen::new" | "StdGen::new", [.., size])
            | ("Gen::from_size_and_seed", [size, _]) => {
                config.size = Some(self.expr(size)).filter(|size| size != USUAL_SIZE);
                if let ("Gen::from_size_and_seed", [_, seed]) = (name.as_str(), &arguments[..]) {
                    config.set("seed", self.expr(seed));
                    config.changes.push(SEEDED);
                }
            }
            _ => return None,
        }
        Some(config)
    }

    fn named_config(&mut self, name: &Expr) -> Option<Config> {
        let (id, item) = self.own_item(name)?;
        self.in_module(id.module, |this| this.config_item(item))?
    }

    /// The configuration of a function or constant that is nothing else.
    pub fn config_item(&mut self, item: &Item) -> Option<Config> {
        match item {
            Item::Const(constant) => self.config(&constant.expr),
            Item::Fn(function) if function.sig.inputs.is_empty() => {
                self.config_block(&function.block)
            }
            _ => None,
        }
    }

    fn config_block(&mut self, block: &syn::Block) -> Option<Config> {
        let (outer, (_, before)) = (self.configs.len(), block.stmts.split_last()?);
        let is_plain = before.iter().all(|statement| self.config_statement(statement));
        let config = tail(block).filter(|_| is_plain).and_then(|last| self.config(last));
        self.configs.truncate(outer);
        config
    }

    /// Follows a statement that only declares or changes a variable that holds a configuration.
    pub fn config_statement(&mut self, statement: &Stmt) -> bool {
        let before = self.configs.clone();
        let is_config = self.follow(statement).is_some();
        if !is_config {
            self.configs = before;
        }
        is_config
    }

    fn follow(&mut self, statement: &Stmt) -> Option<()> {
        match statement {
            Stmt::Local(local) => {
                let pattern =
                    if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
                let (Pat::Ident(name), Some(init)) = (pattern, &local.init) else { return None };
                // `Default::default()`, a constant or a function may give any type, so each counts
                // only if it is known to be the library's.
                let is_named = self.is_named_config(&init.expr);
                let config = self.config(&init.expr).filter(|_| {
                    self.original(&init.expr) != "Default::default()"
                        && (!is_named || self.names_library(&init.expr))
                })?;
                self.configs.push((name.ident.to_string(), config));
            }
            Stmt::Expr(Expr::Assign(assign), _) => {
                let field = if let Expr::Field(field) = &*assign.left { Some(field) } else { None };
                let name = self.original(field.map_or(&assign.left, |field| &field.base));
                let index = self.configs.iter().rposition(|(known, _)| known == name)?;
                let mut config = self.configs[index].1.clone();
                match field {
                    Some(field) => {
                        self.field(self.original(&field.member), &assign.right, &mut config)?
                    }
                    None => config = self.config(&assign.right)?,
                }
                self.configs[index].1 = config;
            }
            Stmt::Expr(Expr::If(branch), _) if !branch.then_branch.stmts.is_empty() => {
                let before = self.configs.clone();
                branch.then_branch.stmts.iter().try_for_each(|inner| self.follow(inner))?;
                let taken = std::mem::replace(&mut self.configs, before);
                match branch.else_branch.as_ref().map(|(_, other)| &**other) {
                    Some(Expr::Block(other)) => {
                        other.block.stmts.iter().try_for_each(|s| self.follow(s))?
                    }
                    Some(_) => return None,
                    None => {}
                }
                let condition = self.original(&branch.cond);
                for ((_, no), (_, yes)) in self.configs.iter_mut().zip(taken) {
                    *no = Config::either(condition, yes, no.clone())?;
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn names_library(&mut self, name: &Expr) -> bool {
        let name = if let Expr::Call(call) = name { &call.func } else { name };
        self.own_item(name).is_some_and(|(id, item)| {
            let mut inner = Rewriter::new(self.tree, id.module, self.style.clone());
            inner.config_item(item).is_some() && !inner.findings.libraries.is_empty()
        })
    }

    pub fn field(&mut self, name: &str, value: &Expr, config: &mut Config) -> Option<()> {
        let millis = |this: &mut Self| {
            format!("core::time::Duration::from_millis({})", this.widened(value, "u64"))
        };
        match (name, self.original(value)) {
            ("timeout" | "max_shrink_time", "0") | ("fork", "false") => {}
            ("cases", _) => config.set("max_examples", self.widened(value, "u64")),
            ("timeout", _) => config.set("timeout", millis(self)),
            ("max_shrink_time", _) => config.set("max_shrink_time", millis(self)),
            ("fork", _) => config.set("isolate", self.expr(value)),
            ("failure_persistence", "None") => config.set("database", "None".to_owned()),
            ("max_local_rejects" | "max_global_rejects", _) => config.rejects = true,
            ("max_shrink_iters", _) => {
                config
                    .changes
                    .push("shrinking ends at `max_shrink_time`, not at `max_shrink_iters`");
            }
            ("rng_seed", _) => match value {
                Expr::Call(call) if matches!(&*call.func, Expr::Path(f) if tree::last(&f.path) == "Fixed") =>
                {
                    config.set("seed", self.expr(call.args.first()?));
                    config.changes.push("its seed gives other examples in hypo");
                }
                Expr::Path(path) if tree::last(&path.path) == "Random" => {}
                _ => return None,
            },
            // These only tune proptest's own machinery. `max_default_size_range` has an effect only
            // when an environment variable sets it.
            (
                "failure_persistence"
                | "max_default_size_range"
                | "max_flat_map_regens"
                | "result_cache"
                | "rng_algorithm"
                | "source_file"
                | "test_name"
                | "verbose",
                _,
            ) => {}
            _ => return None,
        }
        Some(())
    }
}
