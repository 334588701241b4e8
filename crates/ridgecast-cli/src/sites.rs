//! Reads the tables of sites and links, and writes the tables of results.

use crate::console::{print, warn};
use crate::failure::Failure;
use crate::tables::read_table;
use ridgecast_io::internals::{Check, ResultTable, parse_site, read_sites_checked};
use ridgecast_io::{Crs, SiteOptions, SiteTable};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Sites")]
pub struct SiteFlags {
    /// The coordinate system of the sites [default: the map's for x and y, and WGS 84 for latitude and longitude]
    #[arg(long, value_name = "CRS")]
    site_crs: Option<Crs>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sites")]
pub struct TableFlags {
    #[command(flatten)]
    pub sites: SiteFlags,
    /// The column with the observers' heights, in metres unless its name ends in ft [default: height, or h1 for links]
    #[arg(long, value_name = "NAME")]
    pub height_column: Option<String>,
    /// Leave a bad row out with a warning, and go on
    #[arg(long)]
    pub skip_bad_rows: bool,
}

impl SiteFlags {
    fn options(&self, map_crs: Option<&Crs>) -> SiteOptions {
        let mut options = SiteOptions::default();
        (options.map_crs, options.site_crs) = (map_crs.cloned(), self.site_crs.clone());
        options
    }

    /// The value of `flag`, in the map's coordinates.
    pub fn position(
        &self,
        flag: &str,
        text: &str,
        map_crs: Option<&Crs>,
    ) -> Result<[f64; 2], Failure> {
        let parsed = parse_site(text, &self.options(map_crs));
        let (position, warnings) =
            parsed.map_err(|cause| Failure::wrong_call(format!("{flag} {text}: {cause}")))?;
        warnings.iter().for_each(warn);
        Ok(position)
    }
}

impl TableFlags {
    /// Refuses any of `outputs` that would overwrite the table.
    pub fn read<'a, const ENDS: usize>(
        &self,
        path: &Path,
        (map_crs, height_columns): (Option<&Crs>, [Option<String>; 2]),
        outputs: impl IntoIterator<Item = &'a PathBuf>,
        check: Check<'_, ENDS>,
    ) -> Result<SiteTable<ENDS>, Failure> {
        let (mut options, mut table) = (self.sites.options(map_crs), SiteTable::default());
        [options.height_column, options.target_height_column] = height_columns;
        options.skips_bad_rows = self.skip_bad_rows;
        read_table(path, outputs, |reader, name| {
            table = read_sites_checked(reader, name, &options, check)?;
            Ok(std::mem::take(&mut table.warnings))
        })?;
        Ok(table)
    }
}

/// Saves a table, or prints it if there is no path.
pub fn write_results(path: Option<&PathBuf>, table: &ResultTable<'_>) -> Result<(), Failure> {
    match path {
        Some(path) => Ok(table.save(path)?),
        None => print(|out| table.write_delimited(out, b',')).map_err(Failure::other),
    }
}
