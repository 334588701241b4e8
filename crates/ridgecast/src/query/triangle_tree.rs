//! The one view of a surface's tree through which every shape query and pair query descends.

use super::{Part, QueryOptions};
use crate::math::{Ray, Vec3};
use crate::volume::Aabb;

pub const MAX_CHILDREN: usize = 16;
pub const MAX_PLACES: usize = 8;

/// Only the tree that it came from knows what it means.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Node(pub [u32; 4]);

#[derive(Clone, Copy, Debug)]
pub struct Face {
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
    pub nodes: [Node; MAX_CHILDREN],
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
}

pub trait TriangleTree {
    /// The box around the triangles, if there are any.
    fn surface_bounds(&self) -> Option<Aabb>;

    /// How deep the solid below each triangle is; 0 for a sheet.
    fn depth_of_solid(&self) -> f64;

    /// A node below which are all triangles that meet the box when seen from above.
    fn start(&self, within: &Aabb) -> Option<Node>;

    /// How many places for triangles a leaf has; 0 for an inner node.
    fn places(&self, node: Node) -> usize;

    fn face(&self, leaf: Node, place: usize) -> Option<Face>;

    /// How far the triangle in each place of a leaf reaches along `direction`, counted from `origin`.
    /// Places without one may give anything.
    fn reaches(&self, leaf: Node, origin: Vec3, direction: Vec3) -> [f64; MAX_PLACES] {
        std::array::from_fn(|place| {
            let face = (place < self.places(leaf)).then(|| self.face(leaf, place)).flatten();
            let corners = face.iter().flat_map(|face| face.corners);
            corners.map(|corner| (corner - origin).dot(direction)).fold(f64::NEG_INFINITY, f64::max)
        })
    }

    fn open(&self, node: Node, children: &mut Children);

    /// Visits the triangles that have a corner where `face` has this one, `face` among them, for as
    /// long as `visit` says to go on.
    fn for_each_at_corner(&self, face: &Face, corner: usize, visit: &mut dyn FnMut(&Face) -> bool);

    /// The height of ground over or under a point.
    fn ground_height(&self, point: Vec3) -> Option<f64>;

    /// Visits the triangles in a box of other surfaces that join this one, for as long as `visit` says to.
    fn for_each_beyond(&self, _bounds: &Aabb, _visit: &mut dyn FnMut(&Face) -> bool) {}

    /// Whether another surface that joins this one is sure to give the shape a contact.
    fn has_stand_in(&self) -> bool {
        false
    }

    fn blocks(&self, ray: &Ray) -> bool;

    fn encloses(&self, point: Vec3, options: &QueryOptions<'_>) -> bool;
}
