//! Tracing: the hits of one robot's rays, among what that robot sees.

use super::options::RigOptions;
use super::probes::Cells;
use crate::sensors::surroundings::Surroundings;
use ridgecast::internals::raster::{DepthBuffer, Screen};
use ridgecast::{Error, Geometry, Hit, Part, Pose, QueryOptions, Ray};
use std::cell::Cell;

/// One batch on its way through the stages.
#[derive(Default)]
pub(super) struct Batch {
    pub rays: Vec<Ray>,
    /// Infinity for a miss.
    pub distances: Vec<f32>,
    /// Filled only if asked for.
    pub hits: Vec<Option<Hit>>,
}

#[derive(Default)]
pub(super) struct Buffers {
    pub batch: Batch,
    /// A camera's strip.
    pub rasteriser: Rasteriser,
    pub cells: Cells,
    /// A task's strips, each after the key by which they are sorted.
    pub order: Vec<(i64, usize)>,
}

impl Buffers {
    /// Lends this thread's buffers. A task that the thread steals meanwhile gets new ones.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static SPARE: Cell<Buffers> = Cell::default());
        let mut buffers = SPARE.take();
        let result = work(&mut buffers);
        SPARE.set(buffers);
        result
    }
}

/// Draws cameras' strips. A picture that is given up has cost time, so after several in a row it tries only
/// now and then. Rays give the same bits.
#[derive(Default)]
pub(super) struct Rasteriser {
    depths: DepthBuffer,
    /// The strips that it will still pass over, and how many it does after the next one that it gives up.
    pause: u8,
    next_pause: u8,
}

impl Rasteriser {
    const LONGEST_PAUSE: u8 = 31;

    pub fn draw(
        &mut self,
        screen: &Screen,
        camera: &Pose,
        geometry: &dyn Geometry,
        query: &QueryOptions<'_>,
    ) -> Option<&[f32]> {
        if self.pause > 0 {
            self.pause -= 1;
            return None;
        }
        let picture = self.depths.draw(screen, camera, geometry, query);
        (self.pause, self.next_pause) = match picture {
            Some(_) => (0, 0),
            None => (self.next_pause, Self::LONGEST_PAUSE.min(2 * self.next_pause + 1)),
        };
        picture
    }
}

pub(super) struct Tracer<'a> {
    pub surroundings: Surroundings<'a>,
    pub options: &'a RigOptions,
    pub is_excluded: &'a [bool],
    pub robot: usize,
}

impl Tracer<'_> {
    /// All that the robot does not see, but for the excluded instances.
    #[inline]
    pub fn masks(&self) -> QueryOptions<'static> {
        let query = QueryOptions::default().on_layers(self.options.layers);
        let query = self
            .options
            .excluded_group(self.robot)
            .map_or(query, |group| query.excluding_group(group));
        self.options
            .environment(self.robot)
            .map_or(query, |environment| query.in_environment(environment))
    }

    pub fn trace(
        &self,
        needs_hits: bool,
        Batch { rays, distances, hits, .. }: &mut Batch,
    ) -> Result<(), Error> {
        let Self { surroundings, is_excluded, .. } = *self;
        let is_seen = |part: Part| {
            part.instance().is_none_or(|id| is_excluded.get(id.index()) != Some(&true))
        };
        let query = if is_excluded.is_empty() { self.masks() } else { self.masks().only(&is_seen) };
        if !needs_hits {
            distances.resize(rays.len(), 0.0);
            return surroundings.geometry.ray_distances_with(rays, &query, distances);
        }
        surroundings.geometry.cast_rays_with(rays, &query, hits);
        distances.clear();
        distances
            .extend(hits.iter().map(|hit| hit.map_or(f32::INFINITY, |hit| hit.distance as f32)));
        Ok(())
    }
}
