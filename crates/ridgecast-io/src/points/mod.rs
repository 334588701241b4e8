//! Point clouds in files.

mod dataset;
#[cfg(feature = "las")]
mod las;
mod point;
mod records;
mod write;

pub use dataset::{DatasetFormat, PlacedScan, write_dataset};
pub use point::{PointOptions, ScanPoint};
pub use write::{write_points, write_points_with};
