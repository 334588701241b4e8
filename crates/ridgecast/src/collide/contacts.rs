//! Contact generation for a shape on a surface.
//!
//! Each triangle gives its gap to the shape. A gap on the face or on an active edge becomes a
//! manifold. On an inactive edge it would be a ghost collision, so there only the part of the shape
//! that lies over the face counts, with the face's normal.

use super::active_edges::{ContactFeature, SupportFeature};
use super::local_triangle::LocalTriangle;
use super::manifold_collector::ManifoldCollector;
use super::midphase::Midphase;
use super::surroundings::Surroundings;
use crate::convex::Placed;
use crate::convex::clipping::{ClipPoint, ClipPoints, clip_to_face, contact_points};
use crate::convex::feature::FACE;
use crate::convex::gap::Gap;
use crate::convex::support::{Core, RoundedCore};
use crate::convex::supporting_face::SupportingFace;
use crate::math::Vec3;
use crate::query::{Contact, Manifold, Part};
use std::cell::{Cell, OnceCell};

/// A normal counts as a face's own if their cosine is above this.
pub(super) const ON_FACE: f64 = 1.0 - 1e-9;

pub(super) struct ContactGenerator<'a> {
    pub midphase: &'a Midphase<'a>,
    /// The neighbours, and a sheet itself. Ground has no seams that its corners do not show.
    pub around: Surroundings<'a>,
    pub shape: &'a Placed<'a>,
    pub collector: ManifoldCollector<'a>,
    pub nearest: Option<Nearest>,
    /// The height of the shape's centre over the ground, if there is ground there.
    altitude: OnceCell<Option<f64>>,
    /// The triangles tested so far to confirm depths.
    pub confirming_tests: Cell<usize>,
}

/// The triangle that the shape is nearest to, or deepest in.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub gap: Gap,
    /// Its normal on the side of the gap.
    pub side: Vec3,
    pub part: Part,
}

impl<'a> ContactGenerator<'a> {
    /// The surface's manifolds start at `first` in the list.
    #[inline]
    pub fn new(
        midphase: &'a Midphase<'a>,
        around: Surroundings<'a>,
        shape: &'a Placed<'a>,
        list: &'a mut Vec<Manifold>,
        first: usize,
    ) -> Self {
        let collector =
            ManifoldCollector::new(list, first, shape.shape.size(), midphase.body.radius);
        let around =
            if midphase.underside.is_solid() { around } else { around.with(midphase.tree) };
        Self {
            midphase,
            around,
            shape,
            collector,
            nearest: None,
            altitude: OnceCell::new(),
            confirming_tests: Cell::new(0),
        }
    }

    /// Appends the manifolds of all triangles within reach.
    #[inline]
    pub fn run(&mut self) {
        let midphase = self.midphase;
        midphase.for_each_near(midphase.reach, &mut |triangle, _| self.touch(triangle));
    }

    /// Adds a contact that is known to be the deepest, and drops those that claim to be deeper.
    pub fn overrule(&mut self, normal: Vec3, depth: f64, on_surface: Vec3, part: Part) {
        let Midphase { body, origin, .. } = self.midphase;
        let distance = body.radius - depth;
        let point = ClipPoint {
            on_second: on_surface - *origin + normal * distance,
            distance,
            features: [FACE; 2],
        };
        self.collector.drop_deeper_than(depth);
        self.manifold(part, normal, &[point]).inspect(|manifold| self.collector.keep(manifold));
    }

    #[inline(always)]
    fn touch(&mut self, triangle: &LocalTriangle<'_>) {
        let Midphase { body, reach, padding, .. } = self.midphase;
        let Some(gap) = triangle.gap(&body.core, Vec3::ZERO, *reach) else { return };
        if self.nearest.is_none_or(|nearest| gap.distance < nearest.gap.distance) {
            let side = triangle.normal * triangle.normal.dot(gap.normal).signum();
            self.nearest = Some(Nearest { gap, side, part: triangle.source.part });
        }
        match gap.distance > *padding {
            true => self.touch_from_outside(triangle, &gap),
            false => self.touch_deeply(triangle, &gap),
        }
    }

