//! The names that expansions use.

use std::fmt::Display;
use std::path::Path;
use std::sync::LazyLock;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};

/// What the crate being compiled calls hypo. Cargo hands a renamed dependency to the compiler as
/// `--extern NAME=DIR/libhypo-HASH.rlib`, and reading that spares users a parser for manifests.
static LIBRARY: LazyLock<String> = LazyLock::new(|| {
    let arguments: Vec<_> = std::env::args_os().collect();
    let renamed = arguments.windows(2).find_map(|pair| {
        let (name, file) = pair[1].to_str().filter(|_| pair[0] == "--extern")?.split_once('=')?;
        let is_hypo = Path::new(file).file_name()?.to_str()?.starts_with("libhypo-");
        name.rsplit(':').next().filter(|_| is_hypo)
    });
    renamed.unwrap_or("hypo").to_owned()
});

/// The path `hypo`.
pub fn hypo_at(span: Span) -> TokenStream {
    let library = Ident::new(&LIBRARY, span);
    quote_spanned!(span=> ::#library)
}

/// The path `hypo::__private`, placed so that errors and `#[track_caller]` point to `span`.
pub fn private_at(span: Span) -> TokenStream {
    let hypo = hypo_at(span);
    quote_spanned!(span=> #hypo::__private)
}

/// The path `hypo::__private`.
pub fn private() -> TokenStream {
    private_at(Span::call_site())
}

/// A variable that the user's code cannot see or shadow. Hygiene does not cover constants and unit
/// structs, hence the prefix.
pub fn local(name: impl Display) -> Ident {
    Ident::new(&format!("__hypo_{name}"), Span::mixed_site())
}

/// A pattern or a type, spaced as people write it.
pub fn source_text(code: &impl ToTokens) -> String {
    let mut text = code.to_token_stream().to_string().replace('\n', " ");
    let tight = [(" :: ", "::"), (" :", ":"), (" ,", ","), (" <", "<"), ("< ", "<"), (" >", ">")];
    for (loose, tight) in tight.into_iter().chain([("& ", "&"), (" ;", ";"), (" (", "(")]) {
        text = text.replace(loose, tight);
    }
    text.replace(",(", ", (").replace(":(", ": (")
}
