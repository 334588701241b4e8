//! Map projections and their parameters, as WKT 1, WKT 2, GeoTIFF and the CF conventions name them.

use super::wkt::quote;
use std::fmt::Write;

pub(super) struct Method {
    /// GDAL's name in WKT 1.
    pub name: &'static str,
    /// The names in WKT 2, which are EPSG's.
    pub wkt2: &'static [&'static str],
    /// The value of GeoTIFF's `ProjMethodGeoKey`, or 0 for none.
    pub geotiff: u16,
    /// The `grid_mapping_name`, or nothing.
    pub cf: &'static str,
}

const fn method(
    name: &'static str,
    wkt2: &'static [&'static str],
    geotiff: u16,
    cf: &'static str,
) -> Method {
    Method { name, wkt2, geotiff, cf }
}

#[rustfmt::skip]
pub(super) const METHODS: [Method; 27] = [
    method("Transverse_Mercator", &["Transverse Mercator", "Transverse Mercator 3D"], 1, "transverse_mercator"),
    method("Hotine_Oblique_Mercator", &["Hotine Oblique Mercator (variant A)"], 3, ""),
    method("Hotine_Oblique_Mercator_Azimuth_Center", &["Hotine Oblique Mercator (variant B)"], 9815, ""),
    method("Laborde_Oblique_Mercator", &["Laborde Oblique Mercator"], 4, ""),
    method("Mercator_1SP", &["Mercator (variant A)", "Mercator (variant B)"], 7, "mercator"),
    method("Lambert_Conformal_Conic_2SP", &["Lambert Conic Conformal (2SP)"], 8, "lambert_conformal_conic"),
    method("Lambert_Conformal_Conic_1SP", &["Lambert Conic Conformal (1SP)"], 9, ""),
    method("Lambert_Azimuthal_Equal_Area", &["Lambert Azimuthal Equal Area"], 10, "lambert_azimuthal_equal_area"),
    method("Albers_Conic_Equal_Area", &["Albers Equal Area"], 11, "albers_conical_equal_area"),
    method("Azimuthal_Equidistant", &["Azimuthal Equidistant", "Modified Azimuthal Equidistant"], 12, "azimuthal_equidistant"),
    method("Equidistant_Conic", &["Equidistant Conic"], 13, ""),
    method("Stereographic", &["Stereographic"], 14, "stereographic"),
    method("Polar_Stereographic", &["Polar Stereographic (variant A)", "Polar Stereographic (variant B)"], 15, "polar_stereographic"),
    method("Oblique_Stereographic", &["Oblique Stereographic"], 16, ""),
    method("Equirectangular", &["Equidistant Cylindrical", "Equidistant Cylindrical (Spherical)"], 17, ""),
    method("Cassini_Soldner", &["Cassini-Soldner"], 18, ""),
    method("Gnomonic", &["Gnomonic"], 19, ""),
    method("Miller_Cylindrical", &["Miller Cylindrical"], 20, ""),
    method("Orthographic", &["Orthographic"], 21, "orthographic"),
    method("Polyconic", &["American Polyconic"], 22, ""),
    method("Robinson", &["Robinson"], 23, ""),
    method("Sinusoidal", &["Sinusoidal"], 24, "sinusoidal"),
    method("VanDerGrinten", &["Van Der Grinten"], 25, ""),
    method("New_Zealand_Map_Grid", &["New Zealand Map Grid"], 26, ""),
    method("Transverse_Mercator_South_Orientated", &["Transverse Mercator (South Orientated)"], 27, ""),
    method("Cylindrical_Equal_Area", &["Lambert Cylindrical Equal Area", "Lambert Cylindrical Equal Area (Spherical)"], 28, "lambert_cylindrical_equal_area"),
    method("Krovak", &["Krovak", "Krovak (North Orientated)"], 0, ""),
];

/// The starts of the names of the methods whose origin WKT 1 calls a centre.
const CENTRED: [&str; 10] = [
    "Albers",
    "Azimuthal",
    "Equidistant_Conic",
    "Hotine",
    "Krovak",
    "Laborde",
    "Lambert_Azimuthal",
    "Miller",
    "Robinson",
    "Sinusoidal",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quantity {
    Angle,
    Length,
    Ratio,
}

pub(super) struct Parameter {
    /// GDAL's name in WKT 1.
    pub name: &'static str,
    pub quantity: Quantity,
    pub wkt2: &'static [&'static str],
    /// The keys in which different writers store it.
    pub geotiff: &'static [u16],
    pub cf: &'static [&'static str],
}

