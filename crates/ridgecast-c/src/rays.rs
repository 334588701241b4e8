//! Rays

use crate::geometry::RidgecastGeometry;
use crate::pointers::{Const, Mut, growable};
use crate::status::{Failure, Outcome, RidgecastStatus, guard};
use crate::values::{Bool, RidgecastPart, RidgecastQueryOptions, RidgecastVec3};
use ridgecast::internals::{state, support::extend_rays};
use ridgecast::{CrossingKind, Hit, Ray};

/// A half-line, or the part of it within a distance.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastRay {
    pub origin: RidgecastVec3,
    /// Of any length but zero.
    pub direction: RidgecastVec3,
    /// In metres; INFINITY for no limit.
    pub max_distance: f64,
}

impl Const<RidgecastRay> {
    fn ray(&self) -> Outcome<Ray> {
        let ray = self.get("ray")?;
        Ok(Ray::new(ray.origin, ray.direction)?.with_max_distance(ray.max_distance)?)
    }
}

/// The ray passes from the front of the surface to its back.
pub const RIDGECAST_CROSSING_ENTERING: i32 = 1;
/// It passes from the back to the front.
pub const RIDGECAST_CROSSING_LEAVING: i32 = 2;
/// It stays on one side.
pub const RIDGECAST_CROSSING_TOUCHING: i32 = 3;

/// Where a ray met a surface.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastHit {
    pub struct_size: usize,
    pub is_hit: Bool,
    /// From ridgecast_cast_ray_all(), one of the RIDGECAST_CROSSING constants. Otherwise 0.
    pub crossing: i32,
    /// Metres from the ray's origin; INFINITY for a miss.
    pub distance: f64,
    pub point: RidgecastVec3,
    /// The unit normal of the triangle's front, whichever side was hit.
    pub normal: RidgecastVec3,
    /// The shares of the triangle's three corners in the point.
    pub barycentric: [f64; 3],
    pub part: RidgecastPart,
    /// For ridgecast_hit_spawn() alone.
    pub foothold: [f32; 4],
}
growable!(RidgecastHit, foothold);

impl From<Option<Hit>> for RidgecastHit {
    fn from(hit: Option<Hit>) -> Self {
        let Some(hit) = hit else { return Self { distance: f64::INFINITY, ..Self::default() } };
        Self {
            struct_size: 0,
            is_hit: true.into(),
            crossing: 0,
            distance: hit.distance,
            point: hit.point.into(),
            normal: hit.normal.into(),
            barycentric: hit.barycentric(),
            part: hit.part.into(),
            foothold: state::foothold(&hit),
        }
    }
}

/// The nearest hit. A miss is no failure.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_cast_ray(
    geometry: Const<RidgecastGeometry>,
    ray: Const<RidgecastRay>,
    options: Const<RidgecastQueryOptions>,
    hit: Mut<RidgecastHit>,
) -> RidgecastStatus {
    guard(|| {
        let geometry = geometry.get("geometry")?.queries();
        hit.record("hit")?.put(geometry.cast_ray_with(&ray.ray()?, &options.query()?).into())
    })
}

/// Whether there is any hit. This is the fastest query, for shadows and sight lines.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_cast_ray_any(
    geometry: Const<RidgecastGeometry>,
    ray: Const<RidgecastRay>,
    options: Const<RidgecastQueryOptions>,
    is_blocked: Mut<Bool>,
) -> RidgecastStatus {
    guard(|| {
        let geometry = geometry.get("geometry")?.queries();
        is_blocked
            .slot("is_blocked")?
            .put(geometry.cast_ray_any_with(&ray.ray()?, &options.query()?).into())
    })
}

/// Every place where the ray meets the surface, nearest first.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_cast_ray_all(
    geometry: Const<RidgecastGeometry>,
    ray: Const<RidgecastRay>,
    options: Const<RidgecastQueryOptions>,
    hits: Mut<RidgecastHit>,
    capacity: usize,
    count: Mut<usize>,
) -> RidgecastStatus {
    guard(|| {
        let (geometry, mut found) = (geometry.get("geometry")?.queries(), Vec::new());
        geometry.cast_ray_all_with(&ray.ray()?, &options.query()?, &mut found);
        let slots = hits.records(capacity, count.announce(found.len())?, "hits")?;
        slots.fill(found.iter().map(|each| {
            let crossing = match each.kind() {
                CrossingKind::Entering => RIDGECAST_CROSSING_ENTERING,
                CrossingKind::Leaving => RIDGECAST_CROSSING_LEAVING,
                CrossingKind::Touching => RIDGECAST_CROSSING_TOUCHING,
            };
            RidgecastHit { crossing, ..Some(each.hit).into() }
        }))
    })
}

