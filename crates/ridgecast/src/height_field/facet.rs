//! One triangle of ground, and where a ray meets it.
//!
//! Its legs run along the axes, which makes the plain f64 test a third as long as that of a
//! general triangle. Whatever that test cannot be sure of goes to the same exact one.

use crate::math::{Lattice, Ray, Vec3, greater, lesser};
use crate::query::triangle::{CERTAIN_EDGE, Glance, PLANE_ROUNDING, Strike, Triangle};
use crate::query::{Hit, Part};

/// The centres of a cell's south-east and north-west facet, as shares of its sides.
pub(super) const MIDDLES: [[f64; 2]; 2] = [[2.0 / 3.0, 1.0 / 3.0], [1.0 / 3.0, 2.0 / 3.0]];

#[derive(Clone, Copy)]
pub(crate) struct Facet {
    pub south_west: Vec3,
    pub north_east: Vec3,
    /// The height of the corner with the right angle.
    pub third_height: f64,
    /// How much the plane climbs across the cell, eastward and northward.
    pub rise: [f64; 2],
    pub north_west: bool,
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
        let [[west, south], [east, north]] = lattice.cell_corners(cell);
        // Choosing by address avoids a branch that would be mispredicted half the time.
        let leg_row = std::hint::select_unpredictable(north_west, north_row, south_row);
        let leg_column = usize::from(!north_west);
        let rise = |to: f32, from: f32| f64::from(to) - f64::from(from);
        Self {
            south_west: Vec3::new(west, south, south_row[0].into()),
            north_east: Vec3::new(east, north, north_row[1].into()),
            third_height: leg_row[leg_column].into(),
            rise: [
                rise(leg_row[1], leg_row[0]),
                rise(north_row[leg_column], south_row[leg_column]),
            ],
            north_west,
        }
    }

    #[inline(always)]
    pub fn triangle(&self) -> Triangle {
        let Self { south_west: first, north_east: last, third_height, .. } = *self;
        Triangle(if self.north_west {
            [first, last, Vec3::new(first.x, last.y, third_height)]
        } else {
            [first, Vec3::new(last.x, first.y, third_height), last]
        })
    }

    pub fn touches_hole(&self) -> bool {
        (self.rise[0] + self.rise[1]).is_nan()
    }

    #[inline(always)]
    fn sides(&self) -> [f64; 2] {
        [self.north_east.x - self.south_west.x, self.north_east.y - self.south_west.y]
    }

    /// An upper bound on the length of every edge.
    #[inline(always)]
    fn size(&self) -> f64 {
        let [width, depth] = self.sides();
        (width + self.rise[0].abs()) + (depth + self.rise[1].abs())
    }

    /// Minus the normal's x and y, and its z; twice the triangle's area long.
    #[inline(always)]
    fn tilt(&self) -> Vec3 {
        let [width, depth] = self.sides();
        Vec3::new(self.rise[0] * depth, self.rise[1] * width, width * depth)
    }

    #[inline(always)]
    pub fn normal(&self) -> Vec3 {
        let tilt = self.tilt();
        // Subtracting from zero, unlike negating, never gives -0.
        Vec3::new(0.0 - tilt.x, 0.0 - tilt.y, tilt.z) / tilt.length()
    }

    #[inline(always)]
    pub fn strike(&self, ray: &Ray) -> Option<Strike> {
        match self.glance(ray) {
            Glance::Hit(strike) => Some(strike),
            Glance::Miss => None,
            Glance::Doubtful => self.triangle().strike_exactly(ray),
        }
    }

    #[inline(always)]
    pub fn glance(&self, ray: &Ray) -> Glance {
        let ([width, depth], tilt) = (self.sides(), self.tilt());
        let (from_corner, step) = (ray.origin - self.south_west, ray.step);
        let facing = (tilt.x * step.x + tilt.y * step.y) - tilt.z * step.z;
        let above_plane =
            tilt.z * from_corner.z - (tilt.x * from_corner.x + tilt.y * from_corner.y);
        let scale = (from_corner.sum_of_magnitudes() + self.size()) * tilt.sum_of_magnitudes();
        let side_is_certain = above_plane.abs() > scale * PLANE_ROUNDING;
        // A ray that starts on the ground meets its own triangle's plane just behind it.
        if above_plane * facing < 0.0
            && side_is_certain
            && facing.abs() > tilt.sum_of_magnitudes() * CERTAIN_EDGE
        {
            return Glance::Miss;
        }

        // Where the ray meets the plane, as shares of the cell's sides times the cell's area.
        let t = above_plane / facing;
        let eastward = (from_corner.x + step.x * t) * depth;
        let northward = (from_corner.y + step.y * t) * width;
        let past_diagonal =
            f64::from_bits((eastward - northward).to_bits() ^ u64::from(self.north_west) << 63);
        let to_legs = lesser(lesser(eastward, northward), tilt.z - greater(eastward, northward));
        // A ray along the plane makes this NaN, and so doubtful.
        let inside = lesser(past_diagonal, to_legs) * facing.abs();

        let certain = scale * ((width + depth) * CERTAIN_EDGE);
        if inside > certain && side_is_certain {
            Glance::inside(ray, t, facing)
        } else if inside < -certain && inside.is_finite() || self.touches_hole() {
            Glance::Miss
        } else {
            Glance::Doubtful
        }
    }

    /// The point of the plane over (x, y), after moving (x, y) into the cell, and how far across
    /// the cell that is.
    #[inline(always)]
    pub fn point_over(&self, x: f64, y: f64) -> (Vec3, [f64; 2]) {
        let (corner, [width, depth]) = (self.south_west, self.sides());
        let x = lesser(greater(x, corner.x), self.north_east.x);
        let y = lesser(greater(y, corner.y), self.north_east.y);
        let shares = [(x - corner.x) / width, (y - corner.y) / depth];
        (Vec3::new(x, y, corner.z + (shares[0] * self.rise[0] + shares[1] * self.rise[1])), shares)
    }

    #[inline(always)]
    pub fn hit(&self, ray: &Ray, t: f64, part: Part) -> Hit {
        let on_ray = ray.origin + ray.step * t;
        let (point, shares) = self.point_over(on_ray.x, on_ray.y);
        let (middle, [width, depth]) = (MIDDLES[usize::from(self.north_west)], self.sides());
        let [east, north] = [middle[0] - shares[0], middle[1] - shares[1]];
        let inward =
            Vec3::new(east * width, north * depth, east * self.rise[0] + north * self.rise[1]);
        let [less_east, less_north] =
            std::hint::select_unpredictable(self.north_west, [0.0, shares[0]], [shares[1], 0.0]);
        let weights = [shares[0] - less_east, shares[1] - less_north];
        Hit::new(t * ray.step_length, point, self.normal(), part, weights, inward, self.size())
    }
}
