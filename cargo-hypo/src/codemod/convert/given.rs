//! What every converted test gets: `#[given]`, `#[settings]`, pins and typed parameters.

use syn::spanned::Spanned;
use syn::{Attribute, Block};

use super::domain::Domain;
use super::findings::{Argument, Header};
use super::rewriter::Rewriter;
use super::settings::{Config, Shared};
use super::syntax::Parameter;
use crate::codemod::library::Library;
use crate::codemod::text;

/// The places of the function that becomes a property.
pub struct Site<'a> {
    pub name: &'a syn::Ident,
    pub attrs: &'a [Attribute],
    /// Where the function starts, after its attributes.
    pub start: usize,
    pub parentheses: proc_macro2::Span,
    pub body: &'a Block,
    /// The attribute to add for an async runtime.
    pub runtime: Option<&'static str>,
}

impl Rewriter<'_> {
    /// The arguments of a property with this configuration.
    pub fn arguments(
        &mut self,
        parameters: &[Parameter],
        library: Library,
        config: &Config,
    ) -> Vec<Argument> {
        let outer = std::mem::replace(&mut self.size, config.size.clone());
        let all = parameters.iter().map(|parameter| self.argument(parameter, library)).collect();
        self.size = outer;
        all
    }

    fn argument(&mut self, parameter: &Parameter, library: Library) -> Argument {
        let pattern = self.original(&parameter.pattern).to_owned();
        let (ty, strategy) = match (&parameter.ty, &parameter.strategy) {
            (Some(ty), Some(strategy)) => (self.ty(ty), Some(self.strategy(strategy))),
            (Some(ty), None) => (self.ty(ty), self.narrowed(ty, library)),
            (None, Some(strategy)) => (self.value_type(strategy), Some(self.strategy(strategy))),
            (None, None) => ("_".to_owned(), None),
        };
        let defaults = ["any", "integers"].map(|name| format!("hypo::st::{name}::<{ty}>()"));
        let is_default = |one: &String| {
            defaults.contains(one) || (&*ty, &**one) == ("bool", "hypo::st::booleans()")
        };
        let strategy = strategy.filter(|strategy| !is_default(strategy));
        let domain = parameter.strategy.as_ref().map_or(Domain::All, |old| self.domain(old));
        Argument { pattern, ty, strategy, domain, reads_earlier: false }
    }

    /// Gives a function its attributes and parameters. The caller converts the body.
    pub fn given(&mut self, site: &Site, arguments: &[Argument], config: &Config) {
        let settings = self.start_property(config, self.style.shared);
        let (indent, step) = (self.source.indent(site.start), self.step());
        let is_drawn = self.style.draws || shadows(arguments) || arguments.is_empty();
        if arguments.is_empty() {
            self.changes("it has no inputs, so it runs once");
        }
        let repeat = self.repetition(site, arguments, is_drawn);
        let (strategies, parameters) = if is_drawn {
            let code = &self.source.text[site.start..self.range(site.body).end];
            let data = Self::fresh(code, if arguments.is_empty() { "_data" } else { "data" });
            self.start_with(site.body, &draws(&data, arguments), indent);
            (Vec::new(), vec![format!("{data}: &mut hypo::Data")])
        } else {
            let parameters = arguments.iter().map(|a| {
                let reference = a.as_reference().filter(|_| !self.style.is_literal);
                self.findings.is_tidied |= reference.is_some();
                reference.unwrap_or_else(|| format!("{}: {}", a.pattern, a.ty))
            });
            (
                strategies(arguments).into_iter().map(&repeat).collect(),
                parameters.map(&repeat).collect(),
            )
        };
        let mut attributes = vec![match strategies[..] {
            [] => "#[hypo::given]".to_owned(),
            _ => format!("#[hypo::given{}]", text::list(&strategies, 8, indent, step)),
        }];
        if !settings.is_empty() {
            let pairs: Vec<_> =
                settings.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            attributes.push(format!("#[hypo::settings{}]", text::list(&pairs, 11, indent, step)));
        }
        attributes.extend(if is_drawn { Vec::new() } else { self.pins(arguments) });
        attributes.extend(site.runtime.map(str::to_owned));
        self.findings.headers.push(Header {
            name: site.name.to_string(),
            parameters: arguments.to_vec(),
            library: config.library,
            rejects: self.style.rejects || config.rejects,
        });
        let attributes = attributes.join(&format!("\n{indent}"));
        let attributes = text::with_comments(self.original(&site.parentheses), &attributes, indent);
        let marks: Vec<_> = site.attrs.iter().filter(|attr| self.is_test_mark(attr)).collect();
        match marks.first() {
            Some(mark) => self.replace(mark, attributes),
            None => self.insert(site.start, format!("{attributes}\n{indent}")),
        }
        marks.iter().skip(1).for_each(|extra| self.remove(extra));
        let used = self.range(&site.parentheses).start - site.start + 2;
        self.overwrite(&site.parentheses, text::list(&parameters, used, indent, step));
    }

    /// Counts a property, notes what its configuration loses, and gives its settings.
    fn start_property(&mut self, config: &Config, shared: Shared) -> Vec<(&'static str, String)> {
        self.findings.tests += 1;
        config.changes.iter().for_each(|&change| self.changes(change));
        config.to_write(self.style.rejects, shared)
    }

    /// In a macro, `($($name in $strategy),*)` stands for any number of parameters. This puts the
    /// repetition back around what is made of them.
    fn repetition(
        &mut self,
        site: &Site,
        arguments: &[Argument],
        is_drawn: bool,
    ) -> impl Fn(String) -> String + use<> {
        let words = text::words(self.original(&site.parentheses));
        let count = words.windows(2).filter(|pair| *pair == ["$", "("]).count();
        let is_whole = matches!(words[..], ["(", "$", "(", .., ")", ",", "*" | "+", ")"]);
        if count > 0 && (count > 1 || !is_whole || arguments.len() > 1 || is_drawn) {
            self.refuse(&site.parentheses, "a macro repeats a part of its parameters");
        }
        move |item| if count > 0 { format!("$({item}),*") } else { item }
    }

    fn pins(&mut self, arguments: &[Argument]) -> Vec<String> {
        let names: Option<Vec<_>> = arguments.iter().map(Argument::name).collect();
        let mut attributes = Vec::new();
        for pin in &self.style.pins {
            let named = |(index, value): (usize, &String)| match &names {
                Some(names) => format!("{} = {value}", names[index]),
                None => value.clone(),
            };
            let values: Vec<_> = pin.values.iter().enumerate().map(named).collect();
            let attribute = format!("#[hypo::example({})]", values.join(", "));
            if !attributes.contains(&attribute) {
                attributes.push(attribute);
            }
            self.findings.pinned.insert(pin.origin);
        }
        attributes
    }

    /// Adds statements at the top of a body.
    pub fn start_with(&mut self, body: &Block, statements: &[String], indent: &str) {
        if statements.is_empty() {
            return;
        }
        if !self.original(body).starts_with('{') {
            return self.refuse(body, "its body is an argument of a macro");
        }
        let lines = statements.iter().map(|line| format!("\n{indent}{}{line}", self.step()));
        let lines: String = lines.collect();
        self.insert(self.range(&body.brace_token.span.open()).end, lines);
    }

    /// `hypo::check`, for a property that is run in the middle of a function.
    pub fn check(
        &mut self,
        node: &impl Spanned,
        arguments: &[Argument],
        config: &Config,
        body: &str,
    ) {
        // `check` reads no profile.
        let settings =
            self.start_property(config, Shared { allows_slow_draws: true, ..Shared::default() });
        let calls: String =
            settings.iter().map(|(name, value)| format!(".{name}({value})")).collect();
        let strategies: Vec<_> = arguments.iter().map(Argument::strategy_or_any).collect();
        let patterns: Vec<_> = arguments.iter().map(|argument| argument.pattern.clone()).collect();
        let strategy = if arguments.is_empty() {
            "hypo::st::just(())".to_owned()
        } else {
            text::group(&strategies)
        };
        let (settings, pattern) =
            (format!("&hypo::Settings::default(){calls}"), text::group(&patterns));
        let new = format!("hypo::check({settings}, {strategy}, |{pattern}| {body}).unwrap()");
        self.replace(node, new);
    }
}

