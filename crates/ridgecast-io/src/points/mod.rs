//! Point clouds in files.

#[cfg(feature = "las")]
mod las;
mod point;
mod records;
mod write;

pub use point::ScanPoint;
pub use write::write_points;
