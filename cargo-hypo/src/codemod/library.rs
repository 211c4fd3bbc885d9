//! The names of proptest and quickcheck.

/// A third of hypo's examples have uniform values, as all of the old libraries' cases do. So with
/// this many examples for each case, a converted test is no weaker at bugs that need such values.
pub const EXAMPLES_PER_CASE: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Library {
    Proptest,
    Quickcheck,
}

impl Library {
    pub const ALL: [Self; 2] = [Self::Proptest, Self::Quickcheck];

    /// How many cases the library runs by default.
    pub fn cases(self) -> u64 {
        if self == Self::Proptest { 256 } else { 100 }
    }

    /// How many of hypo's examples take their place.
    pub fn examples(self) -> u64 {
        EXAMPLES_PER_CASE * self.cases()
    }

    pub fn of_crate(name: &str) -> Option<Self> {
        match name.replace('-', "_").as_str() {
            "proptest" | "proptest_derive" | "proptest_attr_macro" | "test_strategy" => {
                Some(Self::Proptest)
            }
            "quickcheck" | "quickcheck_macros" => Some(Self::Quickcheck),
            _ => None,
        }
    }

    pub fn of_macro(name: &str) -> Option<Self> {
        match name {
            "proptest" | "prop_compose" | "prop_oneof" | "prop_assume" | "prop_assert"
            | "prop_assert_eq" | "prop_assert_ne" | "property_test" => Some(Self::Proptest),
            "quickcheck" => Some(Self::Quickcheck),
            _ => None,
        }
    }
}

/// What the versions that a package depends on mean for its conversion.
#[derive(Clone, Copy)]
pub struct Versions {
    proptest_bridge: Option<&'static str>,
    quickcheck_bridge: Option<&'static str>,
    /// Before 1.0, quickcheck gave numbers no larger than its size.
    pub small_numbers: bool,
}

impl Versions {
    /// Takes the major and minor version of each library. An unknown version counts as the newest.
    pub fn new(proptest: Option<(u64, u64)>, quickcheck: Option<(u64, u64)>) -> Self {
        Self {
            proptest_bridge: proptest.is_none_or(|(major, _)| major == 1).then_some("proptest"),
            quickcheck_bridge: match quickcheck {
                None | Some((1, _)) => Some("quickcheck"),
                Some((0, 9)) => Some("quickcheck09"),
                Some(_) => None,
            },
            small_numbers: matches!(quickcheck, Some((0, _))),
        }
    }

    pub fn without_bridges(self) -> Self {
        Self { proptest_bridge: None, quickcheck_bridge: None, ..self }
    }

    /// The feature of hypo-test that has the library's bridge, which is `st::from_FEATURE`.
    pub fn bridge(self, library: Library) -> Option<&'static str> {
        match library {
            Library::Proptest => self.proptest_bridge,
            Library::Quickcheck => self.quickcheck_bridge,
        }
    }
}

impl Default for Versions {
    fn default() -> Self {
        Self::new(None, None)
    }
}

/// Whether a foreign path is a macro with the name of a crate, as `test_strategy::proptest` is.
pub fn is_macro(path: &[String]) -> bool {
    matches!(path, [first, .., last] if Library::of_crate(first).is_some() && Library::of_crate(last).is_some())
}

/// The library of a foreign path, and one spelling of it for all the ways to reach it:
/// `proptest::prelude::prop::collection::vec` is `collection::vec`.
pub fn identify(path: &[String]) -> Option<(Library, String)> {
    let (first, rest) = path.split_first()?;
    let library = Library::of_crate(first)?;
    let is_grouping = |name: &&str| {
        matches!(*name, "prelude" | "prop" | "strategy" | "arbitrary" | "test_runner")
    };
    let names: Vec<_> = (rest.iter().map(String::as_str).skip_while(is_grouping))
        .map(|name| if name == "ProptestConfig" { "Config" } else { name })
        .collect();
    Some((library, names.join("::")))
}

/// proptest has a module named after each primitive type. Where that module is imported, `u64` and
/// `u64::MAX` still mean the type. This gives the type's own path for such a path.
pub fn as_primitive(path: &[String]) -> Option<Vec<String>> {
    let (_, name) = identify(path).filter(|(library, _)| *library == Library::Proptest)?;
    let is_other = matches!(name.split("::").next(), Some("bool" | "char"));
    let own = name.strip_prefix("num::").or(is_other.then_some(&name))?;
    let segments: Vec<_> = own.split("::").map(str::to_owned).collect();
    let is_type =
        is_other || segments[0].ends_with("size") || segments[0].ends_with(char::is_numeric);
    (is_type && segments.get(1).is_none_or(|name| !is_in_primitive_module(name)))
        .then_some(segments)
}

pub fn is_in_primitive_module(name: &str) -> bool {
    let names = "ANY Any BinarySearch POSITIVE NEGATIVE NORMAL SUBNORMAL ZERO INFINITE QUIET_NAN \
        SIGNALING_NAN weighted Weighted BoolValueTree any range ranges select_char CharStrategy \
        CharValueTree DEFAULT_SPECIAL_CHARS DEFAULT_PREFERRED_RANGES";
    names.split_whitespace().any(|known| known == name)
}

/// Whether `use MODULE::*` brings in `name`.
pub fn glob_holds(module: &[String], name: &str) -> bool {
    const MODULES: &str = "arbitrary array bits collection num option result sample strategy string test_runner tuple";
    let Some(library) = module.first().and_then(|first| Library::of_crate(first)) else {
        return false;
    };
    let names = match (library, module[module.len() - 1].as_str()) {
        (Library::Quickcheck, _) => {
            "Arbitrary Gen QuickCheck TestResult Testable quickcheck empty_shrinker single_shrinker \
             NoShrink StdGen StdThreadGen"
        }
        (_, "proptest") if name == "prelude" => return true,
        (_, "proptest" | "prop") => MODULES,
        (_, "prelude") => {
            "any any_with Arbitrary BoxedStrategy Just SBoxedStrategy Strategy ProptestConfig \
             TestCaseError ProptestResultExt prop Rng RngExt RngCore"
        }
        (_, "proptest_derive" | "test_strategy") => "Arbitrary",
        (_, "arbitrary") => "any any_with arbitrary arbitrary_with Arbitrary StrategyFor ParamsFor",
        (_, "strategy") => {
            "Strategy BoxedStrategy SBoxedStrategy Just LazyJust Union TupleUnion ValueTree NewTree"
        }
        (_, "collection") => {
            "vec vec_deque linked_list binary_heap hash_set btree_set hash_map btree_map size_range \
             SizeRange VecStrategy"
        }
        (_, "test_runner") => {
            "Config TestRunner TestCaseError TestCaseResult TestError TestRng FileFailurePersistence"
        }
        (_, "sample") => "select subsequence Index Selector",
        (_, "option") => "of weighted",
        (_, "result") => "maybe_ok maybe_err maybe_ok_weighted maybe_err_weighted",
        (_, "string") => "string_regex bytes_regex",
        (_, "array") => return name.starts_with("uniform"),
        _ => "ANY POSITIVE NEGATIVE NORMAL SUBNORMAL ZERO INFINITE QUIET_NAN",
    };
    names.split_whitespace().any(|known| known == name)
}
