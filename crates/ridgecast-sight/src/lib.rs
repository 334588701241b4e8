//! Work made of many rays: [`sight_line`], [`viewshed`] and [`horizon`] on a [`Ground`]; [`sunlit`], [`sun_hours`] and
//! [`sky_view`] on a map; [`scan`] on any geometry; and pictures by [`render`]. All use rayon's current thread pool,
//! which changes no result.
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

mod baking;
mod colour;
mod error;
mod ground;
#[doc(hidden)]
pub mod internals;
mod line;
mod plot;
mod progress;
mod render;
mod scan;
mod shade;
mod sweep;
mod viewshed;

pub use error::Error;
pub use ground::Ground;
pub use line::{HorizonPoint, SightLine, SightOptions, horizon, sight_line, sight_lines};
pub use plot::{Overlay, Plot, plot_overlay, plot_profile, plot_scan};
pub use render::{MAX_PICTURE_SIDE, Mode, Picture, Pixels, RenderOptions, Subject, View, render};
pub use scan::{ScanOptions, Sensor, Surroundings, Trajectory, scan, scan_times};
pub use shade::{Locality, Sun, sky_view, sun_hours, sunlit};
pub use viewshed::{count_observers, least_visible_height, viewshed};
