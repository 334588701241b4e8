//! What the two sweeps share: that of a viewshed, outward from an eye, and that of shadows, along
//! the sun's rays.

mod quadrant;
mod upper_envelope;

pub(crate) use quadrant::Quadrant;
pub(crate) use upper_envelope::{Envelope, Line};
