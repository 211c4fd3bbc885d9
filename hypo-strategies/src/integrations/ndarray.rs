//! N-dimensional arrays. `Array<A, D>` and `ArcArray<A, D>` are [`Arbitrary`] for every `D`.

use std::ops::RangeBounds;
use std::panic::Location;

use hypo_core::draw::{self, IntoSize, List, Site, Size};
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, IntoStrategy, Strategy, impl_or};
use ndarray::{ArcArray, Array, ArrayD, ArrayView, Axis, Dimension, IntoDimension, Slice};

use crate::arbitrary::{Arbitrary, arbitrary};
use crate::literal::{Literal, Owned, Verbatim, Writer, literal};
use crate::st;

/// The most elements in one array.
const MAX_ELEMENTS: usize = 1 << 24;

/// Past this many drawn elements, the rest are usually repeats.
const DISTINCT: usize = 4096;

/// The strategy of [`shapes`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Shapes {
    axes: Size,
    sides: (usize, usize),
}

/// Shapes for `ArrayD`: by default up to four axes, each of length 0 to 5.
pub fn shapes() -> Shapes {
    Shapes { axes: Size { min: 0, max: 4 }, sides: (0, 5) }
}

impl Shapes {
    /// The number of axes: a `usize`, or a range of them. An open end adds up to four.
    #[track_caller]
    pub fn axes(self, axes: impl IntoSize) -> Self {
        let Size { min, max } = axes.into_size(Location::caller());
        Self { axes: Size { min, max: if max == usize::MAX { min + 4 } else { max } }, ..self }
    }

    /// The lengths of an axis. An open end adds up to five.
    #[track_caller]
    pub fn sides(self, sides: impl RangeBounds<usize>) -> Self {
        let (min, max) = draw::integer_bounds(&sides, Location::caller());
        Self { sides: (min, if max == usize::MAX { min.saturating_add(5) } else { max }), ..self }
    }

    fn side(&self, data: &mut Data) -> usize {
        let (min, max) = (self.sides.0 as i128, self.sides.1 as i128);
        draw::integer_hinted(data, min, max, min, &[2, 3]) as usize
    }
}

impl Strategy for Shapes {
    type Value = Vec<usize>;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Vec<usize> {
        let mut list = List::begin(data, self.axes);
        std::iter::from_fn(|| list.more(data).then(|| self.side(data))).collect()
    }

    fn __invert(&self, value: &Vec<usize>, out: &mut Choices) -> Inverted {
        out.list(self.axes, value, |&side, out| out.integer(side, self.sides.0, self.sides.1))
    }
}

/// Pairs of shapes that broadcast together.
#[derive(Clone, Copy, Debug)]
struct BroadcastShapes(Shapes);

impl Strategy for BroadcastShapes {
    type Value = (Vec<usize>, Vec<usize>);

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Self::Value {
        draw::group(data, "broadcast shapes", |data| {
            let (mut left, mut right) = (Vec::new(), Vec::new());
            let mut list = List::begin(data, self.0.axes);
            while list.more(data) {
                let side = self.0.side(data);
                let (of_left, of_right) =
                    [(side, side), (side, 1), (1, side)][draw::index(data, 3)];
                left.push(of_left);
                right.push(of_right);
            }
            let missing = draw::index(data, left.len() - self.0.axes.min + 1);
            if draw::boolean(data) { &mut left } else { &mut right }.drain(..missing);
            (left, right)
        })
    }

    fn __invert(&self, (left, right): &Self::Value, out: &mut Choices) -> Inverted {
        let (len, sides) = (left.len().max(right.len()), self.0.sides);
        let side =
            |shape: &[usize], axis: usize| Some(shape[(axis + shape.len()).checked_sub(len)?]);
        out.list(self.0.axes, 0..len, |axis, out| {
            let wanted = [side(left, axis), side(right, axis)];
            let side = wanted
                .into_iter()
                .flatten()
                .find(|&side| side != 1)
                .unwrap_or(1.clamp(sides.0, sides.1));
            let fits =
                |pair: &[usize; 2]| (0..2).all(|at| wanted[at].is_none_or(|own| own == pair[at]));
            out.integer(side, sides.0, sides.1)?;
            out.position([[side, side], [side, 1], [1, side]].iter().position(fits))
        })?;
        out.integer(left.len().abs_diff(right.len()), 0, len - self.0.axes.min)?;
        out.boolean(left.len() < right.len())
    }
}

/// The strategy of [`arrays`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Arrays<E, S> {
    element: E,
    shape: S,
    any_layout: bool,
    site: Site,
}

