//! How a mesh's tree is built.

use crate::bvh::bloat::DEFAULT_MAX_BLOAT;

/// How much time a [`Mesh`](crate::Mesh) spends on its tree. Answers are the same with both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// An LBVH, which sorts the triangles along the Morton curve. For meshes that get few rays per build.
    Fast,
    /// Splits by the binned surface area heuristic (SAH), for the fastest rays.
    #[default]
    High,
}

/// The settings of [`Mesh::with_options`](crate::Mesh::with_options), which also takes a plain
/// [`Quality`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshOptions {
    /// By default [`Quality::High`].
    pub quality: Quality,
    /// [`Mesh::update`](crate::Mesh::update) rebuilds above this bloat. At least 1; 1.25 by default.
    /// A higher one gives faster updates and slower rays.
    pub max_bloat: f64,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Quality::default().into()
    }
}

impl From<Quality> for MeshOptions {
    fn from(quality: Quality) -> Self {
        Self { quality, max_bloat: DEFAULT_MAX_BLOAT }
    }
}
