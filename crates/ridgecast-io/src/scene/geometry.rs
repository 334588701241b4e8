//! Builds a geometry from its table in a scene file.

use super::detect::{is_scene, is_toml};
use super::document::GeometryTable;
use crate::error::{Fault, quoted};
use crate::mesh::is_mesh_file;
use crate::recipe::lists::Exactly;
use crate::recipe::rule_table::{Hull, up_axis};
use crate::source::{Files, Kind};
use crate::{Crs, FileError, Frame, HeightMap, MeshData, Progress, ReadOptions, RecipeFile};
use ridgecast::{Convex, Forest, Mesh, SceneGeometry};
use std::path::{Path, PathBuf};
use toml::Spanned;

type Cause = Box<dyn std::error::Error>;

pub(super) struct Loader<'a> {
    pub text: &'a str,
    pub files: &'a Files<'a>,
    pub folder: &'a Path,
    pub options: &'a ReadOptions,
    pub warnings: Vec<String>,
    /// The coordinate system, frame and path of the first map that has a coordinate system.
    pub coordinates: Option<(Crs, Frame, PathBuf)>,
}

impl Loader<'_> {
    pub fn load(
        &mut self,
        name: &str,
        table: &Spanned<GeometryTable>,
        progress: Progress<'_>,
    ) -> Result<SceneGeometry, Fault> {
        let GeometryTable { file, hull, .. } = table.get_ref();
        let span = file
            .as_ref()
            .map(Spanned::span)
            .or(hull.as_ref().map(Spanned::span))
            .unwrap_or(table.span());
        let loaded = self.geometry(table.get_ref(), progress);
        loaded.map_err(|cause| {
            Fault::at(self.text, span.start, format!("geometry {}: {cause}", quoted(name)))
        })
    }

    fn geometry(
        &mut self,
        table: &GeometryTable,
        progress: Progress<'_>,
    ) -> Result<SceneGeometry, Cause> {
        let shapes = [
            table.sphere.map(Convex::sphere),
            table.cuboid.map(|Exactly(half_extents)| Convex::cuboid(half_extents)),
            table.capsule.map(|Exactly([radius, half])| Convex::capsule(radius, half)),
            table.cylinder.map(|Exactly([radius, half])| Convex::cylinder(radius, half)),
            table.triangle.map(|Exactly(corners)| Convex::triangle(corners.map(|corner| corner.0))),
        ];
        let (mut shapes, options) = (shapes.into_iter().flatten(), self.options_for(table)?);
        let (file, hull) =
            (table.file.as_ref().map(Spanned::get_ref), table.hull.as_ref().map(Spanned::get_ref));
        let geometry: SceneGeometry =
            match (file, hull, shapes.next(), shapes.next()) {
                (Some(name), None, None, _) if is_mesh_file(name) => {
                    let data =
                        self.mesh(name, |files, path| files.read_mesh(path, &options, progress))?;
                    Mesh::new(&data.vertices, &data.triangles)?.into()
                }
                (Some(name), None, None, _) => self.ground(name, table, &options, progress)?,
                (None, Some(Hull::File(name)), None, _) => {
                    let data = self
                        .mesh(name, |files, path| files.read_vertices(path, &options, progress))?;
                    Convex::hull(&data.vertices)?.into()
                }
                (None, Some(Hull::Points(points)), None, _) => {
                    Convex::hull(&points.iter().map(|point| point.0).collect::<Vec<_>>())?.into()
                }
                (None, None, Some(shape), None) => shape?.into(),
                _ => return Err(
                    "give exactly one of file, sphere, box, capsule, cylinder, triangle and hull"
                        .into(),
                ),
            };
        let is_ground = matches!(
            geometry,
            SceneGeometry::HeightField(_) | SceneGeometry::Terrain(_) | SceneGeometry::Forest(_)
        );
        if !is_ground && table.thickness.or(table.cell_size).or(table.nodata).is_some() {
            return Err("thickness, cell_size and nodata belong to ground; drop them".into());
        } else if table.describes_a_map()
            && (!is_ground || file.is_some_and(|name| is_toml(Path::new(name))))
        {
            return Err("encoding, raw_size, big_endian, crs and height_unit belong to a height map; drop them".into());
        } else if table.bake && !file.is_some_and(|name| is_toml(Path::new(name))) {
            return Err("bake belongs to a recipe; drop it".into());
        } else if table.scatter && !matches!(geometry, SceneGeometry::Forest(_)) {
            return Err("scatter belongs to a recipe that is not baked; drop it".into());
        } else if table.up.is_some()
            && (is_ground || file.is_none() && !matches!(hull, Some(Hull::File(_))))
        {
            return Err(
                "up belongs to a mesh file; to turn anything else, give its instance a rotate"
                    .into(),
            );
        }
        Ok(geometry)
    }

    fn options_for(&self, table: &GeometryTable) -> Result<ReadOptions, Cause> {
        let up = table.up.as_deref().map(up_axis).transpose()?.or(self.options.up);
        let usual = self.options;
        Ok(ReadOptions {
            cell_size: table.cell_size.or(usual.cell_size),
            nodata: table.nodata.or(usual.nodata),
            encoding: table.encoding.or(usual.encoding),
            raw_size: table.raw_size.map(|Exactly(size)| size).or(usual.raw_size),
            big_endian: table.big_endian.unwrap_or(usual.big_endian),
            crs: table.crs.clone().or(usual.crs.clone()),
            height_unit: table.height_unit.or(usual.height_unit),
            up,
            window: usual.window,
        })
    }

    fn find(&self, name: &str) -> Result<PathBuf, Cause> {
        let path = crate::links::follow(self.folder, name);
        match self.files.kind(&path) {
            Ok(Kind::File | Kind::Folder) => Ok(path),
            Ok(Kind::Special) => Err(format!("{} is not a file", path.display()).into()),
            Err(error) => {
                Err(format!("{}: {error}; paths count from the scene's folder", path.display())
                    .into())
            }
        }
    }

    fn note(&mut self, path: &Path, warnings: &[String]) {
        self.warnings
            .extend(warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
    }

    fn mesh(
        &mut self,
        name: &str,
        read: impl FnOnce(&Files<'_>, &Path) -> Result<MeshData, FileError>,
    ) -> Result<MeshData, Cause> {
        let path = self.find(name)?;
        let data = read(self.files, &path)?;
        self.note(&path, &data.warnings);
        Ok(data)
    }

    fn ground(
        &mut self,
        name: &str,
        table: &GeometryTable,
        options: &ReadOptions,
        progress: Progress<'_>,
    ) -> Result<SceneGeometry, Cause> {
        let (path, thickness) = (self.find(name)?, table.thickness.unwrap_or(f64::INFINITY));
        if is_scene(self.files, &path) {
            return Err(format!("{} is a scene, and scenes do not nest", path.display()).into());
        } else if self.files.is_course(&path) {
            if table.bake || table.thickness.or(table.cell_size).or(table.nodata).is_some() {
                return Err("a course has its settings in its own file; give only file".into());
            }
            return Ok(self.files.read_course(&path)?.to_mesh()?.into());
        } else if is_toml(&path) {
            let mut file = self.files.read_recipe(&path)?;
            file.recipe.cell_size = options.cell_size.unwrap_or(file.recipe.cell_size);
            let terrain = self.files.read_terrain(&file)?.with_thickness(thickness)?;
            return Ok(match table.bake {
                true => terrain.bake(file.window.unwrap_or(RecipeFile::DEFAULT_WINDOW))?.into(),
                false if table.scatter => Forest::new(terrain)?.into(),
                false => terrain.into(),
            });
        }
        let map = self.files.read_height_map(&path, options, progress)?;
        self.note(&path, &map.warnings);
        let frame = self.frame_for(&map, &path)?;
        Ok(map.into_field_in(&frame)?.with_thickness(thickness)?.into())
    }

    /// All maps that have a coordinate system share one frame, so that neighbours meet.
    fn frame_for(&mut self, map: &HeightMap, path: &Path) -> Result<Frame, Cause> {
        let Some(own) = &map.place.crs else { return Ok(map.frame()) };
        let (crs, frame, first) = self
            .coordinates
            .get_or_insert_with(|| (own.clone(), map.frame(), path.to_owned()))
            .clone();
        if crs != *own {
            let [path, first] = [path, &first].map(Path::display);
            return Err(format!(
                "{path} is in {own}, but {first} is in {crs}; a scene has one coordinate system"
            )
            .into());
        }
        let warning = map
            .place
            .scale_warning(&frame, map.size)
            .filter(|warning| !map.warnings.contains(warning));
        self.note(path, warning.as_slice());
        Ok(frame)
    }
}
