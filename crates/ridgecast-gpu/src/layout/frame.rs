//! The centre and the unit in which the shaders see a scene, and rays brought into them.

use super::largest;
use crate::heap::Quad;
use ridgecast::{Aabb, Ray, Vec3};

/// Positions are whole multiples of the unit over this.
const FIXED_STEPS: f64 = (1u64 << 30) as f64;

/// Bounds what `f64` loses, on the CPU's path and here, as a share of the coordinates at hand.
const F64_ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The share of the unit by which a ray is started outside the geometry's box.
const CLEARANCE: f64 = 1.0 / 1024.0;

/// With a negative limit, the shader passes over it.
pub(crate) type PackedRay = [Quad; 2];

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    centre: Vec3,
    /// A power of two.
    pub unit: f64,
    /// The geometry's box with the clearance, from the centre.
    box_corners: [[f64; 3]; 2],
    magnitude: f64,
}

impl Frame {
    /// Keeps an older frame's centre and unit while they suit, since all records depend on them. `magnitude` is
    /// that of the largest coordinate in any frame.
    pub fn around(bounds: &Aabb, magnitude: f64, older: Option<&Self>) -> Self {
        let radius =
            |centre: Vec3| largest(bounds.min() - centre).max(largest(bounds.max() - centre));
        let suits =
            |older: &&Self| (older.unit / 16.0..0.98 * older.unit).contains(&radius(older.centre));
        let (centre, unit) = older.filter(suits).map_or_else(
            || (bounds.centre(), (1.5 * radius(bounds.centre())).max(1e-20).log2().ceil().exp2()),
            |older| (older.centre, older.unit),
        );
        let corner = |point: Vec3, side: f64| {
            (point - centre).to_array().map(|value| value + side * CLEARANCE * unit)
        };
        Self {
            centre,
            unit,
            box_corners: [corner(bounds.min(), -1.0), corner(bounds.max(), 1.0)],
            magnitude,
        }
    }

    pub fn in_units(&self, point: Vec3) -> Vec3 {
        (point - self.centre) / self.unit
    }

    pub fn fixed(&self, point: Vec3, last: u32) -> Quad {
        self.fixed_offset(point - self.centre, last)
    }

    #[inline]
    fn fixed_offset(&self, offset: Vec3, last: u32) -> Quad {
        let [x, y, z] = (offset * (FIXED_STEPS / self.unit))
            .to_array()
            .map(|steps| (steps as i32).cast_unsigned());
        [x, y, z, last]
    }

    /// Whether the ray starts so far away that only the CPU can say where it passes.
    #[inline]
    pub fn is_beyond(&self, ray: &Ray) -> bool {
        self.slack(ray) > CLEARANCE / 4.0
    }

    #[inline]
    fn slack(&self, ray: &Ray) -> f64 {
        4.0 / FIXED_STEPS
            + (largest(ray.origin()) + self.magnitude) * (4.0 * F64_ROUNDING / self.unit)
    }

    /// Moves the origin up to the geometry's box, where `f32` is as exact as it can be.
    #[inline]
    pub fn pack(&self, ray: &Ray) -> PackedRay {
        let (offset, direction) = (ray.origin() - self.centre, ray.direction());
        let (mut enter, mut leave) = (0.0f64, ray.max_distance());
        for (axis, (from, rate)) in
            offset.to_array().into_iter().zip(direction.to_array()).enumerate()
        {
            let inverse = 1.0 / if rate.abs() < 1e-100 { 1e-100 } else { rate };
            let [low, high] = self.box_corners.map(|corner| (corner[axis] - from) * inverse);
            let [near, far] = if low < high { [low, high] } else { [high, low] };
            (enter, leave) =
                (if near > enter { near } else { enter }, if far < leave { far } else { leave });
        }
        if enter > leave || self.is_beyond(ray) {
            return [[0, 0, 0, (-1f32).to_bits()], Quad::default()];
        }
        let limit = ((leave - enter) / self.unit) as f32;
        [
            self.fixed_offset(offset + direction * enter, limit.to_bits()),
            super::quad_of(direction, (self.slack(ray) as f32).to_bits()),
        ]
    }
}
