//! What all three jobs know of ground: its heights by index, its coordinates, and how to bake it.

pub(crate) mod baking;
mod globe;
mod samples;

pub(crate) use globe::Globe;
pub(crate) use samples::{
    Grid, GridPoint, Index, Samples, TerrainTiles, barycentric_corners, left_apex,
};

use crate::error::Error;
use ridgecast::limits::MAX_LATTICE_INDEX;
use ridgecast::{Terrain, Vec3};
use ridgecast_io::internals::{ellipsoid, is_on_earth, wrapped};
use ridgecast_io::{Frame, HeightMap, Heights, Place};
use std::borrow::Cow;

/// A height map or an endless terrain, ready for sight lines. Positions on it are in its own coordinates.
pub struct Ground<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) place: Place,
    frame: Frame,
    /// The ellipsoid's mean radius in metres, if the map has a coordinate system.
    pub(crate) planet_radius: Option<f64>,
    pub(crate) globe: Option<Globe>,
}

pub(crate) enum Source<'a> {
    Map(Grid<'a>),
    Terrain(&'a Terrain),
}

/// Evaluates `$work` with the ground's [`Samples`], whichever kind they are.
macro_rules! with_samples {
    ($ground:expr, $samples:ident => $work:expr) => {
        match &$ground.source {
            $crate::ground::Source::Map($samples) => $work,
            $crate::ground::Source::Terrain(terrain) => {
                let $samples = &$crate::ground::TerrainTiles::new(terrain);
                $work
            }
        }
    };
}
pub(crate) use with_samples;

impl<'a> Ground<'a> {
    /// Borrows the map's heights, unless they have to be turned into metres.
    ///
    /// # Errors
    /// If the map's size and heights disagree, or its place is outside the limits.
    pub fn of_map(map: &'a HeightMap) -> Result<Self, Error> {
        let radii = map.place.crs.as_ref().map(ellipsoid);
        Ok(Self {
            source: Source::Map(grid_of(map)?),
            place: map.place.clone(),
            frame: map.frame(),
            planet_radius: radii.map(|[equatorial, polar]| (2.0 * equatorial + polar) / 3.0),
            globe: Globe::of(&map.place, map.size),
        })
    }

    /// The endless terrain, with its edits. It is flat, having no coordinate system.
    pub fn of_terrain(terrain: &'a Terrain) -> Self {
        let (source, place) = (Source::Terrain(terrain), terrain.lattice().into());
        Self { source, place, frame: Frame::METRES, planet_radius: None, globe: None }
    }

    /// Whether the coordinate system, if there is one, is the Earth's.
    pub(crate) fn is_on_earth(&self) -> bool {
        self.place.crs.as_ref().is_none_or(is_on_earth)
    }

    /// The size of a cell in metres, east and north.
    pub(crate) fn cell(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.place.lattice().cell_size()[axis] * self.frame.scale()[axis])
    }

    /// Converts a grid point and a height in metres to the map's own coordinates.
    pub(crate) fn to_map_coordinates(&self, grid_point: GridPoint, height: f64) -> Vec3 {
        let (origin, cell) = (self.place.lattice().origin(), self.place.lattice().cell_size());
        Vec3::new(
            origin[0] + grid_point[0] * cell[0],
            origin[1] + grid_point[1] * cell[1],
            height / self.frame.scale()[2],
        )
    }

    /// Converts a position in the map's own coordinates to a grid point. A position within rounding
    /// error of a grid line snaps to that line.
    pub(crate) fn grid_point(&self, [x, y]: [f64; 2]) -> GridPoint {
        let (lattice, position) = (self.place.lattice(), [wrapped(&self.frame, x), y]);
        [0, 1].map(|axis| {
            let (origin, cell) = (lattice.origin()[axis], lattice.cell_size()[axis]);
            let index = (position[axis] - origin) / cell;
            let rounding = 16.0 * f64::EPSILON * position[axis].abs().max(origin.abs()) / cell;
            if (index - index.round()).abs() <= rounding { index.round() } else { index }
        })
    }

    /// The grid point of a position, and the height of the ground there in metres. `who` names the
    /// position in the error if there is no ground.
    pub(crate) fn stand(
        &self,
        samples: &impl Samples,
        who: &str,
        position: [f64; 2],
    ) -> Result<(GridPoint, f64), Error> {
        let grid_point = self.locate(who, position)?;
        samples
            .height_at(grid_point)
            .map(|height| (grid_point, height))
            .ok_or_else(|| self.no_ground(who, position))
    }

    /// The grid point of a position on the map, which may lie in a hole.
    pub(crate) fn locate(&self, who: &str, position: [f64; 2]) -> Result<GridPoint, Error> {
        Some(self.grid_point(position))
            .filter(|&grid_point| self.covers(grid_point))
            .ok_or_else(|| self.no_ground(who, position))
    }

    /// The first and last index on each axis.
    pub(crate) fn extent(&self) -> [Index; 2] {
        match &self.source {
            Source::Map(grid) => [[0; 2], grid.size.map(|side| side as i64 - 1)],
            Source::Terrain(terrain) => {
                let last = MAX_LATTICE_INDEX >> terrain.recipe().level_of_detail;
                [[-last; 2], [last; 2]]
            }
        }
    }

    pub(crate) fn covers(&self, grid_point: GridPoint) -> bool {
        let [first, last] = self.extent();
        (0..2).all(|axis| (first[axis] as f64..=last[axis] as f64).contains(&grid_point[axis]))
    }

    fn no_ground(&self, who: &str, [x, y]: [f64; 2]) -> Error {
        let [[west, south], [east, north]] = self
            .extent()
            .map(|corner| self.place.lattice().position(corner).map(|at| (at * 1e9).round() / 1e9));
        let is_geographic = self.place.crs.as_ref().map(|crs| crs.is_geographic());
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
            (_, _, Some(false)) if x.abs().max(y.abs()) <= 180.0 => {
                ("off", "; these look like degrees, but positions are in the map's own coordinates")
            }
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
        metres => map.heights.iter().map(|&height| (f64::from(height) * metres) as f32).collect(),
    };
    Ok(Grid { heights, size: map.size })
}

/// The size of a map's cell in metres, east and north.
pub(crate) fn cell_of(map: &HeightMap) -> [f64; 2] {
    let (cell, scale) = (map.place.lattice().cell_size(), map.frame().scale());
    [cell[0] * scale[0], cell[1] * scale[1]]
}
