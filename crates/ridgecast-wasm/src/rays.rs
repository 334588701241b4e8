//! Rays, one by one and in batches.

use crate::Outcome;
use crate::arguments::{query, triples};
use crate::geometry::Handle;
use crate::results::{ToJs, list, record};
use ridgecast::internals::support::extend_rays;
use ridgecast::{Hit, InstanceId, Ray, Vec3};
use wasm_bindgen::prelude::*;

/// A batch is cast in blocks whose rays and hits stay in the processor's cache.
const BLOCK: usize = 4096;

/// From its origin, its direction and its greatest distance. One typed array crosses the border much sooner than two lists.
fn ray_of(numbers: &[f64]) -> Outcome<Ray> {
    let &[x, y, z, east, north, up, max_distance] = numbers else {
        return Err(JsError::new("this needs a ray"));
    };
    Ok(Ray::new([x, y, z], [east, north, up])?.with_max_distance(max_distance)?)
}

/// Each array has one entry for every ray, or one for all.
struct Batch<'a> {
    origins: &'a [[f64; 3]],
    directions: &'a [[f64; 3]],
    max_distances: &'a [f64],
    count: usize,
}

impl<'a> Batch<'a> {
    fn new(origins: &'a [f64], directions: &'a [f64], max_distances: &'a [f64]) -> Outcome<Self> {
        let (origins, directions) =
            (triples("origins", origins)?, triples("directions", directions)?);
        let counts @ [starts, ways, limits] =
            [origins.len(), directions.len(), max_distances.len()];
        let count = counts.into_iter().find(|&count| count != 1).unwrap_or(1);
        match counts.iter().all(|&own| own == 1 || own == count) {
            true => Ok(Self { origins, directions, max_distances, count }),
            false => Err(JsError::new(&format!(
                "there are {starts} origins, {ways} directions and {limits} distances; give one for each ray, or one for all"
            ))),
        }
    }

    fn for_each_block(&self, mut cast: impl FnMut(usize, &[Ray]) -> Outcome<()>) -> Outcome<()> {
        fn at<T: Copy>(values: &[T], ray: usize) -> T {
            values[ray.min(values.len() - 1)]
        }
        let mut rays = Vec::new();
        for first in (0..self.count).step_by(BLOCK) {
            let lines = (first..self.count.min(first + BLOCK)).map(|ray| {
                let [origin, direction] = [self.origins, self.directions].map(|all| at(all, ray));
                (Vec3::from(origin), Vec3::from(direction), at(self.max_distances, ray))
            });
            rays.clear();
            extend_rays(&mut rays, lines)
                .map_err(|error| JsError::new(&format!("ray {}: {error}", first + rays.len())))?;
            cast(first, &rays)?;
        }
        Ok(())
    }
}

/// A block of hits as columns. They are copied to the caller's arrays, so a batch takes no more of the module's memory.
#[derive(Default)]
struct Columns {
    distance: Vec<f64>,
    point: Vec<[f64; 3]>,
    normal: Vec<[f64; 3]>,
    instance: Vec<i32>,
    triangle: Vec<i32>,
    cell: Vec<[f64; 2]>,
}

impl Columns {
    fn fill(&mut self, hits: &[Option<Hit>]) {
        fn refill<T: Copy>(
            column: &mut Vec<T>,
            hits: &[Option<Hit>],
            none: T,
            of: impl Fn(&Hit) -> Option<T>,
        ) {
            column.clear();
            column.extend(hits.iter().map(|hit| hit.as_ref().and_then(&of).unwrap_or(none)));
        }
        let index = |index: usize| index as i32;
        refill(&mut self.distance, hits, f64::INFINITY, |hit| Some(hit.distance));
        refill(&mut self.point, hits, [f64::NAN; 3], |hit| Some(hit.point.to_array()));
        refill(&mut self.normal, hits, [f64::NAN; 3], |hit| Some(hit.normal.to_array()));
        refill(&mut self.instance, hits, -1, |hit| {
            hit.part.instance().map(InstanceId::index).map(index)
        });
        refill(&mut self.triangle, hits, -1, |hit| hit.part.triangle().map(index));
        refill(&mut self.cell, hits, [f64::NAN; 2], |hit| {
            Some(hit.part.cell()?.map(|at| at as f64))
        });
    }
}

