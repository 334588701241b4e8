//! Triangle–triangle intersection with exact orientation predicates. Touching counts, and a near
//! miss does not.

use crate::math::Vec3;
use crate::math::exact::{Difference, area_vector, determinant, height_over};

/// Triangles are closed. One without area meets nothing.
pub(super) fn triangles_meet(one: [Vec3; 3], other: [Vec3; 3]) -> bool {
    let is_aside = |heights: [f64; 3]| {
        heights.iter().all(|&height| height > 0.0) || heights.iter().all(|&height| height < 0.0)
    };
    let over_other = one.map(|corner| height_over(other, corner));
    if is_aside(over_other) {
        return false;
    }
    let over_one = other.map(|corner| height_over(one, corner));
    let any_edge = |corners: [Vec3; 3], heights: [f64; 3], triangle| {
        let mut edges = [[0, 1], [1, 2], [2, 0]].into_iter();
        edges.any(|edge| {
            crosses(edge.map(|end| corners[end]), edge.map(|end| heights[end]), triangle)
        })
    };
    !is_aside(over_one)
        && has_area(one)
        && has_area(other)
        && (any_edge(one, over_other, other) || any_edge(other, over_one, one))
}

/// Whether two triangles of one surface meet anywhere but in the corners and edge that they share.
pub(super) fn neighbours_meet(one: [Vec3; 3], other: [Vec3; 3]) -> bool {
    let place = |corners: [Vec3; 3], rest: [Vec3; 3], is_shared: bool| {
        corners.iter().position(|corner| rest.contains(corner) == is_shared).unwrap_or(0)
    };
    let opposite =
        |corners: [Vec3; 3], place: usize| [corners[(place + 1) % 3], corners[(place + 2) % 3]];
    let meets = match one.iter().filter(|corner| other.contains(corner)).count() {
        0 => return triangles_meet(one, other),
        1 => [(one, other), (other, one)].into_iter().any(|(corners, triangle)| {
            let edge = opposite(corners, place(corners, triangle, true));
            has_area(triangle)
                && crosses(edge, edge.map(|end| height_over(triangle, end)), triangle)
        }),
        2 => {
            let (own, wing) = (place(one, other, false), other[place(other, one, false)]);
            let ([start, end], view) = (opposite(one, own), view_of(one));
            is_same_side(turn([start, end, one[own]], view), turn([start, end, wing], view))
                && height_over(one, wing) == 0.0
        }
        _ => true,
    };
    meets && has_area(one) && has_area(other)
}

fn has_area(corners: [Vec3; 3]) -> bool {
    area_vector(corners) != Vec3::ZERO
}

fn is_same_side(one: f64, other: f64) -> bool {
    one > 0.0 && other > 0.0 || one < 0.0 && other < 0.0
}

/// Whether no two of the signs are opposite.
fn agree(signs: [f64; 3]) -> bool {
    signs.iter().all(|&sign| sign >= 0.0) || signs.iter().all(|&sign| sign <= 0.0)
}

/// `heights` are those of the segment's ends over the triangle.
fn crosses(
    ends @ [start, end]: [Vec3; 2],
    heights: [f64; 2],
    triangle @ [a, b, c]: [Vec3; 3],
) -> bool {
    let edges = [[a, b], [b, c], [c, a]];
    if heights != [0.0; 2] {
        return !is_same_side(heights[0], heights[1])
            && agree(edges.map(|[from, to]| height_over([start, end, from], to)));
    }
    // In one plane, they are apart only if the line of the segment or of an edge parts them.
    let view = view_of(triangle);
    let sides = triangle.map(|corner| turn([start, end, corner], view));
    let is_beyond = |[from, to]: [Vec3; 2]| {
        ends.iter().all(|&at| is_same_side(turn([from, to, at], view), -turn(triangle, view)))
    };
    !(is_same_side(sides[0], sides[1]) && is_same_side(sides[0], sides[2])
        || edges.into_iter().any(is_beyond))
}

/// An axis along which the triangle keeps an area.
fn view_of(corners: [Vec3; 3]) -> Vec3 {
    [Vec3::X, Vec3::Y, Vec3::Z][area_vector(corners).dominant_axis()]
}

fn turn([a, b, c]: [Vec3; 3], view: Vec3) -> f64 {
    let (to_b, to_c) = (b - a, c - a);
    let rough = to_b.cross(to_c).dot(view);
    match rough.abs() > 8.0 * f64::EPSILON * to_b.sum_of_magnitudes() * to_c.sum_of_magnitudes() {
        true => rough,
        false => determinant(view.into(), Difference::new(b, a), Difference::new(c, a)),
    }
}
