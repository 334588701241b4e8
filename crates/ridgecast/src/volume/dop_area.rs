//! The faces and the surface area of a k-DOP, from clipping each of its planes by all the others.

use crate::math::Vec3;

pub(super) struct Slab {
    /// Of length 1.
    pub normal: Vec3,
    /// The low and the high plane's distance from zero.
    pub sides: [f64; 2],
}

/// No two slabs may be parallel, and their intersection must lie within `reach` of zero.
pub(super) fn area(slabs: &[Slab], reach: f64) -> f64 {
    let mut area = 0.0;
    for_each_face(slabs, reach, &mut |face, normal| {
        let fan = face.windows(2).map(|edge| (edge[0] - face[0]).cross(edge[1] - face[0]));
        area += fan.map(|twice| twice.dot(normal)).sum::<f64>().abs() / 2.0;
    });
    area
}

/// Visits the corners and the normal of each plane's polygon, which may be empty.
pub(super) fn for_each_face(slabs: &[Slab], reach: f64, visit: &mut dyn FnMut(&[Vec3], Vec3)) {
    let (mut face, mut spare) = (Vec::new(), Vec::new());
    for (index, Slab { normal, sides }) in slabs.iter().enumerate() {
        let across = normal.cross(if normal.x.abs() < 0.9 { Vec3::X } else { Vec3::Y });
        let across = across.normalize() * (2.0 * reach);
        let up = normal.cross(across);
        for &side in sides {
            face.clear();
            face.extend([across, up, -across, -up].map(|corner| *normal * side + corner));
            for other in slabs[..index].iter().chain(&slabs[index + 1..]) {
                clip(&mut face, -other.normal, -other.sides[0], &mut spare);
                clip(&mut face, other.normal, other.sides[1], &mut spare);
            }
            visit(&face, *normal);
        }
    }
}

/// Keeps the part of a convex polygon that is at most `limit` along `normal`.
#[inline]
fn clip(polygon: &mut Vec<Vec3>, normal: Vec3, limit: f64, kept: &mut Vec<Vec3>) {
    if polygon.iter().all(|point| point.dot(normal) <= limit) {
        return;
    }
    kept.clear();
    let mut start = polygon[polygon.len() - 1];
    for &end in polygon.iter() {
        let (before, after) = (start.dot(normal) - limit, end.dot(normal) - limit);
        if (before > 0.0) != (after > 0.0) {
            kept.push(start + (end - start) * (before / (before - after)));
        }
        if after <= 0.0 {
            kept.push(end);
        }
        start = end;
    }
    std::mem::swap(polygon, kept);
}
