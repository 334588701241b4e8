//! What a sensor looks at.

use ridgecast::{Convex, Forest, Geometry, HeightField, Mesh, Scene, Terrain};

/// What a sensor looks at. A reference to any geometry converts into it. Pass ground as a
/// [`HeightField`] or a [`Terrain`] and not as a `dyn Geometry`: a LiDAR that stands still can then
/// be rasterised, which is faster.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub(super) geometry: &'a dyn Geometry,
    pub(super) ground: Option<GroundKind<'a>>,
}

#[derive(Clone, Copy)]
pub(super) enum GroundKind<'a> {
    Stored(&'a HeightField),
    Endless(&'a Terrain),
}

impl<'a> From<&'a HeightField> for Surroundings<'a> {
    fn from(field: &'a HeightField) -> Self {
        Self { geometry: field, ground: Some(GroundKind::Stored(field)) }
    }
}

impl<'a> From<&'a Terrain> for Surroundings<'a> {
    fn from(terrain: &'a Terrain) -> Self {
        Self { geometry: terrain, ground: Some(GroundKind::Endless(terrain)) }
    }
}

macro_rules! without_a_grid {
    ($($kind:ty),*) => {$(
        impl<'a> From<&'a $kind> for Surroundings<'a> {
            fn from(geometry: &'a $kind) -> Self {
                Self { geometry, ground: None }
            }
        }
    )*};
}
without_a_grid!(Mesh, Convex, Scene, Forest, dyn Geometry);
