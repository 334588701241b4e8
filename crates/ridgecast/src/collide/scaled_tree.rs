//! A tree of triangles under a scale. Boxes and corners are scaled as they are read, so shape queries meet
//! the true triangles and measure in metres.

use super::for_each_at_vertex;
use crate::math::{Pose, Ray, Scale, Vec3};
use crate::query::QueryOptions;
use crate::query::triangle_tree::{Children, NodeId, TreeTriangle, TriangleTree, WholeSurface};
use crate::volume::{Aabb, axes_along};

/// Only x may be mirrored.
pub(crate) struct ScaledTree<'a> {
    pub tree: &'a dyn TriangleTree,
    pub scale: Vec3,
}

/// A box around all points that the scale takes into `bounds`.
pub(crate) fn before_scaling(bounds: &Aabb, scale: Vec3) -> Aabb {
    let near = Aabb::of_points([bounds.min().over(scale), bounds.max().over(scale)]);
    let rounding = near.min().abs().greater(near.max().abs()) * (4.0 * f64::EPSILON);
    Aabb::from_ordered(near.min() - rounding, near.max() + rounding)
}

impl WholeSurface for ScaledTree<'_> {
    fn surface_bounds(&self) -> Option<Aabb> {
        Some(self.tree.surface_bounds()?.scaled(self.scale))
    }

    fn depth_of_solid(&self) -> f64 {
        self.tree.depth_of_solid() * self.scale.z
    }

    fn ground_height(&self, point: Vec3) -> Option<f64> {
        Some(self.tree.ground_height(point.over(self.scale))? * self.scale.z)
    }

    fn blocks(&self, ray: &Ray) -> bool {
        self.tree.blocks(&Scale::new(self.scale).undo(ray).0)
    }

    fn encloses(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.tree.encloses(point.over(self.scale), options)
    }
}

impl TriangleTree for ScaledTree<'_> {
    fn start(&self, within: &Aabb) -> Option<NodeId> {
        self.tree.start(&before_scaling(within, self.scale))
    }

    fn slot_count(&self, node: NodeId) -> usize {
        self.tree.slot_count(node)
    }

    fn triangle(&self, leaf: NodeId, slot: usize) -> Option<TreeTriangle> {
        let face = self.tree.triangle(leaf, slot)?;
        let [a, b, c] = face.corners.map(|corner| corner.times(self.scale));
        // Mirroring would turn the front to the back.
        Some(TreeTriangle {
            corners: if self.scale.x < 0.0 { [a, c, b] } else { [a, b, c] },
            ..face
        })
    }

    fn open(&self, node: NodeId, children: &mut Children) {
        self.tree.open(node, children);
        for (axis, factor) in self.scale.to_array().into_iter().enumerate() {
            for side in children.low[axis].iter_mut().chain(&mut children.high[axis]) {
                *side *= factor;
            }
        }
        if self.scale.x < 0.0 {
            std::mem::swap(&mut children.low[0], &mut children.high[0]);
        }
    }

    /// Its x still runs along the slivers.
    fn frame(&self, node: NodeId) -> Option<Pose> {
        let Pose { axes: [x, y, _], translation } = self.tree.frame(node)?;
        let axes = axes_along(x.times(self.scale), y.times(self.scale))?;
        Some(Pose { axes, translation: translation.times(self.scale) })
    }

    fn open_in_frame(&self, node: NodeId, children: &mut Children) {
        let Some((frame, unscaled)) = self.frame(node).zip(self.tree.frame(node)) else {
            return self.open(node, children);
        };
        self.tree.open_in_frame(node, children);
        // This scales and shears, which `placed` takes as well as a rotation.
        let axes = unscaled.axes.map(|axis| frame.local_vector(axis.times(self.scale)));
        let (map, stretch) = (Pose { axes, translation: Vec3::ZERO }, self.scale.abs().largest());
        for lane in 0..children.count {
            let bounds = children.bounds(lane);
            let reach = bounds.min().abs().greater(bounds.max().abs()) + unscaled.translation.abs();
            let rounding = 16.0 * f64::EPSILON * stretch * reach.sum_of_magnitudes();
            children.set_bounds(lane, &bounds.placed(&map).grown(rounding));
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
