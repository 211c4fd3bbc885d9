//! The settings of cargo's configuration that decide how rustc and the tests are run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cargo_config2::{Config, Flags, ResolveOptions, Walk};
use toml_edit::DocumentMut;

/// The configuration, then each file that it includes: cargo-config2 does not follow `include`.
pub struct CargoConfig(Vec<Layer>);

struct Layer {
    config: Config,
    /// The folder that an included file's paths start from.
    base: PathBuf,
}

impl Layer {
    /// Reads an included file, as the only configuration of a temporary folder.
    fn included(file: &Path) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::create_dir(folder.path().join(".cargo"))?;
        fs::copy(file, folder.path().join(".cargo/config.toml"))?;
        let options = ResolveOptions::default().cargo_home(None);
        let config = Config::load_with_options(folder.path(), options)?;
        Ok(Self { config, base: file.ancestors().nth(2).unwrap_or(file).to_owned() })
    }

    fn path(&self, path: impl AsRef<Path>) -> OsString {
        let relative = path.as_ref().strip_prefix(self.config.current_dir());
        relative.map_or(path.as_ref().into(), |relative| self.base.join(relative).into())
    }
}

impl CargoConfig {
    pub fn load() -> Result<Self> {
        let config = Config::load()?;
        let base = config.current_dir().to_owned();
        let included: Vec<_> = Walk::new(&base).flat_map(|file| includes(&file)).collect();
        let layers = included.iter().map(|file| Layer::included(file));
        [Ok(Layer { config, base })].into_iter().chain(layers).collect::<Result<_>>().map(Self)
    }

    /// The targets that cargo builds for, which is the host unless others are configured.
    pub fn targets(&self) -> Result<Vec<String>> {
        let layer = self.0.iter().find(|layer| layer.config.build.target.is_some());
        let targets = layer.unwrap_or(&self.0[0]).config.build_target_for_config([""; 0])?;
        Ok(targets.iter().map(|target| target.triple().to_owned()).collect())
    }

    pub fn rustflags(&self, target: &str) -> Result<Flags> {
        let mut set = self.0.iter().filter_map(|layer| layer.config.rustflags(target).transpose());
        Ok(set.next().transpose()?.unwrap_or_default())
    }

    /// The program and arguments that go before `binary` when it is run. Mostly there are none.
    pub fn runner(&self, binary: &Path) -> Result<Vec<OsString>> {
        // What is built for another target lies in a folder of that name.
        let targets = self.targets()?;
        let target = targets.iter().find(|&name| binary.iter().any(|part| part == &**name));
        let target = target.map_or_else(|| self.0[0].config.host_triple(), |name| Ok(name))?;
        for layer in &self.0 {
            if let Some(runner) = layer.config.runner(target)? {
                return Ok([layer.path(runner.path)].into_iter().chain(runner.args).collect());
            }
        }
        Ok(Vec::new())
    }

    /// The variables that the `[env]` tables set, lowest precedence first.
    pub fn variables(&self) -> Vec<(OsString, OsString)> {
        let each = self.0.iter().rev().flat_map(|layer| {
            let entries = layer.config.env.iter();
            let applied =
                entries.filter(|(name, entry)| entry.force || env::var_os(name).is_none());
            applied.map(|(name, entry)| (name.into(), layer.path(&entry.value)))
        });
        each.collect()
    }

    fn program(&self, setting: impl Fn(&Config) -> Option<&PathBuf>) -> Option<OsString> {
        self.0.iter().find_map(|layer| Some(layer.path(setting(&layer.config)?)))
    }
}

/// The files that `file` includes, highest precedence first. Cargo has run by now, and has refused
/// a file that does not parse or that includes itself.
fn includes(file: &Path) -> Vec<PathBuf> {
    let toml = fs::read_to_string(file).ok().and_then(|text| text.parse::<DocumentMut>().ok());
    let entries = toml.iter().flat_map(|toml| toml.get("include")?.as_array()).flatten();
    let names = entries.filter_map(|entry| {
        entry.as_inline_table().and_then(|table| table.get("path")).unwrap_or(entry).as_str()
    });
    let files: Vec<_> = names.map(|name| file.with_file_name(name)).collect();
    let present = files.into_iter().rev().filter(|file| file.exists());
    present.flat_map(|file| [vec![file.clone()], includes(&file)].concat()).collect()
}

/// The user's wrapper around rustc, such as sccache.
#[cfg(unix)]
pub fn rustc_wrapper() -> Option<OsString> {
    CargoConfig::load().ok()?.program(|config| config.build.rustc_wrapper.as_ref())
}

/// What the user's rustc prints when it is given the arguments that `add` adds.
pub fn rustc(add: impl FnOnce(&mut Command) -> &mut Command) -> Result<String> {
    let program = CargoConfig::load()?.program(|config| config.build.rustc.as_ref());
    let mut rustc = Command::new(program.unwrap_or_else(|| "rustc".into()));
    let output = add(&mut rustc).output().context("cannot run rustc")?;
    ensure!(output.status.success(), "rustc failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// The target that rustc runs on.
#[cfg(unix)]
pub fn host() -> Result<String> {
    Ok(Config::load()?.host_triple()?.to_owned())
}
