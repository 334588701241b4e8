//! Whether a triangle's edge or corner really sticks out toward a shape.
//!
//! Taken alone, every triangle has sharp edges, and a shape that slides over one would feel a bump.
//! An edge or corner is exposed only if no neighbour reaches past it along the contact's normal.
//! Neighbours are found by position, so a mesh need not be welded.

use super::encounter::Encounter;
use super::piece::Piece;
use crate::math::Vec3;
use crate::math::exact::area_vector;
use crate::query::triangle_tree::{Face, TriangleTree};

/// The cosine of 5°. Triangles that differ by less count as one face.
const FLAT: f64 = 0.996_194_698_091_745_5;

/// The sine of the angle within which an edge counts as square to a normal. On a cylinder, normals
/// are not much better than this.
const SQUARE: f64 = 1e-4;

/// Keeps the work linear where thousands of triangles share a vertex.
const MAX_NEIGHBOURS: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exposure {
    /// The contact is on the face, or on an edge too blunt to have normals of its own.
    Face,
    /// On an edge or corner that sticks out.
    Ridge,
    /// A neighbour reaches farther. Only the face itself can still touch.
    Inner,
}

/// The edge or corner of a piece that is farthest along a normal.
pub(super) struct Tip<'a> {
    piece: &'a Piece<'a>,
    corner: usize,
    other_end: Option<Vec3>,
}

/// Whether `offset` leads along `normal` by more than [`SQUARE`].
#[inline(always)]
fn rises(offset: Vec3, normal: Vec3) -> bool {
    let along = offset.dot(normal);
    along * along.abs() > SQUARE * SQUARE * offset.dot(offset)
}

impl<'a> Tip<'a> {
    #[inline]
    pub fn new(piece: &'a Piece<'a>, normal: Vec3) -> Self {
        let [a, b, c] = piece.top.map(|corner| corner.dot(normal));
        let corner = if a >= b && a >= c { 0 } else { 1 + usize::from(c > b) };
        let is_level = |&other: &usize| !rises(piece.top[corner] - piece.top[other], normal);
        let other_end = [[1, 2], [2, 0], [0, 1]][corner].into_iter().find(is_level);
        Self { piece, corner, other_end: other_end.map(|other| piece.face.corners[other]) }
    }

    /// Whether `test` holds for a triangle that shares the tip.
    #[inline(always)]
    fn any_neighbour<T: TriangleTree + ?Sized>(
        &self,
        encounter: &Encounter<'_, T>,
        mut test: impl FnMut(&Face) -> bool,
    ) -> bool {
        let (mut is_found, mut count) = (false, 0);
        encounter.tree.for_each_at_corner(self.piece.face, self.corner, &mut |other| {
            is_found = other.part != self.piece.face.part
                && self.other_end.is_none_or(|end| other.corners.contains(&end))
                && encounter.options.accepts(other.part)
                && test(other);
            count += 1;
            !is_found && count < MAX_NEIGHBOURS
        });
        is_found
    }

    /// `side` is the piece's normal on the shape's side.
    #[inline]
    pub fn exposure<T: TriangleTree + ?Sized>(
        &self,
        encounter: &Encounter<'_, T>,
        normal: Vec3,
        side: Vec3,
    ) -> Exposure {
        let tip = self.piece.face.corners[self.corner];
        let (mut is_flat, mut is_alone) = (normal.dot(side) > FLAT, true);
        let is_covered = self.any_neighbour(encounter, |other| {
            let covers = other.corners.iter().any(|&at| rises(at - tip, normal));
            (is_flat, is_alone) = (is_flat && !covers && is_parallel(other, side), false);
            covers
        });
        match (is_covered, is_flat && !is_alone) {
            (true, _) => Exposure::Inner,
            (false, true) => Exposure::Face,
            (false, false) => Exposure::Ridge,
        }
    }

    /// Whether a neighbour that falls away from the piece is the shorter way out for the shape. At the
    /// brink of a cliff, that keeps the cliff's face from pushing what stands on top.
    pub fn has_shallower_neighbour<T: TriangleTree + ?Sized>(
        &self,
        encounter: &Encounter<'_, T>,
        side: Vec3,
    ) -> bool {
        let (core, tip) = (&encounter.body.core, self.piece.face.corners[self.corner]);
        let own_slab = self.piece.slab(core, side);
        let inward = Vec3::mean(&self.piece.top) - self.piece.top[self.corner];
        let is_shallower = |other: Piece<'_>| {
            let is_front = match encounter.underside.is_solid() {
                true => side.z > 0.0,
                false => other.normal.dot(inward) < 0.0,
            };
            other.slab(core, if is_front { other.normal } else { -other.normal }) > own_slab
        };
        self.any_neighbour(encounter, |other| {
            other.corners.iter().any(|&at| rises(tip - at, side))
                && !is_parallel(other, side)
                && Piece::new(other, encounter.origin, encounter.underside)
                    .is_some_and(is_shallower)
        })
    }
}

fn is_parallel(face: &Face, normal: Vec3) -> bool {
    area_vector(face.corners).unit().is_none_or(|own| own.dot(normal).abs() > FLAT)
}
