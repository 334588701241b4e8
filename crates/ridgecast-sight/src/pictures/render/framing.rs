//! Automatic framing: places the camera when the user has not.

use super::camera::Camera;
use super::options::{RenderOptions, View};
use super::sampling::toward;
use super::subject::Subject;
use super::survey::Survey;
use crate::error::Error;
use ridgecast::{Geometry, HeightField, Hit, Region, Terrain, Vec3};

pub(super) const DEFAULT_SIZE: [usize; 2] = [1280, 720];

/// The rays across and down with which a view is scored.
pub(super) const GRID: [usize; 2] = [24, 20];

/// The part of an endless terrain that is baked to place the camera and choose the colours. For a
/// view from outside, that is the window. For a view from within, it is the 4097² samples around
/// the window's middle, or around a placed camera.
pub(super) fn surroundings(terrain: &Terrain, window: Region, view: View) -> Region {
    const REACH: i64 = 2048;
    let lattice = terrain.lattice();
    let centre = match view {
        View::Scenic | View::Horizon | View::Ground => {
            [0, 1].map(|axis| window.origin()[axis].saturating_add(window.size()[axis] as i64 / 2))
        }
        View::From { camera: position, .. } => [0, 1].map(|axis| {
            ((position.to_array()[axis] - lattice.origin()[axis]) / lattice.cell_size()[axis])
                as i64
        }),
        View::Whole | View::Top => return window,
    };
    Region::new(centre.map(|index| index.saturating_sub(REACH)), [2 * REACH as usize + 1; 2])
}

pub(super) fn place_camera(
    subject: Subject<'_>,
    survey: &Survey,
    view: View,
    options: &RenderOptions,
) -> Result<Camera, Error> {
    let size = options.image_size.unwrap_or(DEFAULT_SIZE);
    match view {
        View::Whole => whole(survey, options, size),
        View::Scenic | View::Horizon => {
            let remedy =
                "for a mesh or a scene, use the whole or the top view, or place the camera";
            let field = subject
                .field()
                .ok_or_else(|| Error::InvalidOption(format!("this view needs ground; {remedy}")))?;
            let camera = scenic(field, survey, options, size)?;
            if view == View::Horizon {
                over_the_peaks(&camera, survey, options)
            } else {
                Ok(camera)
            }
        }
        View::Ground => Err(Error::InvalidOption(
            "the view from the ground needs a recipe's terrain; for anything else, place the camera".to_owned(),
        )),
        View::Top => Ok(top(survey, options.image_size)),
        View::From { camera: position, look_at: target } => Camera::looking(
            position,
            target.unwrap_or(survey.bounds.centre()) - position,
            options.fov,
            size,
        ),
    }
}

fn top(survey: &Survey, size: Option<[usize; 2]>) -> Camera {
    // A vertical sheet has no extent along x or y, so give it a little.
    let Vec3 { x, y, z } = survey.bounds.size();
    let extent = Vec3::new(x.max(survey.span() * 1e-9), y.max(survey.span() * 1e-9), z);
    let size = size.unwrap_or_else(|| {
        let pixels_per_metre = DEFAULT_SIZE[0] as f64 / extent.x.max(extent.y);
        [extent.x, extent.y].map(|metres| ((metres * pixels_per_metre).round() as usize).max(1))
    });
    let [width, height] = size.map(|side| side as f64);
    let half_pixel = (extent.x / width).max(extent.y / height) / 2.0;
    Camera {
        size,
        position: Vec3 { z: survey.bounds.max().z + survey.cell, ..survey.bounds.centre() },
        forward: -Vec3::Z,
        right: Vec3::X * (half_pixel * width),
        up: Vec3::Y * (half_pixel * height),
        has_perspective: false,
        reach: f64::INFINITY,
    }
}

/// The whole view. It looks uphill and a little from the side, from the nearest place that shows
/// every point.
fn whole(survey: &Survey, options: &RenderOptions, size: [usize; 2]) -> Result<Camera, Error> {
    /// The share of the picture that the map may take.
    const FILL: f64 = 0.93;
    let bearing =
        options.bearing.unwrap_or(survey.uphill.x.atan2(survey.uphill.y).to_degrees() + 28.0);
    let centre = survey.bounds.centre();
    let camera = Camera::looking(centre, toward(bearing, -24.0), options.fov, size)?;
    let feet = survey.points.iter().map(|point| Vec3 { z: survey.table_height, ..*point });
    let points: Vec<Vec3> =
        survey.points.iter().copied().chain(feet).map(|point| point - centre).collect();

    // For each axis of the picture, move the frustum's two side planes inward until they touch the
    // subject. They then meet at the nearest place from which it all fits along that axis.
    let mut position = centre;
    let mut backs = [0.0; 2];
    for (back, edge) in backs.iter_mut().zip([camera.right, camera.up]) {
        let (axis, opening) = (edge.normalize(), edge.length() * FILL);
        let reach = |side: f64| {
            points
                .iter()
                .map(|point| side * point.dot(axis) - opening * point.dot(camera.forward))
                .fold(f64::MIN, f64::max)
        };
        position = position + axis * ((reach(1.0) - reach(-1.0)) / 2.0);
        *back = (reach(1.0) + reach(-1.0)) / (2.0 * opening);
    }
    Ok(Camera { position: position - camera.forward * backs[0].max(backs[1]), ..camera })
}

