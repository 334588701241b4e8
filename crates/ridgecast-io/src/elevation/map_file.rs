//! A height map that is opened rather than read.

use super::checks;
use super::layer::Layer;
use super::map::{HeightMap, Summary};
use crate::Progress;
use crate::error::{Fault, FileError};
use crate::geo::Place;
use crate::read_options::ReadOptions;
use ridgecast::Region;
use ridgecast::internals::support::RegionMath;
use ridgecast::limits::MAX_SAMPLES;
use std::sync::{Mutex, PoisonError};

/// A height map of any size, of which only the tiles or strips are read that a window touches. It comes
/// from [`open_height_map`](crate::open_height_map), and its files must not change while it is open.
///
/// Queries on a window give the bits that they give on the whole map, as far as they stay inside it.
pub struct MapFile<'a> {
    layer: Layer<'a>,
    /// The part of the layer that the options chose.
    window: Region,
    place: Place,
    is_depth: bool,
    warnings: Mutex<Vec<String>>,
}

impl<'a> MapFile<'a> {
    pub(super) fn new(mut layer: Layer<'a>, options: &ReadOptions) -> Result<Self, FileError> {
        let Layer { path, header, .. } = &mut layer;
        let earlier = header.place.scale_warning(&header.frame(), header.size);
        let is_depth =
            checks::finish_header(header, false, options).map_err(|fault| fault.in_file(path))?;
        let (mut warnings, mut place) =
            (std::mem::take(&mut header.warnings), header.place.clone());
        let mut window = header.size.into();
        if let Some(bounds) = options.window {
            window = chosen_window(header, bounds).map_err(|fault| fault.in_file(path))?;
            let size = window.size();
            place = place.window(header.size, window);
            // Far from the centre of a map in degrees, its scale is too far off to be worth keeping.
            if place.scale_warning(&place.frame(size), size).is_some() {
                place = place.detached();
            }
            warnings.retain(|warning| Some(warning) != earlier.as_ref());
            warnings.extend(place.scale_warning(&place.frame(size), size));
        }
        Ok(Self { layer, window, place, is_depth, warnings: warnings.into() })
    }

    /// Width and height, in samples.
    pub fn size(&self) -> [usize; 2] {
        self.window.size()
    }

    /// Where the samples stand.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The value that marks holes in the file.
    pub fn nodata(&self) -> Option<f64> {
        self.layer.header.nodata
    }

    /// What the user should know, about the headers and about all that has been read so far.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The samples that lie within `[west, south, east, north]` in the map's own coordinates, if there are any.
    pub fn region_within(&self, bounds: [f64; 4]) -> Option<Region> {
        region_within(&self.place, self.size(), bounds)
    }

    /// Reads a region, which counts from the south-west sample.
    ///
    /// # Errors
    /// If it is not inside the map, or is past the [limits](ridgecast::limits), or a tile that it touches is
    /// missing or damaged.
    pub fn read(
        &self,
        region: impl Into<Region>,
        progress: Progress<'_>,
    ) -> Result<HeightMap, FileError> {
        let region = region.into();
        let own = self.checked(region).map_err(|fault| fault.in_file(&self.layer.path))?;
        let mut warnings = Vec::new();
        let heights = self.layer.samples.read(own, &mut warnings, progress)?;
        self.finished(region, heights, warnings)
    }

