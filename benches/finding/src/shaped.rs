//! Synthetic bugs behind ranges, recursion and choices, which each library spells in its own way.
//! They are run with hypo alone.

use hypo::prelude::*;

use crate::Problem;

#[derive(Clone, Debug, Arbitrary)]
enum Expr {
    Number(i32),
    Name(String),
    Negate(Box<Expr>),
    Add(Box<Expr>, Box<Expr>),
    Call(String, Vec<Expr>),
}

impl Expr {
    fn children(&self) -> Vec<&Expr> {
        match self {
            Self::Number(_) | Self::Name(_) => Vec::new(),
            Self::Negate(inner) => vec![inner],
            Self::Add(left, right) => vec![left, right],
            Self::Call(_, arguments) => arguments.iter().collect(),
        }
    }

    fn depth(&self) -> usize {
        self.children().into_iter().map(|child| child.depth() + 1).max().unwrap_or(0)
    }

    fn any(&self, test: fn(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }
}

#[derive(Clone, Debug, Arbitrary)]
enum Step {
    Insert(u32, String),
    Remove(u32),
    Get(u32),
    Flush,
    Clear,
}

/// The depths of trees with any number of children.
fn depths(max_depth: usize) -> impl Strategy<Value = usize> {
    let deepest = |depths: Vec<usize>| depths.into_iter().max().unwrap_or(0) + 1;
    st::recursive(st::just(0), |inner| st::vecs(inner).map(deepest)).max_depth(max_depth)
}

macro_rules! shaped {
    ($($name:ident: $strategy:expr => $fails:expr;)*) => {
        pub fn all() -> Vec<Problem> {
            vec![$(Problem {
                name: stringify!($name),
                searches: vec![Box::new(|run| crate::libraries::hypo(run, $strategy, $fails))],
            }),*]
        }
    };
}

shaped! {
    both_ends: (st::of(-500..=7000), st::of(1..1_000_000)) => |pair| pair == (-500, 999_999);
    needle_in_a_percentage: (st::of(0..=100), st::any::<u64>()) => |(a, _)| a == 57;
    equal_in_a_range: (st::of(1..i32::MAX), st::of(1..i32::MAX)) => |(a, b)| a >= 10 && a == b;
    end_of_february: (st::of(1..=9999), st::of(1..=12), st::of(1..=31)) => |(y, m, d)| y % 4 == 0 && (m, d) == (2, 29);
    poles: (st::of(-90.0..=90.0), st::of(-180.0..=180.0)) => |pair| pair == (90.0, -180.0);
    tiny_probability: st::of(0.0..1.0) => |p: f64| p > 0.0 && 1.0 - p == 1.0;
    middle_of_a_range: st::of(0.0..1000.0) => |x: f64| (610.0..640.0).contains(&x);
    greatest_size: st::vecs(0..10).size(..=1000) => |xs| xs.len() == 1000;
    all_sixes: st::vecs(1..=6) => |dice| dice.len() > 9 && dice.iter().all(|&die| die == 6);
    palindrome: st::text().alphabet("abc") => |s| s.len() > 6 && s.contains("ab") && s.chars().rev().eq(s.chars());
    maps_share_a_key: st::any::<[std::collections::BTreeMap<u64, u8>; 2]>() => |[a, b]| {
        a.iter().any(|(key, value)| *key > 1000 && b.get(key).is_some_and(|other| other != value))
    };
    double_negation: st::any::<Expr>() => |e| e.any(|e| match e {
        Expr::Negate(inner) => matches!(**inner, Expr::Number(..0)),
        _ => false,
    });
    same_name_twice: st::any::<Expr>() => |e| e.any(|e| match e.children()[..] {
        [Expr::Name(a), Expr::Name(b)] => a == b && !a.is_empty(),
        _ => false,
    });
    call_inside_sum_inside_call: st::any::<Expr>() => |e| e.any(|e| match e {
        Expr::Call(name, arguments) if !name.is_empty() => arguments.iter().any(|argument| {
            matches!(argument, Expr::Add(_, right) if matches!(**right, Expr::Call(..)))
        }),
        _ => false,
    });
    deep_derived_type: st::any::<Expr>() => |e| e.depth() > 64;
    deep_tree: depths(100) => |depth| depth > 64;
    thousands_of_levels: depths(5000) => |depth| depth > 4000;
    removed_key_returns: st::any::<Vec<Step>>() => |steps| steps.windows(3).any(|steps| {
        matches!(steps, [Step::Insert(a, text), Step::Remove(b), Step::Get(c)] if a == b && b == c && !text.is_empty())
    });
    many_inserts_then_flush: st::any::<Vec<Step>>() => |steps| {
        steps.split(|step| matches!(step, Step::Clear | Step::Remove(_))).any(|steps| {
            steps.iter().skip(40).any(|step| matches!(step, Step::Flush))
                && steps.iter().filter(|step| matches!(step, Step::Insert(..))).count() > 20
        })
    };
}
