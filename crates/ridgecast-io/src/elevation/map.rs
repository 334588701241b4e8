//! A height map as files hold it.

use crate::error::Fault;
use ridgecast::{Error, HeightField, Lattice, Region, Terrain};

/// Heights with what their file says about them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeightMap {
    /// Row-major with the north row first; NaN is a hole.
    pub heights: Vec<f32>,
    /// Width and height, in samples.
    pub size: [usize; 2],
    /// The distance between samples east and north, if known.
    pub cell_size: Option<[f64; 2]>,
    /// The position of the south-west sample, if known.
    pub south_west: Option<[f64; 2]>,
    /// What the reader thinks the user should know.
    pub warnings: Vec<String>,
}

impl HeightMap {
    /// A map with no place in the world.
    pub fn new(heights: Vec<f32>, size: [usize; 2]) -> Self {
        Self { heights, size, cell_size: None, south_west: None, warnings: Vec::new() }
    }

    /// A window of a terrain, in its place.
    ///
    /// # Errors
    /// As [`Terrain::heights`].
    pub fn of_window(terrain: &Terrain, region: Region) -> Result<Self, Error> {
        Ok(Self {
            cell_size: Some(terrain.lattice().cell_size()),
            south_west: Some(terrain.lattice().position(region.origin())),
            ..Self::new(terrain.heights(region)?, region.size())
        })
    }

    /// For a map that has no cell size and would be steeper than any real ground at 1 m: a whole
    /// number of metres that gives it the slopes of mountains.
    pub fn plausible_cell_size(&self) -> Option<f64> {
        const STEEPEST_REAL: f64 = 1.0;
        const MOUNTAINOUS: f64 = 0.3;
        let rows = self.heights.chunks(self.size[0].max(1)).step_by(self.size[1] / 256 + 1);
        let rises =
            rows.flat_map(|row| row.windows(2)).map(|pair| f64::from(pair[1] - pair[0]).abs());
        let (sum, count) = rises
            .filter(|rise| rise.is_finite())
            .fold((0.0, 0.0), |(sum, count), rise| (sum + rise, count + 1.0));
        (self.cell_size.is_none() && sum > STEEPEST_REAL * count)
            .then(|| (sum / count / MOUNTAINOUS).round())
    }

    /// Where the samples stand: with cells of 1 m and the south-west sample at zero, unless known.
    pub fn lattice(&self) -> Lattice {
        Lattice::new(self.south_west.unwrap_or([0.0; 2]), self.cell_size.unwrap_or([1.0; 2]))
    }

    /// The range of the heights and the number of holes.
    pub fn summary(&self) -> Summary {
        Summary::default().including(&self.heights)
    }

    /// Builds the field that rays are cast on, without copying the heights.
    ///
    /// # Errors
    /// As [`HeightField::new`].
    pub fn into_field(self) -> Result<HeightField, Error> {
        let lattice = self.lattice();
        HeightField::new(self.heights, self.size, lattice)
    }
}

/// What one pass over some heights finds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The lowest and highest height, unless all are holes.
    pub range: Option<[f32; 2]>,
    /// The number of holes.
    pub holes: usize,
}

impl Summary {
    pub(super) fn including(self, heights: &[f32]) -> Self {
        let start = self.range.unwrap_or([f32::INFINITY, f32::NEG_INFINITY]);
        let [low, high] =
            heights.iter().fold(start, |[low, high], &height| [low.min(height), high.max(height)]);
        let holes = self.holes + heights.iter().filter(|height| height.is_nan()).count();
        Self { range: (low <= high).then_some([low, high]), holes }
    }
}

/// Checks a header's size against the limits, and returns the number of samples.
pub(super) fn checked_count(size: [u64; 2]) -> Result<([usize; 2], usize), Fault> {
    let size = size.map(|side| usize::try_from(side).unwrap_or(usize::MAX));
    Ok((size, Region::from(size).sample_count()?))
}

/// Zeroes whose pages are not touched yet.
pub(super) fn allocate<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>, Fault> {
    let megabytes = (len as u64).saturating_mul(size_of::<T>() as u64) >> 20;
    bytemuck::try_zeroed_vec(len).map_err(|()| {
        Fault::new(format!("cannot allocate the {megabytes} MiB that it needs; split the map"))
    })
}
