//! The heights of a map that is made of tiles, of which only those are read that a window touches.

use super::layer::{Samples, named, square_at};
use super::map::{allocate, is_mostly_stored};
use crate::Progress;
use crate::error::{Fault, FileError};
use ridgecast::Region;
use ridgecast::internals::support::RegionMath;
use std::path::PathBuf;

/// Where two patches overlap, the earlier one wins. Gaps are holes.
pub(super) struct Patchwork<'a> {
    pub path: PathBuf,
    pub size: [usize; 2],
    pub patches: Vec<Patch<'a>>,
    /// Whether patches are meant to cover each other. Otherwise it is a fault if they differ.
    pub is_layered: bool,
}

pub(super) struct Patch<'a> {
    pub path: PathBuf,
    /// Where it lies in the patchwork. It may reach past the border.
    pub region: Region,
    pub samples: Box<dyn Samples + 'a>,
}

impl Patchwork<'_> {
    /// The patches that have samples in a region, each with those samples.
    fn parts(&self, region: Region) -> impl Iterator<Item = (&Patch<'_>, Region)> {
        self.patches.iter().filter_map(move |it| Some((it, it.region.shared_with(&region)?)))
    }
}

fn count(region: Region) -> usize {
    region.size().iter().product()
}

impl Samples for Patchwork<'_> {
    fn read(
        &self,
        region: Region,
        warnings: &mut Vec<String>,
        progress: Progress<'_>,
    ) -> Result<Vec<f32>, FileError> {
        let parts: Vec<_> = self.parts(region).collect();
        let make_room = || {
            let [width, height] = region.size();
            match is_mostly_stored(count(region), parts.iter().map(|part| count(part.1)).sum()) {
                true => allocate::<f32>(count(region)),
                false => Err(Fault::new(format!(
                    "together with the other tiles: {width}x{height} samples, nearly all holes; give adjacent tiles, or read a part with --window"
                ))),
            }
        };
        let mut heights = make_room().map_err(|fault| fault.in_file(&self.path))?;
        heights.fill(f32::NAN);
        for (done, &(patch, part)) in parts.iter().enumerate() {
            let progress = |share: f64| progress((done as f64 + share) / parts.len() as f64);
            let mut own = Vec::new();
            let tile = patch.samples.read(
                part.counted_from(patch.region.origin()),
                &mut own,
                &progress,
            )?;
            let (clashes, worst) = fill_holes(&mut heights, region, &tile, part);
            if clashes > 0 && !self.is_layered {
                let clash = format!(
                    "{clashes} of its heights differ from those of an earlier tile in the same place, by up to {worst}"
                );
                if clashes > count(patch.region) / 2 {
                    let cause = format!("{clash}; give tiles of one surface");
                    return Err(Fault::new(cause).in_file(&patch.path));
                }
                own.push(format!("{clash}; the earlier ones count"));
            }
            warnings.extend(named(&patch.path, own));
        }
        Ok(heights)
    }

    /// The block stays clear of the patches that do not hold the sample, so that reading it needs none of them.
    fn block_at(&self, index: [i64; 2]) -> Region {
        let holder = self.patches.iter().find(|patch| patch.region.holds(index));
        let own = holder.and_then(|Patch { region, samples, .. }| {
            let origin = region.origin();
            let block = samples.block_at([0, 1].map(|axis| index[axis] - origin[axis]));
            block.counted_from(origin.map(|at| -at)).shared_with(&self.size.into())
        });
        let block = own.unwrap_or_else(|| square_at(index, self.size));
        let (mut first, mut last) = (block.origin(), block.end());
        for (_, part) in self.parts(block).filter(|(patch, _)| !patch.region.holds(index)) {
            if let Some(axis) = (0..2).find(|&axis| part.origin()[axis] > index[axis]) {
                last[axis] = last[axis].min(part.origin()[axis] - 1);
            } else if let Some(axis) = (0..2).find(|&axis| part.end()[axis] < index[axis]) {
                first[axis] = first[axis].max(part.end()[axis] + 1);
            }
        }
        Region::spanning(first, last).expect("the block keeps its sample")
    }

    fn is_stored(&self, region: Region) -> bool {
        self.parts(region).next().is_some()
    }
}

/// Copies a tile into the holes of a region. Returns how many of its heights differ from those already
/// there, and the largest difference.
fn fill_holes(heights: &mut [f32], region: Region, tile: &[f32], part: Region) -> (usize, f32) {
    let (mut clashes, mut worst) = (0, 0.0f32);
    for (row, tile) in region.rows_of(&part).zip(tile.chunks(part.size()[0])) {
        for (earlier, &height) in heights[row].iter_mut().zip(tile) {
            if earlier.is_nan() {
                *earlier = height;
            } else if *earlier != height && !height.is_nan() {
                (clashes, worst) = (clashes + 1, worst.max((*earlier - height).abs()));
            }
        }
    }
    (clashes, worst)
}
