//! What a query touched.

use crate::handles::Handle;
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

/// Which piece of a geometry was hit.
///
/// It prints as `X:Y:K` for ground: the cell and the triangle within it. On a mesh it prints as
/// the triangle's index, and on a convex shape as 0. The instance is not printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part {
    instance: Option<InstanceId>,
    /// A cell's x, or a mesh's triangle.
    number: i64,
    /// A cell's y above two bits for the kind, which keeps a hit small.
    code: i64,
}

const KINDS: i64 = 4;
const NORTH_WEST: i64 = 1;
const MESH: i64 = 2;
const WHOLE: i64 = 3;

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
            MESH => Some(self.number as usize),
            half => Some(half as usize),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cell() {
            Some([x, y]) => write!(formatter, "{x}:{y}:{}", self.kind()),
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
