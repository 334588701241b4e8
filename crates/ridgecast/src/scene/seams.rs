//! Lets contacts on one height field see the triangles of those that it borders on, so that a shape
//! slides over the seam between two tiles as over any inner edge.

use super::geometry::SceneGeometry;
use super::instance::Instance;
use super::store::Scene;
use crate::collide::for_each_in_box;
use crate::convex::Placed;
use crate::height_field::HeightField;
use crate::math::{Pose, Ray, Vec3};
use crate::query::sealed::ShapeQueries;
use crate::query::triangle_tree::{Children, NodeId, TreeTriangle, TriangleTree};
use crate::query::{Geometry, InstanceId, Manifold, QueryOptions};
use crate::volume::Aabb;

/// Corners within this share of their coordinates are one, whatever two poses made of them.
const SAME_PLACE: f64 = 1e-13;
/// Around a sample that is not on a rim.
const TRIANGLES_AT_A_SAMPLE: usize = 6;

struct Tile<'a> {
    field: &'a HeightField,
    scene: &'a Scene,
    id: InstanceId,
    is_seen: &'a dyn Fn(&Instance) -> bool,
    shape: &'a Placed<'a>,
    options: &'a QueryOptions<'a>,
}

impl Scene {
    /// Adds the contacts of a shape that is given in an instance's frame. `is_seen` says which other
    /// instances the shape can touch.
    #[inline]
    pub(super) fn gather_on(
        &self,
        id: InstanceId,
        is_seen: &dyn Fn(&Instance) -> bool,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        list: &mut Vec<Manifold>,
    ) {
        match self.geometry_of(&self.records[id.index()].instance) {
            SceneGeometry::HeightField(field) => {
                Tile { field, scene: self, id, is_seen, shape, options }
                    .gather_contacts(shape, options, list)
            }
            other => other.as_geometry().gather_contacts(shape, options, list),
        }
    }
}

impl Tile<'_> {
    /// For a point of something within `bounds`.
    fn slack(&self, point: Vec3, bounds: &Aabb) -> f64 {
        let frame = self.scene.records[self.id.index()].instance.pose.translation;
        SAME_PLACE * (point.abs() + frame.abs() + bounds.size()).sum_of_magnitudes()
    }

    /// Visits the other static fields at a place in this one's frame, with their poses in that frame.
    fn for_each_neighbour(
        &self,
        near: &Aabb,
        mut visit: impl FnMut(InstanceId, &HeightField, Pose),
    ) {
        let (fixed, own) = (&self.scene.trees[0], &self.scene.records[self.id.index()].instance);
        fixed.tree.for_each_on_layers(&near.placed(&own.pose), u64::MAX, &mut |proxy| {
            let id = self.scene.id_at(fixed.owners[proxy.index()]);
            let other = &self.scene.records[id.index()].instance;
            if let SceneGeometry::HeightField(field) = self.scene.geometry_of(other)
                && id != self.id
                && other.pose.axes[2] == own.pose.axes[2]
                && (self.is_seen)(other)
            {
                visit(id, field, other.pose.seen_from(&own.pose));
            }
        });
    }
}

impl TriangleTree for Tile<'_> {
    fn for_each_at_corner(
        &self,
        face: &TreeTriangle,
        corner: usize,
        visit: &mut dyn FnMut(&TreeTriangle) -> bool,
    ) {
        let (mut count, mut goes_on) = (0, true);
        self.field.for_each_at_corner(face, corner, &mut |other| {
            (count, goes_on) = (count + 1, visit(other));
            goes_on
        });
        if !goes_on || count == TRIANGLES_AT_A_SAMPLE {
            return;
        }
        let tip = face.corners[corner];
        let slack = self.slack(tip, &Aabb::of_points(face.corners));
        let near = Aabb::of_points([tip]).grown(slack);
        let snapped = |at: Vec3| {
            face.corners.into_iter().find(|&own| (own - at).abs().largest() <= slack).unwrap_or(at)
        };
        self.for_each_beyond(&near, &mut |other| {
            let corners = other.corners.map(snapped);
            !corners.contains(&tip) || visit(&TreeTriangle { corners, ..*other })
        });
    }

    fn for_each_beyond(&self, bounds: &Aabb, visit: &mut dyn FnMut(&TreeTriangle) -> bool) {
        let mut goes_on = true;
        self.for_each_neighbour(bounds, |id, field, pose| {
            for_each_in_box(field, &bounds.placed(&pose.inverse()), &mut |face| {
                let corners = face.corners.map(|at| pose.transform_point(at));
                goes_on = goes_on
                    && visit(&TreeTriangle { corners, part: face.part.of_instance(Some(id)) });
                goes_on
            });
        });
    }

    fn ground_height(&self, point: Vec3) -> Option<f64> {
        self.field.ground_height(point).or_else(|| {
            let mut highest = None;
            self.for_each_neighbour(&Aabb::of_points([point]), |_, field, pose| {
                let height = field
                    .ground_height(pose.local_point(point))
                    .map(|height| height + pose.translation.z);
                highest = if height > highest { height } else { highest };
            });
            highest
        })
    }

    /// A field that the shape touches, and that is clearly nearer to its middle. The nearest has none.
    fn has_stand_in(&self) -> bool {
        let (bounds, mut is_found) = (self.shape.bounds(), false);
        let middle = bounds.centre();
        let distance =
            |field: &HeightField, point| Some(field.closest_point(point).ok()??.distance);
        self.for_each_neighbour(&bounds, |_, field, pose| {
            is_found |= self.options.predicate.is_none()
                && distance(field, pose.local_point(middle))
                    .zip(distance(self.field, middle))
                    .is_some_and(|(other, own)| other + self.slack(middle, &bounds) < own)
                && field.touches(&self.shape.seen_from(&pose), self.options);
        });
        is_found
    }

    fn surface_bounds(&self) -> Option<Aabb> {
        self.field.surface_bounds()
    }

    #[inline]
    fn depth_of_solid(&self) -> f64 {
        self.field.depth_of_solid()
    }

    #[inline]
    fn start(&self, within: &Aabb) -> Option<NodeId> {
        self.field.start(within)
    }

    #[inline]
    fn slot_count(&self, node: NodeId) -> usize {
        self.field.slot_count(node)
    }

    #[inline(always)]
    fn triangle(&self, leaf: NodeId, slot: usize) -> Option<TreeTriangle> {
        self.field.triangle(leaf, slot)
    }

    #[inline]
    fn open(&self, node: NodeId, children: &mut Children) {
        self.field.open(node, children);
    }

    fn blocks(&self, ray: &Ray) -> bool {
        self.field.blocks(ray)
    }

    fn encloses(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.field.encloses(point, options)
    }
}
