//! A streamer's settings, as the other languages give them.

use crate::{Error, StreamerOptions, Tolerance, UpAxis};
use std::time::Duration;

pub fn up_axis(is_y_up: bool) -> UpAxis {
    if is_y_up { UpAxis::Y } else { UpAxis::Z }
}

/// From `metres`, or else from the pixels, the field of view and the screen. What is left out has its default.
pub fn tolerance_of(metres: Option<f64>, seen: [Option<f64>; 3]) -> Result<Tolerance, Error> {
    match (metres, StreamerOptions::default().tolerance) {
        (Some(metres), _) if seen != [None; 3] => Err(Error::invalid(
            "metres",
            metres,
            "give the tolerance either in metres, or in pixels with fov and screen",
        )),
        (Some(metres), _) => Ok(Tolerance::Metres(metres)),
        (None, Tolerance::Pixels { pixels, fov, screen }) => Ok(Tolerance::Pixels {
            pixels: seen[0].unwrap_or(pixels),
            fov: seen[1].unwrap_or(fov),
            screen: seen[2].unwrap_or(screen),
        }),
        (None, usual) => Ok(usual),
    }
}

pub fn budget_of(seconds: Option<f64>) -> Result<Duration, Error> {
    let Some(seconds) = seconds else { return Ok(StreamerOptions::default().budget) };
    Duration::try_from_secs_f64(seconds)
        .map_err(|_| Error::invalid("budget", seconds, "use zero or more seconds"))
}
