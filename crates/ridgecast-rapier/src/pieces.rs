//! parry's shapes as convex pieces of the engine's.

use crate::convert::{refused, wide, wide_pose};
use rapier3d::math::{Real, Vector};
use rapier3d::parry::query::Unsupported;
use rapier3d::parry::shape::{Cone, Cylinder, Shape, Triangle, TypedShape};
use ridgecast::{Convex, Error, Placed, Pose, Vec3};
use std::cell::RefCell;
use std::collections::HashMap;

/// A cone becomes a pyramid with so many sides, which lies within 0.5% of its radius.
const CONE_SIDES: usize = 32;
/// A thread forgets its hulls once it has this many.
const MOST_HULLS: usize = 4096;

/// A convex part of a shape.
pub struct Piece {
    pub convex: Convex,
    /// Where it stands in the shape's frame, if that is not its own.
    pose: Option<Pose>,
    /// The radius by which a round shape is grown. The engine takes it as a margin.
    pub border: f64,
    /// parry's index of the sub-shape.
    pub index: u32,
}

impl Piece {
    /// Its pose when the whole shape stands at `shape_pose`.
    pub fn pose(&self, shape_pose: Pose) -> Pose {
        self.pose.map_or(shape_pose, |own| shape_pose * own)
    }

    /// The translation of that pose.
    pub fn origin(&self, shape_pose: &Pose) -> Vec3 {
        shape_pose.transform_point(self.pose.map_or(Vec3::ZERO, |own| own.translation()))
    }

    /// The piece as a query takes it, with its border and a further margin.
    pub fn at(&self, shape_pose: Pose, margin: f64) -> Result<Placed<'_>, Unsupported> {
        self.convex.at(self.pose(shape_pose)).with_margin(self.border + margin).map_err(refused)
    }
}

pub type Visitor<'a> = dyn FnMut(&Piece) -> Result<(), Unsupported> + 'a;

/// Visits the pieces until the first error. Half-spaces and custom shapes that are not composite are unsupported.
pub fn for_each_piece(shape: &dyn Shape, visit: &mut Visitor<'_>) -> Result<(), Unsupported> {
    if let Some(composite) = shape.as_composite_shape() {
        return composite.bvh().leaves(|_| true).try_for_each(|index| {
            let mut outcome = Ok(());
            composite.map_part_at(index, &mut |pose, part, _| {
                outcome = for_each_piece(part, &mut |piece| {
                    let outer = pose.map(wide_pose).transpose()?;
                    let pose = outer.map(|outer| piece.pose(outer)).or(piece.pose);
                    visit(&Piece {
                        convex: piece.convex.clone(),
                        pose,
                        border: piece.border,
                        index,
                    })
                });
            });
            outcome
        });
    }
    let mut offer = |index: usize, made: Made, border: Real| {
        let (convex, pose) = made.map_err(refused)?;
        visit(&Piece { convex, pose, border: border.into(), index: index as u32 })
    };
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => offer(0, in_place(Convex::sphere(ball.radius.into())), 0.0),
        TypedShape::Cuboid(own) => offer(0, cuboid(own.half_extents), 0.0),
        TypedShape::Capsule(own) => {
            offer(0, capsule(own.segment.a, own.segment.b, own.radius), 0.0)
        }
        TypedShape::Segment(own) => offer(0, capsule(own.a, own.b, 0.0), 0.0),
        TypedShape::Triangle(own) => offer(0, triangle(own), 0.0),
        TypedShape::Cylinder(own) => offer(0, cylinder(own), 0.0),
        TypedShape::Cone(own) => offer(0, cone(own), 0.0),
        TypedShape::ConvexPolyhedron(own) => offer(0, hull(own.points()), 0.0),
        TypedShape::RoundCuboid(own) => {
            offer(0, cuboid(own.inner_shape.half_extents), own.border_radius)
        }
        TypedShape::RoundTriangle(own) => offer(0, triangle(&own.inner_shape), own.border_radius),
        TypedShape::RoundCylinder(own) => offer(0, cylinder(&own.inner_shape), own.border_radius),
        TypedShape::RoundCone(own) => offer(0, cone(&own.inner_shape), own.border_radius),
        TypedShape::RoundConvexPolyhedron(own) => {
            offer(0, hull(own.inner_shape.points()), own.border_radius)
        }
        TypedShape::HeightField(field) => {
            field.triangles().enumerate().try_for_each(|(at, own)| offer(at, triangle(&own), 0.0))
        }
        TypedShape::Voxels(grid) => {
            let filled = grid.voxels().filter(|voxel| !voxel.state.is_empty());
            filled.enumerate().try_for_each(|(at, voxel)| {
                let made = cuboid(grid.voxel_size() / 2.0)
                    .and_then(|(convex, _)| Ok((convex, Some(Pose::at(wide(voxel.center))?))));
                offer(at, made, 0.0)
            })
        }
        _ => Err(Unsupported),
    }
}

/// A convex shape, and its pose in the frame of parry's.
type Made = Result<(Convex, Option<Pose>), Error>;

fn in_place(convex: Result<Convex, Error>) -> Made {
    Ok((convex?, None))
}

fn cuboid(half_extents: Vector) -> Made {
    in_place(Convex::cuboid(wide(half_extents)))
}

fn triangle(own: &Triangle) -> Made {
    in_place(Convex::triangle([own.a, own.b, own.c].map(wide)))
}

fn cylinder(own: &Cylinder) -> Made {
    Ok((Convex::cylinder(own.radius.into(), own.half_height.into())?, Some(Pose::Y_UP)))
}

fn capsule(start: Vector, end: Vector, radius: Real) -> Made {
    let (start, end) = (wide(start), wide(end));
    let (half, middle) = ((end - start) / 2.0, (start + end) / 2.0);
    let length = half.length();
    // The shortest turn from z to the axis. The capsule is the same either way round, so the axis can point up.
    let axis = if half.z < 0.0 { -half } else { half };
    let turn =
        if length > 0.0 { [-axis.y, axis.x, 0.0, length + axis.z] } else { [0.0, 0.0, 0.0, 1.0] };
    Ok((Convex::capsule(radius.into(), length)?, Some(Pose::from_quaternion(turn, middle)?)))
}

fn cone(own: &Cone) -> Made {
    let mut corners = [Vector::Y * own.half_height; CONE_SIDES + 1];
    for (side, corner) in corners[1..].iter_mut().enumerate() {
        let (sine, cosine) = (side as Real * std::f32::consts::TAU / CONE_SIDES as Real).sin_cos();
        *corner = Vector::new(own.radius * cosine, -own.half_height, own.radius * sine);
    }
    hull(&corners)
}

/// Quickhull costs far more than a query, and parry's casts have no workspace. So each thread keeps its hulls.
fn hull(points: &[Vector]) -> Made {
    type Key = Vec<[u32; 3]>;
    thread_local! {
        static HULLS: RefCell<(HashMap<Key, Convex>, Key)> = RefCell::default();
    }
    HULLS.with_borrow_mut(|(hulls, key)| {
        key.clear();
        key.extend(points.iter().map(|point| point.to_array().map(f32::to_bits)));
        if let Some(known) = hulls.get(key) {
            return Ok((known.clone(), None));
        }
        if hulls.len() == MOST_HULLS {
            hulls.clear();
        }
        let made = Convex::hull(&points.iter().copied().map(wide).collect::<Vec<_>>())?;
        hulls.insert(key.clone(), made.clone());
        Ok((made, None))
    })
}
