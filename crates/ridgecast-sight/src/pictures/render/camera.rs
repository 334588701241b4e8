//! Pinhole and orthographic cameras: from pixels to rays.

use crate::error::Error;
use ridgecast::{Ray, Vec3};

#[derive(Clone, Copy, Debug)]
pub(super) struct Camera {
    pub size: [usize; 2],
    pub position: Vec3,
    pub forward: Vec3,
    /// The vectors from the picture's middle to its right edge and to its top edge. With
    /// perspective they lie on the image plane at a distance of 1, and without it they are in
    /// metres.
    pub right: Vec3,
    pub up: Vec3,
    pub has_perspective: bool,
    /// How far its rays go.
    pub reach: f64,
}

impl Camera {
    pub fn looking(
        position: Vec3,
        direction: Vec3,
        fov: f64,
        size: [usize; 2],
    ) -> Result<Self, Error> {
        if direction == Vec3::ZERO {
            return Err(Error::InvalidOption(format!(
                "the camera and its target are both at {:?}; move one",
                position.to_array()
            )));
        }
        let forward = Ray::new(position, direction)?.direction();
        let level_right = forward.cross(Vec3::Z);
        let right = if level_right.length() > 1e-9 { level_right.normalize() } else { Vec3::X };
        let half_width = (fov.to_radians() / 2.0).tan();
        let up = right.cross(forward) * (half_width * size[1] as f64 / size[0] as f64);
        Ok(Self {
            size,
            position,
            forward,
            right: right * half_width,
            up,
            has_perspective: true,
            reach: f64::INFINITY,
        })
    }

    /// The ray through a point of the picture, in pixels from its top left corner.
    #[inline]
    pub fn ray(&self, [x, y]: [f64; 2]) -> Result<Ray, ridgecast::Error> {
        let aside = self.right * (x * (2.0 / self.size[0] as f64) - 1.0)
            + self.up * (1.0 - y * (2.0 / self.size[1] as f64));
        match self.has_perspective {
            true => Ray::new(self.position, self.forward + aside)?.with_max_distance(self.reach),
            false => Ray::new(self.position + aside, self.forward),
        }
    }

    /// The direction in which the camera sees a point, not normalised.
    pub fn towards(&self, point: Vec3) -> Vec3 {
        if self.has_perspective { point - self.position } else { self.forward }
    }

    /// The metres that one pixel spans at a point.
    #[inline]
    pub fn footprint(&self, point: Vec3) -> f64 {
        let depth = if self.has_perspective { (point - self.position).length() } else { 1.0 };
        depth * self.right.length() * 2.0 / self.size[0] as f64
    }

    /// The direction of view in degrees, clockwise from north.
    pub fn bearing(&self) -> f64 {
        (-self.right.y).atan2(self.right.x).to_degrees()
    }
}
