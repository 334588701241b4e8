//! Top-down: halves the primitives along the axis on which their centres spread most.

use super::record::Record;
use super::top_down::{self, Split};
use super::topology::Topology;
use crate::error::Error;
use crate::math::{greater, lesser};

pub(super) fn build(records: &mut [Record], max_leaf_size: usize) -> Result<Topology, Error> {
    let split = |records: &mut [Record], _| Split {
        weight: 0.0,
        left_count: if records.len() <= max_leaf_size { 0 } else { halve(records) },
    };
    top_down::build(records, split, Record::index)
}

/// Moves the lower half to the front, and says how long it is.
pub(super) fn halve(records: &mut [Record]) -> usize {
    let (mut low, mut high) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
    for record in records.iter() {
        for axis in 0..3 {
            low[axis] = lesser(record.position(axis), low[axis]);
            high[axis] = greater(record.position(axis), high[axis]);
        }
    }
    let spread = |axis: usize| high[axis] - low[axis];
    let axis = (1..3).fold(0, |best, axis| if spread(axis) > spread(best) { axis } else { best });
    let middle = records.len() / 2;
    records.select_nth_unstable_by(middle, |a, b| a.position(axis).total_cmp(&b.position(axis)));
    middle
}
