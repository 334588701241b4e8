//! One program holds all these tests, so that the generic code that they share is compiled once.

mod common;
mod cover;
mod earth_model;
mod observer_counts;
mod opened_maps;
mod painting;
mod pictures;
mod rigs;
mod scans;
mod shade;
mod sight_lines;
mod strips;
mod studies;
mod viewsheds;
