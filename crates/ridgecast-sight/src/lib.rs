//! Work made of many rays. It uses only Ridgecast's public queries.
//!
//! ```
//! use ridgecast::{Recipe, Terrain};
//! use ridgecast_sight::{Pixels, RenderOptions, render};
//!
//! let field = Terrain::new(Recipe::new(7))?.bake([257, 257])?;
//! let mut options = RenderOptions::default();
//! options.size = Some([160, 90]);
//! let picture = render(&field, &options, &|_share_done| {})?;
//! assert!(matches!(picture.pixels, Pixels::Colour(rgb) if rgb.len() == 160 * 90));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod render;

pub use error::Error;
pub use render::{MAX_PICTURE_SIDE, Mode, Picture, Pixels, RenderOptions, Subject, View, render};
