//! Shadows and the sky-view factor by ray casting, on a GPU.

use crate::error::Error;
use crate::ground::{Grid, Samples};
use ridgecast::internals::backend::{Backend, Light, Lighting};
use ridgecast::{HeightField, Lattice};
use ridgecast_io::Progress;

/// For each sample, the summed weight of the lights that reach it, or `None` in a hole.
pub(super) fn illuminate(
    backend: &dyn Backend,
    grid: &Grid<'_>,
    cell: [f64; 2],
    lighting: Lighting,
    lights: &[Light],
    progress: Progress<'_>,
) -> Result<impl Iterator<Item = Option<f32>>, Error> {
    let field = HeightField::new(grid.heights.to_vec(), grid.size, Lattice::new([0.0; 2], cell))?;
    let sums = backend.illuminate(&field, lighting, lights, progress)?;
    Ok((0..).zip(sums).map(|(number, sum)| grid.has_corner(grid.index_of(number)).then_some(sum)))
}
