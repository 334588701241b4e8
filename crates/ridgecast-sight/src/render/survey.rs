//! A quick look over a map, for placing the camera and spreading the colours.

use crate::error::Error;
use ridgecast::{Aabb, Geometry, HeightField, Vec3};

const SAMPLES_PER_SIDE: usize = 256;

pub(super) struct Survey {
    pub bounds: Aabb,
    /// Samples from all over the map, holes left out.
    pub points: Vec<Vec3>,
    /// The larger of the cell's two sides.
    pub cell: f64,
    /// The sum of the slopes at the points: the way uphill, on the whole.
    pub uphill: Vec3,
}

impl Survey {
    pub fn of(field: &HeightField) -> Result<Self, Error> {
        let ([west, south], [width, height]) = (field.region().origin(), field.region().size());
        let bounds =
            field.bounds().filter(|_| width > 1 && height > 1).ok_or(Error::NothingToDraw)?;
        let spread =
            |side: usize| (0..side - 1).step_by(side.div_ceil(SAMPLES_PER_SIDE)).chain([side - 1]);
        let sample = |x: usize, y: usize| {
            f64::from(field.heights()[(height - 1 - y.min(height - 1)) * width + x.min(width - 1)])
        };
        let (mut points, mut uphill) = (Vec::new(), Vec3::ZERO);
        for (x, y) in spread(height).flat_map(|y| spread(width).map(move |x| (x, y))) {
            let [east, north] = field.lattice().position([west + x as i64, south + y as i64]);
            let z = sample(x, y);
            if !z.is_nan() {
                points.push(Vec3::new(east, north, z));
            }
            let rise = Vec3::new(sample(x + 1, y) - z, sample(x, y + 1) - z, 0.0);
            if !rise.length().is_nan() {
                uphill = uphill + rise;
            }
        }
        if points.len() < 3 {
            points.extend([bounds.min(), bounds.max()]);
        }
        let [cell_x, cell_y] = field.lattice().cell_size();
        Ok(Self { bounds, points, cell: cell_x.max(cell_y), uphill })
    }

    /// The map's diagonal.
    pub fn span(&self) -> f64 {
        self.bounds.size().length()
    }

    /// From the lowest to the highest point, but never zero.
    pub fn relief(&self) -> f64 {
        self.bounds.size().z.max(self.span() * 1e-6)
    }

    /// The height that `share` of the ground above `floor` lies below.
    pub fn quantile(&self, floor: f64, share: f64) -> f64 {
        let mut heights: Vec<f64> =
            self.points.iter().map(|point| point.z).filter(|&z| z > floor).chain([floor]).collect();
        let rank = ((heights.len() - 1) as f64 * share) as usize;
        *heights.select_nth_unstable_by(rank, f64::total_cmp).1
    }

    /// The height of the table on which the whole view stands the map.
    pub fn table_height(&self) -> f64 {
        self.bounds.min().z - 0.015 * self.span()
    }
}
