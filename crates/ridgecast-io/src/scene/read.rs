//! Reads a scene file: loads its geometries, and places their instances.

use super::document::{Document, InstanceTable, Scale, VERSION};
use super::geometry::Loader;
use crate::error::{Fault, FileError, quoted};
use crate::read_options::ReadOptions;
use crate::recipe::lists::Exactly;
use crate::recipe::versioned::parse_versioned;
use crate::source::{DISK, Files};
use crate::{Crs, Frame, Progress, links};
use ridgecast::internals::support::check_instance;
use ridgecast::{GeometryId, Instance, Pose, Scene};
use std::collections::BTreeMap;
use std::path::Path;

/// A scene as its file describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneFile {
    /// The indices of its instances count them in the file's order, from 0.
    pub scene: Scene,
    /// The coordinate system of its maps, if they have one.
    pub crs: Option<Crs>,
    /// What turns positions in that system into the scene's metres.
    pub frame: Frame,
    /// The geometries by their names.
    pub geometries: BTreeMap<String, GeometryId>,
    /// What was skipped or has no effect, for the user to see.
    pub warnings: Vec<String>,
}

impl Files<'_> {
    /// As [`SceneFile::read`], from these files.
    ///
    /// # Errors
    /// As that function.
    pub fn read_scene(
        &self,
        name: impl AsRef<Path>,
        options: &ReadOptions,
        progress: Progress<'_>,
    ) -> Result<SceneFile, FileError> {
        let path = name.as_ref();
        SceneFile::build(self, path, options, progress).map_err(|fault| fault.in_file(path))
    }
}

impl SceneFile {
    /// Reads a scene and the files that it names, whose paths count from its own folder. `options`
    /// serve where the scene says nothing.
    ///
    /// # Errors
    /// If it is not TOML, is of a newer version, has an unknown key or a value out of range, or names
    /// a file that cannot be read.
    pub fn read(
        path: impl AsRef<Path>,
        options: &ReadOptions,
        progress: Progress<'_>,
    ) -> Result<Self, FileError> {
        DISK.read_scene(path, options, progress)
    }

    fn build(
        files: &Files<'_>,
        path: &Path,
        options: &ReadOptions,
        progress: Progress<'_>,
    ) -> Result<Self, Fault> {
        let (text, folder) = (&files.read_text(path)?, links::folder_of(path));
        let mut loader =
            Loader { text, files, folder, options, warnings: Vec::new(), coordinates: None };
        let (mut scene, mut geometries) = (Scene::new()?, BTreeMap::new());
        let document: Document = parse_versioned(text, "scene", VERSION)?;
        for (done, (name, table)) in document.geometry.iter().enumerate() {
            let geometry = loader.load(name, table, &|share| {
                progress((done as f64 + share) / document.geometry.len() as f64)
            })?;
            geometries.insert(name.clone(), scene.update(|scene| scene.add_geometry(geometry))?);
        }
        let (crs, frame) = loader
            .coordinates
            .take()
            .map_or((None, Frame::METRES), |(crs, frame, _)| (Some(crs), frame));
        let (mut unused, mut instances) = (geometries.clone(), Vec::new());
        for (number, table) in document.instance.iter().enumerate() {
            let name = &table.get_ref().geometry;
            let Some(&geometry) = geometries.get(name.get_ref()) else {
                let cause = format!(
                    "there is no geometry named {}; describe it in a [geometry.NAME] table",
                    quoted(name.get_ref())
                );
                return Err(Fault::at(text, name.span().start, cause));
            };
            unused.remove(name.get_ref());
            let placed = instance(table.get_ref(), &scene, geometry, &frame);
            instances.push(placed.map_err(|cause| {
                Fault::at(text, table.span().start, format!("instance {number}: {cause}"))
            })?);
        }
        scene.update(|scene| {
            instances.into_iter().try_for_each(|instance| scene.insert(instance).map(drop))
        })?;
        let idle = unused
            .keys()
            .map(|name| format!("no [[instance]] places the geometry {}", quoted(name)));
        loader.warnings.extend(idle);
        Ok(Self { scene, crs, frame, geometries, warnings: loader.warnings })
    }
}

fn instance(
    table: &InstanceTable,
    scene: &Scene,
    geometry: GeometryId,
    frame: &Frame,
) -> Result<Instance, Box<dyn std::error::Error>> {
    let mask = |layers: &Option<Vec<u32>>, default: u64| {
        let bit = |layer: u32| {
            1u64.checked_shl(layer).ok_or_else(|| format!("there is no layer {layer}; use 0 to 63"))
        };
        layers.as_ref().map_or(Ok(default), |layers| {
            layers.iter().try_fold(0, |mask, &layer| bit(layer).map(|bit| mask | bit))
        })
    };
    let [degrees, translation] =
        [table.rotate, table.translation].map(|list| list.map_or([0.0; 3], |Exactly(list)| list));
    let mut instance =
        Instance::fixed(geometry, Pose::from_degrees(degrees, frame.to_metres(translation))?);
    (instance.is_moving, instance.group, instance.environment) =
        (table.moving, table.group, table.environment);
    instance = match table.scale {
        None => instance,
        Some(Scale::Uniform(factor)) => instance.scaled(factor),
        Some(Scale::ByAxis(Exactly(factors))) => instance.scaled_by_axis(factors),
    };
    check_instance(&instance, scene.geometry(geometry)?)?;
    Ok(instance
        .on_layers(mask(&table.layers, instance.layers)?)
        .colliding_with(mask(&table.collides_with, instance.collides_with)?))
}
