//! The manifold collector: merges the manifolds of single triangles by their normals, and keeps the
//! deepest.

use crate::limits::MAX_MANIFOLDS;
use crate::query::Manifold;

/// The cosine of 1°. Manifolds whose normals differ by less become one.
pub(super) const SAME_NORMAL: f64 = 0.999_847_695_156_391_3;

pub(super) struct ManifoldCollector<'a> {
    list: &'a mut Vec<Manifold>,
    /// Where this surface's manifolds start in the list.
    first: usize,
    /// The size of the shape.
    pub size: f64,
    radius: f64,
    pub deepest: f64,
    /// The best of the contacts that were rejected. It is used if nothing else is kept, so that an
    /// overlap always has a contact.
    fallback: Option<Manifold>,
}

fn depth_of(manifold: &Manifold) -> f64 {
    manifold.deepest().depth
}

impl<'a> ManifoldCollector<'a> {
    #[inline]
    pub fn new(list: &'a mut Vec<Manifold>, first: usize, size: f64, radius: f64) -> Self {
        Self { first, list, size, radius, deepest: f64::NEG_INFINITY, fallback: None }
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
            alike.merge(manifold, self.size);
        } else if own.len() < MAX_MANIFOLDS {
            self.list.push(*manifold);
        } else if let Some(shallowest) =
            own.iter_mut().min_by(|a, b| depth_of(a).total_cmp(&depth_of(b)))
            && depth_of(shallowest) < depth_of(manifold)
        {
            *shallowest = *manifold;
        }
    }

    pub fn drop_deeper_than(&mut self, depth: f64) {
        let mut place = 0;
        self.list.retain(|manifold| {
            place += 1;
            place <= self.first || depth_of(manifold) <= depth
        });
    }

    /// Offers a rejected contact as the fallback. One where the core penetrates is preferred, and
    /// among those the shallowest. Otherwise the nearest wins.
    pub fn offer_fallback(&mut self, manifold: Option<Manifold>) {
        let rank = |manifold: &Manifold| {
            let of_core = depth_of(manifold) - self.radius;
            (of_core >= 0.0, -of_core.abs())
        };
        if manifold.as_ref().map(rank) > self.fallback.as_ref().map(rank) {
            self.fallback = manifold;
        }
    }

    /// Adds the fallback if no manifold touches, within `rounding`, and the fallback is nearer than
    /// all of them. `has_stand_in` says that an adjoining surface gives the contact instead.
    #[inline]
    pub fn finish(&mut self, rounding: f64, has_stand_in: impl FnOnce() -> bool) {
        if self.deepest < -rounding
            && let Some(fallback) =
                self.fallback.filter(|fallback| self.deepest < depth_of(fallback))
            && !has_stand_in()
        {
            self.keep(&fallback);
        }
    }
}
