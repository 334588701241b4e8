//! Pictures: a ray tracer, and plots of the results of visibility and sensors.

mod colour;
pub(crate) mod plot;
pub(crate) mod render;
