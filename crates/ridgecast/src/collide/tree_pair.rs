//! Simultaneous traversal of two trees of triangles. The larger node of a pair is opened, and its
//! children are tested four at a time against the other node's oriented box.

use super::traverse::insert_in_order;
use super::underside::Underside;
use crate::math::{Pose, Vec3};
use crate::query::triangle_tree::{Children, MAX_CHILDREN, NodeId, TriangleTree};
use crate::simd::{SimdPath, dispatch};
use crate::volume::Aabb;
use arrayvec::ArrayVec;
use fearless_simd::{Simd, f64x4, prelude::*};

/// A box is slender if its longest edge is this many times the other two together.
const SLENDER: f64 = 4.0;

/// In the order of a distance search, the way between two boxes' centres counts this much beside their gap.
const CENTRE_WEIGHT: f64 = 0.3;

/// Boxes are padded by this share of their coordinates, which covers the rounding of a rotation.
const PADDING: f64 = 1e-13;

pub(super) struct Side<'a> {
    pub tree: &'a dyn TriangleTree,
    pub underside: Underside,
    /// Places the other tree in this one's frame.
    pub other_pose: Pose,
}

pub(super) struct TreePair<'a> {
    pub sides: [Side<'a>; 2],
    roots: [BoxedNode<'a>; 2],
    pub padding: f64,
    /// Distances this close count as equal. It is capped, since far from the origin the padding is
    /// too large for that.
    pub tie: f64,
    path: SimdPath,
}

/// A node with its box.
#[derive(Clone, Copy)]
pub(super) struct BoxedNode<'a> {
    pub node: NodeId,
    /// Places the box in its tree, unless it is upright.
    frame: Option<&'a Pose>,
    local_centre: Vec3,
    half: Vec3,
    is_leaf: bool,
}

impl<'a> BoxedNode<'a> {
    #[inline(always)]
    fn new(tree: &dyn TriangleTree, node: NodeId, bounds: &Aabb, frame: Option<&'a Pose>) -> Self {
        let (local_centre, half) = (bounds.centre(), bounds.size() * 0.5);
        Self { node, frame, local_centre, half, is_leaf: tree.slot_count(node) > 0 }
    }

    /// In its tree's frame.
    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        self.frame.map_or(self.local_centre, |frame| frame.transform_point(self.local_centre))
    }

    /// The upright box around it, in its tree's frame.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let half = self.frame.map_or(self.half, |frame| frame.turned_extents(self.half));
        Aabb::from_ordered(self.centre() - half, self.centre() + half)
    }

    /// How far the box reaches from its centre along a direction in its tree's frame.
    #[inline(always)]
    pub fn reach(&self, direction: Vec3) -> f64 {
        self.frame.map_or(direction, |frame| frame.local_vector(direction)).abs().dot(self.half)
    }

    /// The axis along which the box is slender, if it is.
    #[inline(always)]
    pub fn long_axis(&self) -> Option<usize> {
        let longest = self.half.largest();
        (longest > SLENDER * (self.half.sum_of_magnitudes() - longest))
            .then(|| self.half.dominant_axis())
    }

    /// The ends of a slender box's middle line, in its tree's frame. Any other box gives its centre twice.
    pub fn spine(&self) -> [Vec3; 2] {
        let axes = self.frame.unwrap_or(&Pose::IDENTITY).axes;
        let half = self.long_axis().map_or(Vec3::ZERO, |axis| axes[axis] * self.half.largest());
        [self.centre() - half, self.centre() + half]
    }

    /// Places the box in a frame of the other tree, given the pose of its own tree there.
    fn pose_in(&self, tree: &Pose, other_frame: Option<&Pose>) -> Pose {
        let own = self.frame.map_or(*tree, |frame| Pose {
            axes: frame.axes.map(|axis| tree.transform_vector(axis)),
            translation: tree.transform_point(frame.translation),
        });
        other_frame.map_or(own, |frame| own.seen_from(frame))
    }
}

