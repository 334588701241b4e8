//! Height fields.

use crate::Failure;
use ridgecast::{HeightField, Landscape, Recipe, Terrain};
use std::path::Path;
use tiff::decoder::{Decoder, DecodingResult};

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
    let path = data.join("dem/bigtujunga.tif");
    let file =
        std::fs::File::open(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    let mut decoder = Decoder::new(std::io::BufReader::new(file))?;
    let (width, height) = decoder.dimensions()?;
    let DecodingResult::I16(heights) = decoder.read_image()? else {
        return Err(format!("{} should hold 16-bit integers", path.display()).into());
    };
    Ok(HeightField::new(
        heights.into_iter().map(f32::from).collect(),
        [width as usize, height as usize],
        30.0,
    )?)
}
