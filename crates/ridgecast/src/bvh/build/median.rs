//! Object median split: a top-down build that halves the primitives along the axis on which their centres
//! spread most.

use super::primitive_ref::PrimitiveRef;
use super::top_down::{self, Split};
use super::topology::Topology;
use crate::error::Error;
use crate::math::{greater, lesser};

pub(super) fn build(
    references: &mut [PrimitiveRef],
    max_leaf_size: usize,
) -> Result<Topology, Error> {
    let split = |references: &mut [PrimitiveRef], _| Split {
        weight: 0.0,
        left_count: if references.len() <= max_leaf_size { 0 } else { halve(references) },
    };
    top_down::build(references, split, PrimitiveRef::index)
}

/// Moves the lower half to the front, and says how long it is.
pub(super) fn halve(references: &mut [PrimitiveRef]) -> usize {
    let (mut low, mut high) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
    for reference in references.iter() {
        for axis in 0..3 {
            low[axis] = lesser(reference.position(axis), low[axis]);
            high[axis] = greater(reference.position(axis), high[axis]);
        }
    }
    let spread = |axis: usize| high[axis] - low[axis];
    let axis = (1..3).fold(0, |best, axis| if spread(axis) > spread(best) { axis } else { best });
    let middle = references.len() / 2;
    references.select_nth_unstable_by(middle, |a, b| a.position(axis).total_cmp(&b.position(axis)));
    middle
}
