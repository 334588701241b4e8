//! The sensors that a user gets without describing one.

/// A LiDAR's number of rings.
pub const LIDAR_CHANNELS: u32 = 64;
/// The elevations of its first and last ring, in degrees.
pub const LIDAR_ELEVATIONS: [f64; 2] = [22.5, -22.5];
/// Its number of columns in a whole turn.
pub const LIDAR_COLUMNS: u32 = 2048;
/// The degrees between those columns.
pub const LIDAR_AZIMUTH_STEP: f64 = 360.0 / LIDAR_COLUMNS as f64;
/// The number of height probes, forward and sideways.
pub const PROBE_GRID: [usize; 2] = [17, 11];
/// The metres between probes.
pub const PROBE_SPACING: f64 = 0.1;
/// A depth camera's width and height in pixels.
pub const CAMERA_SIZE: [usize; 2] = [640, 480];
/// Its horizontal field of view in degrees.
pub const CAMERA_FOV: f64 = 90.0;
/// The least and the greatest range of any sensor, in metres.
pub const RANGE: [f64; 2] = [0.0, 100.0];
/// The standard deviation of its range noise, in metres.
pub const NOISE: f64 = 0.0;
/// The seed of that noise.
pub const SEED: u64 = 0;
