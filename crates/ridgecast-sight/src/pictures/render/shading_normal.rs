//! Shading normals: the ground's gradient and concavity around a hit, interpolated between its
//! cell's corners.

use super::subject::Subject;
use ridgecast::{Hit, Lattice, Region, Vec3};

pub(super) struct SmoothGround {
    /// Varies continuously from triangle to triangle.
    pub normal: Vec3,
    /// How far the surrounding ground lies above this point, as a slope. It is positive in hollows
    /// and negative on ridges.
    pub concavity: f32,
}

impl SmoothGround {
    /// Concavity is measured over this many cells to each side.
    const REACH: usize = 3;

    /// `None` if the subject is not ground, or if the hit is on a wall of the plinth, which the map
    /// itself does not have.
    #[inline]
    pub fn at(subject: Subject<'_>, hit: &Hit) -> Option<Self> {
        const SIDE: usize = 2 * SmoothGround::REACH + 2;
        match subject {
            Subject::Ground(field) => {
                Self::among(field.heights(), field.region(), field.lattice(), hit)
            }
            Subject::Terrain(terrain, _) => {
                let region =
                    Region::new(hit.part.cell()?.map(|at| at - Self::REACH as i64), [SIDE; 2]);
                let mut heights = [0.0; SIDE * SIDE];
                terrain.fill_heights(region, &mut heights).ok()?;
                Self::among(&heights, region, terrain.lattice(), hit)
            }
            Subject::Model(_) | Subject::Scene(_) => None,
        }
    }

    #[inline]
    fn among(heights: &[f32], region: Region, lattice: Lattice, hit: &Hit) -> Option<Self> {
        let (cell, [west, south], [width, height]) =
            (hit.part.cell()?, region.origin(), region.size());
        let (x, y) =
            (usize::try_from(cell[0] - west).ok()?, usize::try_from(cell[1] - south).ok()?);
        let sample = |x: usize, y: usize| {
            if x < width && y < height { heights[(height - 1 - y) * width + x] } else { f32::NAN }
        };
        let north_west = hit.part.triangle()?;
        if (sample(x, y) + sample(x + 1, y + 1) + sample(x + 1 - north_west, y + north_west))
            .is_nan()
        {
            return None;
        }

        let (corner, cell_size) = (lattice.position(cell), lattice.cell_size());
        let [east, north] =
            [(hit.point.x - corner[0]) / cell_size[0], (hit.point.y - corner[1]) / cell_size[1]]
                .map(|share| share as f32);
        let mut sums = [0.0; 3];
        for (x, y, weight) in [
            (x, y, (1.0 - east) * (1.0 - north)),
            (x + 1, y, east * (1.0 - north)),
            (x, y + 1, (1.0 - east) * north),
            (x + 1, y + 1, east * north),
        ] {
            let reach = Self::REACH;
            let around = sample(x + reach, y)
                + sample(x.wrapping_sub(reach), y)
                + sample(x, y + reach)
                + sample(x, y.wrapping_sub(reach));
            sums[0] += weight * (sample(x + 1, y) - sample(x.wrapping_sub(1), y));
            sums[1] += weight * (sample(x, y + 1) - sample(x, y.wrapping_sub(1)));
            sums[2] += weight * (around / 4.0 - sample(x, y));
        }
        // Beside a hole or the border, some of the neighbours are missing.
        let normal = Vec3::new(
            f64::from(sums[0]) / (-2.0 * cell_size[0]),
            f64::from(sums[1]) / (-2.0 * cell_size[1]),
            1.0,
        )
        .normalize();
        Some(Self {
            normal: if normal.z.is_nan() { hit.normal } else { normal },
            concavity: if sums[2].is_nan() {
                0.0
            } else {
                sums[2] / (Self::REACH as f64 * cell_size[0]) as f32
            },
        })
    }
}
