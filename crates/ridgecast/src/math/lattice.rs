//! Where lattice points stand in the world.

use crate::error::Error;
use crate::limits::{MAX_CELL_SIZE, MAX_COORDINATE, MIN_CELL_SIZE};

/// Places the lattice point (i, j) at `origin + (i, j) * cell_size`, evaluated in f64.
///
/// Fields on equal lattices compute their shared vertices alike, so no ray passes between them.
/// A plain `f64` converts into square cells of that size with the origin at zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    origin: [f64; 2],
    cell_size: [f64; 2],
}

impl Lattice {
    /// A lattice whose point (0, 0) stands at `origin`, with cells of `cell_size` metres
    /// (east, north).
    pub const fn new(origin: [f64; 2], cell_size: [f64; 2]) -> Self {
        Self { origin, cell_size }
    }

    /// The position of lattice point (0, 0).
    pub const fn origin(&self) -> [f64; 2] {
        self.origin
    }

    /// Metres between samples, east and north.
    pub const fn cell_size(&self) -> [f64; 2] {
        self.cell_size
    }

    /// The position of a lattice point.
    #[inline]
    pub fn position(&self, index: [i64; 2]) -> [f64; 2] {
        [self.coordinate(0, index[0]), self.coordinate(1, index[1])]
    }

    #[inline]
    pub(crate) fn coordinate(&self, axis: usize, index: i64) -> f64 {
        self.origin[axis] + index as f64 * self.cell_size[axis]
    }

    /// A coordinate as an index with a fraction. It is off by less than 1/64 anywhere on the lattice.
    #[inline(always)]
    pub(crate) fn place(&self, axis: usize, coordinate: f64) -> f64 {
        (coordinate - self.origin[axis]) / self.cell_size[axis]
    }

    /// The south-west and north-east corner of a cell, with the bits that `position` gives.
    #[inline(always)]
    pub(crate) fn cell_corners(&self, [x, y]: [i64; 2]) -> [[f64; 2]; 2] {
        let corner = |x: f64, y: f64| {
            [self.origin[0] + x * self.cell_size[0], self.origin[1] + y * self.cell_size[1]]
        };
        [corner(x as f64, y as f64), corner(x as f64 + 1.0, y as f64 + 1.0)]
    }

    /// Checks the lattice as [`HeightField::new`](crate::HeightField::new) would.
    ///
    /// # Errors
    /// If a cell size or the origin is outside the [`limits`](crate::limits).
    pub fn validate(&self) -> Result<(), Error> {
        // Leaves eight bits to tell positions within one cell apart.
        const MAX_ORIGIN_IN_CELLS: f64 = (1u64 << 44) as f64;
        for (origin, cell_size) in self.origin.into_iter().zip(self.cell_size) {
            if !(MIN_CELL_SIZE..=MAX_CELL_SIZE).contains(&cell_size) {
                let remedy = format!("use {MIN_CELL_SIZE:e} to {MAX_CELL_SIZE:e} metres");
                return Err(Error::invalid("the cell size", cell_size, remedy));
            }
            let reach = MAX_COORDINATE.min(cell_size * MAX_ORIGIN_IN_CELLS);
            if !(-reach..=reach).contains(&origin) {
                let remedy = format!("with cells of {cell_size} m, keep it within ±{reach:.1e}");
                return Err(Error::invalid("the lattice's origin", self.origin, remedy));
            }
        }
        Ok(())
    }
}

impl From<f64> for Lattice {
    fn from(cell_size: f64) -> Self {
        Self::new([0.0; 2], [cell_size; 2])
    }
}
