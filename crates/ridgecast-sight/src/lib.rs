//! Work made of many rays, in three parts.
//!
//! - **Visibility.** On a [`Ground`]: [`sight_line`] walks the triangles under a line of sight,
//!   [`viewshed`] is an exact radial sweep with a horizon buffer, and [`horizon`] traces the
//!   skyline. On a map: [`sunlit`] and [`sun_hours`] sweep shadows, and [`sky_view`] gives the
//!   sky-view factor.
//! - **Sensors.** [`scan`] simulates a LiDAR, height probes or a depth camera on any geometry, by
//!   ray casting or by rasterisation. A [`Rig`] reads one for each of many robots, step after step.
//! - **Pictures.** [`render`] is a ray tracer. [`plot_overlay`], [`plot_profile`] and
//!   [`plot_scan`] draw the results of the other two parts.
//!
//! All use rayon's current thread pool. No result depends on the number of threads.
//!
//! ```
//! use ridgecast::{Recipe, Terrain};
//! use ridgecast_sight::{Pixels, RenderOptions, render};
//!
//! let field = Terrain::new(Recipe::new(7))?.bake([257, 257])?;
//! let mut options = RenderOptions::default();
//! options.image_size = Some([160, 90]);
//! let picture = render(&field, &options, &|_share_done| {})?;
//! assert!(matches!(picture.pixels, Pixels::Colour(rgb) if rgb.len() == 160 * 90));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod ground;
#[doc(hidden)]
pub mod internals;
mod numeric;
mod parallel;
mod pictures;
mod progress;
mod sensors;
mod visibility;

pub use error::Error;
pub use ground::Ground;
pub use pictures::plot::{Overlay, Plot, plot_overlay, plot_profile, plot_scan};
pub use pictures::render::{
    MAX_PICTURE_SIDE, Mode, Picture, Pixels, RenderOptions, Subject, View, render,
};
pub use sensors::{
    Follow, Readings, Rig, RigOptions, RigStep, ScanOptions, Sensor, Surroundings, Trajectory,
    scan, scan_times,
};
pub use visibility::line::{
    HorizonPoint, PathPoint, SightLine, SightOptions, horizon, path_profile, sight_line,
    sight_lines,
};
pub use visibility::shade::{Locality, Sun, sky_view, sun_hours, sun_hours_between, sunlit};
pub use visibility::viewshed::{Viewsheds, count_observers, least_visible_height, viewshed};
