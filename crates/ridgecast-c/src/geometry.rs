//! Geometries

use crate::pointers::{Const, Mut};
use crate::status::{Outcome, RidgecastStatus, guard};
use crate::values::{Bool, RidgecastVec3};
use ridgecast::SceneGeometry;
use ridgecast_io::internals::Held;
use std::ops::{Deref, DerefMut};

/// A terrain, a forest, a height field, a mesh, a convex shape or a scene. Each answers every query. A function that
/// asks for a terrain also takes a forest.
#[derive(Clone)]
pub struct RidgecastGeometry(pub Held);

impl Deref for RidgecastGeometry {
    type Target = Held;

    fn deref(&self) -> &Held {
        &self.0
    }
}

impl DerefMut for RidgecastGeometry {
    fn deref_mut(&mut self) -> &mut Held {
        &mut self.0
    }
}

/// Compiles only for a handle that keeps the header's rules on threads.
pub const fn shared_between_threads<T: Send + Sync>() {}
const _: () = shared_between_threads::<RidgecastGeometry>();

impl RidgecastGeometry {
    pub fn new(geometry: impl Into<SceneGeometry>) -> Self {
        Self(Held::of(geometry))
    }

    /// The geometry, if it is a terrain or a forest.
    pub fn endless_mut(&mut self) -> Outcome<&mut SceneGeometry> {
        self.terrain()?;
        Ok(self.single_mut()?)
    }
}

/// An independent copy. That of a terrain is cheap, so other threads can query it while this one edits.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_geometry_clone(
    geometry: Const<RidgecastGeometry>,
    copy: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| copy.make("copy", || Ok(geometry.get("geometry")?.clone())))
}

/// Frees a geometry.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_geometry_free(geometry: Mut<RidgecastGeometry>) {
    geometry.free();
}

/// An axis-aligned box.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastAabb {
    /// Whether there is no surface at all.
    pub is_empty: Bool,
    pub min: RidgecastVec3,
    pub max: RidgecastVec3,
}

/// A box around the surface.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_bounds(
    geometry: Const<RidgecastGeometry>,
    bounds: Mut<RidgecastAabb>,
) -> RidgecastStatus {
    guard(|| {
        bounds.slot("bounds")?.put(match geometry.get("geometry")?.queries().bounds() {
            Some(found) => RidgecastAabb {
                is_empty: false.into(),
                min: found.min().into(),
                max: found.max().into(),
            },
            None => RidgecastAabb { is_empty: true.into(), ..Default::default() },
        })
    })
}
