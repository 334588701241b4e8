//! Heights by lattice index, and the triangles between them.

use ridgecast::{Region, Terrain};
use std::borrow::Cow;
use std::cell::RefCell;

/// Counted east and north.
pub(crate) type Index = [i64; 2];

/// A position in cells, on the axes of an [`Index`].
pub(crate) type Spot = [f64; 2];

/// The third corner of the triangle on the left of an edge.
pub(crate) fn apex(from: Index, to: Index) -> Index {
    let [east, north] = [to[0] - from[0], to[1] - from[1]];
    [from[0] + east - north, from[1] + east]
}

/// The corners that have a share in a spot: one on a sample, two on an edge, and otherwise three.
pub(crate) fn shares(spot: Spot) -> impl Iterator<Item = (Index, f64)> + Clone {
    let ([x, y], [east, north]) =
        (spot.map(|at| at.floor() as i64), spot.map(|at| at - at.floor()));
    let (middle, most, least) =
        if east >= north { ([x + 1, y], east, north) } else { ([x, y + 1], north, east) };
    [([x, y], 1.0 - most), (middle, most - least), ([x + 1, y + 1], least)]
        .into_iter()
        .filter(|&(_, share)| share > 0.0)
}

pub(crate) trait Samples {
    /// In metres. NaN in a hole, and off the map.
    fn height(&self, index: Index) -> f64;

    /// Whether both ends have heights, and a triangle joins them.
    fn has_edge(&self, from: Index, to: Index) -> bool {
        let is_known = |index| !self.height(index).is_nan();
        is_known(from) && is_known(to) && (is_known(apex(from, to)) || is_known(apex(to, from)))
    }

    /// Whether any triangle has this corner.
    fn has_corner(&self, [x, y]: Index) -> bool {
        [[x + 1, y + 1], [x - 1, y], [x, y - 1]]
            .into_iter()
            .any(|other| self.has_edge([x, y], other))
    }

    /// `None` where there is no triangle.
    fn height_at(&self, spot: Spot) -> Option<f64> {
        let mut corners = shares(spot).map(|(index, _)| index);
        let first = corners.next()?;
        let is_ground = corners
            .next()
            .map_or_else(|| self.has_corner(first), |second| self.has_edge(first, second));
        let base = self.height(first);
        let rise: f64 =
            shares(spot).map(|(index, share)| share * (self.height(index) - base)).sum();
        Some(base + rise).filter(|height| is_ground && !height.is_nan())
    }
}

/// A stored map, whose south-west sample has the index zero.
pub(crate) struct Grid<'a> {
    pub heights: Cow<'a, [f32]>,
    pub size: [usize; 2],
}

impl Grid<'_> {
    /// The index of a sample in the heights' own order.
    pub fn index_of(&self, number: usize) -> Index {
        [number % self.size[0], self.size[1] - 1 - number / self.size[0]].map(|index| index as i64)
    }

    #[inline(always)]
    pub fn number_of(&self, [x, y]: Index) -> Option<usize> {
        let ([width, height], [x, y]) = (self.size, [x as usize, y as usize]);
        (x < width && y < height).then(|| (height - 1 - y) * width + x)
    }
}

impl Samples for Grid<'_> {
    #[inline(always)]
    fn height(&self, index: Index) -> f64 {
        self.number_of(index).map_or(f64::NAN, |number| self.heights[number].into())
    }
}

/// An endless terrain, generated in the few squares around where it was last read.
pub(crate) struct Patches<'a> {
    terrain: &'a Terrain,
    /// By the parities of a square's place, so that neighbours never displace each other.
    squares: RefCell<[Option<Square>; 4]>,
}

struct Square {
    corner: Index,
    /// Empty off the lattice.
    heights: Vec<f32>,
}

impl<'a> Patches<'a> {
    const SIDE: i64 = 64;

    pub fn new(terrain: &'a Terrain) -> Self {
        Self { terrain, squares: RefCell::default() }
    }
}

impl Samples for Patches<'_> {
    fn height(&self, index: Index) -> f64 {
        let (place, [x, y]) =
            (index.map(|at| at.div_euclid(Self::SIDE)), index.map(|at| at.rem_euclid(Self::SIDE)));
        let (corner, mut squares) = (place.map(|at| at * Self::SIDE), self.squares.borrow_mut());
        let slot = &mut squares[((place[0] & 1) + 2 * (place[1] & 1)) as usize];
        slot.take_if(|square| square.corner != corner);
        let square = slot.get_or_insert_with(|| {
            let heights = self.terrain.heights(Region::new(corner, [Self::SIDE as usize; 2]));
            Square { corner, heights: heights.unwrap_or_default() }
        });
        square
            .heights
            .get(((Self::SIDE - 1 - y) * Self::SIDE + x) as usize)
            .map_or(f64::NAN, |&height| height.into())
    }
}
