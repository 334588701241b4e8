//! A height map as files hold it.

use crate::error::Fault;
use crate::geo::{Frame, Place};
use ridgecast::{Error, HeightField, Lattice, Region};

/// Heights with what their file says about them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeightMap {
    /// Row-major with the north row first; NaN is a hole.
    pub heights: Vec<f32>,
    /// Width and height, in samples.
    pub size: [usize; 2],
    /// Where the samples stand.
    pub place: Place,
    /// The value that marked holes in the file. Formats that have such a value are written with it.
    pub nodata: Option<f64>,
    /// What the reader thinks the user should know.
    pub warnings: Vec<String>,
}

impl HeightMap {
    /// A map with no place in the world.
    pub fn new(heights: Vec<f32>, size: [usize; 2]) -> Self {
        Self { heights, size, place: Place::default(), nodata: None, warnings: Vec::new() }
    }

    /// A map of values that are not heights, such as counts or hours, on the grid of a map in
    /// `place`.
    pub fn on_grid(values: Vec<f32>, size: [usize; 2], place: &Place) -> Self {
        Self { place: place.without_heights(), ..Self::new(values, size) }
    }

    /// A copy of a field's heights, in its place.
    pub fn of_field(field: &HeightField) -> Self {
        let (lattice, region) = (field.lattice(), field.region());
        let place = Lattice::new(lattice.position(region.origin()), lattice.cell_size()).into();
        Self { place, ..Self::new(field.heights().to_vec(), region.size()) }
    }

    /// Suggests a cell size for a map that states none, and that would be steeper than any real
    /// ground with cells of 1 m. The suggestion is the whole number of metres that gives it the
    /// mean slope of mountains. `None` for any other map.
    pub fn plausible_cell_size(&self) -> Option<f64> {
        const STEEPEST_REAL: f64 = 1.0;
        const MOUNTAINOUS: f64 = 0.3;
        let rows = self.heights.chunks(self.size[0].max(1)).step_by(self.size[1] / 256 + 1);
        let rises =
            rows.flat_map(|row| row.windows(2)).map(|pair| f64::from(pair[1] - pair[0]).abs());
        let (sum, count) = rises
            .filter(|rise| rise.is_finite())
            .fold((0.0, 0.0), |(sum, count), rise| (sum + rise, count + 1.0));
        (self.place.cell_size.is_none() && sum > STEEPEST_REAL * count)
            .then(|| (sum / count / MOUNTAINOUS).round())
    }

    /// The conversion from the map's own coordinates to the metres of its field.
    pub fn frame(&self) -> Frame {
        self.place.frame(self.size)
    }

    /// The range of the heights and the number of holes.
    pub fn summary(&self) -> Summary {
        summary_of(&self.heights)
    }

    /// Builds the field that rays are cast on, without copying the heights. It is in metres, as
    /// [`frame`](Self::frame) gives them.
    ///
    /// # Errors
    /// As [`HeightField::new`].
    pub fn into_field(self) -> Result<HeightField, Error> {
        let frame = self.frame();
        self.into_field_in(&frame)
    }

    /// As [`into_field`](Self::into_field), in the frame of another map with the same coordinate
    /// system, so that the two fields fit together.
    ///
    /// # Errors
    /// As [`HeightField::new`].
    pub fn into_field_in(mut self, frame: &Frame) -> Result<HeightField, Error> {
        // The other map may count its longitudes from the other side of the antimeridian.
        let [centre, _] = self.place.at_share(self.size, [0.5; 2]);
        if let Some([west, _]) = &mut self.place.south_west {
            *west += (frame.wrapped(centre) - centre).round();
        }
        // A window keeps the lattice of the whole map, so that its hits have the same bits.
        let (whole, region) = self.place.within_whole(self.size);
        let lattice = whole.place.in_metres(frame).lattice();
        HeightField::new(self.into_metres(frame).heights, region, lattice)
    }

    pub(crate) fn into_metres(mut self, frame: &Frame) -> Self {
        let metres = self.place.metres_per_height();
        if metres != 1.0 {
            self.heights
                .iter_mut()
                .for_each(|height| *height = (f64::from(*height) * metres) as f32);
        }
        Self { place: self.place.in_metres(frame), nodata: None, ..self }
    }

