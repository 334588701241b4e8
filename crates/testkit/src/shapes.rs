//! Convex shapes to test on, and their signed distance without GJK or EPA.
//!
//! The signed distance of two convex sets is the width of the widest slab between them. For
//! polytopes that slab is square to one of a finite list of axes, which this tries in full. For a
//! cylinder it climbs from the best of them, which gives a lower bound.

use crate::Random;
use ridgecast::{Convex, Pose, Vec3};

/// A shape, with a description of it that does not depend on the engine.
#[derive(Clone, Debug)]
pub struct Specimen {
    /// The engine's shape.
    pub shape: Convex,
    /// Where it is.
    pub pose: Pose,
    points: Vec<Vec3>,
    /// Each point is grown by a disc of this radius across the z axis, and by a ball.
    disc: f64,
    ball: f64,
}

impl Specimen {
    /// A single point.
    pub fn point(at: Vec3) -> Self {
        let (shape, pose) = (Convex::sphere(0.0).unwrap(), Pose::at(at).unwrap());
        Self { shape, pose, points: vec![Vec3::ZERO], disc: 0.0, ball: 0.0 }
    }

    /// The hull of some points.
    pub fn hull(points: Vec<Vec3>) -> Self {
        Self {
            shape: Convex::hull(&points).unwrap(),
            pose: Pose::IDENTITY,
            points,
            disc: 0.0,
            ball: 0.0,
        }
    }

    /// The same shape at another pose.
    pub fn at(&self, pose: Pose) -> Self {
        Self { pose, ..self.clone() }
    }

    /// Any kind of shape at the origin, about `scale` in radius, and often flat, thin or on a grid.
    pub fn random(random: &mut Random, scale: f64) -> Self {
        let mut size = || {
            let any = random.real(0.2..1.0);
            scale * random.pick(&[any, any, any, any, 0.5, 0.5, 1.0, 1e-3, 0.0])
        };
        let (a, b, c) = (size(), size(), size());
        let ends = vec![Vec3::Z * -b, Vec3::Z * b];
        let (shape, points, disc, ball) = match random.integer(0..=7) {
            0 => (Convex::sphere(a), vec![Vec3::ZERO], 0.0, a),
            1 => (Convex::capsule(a, b), ends, 0.0, a),
            2 => (Convex::cylinder(a, b), ends, a, 0.0),
            3 | 4 => {
                let side =
                    |bits: u8, bit: u8, half: f64| if bits & bit == 0 { -half } else { half };
                let corners = (0..8)
                    .map(|bits| Vec3::new(side(bits, 1, a), side(bits, 2, b), side(bits, 4, c)));
                (Convex::cuboid([a, b, c]), corners.collect(), 0.0, 0.0)
            }
            5 => {
                let corners = [(); 3].map(|()| random.direction() * scale);
                (Convex::triangle(corners), corners.to_vec(), 0.0, 0.0)
            }
            _ => {
                let (count, is_on_grid) = (random.integer(1..=9), random.chance(0.4));
                let points: Vec<Vec3> = (0..count)
                    .map(|_| {
                        random
                            .direction()
                            .to_array()
                            .map(|at| if is_on_grid { at.round() } else { at })
                    })
                    .map(|[x, y, z]| Vec3::new(x * a, y * b, z * c))
                    .collect();
                (Convex::hull(&points), points, 0.0, 0.0)
            }
        };
        Self { shape: shape.unwrap(), pose: Pose::IDENTITY, points, disc, ball }
    }

    /// The same shape moved by `offset`.
    pub fn moved(&self, offset: Vec3) -> Self {
        self.at(self.pose.with_translation(self.pose.translation() + offset).unwrap())
    }

    /// Whether the oracle's answers on it are only lower bounds.
    pub fn is_cylinder(&self) -> bool {
        self.disc > 0.0
    }

    /// How far it reaches along a unit vector.
    pub fn reach(&self, direction: Vec3) -> f64 {
        let local = Vec3::from(self.pose.axes().map(|axis| axis.dot(direction)));
        let corners = self.points.iter().map(|point| point.dot(local)).fold(f64::MIN, f64::max);
        self.pose.translation().dot(direction)
            + corners
            + self.disc * local.x.hypot(local.y)
            + self.ball
    }

    /// The width of the empty slab from this shape to `other` along a unit vector.
    pub fn slab(&self, other: &Self, direction: Vec3) -> f64 {
        -other.reach(-direction) - self.reach(direction)
    }

    /// The distance, or minus the depth.
    pub fn signed_distance(&self, other: &Self) -> f64 {
        let mut best = (f64::MIN, Vec3::Z);
        let try_axis = |best: &mut (f64, Vec3), axis: Vec3| {
            for direction in [axis.normalize(), -axis.normalize()] {
                let slab = self.slab(other, direction);
                if slab > best.0 && (direction.length() - 1.0).abs() < 1e-14 {
                    *best = (slab, direction);
                }
            }
        };
        let [own, others] = [self, other].map(|specimen| -> Vec<Vec3> {
            specimen.points.iter().map(|&point| specimen.pose.transform_point(point)).collect()
        });
        // Two more edges give flat and thin pairs the axes that they lack.
        let mut edges = vec![Vec3::X, Vec3::Y];
        for points in [&own, &others] {
            edges.extend(
                (0..points.len())
                    .flat_map(|end| points[..end].iter().map(move |&start| points[end] - start)),
            );
        }
        for (index, &edge) in edges.iter().enumerate() {
            edges[..index].iter().for_each(|&earlier| try_axis(&mut best, edge.cross(earlier)));
        }
        for apart in own.iter().flat_map(|&one| others.iter().map(move |&other| other - one)) {
            try_axis(&mut best, apart);
            edges.iter().for_each(|&edge| try_axis(&mut best, edge.cross(apart).cross(edge)));
        }
        let mut random = Random::new(1);
        for step in 0..if self.is_cylinder() || other.is_cylinder() { 1500 } else { 0 } {
            let nudged = best.1 + random.direction() * 2.0 * 0.99f64.powi(step);
            try_axis(&mut best, nudged);
        }
        best.0
    }
}

/// Any rotation, but often none, quarter turns, or a hair off those.
pub fn random_pose(random: &mut Random, translation: Vec3) -> Pose {
    let (step, hair) = (
        random.pick(&[0.0, 90.0, 90.0, 45.0]),
        random.pick(&[0.0, 0.0, 1e-11, 1e-7, 1e-3, 180.0, 180.0]),
    );
    let degrees =
        [(); 3].map(|()| step * random.integer(0..=3) as f64 + hair * random.real(-1.0..1.0));
    Pose::from_degrees(degrees, translation).unwrap()
}
