//! What all three jobs know of ground: its heights by index, its coordinates, and how to bake it.

pub(crate) mod baking;
mod cover;
mod globe;
mod samples;
mod source;

pub(crate) use cover::{Layers, Surface};
pub(crate) use globe::Globe;
pub(crate) use samples::{
    Grid, GridPoint, Index, Samples, barycentric_corners, left_apex, region_of,
};
pub(crate) use source::Source;

use crate::error::{Error, check};
use cover::{Cover, Screens};
use ridgecast::internals::support::RegionMath;
use ridgecast::{Lattice, Region, Terrain, Vec3};
use ridgecast_io::internals::{
    WholeMap, ellipsoid, is_on_earth, window_place, within_whole, without_heights, wrapped,
};
use ridgecast_io::{Frame, HeightMap, Heights, MapFile, Place};
use source::{FileSource, in_metres};
use std::borrow::Cow;

/// A height map or an endless terrain, ready for sight lines. Positions on it are in its own coordinates.
pub struct Ground<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) cover: Cover<'a>,
    /// The map that the source is a window of. Indices count from its south-west sample.
    pub(crate) whole: WholeMap,
    pub(crate) frame: Frame,
    /// The ellipsoid's mean radius in metres, if the map has a coordinate system.
    pub(crate) planet_radius: Option<f64>,
    pub(crate) globe: Option<Globe>,
}

/// Evaluates `$work`, a `Result`, with the ground's [`Samples`], whichever kind they are.
macro_rules! with_samples {
    ($ground:expr, $samples:ident => $work:expr) => {
        match &$ground.source {
            $crate::ground::Source::Map($samples) if $ground.cover.is_empty() => $work,
            source => {
                let surface = $crate::ground::Surface::new(source, &$ground.cover);
                let $samples = &surface;
                let result = $work;
                surface.finish().and(result)
            }
        }
    };
}
pub(crate) use with_samples;

/// Where an observer or a target stands.
#[derive(Clone, Copy)]
pub(crate) struct Stand {
    pub grid_point: GridPoint,
    /// The heights of the ground and of any screens there, in metres. They are NaN in a hole.
    pub floor: f64,
    pub surface: f64,
}

impl<'a> Ground<'a> {
    /// Borrows the map's heights, unless they have to be turned into metres.
    ///
    /// # Errors
    /// If the map's size and heights disagree, or its place is outside the limits.
    pub fn of_map(map: &'a HeightMap) -> Result<Self, Error> {
        let (whole, region) = within_whole(&map.place, map.size);
        Ok(Self::new(Source::Map(Grid { first: region.origin(), ..grid_of(map)? }), whole))
    }

    /// A map of any size, of which each job reads only what it can touch. Sight lines keep up to 128 MiB of it.
    pub fn of_file(file: &'a MapFile<'a>) -> Self {
        let (whole, region) = within_whole(file.place(), file.size());
        let metres_per_height = file.place().frame(file.size()).scale()[2];
        Self::new(Source::File(FileSource::new(file, region.origin(), metres_per_height)), whole)
    }

    /// The endless terrain, with its edits. It is flat, having no coordinate system.
    pub fn of_terrain(terrain: &'a Terrain) -> Self {
        Self::new(
            Source::Terrain(terrain),
            WholeMap { place: terrain.lattice().into(), size: [1; 2] },
        )
    }

    fn new(source: Source<'a>, whole: WholeMap) -> Self {
        let radii = whole.place.crs.as_ref().map(ellipsoid);
        Self {
            source,
            cover: Cover::default(),
            frame: whole.place.frame(whole.size),
            planet_radius: radii.map(|[equatorial, polar]| (2.0 * equatorial + polar) / 3.0),
            globe: Globe::of(&whole, [0; 2]),
            whole,
        }
    }

    /// Puts water at this height over holes and over lower ground, and around a map for 300 km. Observers and
    /// targets stand on it.
    ///
    /// # Errors
    /// Unless the height is within ±10⁹ m.
    pub fn with_sea_level(mut self, metres: f64) -> Result<Self, Error> {
        check("the sea level", metres, -1e9..=1e9)?;
        self.cover.sea_level = Some(metres as f32);
        self.globe = Globe::of(&self.whole, self.sea_margin());
        Ok(self)
    }

    /// Adds a surface model, with the tops of forests and buildings. They block sight, but observers and targets
    /// still stand on this ground, and one that is inside them is hidden. The model may cover another area, and
    /// where it has holes or lies lower there are no screens.
    ///
    /// # Errors
    /// Unless its samples stand on this ground's grid.
    pub fn with_screens(self, tops: Self) -> Result<Self, Error> {
        self.screened(tops, false)
    }

