//! The manifolds of a shape on a surface.
//!
//! Each triangle gives its gap to the shape. If that is on its face, or on a ridge, it stands. If it
//! is on an inner edge, only what of the shape lies over the face counts, with the face's normal.

use super::encounter::Encounter;
use super::exposure::{Exposure, Tip};
use super::harvest::{Harvest, SAME_NORMAL};
use super::piece::Piece;
use crate::convex::body::{Body, Core};
use crate::convex::clip::{FACE, Spot, Spots, facing_spots, over_face};
use crate::convex::gap::Gap;
use crate::convex::outline::Outline;
use crate::math::{Ray, Vec3};
use crate::query::triangle_tree::TriangleTree;
use crate::query::{Contact, Manifold};
use crate::volume::Aabb;
use arrayvec::ArrayVec;
use std::cell::OnceCell;

/// A normal whose cosine to a face's is above this is the face's.
const ON_FACE: f64 = 1.0 - 1e-9;

pub(super) fn gather<T: TriangleTree + ?Sized>(
    encounter: &Encounter<'_, T>,
    size: f64,
    list: &mut Vec<Manifold>,
) {
    let harvest = Harvest::new(list, size, encounter.body.radius);
    let mut gatherer = Gatherer { encounter, harvest, altitude: OnceCell::new() };
    encounter.for_each_near(encounter.reach, |piece, _| gatherer.touch(piece));
    gatherer.harvest.finish(encounter.padding, || encounter.tree.has_stand_in());
}

struct Gatherer<'a, T: ?Sized> {
    encounter: &'a Encounter<'a, T>,
    harvest: Harvest<'a>,
    /// Of the shape's centre over the ground, if there is ground.
    altitude: OnceCell<Option<f64>>,
}

