//! What an author adds to a recipe, as plain data: steps and scatter rules. `steps` and `scatter` carry them out.

mod material;
mod rule;
mod step;

pub use material::Material;
pub(crate) use rule::check_rules;
pub use rule::{Model, ScatterRule};
pub(crate) use step::check_steps;
pub use step::{Action, Level, Road, Stamp, Step, Waypoint};

use crate::error::{Error, check_range};
use crate::limits::MAX_COORDINATE;

/// The least width or spacing, in metres.
const LEAST_LENGTH: f64 = 1e-9;

fn check_metres(name: &str, metres: f64, least: f64) -> Result<(), Error> {
    check_range(name, metres, least..=MAX_COORDINATE)
}

fn check_colour(colour: Option<[f32; 3]>) -> Result<(), Error> {
    match colour.filter(|colour| !colour.iter().all(|level| (0.0..=1.0).contains(level))) {
        Some(colour) => {
            Err(Error::invalid("the colour", colour, "use red, green and blue from 0 to 1"))
        }
        None => Ok(()),
    }
}
