//! A square of the forest: a range that holds its objects, and once it is filled, the objects in their buckets.

use super::models::Solid;
use crate::math::{Pose, Rect, Region, Vec3, greater, lesser};
use crate::query::ObjectId;
use crate::terrain::{Object, Scatter};
use crate::volume::Aabb;

/// A patch is 2 to this power buckets wide.
pub(super) const PATCH_SHIFT: u32 = 4;
const BUCKETS: usize = 1 << (2 * PATCH_SHIFT);
/// A model is bounded by this many stacked cylinders.
const BANDS: usize = 8;

/// A rule's model, with its bounds at a scale of 1.
pub(super) struct Kind {
    pub solid: Solid,
    pub radius: f64,
    pub heights: [f64; 2],
    /// The radius of each band of heights. Rays that pass under a crown need not enter the model.
    radii: [f64; BANDS],
    bands_per_metre: f64,
}

impl Kind {
    /// `None` if the model has no surface.
    pub fn new(solid: Solid) -> Option<Self> {
        let bounds = solid.geometry().bounds()?;
        let (heights, across) =
            ([bounds.min().z, bounds.max().z], |at: Vec3| (at.x * at.x + at.y * at.y).sqrt());
        let bands_per_metre =
            BANDS as f64 / greater(heights[1] - heights[0], f64::MIN_POSITIVE.sqrt());
        let mut kind = Self { solid, radius: 0.0, heights, radii: [0.0; BANDS], bands_per_metre };
        let mut radii = [0.0; BANDS];
        match &kind.solid {
            Solid::Convex(_) => radii.fill(across(bounds.min().abs().greater(bounds.max().abs()))),
            Solid::Mesh(mesh) => mesh.triangles().for_each(|corners| {
                let own = Aabb::of_points(corners);
                let radius = corners.map(across).into_iter().fold(0.0, greater);
                radii[kind.bands([own.min().z, own.max().z])]
                    .iter_mut()
                    .for_each(|most| *most = greater(*most, radius));
            }),
        }
        (kind.radius, kind.radii) = (radii.into_iter().fold(0.0, greater), radii);
        Some(kind)
    }

    #[inline]
    fn bands(&self, heights: [f64; 2]) -> std::ops::RangeInclusive<usize> {
        let [low, high] = heights.map(|height| {
            (((height - self.heights[0]) * self.bands_per_metre) as usize).min(BANDS - 1)
        });
        low..=high
    }

    /// The greatest radius between two heights.
    #[inline]
    pub fn radius_within(&self, heights: [f64; 2]) -> f64 {
        self.radii[self.bands(heights)].iter().copied().fold(0.0, greater)
    }
}

/// An object in a patch.
pub(super) struct Stand {
    pub position: Vec3,
    /// The upright cylinder around it, which is padded by more than any rounding of a search.
    pub radius: f64,
    pub heights: [f64; 2],
    pub scale: f64,
    heading: [f64; 2],
    pub id: ObjectId,
}

impl Stand {
    fn new(object: &Object, kind: &Kind, pad: f64) -> Self {
        let &Object { id, position, yaw, scale } = object;
        let ([low, high], pad) = (
            kind.heights.map(|height| position.z + height * scale),
            pad + 1e-12 * position.z.abs(),
        );
        Self {
            position,
            radius: kind.radius * scale + pad,
            heights: [low - pad, high + pad],
            scale,
            heading: Pose::heading(yaw),
            id,
        }
    }

    #[inline]
    pub fn pose(&self) -> Pose {
        Pose::with_heading(self.heading, self.position)
    }

    #[inline]
    pub fn rect(&self) -> Rect {
        Rect::at([self.position.x, self.position.y]).grown(self.radius)
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        upright(&self.rect(), self.heights)
    }
}

#[inline]
pub(super) fn upright(&Rect { low, high }: &Rect, [bottom, top]: [f64; 2]) -> Aabb {
    Aabb::from_ordered(Vec3::new(low[0], low[1], bottom), Vec3::new(high[0], high[1], top))
}

pub(super) struct Patch {
    /// Its width as a power of two of buckets, and its index among such squares.
    pub key: (u32, [i64; 2]),
    /// Holds all objects that reach into it. It is inverted if there are none.
    pub heights: [f64; 2],
    /// `None` until a query comes within those heights.
    pub contents: Option<Contents>,
}

/// Every object whose cylinder's box meets a bucket is listed in it.
pub(super) struct Contents {
    stands: Vec<Stand>,
    /// Where each bucket's list starts, and then the end of the last.
    starts: Vec<u32>,
    lists: Vec<u32>,
    /// The range of each bucket's objects.
    pub heights: Vec<[f64; 2]>,
}

/// The place of a bucket within its patch.
#[inline]
pub(super) fn slot_of([x, y]: [i64; 2]) -> usize {
    let within = |at: i64| at as usize % (1 << PATCH_SHIFT);
    within(y) << PATCH_SHIFT | within(x)
}

/// The buckets of a patch.
pub(super) fn buckets_of(patch: [i64; 2]) -> Region {
    Region::new(patch.map(|at| at << PATCH_SHIFT), [1 << PATCH_SHIFT; 2])
}

