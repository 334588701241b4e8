//! Active edge detection, which removes ghost collisions with internal edges.
//!
//! Taken alone, every triangle has sharp edges, and a shape that slides over one would feel a bump.
//! An edge or corner is active only if no neighbour reaches past it along the contact's normal.
//! This is decided for each contact, and neighbours are found by position, so a mesh need not be
//! welded.

use super::local_triangle::LocalTriangle;
use super::midphase::Midphase;
use crate::math::Vec3;
use crate::math::exact::area_vector;
use crate::query::triangle_tree::TreeTriangle;

/// The cosine of 5°. Triangles that differ by less count as one face.
pub(super) const FLAT: f64 = 0.996_194_698_091_745_5;

/// An edge counts as perpendicular to a normal if the cosine between them is below this. Normals on
/// a cylinder are not much more accurate.
const PERPENDICULAR: f64 = 1e-4;

/// Keeps the work linear where thousands of triangles share a vertex.
const MAX_NEIGHBOURS: usize = 512;
/// Around a sample of ground that is not on a rim.
const TRIANGLES_AT_A_SAMPLE: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ContactFeature {
    /// The contact is on the face, or on an edge too blunt to have normals of its own.
    Face,
    /// On an edge or corner that sticks out.
    ActiveEdge,
    /// A neighbour reaches farther. Only the face itself can still touch.
    InactiveEdge,
}

/// The edge or corner of a triangle that is farthest along a normal.
pub(super) struct SupportFeature<'a> {
    triangle: &'a LocalTriangle<'a>,
    corner: usize,
    other_end: Option<Vec3>,
}

/// Whether the cosine between `offset` and `normal` is above [`PERPENDICULAR`].
#[inline(always)]
fn rises(offset: Vec3, normal: Vec3) -> bool {
    let along = offset.dot(normal);
    along * along.abs() > PERPENDICULAR * PERPENDICULAR * offset.dot(offset)
}

impl<'a> SupportFeature<'a> {
    #[inline]
    pub fn new(triangle: &'a LocalTriangle<'a>, normal: Vec3) -> Self {
        let [a, b, c] = triangle.top.map(|corner| corner.dot(normal));
        let corner = if a >= b && a >= c { 0 } else { 1 + usize::from(c > b) };
        let is_level = |&other: &usize| !rises(triangle.top[corner] - triangle.top[other], normal);
        let other_end = [[1, 2], [2, 0], [0, 1]][corner].into_iter().find(is_level);
        Self { triangle, corner, other_end: other_end.map(|other| triangle.source.corners[other]) }
    }

    /// Its point that is nearest to `point`, in the surface's frame.
    pub fn nearest_to(&self, point: Vec3) -> Vec3 {
        let tip = self.triangle.source.corners[self.corner];
        let along = |end: Vec3| {
            (end - tip)
                * ((point - tip).dot(end - tip) / (end - tip).dot(end - tip)).clamp(0.0, 1.0)
        };
        self.other_end.map_or(tip, |end| tip + along(end))
    }

    /// Whether `test` holds for another triangle that shares this edge or corner.
    #[inline(always)]
    fn any_neighbour(
        &self,
        midphase: &Midphase<'_>,
        mut test: impl FnMut(&TreeTriangle) -> bool,
    ) -> bool {
        let (mut is_found, mut count) = (false, 0);
        let mut visit = |other: &TreeTriangle, is_found: &mut bool| {
            *is_found = other.part != self.triangle.source.part
                && self.other_end.is_none_or(|end| other.corners.contains(&end))
                && midphase.options.accepts(other.part)
                && test(other);
            !*is_found
        };
        let (face, corner) = (self.triangle.source, self.corner);
        midphase.tree.for_each_at_corner(face, corner, &mut |other| {
            count += 1;
            visit(other, &mut is_found) && count < MAX_NEIGHBOURS
        });
        if !is_found && count < TRIANGLES_AT_A_SAMPLE && midphase.underside.is_solid() {
            midphase
                .neighbours
                .for_each_at_corner(face, corner, &mut |other| visit(other, &mut is_found));
        }
        is_found
    }

    /// Classifies a contact with this normal. `side` is the triangle's normal on the shape's side.
    #[inline]
    pub fn classify(&self, midphase: &Midphase<'_>, normal: Vec3, side: Vec3) -> ContactFeature {
        let tip = self.triangle.source.corners[self.corner];
        let (mut is_flat, mut is_alone) = (normal.dot(side) > FLAT, true);
        let is_covered = self.any_neighbour(midphase, |other| {
            let covers = other.corners.iter().any(|&at| rises(at - tip, normal));
            (is_flat, is_alone) = (is_flat && !covers && is_parallel(other, side), false);
            covers
        });
        match (is_covered, is_flat && !is_alone) {
            (true, _) => ContactFeature::InactiveEdge,
            (false, true) => ContactFeature::Face,
            (false, false) => ContactFeature::ActiveEdge,
        }
    }

    /// Whether the shape is less deep behind a neighbour that falls away from the triangle. At the
    /// brink of a cliff, this keeps the cliff's face from pushing what stands on top.
    pub fn has_shallower_neighbour(&self, midphase: &Midphase<'_>, side: Vec3) -> bool {
        let (core, tip) = (&midphase.body.core, self.triangle.source.corners[self.corner]);
        let own_slab = self.triangle.slab(core, side);
        let inward = Vec3::mean(&self.triangle.top) - self.triangle.top[self.corner];
        let is_shallower = |other: LocalTriangle<'_>| {
            let is_front = match midphase.underside.is_solid() {
                true => side.z > 0.0,
                false => other.normal.dot(inward) < 0.0,
            };
            other.slab(core, if is_front { other.normal } else { -other.normal }) > own_slab
        };
        self.any_neighbour(midphase, |other| {
            other.corners.iter().any(|&at| rises(tip - at, side))
                && !is_parallel(other, side)
                && LocalTriangle::new(other, midphase.origin, midphase.underside)
                    .is_some_and(is_shallower)
        })
    }
}

fn is_parallel(face: &TreeTriangle, normal: Vec3) -> bool {
    area_vector(face.corners).unit().is_none_or(|own| own.dot(normal).abs() > FLAT)
}
