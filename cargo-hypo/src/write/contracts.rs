//! What a function's documentation and body say about the calls that a test may make.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, BinOp, Block, Expr, FnArg, Signature, Stmt};

use crate::tree;

/// Phrases that deny a panic.
const DENIALS: [&str; 7] = [
    "not panic",
    "n't panic",
    "never panic",
    "cannot panic",
    "without panic",
    "instead of panic",
    "no panic",
];

#[derive(Clone, Default, PartialEq)]
pub struct Contract {
    /// Why some arguments are not allowed, if the function says so.
    pub precondition: Option<&'static str>,
    /// Whether the body has an assertion, a `panic!` or an `unwrap` anywhere.
    pub may_panic: bool,
    /// Whether the body is only a sum or a product.
    pub is_arithmetic: bool,
    /// The names in the body, if it is one statement that checks nothing.
    pub unchecked_calls: Vec<String>,
}

pub fn read(attributes: &[Attribute], signature: &Signature, body: &Block) -> Contract {
    let names = words(body.to_token_stream());
    let has = |wanted: &[&str]| names.iter().any(|name| wanted.contains(&name.as_str()));
    let precondition = if documents_a_panic(attributes) {
        Some("it documents a panic; write a test that keeps to its precondition")
    } else if starts_with_assertion(signature, body) {
        Some("it starts by asserting a precondition; write a test that keeps to it")
    } else if signature.ident.to_string().contains("unchecked") {
        Some("it does not check its arguments; write a test that gives it valid ones")
    } else {
        None
    };
    let is_one_call = body.stmts.len() == 1 && !has(&["if", "match", "while"]);
    Contract {
        precondition,
        may_panic: has(&["panic", "unwrap", "expect"])
            || names.iter().any(|name| is_assertion(name)),
        is_arithmetic: matches!(&body.stmts[..], [Stmt::Expr(result, None)] if is_arithmetic(result)),
        unchecked_calls: if is_one_call { names } else { Vec::new() },
    }
}

fn documents_a_panic(attributes: &[Attribute]) -> bool {
    let lines = attributes.iter().filter(|one| one.path().is_ident("doc"));
    let lines = lines.filter_map(|one| tree::string(&one.meta.require_name_value().ok()?.value));
    mentions_a_panic(&lines.collect::<Vec<_>>().join("\n").to_lowercase())
}

/// Whether the prose of `doc` has a heading or a sentence about a panic that a test could meet.
fn mentions_a_panic(doc: &str) -> bool {
    let prose: String = doc.split("```").step_by(2).collect();
    prose.split('#').any(|section| {
        let section = section.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_heading = section.starts_with("panic");
        let mut sentences = section.split(". ").filter(|one| is_heading || one.contains("panic"));
        sentences.any(|one| !is_out_of_reach(one) && !DENIALS.iter().any(|no| one.contains(no)))
    })
}

/// Whether `sentence` is about a size that no written test reaches.
fn is_out_of_reach(sentence: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| sentence.contains(word));
    has(&["size::max", "allocation"]) || has(&["overflow"]) && has(&["usize", "capacity"])
}

/// Whether the result is a sum or a product, perhaps wrapped in a type. If that overflows, there is
/// no right answer, so a panic is no bug.
fn is_arithmetic(result: &Expr) -> bool {
    match result {
        Expr::Binary(operation) => matches!(operation.op, BinOp::Add(_) | BinOp::Mul(_)),
        Expr::Call(call) => call.args.len() == 1 && is_arithmetic(&call.args[0]),
        Expr::Struct(record) => record.fields.iter().any(|field| is_arithmetic(&field.expr)),
        _ => false,
    }
}

fn starts_with_assertion(signature: &Signature, body: &Block) -> bool {
    let parameters = signature.inputs.iter().flat_map(|input| match input {
        FnArg::Typed(typed) => words(typed.pat.to_token_stream()),
        FnArg::Receiver(_) => vec!["self".to_owned()],
    });
    let parameters: Vec<String> = parameters.collect();
    let start = body.stmts.iter().take_while(|one| !matches!(one, Stmt::Expr(..)));
    start.into_iter().any(|statement| {
        matches!(statement, Stmt::Macro(call) if is_assertion(&tree::last(&call.mac.path))
            && words(call.mac.tokens.clone()).iter().any(|name| parameters.contains(name)))
    })
}

fn is_assertion(name: &str) -> bool {
    name.trim_start_matches("debug_").starts_with("assert")
}

/// Every identifier and keyword in `code`.
pub fn words(code: TokenStream) -> Vec<String> {
    let each = code.into_iter().flat_map(|token| match token {
        TokenTree::Ident(name) => vec![name.to_string()],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    });
    each.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_panic_that_a_test_could_meet_counts() {
        for doc in
            ["# panics\n\nif `n` is 0.", "gets it. **panics** if\nempty.", "this will panic on 0"]
        {
            assert!(mentions_a_panic(doc), "{doc}");
        }
        for doc in [
            "gets it.",
            "this does not\npanic.",
            "# panics\n\nif the capacity exceeds `isize::max` bytes.\n# examples\nsome.",
            "# examples\n```\n# let x = 1;\npanic!()\n```",
        ] {
            assert!(!mentions_a_panic(doc), "{doc}");
        }
    }
}
