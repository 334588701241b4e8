//! What sweeps across the grid share, whether they start at an eye or come from the sun.

mod envelope;
mod quadrant;

pub(crate) use envelope::{Envelope, Line, larger, smaller};
pub(crate) use quadrant::Quadrant;
