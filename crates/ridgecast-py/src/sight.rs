//! Sight lines, viewsheds, horizons and shade.

use crate::devices::DeviceCache;
use crate::failure::{Failure, Outcome};
use crate::ground::{RegionParts, region_of};
use crate::land::{GroundSnapshot, Land};
use crate::map_files::observer_of;
use crate::maps::{Map, warn};
use crate::records::NOWHERE;
use crate::rows::Argument;
use crate::table::{Plan, Table, record, tabulate, tabulate_each};
use crate::threads::{Interrupt, run};
use pyo3::prelude::*;
use ridgecast_io::{HeightMap, Observer, parse_date, parse_time};
use ridgecast_sight::internals::visibility::{self, check_observer, flat_earth_warning};
use ridgecast_sight::{Ground, Locality, SightOptions, Sun, Viewsheds};
use std::time::SystemTime;

#[derive(FromPyObject)]
pub struct Sight {
    observer_height: f64,
    target_height: f64,
    refraction: Option<f64>,
    flat: bool,
    radius: Option<f64>,
    frequency: Option<f64>,
    sector: Option<[f64; 2]>,
    vertical_limits: Option<[f64; 2]>,
    crop: bool,
    observer_above_sea: bool,
    target_above_sea: bool,
}

impl Sight {
    /// The ground and the checked options. Warns if they make the Earth flat under a wide map.
    pub fn on<'a>(
        &self,
        py: Python<'_>,
        snapshot: &'a GroundSnapshot,
    ) -> Outcome<(Ground<'a>, SightOptions)> {
        let mut options = SightOptions::default();
        (options.observer_height, options.target_height) =
            (self.observer_height, self.target_height);
        visibility::set_refraction(&mut options, self.refraction);
        options.is_flat = self.flat;
        (options.radius, options.frequency) = (self.radius, self.frequency);
        (options.sector, options.vertical_limits, options.is_cropped) =
            (self.sector, self.vertical_limits, self.crop);
        (options.is_observer_above_sea, options.is_target_above_sea) =
            (self.observer_above_sea, self.target_above_sea);
        options.validate()?;
        let ground = run(py, |_| snapshot.ground())?;
        warn(py, flat_earth_warning(&ground, &options))?;
        Ok((ground, options))
    }
}

record!(LineRow {
    visible: bool,
    hidden: bool,
    distance: f64,
    clearance: f64,
    blocker: [f64; 3],
    fresnel: f64,
    bearing: f64
});

/// `ends` holds the observers' positions, the targets' positions, the observers' heights, the
/// targets' heights and the frequencies, which may be NaN.
#[pyfunction]
pub fn sight_lines<'py>(
    py: Python<'py>,
    land: Land<'py>,
    shape: Vec<usize>,
    ends: [Argument<'py>; 5],
    sight: Sight,
) -> Outcome<Table<'py>> {
    let snapshot = land.snapshot();
    let ((ground, options), frequencies) = (sight.on(py, &snapshot)?, ends[4].rows::<1>(&shape)?);
    let (observers, targets) = (ends[0].rows(&shape)?, ends[1].rows(&shape)?);
    let heights = [ends[2].rows::<1>(&shape)?, ends[3].rows(&shape)?];
    tabulate_each(py, &shape, Plan::of(16), |index| {
        let (from, to, mut own) = (observers.finite(index)?, targets.finite(index)?, options);
        [own.observer_height] = heights[0].get(index);
        own.validate().map_err(|error| heights[0].error_at(index, error))?;
        [own.target_height] = heights[1].get(index);
        own.validate().map_err(|error| heights[1].error_at(index, error))?;
        own.frequency = Some(frequencies.get(index)[0]).filter(|hertz| !hertz.is_nan());
        own.validate().map_err(|error| frequencies.error_at(index, error))?;
        let line = ridgecast_sight::sight_line(&ground, from, to, &own).map_err(|error| {
            let is_observer_good =
                check_observer(&ground, &Observer::new(from, None), &own).is_ok();
            if is_observer_good { &targets } else { &observers }.error_at(index, error)
        })?;
        Ok(LineRow {
            visible: line.is_visible == Some(true),
            hidden: line.is_visible == Some(false),
            distance: line.distance,
            clearance: line.clearance.unwrap_or(f64::NAN),
            blocker: line.blocker.map_or(NOWHERE, Into::into),
            fresnel: line.fresnel.unwrap_or(f64::NAN),
            bearing: line.bearing,
        })
    })
}

