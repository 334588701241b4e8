//! What lies on the ground: the sea, which is a floor to stand on, and screens such as forests, which only block.

use super::samples::{Grid, GridPoint, Index, Samples};
use super::source::{Blocks, Source};
use crate::error::Error;
use ridgecast::Region;
use ridgecast::internals::support::RegionMath;

#[derive(Default)]
pub(crate) struct Cover<'a> {
    pub sea_level: Option<f32>,
    pub screens: Option<Screens<'a>>,
}

pub(crate) struct Screens<'a> {
    pub source: Source<'a>,
    /// The ground's index of the sample that has the index zero here.
    pub origin: Index,
    pub are_above_ground: bool,
}

/// A window of the ground in memory.
pub(crate) struct Layers<'a> {
    /// What blocks sight.
    pub surface: Grid<'a>,
    /// What observers and targets stand on, if that is not the surface.
    pub floor: Option<Grid<'a>>,
}

impl Screens<'_> {
    /// Where the screens have a hole, there are none.
    #[inline]
    fn top(&self, floor: f32, screen: f32) -> f32 {
        let top = if self.are_above_ground { floor + screen } else { screen };
        if top > floor { top } else { floor }
    }
}

impl Cover<'_> {
    pub fn is_empty(&self) -> bool {
        self.sea_level.is_none() && self.screens.is_none()
    }

    pub fn read(&self, source: &Source<'_>, region: Region) -> Result<Layers<'static>, Error> {
        let mut floor = source.read(region)?;
        if let Some(level) = self.sea_level {
            floor.iter_mut().for_each(|height| *height = height.max(level));
        }
        let Some(screens) = &self.screens else {
            return Ok(Layers { surface: Grid::new(floor, region), floor: None });
        };
        let mut surface = screens.source.read(region.counted_from(screens.origin))?;
        surface
            .iter_mut()
            .zip(&floor)
            .for_each(|(screen, &floor)| *screen = screens.top(floor, *screen));
        Ok(Layers { surface: Grid::new(surface, region), floor: Some(Grid::new(floor, region)) })
    }
}

/// The same heights, sample by sample.
pub(crate) struct Surface<'a> {
    floor: Floor<'a>,
    screens: Option<(&'a Screens<'a>, Blocks<'a>)>,
}

struct Floor<'a> {
    ground: Blocks<'a>,
    sea_level: Option<f32>,
}

impl<'a> Surface<'a> {
    pub fn new(source: &'a Source<'a>, cover: &'a Cover<'a>) -> Self {
        let floor = Floor { ground: Blocks::new(source), sea_level: cover.sea_level };
        Self {
            floor,
            screens: cover.screens.as_ref().map(|screens| (screens, Blocks::new(&screens.source))),
        }
    }

    /// Fails if a sample could not be read.
    pub fn finish(self) -> Result<(), Error> {
        let of_screens = self.screens.and_then(|(_, blocks)| blocks.error.into_inner());
        self.floor.ground.error.into_inner().or(of_screens).map_or(Ok(()), Err)
    }
}

impl Samples for Floor<'_> {
    #[inline]
    fn height(&self, index: Index) -> f64 {
        let height = self.ground.height(index);
        self.sea_level.map_or(height, |level| height.max(level.into()))
    }
}

impl Samples for Surface<'_> {
    fn height(&self, index @ [x, y]: Index) -> f64 {
        let floor = self.floor.height(index);
        let Some((screens, blocks)) = &self.screens else { return floor };
        let screen = blocks.height([x - screens.origin[0], y - screens.origin[1]]);
        screens.top(floor as f32, screen as f32).into()
    }

    fn floor_at(&self, grid_point: GridPoint) -> Option<f64> {
        self.floor.height_at(grid_point)
    }
}
