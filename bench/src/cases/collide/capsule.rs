//! `collide.capsule.*`: an upright capsule on ground.

use super::contest::{Contest, Rival, UPRIGHT};
use crate::Failure;
use crate::collision_peers::{CollisionPeers, Question, Trial};
use crate::report::Report;
use crate::scenes::fields::{big_tujunga, generated_field};
use crate::scenes::meshes::Model;
use ridgecast::{Convex, Geometry, HeightField, Pose, Vec3};
use std::path::Path;
use testkit::Random;
use testkit::ground::triangles_of;
use testkit::oracle::Soup;
use testkit::solids::{Pieces, deepest};

const RADIUS: f32 = 0.4;
const HALF_HEIGHT: f32 = 0.5;

pub fn run(
    report: &mut Report,
    peers: &CollisionPeers,
    data: Option<&Path>,
) -> Result<(), Failure> {
    if report.wants_some("collide.capsule.") {
        on_field(report, peers, "generated", &generated_field()?)?;
        data.map_or(Ok(()), |data| on_field(report, peers, "bigtujunga", &big_tujunga(data)?))?;
    }
    Ok(())
}

fn on_field(
    report: &mut Report,
    peers: &CollisionPeers,
    name: &str,
    field: &HeightField,
) -> Result<(), Failure> {
    let (capsule, model, soup) = (
        Convex::capsule(RADIUS.into(), HALF_HEIGHT.into())?,
        Model::of_field(field),
        triangles_of(field),
    );
    let (their_field, their_mesh) =
        (peers.parry_field(field), peers.parry_shape(&model.vertices, &model.triangles));
    let their_capsule = peers.parry_capsule(RADIUS, HALF_HEIGHT);
    let rivals = |question| {
        [("parry 0.31 HeightField", &their_field), ("parry 0.31 TriMesh", &their_mesh)]
            .map(|(name, ground)| Rival { name, question, shapes: [ground, &their_capsule] })
    };
    let (bounds, mut random) = (field.bounds().ok_or("the field is empty")?, Random::new(5));
    // Each starts `lift` above where the capsule would rest, and moves `ahead` and `down`.
    let mut trials =
        |count: usize, lift: f64, [ahead, down]: [f64; 2]| -> Result<Vec<Trial>, Failure> {
            let trial = |_| {
                let [x, y] = [bounds.max().x, bounds.max().y]
                    .map(|end| f64::from(random.real(110.0..end - 110.0) as f32));
                let (above, fall) =
                    (Vec3::new(x, y, bounds.max().z + 2.0), Vec3::Z * -(bounds.size().z + 4.0));
                let landing = field
                    .sweep(&capsule.at(Pose::at(above)?).moving(fall)?)
                    .ok_or("the capsule misses the ground")?;
                let (north, east) = random.real(0.0..std::f64::consts::TAU).sin_cos();
                Ok(Trial::new(
                    UPRIGHT,
                    above + fall * landing.fraction + Vec3::Z * lift,
                    Vec3::new(east * ahead, north * ahead, -down),
                ))
            };
            (0..count).map(trial).collect()
        };
    let near = |pose: Pose, motion: Vec3| {
        let (middle, reach) = (
            pose.translation() + motion * 0.5,
            motion.length() / 2.0 + 2.0 + 2.0 * field.lattice().cell_size()[0],
        );
        let is_near = |[corner, ..]: &[Vec3; 3]| {
            (corner.x - middle.x).abs().max((corner.y - middle.y).abs()) < reach
        };
        Pieces::new(&Soup::numbered(soup.triangles.iter().copied().filter(is_near)), Vec3::ZERO)
    };

    let (axis, mut manifolds) = (Convex::capsule(0.0, HALF_HEIGHT.into())?, Vec::new());
    Contest {
        id: "collide.capsule.contact",
        scene: name,
        trials: &trials(100_000, -0.03, [0.0; 2])?,
        tolerance: 5e-3,
    }
    .hold(
        report,
        |pose, _| {
            field.contacts(&capsule.at(pose), &mut manifolds);
            deepest(&manifolds)
        },
        (50, &|pose, motion| Some(f64::from(RADIUS) - near(pose, motion).distance(&axis.at(pose)))),
        &rivals(Question::Manifolds),
    )?;
    let diagonal = 0.5f64.sqrt();
    for (kind, count, lift, motion) in [
        ("down", 50_000, 1.0, [0.0, 2.0]),
        ("diagonal", 50_000, 0.3, [diagonal; 2]),
        ("grazing", 10_000, 2.0, [100.0, 4.0]),
    ] {
        let (scene, trials) = (format!("{name}, {kind}"), trials(count, lift, motion)?);
        Contest {
            id: "collide.capsule.sweep",
            scene: &scene,
            trials: &trials,
            tolerance: 0.01 / motion[0].hypot(motion[1]),
        }
        .hold(
            report,
            |pose, motion| Some(field.sweep(&capsule.at(pose).moving(motion).ok()?)?.fraction),
            (10, &|pose, motion| near(pose, motion).first_touch(capsule.at(pose), motion)),
            &rivals(Question::Sweep),
        )?;
    }
    Ok(())
}
