//! One point of a scan.

use ridgecast::Vec3;

/// What one beam of a sensor met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScanPoint {
    /// In metres. NaN for a miss.
    pub position: Vec3,
    /// The metres along the beam. NaN for a miss.
    pub range: f64,
    /// In seconds.
    pub time: f64,
    /// A LiDAR's channel, or a row of probes or pixels.
    pub ring: u16,
    /// The beam's place in its ring.
    pub column: u32,
    /// The index of the instance that was hit in a scene.
    pub instance: Option<u32>,
    /// The cosine of incidence times the reflectivity, if the scan was asked for it; otherwise 0.
    pub intensity: f32,
    /// The label of what was hit, if the scan was given labels; otherwise 0.
    pub label: u16,
}

impl ScanPoint {
    /// A beam that met nothing.
    pub const MISS: Self = Self {
        position: Vec3::new(f64::NAN, f64::NAN, f64::NAN),
        range: f64::NAN,
        time: 0.0,
        ring: 0,
        column: 0,
        instance: None,
        intensity: 0.0,
        label: 0,
    };
}

/// What a file of points holds besides the fields that it always has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PointOptions {
    /// Writes positions and ranges as 32-bit floats, which older versions of PCL need in a PLY. A `.pcd` or
    /// `.bin` has them in any case.
    pub is_float32: bool,
    /// Adds the field `intensity`.
    pub has_intensity: bool,
    /// Adds the field `label`.
    pub has_label: bool,
}