record!(HorizonRow { elevation: f64, distance: f64, point: [f64; 3] });

#[pyfunction]
pub fn horizon<'py>(
    py: Python<'py>,
    land: Land<'py>,
    observer: [f64; 2],
    bearings: Argument<'py>,
    sight: Sight,
) -> Outcome<Table<'py>> {
    let (snapshot, bearings) = (land.snapshot(), bearings.to_vec::<1>()?);
    let ((ground, options), bearings) = (sight.on(py, &snapshot)?, bearings.as_flattened());
    tabulate(py, &[bearings.len()], Plan::of(64), |range, (), rows| {
        let points = ridgecast_sight::horizon(&ground, observer, &bearings[range], &options)?;
        rows.extend(points.into_iter().map(|top| HorizonRow {
            elevation: top.map_or(f64::NAN, |top| top.elevation),
            distance: top.map_or(f64::NAN, |top| top.distance),
            point: top.map_or(NOWHERE, |top| top.point.into()),
        }));
        Ok(())
    })
}

record!(PathRow { distance: f64, point: [f64; 3] });

#[pyfunction]
pub fn path_profile<'py>(
    py: Python<'py>,
    land: Land<'py>,
    ends: [[f64; 2]; 2],
    sight: Sight,
) -> Outcome<Table<'py>> {
    let points = on_ground(py, &land, &sight, |ground, options, _| {
        ridgecast_sight::path_profile(ground, ends[0], ends[1], options)
    })?;
    tabulate_each(py, &[points.len()], Plan::of(4096), |at| {
        Ok(PathRow { distance: points[at].distance, point: points[at].point.into() })
    })
}

