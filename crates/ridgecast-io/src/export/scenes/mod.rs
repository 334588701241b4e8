//! Scenes for simulators and viewers: MJCF and glTF.

#[cfg(feature = "meshes")]
mod gltf;
mod mjcf;
pub(super) mod objects;
mod tessellation;

use super::options::Written;
use crate::atomic::FileSet;
use crate::error::{Fault, FileError};
use crate::features::if_enabled;
use crate::links;
use ridgecast::{Instance, Scene, SceneGeometry};
use std::path::Path;

/// An instance that is written.
struct Member<'a> {
    /// The file's name and the instance's index, which no other file's instances have.
    name: String,
    instance: &'a Instance,
    scale: [f64; 3],
    geometry: &'a SceneGeometry,
}

/// Writes a scene's shared instances, and those of one `environment`, as MJCF (`.xml` or `.mjcf`) or as glTF
/// (`.glb` or `.gltf`). The file needs no other. Every name in it starts with the file's own, so that several can
/// be included in one model.
///
/// # Errors
/// If the extension is unknown, the scene has an endless terrain or no instance, or writing fails.
pub fn write_scene(
    path: impl AsRef<Path>,
    scene: &Scene,
    environment: Option<u32>,
) -> Result<Written, FileError> {
    let (path, mut files) = (path.as_ref(), FileSet::default());
    let in_file = |fault: Fault| fault.in_file(path);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let stem =
        stem.replace(|each: char| each.is_control() || "\u{fffe}\u{ffff}".contains(each), "_");
    let (members, mut written) =
        (members_of(scene, &stem, environment).map_err(in_file)?, Written::default());
    match links::extension(path).as_str() {
        "xml" | "mjcf" => {
            files.add(path, |out| mjcf::write(out, &stem, &members, &mut written.warnings))?
        }
        "glb" | "gltf" => {
            let outcome =
                if_enabled!("meshes", gltf::write(&mut files, path, &members, &mut written));
            outcome.unwrap_or_else(|fault| Err(in_file(fault)))?;
        }
        _ => {
            return Err(in_file(Fault::bad_argument(
                "a scene is written as MJCF or glTF; end the name in .xml, .mjcf, .glb or .gltf",
            )));
        }
    }
    Ok(Written { files: files.commit()?, ..written })
}

fn members_of<'a>(
    scene: &'a Scene,
    stem: &str,
    environment: Option<u32>,
) -> Result<Vec<Member<'a>>, Fault> {
    let mut members = Vec::new();
    let is_wanted =
        |instance: &Instance| instance.environment.is_none() || instance.environment == environment;
    for (id, instance) in scene.instances().filter(|(_, instance)| is_wanted(instance)) {
        let geometry = scene.geometry(instance.geometry)?;
        if matches!(geometry, SceneGeometry::Terrain(_) | SceneGeometry::Forest(_)) {
            return Err(Fault::new(format!(
                "instance {} is an endless terrain, which no file can hold; bake a window of it, as with bake = true in a scene file",
                id.index()
            )));
        }
        members.push(Member {
            name: format!("{stem}/{}", id.index()),
            instance,
            scale: instance.scale.into(),
            geometry,
        });
    }
    match members.is_empty() {
        true => Err(Fault::new("the scene has no shared instance to write; name an environment")),
        false => Ok(members),
    }
}
