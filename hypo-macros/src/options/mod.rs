//! The attributes that properties and state machines share: pins, settings and `#[should_panic]`.

pub mod inferred;
pub mod pins;
mod settings;
mod values;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
pub use settings::register_profile;
use syn::{Attribute, Error, Expr, Meta, Result};

use self::pins::Pin;
use self::settings::Settings;
use crate::attributes;
use crate::compiler::{FEATURES, Features};
use crate::errors::Errors;
use crate::names::{private, private_at};
use crate::parameters::{Parameter, generated};
use crate::types::ungrouped;

/// hypo's attributes that stand beside `#[given]` or `#[state_machine]`.
pub const HELPERS: &[&str] =
    &["example", "examples", "example_buffer", "reproduce_failure", "seed", "settings"];

#[derive(Default)]
pub struct Options {
    pub pins: Vec<Pin>,
    reproduce: Option<Pin>,
    settings: Settings,
}

impl Options {
    /// Reads attributes that are among the [`HELPERS`].
    pub fn parse(helpers: &[Attribute], parameters: &[Parameter], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        for helper in helpers {
            match &*attributes::name(helper) {
                "seed" | "settings" => options.settings.add_attribute(helper, errors),
                "reproduce_failure" if options.reproduce.is_some() => {
                    errors.at(helper, "only one `#[reproduce_failure]` can run; remove the others");
                }
                "reproduce_failure" => {
                    options.reproduce = errors.keep(Pin::parse(helper, parameters));
                }
                _ => options.pins.extend(errors.keep(Pin::parse(helper, parameters))),
            }
        }
        options
    }
}

/// Takes `#[should_panic]` off a test, and gives an `Option` of the text it expects. hypo checks it
/// itself, because libtest would accept any panic, even one for a usage error.
pub fn take_should_panic(attributes: &mut Vec<Attribute>) -> Result<TokenStream> {
    let private = private();
    let Some(attribute) = attributes::take(attributes, &["should_panic"]).pop() else {
        return Ok(quote!(#private::std::option::Option::None));
    };
    let expected = match &attribute.meta {
        Meta::Path(_) => syn::parse_quote!(""),
        Meta::NameValue(pair) => pair.value.clone(),
        Meta::List(list) => match ungrouped(&list.parse_args()?) {
            Expr::Assign(pair) if crate::names::source_text(&pair.left) == "expected" => {
                (*pair.right).clone()
            }
            other => return Err(Error::new_spanned(other, "expected `expected = \"TEXT\"`")),
        },
    };
    Ok(quote!(#private::std::option::Option::Some(#expected)))
}

/// The fields `file` and `line`, for the user's code at `span`.
fn place(span: Span) -> TokenStream {
    let private = private_at(span);
    quote_spanned!(span=> file: #private::std::file!(), line: #private::std::line!())
}

/// What the runner is told about a test.
pub struct Descriptor<'a> {
    pub name: &'a Ident,
    /// A variant of `Shape`.
    pub shape: TokenStream,
    pub parameters: &'a [Parameter],
    pub options: &'a Options,
    /// An `Option` of rstest's name for the case.
    pub case: TokenStream,
    /// The label of an instance of `#[hypo::types]`, or nothing.
    pub types: &'a str,
    pub should_panic: TokenStream,
}

impl Descriptor<'_> {
    /// An expression of type `Property`.
    pub fn expand(&self) -> TokenStream {
        let Self { shape, case, types, should_panic, options, .. } = self;
        let (private, name) = (private(), self.name.to_string());
        let Features { enabled: features, default: default_features } = &*FEATURES;
        let place = place(self.name.span());
        let arguments = generated(self.parameters).into_iter().map(Parameter::label);
        let pins = options.pins.iter().enumerate().map(|(index, pin)| pin.describe(index));
        let reproduce = match options.reproduce.as_ref().map(|pin| pin.describe(0)) {
            Some(pin) => quote!(#private::std::option::Option::Some(#pin)),
            None => quote!(#private::std::option::Option::None),
        };
        let settings = options.settings.expand();
        quote!({
            #private::supervise!(#name);
            #private::Property {
                identity: #private::Identity {
                    package: #private::std::env!("CARGO_PKG_NAME"),
                    manifest_dir: #private::std::env!("CARGO_MANIFEST_DIR"),
                    module: #private::std::module_path!(),
                    name: #name,
                    case: #case,
                    types: #types,
                    features: &[#(#features),*],
                    default_features: #default_features,
                    bin: #private::std::option_env!("CARGO_BIN_NAME"),
                    integration: #private::std::option_env!("CARGO_TARGET_TMPDIR").is_some(),
                    #place,
                    marker: #private::std::concat!(
                        "\0hypo-property-1\0", #private::std::module_path!(), "::", #name, "\0"
                    ),
                },
                shape: #private::Shape::#shape,
                arguments: &[#(#arguments),*],
                pins: #private::std::vec![#(#pins),*],
                settings: #settings,
                reproduce: #reproduce,
                should_panic: #should_panic,
            }
        })
    }
}
