//! The ray–triangle test for ground, in `f64`, as a floating-point filter.
//!
//! A facet is one of a cell's two triangles. Its legs run along the axes, which makes the test a third
//! as long as Möller–Trumbore. Rays within rounding error of an edge go to the same exact test.

use crate::math::{Lattice, Ray, Vec3};
use crate::query::triangle::{CERTAIN_EDGE, Location, PLANE_ROUNDING, Triangle, TriangleHit};
use crate::query::{Hit, Part};
use crate::simd::bundle::Bundle;
use crate::simd::real::{Rays, Real, Vectors};
use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};

/// One facet for each ray.
#[derive(Clone, Copy)]
pub(crate) struct Facets<R: Real> {
    south_west: [R; 3],
    north_east: [R; 2],
    /// How much the plane climbs across the cell, eastward and northward.
    rise: [R; 2],
    north_west: R::Mask,
}

/// Where the origin and the direction of each ray stand to its facet's plane.
struct PlaneTest<R: Real> {
    from_corner: [R; 3],
    /// Positive if the ray runs against the normal, and so downward through the plane.
    facing: R,
    above_plane: R,
    /// The magnitude that rounding errors are shares of.
    scale: R,
    is_side_certain: R::Mask,
}

/// The fields of a [`Hit`] for each ray.
pub(crate) struct FacetHits<R> {
    distance: R,
    point: [R; 3],
    normal: [R; 3],
    weights: [R; 2],
    inward: [R; 3],
    size: R,
}

impl<R: Real> Facets<R> {
    #[inline(always)]
    fn sides(&self) -> [R; 2] {
        [self.north_east[0] - self.south_west[0], self.north_east[1] - self.south_west[1]]
    }

    /// An upper bound on the length of every edge.
    #[inline(always)]
    fn size(&self) -> R {
        let [width, depth] = self.sides();
        (width + self.rise[0].magnitude()) + (depth + self.rise[1].magnitude())
    }

    /// The normal with its x and y negated. Its length is twice the triangle's area.
    #[inline(always)]
    fn tilt(&self) -> [R; 3] {
        let [width, depth] = self.sides();
        [self.rise[0] * depth, self.rise[1] * width, width * depth]
    }

    #[inline(always)]
    pub fn normal(&self) -> [R; 3] {
        let [x, y, z] = self.tilt();
        let length = (x * x + y * y + z * z).square_root();
        // Adding zero turns -0 into 0.
        [(-x + 0.0) / length, (-y + 0.0) / length, z / length]
    }

    #[inline(always)]
    fn test_plane(&self, rays: &Rays<R>) -> PlaneTest<R> {
        let (origin, step, corner, tilt) =
            (rays.origin.0, rays.step.0, self.south_west, self.tilt());
        let from = [origin[0] - corner[0], origin[1] - corner[1], origin[2] - corner[2]];
        let above_plane = tilt[2] * from[2] - (tilt[0] * from[0] + tilt[1] * from[1]);
        let scale =
            (Vectors(from).sum_of_magnitudes() + self.size()) * Vectors(tilt).sum_of_magnitudes();
        PlaneTest {
            from_corner: from,
            facing: (tilt[0] * step[0] + tilt[1] * step[1]) - tilt[2] * step[2],
            above_plane,
            scale,
            is_side_certain: above_plane.magnitude().exceeds(scale * PLANE_ROUNDING),
        }
    }

    /// The ray parameter at the plane, the least edge function there, and the magnitude above which
    /// that has the right sign. The edge function is positive inside, and NaN for a ray along the plane.
    #[inline(always)]
    fn test_edges(&self, rays: &Rays<R>, plane: &PlaneTest<R>) -> [R; 3] {
        let ([width, depth], step) = (self.sides(), rays.step.0);
        let t = plane.above_plane / plane.facing;
        // The position within the cell, as shares of its sides times its area.
        let eastward = (plane.from_corner[0] + step[0] * t) * depth;
        let northward = (plane.from_corner[1] + step[1] * t) * width;
        let past_diagonal = (eastward - northward) * R::choose(self.north_west, &[1.0, -1.0]);
        let to_legs =
            eastward.lesser(northward).lesser(width * depth - eastward.greater(northward));
        let inside = past_diagonal.lesser(to_legs) * plane.facing.magnitude();
        [t, inside, plane.scale * ((width + depth) * CERTAIN_EDGE)]
    }