/// Arrays of `element`. `shape` is [`shapes`], or a strategy of a length, a tuple or an array of
/// lengths, which fixes the dimension: `(0..4, 0..4)` gives an `Array2`.
///
/// Many are column-major, reversed or strided in memory. The standard layout is simplest.
///
/// ```
/// use hypo::prelude::*;
///
/// let matrices = st::ndarray::arrays(0..10, (1..5, 1..5));
/// let found = hypo::find(&Settings::default().seed(1), matrices, |matrix| matrix.sum() == 7);
/// assert_eq!(found, Some(ndarray::array![[7]]));
/// ```
#[track_caller]
pub fn arrays<E, S>(element: E, shape: S) -> Arrays<E, S>
where
    E: IntoStrategy<Value: Clone>,
    S: IntoStrategy<Value: IntoDimension>,
{
    Arrays { element, shape, any_layout: true, site: Location::caller() }
}

impl<E: IntoStrategy<Value: Clone>, S> Arrays<E, S> {
    /// Only arrays that are contiguous and row-major.
    pub fn standard_layout(self) -> Self {
        Self { any_layout: false, ..self }
    }

    fn of_shape<D: Dimension>(&self, data: &mut Data, shape: D) -> Array<E::Value, D> {
        let bulk = shape.slice().iter().fold(1, |bulk: usize, &n| bulk.saturating_mul(n.max(1)));
        if bulk > MAX_ELEMENTS {
            draw::invalid(
                self.site,
                format_args!(
                    "the shape {shape:?} is past the limit of {MAX_ELEMENTS} elements in an \
                     array; bound its lengths"
                ),
            );
        }
        // If too few elements are drawn, they are repeated to fill the shape. So the shape and the
        // elements can shrink independently.
        let len = shape.size();
        let least = len.min(if draw::weighted(data, 0.8) { DISTINCT } else { 1 });
        let mut list = List::begin(data, Size { min: least, max: len });
        let drawn: Vec<_> =
            std::iter::from_fn(|| list.more(data).then(|| self.element.draw_from(data))).collect();
        let elements = drawn.iter().cycle().take(len).cloned().collect();
        let array = Array::from_shape_vec(shape, elements).expect("the lengths agree");
        if self.any_layout && draw::boolean(data) { laid_out(data, array) } else { array }
    }

    /// The inverse of [`of_shape`](Self::of_shape). It gives the standard layout.
    fn invert_elements<D: Dimension>(
        &self,
        array: &Array<E::Value, D>,
        out: &mut Choices,
    ) -> Inverted {
        out.boolean(false)?;
        out.list(Size::ANY, array, |element, out| out.value(&self.element, element))?;
        if self.any_layout { out.boolean(false) } else { Ok(()) }
    }
}

/// An equal array whose axes are reordered, reversed or spread out in memory.
fn laid_out<A: Clone, D: Dimension>(data: &mut Data, array: Array<A, D>) -> Array<A, D> {
    let order = st::permutations(0..array.ndim()).generate(data);
    let steps = st::vecs(st::sampled_from([1_isize, -1, 2])).size(array.ndim()).generate(data);
    let Some(filler) = array.first() else { return array };

    let mut stored = array.raw_dim();
    let mut axes = array.raw_dim();
    let mut len = array.len();
    let mut slices = Vec::new();
    for (axis, (&place, &step)) in order.iter().zip(&steps).enumerate() {
        let step = if len * step.unsigned_abs() <= MAX_ELEMENTS { step } else { 1 };
        len *= step.unsigned_abs();
        stored[place] = array.len_of(Axis(axis)) * step.unsigned_abs();
        axes[axis] = place;
        slices.push(Slice::new(0, None, step));
    }
    let mut spread = Array::from_elem(stored, filler.clone()).permuted_axes(axes);
    for (axis, slice) in slices.into_iter().enumerate() {
        spread.slice_axis_inplace(Axis(axis), slice);
    }
    spread.assign(&array);
    spread
}

