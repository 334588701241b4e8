//! Ray queries on a height field, one ray at a time.
//!
//! The nearest hit and any hit each have a kernel with the DDA inlined. All other queries, and rays that
//! are too long for a DDA, share one general traversal, since each kernel is costly to compile.

mod batch;
pub(super) mod cull_ray;
mod dda;
mod packet;
mod packet_hits;
mod slab_test;
mod traverse;
mod triangle_cull;
pub(super) mod vertical;

use super::facet::FilterResult;
use super::grid::{FacetId, Grid};
use super::index::Index;
use super::tree::{BRANCHING, HeightTree, LeafBox};
use crate::math::{Ray, Vec3};
use crate::query::{Crossing, Hit};
use crate::simd::{SimdPath, dispatch, outlined};
use cull_ray::{CullRay, CullSpace};
use dda::Dda;
use fearless_simd::Simd;
use slab_test::SlabRay;
use std::ops::ControlFlow::{self, Break, Continue};
use traverse::{Method, TraversalRay};
use triangle_cull::{Candidates, LeafCells, TriangleCull};

/// Everything that a ray needs of a height field.
#[derive(Clone)]
pub(super) struct Tracer {
    pub grid: Grid,
    pub tree: HeightTree,
    pub space: CullSpace,
    pub path: SimdPath,
}

impl Tracer {
    #[inline]
    pub fn nearest(&self, ray: &Ray) -> Option<Hit> {
        if ray.is_vertical() {
            return self.grid.hit_vertically(ray);
        }
        let mut hit = None;
        dispatch!(self.path, simd => {
            let cull_ray = CullRay::new(simd, &self.space, ray);
            let (triangles, slabs) = (&TriangleCull::new(&cull_ray), &SlabRay::of(&cull_ray));
            let method = Method::choose(&self.space, &cull_ray, slabs);
            self.nearest_along(simd, ray, (method, TraversalRay { slabs, triangles }), &mut hit);
        });
        hit
    }

    #[inline(always)]
    fn nearest_along<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        (method, traversal): (Method, TraversalRay<'_>),
        hit: &mut Option<Hit>,
    ) {
        debug_assert!(hit.is_none());
        match method {
            Method::Miss => {}
            Method::FromRoot => self.nearest_from_root(ray, hit),
            Method::Dda(dda) => drop(self.follow_dda(
                simd,
                dda,
                traversal,
                #[inline(always)]
                |leaf| {
                    let candidates = self.cull(simd, traversal.triangles, leaf);
                    self.nearest_among(ray, candidates, hit)
                },
            )),
        }
    }

    #[cold]
    #[inline(never)]
    fn nearest_from_root(&self, ray: &Ray, hit: &mut Option<Hit>) {
        self.for_each_leaf(ray, &mut |candidates| self.nearest_among(ray, candidates, hit));
    }

    /// Breaks once `hit` is final. Leaves come front to back, so that is in the first one with a hit.
    #[inline(always)]
    fn nearest_among(
        &self,
        ray: &Ray,
        candidates: Candidates,
        hit: &mut Option<Hit>,
    ) -> ControlFlow<()> {
        let mut least = f64::INFINITY;
        for id in candidates {
            let facet = self.grid.facet(id);
            match facet.filter(ray) {
                FilterResult::Hit(at) if at.t < least => {
                    (*hit, least) = (Some(facet.hit(ray, at.t, self.grid.part(id))), at.t)
                }
                FilterResult::Hit(_) | FilterResult::Miss => {}
                FilterResult::Doubtful => return self.nearest_near_an_edge(ray, candidates, hit),
            }
        }
        if least < f64::INFINITY { Break(()) } else { Continue(()) }
    }

    /// The same with the exact test. Ties go to the lowest cell.
    #[cold]
    #[inline(never)]
    fn nearest_near_an_edge(
        &self,
        ray: &Ray,
        candidates: Candidates,
        hit: &mut Option<Hit>,
    ) -> ControlFlow<()> {
        let improve = |best: &mut Option<(f64, FacetId, f64)>, candidates: Candidates| {
            for id in candidates {
                let found = self.grid.facet(id).intersect(ray).map(|at| (at.distance, id, at.t));
                if found.is_some() && (best.is_none() || found < *best) {
                    *best = found;
                }
            }
        };
        let mut best = None;
        improve(&mut best, candidates);
        let Some((distance, _, t)) = best else { return Continue(()) };
        // A hit on a leaf's border may tie with one in a later leaf. A ray along the border is in two rows of
        // leaves at once, so a later leaf may even hold a nearer hit.
        if self.is_near_a_border(ray.origin + ray.step * t, distance) {
            self.for_each_leaf(&Ray { max_distance: distance, ..*ray }, &mut |others| {
                if others.leaf != candidates.leaf {
                    improve(&mut best, others);
                }
                Continue(())
            });
        }
        *hit = best.map(|(_, id, t)| self.grid.facet(id).hit(ray, t, self.grid.part(id)));
        Break(())
    }

    /// Whether a point that was found `distance` along a ray may be on the border between two leaves.
    fn is_near_a_border(&self, point: Vec3, distance: f64) -> bool {
        let Grid { lattice, region, .. } = &self.grid;
        [point.x, point.y].into_iter().enumerate().any(|(axis, coordinate)| {
            let leaves =
                (lattice.place(axis, coordinate) - region.origin()[axis] as f64) / BRANCHING as f64;
            let doubt = 1.0 / 64.0 + 1e-6 * distance * self.space.cells_per_metre[axis];
            (leaves - (leaves + 0.5) as i64 as f64).abs() <= doubt
        })
    }

