//! `collide.convex.*`: two hulls of 32 corners, with no warm start on either side.

use super::contest::{Contest, Rival, any_rotation};
use crate::Failure;
use crate::collision_peers::{CollisionPeers, Question, Trial};
use crate::report::Report;
use ridgecast::{ConvexPair, Pose, Vec3};
use testkit::Random;
use testkit::shapes::Specimen;

pub fn run(report: &mut Report, peers: &CollisionPeers) -> Result<(), Failure> {
    let mut random = Random::new(4);
    let corners =
        [(); 2].map(|()| [(); 32].map(|()| random.direction().to_array().map(|at| at as f32)));
    let [first, second] = corners.map(|corners| Specimen::hull(corners.map(Vec3::from).to_vec()));
    let theirs = corners.map(|corners| peers.parry_shape(&corners, &[]));
    let rival = |name, question| Rival { name, question, shapes: theirs.each_ref() };
    let mut trials = |apart: std::ops::Range<f64>| -> Vec<Trial> {
        let trial = |_| {
            Trial::new(
                any_rotation(&mut random),
                random.direction() * random.real(apart.clone()),
                Vec3::ZERO,
            )
        };
        (0..100_000).map(trial).collect()
    };
    let (home, signed_distance) =
        (first.shape.at(Pose::IDENTITY), |pose| first.signed_distance(&second.at(pose)));

    Contest {
        id: "collide.convex.distance",
        scene: "apart",
        trials: &trials(2.0..4.0),
        tolerance: 1e-4,
    }
    .hold(
        report,
        |pose, _| Some(ConvexPair::default().distance(&home, &second.shape.at(pose)).distance),
        (10, &|pose, _| Some(signed_distance(pose))),
        &[rival("parry 0.31 distance", Question::Distance)],
    )?;
    // Ours is a whole manifold, and the faster of parry's calls gives one point.
    Contest {
        id: "collide.convex.contact",
        scene: "overlapping",
        trials: &trials(1.0..1.6),
        tolerance: 1e-4,
    }
    .hold(
        report,
        |pose, _| {
            Some(ConvexPair::default().contacts(&home, &second.shape.at(pose))?.deepest().depth)
        },
        (10, &|pose, _| Some(-signed_distance(pose)).filter(|&depth| depth >= 0.0)),
        &[
            rival("parry 0.31 contact", Question::Contact),
            rival("parry 0.31 manifolds", Question::Manifolds),
        ],
    )
}
