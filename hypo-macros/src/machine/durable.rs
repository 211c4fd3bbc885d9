//! What `#[hypo::durable]` adds to `#[state_machine]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, Result, Token, Type};

use super::expand::Additions;
use super::method::Method;
use super::parse::Machine;
use super::{calls, show};
use crate::errors::{Errors, suggest};
use crate::names::{local, private, private_at};
use crate::parameters::expand::judge;
use crate::parameters::{Parameter, Source};
use crate::types;

/// The arguments of the attribute.
#[derive(Clone, Default)]
pub struct Promises {
    /// Without this list, every rule makes the work before it safe.
    after: Option<Vec<Ident>>,
    survives_only_a_kill: bool,
    skips_creation: bool,
}

impl Promises {
    pub fn parse(arguments: TokenStream) -> Result<Self> {
        let read = |input: ParseStream| {
            let (mut promises, mut seen) = (Self::default(), Vec::new());
            while !input.is_empty() {
                let name = input.parse::<Ident>().map_err(|error| unknown(error.span()))?;
                if seen.contains(&name) {
                    return Err(Error::new(name.span(), format!("`{name}` is given twice")));
                }
                promises.read_option(&name, input)?;
                seen.push(name);
                if !input.is_empty() {
                    input.parse::<Token![,]>().map_err(|error| unknown(error.span()))?;
                }
            }
            Ok(promises)
        };
        read.parse2(arguments)
    }

    fn read_option(&mut self, name: &Ident, input: ParseStream) -> Result<()> {
        let expected = |form: &str| Error::new(name.span(), format!("expected {form}"));
        match &*name.to_string() {
            "after" => {
                let list = || {
                    let rules;
                    input.parse::<Token![=]>()?;
                    syn::bracketed!(rules in input);
                    Punctuated::<Ident, Token![,]>::parse_terminated(&rules)
                };
                let rules =
                    list().map_err(|_| expected("a list of rules, as in `after = [commit]`"))?;
                self.after = Some(rules.into_iter().collect());
            }
            "crash" => match input.parse::<Token![=]>().and_then(|_| input.parse::<Ident>()) {
                Ok(kind) if kind == "process" || kind == "power" => {
                    self.survives_only_a_kill = kind == "process"
                }
                _ => return Err(expected("`crash = power` or `crash = process`")),
            },
            "skip_creation" => self.skips_creation = true,
            _ => return Err(unknown(name.span())),
        }
        Ok(())
    }
}

fn unknown(span: Span) -> Error {
    Error::new(span, "expected `after = [RULES]`, `crash = process` or `skip_creation`")
}

