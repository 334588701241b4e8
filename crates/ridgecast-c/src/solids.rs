//! Meshes and convex shapes

use crate::geometry::RidgecastGeometry;
use crate::pointers::{Const, Mut, growable};
use crate::status::{Failure, Outcome, RidgecastStatus, guard};
use crate::values::RidgecastVec3;
use ridgecast::{Convex, Mesh, MeshOptions, Quality, SceneGeometry, Vec3};
use ridgecast_io::internals::WrongType;

/// The tree that answers soonest.
pub const RIDGECAST_QUALITY_HIGH: i32 = 0;
/// The tree that is built soonest.
pub const RIDGECAST_QUALITY_FAST: i32 = 1;

/// How a mesh's tree is built. Start from ridgecast_mesh_options_default().
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastMeshOptions {
    pub struct_size: usize,
    /// One of the RIDGECAST_QUALITY constants.
    pub quality: i32,
    /// An update builds the tree anew once refitting has made it this many times as costly.
    pub max_bloat: f64,
}
growable!(RidgecastMeshOptions, max_bloat);

fn usual_options() -> RidgecastMeshOptions {
    let MeshOptions { quality, max_bloat, .. } = MeshOptions::default();
    let quality =
        if quality == Quality::Fast { RIDGECAST_QUALITY_FAST } else { RIDGECAST_QUALITY_HIGH };
    RidgecastMeshOptions { struct_size: 0, quality, max_bloat }
}

fn mesh_of(
    vertices: &[impl Into<Vec3> + Copy],
    triangles: &[[u32; 3]],
    options: &Const<RidgecastMeshOptions>,
) -> Outcome<RidgecastGeometry> {
    let (given, mut options) =
        (options.read_optional(usual_options(), "options")?, MeshOptions::default());
    options.max_bloat = given.max_bloat;
    options.quality = match given.quality {
        RIDGECAST_QUALITY_HIGH => Quality::High,
        RIDGECAST_QUALITY_FAST => Quality::Fast,
        other => {
            let remedy = "use one of the RIDGECAST_QUALITY constants";
            return Err(Failure::invalid(format_args!("quality is {other}; {remedy}")));
        }
    };
    Ok(RidgecastGeometry::new(Mesh::with_options(vertices, triangles, options)?))
}

fn update(mut mesh: Mut<RidgecastGeometry>, vertices: &[impl Into<Vec3> + Copy]) -> Outcome {
    match mesh.get("mesh")?.single_mut()? {
        SceneGeometry::Mesh(mesh) => Ok(mesh.update(vertices).map(drop)?),
        _ => Err(WrongType("a mesh").into()),
    }
}

/// Fills in the default options.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_mesh_options_default(
    options: Mut<RidgecastMeshOptions>,
) -> RidgecastStatus {
    guard(|| options.record("options")?.put(usual_options()))
}

/// A triangle mesh, from three numbers for each vertex and three indices for each triangle. `options` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_mesh_new(
    vertices: Const<f32>,
    vertex_count: usize,
    triangles: Const<u32>,
    triangle_count: usize,
    options: Const<RidgecastMeshOptions>,
    mesh: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| {
        mesh.make("mesh", || {
            let vertices = vertices.triples(vertex_count, "vertices")?;
            mesh_of(vertices, triangles.triples(triangle_count, "triangles")?, &options)
        })
    })
}

/// The same from doubles.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_mesh_new_f64(
    vertices: Const<f64>,
    vertex_count: usize,
    triangles: Const<u32>,
    triangle_count: usize,
    options: Const<RidgecastMeshOptions>,
    mesh: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| {
        mesh.make("mesh", || {
            let vertices = vertices.triples(vertex_count, "vertices")?;
            mesh_of(vertices, triangles.triples(triangle_count, "triangles")?, &options)
        })
    })
}

/// Moves all of a mesh's vertices, and refits or rebuilds its tree.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_mesh_update(
    mesh: Mut<RidgecastGeometry>,
    vertices: Const<f32>,
    vertex_count: usize,
) -> RidgecastStatus {
    guard(|| update(mesh, vertices.triples(vertex_count, "vertices")?))
}

/// The same from doubles.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_mesh_update_f64(
    mesh: Mut<RidgecastGeometry>,
    vertices: Const<f64>,
    vertex_count: usize,
) -> RidgecastStatus {
    guard(|| update(mesh, vertices.triples(vertex_count, "vertices")?))
}

fn convex(shape: Mut<*mut RidgecastGeometry>, make: impl FnOnce() -> Outcome<Convex>) -> Outcome {
    shape.make("shape", || make().map(RidgecastGeometry::new))
}

/// A sphere around the origin.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_convex_sphere(
    radius: f64,
    shape: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| convex(shape, || Ok(Convex::sphere(radius)?)))
}

/// A box around the origin.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_convex_cuboid(
    half_extents: RidgecastVec3,
    shape: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| convex(shape, || Ok(Convex::cuboid(half_extents)?)))
}

/// A capsule along z, which stands 2 * (radius + half_height) tall.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_convex_capsule(
    radius: f64,
    half_height: f64,
    shape: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| convex(shape, || Ok(Convex::capsule(radius, half_height)?)))
}

/// A cylinder along z.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_convex_cylinder(
    radius: f64,
    half_height: f64,
    shape: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| convex(shape, || Ok(Convex::cylinder(radius, half_height)?)))
}

/// The convex hull of some points.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_convex_hull(
    points: Const<RidgecastVec3>,
    count: usize,
    shape: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| convex(shape, || Ok(Convex::hull(points.slice(count, "points")?)?)))
}
