//! A stored height field with its min-max tree.

mod editing;
pub(crate) mod facet;
pub(crate) mod grid;
mod index;
mod point_location;
mod rays;
pub(crate) mod shapes;
mod tree;

use crate::bvh::Visits;
use crate::chunk::{Chunk, ChunkMesh};
use crate::error::Error;
use crate::limits::{MAX_COORDINATE, MAX_LATTICE_INDEX};
use crate::math::{Lattice, Ray, Region, Vec3};
use crate::query::batch::Answers;
use crate::query::sealed::RayQueries;
use crate::query::{Crossing, Geometry, Hit, QueryOptions};
use crate::revision::History;
use crate::simd::SimdPath;
use crate::volume::Aabb;
use grid::{FacetId, Grid};
use index::Index;
use rays::Tracer;
use rays::cull_ray::CullSpace;
pub(crate) use rays::vertical::vertical_distances;
use std::fmt;
use tree::{BRANCHING, HeightTree};

/// Ground stored as a grid of heights.
///
/// Each cell is two triangles, split from its south-west to its north-east corner. A NaN height
/// is a hole, and removes the triangles that touch it. With its tree, a field takes about 4.6
/// bytes per sample.
///
/// The tree is an implicit min-max tree (a maximum mipmap). Single rays step over it with a DDA, and
/// coherent batches descend it in packets of sixteen.
///
/// ```
/// use ridgecast::{Geometry, HeightField, Ray};
///
/// // Three samples wide and two high, north row first, with cells of 10 m.
/// let field = HeightField::new(vec![5.0, 6.0, 7.0, 0.0, 1.0, 2.0], [3, 2], 10.0)?;
/// assert_eq!(field.height_at([15.0, 0.0]), Some(1.5));
///
/// let hit = field.cast_ray(&Ray::new([20.0, 10.0, 100.0], [0.0, 0.0, -1.0])?);
/// assert_eq!(hit.map(|hit| hit.distance), Some(93.0));
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone)]
pub struct HeightField {
    tracer: Tracer,
    thickness: f64,
    pub(crate) history: History,
}

impl HeightField {
    /// Builds the tree over `heights`, which are row-major with the north row first, and are
    /// kept without a copy.
    ///
    /// `region` is `[width, height]`, or a [`Region`] for a tile of a larger map. `lattice` is a
    /// cell size in metres, or a [`Lattice`] for rectangular cells or an origin other than zero.
    ///
    /// # Errors
    /// If the number of heights is not width × height, a height is infinite, or anything is
    /// outside the [`limits`](crate::limits).
    pub fn new(
        heights: Vec<f32>,
        region: impl Into<Region>,
        lattice: impl Into<Lattice>,
    ) -> Result<Self, Error> {
        Self::on_path(heights, region.into(), lattice.into(), SimdPath::current()?)
    }

    pub(crate) fn on_path(
        mut heights: Vec<f32>,
        region: Region,
        lattice: Lattice,
        path: SimdPath,
    ) -> Result<Self, Error> {
        region.check_len(heights.len())?;
        lattice.validate()?;
        heights.shrink_to_fit();

        let grid = Grid { heights, region, lattice };
        let tree = HeightTree::build(&grid, path)?;
        let [lowest, highest] = tree.height_range.map(f64::from);
        if lowest < -MAX_COORDINATE || highest > MAX_COORDINATE {
            return Err(first_bad_height(&grid));
        }
        let space = CullSpace::new(&grid, bounds_of(&grid, &tree));
        let tracer = Tracer { grid, tree, space, path };
        Ok(Self { tracer, thickness: f64::INFINITY, history: History::new() })
    }

    /// Makes the ground solid only to `metres` below its surface, which leaves room for caves. By
    /// default it is infinite. Rays see the surface alone in any case.
    ///
    /// # Errors
    /// Unless the thickness is above zero.
    pub fn with_thickness(self, metres: f64) -> Result<Self, Error> {
        Ok(Self { thickness: checked_thickness(metres)?, ..self })
    }

    /// How far below its surface the ground is solid.
    pub fn thickness(&self) -> f64 {
        self.thickness
    }

    /// The samples, row-major with the north row first.
    pub fn heights(&self) -> &[f32] {
        &self.tracer.grid.heights
    }

    /// The lattice points that the samples stand on.
    pub fn region(&self) -> Region {
        self.tracer.grid.region
    }

    /// Where those lattice points are.
    pub fn lattice(&self) -> Lattice {
        self.tracer.grid.lattice
    }