#[wasm_bindgen]
impl Handle {
    pub fn cast_ray(&self, ray: &[f64], options: JsValue) -> Outcome {
        Ok(self.0.queries().cast_ray_with(&ray_of(ray)?, &query(options)?).to_js())
    }

    pub fn cast_ray_any(&self, ray: &[f64], options: JsValue) -> Outcome<bool> {
        Ok(self.0.queries().cast_ray_any_with(&ray_of(ray)?, &query(options)?))
    }

    pub fn cast_ray_all(&self, ray: &[f64], options: JsValue) -> Outcome {
        let (ray, mut crossings) = (ray_of(ray)?, Vec::new());
        self.0.queries().cast_ray_all_with(&ray, &query(options)?, &mut crossings);
        Ok(list(&crossings))
    }

    pub fn cast_rays(
        &self,
        origins: &[f64],
        directions: &[f64],
        max_distances: &[f64],
        options: JsValue,
    ) -> Outcome {
        let (batch, options) = (Batch::new(origins, directions, max_distances)?, query(options)?);
        let count = batch.count as u32;
        let [distance, point, normal, cell] =
            [1, 3, 3, 2].map(|width| js_sys::Float64Array::new_with_length(width * count));
        let [instance, triangle] = [count; 2].map(js_sys::Int32Array::new_with_length);
        let (mut hits, mut columns) = (Vec::new(), Columns::default());
        batch.for_each_block(|first, rays| {
            self.0.queries().cast_rays_with(rays, &options, &mut hits);
            columns.fill(&hits);
            let (first, end) = (first as u32, (first + rays.len()) as u32);
            distance.subarray(first, end).copy_from(&columns.distance);
            point.subarray(3 * first, 3 * end).copy_from(columns.point.as_flattened());
            normal.subarray(3 * first, 3 * end).copy_from(columns.normal.as_flattened());
            instance.subarray(first, end).copy_from(&columns.instance);
            triangle.subarray(first, end).copy_from(&columns.triangle);
            cell.subarray(2 * first, 2 * end).copy_from(columns.cell.as_flattened());
            Ok(())
        })?;
        Ok(record! {
            distance: JsValue::from(distance),
            point: JsValue::from(point),
            normal: JsValue::from(normal),
            instance: JsValue::from(instance),
            triangle: JsValue::from(triangle),
            cell: JsValue::from(cell),
        })
    }

    pub fn cast_rays_any(
        &self,
        origins: &[f64],
        directions: &[f64],
        max_distances: &[f64],
        options: JsValue,
    ) -> Outcome<Vec<u8>> {
        let (batch, options) = (Batch::new(origins, directions, max_distances)?, query(options)?);
        let (mut all, mut blocked) = (Vec::with_capacity(batch.count), Vec::new());
        batch.for_each_block(|_, rays| {
            self.0.queries().cast_rays_any_with(rays, &options, &mut blocked);
            all.extend(blocked.iter().map(|&is_blocked| u8::from(is_blocked)));
            Ok(())
        })?;
        Ok(all)
    }

    pub fn ray_distances(
        &self,
        origins: &[f64],
        directions: &[f64],
        max_distances: &[f64],
        options: JsValue,
    ) -> Outcome<Vec<f32>> {
        let (batch, options) = (Batch::new(origins, directions, max_distances)?, query(options)?);
        let mut distances = vec![0.0; batch.count];
        batch.for_each_block(|first, rays| {
            Ok(self.0.queries().ray_distances_with(
                rays,
                &options,
                &mut distances[first..][..rays.len()],
            )?)
        })?;
        Ok(distances)
    }
}
