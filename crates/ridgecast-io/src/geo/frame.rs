//! Conversion between an input's own coordinates and the metres that queries work in.

use super::longitudes::Longitudes;
use ridgecast::{Error, Lattice, Ray, Vec3};

/// Scales an input's own coordinates, such as degrees or feet, to metres east, north and up.
///
/// Only positions need it: directions and distances are in metres anyway.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    scale: [f64; 3],
    /// The map's samples, in its own coordinates.
    pub(crate) samples: Lattice,
    /// The map's longitudes, if x counts those.
    pub(super) longitudes: Option<Longitudes>,
}

impl Frame {
    /// For an input that is in metres already.
    pub const METRES: Self =
        Self { scale: [1.0; 3], samples: Lattice::new([0.0; 2], [1.0; 2]), longitudes: None };

    pub(super) fn new(scale: [f64; 3], samples: Lattice, longitudes: Option<Longitudes>) -> Self {
        if scale == [1.0; 3] { Self::METRES } else { Self { scale, samples, longitudes } }
    }

    /// The metres in a unit of x, y and z.
    pub fn scale(&self) -> [f64; 3] {
        self.scale
    }

    /// Converts a position to metres. One that lies on a grid line of the map, such as its border,
    /// stays exactly on that line. A longitude wraps to the side of the antimeridian that the map is on.
    pub fn to_metres(&self, position: impl Into<Vec3>) -> Vec3 {
        let Vec3 { x, y, z } = position.into();
        // A map is placed in a scene by the translation 0, 0, which must not move it by a turn.
        let x = if x == 0.0 && y == 0.0 { x } else { self.wrapped(x) };
        Vec3::new(self.along(0, x), self.along(1, y), z * self.scale[2])
    }

    /// Adds the whole turns that bring a longitude nearest to the map. Any other x stays as it is.
    pub(crate) fn wrapped(&self, x: f64) -> f64 {
        self.longitudes.map_or(x, |longitudes| longitudes.wrapped(x))
    }

    /// The same ray, with its origin in metres.
    ///
    /// # Errors
    /// If the origin is then outside the [limits](ridgecast::limits).
    pub fn ray_to_metres(&self, ray: &Ray) -> Result<Ray, Error> {
        match *self == Self::METRES {
            true => Ok(*ray),
            false => Ray::new(self.to_metres(ray.origin()), ray.direction())?
                .with_max_distance(ray.max_distance()),
        }
    }

    /// The inverse of [`to_metres`](Self::to_metres). A coordinate of up to nine decimals comes back as it went in.
    pub fn to_own(&self, metres: impl Into<Vec3>) -> Vec3 {
        let metres = metres.into().to_array();
        Vec3::from([0, 1, 2].map(|axis| {
            let own = metres[axis] / self.scale[axis];
            let short = (own * 1e9).round() / 1e9;
            let is_same = self.scale[axis] != 1.0 && self.along(axis, short) == metres[axis];
            if is_same { short } else { own }
        }))
    }

    /// Converts to metres the lattice of any map that has this frame's coordinates.
    pub(crate) fn lattice_in_metres(&self, own: Lattice) -> Lattice {
        Lattice::new(
            [0, 1].map(|axis| self.along(axis, own.origin()[axis])),
            [0, 1].map(|axis| own.cell_size()[axis] * self.scale[axis]),
        )
    }

    /// Converts one coordinate. Within rounding of a grid line, it is computed as the field
    /// computes that line, so that the two agree to the last bit.
    fn along(&self, axis: usize, own: f64) -> f64 {
        let scale = self.scale[axis];
        if scale == 1.0 || axis == 2 {
            return own * scale;
        }
        let (origin, cell) = (self.samples.origin()[axis], self.samples.cell_size()[axis]);
        let index = ((own - origin) / cell).round();
        let rounding = 8.0 * f64::EPSILON * own.abs().max(origin.abs());
        match (origin + index * cell - own).abs() <= rounding {
            true => origin * scale + index * (cell * scale),
            false => own * scale,
        }
    }
}
