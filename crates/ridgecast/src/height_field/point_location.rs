//! Point location: the facets under a point of the map, found from its coordinates with no traversal. Heights,
//! normals and vertical rays all come from that.

use super::facet::{Facet, FilterResult};
use super::grid::{FacetId, Grid, facets_of_cells};
use super::index::Index;
use crate::math::exact::{Difference, determinant_sign, height_over};
use crate::math::{Ray, Vec3};
use crate::query::{Hit, Part};

/// The cells that hold a coordinate. There are two if it is on a grid line.
struct Span {
    cells: [usize; 2],
    /// The coordinates of the first one's sides.
    sides: [f64; 2],
}

/// A facet under a point.
struct Located {
    id: FacetId,
    facet: Facet,
    /// One bit for each corner that has a share in the point, or `None` if that is not known.
    corners: Option<u8>,
}

impl Grid {
    pub fn height_at(&self, position @ [x, y]: [f64; 2]) -> Option<f64> {
        Some(self.locate(position)?.facet.plane.point_over(x, y).0[2])
    }

    pub fn normal_at(&self, position: [f64; 2]) -> Option<Vec3> {
        Some(self.locate(position)?.facet.plane.normal().into())
    }

    /// The nearest hit of a vertical ray. All facets under a point give the same distance, and the first wins
    /// such ties.
    #[inline(never)]
    pub fn hit_vertically(&self, ray: &Ray) -> Option<Hit> {
        debug_assert!(ray.is_vertical());
        let Located { id, facet, corners } = self.locate([ray.origin.x, ray.origin.y])?;
        let t = match (facet.filter(ray), corners) {
            (FilterResult::Hit(at), _) => at.t,
            (FilterResult::Miss, _) => return None,
            (FilterResult::Doubtful, None) => facet.triangle().intersect_exactly(ray)?.t,
            (FilterResult::Doubtful, Some(corners)) => facet.triangle().parameter_at(ray, corners),
        };
        (t >= 0.0 && t * ray.step_length <= ray.max_distance)
            .then(|| facet.hit(ray, t, self.part(id)))
    }

    /// The parts whose solids, `thickness` deep, hold the point.
    pub fn parts_over(&self, point: Vec3, thickness: f64) -> impl Iterator<Item = Part> {
        let holds = move |id: &FacetId| {
            let corners = self.facet(*id).triangle().0;
            height_over(corners, point) <= 0.0
                && (thickness.is_infinite()
                    || height_over(corners, point + Vec3::Z * thickness) >= 0.0)
        };
        self.facets_at([point.x, point.y]).filter(holds).map(|id| self.part(id))
    }

    /// The first of [`facets_at`](Self::facets_at). Only beside a hole does that take a search.
    #[inline(always)]
    fn locate(&self, point @ [x, y]: [f64; 2]) -> Option<Located> {
        let (across, along) = (self.span(0, x)?, self.span(1, y)?);
        let ([west, east], [south, north]) = (across.sides, along.sides);
        let side = side_of_diagonal([west, south], [east, north], point);
        let id =
            FacetId { cell: Index::new(across.cells[0], along.cells[0]), north_west: side > 0.0 };
        let facet = self.facet(id);
        if facet.touches_hole() {
            std::hint::cold_path();
            let id = self.facets_at(point).next()?;
            return Some(Located { id, facet: self.facet(id), corners: None });
        }
        // A corner has a share unless the point is on the opposite edge.
        let shares = if id.north_west {
            [y != north, x != west, true]
        } else {
            [x != east, side != 0.0, y != south]
        };
        let corners = u8::from(shares[0]) | u8::from(shares[1]) << 1 | u8::from(shares[2]) << 2;
        Some(Located { id, facet, corners: Some(corners) })
    }

    /// All facets that a vertical ray through the point meets. On an edge or vertex there are several.
    fn facets_at(&self, point: [f64; 2]) -> impl Iterator<Item = FacetId> {
        let spans = self.span(0, point[0]).zip(self.span(1, point[1])).into_iter();
        let facets = spans
            .flat_map(|(x, y)| facets_of_cells([x.cells[0], y.cells[0]], [x.cells[1], y.cells[1]]));
        facets.filter(move |&facet| self.has(facet) && self.facet(facet).triangle().covers(point))
    }

    #[inline(always)]
    fn span(&self, axis: usize, coordinate: f64) -> Option<Span> {
        let (start, last) = (self.region.origin()[axis], self.region.size()[axis] as i64 - 2);
        let line = |local: i64| self.lattice.coordinate(axis, start + local);
        let estimate =
            (((coordinate - line(0)) / self.lattice.cell_size()[axis]) as i64).min(last).max(0);
        // Rounding can put the estimate one cell off.
        let cell = (estimate - i64::from(coordinate <= line(estimate))
            + i64::from(coordinate > line(estimate + 1)))
        .min(last)
        .max(0);
        let sides = [line(cell), line(cell + 1)];
        let cells =
            [cell, (cell + i64::from(coordinate == sides[1])).min(last)].map(|cell| cell as usize);
        (last >= 0 && sides[0] <= coordinate && coordinate <= sides[1])
            .then_some(Span { cells, sides })
    }
}

/// Positive north-west of a cell's diagonal, and zero exactly on it.
#[inline(always)]
fn side_of_diagonal(start: [f64; 2], end: [f64; 2], point: [f64; 2]) -> f64 {
    // Counting from the end keeps the common points on or near it certain, since `span` prefers lower cells.
    let [left, right] =
        [(end[0] - start[0]) * (point[1] - end[1]), (end[1] - start[1]) * (point[0] - end[0])];
    if (left - right).abs() >= 4.0 * f64::EPSILON * (left.abs() + right.abs()) {
        return left - right;
    }
    let [start, end, point] = [start, end, point].map(|[x, y]| Vec3::new(x, y, 0.0));
    determinant_sign(Vec3::Z.into(), Difference::new(end, start), Difference::new(point, end))
}
