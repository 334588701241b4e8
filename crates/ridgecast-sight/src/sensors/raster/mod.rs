//! The range image of a LiDAR that stands still on ground, by rasterisation: decides whether that
//! applies, draws the rings on all threads, and turns ranges into points.

mod ground_patch;
mod rasteriser;

use super::beams::Beams;
use super::sensor::{Pattern, Sensor};
use super::surroundings::Surroundings;
use crate::parallel::for_each_chunk;
use ground_patch::GroundPatch;
use rasteriser::{LANES, NEEDS_RAY, Rasteriser};
use ridgecast::Pose;
use ridgecast::internals::support::SimdPath;
use ridgecast_io::ScanPoint;

/// The ground is rasterised out to the radius that holds this many cells for each beam. Farther out
/// there are so many more triangles than beams that rays are faster.
const CELLS_PER_BEAM: usize = 2;

pub(super) struct RangeImage<'a> {
    beams: &'a Beams<'a>,
    pose: Pose,
    /// The sine and cosine of each column's azimuth, and of each ring's elevation.
    azimuths: &'a [(f64, f64)],
    elevations: &'a [(f64, f64)],
    /// Ring after ring: each beam's range, infinity for a miss, or [`NEEDS_RAY`].
    ranges: Vec<f64>,
}

impl<'a> RangeImage<'a> {
    /// `None` unless the sensor is a LiDAR that stands still, and the surroundings are ground.
    pub fn draw(
        beams: &'a Beams<'a>,
        surroundings: Surroundings<'_>,
        path: SimdPath,
    ) -> Option<Self> {
        let &Sensor { size: [columns, rings], range: [_, farthest], .. } = beams.sensor;
        let Pattern::Spinning { step, azimuths, elevations } = &beams.sensor.pattern else {
            return None;
        };
        let pose = beams.fixed_pose().filter(|_| columns >= LANES)?;
        let centre = pose.translation();
        let patch =
            GroundPatch::around(surroundings, centre, farthest, CELLS_PER_BEAM * columns * rings)?;
        // From the surface itself the triangle underfoot is seen edge on, and cannot be rasterised.
        if patch.floor.is_some_and(|floor| (floor - centre.z).abs() <= 1e-5 * patch.radius) {
            return None;
        }

        // Every task goes through all the triangles, so there is only one for each thread.
        let rings_per_task = rings.div_ceil(rayon::current_num_threads());
        let mut ranges = vec![f64::INFINITY; columns * rings];
        for_each_chunk(&mut ranges, rings_per_task * columns, &|first, ranges| {
            let elevations = &elevations[first / columns..][..ranges.len() / columns];
            Rasteriser::new(azimuths, *step, elevations, ranges).draw(&patch, &pose, path);
        });
        if patch.radius < farthest {
            let beyond = ranges.iter_mut().filter(|range| **range > patch.radius);
            beyond.for_each(|range| *range = NEEDS_RAY);
        }
        Some(Self { beams, pose, azimuths, elevations, ranges })
    }

    /// Writes the points of one ring from the column `first` on, and appends to `undecided` the
    /// beams that still need a ray.
    pub fn write_points(
        &self,
        [first, ring]: [usize; 2],
        points: &mut [ScanPoint],
        undecided: &mut Vec<[usize; 2]>,
    ) {
        debug_assert!(first + points.len() <= self.azimuths.len());
        let (pose, (up, along), [nearest, farthest]) =
            (self.pose, self.elevations[ring], self.beams.sensor.range);
        let [forward, left, upward] =
            [pose.axes()[0] * along, pose.axes()[1] * along, pose.axes()[2] * up];
        let ranges = &self.ranges[ring * self.azimuths.len() + first..];
        for (column, ((point, &range), &(sine, cosine))) in
            (first..).zip(points.iter_mut().zip(ranges).zip(&self.azimuths[first..]))
        {
            if range == NEEDS_RAY {
                undecided.push([column, ring]);
            }
            let mut own = self.beams.miss(column, ring);
            own.range = if nearest <= range && range <= farthest { range } else { f64::NAN };
            own.position =
                pose.translation() + (forward * cosine + left * sine + upward) * own.range;
            *point = own;
        }
    }
}
