//! Batches of rays.

use crate::failure::{Failure, Outcome};
use crate::handle::{Body, Filter, Handle};
use crate::records::{Flag, NOWHERE, columns_of, own};
use crate::rows::{Argument, Rows};
use crate::table::{Plan, Table, gather, record, tabulate_as, tabulate_each};
use crate::threads::run;
use pyo3::prelude::*;
use ridgecast::internals::state::{foothold, spawn};
use ridgecast::internals::support::extend_rays;
use ridgecast::{Convex, CrossingKind, Device, Geometry, Hit, Ray, SceneGeometry, Vec3};
use ridgecast_io::Frame;
use std::ops::Range;

/// The batch's shape, the origins, the directions and the limits.
#[derive(FromPyObject)]
pub struct RayArguments<'py>(Vec<usize>, Argument<'py>, Argument<'py>, Argument<'py>);

struct Rays<'a> {
    origins: Rows<'a, 3>,
    directions: Rows<'a, 3>,
    limits: Rows<'a, 1>,
    frame: Frame,
}

impl<'a> Rays<'a> {
    fn new(arguments: &'a RayArguments<'_>, handle: &Handle) -> Outcome<Self> {
        let RayArguments(shape, origins, directions, limits) = arguments;
        let (origins, directions) = (origins.rows(shape)?, directions.rows(shape)?);
        Ok(Self { origins, directions, limits: limits.rows(shape)?, frame: handle.frame })
    }

    #[inline(always)]
    fn origin(&self, index: usize) -> Vec3 {
        match self.origins.get(index) {
            origin if self.frame.scale() == [1.0; 3] => origin.into(),
            origin => self.frame.to_metres(origin),
        }
    }

    #[inline(always)]
    fn ray(&self, index: usize) -> Result<Ray, ridgecast::Error> {
        Ray::new(self.origin(index), self.directions.get(index))?
            .with_max_distance(self.limits.get(index)[0])
    }

    #[cold]
    fn error_at(&self, index: usize, error: ridgecast::Error) -> Failure {
        let is_good = |direction: [f64; 3]| Ray::new(self.origin(index), direction).is_ok();
        match (is_good([1.0; 3]), is_good(self.directions.get(index))) {
            (false, _) => self.origins.error_at(index, error),
            (_, false) => self.directions.error_at(index, error),
            _ => self.limits.error_at(index, error),
        }
    }

    fn run<'s>(&self, range: Range<usize>, scratch: &'s mut Scratch) -> Outcome<&'s [Ray]> {
        let Scratch { origins, directions, limits, rays } = scratch;
        rays.clear();
        if self.frame == Frame::METRES {
            let lines = self
                .origins
                .run(range.clone(), origins)
                .iter()
                .zip(self.directions.run(range.clone(), directions));
            let rows = lines.zip(self.limits.run(range.clone(), limits));
            // A bad ray ends the list, and is named below.
            let _ = extend_rays(
                rays,
                rows.map(|((&origin, &direction), &[limit])| {
                    (origin.into(), direction.into(), limit)
                }),
            );
        }
        // Rays remain only if their origins must be converted to metres, or if one is invalid and
        // must be named in the error.
        for index in range.skip(rays.len()) {
            rays.push(self.ray(index).map_err(|error| self.error_at(index, error))?);
        }
        Ok(rays)
    }
}

#[derive(Default)]
struct Scratch {
    origins: Vec<[f64; 3]>,
    directions: Vec<[f64; 3]>,
    limits: Vec<[f64; 1]>,
    rays: Vec<Ray>,
}

/// A hit that stands in for a miss, so that filling a column needs no branch. It is taken from a
/// convex shape, whose hits have no instance or cell.
fn miss() -> Outcome<Hit> {
    let hit = Convex::sphere(1.0)?.cast_ray(&Ray::new(Vec3::ZERO, Vec3::Z)?);
    let mut hit = hit.ok_or_else(|| Failure::value("a ray left a sphere unseen"))?;
    (hit.distance, hit.point, hit.normal) = (f64::INFINITY, NOWHERE.into(), NOWHERE.into());
    Ok(hit)
}

record!(HitRow {
    distance: f64,
    point: [f64; 3],
    normal: [f64; 3],
    weights: [f64; 2],
    foothold: [f32; 4],
    instance: i32,
    cell: [i64; 2],
    triangle: i32,
    query: i64,
    kind: i8,
});

impl HitRow {
    #[inline(always)]
    fn of(hit: &Hit, frame: &Frame) -> Self {
        let ((instance, cell, triangle), [_, weights @ ..]) =
            (columns_of(Some(hit.part)), hit.barycentric());
        Self {
            distance: hit.distance,
            point: own(frame, hit.point),
            normal: hit.normal.into(),
            weights,
            foothold: foothold(hit),
            instance,
            cell,
            triangle,
            query: 0,
            kind: 0,
        }
    }
}

