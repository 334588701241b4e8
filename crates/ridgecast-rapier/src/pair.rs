//! A terrain and another shape, and the queries on them that involve no motion.

use crate::convert::{narrow, refused, wide_pose};
use crate::pieces::{Piece, for_each_piece};
use crate::shape::TerrainShape;
use rapier3d::math::{Pose as RapierPose, Real};
use rapier3d::parry::query::{Contact, ShapeIntersection, Unsupported};
use rapier3d::parry::shape::Shape;
use ridgecast::{Geometry, Manifold, Pose, Vec3};
use std::cell::RefCell;

/// Up to a limit of so many cells, a test for overlap is a quick way to rule out a search for the distance.
const NEAR_CELLS: f64 = 16.0;

/// The work is done in the terrain's own frame, with the terrain first. Answers come in the caller's order.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub ground: &'a TerrainShape,
    pub other: &'a dyn Shape,
    /// The other shape's pose on the terrain.
    pub pose: Pose,
    /// Whether the caller gave the terrain second.
    pub is_flipped: bool,
}

/// Where a piece is nearest to the ground, or deepest in it.
#[derive(Clone, Copy)]
pub struct Gap {
    pub on_ground: Vec3,
    /// From the ground toward the piece.
    pub normal: Vec3,
    /// Negative if they overlap.
    pub distance: f64,
    pub piece: u32,
}

impl Gap {
    /// `contact` is one of the manifold's, and both are of the piece without its border.
    pub fn new(piece: &Piece, manifold: &Manifold, contact: &ridgecast::Contact) -> Self {
        let distance = -contact.depth - piece.border;
        Self { on_ground: contact.points[0], normal: manifold.normal, distance, piece: piece.index }
    }

    pub fn deepest(piece: &Piece, manifolds: impl Iterator<Item = Manifold>) -> Option<Self> {
        let gaps = manifolds.map(|manifold| Self::new(piece, &manifold, manifold.deepest()));
        gaps.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

impl<'a> Pair<'a> {
    /// `None` if neither shape is a terrain. `pos12` is the second shape's pose in the frame of the first.
    pub fn new(
        pos12: &RapierPose,
        first: &'a dyn Shape,
        second: &'a dyn Shape,
    ) -> Result<Option<Self>, Unsupported> {
        let (ground, other, pose, is_flipped) =
            match (first.as_shape::<TerrainShape>(), second.as_shape::<TerrainShape>()) {
                (Some(ground), _) => (ground, second, wide_pose(pos12)?, false),
                (_, Some(ground)) => (ground, first, wide_pose(pos12)?.inverse(), true),
                _ => return Ok(None),
            };
        Ok(Some(Self { ground, other, pose: ground.to_terrain * pose, is_flipped }))
    }

    /// The pair with the other shape moved, along the terrain's axes.
    pub fn shifted(&self, shift: Vec3) -> Result<Self, Unsupported> {
        let pose = self.pose.with_translation(self.pose.translation() + shift).map_err(refused)?;
        Ok(Self { pose, ..*self })
    }

    /// The gap in parry's terms: each side in the frame of its own shape, and in the caller's order.
    #[inline]
    pub fn contact(&self, gap: &Gap) -> Contact {
        let (to_collider, to_other) = (self.ground.to_collider, self.pose.inverse());
        let contact = Contact::new(
            narrow(to_collider.transform_point(gap.on_ground)),
            narrow(to_other.transform_point(gap.on_ground + gap.normal * gap.distance)),
            narrow(to_collider.transform_vector(gap.normal)),
            narrow(to_other.transform_vector(-gap.normal)),
            gap.distance as Real,
        )
        .with_subshapes(0, gap.piece);
        if self.is_flipped { contact.flipped() } else { contact }
    }

    /// Lends the piece's manifolds within a margin.
    pub fn with_manifolds<T>(
        &self,
        piece: &Piece,
        margin: f64,
        read: impl FnOnce(&[Manifold]) -> T,
    ) -> Result<T, Unsupported> {
        thread_local! {
            static MANIFOLDS: RefCell<Vec<Manifold>> = const { RefCell::new(Vec::new()) };
        }
        let placed = piece.at(self.pose, margin)?;
        Ok(MANIFOLDS.with_borrow_mut(|manifolds| {
            self.ground.terrain().contacts(&placed, manifolds);
            read(manifolds)
        }))
    }

    /// The piece's deepest contact within a margin.
    pub fn deepest(&self, piece: &Piece, margin: f64) -> Result<Option<Gap>, Unsupported> {
        self.with_manifolds(piece, margin, |all| Gap::deepest(piece, all.iter().copied()))
    }

    pub fn intersection(&self) -> Result<ShapeIntersection, Unsupported> {
        let mut found = None;
        for_each_piece(self.other, &mut |piece| {
            if found.is_none() && self.ground.terrain().overlaps(&piece.at(self.pose, 0.0)?) {
                found = Some(piece.index);
            }
            Ok(())
        })?;
        let (answer, piece) = (ShapeIntersection::new(found.is_some()), found.unwrap_or(0));
        Ok(if self.is_flipped {
            answer.with_subshapes(piece, 0)
        } else {
            answer.with_subshapes(0, piece)
        })
    }

    /// The deepest contact, or else the closest points if they are at most `limit` apart.
    pub fn nearest(&self, limit: Real) -> Result<Option<Contact>, Unsupported> {
        let (mut limit, mut nearest) = (f64::from(limit), None);
        for_each_piece(self.other, &mut |piece| {
            if let Some(gap) = self.gap(piece, limit.max(0.0))?.filter(|gap| gap.distance <= limit)
            {
                (limit, nearest) = (gap.distance, Some(gap));
            }
            Ok(())
        })?;
        Ok(nearest.map(|gap| self.contact(&gap)))
    }

    fn gap(&self, piece: &Piece, limit: f64) -> Result<Option<Gap>, Unsupported> {
        let (terrain, cell) = (self.ground.terrain(), self.ground.cell_size());
        if limit <= NEAR_CELLS * cell && !terrain.overlaps(&piece.at(self.pose, limit)?) {
            return Ok(None);
        }
        let pose = piece.pose(self.pose);
        let apart = ridgecast::distance(terrain, &Pose::IDENTITY, &piece.convex, &pose);
        let Some(apart) = apart.map_err(refused)? else { return Ok(None) };
        // Between points that all but touch, the direction is mostly rounding. A contact has a true normal.
        let touching = 1e-6 * cell + 1e-12 * pose.translation().length();
        if apart.distance <= touching {
            return self.deepest(piece, 2.0 * touching);
        }
        let [on_ground, on_piece] = apart.points;
        let (normal, distance) =
            ((on_piece - on_ground).normalize(), apart.distance - piece.border);
        Ok(Some(Gap { on_ground, normal, distance, piece: piece.index }))
    }
}
