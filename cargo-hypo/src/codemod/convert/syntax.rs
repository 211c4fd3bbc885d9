//! The grammar inside `proptest!`, `quickcheck!`, `prop_compose!` and `macro_rules!`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, Expr, Item, Pat, ReturnType, Token, Type, Visibility};

use crate::codemod::expand::is_punct;

/// `pattern in strategy`, or `pattern: Type`.
#[derive(Clone)]
pub struct Parameter {
    pub pattern: Pat,
    pub ty: Option<Type>,
    pub strategy: Option<Expr>,
}

#[derive(Clone)]
pub struct Parameters {
    /// With the parentheses.
    pub span: Span,
    pub list: Vec<Parameter>,
}

/// A function in `proptest!` or `quickcheck!`.
#[derive(Clone)]
pub struct Test {
    pub attrs: Vec<Attribute>,
    /// The first token after the attributes.
    pub start: Span,
    pub name: Ident,
    pub parameters: Parameters,
    pub output: ReturnType,
    pub body: Block,
}

/// The inside of `proptest! { .. }` or `quickcheck! { .. }`.
pub struct Tests {
    pub config: Option<(Attribute, Expr)>,
    pub tests: Vec<Test>,
}

/// The inside of `proptest!(config, |(x in ..)| body)`.
pub struct Closure {
    pub config: Option<Expr>,
    pub parameters: Parameters,
    pub body: Expr,
}

/// The inside of `prop_compose!`.
pub struct Composite {
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub fn_token: Token![fn],
    pub name: Ident,
    pub arguments: Group,
    pub layers: Vec<Parameters>,
    pub output: Type,
    pub body: Block,
}

/// An arm of `prop_oneof!`; its weight needs no change.
pub struct Alternative(pub Expr);

impl Parse for Parameter {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let pattern = Pat::parse_single(input)?;
        let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        let strategy = input.parse::<Option<Token![in]>>()?.map(|_| input.parse()).transpose()?;
        if ty.is_none() && strategy.is_none() {
            return Err(input.error("expected `in` or `:`"));
        }
        Ok(Self { pattern, ty, strategy })
    }
}

impl Parse for Parameters {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let inside;
        let span = syn::parenthesized!(inside in input).span.join();
        let list = inside.parse_terminated(Parameter::parse, Token![,])?.into_iter().collect();
        Ok(Self { span, list })
    }
}

impl Parse for Test {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Ok(Self {
            attrs: input.call(Attribute::parse_outer)?,
            start: input.parse::<Token![fn]>()?.span,
            name: match input.parse()? {
                TokenTree::Ident(name) => name,
                // The `paste` crate joins the words in brackets into a name.
                other => Ident::new("pasted", other.span()),
            },
            parameters: input.parse()?,
            output: input.parse()?,
            body: match input.parse::<Option<Ident>>()? {
                // The `$body` of a macro.
                Some(argument) => {
                    let mut empty = Group::new(Delimiter::Brace, TokenStream::new());
                    empty.set_span(argument.span());
                    syn::parse2(TokenTree::from(empty).into())?
                }
                None => input.parse()?,
            },
        })
    }
}

impl Parse for Tests {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let config = match input.call(Attribute::parse_inner)?.pop() {
            Some(attr) => Some((attr.clone(), attr.parse_args()?)),
            None => None,
        };
        let mut tests = Vec::new();
        while !input.is_empty() {
            tests.push(input.parse()?);
        }
        Ok(Self { config, tests })
    }
}

impl Parse for Closure {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let has_config = !input.peek(Token![|]) && !input.peek(Token![move]);
        let config = has_config.then(|| input.parse()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        input.parse::<Option<Token![move]>>()?;
        input.parse::<Token![|]>()?;
        let parameters = input.parse()?;
        input.parse::<Token![|]>()?;
        let body = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { config, parameters, body })
    }
}

impl Composite {
    pub fn of(call: &syn::Macro) -> Option<Self> {
        call.parse_body().ok().filter(|_| crate::tree::last(&call.path) == "prop_compose")
    }
}

