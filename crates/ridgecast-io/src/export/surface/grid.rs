//! The regular triangulation of a height map, with each cell split from south-west to north-east.

use crate::elevation::{HeightMap, allocate};
use crate::error::Fault;
use crate::mesh::data::{check_counts, reserve};

/// A sample's index, counted east and north from the south-west sample.
pub(super) type Point = [i32; 2];

/// The steps along the six edges that meet in a sample, counter-clockwise.
pub(super) const STEPS: [Point; 6] = [[1, 0], [1, 1], [0, 1], [-1, 0], [-1, -1], [0, -1]];

/// A triangulation whose vertices are samples of the grid. Its triangles are counter-clockwise.
#[derive(Default)]
pub(super) struct Surface {
    pub points: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
}

pub(super) struct Grid<'a> {
    heights: &'a [f32],
    pub size: [usize; 2],
}

impl<'a> Grid<'a> {
    pub fn of(map: &'a HeightMap) -> Self {
        Self { heights: &map.heights, size: map.size }
    }

    pub fn index(&self, [x, y]: Point) -> usize {
        debug_assert!(self.contains([x, y]));
        (self.size[1] - 1 - y as usize) * self.size[0] + x as usize
    }

    pub fn row(&self, y: i32) -> &'a [f32] {
        &self.heights[self.index([0, y])..][..self.size[0]]
    }

    pub fn height(&self, point: Point) -> f64 {
        self.heights[self.index(point)].into()
    }

    pub fn contains(&self, [x, y]: Point) -> bool {
        (x as usize) < self.size[0] && (y as usize) < self.size[1]
    }

    pub fn is_ground(&self, point: Point) -> bool {
        self.contains(point) && !self.heights[self.index(point)].is_nan()
    }

    pub fn points(&self) -> impl Iterator<Item = Point> + use<> {
        let [width, height] = self.size;
        (0..height).flat_map(move |y| (0..width).map(move |x| [x as i32, y as i32]))
    }

    /// Whether each of the six triangles around a sample exists: it is on the map and touches no
    /// hole.
    pub fn fan(&self, [x, y]: Point) -> [bool; 6] {
        let ring = STEPS
            .map(|[east, north]| self.is_ground([x, y]) && self.is_ground([x + east, y + north]));
        std::array::from_fn(|index| ring[index] && ring[(index + 1) % 6])
    }

    /// A cell's south-east triangle, and then its other one.
    pub fn triangles_of([x, y]: Point) -> [[Point; 3]; 2] {
        [[[x, y], [x + 1, y], [x + 1, y + 1]], [[x, y], [x + 1, y + 1], [x, y + 1]]]
    }

    pub fn whole_surface(&self) -> Result<Surface, Fault> {
        let triangles = || {
            let all = self.points().flat_map(Self::triangles_of);
            all.filter(|corners| corners.iter().all(|&corner| self.is_ground(corner)))
        };
        let (count, mut surface) = (triangles().count() as u64, Surface::default());
        check_counts(0, count)
            .map_err(|fault| fault.within("without --max-error or --tile-size"))?;
        reserve(&mut surface.triangles, count)?;
        let mut numbers = allocate::<u32>(self.heights.len())?;
        for point in self.points().filter(|&point| self.fan(point).contains(&true)) {
            numbers[self.index(point)] = surface.points.len() as u32;
            surface.points.push(point);
        }
        surface
            .triangles
            .extend(triangles().map(|corners| corners.map(|corner| numbers[self.index(corner)])));
        Ok(surface)
    }
}