/// Tries views of the highest summits from all sides, and keeps the one that scores best.
fn scenic(
    field: &HeightField,
    survey: &Survey,
    options: &RenderOptions,
    size: [usize; 2],
) -> Result<Camera, Error> {
    let water = options.water.unwrap_or(f64::MIN);
    let floor = survey.bounds.min().z.max(water);
    let width = survey.bounds.size().x.min(survey.bounds.size().y);
    let bearings = options.bearing.map_or_else(
        || (0..16).map(|step| f64::from(step) * 22.5).collect(),
        |bearing| vec![bearing],
    );
    let mut best: Option<(f64, Camera)> = None;
    for summit in summits(survey) {
        let rise = (summit.z - floor).max(survey.cell);
        for (&bearing, distance) in
            bearings.iter().flat_map(|bearing| [3.0, 4.4].map(|rises| (bearing, rises * rise)))
        {
            let distance = distance.max(400.0 * survey.cell).min(0.3 * width);
            let foot = summit - toward(bearing, 0.0) * distance;
            let ground = field.height_at([foot.x, foot.y]).unwrap_or(floor).max(water);
            let position = Vec3 { z: (floor + 0.5 * rise).max(ground + 0.11 * distance), ..foot };
            // The summit goes into the upper third, a little off the middle.
            let summit_elevation = (summit.z - position.z).atan2(distance).to_degrees();
            let half_height = options.fov / 2.0 * size[1] as f64 / size[0] as f64;
            let pitch = (summit_elevation.max(-1.0) - 0.55 * half_height).max(-60.0);
            let camera = Camera::looking(
                position,
                toward(bearing + 0.1 * options.fov, pitch),
                options.fov,
                size,
            )?;
            let score = score(field, &camera, distance, water, &mut |_| {})?
                + 1.5 * rise / survey.relief()
                - 1.5 * (ground - floor) / rise;
            if best.is_none_or(|(best, _)| score > best) {
                best = Some((score, camera));
            }
        }
    }
    best.map(|(_, camera)| camera).ok_or(Error::NothingToDraw)
}

/// The horizon view. It rises and steps back from the scenic view, and puts the horizon a quarter
/// of the way down the picture.
pub(super) fn over_the_peaks(
    scenic: &Camera,
    survey: &Survey,
    options: &RenderOptions,
) -> Result<Camera, Error> {
    let (bearing, relief) = (scenic.bearing(), survey.relief().max(50.0 * survey.cell));
    let foot = scenic.position - toward(bearing, 0.0) * (2.5 * relief);
    let position = Vec3 { z: survey.bounds.max().z + 0.5 * relief, ..foot };
    let pitch = -(0.5 * scenic.up.length()).atan().to_degrees();
    Camera::looking(position, toward(bearing, pitch), options.fov, scenic.size)
}

/// Up to ten of the highest points, well apart. Those in the middle of the map come first.
fn summits(survey: &Survey) -> Vec<Vec3> {
    let (centre, extent) = (survey.bounds.centre(), survey.bounds.size());
    let is_central = |point: &Vec3| {
        (point.x - centre.x).abs() < 0.25 * extent.x && (point.y - centre.y).abs() < 0.25 * extent.y
    };
    let mut points = survey.points.clone();
    points.sort_unstable_by(|a, b| is_central(b).cmp(&is_central(a)).then(b.z.total_cmp(&a.z)));
    let mut summits: Vec<Vec3> = Vec::new();
    for point in points {
        if summits.len() < 10
            && summits.iter().all(|summit| (*summit - point).length() > 0.06 * survey.span())
        {
            summits.push(point);
        }
    }
    summits
}

/// Scores a view from a coarse grid of rays. It favours layers of ridges, some sky and some water,
/// and penalises ground close to the camera. `on_hit` is shown what each ray sees.
pub(super) fn score(
    field: &HeightField,
    camera: &Camera,
    subject_distance: f64,
    water: f64,
    on_hit: &mut dyn FnMut(&Hit),
) -> Result<f64, Error> {
    let (mut sky, mut wet, mut near, mut layers) = (0.0, 0.0, 0.0, 0.0);
    for column in 0..GRID[0] {
        let mut above = None;
        for row in 0..GRID[1] {
            let pixel = [0, 1].map(|axis| {
                ([column, row][axis] as f64 + 0.5) / GRID[axis] as f64 * camera.size[axis] as f64
            });
            let Some(hit) = field.cast_ray(&camera.ray(pixel)?) else {
                sky += 1.0;
                continue;
            };
            on_hit(&hit);
            wet += f64::from(hit.point.z < water);
            near += (1.0 - hit.distance / (0.4 * subject_distance)).max(0.0);
            layers += f64::from(above.is_some_and(|above| above > 1.2 * hit.distance));
            above = Some(hit.distance);
        }
    }
    let [sky, wet, near, layers] =
        [sky, wet, near, layers].map(|count| count / (GRID[0] * GRID[1]) as f64);
    Ok(6.0 * layers - 8.0 * near - 4.0 * (sky - 0.28).abs() + 14.0 * wet.min(0.08)
        - 3.0 * (wet - 0.35).max(0.0))
}