    /// The core does not touch the triangle, so the gap holds their closest points.
    #[inline(always)]
    fn touch_from_outside(&mut self, triangle: &LocalTriangle<'_>, gap: &Gap) {
        let side = triangle.normal * triangle.normal.dot(gap.normal).signum();
        let (core, reach) = (&self.midphase.body.core, self.midphase.reach);
        let manifold = match self.feature(triangle, gap, side) {
            ContactFeature::InactiveEdge => {
                // A core that passes through a sheet elsewhere belongs to one side of it.
                let side =
                    if triangle.underside.is_solid() { side } else { triangle.plane_gap(core).0 };
                // The core's nearest point is not over the face, but another of its corners may be,
                // and within reach.
                if !matches!(core, Core::Point(_) | Core::Segment(_))
                    || -triangle.slab(core, -side) <= reach
                {
                    let is_corner =
                        |point: &ClipPoint| point.features[1][0] == point.features[1][1];
                    let manifold = self.on_face(triangle, side, side, &|point| {
                        point.distance >= 0.0 && is_corner(point)
                    });
                    self.keep_if_exposed(triangle, manifold.as_ref());
                }
                if self.collector.kept().is_empty() {
                    self.collector.offer_fallback(self.single(
                        triangle,
                        gap.normal,
                        gap.on_second(),
                        gap.distance,
                    ));
                }
                return;
            }
            feature => self.across_gap(triangle, gap, feature, side),
        };
        self.keep_if_exposed(triangle, manifold.as_ref());
    }

    /// A round shape cannot reach a buried face without its core passing through the floor.
    #[inline(always)]
    fn keep_if_exposed(&mut self, triangle: &LocalTriangle<'_>, manifold: Option<&Manifold>) {
        if let Some(manifold) = manifold
            && (self.midphase.body.radius > 0.0 || !self.is_under_floor(triangle, manifold))
        {
            self.collector.keep(manifold);
        }
    }

    /// The core penetrates the triangle or its prism. The gap is the shortest way out of that one
    /// alone, and may lead into a neighbour.
    #[inline(never)]
    fn touch_deeply(&mut self, triangle: &LocalTriangle<'_>, gap: &Gap) {
        let Midphase { body, underside, .. } = self.midphase;
        let (is_solid, centre) = (underside.is_solid(), body.core.centre());
        let over_piece = (centre - triangle.top[0]).dot(triangle.normal) / triangle.normal.z;
        let (front, slab) = triangle.plane_gap(&body.core);
        let is_under = is_solid
            && over_piece < -underside.thickness
            && triangle.slab(&body.core, -front) - underside.thickness * front.z > slab;
        let side = if is_under { -front } else { front };
        let is_sideways = gap.normal.z < 1e-3 && is_solid && self.is_buried();
        let feature = match gap.normal.dot(side) < -ON_FACE || is_sideways {
            true => ContactFeature::InactiveEdge,
            false => self.feature(triangle, gap, side),
        };
        let as_it_is =
            |this: &Self| this.single(triangle, gap.normal, gap.on_second(), gap.distance);
        let manifold = match feature {
            ContactFeature::InactiveEdge
                if is_solid && side.z > 0.0 && over_piece < 0.0 && self.altitude().is_none() =>
            {
                // The shape is beside a wall of the ground.
                return self.collector.offer_fallback(as_it_is(self));
            }
            ContactFeature::InactiveEdge
                if SupportFeature::new(triangle, gap.normal)
                    .has_shallower_neighbour(self.midphase, side) =>
            {
                None
            }
            // On ground, the shape is clipped to the prism, whose sides are upright.
            ContactFeature::InactiveEdge => {
                self.on_face(triangle, side, if is_solid { Vec3::Z } else { side }, &|_| true)
            }
            feature => self.across_gap(triangle, gap, feature, side),
        };
        if let Some(manifold) = manifold
            && (is_solid || !self.is_hidden(triangle, &manifold))
            && !self.is_under_floor(triangle, &manifold)
            && !self.is_too_deep(gap, &manifold)
        {
            self.collector.keep(&manifold);
        }
        if self.collector.deepest < 0.0 {
            let lowest = body.core.support(-side).0;
            let off_plane =
                self.single(triangle, side, lowest, lowest.dot(side) - triangle.core().reach(side));
            self.collector.offer_fallback(
                off_plane
                    .filter(|manifold| !self.is_too_deep(gap, manifold))
                    .or_else(|| as_it_is(self)),
            );
        }
    }

