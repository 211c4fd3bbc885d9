use hypo::prelude::*;
use hypo::st::ndarray::{arrays, broadcast_pairs, shapes};
use ndarray::{ArcArray2, Array0, Array1, Array2, Array6, ArrayD, array};

use crate::GOLDEN;
use crate::support::*;

#[test]
fn shapes_are_as_asked() {
    always(arrays(0..9, (2..=2, 1..4)), |a| a.nrows() == 2 && (1..4).contains(&a.ncols()));
    always(arrays(0..9, 3..5), |a: &Array1<i32>| (3..5).contains(&a.len()));
    always(shapes().axes(2..).sides(7..9), |s| {
        s.len() >= 2 && s.iter().all(|n| (7..9).contains(n))
    });
    sometimes(arrays(0..9, shapes()), |a| a.ndim() == 0);
    sometimes(st::any::<Array2<u8>>(), |a| a.nrows() > 1 && a.ncols() == 0);
    always(st::any::<(Array0<u8>, Array6<u8>, ArcArray2<u8>)>(), |(scalar, ..)| scalar.len() == 1);
    refused(|| shapes().sides(3..3), "is empty");
    refused(|| arrays(0..9, st::just((usize::MAX, 0))), "limit of");
}

#[test]
fn layouts_vary_unless_told_not_to() {
    let matrices = || arrays(0..100, (2..5, 2..5));
    sometimes(matrices(), |a| a.t().is_standard_layout());
    sometimes(matrices(), |a| a.strides()[1] < 0);
    sometimes(matrices(), |a| a.as_slice_memory_order().is_none());
    always(matrices().standard_layout(), |a| a.as_slice().is_some());
}

#[test]
fn arrays_shrink_in_shape_and_layout() {
    let matrices = st::any::<Array2<i32>>;
    assert_eq!(simplest(matrices()).dim(), (0, 0));
    let large = minimal(matrices(), |a| a.iter().any(|&x| x > 100));
    assert!(large.is_standard_layout());
    assert_eq!(large, array![[101]]);
    assert_eq!(minimal(st::any::<ArrayD<u8>>(), |a| a.ndim() > 2).shape(), [0, 0, 0]);
}

#[test]
fn pairs_broadcast() {
    let pairs = || broadcast_pairs(0..100, shapes());
    always(pairs(), |(a, b)| (a + b).ndim() == a.ndim().max(b.ndim()));
    sometimes(pairs(), |(a, b)| (a + b).len() > a.len().max(b.len()));
    sometimes(pairs(), |(a, b)| a.ndim() < b.ndim());
    always(broadcast_pairs(0..9, shapes().axes(2)), |(a, b)| (a.ndim(), b.ndim()) == (2, 2));
}

#[test]
fn golden() {
    let shown = |a: ArrayD<u8>| (a.shape().to_vec(), a.strides().to_vec(), Vec::from_iter(a));
    let small = shapes().axes(2..4).sides(2..4);
    GOLDEN.check("ndarray", arrays(0..100, small).map(shown));
    GOLDEN.check("Array2", st::any::<Array2<u8>>().map(|a| shown(a.into_dyn())));
    GOLDEN.check("broadcast_pairs", broadcast_pairs(0..9, small).map(|(a, b)| [a, b].map(shown)));
}
