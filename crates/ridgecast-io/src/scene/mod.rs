//! Scenes as TOML.

mod document;
mod geometry;

use crate::error::{Fault, FileError, quoted};
use crate::read_options::ReadOptions;
use crate::text::{decode, parse_versioned};
use crate::{Crs, Frame, Progress};
use document::{Document, Exactly, InstanceTable, VERSION};
use geometry::Loader;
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

/// Whether a file is TOML that describes a scene, and so is no recipe.
pub fn is_scene_file(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref();
    let read = || toml::from_str::<toml::Table>(&decode(std::fs::read(path).ok()?).ok()?).ok();
    let is_scene_key = |key: &String| {
        ["geometr", "instance"].iter().any(|stem| key.to_lowercase().starts_with(stem))
    };
    is_toml(path) && read().is_some_and(|table| table.keys().any(is_scene_key))
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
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
        let path = path.as_ref();
        let read = || {
            let text = decode(std::fs::read(path)?)?;
            let folder = path.parent().unwrap_or(Path::new(""));
            Self::build(
                Loader { text: &text, folder, options, warnings: Vec::new(), coordinates: None },
                progress,
            )
        };
        read().map_err(|fault| fault.in_file(path))
    }

    fn build(mut loader: Loader<'_>, progress: Progress<'_>) -> Result<Self, Fault> {
        let (text, mut scene, mut geometries) = (loader.text, Scene::new()?, BTreeMap::new());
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
            let placed = instance(table.get_ref(), geometry, &frame);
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
    (instance.is_moving, instance.group) = (table.moving, table.group);
    Ok(instance
        .on_layers(mask(&table.layers, instance.layers)?)
        .colliding_with(mask(&table.collides_with, instance.collides_with)?))
}
