//! `collide.pair.*`: two bunnies in near poses, about half of them touching.

use super::contest::{Contest, Rival, any_rotation};
use crate::Failure;
use crate::collision_peers::{CollisionPeers, Question, Trial};
use crate::report::Report;
use crate::scenes::meshes::Model;
use ridgecast::{Aabb, Bvh, Convex, ConvexPair, Geometry, Mesh, Pose, Vec3, distance, intersects};
use std::path::Path;
use testkit::Random;

pub fn run(
    report: &mut Report,
    peers: &CollisionPeers,
    data: Option<&Path>,
) -> Result<(), Failure> {
    if !report.wants_some("collide.pair.") {
        return Ok(());
    }
    let model = Model::bunny_or_stand_in(data)?;
    let (mesh, mut random) = (Mesh::new(&model.vertices, &model.triangles)?, Random::new(6));
    let (bounds, home) = (mesh.bounds().ok_or("the mesh is empty")?, Pose::IDENTITY);
    let trial = |_| {
        let (rotation, apart) =
            (any_rotation(&mut random), bounds.size().length() * random.real(0.4..0.65));
        let turned =
            Trial::new(rotation, Vec3::ZERO, Vec3::ZERO).pose().transform_point(bounds.centre());
        Trial::new(rotation, bounds.centre() - turned + random.direction() * apart, Vec3::ZERO)
    };
    let trials: Vec<Trial> = (0..1000).map(trial).collect();
    let (fcl, parry) = (
        peers.fcl_mesh(&model.vertices, &model.triangles)?,
        peers.parry_shape(&model.vertices, &model.triangles),
    );

    // All pairs of triangles would take an hour per pose, so the oracle is the binary tree, which the
    // tests hold against them.
    let triangles: Vec<_> = mesh.triangles().collect();
    let (tree, shapes) = (
        Bvh::<Aabb>::new(&triangles)?,
        triangles
            .iter()
            .map(|&corners| Convex::triangle(corners))
            .collect::<Result<Vec<_>, _>>()?,
    );
    let least = |pose: Pose| {
        let measure = |one: usize, other: usize| {
            Some(
                ConvexPair::default()
                    .distance(&shapes[one].at(home), &shapes[other].at(pose))
                    .distance,
            )
        };
        Some(tree.nearest_pair(&home, &tree, &pose, measure).found?.1)
    };
    let contest = |id| Contest {
        id,
        scene: model.name,
        trials: &trials,
        tolerance: 1e-6 * bounds.size().length(),
    };
    contest("collide.pair.intersect").hold(
        report,
        |pose, _| intersects(&mesh, &home, &mesh, &pose).ok()?.then_some(0.0),
        (50, &|pose, _| least(pose).filter(|&metres| metres == 0.0)),
        &[
            Rival { name: "FCL 0.7 OBB", question: Question::Intersection, shapes: [&fcl; 2] },
            Rival {
                name: "parry 0.31 TriMesh",
                question: Question::Intersection,
                shapes: [&parry; 2],
            },
        ],
    )?;
    contest("collide.pair.distance").hold(
        report,
        |pose, _| Some(distance(&mesh, &home, &mesh, &pose).ok()??.distance),
        (50, &|pose, _| least(pose)),
        &[Rival { name: "FCL 0.7 OBBRSS", question: Question::Distance, shapes: [&fcl; 2] }],
    )
}
