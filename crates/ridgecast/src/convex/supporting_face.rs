//! The supporting face: the face, edge or corner that a core turns toward a direction. Clipping two
//! of these against each other gives a manifold.

use super::feature::CornerId;
use super::hull::THIN;
use super::scaled_hull::ScaledHull;
use super::support::{Core, cuboid_corner, unit_or_east};
use crate::math::{Pose, Vec3};
use arrayvec::ArrayVec;
use std::f64::consts::FRAC_1_SQRT_2;

/// A larger face is thinned out to this many corners.
pub(super) const MAX_CORNERS: usize = 32;

/// A convex polygon, a segment or a point.
#[derive(Default)]
pub(crate) struct SupportingFace {
    /// In order around the polygon, clockwise or not.
    pub corners: ArrayVec<(Vec3, CornerId), MAX_CORNERS>,
    /// The outward unit normal of a polygon with an area, and otherwise zero.
    pub normal: Vec3,
}

impl SupportingFace {
    /// Sets this to the face of `core` whose normal is closest to `direction`, among those that
    /// hold the support point.
    pub fn set(&mut self, core: &Core<'_>, direction: Vec3) {
        self.corners.clear();
        self.normal = Vec3::ZERO;
        match core {
            Core::Point(point) => self.corners.push((*point, 0)),
            Core::Segment([start, end]) => self.corners.extend([(*start, 0), (*end, 1)]),
            Core::Triangle(corners) => self.pick(corners, &[0, 1, 2], direction),
            Core::Prism(corners) => self.set_prism(corners, direction),
            Core::Cuboid(pose, half) => self.set_cuboid(pose, *half, direction),
            Core::Cylinder { pose, radius, half_height } => {
                self.set_cylinder(pose, [*radius, *half_height], direction);
            }
            Core::Hull(pose, hull) => self.set_hull(pose, hull, direction),
        }
    }

    fn pick(&mut self, points: &[Vec3], ring: &[CornerId], direction: Vec3) {
        self.corners.extend(ring.iter().map(|&id| (points[usize::from(id)], id)));
        let normal = normal_of(points, ring);
        self.normal = normal * normal.dot(direction).signum();
    }

    fn set_prism(&mut self, corners: &[Vec3; 6], direction: Vec3) {
        const RINGS: [&[CornerId]; 5] =
            [&[3, 4, 1, 0], &[4, 5, 2, 1], &[5, 3, 0, 2], &[5, 4, 3], &[0, 1, 2]];
        let facing = |ring: &[CornerId]| normal_of(corners, ring).dot(direction);
        let ring = RINGS.into_iter().max_by(|one, other| facing(one).total_cmp(&facing(other)));
        self.pick(corners, ring.unwrap_or_default(), direction);
    }

    fn set_cuboid(&mut self, pose: &Pose, half: Vec3, direction: Vec3) {
        let local = pose.local_vector(direction);
        let axis = local.dominant_axis();
        let is_high = local.to_array()[axis] > 0.0;
        let (side, across, along) =
            (CornerId::from(is_high) << axis, 1 << ((axis + 1) % 3), 1 << ((axis + 2) % 3));
        let ring = [side, side | across, side | across | along, side | along];
        self.corners.extend(ring.map(|id| (pose.transform_point(cuboid_corner(half, id)), id)));
        let thinnest = half.to_array()[(axis + 1) % 3].min(half.to_array()[(axis + 2) % 3]);
        if thinnest > THIN * half.largest() {
            self.normal = if is_high { pose.axes[axis] } else { -pose.axes[axis] };
        }
    }

    /// A cap is stood in for by an octagon that is fixed to the cylinder, so that its corners keep
    /// their IDs. The corner nearest to the support point is moved onto that point.
    fn set_cylinder(&mut self, pose: &Pose, [radius, half_height]: [f64; 2], direction: Vec3) {
        const SLANT: f64 = FRAC_1_SQRT_2;
        const OCTAGON: [f64; 8] = [1.0, SLANT, 0.0, -SLANT, -1.0, -SLANT, 0.0, SLANT];
        /// A cap that tilts less than this counts as level, since rounding would decide its support
        /// point.
        const LEVEL: f64 = 1e-12;
        let Vec3 { x, y, z } = pose.local_vector(direction);
        let farthest = unit_or_east([x, y]);
        let on_rim = |[x, y]: [f64; 2], side: f64| {
            pose.transform_point([x * radius, y * radius, half_height.copysign(side)])
        };
        if z.abs() < SLANT {
            return self
                .corners
                .extend([(on_rim(farthest, -1.0), 16), (on_rim(farthest, 1.0), 17)]);
        }
        let mut ring = [0, 1, 2, 3, 4, 5, 6, 7].map(|at| [OCTAGON[at], OCTAGON[(at + 6) % 8]]);
        let reach = |corner: &[f64; 2]| corner[0] * x + corner[1] * y;
        if let Some(nearest) =
            ring.iter_mut().max_by(|one, other| reach(one).total_cmp(&reach(other)))
            && x.abs() + y.abs() > LEVEL
        {
            *nearest = farthest;
        }
        let ids = if z > 0.0 { 8..16 } else { 0..8 };
        self.corners.extend(ring.into_iter().map(|corner| on_rim(corner, z)).zip(ids));
        if radius > THIN * half_height {
            self.normal = pose.axes[2] * z.signum();
        }
    }

    fn set_hull(&mut self, pose: &Pose, scaled: &ScaledHull, direction: Vec3) {
        let hull = &*scaled.shared;
        let farthest = hull.farthest(pose.local_vector(direction));
        let placed = |id: CornerId| (pose.transform_point(hull.corners[usize::from(id)]), id);
        let Some(face) = scaled.face_toward(pose, farthest, direction) else {
            return self.corners.extend((0..hull.corners.len() as CornerId).map(placed));
        };
        let stride = face.ring.len().div_ceil(MAX_CORNERS);
        let place = face.ring.iter().position(|&id| usize::from(id) == farthest).unwrap_or(0);
        self.corners
            .extend(face.ring[place % stride..].iter().copied().step_by(stride).map(placed));
        if face.is_wide {
            self.normal = scaled.normal(pose, face);
        }
    }
}

fn normal_of(points: &[Vec3], ring: &[CornerId]) -> Vec3 {
    let corner = |place: usize| points[usize::from(ring[place])];
    let (a, b, c) = (corner(0), corner(1), corner(2));
    let area = (b - a).cross(c - a);
    let is_wide =
        area.sum_of_magnitudes() > THIN * (b - a).sum_of_magnitudes() * (c - a).sum_of_magnitudes();
    area.unit().filter(|_| is_wide).unwrap_or_default()
}
