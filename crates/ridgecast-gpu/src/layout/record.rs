//! An instance as eight quads.
//!
//! | Quad | Holds |
//! |---|---|
//! | 0 to 2 | The pose's axes; and the half extent, the pad's share and the scale |
//! | 3 | The centre in fixed point, and the kind |
//! | 4 | The layers, the group, and 1 if it has one |
//! | 5 to 7 | What its kind needs |

use super::frame::Frame;
use super::tree::triangle_quads;
use super::{largest, magnitudes, quad_of};
use crate::heap::Quad;
use ridgecast::internals::state::Dimensions;
use ridgecast::{Aabb, Error, HeightField, Pose, Vec3};

pub(crate) const RECORD_QUADS: usize = 8;

/// A corner's place across a ray gathers 14 roundings of 2^-24, each of a coordinate no larger than the ray's
/// origin plus the half extent: 3 in each of two coordinates, 2 in the direction, 5 in a division and 1 in a product.
const PAD_SHARE: f32 = 16.0 / (1 << 24) as f32;
/// Turning the origin and the direction adds about 36 more.
const TURNED_PAD_SHARE: f32 = 4.0 * PAD_SHARE;

#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    Nothing,
    Field { field: &'a HeightField, address: usize, top_level: u32 },
    Tree { address: usize },
    Shape(Dimensions<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub form: Form<'a>,
    /// The point of its own frame from which its coordinates count, and how far they reach.
    pub centre: Vec3,
    pub half_extents: Vec3,
    pub pose: Pose,
    pub layers: u64,
    pub group: Option<u32>,
}

pub(crate) fn masks(layers: u64, group: Option<u32>) -> Quad {
    [layers as u32, (layers >> 32) as u32, group.unwrap_or(0), group.is_some().into()]
}

impl Record<'_> {
    pub fn bounds(&self) -> Result<Aabb, Error> {
        let ([x, y, z], half) = (self.pose.axes().map(magnitudes), self.half_extents);
        let (centre, reach) =
            (self.pose.transform_point(self.centre), x * half.x + y * half.y + z * half.z);
        Aabb::new(centre - reach, centre + reach)
    }

    pub fn magnitude(&self) -> f64 {
        largest(self.pose.translation()) + largest(self.centre) + largest(self.half_extents)
    }

    pub fn quads(&self, frame: &Frame) -> [Quad; RECORD_QUADS] {
        let (scale, none) = (1.0 / frame.unit, Quad::default());
        let sized =
            |kind: u32, size: [f64; 3]| (kind, [quad_of(Vec3::from(size) * scale, 0), none, none]);
        // The numbers are those of `instance.wgsl`.
        let (kind, [first, second, third]) = match self.form {
            Form::Nothing | Form::Shape(Dimensions::Hull { .. }) => (0, [none; 3]),
            Form::Field { field, address, top_level } => {
                let [columns, rows] = field.region().size().map(|samples| samples as u32 - 1);
                let [east, north] = field.lattice().cell_size().map(|metres| metres * scale);
                let lengths = quad_of(Vec3::new(east, north, self.centre.z), 0);
                (1, [[columns, rows, address as u32, top_level], lengths, none])
            }
            Form::Tree { address } => (2, [[address as u32, 0, 0, 0], none, none]),
            Form::Shape(Dimensions::Triangle(corners)) => {
                (3, triangle_quads(corners, self.centre, 0, true))
            }
            Form::Shape(Dimensions::Capsule { radius, half_height }) => {
                sized(4, [radius, radius, half_height])
            }
            Form::Shape(Dimensions::Cylinder { radius, half_height }) => {
                sized(5, [radius, radius, half_height])
            }
            Form::Shape(Dimensions::Cuboid { half_extents }) => sized(6, half_extents.into()),
        };
        let axes = self.pose.axes();
        let is_upright =
            axes.iter().flat_map(|axis| axis.to_array()).all(|entry| entry.fract() == 0.0);
        [
            quad_of(axes[0], ((largest(self.half_extents) * scale) as f32).to_bits()),
            quad_of(axes[1], if is_upright { PAD_SHARE } else { TURNED_PAD_SHARE }.to_bits()),
            quad_of(axes[2], (scale as f32).to_bits()),
            frame.fixed(self.pose.transform_point(self.centre), kind),
            masks(self.layers, self.group),
            first,
            second,
            third,
        ]
    }
}
