//! A plain DDA over cached tiles: the fast path of a warm ray.
//!
//! It gives up at a tile that is not baked, and within rounding of a tile's corner. The padded search
//! then traces the ray from its start. That search alone would do, but takes 10% to 20% longer on scattered rays.

use super::lattice_ray::{ROUNDING, floor, inverse};
use crate::height_field::HeightField;
use crate::math::{Ray, greater, lesser};
use crate::terrain::Terrain;
use crate::terrain::cache::TILE_SHIFT;
use std::hint::select_unpredictable;

/// The DDA gives up after this many tiles, long before the terrain's reach would have to cut the ray off.
pub(super) const MOST_TILES: usize = 256;
pub(super) const TILES_PER_CELL: f64 = 1.0 / (1 << TILE_SHIFT) as f64;

impl Terrain {
    /// Calls `cross` with each tile that the ray may hit, front to back, until that gives the distance of a
    /// hit. Returns true if the hit or the miss is final, and false if the DDA gave up.
    #[inline(always)]
    pub(crate) fn trace_cached_tiles(
        &self,
        ray: &Ray,
        mut cross: impl FnMut(&HeightField) -> Option<f64>,
    ) -> bool {
        let (scale, [east, north]) = (self.cells_per_metre * TILES_PER_CELL, self.lattice.origin());
        let places = [(ray.origin.x - east) * scale, (ray.origin.y - north) * scale];
        let farthest = (places[0].abs() + places[1].abs()) + (east.abs() + north.abs()) * scale;
        if self.cache.room == 0 || farthest > 1e12 {
            return false;
        }
        let (pad, mut tile) = (ROUNDING * (farthest + 16.0 * MOST_TILES as f64), places.map(floor));
        // Along each axis: the earliest time of the next border, how much later it may really be, and the
        // time from border to border.
        let (mut next, mut doubt, mut period, mut forward) = ([0.0; 2], [0.0; 2], [0.0; 2], [0; 2]);
        for (axis, step) in [ray.step.x, ray.step.y].into_iter().enumerate() {
            let within = places[axis] - tile[axis] as f64;
            if within <= pad || within >= 1.0 - pad {
                return false;
            }
            period[axis] = inverse(step * scale).abs();
            let ahead = (0.5 + 0.5f64.copysign(step) - within).abs();
            (next[axis], doubt[axis]) = ((ahead - pad) * period[axis], 2.0 * pad * period[axis]);
            forward[axis] = 1 - 2 * i64::from(step.is_sign_negative());
        }

        let [low, high] = self.height_range;
        let (height_pad, leeway) =
            (ROUNDING * (ray.origin.z.abs() + greater(-low, high)), self.distance_error());
        let (directory, mut entry_height) = (self.cache.read(), ray.origin.z);
        for _ in 0..MOST_TILES {
            let along_x = next[0] < next[1];
            let (exit, later) = (lesser(next[0], next[1]), greater(next[0], next[1]));
            let last_exit = exit + select_unpredictable(along_x, doubt[0], doubt[1]);
            let exit_height = ray.origin.z + ray.step.z * last_exit;
            let Some(entry) = directory.entries.get(self.changes.key(tile)) else { return false };
            let before_exit = exit * ray.step_length - leeway;
            if lesser(entry_height, exit_height) - height_pad <= entry.range[1]
                && greater(entry_height, exit_height) + height_pad >= entry.range[0]
            {
                let Some(field) = entry.used() else { return false };
                if let Some(distance) = cross(field) {
                    return distance < before_exit;
                }
            }
            entry_height = ray.origin.z + ray.step.z * exit;
            let beyond =
                select_unpredictable(ray.step.z < 0.0, low - entry_height, entry_height - high);
            if (before_exit > ray.max_distance) | (beyond > height_pad) {
                return true;
            } else if last_exit >= later {
                return false;
            }
            next[0] += select_unpredictable(along_x, period[0], 0.0);
            next[1] += select_unpredictable(along_x, 0.0, period[1]);
            tile = [
                tile[0] + (forward[0] & -i64::from(along_x)),
                tile[1] + (forward[1] & -i64::from(!along_x)),
            ];
        }
        false
    }
}
