//! What each point of a continent carries from one level to the next.

use crate::fractal::patch::{Around, Patch, Span};
use fearless_simd::{Simd, f32x16, mask32x16, prelude::*};

/// The steps to a point's neighbours, in the order of [`Around`].
pub(super) const STEPS: [[i64; 2]; 8] =
    [[-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]];
/// For each step, the one that leads back.
pub(super) const BACK: [f32; 8] = [1.0, 0.0, 3.0, 2.0, 7.0, 6.0, 5.0, 4.0];
/// The step of a point without a receiver.
pub(super) const SINK: f32 = 8.0;

/// All patches have the same span, so one index serves them all.
#[derive(Default)]
pub(super) struct Layers {
    pub height: Patch,
    /// 0 and less in plains, and about 1 in high ranges.
    pub uplift: Patch,
    /// The catchment in square metres. On levels that add no streams, it is zero outside channels.
    pub area: Patch,
    /// Which of the [`STEPS`] leads to the receiver.
    pub step: Patch,
    /// Where the point's stream really passes, in cells east and north of it. This frees rivers from the grid.
    pub offset: [Patch; 2],
}

impl Layers {
    pub const COUNT: usize = 6;

    /// The heights come first.
    pub fn patches(&mut self) -> [&mut Patch; Self::COUNT] {
        let Self { height, uplift, area, step, offset: [east, north] } = self;
        [height, uplift, area, step, east, north]
    }

    pub fn reshape(&mut self, span: Span) {
        self.patches().into_iter().for_each(|patch| patch.reshape(span));
    }

    /// The step from a point to its receiver, and the receiver's index. The point must not be on the border.
    #[inline]
    pub fn receiver(&self, index: usize) -> Option<([i64; 2], usize)> {
        let step = *STEPS.get(self.step.values[index] as usize)?;
        Some((step, self.step.beside(index, step)))
    }

    #[inline]
    pub fn offset_at(&self, index: usize) -> [f32; 2] {
        [self.offset[0].values[index], self.offset[1].values[index]]
    }
}

/// For each of the [`STEPS`], the lanes that take it.
pub(super) struct Ways<S: Simd>(pub [mask32x16<S>; 8], S);

impl<S: Simd> Ways<S> {
    #[inline(always)]
    pub fn of(steps: f32x16<S>) -> Self {
        let mut lanes = [steps.simd_eq(0.0); 8];
        for (way, lanes) in lanes.iter_mut().enumerate() {
            *lanes = steps.simd_eq(way as f32);
        }
        Self(lanes, steps.simd)
    }

    /// The values that the steps lead to. A sink keeps its own.
    #[inline(always)]
    pub fn pick(&self, values: &Around<f32x16<S>>) -> f32x16<S> {
        let mut picked = values.centre;
        for way in 0..8 {
            picked = self.0[way].select(values.towards(way), picked);
        }
        picked
    }

    /// Each step's entry in a table, and zero for a sink.
    #[inline(always)]
    pub fn pick_from(&self, table: &[f32; 8]) -> f32x16<S> {
        let simd = self.1;
        let mut picked = f32x16::splat(simd, 0.0);
        for (lanes, &entry) in self.0.iter().zip(table) {
            picked = lanes.select(f32x16::splat(simd, entry), picked);
        }
        picked
    }

    /// How far the steps lead east (0) or north (1).
    #[inline(always)]
    pub fn along(&self, axis: usize) -> f32x16<S> {
        let mut table = [0.0; 8];
        for way in 0..8 {
            table[way] = STEPS[way][axis] as f32;
        }
        self.pick_from(&table)
    }
}
