//! Renders and plots.

use crate::devices::Residence;
use crate::failure::{Failure, Outcome};
use crate::files::mask_of;
use crate::ground::{RegionParts, region_of};
use crate::jobs::run;
use crate::maps::{Map, parsed};
use crate::records::own;
use crate::sight::{Land, Sight};
use crate::solid::{Body, Solid};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use ridgecast::SceneGeometry;
use ridgecast_io::Frame;
use ridgecast_io::internals::PixelFormat;
use ridgecast_sight::internals::{pixel_bytes, suit_map, suit_world};
use ridgecast_sight::{Mode, Overlay, Picture, Pixels, Plot, RenderOptions, Subject, View};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    image_size: Option<[usize; 2]>,
    mode: String,
    view: Option<String>,
    bearing: Option<f64>,
    camera: Option<[f64; 3]>,
    look_at: Option<[f64; 3]>,
    fov: f64,
    sun: Option<[f64; 2]>,
    samples: u32,
    palette: Option<String>,
    water: Option<f64>,
    is_dry: bool,
    haze: f64,
    horizon: Option<f64>,
    max_cost: Option<u32>,
    device: String,
}

fn chosen<T: Copy>(name: &str, given: &str, choices: &[(&str, T)]) -> Outcome<T> {
    let choice = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(given));
    choice.map(|&(_, value)| value).ok_or_else(|| {
        let known: Vec<_> = choices.iter().map(|(known, _)| known).collect();
        Failure::value(format!("{name} is {given:?}; use one of {known:?}"))
    })
}

impl Settings {
    fn options(&self, py: Python<'_>, frame: &Frame) -> Outcome<RenderOptions> {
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
        ];
        let mut options = RenderOptions::default();
        options.mode = chosen("mode", &self.mode, MODES)?;
        options.view = match (self.camera, &self.view, self.look_at) {
            (Some(camera), None, target) => Some(View::From {
                camera: frame.to_metres(camera),
                look_at: target.map(|target| frame.to_metres(target)),
            }),
            (None, view, None) => {
                view.as_ref().map(|view| chosen("view", view, VIEWS)).transpose()?
            }
            _ => return Err(Failure::value("give either view, or camera and perhaps look_at")),
        };
        (options.image_size, options.bearing, options.fov) =
            (self.image_size, self.bearing, self.fov);
        (options.sun, options.samples, options.water) = (self.sun, self.samples, self.water);
        (options.haze, options.horizon, options.max_cost) =
            (self.haze, self.horizon, self.max_cost);
        options.palette = parsed("palette", self.palette.as_deref())?;
        options.device = Residence::default().device(py, &self.device)?;
        options.validate()?;
        Ok(options)
    }
}

/// The size, the bytes of a pixel, and the pixels. Two bytes are one number, the high one first.
type Raster<'py> = ([usize; 2], usize, Bound<'py, PyArray1<u8>>);

/// With the camera, its target, and what a depth picture's 65535 and 1 stand for.
type Photo<'py> = (Raster<'py>, [[f64; 3]; 2], Option<[f64; 2]>);

fn photo<'py>(py: Python<'py>, picture: Picture, frame: &Frame) -> Photo<'py> {
    let (_, bytes) = pixel_bytes(&picture.pixels);
    let depth = bytes.len() / (picture.size[0] * picture.size[1]);
    let range = if let Pixels::Depth { range, .. } = picture.pixels { Some(range) } else { None };
    let view = [picture.camera, picture.look_at].map(|point| own(frame, point));
    ((picture.size, depth, PyArray1::from_slice(py, &bytes)), view, range)
}

/// The window is a terrain's, and `is_sized` says whether the user chose it.
#[pyfunction]
pub fn render<'py>(
    py: Python<'py>,
    solid: &Solid,
    window: RegionParts,
    is_sized: bool,
    settings: Settings,
) -> Outcome<Photo<'py>> {
    let (body, mut options) = (solid.body.snapshot(py), settings.options(py, &solid.frame)?);
    let picture = run(py, |job| {
        let subject = match &*body {
            Body::Single(SceneGeometry::Terrain(terrain)) => {
                suit_world(
                    &mut options,
                    solid.recipe_file()?,
                    terrain,
                    region_of(window),
                    is_sized,
                )?;
                options.water = options.water.filter(|_| !settings.is_dry);
                Subject::Terrain(terrain, region_of(window))
            }
            Body::Single(SceneGeometry::HeightField(field)) => Subject::Ground(field),
            Body::Single(other) => Subject::Model(other.as_geometry()),
            Body::Scene(stage) => Subject::Scene(&stage.scene),
        };
        Ok(ridgecast_sight::render(subject, &options, &job.progress())?)
    })?;
    Ok(photo(py, picture, &solid.frame))
}

#[pyfunction]
pub fn render_map<'py>(py: Python<'py>, map: &Map, settings: Settings) -> Outcome<Photo<'py>> {
    let options = settings.options(py, &map.0.frame())?;
    let picture = run(py, |job| {
        let mut map = (*map.0).clone();
        suit_map(&options, &mut map);
        Ok(ridgecast_sight::render(&map.into_field()?, &options, &job.progress())?)
    })?;
    Ok(photo(py, picture, &map.0.frame()))
}

fn raster(py: Python<'_>, plot: Plot) -> Raster<'_> {
    (plot.size, 3, PyArray1::from_vec(py, plot.pixels.into_flattened()))
}

#[pyfunction]
pub fn plot_overlay<'py>(
    py: Python<'py>,
    land: Land<'py>,
    values: &Map,
    caption: &str,
    marks: Vec<[f64; 2]>,
) -> Outcome<Raster<'py>> {
    let held = land.hold();
    let plot = run(py, |_| {
        let mask = mask_of(&values.0);
        let overlay = match caption {
            "viewshed" => Overlay::Viewshed(&mask),
            "sunlit" => Overlay::Sunlight(&mask),
            _ => Overlay::Values(&values.0, caption),
        };
        Ok(ridgecast_sight::plot_overlay(&held.ground()?, overlay, &marks)?)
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
    let (held, options) = (land.hold(), sight.options()?);
    let plot = run(py, |_| {
        Ok(ridgecast_sight::plot_profile(&held.ground()?, ends[0], ends[1], &options)?)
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
