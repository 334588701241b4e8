//! Coordinate transformation: from one system's positions to another's, through longitude and latitude.
//!
//! Where the datums differ, each one's Helmert transformation to WGS 84 applies. There are no grids of corrections.

use super::horizontal::Horizontal;
use super::proj::Datum;
use super::wkt::{DATUM, WGS84};
use super::{Crs, catalogue};

pub(crate) struct Transform {
    systems: [Crs; 2],
    /// `None` if they are the same, or if one's shift is not known.
    datums: Option<[Datum; 2]>,
    /// How exact it is, if that is worse than two metres.
    pub warning: Option<String>,
}

impl Transform {
    /// The error says why there is none.
    pub fn new(from: &Crs, to: &Crs) -> Result<Self, String> {
        let (systems, both) = ([from.clone(), to.clone()], [from.horizontal(), to.horizontal()]);
        let is_usable = |it: &Horizontal| {
            !it.is_rotated && it.has_angles() && (6.3e6..6.45e6).contains(&it.ellipsoid[0])
        };
        if let Some(crs) = systems.iter().find(|crs| from != to && !is_usable(crs.horizontal())) {
            return Err(format!(
                "positions cannot be transformed to or from {crs}; give them in the map's own coordinates"
            ));
        }
        let [one, other] = both
            .map(|it| (it.classic.find(&DATUM).map(|datum| datum.name().to_owned()), shift_of(it)));
        if from == to || one == other {
            return Ok(Self { systems, datums: None, warning: None });
        }
        let (Some(one), Some(other)) = (&one.1, &other.1) else {
            let unknown = if one.1.is_none() { from } else { to };
            let warning = format!(
                "no shift is known from the datum of {unknown} to WGS 84, so positions may be off by 100 m or more; give them in the map's own coordinates, as ogr2ogr -t_srs makes them"
            );
            return Ok(Self { systems, datums: None, warning: Some(warning) });
        };
        let is_shifted = one.iter().chain(other).any(|&term| term != 0.0);
        let datums = Datum::new(both[0].ellipsoid, one).zip(Datum::new(both[1].ellipsoid, other));
        let warning = is_shifted.then(|| {
            format!("positions are moved from the datum of {from} to that of {to} by a Helmert transformation, which is usually good to 1 to 10 m")
        });
        Ok(Self { systems, datums: datums.filter(|_| is_shifted).map(Into::into), warning })
    }

    /// `None` where a projection is not defined.
    pub fn apply(&self, position: [f64; 2]) -> Option<[f64; 2]> {
        let [from, to] = &self.systems;
        let are_degrees = |crs: &Crs| {
            crs.turn() == Some(360.0) && crs.longitude_and_latitude([0.0; 2]) == Some([0.0; 2])
        };
        if from == to || self.datums.is_none() && are_degrees(from) && are_degrees(to) {
            return Some(position);
        }
        let angles = from.longitude_and_latitude(position)?;
        let angles =
            self.datums.as_ref().map_or(Some(angles), |[from, to]| from.shifted(to, angles))?;
        to.horizontal().position(angles)
    }
}

/// The system's own shift to WGS 84, or else the usual one for its code or for that of its geographic system.
fn shift_of(system: &Horizontal) -> Option<Vec<f64>> {
    let base = system.classic.find(&["GEOGCS"]).and_then(|base| base.epsg());
    let usual = || [system.epsg, base].into_iter().flatten().find_map(catalogue::usual_shift);
    // The datums on the ellipsoids of WGS 84 and GRS 80 that need no shift are within two metres of WGS 84.
    let is_modern = (0..2).all(|axis| (system.ellipsoid[axis] - WGS84[axis]).abs() < 0.01);
    system.classic.shift().or_else(usual).or_else(|| is_modern.then(|| vec![0.0; 7]))
}
