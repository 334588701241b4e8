//! Brings the positions of sites to the map's coordinates.

use super::options::SiteOptions;
use crate::error::Fault;
use crate::geo::{Crs, Transform};
use crate::text::angles::parse_angle;
use crate::text::numbers::DecimalMark;

/// A position as it was written.
#[derive(Clone, Copy)]
pub(super) struct Written {
    pub position: [f64; 2],
    /// Whether it has minutes, a degree sign or a hemisphere.
    pub is_angle: bool,
}

impl Written {
    /// Parses x and y, or a longitude and a latitude. Hemispheres may put the two in either order.
    pub fn parse(cells: [&str; 2], names: [&str; 2], mark: DecimalMark) -> Result<Self, String> {
        let (mut position, mut axes, mut is_angle) = ([0.0; 2], [None; 2], false);
        for (axis, (cell, name)) in cells.into_iter().zip(names).enumerate() {
            position[axis] = match mark.parse(cell) {
                Ok(number) => number,
                Err(_) if cell.is_empty() => {
                    return Err(format!("{name} is missing; give it a number"));
                }
                Err(problem)
                    if !cell.contains(|it: char| !it.is_ascii_digit() && !".,+-".contains(it)) =>
                {
                    return Err(format!("{name} {problem}"));
                }
                Err(_) => {
                    let angle = parse_angle(cell).map_err(|problem| format!("{name} {problem}"))?;
                    (axes[axis], is_angle) = (angle.axis, true);
                    angle.degrees
                }
            };
        }
        match axes {
            [Some(one), Some(other)] if one == other => {
                return Err(format!(
                    "{} and {} are both {}",
                    names[0],
                    names[1],
                    ["east or west", "north or south"][one]
                ));
            }
            [Some(1), _] | [_, Some(0)] => position.reverse(),
            _ => {}
        }
        match is_angle && !fits_the_globe(position) {
            true => Err(format!(
                "the longitude {} and the latitude {} are not on the globe",
                position[0], position[1]
            )),
            false => Ok(Self { position, is_angle }),
        }
    }
}

fn fits_the_globe([longitude, latitude]: [f64; 2]) -> bool {
    longitude.abs() <= 360.0 && latitude.abs() <= 90.0
}

pub(super) struct Placer {
    map: Option<Crs>,
    /// For x and y, and for latitude and longitude. `None` leaves them as they are.
    from: [Option<Result<Transform, String>>; 2],
    is_used: [bool; 2],
    has_own_system: bool,
    /// The rows whose two positions differ.
    conflicts: usize,
}

impl Placer {
    /// `stated` is the system that the file names, if any.
    pub fn new(
        options: &SiteOptions,
        stated: Option<Crs>,
        is_geojson: bool,
    ) -> Result<Self, Fault> {
        let (map, own) = (options.map_crs.clone(), options.site_crs.clone().or(stated));
        if let Some(crs) = options.site_crs.as_ref().filter(|_| map.is_none()) {
            return Err(Fault::bad_argument(format!(
                "the sites are in {crs}, but the map has no coordinate system; name it with --crs"
            )));
        }
        let of_map = map.clone().filter(|crs| crs.turn() == Some(360.0) && !is_geojson);
        let angles =
            own.clone().filter(Crs::is_geographic).or(of_map).or_else(|| Crs::from_epsg(4326));
        let has_own_system = own.is_some();
        let from = [own, angles].map(|from| Some(Transform::new(&from?, map.as_ref()?)));
        Ok(Self { map, from, is_used: [false; 2], has_own_system, conflicts: 0 })
    }

    /// A feature's point.
    pub fn of_geometry(&mut self, position: [f64; 2]) -> Result<[f64; 2], String> {
        self.transformed(position, !self.has_own_system && fits_the_globe(position))
    }

    /// The position of a row that has x and y, or a longitude and a latitude, or both.
    pub fn of_cells(
        &mut self,
        plane: Option<Written>,
        angles: Option<Written>,
    ) -> Result<[f64; 2], String> {
        /// Further apart than any two datums put a place, in metres.
        const APART: f64 = 1000.0;
        let (written, are_angles) = match (plane, angles) {
            (Some(plane), Some(angles))
                if fits_the_globe(angles.position) && self.can_place_angles() =>
            {
                // Where the two agree, x and y are better, since they need no change of datum.
                let was_used = self.is_used[1];
                let (one, other) =
                    (self.of_cells(Some(plane), None), self.of_cells(None, Some(angles))?);
                let Some(one) = one.ok().filter(|&one| self.metres_between(one, other) <= APART)
                else {
                    self.conflicts += 1;
                    return Ok(other);
                };
                self.is_used[1] = was_used;
                return Ok(one);
            }
            (Some(plane), _) => (plane, plane.is_angle),
            // Those columns may also hold the map's own coordinates.
            (None, Some(angles)) => (angles, fits_the_globe(angles.position)),
            (None, None) => unreachable!("a table has the columns of a position"),
        };
        if written.is_angle && self.map.is_none() {
            return Err("this is a latitude and a longitude, but the map has no coordinate system; name it with --crs".into());
        }
        self.transformed(written.position, are_angles)
    }

    fn can_place_angles(&self) -> bool {
        matches!(self.from[1], Some(Ok(_)))
    }

    fn metres_between(&self, one: [f64; 2], other: [f64; 2]) -> f64 {
        const METRES_PER_TURN: f64 = 4e7;
        let unit = self
            .map
            .as_ref()
            .and_then(|crs| crs.linear_unit().or(crs.turn().map(|turn| METRES_PER_TURN / turn)));
        (one[0] - other[0]).hypot(one[1] - other[1]) * unit.unwrap_or(1.0)
    }

    fn transformed(
        &mut self,
        position @ [x, y]: [f64; 2],
        are_angles: bool,
    ) -> Result<[f64; 2], String> {
        let Some(transform) = &self.from[usize::from(are_angles)] else { return Ok(position) };
        self.is_used[usize::from(are_angles)] = true;
        transform.as_ref()?.apply(position).ok_or_else(|| {
            format!("the position {x},{y} has no place in the map's coordinate system; longitude comes before latitude")
        })
    }

    pub fn warnings(&self) -> Vec<String> {
        let used = self.from.iter().zip(self.is_used).filter(|(_, is_used)| *is_used);
        let mut warnings: Vec<_> =
            used.filter_map(|(from, _)| from.as_ref()?.as_ref().ok()?.warning.clone()).collect();
        warnings.dedup();
        warnings.extend((self.conflicts > 0).then(|| {
            format!("{} positions have an x and a y that are not where their latitude and longitude are, so the latter count; if x and y are in another system, name it with --site-crs", self.conflicts)
        }));
        warnings
    }
}

/// Parses one position, `X,Y`, as a table's row has it. Also returns the warnings.
///
/// # Errors
/// If it is no position, or has no place on the map.
pub fn parse_site(text: &str, options: &SiteOptions) -> Result<([f64; 2], Vec<String>), String> {
    let cells: Vec<_> = text.split(',').map(str::trim).collect();
    let cells = cells.try_into().map_err(|_| "use two numbers or angles, separated by a comma")?;
    let written = Written::parse(cells, ["x", "y"], DecimalMark::Point)?;
    if !written.position.iter().all(|at| at.is_finite()) {
        return Err("use finite numbers".into());
    }
    let mut placer = Placer::new(options, None, false).map_err(Fault::into_cause)?;
    Ok((placer.of_cells(Some(written), None)?, placer.warnings()))
}
