//! A durable test has all that a state machine has.

use std::fs;
use std::io::Result;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use hypo::prelude::*;

use crate::stores::{load, replace, save, text};
use crate::support::{assert_has, report};

struct Everything<'a, T> {
    folder: &'a Path,
    key: u8,
    marker: PhantomData<T>,
}

#[settings(database = None, max_examples = 15, max_steps = 8, seed = 1)]
#[hypo::durable(after = [commit])]
#[hypo::types(T = [u8, bool])]
impl<'a, T> Everything<'a, T> {
    /// The key masks the file, so a reopening with another key would read another number.
    #[init(key = 0..4)]
    fn open(folder: &'a Path, key: u8, #[fixture(folder.join("db"))] file: PathBuf) -> Self {
        assert_eq!(file.parent(), Some(folder));
        Self { folder, key, marker: PhantomData }
    }

    #[rule]
    #[produces(drafts)]
    fn draft(&self, data: &mut Data, _tag: T) -> u8 {
        data.draw(0..=255)
    }

    #[rule]
    fn commit(&self, #[consumes(drafts)] number: u8) -> Result<()> {
        save(self.folder, &text(number ^ self.key))?;
        assume(number != 1);
        Ok(())
    }

    #[rule]
    #[cfg(any())]
    fn left_out(&self) {}

    #[invariant]
    #[precondition(self.key > 0)]
    fn is_readable(&self) -> Result<()> {
        load(self.folder).map(drop)
    }

    #[contents]
    fn contents(&self) -> Result<(Option<u8>, f64)> {
        Ok((load(self.folder)?.map(|number| number ^ self.key), f64::NAN))
    }

    #[teardown]
    fn close(self) {}
}

#[test]
fn async_rules_are_followed() {
    struct Service(PathBuf);

    #[hypo::durable]
    #[tokio::test]
    #[settings(database = None, max_examples = 20, seed = 1)]
    impl Service {
        #[init]
        async fn open(folder: &Path) -> Self {
            Self(folder.to_owned())
        }

        #[rule]
        async fn put(&self, number: u8) -> Result<()> {
            let folder = self.0.clone();
            tokio::task::spawn_blocking(move || {
                replace(&folder, |new| fs::write(new, text(number)))
            })
            .await?
        }

        #[contents]
        async fn contents(&self) -> Result<Option<u8>> {
            load(&self.0)
        }
    }
    assert_has(
        &report(service),
        &[
            "    state.put(0).await.unwrap();\nPower was lost after this returned.",
            "but contents gave Err(",
        ],
    );
}

#[test]
fn invariants_must_hold_after_a_crash() {
    struct Tidy(PathBuf);

    #[hypo::durable]
    #[settings(database = None, seed = 1, max_steps = 3)]
    impl Tidy {
        #[init]
        fn open(folder: &Path) -> Self {
            Self(folder.to_owned())
        }

        #[rule]
        fn put(&self) -> Result<()> {
            save(&self.0, &text(0))
        }

        #[invariant]
        fn has_no_leftover(&self) {
            assert!(!self.0.join("db.tmp").exists());
        }

        #[contents]
        fn contents(&self) {}
    }
    assert_has(&report(tidy), &["Expected (), but has_no_leftover panicked at"]);
}

#[test]
fn closing_is_crashed() {
    struct Rewriter(PathBuf);

    impl Drop for Rewriter {
        fn drop(&mut self) {
            let _ = fs::read(self.0.join("db")).map(|bytes| fs::write(self.0.join("db"), bytes));
        }
    }

    #[hypo::durable]
    #[settings(database = None, seed = 1, max_steps = 3)]
    impl Rewriter {
        #[init]
        fn open(folder: &Path) -> Self {
            Self(folder.to_owned())
        }

        #[rule]
        fn put(&self) -> Result<()> {
            save(&self.0, &text(0))
        }

        #[contents]
        fn contents(&self) -> Result<Option<u8>> {
            load(&self.0)
        }
    }
    assert_has(
        &report(rewriter),
        &["Power was lost while the store was being closed, after the truncation of \"db\""],
    );
}