#[rustfmt::skip]
const PARAMETERS: [Parameter; 10] = {
    use Quantity::{Angle, Length, Ratio};
    [
        Parameter {
            name: "latitude_of_origin", quantity: Angle, geotiff: &[3081, 3085, 3089],
            wkt2: &["Latitude of natural origin", "Latitude of false origin", "Latitude of projection centre", "Latitude of standard parallel"],
            cf: &["latitude_of_projection_origin"],
        },
        Parameter {
            name: "central_meridian", quantity: Angle, geotiff: &[3080, 3084, 3088, 3095],
            wkt2: &["Longitude of natural origin", "Longitude of false origin", "Longitude of projection centre", "Longitude of origin"],
            cf: &["longitude_of_central_meridian", "longitude_of_projection_origin", "straight_vertical_longitude_from_pole"],
        },
        Parameter {
            name: "standard_parallel_1", quantity: Angle, geotiff: &[3078],
            wkt2: &["Latitude of 1st standard parallel"],
            cf: &["standard_parallel"],
        },
        Parameter {
            name: "standard_parallel_2", quantity: Angle, geotiff: &[3079],
            wkt2: &["Latitude of 2nd standard parallel"],
            cf: &[],
        },
        Parameter {
            name: "azimuth", quantity: Angle, geotiff: &[3094],
            wkt2: &["Azimuth at projection centre", "Azimuth of initial line", "Co-latitude of cone axis"],
            cf: &[],
        },
        Parameter {
            name: "rectified_grid_angle", quantity: Angle, geotiff: &[3096],
            wkt2: &["Angle from Rectified to Skew Grid"],
            cf: &[],
        },
        Parameter {
            name: "pseudo_standard_parallel_1", quantity: Angle, geotiff: &[],
            wkt2: &["Latitude of pseudo standard parallel"],
            cf: &[],
        },
        Parameter {
            name: "scale_factor", quantity: Ratio, geotiff: &[3092, 3093],
            wkt2: &["Scale factor at natural origin", "Scale factor at projection centre", "Scale factor on initial line", "Scale factor on pseudo standard parallel"],
            cf: &["scale_factor_at_central_meridian", "scale_factor_at_projection_origin"],
        },
        Parameter {
            name: "false_easting", quantity: Length, geotiff: &[3082, 3086, 3090],
            wkt2: &["False easting", "Easting at false origin", "Easting at projection centre"],
            cf: &["false_easting"],
        },
        Parameter {
            name: "false_northing", quantity: Length, geotiff: &[3083, 3087, 3091],
            wkt2: &["False northing", "Northing at false origin", "Northing at projection centre"],
            cf: &["false_northing"],
        },
    ]
};

impl Method {
    /// The `PROJECTION` and `PARAMETER` clauses of WKT 1, with the parameters that have a value.
    pub fn clauses(&self, value_of: impl Fn(&Parameter) -> Option<f64>) -> String {
        let mut values: Vec<_> =
            PARAMETERS.iter().filter_map(|each| Some((each.name, value_of(each)?))).collect();
        let mut name = self.name;
        if name == "Mercator_1SP" && values.iter().any(|each| each.0 == "standard_parallel_1") {
            name = "Mercator_2SP";
            values.retain(|each| each.0 != "scale_factor");
        }
        if CENTRED.iter().any(|start| name.starts_with(start)) {
            for (parameter, _) in &mut values {
                *parameter = match *parameter {
                    "latitude_of_origin" => "latitude_of_center",
                    "central_meridian" => "longitude_of_center",
                    other => other,
                };
            }
        }
        clauses(name, values)
    }
}

/// The `PROJECTION` and `PARAMETER` clauses of WKT 1.
pub(super) fn clauses<'a>(
    method: &str,
    parameters: impl IntoIterator<Item = (&'a str, f64)>,
) -> String {
    let mut text = format!("PROJECTION[{}]", quote(method));
    for (name, value) in parameters {
        _ = write!(text, ",PARAMETER[{},{value}]", quote(name));
    }
    text
}
