//! Height maps with their places.

use crate::array_view::ArrayView;
use crate::failure::{Failure, Outcome};
use crate::handle::Handle;
use crate::threads::run;
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use ridgecast::internals::support::copy_of_heights;
use ridgecast_io::{Crs, HeightMap, HeightUnit, Heights, Place, ReadOptions, internals};
use std::collections::BTreeMap;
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

fn place_of((cell_size, south_west, crs, unit): PlaceParts) -> Outcome<Place> {
    let mut place = Place::default();
    (place.cell_size, place.south_west) = (cell_size, south_west);
    place.crs = parsed("crs", crs.as_deref())?;
    place.height_unit = parsed("height_unit", unit.as_deref())?;
    place.lattice().validate()?;
    Ok(place)
}

/// Gives each note to the user as a Python warning.
pub fn warn(py: Python<'_>, notes: impl IntoIterator<Item = String>) -> Outcome<()> {
    for note in notes {
        py.import("ridgecast._warnings")?.call_method1("warn", (note,))?;
    }
    Ok(())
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
        let (heights, size) = grid_of(&heights)?;
        let mut map = HeightMap::new(heights, size);
        (map.place, map.nodata) = (place_of(place)?, nodata);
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

/// The map of a user's array, after the checks that a file gets. `place`, whose unit may be any
/// text, and `is_depth` are the array's own, and `crs` and `height_unit` override them.
#[pyfunction]
pub fn checked_map(
    py: Python<'_>,
    heights: PyReadonlyArray2<'_, f32>,
    mut place: PlaceParts,
    is_depth: bool,
    crs: Option<&str>,
    height_unit: Option<&str>,
) -> Outcome<Map> {
    let ((heights, size), unit) = (grid_of(&heights)?, place.3.take());
    let (mut map, mut options) = (HeightMap::new(heights, size), ReadOptions::default());
    map.place = place_of(place)?;
    (options.crs, options.height_unit) = (parsed("crs", crs)?, parsed("height_unit", height_unit)?);
    run(py, |_| {
        Heights::of_map(&map)?;
        internals::check_array(&mut map, unit.as_deref(), is_depth, &options)
            .map_err(Failure::value)
    })?;
    warn(py, std::mem::take(&mut map.warnings))?;
    Ok(map.into())
}

/// Warns if a field that was made from a bare array seems to have fill values for heights.
#[pyfunction]
pub fn check_field(py: Python<'_>, handle: &Handle) -> Outcome<()> {
    let body = handle.body.snapshot(py);
    let range = internals::summary_of(body.field()?.heights()).range;
    warn(py, range.into_iter().flat_map(internals::fill_value_warnings))
}

/// The place of a map once its heights are in metres.
#[pyfunction]
pub fn place_in_metres(map: &Map) -> PlaceParts {
    let place = &map.0.place;
    parts_of(&internals::with_unit(place, place.height_unit.map(|_| HeightUnit::Metre)))
}

#[pyfunction]
pub fn wkt(crs: &str) -> Outcome<Option<String>> {
    Ok(parsed::<Crs>("crs", Some(crs))?.map(|crs| crs.wkt().to_owned()))
}

/// The factor from coordinates in `unit` to those of `crs`, or to metres without one. `None` if
/// `unit` is not a length.
#[pyfunction]
pub fn coordinate_scale(unit: &str, crs: Option<&str>) -> Outcome<Option<f64>> {
    let own = parsed("crs", crs)?.map_or(Some(1.0), |crs| internals::linear_unit(&crs));
    Ok(internals::length_of(unit).map(|metres| {
        // People write "feet" for any of the feet, which differ by a few parts in a million.
        own.map(|own| metres / own).filter(|scale| (scale - 1.0).abs() > 2e-5).unwrap_or(1.0)
    }))
}

/// The coordinate system of a CF grid mapping, for coordinates in units of so many metres.
#[pyfunction]
pub fn crs_of_grid_mapping(
    py: Python<'_>,
    name: &str,
    numbers: BTreeMap<String, Vec<f64>>,
    unit: f64,
) -> Outcome<String> {
    let found = internals::crs_of_grid_mapping(name, &numbers, unit);
    let (crs, warning) =
        found.map_err(|cause| Failure::value(format!("the DataArray: {cause}")))?;
    warn(py, warning)?;
    Ok(crs.into())
}

#[pyfunction]
pub fn nodata_range(nodata: f64, is_float: bool) -> [f64; 2] {
    internals::nodata_range(nodata, is_float)
}
