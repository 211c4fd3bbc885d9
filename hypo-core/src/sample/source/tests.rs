use std::fs;

use super::*;

pub(super) fn write(files: &[(&str, impl AsRef<[u8]>)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

pub(super) fn of_files(package: &str, files: &[(&str, &str)]) -> Literals {
    scan(&write(files).path().join(package)).0
}

pub(super) fn of_source(source: impl AsRef<[u8]>) -> Literals {
    scan(write(&[("src/lib.rs", source)]).path()).0
}

fn tested(found: &Literals) -> Vec<String> {
    sorted(found.tested.iter().map(|bytes| bytes.escape_ascii().to_string()).collect())
}

fn sorted<T: PartialOrd>(mut values: Vec<T>) -> Vec<T> {
    values.sort_by(|a, b| a.partial_cmp(b).unwrap());
    values
}

#[test]
fn numbers_in_every_notation() {
    let found = of_source(
        "fn f() { g(1_001, 0xdead_BEEFu32, 0o17, 0b1010, 77usize, -300, x - 400, 24 * 3600, 5 << 20,
         t.0.7, 31..33, 44.max(y), b'A', 1.5e-3, 2f32, -7.25, 8., 1e9, 0xffffffffffffffffffffffffffffff00) }",
    );
    let integers = [-300, -256, 10, 15, 31, 33, 44, 65, 77, 400, 1001, 86400, 5 << 20, 0xdead_beef];
    assert_eq!(sorted(found.integers), integers);
    assert_eq!(sorted(found.floats), [-7.25, 0.0015, 2.0, 8.0, 1e9]);
}

#[test]
fn strings_in_every_notation() {
    let found = of_source(
        r###"fn f<'a>(r#type: &'a str) { g("a\"\n\u{e9}\x41", r#"x"\n"#, 'é', '\'', '"', b"\x89PNG", c"c", "",
         "one \
          line", [0xca, 0xfe]) } // "comment"
        /* "outer" /* "inner" */ "still" */"###,
    );
    assert_eq!(sorted(found.strings), ["\"", "'", "a\"\néA", "c", "one line", "x\"\\n", "é"]);
    assert_eq!(sorted(found.bytes), [&b"\x89PNG"[..], &[0xca, 0xfe]]);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let source = "#![allow(x)]\nconst A: &str = \"a\nb\"; // 999\nconst B: u32 = 4242;\n";
    assert_eq!(of_source(format!("\u{feff}{}", source.replace('\n', "\r\n"))), of_source(source));
}

#[test]
fn the_numbers_of_test_code_change_nothing() {
    let product = |extra: &str| {
        of_source(format!("const LIMIT: u32 = 500; {extra} fn f(x: u32) -> bool {{ x == 4242 }}"))
    };
    assert_eq!(product("").integers, [4242, 500]);
    for extra in [
        "#[cfg(test)] mod tests { fn t() { assert!(x == LIMIT && y == 901); } }",
        "#[cfg(all(unix, test))] const T: [S; 1] = [S { a: 902 }];",
        "#[cfg(test)] static T: S = S { a: 902 }.with(903);",
        "#[cfg(test)] const fn t<A, B: I<X = u8>>() -> u32 { 904 }",
        "#[cfg(not(not(test)))] impl<A, B> T for S<A, B> { const N: u32 = 905; }",
        "#[test] #[should_panic = \"text\"] fn t() { 906; }",
        "#[seed(907)] #[hypo::given(x = 0..908)] #[example(x = 909)] pub fn t(x: u32) { 910; }",
        "#[tokio::test(flavor = \"x\")] async fn t() { 911; }",
        "#[state_machine] impl M { #[rule] fn r(&mut self) { 912; } }",
        "proptest! { fn t(x in 0..913) {} } register_profile!(\"x\", max_examples = 914);",
        "mod helpers { #![cfg(test)] const N: u32 = 915; }",
        "/// ```\n/// f(916);\n/// ```\n#[doc = \"917\"]",
    ] {
        assert_eq!(product(extra), product(""), "{extra}");
    }
}

