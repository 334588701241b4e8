//! A triangle mesh with its BVH8.

pub(crate) mod binary;
pub(crate) mod bvh8;
mod course;
mod options;
mod rays;
mod shapes;
mod surface;

pub use options::{MeshOptions, Quality};

use crate::bvh::Visits;
use crate::bvh::bloat::{Areas, check_max_bloat};
use crate::collide::self_intersections;
use crate::error::Error;
use crate::math::{Ray, Vec3};
use crate::query::batch::Answers;
use crate::query::moller_trumbore::LocalTriangle;
use crate::query::sealed::RayQueries;
use crate::query::{Crossing, Geometry, Hit, Part, QueryOptions};
use crate::revision::Revision;
use crate::simd::SimdPath;
use crate::volume::Aabb;
use bvh8::Bvh8;
use rays::Tracer;
use rays::collector::{Any, BatchCollector, Collector, General, Nearest};
use rays::cull_ray::CullSpace;
use shapes::shells::Shells;
use std::fmt;
use std::sync::OnceLock;
use surface::Surface;

/// Triangles of any shape, open or closed, in a BVH8: a tree with eight children to a node.
///
/// A triangle's front is the side from which its corners run counter-clockwise. Vertices are stored
/// as `f32` from an origin near the mesh, so they are as exact at a northing of 4,000 km as at zero.
///
/// Rays meet triangles by the Möller–Trumbore test, with exact arithmetic near edges, so the mesh is
/// watertight. Batches are traced as packets where they are coherent, and as ray streams elsewhere.
///
/// ```
/// use ridgecast::{Geometry, Mesh, Ray};
///
/// let corners = [[0.0, 0.0, 1.0], [4.0, 0.0, 1.0], [4.0, 4.0, 1.0], [0.0, 4.0, 1.0]];
/// let roof = Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]])?;
///
/// let hit = roof.cast_ray(&Ray::new([1.0, 2.0, 0.0], [0.0, 0.0, 1.0])?).expect("under the roof");
/// assert_eq!((hit.distance, hit.part.triangle()), (1.0, Some(1)));
/// assert_eq!(hit.barycentric(), [0.5, 0.25, 0.25]);
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone)]
pub struct Mesh {
    tracer: Tracer,
    surface: Surface,
    pub(crate) options: MeshOptions,
    areas_when_built: Areas,
    bloat: f64,
    /// For the inside test, which finds them when first asked.
    shells: OnceLock<Shells>,
    course: Option<crate::course::Course>,
    pub(crate) revision: Revision,
}

impl Mesh {
    /// Builds the high-quality tree, on rayon's current thread pool. Each triangle is three indices
    /// into `vertices`. Triangles without area keep their index, and are never hit.
    ///
    /// # Errors
    /// If a vertex is not finite, an index is out of range, or anything is past the
    /// [`limits`](crate::limits).
    pub fn new(vertices: &[impl Into<Vec3> + Copy], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        Self::with_options(vertices, triangles, MeshOptions::default())
    }

    /// Builds with a [`Quality`] or with [`MeshOptions`].
    ///
    /// # Errors
    /// As [`new`](Self::new), or if an option is out of range.
    pub fn with_options(
        vertices: &[impl Into<Vec3> + Copy],
        triangles: &[[u32; 3]],
        options: impl Into<MeshOptions>,
    ) -> Result<Self, Error> {
        let (options, path) = (options.into(), SimdPath::current()?);
        check_max_bloat(options.max_bloat)?;
        let surface = Surface::new(vertices, triangles)?;
        let (tracer, areas_when_built) = build(&surface, options.quality, path)?;
        Ok(Self {
            tracer,
            surface,
            options,
            areas_when_built,
            bloat: 1.0,
            shells: OnceLock::new(),
            course: None,
            revision: Revision::next(),
        })
    }

    /// Moves the vertices, in O(n), and keeps the tree's shape. Answers stay exact, but rays slow
    /// down as triangles drift from their neighbours in the tree.
    ///
    /// # Errors
    /// If a vertex is not finite, or their number has changed. The mesh stays as it was.
    pub fn refit(&mut self, vertices: &[impl Into<Vec3> + Copy]) -> Result<(), Error> {
        self.surface.move_to(vertices)?;
        let fit = self.tracer.tree.refit(&self.surface, self.tracer.path);
        self.tracer.space = CullSpace::new(self.surface.origin, &fit);
        self.bloat = fit.areas.bloat_since(&self.areas_when_built);
        self.shells.take();
        self.course = None;
        self.revision = Revision::next();
        Ok(())
    }

