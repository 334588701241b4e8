//! An instance as eight quads.
//!
//! | Quad | Holds |
//! |---|---|
//! | 0 to 2 | The pose's axes, mirrored as the instance is; and the half extent, the pad's share and the scale |
//! | 3 | The centre in fixed point, and the kind |
//! | 4 | The layers, the group, and a word with 1 if it has a group, plus twice one more than its environment |
//! | 5 to 7 | What its kind needs |

use super::frame::Frame;
use super::tree::triangle_quads;
use super::{largest, magnitudes, quad_of};
use crate::heap::Quad;
use crate::shader::Contents;
use ridgecast::internals::state::Dimensions;
use ridgecast::limits::MAX_ENVIRONMENTS;
use ridgecast::{Aabb, Error, HeightField, Pose, Vec3};

pub(crate) const RECORD_QUADS: usize = 8;

/// A corner's place across a ray gathers 14 roundings of 2^-24, each of a coordinate no larger than the ray's
/// origin plus the half extent: 3 in each of two coordinates, 2 in the direction, 5 in a division and 1 in a product.
const PAD_SHARE: f32 = 16.0 / (1 << 24) as f32;
/// Turning the origin and the direction adds about 36 more, and a scale 2.
const TURNED_PAD_SHARE: f32 = 4.0 * PAD_SHARE;

#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    Nothing,
    Field { field: &'a HeightField, address: usize, top_level: u32 },
    Tree { address: usize },
    Shape(Dimensions<'a>),
}

impl Form<'_> {
    pub fn add_to(&self, contents: &mut Contents) {
        match self {
            Self::Nothing => {}
            Self::Field { .. } => contents.has_fields = true,
            Self::Tree { .. } => contents.has_trees = true,
            Self::Shape(_) => contents.has_shapes = true,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub form: Form<'a>,
    /// The point of its own frame from which its coordinates count, and how far they reach.
    pub centre: Vec3,
    pub half_extents: Vec3,
    pub pose: Pose,
    pub scale: Vec3,
    pub layers: u64,
    pub group: Option<u32>,
    pub environment: Option<u32>,
}

pub(crate) fn masks(layers: u64, group: Option<u32>, environment: Option<u32>) -> Quad {
    let flags = u32::from(group.is_some())
        | environment.map_or(0, |number| number.min(MAX_ENVIRONMENTS) + 1) << 1;
    [layers as u32, (layers >> 32) as u32, group.unwrap_or(0), flags]
}

pub(crate) fn product(one: Vec3, other: Vec3) -> Vec3 {
    Vec3::new(one.x * other.x, one.y * other.y, one.z * other.z)
}

impl Record<'_> {
    pub fn placed_centre(&self) -> Vec3 {
        self.pose.transform_point(product(self.centre, self.scale))
    }

    pub fn scaled_half_extents(&self) -> Vec3 {
        product(self.half_extents, magnitudes(self.scale))
    }

    pub fn bounds(&self) -> Result<Aabb, Error> {
        let ([x, y, z], half) = (self.pose.axes().map(magnitudes), self.scaled_half_extents());
        let (centre, reach) = (self.placed_centre(), x * half.x + y * half.y + z * half.z);
        Aabb::new(centre - reach, centre + reach)
    }

    pub fn magnitude(&self) -> f64 {
        largest(self.pose.translation())
            + largest(product(self.centre, self.scale))
            + largest(self.scaled_half_extents())
    }

    /// Its kind, and the three quads that this needs, with lengths in this unit.
    pub fn details(&self, unit: f64) -> (u32, [Quad; 3]) {
        let (size, none) = (magnitudes(self.scale), Quad::default());
        let scale = size / unit;
        let sized = |kind: u32, half: [f64; 3]| {
            (kind, [quad_of(product(half.into(), scale), 0), none, none])
        };
        // The numbers are those of `probe.wgsl`.
        match self.form {
            Form::Nothing | Form::Shape(Dimensions::Hull { .. }) => (0, [none; 3]),
            Form::Field { field, address, top_level } => {
                let [columns, rows] = field.region().size().map(|samples| samples as u32 - 1);
                let [east, north] = field.lattice().cell_size().map(|metres| metres * scale.z);
                let lengths = quad_of(Vec3::new(east, north, self.centre.z), 0);
                (1, [[columns, rows, address as u32, top_level], lengths, none])
            }
            Form::Tree { address } => (2, [quad_of(scale, address as u32), none, none]),
            Form::Shape(Dimensions::Triangle(corners)) => {
                let corners = corners.map(|corner| product(corner - self.centre, size / size.z));
                (3, triangle_quads(corners, Vec3::ZERO, 0, true))
            }
            Form::Shape(Dimensions::Capsule { radius, half_height }) => {
                sized(4, [radius, radius, half_height])
            }
            Form::Shape(Dimensions::Cylinder { radius, half_height }) => {
                sized(5, [radius, radius, half_height])
            }
            Form::Shape(Dimensions::Cuboid { half_extents }) => sized(6, half_extents.into()),
        }
    }

    /// The pose's axes, mirrored as the instance is.
    pub fn axes(&self) -> [Vec3; 3] {
        [0, 1, 2].map(|axis| self.pose.axes()[axis] * self.scale.to_array()[axis].signum())
    }

    /// Whether a ray comes into its frame without any rounding by its axes or its scale.
    pub fn is_exact(&self) -> bool {
        magnitudes(self.scale).to_array() == [1.0; 3]
            && self
                .pose
                .axes()
                .iter()
                .flat_map(|axis| axis.to_array())
                .all(|entry| entry.fract() == 0.0)
    }

    pub fn quads(&self, frame: &Frame) -> [Quad; RECORD_QUADS] {
        let ((kind, [first, second, third]), axes) = (self.details(frame.unit), self.axes());
        [
            quad_of(axes[0], ((largest(self.scaled_half_extents()) / frame.unit) as f32).to_bits()),
            quad_of(axes[1], if self.is_exact() { PAD_SHARE } else { TURNED_PAD_SHARE }.to_bits()),
            quad_of(axes[2], ((self.scale.z.abs() / frame.unit) as f32).to_bits()),
            frame.fixed(self.placed_centre(), kind),
            masks(self.layers, self.group, self.environment),
            first,
            second,
            third,
        ]
    }
}
