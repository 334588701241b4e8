//! Range sensors: LiDARs, height probes and depth cameras, one scan at a time or as a rig for many robots.

mod beams;
pub mod defaults;
mod noise;
mod patterns;
mod raster;
mod ray_casting;
mod rig;
mod scan;
mod sensor;
mod surroundings;
mod tiles;
mod trajectory;

pub use rig::{Follow, Readings, Rig, RigOptions, RigStep, plan};
pub use scan::{ScanOptions, scan, scan_times};
pub use sensor::Sensor;
pub use surroundings::Surroundings;
pub use trajectory::Trajectory;
