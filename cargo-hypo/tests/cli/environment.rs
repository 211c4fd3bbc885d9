//! The tool builds and runs tests as cargo would.

use std::os::unix::fs::PermissionsExt;

use crate::support::Project;

fn script(project: &Project, name: &str, text: &str) {
    project.write(name, format!("#!/bin/sh\n{text}\n"));
    std::fs::set_permissions(project.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn a_test_gets_the_runner_and_the_variables_that_cargo_gives() {
    let project = Project::new("surrounded");
    let about = "authors = ['A', 'B']\nrust-version = '1.89'\nlicense = 'MIT'\nedition";
    let manifest =
        project.read("Cargo.toml").replace("0.1.0", "1.2.3-rc.4").replace("edition", about);
    project.write("Cargo.toml", manifest).write("README.md", "");
    project.write("src/bin/my-tool.rs", "fn main() {}");
    project.write("tests/p.rs", "#[hypo::given] fn holds(_n: u8) {}");
    let runners = "[target.'cfg(windows)']\nrunner = 'absent'\n\
                   [target.'cfg(unix)']\nrunner = ['tools/run', 'two words']\n";
    project.write(".cargo/config.toml", "include = ['more.toml']\nenv.CARGO_PKG_A = 'a'");
    let variable = "[env]\nCARGO_PKG_A = 'b'\nCARGO_PKG_B = { value = 'b', relative = true }";
    project.write(".cargo/more.toml", format!("{runners}{variable}"));
    let text = "(echo \"$1\"; env | grep -E '^CARGO_(PKG|BIN|MANIFEST)' | sort) > seen\nshift\nexec \"$@\"";
    script(&project, "tools/run", text);

    // The variables that cargo gave this test must not pass for the project's.
    let seen = |program: &str, arguments: &[&str]| {
        let mut command = project.command(program);
        let names = std::env::vars().map(|(name, _)| name);
        for name in
            names.filter(|name| name.starts_with("CARGO_PKG") || name.starts_with("CARGO_BIN"))
        {
            command.env_remove(name);
        }
        project.write("seen", "");
        crate::support::run(command.args(arguments).current_dir(project.path("src"))).succeeds();
        project.read("seen")
    };
    let by_cargo = seen("cargo", &["test", "--test", "p"]);
    assert!(by_cargo.starts_with("two words\n") && by_cargo.contains("VERSION_PRE=rc.4"));
    assert_eq!(seen("cargo-hypo", &["list"]), by_cargo);
}

#[test]
fn the_fuzzing_build_goes_through_the_configured_wrapper() {
    let project = Project::new("wrapped");
    project.write("tests/p.rs", "#[hypo::given] fn holds(_n: u8) {}");
    project.write(".cargo/config.toml", "build.rustc-wrapper = 'tools/wrap'");
    let log = project.path("calls");
    script(&project, "tools/wrap", &format!("echo \"$@\" >> {log:?}\nexec \"$@\""));
    let mut command = project.command("cargo-hypo");
    crate::support::run(command.args(["fuzz", "--time=0s"]).env_remove("RUSTC_WRAPPER")).succeeds();
    assert!(project.read("calls").contains("sancov-module"));
}

#[cfg(target_os = "linux")]
const BUILDS_A_LIBRARY: &str = r#"fn main() {
    let out = std::env::var("OUT_DIR").unwrap();
    let mut cc = std::process::Command::new("cc");
    cc.args(["-shared", "-fPIC", "answer.c", "-o", &format!("{out}/libanswer.so")]);
    assert!(cc.status().unwrap().success());
    println!("cargo::rustc-link-search=native={out}");
}"#;

/// `list` runs the binary, so the loader must find the library. The runner checks the program.
#[cfg(target_os = "linux")]
#[test]
fn programs_and_shared_libraries_are_found_in_a_build_folder_that_is_apart() {
    let project = Project::new("apart");
    project.write("build.rs", BUILDS_A_LIBRARY).write("answer.c", "int answer(void) { return 4; }");
    project.write("src/bin/tool.rs", "fn main() {}");
    let test = "#[link(name = \"answer\")] unsafe extern \"C\" { safe fn answer() -> i32; }\n\
                #[hypo::given] fn holds(_n: u8) { answer(); }";
    project.write("tests/p.rs", test);
    project.write(".cargo/config.toml", "target.'cfg(unix)'.runner = 'tools/run'");
    script(&project, "tools/run", "\"$CARGO_BIN_EXE_tool\" && exec \"$@\"");
    let mut command = project.command("cargo-hypo");
    // The shared target folder serves as the build folder, so that hypo is not built again.
    let shared = command.get_envs().find(|(name, _)| *name == "CARGO_TARGET_DIR").unwrap().1;
    let shared = shared.unwrap().to_owned();
    command.env("CARGO_BUILD_BUILD_DIR", shared).env("CARGO_TARGET_DIR", project.path("out"));
    crate::support::run(command.arg("list")).succeeds().says("holds");
}
