//! The nearest hit so far of each ray in a packet, found by the Möller–Trumbore test on eight rays at once.

use super::slab_test::LEAST_LIMIT;
use crate::math::{Ray, Vec3};
use crate::memory::{prefetch, prefetch_run};
use crate::mesh::bvh8::layout::{Link, Words};
use crate::query::batch::Answers;
use crate::query::moller_trumbore::{DISTANCE_SLACK, LocalTriangle};
use crate::query::{Hit, Part};
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, PACKET_SIZE};
use crate::simd::lanes::set_bits;
use fearless_simd::{Simd, f32x16, f64x8, i32x16, mask32x16, mask64x8, prelude::*, u32x16};

/// One lane or bit for each ray.
pub(crate) struct PacketHits<'a, S: Simd> {
    bundles: &'a [Bundle<S>; 2],
    advances: &'a [f64x8<S>; 2],
    /// Whether any hit ends a ray.
    is_any: bool,
    /// To the nearest hit, or else the ray's limit.
    distances: [f64x8<S>; 2],
    /// As [`TraversalRay::limit`](super::traversal_ray::TraversalRay::limit).
    pub limits: i32x16<S>,
    weights: [[f64x8<S>; 2]; 2],
    /// The triangle's index, its leaf and its lane there.
    triangles: [u32x16<S>; 3],
    with_hits: u32,
    /// The rays with a hit that takes exact arithmetic. They leave the packet.
    pub doubtful: u32,
}

impl<'a, S: Simd> PacketHits<'a, S> {
    #[inline(always)]
    pub fn new(bundles: &'a [Bundle<S>; 2], advances: &'a [f64x8<S>; 2], is_any: bool) -> Self {
        let ([first, second], simd) = (bundles, advances[0].simd);
        let limits = limits_at([
            first.max_distance * DISTANCE_SLACK / first.step_length - advances[0],
            second.max_distance * DISTANCE_SLACK / second.step_length - advances[1],
        ]);
        Self {
            bundles,
            advances,
            is_any,
            distances: [first.max_distance, second.max_distance],
            limits,
            weights: [[f64x8::splat(simd, 0.0); 2]; 2],
            triangles: [u32x16::splat(simd, u32::MAX); 3],
            with_hits: 0,
            doubtful: 0,
        }
    }

    /// Tests a leaf's triangle against the rays in `near`.
    #[inline(always)]
    pub fn offer(&mut self, address: TriangleAddress<'_>, rays: &[Ray; PACKET_SIZE], near: u32) {
        let (simd, leaf) = (self.limits.simd, address.words.leaf(address.link));
        let (triangle, index) =
            (leaf.triangle(address.lane, address.origin).prepare(), leaf.index(address.lane));
        let wins_ties = self.triangles[0].simd_ge(index).to_bitmask() as u32;
        let (mut new_hits, mut doubts, mut reaches) = (0, 0, [f64x8::splat(simd, -1.0); 2]);
        for (half, bundle) in self.bundles.iter().enumerate() {
            let shift = half * BUNDLE_SIZE;
            let near = near >> shift & 0xff;
            if near == 0 {
                continue;
            }
            let filtered = triangle.filter(bundle);
            let (t, weights) = filtered.solve();
            let distance = t * bundle.step_length;
            let is_nearer = distance.simd_lt(self.distances[half]).to_bitmask() as u32
                | distance.simd_eq(self.distances[half]).to_bitmask() as u32 & wins_ties >> shift;
            let own = near & filtered.is_hit.to_bitmask() as u32 & is_nearer;
            let decided = (filtered.is_hit | filtered.is_miss).to_bitmask() as u32;
            (new_hits, doubts) = (new_hits | own << shift, doubts | (near & !decided) << shift);
            if !self.is_any {
                let (is_hit, [second, third]) =
                    (mask64x8::from_bitmask(simd, own.into()), self.weights[half]);
                self.distances[half] = is_hit.select(distance, self.distances[half]);
                self.weights[half] =
                    [is_hit.select(weights[0], second), is_hit.select(weights[1], third)];
                reaches[half] = t * DISTANCE_SLACK - self.advances[half];
            }
        }
        let is_hit = mask32x16::from_bitmask(simd, new_hits.into());
        self.limits = is_hit.select(limits_at(reaches), self.limits);
        for (held, new) in
            self.triangles.iter_mut().zip([index, address.link.0, address.lane as u32])
        {
            *held = is_hit.select(u32x16::splat(simd, new), *held);
        }
        self.with_hits |= new_hits;
        if doubts != 0 {
            let leaving = rays_that_hit(address, rays, doubts);
            self.limits = mask32x16::from_bitmask(simd, leaving.into())
                .select(i32x16::splat(simd, -1), self.limits);
            self.doubtful |= leaving;
        }
    }

