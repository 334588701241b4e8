//! Where each coarse point's stream passes on the finer level: the B-spline's rule for old points, applied
//! along the stream.

use super::Stage;
use super::drainage::for_each_vector;
use super::layers::{BACK, Layers, SINK, STEPS, Ways};
use crate::fractal::patch::{Patch, load};
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{Simd, f32x16, mask32x16, prelude::*};

/// Values of [`Nodes::crowding`].
pub(super) const BESIDE_A_LARGER: f32 = 1.0;
pub(super) const ABOVE_A_SMALLER: f32 = 2.0;

/// The coarse points as the finer level sees them.
#[derive(Default)]
pub(super) struct Nodes {
    /// In fine cells east and north of the point.
    pub position: [Patch; 2],
    pub height: Patch,
    /// Zero unless a link is drawn from the point.
    pub area: Patch,
    /// Whether another stream is beside it, into whose bed either might divert the other.
    pub crowding: Patch,
}

impl Stage {
    /// The points that are drawn on this level: those with a link, and the sinks.
    #[inline(always)]
    pub(super) fn drawn<S: Simd>(
        &self,
        simd: S,
        coarse: &Layers,
        index: usize,
    ) -> [mask32x16<S>; 2] {
        let at = |patch: &Patch| load::<S, f32x16<S>>(simd, &patch.values, index);
        let has_no_step = at(&coarse.step).simd_eq(SINK);
        let drawn = at(&coarse.area).simd_ge(self.least_channel) | has_no_step;
        let sea_level = if self.is_sketched { 0.0 } else { f32::NEG_INFINITY };
        let sinks = drawn & (has_no_step | at(&coarse.height).simd_le(sea_level));
        [drawn & !sinks, sinks]
    }
}

impl Nodes {
    /// `hillsides` has the heights at which the finer level has the points that are not drawn.
    pub fn place(&mut self, path: SimdPath, stage: &Stage, coarse: &Layers, hillsides: &Patch) {
        let Self { position: [east, north], height, area, crowding } = self;
        for patch in [&mut *east, north, height, area, crowding] {
            patch.reshape(coarse.height.span);
        }
        dispatch!(path, simd => for_each_vector!(coarse.height, 1, index => {
            let ([links, sinks], zero) = (stage.drawn(simd, coarse, index), f32x16::splat(simd, 0.0));
            let [own, raised]: [f32x16<_>; 2] =
                [load(simd, &coarse.height.values, index), load(simd, &hillsides.values, index)];
            height.store(index, (links | sinks).select(own, raised));
            area.store(index, links.select(load(simd, &coarse.area.values, index), zero));
            let node = if links.any_true() { node(simd, stage, coarse, index) } else { [zero; 3] };
            east.store(index, links.select(node[0], zero));
            north.store(index, links.select(node[1], zero));
            crowding.store(index, links.select(node[2], zero));
        }));
    }
}

/// The position east and north, and the crowding.
#[inline(always)]
fn node<S: Simd>(simd: S, stage: &Stage, coarse: &Layers, index: usize) -> [f32x16<S>; 3] {
    let (heights, areas) = (coarse.height.around(simd, index), coarse.area.around(simd, index));
    let (steps, zero) = (coarse.step.around(simd, index), f32x16::splat(simd, 0.0));
    let down = Ways::of(steps.centre);
    // A source has no donor, and carries straight on upstream.
    let (mut main, mut most) = (down.pick_from(&BACK), zero);
    let (mut crowding, mut room) = (zero, [[zero + 1.3; 2]; 2]);
    let is_inherited = areas.centre.simd_ge(stage.least_guarded);
    for way in 0..8 {
        let (area, is_donor) = (areas.towards(way), steps.towards(way).simd_eq(BACK[way]));
        main = (is_donor & area.simd_gt(most)).select(zero + way as f32, main);
        most = is_donor.select(most.max(area), most);

        // Where two paths meet, the lower one counts. So a stream keeps away from a larger one, which it
        // might divert, and from a smaller and lower one, which might divert it.
        let is_other = !down.0[way];
        let is_larger = is_other & area.simd_gt(areas.centre);
        let is_lower = is_other
            & is_inherited
            & !is_larger
            & area.simd_ge(stage.least_channel)
            & heights.towards(way).simd_lt(heights.centre);
        crowding = is_larger.select(crowding.max(BESIDE_A_LARGER), crowding);
        crowding = is_lower.select(zero + ABOVE_A_SMALLER, crowding);
        for axis in 0..2 {
            if STEPS[way][axis] != 0 {
                let side = &mut room[axis][usize::from(STEPS[way][axis] > 0)];
                *side = (is_larger | is_lower).select(zero + 0.45, *side);
            }
        }
    }
    let (up, mut node) = (Ways::of(main), [crowding; 3]);
    for axis in 0..2 {
        let offsets = coarse.offset[axis].around(simd, index);
        let ends = (up.along(axis) + down.along(axis)) + (up.pick(&offsets) + down.pick(&offsets));
        let own = offsets.centre * 2.0;
        node[axis] = (own + (ends - own) * stage.rounding).max(-room[axis][0]).min(room[axis][1]);
    }
    node
}
