//! From a projected system's coordinates to longitude and latitude on its own datum.

use proj4rs::Proj;
use proj4rs::adaptors::transform_xy;

pub(super) struct Projection {
    plane: Proj,
    globe: Proj,
}

impl Projection {
    /// `definition` is a PROJ string.
    pub fn new(definition: &str, [equatorial, polar]: [f64; 2]) -> Option<Self> {
        // A shift of the datum changes no distance, and some need grid files.
        const SHIFTS: [&str; 4] = ["+datum=", "+towgs84=", "+nadgrids=", "+geoidgrids="];
        let shape = format!("+a={equatorial} +b={polar}");
        let mut terms: Vec<_> = definition.split_whitespace().collect();
        terms.retain(|term| !SHIFTS.iter().any(|shift| term.starts_with(shift)));
        if !terms
            .iter()
            .any(|term| ["+a=", "+R=", "+ellps="].iter().any(|key| term.starts_with(key)))
        {
            terms.push(&shape);
        }
        Some(Self {
            plane: Proj::from_proj_string(&terms.join(" ")).ok()?,
            globe: Proj::from_proj_string(&format!("+proj=longlat {shape}")).ok()?,
        })
    }

    /// Cylindrical projections are used far from where their unit has its length.
    pub fn is_stretched(&self) -> bool {
        ["merc", "webmerc", "eqc", "mill", "cea"].contains(&self.plane.projname())
    }

    /// In radians.
    pub fn longitude_and_latitude(&self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        let angles: [f64; 2] = transform_xy(&self.plane, &self.globe, x, y).ok()?.into();
        angles.iter().all(|angle| angle.is_finite()).then_some(angles)
    }
}
