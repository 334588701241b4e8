//! Decides when a tile is baked into the cache, by the ski-rental rule.
//!
//! A tile is baked once queries have spent as much on generating parts of it as baking it costs. Whether it
//! is needed once or all the time, it then costs at most about twice what it has to.

use super::cache::{Cache, TILE_SHIFT};
use crate::error::Error;
use crate::fractal::window;
use crate::height_field::HeightField;
use crate::math::{Region, Vec3};
use crate::sort::sort_by;
use crate::terrain::Terrain;
use crate::terrain::reading::with_pyramid;
use crate::volume::check_length;
use crate::{memory, parallel};
use std::sync::Arc;

/// After this many rays have crossed a tile, its height range is worked out and kept.
const VISITS_BEFORE_RANGE: usize = 4;
/// Baking a tile costs as much as this many stencils.
const STENCILS_PER_TILE: usize = 1200;
/// On eroded ground, a stencil's share of that generates this many points of small patches. Plain patches
/// are mostly overhead, so far fewer of their points do.
const ERODED_POINTS_PER_STENCIL: usize = 96;
const PLAIN_POINTS_PER_STENCIL: usize = 24;
/// A tile is never baked before this many queries have needed it.
const LEAST_VISITS: usize = 4;

impl Terrain {
    /// Keeps at most `bytes` of baked ground and coarse levels, in a new cache that earlier clones do not share.
    /// A tile of 256 × 256
    /// cells takes 305 kB, and with less than 350 kB the cache is off. It changes speed alone, never an answer.
    ///
    /// A [continent](crate::Continent) cannot work without its coarse levels. With less than 12 MiB, each thread
    /// keeps 4 MiB of them in its working memory, for all continents together.
    #[must_use]
    pub fn with_cache_limit(mut self, bytes: usize) -> Self {
        let for_levels = self.plan.share_cache_limit(bytes);
        Self { cache: Arc::new(Cache::new(bytes - for_levels)), ..self }
    }

    /// `None` unless the two are clones of one terrain with the same steps, and otherwise whether they share their
    /// edits too.
    pub(crate) fn kinship(&self, other: &Self) -> Option<bool> {
        let steps = |terrain: &Self| terrain.steps.as_ref().map(Arc::as_ptr);
        (Arc::ptr_eq(&self.cache, &other.cache) && steps(self) == steps(other))
            .then(|| Arc::ptr_eq(&self.changes, &other.changes))
    }

    /// The most that the cache holds.
    pub fn cache_limit(&self) -> usize {
        self.cache.limit + self.plan.cache.limit()
    }

    /// What the cache holds now. Edits are not part of it.
    pub fn cache_bytes(&self) -> usize {
        self.cache.bytes() + self.plan.cache.bytes()
    }

    /// Bakes the tiles within `radius` metres of `[x, y]`, or the nearest of them that fit the cache,
    /// on rayon's current thread pool. Other threads can go on with their queries.
    ///
    /// # Errors
    /// If the point is not finite, the radius is negative or not finite, or memory is refused.
    pub fn prefetch(&self, centre @ [x, y]: [f64; 2], radius: f64) -> Result<(), Error> {
        Vec3::new(x, y, 0.0).check(|| "the point".to_owned())?;
        parallel::map(self.tiles_to_bake(centre, radius)?, |tile| self.bake_tile(tile))
            .into_iter()
            .collect()
    }

    /// The tiles that a prefetch lacks, nearest first. It makes room for them. The centre must be finite.
    pub(crate) fn tiles_to_bake(
        &self,
        centre: [f64; 2],
        radius: f64,
    ) -> Result<Vec<[i64; 2]>, Error> {
        /// No cache that memory can hold has a larger radius, in tiles.
        const MOST: f64 = 1024.0;
        check_length(radius, || "the radius".to_owned())?;
        let side = f64::from(1 << TILE_SHIFT);
        let place = [0, 1].map(|axis| self.lattice.place(axis, centre[axis]) / side);
        let radius = (radius / self.lattice.cell_size()[0] / side)
            .min((self.cache.room as f64).sqrt().min(MOST));
        let [first, last] =
            [-radius, radius].map(|reach| place.map(|at| (at + reach).floor() as i64));
        let gap = |tile: [i64; 2], axis: usize| {
            ((tile[axis] as f64 + 0.5 - place[axis]).abs() - 0.5).max(0.0)
        };
        let squared_distance = |tile: &[i64; 2]| gap(*tile, 0).powi(2) + gap(*tile, 1).powi(2);

        let square = self.clipped(first, last).into_iter().flat_map(|square| square.indices());
        let mut tiles: Vec<_> = square
            .filter(|tile| {
                self.has_square(*tile, TILE_SHIFT) && squared_distance(tile) <= radius * radius
            })
            .collect();
        sort_by(&mut tiles, |one, other| squared_distance(one).total_cmp(&squared_distance(other)));
        tiles.truncate(self.cache.room);
        let mut keys = tiles.into_iter().map(|tile| self.changes.key(tile)).collect();
        self.cache.make_room(&mut keys);
        Ok(keys.into_iter().map(|(tile, _)| tile).collect())
    }

    /// Counts a ray across a tile whose height range is not known.
    pub(super) fn pass_tile(&self, tile: [i64; 2]) {
        if self.cache.admission.add(tile, 1, VISITS_BEFORE_RANGE) {
            // Finer cells than these would cost more than their tighter bound saves.
            const SHIFT: u32 = 4;
            let range = with_pyramid(|pyramid| {
                self.surround(pyramid, Region::square(tile, TILE_SHIFT), SHIFT);
                pyramid.take_work();
                self.bound(pyramid, tile, TILE_SHIFT, SHIFT)
            });
            self.cache.keep_range(self.changes.key(tile), range);
        }
    }

    /// Counts the points that a query generated in a tile that is not baked.
    pub(super) fn count_points(&self, tile: [i64; 2], points: usize) {
        let is_plain = self.recipe.erosion.is_none() && self.recipe.continent.is_none();
        let per_stencil =
            if is_plain { PLAIN_POINTS_PER_STENCIL } else { ERODED_POINTS_PER_STENCIL };
        self.count_stencils(tile, points / per_stencil);
    }

    /// Counts a query in a tile that is not baked, and bakes the tile when their work adds up.
    pub(super) fn count_stencils(&self, tile: [i64; 2], stencils: usize) {
        let work = stencils.clamp(1, STENCILS_PER_TILE / LEAST_VISITS);
        if self.cache.room > 0 && self.cache.admission.add(tile, work, STENCILS_PER_TILE) {
            // Without the memory for it, queries go on as before.
            let _ = self.bake_tile(tile);
        }
    }

    pub(crate) fn bake_tile(&self, tile: [i64; 2]) -> Result<(), Error> {
        let key = self.changes.key(tile);
        let Some(evicted) = self.cache.reserve(key) else { return Ok(()) };
        let region = Region::square(tile, TILE_SHIFT);
        let fill = |heights: &mut [f32]| {
            window::fill_band(&self.plan, self.path, region, heights);
            self.finish(region, heights);
        };
        let baked = match evicted {
            // Freeing and allocating on many threads would scatter far more memory than the limit.
            Some(mut field) => {
                field.refill(region.origin(), fill);
                Ok(field)
            }
            None => region.sample_count().and_then(memory::zeroed).and_then(|mut heights| {
                fill(&mut heights);
                HeightField::on_path(heights, region, self.lattice, self.path).map(Box::new)
            }),
        };
        let outcome = baked.as_ref().map(drop).map_err(Error::clone);
        self.cache.keep_field(key, baked.ok());
        outcome
    }
}
