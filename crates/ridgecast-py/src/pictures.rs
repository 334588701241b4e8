//! Renders and plots.

use crate::devices::DeviceCache;
use crate::failure::{Failure, Outcome};
use crate::files::mask_of;
use crate::ground::{RegionParts, region_of};
use crate::handle::Handle;
use crate::land::Land;
use crate::maps::{Map, parsed};
use crate::records::own;
use crate::sight::{Sight, on_ground};
use crate::threads::run;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use ridgecast::Vec3;
use ridgecast_io::Frame;
use ridgecast_io::internals::PixelFormat;
use ridgecast_sight::internals::render::{RenderJob, WorldView, pixel_bytes};
use ridgecast_sight::internals::visibility::{
    OBSERVERS_CAPTION, SKY_VIEW_CAPTION, SUN_HOURS_CAPTION,
};
use ridgecast_sight::{Mode, Overlay, Picture, Pixels, Plot, RenderOptions, View};

/// The keywords of `render`. `None` leaves the library's default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    image_size: Option<[usize; 2]>,
    mode: Option<String>,
    view: Option<String>,
    bearing: Option<f64>,
    camera: Option<[f64; 3]>,
    look_at: Option<[f64; 3]>,
    fov: Option<f64>,
    sun: Option<[f64; 2]>,
    samples: Option<u32>,
    palette: Option<String>,
    water: Option<f64>,
    is_dry: bool,
    haze: Option<f64>,
    horizon: Option<f64>,
    max_cost: Option<u32>,
    device: String,
    scatter: Option<bool>,
}

fn chosen<T: Copy>(name: &str, given: &str, choices: &[(&str, T)]) -> Outcome<T> {
    let choice = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(given));
    choice.map(|&(_, value)| value).ok_or_else(|| {
        let known: Vec<_> = choices.iter().map(|(known, _)| known).collect();
        Failure::value(format!("{name} is {given:?}; use one of {known:?}"))
    })
}

impl Settings {
    fn options(&self, py: Python<'_>) -> Outcome<RenderOptions> {
        const MODES: &[(&str, Mode)] = &[
            ("colour", Mode::Colour),
            ("color", Mode::Colour),
            ("hillshade", Mode::Hillshade),
            ("depth", Mode::Depth),
            ("normal", Mode::Normal),
            ("cost", Mode::Cost),
        ];
        const VIEWS: &[(&str, View)] = &[
            ("whole", View::Whole),
            ("scenic", View::Scenic),
            ("horizon", View::Horizon),
            ("top", View::Top),
            ("ground", View::Ground),
        ];
        let mut options = RenderOptions::default();
        if let Some(mode) = &self.mode {
            options.mode = chosen("mode", mode, MODES)?;
        }
        options.view = match (self.camera, &self.view, self.look_at) {
            (Some(camera), None, target) => {
                Some(View::From { camera: camera.into(), look_at: target.map(Vec3::from) })
            }
            (None, view, None) => {
                view.as_ref().map(|view| chosen("view", view, VIEWS)).transpose()?
            }
            _ => return Err(Failure::value("give either view, or camera and perhaps look_at")),
        };
        (options.image_size, options.bearing, options.sun) =
            (self.image_size, self.bearing, self.sun);
        (options.water, options.horizon, options.max_cost) =
            (self.water, self.horizon, self.max_cost);
        options.has_scatter = self.scatter.unwrap_or(options.has_scatter);
        options.fov = self.fov.unwrap_or(options.fov);
        options.samples = self.samples.unwrap_or(options.samples);
        options.haze = self.haze.unwrap_or(options.haze);
        options.palette = parsed("palette", self.palette.as_deref())?;
        options.device = DeviceCache::default().device(py, &self.device)?;
        Ok(options)
    }
}

/// An image: its size, its bytes per pixel, and its bytes. Two bytes per pixel are one big-endian
/// number.
type Raster<'py> = ([usize; 2], usize, Bound<'py, PyArray1<u8>>);

/// An image, the camera's position and target, and the distances that a depth picture's 65535 and 1
/// stand for.
type Photo<'py> = (Raster<'py>, [[f64; 3]; 2], Option<[f64; 2]>);

