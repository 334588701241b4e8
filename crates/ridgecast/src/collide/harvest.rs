//! The manifolds that one surface has given so far.

use crate::limits::MAX_MANIFOLDS;
use crate::query::Manifold;

/// The cosine of 1°. Manifolds whose normals differ by less become one.
pub(super) const SAME_NORMAL: f64 = 0.999_847_695_156_391_3;

pub(super) struct Harvest<'a> {
    list: &'a mut Vec<Manifold>,
    /// Earlier manifolds belong to other surfaces.
    first: usize,
    /// Of the shape.
    pub size: f64,
    radius: f64,
    pub deepest: f64,
    /// The best of the contacts that were passed over, so that an overlap never goes without one.
    reserve: Option<Manifold>,
}

fn depth_of(manifold: &Manifold) -> f64 {
    manifold.deepest().depth
}

impl<'a> Harvest<'a> {
    #[inline]
    pub fn new(list: &'a mut Vec<Manifold>, size: f64, radius: f64) -> Self {
        Self { first: list.len(), list, size, radius, deepest: f64::NEG_INFINITY, reserve: None }
    }

    #[inline]
    pub fn kept(&self) -> &[Manifold] {
        &self.list[self.first..]
    }

    pub fn keep(&mut self, manifold: &Manifold) {
        self.deepest = self.deepest.max(depth_of(manifold));
        let own = &mut self.list[self.first..];
        if let Some(alike) =
            own.iter_mut().find(|own| own.normal.dot(manifold.normal) > SAME_NORMAL)
        {
            alike.absorb(manifold, self.size);
        } else if own.len() < MAX_MANIFOLDS {
            self.list.push(*manifold);
        } else if let Some(shallowest) =
            own.iter_mut().min_by(|a, b| depth_of(a).total_cmp(&depth_of(b)))
            && depth_of(shallowest) < depth_of(manifold)
        {
            *shallowest = *manifold;
        }
    }

    /// Prefers the shallowest way out of an overlap of the core, and otherwise the nearest.
    pub fn hold_back(&mut self, manifold: Option<Manifold>) {
        let rank = |manifold: &Manifold| {
            let of_core = depth_of(manifold) - self.radius;
            (of_core >= 0.0, -of_core.abs())
        };
        if manifold.as_ref().map(rank) > self.reserve.as_ref().map(rank) {
            self.reserve = manifold;
        }
    }

    /// Draws on the reserve if nothing that was kept touches, within `rounding`, and it comes nearer.
    #[inline]
    pub fn finish(&mut self, rounding: f64, has_stand_in: impl FnOnce() -> bool) {
        if self.deepest < -rounding
            && let Some(reserve) = self.reserve.filter(|reserve| self.deepest < depth_of(reserve))
            && !has_stand_in()
        {
            self.keep(&reserve);
        }
    }
}