    /// Clamps (x, y) to the cell. Gives the point of the plane over it, and its shares of the cell's sides.
    #[inline(always)]
    pub fn point_over(&self, x: R, y: R) -> ([R; 3], [R; 2]) {
        let ([west, south, base], [width, depth]) = (self.south_west, self.sides());
        let x = x.greater(west).lesser(self.north_east[0]);
        let y = y.greater(south).lesser(self.north_east[1]);
        let shares = [(x - west) / width, (y - south) / depth];
        ([x, y, base + (shares[0] * self.rise[0] + shares[1] * self.rise[1])], shares)
    }

    #[inline(always)]
    pub fn hits(&self, rays: &Rays<R>, t: R) -> FacetHits<R> {
        let (origin, step, [width, depth]) = (rays.origin.0, rays.step.0, self.sides());
        let (point, shares) = self.point_over(origin[0] + step[0] * t, origin[1] + step[1] * t);
        // From the hit to the facet's centroid, as shares of the cell's sides.
        let east = R::choose(self.north_west, &[2.0 / 3.0, 1.0 / 3.0]) - shares[0];
        let north = R::choose(self.north_west, &[1.0 / 3.0, 2.0 / 3.0]) - shares[1];
        FacetHits {
            distance: t * rays.step_length,
            point,
            normal: self.normal(),
            weights: [
                shares[0] - shares[1] * R::choose(self.north_west, &[1.0, 0.0]),
                shares[1] - shares[0] * R::choose(self.north_west, &[0.0, 1.0]),
            ],
            inward: [east * width, north * depth, east * self.rise[0] + north * self.rise[1]],
            size: self.size(),
        }
    }
}

impl<R: Copy> FacetHits<R> {
    /// The hit of one ray, whose numbers `lane` picks.
    #[inline(always)]
    pub fn get(&self, part: Part, lane: impl Fn(&R) -> f64) -> Hit {
        let vector = |[x, y, z]: &[R; 3]| Vec3::new(lane(x), lane(y), lane(z));
        let Self { distance, point, normal, weights, inward, size } = self;
        let (point, normal, weights) =
            (vector(point), vector(normal), [lane(&weights[0]), lane(&weights[1])]);
        Hit::new(lane(distance), point, normal, part, weights, vector(inward), lane(size))
    }
}

/// What the filter can tell of one ray.
pub(crate) enum FilterResult {
    /// So far from every edge that rounding cannot swap this hit with one on a neighbour.
    Hit(TriangleHit),
    Miss,
    Doubtful,
}

/// A single facet, with the heights that only the exact test needs.
#[derive(Clone, Copy)]
pub(crate) struct Facet {
    pub plane: Facets<f64>,
    north_east_height: f64,
    /// At the corner with the right angle.
    third_height: f64,
}

impl Facet {
    /// From the heights of a cell's west and east corners, in its south and its north row.
    #[inline(always)]
    pub fn new(
        lattice: &Lattice,
        cell: [i64; 2],
        [south_row, north_row]: [&[f32; 2]; 2],
        north_west: bool,
    ) -> Self {
        let [[west, south], north_east] = lattice.cell_corners(cell);
        // Choosing by address avoids a branch that would be mispredicted half the time.
        let leg_row = std::hint::select_unpredictable(north_west, north_row, south_row);
        let leg_column = usize::from(!north_west);
        let rise = [
            f64::from(leg_row[1]) - f64::from(leg_row[0]),
            f64::from(north_row[leg_column]) - f64::from(south_row[leg_column]),
        ];
        let south_west = [west, south, south_row[0].into()];
        Self {
            plane: Facets { south_west, north_east, rise, north_west },
            north_east_height: north_row[1].into(),
            third_height: leg_row[leg_column].into(),
        }
    }

