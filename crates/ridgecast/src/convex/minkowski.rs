//! The Minkowski difference of two cores: all points of the first minus all points of the second.
//! It holds the origin exactly if the cores overlap.

use super::feature::CornerId;
use super::support::Core;
use crate::math::Vec3;

/// A point of the first core minus a point of the second.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    pub at: Vec3,
    pub on_first: Vec3,
    pub ids: [CornerId; 2],
}

/// Two cores, the second moved by `shift`.
#[derive(Clone, Copy)]
pub(crate) struct CorePair<'a> {
    pub first: &'a Core<'a>,
    pub second: &'a Core<'a>,
    pub shift: Vec3,
}

impl CorePair<'_> {
    #[inline(always)]
    pub(super) fn support(&self, direction: Vec3) -> Vertex {
        let ((first, first_id), (second, second_id)) =
            (self.first.support(direction), self.second.support(-direction));
        Vertex { at: first - (second + self.shift), on_first: first, ids: [first_id, second_id] }
    }

    pub(super) fn vertex(&self, ids: [CornerId; 2]) -> Option<Vertex> {
        let (first, second) = (self.first.corner(ids[0])?, self.second.corner(ids[1])?);
        Some(Vertex { at: first - (second + self.shift), on_first: first, ids })
    }
}

impl Vertex {
    /// The size of the coordinates that it was computed from, which sets its rounding error.
    #[inline(always)]
    pub fn magnitude(&self) -> f64 {
        self.at.sum_of_magnitudes() + self.on_first.sum_of_magnitudes()
    }
}