    pub(crate) fn flip_rows(&mut self) {
        flip(&mut self.heights, self.size[0], [false, true]);
    }
}

/// Reverses the order of the columns, of the rows, or of both.
pub(super) fn flip(heights: &mut [f32], width: usize, [columns, rows]: [bool; 2]) {
    debug_assert!(heights.len().is_multiple_of(width));
    let mut all = heights.chunks_exact_mut(width);
    while rows && let (Some(north), Some(south)) = (all.next(), all.next_back()) {
        north.swap_with_slice(south);
    }
    if columns {
        heights.chunks_mut(width).for_each(<[f32]>::reverse);
    }
}

/// The range of some heights, and how many of them are holes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The lowest and highest height, unless all are holes.
    pub range: Option<[f32; 2]>,
    /// The number of holes.
    pub holes: usize,
}

/// The range of these heights and the number of holes.
pub fn summary_of(heights: &[f32]) -> Summary {
    Summary::default().including(heights)
}

impl Summary {
    /// The summary of two parts together.
    pub(super) fn joined(self, other: Self) -> Self {
        let ends = other.range.unwrap_or([f32::NAN; 2]);
        Self { range: self.including(&ends).range, holes: self.holes + other.holes }
    }

    pub(crate) fn including(self, heights: &[f32]) -> Self {
        let start = self.range.unwrap_or([f32::INFINITY, f32::NEG_INFINITY]);
        // Sixteen independent accumulators, and plain comparisons that skip NaN, let the compiler
        // vectorise this.
        let widen = |[low, high]: [f32; 2], [least, most]: [f32; 2]| {
            [if least < low { least } else { low }, if most > high { most } else { high }]
        };
        let (runs, rest) = heights.as_chunks::<16>();
        let (mut lows, mut highs, mut holes) = ([start[0]; 16], [start[1]; 16], [0u32; 16]);
        for run in runs {
            for lane in 0..16 {
                [lows[lane], highs[lane]] = widen([lows[lane], highs[lane]], [run[lane]; 2]);
                holes[lane] += u32::from(run[lane].is_nan());
            }
        }
        let lanes = lows.into_iter().zip(highs).map(<[f32; 2]>::from);
        let [low, high] = lanes.chain(rest.iter().map(|&height| [height; 2])).fold(start, widen);
        let holes = self.holes
            + holes.iter().map(|&count| count as usize).sum::<usize>()
            + rest.iter().filter(|height| height.is_nan()).count();
        Self { range: (low <= high).then_some([low, high]), holes }
    }
}

/// Checks the size in a file's header against the limits. Returns it with the number of samples.
pub(crate) fn checked_count(size: [u64; 2]) -> Result<([usize; 2], usize), Fault> {
    let size = size.map(|side| usize::try_from(side).unwrap_or(usize::MAX));
    Ok((size, Region::from(size).sample_count()?))
}

/// Checks the size of a map that need not be read whole.
pub(crate) fn checked_sides(size: [u64; 2]) -> Result<[usize; 2], Fault> {
    const LONGEST: u64 = 1 << 24;
    match size.iter().all(|side| (1..=LONGEST).contains(side)) {
        true => Ok(size.map(|side| side as usize)),
        false if size.contains(&0) => Ok(checked_count(size)?.0),
        false => checked_count(size).map(|(size, _)| size).map_err(|_| {
            Fault::new(format!(
                "the size is {}x{}; a map of more than 2^31 samples may have at most {LONGEST} a side",
                size[0], size[1]
            ))
        }),
    }
}

/// Allocates zeroes, or fails with a message. The system supplies the pages only as they are
/// written.
pub(crate) fn allocate<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>, Fault> {
    let megabytes = (len as u64).saturating_mul(size_of::<T>() as u64) >> 20;
    ridgecast::internals::support::zeroed(len).map_err(|_| {
        Fault::new(format!("cannot allocate the {megabytes} MiB that it needs; split the map"))
    })
}

/// Whether to allocate a map of `count` samples when its files store only `stored` of them. Without
/// this limit, a tiny sparse file could demand gigabytes of holes.
pub(crate) fn is_mostly_stored(count: usize, stored: usize) -> bool {
    count <= MOST_UNSTORED.max(stored.saturating_mul(256))
}

const MOST_UNSTORED: usize = 1 << 26;
