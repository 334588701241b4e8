//! Pictures of ground, models and scenes.

mod camera;
mod colour;
mod diagrams;
mod film;
mod framing;
mod heat_map;
mod landform;
mod options;
mod paint;
mod palette;
mod plinth;
mod sampling;
mod scenery;
mod sky;
mod subject;
mod suit;
mod survey;
mod texture;

pub use options::{MAX_PICTURE_SIDE, Mode, RenderOptions, View};
pub use subject::Subject;
pub use suit::{suit_map, suit_world};

use crate::baking::bake_around;
use crate::error::Error;
use camera::Camera;
use colour::Rgb;
use film::Film;
use ridgecast::{Device, HeightField, Terrain, Vec3};
use ridgecast_io::internals::{PixelFormat, write_png};
use ridgecast_io::{FileError, Progress};
use sampling::toward;
use scenery::Scenery;
use std::borrow::Cow;
use std::path::Path;
use survey::Survey;

/// A finished picture, with the camera that took it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Width and height.
    pub size: [usize; 2],
    /// Row-major, top row first.
    pub pixels: Pixels,
    /// Where the camera stood.
    pub camera: Vec3,
    /// A point in the middle of its view.
    pub look_at: Vec3,
}

impl Picture {
    /// Saves it as a PNG, whole or not at all. Depth has 16 bits.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let (format, bytes) = pixel_bytes(&self.pixels);
        write_png(path, self.size, format, &bytes)
    }
}

/// As a PNG holds them.
pub fn pixel_bytes(pixels: &Pixels) -> (PixelFormat, Cow<'_, [u8]>) {
    match pixels {
        Pixels::Colour(colours) | Pixels::Cost { colours, .. } => {
            (PixelFormat::Rgb8, colours.as_flattened().into())
        }
        Pixels::Grey(levels) => (PixelFormat::Grey8, levels.into()),
        Pixels::Depth { levels, .. } => {
            (PixelFormat::Grey16, levels.iter().flat_map(|level| level.to_be_bytes()).collect())
        }
    }
}

/// The pixels of a [`Picture`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pixels {
    /// Red, green and blue.
    Colour(Vec<[u8; 3]>),
    /// Brightness.
    Grey(Vec<u8>),
    /// Distances along the camera's rays, scaled linearly; 0 is a miss.
    Depth {
        /// 65535 at the nearest distance, 1 at the farthest.
        levels: Vec<u16>,
        /// Those two distances, in metres.
        range: [f64; 2],
    },
    /// From black through purple, red and yellow to white.
    Cost {
        /// Red, green and blue.
        colours: Vec<[u8; 3]>,
        /// The nodes plus triangles that white stands for. Black is none, and the scale is linear.
        max_cost: u32,
    },
}

/// Draws `subject` on rayon's current thread pool, and tells `progress` the share that is done.
/// The picture does not depend on the number of threads.
///
/// # Errors
/// If an option is out of range, or the subject has no triangles.
pub fn render<'a>(
    subject: impl Into<Subject<'a>>,
    options: &RenderOptions,
    progress: Progress<'_>,
) -> Result<Picture, Error> {
    draw(subject.into(), options, progress)
}

