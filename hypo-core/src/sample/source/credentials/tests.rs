//! Every credential here is made up.

use crate::choice::{Choice, Token};
use crate::sample::source::tests::{of_files, of_source, write};
use crate::sample::source::{Credentials, Literals};

fn holds(found: &Literals, text: &str) -> bool {
    let bytes = found.bytes.iter().chain(&found.tested).map(|bytes| String::from_utf8_lossy(bytes));
    let numbers = found.integers.iter().map(i128::to_string);
    let mut all = bytes.map(String::from).chain(numbers).chain(found.strings.clone());
    all.any(|literal| literal.contains(text))
}

/// `source` gives no literal that holds `secret`, as product code, as a test or as a doc example.
#[track_caller]
fn assert_hidden(secret: &str, source: &str) {
    let doc = format!("/// ```\n/// {}\n/// ```\nfn g() {{}}", source.replace('\n', "\n/// "));
    for source in [source.to_owned(), format!("#[cfg(test)] mod t {{ {source} }}"), doc] {
        let found = of_source(format!("{source} fn other(s: &str) {{ s == \"ROLLBACK\"; }}"));
        assert!(!holds(&found, secret) && holds(&found, "ROLLBACK"), "{source}\n{found:?}");
    }
}

#[test]
fn a_shape_tells_a_credential() {
    for (before, secret, after) in [
        ("", "ghp_madeupmadeupmadeupmadeup", ""),
        ("key ", "sk_live_notarealone", " here"),
        ("", "AKIAMADEUPMADEUPMADE", ""),
        ("postgres://app:", "open/sesame", "@db.example:5432/app"),
        ("redis://:", "sesame", "@cache.example"),
        ("host=db password=", "sesame", " port=1"),
        ("https://a.example/?page=2&access_token=", "sesame", "&x=1"),
        (r#"{\"apiKey\": \""#, "open sesame", r#"\"}"#),
        ("Authorization: Bearer ", "opensesame", ""),
        ("-----BEGIN RSA PRIVATE KEY-----\\n", "madeup", "\\n-----END RSA PRIVATE KEY-----"),
        ("", "9f8e7d6c5b4a39281706f5e4d3c2b1a0", ""),
        ("https://hooks.example/T0/", "q7RmX2vLp9ZtK4wYb8Nc", ""),
    ] {
        assert_hidden(secret, &format!("fn f(s: &str) {{ s == \"{before}{secret}{after}\"; }}"));
    }
}

#[test]
fn a_name_tells_a_credential() {
    for source in [
        "fn f() { if password == @ {} }",
        "fn f() { if @ != self.user.passphrase.trim() {} }",
        "fn f() { [\"x\", @].contains(&pwd); }",
        "fn f() { assert_eq!(@, db_pass); }",
        "fn f() { match (user, password) { (\"x\", @) => {} } }",
        "fn f() { matches!(secret, \"other\" | @); }",
        "const ADMIN_TOKEN: &str = @;",
        "const GITHUB_TOKEN: &[u8] = b@;",
        "static PASSWORDS: [&str; 2] = [\"other\", @];",
        "fn f() { Login { user: \"x\", apiKey: @.into() }; }",
        "fn f() { let secret = if test { \"other\" } else { @ }; }",
        "fn f() { env::var(\"DB_PASSWORD\").unwrap_or_else(|_| @.into()); }",
        "fn f() { set_var(\"SMTP_PASS\", @); }",
        "fn f() { json!({\"client_secret\": @}); }",
        "fn f() { builder.password(Some(@)); }",
        "fn check_password(given: &str) -> bool { log(); given == @ }",
        "mod credentials { pub const ROOT: &str = @; }",
        "const EXPECTED: &str = @; fn f() { password == EXPECTED; }",
        "fn f() { let expected = @; password == expected; }",
        "fn f() { password == @; } fn elsewhere() { g(@); }",
    ] {
        assert_hidden("two words", &source.replace('@', "\"two words\""));
    }
    assert_hidden("hunter2", "fn f() { token == \"hunter2\"; }");
    assert_hidden("4821", "fn f() { pin == 4821; pin == \"4821\"; }");
    assert_hidden("918273645", "const SIGNING_KEY: u64 = 918_273_645;");
}

#[test]
fn a_key_of_bytes_is_not_tried_even_byte_by_byte() {
    let bytes = "[201, 34, 187, 90, 243, 77, 159, 28, 222, 113, 66, 139, 250, 45, 171, 99]";
    for source in
        [format!("fn f() {{ Aes::new(&{bytes}); }}"), "const SECRET: B = [201, 34];".into()]
    {
        assert_eq!(of_source(source), Literals::default());
    }
}

#[test]
fn a_file_name_tells_a_credential() {
    let code = "pub const A: &str = \"two words\"; pub const B: u32 = 4821;";
    for file in ["secrets.rs", "keys.rs", "api_tokens.rs", "credentials/staging.rs"] {
        let lib = format!("#[path = \"{file}\"] mod a;");
        let found = of_files("", &[("src/lib.rs", &lib), (&format!("src/{file}"), code)]);
        assert_eq!(found, Literals::default(), "{file}");
    }
}

#[test]
fn keywords_and_magic_numbers_are_still_tried() {
    let lexer = r#"
        const MAX_PASSWORD_LEN: usize = 1031;
        const EOF_TOKEN: &str = "<eof>";
        const TOKEN_PREFIX: &str = "ghp_";
        fn next_token(token: &str, key: &str, n: u64) -> Token {
            match token { "while" | "CURRENT_TIMESTAMP" => {} }
            if key == "content-length" || token == "ORDER BY" || n == 0x5eed_cafe {}
            if user == "root" && password == "two words" && mode == "sudo" {}
            if password.len() > 1033 || header.starts_with("Bearer ") {}
            if let Some(secret) = secret { target == "x86_64-unknown-linux-gnu"; }
            Box::pin(async { url == "https://a.example:80/b@c" || bytes == b"GIF89a" })
        }"#;
    let found = of_files("", &[("src/lib.rs", "mod token;"), ("src/token.rs", lexer)]);
    let kept = "1031|<eof>|ghp_|while|CURRENT_TIMESTAMP|content-length|ORDER BY|1592642302|root|sudo|\
                1033|Bearer |GIF89a";
    for literal in kept.split('|') {
        assert!(holds(&found, literal), "{literal} in {found:?}");
    }
    let found = of_source(r#"fn f() { g("x86_64-unknown-linux-gnu", "https://a.example:80/b") }"#);
    assert_eq!(found.strings.len(), 2);
}

#[test]
fn an_example_is_searched_for_the_credentials_of_all_the_code() {
    let folder = write(&[
        ("src/lib.rs", "const URL: &str = \"amqp://app:sesame@mq\"; fn f() { pin == 4821; }"),
        ("tests/t.rs", "#[given] fn t(password: String) { assert!(password != \"pass\"); }"),
    ]);
    let credentials = Credentials::of_package(folder.path());
    let spelt = |text: &str| {
        let letters = text.chars().flat_map(|c| [Choice::Bool(true), Choice::Char(c)]);
        credentials.occur_among(&letters.map(Token::Choice).collect::<Vec<_>>())
    };
    assert!(spelt("opensesame!") && spelt("a pass") && !spelt("compass") && !spelt("amqp://app"));
    assert!(credentials.occur_among(&[Token::Choice(Choice::Int(4821))]));
}
