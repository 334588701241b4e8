//! A distribution ray tracer for ground, models and scenes: sets up the camera and the sun, and
//! runs the pass that the mode asks for.

mod camera;
mod colour;
mod film;
mod framing;
mod heat_map;
mod integrator;
mod materials;
mod model_colours;
mod options;
mod passes;
mod picture;
mod plinth;
mod sampling;
mod shading_normal;
mod sky;
mod subject;
mod surfaces;
mod survey;
mod texture;

pub use options::{MAX_PICTURE_SIDE, Mode, RenderOptions, View};
pub use picture::{Picture, Pixels, pixel_bytes};
pub use subject::Subject;

use crate::error::Error;
use crate::ground::baking::bake_around;
use camera::Camera;
use colour::Rgb;
use film::Film;
use integrator::Integrator;
use ridgecast::{Device, HeightField, Terrain};
use ridgecast_io::Progress;
use sampling::toward;
use survey::Survey;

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
    // An endless terrain is surveyed and framed on a baked part of it. Views from outside and heat
    // maps also trace that part, and not the terrain.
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
            let integrator = Integrator::new(subject, geometry, &survey, view, sun, options)?;
            options.device.load(integrator.geometry())?;
            Pixels::Colour(film.trace_pixels(
                |rays, samples, scratch, light| integrator.trace(rays, samples, scratch, light),
                |light, sample| {
                    let sum = light.iter().fold(Rgb::default(), |sum, &light| sum + light);
                    (sum * (1.0 / light.len() as f32)).to_display(sample.dither())
                },
            )?)
        }
        Mode::Hillshade => Pixels::Grey(passes::hillshade(&film, subject, geometry, sun)?),
        Mode::Normal => Pixels::Colour(passes::normals(&film, geometry)?),
        Mode::Depth => {
            let (levels, range) = passes::depth(film, geometry)?;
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

/// Bakes the ground that the camera can see, with a margin from which shadows can fall into the
/// view.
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

/// How far the view of an endless terrain reaches, in metres. It is limited because the ground in
/// view, and so the time for a picture, grows with its square.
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
