//! Ray casting of a scan's beams, in batches. It serves any sensor, geometry and device.

use super::beams::Beams;
use crate::error::Error;
use ridgecast::internals::support::prefetch_item;
use ridgecast::{Device, Geometry, Hit, QueryOptions, Ray};
use ridgecast_io::ScanPoint;

/// Points are fetched this far ahead of their writing.
const AHEAD: usize = 32;

/// One thread's caster, whose buffers are reused from batch to batch.
pub(super) struct RayCaster<'a> {
    geometry: &'a dyn Geometry,
    query: QueryOptions<'a>,
    device: &'a Device,
    rays: Vec<Ray>,
    hits: Vec<Option<Hit>>,
}

impl<'a> RayCaster<'a> {
    pub fn new(geometry: &'a dyn Geometry, query: QueryOptions<'a>, device: &'a Device) -> Self {
        Self { geometry, query, device, rays: Vec::new(), hits: Vec::new() }
    }

    /// Casts the beams that `wanted` lists by column and ring, and writes their points. `points` is
    /// the part of the scan that starts at the index `first`.
    pub fn cast(
        &mut self,
        beams: &Beams<'_>,
        wanted: &[[usize; 2]],
        first: usize,
        points: &mut [ScanPoint],
    ) -> Result<(), Error> {
        let ([columns, _], [nearest, _]) = (beams.sensor.size, beams.sensor.range);
        self.rays.clear();
        beams.extend_rays(&mut self.rays, wanted)?;
        self.device.cast_rays(self.geometry, &self.rays, &self.query, &mut self.hits)?;
        debug_assert_eq!(self.hits.len(), wanted.len());
        for (&[column, ring], hit) in wanted.iter().zip(&self.hits) {
            let (index, mut point) = (ring * columns + column - first, beams.miss(column, ring));
            prefetch_item(points, index + AHEAD);
            if let Some(hit) = hit.as_ref().filter(|hit| hit.distance >= nearest) {
                (point.range, point.position) = (hit.distance, hit.point);
                point.instance = hit.part.instance().map(|instance| instance.index() as u32);
                if beams.wants_incidence {
                    point.intensity = hit.normal.dot(beams.in_world(column, ring)[1]).abs() as f32;
                }
            }
            points[index] = point;
        }
        Ok(())
    }
}
