//! The mesh as a tree of triangles, for shape queries.

pub(super) mod shells;
mod winding_number;

use super::Mesh;
use super::bvh8::layout::{Link, SIDE_ROWS, WIDTH};
use crate::collide::for_each_at_vertex;
use crate::math::{Pose, Ray, Vec3};
use crate::query::triangle_tree::{Children, NodeId, TreeTriangle, TriangleTree, WholeSurface};
use crate::query::{Geometry, Part, QueryOptions};
use crate::simd::dispatch;
use crate::volume::Aabb;
use fearless_simd::{f64x8, prelude::*};

impl WholeSurface for Mesh {
    #[inline]
    fn surface_bounds(&self) -> Option<Aabb> {
        self.tracer.space.bounds
    }

    #[inline]
    fn depth_of_solid(&self) -> f64 {
        0.0
    }

    fn ground_height(&self, _point: Vec3) -> Option<f64> {
        None
    }

    fn blocks(&self, ray: &Ray) -> bool {
        self.cast_ray_any(ray)
    }

    fn encloses(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        options.accepts(Part::WHOLE) && self.winds_around(point)
    }
}

impl TriangleTree for Mesh {
    #[inline]
    fn start(&self, _within: &Aabb) -> Option<NodeId> {
        self.surface_bounds().map(|_| NodeId([Link::ROOT.0, 0, 0, 0]))
    }

    #[inline]
    fn slot_count(&self, NodeId([link, ..]): NodeId) -> usize {
        Link(link).count()
    }

    #[inline]
    fn triangle(&self, NodeId([link, ..]): NodeId, slot: usize) -> Option<TreeTriangle> {
        let (leaf, origin) = (self.tracer.tree.words().leaf(Link(link)), self.surface.origin);
        let [a, b, c] = leaf.corners(slot);
        let corners = [origin + a.into(), origin + b.into(), origin + c.into()];
        Some(TreeTriangle { corners, part: Part::of_mesh(leaf.index(slot)) })
    }

    fn reaches(&self, NodeId([link, ..]): NodeId, origin: Vec3, direction: Vec3) -> [f64; WIDTH] {
        let leaf = self.tracer.tree.words().leaf(Link(link));
        let offset = (self.surface.origin - origin).dot(direction);
        dispatch!(self.tracer.path, simd => {
            let mut reaches = f64x8::splat(simd, f64::NEG_INFINITY);
            for corner in 0..3 {
                let row = |axis: usize| {
                    f64x8::load_array(simd, leaf.row(corner + 3 * axis).map(f64::from))
                };
                reaches = reaches.max(row(0) * direction.x + row(1) * direction.y + row(2) * direction.z);
            }
            (reaches + offset).to_array()
        })
    }

    fn open(&self, node: NodeId, children: &mut Children) {
        self.open_in_frame(node, children);
        let Some(frame) = self.frame(node) else { return };
        for lane in 0..children.count {
            children.set_bounds(lane, &children.bounds(lane).placed(&frame));
        }
    }

    #[inline]
    fn frame(&self, NodeId([link, ..]): NodeId) -> Option<Pose> {
        let number = self.tracer.tree.words().node(Link(link)).frame();
        (number != 0).then(|| self.tracer.tree.frames.get(number).pose)
    }

    #[inline]
    fn open_in_frame(&self, NodeId([link, ..]): NodeId, children: &mut Children) {
        let node = self.tracer.tree.words().node(Link(link));
        let origin = if node.frame() == 0 { self.surface.origin } else { Vec3::ZERO };
        let rows = node.0[SIDE_ROWS..].as_chunks::<WIDTH>().0;
        for (axis, origin) in origin.to_array().into_iter().enumerate() {
            for (lane, (&low, &high)) in rows[2 * axis].iter().zip(&rows[2 * axis + 1]).enumerate()
            {
                children.low[axis][lane] = origin + f64::from(low);
                children.high[axis][lane] = origin + f64::from(high);
            }
        }
        children.count = 0;
        for lane in 0..WIDTH {
            children.nodes[lane] = NodeId([node.child(lane).unmarked().0, 0, 0, 0]);
            children.count += usize::from(node.child(lane) != Link::NONE);
        }
    }

    fn for_each_at_corner(
        &self,
        face: &TreeTriangle,
        corner: usize,
        visit: &mut dyn FnMut(&TreeTriangle) -> bool,
    ) {
        for_each_at_vertex(self, face.corners[corner], visit);
    }
}