/// Runs a job without the GIL.
pub fn on_ground<T: Send>(
    py: Python<'_>,
    land: &Land<'_>,
    sight: &Sight,
    job: impl FnOnce(&Ground<'_>, &SightOptions, &Interrupt) -> Result<T, ridgecast_sight::Error> + Send,
) -> Outcome<T> {
    let snapshot = land.snapshot();
    let (ground, options) = sight.on(py, &snapshot)?;
    run(py, |interrupt| Ok(job(&ground, &options, interrupt)?))
}

#[pyfunction]
pub fn viewshed(py: Python<'_>, land: Land<'_>, observer: [f64; 2], sight: Sight) -> Outcome<Map> {
    on_ground(py, &land, &sight, |ground, options, interrupt| {
        Ok(visibility::viewshed_sheet(ground, observer, options, &interrupt.progress())?
            .to_map()?
            .into())
    })
}

#[pyfunction]
pub fn least_visible_height(
    py: Python<'_>,
    land: Land<'_>,
    observer: [f64; 2],
    sight: Sight,
) -> Outcome<Map> {
    on_ground(py, &land, &sight, |ground, options, interrupt| {
        Ok(ridgecast_sight::least_visible_height(ground, observer, options, &interrupt.progress())?
            .into())
    })
}

fn observers_of(rows: &Argument<'_>) -> Outcome<Vec<Observer>> {
    rows.convert(|rows, index| {
        let row = rows.get(index);
        // After the position and the height, NaN stands for a value that is not given.
        match row[..3].iter().all(|number| number.is_finite()) {
            true => Ok(observer_of(row)),
            false => Err(rows.error_at(index, format!("{:?} is not finite", &row[..3]))),
        }
    })
}

/// `part` chooses some of a map's samples.
#[pyfunction]
pub fn count_observers(
    py: Python<'_>,
    land: Land<'_>,
    observers: Argument<'_>,
    sight: Sight,
    part: Option<RegionParts>,
) -> Outcome<Map> {
    let (observers, part) = (observers_of(&observers)?, part.map(region_of));
    on_ground(py, &land, &sight, |ground, options, interrupt| {
        Ok(visibility::tally_sheet(ground, &observers, options, part, &interrupt.progress())?
            .to_map()?
            .into())
    })
}

#[pyfunction]
pub fn reached_regions(
    py: Python<'_>,
    land: Land<'_>,
    observers: Argument<'_>,
    sight: Sight,
) -> Outcome<Vec<RegionParts>> {
    let observers = observers_of(&observers)?;
    let regions = on_ground(py, &land, &sight, |ground, options, _| {
        visibility::reached_regions(ground, &observers, options)
    })?;
    Ok(regions.into_iter().map(|region| (region.origin(), region.size())).collect())
}

/// The counts, the areas, the best cover, and any combinations.
type Study = (Map, Vec<f64>, Vec<(usize, f64)>, Option<(Map, Vec<Vec<usize>>)>);

#[pyfunction]
pub fn viewsheds(
    py: Python<'_>,
    land: Land<'_>,
    observers: Argument<'_>,
    sight: Sight,
    best: usize,
    which: bool,
) -> Outcome<Study> {
    let observers = observers_of(&observers)?;
    on_ground(py, &land, &sight, |ground, options, interrupt| {
        let seen = Viewsheds::new(ground, &observers, options, &interrupt.progress())?;
        let combinations =
            which.then(|| seen.combinations()).transpose()?.map(|(map, lists)| (map.into(), lists));
        Ok((seen.counts()?.into(), seen.areas(), seen.best(best), combinations))
    })
}

#[pyfunction]
pub fn flooded(py: Python<'_>, map: &Map, sea_level: f64) -> Outcome<Map> {
    run(py, |_| {
        let mut map = HeightMap::clone(&map.0);
        visibility::flood(&mut map, sea_level)?;
        Ok(map.into())
    })
}

fn locality(map: Option<&Map>, location: Option<[f64; 2]>) -> Outcome<Locality> {
    visibility::locality(location, map.map(|map| &*map.0))?.ok_or_else(|| {
        Failure::value(
            "the map does not say where on the Earth it lies; pass location=(longitude, latitude)",
        )
    })
}

fn moment(name: &str, parsed: Result<SystemTime, ridgecast_io::DateError>) -> Outcome<SystemTime> {
    parsed.map_err(|error| Failure::value(format!("{name}: {error}")))
}

#[pyfunction]
pub fn sun_at(
    map: Option<Bound<'_, Map>>,
    location: Option<[f64; 2]>,
    time: &str,
) -> Outcome<(f64, f64)> {
    let sun = locality(map.as_ref().map(Bound::get), location)?
        .sun_at(moment("time", parse_time(time))?)?;
    Ok((sun.bearing, sun.elevation))
}

#[pyfunction]
pub fn sunlit(py: Python<'_>, map: &Map, sun: [f64; 2], device: &str) -> Outcome<Map> {
    let (device, sun) =
        (DeviceCache::default().device(py, device)?, Sun { bearing: sun[0], elevation: sun[1] });
    run(py, |interrupt| {
        Ok(ridgecast_sight::sunlit(&map.0, sun, &device, &interrupt.progress())?.to_map().into())
    })
}

#[pyfunction]
pub fn sun_hours(
    py: Python<'_>,
    map: &Map,
    location: Option<[f64; 2]>,
    dates: [String; 2],
    step: f64,
    device: &str,
) -> Outcome<Map> {
    let locality = locality(Some(map), location)?;
    let dates = [moment("date", parse_date(&dates[0]))?, moment("until", parse_date(&dates[1]))?];
    let device = DeviceCache::default().device(py, device)?;
    run(py, |interrupt| {
        Ok(ridgecast_sight::sun_hours_between(
            &map.0,
            &locality,
            dates,
            step,
            &device,
            &interrupt.progress(),
        )?
        .into())
    })
}

#[pyfunction]
pub fn sky_view(py: Python<'_>, map: &Map, device: &str) -> Outcome<Map> {
    let device = DeviceCache::default().device(py, device)?;
    run(py, |interrupt| {
        Ok(ridgecast_sight::sky_view(&map.0, &device, &interrupt.progress())?.into())
    })
}