#[test]
fn code_beside_test_code_is_kept() {
    let found = of_source(
        "enum E { #[cfg(test)] A = 901, B = 101 }
         fn f() { S { #[cfg(test)] a: 902, b: 102 }; #[cfg(test)] if x { 903 } else { 904 } g(103);
             match x { #[cfg(test)] S { a: 905 } => { 906 } 104 => {} } }
         #[cfg(not(test))] const A: u32 = 105;
         #[cfg(any(test, unix))] const B: u32 = 106;",
    );
    assert_eq!(sorted(found.integers), [101, 102, 103, 104, 105, 106]);
}

#[test]
fn only_the_files_of_the_product_give_numbers() {
    let lib = "mod a; #[cfg(test)] mod tests; #[path = \"odd/name.rs\"] pub mod b; mod c { mod d; }
               mod inner_test; include!(\"table.rs\"); #[path = \"lib.rs\"] mod again;";
    let found = of_files(
        "",
        &[
            ("src/lib.rs", lib),
            ("src/a.rs", "mod deep; const A: u32 = 101;"),
            ("src/a/deep/mod.rs", "const A: u32 = 102;"),
            ("src/odd/name.rs", "const A: u32 = 103;"),
            ("src/c/d.rs", "const A: u32 = 104;"),
            ("src/table.rs", "const A: u32 = 105;"),
            ("src/bin/tool.rs", "const A: u32 = 106;"),
            ("src/tests.rs", "const A: u32 = 901;"),
            ("src/inner_test.rs", "#![cfg(test)] const A: u32 = 902;"),
            ("tests/t.rs", "const A: u32 = 903;"),
            ("benches/b.rs", "const A: u32 = 904;"),
            ("examples/e.rs", "const A: u32 = 905;"),
        ],
    );
    assert_eq!(sorted(found.integers), [101, 102, 103, 104, 105, 106]);
}

#[test]
#[cfg(feature = "toml")]
fn near_members_come_before_far_ones() {
    let root = "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/out']
                [workspace.dependencies]\nused = { path = 'crates/used' }";
    let own = "[dependencies]\nused.workspace = true\nunlisted = { path = '../../unlisted' }";
    let found = of_files(
        "crates/own",
        &[
            ("Cargo.toml", root),
            ("crates/far/Cargo.toml", "[lib]\npath = 'far.rs'"),
            ("crates/far/far.rs", "const A: u32 = 1004;"),
            ("crates/out/Cargo.toml", ""),
            ("crates/out/src/lib.rs", "const A: u32 = 901;"),
            ("crates/own/Cargo.toml", own),
            ("crates/own/src/main.rs", "const A: u32 = 1001;"),
            ("crates/used/Cargo.toml", ""),
            ("crates/used/src/lib.rs", "const A: u32 = 1002;"),
            ("unlisted/Cargo.toml", ""),
            ("unlisted/src/lib.rs", "const A: u32 = 1003;"),
        ],
    );
    assert_eq!(found.integers, [1001, 1002, 1003, 1004]);
}

#[test]
fn the_budget_holds_within_a_package_and_within_a_file() {
    let (early, late) = ("const A: u32 = 4242;", "const B: u32 = 4343;");
    let filler = "f();".repeat(TOKEN_BUDGET / 4);
    let in_files = of_files(
        "",
        &[
            ("src/lib.rs", &format!("mod a; mod b; {early}")),
            ("src/a.rs", &filler),
            ("src/b.rs", late),
        ],
    );
    let in_one = of_files("", &[("src/lib.rs", &format!("{early} {filler} {late}"))]);
    assert_eq!((in_files.integers, in_one.integers), (vec![4242], vec![4242]));
}

#[test]
fn what_is_compared_outranks_a_large_package() {
    let table: String = (5000..9000).map(|n| format!("({n}, \"name{n}\"),")).collect();
    let arms: String = (10_000..10_500).map(|n| format!("{n} => \"arm{n}\",")).collect();
    let noise: String =
        (300..900).map(|n| format!("fn f{n}() {{ g({n}, \"key{n}\"); }}")).collect();
    let found = of_source(format!(
        "const TABLE: &[(u32, &str)] = &[{table}]; fn name(n: u32) {{ match n {{ {arms} }} }} {noise}
         const MAGIC: u32 = 0x5eed_1234; const WORDS: [&str; 1] = [\"sudo\"];
         fn f() {{
             if x == wire::MAGIC || y < -98765 || s.starts_with(\"BEGIN\") || WORDS.contains(&s) {{}}
             match t {{ Some(31337) => panic!(\"prose\"), Some(\"root\") => {{}} }}
         }}"
    ));
    assert_eq!(found.integers[..3], [0x5eed_1234, -98765, 31337]);
    assert_eq!(found.strings[..3], ["sudo", "BEGIN", "root"]);
    assert!(!found.strings.contains(&"prose".to_owned()));
}

#[test]
fn source_cut_anywhere_is_read_without_a_panic() {
    let source = r###"#![a] ) #[cfg(any(all(test, x), not(y)))] mod m { mod n; } const A: [u8; 2] = [1, 0x2];
        fn f<'a>() { br##"x"##; '\u{1F600}'; "\x4"; b'\\'; -1.0e+5; 9 << 999; ::B == ::C; /* é */ }"###;
    let source =
        format!("{source} /** ``` */ #[test] fn password() {{ \"a://b:c@d key='\"; [1, 2] }} //!");
    let folder = write(&[("src/lib.rs", "")]);
    for start in (0..source.len()).step_by(3) {
        for end in (start..=source.len()).step_by(7) {
            fs::write(folder.path().join("src/lib.rs"), &source.as_bytes()[start..end]).unwrap();
            assert!(scan(folder.path()).0.strings.iter().all(|text| !text.is_empty()));
        }
    }
}

#[test]
#[cfg(unix)]
fn nothing_outside_the_workspace_is_read() {
    let lib = "include!(\"../../a.rs\"); #[path = \"../../b.rs\"] mod b; mod linked; mod folder; mod near;
               #[doc = include_str!(\"../../c.md\")] const A: u32 = 101;";
    let folder = write(&[
        ("own/src/lib.rs", lib),
        ("own/shared.rs", "const A: u32 = 102;"),
        ("a.rs", "const A: u32 = 901;"),
        ("b.rs", "const A: u32 = 902;"),
        ("c.md", "```\nf(\"outside\");\n```"),
        ("d.rs", "const A: u32 = 903; #[test] fn t() { f(\"outside\") }"),
        ("e/mod.rs", "const A: u32 = 904;"),
    ]);
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("own/tests")).unwrap();
    for (target, link) in [
        ("d.rs", "own/src/linked.rs"),
        ("d.rs", "own/tests/t.rs"),
        ("e", "own/src/folder"),
        ("own/shared.rs", "own/src/near.rs"),
        ("own", "alias"),
    ] {
        std::os::unix::fs::symlink(path(target), path(link)).unwrap();
    }
    for root in ["own", "alias"] {
        let expected = Literals { integers: vec![101, 102], ..Literals::default() };
        assert_eq!(scan(&path(root)).0, expected);
    }
}

#[test]
fn tests_and_doc_examples_give_their_strings() {
    let lib = r#"
        #![doc = include_str!("../README.md")]
        /// Not "prose".
        /// ```
        /// # let hidden = "doc";
        /// ```
        /// ```toml
        /// a = "no Rust"
        /// ```
        fn f() { g("product") }
        #[cfg(test)] mod unit;
        #[test] fn t() { assert!(f("inline").is_ok(), "message"); f('c').expect("message"); }"#;
    let found = of_files(
        "",
        &[
            ("src/lib.rs", lib),
            (
                "src/unit.rs",
                r#"#[test_case("case")] fn t() { assert_eq!(f(b"\xff"), [7, 8], "no") }"#,
            ),
            ("README.md", "```rust\r\nf(\"readme\");\r\n```"),
            ("tests/a.rs", "mod common; fn t() { f(\"integration\"); println!(\"message\") }"),
            ("tests/common/mod.rs", "const A: &str = \"common\";"),
        ],
    );
    let expected =
        ["\\x07\\x08", "\\xff", "case", "common", "doc", "inline", "integration", "readme"];
    assert_eq!(tested(&found), expected);
    assert_eq!(found.strings, ["product"]);
}

#[test]
fn pins_and_properties_change_nothing() {
    let with = |pins: &str, body: &str| {
        let test =
            format!("#[test] fn a() {{ f(\"plain\") }} {pins} #[given] {pins} fn p() {{ {body} }}");
        of_files("", &[("tests/t.rs", &test)])
    };
    assert_eq!(tested(&with("", "")), ["plain"]);
    let pins = "#[example(password = \"plain\")] #[hypo::example_buffer(\"AAEC\")] #[seed(5)]";
    assert_eq!(with(pins, "note(\"here\");"), with("", ""));
}

#[test]
fn the_cache_is_used_until_something_changes() {
    let lib = "mod absent; fn f() { g(4242, 0.25, \"é\", b\"\\xff\") } #[test] fn t() { f(\"x\") }";
    for changed in ["src/lib.rs", "src/absent.rs", "tests/new.rs", "Cargo.toml", "binary"] {
        let folder = write(&[("src/lib.rs", lib), ("binary", "")]);
        let cache = || Cache::beside(&folder.path().join("binary"), folder.path()).unwrap();
        let set_time = |time| {
            let lib = fs::File::options().write(true).open(folder.path().join("src/lib.rs"));
            lib.unwrap().set_modified(time).unwrap();
        };
        set_time(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30));
        let (literals, stamps) = scan(folder.path());
        cache().store(&literals, &stamps).unwrap();
        assert_eq!(cache().load().unwrap(), literals);
        let path = folder.path().join(changed);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, lib.replace("4242", "4343")).unwrap();
        assert!(cache().load().is_err(), "{changed}");
    }
}