pub(super) fn square(bucket: f64, index: [i64; 2], shift: u32) -> Rect {
    let corner = |ahead: i64| index.map(|at| ((at + ahead) << shift) as f64 * bucket);
    Rect { low: corner(0), high: corner(1) }
}

impl Contents {
    #[inline]
    pub fn in_bucket(&self, slot: usize) -> impl Iterator<Item = &Stand> {
        let list = &self.lists[self.starts[slot] as usize..self.starts[slot + 1] as usize];
        list.iter().map(|&index| &self.stands[index as usize])
    }
}

impl Patch {
    /// About the size of one that is full.
    pub const USUAL_BYTES: usize = 64 << 10;

    /// With its share of the cache's table.
    pub fn bytes(&self) -> usize {
        use crate::memory::held;
        let contents = |own: &Contents| {
            held(&own.stands) + held(&own.starts) + held(&own.lists) + held(&own.heights)
        };
        size_of::<Self>() + 128 + self.contents.as_ref().map_or(0, contents)
    }
}

impl super::Forest {
    /// The side of a square of `1 << shift` buckets.
    #[inline]
    pub(super) fn side(&self, shift: u32) -> f64 {
        self.bucket * f64::from(1u32 << shift)
    }

    pub(super) fn square(&self, index: [i64; 2], shift: u32) -> Rect {
        square(self.bucket, index, shift)
    }

    #[inline]
    pub(super) fn bucket_at(&self, position: [f64; 2]) -> [i64; 2] {
        /// Far beyond all objects, and far from overflow.
        const FARTHEST: f64 = (1u64 << 55) as f64;
        position.map(|at| (at / self.bucket).clamp(-FARTHEST, FARTHEST).floor() as i64)
    }

    #[inline]
    pub(super) fn buckets_under(&self, rect: &Rect) -> Region {
        let (first, last) = (self.bucket_at(rect.low), self.bucket_at(rect.high));
        Region::from_corners(first, last)
    }

    /// Covers the rounding of a search near a rectangle.
    #[inline]
    pub(super) fn pad(&self, rect: &Rect) -> f64 {
        1e-4 * self.bucket + 64.0 * f64::EPSILON * rect.magnitude()
    }

    /// A square with only its range, which the bounds of the ground give.
    pub(super) fn bounded_patch(&self, key @ (shift, index): (u32, [i64; 2])) -> Patch {
        let rect = self.square(index, shift);
        let pad = 4.0 * self.pad(&rect);
        let samples = rect
            .grown(self.radius + pad)
            .samples(&self.terrain.lattice(), self.terrain.max_index());
        let heights = samples.map_or([f64::INFINITY, f64::NEG_INFINITY], |samples| {
            let [low, high] = self.terrain.range_over(samples);
            let pad = pad + 1e-9 * greater(-low, high);
            [low + self.reach[0] - pad, high + self.reach[1] + pad]
        });
        Patch { key, heights, contents: None }
    }

    /// Places the objects of a patch. Its range is then tight.
    pub(super) fn placed_patch(&self, index: [i64; 2]) -> Patch {
        let (rect, own, mut stands) =
            (self.square(index, PATCH_SHIFT), buckets_of(index), Vec::new());
        let scatter = Scatter::new(&self.terrain);
        let placed = scatter.placer().and_then(|mut placer| {
            for (number, (kind, rule)) in
                self.kinds.iter().zip(&self.terrain.recipe().scatter).enumerate()
            {
                let Some(kind) = kind else { continue };
                let around = rect.grown(kind.radius * rule.scale[1]);
                placer.for_each(number, &around.grown(4.0 * self.pad(&around)), &mut |object| {
                    // The pad depends on the object alone, so every patch gives it the same buckets.
                    let stand = Stand::new(
                        &object,
                        kind,
                        self.pad(&Rect::at([object.position.x, object.position.y])),
                    );
                    stands.extend(self.buckets_under(&stand.rect()).overlap(&own).map(|_| stand));
                })?;
            }
            Ok(())
        });
        // Placing asks for no more memory than a few lists of the size of the patch's own.
        placed.expect("memory for a patch");
        stands.shrink_to_fit();

        let slots = |stand: &Stand| {
            self.buckets_under(&stand.rect())
                .overlap(&own)
                .into_iter()
                .flat_map(|all| all.indices())
                .map(slot_of)
        };
        let (mut starts, mut heights) =
            (vec![0; BUCKETS + 1], vec![[f64::INFINITY, f64::NEG_INFINITY]; BUCKETS]);
        stands.iter().flat_map(slots).for_each(|slot| starts[slot] += 1);
        (1..=BUCKETS).for_each(|slot| starts[slot] += starts[slot - 1]);
        let mut lists = vec![0; starts[BUCKETS] as usize];
        let widen = |[low, high]: [f64; 2], other: &[f64; 2]| {
            [lesser(low, other[0]), greater(high, other[1])]
        };
        for (number, stand) in stands.iter().enumerate().rev() {
            for slot in slots(stand) {
                starts[slot] -= 1;
                (lists[starts[slot] as usize], heights[slot]) =
                    (number as u32, widen(heights[slot], &stand.heights));
            }
        }
        let whole = heights.iter().fold(heights[0], widen);
        Patch {
            key: (PATCH_SHIFT, index),
            heights: whole,
            contents: Some(Contents { stands, starts, lists, heights }),
        }
    }
}
