//! Applies the user's options to a map that was read, and looks for what its source may have got
//! wrong. Files and arrays pass through the same checks.

use super::map::{HeightMap, summary_of};
use super::nodata::{fill_value_warnings, nodata_test};
use crate::error::{Fault, quoted};
use crate::geo::{Crs, HeightUnit};
use crate::read_options::ReadOptions;

/// Checks a map that came from an array, as a reader checks one from a file. `unit` and `is_depth`
/// are what the array's own attributes say about its values.
///
/// # Errors
/// If a height is infinite, or the place is outside the limits.
pub fn check_array(
    map: &mut HeightMap,
    unit: Option<&str>,
    is_depth: bool,
    options: &ReadOptions,
) -> Result<(), String> {
    if let Some(name) = unit.filter(|_| options.height_unit.is_none()) {
        map.place.height_unit = stated_unit(name, &mut map.warnings);
    }
    cut_nodata(&mut map.heights, options);
    let mut check = || {
        correct(map, options)?;
        let is_depth = finish_header(map, is_depth, options)?;
        finish_heights(&mut map.heights, ([0, 0], map.size[0]), is_depth, &mut map.warnings)
    };
    check().map_err(Fault::into_cause)
}

/// The unit that a source names for its values. One that is not known gives a warning.
pub(super) fn stated_unit(name: &str, warnings: &mut Vec<String>) -> Option<HeightUnit> {
    let unit = name.parse().ok();
    if unit.is_none() && !name.trim().is_empty() {
        warnings.push(format!(
            "its values are in {}, which is not a known unit of height; see --height-unit",
            quoted(name)
        ));
    }
    unit
}

/// Makes holes of the heights that the user names as nodata.
pub(super) fn cut_nodata(heights: &mut [f32], options: &ReadOptions) {
    if options.nodata.is_some() {
        let is_hole = nodata_test(options.nodata, true);
        let holes = heights.iter_mut().filter(|height| is_hole((**height).into()));
        holes.for_each(|height| *height = f32::NAN);
    }
}

/// Applies the options that must act on each tile's header before tiles are joined.
pub(super) fn correct(map: &mut HeightMap, options: &ReadOptions) -> Result<(), Fault> {
    let HeightMap { place, warnings, .. } = map;
    if let Some(given) = &options.crs {
        place.crs = Some(given.or_vertical_of(place.crs.as_ref()));
    }
    let given = options.height_unit.or(options.crs.as_ref().and_then(Crs::height_unit));
    place.height_unit = given
        .or(place.height_unit)
        .or_else(|| stated_unit(&format!("{} m", place.crs.as_ref()?.vertical_unit()?), warnings));
    map.nodata = map.nodata.or(options.nodata);
    if options.cell_size.is_none() {
        map.place.lattice().validate()?;
    }
    Ok(())
}

/// Applies the cell size to the joined map, and warns of doubtful coordinates. Returns whether its
/// values are depths: they are if `is_depth` or their coordinate system says so.
pub(super) fn finish_header(
    map: &mut HeightMap,
    is_depth: bool,
    options: &ReadOptions,
) -> Result<bool, Fault> {
    let is_depth = is_depth || map.place.crs.as_ref().is_some_and(Crs::counts_depths);
    if is_depth {
        map.warnings.push("its values are depths, so they are read as negative heights".into());
    }
    map.place = map.place.with_unit(map.place.height_unit);
    if let Some(metres) = options.cell_size {
        map.place.cell_size = Some([metres; 2]);
        if let Some(crs) = map.place.crs.take_if(|crs| !crs.is_metric()) {
            map.warnings
                .push(format!("with --cell-size, positions are metres and no longer in {crs}"));
        }
    }
    map.place.lattice().validate()?;
    check_place(map);
    Ok(is_depth)
}

/// Turns depths into heights, and warns of doubtful ones. The rows are `width` long, and `start` is the
/// column and the row of the first value in its map.
pub(super) fn finish_heights(
    heights: &mut [f32],
    (start, width): ([usize; 2], usize),
    is_depth: bool,
    warnings: &mut Vec<String>,
) -> Result<(), Fault> {
    let Some(range) = summary_of(heights).range else { return Ok(()) };
    if range.iter().any(|end| end.is_infinite()) {
        let index = heights.iter().position(|height| height.is_infinite()).unwrap_or_default();
        let (row, column, value) =
            (start[1] + index / width, start[0] + index % width, heights[index]);
        return Err(Fault::new(format!(
            "the height in row {row}, column {column} is {value} as a 32-bit float; if it marks a hole, pass --nodata {value}"
        )));
    }
    warnings.extend(fill_value_warnings(range));
    if is_depth {
        // Subtracting keeps a depth of 0 from becoming −0.
        heights.iter_mut().for_each(|value| *value = 0.0 - *value);
    }
    Ok(())
}

fn check_place(HeightMap { place, size, warnings, .. }: &mut HeightMap) {
    let [south_west, centre, north_east] =
        [0.0, 0.5, 1.0].map(|share| place.at_share(*size, [share; 2]));
    let Some(crs) = &place.crs else {
        let fits_the_globe =
            [south_west, north_east].iter().all(|[x, y]| x.abs() <= 360.0 && y.abs() <= 90.0);
        if fits_the_globe
            && place.lattice().cell_size()[0] < 0.01
            && centre[1].abs().max(centre[0].abs()) > 1.0
        {
            warnings.push("it names no coordinate system, so its cells are taken as metres; they look like degrees, for which pass --crs EPSG:4326".into());
        }
        return;
    };
    let is_on_the_globe = |position| {
        crs.longitude_and_latitude(position)
            .is_some_and(|[_, latitude]| latitude.to_degrees().abs() < 90.0)
    };
    let misfit = if place.cell_size.is_none() && (place.south_west.is_none() || crs.is_geographic())
    {
        Some("it does not say where it stands".to_owned())
    } else {
        (crs.is_geographic() && !is_on_the_globe(centre))
            .then(|| format!("its middle lies at y = {}, which is no latitude", centre[1]))
    };
    if let Some(cause) = misfit {
        warnings.push(format!("{cause}, so {crs} is not used and positions are metres"));
        place.crs = None;
        return;
    }
    if crs.has_rotated_pole() {
        warnings.push("its longitudes and latitudes count from a rotated pole; distances hold, but the sun is misplaced, and a .prj or .las loses the rotation".into());
    }
    if crs.linear_unit().is_some_and(|unit| (unit - 0.3048).abs() < 1e-4)
        && place.height_unit.is_none()
    {
        warnings.push("its positions are in feet, and its heights name no unit, so they are taken as metres; say which with --height-unit ft, us-ft or m".into());
    }
    warnings.extend(place.scale_warning(&place.frame(*size), *size));
}
