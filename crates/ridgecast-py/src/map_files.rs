//! Maps that are opened rather than read, and tables of sites.

use crate::failure::{Failure, Outcome};
use crate::files::Reading;
use crate::ground::{RegionParts, region_of};
use crate::maps::{Map, PlaceParts, parsed, parts_of};
use crate::threads::run;
use pyo3::prelude::*;
use ridgecast_io::{MapFile, Observer, SiteOptions, SiteTable, open_height_map};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[pyclass(frozen, module = "ridgecast._native")]
pub struct OpenMap {
    pub file: Arc<MapFile<'static>>,
    reported: AtomicUsize,
}

#[pymethods]
impl OpenMap {
    #[new]
    fn new(py: Python<'_>, paths: Vec<PathBuf>, reading: Reading) -> Outcome<Self> {
        let options = reading.options()?;
        let file =
            run(py, |interrupt| Ok(open_height_map(&paths, &options, &interrupt.progress())?))?;
        Ok(Self { file: file.into(), reported: 0.into() })
    }

    fn size(&self) -> [usize; 2] {
        self.file.size()
    }

    fn place(&self) -> PlaceParts {
        parts_of(self.file.place())
    }

    /// The warnings that no earlier call has returned.
    fn new_warnings(&self) -> Vec<String> {
        let all = self.file.warnings();
        let known = self.reported.fetch_max(all.len(), Relaxed);
        all.into_iter().skip(known).collect()
    }

    fn region_within(&self, bounds: [f64; 4]) -> Option<RegionParts> {
        self.file.region_within(bounds).map(|region| (region.origin(), region.size()))
    }

    fn read(&self, py: Python<'_>, region: RegionParts) -> Outcome<Map> {
        run(py, |interrupt| Ok(self.file.read(region_of(region), &interrupt.progress())?.into()))
    }
}

/// An observer as x, y, height, radius, sector, vertical limits and frequency. NaN stands for what it has not.
pub type ObserverRow = [f64; 9];

fn row_of(site: &Observer) -> ObserverRow {
    let ([x, y], [[start, end], [lower, upper]]) =
        (site.position, [site.sector, site.vertical_limits].map(|it| it.unwrap_or([f64::NAN; 2])));
    let [height, radius, frequency] =
        [site.height, site.radius, site.frequency].map(|it| it.unwrap_or(f64::NAN));
    [x, y, height, radius, start, end, lower, upper, frequency]
}

pub fn observer_of(
    [x, y, height, radius, start, end, lower, upper, frequency]: ObserverRow,
) -> Observer {
    let given = |value: f64| Some(value).filter(|value| !value.is_nan());
    let pair = |both: [f64; 2]| both.iter().any(|value| !value.is_nan()).then_some(both);
    let mut observer = Observer::new([x, y], Some(height));
    (observer.radius, observer.frequency) = (given(radius), given(frequency));
    (observer.sector, observer.vertical_limits) = (pair([start, end]), pair([lower, upper]));
    observer
}

/// The rows of all ends, the rows' numbers, the other columns' names and cells, and the warnings.
type SiteParts = (Vec<ObserverRow>, Vec<usize>, Vec<String>, Vec<Vec<String>>, Vec<String>);

/// `systems` are those of the map and of the sites.
#[pyfunction]
pub fn read_sites(
    py: Python<'_>,
    path: PathBuf,
    are_links: bool,
    systems: [Option<String>; 2],
    height_columns: [Option<String>; 2],
    skips_bad_rows: bool,
) -> Outcome<SiteParts> {
    fn parts<const ENDS: usize>(table: SiteTable<ENDS>) -> SiteParts {
        (
            table.sites.as_flattened().iter().map(row_of).collect(),
            table.rows,
            table.columns,
            table.cells,
            table.warnings,
        )
    }
    let mut options = SiteOptions::default();
    (options.map_crs, options.site_crs) =
        (parsed("crs", systems[0].as_deref())?, parsed("site_crs", systems[1].as_deref())?);
    [options.height_column, options.target_height_column] = height_columns;
    options.skips_bad_rows = skips_bad_rows;
    run(py, |_| {
        let read = if are_links {
            SiteTable::<2>::read(path, &options).map(parts)
        } else {
            SiteTable::<1>::read(path, &options).map(parts)
        };
        read.map_err(Failure::from)
    })
}