    /// As [`with_screens`](Self::with_screens), from their heights above the ground, as in a canopy height model.
    ///
    /// # Errors
    /// As that.
    pub fn with_screen_heights(self, heights: Self) -> Result<Self, Error> {
        self.screened(heights, true)
    }

    fn screened(mut self, other: Self, are_above_ground: bool) -> Result<Self, Error> {
        /// Headers round their numbers, so samples may lie this many cells apart.
        const TOLERATED_SHIFT: f64 = 0.01;
        let (own, theirs, region) = (self.lattice(), other.lattice(), other.source.region());
        let start = self.grid_point(theirs.origin());
        let is_aligned = |axis: usize| {
            let stretch = (theirs.cell_size()[axis] / own.cell_size()[axis] - 1.0)
                * other.whole.size[axis] as f64;
            stretch.abs().max((start[axis] - start[axis].round()).abs()) <= TOLERATED_SHIFT
        };
        let origin = start.map(|at| at.round().clamp(-1e15, 1e15) as i64);
        let cause = match (&self.whole.place.crs, &other.whole.place.crs) {
            (Some(own), Some(theirs)) if own != theirs => {
                format!("are in {theirs}, but the ground is in {own}")
            }
            _ if !is_aligned(0) || !is_aligned(1) => format!(
                "have cells of {:?} from {:?}, but the ground has {:?} from {:?}",
                theirs.cell_size(),
                theirs.origin(),
                own.cell_size(),
                own.origin()
            ),
            _ if self.source.region().counted_from(origin).shared_with(&region).is_none() => {
                "lie off the map".into()
            }
            _ => {
                self.cover.screens =
                    Some(Screens { source: other.source, origin, are_above_ground });
                return Ok(self);
            }
        };
        Err(Error::NoGround(format!(
            "the screens {cause}; bring both to one grid first, as gdalwarp -r max does"
        )))
    }

    pub(crate) fn lattice(&self) -> Lattice {
        self.whole.place.lattice()
    }

    pub(crate) fn is_endless(&self) -> bool {
        matches!(self.source, Source::Terrain(_))
    }

    /// The columns and the rows of sea around a map.
    fn sea_margin(&self) -> Index {
        /// From a peak of 3,000 m, a turbine of 300 m sinks below the horizon at 280 km.
        const METRES: f64 = 300_000.0;
        const MOST_CELLS: f64 = 1e6;
        let has_sea = self.cover.sea_level.is_some() && !self.is_endless();
        self.cell().map(|cell| if has_sea { (METRES / cell).min(MOST_CELLS) as i64 + 1 } else { 0 })
    }

