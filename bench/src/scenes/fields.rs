//! Height fields.

use super::rays::{Camera, Stage};
use crate::Failure;
use ridgecast::{Geometry, HeightField, Landscape, Recipe, Terrain};
use ridgecast_io::{ReadOptions, read_height_map};
use std::path::Path;
use testkit::ground::triangles_of;

/// 1025² samples, 1 m apart, with about 150 m between the lowest and the highest.
pub fn generated_field() -> Result<HeightField, Failure> {
    Ok(Terrain::new(field_recipe())?.bake([1025, 1025])?)
}

pub fn field_recipe() -> Recipe {
    let mut recipe = Recipe::of_landscape(Landscape::Fractal, 1);
    (recipe.cell_size, recipe.feature_size, recipe.relief, recipe.roughness) =
        (1.0, 512, 125.0, 0.55);
    recipe
}

/// Placed at zero rather than at its UTM position, which an f32 peer could not hold.
pub fn big_tujunga(data: &Path) -> Result<HeightField, Failure> {
    let map = read_height_map(data.join("dem/bigtujunga.tif"), &ReadOptions::default(), &|_| {})?;
    Ok(HeightField::new(map.heights, map.size, 30.0)?)
}

/// The generated field, and with `data` the real one.
pub fn field_stages(data: Option<&Path>) -> Result<Vec<Stage<HeightField>>, Failure> {
    let mut fields = vec![("generated", generated_field()?)];
    fields.extend(data.map(big_tujunga).transpose()?.map(|field| ("bigtujunga", field)));
    let stage = |(name, field): (_, HeightField)| {
        let camera = Camera::across(field.bounds().ok_or("the field has no heights")?);
        let lift = field.lattice().cell_size()[0] * 1e-3;
        Ok(Stage { name, soup: triangles_of(&field), geometry: field, camera, lift })
    };
    fields.into_iter().map(stage).collect()
}