fn draw(
    whole: Subject<'_>,
    options: &RenderOptions,
    progress: Progress<'_>,
) -> Result<Picture, Error> {
    options.validate()?;
    let view = options.view.unwrap_or(if options.mode == Mode::Hillshade {
        View::Top
    } else {
        View::Whole
    });
    // An endless terrain is surveyed and framed on a stored part. Costs are those of that part too.
    let stored;
    let (mut subject, mut framed) = (whole, whole);
    if let Subject::Terrain(terrain, window) = whole {
        stored = terrain.bake(framing::surroundings(terrain, window, view))?;
        framed = Subject::Ground(&stored);
        if matches!(view, View::Whole | View::Top) || options.mode == Mode::Cost {
            subject = framed;
        }
    }
    let (mut survey, mut geometry) = (Survey::of(framed)?, subject.geometry());
    let mut camera = framing::place_camera(framed, &survey, view, options)?;
    if let Subject::Terrain(..) = subject {
        survey.horizon = Some(checked_horizon(options, survey.cell)?);
    }
    camera.reach = survey.horizon.map_or(camera.reach, |horizon| {
        horizon + (camera.position.z - survey.bounds.max().z).max(0.0)
    });
    let baked;
    if let (Subject::Terrain(terrain, _), Some(horizon)) = (subject, survey.horizon)
        && options.device != Device::CPU
    {
        baked = bake_in_view(terrain, &camera, horizon, survey.cell)?;
        geometry = &baked;
    }
    // Maps are lit from the north-west by convention, or their relief seems inverted.
    let [bearing, elevation] = options.sun.unwrap_or(if view == View::Top {
        [315.0, 45.0]
    } else {
        match subject {
            Subject::Ground(_) | Subject::Terrain(..) => [camera.bearing() - 105.0, 23.0],
            Subject::Model(_) | Subject::Scene(_) => [camera.bearing() - 130.0, 42.0],
        }
    });
    let sun = toward(bearing, elevation);

    let film = Film { camera, samples: options.samples, device: &options.device, progress };
    if options.mode != Mode::Colour {
        options.device.load(geometry)?;
    }
    let pixels = match options.mode {
        Mode::Colour => {
            let scenery = Scenery::new(subject, geometry, &survey, view, sun, options)?;
            options.device.load(scenery.geometry())?;
            Pixels::Colour(film.expose(
                |rays, samples, scratch, light| scenery.trace(rays, samples, scratch, light),
                |light, sample| {
                    let sum = light.iter().fold(Rgb::default(), |sum, &light| sum + light);
                    (sum * (1.0 / light.len() as f32)).to_display(sample.dither())
                },
            )?)
        }
        Mode::Hillshade => Pixels::Grey(diagrams::hillshade(&film, subject, geometry, sun)?),
        Mode::Normal => Pixels::Colour(diagrams::normals(&film, geometry)?),
        Mode::Depth => {
            let (levels, range) = diagrams::depth(film, geometry)?;
            Pixels::Depth { levels, range }
        }
        Mode::Cost => {
            let (colours, max_cost) = heat_map::draw(film, geometry, options.max_cost)?;
            Pixels::Cost { colours, max_cost }
        }
    };
    let look_at =
        camera.position + camera.forward * (survey.bounds.centre() - camera.position).length();
    Ok(Picture { size: camera.size, pixels, camera: camera.position, look_at })
}

/// With a margin around it, from where shadows fall into the view.
fn bake_in_view(
    terrain: &Terrain,
    camera: &Camera,
    horizon: f64,
    cell: f64,
) -> Result<HeightField, Error> {
    const MARGIN_CELLS: f64 = 1000.0;
    const STEPS: u32 = 16;
    let mut points = vec![camera.position];
    for shares in (0..=STEPS).flat_map(|across| (0..=STEPS).map(move |down| [across, down])) {
        let pixel = [0, 1]
            .map(|axis| camera.size[axis] as f64 * f64::from(shares[axis]) / f64::from(STEPS));
        points.push(camera.ray(pixel)?.point_at(camera.reach));
    }
    bake_around(terrain, points, horizon.min(MARGIN_CELLS * cell))
}

/// The ground in view, and so the time for a picture, grows with the square of the horizon.
fn checked_horizon(options: &RenderOptions, cell: f64) -> Result<f64, Error> {
    const USUAL_CELLS: f64 = 10_000.0;
    const MOST_CELLS: f64 = 50_000.0;
    match options.horizon.unwrap_or(USUAL_CELLS * cell) {
        metres if metres <= MOST_CELLS * cell => Ok(metres),
        metres => Err(Error::InvalidOption(format!(
            "the horizon is {metres}; use at most {} m, or a coarser level of detail",
            MOST_CELLS * cell
        ))),
    }
}
