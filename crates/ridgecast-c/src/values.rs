//! Values

use crate::pointers::{Const, Mut, growable};
use crate::status::{Failure, Outcome, RidgecastStatus, guard};
use ridgecast::{Manifold, ObjectId, Part, Pose, QueryOptions, Region, Vec3};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// C's `bool`. Unlike Rust's, it may hold any byte.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Bool(u8);

impl Bool {
    pub fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Bool {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

/// Stands for no instance, triangle, rule, group or environment.
pub const RIDGECAST_NONE: i32 = -1;

pub fn or_none<T: TryInto<i64>>(number: Option<T>) -> i64 {
    number.and_then(|number| number.try_into().ok()).unwrap_or(RIDGECAST_NONE.into())
}

pub fn unless_none(number: i64, name: &str) -> Outcome<Option<u32>> {
    if number == i64::from(RIDGECAST_NONE) {
        return Ok(None);
    }
    let remedy = "use RIDGECAST_NONE, or 0 to 4294967295";
    let refusal = |_| Failure::invalid(format_args!("{name} is {number}; {remedy}"));
    number.try_into().map(Some).map_err(refusal)
}

/// A point or a direction.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl From<Vec3> for RidgecastVec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<RidgecastVec3> for Vec3 {
    fn from(RidgecastVec3 { x, y, z }: RidgecastVec3) -> Self {
        Self { x, y, z }
    }
}

/// A rotation, followed by a translation.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastPose {
    pub translation: RidgecastVec3,
    /// x, y, z and w, of any length but zero. {0, 0, 0, 1} does not turn.
    pub quaternion: [f64; 4],
}

impl RidgecastPose {
    pub fn pose(self) -> Outcome<Pose> {
        Ok(Pose::from_quaternion(self.quaternion, self.translation)?)
    }
}

impl From<Pose> for RidgecastPose {
    fn from(pose: Pose) -> Self {
        Self { translation: pose.translation().into(), quaternion: pose.quaternion() }
    }
}

/// A rectangle of lattice samples.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastRegion {
    /// The index of its south-west sample.
    pub origin: [i64; 2],
    /// Samples to the east and to the north.
    pub size: [u32; 2],
}

impl From<RidgecastRegion> for Region {
    fn from(region: RidgecastRegion) -> Self {
        Self::new(region.origin, region.size.map(|side| side as usize))
    }
}

/// No region is one of size zero.
impl From<Option<Region>> for RidgecastRegion {
    fn from(region: Option<Region>) -> Self {
        region.map_or_else(Self::default, |region| Self {
            origin: region.origin(),
            size: region.size().map(|side| side.try_into().unwrap_or(u32::MAX)),
        })
    }
}

/// Names a scattered object.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastObjectId {
    /// The index of its rule in the recipe, or RIDGECAST_NONE for no object.
    pub rule: i64,
    /// Its cell in that rule's own grid.
    pub cell: [i64; 2],
}

impl From<Option<ObjectId>> for RidgecastObjectId {
    fn from(id: Option<ObjectId>) -> Self {
        Self { rule: or_none(id.map(ObjectId::rule)), cell: id.map_or([0; 2], ObjectId::cell) }
    }
}

/// Which piece of a geometry was met.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastPart {
    /// In a scene, the instance. Otherwise RIDGECAST_NONE.
    pub instance: i64,
    /// A mesh's triangle. On ground, 0 for the cell's south-east triangle and 1 for its north-west one. Otherwise
    /// RIDGECAST_NONE.
    pub triangle: i64,
    /// Whether it is ground, and so has a cell.
    pub has_cell: Bool,
    /// The lattice index of the cell's south-west sample.
    pub cell: [i64; 2],
    /// In a forest, the object.
    pub object: RidgecastObjectId,
}

impl From<Option<Part>> for RidgecastPart {
    fn from(part: Option<Part>) -> Self {
        let cell = part.and_then(|part| part.cell());
        Self {
            instance: or_none(part.and_then(|part| part.instance()).map(|id| id.index())),
            triangle: or_none(part.and_then(|part| part.triangle())),
            has_cell: cell.is_some().into(),
            cell: cell.unwrap_or_default(),
            object: part.and_then(|part| part.object()).into(),
        }
    }
}

impl From<Part> for RidgecastPart {
    fn from(part: Part) -> Self {
        Some(part).into()
    }
}

impl Default for RidgecastPart {
    fn default() -> Self {
        None.into()
    }
}

/// One pair of points at which two things touch, overlap or are within a margin.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastContact {
    pub struct_size: usize,
    /// In a scene, the index of its pair among the collisions. Otherwise 0.
    pub pair: usize,
    /// Counts from 0 within the pair. The one to four contacts of a manifold share their normal.
    pub manifold: usize,
    /// From the first thing toward the second, of length 1.
    pub normal: RidgecastVec3,
    /// The point on the first thing.
    pub first: RidgecastVec3,
    /// The point on the second.
    pub second: RidgecastVec3,
    /// How far the second must move along the normal to part them here. Negative within a margin.
    pub depth: f64,
    pub part: RidgecastPart,
    /// A hash that stays the same from frame to frame while the same features touch, for warm starts. Do not store it.
    pub id: u64,
}
growable!(RidgecastContact, id);

pub fn contact_count(manifolds: &[Manifold]) -> usize {
    manifolds.iter().map(|manifold| manifold.contacts().len()).sum()
}

pub fn contacts_of(pair: usize, manifolds: &[Manifold]) -> impl Iterator<Item = RidgecastContact> {
    manifolds.iter().enumerate().flat_map(move |(index, manifold)| {
        manifold.contacts().iter().map(move |contact| RidgecastContact {
            struct_size: 0,
            pair,
            manifold: index,
            normal: manifold.normal.into(),
            first: contact.points[0].into(),
            second: contact.points[1].into(),
            depth: contact.depth,
            part: contact.part.into(),
            id: BuildHasherDefault::<DefaultHasher>::new().hash_one(contact.id()),
        })
    })
}

/// Makes a query pass over some of a scene's instances. Wherever a function takes these, NULL sees everything.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastQueryOptions {
    pub struct_size: usize,
    /// Sees only instances on one of these layers, a bit each; by default all.
    pub layers: u64,
    /// Passes over this group; by default RIDGECAST_NONE.
    pub exclude_group: i64,
    /// Sees only this environment and the shared instances; by default RIDGECAST_NONE, which sees all.
    pub environment: i64,
}
growable!(RidgecastQueryOptions, environment);

const EVERYTHING: RidgecastQueryOptions = RidgecastQueryOptions {
    struct_size: 0,
    layers: u64::MAX,
    exclude_group: RIDGECAST_NONE as i64,
    environment: RIDGECAST_NONE as i64,
};

impl Const<RidgecastQueryOptions> {
    pub fn query(&self) -> Outcome<QueryOptions<'static>> {
        let given = self.read_optional(EVERYTHING, "options")?;
        let mut options = QueryOptions::default().on_layers(given.layers);
        if let Some(group) = unless_none(given.exclude_group, "exclude_group")? {
            options = options.excluding_group(group);
        }
        if let Some(environment) = unless_none(given.environment, "environment")? {
            options = options.in_environment(environment);
        }
        Ok(options)
    }
}

/// Fills in the options that see everything.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_query_options_default(
    options: Mut<RidgecastQueryOptions>,
) -> RidgecastStatus {
    guard(|| options.record("options")?.put(EVERYTHING))
}
