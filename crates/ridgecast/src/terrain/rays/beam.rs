//! Beam traversal of cached tiles: a coherent run of rays stays a packet.
//!
//! Intervals bound the origins and the directions. The beam advances half a tile at a time, and each tile that
//! it may touch gets the rays that are still live as one batch.

use super::lattice_ray::{ROUNDING, floor};
use super::tile_dda::{MOST_TILES, TILES_PER_CELL};
use crate::fractal::Span;
use crate::math::{Ray, greater, lesser};
use crate::query::batch::BatchAnswer;
use crate::query::sealed::RayQueries;
use crate::query::{Hit, QueryOptions};
use crate::simd::bundle::PACKET_SIZE;
use crate::simd::lanes::set_bits;
use crate::terrain::Terrain;
use arrayvec::ArrayVec;

/// Fewer rays are faster one by one.
const FEWEST_RAYS: usize = 4;
/// A beam that may touch more tiles in one step is too wide.
const MOST_TILES_AT_ONCE: usize = 9;

/// An answer that is put together from those of several tiles.
pub(super) trait Merged: BatchAnswer {
    /// Keeps the better one, and gives a distance past which nothing can change it.
    fn merge(&mut self, other: &Self) -> f64;
}

impl Merged for Option<Hit> {
    #[inline(always)]
    fn merge(&mut self, other: &Self) -> f64 {
        let Some(hit) = other else { return f64::INFINITY };
        // Ties go to the lowest cell, as on a stored map.
        if self.as_ref().is_none_or(|best| (hit.distance, hit.part) < (best.distance, best.part)) {
            *self = *other;
        }
        hit.distance
    }
}

impl Merged for bool {
    #[inline(always)]
    fn merge(&mut self, other: &Self) -> f64 {
        *self |= other;
        if *other { f64::NEG_INFINITY } else { f64::INFINITY }
    }
}

impl Merged for f32 {
    #[inline(always)]
    fn merge(&mut self, other: &Self) -> f64 {
        *self = lesser(*self, *other);
        other.next_up().into()
    }
}

/// Arrays hold x and y in tiles, and z in metres.
struct Beam {
    /// The least and the greatest of each.
    origins: [[f64; 3]; 2],
    /// For each metre along the rays.
    steps: [[f64; 3]; 2],
    /// For each ray, a distance past which it meets no ground that matters.
    ends: [f64; PACKET_SIZE],
}

impl Beam {
    #[inline]
    fn new(terrain: &Terrain, rays: &[Ray]) -> Self {
        let (scale, [east, north]) =
            (terrain.cells_per_metre * TILES_PER_CELL, terrain.lattice.origin());
        let nothing = [[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]];
        let mut beam =
            Self { origins: nothing, steps: nothing, ends: [f64::NEG_INFINITY; PACKET_SIZE] };
        let [low, high] = terrain.height_range;
        for (ray, end) in rays.iter().zip(&mut beam.ends) {
            let (at, step) = (ray.origin, ray.step * (1.0 / ray.step_length));
            widen(&mut beam.origins, [(at.x - east) * scale, (at.y - north) * scale, at.z]);
            widen(&mut beam.steps, [step.x * scale, step.y * scale, step.z]);
            let to_go = if step.z < 0.0 { at.z - low } else { high - at.z };
            let to_go = to_go + ROUNDING * (at.z.abs() + greater(-low, high)) + f64::MIN_POSITIVE;
            *end = lesser(to_go / step.z.abs(), ray.max_distance);
        }
        beam
    }

    /// The least and the greatest coordinate between two distances.
    #[inline(always)]
    fn range(&self, axis: usize, [start, end]: [f64; 2], pad: f64) -> [f64; 2] {
        let [least, most] = [self.steps[0][axis], self.steps[1][axis]];
        let pad = pad + ROUNDING * (self.magnitude(axis) + end * greater(-least, most));
        [
            self.origins[0][axis] + lesser(least * start, least * end) - pad,
            self.origins[1][axis] + greater(most * start, most * end) + pad,
        ]
    }

    #[inline(always)]
    fn magnitude(&self, axis: usize) -> f64 {
        greater(-self.origins[0][axis], self.origins[1][axis])
    }

