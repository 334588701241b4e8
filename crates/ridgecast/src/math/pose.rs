//! A rigid placement.

use super::{Quaternion, Ray, Vec3};
use crate::error::Error;
use std::ops::Mul;

/// A rotation about the origin, followed by a translation.
///
/// It stores a matrix, so quarter turns are exact. `a * b` applies `b` first.
///
/// ```
/// use ridgecast::{Pose, Vec3};
///
/// let pose = Pose::from_degrees([0.0, 0.0, 90.0], [10.0, 0.0, 0.0])?;
/// assert_eq!(pose.transform_point([1.0, 0.0, 0.0]), Vec3::new(10.0, 1.0, 0.0));
/// assert_eq!(Pose::Y_UP.transform_vector(Vec3::Z), Vec3::Y);
/// assert!(Pose::at([f64::NAN, 0.0, 0.0]).is_err());
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Where x, y and z point. Orthonormal to a few ulps.
    pub(crate) axes: [Vec3; 3],
    pub(crate) translation: Vec3,
}

impl Pose {
    /// Leaves everything where it is.
    pub const IDENTITY: Self = Self { axes: [Vec3::X, Vec3::Y, Vec3::Z], translation: Vec3::ZERO };

    /// Places ground, a capsule or anything else that has z up in a right-handed world that has
    /// y up. North becomes −z.
    pub const Y_UP: Self =
        Self { axes: [Vec3::X, Vec3::new(0.0, 0.0, -1.0), Vec3::Y], translation: Vec3::ZERO };

    /// A translation alone.
    ///
    /// # Errors
    /// If it is not finite, or is past [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE).
    #[inline]
    pub fn at(translation: impl Into<Vec3>) -> Result<Self, Error> {
        Self::IDENTITY.with_translation(translation)
    }

