//! Shading normals: the form of the ground around a hit, interpolated between its cell's corners.

use super::subject::Subject;
use ridgecast::internals::materials::{Form, Neighbourhood};
use ridgecast::{Hit, Lattice, Region};

/// `None` if the subject is not ground, or if the hit is on a wall of the plinth, which the map
/// itself does not have.
#[inline]
pub(super) fn form_at(subject: Subject<'_>, hit: &Hit) -> Option<Form> {
    match subject {
        Subject::Ground(field) => among(field.heights(), field.region(), field.lattice(), hit),
        Subject::Terrain(terrain, _) => {
            let (region, mut heights) =
                (Form::around(hit.part.cell()?), [0.0; Form::SIDE * Form::SIDE]);
            terrain.fill_heights(region, &mut heights).ok()?;
            among(&heights, region, terrain.lattice(), hit)
        }
        Subject::Model(_) | Subject::Scene(_) => None,
    }
}

fn among(heights: &[f32], region: Region, lattice: Lattice, hit: &Hit) -> Option<Form> {
    let (cell @ [x, y], north_west) = (hit.part.cell()?, hit.part.triangle()? as i64);
    let (corner, cell_size) = (lattice.position(cell), lattice.cell_size());
    let ground = Neighbourhood::new(heights, region, cell_size);
    let third = [x + 1 - north_west, y + north_west];
    if (ground.height(cell) + ground.height([x + 1, y + 1]) + ground.height(third)).is_nan() {
        return None;
    }
    let shares =
        [(hit.point.x - corner[0]) / cell_size[0], (hit.point.y - corner[1]) / cell_size[1]];
    Some(ground.form_within(cell, shares))
}
