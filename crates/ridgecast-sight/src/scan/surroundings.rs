//! What a sensor looks at.

use super::patch::Patch;
use crate::ground::Grid;
use ridgecast::{Convex, Geometry, HeightField, Mesh, Region, Scene, Terrain, Vec3};
use std::borrow::Cow;

/// Any geometry, made with `into()`. Ground that is given as a [`HeightField`] or a [`Terrain`] is scanned faster
/// than the same as a `dyn Geometry`.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub(super) geometry: &'a dyn Geometry,
    ground: Option<Kind<'a>>,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Stored(&'a HeightField),
    Endless(&'a Terrain),
}

impl<'a> Surroundings<'a> {
    /// The circle reaches as far as `range`, or as holds `most_cells`.
    pub(super) fn patch(&self, centre: Vec3, range: f64, most_cells: usize) -> Option<Patch<'a>> {
        let lattice = match self.ground? {
            Kind::Stored(field) => field.lattice(),
            Kind::Endless(terrain) => terrain.lattice(),
        };
        let ([dx, dy], position) = (lattice.cell_size(), [centre.x, centre.y]);
        let radius = range.min((most_cells as f64 * dx * dy / std::f64::consts::PI).sqrt());
        let (region, heights, floor) = match self.ground? {
            Kind::Stored(field) => {
                (field.region(), Cow::Borrowed(field.heights()), field.height_at(position))
            }
            Kind::Endless(terrain) => {
                let first = [0, 1].map(|axis| {
                    ((position[axis] - radius - lattice.origin()[axis]) / [dx, dy][axis]) as i64 - 2
                });
                let region =
                    Region::new(first, [dx, dy].map(|cell| (2.0 * radius / cell) as usize + 6));
                (region, terrain.heights(region).ok()?.into(), terrain.height_at(position))
            }
        };
        Some(Patch {
            grid: Grid { heights, size: region.size() },
            origin: region.origin(),
            lattice,
            radius,
            floor,
        })
    }
}

impl<'a> From<&'a HeightField> for Surroundings<'a> {
    fn from(field: &'a HeightField) -> Self {
        Self { geometry: field, ground: Some(Kind::Stored(field)) }
    }
}

impl<'a> From<&'a Terrain> for Surroundings<'a> {
    fn from(terrain: &'a Terrain) -> Self {
        Self { geometry: terrain, ground: Some(Kind::Endless(terrain)) }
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
without_a_grid!(Mesh, Convex, Scene, dyn Geometry);
