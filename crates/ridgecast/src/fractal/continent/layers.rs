//! What each point of a continent carries from one level to the next.

use crate::fractal::patch::{Patch, Span};

/// The steps to a point's neighbours, in the order of [`Around`](crate::fractal::patch::Around).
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
