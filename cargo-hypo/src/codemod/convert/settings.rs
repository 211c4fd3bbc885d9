//! What a property's configuration becomes.

use syn::{Expr, ExprLit, Lit};

use crate::codemod::library::{EXAMPLES_PER_CASE, Library};

/// Both libraries give collections of fewer elements than this, unless told otherwise.
pub const USUAL_SIZE: &str = "100";

/// What the profile sets for every test, so that `#[settings]` need not.
#[derive(Clone, Copy, Default)]
pub struct Shared {
    pub max_examples: u64,
    pub has_no_deadline: bool,
    pub allows_slow_draws: bool,
    pub allows_rejection: bool,
}

impl Shared {
    /// A profile that is still to be written, with whatever the tests turn out to need.
    pub const ALL: Self = Self {
        max_examples: u64::MAX,
        has_no_deadline: true,
        allows_slow_draws: true,
        allows_rejection: true,
    };
}

#[derive(Clone, PartialEq)]
pub struct Config {
    pub library: Library,
    /// Names of hypo's settings, with their values as Rust. The first is the number of cases.
    settings: Vec<(&'static str, String)>,
    /// The size of quickcheck's `Gen`, if it is not the usual one.
    pub size: Option<String>,
    /// Whether the configuration sets a limit on rejected inputs, which shows that the test rejects
    /// many.
    pub rejects: bool,
    /// What could not be kept.
    pub changes: Vec<&'static str>,
}

impl Config {
    /// The library's default.
    pub fn of(library: Library) -> Self {
        let settings = vec![("max_examples", library.cases().to_string())];
        Self { library, settings, size: None, rejects: false, changes: Vec::new() }
    }

    pub fn set(&mut self, name: &'static str, value: String) {
        match self.settings.iter_mut().find(|(known, _)| *known == name) {
            Some((_, old)) => *old = value,
            None => self.settings.push((name, value)),
        }
    }

    /// A configuration that is `yes` if the Rust expression `condition` holds, and otherwise `no`.
    pub fn either(condition: &str, yes: Self, mut no: Self) -> Option<Self> {
        if condition.starts_with("let ") {
            return None;
        }
        let choice = |yes: &str, no: &str| format!("if {condition} {{ {yes} }} else {{ {no} }}");
        if yes.settings[1..] != no.settings[1..] {
            no.changes
                .push("settings other than the number of cases no longer depend on a condition");
        }
        if yes.settings[0] != no.settings[0] {
            no.settings[0].1 = choice(&yes.settings[0].1, &no.settings[0].1);
        }
        // A size that is no literal would send every collection through the bridge.
        if yes.size != no.size && condition == "cfg!(miri)" {
            no.changes.push("its inputs are no smaller under Miri");
        } else if yes.size != no.size {
            let [yes, usual] =
                [&yes.size, &no.size].map(|size| size.as_deref().unwrap_or(USUAL_SIZE));
            no.size = Some(choice(yes, usual));
        }
        no.rejects |= yes.rejects;
        no.changes.extend(yes.changes);
        Some(no)
    }

    /// Rewrites the code of each value.
    pub fn edit(&mut self, edit: impl Fn(&str) -> String) {
        for code in self.settings.iter_mut().map(|(_, value)| value).chain(&mut self.size) {
            *code = edit(code);
        }
    }

    /// Whether a macro's argument is part of it.
    pub fn has_metavariable(&self) -> bool {
        self.settings
            .iter()
            .map(|(_, value)| value)
            .chain(&self.size)
            .any(|code| code.contains('$'))
    }

    /// The settings to write beside those that are `shared`. `rejects` tells that the property has a
    /// filter or an assumption: both libraries put up with more rejected inputs than hypo does.
    pub fn to_write(&self, rejects: bool, shared: Shared) -> Vec<(&'static str, String)> {
        let (mut settings, rejects) = (self.settings.clone(), rejects || self.rejects);
        let is_usual = settings[0].1 == self.library.cases().to_string();
        settings[0].1 = examples_for(&settings[0].1);
        if is_usual && shared.max_examples >= self.library.examples() {
            settings.remove(0);
        }
        if !shared.allows_slow_draws || rejects && !shared.allows_rejection {
            // The list replaces that of the profile, so it always has `TooSlow`.
            let filter = if rejects { "hypo::HealthCheck::FilterTooMuch, " } else { "" };
            settings
                .push(("suppress_health_check", format!("[{filter}hypo::HealthCheck::TooSlow]")));
        }
        settings.extend((!shared.has_no_deadline).then(|| ("deadline", "None".to_owned())));
        settings
    }
}

/// The number of examples that takes the place of this number of cases. Both are Rust.
fn examples_for(cases: &str) -> String {
    match syn::parse_str(cases) {
        Ok(Expr::Lit(ExprLit { lit: Lit::Int(n), .. })) => n
            .base10_parse::<u64>()
            .map_or(cases.to_owned(), |n| n.saturating_mul(EXAMPLES_PER_CASE).to_string()),
        Ok(Expr::Binary(_)) | Err(_) => format!("{EXAMPLES_PER_CASE} * ({cases})"),
        Ok(_) => format!("{EXAMPLES_PER_CASE} * {cases}"),
    }
}