impl<'a> TreePair<'a> {
    /// `pose` places the second in the first one's frame. `None` if either is empty.
    pub fn new(trees: [&'a dyn TriangleTree; 2], pose: &Pose, is_solid: bool) -> Option<Self> {
        let (bounds, poses) =
            ([trees[0].surface_bounds()?, trees[1].surface_bounds()?], [*pose, pose.inverse()]);
        let sides = [0, 1].map(|side| {
            let (tree, other_pose) = (trees[side], poses[side]);
            let underside = match is_solid {
                true => {
                    let other_depth =
                        Some(trees[1 - side].depth_of_solid()).filter(|depth| depth.is_finite());
                    let other = bounds[1 - side].swept(Vec3::Z * -other_depth.unwrap_or(0.0));
                    Underside {
                        thickness: tree.depth_of_solid(),
                        floor: other.placed(&other_pose).min().z,
                    }
                }
                false => Underside::NONE,
            };
            Side { tree, underside, other_pose }
        });
        let root = |side: usize| {
            let (tree, solid) = (trees[side], sides[side].underside.deepened(&bounds[side]));
            Some(BoxedNode::new(tree, tree.start(&bounds[side])?, &solid, None))
        };
        let roots = [root(0)?, root(1)?];
        let magnitude = |root: &BoxedNode<'_>| {
            root.local_centre.sum_of_magnitudes() + root.half.sum_of_magnitudes()
        };
        let padding = PADDING
            * (magnitude(&roots[0]) + magnitude(&roots[1]) + pose.translation.sum_of_magnitudes());
        let path = SimdPath::current().unwrap_or(SimdPath::Scalar(crate::simd::baseline()));
        let size = roots[0].half.sum_of_magnitudes().min(roots[1].half.sum_of_magnitudes());
        Some(Self { sides, roots, padding, tie: (4.0 * padding).min(1e-7 * size), path })
    }

