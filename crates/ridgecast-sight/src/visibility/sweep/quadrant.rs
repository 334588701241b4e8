//! Quadrant symmetry: transposes and reverses the grid, so that one sweep along +x serves all
//! directions.

use crate::ground::Index;

/// One of four views of the grid. Each maps a quarter of all directions to within 45° of +x, and
/// keeps the cells' diagonals running from south-west to north-east.
#[derive(Clone, Copy)]
pub(crate) struct Quadrant {
    is_transposed: bool,
    pub is_reversed: bool,
}

impl Quadrant {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..4).map(|number| Self { is_transposed: number & 1 == 1, is_reversed: number >= 2 })
    }

    /// Maps the grid's axes to the view's. The mapping is its own inverse.
    #[inline(always)]
    pub fn turn<T: Copy + std::ops::Neg<Output = T>>(self, [x, y]: [T; 2]) -> [T; 2] {
        let [x, y] = if self.is_transposed { [y, x] } else { [x, y] };
        if self.is_reversed { [-x, -y] } else { [x, y] }
    }

    /// The first and last index of a window in this view.
    pub fn window(self, window: [Index; 2]) -> [Index; 2] {
        let [first, last] = window.map(|corner| self.turn(corner));
        if self.is_reversed { [last, first] } else { [first, last] }
    }

    /// The view in which a direction lies within 45° of x.
    pub fn toward([x, y]: [f64; 2]) -> Self {
        let is_transposed = y.abs() > x.abs();
        Self { is_transposed, is_reversed: if is_transposed { y < 0.0 } else { x < 0.0 } }
    }
}
