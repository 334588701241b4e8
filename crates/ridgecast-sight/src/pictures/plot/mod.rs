//! Diagrams of sight lines, maps of results, and scans.

mod canvas;
mod legend;
mod overlay;
mod profile;
mod scan;

pub use canvas::Plot;
pub use overlay::{Overlay, plot_overlay};
pub use profile::plot_profile;
pub use scan::plot_scan;