    /// Visits the pairs of leaves that may be within `limit` of each other, the most promising first.
    /// `visit` may lower the limit.
    pub fn for_each_near(
        &self,
        mut limit: f64,
        visit: &mut dyn FnMut([&BoxedNode<'_>; 2], &mut f64),
    ) {
        self.traverse(self.roots.each_ref(), &mut limit, visit);
    }

    fn traverse(
        &self,
        nodes: [&BoxedNode<'_>; 2],
        limit: &mut f64,
        visit: &mut dyn FnMut([&BoxedNode<'_>; 2], &mut f64),
    ) {
        let [first, second] = nodes;
        if first.is_leaf && second.is_leaf {
            return visit(nodes, limit);
        }
        let girth = |node: &BoxedNode<'_>| node.half.sum_of_magnitudes();
        let opened = usize::from(first.is_leaf || !second.is_leaf && girth(second) > girth(first));
        let (side, kept, mut children) =
            (&self.sides[opened], nodes[1 - opened], Children::default());
        let frame = side.tree.frame(nodes[opened].node);
        let frame = frame.as_ref();
        side.tree.open_in_frame(nodes[opened].node, &mut children);
        if side.underside.is_solid() {
            children.low[2].iter_mut().for_each(|low| *low = side.underside.below(*low));
        }
        let (mut order, mut bounds) = (ArrayVec::new(), [0.0; MAX_CHILDREN]);
        let turned = (frame.is_some() || kept.frame.is_some())
            .then(|| kept.pose_in(&side.other_pose, frame));
        let pose = turned.as_ref().unwrap_or(&side.other_pose);
        let closed = ClosedNode { pose, boxed: kept, padding: self.padding };
        dispatch!(self.path, simd => closed.rank(simd, &children, *limit, &mut bounds, &mut order));
        for &(_, lane) in &order {
            if bounds[lane] <= *limit {
                let child =
                    BoxedNode::new(side.tree, children.nodes[lane], &children.bounds(lane), frame);
                self.traverse(
                    if opened == 0 { [&child, kept] } else { [kept, &child] },
                    limit,
                    visit,
                );
            }
        }
    }
}

/// The node of a pair that is not opened.
struct ClosedNode<'a> {
    /// Places its box in the frame of the other node's children.
    pose: &'a Pose,
    boxed: &'a BoxedNode<'a>,
    padding: f64,
}

type Lanes<S> = [f64x4<S>; 3];

#[inline(always)]
fn dot<S: Simd>(lanes: &Lanes<S>, vector: Vec3) -> f64x4<S> {
    lanes[0] * vector.x + lanes[1] * vector.y + lanes[2] * vector.z
}

impl ClosedNode<'_> {
    /// Writes a lower bound on each child's distance to `bounds`. That is the best of three: the
    /// distance of the boxes in the frame of either tree, and their separation along the line
    /// between their centres. A slender box adds its separation across its length. Lists the children
    /// within the limit in `order`, the most promising first.
    #[inline(always)]
    fn rank<S: Simd>(
        &self,
        simd: S,
        children: &Children,
        limit: f64,
        bounds: &mut [f64; MAX_CHILDREN],
        order: &mut ArrayVec<(f64, usize), MAX_CHILDREN>,
    ) {
        let (axes, half) = (self.pose.axes, self.boxed.half + Vec3::splat(self.padding));
        let centre = self.pose.transform_point(self.boxed.local_centre).to_array();
        let long_axis = self.boxed.long_axis().map(|axis| axes[axis]);
        let (upright_half, zero) =
            (self.pose.turned_extents(half).to_array(), f64x4::splat(simd, 0.0));
        for first in (0..children.count.min(MAX_CHILDREN)).step_by(4) {
            let (mut apart, mut own_half, mut in_own_frame) = ([zero; 3], [zero; 3], zero);
            for axis in 0..3 {
                let low = f64x4::from_slice(simd, &children.low[axis][first..first + 4]);
                let high = f64x4::from_slice(simd, &children.high[axis][first..first + 4]);
                own_half[axis] = (high - low) * 0.5;
                apart[axis] = (low + own_half[axis]) - centre[axis];
                let gap = (apart[axis].abs() - own_half[axis] - upright_half[axis]).max(0.0);
                in_own_frame += gap * gap;
            }
            let (mut turned, mut in_other_frame) = ([zero; 3], zero);
            for (index, (axis, half)) in axes.into_iter().zip(half.to_array()).enumerate() {
                turned[index] = dot(&apart, axis).abs();
                let gap = (turned[index] - dot(&own_half, axis.abs()) - half).max(0.0);
                in_other_frame += gap * gap;
            }
            let squared = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2];
            let own_reach = apart[0].abs() * own_half[0]
                + apart[1].abs() * own_half[1]
                + apart[2].abs() * own_half[2];
            let along = (squared - own_reach - dot(&turned, half)).max(0.0);
            let mut least = in_own_frame.max(in_other_frame);
            least = match limit > 0.0 {
                true => least.max(along * along / (squared + f64::MIN_POSITIVE)).sqrt(),
                false => least + along,
            };
            let mut keys =
                if limit > 0.0 { least * least + squared * CENTRE_WEIGHT } else { squared };
            if let Some(long_axis) = long_axis {
                // Two rods that cross are parted only along the normal of both.
                let normals = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| long_axis.cross(axis));
                for normal in normals.into_iter().filter_map(Vec3::unit) {
                    let reach = self.pose.local_vector(normal).abs().dot(half);
                    least =
                        least.max(dot(&apart, normal).abs() - dot(&own_half, normal.abs()) - reach);
                }
                // Its centre says little of where it comes nearest.
                keys = least * least + squared * 1e-6;
            }
            bounds[first..first + 4].copy_from_slice(&least.to_array());
            let used = (1 << (children.count - first).min(4)) - 1;
            for lane in crate::simd::lanes::set_bits::<4>(least.simd_le(limit).to_bitmask() & used)
            {
                insert_in_order(order, (keys.to_array()[lane], first + lane));
            }
        }
    }
}
