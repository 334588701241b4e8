//! The rows that several queries share.

use crate::table::record;
use ridgecast::{Manifold, Part, Vec3};
use ridgecast_io::Frame;

pub const NOWHERE: [f64; 3] = [f64::NAN; 3];

record!(Flag { value: bool });

/// A part's instance, cell and triangle. A missing instance or triangle is −1, and a missing cell
/// is `i64::MIN`.
#[inline(always)]
pub fn columns_of(part: Option<Part>) -> (i32, [i64; 2], i32) {
    (
        part.and_then(|part| part.instance()).map_or(-1, |id| id.index() as i32),
        part.and_then(|part| part.cell()).unwrap_or([i64::MIN; 2]),
        part.and_then(|part| part.triangle()).map_or(-1, |triangle| triangle as i32),
    )
}

/// From metres to the geometry's own coordinates.
#[inline(always)]
pub fn own(frame: &Frame, point: Vec3) -> [f64; 3] {
    if frame.scale() == [1.0; 3] { point } else { frame.to_own(point) }.to_array()
}

record!(ContactRow {
    query: i64,
    points: [[f64; 3]; 2],
    normal: [f64; 3],
    depth: f64,
    instance: i32,
    cell: [i64; 2],
    triangle: i32,
});

pub fn add_contacts(
    query: usize,
    manifolds: &[Manifold],
    frame: &Frame,
    rows: &mut Vec<ContactRow>,
) {
    for manifold in manifolds {
        rows.extend(manifold.contacts().iter().map(|contact| {
            let (instance, cell, triangle) = columns_of(Some(contact.part));
            let (points, normal) =
                (contact.points.map(|at| own(frame, at)), manifold.normal.into());
            let (query, depth) = (query as i64, contact.depth);
            ContactRow { query, points, normal, depth, instance, cell, triangle }
        }));
    }
}

record!(PartPair { instance: [i32; 2], cell: [[i64; 2]; 2], triangle: [i32; 2] });

impl PartPair {
    pub fn of(parts: [Option<Part>; 2]) -> Self {
        let [first, second] = parts.map(columns_of);
        Self {
            instance: [first.0, second.0],
            cell: [first.1, second.1],
            triangle: [first.2, second.2],
        }
    }
}
