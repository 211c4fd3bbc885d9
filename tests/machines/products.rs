//! `#[produces(each ..)]`, `#[produces(a, b)]`, and conditions on members.
#![allow(unnameable_test_items, reason = "the tests call properties that must fail")]
#![allow(clippy::type_complexity)]

use std::cell::Cell;

use hypo::prelude::*;

use crate::support::{between, report};

thread_local!(static SEED: Cell<u64> = const { Cell::new(0) });

/// Checks that `test` reports these statements on several seeds, and that they fail when pasted.
macro_rules! assert_program {
    ($test:ident, $($statements:tt)*) => {
        let tight = |code: &str| code.replace(char::is_whitespace, "");
        for seed in 0..6 {
            SEED.set(seed);
            let report = report($test);
            let program = between(&report, "\n", "\npanicked");
            assert_eq!(tight(program), tight(stringify!($($statements)*)), "{report}");
        }
        #[allow(unused_mut, unused_variables, clippy::default_constructed_unit_structs)]
        let pasted = || { $($statements)* };
        assert!(std::panic::catch_unwind(pasted).is_err());
    };
}

#[test]
fn each_item_joins_the_bundle() {
    #[derive(Default)]
    struct Folder;

    #[state_machine]
    #[settings(database = None, seed = SEED.get())]
    impl Folder {
        #[rule(count = 0..5)]
        #[produces(each files)]
        fn list(&self, count: u8) -> Result<impl Iterator<Item = u8> + use<>, String> {
            Ok(0..count)
        }

        #[rule]
        fn read(&self, #[uses(files)] file: &u8) {
            assert!(*file < 1);
        }
    }
    assert_program! { folder,
        let mut state = Folder::default();
        let [mut files_0, mut files_1] = Vec::from_iter(state.list(2).unwrap()).try_into().ok().unwrap();
        state.read(&files_1);
    }
}

#[test]
fn the_parts_of_a_tuple_join_one_bundle_each() {
    #[derive(Default)]
    struct Pipes;

    #[state_machine]
    #[settings(database = None, seed = SEED.get())]
    impl Pipes {
        #[rule]
        #[produces(readers, writers, writers, each spares, each)]
        fn open(&self) -> Option<(char, Option<u8>, Option<u8>, [bool; 1], Vec<u8>)> {
            Some(('r', None, Some(7), [true], vec![1, 2]))
        }

        #[rule]
        fn copy(
            &self,
            #[uses(readers)] _reader: &char,
            #[consumes(writers)] _writer: u8,
            #[uses(spares)] _spare: &bool,
            #[uses(each)] whole: &[u8],
        ) {
            assert!(whole.is_empty());
        }
    }
    assert_program! { pipes,
        let mut state = Pipes::default();
        let (mut readers_0, _, part_2, part_3, mut each_0) = state.open().unwrap();
        let mut writers_0 = part_2.unwrap();
        let [mut spares_0] = Vec::from_iter(part_3).try_into().ok().unwrap();
        state.copy(&readers_0, writers_0, &spares_0, &each_0);
    }
}

struct File {
    is_open: bool,
}

#[derive(Default)]
struct Conditions {
    longest: usize,
}

/// A rule that never ran would be a warning, so `cover` checks that each does.
#[state_machine]
impl Conditions {
    #[rule]
    fn write(&self, #[uses(files, if file.is_open)] file: &mut File) {
        assert!(file.is_open);
        hypo::cover(10.0, true, "wrote");
    }

    #[rule]
    fn close(&self, #[uses(files, if file.is_open,)] file: &mut File) {
        file.is_open = false;
    }

    /// The first parameter must leave the only closed file to the second.
    #[rule]
    fn replace(&self, #[uses(files)] _any: &File, #[consumes(files, if !old.is_open)] old: File) {
        assert!(!old.is_open);
        hypo::cover(10.0, true, "replaced");
    }

    #[rule]
    #[produces(files, names)]
    fn open(&self, name: String) -> (File, String) {
        (File { is_open: true }, name)
    }

    #[rule]
    fn grow(&mut self, #[uses(names, if name.len() > self.longest)] name: &str) {
        assert!(name.len() > std::mem::replace(&mut self.longest, name.len()));
    }

    #[rule]
    fn touch(&self, #[uses(files, if *is_open)] File { is_open }: &File) {}
}

#[test]
fn a_program_with_conditions_shrinks() {
    #[derive(Default)]
    struct Locks;

    #[state_machine]
    #[settings(database = None, seed = SEED.get())]
    impl Locks {
        #[rule]
        #[produces(locks)]
        fn make(&self) -> bool {
            false
        }

        #[rule]
        fn lock(&self, #[uses(locks, if !*held)] held: &mut bool) {
            *held = true;
        }

        #[rule]
        fn destroy(&self, #[consumes(locks, if *held)] held: bool) {
            assert!(!held);
        }
    }
    assert_program! { locks,
        let mut state = Locks::default();
        let mut locks_0 = state.make();
        state.lock(&mut locks_0);
        state.destroy(locks_0);
    }
}

#[test]
fn a_constructor_may_return_an_alias_of_result() {
    type Fallible<T> = Result<T, String>;
    struct Aliased;

    #[state_machine]
    #[settings(database = None, seed = SEED.get())]
    impl Aliased {
        #[init]
        fn new() -> Fallible<Self> {
            Ok(Self)
        }

        #[rule]
        fn fail(&self) {
            panic!();
        }
    }
    assert_program! { aliased,
        let mut state = Aliased::new().unwrap();
        state.fail();
    }
}
