//! Sight lines, viewsheds, horizons and shade.

use crate::devices::DeviceCache;
use crate::failure::{Failure, Outcome};
use crate::handle::{Body, Handle};
use crate::maps::{Map, warn};
use crate::records::NOWHERE;
use crate::rows::Argument;
use crate::table::{Plan, Table, record, tabulate, tabulate_each};
use crate::threads::{Interrupt, run};
use pyo3::prelude::*;
use ridgecast_io::{HeightMap, Observer, parse_date, parse_time};
use ridgecast_sight::internals::visibility::{self, check_observer, flat_earth_warning};
use ridgecast_sight::{Ground, Locality, SightOptions, Sun};
use std::sync::Arc;
use std::time::SystemTime;

/// The ground that Python passes to a job of sight.
#[derive(FromPyObject)]
pub enum Land<'py> {
    Map(Bound<'py, Map>),
    Terrain(Bound<'py, Handle>),
}

/// A snapshot of that ground, which can be used without the GIL.
pub enum GroundSnapshot {
    Map(Arc<HeightMap>),
    Terrain(Arc<Body>),
}

impl Land<'_> {
    pub fn snapshot(&self) -> GroundSnapshot {
        match self {
            Self::Map(map) => GroundSnapshot::Map(map.get().0.clone()),
            Self::Terrain(handle) => {
                GroundSnapshot::Terrain(handle.get().body.snapshot(handle.py()))
            }
        }
    }
}

impl GroundSnapshot {
    pub fn ground(&self) -> Outcome<Ground<'_>> {
        match self {
            Self::Map(map) => Ok(Ground::of_map(map)?),
            Self::Terrain(body) => Ok(Ground::of_terrain(body.terrain()?)),
        }
    }
}

#[derive(FromPyObject)]
pub struct Sight {
    observer_height: f64,
    target_height: f64,
    refraction: Option<f64>,
    flat: bool,
    radius: Option<f64>,
    frequency: Option<f64>,
}

impl Sight {
    /// The checked options. Warns if they make the Earth flat under a wide map.
    pub fn options(&self, land: &Land<'_>) -> Outcome<SightOptions> {
        let mut options = SightOptions::default();
        (options.observer_height, options.target_height) =
            (self.observer_height, self.target_height);
        options.refraction = self.refraction.unwrap_or(options.refraction);
        (options.has_air, options.is_flat) = (self.refraction.is_some(), self.flat);
        (options.radius, options.frequency) = (self.radius, self.frequency);
        options.validate()?;
        if let Land::Map(map) = land {
            warn(map.py(), flat_earth_warning(&map.get().0, &options))?;
        }
        Ok(options)
    }
}

record!(LineRow {
    visible: bool,
    hidden: bool,
    distance: f64,
    clearance: f64,
    blocker: [f64; 3],
    fresnel: f64
});

/// `ends` holds the observers' positions, the targets' positions, the observers' heights and the
/// targets' heights.
#[pyfunction]
pub fn sight_lines<'py>(
    py: Python<'py>,
    land: Land<'py>,
    shape: Vec<usize>,
    ends: [Argument<'py>; 4],
    sight: Sight,
) -> Outcome<Table<'py>> {
    let (snapshot, options) = (land.snapshot(), sight.options(&land)?);
    let ground = run(py, |_| snapshot.ground())?;
    let (observers, targets) = (ends[0].rows(&shape)?, ends[1].rows(&shape)?);
    let heights = [ends[2].rows::<1>(&shape)?, ends[3].rows(&shape)?];
    tabulate_each(py, &shape, Plan::of(16), |index| {
        let (from, to, mut own) = (observers.finite(index)?, targets.finite(index)?, options);
        [own.observer_height] = heights[0].get(index);
        own.validate().map_err(|error| heights[0].error_at(index, error))?;
        [own.target_height] = heights[1].get(index);
        own.validate().map_err(|error| heights[1].error_at(index, error))?;
        let line = ridgecast_sight::sight_line(&ground, from, to, &own).map_err(|error| {
            let is_observer_good = check_observer(&ground, from, &own).is_ok();
            if is_observer_good { &targets } else { &observers }.error_at(index, error)
        })?;
        Ok(LineRow {
            visible: line.is_visible == Some(true),
            hidden: line.is_visible == Some(false),
            distance: line.distance,
            clearance: line.clearance.unwrap_or(f64::NAN),
            blocker: line.blocker.map_or(NOWHERE, Into::into),
            fresnel: line.fresnel.unwrap_or(f64::NAN),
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
    let (snapshot, options, bearings) =
        (land.snapshot(), sight.options(&land)?, bearings.to_vec::<1>()?);
    let (ground, bearings) = (run(py, |_| snapshot.ground())?, bearings.as_flattened());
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

fn map_of_ground(
    py: Python<'_>,
    land: &Land<'_>,
    sight: &Sight,
    make: impl FnOnce(
        &Ground<'_>,
        &SightOptions,
        &Interrupt,
    ) -> Result<HeightMap, ridgecast_sight::Error>
    + Send,
) -> Outcome<Map> {
    let (snapshot, options) = (land.snapshot(), sight.options(land)?);
    run(py, |interrupt| Ok(make(&snapshot.ground()?, &options, interrupt)?.into()))
}

#[pyfunction]
pub fn viewshed(py: Python<'_>, land: Land<'_>, observer: [f64; 2], sight: Sight) -> Outcome<Map> {
    map_of_ground(py, &land, &sight, |ground, options, interrupt| {
        Ok(ridgecast_sight::viewshed(ground, observer, options, &interrupt.progress())?.to_map())
    })
}

#[pyfunction]
pub fn least_visible_height(
    py: Python<'_>,
    land: Land<'_>,
    observer: [f64; 2],
    sight: Sight,
) -> Outcome<Map> {
    map_of_ground(py, &land, &sight, |ground, options, interrupt| {
        ridgecast_sight::least_visible_height(ground, observer, options, &interrupt.progress())
    })
}

/// Each row of `observers` is x, y and the height above the ground.
#[pyfunction]
pub fn count_observers(
    py: Python<'_>,
    land: Land<'_>,
    observers: Argument<'_>,
    sight: Sight,
) -> Outcome<Map> {
    let observer = |[x, y, height]: [f64; 3]| Observer::new([x, y], Some(height));
    let observers: Vec<_> = observers.to_vec()?.into_iter().map(observer).collect();
    map_of_ground(py, &land, &sight, |ground, options, interrupt| {
        ridgecast_sight::count_observers(ground, &observers, options, &interrupt.progress())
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
    date: &str,
    step: f64,
    device: &str,
) -> Outcome<Map> {
    let (locality, date) = (locality(Some(map), location)?, moment("date", parse_date(date))?);
    let device = DeviceCache::default().device(py, device)?;
    run(py, |interrupt| {
        Ok(ridgecast_sight::sun_hours(
            &map.0,
            &locality,
            date,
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