    #[inline(always)]
    fn feature(&self, triangle: &LocalTriangle<'_>, gap: &Gap, side: Vec3) -> ContactFeature {
        if gap.normal.dot(side) > ON_FACE {
            return ContactFeature::Face;
        }
        match SupportFeature::new(triangle, gap.normal).classify(self.midphase, gap.normal, side) {
            ContactFeature::ActiveEdge if self.is_on_seam(triangle, gap, side) => {
                ContactFeature::InactiveEdge
            }
            feature => feature,
        }
    }

    pub fn is_buried(&self) -> bool {
        self.altitude()
            .is_some_and(|over| (-self.midphase.underside.thickness..0.0).contains(&over))
    }

    fn altitude(&self) -> Option<f64> {
        *self.altitude.get_or_init(|| {
            let centre = self.midphase.origin + self.midphase.body.core.centre();
            let Midphase { tree, neighbours, .. } = self.midphase;
            Some(
                centre.z
                    - tree.ground_height(centre).or_else(|| neighbours.ground_height(centre))?,
            )
        })
    }

    #[inline]
    pub fn across_gap(
        &self,
        triangle: &LocalTriangle<'_>,
        gap: &Gap,
        feature: ContactFeature,
        side: Vec3,
    ) -> Option<Manifold> {
        let Midphase { body, reach, .. } = self.midphase;
        let normal = if feature == ContactFeature::Face { side } else { gap.normal };
        let gap = Gap::exact(gap.distance, normal, gap.on_second() - normal * gap.distance);
        let mut points = ClipPoints::new();
        if let Core::Segment(ends) = body.core
            && let Some(end) =
                (0..2).find(|&end| (ends[1 - end] - gap.on_first).dot(normal) > *reach)
            && (ends[end] - gap.on_first).dot(normal) <= gap.distance + self.midphase.padding
            && (ends[end] - gap.on_second()).sum_of_magnitudes() <= self.midphase.padding
        {
            // A capsule that stands on one end needs no clipping.
            let features = [FACE, [end as u16; 2]];
            points.push(ClipPoint { on_second: ends[end], distance: gap.distance, features });
        } else {
            // The top of a prism is its triangle, whose supporting face is quicker to find.
            let is_top = feature == ContactFeature::Face && side.z > 0.0;
            let core = if is_top { Core::Triangle(triangle.top) } else { triangle.core() };
            contact_points([&RoundedCore::from(core), body], &gap, *reach, &mut points);
        }
        self.manifold(triangle.source.part, normal, &points)
    }

    /// The contacts of the part of the shape that lies over the face, when seen along `view`.
    fn on_face(
        &self,
        triangle: &LocalTriangle<'_>,
        side: Vec3,
        view: Vec3,
        keeps: &dyn Fn(&ClipPoint) -> bool,
    ) -> Option<Manifold> {
        let (mut face, mut shape, mut points) =
            (SupportingFace::default(), SupportingFace::default(), ClipPoints::new());
        let is_bottom = triangle.underside.is_solid() && side.z < 0.0;
        face.set(&if is_bottom { triangle.core() } else { Core::Triangle(triangle.top) }, side);
        shape.set(&self.midphase.body.core, -side);
        (face.normal.dot(side) > ON_FACE).then_some(())?;
        clip_to_face(&face, &shape, view, side, &mut points);
        points.retain(|point| point.distance <= self.midphase.reach && keeps(point));
        self.manifold(triangle.source.part, side, &points)
    }

    fn single(
        &self,
        triangle: &LocalTriangle<'_>,
        normal: Vec3,
        on_second: Vec3,
        distance: f64,
    ) -> Option<Manifold> {
        self.manifold(
            triangle.source.part,
            normal,
            &[ClipPoint { on_second, distance, features: [FACE; 2] }],
        )
    }

    fn manifold(&self, part: Part, normal: Vec3, points: &[ClipPoint]) -> Option<Manifold> {
        let Midphase { body, origin, .. } = self.midphase;
        let contact =
            |point: &ClipPoint| Contact::new(point, normal, [0.0, body.radius], *origin, part);
        Manifold::new(normal, points, contact, || self.collector.size)
    }
}