    /// Refits, and rebuilds if the bloat passes [`MeshOptions::max_bloat`]. Says whether it rebuilt.
    ///
    /// # Errors
    /// As [`refit`](Self::refit).
    pub fn update(&mut self, vertices: &[impl Into<Vec3> + Copy]) -> Result<bool, Error> {
        self.refit(vertices)?;
        let is_bloated = self.bloat > self.options.max_bloat;
        if is_bloated {
            self.rebuild()?;
        }
        Ok(is_bloated)
    }

    /// Builds a new tree over the vertices as they are now.
    ///
    /// # Errors
    /// If memory runs out. The old tree stays.
    pub fn rebuild(&mut self) -> Result<(), Error> {
        (self.tracer, self.areas_when_built) =
            build(&self.surface, self.options.quality, self.tracer.path)?;
        self.bloat = 1.0;
        Ok(())
    }

    /// An estimate of the factor by which motion since the last build has raised the cost of a ray.
    /// Moving or scaling the whole mesh leaves it at 1.
    pub fn bloat(&self) -> f64 {
        self.bloat
    }

    /// Each triangle's vertex indices, as they were given.
    pub fn indices(&self) -> &[[u32; 3]] {
        &self.surface.triangles
    }

    /// The vertices as queries see them, after rounding.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.surface.vertices.iter().map(|&vertex| self.surface.origin + vertex.into())
    }

    /// Every triangle's corners as queries see them.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> {
        (0..self.indices().len()).map(|index| self.surface.triangle(index))
    }

    /// Replaces `pairs` with the triangles that pass through, touch or lie on each other, in order.
    /// Corners in the same place and the edges between them are shared, and do not count.
    pub fn self_intersections(&self, pairs: &mut Vec<[Part; 2]>) {
        pairs.clear();
        self_intersections(&self.surface.welded(), &|index| self.surface.triangle(index), pairs);
        pairs.sort_unstable();
    }

    /// The memory in use: vertices, indices and tree together.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.surface.bytes() + self.tracer.tree.bytes()
    }

    /// The tree, and the point from which its coordinates count.
    #[inline]
    pub(crate) fn tree(&self) -> (&Bvh8, Vec3) {
        (&self.tracer.tree, self.surface.origin)
    }

    pub(crate) fn hit_on_triangle(&self, ray: &Ray, index: u32) -> Option<Hit> {
        let mut nearest = Nearest::default();
        nearest.offer(ray, LocalTriangle::at_zero(self.surface.triangle(index as usize)), index)?;
        nearest.answer()
    }
}

fn build(surface: &Surface, quality: Quality, path: SimdPath) -> Result<(Tracer, Areas), Error> {
    let mut tree = Bvh8::plan(surface, quality, path)?;
    let fit = tree.refit(surface, path);
    Ok((Tracer { tree, space: CullSpace::new(surface.origin, &fit), path }, fit.areas))
}

impl Geometry for Mesh {
    fn bounds(&self) -> Option<Aabb> {
        self.tracer.space.bounds
    }

    fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        self.tracer.answer::<Nearest>(ray)
    }

    fn cast_ray_any(&self, ray: &Ray) -> bool {
        self.tracer.answer::<Any>(ray)
    }

    fn visits(&self, ray: &Ray) -> Visits {
        let mut counted = General::default();
        self.tracer.collect(ray, &mut counted);
        counted.visits
    }
}

impl RayQueries for Mesh {
    fn as_any(&self) -> &dyn std::any::Any {
        self
    }

    fn answer_batch(&self, rays: &[Ray], _options: &QueryOptions<'_>, answers: Answers<'_>) {
        match answers {
            Answers::Distances(distances) if let Some(course) = self.probed_course(rays) => {
                self.probe(course, rays, distances)
            }
            _ => self.tracer.answer_batch(rays, answers),
        }
    }

    fn gather_crossings(&self, ray: &Ray, _options: &QueryOptions<'_>, list: &mut Vec<Crossing>) {
        self.tracer.collect(ray, &mut General::listing(list));
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Mesh")
            .field("triangles", &self.indices().len())
            .field("bounds", &self.bounds())
            .finish_non_exhaustive()
    }
}
