//! A store of one number, whose way of saving each test chooses.

use std::fs::{self, File};
use std::io::{Error, Result, Write};
use std::path::Path;

/// The bytes that stand for `number`.
pub fn text(number: u8) -> Vec<u8> {
    format!("<{number:03}>").into_bytes()
}

/// The number in the file "db". Without that file it is `None`.
pub fn load(folder: &Path) -> Result<Option<u8>> {
    let Ok(bytes) = fs::read(folder.join("db")) else { return Ok(None) };
    (0..=255).find(|&number| text(number) == bytes).map(Some).ok_or_else(|| Error::other("torn"))
}

pub fn sync(path: &Path) -> Result<()> {
    File::open(path)?.sync_all()
}

/// Saves safely, if `fill` makes the file at its path and syncs it.
pub fn replace(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    fill(&folder.join("db.tmp"))?;
    fs::rename(folder.join("db.tmp"), folder.join("db"))?;
    sync(folder)
}

pub fn write_synced(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

pub fn save(folder: &Path, bytes: &[u8]) -> Result<()> {
    replace(folder, |new| write_synced(new, bytes))
}

/// Defines the test `store`. `put` is its rule, and `open` reads the number.
macro_rules! store {
    ($(options = ($($option:tt)*),)? $(settings = ($($setting:tt)*),)? put = $put:expr $(, open = $open:expr)? $(,)?) => {
        struct Store(std::path::PathBuf, Option<u8>);

        #[hypo::durable($($($option)*)?)]
        #[settings(database = None, max_examples = 8, max_steps = 4, seed = 1, $($($setting)*)?)]
        impl Store {
            #[init]
            fn open(folder: &std::path::Path) -> std::io::Result<Self> {
                let open: &[fn(&std::path::Path) -> std::io::Result<Option<u8>>] = &[$($open,)? crate::stores::load];
                Ok(Self(folder.to_owned(), open[0](folder)?))
            }

            #[rule]
            fn put(&mut self, number: u8) -> std::io::Result<()> {
                let put: fn(&std::path::Path, &[u8]) -> std::io::Result<()> = $put;
                put(&self.0, &crate::stores::text(number))?;
                self.1 = Some(number);
                Ok(())
            }

            #[contents]
            fn contents(&self) -> Option<u8> {
                self.1
            }
        }
    };
}
pub(crate) use store;

/// Defines tests of a [`store!`] that must pass, or must fail with a report that has these parts.
macro_rules! cases {
    ($($name:ident { $($store:tt)* } $(=> [$($part:expr),* $(,)?])?;)*) => {$(
        // A test's folders are named after its path, so each `store` needs a module of its own.
        mod $name {
            #[allow(unused_imports)]
            use super::*;

            #[test]
            fn case() {
                crate::stores::store!($($store)*);
                let parts: &[&[&str]] = &[$(&[$($part),*])?];
                match parts {
                    [] => store(),
                    _ => crate::support::assert_has(&crate::support::report(store), parts[0]),
                }
            }
        }
    )*};
}
pub(crate) use cases;
