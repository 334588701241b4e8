//! The streamer of the first release's example, with eight levels. It builds all that is missing within the frame.

use ridgecast::{Chunk, ChunkMesh, Error, Region, Terrain, UpAxis};
use std::collections::{HashMap, HashSet};

const CELLS: i64 = 32;
/// Three by three chunks of this level are drawn.
const COARSEST: u32 = 7;

/// A chunk's level and index.
type Square = (u32, [i64; 2]);

#[derive(Default)]
pub struct Streamer {
    meshes: HashMap<Chunk, ChunkMesh>,
}

impl Streamer {
    /// Builds the chunks that are new or have new neighbours, and gives their number.
    pub fn follow(&mut self, terrain: &Terrain, on_map: [f64; 2]) -> Result<usize, Error> {
        let (cell, mut squares) = (cell_at(terrain, on_map), HashSet::new());
        let [x, y] = square_of(cell, COARSEST).1;
        for place in 0..9 {
            split((COARSEST, [x + place % 3 - 1, y + place / 3 - 1]), cell, &mut squares);
        }
        let level_at = |cell| {
            (0..=COARSEST).find(|&level| squares.contains(&square_of(cell, level))).unwrap_or(0)
        };

        let (mut older, mut built) = (std::mem::take(&mut self.meshes), 0);
        for &(level, index) in &squares {
            let chunk =
                Chunk::new(index, CELLS as usize, level)?.stitched(level_at)?.with_up(UpAxis::Y);
            built += usize::from(!older.contains_key(&chunk));
            self.meshes
                .insert(chunk, older.remove(&chunk).map_or_else(|| terrain.chunk(&chunk), Ok)?);
        }
        Ok(built)
    }

    /// Drops the chunks that an edit has changed, so that they are built again.
    pub fn forget(&mut self, changed: Region) {
        self.meshes.retain(|chunk, _| !chunk.is_changed_by(changed));
    }
}

fn cell_at(terrain: &Terrain, on_map: [f64; 2]) -> [i64; 2] {
    let lattice = terrain.lattice();
    [0, 1].map(|axis| {
        ((on_map[axis] - lattice.origin()[axis]) / lattice.cell_size()[axis]).floor() as i64
    })
}

fn square_of(cell: [i64; 2], level: u32) -> Square {
    (level, cell.map(|at| at.div_euclid(CELLS << level)))
}

/// A square is split while it holds the cell, or touches the one that does.
fn split(square @ (level, [x, y]): Square, cell: [i64; 2], leaves: &mut HashSet<Square>) {
    let (_, own) = square_of(cell, level);
    if level == 0 || x.abs_diff(own[0]).max(y.abs_diff(own[1])) > 1 {
        leaves.insert(square);
        return;
    }
    for [east, north] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
        split((level - 1, [2 * x + east, 2 * y + north]), cell, leaves);
    }
}
