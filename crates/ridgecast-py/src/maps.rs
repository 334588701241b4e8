//! Height maps with their places.

use crate::array_view::ArrayView;
use crate::failure::{Failure, Outcome};
use crate::threads::run;
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use ridgecast::internals::support::copy_of_heights;
use ridgecast_io::{Crs, HeightMap, Heights, Place};
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

#[pyclass(frozen, module = "ridgecast._native")]
pub struct Map(pub Arc<HeightMap>);

/// The cell size, the south-west sample, the coordinate system and the unit of height.
pub type PlaceParts = (Option<[f64; 2]>, Option<[f64; 2]>, Option<String>, Option<String>);

/// Parses the argument `name`.
pub fn parsed<T: FromStr<Err: Display>>(name: &str, text: Option<&str>) -> Outcome<Option<T>> {
    text.map(|text| text.parse().map_err(|error| Failure::value(format!("{name}: {error}"))))
        .transpose()
}

/// Copies an array of heights, and returns its width and height too.
pub fn grid_of(heights: &PyReadonlyArray2<'_, f32>) -> Outcome<(Vec<f32>, [usize; 2])> {
    let samples = heights.as_slice().map_err(Failure::value)?;
    let copy = heights.py().detach(|| copy_of_heights(samples))?;
    Ok((copy, [heights.shape()[1], heights.shape()[0]]))
}

impl From<HeightMap> for Map {
    fn from(map: HeightMap) -> Self {
        Self(Arc::new(map))
    }
}

pub fn parts_of(place: &Place) -> PlaceParts {
    let unit = place.height_unit.map(|unit| unit.name().to_owned());
    (place.cell_size, place.south_west, place.crs.clone().map(String::from), unit)
}

#[pymethods]
impl Map {
    #[new]
    fn new(
        py: Python<'_>,
        heights: PyReadonlyArray2<'_, f32>,
        place: PlaceParts,
        nodata: Option<f64>,
    ) -> Outcome<Self> {
        let ((heights, size), (cell_size, south_west, crs, unit)) = (grid_of(&heights)?, place);
        let mut map = HeightMap::new(heights, size);
        (map.place.cell_size, map.place.south_west, map.nodata) = (cell_size, south_west, nodata);
        map.place.crs = parsed("crs", crs.as_deref())?;
        map.place.height_unit = parsed("height_unit", unit.as_deref())?;
        map.place.lattice().validate()?;
        run(py, |_| Ok(Heights::of_map(&map).map(drop)?))?;
        Ok(map.into())
    }

    fn heights(&self) -> ArrayView {
        ArrayView::new(self.0.clone(), &self.0.heights, self.0.size)
    }

    fn place(&self) -> PlaceParts {
        parts_of(&self.0.place)
    }

    fn nodata(&self) -> Option<f64> {
        self.0.nodata
    }
}

#[pyfunction]
pub fn wkt(crs: &str) -> Outcome<Option<String>> {
    Ok(parsed::<Crs>("crs", Some(crs))?.map(|crs| crs.wkt().to_owned()))
}
