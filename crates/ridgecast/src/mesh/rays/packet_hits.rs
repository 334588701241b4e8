//! What each ray of a packet has hit so far.

use super::collector::{Question, plain_triangle};
use super::slab_test::LEAST_LIMIT;
use crate::math::{Ray, Vec3};
use crate::mesh::bvh8::layout::{Link, Words};
use crate::query::Part;
use crate::query::moller_trumbore::DISTANCE_SLACK;
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, PACKET_SIZE};
use crate::simd::lanes::set_bits;
use fearless_simd::{Simd, f64x8, i32x16, mask32x16, mask64x8, prelude::*, u32x16};

/// One lane or bit for each ray.
pub(crate) struct Findings<S: Simd> {
    /// Each ends at its nearest hit.
    bundles: [Bundle<S>; 2],
    head_starts: [f64x8<S>; 2],
    /// As a [shot's](super::traversal_ray::Shot::limit).
    pub limits: i32x16<S>,
    weights: [[f64x8<S>; 2]; 2],
    /// The triangle's index, its leaf and its lane there.
    triangles: [u32x16<S>; 3],
    struck: u32,
    /// The rays with a hit that takes exact arithmetic. They leave the packet.
    pub doubtful: u32,
}

impl<S: Simd> Findings<S> {
    #[inline(always)]
    pub fn new(simd: S, bundles: [Bundle<S>; 2], head_starts: [f64x8<S>; 2]) -> Self {
        let [first, second] = &bundles;
        let limits = limits_at([
            first.max_distance * DISTANCE_SLACK / first.step_length - head_starts[0],
            second.max_distance * DISTANCE_SLACK / second.step_length - head_starts[1],
        ]);
        Self {
            bundles,
            head_starts,
            limits,
            weights: [[f64x8::splat(simd, 0.0); 2]; 2],
            triangles: [u32x16::splat(simd, u32::MAX); 3],
            struck: 0,
            doubtful: 0,
        }
    }

    /// Tests a leaf's triangle against the rays in `near`.
    #[inline(always)]
    pub fn offer<Q: Question>(&mut self, place: Place<'_>, rays: &[Ray; PACKET_SIZE], near: u32) {
        let (simd, leaf) = (self.limits.simd, place.words.leaf(place.link));
        let (face, index) =
            (leaf.triangle(simd, place.lane, place.origin).face(), leaf.index(place.lane));
        let wins_ties = self.triangles[0].simd_ge(index).to_bitmask() as u32;
        let (mut hits, mut doubts, mut reaches) = (0, 0, [f64x8::splat(simd, -1.0); 2]);
        for (half, bundle) in self.bundles.iter_mut().enumerate() {
            let shift = half * BUNDLE_SIZE;
            let near = near >> shift & 0xff;
            if near == 0 {
                continue;
            }
            let glances = face.glance(bundle);
            let distance = glances.t * bundle.step_length;
            let is_nearer = distance.simd_lt(bundle.max_distance).to_bitmask() as u32
                | distance.simd_eq(bundle.max_distance).to_bitmask() as u32 & wins_ties >> shift;
            let own = near & glances.hits & is_nearer;
            (hits, doubts) = (hits | own << shift, doubts | (near & glances.doubts) << shift);
            if Q::IS_ORDERED {
                let (is_hit, [second, third]) =
                    (mask64x8::from_bitmask(simd, own.into()), self.weights[half]);
                bundle.max_distance = is_hit.select(distance, bundle.max_distance);
                self.weights[half] = [
                    is_hit.select(glances.weights[0], second),
                    is_hit.select(glances.weights[1], third),
                ];
                reaches[half] = glances.t * DISTANCE_SLACK - self.head_starts[half];
            }
        }
        let is_hit = mask32x16::from_bitmask(simd, hits.into());
        self.limits = is_hit.select(limits_at(reaches), self.limits);
        for (held, new) in self.triangles.iter_mut().zip([index, place.link.0, place.lane as u32]) {
            *held = is_hit.select(u32x16::splat(simd, new), *held);
        }
        self.struck |= hits;
        if doubts != 0 {
            let leaving = meeting(place, rays, doubts);
            self.limits = mask32x16::from_bitmask(simd, leaving.into())
                .select(i32x16::splat(simd, -1), self.limits);
            self.doubtful |= leaving;
        }
    }

    /// Those of doubtful rays are not final.
    #[inline(always)]
    pub fn write<Q: Question>(
        &self,
        words: Words<'_>,
        origin: Vec3,
        answers: &mut [Q::Answer; PACKET_SIZE],
    ) {
        let (simd, [indices, links, lanes]) = (self.limits.simd, &self.triangles);
        for ray in set_bits::<PACKET_SIZE>(u64::from(!self.struck as u16)) {
            answers[ray] = Q::Answer::default();
        }
        // Triangle by triangle, since its normal is the dearest part of a hit.
        let mut left = u64::from(self.struck);
        while let Some(first) = set_bits::<PACKET_SIZE>(left).next() {
            let (index, leaf) = (indices[first], words.leaf(Link(links[first])));
            let face = leaf.triangle(simd, lanes[first] as usize, origin).face();
            let (sharing, normal) = (indices.simd_eq(index).to_bitmask(), face.unit_normal(simd));
            for ray in set_bits::<PACKET_SIZE>(sharing) {
                let (half, lane) = (ray / BUNDLE_SIZE, ray % BUNDLE_SIZE);
                let (distance, [second, third]) =
                    (self.bundles[half].max_distance[lane], &self.weights[half]);
                let hit = face.hit(
                    simd,
                    distance,
                    [second[lane], third[lane]],
                    normal,
                    Part::of_mesh(index),
                );
                answers[ray] = Q::of_hit(hit);
            }
            left &= !sharing;
        }
    }
}

/// Where a triangle is stored.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub words: Words<'a>,
    pub link: Link,
    pub lane: usize,
    /// The mesh's.
    pub origin: Vec3,
}

/// From the probes' times.
#[inline(always)]
fn limits_at<S: Simd>([first, second]: [f64x8<S>; 2]) -> i32x16<S> {
    let bits: i32x16<S> = first.simd.narrow_f64x8(first, second).bitcast();
    bits.simd_lt(0).select(bits, bits.max(LEAST_LIMIT) + 1)
}

/// Which of the rays in `asked` meet the triangle.
#[cold]
#[inline(never)]
fn meeting(place: Place<'_>, rays: &[Ray; PACKET_SIZE], asked: u32) -> u32 {
    let corners = place.words.leaf(place.link).corners(place.lane);
    let triangle = plain_triangle(corners.map(|corner| place.origin + Vec3::from(corner)));
    set_bits::<PACKET_SIZE>(asked.into())
        .filter_map(|ray| {
            triangle.on_impact(&rays[ray], rays[ray].max_distance, |_| Some(1 << ray))
        })
        .sum()
}
