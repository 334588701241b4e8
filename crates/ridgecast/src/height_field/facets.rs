//! Eight facets, each against the ray in its lane.
//!
//! This is the plain case of [`Facet::glance`] and [`Facet::hit`], with the same bits in each lane.

use super::facet::{Facet, MIDDLES};
use crate::math::Vec3;
use crate::query::triangle::{CERTAIN_EDGE, PLANE_ROUNDING};
use crate::query::{Hit, Part};
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, Vec3s};
use fearless_simd::{Simd, f64x8, prelude::*};

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Facets {
    south_west: [[f64; BUNDLE_SIZE]; 3],
    north_east: [[f64; BUNDLE_SIZE]; 2],
    rise: [[f64; BUNDLE_SIZE]; 2],
    /// -1 for a north-west facet, and 1 for the other.
    side: [f64; BUNDLE_SIZE],
}

/// The parts of a [`Hit`].
pub(super) struct Hits<S: Simd> {
    /// One bit for each lane that certainly hits. The others hold nothing of use.
    pub lanes: u32,
    distance: f64x8<S>,
    point: Vec3s<S>,
    normal: Vec3s<S>,
    weights: [f64x8<S>; 2],
    inward: Vec3s<S>,
    size: f64x8<S>,
}

impl<S: Simd> Hits<S> {
    #[inline(always)]
    pub fn get(&self, lane: usize, part: Part) -> Hit {
        let Self { distance, point, normal, weights, inward, size, .. } = self;
        let (weights, inward) = ([weights[0][lane], weights[1][lane]], inward.get(lane));
        Hit::new(
            distance[lane],
            point.get(lane),
            normal.get(lane),
            part,
            weights,
            inward,
            size[lane],
        )
    }
}

impl Facets {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, facet: &Facet) {
        let Vec3 { x, y, z } = facet.south_west;
        (self.south_west[0][lane], self.south_west[1][lane], self.south_west[2][lane]) = (x, y, z);
        (self.north_east[0][lane], self.north_east[1][lane]) =
            (facet.north_east.x, facet.north_east.y);
        [self.rise[0][lane], self.rise[1][lane]] = facet.rise;
        self.side[lane] = [1.0, -1.0][usize::from(facet.north_west)];
    }

    #[inline(always)]
    pub fn hits<S: Simd>(&self, simd: S, rays: &Bundle<S>) -> Hits<S> {
        let [west, south] = load_two(simd, &self.south_west);
        let ([east, north], rise) = (load_two(simd, &self.north_east), load_two(simd, &self.rise));
        let (base, side) =
            (f64x8::load_array(simd, self.south_west[2]), f64x8::load_array(simd, self.side));
        let (origin, step, width, depth) = (rays.origin.0, rays.step.0, east - west, north - south);
        let tilt = [rise[0] * depth, rise[1] * width, width * depth];
        let size = (width + rise[0].abs()) + (depth + rise[1].abs());

        let from = [origin[0] - west, origin[1] - south, origin[2] - base];
        let facing = (tilt[0] * step[0] + tilt[1] * step[1]) - tilt[2] * step[2];
        let above_plane = tilt[2] * from[2] - (tilt[0] * from[0] + tilt[1] * from[1]);
        let scale = (Vec3s(from).sum_of_magnitudes() + size) * Vec3s(tilt).sum_of_magnitudes();
        let t = above_plane / facing;
        let (eastward, northward) =
            ((from[0] + step[0] * t) * depth, (from[1] + step[1] * t) * width);
        let to_legs = lesser(lesser(eastward, northward), tilt[2] - greater(eastward, northward));
        let inside = lesser((eastward - northward) * side, to_legs) * facing.abs();
        let distance = t * rays.step_length;
        let is_hit = inside.simd_gt(scale * ((width + depth) * CERTAIN_EDGE))
            & above_plane.abs().simd_gt(scale * PLANE_ROUNDING)
            & t.simd_gt(0.0)
            & distance.simd_le(rays.max_distance);

        let x = lesser(greater(origin[0] + step[0] * t, west), east);
        let y = lesser(greater(origin[1] + step[1] * t, south), north);
        let shares = [(x - west) / width, (y - south) / depth];
        let (north_west, zero) = (side.simd_lt(0.0), f64x8::splat(simd, 0.0));
        let middle = [
            north_west.select(zero + MIDDLES[1][0], zero + MIDDLES[0][0]),
            north_west.select(zero + MIDDLES[1][1], zero + MIDDLES[0][1]),
        ];
        let inward = [middle[0] - shares[0], middle[1] - shares[1]];
        let length = (tilt[0] * tilt[0] + tilt[1] * tilt[1] + tilt[2] * tilt[2]).sqrt();
        Hits {
            lanes: is_hit.to_bitmask() as u32,
            distance,
            point: Vec3s([x, y, base + (shares[0] * rise[0] + shares[1] * rise[1])]),
            normal: Vec3s([(zero - tilt[0]) / length, (zero - tilt[1]) / length, tilt[2] / length]),
            weights: [
                shares[0] - north_west.select(zero, shares[1]),
                shares[1] - north_west.select(shares[0], zero),
            ],
            inward: Vec3s([
                inward[0] * width,
                inward[1] * depth,
                inward[0] * rise[0] + inward[1] * rise[1],
            ]),
            size,
        }
    }
}

#[inline(always)]
fn load_two<S: Simd>(simd: S, rows: &[[f64; BUNDLE_SIZE]]) -> [f64x8<S>; 2] {
    [f64x8::load_array_ref(simd, &rows[0]), f64x8::load_array_ref(simd, &rows[1])]
}

/// Unlike `min`, this treats NaN and the two zeros alike on every instruction set.
#[inline(always)]
fn lesser<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
    a.simd_lt(b).select(a, b)
}

#[inline(always)]
fn greater<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
    a.simd_gt(b).select(a, b)
}
