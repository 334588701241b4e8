//! A scene as glTF: a mesh for each geometry, and a node for each instance.

use super::Member;
use super::tessellation::tessellate;
use crate::atomic::FileSet;
use crate::elevation::HeightMap;
use crate::error::{Fault, FileError};
use crate::export::options::Written;
use crate::export::surface::mesh_of;
use crate::links;
use crate::mesh::MeshData;
use crate::mesh::formats::{Finish, GltfNode, write_gltf_scene};
use ridgecast::SceneGeometry;
use std::collections::HashMap;
use std::path::Path;

pub(super) fn write(
    files: &mut FileSet,
    path: &Path,
    members: &[Member<'_>],
    written: &mut Written,
) -> Result<(), FileError> {
    let (mut meshes, mut numbers, mut nodes) = (Vec::new(), HashMap::new(), Vec::new());
    for Member { name, instance, scale, geometry } in members {
        if let std::collections::hash_map::Entry::Vacant(number) = numbers.entry(instance.geometry)
        {
            let (mesh, is_smooth) =
                triangles_of(geometry).map_err(|fault| fault.within(name).in_file(path))?;
            number.insert((!mesh.triangles.is_empty()).then_some(meshes.len()));
            meshes.extend(
                (!mesh.triangles.is_empty())
                    .then_some((mesh, Finish { is_smooth, ..Finish::default() })),
            );
        }
        let node = |mesh| GltfNode { name: name.clone(), mesh, pose: instance.pose, scale: *scale };
        nodes.extend(numbers[&instance.geometry].map(node));
    }
    if nodes.is_empty() {
        return Err(Fault::new("the scene has no surface to write").in_file(path));
    } else if nodes.len() < members.len() {
        written.warnings.push(format!(
            "{} instances have no surface, and are left out",
            members.len() - nodes.len()
        ));
    }
    written.triangles = Some(nodes.iter().map(|node| meshes[node.mesh].0.triangles.len()).sum());
    files.add(path, |out| {
        write_gltf_scene(out, &meshes, &mut nodes.into_iter(), links::extension(path) == "glb")
    })
}

/// The mesh, and whether it is shaded smoothly.
pub(super) fn triangles_of(geometry: &SceneGeometry) -> Result<(MeshData, bool), Fault> {
    Ok(match geometry {
        SceneGeometry::Convex(shape) => (tessellate(shape), false),
        SceneGeometry::Mesh(mesh) => (MeshData::of_mesh(mesh), false),
        SceneGeometry::HeightField(field) => {
            (mesh_of(HeightMap::of_field(field), None, None, &|_| {})?, true)
        }
        _ => (MeshData::default(), false),
    })
}
