//! Mesh rays with obvhs and parry. `bench/src/native_peers.rs` holds the other side of each call.

use obvhs::BvhBuildParams;
use obvhs::bvh2::{Bvh2, builder::build_bvh2_from_tris};
use obvhs::cwbvh::{CwBvh, builder::build_cwbvh_from_tris};
use obvhs::ray::{Ray, RayHit};
use obvhs::rt_triangle::RtTriangle;
use obvhs::triangle::Triangle;
use parry3d::query::RayCast;
use parry3d::shape::TriMesh;
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::time::Duration;

pub enum Peer {
    Wide(CwBvh, Vec<RtTriangle>),
    Binary(Bvh2, Vec<RtTriangle>),
    Parry(TriMesh),
}

/// `kind` is 0 for obvhs's wide tree, 1 for its binary one and 2 for parry.
///
/// # Safety
/// Each pointer and count are those of one slice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mesh_build(
    kind: u32,
    vertices: *const [f32; 3],
    vertex_count: usize,
    indices: *const [u32; 3],
    triangle_count: usize,
) -> Box<Peer> {
    // SAFETY: the caller's contract.
    let (vertices, indices) = unsafe {
        (from_raw_parts(vertices, vertex_count), from_raw_parts(indices, triangle_count))
    };
    if kind == 2 {
        let mesh =
            TriMesh::new(vertices.iter().map(|&vertex| vertex.into()).collect(), indices.to_vec());
        return Box::new(Peer::Parry(mesh.expect("the mesh has triangles")));
    }
    let corners =
        indices.iter().map(|triangle| triangle.map(|index| vertices[index as usize].into()));
    let triangles: Vec<_> = corners.map(|[v0, v1, v2]| Triangle { v0, v1, v2 }).collect();
    let in_order = |order: &[u32]| {
        order
            .iter()
            .map(|&index| triangles[index as usize])
            .map(|Triangle { v0, v1, v2 }| RtTriangle::new(v0, v1, v2))
            .collect()
    };
    let (settings, spent) = (BvhBuildParams::medium_build(), &mut Duration::default());
    Box::new(if kind == 0 {
        let tree = build_cwbvh_from_tris(&triangles, settings, spent);
        let triangles = in_order(&tree.primitive_indices);
        Peer::Wide(tree, triangles)
    } else {
        let tree = build_bvh2_from_tris(&triangles, settings, spent);
        let triangles = in_order(&tree.primitive_indices);
        Peer::Binary(tree, triangles)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn mesh_drop(_peer: Box<Peer>) {}

/// Only parry refits.
///
/// # Safety
/// `vertices` points to as many as the mesh was built with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mesh_refit(peer: &mut Peer, vertices: *const [f32; 3]) {
    let Peer::Parry(mesh) = peer else { unreachable!("obvhs is not refitted") };
    mesh.update_vertices(|own| {
        // SAFETY: the caller's contract.
        let moved = unsafe { from_raw_parts(vertices, own.len()) };
        own.iter_mut().zip(moved).for_each(|(own, &moved)| *own = moved.into());
    });
}

/// Writes each ray's distance, or infinity. With `any`, it may write 0 for a hit.
///
/// # Safety
/// `rays` and `distances` point to `count` items each, and nothing else uses the latter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mesh_cast(
    peer: &Peer,
    rays: *const [[f32; 3]; 2],
    distances: *mut f32,
    count: usize,
    any: bool,
) {
    // SAFETY: the caller's contract.
    let (rays, distances) =
        unsafe { (from_raw_parts(rays, count), from_raw_parts_mut(distances, count)) };
    macro_rules! with_obvhs {
        ($tree:ident, $triangles:ident, $origin:ident, $direction:ident) => {{
            let (ray, mut hit) = (Ray::new_inf($origin.into(), $direction.into()), RayHit::none());
            let test = |ray: &Ray, index: usize| $triangles[index].intersect(ray);
            match any {
                true => (!$tree.ray_traverse_miss(ray, test)).then_some(0.0),
                false => $tree.ray_traverse(ray, &mut hit, test).then_some(hit.t),
            }
        }};
    }
    for (&[origin, direction], distance) in rays.iter().zip(distances) {
        let found = match peer {
            Peer::Wide(tree, triangles) => with_obvhs!(tree, triangles, origin, direction),
            Peer::Binary(tree, triangles) => with_obvhs!(tree, triangles, origin, direction),
            Peer::Parry(mesh) => {
                let ray = parry3d::query::Ray::new(origin.into(), direction.into());
                match any {
                    true => mesh.intersects_local_ray(&ray, f32::MAX).then_some(0.0),
                    false => mesh.cast_local_ray(&ray, f32::MAX, false),
                }
            }
        };
        *distance = found.unwrap_or(f32::INFINITY);
    }
}
