//! Linear interpolation of 8-bit colours, and colour ramps.

pub(crate) type Colour = [u8; 3];

pub(crate) fn mix(one: Colour, other: Colour, share: f64) -> Colour {
    std::array::from_fn(|channel| {
        (f64::from(one[channel]) * (1.0 - share) + f64::from(other[channel]) * share + 0.5) as u8
    })
}

/// The colour at `share`, from 0 to 1, of a ramp whose `stops` are evenly spaced.
pub(crate) fn on_ramp(stops: &[Colour], share: f64) -> Colour {
    debug_assert!(stops.len() >= 2);
    let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let below = (place as usize).min(stops.len() - 2);
    mix(stops[below], stops[below + 1], place - below as f64)
}