fn plan(py: Python<'_>, body: &Body, device: &Device) -> Outcome<Plan<'static>> {
    let skipped: &[&str] = match body {
        Body::Scene(_) => &["query", "kind"],
        Body::Single(SceneGeometry::Mesh(_)) => &["query", "kind", "instance", "cell"],
        Body::Single(_) => &["query", "kind", "instance"],
    };
    if *device != Device::CPU {
        run(py, |_| Ok(device.load(body.geometry())?))?;
        return Ok(Plan { skipped, ..Plan::of(1 << 16) });
    }
    // A ray on endless ground can take milliseconds and bakes tiles on the pool, so its tasks are
    // shorter and never run on the calling thread.
    let is_endless = body.is_endless();
    Ok(Plan { rows_per_task: if is_endless { 64 } else { 256 }, is_brief: !is_endless, skipped })
}

#[pyfunction]
pub fn cast_rays<'py>(
    py: Python<'py>,
    handle: &Handle,
    rays: RayArguments<'py>,
    filter: Filter,
    device: &str,
) -> Outcome<Table<'py>> {
    let (body, device) = (handle.body.snapshot(py), handle.device_cache.device(py, device)?);
    let (shape, rays) = (&rays.0, Rays::new(&rays, handle)?);
    let cast = |range, scratch: &mut _, hits: &mut _| {
        let list = rays.run(range, scratch)?;
        Ok(filter.with(|options| device.cast_rays(body.geometry(), list, options, hits))?)
    };
    let (plan, frame, miss) = (plan(py, &body, &device)?, &rays.frame, &miss()?);
    tabulate_as(
        py,
        shape,
        plan,
        cast,
        #[inline(always)]
        |hit: &Option<Hit>| HitRow::of(hit.as_ref().unwrap_or(miss), frame),
    )
}

#[pyfunction]
pub fn cast_rays_any<'py>(
    py: Python<'py>,
    handle: &Handle,
    rays: RayArguments<'py>,
    filter: Filter,
    device: &str,
) -> Outcome<Table<'py>> {
    let (body, device) = (handle.body.snapshot(py), handle.device_cache.device(py, device)?);
    let (shape, rays) = (&rays.0, Rays::new(&rays, handle)?);
    let cast = |range, scratch: &mut _, blocked: &mut _| {
        let list = rays.run(range, scratch)?;
        Ok(filter.with(|options| device.cast_rays_any(body.geometry(), list, options, blocked))?)
    };
    tabulate_as(py, shape, plan(py, &body, &device)?, cast, |&value| Flag { value })
}

record!(Distance { value: f32 });

#[pyfunction]
pub fn ray_distances<'py>(
    py: Python<'py>,
    handle: &Handle,
    rays: RayArguments<'py>,
    filter: Filter,
) -> Outcome<Table<'py>> {
    let (body, shape, rays) = (handle.body.snapshot(py), &rays.0, Rays::new(&rays, handle)?);
    let cast = |range, scratch: &mut _, distances: &mut Vec<f32>| {
        let list = rays.run(range, scratch)?;
        distances.resize(list.len(), 0.0);
        Ok(filter.with(|options| body.geometry().ray_distances_with(list, options, distances))?)
    };
    tabulate_as(py, shape, plan(py, &body, &Device::CPU)?, cast, |&value| Distance { value })
}

#[pyfunction]
pub fn cast_rays_all<'py>(
    py: Python<'py>,
    handle: &Handle,
    rays: RayArguments<'py>,
    filter: Filter,
) -> Outcome<Table<'py>> {
    let (body, count, rays) =
        (handle.body.snapshot(py), rays.0.iter().product(), Rays::new(&rays, handle)?);
    gather(py, count, |index, crossings, rows| {
        let ray = rays.ray(index).map_err(|error| rays.error_at(index, error))?;
        filter.with(|options| body.geometry().cast_ray_all_with(&ray, options, crossings));
        rows.extend(crossings.iter().map(|crossing| {
            let kind = match crossing.kind() {
                CrossingKind::Entering => 1,
                CrossingKind::Leaving => -1,
                CrossingKind::Touching => 0,
            };
            HitRow { query: index as i64, kind, ..HitRow::of(&crossing.hit, &rays.frame) }
        }));
        Ok(())
    })
}

record!(Origin { value: [f64; 3] });

#[pyfunction]
pub fn spawn_origins<'py>(
    py: Python<'py>,
    shape: Vec<usize>,
    hits: [Argument<'py>; 3],
    directions: Argument<'py>,
    frame: crate::handle::FrameParts,
) -> Outcome<Table<'py>> {
    let (frame, [points, normals, footholds]) = (crate::handle::frame_of(frame), &hits);
    let (points, normals) = (points.rows::<3>(&shape)?, normals.rows::<3>(&shape)?);
    let (footholds, directions) = (footholds.rows(&shape)?, directions.rows::<3>(&shape)?);
    tabulate_each(py, &shape, Plan { is_brief: true, ..Plan::of(4096) }, |index| {
        let place = [frame.to_metres(points.get(index)), normals.get(index).into()];
        if place[0].x.is_nan() {
            return Ok(Origin { value: NOWHERE });
        }
        let ray =
            spawn(place, footholds.get(index).map(|own| own as f32), directions.get(index).into());
        Ok(Origin {
            value: own(&frame, ray.map_err(|error| directions.error_at(index, error))?.origin()),
        })
    })
}
