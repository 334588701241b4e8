//! The view from the ground: finds open, dry land near a window's middle, from which there is something to see.

use super::objects::Objects;
use super::options::{RenderOptions, View};
use super::sampling::toward;
use crate::error::Error;
use ridgecast::{Geometry, Ray, Region, Terrain, Vec3};

/// Places are tried on a grid with this many on each side, and this many cells between them. The wider grids serve
/// where nothing grows near the middle.
const PLACES: i64 = 7;
const CELLS_APART: [i64; 3] = [36, 150, 600];
/// The share of a view's rays that must meet objects for the search to end.
const ENOUGH_OBJECTS: f64 = 0.2;
const BEARINGS: usize = 8;
/// The rays across and up with which a view is scored.
const FAN: [usize; 2] = [9, 5];
/// An eye's height as a share of the tallest object's, or else of a cell's side.
const EYE_IN_HEIGHTS: f64 = 0.07;
const EYE_IN_CELLS: f64 = 0.17;

pub(super) fn place(
    terrain: &Terrain,
    window: Region,
    objects: Option<&Objects>,
    options: &RenderOptions,
) -> Result<View, Error> {
    let mut nearest = None;
    for cells_apart in CELLS_APART {
        let Some((view, framed)) = best_on_grid(terrain, (window, cells_apart), objects, options)?
        else {
            continue;
        };
        if objects.is_none() || framed >= ENOUGH_OBJECTS {
            return Ok(view);
        }
        nearest = nearest.or(Some(view));
    }
    nearest.ok_or(Error::NothingToDraw)
}

/// The best view, and the share of it that objects fill.
fn best_on_grid(
    terrain: &Terrain,
    (window, cells_apart): (Region, i64),
    objects: Option<&Objects>,
    options: &RenderOptions,
) -> Result<Option<(View, f64)>, Error> {
    let (lattice, surface) = (terrain.lattice(), terrain.surface()?);
    let eye = objects
        .map_or(EYE_IN_CELLS * lattice.cell_size()[0], |objects| EYE_IN_HEIGHTS * objects.height);
    let middle =
        [0, 1].map(|axis| window.origin()[axis].saturating_add(window.size()[axis] as i64 / 2));
    let bearings: Vec<f64> = match options.bearing {
        Some(bearing) => vec![bearing],
        None => (0..BEARINGS).map(|step| step as f64 * 360.0 / BEARINGS as f64).collect(),
    };
    let mut best: Option<(f64, (View, f64))> = None;
    for place in 0..PLACES * PLACES {
        let steps = [place % PLACES, place / PLACES].map(|step| (step - PLACES / 2) * cells_apart);
        let position @ [x, y] =
            lattice.position([0, 1].map(|axis| middle[axis].saturating_add(steps[axis])));
        let Some(ground) = surface.at(position) else { continue };
        // Dry ground has NaN for its water, which `max` passes over.
        let floor = f64::from(
            options.water.map_or(ground.height, |_| ground.height.max(ground.water.surface)),
        );
        let camera = Vec3::new(x, y, floor + eye);
        let footing =
            if floor > ground.height.into() { -5.0 } else { -f64::from(ground.slope()) / 30.0 };
        for &bearing in &bearings {
            let [score, framed] = score(terrain, objects, camera, (bearing, eye), options)?;
            let score = score + footing;
            if best.is_none_or(|(best, _)| score > best) {
                let look_at = camera + toward(bearing, 0.07 * options.fov) * (60.0 * eye);
                best = Some((score, (View::From { camera, look_at: Some(look_at) }, framed)));
            }
        }
    }
    Ok(best.map(|(_, found)| found))
}

/// Favours objects in the middle distance, ground far away and some sky, and penalises whatever is right ahead. Also gives
/// the share of those objects.
fn score(
    terrain: &Terrain,
    objects: Option<&Objects>,
    camera: Vec3,
    (bearing, eye): (f64, f64),
    options: &RenderOptions,
) -> Result<[f64; 2], Error> {
    let (mut blocked, mut framed, mut distant, mut sky) = (0.0, 0.0, 0.0, 0.0);
    for (across, up) in (0..FAN[0]).flat_map(|across| (0..FAN[1]).map(move |up| (across, up))) {
        let aside = (across as f64 / (FAN[0] - 1) as f64 - 0.5) * options.fov;
        let ray =
            Ray::new(camera, toward(bearing + aside, (0.01 + 0.065 * up as f64) * options.fov))?;
        let near = ray.with_max_distance(100.0 * eye)?;
        match objects
            .map_or_else(|| terrain.cast_ray(&near), |objects| objects.forest.cast_ray(&near))
        {
            Some(hit) if hit.distance < 22.0 * eye || hit.part.object().is_none() => blocked += 1.0,
            Some(_) => framed += 1.0,
            None => {
                let far = terrain.cast_ray(&ray.with_max_distance(6e3 * eye)?);
                distant += f64::from(far.is_some_and(|hit| hit.distance > 300.0 * eye));
                sky += f64::from(far.is_none());
            }
        }
    }
    let [blocked, framed, distant, sky]: [f64; 4] =
        [blocked, framed, distant, sky].map(|count| count / (FAN[0] * FAN[1]) as f64);
    let trees = 4.0 * framed.min(0.35) - 2.0 * (framed - 0.5).max(0.0);
    Ok([trees + 3.0 * distant.min(0.25) + 5.0 * sky.min(0.25) - 3.0 * blocked, framed])
}
