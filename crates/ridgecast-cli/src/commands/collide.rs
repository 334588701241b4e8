//! `ridgecast collide`.

use crate::console::{note, print_facts};
use crate::failure::Failure;
use crate::operand::{Operand, Solid, open_pair};
use crate::reading::InputFlags;
use crate::values;
use ridgecast::{Geometry, Placed, Pose, Vec3, distance};
use ridgecast_io::Frame;
use serde_json::{Value, json};

/// Tell whether two things overlap, how far apart or how deep they are, and when a moving one hits
#[derive(clap::Args)]
#[command(after_help = "Shapes are centred on the origin:
  sphere:R  box:HX,HY,HZ  capsule:R,H  cylinder:R,H  hull:FILE
HX, HY and HZ are half extents, and H is half the axis, along z.

Examples:
  ridgecast collide box:1,1,1 sphere:0.5 --move 1.25,0,0
  ridgecast collide alps.toml capsule:0.4,0.5 --move 500,500,4000 --sweep 0,0,-5000 --json")]
pub struct Collide {
    /// A shape, height map, recipe, mesh or scene, which stays where it is
    #[arg(value_parser = Operand::parse)]
    a: Operand,
    /// Another, which is turned and then moved
    #[arg(value_parser = Operand::parse)]
    b: Operand,
    /// Turn B by degrees about the fixed x, y and z axes, in that order
    #[arg(long, value_name = "RX,RY,RZ", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    rotate: Option<[f64; 3]>,
    /// Then move B, in a map's own coordinates
    #[arg(long = "move", value_name = "X,Y,Z", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    translation: Option<[f64; 3]>,
    /// Also find the first touch as B moves on by these metres; A or B must be a shape
    #[arg(long, value_name = "DX,DY,DZ", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    sweep: Option<[f64; 3]>,
    /// Stop the sweep this far short, and let a shape that rests this near slide along
    #[arg(long, value_name = "M", value_parser = values::positive, requires = "sweep", allow_hyphen_values = true)]
    margin: Option<f64>,
    /// How deep the ground of a height map or recipe is solid [default: without end]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    thickness: Option<f64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: InputFlags,
}

/// The convex one of the two operands, placed in the frame of the other.
struct Approach<'a> {
    target: &'a dyn Geometry,
    target_pose: Pose,
    shape: Placed<'a>,
    is_shape_a: bool,
}

impl Collide {
    pub fn run(self) -> Result<(), Failure> {
        let pose_at =
            |translation| Pose::from_degrees(self.rotate.unwrap_or_default(), translation);
        let translation = Vec3::from(self.translation.unwrap_or_default());
        pose_at(translation)?;
        if self.sweep.is_some()
            && matches!((&self.a, &self.b), (Operand::File(_), Operand::File(_)))
        {
            return Err(Failure::wrong_call(
                "--sweep needs a convex shape as A or B; for a mesh, try hull:FILE",
            ));
        }
        let ([a, b], frame) = open_pair(self.a, self.b, &self.reading, self.thickness)?;
        let pose = pose_at(frame.to_metres(translation))?;
        let gap = distance(a.geometry(), &Pose::IDENTITY, b.geometry(), &pose)?;
        if gap.is_none() {
            note(
                "there is no distance: one of the two is empty, or beyond an endless terrain's reach",
            );
        }
        let mut facts = vec![
            ("overlap", json!(gap.is_some_and(|gap| gap.distance == 0.0))),
            ("distance", json!(gap.map(|gap| gap.distance))),
            ("points", json!(gap.map(|gap| gap.points.map(|point| numbers(frame.to_own(point)))))),
        ];
        if let Some(approach) = Approach::new(&a, &b, pose) {
            facts.extend(approach.contact_facts(&frame));
            if let Some(motion) = self.sweep {
                facts.push((
                    "impact",
                    json!(approach.impact(motion.into(), self.margin.unwrap_or(0.0))?),
                ));
            }
        }
        print_facts(facts, self.json).map_err(Failure::other)
    }
}

impl<'a> Approach<'a> {
    fn new(a: &'a Solid, b: &'a Solid, pose: Pose) -> Option<Self> {
        let (target, target_pose, shape, is_shape_a) = match (a, b) {
            (_, Solid::Convex(shape)) => (a, Pose::IDENTITY, shape.at(pose), false),
            (Solid::Convex(shape), _) => (b, pose, shape.at(pose.inverse()), true),
            _ => return None,
        };
        Some(Self { target: target.geometry(), target_pose, shape, is_shape_a })
    }

    fn contact_facts(&self, frame: &Frame) -> [(&'static str, Value); 3] {
        let (mut manifolds, mut contacts) = (Vec::new(), Vec::new());
        self.target.contacts(&self.shape, &mut manifolds);
        for manifold in
            manifolds.into_iter().map(|each| if self.is_shape_a { each.flipped() } else { each })
        {
            let normal = numbers(self.target_pose.transform_vector(manifold.normal));
            contacts.extend(manifold.contacts().iter().map(|contact| {
                (
                    contact.depth.max(0.0),
                    normal,
                    contact.points.map(|point| {
                        numbers(frame.to_own(self.target_pose.transform_point(point)))
                    }),
                )
            }));
        }
        contacts.sort_by(|one, other| other.0.total_cmp(&one.0));
        let listed = contacts.iter().map(
            |(depth, normal, points)| json!({ "depth": depth, "normal": normal, "points": points }),
        );
        [
            ("depth", json!(contacts.first().map(|deepest| deepest.0))),
            ("normal", json!(contacts.first().map(|deepest| deepest.1))),
            ("contacts", listed.collect()),
        ]
    }

    fn impact(&self, motion_of_b: Vec3, margin: f64) -> Result<Option<f64>, Failure> {
        let motion = if self.is_shape_a { -motion_of_b } else { motion_of_b };
        let sweep = self
            .shape
            .with_margin(margin)?
            .moving(self.target_pose.inverse().transform_vector(motion))?;
        Ok(self.target.sweep(&sweep).map(|impact| impact.fraction))
    }
}

/// Adding zero turns -0 into 0.
fn numbers(vector: Vec3) -> [f64; 3] {
    (vector + Vec3::ZERO).to_array()
}