impl Parse for Composite {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attrs = input.call(Attribute::parse_outer)?;
        let (vis, fn_token) = (input.parse()?, input.parse()?);
        let (name, arguments) = (input.parse()?, input.parse()?);
        let mut layers = Vec::new();
        while input.peek(syn::token::Paren) {
            layers.push(input.parse()?);
        }
        input.parse::<Token![->]>()?;
        let (output, body) = (input.parse()?, input.parse()?);
        Ok(Self { attrs, vis, fn_token, name, arguments, layers, output, body })
    }
}

impl Parse for Alternative {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let first = input.parse()?;
        Ok(Self(if input.parse::<Option<Token![=>]>>()?.is_some() {
            input.parse()?
        } else {
            first
        }))
    }
}

/// Items with commas between them.
pub fn separated<T: Parse>(tokens: &TokenStream) -> Option<Vec<T>> {
    let list = Punctuated::<T, Token![,]>::parse_terminated.parse2(tokens.clone()).ok()?;
    Some(list.into_iter().collect())
}

/// The expression that a statement is, if it is one.
pub fn expression(statement: &syn::Stmt) -> Option<Expr> {
    match statement {
        syn::Stmt::Expr(expr, _) => Some(expr.clone()),
        syn::Stmt::Macro(call) => {
            Some(Expr::Macro(syn::ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() }))
        }
        _ => None,
    }
}

pub fn type_parameters(generics: &syn::Generics) -> Vec<String> {
    generics.type_params().map(|parameter| parameter.ident.to_string()).collect()
}

/// An expression as a const generic argument.
pub fn braced(constant: &str) -> String {
    if crate::codemod::text::words(constant).len() == 1 {
        constant.to_owned()
    } else {
        format!("{{ {constant} }}")
    }
}

/// A part of a `macro_rules!`, made fit to parse: `$name` becomes one identifier that spans both
/// tokens, and a repetition stands once.
pub fn without_metavariables(tokens: TokenStream) -> TokenStream {
    let mut result = TokenStream::new();
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match (&token, if is_punct(&token, "$") { tokens.next() } else { None }) {
            (_, Some(TokenTree::Ident(name))) => {
                let span = token.span().join(name.span()).unwrap_or(name.span());
                let name = name.to_string().replace('#', "_");
                let name = if name == "crate" { name } else { format!("__{name}") };
                result.extend([TokenTree::from(Ident::new(&name, span))]);
            }
            (_, Some(TokenTree::Group(group))) if group.delimiter() == Delimiter::Parenthesis => {
                result.extend(without_metavariables(group.stream()));
                tokens.find(|token| is_punct(token, "*+?"));
            }
            (TokenTree::Group(group), _) => {
                let mut new = Group::new(group.delimiter(), without_metavariables(group.stream()));
                new.set_span(group.span());
                result.extend([TokenTree::from(new)]);
            }
            (_, next) => result.extend([token].into_iter().chain(next)),
        }
    }
    result
}

/// The expression inside any parentheses.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        _ => expr,
    }
}

/// The expression that gives a block its value.
pub fn tail(block: &syn::Block) -> Option<&Expr> {
    match block.stmts.last()? {
        syn::Stmt::Expr(expr, None) => Some(expr),
        _ => None,
    }
}

/// The ways in which a body ends early, leaving out the closures and items in it.
#[derive(Default)]
pub struct Exits<'a> {
    pub returns: Vec<&'a syn::ExprReturn>,
    pub has_try: bool,
}

impl<'a> syn::visit::Visit<'a> for Exits<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Closure(_) | Expr::Async(_) => return,
            Expr::Return(exit) => self.returns.push(exit),
            Expr::Try(_) => self.has_try = true,
            _ => {}
        }
        syn::visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        for argument in separated::<Expr>(&call.tokens).unwrap_or_default() {
            let mut inner = Exits::default();
            inner.visit_expr(&argument);
            self.has_try |= inner.has_try;
        }
    }

    fn visit_item(&mut self, _: &'a Item) {}
}
