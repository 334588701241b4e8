//! Binned SAH: a top-down build by the surface area heuristic (Wald, 2007).
//!
//! A random ray that enters a box of area A enters a box of area a within it with the chance a/A.
//! A split therefore costs `traversal + (a_left · n_left + a_right · n_right) / A` tests.

use super::median::halve;
use super::primitive_ref::PrimitiveRef;
use super::top_down::{self, Split};
use super::topology::{Costs, Topology};
use crate::error::Error;
use crate::parallel;
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{Simd, f32x4, f32x8, i32x4, prelude::*};

/// Up to this many references, pricing many bins would take longer than filling them.
const FEW_REFERENCES: usize = 96;
const FEW_BINS: usize = 8;
const MANY_BINS: usize = 32;
const REFERENCES_PER_TASK: usize = 1 << 15;

pub(crate) fn build(
    references: &mut [PrimitiveRef],
    costs: Costs,
    path: SimdPath,
) -> Result<Topology, Error> {
    let split =
        |references: &mut [PrimitiveRef], must_halve| split(references, must_halve, costs, path);
    top_down::build(references, split, PrimitiveRef::index)
}

#[inline]
pub(super) fn split(
    references: &mut [PrimitiveRef],
    must_halve: bool,
    costs: Costs,
    path: SimdPath,
) -> Split {
    match references.len() {
        1 => Split { weight: references[0].area(), left_count: 0 },
        ..=FEW_REFERENCES => split_binned::<FEW_BINS>(references, must_halve, costs, path),
        _ => split_binned::<MANY_BINS>(references, must_halve, costs, path),
    }
}

fn split_binned<const BINS: usize>(
    references: &mut [PrimitiveRef],
    must_halve: bool,
    costs: Costs,
    path: SimdPath,
) -> Split {
    let [bounds, positions] = in_tasks(
        references,
        |references| dispatch!(path, simd => measure(simd, references)),
        |a, b| [a[0].union(&b[0]), a[1].union(&b[1])],
    );
    let mapping = BinMapping::<BINS>::new(&positions);
    let cut = match must_halve {
        true => None,
        false => {
            let fill = |references: &[PrimitiveRef]| dispatch!(path, simd => Bins::fill(simd, references, &mapping));
            let bins = in_tasks(references, fill, Bins::merge);
            dispatch!(path, simd => bins.cheapest_cut(simd, costs))
        }
    };
    let weight = bounds.area();
    let saving = weight * (costs.of_leaf(references.len() as u32) - costs.traversal);
    let left_count = match cut {
        _ if references.len() <= costs.max_leaf_size
            && cut.is_none_or(|cut| cut.cost >= saving) =>
        {
            0
        }
        Some(cut) => dispatch!(path, simd => partition(simd, references, &mapping, cut)),
        None => halve(references),
    };
    Split { weight, left_count }
}

#[inline(always)]
fn in_tasks<R: Send>(
    references: &[PrimitiveRef],
    work: impl Fn(&[PrimitiveRef]) -> R + Sync,
    merge: impl Fn(R, R) -> R,
) -> R {
    if references.len() <= REFERENCES_PER_TASK {
        return work(references);
    }
    let results = parallel::map(references.chunks(REFERENCES_PER_TASK).collect(), work);
    results.into_iter().reduce(merge).expect("there are references")
}

/// The box around the references, and the box around their positions.
#[inline(always)]
fn measure<S: Simd>(simd: S, references: &[PrimitiveRef]) -> [PrimitiveRef; 2] {
    let mut bounds = f32x8::splat(simd, f32::INFINITY);
    let (mut low, mut high) =
        (f32x4::splat(simd, f32::INFINITY), f32x4::splat(simd, f32::NEG_INFINITY));
    for reference in references {
        bounds = bounds.min(reference.0);
        let position = position(simd, reference);
        (low, high) = (low.min(position), high.max(position));
    }
    [PrimitiveRef(bounds.to_array()), PrimitiveRef(low.combine(-high).to_array())]
}

#[inline(always)]
fn position<S: Simd>(simd: S, reference: &PrimitiveRef) -> f32x4<S> {
    f32x4::from_slice(simd, &reference.0[..4]) - f32x4::from_slice(simd, &reference.0[4..])
}

/// From positions to bins.
struct BinMapping<const BINS: usize> {
    start: [f32; 4],
    bins_per_unit: [f32; 4],
}

impl<const BINS: usize> BinMapping<BINS> {
    fn new(positions: &PrimitiveRef) -> Self {
        let bins_per_unit = std::array::from_fn(|axis| {
            let scale = BINS as f32 * 0.9999 / -(positions.0[axis] + positions.0[axis + 4]);
            if scale.is_finite() && axis < 3 { scale } else { 0.0 }
        });
        Self { start: std::array::from_fn(|axis| positions.0[axis]), bins_per_unit }
    }
}

struct Bins<const BINS: usize> {
    bounds: [[PrimitiveRef; BINS]; 3],
    counts: [[i32; BINS]; 3],
}

