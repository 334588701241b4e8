//! Applies the user's options to a map that was read, and looks for what its file may have got wrong.

use super::map::{HeightMap, nodata_test};
use crate::error::Fault;
use crate::read_options::ReadOptions;

/// Values that surveys use for missing data, often without saying so.
const COMMON_FILL_VALUES: [f32; 7] =
    [-9999.0, -32767.0, -32768.0, -99999.0, -999_999.0, f32::MIN, f32::MAX];

/// Applies the options that must act on each tile before tiles are joined.
pub(super) fn correct(map: &mut HeightMap, options: &ReadOptions) -> Result<(), Fault> {
    map.place.crs = options.crs.clone().or(map.place.crs.take());
    let of_crs = options.crs.as_ref().and_then(|crs| crs.height_unit());
    map.place.height_unit = options.height_unit.or(of_crs).or(map.place.height_unit);
    if options.nodata.is_some() {
        let is_hole = nodata_test(options.nodata, true);
        map.heights
            .iter_mut()
            .filter(|height| is_hole((**height).into()))
            .for_each(|height| *height = f32::NAN);
        map.nodata = map.nodata.or(options.nodata);
    }
    if options.cell_size.is_none() {
        map.place.lattice().validate()?;
    }
    Ok(())
}

/// Applies the cell size to the joined map, and warns of doubtful heights and coordinates.
pub(super) fn finish(map: &mut HeightMap, options: &ReadOptions) -> Result<(), Fault> {
    if let Some(metres) = options.cell_size {
        map.place.cell_size = Some([metres; 2]);
        if let Some(crs) = map.place.crs.take_if(|crs| !crs.is_metric()) {
            map.warnings
                .push(format!("with --cell-size, positions are metres and no longer in {crs}"));
        }
    }
    map.place.lattice().validate()?;
    check_heights(map)?;
    check_place(map);
    Ok(())
}

fn check_heights(map: &mut HeightMap) -> Result<(), Fault> {
    let Some(range) = map.summary().range else { return Ok(()) };
    if range.iter().any(|end| end.is_infinite()) {
        let index = map.heights.iter().position(|height| height.is_infinite()).unwrap_or_default();
        let (row, column, value) = (index / map.size[0], index % map.size[0], map.heights[index]);
        return Err(Fault::new(format!(
            "the height in row {row}, column {column} is {value} as a 32-bit float; if it marks a hole, pass --nodata {value}"
        )));
    }
    for (end, value) in ["lowest", "highest"].into_iter().zip(range) {
        if COMMON_FILL_VALUES.contains(&value) {
            map.warnings.push(format!("the {end} height, {value:?}, looks like a fill value; if it marks holes, pass --nodata {value:?}"));
        }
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
    let misfit = if place.cell_size.is_none() {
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
    if crs.linear_unit().is_some_and(|unit| (unit - 0.3048).abs() < 1e-4)
        && place.height_unit.is_none()
    {
        warnings.push("its positions are in feet, and its heights name no unit, so they are taken as metres; say which with --height-unit ft, us-ft or m".into());
    }
    warnings.extend(place.scale_warning(&place.frame(*size), *size));
}