    /// Turns by a quaternion of any length but zero.
    ///
    /// # Errors
    /// If the quaternion is zero or not finite, or as [`at`](Self::at).
    #[inline]
    pub fn from_quaternion(
        rotation: impl Into<Quaternion>,
        translation: impl Into<Vec3>,
    ) -> Result<Self, Error> {
        let Quaternion(components @ [x, y, z, w]) = rotation.into();
        let [xx, yy, zz, ww] = components.map(|component| component * component);
        let whole = (xx + yy) + (zz + ww);
        if !(1e-200..1e200).contains(&whole) {
            let remedy = "use a finite quaternion of about length 1";
            return Err(Error::invalid("the pose's rotation", components, remedy));
        }
        let axes = [
            Vec3::new((ww + xx) - (yy + zz), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)) / whole,
            Vec3::new(2.0 * (x * y - w * z), (ww + yy) - (xx + zz), 2.0 * (y * z + w * x)) / whole,
            Vec3::new(2.0 * (x * z + w * y), 2.0 * (y * z - w * x), (ww + zz) - (xx + yy)) / whole,
        ];
        Self { axes, translation: Vec3::ZERO }.with_translation(translation)
    }

    /// Turns about the fixed x, y and z axes, in that order, counter-clockwise as seen from their
    /// tips.
    ///
    /// # Errors
    /// If an angle is not finite, or as [`at`](Self::at).
    pub fn from_degrees(degrees: [f64; 3], translation: impl Into<Vec3>) -> Result<Self, Error> {
        if !degrees.iter().all(|angle| angle.is_finite()) {
            return Err(Error::invalid("the pose's rotation", degrees, "use finite angles"));
        }
        let turn = |mut vector: [f64; 3]| {
            for (axis, angle) in degrees.into_iter().enumerate() {
                let ([sine, cosine], from, to) = (sine_and_cosine(angle), axis + 1, axis + 2);
                let (along, across) = (vector[from % 3], vector[to % 3]);
                vector[from % 3] = along * cosine - across * sine;
                vector[to % 3] = along * sine + across * cosine;
            }
            Vec3::from(vector)
        };
        let axes = Self::IDENTITY.axes.map(|axis| turn(axis.to_array()));
        Self { axes, translation: Vec3::ZERO }.with_translation(translation)
    }

    /// Turns x, y and z onto `axes`, which are a rotation matrix's columns. Rounding, such as that
    /// of `f32`, is repaired.
    ///
    /// # Errors
    /// If the matrix scales, shears or mirrors, or as [`at`](Self::at).
    pub fn from_axes(
        axes: [impl Into<Vec3>; 3],
        translation: impl Into<Vec3>,
    ) -> Result<Self, Error> {
        let axes @ [x, y, z] = axes.map(Into::into);
        let faults = [x.dot(x) - 1.0, y.dot(y) - 1.0, x.dot(y), (x.cross(y) - z).length()];
        if !faults.iter().all(|fault| fault.abs() < 1e-4) {
            let remedy = "use three right-handed unit vectors at right angles";
            return Err(Error::invalid("the pose's rotation", axes.map(Vec3::to_array), remedy));
        }
        Self { axes, translation: Vec3::ZERO }
            .squared_up()
            .squared_up()
            .with_translation(translation)
    }

    /// The same rotation with another translation.
    ///
    /// # Errors
    /// As [`at`](Self::at).
    #[inline]
    pub fn with_translation(self, translation: impl Into<Vec3>) -> Result<Self, Error> {
        let translation = translation.into();
        translation.check(|| "the pose's translation".to_owned())?;
        Ok(Self { translation, ..self })
    }

    /// Where the origin goes.
    #[inline]
    pub fn translation(&self) -> Vec3 {
        self.translation
    }

    /// Where x, y and z point: the rotation matrix's columns.
    #[inline]
    pub fn axes(&self) -> [Vec3; 3] {
        self.axes
    }

    /// The pose that undoes this one.
    #[inline]
    pub fn inverse(&self) -> Self {
        Self::IDENTITY.seen_from(self)
    }

    /// Turns and moves a point.
    #[inline(always)]
    pub fn transform_point(&self, point: impl Into<Vec3>) -> Vec3 {
        self.transform_vector(point) + self.translation
    }

    /// Turns a direction.
    #[inline(always)]
    pub fn transform_vector(&self, vector: impl Into<Vec3>) -> Vec3 {
        let (vector, [x, y, z]) = (vector.into(), self.axes);
        x * vector.x + y * vector.y + z * vector.z
    }

    #[inline(always)]
    pub(crate) fn local_vector(&self, vector: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        Vec3::new(x.dot(vector), y.dot(vector), z.dot(vector))
    }

    #[inline(always)]
    pub(crate) fn local_point(&self, point: Vec3) -> Vec3 {
        self.local_vector(point - self.translation)
    }

    #[inline(always)]
    pub(crate) fn local_ray(&self, ray: &Ray) -> Ray {
        Ray { origin: self.local_point(ray.origin), step: self.local_vector(ray.step), ..*ray }
    }

    /// This pose in the frame that `frame` places. Subtracting the translations first keeps two
    /// neighbours exact far from the origin.
    #[inline]
    pub(crate) fn seen_from(&self, frame: &Self) -> Self {
        let [x, y, z] = self.axes;
        Self {
            axes: [frame.local_vector(x), frame.local_vector(y), frame.local_vector(z)],
            translation: frame.local_point(self.translation),
        }
    }

    /// Scales along the axes first. Unless the factors are signs whose product is 1, the result is a
    /// general linear map, of which `local_vector` gives the transpose.
    #[inline(always)]
    pub(crate) fn after_scaling(&self, factors: Vec3) -> Self {
        let [x, y, z] = self.axes;
        Self { axes: [x * factors.x, y * factors.y, z * factors.z], ..*self }
    }

    /// Half the size of the upright box around a box of these half extents, once it is turned.
    #[inline(always)]
    pub(crate) fn turned_extents(&self, half: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        x.abs() * half.x + y.abs() * half.y + z.abs() * half.z
    }

    /// The same for turning it back.
    #[inline(always)]
    pub(crate) fn local_extents(&self, half: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        Vec3::new(x.abs().dot(half), y.abs().dot(half), z.abs().dot(half))
    }

    /// Where x points after a turn of so many degrees about z: the cosine and the sine, exact at each quarter turn.
    pub(crate) fn heading(degrees: f64) -> [f64; 2] {
        let [sine, cosine] = sine_and_cosine(degrees);
        [cosine, sine]
    }

    /// Turns about z, so that x points along a [`heading`](Self::heading).
    #[inline]
    pub(crate) fn with_heading([cosine, sine]: [f64; 2], translation: Vec3) -> Self {
        Self {
            axes: [Vec3::new(cosine, sine, 0.0), Vec3::new(0.0 - sine, cosine, 0.0), Vec3::Z],
            translation,
        }
    }

    #[inline]
    pub(crate) fn is_turned(&self) -> bool {
        self.axes != Self::IDENTITY.axes
    }

    /// One Newton step toward the nearest rotation. It squares the error, and leaves an exact
    /// matrix as it is.
    fn squared_up(self) -> Self {
        let repair = |axis: Vec3| axis * 1.5 - self.transform_vector(self.local_vector(axis)) * 0.5;
        Self { axes: self.axes.map(repair), ..self }
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for Pose {
    type Output = Self;

    /// The rotation does not drift, however many products are chained.
    fn mul(self, first: Self) -> Self {
        let axes = first.axes.map(|axis| self.transform_vector(axis));
        Self { axes, translation: self.transform_point(first.translation) }.squared_up()
    }
}

fn sine_and_cosine(degrees: f64) -> [f64; 2] {
    let degrees = degrees % 360.0;
    let quarters = (degrees / 90.0).round();
    let (sine, cosine) = libm::sincos((degrees - 90.0 * quarters).to_radians());
    let by_quarter = [[sine, cosine], [cosine, -sine], [-sine, -cosine], [-cosine, sine]];
    by_quarter[quarters.rem_euclid(4.0) as usize]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_a_quarter_turn_is_exact() {
        let half = std::f32::consts::FRAC_1_SQRT_2;
        assert_eq!(Pose::from_degrees([-450.0, 0.0, 0.0], Vec3::ZERO), Ok(Pose::Y_UP));
        assert_eq!(Pose::from_quaternion([-half, 0.0, 0.0, half], Vec3::ZERO), Ok(Pose::Y_UP));
        assert_eq!(Pose::from_axes(Pose::Y_UP.axes(), Vec3::ZERO), Ok(Pose::Y_UP));
        assert_eq!(Pose::Y_UP * Pose::Y_UP.inverse(), Pose::IDENTITY);
    }

    #[test]
    fn degrees_turn_about_x_first() {
        let pose = Pose::from_degrees([90.0, 90.0, 0.0], Vec3::ZERO).unwrap();
        assert_eq!(pose.transform_vector(Vec3::Y), Vec3::X);
    }

    #[test]
    fn a_long_chain_stays_a_rotation() {
        let step = Pose::from_degrees([1.0, 2.0, 3.0], Vec3::ZERO).unwrap();
        let [x, y, z] = (0..100_000).fold(step, |pose, _| pose * step).axes;
        assert!((x.cross(y) - z).length() < 1e-15 && (x.length() - 1.0).abs() < 1e-15);
    }

    #[test]
    fn bad_poses_name_the_value() {
        let message = |pose: Result<Pose, Error>| pose.unwrap_err().to_string();
        assert!(message(Pose::at([0.0, f64::NAN, 0.0])).contains("translation is [0.0, NaN"));
        assert!(message(Pose::from_quaternion([0.0; 4], Vec3::ZERO)).contains("rotation is [0.0"));
        assert!(message(Pose::from_degrees([f64::NAN; 3], Vec3::ZERO)).contains("is [NaN"));
        let mirror = [Vec3::X, Vec3::Y, -Vec3::Z];
        assert!(message(Pose::from_axes(mirror, Vec3::ZERO)).contains("right-handed"));
    }
}
