//! A distribution ray tracer for ground, models and scenes: sets up the camera and the sun, and
//! runs the pass that the mode asks for.

mod camera;
mod colour;
mod film;
mod framing;
mod ground_view;
mod heat_map;
mod integrator;
mod model_colours;
mod objects;
mod options;
mod overview;
mod passes;
mod picture;
mod plinth;
mod sampling;
mod shading_normal;
mod sky;
mod subject;
mod surfaces;
mod survey;

pub use options::{MAX_PICTURE_SIDE, Mode, RenderOptions, View};
pub use picture::{Picture, Pixels, pixel_bytes};
pub use subject::Subject;

use crate::error::Error;
use crate::ground::baking::bake_around;
use camera::Camera;
use colour::Rgb;
use film::Film;
use integrator::Integrator;
use objects::Objects;
use overview::Overview;
use ridgecast::{Device, HeightField, Terrain};
use ridgecast_io::Progress;
use sampling::toward;
use subject::is_continent;
use surfaces::Surfaces;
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
    let is_from_within = !matches!(view, View::Whole | View::Top);
    let objects = whole
        .terrain()
        .filter(|_| options.has_scatter && is_from_within)
        .map(Objects::of)
        .transpose()?
        .flatten();
    // A low sun would leave a forest in its own shade.
    let wants_high_sun = view == View::Ground && objects.is_some();
    let view = match (view, whole) {
        (View::Ground, Subject::Terrain(terrain, window)) => {
            ground_view::place(terrain, window, objects.as_ref(), options)?
        }
        _ => view,
    };
    let (stored, mut survey, mut camera) = frame(whole, view, options)?;
    let subject = stored.as_ref().map_or(whole, Subject::Ground);
    let mut geometry = subject.geometry();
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
            Subject::Ground(_) | Subject::Terrain(..) if !wants_high_sun => {
                [camera.bearing() - 105.0, 23.0]
            }
            _ => [camera.bearing() - 130.0, 42.0],
        }
    });
    let sun = toward(bearing, elevation);

    let film = Film { camera, samples: options.samples, device: &options.device, progress };
    if options.mode != Mode::Colour {
        options.device.load(geometry)?;
    }
    let pixels = match options.mode {
        Mode::Colour => {
            let surfaces =
                Surfaces::new(subject, whole.terrain(), &survey, (view, camera), options)?
                    .with_objects(objects.map(|objects| objects.seen_from(camera.position)));
            let integrator = Integrator::new(surfaces, geometry, &survey, view, sun, options)?;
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

/// Surveys the subject and places the camera. An endless terrain is surveyed on a baked part of
/// it. That part is returned if it is traced too, as for views from outside and for heat maps.
fn frame(
    whole: Subject<'_>,
    view: View,
    options: &RenderOptions,
) -> Result<(Option<HeightField>, Survey, Camera), Error> {
    let Subject::Terrain(terrain, window) = whole else {
        let survey = Survey::of(whole)?;
        let camera = framing::place_camera(whole, &survey, view, options)?;
        return Ok((None, survey, camera));
    };
    let (region, is_outside) =
        (framing::surroundings(terrain, window, view), matches!(view, View::Whole | View::Top));
    if is_outside || !is_continent(terrain) {
        let stored = terrain.bake(region)?;
        let (_, survey, camera) = frame(Subject::Ground(&stored), view, options)?;
        return Ok(((is_outside || options.mode == Mode::Cost).then_some(stored), survey, camera));
    }
    let overview = Overview::around(terrain, region)?;
    let coarse = Subject::Ground(&overview.field);
    let survey = Survey { cell: terrain.lattice().cell_size()[0], ..Survey::of(coarse)? };
    let camera = match view {
        View::From { .. } => framing::place_camera(coarse, &survey, view, options)?,
        _ => overview.camera(&survey, view, options)?,
    };
    let placed = View::From { camera: camera.position, look_at: None };
    let bake = || terrain.bake(framing::surroundings(terrain, window, placed));
    Ok(((options.mode == Mode::Cost).then(bake).transpose()?, survey, camera))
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
