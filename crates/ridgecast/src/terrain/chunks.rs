//! The ground at coarser levels of detail, for render chunks.

use super::Terrain;
use crate::chunk::{Chunk, ChunkMesh};
use crate::error::Error;
use crate::fractal::window;
use crate::math::Region;
use crate::memory;

impl Terrain {
    /// The triangles of a chunk, for drawing. A coarser level stops the subdivision early, so every
    /// level costs about the same.
    ///
    /// Edits show at every level. A vertex on an edited sample takes its height, and any other moves
    /// by the mean change of the ground that it stands for.
    ///
    /// # Errors
    /// If the chunk reaches off the lattice, or memory is refused.
    pub fn chunk(&self, chunk: &Chunk) -> Result<ChunkMesh, Error> {
        chunk.mesh(&self.lattice, self.max_index(), |level, points| {
            let mut heights = self.unedited_at_level(level, points)?;
            if !self.changes.is_empty() {
                self.show_edits(level, points, &mut heights)?;
            }
            Ok(heights)
        })
    }

    fn unedited_at_level(&self, level: u32, points: Region) -> Result<Vec<f32>, Error> {
        let mut heights = memory::zeroed(points.size()[0] * points.size()[1])?;
        let (plan, dropped) = self.plan.coarsened(level as usize);
        let skipped = level - dropped as u32;
        if skipped == 0 {
            window::fill(&plan, self.path, points, &mut heights);
            return Ok(heights);
        }
        // Past the coarsest level that has the landscape's shape, vertices pick their points from it.
        for (height, index) in heights.chunks_mut(1).zip(points.indices()) {
            window::fill_band(
                &plan,
                self.path,
                Region::new(index.map(|at| at << skipped), [1, 1]),
                height,
            );
        }
        Ok(heights)
    }

    fn show_edits(&self, level: u32, points: Region, heights: &mut [f32]) -> Result<(), Error> {
        let half = (1 << level) / 2;
        let first = points.origin().map(|at| (at << level) - half);
        let area = Region::new(first, points.size().map(|side| side << level));
        let (mut sums, mut edited) = (memory::zeroed::<f64>(heights.len())?, Vec::new());
        // One order of additions gives neighbouring chunks the same bits.
        for (square, page) in self.changes.pages_in_order(area) {
            for index in self.own_samples(square).overlap(&area).iter().flat_map(Region::indices) {
                let (height, original) =
                    (page.heights[square.offset(index)], page.original[square.offset(index)]);
                let vertex = index.map(|at| (at + half) >> level);
                if height != original && vertex.map(|at| at << level) == index {
                    edited.push((points.offset(vertex), height));
                } else if !height.is_nan() {
                    sums[points.offset(vertex)] += f64::from(height) - f64::from(original);
                }
            }
        }
        for (height, sum) in heights.iter_mut().zip(sums) {
            *height = (f64::from(*height) + sum / (1u64 << (2 * level)) as f64) as f32;
        }
        edited.into_iter().for_each(|(offset, height)| heights[offset] = height);
        Ok(())
    }
}
