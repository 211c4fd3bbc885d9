//! What all commands share.

use crate::support::Project;

#[test]
fn help_has_examples() {
    Project::empty().hypo(&["--help"]).succeeds().says("Usage: cargo hypo").says("Examples:");
}

#[test]
fn an_unknown_package_is_named_with_those_that_exist() {
    let project = Project::workspace(&["left", "right"]);
    project
        .hypo_in("left/src", &["codemod", "-p", "middle"])
        .fails()
        .says("error: no package `middle` in this workspace, which has: left, right");
}

#[test]
fn outside_a_project_the_error_is_cargos() {
    Project::empty().hypo(&["codemod"]).fails().says("error: could not find `Cargo.toml`");
}
