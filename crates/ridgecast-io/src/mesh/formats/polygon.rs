//! Polygon triangulation: a fan where that works, and ear clipping otherwise.

use crate::mesh::data::is_usable;
use earcut::Earcut;
use ridgecast::Vec3;

/// The most corners of a face that is not convex. Clipping ears takes quadratic time at worst.
const MAX_CONCAVE_CORNERS: usize = 4096;

/// Keeps its buffers from face to face.
#[derive(Default)]
pub(super) struct Triangulator {
    earcut: Earcut<f64>,
    flat: Vec<[f64; 2]>,
    ears: Vec<u32>,
}

impl Triangulator {
    /// Appends exactly n − 2 triangles that keep the polygon's winding and use each of its edges
    /// once, so that a closed mesh stays closed. A convex polygon becomes a fan.
    pub fn split(
        &mut self,
        corners: &[u32],
        vertices: &[[f64; 3]],
        triangles: &mut Vec<[u32; 3]>,
    ) -> Result<(), String> {
        debug_assert!(corners.len() >= 3);
        debug_assert!(corners.iter().all(|&corner| (corner as usize) < vertices.len()));
        // A face with a corner that is not finite is refused later, and needs only to keep that corner.
        let has_shape = corners.len() > 3
            && corners.iter().all(|&corner| is_usable(&vertices[corner as usize]));
        if has_shape {
            self.flatten(corners, vertices);
        }
        if !has_shape || self.suits_a_fan() {
            triangles.extend(corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]));
            return Ok(());
        }
        if corners.len() > MAX_CONCAVE_CORNERS {
            return Err(format!(
                "this face is not convex and has {} corners, but the limit is {MAX_CONCAVE_CORNERS}; export the mesh as triangles",
                corners.len()
            ));
        }
        self.earcut.earcut(self.flat.iter().copied(), &[], &mut self.ears);
        triangles.extend(
            complete(&self.ears, corners.len() as u32)
                .map(|triangle| triangle.map(|corner| corners[corner as usize])),
        );
        Ok(())
    }

    /// Projects the corners along the polygon's mean normal, so that they run counter-clockwise.
    fn flatten(&mut self, corners: &[u32], vertices: &[[f64; 3]]) {
        let first = Vec3::from(vertices[corners[0] as usize]);
        let offset = |corner: u32| Vec3::from(vertices[corner as usize]) - first;
        let normal = corners
            .windows(2)
            .fold(Vec3::ZERO, |sum, edge| sum + offset(edge[0]).cross(offset(edge[1])));
        let across = normal.cross(if normal.x.abs() > normal.y.abs() { Vec3::Y } else { Vec3::X });
        let up = normal.cross(across);
        let [across, up] = [across, up]
            .map(|axis| if axis.length() > 0.0 { axis.normalize() } else { Vec3::ZERO });
        self.flat.clear();
        self.flat.extend(
            corners.iter().map(|&corner| [offset(corner).dot(across), offset(corner).dot(up)]),
        );
    }

    /// Whether every triangle of the fan from the first corner is counter-clockwise, as in any
    /// convex polygon. `flatten` put that corner at the origin.
    fn suits_a_fan(&self) -> bool {
        self.flat.windows(2).all(|edge| edge[0][0] * edge[1][1] >= edge[0][1] * edge[1][0])
    }
}

/// Turns the result of ear clipping into exactly `count` − 2 triangles. Ear clipping leaves out
/// triangles without area, and may give up on a polygon that crosses itself. This splits the
/// polygon along the diagonals that it did find, and along the outline wherever one is missing.
fn complete(ears: &[u32], count: u32) -> impl Iterator<Item = [u32; 3]> {
    let sides = ears.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let outline = (1..count).map(|corner| [corner - 1, corner]);
    let mut chords: Vec<[u32; 2]> =
        sides.map(|[a, b]| [a.min(b), a.max(b)]).chain(outline).collect();
    chords.sort_unstable();
    let mut open = vec![[0, count - 1]];
    std::iter::from_fn(move || {
        let [start, end] = open.pop()?;
        let [_, apex] = chords[chords.partition_point(|chord| *chord < [start, end]) - 1];
        open.extend(
            [[apex, end], [start, apex]].into_iter().filter(|[start, end]| end - start > 1),
        );
        Some([start, apex, end])
    })
}
