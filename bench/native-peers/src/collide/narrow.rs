//! parry's queries on one shape at many poses against another.

use parry3d::math::{Pose, Rotation, Vector};
use parry3d::query::{
    self, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, ShapeCastOptions,
};
use parry3d::shape::{HeightField, SharedShape};
use parry3d::utils::Array2;
use std::slice::{from_raw_parts, from_raw_parts_mut};

#[repr(C)]
pub struct Trial {
    rotation: [f32; 4],
    translation: [f32; 3],
    motion: [f32; 3],
}

/// A shape, and the pose that takes the benchmark's world into its frame.
pub struct Shape(SharedShape, Pose);

/// With no triangles, the hull of the vertices.
///
/// # Safety
/// Each pointer and count are those of one slice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shape_of_vertices(
    vertices: *const [f32; 3],
    vertex_count: usize,
    triangles: *const [u32; 3],
    triangle_count: usize,
) -> Box<Shape> {
    // SAFETY: the caller's contract.
    let (vertices, triangles) = unsafe {
        (from_raw_parts(vertices, vertex_count), from_raw_parts(triangles, triangle_count))
    };
    let vertices: Vec<Vector> = vertices.iter().map(|&vertex| vertex.into()).collect();
    let shape = match triangles {
        [] => SharedShape::convex_hull(&vertices),
        _ => SharedShape::trimesh(vertices, triangles.to_vec()).ok(),
    };
    Box::new(Shape(shape.expect("the shape is valid"), Pose::IDENTITY))
}

#[unsafe(no_mangle)]
pub extern "C" fn shape_of_capsule(radius: f32, half_height: f32) -> Box<Shape> {
    Box::new(Shape(SharedShape::capsule_z(half_height, radius), Pose::IDENTITY))
}

/// parry's ground has y up and is centred. With its rows running south, its diagonals are ours.
///
/// # Safety
/// `heights` points to `width` × `height` samples, north row first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shape_of_field(
    heights: *const f32,
    width: usize,
    height: usize,
    cell: f32,
) -> Box<Shape> {
    // SAFETY: the caller's contract.
    let heights = unsafe { from_raw_parts(heights, width * height) };
    let by_column =
        (0..heights.len()).map(|at| heights[at % height * width + at / height]).collect();
    let size = Vector::new((width - 1) as f32 * cell, 1.0, (height - 1) as f32 * cell);
    let field = HeightField::new(Array2::new(height, width, by_column), size);
    let y_up = Rotation::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    Box::new(Shape(
        SharedShape::new(field),
        Pose::from_parts(Vector::new(-size.x / 2.0, 0.0, size.z / 2.0), y_up),
    ))
}

#[unsafe(no_mangle)]
pub extern "C" fn shape_drop(_shape: Box<Shape>) {}

/// Moves trials into the first shape's frame, so that timing does not include it.
///
/// # Safety
/// The pointer and count are those of one slice that nothing else uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shape_adopt(shape: &Shape, trials: *mut Trial, count: usize) {
    // SAFETY: the caller's contract.
    for trial in unsafe { from_raw_parts_mut(trials, count) } {
        let pose = shape.1 * trial.pose();
        let motion = (shape.1.rotation * Vector::from(trial.motion)).into();
        *trial = Trial {
            rotation: pose.rotation.to_array(),
            translation: pose.translation.into(),
            motion,
        };
    }
}

impl Trial {
    fn pose(&self) -> Pose {
        Pose::from_parts(self.translation.into(), Rotation::from_array(self.rotation))
    }
}

/// Writes a number per trial, or NaN for none. `question` counts through the distance, the depth of
/// one contact, that of the manifolds, the fraction of a sweep, and 0 for an intersection.
///
/// # Safety
/// `trials` and `answers` point to `count` items each, and nothing else uses the latter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shape_ask(
    question: u32,
    first: &Shape,
    second: &Shape,
    trials: *const Trial,
    answers: *mut f32,
    count: usize,
) {
    // SAFETY: the caller's contract.
    let (trials, answers) =
        unsafe { (from_raw_parts(trials, count), from_raw_parts_mut(answers, count)) };
    let (first, second, home) = (&*first.0, &*second.0, &Pose::IDENTITY);
    let (mut manifolds, mut workspace) = (Vec::<ContactManifold<(), ()>>::new(), None);
    let whole_motion = ShapeCastOptions::with_max_time_of_impact(1.0);
    for (trial, answer) in trials.iter().zip(answers) {
        let pose = &trial.pose();
        let found = match question {
            0 => query::distance(home, first, pose, second).map(|gap| Some(gap.distance)),
            1 => query::contact(home, first, pose, second, 0.0).map(|contact| Some(-contact?.dist)),
            2 => DefaultQueryDispatcher
                .contact_manifolds(pose, first, second, 0.0, &mut manifolds, &mut workspace)
                .map(|()| {
                    let depths = manifolds
                        .iter()
                        .flat_map(|manifold| &manifold.points)
                        .map(|point| -point.dist);
                    depths.filter(|&depth| depth >= 0.0).reduce(f32::max)
                }),
            3 => query::cast_shapes(
                home,
                Vector::ZERO,
                first,
                pose,
                trial.motion.into(),
                second,
                whole_motion,
            )
            .map(|hit| Some(hit?.time_of_impact)),
            _ => query::intersection_test(home, first, pose, second)
                .map(|test| test.intersecting.then_some(0.0)),
        };
        *answer = found.expect("parry supports the pair").unwrap_or(f32::NAN);
    }
}