/// Gives hypo's folder to the first of the `parameters` of the `#[init]` called `name`.
pub fn give_folder(parameters: &mut [Parameter], name: &Ident, errors: &mut Errors) {
    let is_folder = |parameter: &&mut Parameter| {
        let ty = parameter.loan.as_ref().map_or(&parameter.ty, |loan| &loan.referent);
        parameter.is_generated() && (types::is_named(ty, "Path") || types::is_named(ty, "PathBuf"))
    };
    let private = private();
    match parameters.first_mut().filter(is_folder) {
        Some(folder) => {
            folder.source =
                Source::Fixture(Expr::Verbatim(quote!(#private::TestFolder::of_store())))
        }
        None => errors.at(
            name,
            "the first parameter of a durable `#[init]` is hypo's folder: `folder: &Path`",
        ),
    }
}

pub fn validate(machine: &Machine, promises: &Promises, errors: &mut Errors) {
    if machine.init.is_none() {
        errors.at(
            &machine.ty,
            "hypo cannot open this store; add `#[init] fn open(folder: &Path) -> Self`",
        );
    }
    if machine.contents.is_none() {
        errors.at(
            &machine.ty,
            "hypo cannot tell what this store holds; mark a method with `#[contents]`",
        );
    }
    let rules: Vec<_> =
        machine.rules.iter().map(|rule| rule.signature.ident.unraw().to_string()).collect();
    for name in
        promises.after.iter().flatten().filter(|name| !rules.contains(&name.unraw().to_string()))
    {
        errors.at(
            name,
            format!("`{name}` is not a rule of this store{}", suggest(&name.to_string(), &rules)),
        );
    }
}

fn name(method: &Method) -> String {
    method.signature.ident.to_string()
}

/// The `#[init]` and the `#[contents]`.
fn special_methods(machine: &Machine) -> (&Method, &Method) {
    machine.init.as_ref().zip(machine.contents.as_ref()).expect("`validate` asks for both")
}

pub fn additions(machine: &Machine) -> Additions {
    let (private, data, run, next) = (private(), local("data"), local("store_run"), local("next"));
    let invariants = machine.invariants.iter().map(|method| {
        let (name, invariant) = (name(method), calls::invariant(machine, method));
        quote!(#run.calls(#name); #invariant)
    });
    let contents = special_methods(machine).1;
    let (contents_name, read) = (name(contents), read_contents(machine, contents));
    let (test, here) = (machine.test_name.to_string(), private_at(machine.test_name.span()));
    let line = quote_spanned!(machine.test_name.span()=> #here::std::line!());
    let (folder, end) = (local("folder"), local("end"));
    Additions {
        test_attribute: quote! {
            #[cfg_attr(
                not(all(
                    target_os = "linux",
                    any(target_arch = "x86_64", target_arch = "aarch64"),
                    target_pointer_width = "64",
                    not(miri),
                )),
                ignore = "a test of power loss needs Linux on x86_64 or aarch64"
            )]
        },
        before_fixtures: quote! {
            let #folder = #private::TestFolder::enter(#private::std::module_path!(), #test, #line);
        },
        before_program: quote!(#run.begin();),
        before_steps: quote!(let #end = #private::EndOfRun;),
        checks: Some(quote! {
            if !#run.returned(#data) {
                return;
            }
            #(#invariants)*
            #run.calls(#contents_name);
            #read
        }),
        before_step: quote!(#run.starts(#next);),
    }
}

/// Statements that run the test whose `Property` is `descriptor`. `program` runs one program.
pub fn run(
    machine: &Machine,
    promises: &Promises,
    descriptor: &TokenStream,
    program: &TokenStream,
) -> TokenStream {
    let (private, data, run) = (private(), local("data"), local("store_run"));
    let rules = machine.rules.iter().map(|rule| {
        let is_this = |listed: &Ident| listed.unraw() == rule.signature.ident.unraw();
        let (name, commits) =
            (name(rule), promises.after.as_ref().is_none_or(|after| after.iter().any(is_this)));
        quote!((#name, #commits))
    });
    let (init, contents) = special_methods(machine);
    let (init, contents, test, property) =
        (name(init), name(contents), local("test"), local("property"));
    let (loses_power, skips_creation) = (!promises.survives_only_a_kill, promises.skips_creation);
    quote! {
        let #property = #descriptor;
        let mut #test = #private::DurableTest::new(&#property, #private::StoreSpec {
            init: #init,
            contents: #contents,
            rules: &[#(#rules),*],
            loses_power: #loses_power,
            skips_creation: #skips_creation,
            site: (#property.identity.file, #property.identity.line),
        });
        #private::run(&#property, &mut |#data| #test.run(#data, &mut |#data, #run| #program));
    }
}

/// Statements that call `#[contents]`, and hand its value to the engine.
fn read_contents(machine: &Machine, method: &Method) -> TokenStream {
    let (private, data, run) = (private(), local("data"), local("store_run"));
    let (product, outcome, output) = (local("product"), local("result"), &method.signature.output);
    let show = show::call(machine, &format!("state.{}", method.signature.ident), method, false);
    let (call, judge) =
        (calls::call(method, Some(calls::receiver(method))), judge(&quote!(#outcome), output));
    let returned = types::returned(output);
    let span = Span::mixed_site().located_at(returned.span());
    let (blamed, here) = (Ident::new(&product.to_string(), span), private_at(span));
    let mut value = quote_spanned!(span=> #blamed.into_value());
    if returned.is_some_and(is_reference) {
        value = quote_spanned!(span=> #here::std::borrow::ToOwned::to_owned(#value));
    }
    let holds = quote_spanned!(span=> holds(#value));
    quote! {
        #show
        let (#product, #outcome) = #private::Product::of(#call).hypo_result();
        #judge
        if #private::showing(#data) {
            #private::retract_line(#data);
        }
        if !#run.#holds {
            return;
        }
    }
}

/// Whether `ty` is `&T` or `Result<&T, ..>`.
fn is_reference(ty: &Type) -> bool {
    match types::parts(ty).first() {
        Some(ok) if types::is_named(ty, "Result") => is_reference(ok),
        _ => matches!(types::bare(ty), Type::Reference(_)),
    }
}

/// The compile errors in `tests/ui` are built without this feature.
#[cfg(test)]
mod tests {
    const OPEN: &str = "#[init] fn open(folder: &Path) -> Self {}";
    const PUT: &str = "#[rule] fn commit(&self) {}";
    const READ: &str = "#[contents] fn read(&self) {}";

    #[test]
    fn each_misuse_gives_one_error_that_names_it() {
        let whole = [OPEN, PUT, READ];
        for (options, methods, error) in [
            ("later", whole, "expected `after = [RULES]`"),
            ("after = commit", whole, "a list of rules"),
            ("after = [comit]", whole, "`comit` is not a rule of this store"),
            ("crash = kill", whole, "`crash = power` or `crash = process`"),
            ("skip_creation, skip_creation", whole, "is given twice"),
            ("", ["", PUT, READ], "cannot open this store"),
            ("", [OPEN, PUT, ""], "mark a method with `#[contents]`"),
            ("", ["#[init] fn open(size: u8) -> Self {}", PUT, READ], "is hypo's folder"),
            ("", [OPEN, PUT, "#[contents] fn read(&self, key: u8) {}"], "takes only `self`"),
        ] {
            let block = format!("impl Store {{ {} }}", methods.concat());
            let code = crate::machine::durable(options.parse().unwrap(), block.parse().unwrap());
            let code = code.to_string();
            assert!(code.contains(error), "{code}");
            assert_eq!(code.matches("compile_error").count(), 1, "{code}");
        }
    }
}
