//! The options of reading sites.

use crate::geo::Crs;

/// How to read a table of sites or links.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SiteOptions {
    /// The map's coordinate system, to which all positions are transformed. Without one, they stay as they are.
    pub map_crs: Option<Crs>,
    /// The table's coordinate system. By default x and y are the map's, and latitude and longitude are WGS 84
    /// unless the map is in degrees itself.
    pub site_crs: Option<Crs>,
    /// The column with the heights of the sites, or of the links' first ends. A name that ends in `ft` or `feet`
    /// means feet.
    pub height_column: Option<String>,
    /// The same for the links' second ends.
    pub target_height_column: Option<String>,
    /// Leaves a bad row out with a warning, where it would otherwise be an error.
    pub skips_bad_rows: bool,
}
