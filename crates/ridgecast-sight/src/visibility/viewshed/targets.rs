//! Where a viewshed's targets stand.

use crate::ground::{Grid, Index, Samples};
use crate::numeric::larger;

#[derive(Clone, Copy)]
pub(super) struct Targets<'a> {
    /// In metres over the base.
    pub height: f64,
    pub base: Base<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Base<'a> {
    Surface,
    /// The ground under the screens.
    Floor(&'a Grid<'a>),
    Sea,
}

impl Targets<'_> {
    #[inline(always)]
    pub fn follow_the_surface(&self) -> bool {
        matches!(self.base, Base::Surface)
    }

    /// The height that a sample's target counts from.
    pub fn base_at(&self, surface: &Grid<'_>, index: Index) -> f64 {
        match self.base {
            Base::Surface => surface.height(index),
            Base::Floor(floor) => floor.height(index),
            Base::Sea => 0.0,
        }
    }

    /// A height above all the surface and all the targets of a block, whose surface reaches `top`.
    #[inline(always)]
    pub fn highest_over(&self, top: f64) -> f64 {
        if matches!(self.base, Base::Sea) { larger(top, self.height) } else { top + self.height }
    }
}