    /// One bit for each ray that may still meet ground past a distance.
    #[inline(always)]
    fn live(&self, distance: f64) -> u32 {
        (0..PACKET_SIZE).fold(0, |live, ray| live | u32::from(self.ends[ray] >= distance) << ray)
    }
}

#[inline(always)]
fn widen([least, most]: &mut [[f64; 3]; 2], values: [f64; 3]) {
    for axis in 0..3 {
        (least[axis], most[axis]) =
            (lesser(values[axis], least[axis]), greater(values[axis], most[axis]));
    }
}

impl Terrain {
    /// Answers up to sixteen rays from baked tiles. Gives those that are left to be traced alone, or `None` if
    /// they are not coherent.
    pub(super) fn trace_beam<A: Merged>(&self, rays: &[Ray], answers: &mut [A]) -> Option<u32> {
        let (first, last) = (&rays[0], &rays[rays.len() - 1]);
        let scale = self.cells_per_metre * TILES_PER_CELL;
        let is_coherent = rays.len() >= FEWEST_RAYS
            && first.step.dot(last.step) > 0.98 * first.step_length * last.step_length
            && (first.origin - last.origin).sum_of_magnitudes() * scale < 0.5;
        (self.cache.room > 0 && is_coherent).then_some(())?;
        let (mut beam, [east, north]) = (Beam::new(self, rays), self.lattice.origin());
        let farthest = beam.magnitude(0) + beam.magnitude(1) + (east.abs() + north.abs()) * scale;
        (farthest < 1e12).then_some(())?;
        let speed = (0..2).fold(1e-30, |most, axis| {
            greater(most, greater(-beam.steps[0][axis], beam.steps[1][axis]))
        });
        let (stride, leeway) = (0.5 / speed, self.distance_error());
        let height_pad = ROUNDING * greater(-self.height_range[0], self.height_range[1]);

        answers.fill(A::MISS);
        let (directory, mut crossed) = (self.cache.read(), [[i64::MAX; 2]; 16]);
        let mut live = beam.live(-leeway);
        for step in 0..2 * MOST_TILES {
            if live == 0 {
                break;
            }
            let leg = [step as f64 * stride, (step + 1) as f64 * stride];
            let [x, y] = [
                beam.range(0, leg, ROUNDING * (farthest + 16.0)),
                beam.range(1, leg, ROUNDING * (farthest + 16.0)),
            ];
            let [low, high] = beam.range(2, leg, height_pad);
            let tiles =
                Span { first: [floor(x[0]), floor(y[0])], last: [floor(x[1]), floor(y[1])] };
            if tiles.len(0).saturating_mul(tiles.len(1)) > MOST_TILES_AT_ONCE {
                break;
            }
            for tile @ [x, y] in tiles.points() {
                let latest = &mut crossed[y as usize % 4 * 4 + x as usize % 4];
                if *latest == tile {
                    continue;
                }
                let Some(entry) = directory.entries.get(self.changes.key(tile)) else {
                    return Some(live);
                };
                if low <= entry.range[1] && high >= entry.range[0] {
                    let Some(field) = entry.used() else { return Some(live) };
                    *latest = tile;
                    cast_live(field, rays, live, answers, &mut beam.ends);
                    live = beam.live(leg[0] * (1.0 - ROUNDING) - leeway);
                }
            }
            live = beam.live(leg[1] * (1.0 - ROUNDING) - leeway);
        }
        Some(live)
    }
}

/// Merges a tile's answers for the rays whose bits are set, and brings their ends nearer.
#[inline]
fn cast_live<A: Merged>(
    tile: &impl RayQueries,
    rays: &[Ray],
    live: u32,
    answers: &mut [A],
    ends: &mut [f64; PACKET_SIZE],
) {
    let (mut some, mut found) = (ArrayVec::<Ray, PACKET_SIZE>::new(), [A::MISS; PACKET_SIZE]);
    let count = live.count_ones() as usize;
    if count < rays.len() {
        some.extend(set_bits::<PACKET_SIZE>(live.into()).map(|ray| rays[ray]));
    }
    let cast = if count < rays.len() { &some[..] } else { rays };
    tile.answer_batch(cast, &QueryOptions::EVERYTHING, A::list(&mut found[..count]));
    for (ray, found) in set_bits::<PACKET_SIZE>(live.into()).zip(&found) {
        ends[ray] = lesser(answers[ray].merge(found), ends[ray]);
    }
}