impl<E, S> Strategy for Arrays<E, S>
where
    E: IntoStrategy<Value: Clone>,
    S: IntoStrategy<Value: IntoDimension>,
{
    type Value = Array<E::Value, <S::Value as IntoDimension>::Dim>;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Self::Value {
        draw::group(data, "ndarray", |data| {
            let shape = self.shape.draw_from(data).into_dimension();
            self.of_shape(data, shape)
        })
    }

    fn __invert(&self, array: &Self::Value, out: &mut Choices) -> Inverted {
        // A shape cannot be turned back into the type that gave it. So this tries the choices of a list
        // of lengths, of a tuple of them, and of a constant.
        let shape = array.shape();
        let length = |&side: &usize, out: &mut Choices| out.index(side);
        out.first_of(3, |form, out| {
            let made = out.replayed(&self.shape, |out| match form {
                0 => out.list(Size::ANY, shape, length),
                1 => shape.iter().try_for_each(|side| length(side, out)),
                _ => Ok(()),
            })?;
            out.require(made.into_dimension().slice() == shape)
        })?;
        self.invert_elements(array, out)
    }
}

/// The strategy of [`broadcast_pairs`].
#[derive(Clone, Debug)]
#[must_use]
pub struct BroadcastPairs<E>(Arrays<E, BroadcastShapes>);

/// Two arrays of `element` whose shapes, from `shapes`, broadcast together: one may lack
/// leading axes, and an axis of either may have length 1.
///
/// ```
/// use hypo::prelude::*;
///
/// for (a, b) in st::ndarray::broadcast_pairs(0..100, st::ndarray::shapes()).samples(20) {
///     assert_eq!(&a + &b, &b + &a);
/// }
/// ```
#[track_caller]
pub fn broadcast_pairs<E: IntoStrategy<Value: Clone>>(
    element: E,
    shapes: Shapes,
) -> BroadcastPairs<E> {
    let (shape, site) = (BroadcastShapes(shapes), Location::caller());
    BroadcastPairs(Arrays { element, shape, any_layout: true, site })
}

impl<E: IntoStrategy<Value: Clone>> Strategy for BroadcastPairs<E> {
    type Value = (ArrayD<E::Value>, ArrayD<E::Value>);

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Self::Value {
        draw::group(data, "broadcast pair", |data| {
            let (left, right) = self.0.shape.generate(data);
            let mut array = |shape: Vec<usize>| {
                draw::group(data, "ndarray", |data| self.0.of_shape(data, shape.into_dimension()))
            };
            (array(left), array(right))
        })
    }

    fn __invert(&self, (left, right): &Self::Value, out: &mut Choices) -> Inverted {
        out.value(&self.0.shape, &(left.shape().to_vec(), right.shape().to_vec()))?;
        self.0.invert_elements(left, out)?;
        self.0.invert_elements(right, out)
    }
}

impl_or!([] Shapes);
impl_or!([E, S] Arrays<E, S>);
impl_or!([E] BroadcastPairs<E>);

/// The fewer the axes, the longer each may be.
fn dimensions<D: Dimension>() -> impl Strategy<Value = D> {
    let shapes = match D::NDIM {
        Some(1) => shapes().axes(1).sides(..=100),
        Some(2) => shapes().axes(2).sides(..=12),
        Some(axes @ 5..) => shapes().axes(axes).sides(..=3),
        Some(axes) => shapes().axes(axes),
        None => shapes(),
    };
    shapes.map(|sides| {
        let mut dimension = D::zeros(sides.len());
        dimension.slice_mut().copy_from_slice(&sides);
        dimension
    })
}

arbitrary! {
    [A: Arbitrary + Clone, D: Dimension] Array<A, D> => arrays(A::strategy(), dimensions::<D>());
    [A: Arbitrary + Clone, D: Dimension] ArcArray<A, D> =>
        Array::<A, D>::strategy().map_invertible(Array::into_shared, |array| Some(array.to_owned()));
}

literal! {
    [A: Literal, D: Dimension] Array<A, D> => |array, out| write_array("Array", array.view(), out);
    [A: Literal, D: Dimension] ArcArray<A, D> => |array, out| write_array("ArcArray", array.view(), out);
}

/// Declines any but the standard layout, since the layout may be what makes the test fail.
fn write_array<A: Literal, D: Dimension>(
    name: &str,
    array: ArrayView<'_, A, D>,
    out: &mut Writer,
) -> Option<()> {
    let is_standard = array.strides() == Array::from_elem(array.raw_dim(), ()).strides();
    let elements = array.to_slice().filter(|_| is_standard)?;
    let sides = array.shape().iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let shape = match D::NDIM {
        Some(axes) => format!("ndarray::Ix{axes}({sides})"),
        None => format!("ndarray::IxDyn(&[{sides}])"),
    };
    let arguments: [&dyn Literal; 2] = [&Verbatim(shape), &Owned(elements)];
    out.unwrapped_call(&format!("ndarray::{name}::from_shape_vec"), &arguments)
}
