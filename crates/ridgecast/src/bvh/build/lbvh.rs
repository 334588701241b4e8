//! LBVH, the linear BVH (Lauterbach and others, 2009).
//!
//! The primitives are sorted along the Morton curve once. Each split is then a search for the highest bit
//! in which their codes differ.

use super::top_down::{self, Split};
use super::topology::Topology;
use crate::error::Error;
use crate::math::{greater, lesser};
use crate::memory::collected;

const BITS_PER_AXIS: usize = 10;
const CELLS: usize = 1 << BITS_PER_AXIS;
/// Below this many keys, comparing beats counting.
const LEAST_FOR_RADIX: usize = 512;

/// Each cell number with two zeros after every bit.
const SPREAD: [u32; CELLS] = {
    let mut table = [0; CELLS];
    let mut cell = 1;
    while cell < CELLS {
        table[cell] = table[cell >> 1] << 3 | cell as u32 & 1;
        cell += 1;
    }
    table
};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    code: u32,
    index: u32,
}

pub(crate) fn build(centres: &[[f32; 4]], max_leaf_size: usize) -> Result<Topology, Error> {
    let mut keys = collected((0..centres.len() as u32).map(|index| Key { code: 0, index }))?;
    let split = |keys: &mut [Key], must_halve: bool| {
        let count = keys.len();
        let left_count = match count <= max_leaf_size {
            true => 0,
            false if must_halve => count / 2,
            false => split_at_highest_bit(keys, centres),
        };
        Split { weight: count as f32, left_count }
    };
    top_down::build(&mut keys, split, |key| key.index)
}

fn split_at_highest_bit(keys: &mut [Key], centres: &[[f32; 4]]) -> usize {
    let differing = |keys: &[Key]| keys[0].code ^ keys[keys.len() - 1].code;
    // Keys that share a cell get a finer grid of their own. That also makes the first codes.
    if differing(keys) == 0 {
        encode(keys, centres);
        sort(keys);
    }
    match differing(keys).checked_ilog2() {
        Some(bit) => keys.partition_point(|key| key.code >> bit & 1 == 0),
        None => keys.len() / 2,
    }
}

fn encode(keys: &mut [Key], centres: &[[f32; 4]]) {
    let (mut low, mut high) = ([f32::INFINITY; 4], [f32::NEG_INFINITY; 4]);
    for key in keys.iter() {
        let centre = centres[key.index as usize];
        low = std::array::from_fn(|axis| lesser(centre[axis], low[axis]));
        high = std::array::from_fn(|axis| greater(centre[axis], high[axis]));
    }
    let side = (0..3).map(|axis| high[axis] - low[axis]).fold(1e-30, greater);
    let cells_per_unit = (CELLS - 1) as f32 / side;
    for key in keys {
        // Adding 2^23 leaves the nearest whole number in a float's lowest bits.
        const ROUNDER: f32 = (1 << 23) as f32;
        let centre = centres[key.index as usize];
        let cells: [f32; 4] =
            std::array::from_fn(|axis| (centre[axis] - low[axis]) * cells_per_unit + ROUNDER);
        let spread = |axis: usize| SPREAD[cells[axis].to_bits() as usize % CELLS];
        key.code = spread(0) << 2 | spread(1) << 1 | spread(2);
    }
}

fn sort(keys: &mut [Key]) {
    if keys.len() < LEAST_FOR_RADIX {
        return keys.sort_unstable();
    }
    let digit = |key: &Key, pass: usize| (key.code as usize >> (pass * BITS_PER_AXIS)) % CELLS;
    let mut places = [[0u32; CELLS]; 3];
    for key in keys.iter() {
        (0..3).for_each(|pass| places[pass][digit(key, pass)] += 1);
    }
    let mut spare = keys.to_vec();
    let (mut from, mut to) = (&mut spare[..], keys);
    for (pass, places) in places.iter_mut().enumerate() {
        places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
        for key in from.iter() {
            let place = &mut places[digit(key, pass)];
            to[*place as usize] = *key;
            *place += 1;
        }
        std::mem::swap(&mut from, &mut to);
    }
}