#[derive(Clone, Copy)]
struct BinSplit {
    /// The children's areas times their tests.
    cost: f32,
    axis: usize,
    first_right_bin: usize,
}

impl<const BINS: usize> Bins<BINS> {
    #[inline(always)]
    fn fill<S: Simd>(simd: S, references: &[PrimitiveRef], mapping: &BinMapping<BINS>) -> Self {
        let mut bins = Self { bounds: [[PrimitiveRef::EMPTY; BINS]; 3], counts: [[0; BINS]; 3] };
        let (start, bins_per_unit) = (
            f32x4::load_array(simd, mapping.start),
            f32x4::load_array(simd, mapping.bins_per_unit),
        );
        for reference in references {
            let places: i32x4<S> = ((position(simd, reference) - start) * bins_per_unit).to_int();
            let lanes = f32x8::load_array_ref(simd, &reference.0);
            for axis in 0..3 {
                let bin = places[axis] as usize % BINS;
                bins.bounds[axis][bin].0 = lanes.min(bins.bounds[axis][bin].0).to_array();
                bins.counts[axis][bin] += 1;
            }
        }
        bins
    }

    fn merge(mut self, other: Self) -> Self {
        for (axis, bin) in (0..3).flat_map(|axis| (0..BINS).map(move |bin| (axis, bin))) {
            self.bounds[axis][bin] = self.bounds[axis][bin].union(&other.bounds[axis][bin]);
            self.counts[axis][bin] += other.counts[axis][bin];
        }
        self
    }

    /// `None` if all positions are the same.
    #[inline(always)]
    fn cheapest_cut<S: Simd>(&self, simd: S, costs: Costs) -> Option<BinSplit> {
        let mut totals = [f32x4::splat(simd, 0.0); BINS];
        let mut side = Side::empty(simd);
        for bin in (1..BINS).rev() {
            totals[bin] = side.include(self, bin, costs);
        }
        let mut side = Side::empty(simd);
        let (mut least, mut best_bins) = (f32x4::splat(simd, f32::INFINITY), i32x4::splat(simd, 0));
        for (bin, &right) in totals.iter().enumerate().skip(1) {
            // An empty side costs ∞ × 0, and that NaN is never cheaper.
            let total = side.include(self, bin - 1, costs) + right;
            let is_cheaper = total.simd_lt(least);
            least = is_cheaper.select(total, least);
            best_bins = is_cheaper.select(i32x4::splat(simd, bin as i32), best_bins);
        }
        let (least, best_bins) = (least.to_array(), best_bins.to_array());
        let axis = (1..3).fold(0, |best, axis| if least[axis] < least[best] { axis } else { best });
        let cut = BinSplit { cost: least[axis], axis, first_right_bin: best_bins[axis] as usize };
        cut.cost.is_finite().then_some(cut)
    }
}

/// The bins on one side of a cut, for all three axes at once.
struct Side<S: Simd> {
    bounds: [f32x8<S>; 3],
    counts: i32x4<S>,
}

impl<S: Simd> Side<S> {
    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self { bounds: [f32x8::splat(simd, f32::INFINITY); 3], counts: i32x4::splat(simd, 0) }
    }

    /// Takes in one more bin, and gives area times tests with one axis per lane.
    #[inline(always)]
    fn include<const BINS: usize>(
        &mut self,
        bins: &Bins<BINS>,
        bin: usize,
        costs: Costs,
    ) -> f32x4<S> {
        let mut sizes = [f32x4::splat(self.counts.simd, 0.0); 3];
        for (axis, size) in sizes.iter_mut().enumerate() {
            self.bounds[axis] = self.bounds[axis].min(bins.bounds[axis][bin].0);
            let (low, negated_high) = self.bounds[axis].split();
            *size = low + negated_high;
        }
        let [x, y, z] = &bins.counts;
        self.counts += i32x4::load_array(self.counts.simd, [x[bin], y[bin], z[bin], 0]);
        let (outer, middle) = (sizes[0].interleave(sizes[2]), sizes[1].interleave(sizes[1]));
        let ((x, y), z) = (outer.0.interleave(middle.0), outer.1.zip_low(middle.1));
        let tests = (self.counts + ((1 << costs.block_bits) - 1)) >> costs.block_bits;
        (x * (y + z) + y * z) * tests.to_float::<f32x4<S>>()
    }
}

/// Lomuto's scheme, which needs no branch.
#[inline(always)]
fn partition<S: Simd, const BINS: usize>(
    simd: S,
    references: &mut [PrimitiveRef],
    mapping: &BinMapping<BINS>,
    cut: BinSplit,
) -> usize {
    let axis = cut.axis % 4;
    let (start, bins_per_unit) = (mapping.start[axis], mapping.bins_per_unit[axis]);
    let mut left_count = 0;
    for index in 0..references.len() {
        let goes_left =
            (references[index].position(axis) - start) * bins_per_unit < cut.first_right_bin as f32;
        let reference = f32x8::load_array_ref(simd, &references[index].0);
        references[index] = references[left_count];
        references[left_count].0 = reference.to_array();
        left_count += usize::from(goes_left);
    }
    left_count
}