/// The arguments of `#[given]`: `name = strategy` if each parameter that needs a strategy has a
/// plain name, and otherwise all strategies in order.
fn strategies(arguments: &[Argument]) -> Vec<String> {
    let named = (arguments.iter())
        .filter_map(|argument| Some((argument, argument.strategy.as_ref()?)))
        .map(|(argument, strategy)| Some(format!("{} = {strategy}", argument.name()?)));
    named
        .collect::<Option<_>>()
        .unwrap_or_else(|| arguments.iter().map(Argument::strategy_or_any).collect())
}

/// Whether a strategy uses the name of an earlier parameter, as in `a in id(), b in a()`. In
/// `#[given]` that name would mean the parameter, and in proptest it did not.
fn shadows(arguments: &[Argument]) -> bool {
    arguments.iter().enumerate().any(|(index, later)| {
        let strategy = later.strategy.as_deref().filter(|_| !later.reads_earlier);
        let words = text::words(strategy.unwrap_or_default());
        let is_free = |at: usize| {
            let is_member = at > 0 && words[at - 1] == "." && (at < 2 || words[at - 2] != ".");
            let is_in_path = (at > 0 && words[at - 1] == ":")
                || words.get(at + 1).is_some_and(|next| *next == ":" || *next == "!");
            let is_bound = words.windows(2).any(|pair| pair == ["|", words[at]]);
            !is_member && !is_in_path && !is_bound
        };
        let earlier = arguments[..index].iter().flat_map(|argument| text::words(&argument.pattern));
        let mut names = earlier
            .filter(|word| word.starts_with(char::is_lowercase) && !matches!(*word, "mut" | "ref"));
        names.any(|name| (0..words.len()).any(|at| words[at] == name && is_free(at)))
    })
}

/// `let` statements that draw the arguments from `data`.
pub fn draws(data: &str, arguments: &[Argument]) -> Vec<String> {
    let together = if shadows(arguments) { arguments.len() } else { 1 };
    let statement = |arguments: &[Argument]| {
        let patterns: Vec<_> = arguments.iter().map(|argument| argument.pattern.clone()).collect();
        let strategies: Vec<_> = arguments.iter().map(Argument::strategy_or_any).collect();
        format!("let {} = {data}.draw({});", text::group(&patterns), text::group(&strategies))
    };
    arguments.chunks(together).map(statement).collect()
}
