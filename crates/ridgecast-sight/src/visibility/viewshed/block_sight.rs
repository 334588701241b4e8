//! Tells from a block's extremes whether a sector sees none of it, or all of it. The sweep skips both kinds.

use super::block_extremes::{BLOCK, Extremes};
use super::observer_view::ObserverView;
use super::occlusion_horizon::{OcclusionHorizon, ROUNDING};
use crate::ground::Index;
use crate::numeric::{larger, smaller};
use crate::visibility::line::GRAZING_ANGLE;
use crate::visibility::sweep::Quadrant;
use ridgecast::Vec3;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BlockSight {
    /// It lies outside the sector, or so far below the horizon that no target on it can be seen.
    Hidden,
    /// Every sample is visible, and it holds no silhouette.
    Open,
    Mixed,
}

/// The blocks between two columns of a quadrant.
pub(super) struct Strip<'a> {
    pub view: &'a ObserverView<'a>,
    pub quadrant: Quadrant,
    pub columns: [i64; 2],
    /// The last run of neighbouring blocks that were found to face the eye.
    pub facing: Range<i64>,
}

impl Strip<'_> {
    /// A block's place among the map's own blocks.
    #[inline(always)]
    fn place(&self, block: i64) -> Index {
        let own = self.quadrant.turn([self.columns[0].div_euclid(BLOCK), block]);
        [
            own[0] - i64::from(self.quadrant.is_reversed),
            own[1] - i64::from(self.quadrant.is_reversed),
        ]
    }

    #[inline(always)]
    pub fn sight(&mut self, block: i64, occluders: &mut OcclusionHorizon) -> BlockSight {
        let ObserverView { blocks, eye, targets, .. } = self.view;
        let extremes = blocks.get(self.place(block));
        let (top, [inner, outer]) = (f64::from(extremes.top), self.columns);
        if !top.is_finite() || self.view.wants_heights() {
            return if top == f64::NEG_INFINITY { BlockSight::Hidden } else { BlockSight::Mixed };
        }
        let [south, north] = [block * BLOCK, (block + 1) * BLOCK];
        let project = |index| self.quadrant.turn(eye.project(self.quadrant.turn(index)));
        let corners = [
            project([inner, south]),
            project([inner, north]),
            project([outer, south]),
            project([outer, north]),
        ];
        // On a globe a block's sides are bent, and may bulge past its corners.
        let pad = if eye.is_on_globe() { 0.25 } else { 0.0 };
        let range = |axis: usize| {
            let [a, b, c, d] =
                [corners[0][axis], corners[1][axis], corners[2][axis], corners[3][axis]];
            [smaller(smaller(a, b), smaller(c, d)) - pad, larger(larger(a, b), larger(c, d)) + pad]
        };
        let ([near, far], [right, left]) = (range(0), range(1));
        if near < 1.0 {
            return BlockSight::Mixed;
        }
        // The greatest ratio of a value to any x of the block.
        let most = |value: f64| value / if value > 0.0 { near } else { far };
        let span =
            [larger(-most(-right), occluders.span[0]), smaller(most(left), occluders.span[1])];
        if span[0] > span[1] {
            return BlockSight::Hidden;
        }
        let margin =
            |rise: f64| 4.0 * GRAZING_ANGLE * (eye.cell[0] + eye.cell[1]) + ROUNDING * rise.abs();
        let [horizon_low, horizon_high] = occluders.horizon.bounds(span);
        let nearest = Vec3::new(near, larger(right, smaller(left, 0.0)), 0.0);
        let highest = most(targets.highest_over(top) - eye.height - occluders.drop(nearest));
        if highest + margin(highest) < horizon_low {
            return BlockSight::Hidden;
        }
        let farthest = Vec3::new(far, larger(left, -right), 0.0);
        let lowest = -most(
            eye.height + occluders.drop(farthest) - targets.height - f64::from(extremes.bottom),
        );
        // Along ground that faces the eye, each point appears higher than the last. Within the strip, a line to
        // this block crosses only it and its two neighbours. If they all face the eye, only the horizon can hide it.
        let is_open = lowest - margin(lowest) > horizon_high
            && !eye.is_on_globe()
            && targets.follow_the_surface()
            && self.all_face_the_eye(block - 1..block + 2)
            && !occluders.holes.may_meet(span);
        if is_open { BlockSight::Open } else { BlockSight::Mixed }
    }

    /// Blocks are asked for from south to north, so most of them have been tested already.
    #[inline(always)]
    fn all_face_the_eye(&mut self, blocks: Range<i64>) -> bool {
        if !self.facing.contains(&blocks.start) {
            self.facing = blocks.start..blocks.start;
        }
        while self.facing.end < blocks.end && self.faces_the_eye(self.facing.end) {
            self.facing.end += 1;
        }
        self.facing.end >= blocks.end
    }

    /// Whether the eye is above the plane of every triangle in a block, by more than the Earth's drop there.
    #[inline(always)]
    fn faces_the_eye(&self, block: i64) -> bool {
        /// Covers the rounding of the rises to `f32`.
        const DOUBT: f64 = 1e-6;
        let (eye, [x, y]) = (&self.view.eye, self.place(block));
        let Extremes { top, rises, .. } = self.view.blocks.get([x, y]);
        let [first, last] =
            [eye.project([x * BLOCK, y * BLOCK]), eye.project([(x + 1) * BLOCK, (y + 1) * BLOCK])];
        let (mut headroom, mut magnitude, mut farthest) =
            (eye.height - f64::from(*top), eye.height.abs(), [0.0; 2]);
        for (axis, [least, most]) in rises.iter().enumerate() {
            let (least, most) = (f64::from(*least), f64::from(*most));
            headroom += smaller(
                smaller(least * first[axis], least * last[axis]),
                smaller(most * first[axis], most * last[axis]),
            );
            farthest[axis] = larger(-first[axis], last[axis]);
            magnitude += larger(-least, most) * farthest[axis];
        }
        top.is_finite()
            && headroom - DOUBT * magnitude
                > eye.curvature.max(0.0) * eye.distance_squared(farthest)
    }
}
