//! The ground that Python passes to a job of sight.

use crate::failure::Outcome;
use crate::handle::{Body, Handle};
use crate::map_files::OpenMap;
use crate::maps::Map;
use pyo3::prelude::*;
use ridgecast_io::{HeightMap, MapFile};
use ridgecast_sight::Ground;
use std::sync::Arc;

#[derive(FromPyObject)]
pub struct Land<'py> {
    heights: Heights<'py>,
    sea_level: Option<f64>,
    screens: Option<Heights<'py>>,
    are_screens_above_ground: bool,
}

#[derive(FromPyObject)]
enum Heights<'py> {
    Map(Bound<'py, Map>),
    File(Bound<'py, OpenMap>),
    Terrain(Bound<'py, Handle>),
}

/// A snapshot of that ground, which can be used without the GIL.
pub struct GroundSnapshot {
    heights: Snapshot,
    sea_level: Option<f64>,
    screens: Option<Snapshot>,
    are_screens_above_ground: bool,
}

enum Snapshot {
    Map(Arc<HeightMap>),
    File(Arc<MapFile<'static>>),
    Terrain(Arc<Body>),
}

impl Land<'_> {
    pub fn snapshot(&self) -> GroundSnapshot {
        let Self { sea_level, are_screens_above_ground, .. } = *self;
        let (heights, screens) =
            (self.heights.snapshot(), self.screens.as_ref().map(Heights::snapshot));
        GroundSnapshot { heights, sea_level, screens, are_screens_above_ground }
    }
}

impl Heights<'_> {
    fn snapshot(&self) -> Snapshot {
        match self {
            Self::Map(map) => Snapshot::Map(map.get().0.clone()),
            Self::File(map) => Snapshot::File(map.get().file.clone()),
            Self::Terrain(handle) => Snapshot::Terrain(handle.get().body.snapshot(handle.py())),
        }
    }
}

impl GroundSnapshot {
    pub fn ground(&self) -> Outcome<Ground<'_>> {
        let mut ground = self.heights.ground()?;
        if let Some(metres) = self.sea_level {
            ground = ground.with_sea_level(metres)?;
        }
        Ok(match &self.screens {
            Some(screens) if self.are_screens_above_ground => {
                ground.with_screen_heights(screens.ground()?)?
            }
            Some(screens) => ground.with_screens(screens.ground()?)?,
            None => ground,
        })
    }
}

impl Snapshot {
    fn ground(&self) -> Outcome<Ground<'_>> {
        Ok(match self {
            Self::Map(map) => Ground::of_map(map)?,
            Self::File(file) => Ground::of_file(file),
            Self::Terrain(body) => Ground::of_terrain(body.terrain()?),
        })
    }
}
