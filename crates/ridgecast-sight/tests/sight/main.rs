//! One program holds all these tests, so that the generic code that they share is compiled once.

mod common;
mod earth_model;
mod observer_counts;
mod painting;
mod pictures;
mod rigs;
mod scans;
mod shade;
mod sight_lines;
mod strips;
mod viewsheds;