    /// Writes as many answers as there is room for, and fetches those `ahead`. The caller must trace the
    /// doubtful rays again.
    #[inline(always)]
    pub fn write(&self, words: Words<'_>, origin: Vec3, answers: &mut Answers<'_>, ahead: usize) {
        let has_hit = |ray: usize| self.with_hits >> ray & 1 == 1;
        match answers {
            Answers::Nearest(hits) => self.write_hits(words, origin, hits, ahead),
            Answers::Any(blocked) => {
                blocked.iter_mut().zip(0..PACKET_SIZE).for_each(|(own, ray)| *own = has_hit(ray));
            }
            Answers::Distances(distances) => {
                let [first, second] = self.distances;
                let (simd, rounded) = (first.simd, first.simd.narrow_f64x8(first, second));
                let is_hit = mask32x16::from_bitmask(simd, self.with_hits.into());
                let all = is_hit.select(rounded, f32x16::splat(simd, f32::INFINITY)).to_array();
                distances.iter_mut().zip(all).for_each(|(own, distance)| *own = distance);
            }
        }
    }

    #[inline(always)]
    fn write_hits(&self, words: Words<'_>, origin: Vec3, hits: &mut [Option<Hit>], ahead: usize) {
        let ([indices, links, lanes], wanted) =
            (&self.triangles, (1 << hits.len().min(PACKET_SIZE)) - 1);
        prefetch_run(hits, ahead, PACKET_SIZE);
        for ray in set_bits::<PACKET_SIZE>(u64::from(!self.with_hits) & wanted) {
            hits[ray] = None;
        }
        // Triangle by triangle, since its normal is the costliest part of a hit.
        let mut left = u64::from(self.with_hits) & wanted;
        while let Some(first) = set_bits::<PACKET_SIZE>(left).next() {
            let (index, leaf) = (indices[first], words.leaf(Link(links[first])));
            let triangle = leaf.triangle(lanes[first] as usize, origin).prepare();
            let (sharing, normal) =
                (indices.simd_eq(index).to_bitmask() & left, triangle.unit_normal());
            for ray in set_bits::<PACKET_SIZE>(sharing) {
                let (half, lane) = (ray / BUNDLE_SIZE, ray % BUNDLE_SIZE);
                let (distance, [second, third]) = (self.distances[half][lane], &self.weights[half]);
                let weights = [second[lane], third[lane]];
                hits[ray] = Some(triangle.hit(distance, weights, normal, Part::of_mesh(index)));
            }
            left &= !sharing;
        }
    }
}

/// Answers a packet that meets nothing, and fetches the answers `ahead`.
#[inline(always)]
pub(crate) fn write_misses(answers: &mut Answers<'_>, ahead: usize) {
    match answers {
        Answers::Nearest(hits) => {
            for hit in hits.iter_mut() {
                prefetch(std::ptr::from_ref(hit).wrapping_add(ahead));
                *hit = None;
            }
        }
        Answers::Any(blocked) => blocked.fill(false),
        Answers::Distances(distances) => distances.fill(f32::INFINITY),
    }
}

/// Where a triangle is stored.
#[derive(Clone, Copy)]
pub(crate) struct TriangleAddress<'a> {
    pub words: Words<'a>,
    pub link: Link,
    pub lane: usize,
    /// The mesh's origin, from which the corners count.
    pub origin: Vec3,
}

/// Turns times into limits, rounded up as for a single ray.
#[inline(always)]
fn limits_at<S: Simd>([first, second]: [f64x8<S>; 2]) -> i32x16<S> {
    let bits: i32x16<S> = first.simd.narrow_f64x8(first, second).bitcast();
    bits.simd_lt(0).select(bits, bits.max(LEAST_LIMIT) + 1)
}

/// Which of the rays in `asked` meet the triangle.
#[cold]
#[inline(never)]
fn rays_that_hit(address: TriangleAddress<'_>, rays: &[Ray; PACKET_SIZE], asked: u32) -> u32 {
    let corners = address.words.leaf(address.link).corners(address.lane);
    let triangle =
        LocalTriangle::at_zero(corners.map(|corner| address.origin + Vec3::from(corner)));
    set_bits::<PACKET_SIZE>(asked.into())
        .filter_map(|ray| {
            triangle.intersect(&rays[ray], rays[ray].max_distance, |_| Some(1 << ray))
        })
        .sum()
}