    /// A ray that starts on the ground is tested against its own leaf first. That needs no traversal,
    /// and settles every shadow ray on a slope that faces away from the light.
    #[inline]
    pub fn any(&self, ray: &Ray) -> bool {
        if ray.is_vertical() {
            return self.grid.hit_vertically(ray).is_some();
        }
        dispatch!(self.path, simd => {
            let cull_ray = CullRay::new(simd, &self.space, ray);
            let (triangles, mut own_leaf) = (&TriangleCull::new(&cull_ray), None);
            if let Some(cell) = self.space.cell_among_heights(cull_ray.origin) {
                let own = self.tree.leaf(cell.parent());
                if cull_ray.origin[2] <= own.height_range[1] {
                    let candidates = self.cull(simd, triangles, own);
                    if self.any_among(ray, candidates).is_break() {
                        return true;
                    }
                    own_leaf = Some(own.leaf);
                }
            }
            let slabs = &SlabRay::of(&cull_ray);
            let method = Method::choose(&self.space, &cull_ray, slabs);
            self.any_along(simd, ray, (method, TraversalRay { slabs, triangles }), own_leaf)
        })
    }

    #[inline(always)]
    fn any_along<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        (method, traversal): (Method, TraversalRay<'_>),
        tested: Option<Index>,
    ) -> bool {
        let dda = match method {
            Method::Miss => return false,
            Method::FromRoot => return self.leaves_up_to_any_hit(ray).1,
            Method::Dda(dda) => dda,
        };
        let flow = self.follow_dda(
            simd,
            dda,
            traversal,
            #[inline(always)]
            |leaf| match Some(leaf.leaf) == tested {
                true => Continue(()),
                false => self.any_among(ray, self.cull(simd, traversal.triangles, leaf)),
            },
        );
        flow.is_break()
    }

    /// Breaks if the ray hits one of the candidates.
    #[inline(always)]
    fn any_among(&self, ray: &Ray, candidates: Candidates) -> ControlFlow<()> {
        for id in candidates {
            if self.grid.facet(id).intersect(ray).is_some() {
                return Break(());
            }
        }
        Continue(())
    }

    /// How many leaves the ray looks into up to its first hit, and whether there is one.
    #[cold]
    #[inline(never)]
    pub fn leaves_up_to_any_hit(&self, ray: &Ray) -> (usize, bool) {
        let (mut count, mut flow) = (0, Continue(()));
        self.for_each_leaf(ray, &mut |candidates| {
            (count, flow) = (count + 1, self.any_among(ray, candidates));
            flow
        });
        (count, flow.is_break())
    }

    pub fn all(&self, ray: &Ray, crossings: &mut Vec<Crossing>) {
        self.for_each_leaf(ray, &mut |candidates| {
            crossings.extend(candidates.filter_map(|id| self.grid.crossing(ray, id)));
            Continue(())
        });
    }

    /// The general traversal. Calls `visit` with the candidates of each leaf, front to back, until it breaks.
    fn for_each_leaf(&self, ray: &Ray, visit: &mut dyn FnMut(Candidates) -> ControlFlow<()>) {
        dispatch!(self.path, simd => {
            let cull_ray = CullRay::new(simd, &self.space, ray);
            let (triangles, slabs) = (&TriangleCull::new(&cull_ray), &SlabRay::of(&cull_ray));
            let method = Method::choose(&self.space, &cull_ray, slabs);
            let traversal = TraversalRay { slabs, triangles };
            let _ = match method {
                Method::Miss => Continue(()),
                Method::Dda(dda) => {
                    dda.for_each_node(&self.tree.columns, |at| self.visit_node(simd, traversal, at, visit))
                }
                Method::FromRoot => self.tree.for_each_lowest_node(simd, slabs, |at| {
                    self.visit_node(simd, traversal, at, visit)
                }),
            };
        });
    }

    #[inline(always)]
    fn visit_node<S: Simd>(
        &self,
        simd: S,
        ray: TraversalRay<'_>,
        at: Index,
        visit: &mut dyn FnMut(Candidates) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        outlined!(simd => self.tree.for_each_leaf_of(
            simd,
            ray.slabs,
            at,
            #[inline(always)]
            |leaf| visit(self.cull(simd, ray.triangles, leaf)),
        ))
    }

    #[inline(always)]
    #[allow(clippy::redundant_closure, reason = "a call through `&mut` would not be inlined")]
    fn follow_dda<S: Simd>(
        &self,
        simd: S,
        dda: Dda,
        ray: TraversalRay<'_>,
        mut visit: impl FnMut(LeafBox) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        dda.for_each_node(
            &self.tree.columns,
            #[inline(always)]
            |at| {
                self.tree.for_each_leaf_of(
                    simd,
                    ray.slabs,
                    at,
                    #[inline(always)]
                    |leaf| visit(leaf),
                )
            },
        )
    }

    #[inline(always)]
    fn cull<S: Simd>(&self, simd: S, ray: &TriangleCull, leaf: LeafBox) -> Candidates {
        // Keeps the compiler from broadcasting the ray's numbers to vectors early, and spilling those.
        let bits = std::hint::black_box(ray).cull(&LeafCells::load(simd, &self.grid, leaf));
        Candidates { leaf: leaf.leaf, bits }
    }
}
