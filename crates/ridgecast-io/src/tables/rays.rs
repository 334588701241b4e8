//! Rays from a CSV table.

use super::columns::{Names, read_table};
use crate::error::{Fault, FileError};
use ridgecast::Ray;
use std::io::Read;
use std::path::Path;

const COLUMNS: [Names; 7] = [
    &["x", "ox", "originx"],
    &["y", "oy", "originy"],
    &["z", "oz", "originz"],
    &["dx", "dirx", "directionx"],
    &["dy", "diry", "directiony"],
    &["dz", "dirz", "directionz"],
    &["max", "maxdistance", "maxdist", "tmax"],
];

/// The rays of a table with the columns `x,y,z,dx,dy,dz` and optionally `max`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RayTable {
    /// One per row, in order.
    pub rays: Vec<Ray>,
    /// What the user should know, such as columns that were not read.
    pub warnings: Vec<String>,
}

impl RayTable {
    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, lacks a column, or has a row that is not a valid ray.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let file = std::fs::File::open(path).map_err(|error| Fault::from(error).in_file(path))?;
        Self::from_reader(file, path)
    }

    /// Reads a stream, which messages call `name`.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn from_reader(reader: impl Read, name: impl AsRef<Path>) -> Result<Self, FileError> {
        let mut rays = Vec::new();
        let warnings = read_table(reader, name.as_ref(), COLUMNS, 6, true, |row| {
            let [x, y, z, dx, dy, dz, max] = row.map(|value| value.unwrap_or(f64::INFINITY));
            let ray = Ray::new([x, y, z], [dx, dy, dz]).and_then(|ray| ray.with_max_distance(max));
            rays.push(ray.map_err(|error| error.to_string())?);
            Ok(())
        })?;
        Ok(Self { rays, warnings })
    }
}