    /// The memory in use, samples and tree together.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.heights()) + self.tracer.tree.bytes()
    }

    /// The height of the surface at `[x, y]`, as a vertical ray finds it; `None` over a hole or
    /// outside the field.
    pub fn height_at(&self, position: [f64; 2]) -> Option<f64> {
        self.tracer.grid.height_at(position)
    }

    /// The upward unit normal of the triangle at `[x, y]`; `None` where
    /// [`height_at`](Self::height_at) is.
    pub fn normal_at(&self, position: [f64; 2]) -> Option<Vec3> {
        self.tracer.grid.normal_at(position)
    }

    /// The triangles of a chunk, for drawing. Coarser levels take every second, fourth or eighth
    /// sample, or if that is a hole the nearest one around it. What of the chunk lies beyond the field is
    /// a hole.
    ///
    /// # Errors
    /// If the chunk reaches off the lattice, or memory is refused.
    pub fn chunk(&self, chunk: &Chunk) -> Result<ChunkMesh, Error> {
        chunk.mesh(&self.lattice(), MAX_LATTICE_INDEX, |level, points| {
            Ok(points.indices().map(|point| self.coarse_sample(point, level)).collect())
        })
    }

    /// A point of a coarse level stands for the samples around it, and is a hole only if they all are.
    fn coarse_sample(&self, point: [i64; 2], level: u32) -> f32 {
        let (whole, index) = (self.region(), point.map(|at| at << level));
        let height = |index: [i64; 2]| self.heights()[whole.offset(index)];
        if !whole.contains(&Region::new(index, [1, 1])) {
            return f32::NAN;
        } else if !height(index).is_nan() {
            return height(index);
        }
        let around =
            Region::new(index.map(|at| at - (1 << level) / 2), [1 << level; 2]).overlap(&whole);
        let solid =
            around.iter().flat_map(Region::indices).filter(|&other| !height(other).is_nan());
        solid
            .min_by_key(|[x, y]| (x - index[0]).pow(2) + (y - index[1]).pow(2))
            .map_or(f32::NAN, height)
    }

    #[inline]
    pub(crate) fn grid(&self) -> &Grid {
        &self.tracer.grid
    }

    /// The lowest and the highest height; inverted if every sample is a hole.
    pub(crate) fn height_range(&self) -> [f32; 2] {
        self.tracer.tree.height_range
    }

    /// The hit on one facet. Facets are numbered east and then north, two to a cell.
    pub(crate) fn hit_on_facet(&self, ray: &Ray, number: u32) -> Option<Hit> {
        let grid = &self.tracer.grid;
        let (cell, columns) = (number / 2, grid.width() as u32 - 1);
        let cell = Index::new((cell % columns) as usize, (cell / columns) as usize);
        let id = FacetId { cell, north_west: number % 2 == 1 };
        let facet = grid.facet(id);
        Some(facet.hit(ray, facet.intersect(ray)?.t, grid.part(id)))
    }
}

/// The box of a field that is all holes is flat, at height zero.
fn bounds_of(grid: &Grid, tree: &HeightTree) -> Aabb {
    let [lowest, highest] =
        Some(tree.height_range).filter(|[low, high]| low <= high).unwrap_or_default();
    let [west, south] = grid.lattice.position(grid.region.origin());
    let [east, north] = grid.lattice.position(grid.region.last());
    Aabb::from_ordered(
        Vec3::new(west, south, lowest.into()),
        Vec3::new(east, north, highest.into()),
    )
}

pub(crate) fn checked_thickness(metres: f64) -> Result<f64, Error> {
    match metres > 0.0 {
        true => Ok(if metres > MAX_COORDINATE { f64::INFINITY } else { metres }),
        false => Err(Error::invalid("the ground's thickness", metres, "use more than zero metres")),
    }
}

fn first_bad_height(grid: &Grid) -> Error {
    let is_bad = |height: &f32| f64::from(height.abs()) > MAX_COORDINATE;
    let index = grid.heights.iter().position(is_bad).unwrap_or_default();
    Error::invalid(
        format!("the height in row {}, column {}", index / grid.width(), index % grid.width()),
        grid.heights[index],
        format!("keep heights within ±{MAX_COORDINATE:e}, and mark a hole as nodata (NaN)"),
    )
}

impl Geometry for HeightField {
    fn bounds(&self) -> Option<Aabb> {
        let [lowest, highest] = self.height_range();
        (lowest <= highest).then_some(self.tracer.space.bounds)
    }

    fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        self.tracer.nearest(ray)
    }

    fn cast_ray_any(&self, ray: &Ray) -> bool {
        self.tracer.any(ray)
    }

    fn visits(&self, ray: &Ray) -> Visits {
        let (leaves, _) = self.tracer.leaves_up_to_any_hit(ray);
        Visits { nodes: leaves, primitives: 2 * BRANCHING * BRANCHING * leaves }
    }
}

impl RayQueries for HeightField {
    fn as_any(&self) -> &dyn std::any::Any {
        self
    }

    fn answer_batch(&self, rays: &[Ray], _options: &QueryOptions<'_>, answers: Answers<'_>) {
        self.tracer.answer_batch(rays, answers);
    }

    fn gather_crossings(&self, ray: &Ray, _options: &QueryOptions<'_>, list: &mut Vec<Crossing>) {
        self.tracer.all(ray, list);
    }
}

impl fmt::Debug for HeightField {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("HeightField")
            .field("region", &self.region())
            .field("lattice", &self.lattice())
            .finish_non_exhaustive()
    }
}
