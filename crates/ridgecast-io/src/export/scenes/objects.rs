//! Scattered objects as a table, or as instances in glTF.

use crate::atomic::FileSet;
use crate::error::{Fault, FileError};
use crate::export::options::Written;
use crate::features::if_enabled;
use crate::links;
use ridgecast::internals::worlds::check_rule;
use ridgecast::{Object, ScatterRule, Vec3};
use std::io::{self, Write};
use std::path::Path;

/// Writes objects that were placed by `rules`: to a `.csv` as `kind,x,y,z,yaw,scale`, or to a `.glb` or `.gltf` with one
/// mesh for each kind and one node for each object. A node is named after its kind.
///
/// ```no_run
/// use ridgecast::{Landscape, Recipe, Terrain};
///
/// let terrain = Terrain::new(Recipe::of_landscape(Landscape::Continent, 7))?;
/// ridgecast_io::write_objects("trees.glb", &terrain.recipe().scatter, &terrain.objects([129, 129])?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the extension is unknown, an object has no valid rule, a glTF would be empty, or writing fails.
pub fn write_objects(
    path: impl AsRef<Path>,
    rules: &[ScatterRule],
    objects: &[Object],
) -> Result<Written, FileError> {
    let (path, mut files, mut written) = (path.as_ref(), FileSet::default(), Written::default());
    check_object_file(path)?;
    rules
        .iter()
        .try_for_each(check_rule)
        .map_err(|error| Fault::bad_argument(error.to_string()).in_file(path))?;
    if let Some(stray) = objects.iter().find(|object| object.id.rule() >= rules.len()) {
        let cause = format!(
            "an object has rule {}, of only {}; give the rules that placed them",
            stray.id.rule(),
            rules.len()
        );
        return Err(Fault::bad_argument(cause).in_file(path));
    }
    match links::extension(path).as_str() {
        "csv" => files.add(path, |out| write_object_table(out, rules, objects))?,
        _ => if_enabled!("meshes", instances(&mut files, path, rules, objects, &mut written))
            .unwrap_or_else(|fault| Err(fault.in_file(path)))?,
    }
    Ok(Written { files: files.commit()?, ..written })
}

/// Refuses a name that objects cannot be written to, before they are placed.
pub fn check_object_file(path: &Path) -> Result<(), FileError> {
    match links::extension(path).as_str() {
        "csv" | "glb" | "gltf" => Ok(()),
        _ => Err(Fault::bad_argument(
            "objects are written as a table or as glTF; end the name in .csv, .glb or .gltf",
        )
        .in_file(path)),
    }
}

/// The name of a valid rule needs no quotes.
pub fn write_object_table(
    out: &mut dyn Write,
    rules: &[ScatterRule],
    objects: &[Object],
) -> io::Result<()> {
    writeln!(out, "kind,x,y,z,yaw,scale")?;
    objects.iter().try_for_each(|&Object { id, position: Vec3 { x, y, z }, yaw, scale, .. }| {
        writeln!(out, "{},{x},{y},{},{yaw},{scale}", rules[id.rule()].kind, z + 0.0)
    })
}

/// Triangles, with the linear RGB of each vertex.
#[cfg(feature = "meshes")]
type PaintedMesh = (crate::MeshData, Vec<[f32; 3]>);

/// A rule's model as it is drawn, unless it has no triangles. Errors cite `path`.
#[cfg(feature = "meshes")]
pub fn model_of(path: &Path, rule: &ScatterRule) -> Result<Option<PaintedMesh>, FileError> {
    use ridgecast::internals::worlds::{Look, geometry_of, look_of};

    let Some(model) = &rule.model else { return Ok(None) };
    let triangles = || super::gltf::triangles_of(&geometry_of(model)?);
    let (look, (mesh, _)) = (look_of(rule), triangles().map_err(|fault| fault.in_file(path))?);
    let mut colours = vec![look.albedo; mesh.vertices.len()];
    for &vertex in mesh.triangles[..look.trunk_triangles].as_flattened() {
        colours[vertex as usize] = Look::BARK;
    }
    Ok((!mesh.triangles.is_empty()).then_some((mesh, colours)))
}

#[cfg(feature = "meshes")]
fn instances(
    files: &mut FileSet,
    path: &Path,
    rules: &[ScatterRule],
    objects: &[Object],
    written: &mut Written,
) -> Result<(), FileError> {
    use crate::mesh::formats::{Finish, GltfNode, write_gltf_scene};

    let (mut counts, mut models, mut numbers) = (vec![0; rules.len()], Vec::new(), Vec::new());
    objects.iter().for_each(|object| counts[object.id.rule()] += 1);
    for (rule, &count) in rules.iter().zip(&counts) {
        let model = if count > 0 { model_of(path, rule)? } else { None };
        numbers.push(model.as_ref().map(|_| models.len()));
        let Some((mesh, colours)) = model else {
            written.warnings.extend((count > 0).then(|| {
                format!("{} has no model, so its {count} objects are left out", rule.kind)
            }));
            continue;
        };
        *written.triangles.get_or_insert(0) += count * mesh.triangles.len();
        models.push((mesh, colours));
    }
    if models.is_empty() {
        return Err(Fault::new(
            "no object with a model stands in the window, and a glTF cannot be empty",
        )
        .in_file(path));
    }
    let (meshes, colours): (Vec<_>, Vec<_>) = models.into_iter().unzip();
    let finishes =
        colours.iter().map(|colours| Finish { colours: Some(colours), ..Finish::default() });
    let meshes: Vec<_> = meshes.into_iter().zip(finishes).collect();
    let mut nodes = objects.iter().filter_map(|object| {
        let (name, mesh) = (rules[object.id.rule()].kind.clone(), numbers[object.id.rule()]?);
        Some(GltfNode { name, mesh, pose: object.pose(), scale: [object.scale; 3] })
    });
    files.add(path, |out| {
        write_gltf_scene(out, &meshes, &mut nodes, links::extension(path) == "glb")
    })
}
