//! Gully noise, a kind of Gabor noise: stripes that run down the fall line, and give water paths to follow.
//!
//! Every fourth point anchors a wave with a hashed phase. A point takes the waves of the four anchors
//! around it, lays them across its own gradient, and blends them by distance.

use super::hash::{Indices, Purpose, native_noise};
use super::patch::{Around, LANES, Patch, load, registers, store};
use super::plan::{Level, LevelErosion};
use fearless_simd::{Simd, prelude::*};

const ANCHOR_SPACING: i64 = 4;
/// How far each of a run of points lies past its anchor. It is a table because V8 would work it out anew for each vector.
static PAST_ANCHOR: [f32; LANES + ANCHOR_SPACING as usize] =
    [0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3.];
/// In points. With much shorter waves the grid shows, and with longer ones the levels blur into each other.
const WAVELENGTH: f32 = 4.5;
/// Noise acts as if all ground were this share of the slope limit steeper, so that flat ground gets some too.
pub(super) const NOISE_ON_FLATS: f32 = 0.1;
/// Keeps squares finite, whatever the corners and the relief.
pub(super) const STEEPEST: f32 = 1e4;

/// The keys of a patch's columns or rows, and those of the anchors before and after each.
#[derive(Default)]
pub(super) struct Keys {
    pub own: Vec<u32>,
    anchors: [Vec<u32>; 2],
}

impl Keys {
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, level: &Level, patch: &Patch, axis: usize) {
        let (first, count) = (patch.span.first[axis], patch.span.len(axis) + LANES);
        level.axes[axis].fill_keys(simd, count, Indices::stepping(first, 1), &mut self.own);
        for (side, keys) in (0..).zip(&mut self.anchors) {
            let first = first + side * ANCHOR_SPACING;
            let anchors = Indices { first, stride: 1, mask: -ANCHOR_SPACING };
            level.axes[axis].fill_keys(simd, count, anchors, keys);
        }
    }
}

/// Writes all of `heights` but its outer ring into `out`.
#[inline(always)]
pub(super) fn cut<S: Simd>(
    simd: S,
    erosion: LevelErosion,
    [columns, rows]: &[Keys; 2],
    heights: &Patch,
    out: &mut Patch,
) {
    let [west, south] = heights.span.first;
    let (inner_rows, count) = heights.inner_runs::<S>(1);
    let own_keys = &columns.own[1..][..count];
    let anchor_keys = [&columns.anchors[0][1..][..count], &columns.anchors[1][1..][..count]];
    // A vector is a whole number of anchor spacings, so this holds for all of them.
    let past_anchor_x: S::f32s =
        load(simd, &PAST_ANCHOR, (west + 1).rem_euclid(ANCHOR_SPACING) as usize);
    let east_share = smoothstep::<S>(past_anchor_x / ANCHOR_SPACING as f32);
    for [row, first] in inner_rows {
        let past_anchor_y = S::f32s::splat(
            simd,
            PAST_ANCHOR[(south + row as i64).rem_euclid(ANCHOR_SPACING) as usize],
        );
        let north_share = smoothstep::<S>(past_anchor_y / ANCHOR_SPACING as f32);
        let anchor_rows = [0, 1].map(|side| Purpose::GullyPhase.salt(rows.anchors[side][row]));
        let row_key = Purpose::Displacement.salt(rows.own[row]);
        let (band, out) = (heights.band(first, count), &mut out.values[first..][..count]);
        for at in registers::<S>(count) {
            let around: Around<S::f32s> = band.around(simd, at);
            let [west, east, south, north] = around.sides;
            let slope_x =
                ((east - west) * (0.5 * erosion.slope_per_metre)).max(-STEEPEST).min(STEEPEST);
            let slope_y =
                ((north - south) * (0.5 * erosion.slope_per_metre)).max(-STEEPEST).min(STEEPEST);
            let slope = (slope_x * slope_x + slope_y * slope_y).sqrt();

            // Turns of the wave per step east and per step north.
            let per_slope = (slope * WAVELENGTH + 1e-9).recip();
            let (per_x, per_y) = (-slope_y * per_slope, slope_x * per_slope);
            let from_south_west = past_anchor_x * per_x + past_anchor_y * per_y;
            let from_north_west = from_south_west - per_y * ANCHOR_SPACING as f32;
            let anchors = [load(simd, anchor_keys[0], at), load(simd, anchor_keys[1], at)];
            let southern =
                blend_row::<S>(anchors, anchor_rows[0], from_south_west, per_x, east_share);
            let northern =
                blend_row::<S>(anchors, anchor_rows[1], from_north_west, per_x, east_share);
            let wave = southern + (northern - southern) * north_share;

            // Both terms scale with the slope: on gentle ground they would dig pits.
            let slope = slope.min(erosion.slope_limit);
            let jitter = native_noise::<S>(load(simd, own_keys, at), row_key, erosion.noise);
            let displacement = wave * slope * erosion.gullies
                + jitter * (slope + NOISE_ON_FLATS * erosion.slope_limit);
            store(around.centre + displacement, out, at);
        }
    }
}

/// The waves of two anchors in one row; `turns` is the phase gained since the western one.
#[inline(always)]
fn blend_row<S: Simd>(
    anchors: [S::u32s; 2],
    row_key: u32,
    turns: S::f32s,
    per_x: S::f32s,
    east_share: S::f32s,
) -> S::f32s {
    let western = cosine::<S>(turns + native_noise::<S>(anchors[0], row_key, 0.5));
    let eastern = cosine::<S>(
        turns - per_x * ANCHOR_SPACING as f32 + native_noise::<S>(anchors[1], row_key, 0.5),
    );
    western + (eastern - western) * east_share
}

/// A cubic stand-in for the cosine of `turns` whole turns, with the same bits everywhere.
#[inline(always)]
fn cosine<S: Simd>(turns: S::f32s) -> S::f32s {
    smoothstep::<S>((turns - turns.round_ties_even()).abs() * 2.0) * -2.0 + 1.0
}

#[inline(always)]
fn smoothstep<S: Simd>(share: S::f32s) -> S::f32s {
    share * share * (share * -2.0 + 3.0)
}