/// Calls `cast(first_index, rays)` for one block after another, so that a batch of any size needs little memory.
fn in_blocks(given: &[RidgecastRay], mut cast: impl FnMut(usize, &[Ray]) -> Outcome) -> Outcome {
    const BLOCK: usize = 1 << 16;
    let mut rays = Vec::new();
    given.chunks(BLOCK).zip((0..).step_by(BLOCK)).try_for_each(|(block, first)| {
        rays.clear();
        let lines =
            block.iter().map(|ray| (ray.origin.into(), ray.direction.into(), ray.max_distance));
        extend_rays(&mut rays, lines)
            .map_err(|error| Failure::from(error).in_element("rays", first + rays.len()))?;
        cast(first, &rays)
    })
}

/// The nearest hit of each ray, on the pool's threads. Batches are fastest if each run of sixteen rays lies close together.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_cast_rays(
    geometry: Const<RidgecastGeometry>,
    rays: Const<RidgecastRay>,
    ray_count: usize,
    options: Const<RidgecastQueryOptions>,
    hits: Mut<RidgecastHit>,
    capacity: usize,
) -> RidgecastStatus {
    guard(|| {
        let (geometry, options) = (geometry.get("geometry")?.queries(), options.query()?);
        let (slots, mut found) = (hits.records(capacity, ray_count, "hits")?, Vec::new());
        in_blocks(rays.slice(ray_count, "rays")?, |first, rays| {
            geometry.cast_rays_with(rays, &options, &mut found);
            (first..).zip(&found).for_each(|(index, &hit)| slots.set(index, hit.into()));
            Ok(())
        })
    })
}

/// Whether each ray has any hit.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_cast_rays_any(
    geometry: Const<RidgecastGeometry>,
    rays: Const<RidgecastRay>,
    ray_count: usize,
    options: Const<RidgecastQueryOptions>,
    blocked: Mut<Bool>,
    capacity: usize,
) -> RidgecastStatus {
    guard(|| {
        let (geometry, options) = (geometry.get("geometry")?.queries(), options.query()?);
        let (slots, mut found) = (blocked.slots(capacity, ray_count, "blocked")?, Vec::new());
        in_blocks(rays.slice(ray_count, "rays")?, |first, rays| {
            geometry.cast_rays_any_with(rays, &options, &mut found);
            (first..).zip(&found).for_each(|(index, &answer)| slots.set(index, answer.into()));
            Ok(())
        })
    })
}

/// The distance of each ray's nearest hit, or INFINITY. This is the fastest way to ranges and depths.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_ray_distances(
    geometry: Const<RidgecastGeometry>,
    rays: Const<RidgecastRay>,
    ray_count: usize,
    options: Const<RidgecastQueryOptions>,
    mut distances: Mut<f32>,
    capacity: usize,
) -> RidgecastStatus {
    guard(|| {
        let (geometry, options) = (geometry.get("geometry")?.queries(), options.query()?);
        let distances = distances.buffer(capacity, ray_count, "distances")?;
        in_blocks(rays.slice(ray_count, "rays")?, |first, rays| {
            Ok(geometry.ray_distances_with(
                rays,
                &options,
                &mut distances[first..][..rays.len()],
            )?)
        })
    })
}

/// A ray that leaves a hit and cannot strike the triangle that it starts on, for shadows and bounces.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_hit_spawn(
    hit: Const<RidgecastHit>,
    direction: RidgecastVec3,
    ray: Mut<RidgecastRay>,
) -> RidgecastStatus {
    guard(|| {
        let hit = hit.read(RidgecastHit::default(), "hit")?;
        if !hit.is_hit.get() {
            return Err(Failure::invalid("hit is a miss; only a hit can spawn a ray"));
        }
        let spawned =
            state::spawn([hit.point.into(), hit.normal.into()], hit.foothold, direction.into())?;
        let (origin, max_distance) = (spawned.origin().into(), spawned.max_distance());
        ray.slot("ray")?.put(RidgecastRay { origin, direction, max_distance })
    })
}