    /// A region's heights. Of a map in memory, that is all of it unless the region is small.
    pub(crate) fn layers(&self, region: Region) -> Result<Layers<'_>, Error> {
        match &self.source {
            Source::Map(grid)
                if self.cover.is_empty() && 2 * region.sample_count()? > grid.heights.len() =>
            {
                Ok(Layers {
                    surface: Grid { heights: Cow::Borrowed(&grid.heights), ..*grid },
                    floor: None,
                })
            }
            source => self.cover.read(source, region),
        }
    }

    /// A region with so many more samples on each side, as far as there is ground.
    pub(crate) fn around(&self, region: Region, samples: i64) -> Region {
        region.widened(samples).shared_with(&region_of(self.extent())).unwrap_or(region)
    }

    /// The place of a result on these samples.
    pub(crate) fn place_of(&self, region: Region) -> Place {
        match self.is_endless() {
            true => {
                Lattice::new(self.lattice().position(region.origin()), self.lattice().cell_size())
                    .into()
            }
            false => without_heights(&window_place(&self.whole.place, self.whole.size, region)),
        }
    }

    /// The square metres that a sample in this row stands for.
    pub(crate) fn cell_area(&self, row: i64) -> f64 {
        self.globe
            .as_ref()
            .map_or_else(|| self.cell(), |globe| globe.cell_at([0.5, row as f64]))
            .iter()
            .product()
    }

    /// Whether the coordinate system, if there is one, is the Earth's.
    pub(crate) fn is_on_earth(&self) -> bool {
        self.whole.place.crs.as_ref().is_none_or(is_on_earth)
    }

    /// The size of a cell in metres, east and north.
    pub(crate) fn cell(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.lattice().cell_size()[axis] * self.frame.scale()[axis])
    }

    /// Converts a grid point and a height in metres to the map's own coordinates.
    pub(crate) fn to_map_coordinates(&self, grid_point: GridPoint, height: f64) -> Vec3 {
        let (origin, cell) = (self.lattice().origin(), self.lattice().cell_size());
        Vec3::new(
            origin[0] + grid_point[0] * cell[0],
            origin[1] + grid_point[1] * cell[1],
            height / self.frame.scale()[2],
        )
    }

    /// Converts a position in the map's own coordinates to a grid point. A position within rounding
    /// error of a grid line snaps to that line.
    pub(crate) fn grid_point(&self, [x, y]: [f64; 2]) -> GridPoint {
        let (lattice, position) = (self.lattice(), [wrapped(&self.frame, x), y]);
        [0, 1].map(|axis| {
            let (origin, cell) = (lattice.origin()[axis], lattice.cell_size()[axis]);
            let index = (position[axis] - origin) / cell;
            let rounding = 16.0 * f64::EPSILON * position[axis].abs().max(origin.abs()) / cell;
            if (index - index.round()).abs() <= rounding { index.round() } else { index }
        })
    }

    /// Where a position on the map stands, which may be in a hole. `who` names it in the error if it is off the map.
    pub(crate) fn locate(
        &self,
        samples: &impl Samples,
        who: &str,
        position: [f64; 2],
    ) -> Result<Stand, Error> {
        let grid_point = self.grid_point(position);
        if !self.covers(grid_point) {
            return Err(self.no_ground(who, position));
        }
        let [floor, surface] = [samples.floor_at(grid_point), samples.height_at(grid_point)]
            .map(|it| it.unwrap_or(f64::NAN));
        Ok(Stand { grid_point, floor, surface })
    }

    /// The same for a position that must have ground.
    pub(crate) fn stand(
        &self,
        samples: &impl Samples,
        who: &str,
        position: [f64; 2],
    ) -> Result<Stand, Error> {
        Some(self.locate(samples, who, position)?)
            .filter(|stand| !stand.floor.is_nan())
            .ok_or_else(|| self.no_ground(who, position))
    }

    /// The first and last index on each axis, with the sea around a map.
    pub(crate) fn extent(&self) -> [Index; 2] {
        let (own, margin) = (self.source.region(), self.sea_margin());
        [
            [0, 1].map(|axis| own.origin()[axis] - margin[axis]),
            [0, 1].map(|axis| own.end()[axis] + margin[axis]),
        ]
    }

    pub(crate) fn covers(&self, grid_point: GridPoint) -> bool {
        let [first, last] = self.extent();
        (0..2).all(|axis| (first[axis] as f64..=last[axis] as f64).contains(&grid_point[axis]))
    }

    fn no_ground(&self, who: &str, [x, y]: [f64; 2]) -> Error {
        let own = self.source.region();
        let [[west, south], [east, north]] = [own.origin(), own.end()]
            .map(|corner| self.lattice().position(corner).map(|at| (at * 1e9).round() / 1e9));
        let is_geographic = self.whole.place.crs.as_ref().map(|crs| crs.is_geographic());
        let (fault, hint) = match (
            self.covers(self.grid_point([x, y])),
            self.covers(self.grid_point([y, x])),
            is_geographic,
        ) {
            (true, ..) => ("in a void of", ""),
            (_, true, Some(true)) => {
                ("off", "; latitude and longitude look swapped, and longitude comes first")
            }
            (_, true, _) => ("off", "; x and y look swapped"),
            (_, _, Some(false)) if x.abs().max(y.abs()) <= 180.0 => (
                "off",
                "; these look like degrees, but x and y are the map's own coordinates, unless --site-crs EPSG:4326 says otherwise",
            ),
            _ => ("off", ""),
        };
        Error::NoGround(format!(
            "the {who} at {x},{y} is {fault} the map, whose samples span x {west} to {east} and y {south} to {north}{hint}"
        ))
    }
}

/// A map's heights in metres, rounded to `f32` exactly as those of its `HeightField` are.
pub(crate) fn grid_of(map: &HeightMap) -> Result<Grid<'_>, Error> {
    Heights::of_map(map)?;
    let heights = match map.frame().scale()[2] {
        1.0 => Cow::Borrowed(&map.heights[..]),
        metres => map.heights.iter().map(|&height| in_metres(height, metres)).collect(),
    };
    Ok(Grid { heights, size: map.size, first: [0; 2] })
}

/// The size of a map's cell in metres, east and north.
pub(crate) fn cell_of(map: &HeightMap) -> [f64; 2] {
    let (cell, scale) = (map.place.lattice().cell_size(), map.frame().scale());
    [cell[0] * scale[0], cell[1] * scale[1]]
}
