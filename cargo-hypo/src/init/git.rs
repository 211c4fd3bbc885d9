//! The part of the set-up that lives in a clone's own configuration.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};

use crate::files;

pub struct Repository<'a> {
    folder: &'a Path,
}

impl<'a> Repository<'a> {
    /// `None` outside a repository, or without git.
    pub fn around(folder: &'a Path) -> Option<Self> {
        Some(Self { folder }).filter(|found| found.answer(&["rev-parse", "--git-dir"]).is_some())
    }

    /// Tells whether anything had to change.
    pub fn install_drivers(&self) -> Result<bool> {
        // The drivers name cargo-hypo by its full path, since editors run git without cargo's
        // folder on the PATH.
        let tool = std::env::current_exe().context("cannot find cargo-hypo's own path")?;
        let tool = format!("'{}'", tool.to_string_lossy().replace('\'', r"'\''"));
        let settings = [
            ("merge.hypo.name", "hypo's stored examples".to_owned()),
            ("merge.hypo.driver", format!("{} db git-merge %O %A %B", tool.replace('%', "%%"))),
            ("diff.hypo.textconv", format!("{tool} db git-diff")),
        ];
        let mut changed = false;
        for (key, value) in settings {
            if self.answer(&["config", "--local", key]).as_ref() != Some(&value) {
                let output = self.git(&["config", "--local", "--replace-all", key, &value])?;
                let error = String::from_utf8_lossy(&output.stderr);
                ensure!(output.status.success(), "cannot set git's {key}: {}", error.trim());
                changed = true;
            }
        }
        Ok(changed)
    }

    pub fn warn_if_ignored(&self, file: &Path) {
        let check = |option| self.answer(&["check-ignore", option, "--", &file.to_string_lossy()]);
        if let Some(rule) = check("--quiet").and_then(|_| check("--verbose")) {
            let (file, rule) = (files::shown(file), rule.split('\t').next().unwrap_or_default());
            eprintln!("warning: git still ignores {file}; remove the rule at {rule}");
        }
    }

    pub fn warn_if_tracked(&self, file: &Path) {
        if self.answer(&["ls-files", "--error-unmatch", "--", &file.to_string_lossy()]).is_some() {
            let file = files::shown(file);
            eprintln!("warning: git still tracks {file}; run `git rm --cached` on it");
        }
    }

    /// What git printed, if it succeeded.
    fn answer(&self, args: &[&str]) -> Option<String> {
        let output = self.git(args).ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn git(&self, args: &[&str]) -> Result<Output> {
        Command::new("git").args(args).current_dir(self.folder).output().context("cannot run git")
    }
}
