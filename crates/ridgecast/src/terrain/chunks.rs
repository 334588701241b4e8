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
    /// Edits show at every level. A vertex moves by the mean change of the ground that it stands for,
    /// and is a hole only if all of that ground is one. Steps act on the vertices themselves.
    ///
    /// # Errors
    /// If the chunk reaches off the lattice, or memory is refused.
    pub fn chunk(&self, chunk: &Chunk) -> Result<ChunkMesh, Error> {
        chunk.mesh(&self.lattice, self.max_index(), |level, points| self.at_level(level, points))
    }

    /// The heights of some points of a level, north row first. They may lie just off the lattice.
    pub(crate) fn at_level(&self, level: u32, points: Region) -> Result<Vec<f32>, Error> {
        let mut heights = self.unedited_at_level(level, points)?;
        self.replay_in_bands(level, points, &mut heights);
        if !self.changes.is_empty() {
            self.show_edits(level, points, &mut heights)?;
        }
        Ok(heights)
    }

    /// The same without steps or edits.
    pub(super) fn unedited_at_level(&self, level: u32, points: Region) -> Result<Vec<f32>, Error> {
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
        if level == 0 {
            self.changes.paste(points, heights);
            return Ok(());
        }
        let half = (1 << level) / 2;
        let first = points.origin().map(|at| (at << level) - half);
        let area =
            Region::from_corners(first, points.last().map(|at| ((at + 1) << level) - half - 1));
        // For each vertex, the sum of the changes of its samples, and the number of holes among them.
        let mut changes = memory::collected(heights.iter().map(|_| (0.0, 0_u64)))?;
        // One order of additions gives neighbouring chunks the same bits.
        for (square, page) in self.changes.pages_in_order(area) {
            for index in self.own_samples(square).overlap(&area).iter().flat_map(Region::indices) {
                let (sample, vertex) = (square.offset(index), index.map(|at| (at + half) >> level));
                let (sum, holes) = &mut changes[points.offset(vertex)];
                match f64::from(page.heights[sample]) - f64::from(page.original[sample]) {
                    rise if rise.is_nan() => *holes += u64::from(page.heights[sample].is_nan()),
                    rise => *sum += rise,
                }
            }
        }
        let samples = 1 << (2 * level);
        for (height, (sum, holes)) in heights.iter_mut().zip(changes) {
            *height = if holes == samples {
                f32::NAN
            } else {
                (f64::from(*height) + sum / samples as f64) as f32
            };
        }
        Ok(())
    }
}
