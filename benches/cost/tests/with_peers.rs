//! The same workloads with each peer's own runner, for `EXAMPLES` examples.
#![cfg(feature = "peers")]

use std::hint::black_box;

use cost::{Record, parameter};

fn keep<T>(value: T) {
    black_box(value);
}

mod proptest {
    use ::proptest::collection::vec;
    use ::proptest::prelude::*;
    use ::proptest::test_runner::TestRunner;

    use super::{Record, keep, parameter};

    fn run(strategy: impl Strategy) {
        let cases = parameter("EXAMPLES") as u32;
        let config = ProptestConfig { cases, failure_persistence: None, ..Default::default() };
        let test = |value| {
            keep(value);
            Ok(())
        };
        TestRunner::new(config).run(&strategy, test).unwrap();
    }

    #[test]
    fn two_integers() {
        run(any::<(i64, i64)>());
    }

    #[test]
    fn fifty_integers() {
        run(vec(any::<i32>(), 50));
    }

    #[test]
    fn thirty_two_chars() {
        run(vec(any::<char>(), 32).prop_map(String::from_iter));
    }

    #[test]
    fn record() {
        let fields = (any::<(u64, bool, i32, Option<i32>)>(), vec(any::<u8>(), 0..=8));
        run(fields.prop_map(|((id, flag, count, extra), bytes)| Record {
            id,
            flag,
            count,
            extra,
            bytes,
        }));
    }
}

mod quickcheck {
    use ::quickcheck::{Arbitrary, Gen, QuickCheck, Testable};

    use super::{Record, keep, parameter};

    fn run(test: impl Testable) {
        let examples = parameter("EXAMPLES") as u64;
        QuickCheck::new().tests(examples).max_tests(examples).quickcheck(test);
    }

    /// quickcheck sets a size only through a type.
    macro_rules! workload {
        ($name:ident: $type:ty = |$source:ident| $value:expr) => {
            #[test]
            fn $name() {
                #[derive(Clone, Debug)]
                struct Input($type);
                impl Arbitrary for Input {
                    fn arbitrary($source: &mut Gen) -> Self {
                        Self($value)
                    }
                }
                run((|input: Input| keep(input.0)) as fn(Input));
            }
        };
    }

    #[test]
    fn two_integers() {
        run((|a, b| keep((a, b))) as fn(i64, i64));
    }

    workload!(fifty_integers: Vec<i32> = |g| (0..50).map(|_| i32::arbitrary(g)).collect());
    workload!(thirty_two_chars: String = |g| (0..32).map(|_| char::arbitrary(g)).collect());
    workload!(record: Record = |g| Record {
        id: u64::arbitrary(g),
        flag: bool::arbitrary(g),
        count: i32::arbitrary(g),
        extra: Option::arbitrary(g),
        bytes: (0..u8::arbitrary(g) % 9).map(|_| u8::arbitrary(g)).collect(),
    });
}

mod hegel {
    use ::hegel::generators::{booleans, integers, optional, text, vecs};
    use ::hegel::{Hegel, Settings, TestCase};

    use super::{Record, keep, parameter};

    fn run(test: impl FnMut(TestCase)) {
        let settings = Settings::new().test_cases(parameter("EXAMPLES") as u64).database(None);
        Hegel::new(test).settings(settings).run();
    }

    #[test]
    fn two_integers() {
        run(|case| keep((case.draw(integers::<i64>()), case.draw(integers::<i64>()))));
    }

    #[test]
    fn fifty_integers() {
        run(|case| keep(case.draw(vecs(integers::<i32>()).min_size(50).max_size(50))));
    }

    #[test]
    fn thirty_two_chars() {
        run(|case| keep(case.draw(text().min_size(32).max_size(32))));
    }

    #[test]
    fn record() {
        run(|case| {
            keep(Record {
                id: case.draw(integers::<u64>()),
                flag: case.draw(booleans()),
                count: case.draw(integers::<i32>()),
                extra: case.draw(optional(integers::<i32>())),
                bytes: case.draw(vecs(integers::<u8>()).max_size(8)),
            });
        });
    }
}

mod chaos_theory {
    use ::chaos_theory::{Env, Source, make};

    use super::{Record, keep, parameter};

    fn run(test: impl Fn(&mut Source)) {
        Env::builder().with_check_iters(parameter("EXAMPLES")).build().check(test);
    }

    #[test]
    fn two_integers() {
        run(|source| keep((source.any::<i64>("a"), source.any::<i64>("b"))));
    }

    #[test]
    fn fifty_integers() {
        run(|source| keep(source.any_of("xs", make::vec_n(make::arbitrary::<i32>(), 50..=50))));
    }

    #[test]
    fn thirty_two_chars() {
        run(|source| keep(source.any_of("text", make::string_n(make::arbitrary(), 32..=32))));
    }

    #[test]
    fn record() {
        run(|source| {
            keep(Record {
                id: source.any("id"),
                flag: source.any("flag"),
                count: source.any("count"),
                extra: source.any("extra"),
                bytes: source.any_of("bytes", make::vec_n(make::arbitrary(), 0..=8)),
            });
        });
    }
}
