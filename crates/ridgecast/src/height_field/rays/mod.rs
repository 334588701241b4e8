//! Ray queries, one ray at a time.

mod batch;
mod candidates;
mod course;
pub(super) mod cull_ray;
mod dda;
mod heading;
mod leaf;
mod packet;
mod slab_test;
mod traverse;
mod triangle_cull;

use super::grid::{FacetId, Grid};
use super::tree::HeightTree;
use crate::math::Ray;
use crate::query::triangle::Glance;
use crate::query::{Crossing, Hit};
use crate::simd::outlined;
use candidates::Candidates;
use course::Course;
use cull_ray::{Frame, Probe};
use fearless_simd::Simd;
use leaf::Leaf;
use slab_test::Beam;
use std::ops::ControlFlow::{self, Break, Continue};
use traverse::Reached;
use triangle_cull::Line;

/// Everything that a ray needs of a height field.
#[derive(Clone)]
pub(crate) struct Tracer {
    pub grid: Grid,
    pub tree: HeightTree,
    pub frame: Frame,
}

impl Tracer {
    /// `hit` must start as `None`.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, ray: &Ray, hit: &mut Option<Hit>) {
        self.for_each_leaf(
            simd,
            ray,
            #[inline(always)]
            |candidates| self.settle_nearest(simd, ray, candidates, hit),
        );
    }

    /// Leaves come front to back, so the first one with a hit settles the ray.
    #[inline(always)]
    pub fn settle_nearest<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        candidates: Candidates,
        hit: &mut Option<Hit>,
    ) -> ControlFlow<()> {
        let mut least = f64::INFINITY;
        for id in candidates {
            let facet = self.grid.facet(id);
            match facet.glance(ray) {
                Glance::Hit(strike) if strike.t < least => {
                    (*hit, least) = (Some(facet.hit(ray, strike.t, self.grid.part(id))), strike.t)
                }
                Glance::Hit(_) | Glance::Miss => {}
                Glance::Doubtful => {
                    std::hint::cold_path();
                    *hit = outlined(
                        simd,
                        #[inline(always)]
                        || self.nearest_among_ties(simd, ray),
                    );
                    return Break(());
                }
            }
        }
        if least < f64::INFINITY { Break(()) } else { Continue(()) }
    }

    /// A hit at an edge may tie with one in a later leaf. And a ray that runs along a grid line
    /// is in two rows of leaves at once, so a later leaf may even hold a nearer hit. This finds any
    /// hit first, then the best one up to there. Ties go to the lowest cell.
    #[inline(always)]
    fn nearest_among_ties<S: Simd>(&self, simd: S, ray: &Ray) -> Option<Hit> {
        let mut best: Option<(f64, FacetId, f64)> = None;
        let (mut ray, mut first_leaf) = (*ray, None);
        for stops_at_first in [true, false] {
            self.for_each_leaf(
                simd,
                &ray,
                #[inline(always)]
                |candidates| {
                    if first_leaf == Some(candidates.leaf) {
                        return Continue(());
                    }
                    for id in candidates {
                        let found = self
                            .grid
                            .facet(id)
                            .strike(&ray)
                            .map(|strike| (strike.distance, id, strike.t));
                        if found.is_some() && (best.is_none() || found < best) {
                            best = found;
                        }
                    }
                    if !stops_at_first || best.is_none() {
                        return Continue(());
                    }
                    first_leaf = Some(candidates.leaf);
                    Break(())
                },
            );
            ray.max_distance = best?.0;
        }
        best.map(|(_, id, t)| self.grid.facet(id).hit(&ray, t, self.grid.part(id)))
    }

    /// A ray that starts on the ground looks into its own leaf first. That needs no course, and
    /// settles every shadow ray on a slope that faces away.
    #[inline(always)]
    pub fn any<S: Simd>(&self, simd: S, ray: &Ray) -> bool {
        let probe = Probe::new(simd, &self.frame, ray);
        let line = Line::new(&probe);
        let mut own_leaf = None;
        if let Some(cell) = self.frame.cell_among_heights(probe.origin) {
            let own = self.tree.leaf(cell.parent());
            if probe.origin[2] <= own.height_range[1] {
                if self.settle_any_in(simd, ray, &line, own).is_break() {
                    return true;
                }
                own_leaf = Some(own.leaf);
            }
        }
        let (course, beam) = Course::plot(&self.frame, &probe);
        let flow = course.follow(
            simd,
            &self.tree,
            &beam,
            #[inline(always)]
            |reached| match Some(reached.leaf) == own_leaf {
                true => Continue(()),
                false => self.settle_any_in(simd, ray, &line, reached),
            },
        );
        flow.is_break()
    }

    #[inline(always)]
    fn settle_any_in<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        line: &Line,
        leaf: Reached,
    ) -> ControlFlow<()> {
        match self.candidates(simd, line, leaf) {
            Some(candidates) => self.settle_any(ray, candidates),
            None => Continue(()),
        }
    }

    #[inline(always)]
    pub fn settle_any(&self, ray: &Ray, candidates: Candidates) -> ControlFlow<()> {
        for id in candidates {
            if self.grid.facet(id).strike(ray).is_some() {
                return Break(());
            }
        }
        Continue(())
    }

    #[inline(always)]
    pub fn all<S: Simd>(&self, simd: S, ray: &Ray, crossings: &mut Vec<Crossing>) {
        self.for_each_leaf(
            simd,
            ray,
            #[inline(always)]
            |candidates| {
                crossings.extend(candidates.filter_map(|id| self.grid.crossing(ray, id)));
                Continue(())
            },
        );
    }

    /// The leaves that a ray looks into, up to the first with a hit.
    #[inline(always)]
    pub fn count_leaves<S: Simd>(&self, simd: S, ray: &Ray) -> usize {
        let mut count = 0;
        let probe = Probe::new(simd, &self.frame, ray);
        let (course, beam) = Course::plot(&self.frame, &probe);
        let _ = course.follow(
            simd,
            &self.tree,
            &beam,
            #[inline(always)]
            |reached| {
                count += 1;
                self.settle_any_in(simd, ray, &Line::new(&probe), reached)
            },
        );
        count
    }

    #[inline(always)]
    fn candidates<S: Simd>(&self, simd: S, line: &Line, reached: Reached) -> Option<Candidates> {
        // Keeps the compiler from widening the line's numbers to vectors early, and spilling those.
        let bits = std::hint::black_box(line).cull(&Leaf::load(simd, &self.grid, reached));
        (bits != 0).then_some(Candidates { leaf: reached.leaf, bits })
    }

    /// Calls `visit` with the candidates of each leaf, front to back, until it breaks.
    #[inline(always)]
    fn for_each_leaf<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        visit: impl FnMut(Candidates) -> ControlFlow<()>,
    ) {
        let probe = Probe::new(simd, &self.frame, ray);
        let (line, (course, beam)) = (Line::new(&probe), Course::plot(&self.frame, &probe));
        self.for_each_leaf_on(simd, course, &beam, &line, visit);
    }

    #[inline(always)]
    pub fn for_each_leaf_on<S: Simd>(
        &self,
        simd: S,
        course: Course,
        beam: &Beam,
        line: &Line,
        mut visit: impl FnMut(Candidates) -> ControlFlow<()>,
    ) {
        let _ = course.follow(
            simd,
            &self.tree,
            beam,
            #[inline(always)]
            |reached| match self.candidates(simd, line, reached) {
                Some(candidates) => visit(candidates),
                None => Continue(()),
            },
        );
    }
}