    #[inline(always)]
    pub fn triangle(&self) -> Triangle {
        let (first, [east, north]) = (Vec3::from(self.plane.south_west), self.plane.north_east);
        let last = Vec3::new(east, north, self.north_east_height);
        Triangle(if self.plane.north_west {
            [first, last, Vec3::new(first.x, north, self.third_height)]
        } else {
            [first, Vec3::new(east, first.y, self.third_height), last]
        })
    }

    #[inline]
    pub fn touches_hole(&self) -> bool {
        (self.plane.rise[0] + self.plane.rise[1]).is_nan()
    }

    #[inline(always)]
    pub fn intersect(&self, ray: &Ray) -> Option<TriangleHit> {
        match self.filter(ray) {
            FilterResult::Hit(at) => Some(at),
            FilterResult::Miss => None,
            FilterResult::Doubtful => self.triangle().intersect_exactly(ray),
        }
    }

    #[inline(always)]
    pub fn filter(&self, ray: &Ray) -> FilterResult {
        let rays = Rays::from(ray);
        let plane = self.plane.test_plane(&rays);
        // A ray that leaves the ground has its own facet's plane just behind it. This spares it the division.
        if plane.above_plane * plane.facing < 0.0
            && plane.is_side_certain
            && plane.facing.abs() > Vectors(self.plane.tilt()).sum_of_magnitudes() * CERTAIN_EDGE
        {
            return FilterResult::Miss;
        }
        let [t, inside, certain] = self.plane.test_edges(&rays, &plane);
        if inside > certain && plane.is_side_certain {
            let at = TriangleHit::new(ray, t, plane.facing, Location::Inside);
            if at.is_on(ray) { FilterResult::Hit(at) } else { FilterResult::Miss }
        } else if inside < -certain && inside.is_finite() || self.touches_hole() {
            FilterResult::Miss
        } else {
            FilterResult::Doubtful
        }
    }

    #[inline(always)]
    pub fn hit(&self, ray: &Ray, t: f64, part: Part) -> Hit {
        self.plane.hits(&ray.into(), t).get(part, |&value| value)
    }
}

/// What the filter can tell of eight rays, with one bit for each. Those that neither hit nor miss are doubtful.
pub(crate) struct BundleResult<S: Simd> {
    pub t: f64x8<S>,
    pub hits: u32,
    pub misses: u32,
}

/// The same arithmetic as [`Facet`]'s, so each lane gets a single ray's bits.
impl<S: Simd> Facets<f64x8<S>> {
    /// From each cell's lattice index, and the heights at its south-west, south-east, north-west and
    /// north-east corner.
    #[inline(always)]
    pub fn new(
        lattice: &Lattice,
        [x, y]: [f64x8<S>; 2],
        corners: [f64x8<S>; 4],
        north_west: mask64x8<S>,
    ) -> Self {
        let ([west, south], [width, depth]) = (lattice.origin(), lattice.cell_size());
        let [first, east, north, last] = corners;
        Self {
            south_west: [x * width + west, y * depth + south, first],
            north_east: [(x + 1.0) * width + west, (y + 1.0) * depth + south],
            rise: [
                north_west.select(last - north, east - first),
                north_west.select(north - first, last - east),
            ],
            north_west,
        }
    }

    #[inline(always)]
    pub fn filter(&self, rays: &Bundle<S>) -> BundleResult<S> {
        let plane = self.test_plane(rays);
        let [t, inside, certain] = self.test_edges(rays, &plane);
        let is_pierced = inside.exceeds(certain) & plane.is_side_certain;
        let is_on_ray = t.simd_ge(0.0) & (t * rays.step_length).simd_le(rays.max_distance);
        let is_beside = (-certain).exceeds(inside) & inside.simd_gt(f64::NEG_INFINITY);
        let touches_hole = (self.rise[0] + self.rise[1]).is_nan();
        BundleResult {
            t,
            hits: (is_pierced & is_on_ray).to_bitmask() as u32,
            misses: (is_pierced & !is_on_ray | is_beside | touches_hole).to_bitmask() as u32,
        }
    }
}
