//! Ground as a triangle mesh: whole, simplified, or closed into a solid.

mod grid;
mod simplify;
mod solid;

use crate::Progress;
use crate::elevation::HeightMap;
use crate::error::Fault;
use crate::mesh::MeshData;
use grid::Grid;

/// Triangulates a map that is in metres. With a `base`, the mesh is closed by a floor that far
/// below its lowest point.
pub(crate) fn mesh_of(
    mut map: HeightMap,
    max_error: Option<f64>,
    base: Option<f64>,
    progress: Progress<'_>,
) -> Result<MeshData, Fault> {
    let pinches = if base.is_some() { solid::remove_pinches(&mut map) } else { 0 };
    let (grid, lattice) = (Grid::of(&map), map.place.lattice());
    let surface = match max_error {
        Some(metres) => simplify::within(&grid, metres, progress)?,
        None => grid.whole_surface()?,
    };
    let rim = base.map(|_| solid::rim(&grid, &surface));
    let vertex = |&point: &[i32; 2]| {
        let [x, y] = lattice.position(point.map(i64::from));
        [x, y, grid.height(point)]
    };
    let mut mesh = MeshData::new(surface.points.iter().map(vertex).collect(), surface.triangles);
    if let Some((rim, base)) = rim.zip(base) {
        solid::close(&mut mesh, &rim, base, map.summary().holes == 0);
    }
    if pinches > 0 {
        mesh.warnings.push(format!("left out {pinches} samples where the ground meets itself in a point, which no solid can"));
    }
    Ok(mesh)
}