    /// Reads all of it.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn into_map(mut self, progress: Progress<'_>) -> Result<HeightMap, FileError> {
        let is_whole = self.size() == self.layer.header.size;
        let map = match is_whole.then(|| self.layer.samples.take()).flatten() {
            Some(heights) => self.finished(self.window, heights, Vec::new()),
            None => self.read(self.size(), progress),
        };
        Ok(HeightMap { warnings: self.warnings(), ..map? })
    }

    /// The range of the heights and the number of holes. It reads all that is stored, a part at a time.
    ///
    /// # Errors
    /// If a tile is missing or damaged.
    pub fn summary(&self, progress: Progress<'_>) -> Result<Summary, FileError> {
        const SAMPLES_PER_PART: usize = 1 << 22;
        let count = |region: Region| region.size().iter().product::<usize>();
        let (mut summary, mut done, mut waiting) =
            (Summary::default(), 0, vec![self.size().into()]);
        while let Some(region) = waiting.pop() {
            let is_stored = self.layer.samples.is_stored(self.in_layer(region));
            if is_stored
                && count(region) > SAMPLES_PER_PART
                && let Some(halves) = self.halves(region)
            {
                waiting.extend(halves);
                continue;
            }
            let part = if is_stored { region } else { Region::new(region.origin(), [1, 1]) };
            let mut own = self.read(part, &|_| {})?.summary();
            own.holes *= count(region) / count(part);
            (summary, done) = (summary.joined(own), done + count(region));
            progress(done as f64 / count(self.window) as f64);
        }
        Ok(summary)
    }

    /// The samples that are decoded together with this one.
    pub(crate) fn block_at(&self, index: [i64; 2]) -> Region {
        let block = self.layer.samples.block_at(self.in_layer(Region::new(index, [1, 1])).origin());
        let shared = block.shared_with(&self.window).expect("a block holds its sample");
        shared.counted_from(self.window.origin())
    }

    /// Splits a region near its middle, where no block is cut. The northern or western part comes last.
    fn halves(&self, region: Region) -> Option<[Region; 2]> {
        let (first, last) = (region.origin(), region.end());
        let block = self.block_at([0, 1].map(|axis| first[axis].midpoint(last[axis])));
        let longer = usize::from(region.size()[1] >= region.size()[0]);
        [longer, 1 - longer].into_iter().find_map(|axis| {
            let cuts = [block.end()[axis] + 1, block.origin()[axis]];
            let cut = cuts.into_iter().find(|&cut| first[axis] < cut && cut <= last[axis])?;
            let (mut low_end, mut high_start) = (last, first);
            (low_end[axis], high_start[axis]) = (cut - 1, cut);
            let [low, high] =
                [Region::spanning(first, low_end)?, Region::spanning(high_start, last)?];
            Some(if axis == 0 { [high, low] } else { [low, high] })
        })
    }

    fn in_layer(&self, region: Region) -> Region {
        region.counted_from(self.window.origin().map(|at| -at))
    }

    fn checked(&self, region: Region) -> Result<Region, Fault> {
        let [width, height] = region.size();
        if width.saturating_mul(height) as u64 > MAX_SAMPLES {
            return Err(Fault::new(format!(
                "{width}x{height} samples are past the limit of {MAX_SAMPLES} (2^31) at a time; read a part, with --window or --radius"
            )));
        }
        region.sample_count()?;
        match region.shared_with(&self.size().into()) == Some(region) {
            true => Ok(self.in_layer(region)),
            false => Err(Fault::bad_argument(format!(
                "{width}x{height} samples from {:?} are not all on the map, which has {}x{}",
                region.origin(),
                self.size()[0],
                self.size()[1]
            ))),
        }
    }

    fn finished(
        &self,
        region: Region,
        mut heights: Vec<f32>,
        mut warnings: Vec<String>,
    ) -> Result<HeightMap, FileError> {
        /// Parts of a map may each give another warning.
        const MOST_WARNINGS: usize = 1 << 14;
        let own = self.in_layer(region);
        let start =
            [own.origin()[0] as usize, self.layer.header.size[1] - 1 - own.end()[1] as usize];
        checks::finish_heights(&mut heights, (start, own.size()[0]), self.is_depth, &mut warnings)
            .map_err(|fault| fault.in_file(&self.layer.path))?;
        let mut known = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        for warning in &warnings {
            if known.len() < MOST_WARNINGS && !known.contains(warning) {
                known.push(warning.clone());
            }
        }
        let place = self.place.window(self.size(), region);
        Ok(HeightMap {
            place,
            nodata: self.nodata(),
            warnings,
            ..HeightMap::new(heights, region.size())
        })
    }
}

/// The samples of a map that are decoded together with this one, such as a TIFF's tile.
pub fn block_at(file: &MapFile<'_>, index: [i64; 2]) -> Region {
    file.block_at(index)
}

fn region_within(
    place: &Place,
    size: [usize; 2],
    [west, south, east, north]: [f64; 4],
) -> Option<Region> {
    /// A sample this many cells outside still counts, since coordinates are typed with few digits.
    const SLACK: f64 = 1e-6;
    let (lattice, middle) = (place.lattice(), west.midpoint(east));
    let turns = place.frame(size).wrapped(middle) - middle;
    let [first, last] = [[west + turns, south], [east + turns, north]].map(|corner| {
        [0, 1].map(|axis| (corner[axis] - lattice.origin()[axis]) / lattice.cell_size()[axis])
    });
    Region::spanning(
        first.map(|at| (at - SLACK).ceil().clamp(0.0, 1e15) as i64),
        [0, 1].map(|axis| (last[axis] + SLACK).floor().clamp(-1.0, size[axis] as f64 - 1.0) as i64),
    )
}

fn chosen_window(
    map: &HeightMap,
    bounds @ [west, south, east, north]: [f64; 4],
) -> Result<Region, Fault> {
    let given = format!("the window {west},{south},{east},{north}");
    if !(west <= east && south <= north) {
        return Err(Fault::bad_argument(format!(
            "{given} is inside out; give WEST,SOUTH,EAST,NORTH"
        )));
    }
    region_within(&map.place, map.size, bounds).ok_or_else(|| {
        let [[west, south], [east, north]] =
            [0.0, 1.0].map(|share| map.place.at_share(map.size, [share; 2]).map(|at| (at * 1e9).round() / 1e9));
        Fault::new(format!(
            "{given} holds no sample of the map, which spans x {west} to {east} and y {south} to {north}"
        ))
    })
}