fn photo<'py>(py: Python<'py>, picture: Picture, frame: &Frame) -> Photo<'py> {
    let (_, bytes) = pixel_bytes(&picture.pixels);
    let depth = bytes.len() / (picture.size[0] * picture.size[1]);
    let range = if let Pixels::Depth { range, .. } = picture.pixels { Some(range) } else { None };
    let view = [picture.camera, picture.look_at].map(|point| own(frame, point));
    ((picture.size, depth, PyArray1::from_slice(py, &bytes)), view, range)
}

/// Draws any geometry. `window` matters only for a terrain, and `is_sized` says whether the user
/// chose its size.
#[pyfunction]
pub fn render<'py>(
    py: Python<'py>,
    handle: &Handle,
    window: RegionParts,
    is_sized: bool,
    settings: Settings,
) -> Outcome<Photo<'py>> {
    let (body, options) = (handle.body.snapshot(py), settings.options(py)?);
    let picture = run(py, |interrupt| {
        let picture = match body.terrain() {
            Ok(terrain) => {
                let (file, window) = (handle.recipe_file()?, region_of(window));
                let view = WorldView { file, terrain, window, is_sized, is_dry: settings.is_dry };
                RenderJob::of_world(view, options)
            }
            Err(_) => RenderJob::of_geometry(body.geometry_ref(), &handle.frame, options),
        };
        Ok(picture?.run(&interrupt.progress())?)
    })?;
    Ok(photo(py, picture, &handle.frame))
}

#[pyfunction]
pub fn render_map<'py>(py: Python<'py>, map: &Map, settings: Settings) -> Outcome<Photo<'py>> {
    let options = settings.options(py)?;
    let picture = run(py, |interrupt| {
        Ok(RenderJob::of_map((*map.0).clone(), options, &|_| {})?.run(&interrupt.progress())?)
    })?;
    Ok(photo(py, picture, &map.0.frame()))
}

fn raster(py: Python<'_>, plot: Plot) -> Raster<'_> {
    (plot.size, 3, PyArray1::from_vec(py, plot.pixels.into_flattened()))
}

/// Draws the raster that Python calls `name` over its ground.
#[pyfunction]
pub fn plot_overlay<'py>(
    py: Python<'py>,
    land: Land<'py>,
    values: &Map,
    name: &str,
    marks: Vec<[f64; 2]>,
) -> Outcome<Raster<'py>> {
    let snapshot = land.snapshot();
    let plot = run(py, |_| {
        let mask = mask_of(&values.0);
        let overlay = match name {
            "viewshed" => Overlay::Viewshed(&mask),
            "sunlit" => Overlay::Sunlight(&mask),
            "observers" => Overlay::Counts(&values.0, OBSERVERS_CAPTION),
            "combinations" => Overlay::Counts(&values.0, "combination:"),
            "sun_hours" => Overlay::Values(&values.0, SUN_HOURS_CAPTION),
            "sky_view" => Overlay::Values(&values.0, SKY_VIEW_CAPTION),
            "least_visible_height" => Overlay::Values(&values.0, "metres to be seen:"),
            _ => return Err(Failure::value(format!("{name} is not a kind of raster"))),
        };
        Ok(ridgecast_sight::plot_overlay(&snapshot.ground()?, overlay, &marks)?)
    })?;
    Ok(raster(py, plot))
}

#[pyfunction]
pub fn plot_profile<'py>(
    py: Python<'py>,
    land: Land<'py>,
    ends: [[f64; 2]; 2],
    sight: Sight,
) -> Outcome<Raster<'py>> {
    let plot = on_ground(py, &land, &sight, |ground, options, _| {
        ridgecast_sight::plot_profile(ground, ends[0], ends[1], options)
    })?;
    Ok(raster(py, plot))
}

#[pyfunction]
pub fn encode_png<'py>(
    py: Python<'py>,
    size: [usize; 2],
    depth: usize,
    pixels: &[u8],
) -> Outcome<Bound<'py, PyBytes>> {
    let format = match depth {
        1 => PixelFormat::Grey8,
        2 => PixelFormat::Grey16,
        _ => PixelFormat::Rgb8,
    };
    let mut encoded = Vec::new();
    py.detach(|| ridgecast_io::internals::encode_png(&mut encoded, size, format, pixels))
        .map_err(Failure::value)?;
    Ok(PyBytes::new(py, &encoded))
}
