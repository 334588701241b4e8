//! The grid of regions of Godot's Terrain3D, as its `import_images` and `importer.gd` define it.
//!
//! Its world is 32 x 32 regions around zero. The importer takes the position of an image's
//! north-west sample, counted in samples east and south, within ±8192. Version 1.0 moves that to the
//! corner of its region. What an image leaves empty of a region is ground at height zero.

use crate::error::Fault;

const REGIONS: i64 = 32;
/// The samples on a region's side: the default, and the size at which the world reaches ±8192.
const REGION_SIZES: [i64; 2] = [256, 512];
const MOST_SAMPLES: i64 = REGIONS * REGION_SIZES[1];

/// The first of the candidates that fits the world. `cover` gives one for a region size, as its
/// first sample and its size.
fn first_that_fits(
    cover: impl Fn(i64) -> ([i64; 2], [i64; 2]),
) -> Result<([i64; 2], [usize; 2]), Fault> {
    let fitting = REGION_SIZES.into_iter().find_map(|region| {
        let (first, size) = cover(region);
        let fits = size.iter().all(|&side| side <= REGIONS * region);
        fits.then(|| (first, size.map(|side| side as usize)))
    });
    fitting.ok_or_else(|| {
        Fault::new(format!(
            "Terrain3D imports at most {MOST_SAMPLES} samples a side; write a smaller or coarser map"
        ))
    })
}

fn round_up(samples: i64, region: i64) -> i64 {
    (samples + region - 1).div_euclid(region) * region
}

/// The least size of whole regions that holds `size`.
pub(super) fn padded_size(size: [usize; 2]) -> Result<[usize; 2], Fault> {
    let cover = |region| ([0; 2], size.map(|side| round_up(side as i64, region)));
    first_that_fits(cover).map(|(_, size)| size)
}

/// The south-west lattice index and the size of the whole regions that cover a window's cells. A
/// region has its west column and north row, and its other borders are its neighbours'.
pub(super) fn covering_window(
    [west, south]: [i64; 2],
    size: [usize; 2],
) -> Result<([i64; 2], [usize; 2]), Fault> {
    let [east, north] = [west + size[0] as i64 - 1, south + size[1] as i64 - 1];
    first_that_fits(|region| {
        let [west, south] = [west, south].map(|at| at.div_euclid(region) * region);
        let [east, north] = [east, north].map(|at| round_up(at, region));
        ([west, south + 1], [east - west, north - south])
    })
}

/// Where an image is imported.
pub(super) struct Import {
    pub region_size: i64,
    pub position: [i64; 2],
}

impl Import {
    /// The position on the grid of regions that is nearest to `wanted`. If the image would leave the
    /// world there, it is centred instead.
    pub fn nearest(wanted: [f64; 2], size: [usize; 2]) -> Self {
        let longer = size[0].max(size[1]) as i64;
        let region_size = REGION_SIZES[usize::from(longer > REGIONS * REGION_SIZES[0])];
        let position = [0, 1].map(|axis| {
            let count = (round_up(size[axis] as i64, region_size) / region_size).min(REGIONS);
            let first = (wanted[axis] / region_size as f64).round() as i64;
            let is_inside = (-REGIONS / 2..=REGIONS / 2 - count).contains(&first);
            region_size * if is_inside { first } else { -count / 2 }
        });
        Self { region_size, position }
    }

    /// What Terrain3D will not take as it is, of an image of this size on cells of `spacing` metres.
    pub fn warnings(&self, size: [usize; 2], is_tiled: bool, spacing: f64) -> Vec<String> {
        let mut warnings = Vec::new();
        if size.iter().any(|&side| side as i64 > MOST_SAMPLES) {
            warnings.push(format!("Terrain3D imports at most {MOST_SAMPLES} samples a side"));
        } else if is_tiled || size.iter().any(|&side| side as i64 % self.region_size != 0) {
            warnings.push(format!(
                "Terrain3D wants whole regions of {} samples, and fills the rest with height 0; --preset terrain3d writes those",
                self.region_size
            ));
        }
        if !(0.25..=100.0).contains(&spacing) {
            warnings.push(format!(
                "Terrain3D takes a vertex spacing from 0.25 to 100 m, and these cells have {spacing} m"
            ));
        }
        warnings
    }
}
