//! The height maps and meshes that a recipe's steps and rules name. Each is read once, and is named again when the recipe
//! is saved.

use crate::error::Fault;
use crate::source::Files;
use crate::{ReadOptions, links};
use ridgecast::{Model, UpAxis};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Where the data came from. An entry belongs to the steps or rules that share its memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Assets {
    maps: Vec<StampFile>,
    models: Vec<(PathBuf, Option<UpAxis>, Model)>,
}

/// Where the data came from does not change a recipe.
impl PartialEq for Assets {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
pub(super) struct StampFile {
    pub path: PathBuf,
    /// The metres that one of the file's own stands for.
    pub scale: f64,
    pub heights: Arc<[f32]>,
    pub size: [usize; 2],
    pub cell_size: Option<f64>,
}

impl Assets {
    pub fn map_of(&self, heights: &Arc<[f32]>) -> Option<&StampFile> {
        self.maps.iter().find(|file| Arc::ptr_eq(&file.heights, heights))
    }

    pub fn file_of(&self, model: &Model) -> Option<(&Path, Option<UpAxis>)> {
        let is_same = |other: &Model| match (model, other) {
            (Model::Hull(own), Model::Hull(other)) => Arc::ptr_eq(own, other),
            (Model::Mesh(own, triangles), Model::Mesh(other, others)) => {
                Arc::ptr_eq(own, other) && Arc::ptr_eq(triangles, others)
            }
            _ => false,
        };
        self.models.iter().find(|(.., other)| is_same(other)).map(|(path, up, _)| (&**path, *up))
    }
}

/// Reads the files of one document.
pub(super) struct Reader<'a> {
    /// `None` for text that came from somebody else, which must not open files here.
    place: Option<(&'a Files<'a>, &'a Path)>,
    pub assets: Assets,
    known_maps: HashMap<(PathBuf, u64), usize>,
}

impl<'a> Reader<'a> {
    pub fn new(place: Option<(&'a Files<'a>, &'a Path)>) -> Self {
        Self { place, assets: Assets::default(), known_maps: HashMap::new() }
    }

    fn find(&self, name: &str) -> Result<(&'a Files<'a>, PathBuf), Fault> {
        let (files, folder) = self.place.ok_or_else(|| {
            Fault::new("a step that is sent as text cannot name a file; give its heights")
        })?;
        Ok((files, links::follow(folder, name)))
    }

    pub fn map(&mut self, name: &str, scale: f64) -> Result<&StampFile, Fault> {
        let (files, path) = self.find(name)?;
        let key = (path.clone(), scale.to_bits());
        if !scale.is_finite() {
            return Err(Fault::new(format!("the scale is {scale}; use a finite number")));
        } else if !self.known_maps.contains_key(&key) {
            let map = files
                .read_height_map(&path, &ReadOptions::default(), &|_| {})
                .map_err(|error| Fault::new(error.to_string()))?;
            let frame = map.frame();
            let map = map.into_metres(&frame);
            let heights =
                map.heights.iter().map(|&height| (f64::from(height) * scale) as f32).collect();
            let cell_size = map.place.cell_size.map(|[width, _]| width);
            self.known_maps.insert(key.clone(), self.assets.maps.len());
            self.assets.maps.push(StampFile { path, scale, heights, size: map.size, cell_size });
        }
        Ok(&self.assets.maps[self.known_maps[&key]])
    }

    pub fn model(&mut self, name: &str, up: Option<UpAxis>, is_hull: bool) -> Result<Model, Fault> {
        let ((files, path), options) =
            (self.find(name)?, ReadOptions { up, ..ReadOptions::default() });
        let data = match is_hull {
            true => files.read_vertices(&path, &options, &|_| {}),
            false => files.read_mesh(&path, &options, &|_| {}),
        };
        let data = data.map_err(|error| Fault::new(error.to_string()))?;
        let model = match is_hull {
            true => Model::Hull(data.vertices.into()),
            false => Model::Mesh(data.vertices.into(), data.triangles.into()),
        };
        self.assets.models.push((path, up, model.clone()));
        Ok(model)
    }
}
