//! Ray generation: a sensor's beams in the order of tracing, and their rays from a pose.
//!
//! Beams are traced [in tiles](in_tiles), whose bands have the same place in that order as in the readings. Bands
//! make strips, which threads share out, and a strip is traced in batches. Height probes need no packets, and keep
//! the order of the readings.

use super::probes::Probes;
use crate::sensors::sensor::{Pattern, Sensor};
use crate::sensors::tiles::{RINGS_PER_BAND, in_tiles};
use crate::sensors::trajectory::between;
use ridgecast::internals::raster::Screen;
use ridgecast::internals::support::extend_rays;
use ridgecast::{Error, Pose, Ray, Vec3};
use std::ops::Range;

/// Few enough that a batch's rays and hits stay in the cache.
const BEAMS_PER_BATCH: usize = 256;
/// Enough to outweigh the set-up of a strip.
const BEAMS_PER_STRIP: usize = 4096;

/// Each list has an item for each beam, in the order of tracing.
#[derive(Clone)]
pub(super) struct Fan {
    /// Origins and unit directions in the pattern's frame.
    pub beams: Vec<[Vec3; 2]>,
    /// Their indices in a scan, ring after ring.
    pub places: Vec<u32>,
    /// What they read for each metre along them.
    pub scales: Vec<f32>,
    /// The same by place, unless all are 1.
    pub scales_by_place: Option<Vec<f32>>,
    max_distances: Vec<f64>,
    pub delays: Vec<f64>,
    /// The seconds from one scan to the next.
    pub period: Option<f64>,
    /// Set if the beams are height probes.
    pub probes: Option<Probes>,
    /// One for each strip, if the sensor is a camera that can be rasterised.
    screens: Vec<Screen>,
    per_strip: usize,
}

/// Where a sensor is during one scan.
pub(super) struct Placement {
    pub start: Pose,
    /// One period later.
    pub end: Option<Pose>,
    /// From the pattern's frame to the sensor's.
    pub twist: Option<Pose>,
}

impl Fan {
    pub fn new(sensor: &Sensor) -> Self {
        let ([columns, rings], delays) = (sensor.size, sensor.delays());
        let mut order: Vec<_> =
            (0..columns * rings).map(|place| [place % columns, place / columns]).collect();
        let in_rings: Vec<_> =
            order.iter().map(|&[column, ring]| sensor.beam(column, ring)).collect();
        let probes = Probes::of(&in_rings);
        let mut per_band = 1;
        if probes.is_none() {
            (order, per_band) = (in_tiles(columns, 0..rings).collect(), RINGS_PER_BAND * columns);
        }
        let per_strip = BEAMS_PER_STRIP.next_multiple_of(per_band);
        let scales = order.iter().map(|&[column, ring]| sensor.reading_per_metre(column, ring));
        Self {
            beams: order.iter().map(|&[column, ring]| sensor.beam(column, ring)).collect(),
            places: order.iter().map(|&[column, ring]| (ring * columns + column) as u32).collect(),
            scales: scales.clone().map(|scale| scale as f32).collect(),
            scales_by_place: sensor
                .is_planar
                .then(|| in_rings.iter().map(|[_, direction]| direction.x as f32).collect()),
            max_distances: scales.map(|scale| sensor.limits[1] / scale).collect(),
            delays: order
                .iter()
                .map(|&[column, ring]| delays[sensor.firing_of(delays.len(), column, ring)])
                .collect(),
            period: sensor.rate.map(f64::recip),
            screens: screens_of(sensor, per_strip / columns)
                .filter(|_| probes.is_none())
                .unwrap_or_default(),
            per_strip,
            probes,
        }
    }

    pub fn len(&self) -> usize {
        self.beams.len()
    }

    pub fn strip_count(&self) -> usize {
        self.len().div_ceil(self.per_strip)
    }

    pub fn strip(&self, number: usize) -> Range<usize> {
        number * self.per_strip..self.len().min((number + 1) * self.per_strip)
    }

    pub fn is_rasterised(&self) -> bool {
        !self.screens.is_empty()
    }

    /// That of the strip which starts at this beam.
    pub fn screen(&self, first_beam: usize) -> Option<&Screen> {
        self.is_rasterised().then(|| &self.screens[first_beam / self.per_strip])
    }

    pub fn batches(&self, strip: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        strip
            .clone()
            .step_by(BEAMS_PER_BATCH)
            .map(move |first| first..strip.end.min(first + BEAMS_PER_BATCH))
    }

    /// The sensor's pose as a beam fires.
    #[inline]
    pub fn pose_at(&self, placement: &Placement, beam: usize) -> Pose {
        match placement.end.as_ref().zip(self.period) {
            Some((end, period)) => between(&placement.start, end, self.delays[beam] / period),
            None => placement.start,
        }
    }

    /// Replaces `rays` with those of a batch.
    pub fn make_rays(
        &self,
        placement: &Placement,
        batch: Range<usize>,
        rays: &mut Vec<Ray>,
    ) -> Result<(), Error> {
        rays.clear();
        let mut first = batch.start;
        while first < batch.end {
            // The beams that fire from one pose.
            let is_later = |&beam: &usize| self.delays[beam] != self.delays[first];
            let end =
                placement.end.and_then(|_| (first..batch.end).find(is_later)).unwrap_or(batch.end);
            let pose = self.pose_at(placement, first);
            let pose = placement.twist.map_or(pose, |twist| pose * twist);
            let beams = self.beams[first..end].iter().zip(&self.max_distances[first..]);
            extend_rays(
                rays,
                beams.map(|(&[origin, direction], &metres)| {
                    (pose.transform_point(origin), pose.transform_vector(direction), metres)
                }),
            )?;
            first = end;
        }
        Ok(())
    }
}

fn screens_of(sensor: &Sensor, rows_per_strip: usize) -> Option<Vec<Screen>> {
    let (&Pattern::Camera { pixel, centre }, [columns, rows]) = (&sensor.pattern, sensor.size)
    else {
        return None;
    };
    let screen = |first: usize| {
        let beam = |[column, row]: [usize; 2]| {
            let scale = sensor.reading_per_metre(column, first + row);
            (sensor.beam(column, first + row)[1], sensor.limits[1] / scale)
        };
        Screen::new(
            [columns, rows_per_strip.min(rows - first)],
            pixel,
            [centre[0], centre[1] - first as f64],
            &beam,
        )
    };
    (0..rows).step_by(rows_per_strip).map(screen).collect()
}
