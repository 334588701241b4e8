//! What a query touched.

use crate::error::{Error, check_range};
use crate::handles::Handle;
use crate::limits::{MAX_MODEL_TRIANGLES, MAX_SCATTER_RULES};
use std::fmt;

/// Names an instance of a [`Scene`](crate::Scene) until it is removed, and nothing after that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub(crate) Handle);

impl InstanceId {
    /// A place for it in your own arrays. Indices count up from 0, and those of removed instances are
    /// used again.
    #[inline]
    pub fn index(self) -> usize {
        self.0.index as usize
    }
}

/// Names a scattered [`Object`](crate::Object), for as long as its rule keeps its place, its name and its density.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    rule: u8,
    cell: [i64; 2],
}

impl ObjectId {
    /// No cell is farther from zero, so that a [`Part`] has room for it.
    pub(crate) const MAX_CELL: i64 = (1 << 43) - 1;

    /// The id with these numbers.
    ///
    /// # Errors
    /// If no object could have them.
    pub fn new(rule: usize, cell: [i64; 2]) -> Result<Self, Error> {
        check_range("the object's rule", rule, 0..=MAX_SCATTER_RULES - 1)?;
        cell.iter().try_for_each(|&at| {
            check_range("the object's cell", at, -Self::MAX_CELL..=Self::MAX_CELL)
        })?;
        Ok(Self::of_valid(rule, cell))
    }

    #[inline]
    pub(crate) fn of_valid(rule: usize, cell: [i64; 2]) -> Self {
        Self { rule: rule as u8, cell }
    }

    /// The index of its rule in the recipe.
    #[inline]
    pub fn rule(self) -> usize {
        self.rule.into()
    }

    /// Each rule has a grid of its own, with at most one object in a cell.
    #[inline]
    pub fn cell(self) -> [i64; 2] {
        self.cell
    }
}

/// Which piece of a geometry was hit.
///
/// It prints as `X:Y:K` for ground: the cell and the triangle within it. On a mesh it prints as
/// the triangle's index, and on a convex shape as 0. A scattered object puts `RULE/X/Y/` before that. The
/// instance is not printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part {
    instance: Option<InstanceId>,
    /// A cell's x, or a mesh's triangle. An object has its cell's x above the triangle.
    number: i64,
    /// A cell's y above two bits for the kind, which keeps a hit small. An object has its cell's y, its rule and a set
    /// bit above those two.
    code: i64,
}

const KINDS: i64 = 4;
const NORTH_WEST: i64 = 1;
const MESH: i64 = 2;
const WHOLE: i64 = 3;
const OBJECT: i64 = 4;
const TRIANGLE_BITS: u32 = MAX_MODEL_TRIANGLES.ilog2();

impl Part {
    /// A convex shape, or all of a mesh.
    pub(crate) const WHOLE: Self = Self { instance: None, number: 0, code: WHOLE };

    #[inline]
    pub(crate) fn ground([x, y]: [i64; 2], north_west: bool) -> Self {
        Self { instance: None, number: x, code: y << 2 | i64::from(north_west) }
    }

    #[inline]
    pub(crate) fn of_mesh(triangle: u32) -> Self {
        Self { instance: None, number: triangle.into(), code: MESH }
    }

    #[inline]
    pub(crate) fn of_instance(self, instance: Option<InstanceId>) -> Self {
        Self { instance, ..self }
    }

    /// This part of a model, as that of one object.
    #[inline]
    pub(crate) fn of_object(self, ObjectId { rule, cell: [x, y] }: ObjectId) -> Self {
        let code = y << 11 | i64::from(rule) << 3 | OBJECT | self.code;
        Self { number: x << TRIANGLE_BITS | self.number, code, ..self }
    }

    #[inline]
    fn is_of_an_object(&self) -> bool {
        self.code & (OBJECT | MESH) == OBJECT | MESH
    }

    /// In a [`Forest`](crate::Forest), the object, unless this is the ground.
    #[inline]
    pub fn object(&self) -> Option<ObjectId> {
        let id = || ObjectId {
            rule: (self.code >> 3) as u8,
            cell: [self.number >> TRIANGLE_BITS, self.code >> 11],
        };
        self.is_of_an_object().then(id)
    }

    #[inline]
    fn kind(&self) -> i64 {
        self.code.rem_euclid(KINDS)
    }

    /// In a scene, the instance.
    #[inline]
    pub fn instance(&self) -> Option<InstanceId> {
        self.instance
    }

    /// On ground, the lattice index of the cell's south-west sample.
    #[inline]
    pub fn cell(&self) -> Option<[i64; 2]> {
        (self.kind() <= NORTH_WEST).then_some([self.number, self.code.div_euclid(KINDS)])
    }

    /// On a mesh, the triangle's index as it was given. On ground, 0 for the cell's south-east
    /// triangle and 1 for its north-west one.
    #[inline]
    pub fn triangle(&self) -> Option<usize> {
        match self.kind() {
            WHOLE => None,
            MESH if self.is_of_an_object() => Some(self.number as usize % MAX_MODEL_TRIANGLES),
            MESH => Some(self.number as usize),
            half => Some(half as usize),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cell() {
            Some([x, y]) => write!(formatter, "{x}:{y}:{}", self.kind()),
            None if let Some(ObjectId { rule, cell: [x, y] }) = self.object() => {
                write!(formatter, "{rule}/{x}/{y}/{}", self.triangle().unwrap_or(0))
            }
            None => write!(formatter, "{}", self.number),
        }
    }
}

impl fmt::Debug for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.instance {
            Some(instance) => write!(formatter, "Part({self} of {instance:?})"),
            None => write!(formatter, "Part({self})"),
        }
    }
}
