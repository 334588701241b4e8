//! Ray queries, one ray at a time.

use super::node::Leaf;
use super::probe::{Frame, Probe, Ruler};
use super::settle::{crossing, is_hit, keep_nearest};
use super::shear::Shear;
use super::slabs::Slabs;
use super::tree::WideTree;
use super::walk::{Visitor, take_lane};
use crate::bvh::Visits;
use crate::math::{Ray, Vec3};
use crate::query::crossing::sort_and_merge;
use crate::query::{Crossing, Hit};
use fearless_simd::Simd;
use std::hint::black_box;

/// Everything that a ray needs of a mesh.
#[derive(Clone)]
pub(super) struct Tracer {
    pub tree: WideTree,
    pub frame: Frame,
}

/// Everything that a leaf needs of a ray.
#[derive(Clone, Copy)]
pub(super) struct Shot<'a> {
    pub ray: &'a Ray,
    pub mesh_origin: &'a Vec3,
    pub shear: Shear,
    pub ruler: Ruler,
}

impl<'a> Shot<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(frame: &'a Frame, ray: &'a Ray, probe: &Probe<S>) -> Self {
        Self {
            ray,
            mesh_origin: &frame.origin,
            shear: Shear::of(frame, probe),
            ruler: probe.ruler(ray),
        }
    }

    #[inline(always)]
    pub fn first_limit(&self) -> i32 {
        self.ruler.limit(self.ray.max_distance)
    }

    #[inline(always)]
    pub fn settle_nearest(
        &self,
        leaf: Leaf<'_>,
        mut lanes: u32,
        hit: &mut Option<Hit>,
        limit: &mut i32,
    ) {
        while lanes != 0 {
            let lane = take_lane(&mut lanes);
            let triangle = leaf.triangle(lane, *self.mesh_origin);
            if let Some(distance) = keep_nearest(self.ray, triangle, leaf.index(lane), hit) {
                *limit = self.ruler.limit(distance);
            }
        }
    }

    #[inline(always)]
    pub fn settle_any(&self, leaf: Leaf<'_>, mut lanes: u32) -> bool {
        while lanes != 0 {
            if is_hit(self.ray, leaf.triangle(take_lane(&mut lanes), *self.mesh_origin)) {
                return true;
            }
        }
        false
    }
}

impl Tracer {
    /// `hit` must start as `None`.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, ray: &Ray, hit: &mut Option<Hit>) {
        let Some(probe) = Probe::new(simd, &self.frame, ray) else { return };
        let shot = &Shot::new(&self.frame, ray, &probe);
        self.tree.walk_in_order(
            &Slabs::of(&probe),
            shot.first_limit(),
            &mut Nearest { simd, shot, hit },
        );
    }

    #[inline(always)]
    pub fn any<S: Simd>(&self, simd: S, ray: &Ray) -> bool {
        let Some(probe) = Probe::new(simd, &self.frame, ray) else { return false };
        let shot = &Shot::new(&self.frame, ray, &probe);
        self.tree.walk(&Slabs::of(&probe), shot.first_limit(), &mut Any { simd, shot })
    }

    #[inline(always)]
    pub fn all<S: Simd>(&self, simd: S, ray: &Ray, crossings: &mut Vec<Crossing>) {
        crossings.clear();
        let Some(probe) = Probe::new(simd, &self.frame, ray) else { return };
        let shot = &Shot::new(&self.frame, ray, &probe);
        self.tree.walk(&Slabs::of(&probe), shot.first_limit(), &mut All { simd, shot, crossings });
        sort_and_merge(crossings);
    }

    #[inline(always)]
    pub fn visits<S: Simd>(&self, simd: S, ray: &Ray) -> Visits {
        let Some(probe) = Probe::new(simd, &self.frame, ray) else { return Visits::default() };
        let shot = &Shot::new(&self.frame, ray, &probe);
        let mut counted = Counted(Nearest { simd, shot, hit: &mut None }, Visits::default());
        self.tree.walk_in_order(&Slabs::of(&probe), shot.first_limit(), &mut counted);
        counted.1
    }
}

struct Nearest<'a, S> {
    simd: S,
    shot: &'a Shot<'a>,
    hit: &'a mut Option<Hit>,
}

impl<S: Simd> Visitor for Nearest<'_, S> {
    #[inline(always)]
    fn visit(&mut self, leaf: Leaf<'_>, limit: &mut i32) -> bool {
        // Keeps the leaf test's numbers in memory, and the registers free for the node test.
        let shot = black_box(self.shot);
        shot.settle_nearest(leaf, shot.shear.cull(self.simd, leaf), self.hit, limit);
        false
    }
}

struct Any<'a, S> {
    simd: S,
    shot: &'a Shot<'a>,
}

impl<S: Simd> Visitor for Any<'_, S> {
    #[inline(always)]
    fn visit(&mut self, leaf: Leaf<'_>, _limit: &mut i32) -> bool {
        let shot = black_box(self.shot);
        shot.settle_any(leaf, shot.shear.cull(self.simd, leaf))
    }
}

struct All<'a, S> {
    simd: S,
    shot: &'a Shot<'a>,
    crossings: &'a mut Vec<Crossing>,
}

impl<S: Simd> Visitor for All<'_, S> {
    #[inline(always)]
    fn visit(&mut self, leaf: Leaf<'_>, _limit: &mut i32) -> bool {
        let mut lanes = self.shot.shear.cull(self.simd, leaf);
        while lanes != 0 {
            let lane = take_lane(&mut lanes);
            let triangle = leaf.triangle(lane, *self.shot.mesh_origin);
            self.crossings.extend(crossing(self.shot.ray, triangle, leaf.index(lane)));
        }
        false
    }
}

struct Counted<V>(V, Visits);

impl<V: Visitor> Visitor for Counted<V> {
    #[inline(always)]
    fn visit(&mut self, leaf: Leaf<'_>, limit: &mut i32) -> bool {
        self.count_node();
        self.1.primitives += leaf.count;
        self.0.visit(leaf, limit)
    }

    #[inline(always)]
    fn count_node(&mut self) {
        self.1.nodes += 1;
    }
}
