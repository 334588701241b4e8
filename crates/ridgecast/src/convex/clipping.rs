//! Sutherland–Hodgman clipping (1974) of one supporting face against another, which gives the
//! contact points of a manifold.

use super::feature::{CornerId, FACE, Feature};
use super::gap::Gap;
use super::support::{Core, RoundedCore};
use super::supporting_face::{MAX_CORNERS, SupportingFace};
use crate::math::{Vec3, greater};
use arrayvec::ArrayVec;

/// A point counts as inside an edge while it is beyond it by at most this share of the edge's
/// coordinates. Corners that line up then keep their feature IDs from frame to frame.
const ON_EDGE: f64 = 1e-12;

/// A point of the second face, and its distance from the first along the normal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClipPoint {
    pub on_second: Vec3,
    pub distance: f64,
    pub features: [Feature; 2],
}

pub(crate) const MAX_CLIP_POINTS: usize = 2 * MAX_CORNERS + 1;

pub(crate) type ClipPoints = ArrayVec<ClipPoint, MAX_CLIP_POINTS>;

/// Replaces `points` with the places where two cores are within `limit` of each other. At least one
/// of them is as deep as the gap.
pub(crate) fn contact_points(
    bodies: [&RoundedCore<'_>; 2],
    gap: &Gap,
    limit: f64,
    points: &mut ClipPoints,
) {
    /// A face can be the reference face only if its cosine to the contact normal is above this.
    const UPRIGHT: f64 = 0.5;
    /// Keeps rounding from swapping the roles of two parallel faces.
    const PREFERENCE: f64 = 1e-6;
    points.clear();
    let mut rounding = 0.0;
    if !bodies.iter().any(|body| matches!(body.core, Core::Point(_))) {
        let (mut first, mut second) = (SupportingFace::default(), SupportingFace::default());
        first.set(&bodies[0].core, gap.normal);
        second.set(&bodies[1].core, -gap.normal);
        rounding = rounding_of(&first, &second);
        let facing = [first.normal.dot(gap.normal), -second.normal.dot(gap.normal)];
        if facing[0] > UPRIGHT && facing[0] + PREFERENCE >= facing[1] {
            clip_to_face(&first, &second, gap.normal, gap.normal, points);
        } else if facing[1] > UPRIGHT {
            clip_to_face(&second, &first, -gap.normal, -gap.normal, points);
            for ClipPoint { on_second, distance, features } in points.iter_mut() {
                *on_second = *on_second + gap.normal * *distance;
                features.reverse();
            }
        } else {
            along_edges([&first, &second], gap, rounding, points);
        }
    }
    // A normal that is slightly off must not make a point seem deeper than the cores are.
    points.iter_mut().for_each(|point| point.distance = greater(point.distance, gap.distance));
    points.retain(|point| point.distance <= limit + rounding);
    if !points.iter().any(|point| point.distance <= gap.distance + rounding) {
        let (on_second, distance) = (gap.on_second(), gap.distance);
        points.push(ClipPoint { on_second, distance, features: [FACE; 2] });
    }
}

/// Distances between the two faces that differ by less than this count as equal.
fn rounding_of(first: &SupportingFace, second: &SupportingFace) -> f64 {
    let reach = first.corners.iter().chain(&second.corners).map(|(at, _)| at.sum_of_magnitudes());
    1e3 * ON_EDGE * reach.fold(0.0, greater)
}

#[derive(Clone, Copy)]
struct ClipVertex {
    at: Vec3,
    /// The feature of the reference face, and that of the face that is being clipped.
    features: [Feature; 2],
    /// The same for the edge that starts here.
    onward: [Feature; 2],
}

fn edge(start: CornerId, end: CornerId) -> Feature {
    [start.min(end), start.max(end)]
}

/// Clips `other` to the sides of the reference face `face`, as seen along `view`, and adds the
/// corners that remain. Distances are measured along `normal`. Both directions point out of `face`.
pub(crate) fn clip_to_face(
    face: &SupportingFace,
    other: &SupportingFace,
    view: Vec3,
    normal: Vec3,
    points: &mut ClipPoints,
) {
    debug_assert!(face.corners.len() > 2 && face.normal.dot(normal) > 0.0);
    let mut rings: [ArrayVec<ClipVertex, { 2 * MAX_CORNERS }>; 2] =
        [ArrayVec::new(), ArrayVec::new()];
    let [mut ring, mut clipped] = rings.each_mut();
    let is_closed = other.corners.len() > 2;
    for (place, &(at, id)) in other.corners.iter().enumerate() {
        let next = other.corners.get(place + 1).unwrap_or(&other.corners[0]).1;
        ring.push(ClipVertex { at, features: [FACE, [id; 2]], onward: [FACE, edge(id, next)] });
    }
    let base = face.corners[0].0;
    let middle = face.corners.iter().fold(Vec3::ZERO, |sum, corner| sum + (corner.0 - base));
    let middle = base + middle / face.corners.len() as f64;
    let mut previous = face.corners[face.corners.len() - 1];
    for &(end, end_id) in &face.corners {
        let (start, start_id) = std::mem::replace(&mut previous, (end, end_id));
        let across = (end - start).cross(view);
        let outward = across * across.dot(start - middle).signum();
        let slack = ON_EDGE
            * outward.sum_of_magnitudes()
            * (start.sum_of_magnitudes() + end.sum_of_magnitudes());
        let (side, beyond) = (edge(start_id, end_id), |at: Vec3| (at - start).dot(outward));
        if ring.iter().all(|corner| beyond(corner.at) <= slack) {
            continue;
        }
        clipped.clear();
        for (place, &from) in ring.iter().enumerate() {
            let to = ring.get(place + 1).unwrap_or(&ring[0]);
            let (from_beyond, to_beyond) = (beyond(from.at), beyond(to.at));
            let is_leaving = to_beyond > slack;
            let onward = if is_leaving && is_closed { [side, FACE] } else { from.onward };
            // Rounding could make the ring concave, and then it may have more corners than fit.
            if from_beyond <= slack {
                let onward = if from_beyond < -slack { from.onward } else { onward };
                let _ = clipped.try_push(ClipVertex { onward, ..from });
            }
            let is_edge = is_closed || place + 1 < ring.len();
            if is_edge && from_beyond.min(to_beyond) < -slack && from_beyond.max(to_beyond) > slack
            {
                let at = from.at + (to.at - from.at) * (from_beyond / (from_beyond - to_beyond));
                let features = match from.onward {
                    [FACE, on_other] => [side, on_other],
                    [earlier, _] if earlier.contains(&start_id) => [[start_id; 2], FACE],
                    _ => [[end_id; 2], FACE],
                };
                let _ = clipped.try_push(ClipVertex { at, features, onward });
            }
        }
        std::mem::swap(&mut ring, &mut clipped);
    }
    let stretch = 1.0 / face.normal.dot(normal);
    points.extend(ring.iter().map(|&ClipVertex { at, features, .. }| ClipPoint {
        on_second: at,
        distance: (at - base).dot(face.normal) * stretch,
        features,
    }));
}

/// For two nearly parallel edges, adds the two ends of the stretch along which they overlap.
fn along_edges(
    [first, second]: [&SupportingFace; 2],
    gap: &Gap,
    rounding: f64,
    points: &mut ClipPoints,
) {
    /// The sine of the angle up to which two edges count as side by side.
    const PARALLEL: f64 = 0.02;
    /// So many roundings outweigh the slope by which a manifold breaks ties between its deepest contacts.
    const CLEARLY: f64 = 32.0;
    let (&[one, two], &[start, end]) = (&first.corners[..], &second.corners[..]) else { return };
    let normal = gap.normal;
    let flatten = |edge: Vec3| edge - normal * edge.dot(normal);
    let (own, other) = (flatten(two.0 - one.0), flatten(end.0 - start.0));
    let (squared, along, skew) = (own.dot(own), own.dot(other), own.cross(other).length());
    if skew >= PARALLEL * along.abs() {
        return;
    }
    let offset = (start.0 - one.0).dot(own);
    let shares = [offset / squared, (offset + along) / squared];
    if shares[0].max(shares[1]) < 0.0 || shares[0].min(shares[1]) > 1.0 {
        return;
    }
    for (share, id) in shares.into_iter().zip([start.1, end.1]) {
        let kept = share.clamp(0.0, 1.0);
        let features = match (kept - share).abs() <= ON_EDGE {
            true => [edge(one.1, two.1), [id; 2]],
            false => [[if share < 0.0 { one.1 } else { two.1 }; 2], edge(start.1, end.1)],
        };
        // If the segment points along the normal, this quotient is mere rounding, so it is clamped.
        let on_other = ((kept * squared - offset) / along).clamp(0.0, 1.0);
        let on_second = start.0 + (end.0 - start.0) * on_other;
        let between = on_second - (one.0 + (two.0 - one.0) * kept);
        let mut distance = between.dot(normal);
        // An end that lies beside the first edge must not pass for the deepest point, even if the edges are level.
        if flatten(between).length() > 1e2 * rounding {
            distance = greater(distance, gap.distance + CLEARLY * rounding);
        }
        points.push(ClipPoint { on_second, distance, features });
    }
}
