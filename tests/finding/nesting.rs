//! Recursive values are mostly small, and now and then very deep.

use hypo::prelude::*;

use crate::{finds, values};

#[derive(Debug, Arbitrary)]
enum Tree {
    Leaf,
    Pair(Box<Tree>, Box<Tree>),
    Triple(Box<Tree>, Box<Tree>, Box<Tree>),
    Many(Vec<Tree>),
}

impl Tree {
    /// The number of nodes, and the depth.
    fn measure(&self) -> (usize, usize) {
        let children: Vec<&Tree> = match self {
            Self::Leaf => Vec::new(),
            Self::Pair(a, b) => vec![a, b],
            Self::Triple(a, b, c) => vec![a, b, c],
            Self::Many(all) => all.iter().collect(),
        };
        let measures = children.into_iter().map(Tree::measure);
        measures.fold((1, 0), |(nodes, depth), child| (nodes + child.0, depth.max(child.1 + 1)))
    }
}

#[test]
fn a_type_that_mostly_recurses_stays_small() {
    let trees = values(1000, st::any::<Tree>());
    let nodes: usize = trees.iter().map(|tree| tree.measure().0).sum();
    assert!((10_000..200_000).contains(&nodes), "{nodes}");
    assert!(trees.iter().all(|tree| tree.measure().1 < 128));
}

#[test]
fn a_derived_type_goes_deep() {
    assert!(finds(100, st::any::<Tree>(), |tree| tree.measure().1 > 50) >= 8);
}

#[test]
fn a_hand_written_recursion_goes_deep() {
    #[composite]
    fn chain(data: &mut Data) -> usize {
        if data.draw(0..3) == 2 { 1 + data.draw(chain()) } else { 0 }
    }
    assert!(finds(1000, (chain(), st::floats::<f64>()), |&(depth, _)| depth > 50) >= 8);
}

#[test]
fn max_depth_is_reached_and_kept() {
    let deepest = |depths: Vec<usize>| depths.into_iter().max().unwrap_or(0) + 1;
    let strategy = st::recursive(st::just(0), |inner| st::vecs(inner).map(deepest)).max_depth(3000);
    assert_eq!(values(200, strategy).into_iter().max(), Some(3000));
}
