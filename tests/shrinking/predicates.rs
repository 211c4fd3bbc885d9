//! The Shrinking Challenge's types and predicates, which do not depend on any library.

use std::collections::HashSet;

pub const MAX: i32 = i32::MAX;

pub fn wrapping_sum(list: &[i16]) -> i16 {
    list.iter().fold(0, |sum, &x| sum.wrapping_add(x))
}

pub fn bound5(lists: &[Vec<i16>; 5]) -> bool {
    wrapping_sum(&lists.concat()) >= 1280
}

pub fn is_least_bound5(lists: &[Vec<i16>; 5]) -> bool {
    let mut lists = lists.clone();
    lists.sort();
    lists == [vec![], vec![], vec![], vec![-32768], vec![-1]]
}

pub fn distinct(list: &[i64]) -> usize {
    list.iter().collect::<HashSet<_>>().len()
}

pub fn is_not_its_reverse(list: &[i64]) -> bool {
    !list.iter().eq(list.iter().rev())
}

pub fn is_coupled(list: &[usize]) -> bool {
    list.iter().all(|&j| j < list.len())
        && list.iter().enumerate().any(|(i, &j)| j != i && list[j] == i)
}

pub fn occurs_twice(list: &[i64], index: usize) -> bool {
    list.get(index).is_some_and(|x| list.iter().filter(|&y| y == x).count() > 1)
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Lit(i64),
    Add(Box<Expr>, Box<Expr>),
    Div(Box<Expr>, Box<Expr>),
}

impl Expr {
    pub const MINIMUM: &str = "Div(Lit(0), Add(Lit(0), Lit(0)))";

    pub fn add(a: Self, b: Self) -> Self {
        Self::Add(a.into(), b.into())
    }

    pub fn div(a: Self, b: Self) -> Self {
        Self::Div(a.into(), b.into())
    }

    pub fn has_no_literal_zero_divisor(&self) -> bool {
        match self {
            Self::Lit(_) => true,
            Self::Div(_, b) if **b == Self::Lit(0) => false,
            Self::Add(a, b) | Self::Div(a, b) => {
                a.has_no_literal_zero_divisor() && b.has_no_literal_zero_divisor()
            }
        }
    }

    pub fn value(&self) -> Option<i64> {
        match self {
            Self::Lit(n) => Some(*n),
            Self::Add(a, b) => Some(a.value()?.wrapping_add(b.value()?)),
            Self::Div(a, b) => Some(a.value()?.wrapping_div(b.value().filter(|&b| b != 0)?)),
        }
    }

    pub fn divides_by_zero(&self) -> bool {
        self.has_no_literal_zero_divisor() && self.value().is_none()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Heap(pub Option<Box<(i32, Heap, Heap)>>);

impl Heap {
    pub fn node(key: i32, left: Self, right: Self) -> Self {
        Self(Some(Box::new((key, left, right))))
    }

    fn merge(self, other: Self) -> Self {
        match (self.0, other.0) {
            (Some(a), Some(b)) => {
                let (a, b) = if a.0 <= b.0 { (a, b) } else { (b, a) };
                Self::node(a.0, a.2.merge(Self(Some(b))), a.1)
            }
            (a, b) => Self(a.or(b)),
        }
    }

    fn walk(&self) -> Vec<i32> {
        let Some(node) = &self.0 else { return Vec::new() };
        [vec![node.0], node.2.walk(), node.1.walk()].concat()
    }

    pub fn sorts_wrongly(&self) -> bool {
        let Some(root) = self.0.clone() else { return false };
        ![vec![root.0], root.1.merge(root.2).walk()].concat().is_sorted()
    }

    pub fn is_least(&self) -> bool {
        let mut keys = self.walk();
        keys.sort_unstable();
        keys == [0, 0, 0, 1]
    }
}
