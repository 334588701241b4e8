//! The midphase interface: a surface's bounding volume hierarchy, as shape queries and pair queries
//! see it.

use super::{Part, QueryOptions};
use crate::math::{Pose, Ray, Vec3};
use crate::volume::Aabb;

pub const MAX_CHILDREN: usize = 16;
pub const MAX_SLOTS: usize = 8;

/// Names a node. Each kind of tree has its own encoding.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct NodeId(pub [u32; 4]);

/// A triangle in the frame of its tree.
#[derive(Clone, Copy, Debug)]
pub struct TreeTriangle {
    /// Counter-clockwise from the front.
    pub corners: [Vec3; 3],
    pub part: Part,
}

/// A node's children, one per lane, with the boxes around their triangles.
#[derive(Default)]
#[repr(C, align(32))]
pub struct Children {
    pub low: [[f64; MAX_CHILDREN]; 3],
    pub high: [[f64; MAX_CHILDREN]; 3],
    pub nodes: [NodeId; MAX_CHILDREN],
    pub count: usize,
}

impl Children {
    #[inline(always)]
    pub fn bounds(&self, lane: usize) -> Aabb {
        let corner = |[x, y, z]: &[[f64; MAX_CHILDREN]; 3]| {
            Vec3::new(x[lane % MAX_CHILDREN], y[lane % MAX_CHILDREN], z[lane % MAX_CHILDREN])
        };
        Aabb::from_ordered(corner(&self.low), corner(&self.high))
    }

    pub fn set_bounds(&mut self, lane: usize, bounds: &Aabb) {
        let (low, high) = (bounds.min().to_array(), bounds.max().to_array());
        for axis in 0..3 {
            (self.low[axis][lane], self.high[axis][lane]) = (low[axis], high[axis]);
        }
    }
}

/// The questions about a surface that need no view of its tree.
pub trait WholeSurface {
    /// The box around the triangles, if there are any.
    fn surface_bounds(&self) -> Option<Aabb>;

    /// The thickness of the solid below each triangle; 0 for a mesh, which is a sheet.
    fn depth_of_solid(&self) -> f64;

    /// The height of ground over or under a point.
    fn ground_height(&self, point: Vec3) -> Option<f64>;

    /// Starts to load what a query at this point will read, while the query is being set up.
    fn prefetch_near(&self, _point: Vec3) {}

    /// Whether the ray hits the surface.
    fn blocks(&self, ray: &Ray) -> bool;

    /// Whether the point is inside, or on the surface.
    fn encloses(&self, point: Vec3, options: &QueryOptions<'_>) -> bool;
}

pub trait TriangleTree: WholeSurface {
    /// A node that holds all the triangles that meet the box when seen from above.
    fn start(&self, within: &Aabb) -> Option<NodeId>;

    /// The number of triangle slots of a leaf; 0 for an inner node.
    fn slot_count(&self, node: NodeId) -> usize;

    /// The triangle in one slot of a leaf; `None` in a hole.
    fn triangle(&self, leaf: NodeId, slot: usize) -> Option<TreeTriangle>;

    /// For each slot of a leaf, how far its triangle reaches from `origin` along `direction`. The
    /// value for an empty slot is arbitrary.
    fn reaches(&self, leaf: NodeId, origin: Vec3, direction: Vec3) -> [f64; MAX_SLOTS] {
        std::array::from_fn(|slot| {
            let face = (slot < self.slot_count(leaf)).then(|| self.triangle(leaf, slot)).flatten();
            let corners = face.iter().flat_map(|face| face.corners);
            corners.map(|corner| (corner - origin).dot(direction)).fold(f64::NEG_INFINITY, f64::max)
        })
    }

    /// Lists the children of an inner node.
    fn open(&self, node: NodeId, children: &mut Children);

    /// The frame in which an inner node has tighter boxes around its children, if there is one.
    #[inline(always)]
    fn frame(&self, _node: NodeId) -> Option<Pose> {
        None
    }

    /// As [`open`](Self::open), but with the boxes in the local coordinates of the node's
    /// [`frame`](Self::frame), if it has one.
    #[inline(always)]
    fn open_in_frame(&self, node: NodeId, children: &mut Children) {
        self.open(node, children);
    }

    /// Visits the triangles that share this corner of `face`, including `face`, until `visit`
    /// returns false.
    fn for_each_at_corner(
        &self,
        face: &TreeTriangle,
        corner: usize,
        visit: &mut dyn FnMut(&TreeTriangle) -> bool,
    );
}
