//! Heights by lattice index, and the triangles between them.

use ridgecast::Region;
use std::borrow::Cow;

/// A sample's column and row, counted east and north.
pub(crate) type Index = [i64; 2];

/// A position in grid coordinates: an [`Index`] with fractions of a cell.
pub(crate) type GridPoint = [f64; 2];

/// The samples from a first to a last index.
pub(crate) fn region_of([first, last]: [Index; 2]) -> Region {
    Region::new(first, [0, 1].map(|axis| (last[axis] - first[axis] + 1) as usize))
}

/// The third corner of the triangle on the left of an edge.
pub(crate) fn left_apex(from: Index, to: Index) -> Index {
    let [east, north] = [to[0] - from[0], to[1] - from[1]];
    debug_assert!(east.abs() <= 1 && north.abs() <= 1 && east != -north, "not an edge");
    [from[0] + east - north, from[1] + east]
}

/// The corners of the triangle that holds a point, with their barycentric weights. Corners of
/// weight zero are left out, so a point on a sample has one and a point on an edge has two.
pub(crate) fn barycentric_corners(
    grid_point: GridPoint,
) -> impl Iterator<Item = (Index, f64)> + Clone {
    let ([x, y], [east, north]) =
        (grid_point.map(|at| at.floor() as i64), grid_point.map(|at| at - at.floor()));
    let (middle, most, least) =
        if east >= north { ([x + 1, y], east, north) } else { ([x, y + 1], north, east) };
    [([x, y], 1.0 - most), (middle, most - least), ([x + 1, y + 1], least)]
        .into_iter()
        .filter(|&(_, share)| share > 0.0)
}

/// Read access to heights, whether they are stored or generated.
pub(crate) trait Samples {
    /// A sample's height in metres, or NaN in a hole and off the map.
    fn height(&self, index: Index) -> f64;

    /// Whether both ends have heights, and a triangle joins them.
    fn has_edge(&self, from: Index, to: Index) -> bool {
        let is_known = |index| !self.height(index).is_nan();
        is_known(from)
            && is_known(to)
            && (is_known(left_apex(from, to)) || is_known(left_apex(to, from)))
    }

    /// Whether any triangle has this sample as a corner. Each triangle at a sample contains one of
    /// the three edges that are tried.
    fn has_corner(&self, [x, y]: Index) -> bool {
        [[x + 1, y + 1], [x - 1, y], [x, y - 1]]
            .into_iter()
            .any(|other| self.has_edge([x, y], other))
    }

    /// The height of the ground at a point, under any screens.
    fn floor_at(&self, grid_point: GridPoint) -> Option<f64> {
        self.height_at(grid_point)
    }

    /// The height of the surface at a point, or `None` where there is no triangle.
    fn height_at(&self, grid_point: GridPoint) -> Option<f64> {
        let mut corners = barycentric_corners(grid_point).map(|(index, _)| index);
        let first = corners.next()?;
        let is_ground = corners
            .next()
            .map_or_else(|| self.has_corner(first), |second| self.has_edge(first, second));
        let base = self.height(first);
        let rise: f64 = barycentric_corners(grid_point)
            .map(|(index, share)| share * (self.height(index) - base))
            .sum();
        Some(base + rise).filter(|height| is_ground && !height.is_nan())
    }
}

/// Stored heights, north row first.
pub(crate) struct Grid<'a> {
    pub heights: Cow<'a, [f32]>,
    pub size: [usize; 2],
    /// The index of the south-west sample.
    pub first: Index,
}

impl Grid<'_> {
    pub fn new(heights: Vec<f32>, region: Region) -> Self {
        Self { heights: heights.into(), size: region.size(), first: region.origin() }
    }

    pub fn region(&self) -> Region {
        Region::new(self.first, self.size)
    }

    /// The index of the sample at offset `number` in `heights`.
    pub fn index_of(&self, number: usize) -> Index {
        debug_assert!(number < self.heights.len());
        let own = [number % self.size[0], self.size[1] - 1 - number / self.size[0]];
        [self.first[0] + own[0] as i64, self.first[1] + own[1] as i64]
    }

    /// The inverse of [`index_of`](Self::index_of), or `None` off the map.
    #[inline(always)]
    pub fn offset_of(&self, [x, y]: Index) -> Option<usize> {
        let ([width, height], [x, y]) =
            (self.size, [(x - self.first[0]) as usize, (y - self.first[1]) as usize]);
        (x < width && y < height).then(|| (height - 1 - y) * width + x)
    }
}

impl Samples for Grid<'_> {
    #[inline(always)]
    fn height(&self, index: Index) -> f64 {
        self.offset_of(index).map_or(f64::NAN, |number| self.heights[number].into())
    }
}