impl<T: TriangleTree + ?Sized> Gatherer<'_, T> {
    #[inline(always)]
    fn touch(&mut self, piece: &Piece<'_>) {
        let Encounter { body, reach, padding, .. } = self.encounter;
        let Some(gap) = piece.gap(&body.core, Vec3::ZERO, *reach) else { return };
        match gap.distance > *padding {
            true => self.touch_from_outside(piece, &gap),
            false => self.touch_deeply(piece, &gap),
        }
    }

    /// The core is clear of the piece, so the gap's points are the nearest ones.
    #[inline(always)]
    fn touch_from_outside(&mut self, piece: &Piece<'_>, gap: &Gap) {
        let side = piece.normal * piece.normal.dot(gap.normal).signum();
        let (core, reach) = (&self.encounter.body.core, self.encounter.reach);
        let manifold = match self.exposure(piece, gap, side) {
            Exposure::Inner => {
                // A core that passes through a sheet elsewhere belongs to one side of it.
                let side = if piece.underside.is_solid() { side } else { piece.plane_gap(core).0 };
                // The nearest corner is not over the face, so another must be within reach of it.
                if !matches!(core, Core::Point(_) | Core::Segment(_))
                    || -piece.slab(core, -side) <= reach
                {
                    let is_corner = |spot: &Spot| spot.features[1][0] == spot.features[1][1];
                    let manifold = self
                        .on_face(piece, side, side, |spot| spot.distance >= 0.0 && is_corner(spot));
                    manifold.inspect(|manifold| self.harvest.keep(manifold));
                }
                if self.harvest.kept().is_empty() {
                    self.harvest.hold_back(self.single(
                        piece,
                        gap.normal,
                        gap.on_second(),
                        gap.distance,
                    ));
                }
                return;
            }
            exposure => self.across_gap(piece, gap, exposure, side),
        };
        manifold.inspect(|manifold| self.harvest.keep(manifold));
    }

    /// The core is in the piece. The gap is the shortest way out of that alone, and may lead into a
    /// neighbour.
    #[inline(never)]
    fn touch_deeply(&mut self, piece: &Piece<'_>, gap: &Gap) {
        let Encounter { body, underside, .. } = self.encounter;
        let (is_solid, centre) = (underside.is_solid(), body.core.centre());
        let over_piece = (centre - piece.top[0]).dot(piece.normal) / piece.normal.z;
        let (front, slab) = piece.plane_gap(&body.core);
        let is_under = is_solid
            && over_piece < -underside.thickness
            && piece.slab(&body.core, -front) - underside.thickness * front.z > slab;
        let side = if is_under { -front } else { front };
        let is_sideways = gap.normal.z < 1e-3 && is_solid && self.is_buried();
        let exposure = match gap.normal.dot(side) < -ON_FACE || is_sideways {
            true => Exposure::Inner,
            false => self.exposure(piece, gap, side),
        };
        let as_it_is = |this: &Self| this.single(piece, gap.normal, gap.on_second(), gap.distance);
        let manifold = match exposure {
            Exposure::Inner
                if is_solid && side.z > 0.0 && over_piece < 0.0 && self.altitude().is_none() =>
            {
                // The shape is beside a wall of the ground.
                return self.harvest.hold_back(as_it_is(self));
            }
            Exposure::Inner
                if Tip::new(piece, gap.normal).has_shallower_neighbour(self.encounter, side) =>
            {
                None
            }
            // What is over a triangle of ground is what is straight above its solid.
            Exposure::Inner => {
                self.on_face(piece, side, if is_solid { Vec3::Z } else { side }, |_| true)
            }
            exposure => self.across_gap(piece, gap, exposure, side),
        };
        if let Some(manifold) = manifold
            && (is_solid || !self.is_hidden(piece, &manifold))
            && !self.is_too_deep(gap, &manifold)
        {
            self.harvest.keep(&manifold);
        }
        if self.harvest.deepest < 0.0 {
            let lowest = body.core.support(-side).0;
            let off_plane =
                self.single(piece, side, lowest, lowest.dot(side) - piece.core().reach(side));
            self.harvest.hold_back(
                off_plane
                    .filter(|manifold| !self.is_too_deep(gap, manifold))
                    .or_else(|| as_it_is(self)),
            );
        }
    }

    /// Whether half the manifold's depth would free the shape here in another direction. On a flat floor
    /// it never does, but a shape that only clips a ridge or a rim can reach far behind a face's plane.
    fn is_too_deep(&self, gap: &Gap, manifold: &Manifold) -> bool {
        let Encounter { body, padding, underside, .. } = self.encounter;
        let half = (manifold.deepest().depth - body.radius) / 2.0;
        let is_confirmed = |kept: &Manifold| {
            kept.normal.dot(manifold.normal) > SAME_NORMAL
                && kept.deepest().depth - body.radius >= half
        };
        if half <= padding - gap.distance
            || self.harvest.kept().iter().any(is_confirmed)
            || underside.is_solid() && self.is_buried()
        {
            return false;
        }
        let retreat = (body.core.centre() - gap.on_second()).unit();
        let near = Aabb::of_points([gap.on_first]).grown(2.0 * half);
        // A needle that slants through a sheet comes out far from where it did.
        let is_level = |piece: &Piece<'_>| piece.normal.dot(manifold.normal).abs() > SAME_NORMAL;
        [Some(gap.normal), retreat].into_iter().flatten().map(|way| way * half).any(|shift| {
            self.encounter.is_clear(shift, &near, |_| true)
                && (underside.is_solid()
                    || self.encounter.is_clear(shift, &body.core.bounds().moved(shift), is_level))
        })
    }

    #[inline(always)]
    fn exposure(&self, piece: &Piece<'_>, gap: &Gap, side: Vec3) -> Exposure {
        match gap.normal.dot(side) > ON_FACE {
            true => Exposure::Face,
            false => Tip::new(piece, gap.normal).exposure(self.encounter, gap.normal, side),
        }
    }

    fn is_buried(&self) -> bool {
        self.altitude()
            .is_some_and(|over| (-self.encounter.underside.thickness..0.0).contains(&over))
    }

    fn altitude(&self) -> Option<f64> {
        *self.altitude.get_or_init(|| {
            let centre = self.encounter.origin + self.encounter.body.core.centre();
            Some(centre.z - self.encounter.tree.ground_height(centre)?)
        })
    }

    /// Whether the shape reaches the back of a sheet only through some other part of it.
    fn is_hidden(&self, piece: &Piece<'_>, manifold: &Manifold) -> bool {
        /// Stops the sight line short of the piece itself.
        const NEARLY: f64 = 1.0 - 1e-6;

        if manifold.normal.dot(piece.normal) < -ON_FACE {
            let eye = self.encounter.origin + self.encounter.body.core.centre();
            let points: ArrayVec<_, 4> =
                manifold.contacts().iter().map(|at| at.points[0]).collect();
            let target = eye + (Vec3::mean(&points) - eye) * NEARLY;
            // The error of a ray without length would allocate.
            if target != eye
                && let Ok(ray) = Ray::between(eye, target)
            {
                return self.encounter.tree.blocks(&ray);
            }
        }
        false
    }

    #[inline]
    fn across_gap(
        &self,
        piece: &Piece<'_>,
        gap: &Gap,
        exposure: Exposure,
        side: Vec3,
    ) -> Option<Manifold> {
        let Encounter { body, reach, .. } = self.encounter;
        let normal = if exposure == Exposure::Face { side } else { gap.normal };
        let gap = Gap::exact(gap.distance, normal, gap.on_second() - normal * gap.distance);
        let mut spots = Spots::new();
        if let Core::Segment(ends) = body.core
            && let Some(end) =
                (0..2).find(|&end| (ends[1 - end] - gap.on_first).dot(normal) > *reach)
            && (ends[end] - gap.on_first).dot(normal) <= gap.distance + self.encounter.padding
            && (ends[end] - gap.on_second()).sum_of_magnitudes() <= self.encounter.padding
        {
            // A capsule that stands on one end needs no clipping.
            let features = [FACE, [end as u16; 2]];
            spots.push(Spot { on_second: ends[end], distance: gap.distance, features });
        } else {
            // The top of a solid has the same outline as its triangle, and is quicker to trace.
            let is_top = exposure == Exposure::Face && side.z > 0.0;
            let core = if is_top { Core::Triangle(piece.top) } else { piece.core() };
            facing_spots([&Body::from(core), body], &gap, *reach, &mut spots);
        }
        self.manifold(piece, normal, &spots)
    }

    /// What of the shape is within reach of the face, when seen along `view`.
    fn on_face(
        &self,
        piece: &Piece<'_>,
        side: Vec3,
        view: Vec3,
        keeps: impl Fn(&Spot) -> bool,
    ) -> Option<Manifold> {
        let (mut face, mut shape, mut spots) =
            (Outline::default(), Outline::default(), Spots::new());
        let is_bottom = piece.underside.is_solid() && side.z < 0.0;
        face.trace(&if is_bottom { piece.core() } else { Core::Triangle(piece.top) }, side);
        shape.trace(&self.encounter.body.core, -side);
        (face.normal.dot(side) > ON_FACE).then_some(())?;
        over_face(&face, &shape, view, side, &mut spots);
        spots.retain(|spot| spot.distance <= self.encounter.reach && keeps(spot));
        self.manifold(piece, side, &spots)
    }

    fn single(
        &self,
        piece: &Piece<'_>,
        normal: Vec3,
        on_second: Vec3,
        distance: f64,
    ) -> Option<Manifold> {
        self.manifold(piece, normal, &[Spot { on_second, distance, features: [FACE; 2] }])
    }

    #[inline]
    fn manifold(&self, piece: &Piece<'_>, normal: Vec3, spots: &[Spot]) -> Option<Manifold> {
        let Encounter { body, origin, .. } = self.encounter;
        let contact =
            |spot: &Spot| Contact::new(spot, normal, [0.0, body.radius], *origin, piece.face.part);
        Manifold::new(normal, spots, contact, || self.harvest.size)
    }
}
