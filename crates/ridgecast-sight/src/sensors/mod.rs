//! Range sensors: a spinning LiDAR, a grid of height probes and a depth camera.

mod beams;
pub mod defaults;
mod noise;
mod raster;
mod ray_casting;
mod scan;
mod sensor;
mod surroundings;
mod trajectory;

pub use scan::{ScanOptions, scan, scan_times};
pub use sensor::Sensor;
pub use surroundings::Surroundings;
pub use trajectory::Trajectory;
