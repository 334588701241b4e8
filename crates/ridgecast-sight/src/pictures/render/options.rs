//! What to draw, and from where.

use crate::error::Error;
use ridgecast::{Device, Landscape, Vec3, limits::MAX_COORDINATE};
use std::ops::RangeInclusive;

/// The most pixels along a picture's side.
pub const MAX_PICTURE_SIDE: usize = 16_384;

/// What the pixels show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Sunlit ground with shadows, sky light, water and haze.
    #[default]
    Colour,
    /// Grey relief shading with cast shadows.
    Hillshade,
    /// The distance to the ground.
    Depth,
    /// Triangle normals: east as red, north as green, up as blue.
    Normal,
    /// A heat map of the nodes and triangles that each ray [visits](ridgecast::Geometry::visits).
    Cost,
}

/// How the camera finds its place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum View {
    /// The whole subject from outside. In colour a map stands on a plinth.
    Whole,
    /// From within the map, toward a striking summit, with the borders lost in haze. Only for ground.
    Scenic,
    /// Like the scenic view, but from above the peaks, across the ranges to the horizon.
    Horizon,
    /// Straight down without perspective, north up.
    Top,
    /// From a given position.
    From {
        /// Where the camera stands.
        camera: Vec3,
        /// What it looks at; by default the middle of the map.
        look_at: Option<Vec3>,
    },
    /// From the height of an eye, near the middle of the window. Only for an endless terrain.
    Ground,
}

/// The settings of [`render`](crate::render). Angles are degrees; bearings run clockwise from north.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RenderOptions {
    /// What the pixels show.
    pub mode: Mode,
    /// Width and height. By default 1280 × 720, or the map's own shape for the top view.
    pub image_size: Option<[usize; 2]>,
    /// By default the top view for a hillshade, and the whole map otherwise.
    pub view: Option<View>,
    /// The bearing along which the whole or the scenic view looks. By default it is chosen to suit.
    pub bearing: Option<f64>,
    /// The horizontal field of view, 1 to 170.
    pub fov: f64,
    /// The sun's bearing, and its elevation from 0 to 90. By default it lights the view from the side.
    pub sun: Option<[f64; 2]>,
    /// Camera rays per pixel, 1 to 4096. More give smoother edges and light. Depth and cost take one.
    pub samples: u32,
    /// Whose colours the ground gets. By default alpine, or hills under 400 m of relief.
    pub palette: Option<Landscape>,
    /// The height of the water's surface, if there is any.
    pub water: Option<f64>,
    /// The thickness of the haze, 0 to 100.
    pub haze: f64,
    /// How far a view from within an endless terrain reaches, in metres: at most 50,000 cells, and by
    /// default 10,000. The haze thins to match.
    pub horizon: Option<f64>,
    /// The cost that a heat map shows as white, to compare pictures. By default one pixel in a
    /// thousand reaches it.
    pub max_cost: Option<u32>,
    /// Where the rays are traced. For a GPU, the part of an endless terrain that is in view is
    /// baked first. [`Mode::Cost`] needs the CPU.
    pub device: Device,
    /// Whether a colour picture from within an endless terrain shows its scattered objects; by default true.
    pub has_scatter: bool,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            mode: Mode::Colour,
            image_size: None,
            view: None,
            bearing: None,
            fov: 45.0,
            sun: None,
            samples: 4,
            palette: None,
            water: None,
            haze: 1.0,
            horizon: None,
            max_cost: None,
            device: Device::CPU,
            has_scatter: true,
        }
    }
}

impl RenderOptions {
    /// Checks the options as [`render`](crate::render) would, before any map is at hand.
    ///
    /// # Errors
    /// If one is outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        const ANY_BEARING: RangeInclusive<f64> = -360.0..=360.0;
        const ANY_PLACE: RangeInclusive<f64> = -MAX_COORDINATE..=MAX_COORDINATE;
        let check =
            |name: &str, value: f64, range: RangeInclusive<f64>| match range.contains(&value) {
                true => Ok(()),
                false => Err(Error::InvalidOption(format!(
                    "{name} is {value}; use {} to {}",
                    range.start(),
                    range.end()
                ))),
            };
        for &side in self.image_size.iter().flatten() {
            check("a side of the picture", side as f64, 1.0..=MAX_PICTURE_SIDE as f64)?;
        }
        check("the bearing", self.bearing.unwrap_or(0.0), ANY_BEARING)?;
        check("the field of view", self.fov, 1.0..=170.0)?;
        let [bearing, elevation] = self.sun.unwrap_or([0.0; 2]);
        check("the sun's bearing", bearing, ANY_BEARING)?;
        check("the sun's elevation", elevation, 0.0..=90.0)?;
        check("the number of samples", self.samples.into(), 1.0..=4096.0)?;
        check("the water level", self.water.unwrap_or(0.0), ANY_PLACE)?;
        check("the horizon", self.horizon.unwrap_or(1.0), 1e-9..=MAX_COORDINATE)?;
        check("the haze", self.haze, 0.0..=100.0)?;
        check("the greatest cost", self.max_cost.unwrap_or(1).into(), 1.0..=u32::MAX.into())?;
        if self.mode == Mode::Cost && self.device != Device::CPU {
            let cause = "the cost mode counts the CPU's work; draw it on the CPU";
            return Err(Error::InvalidOption(cause.into()));
        }
        if let Some(View::From { camera, look_at }) = self.view {
            for coordinate in [camera].into_iter().chain(look_at).flat_map(Vec3::to_array) {
                check("a coordinate of the camera or its target", coordinate, ANY_PLACE)?;
            }
        }
        Ok(())
    }
}
