//! Shape queries by brute force: every triangle, or the prism below it, as a convex shape of its own.
//! The tests of convex pairs vouch for each single answer.

use crate::Random;
use crate::oracle::Soup;
use crate::shapes::{Specimen, random_pose};
use ridgecast::internals::testing::SimdPath;
use ridgecast::{Convex, ConvexPair, Geometry, Manifold, Placed, Pose, Vec3};

/// A surface in pieces, each with an origin of its own.
pub struct Pieces(pub Vec<(Convex, Pose)>);

impl Pieces {
    /// `below` leads from each triangle to the bottom of its solid, and is zero for a sheet.
    pub fn new(soup: &Soup, below: Vec3) -> Self {
        let with_area =
            soup.triangles.iter().filter(|&&[a, b, c]| (b - a).cross(c - a) != Vec3::ZERO);
        let piece = |&[a, b, c]: &[Vec3; 3]| {
            let top = [Vec3::ZERO, b - a, c - a];
            (Convex::hull(&[top, top.map(|at| at + below)].concat()).unwrap(), Pose::at(a).unwrap())
        };
        Self(with_area.map(piece).collect())
    }

    /// The least distance to a shape.
    pub fn distance(&self, shape: &Placed<'_>) -> f64 {
        let to_each = self
            .0
            .iter()
            .map(|(piece, pose)| ConvexPair::default().distance(&piece.at(*pose), shape));
        to_each.map(|gap| gap.distance).fold(f64::INFINITY, f64::min)
    }

    /// The fraction of a motion at the first touch.
    pub fn first_touch(&self, shape: Placed<'_>, motion: Vec3) -> Option<f64> {
        let touches = self.0.iter().filter_map(|(piece, pose)| {
            let still = piece.at(*pose).moving(Vec3::ZERO).unwrap();
            ConvexPair::default().impact(&still, &shape.moving(motion).unwrap())
        });
        touches.map(|impact| impact.fraction).reduce(f64::min)
    }
}

/// The share of all directions from `point` in which it sees the backs of the triangles.
pub fn winding_number(triangles: impl Iterator<Item = [Vec3; 3]>, point: Vec3) -> f64 {
    let half_angles = triangles.map(|corners| {
        let [a, b, c] = corners.map(|corner| (corner - point).normalize());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    });
    half_angles.sum::<f64>() / std::f64::consts::TAU
}

/// The depth of the deepest contact.
pub fn deepest(manifolds: &[Manifold]) -> Option<f64> {
    manifolds.iter().map(|manifold| manifold.deepest().depth).reduce(f64::max)
}

/// Runs random shapes near the triangles against brute force, and on every SIMD path. `below` is as
/// for [`Pieces::new`], and must be longer than ten triangles if the ground has no thickness.
pub fn check_shapes<G: Geometry>(build: impl Fn() -> G, soup: &Soup, below: Vec3, seed: u64) {
    let pieces = Pieces::new(soup, below);
    let all_answers = SimdPath::available().into_iter().map(|path| {
        let (mut random, geometry) = (Random::new(seed), path.force(&build));
        let oracle = matches!(path, SimdPath::Scalar(_)).then_some(&pieces);
        let answers =
            (0..12).map(|_| path.force(|| check_one(&geometry, soup, oracle, &mut random)));
        answers.collect::<Vec<_>>()
    });
    assert!(
        all_answers.collect::<Vec<_>>().windows(2).all(|two| two[0] == two[1]),
        "the paths differ"
    );
}

/// Gives all its answers in print.
fn check_one(
    geometry: &dyn Geometry,
    soup: &Soup,
    oracle: Option<&Pieces>,
    random: &mut Random,
) -> String {
    let corners @ [a, b, c] = random.pick(&soup.triangles);
    let Some(edge) =
        [b - a, c - a].map(Vec3::length).into_iter().reduce(f64::max).filter(|&edge| edge > 0.0)
    else {
        return String::new();
    };
    let (scale, within) = (edge * random.pick(&[0.02, 0.3, 1.0, 2.0]), random.point_in(corners));
    let place = random.pick(&[within, within, a, (a + b) * 0.5])
        + random.direction() * scale * random.real(0.0..2.0);
    let (specimen, pose) = (Specimen::random(random, scale), random_pose(random, place));
    let (shape, margin) = (specimen.shape.at(pose), scale * random.pick(&[0.0, 0.0, 0.2]));
    let motion = random.direction() * edge * random.pick(&[0.0, 0.5, 3.0]);

    let padded = shape.with_margin(margin).unwrap();
    let (overlaps, closest) = (geometry.overlaps(&padded), geometry.closest_point(place).unwrap());
    let gap = ridgecast::distance(geometry, &Pose::IDENTITY, &specimen.shape, &pose).unwrap();
    let (impact, mut manifolds) = (geometry.sweep(&shape.moving(motion).unwrap()), Vec::new());
    geometry.contacts(&padded, &mut manifolds);
    let answers = format!("{overlaps} {closest:?} {gap:?} {impact:?} {manifolds:?}");
    let Some(pieces) = oracle else { return answers };

    let slack = 1e-6 * edge + 1e-14 * place.length();
    let check = |is_right: bool, what: &str| {
        assert!(is_right, "{what} for {padded:?} moving {motion:?}: {answers}")
    };
    let to_surface =
        |point: Vec3| pieces.distance(&Specimen::point(point).shape.at(Pose::at(point).unwrap()));
    let expected = pieces.distance(&shape);
    let (Some(gap), Some(closest)) = (gap, closest) else {
        check(expected.is_infinite(), "no distance");
        return answers;
    };
    check((gap.distance - expected).abs() <= slack, &format!("the distance is not {expected}"));
    check(to_surface(gap.points[0]) <= slack, "the nearest point is off the surface");
    check((closest.distance - to_surface(place)).abs() <= slack, "the closest point is wrong");
    check(
        ((closest.point - place).length() - closest.distance).abs() <= slack,
        "the closest point is off",
    );

    if (expected - margin).abs() > slack {
        check(overlaps == (expected < margin), "the overlap is wrong");
    }
    check(
        overlaps != manifolds.is_empty() || (expected - margin).abs() <= slack && expected > 0.0,
        "overlap and contacts disagree",
    );
    if let Some(depth) = deepest(&manifolds) {
        // Contacts on a blunt edge lean by up to 5°, but keep their depth.
        check(
            if expected > slack {
                (depth + expected).abs() <= slack
            } else {
                depth >= -2.0 * slack
            },
            "the depth is wrong",
        );
    }
    for manifold in &manifolds {
        check((manifold.normal.length() - 1.0).abs() < 1e-9, "a normal is not of length 1");
        for contact in manifold.contacts() {
            let span = contact.points[0] - contact.points[1] - manifold.normal * contact.depth;
            check(span.length() <= slack && contact.depth >= -margin - slack, "a contact is askew");
        }
    }

    // A graze may be a touch to one and not to the other, so this compares distances and not times.
    let at = |fraction: f64| {
        pieces
            .distance(&specimen.shape.at(pose.with_translation(place + motion * fraction).unwrap()))
    };
    let (ours, theirs) = (impact.map(|impact| impact.fraction), pieces.first_touch(shape, motion));
    check(ours.is_none_or(|fraction| at(fraction) <= slack), "the sweep stops short");
    let is_late = |first: f64| {
        ours.is_none_or(|fraction| (fraction - first) * motion.length() > 10.0 * slack)
    };
    check(!theirs.is_some_and(is_late), &format!("the sweep tunnels at {theirs:?}"));
    answers
}
