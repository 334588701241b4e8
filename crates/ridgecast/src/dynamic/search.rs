//! Rays, boxes and moving boxes against the tree.

use super::filter::Filter;
use super::node::{MAX_HEIGHT, RTreeNode, WIDTH};
use super::proxy::Proxy;
use super::r_tree::RTree;
use super::tree::DynamicTree;
use crate::bvh::{Answer, Visits};
use crate::math::{Ray, Vec3};
use crate::memory::prefetch_run;
use crate::simd::dispatch;
use crate::simd::lanes::set_bits;
use crate::volume::{Aabb, Volume};
use arrayvec::ArrayVec;
use fearless_simd::Simd;

/// Measures eight boxes, from their low and their high sides by axis. An unused one is inverted.
pub(crate) type Measures<'a> = dyn Fn([&[[f64; WIDTH]; 3]; 2]) -> [f64; WIDTH] + 'a;

impl DynamicTree {
    /// Calls `visit` for every box that meets `bounds`.
    pub fn for_each_overlap(&self, bounds: &Aabb, mut visit: impl FnMut(Proxy)) {
        self.for_each_match(bounds, None, &mut visit);
    }

    /// Calls `visit` for every box that the ray enters.
    pub fn for_each_on_ray(&self, ray: &Ray, mut visit: impl FnMut(Proxy)) {
        let _ = self.cast_ray(ray, |proxy| {
            visit(proxy);
            None
        });
    }

    /// The proxy and distance of the nearest thing that the ray hits. `hit_distance` gives the metres
    /// to the hit on what is in one box. Hits off the ray's range do not count, and a tie goes to the
    /// lowest index.
    pub fn cast_ray(
        &self,
        ray: &Ray,
        mut hit_distance: impl FnMut(Proxy) -> Option<f64>,
    ) -> Answer<(Proxy, f64)> {
        let mut found: Option<(Proxy, f64)> = None;
        let visits = self.descend_along(ray, u64::MAX, &mut |proxy, limit| {
            let hit = self.exact[proxy.index()].ray_entry(ray).and_then(|_| hit_distance(proxy));
            if let Some(metres) = hit.filter(|metres| (0.0..=*limit).contains(metres))
                && found.is_none_or(|(best, _)| metres < *limit || proxy < best)
            {
                (found, *limit) = (Some((proxy, metres)), metres);
            }
        });
        Answer { found, visits }
    }

    /// Visits the boxes that meet `bounds`, and that match the filter if there is one.
    pub(crate) fn for_each_match(
        &self,
        bounds: &Aabb,
        filter: Option<&Filter>,
        visit: &mut dyn FnMut(Proxy),
    ) {
        let mut check = |slot: u32| {
            if self.exact[slot as usize].overlaps(bounds) {
                visit(Proxy(self.handles.at(slot)));
            }
        };
        dispatch!(self.path, simd => self.r_tree.for_each_overlap(simd, bounds, filter, &mut check));
    }

