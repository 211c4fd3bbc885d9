//! The `HYPO_` variables, and `CI`.

use std::ffi::OsString;

use super::config::{Change, NAMES};
use super::names::{likeness, nearest};
use super::{invalid, parse};

/// What the environment says.
pub(super) struct Variables {
    pub profile: String,
    pub changes: Vec<Change>,
}

impl Variables {
    pub(crate) fn read(all: impl Iterator<Item = (OsString, OsString)>) -> Result<Self, String> {
        let (mut profile, mut in_ci, mut changes) = (None, false, Vec::new());
        for (variable, value) in all {
            // CI systems set a variable to nothing when they mean to leave it unset.
            let Some(variable) = variable.to_str().filter(|_| !value.is_empty()) else { continue };
            if variable == "CI" {
                in_ci = value != "0" && !value.eq_ignore_ascii_case("false");
            }
            let Some(name) = variable.strip_prefix("HYPO_") else { continue };
            let wrong = |cause: String| invalid(cause, format_args!("the variable {variable}"));
            let text = || value.to_str().ok_or_else(|| wrong("the value is not UTF-8".into()));
            match name.to_ascii_lowercase().as_str() {
                "replay" => {}
                "profile" => profile = Some(text()?.trim().to_owned()),
                name if NAMES.contains(&name) => {
                    changes.push(parse::change(name, text()?).map_err(wrong)?);
                }
                name => refuse_misspelling(name).map_err(wrong)?,
            }
        }
        let profile = profile.unwrap_or_else(|| if in_ci { "ci" } else { "default" }.to_owned());
        Ok(Self { profile, changes })
    }
}

/// Refuses a variable that is nearly one of hypo's. Any other is ignored, since another program may
/// own it.
fn refuse_misspelling(name: &str) -> Result<(), String> {
    let meant = nearest(name, &[NAMES, &["profile", "replay"]].concat());
    if likeness(name, meant) < 0.7 {
        return Ok(());
    }
    let (written, variable) = (name.to_ascii_uppercase(), meant.to_ascii_uppercase());
    Err(format!("unknown variable `HYPO_{written}`; did you mean `HYPO_{variable}` (`{meant}`)?"))
}

/// Whether the variables turn off both `catch_crashes` and `timeout`, which they do for every test.
pub(crate) fn variables_turn_off_supervision() -> bool {
    Variables::read(crate::util::platform::variables()).is_ok_and(
        |Variables { changes, .. }| {
            changes.contains(&Change::CatchCrashes(false))
                && changes.contains(&Change::Timeout(None))
        },
    )
}
