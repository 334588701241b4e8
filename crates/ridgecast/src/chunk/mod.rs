//! Ground as triangles for a renderer, a square at a time, at any level of detail.

mod mesh;
mod morph;
mod vertices;

use crate::error::Error;
use crate::limits::{MAX_CHUNK_CELLS, MAX_ITERATIONS, MAX_LATTICE_INDEX};
use crate::materials::form::Form;
use crate::math::{Lattice, Region};
pub use mesh::ChunkMesh;
pub(crate) use morph::Morphing;

/// Which axis points up, in a chunk's mesh or in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UpAxis {
    /// x east, y north and z up, as everywhere in Ridgecast.
    #[default]
    Z,
    /// x east, y up and z south, as [`Pose::Y_UP`](crate::Pose::Y_UP) places ground.
    Y,
}

/// A square of ground to draw, and the levels of detail of those around it.
///
/// At level k, vertices are 2^k cells apart. Chunks tile the lattice: the one at `index` starts at
/// lattice point `index × cells × 2^level`. So they can form a quadtree, with the same number of cells
/// at every level, or a grid of equal squares, with half as many cells for each level.
///
/// ```
/// use ridgecast::{Chunk, Recipe, Terrain, UpAxis};
///
/// let terrain = Terrain::new(Recipe::new(7))?;
/// // Everything east of lattice column 128 is drawn at level 1.
/// let chunk = Chunk::new([1, 0], 64, 0)?.stitched(|[x, _]| u32::from(x >= 128))?.with_up(UpAxis::Y);
/// let mesh = terrain.chunk(&chunk)?;
/// assert_eq!((mesh.origin.x, mesh.positions.len()), (640.0, 65 * 65));
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chunk {
    /// The lattice index of the south-west vertex.
    first: [i64; 2],
    cells: usize,
    /// The levels of detail of the chunk, in the middle, and of its eight neighbours. The south row
    /// and the west column come first. A finer neighbour is recorded at the level of the chunk.
    levels: [[u32; 3]; 3],
    up: UpAxis,
}

impl Chunk {
    /// A chunk of `cells` × `cells` cells of its level, among neighbours that are no coarser.
    ///
    /// # Errors
    /// Unless `cells` is a power of two up to [`MAX_CHUNK_CELLS`], the level is at most 30, and the
    /// chunk lies on the lattice.
    pub fn new(index: [i64; 2], cells: usize, level: u32) -> Result<Self, Error> {
        if !cells.is_power_of_two() || cells as u64 > MAX_CHUNK_CELLS {
            let remedy = format!("use a power of two up to {MAX_CHUNK_CELLS}, such as 64");
            return Err(Error::invalid("the number of cells along a chunk", cells, remedy));
        }
        if level > MAX_ITERATIONS {
            return Err(Error::invalid(
                "the chunk's level",
                level,
                format!("use 0 to {MAX_ITERATIONS}"),
            ));
        }
        let side = (cells as i64) << level;
        check_index(index, side, MAX_LATTICE_INDEX)?;
        Ok(Self { first: index.map(|at| at * side), cells, levels: [[level; 3]; 3], up: UpAxis::Z })
    }

    /// Joins the chunk to coarser neighbours, so that there is no crack and no break in the shading.
    ///
    /// `level_at` is asked at what level a lattice cell is drawn, for one cell beyond each side and
    /// each corner. Where nothing is drawn, answer 0.
    ///
    /// # Errors
    /// If one cell of a neighbour would be wider than this whole chunk.
    pub fn stitched(mut self, mut level_at: impl FnMut([i64; 2]) -> u32) -> Result<Self, Error> {
        let (own, side) = (self.level(), self.side());
        let coarsest = side.ilog2().min(MAX_ITERATIONS);
        for (row, column) in (0..9).filter(|&place| place != 4).map(|place| (place / 3, place % 3))
        {
            let cell = [self.first[0] + [-1, 0, side][column], self.first[1] + [-1, 0, side][row]];
            let level = level_at(cell);
            if level > coarsest {
                let remedy =
                    format!("next to a chunk that is {side} cells wide, use at most {coarsest}");
                return Err(Error::invalid(format!("the level at cell {cell:?}"), level, remedy));
            }
            self.levels[row][column] = level.max(own);
        }
        Ok(self)
    }

    /// The same chunk in other axes.
    #[must_use]
    pub fn with_up(self, up: UpAxis) -> Self {
        Self { up, ..self }
    }

    /// Its place among the chunks of its level, as [`new`](Self::new) takes it.
    pub fn index(&self) -> [i64; 2] {
        self.first.map(|at| at / self.side())
    }

    /// Its level of detail.
    pub fn level(&self) -> u32 {
        self.levels[1][1]
    }

    /// The points of its own level that its vertices stand on.
    pub(crate) fn points(&self) -> Region {
        Region::new(self.first.map(|at| at >> self.level()), [self.cells + 1; 2])
    }

    /// The lattice points that it covers.
    pub fn region(&self) -> Region {
        Region::from_corners(self.first, self.first.map(|at| at + self.side()))
    }

    /// Whether an edit that changed this region may have changed the chunk's mesh. Normals and coarse
    /// vertices also feel the ground a little beyond the chunk.
    pub fn is_changed_by(&self, changed: Region) -> bool {
        self.feels(changed, 1)
    }

    /// The same for its [materials and colours](crate::Surface::chunk), which feel the ground
    /// further out.
    pub fn is_surface_changed_by(&self, changed: Region) -> bool {
        self.feels(changed, Form::REACH as i128)
    }

    /// Whether a region touches the ground for which the vertices stand, or `ring` more of them
    /// on each side.
    pub(crate) fn feels(&self, changed: Region, ring: i128) -> bool {
        let coarsest = self.levels.as_flattened().iter().fold(0, |most, &level| level.max(most));
        let reach = ((2 * ring + 1) << coarsest) / 2;
        (0..2).all(|axis| {
            let start = i128::from(changed.origin()[axis]) - i128::from(self.first[axis]);
            start <= i128::from(self.side()) + reach
                && start + changed.size()[axis] as i128 > -reach
        })
    }

    /// In cells of the lattice.
    fn side(&self) -> i64 {
        (self.cells as i64) << self.level()
    }

    /// `heights` gives the ground at some points of a level, north row first.
    pub(crate) fn mesh(
        &self,
        lattice: &Lattice,
        max_index: i64,
        heights: impl Fn(u32, Region) -> Result<Vec<f32>, Error>,
    ) -> Result<ChunkMesh, Error> {
        self.check_within(max_index)?;
        self.assemble(lattice, &self.vertices(lattice, &heights)?)
    }

    pub(crate) fn check_within(&self, max_index: i64) -> Result<(), Error> {
        check_index(self.index(), self.side(), max_index)
    }
}

fn check_index(index: [i64; 2], side: i64, max_index: i64) -> Result<(), Error> {
    let count = max_index / side;
    if index.iter().all(|at| (-count..count).contains(at)) {
        return Ok(());
    }
    let remedy = format!(
        "the lattice reaches ±{max_index} (2^{}) cells, and this chunk is {side} wide",
        max_index.ilog2()
    );
    Err(Error::invalid("the chunk's index", index, remedy))
}