    /// Visits the boxes along a ray, nearest first. The limit is in metres.
    pub(crate) fn descend_along(
        &self,
        ray: &Ray,
        layers: u64,
        visit: &mut dyn FnMut(Proxy, &mut f64),
    ) -> Visits {
        let (start, paces) =
            (Aabb::of_points([ray.origin]), ray.step.to_array().map(|step| ray.step_length / step));
        dispatch!(self.path, _simd => self.descend(#[inline(always)] |node| node.entries(&start, paces), layers, ray.max_distance, visit))
    }

    /// Visits the boxes that a moving box meets, earliest first. The limit is a fraction of the
    /// motion.
    pub(crate) fn descend_swept(
        &self,
        mover: &Aabb,
        motion: Vec3,
        until: f64,
        layers: u64,
        visit: &mut dyn FnMut(Proxy, &mut f64),
    ) {
        let paces = motion.to_array().map(|along| 1.0 / along);
        self.descend(|node| node.entries(mover, paces), layers, until, visit);
    }

    /// Visits the boxes around a box, nearest first. The limit is a distance.
    pub(crate) fn descend_near(
        &self,
        near: &Aabb,
        limit: f64,
        layers: u64,
        visit: &mut dyn FnMut(Proxy, &mut f64),
    ) {
        self.descend(|node| node.distances(near), layers, limit, visit);
    }

    /// Visits the boxes whose measure is within the limit, roughly the lowest first.
    pub(crate) fn descend_by(
        &self,
        measures: &Measures<'_>,
        limit: f64,
        layers: u64,
        visit: &mut dyn FnMut(Proxy, &mut f64),
    ) {
        self.descend(|node| measures([&node.low, &node.high]), layers, limit, visit);
    }

    /// Visits the boxes that have at least this share of the area of the box around all.
    pub(crate) fn for_each_large(&self, share: f64, visit: &mut dyn FnMut(Proxy)) {
        let least = share * self.loose_bounds().area();
        let shortfalls = |node: &RTreeNode| {
            std::array::from_fn(|lane| {
                if lane < node.len() { least - node.lane(lane).area() } else { f64::INFINITY }
            })
        };
        self.descend(shortfalls, u64::MAX, 0.0, &mut |proxy, _| visit(proxy));
    }

    /// Visits boxes in the order of `measures`, and skips those whose measure is above the limit.
    /// `visit` may lower the limit.
    #[inline(always)]
    fn descend(
        &self,
        measures: impl Fn(&RTreeNode) -> [f64; WIDTH],
        layers: u64,
        mut limit: f64,
        visit: &mut dyn FnMut(Proxy, &mut f64),
    ) -> Visits {
        let (mut visits, mut waiting) =
            (Visits::default(), ArrayVec::<_, { WIDTH * MAX_HEIGHT }>::new());
        waiting.push((0.0, self.r_tree.root, false));
        while let Some((measure, link, is_slot)) = waiting.pop() {
            if measure > limit {
                continue;
            } else if is_slot {
                visits.primitives += 1;
                visit(Proxy(self.handles.at(link)), &mut limit);
                continue;
            }
            let (node, first) = (self.r_tree.node(link), waiting.len());
            if node.filter.layers & layers == 0 {
                continue;
            }
            visits.nodes += 1;
            let (measures, reach) = (measures(node), limit.min(f64::MAX));
            let within =
                (0..WIDTH).fold(0, |mask, lane| mask | u64::from(measures[lane] <= reach) << lane);
            for lane in set_bits::<WIDTH>(within) {
                let mut place = waiting.len();
                waiting.push((measures[lane], node.links[lane], node.height == 0));
                while place > first && waiting[place - 1].0 < measures[lane] {
                    waiting.swap(place - 1, place);
                    place -= 1;
                }
            }
        }
        visits
    }
}

impl RTree {
    #[inline(always)]
    pub fn for_each_overlap<S: Simd>(
        &self,
        simd: S,
        bounds: &Aabb,
        filter: Option<&Filter>,
        mut visit: impl FnMut(u32),
    ) {
        let filter = filter.filter(|filter| self.is_filtered || !filter.is_open());
        let mut waiting = ArrayVec::<u32, { WIDTH * MAX_HEIGHT }>::new();
        waiting.push(self.root);
        while let Some(index) = waiting.pop() {
            let node = self.node(index);
            let is_skipped = filter.is_some_and(|filter| !filter.matches(&node.filter));
            let lanes = if is_skipped { 0 } else { node.overlapping(simd, bounds) };
            for link in set_bits::<WIDTH>(lanes).map(|lane| node.links[lane]) {
                if node.height == 0 {
                    if filter.is_none_or(|filter| filter.matches(&self.filters[link as usize])) {
                        visit(link);
                    }
                } else {
                    prefetch_run(&self.nodes, link as usize, 1);
                    waiting.push(link);
                }
            }
        }
    }
}
