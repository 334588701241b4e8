//! Output: turns distances into readings with noise and dropout, and writes the caller's arrays.

use super::fan::{Fan, Placement};
use super::options::RigOptions;
use super::tracing::Batch;
use crate::error::Error;
use crate::sensors::noise;
use crate::sensors::sensor::Sensor;
use ridgecast::Vec3;
use std::ops::Range;

/// The caller's arrays. Each has an item for each beam, robot after robot and ring after ring, or is empty if
/// it is not wanted. Ranges alone are the fastest.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Readings<'a> {
    /// In metres, or the options' value for a miss.
    pub range: &'a mut [f32],
    /// Where each range ends. That holds for a miss too, so it is finite if the range is.
    pub point: &'a mut [[f32; 3]],
    /// The surface's unit normal, on the side that faces the sensor; zero for a miss.
    pub normal: &'a mut [[f32; 3]],
    /// The index of the instance that was hit; −1 for a miss, and outside a scene.
    pub instance: &'a mut [i32],
    /// That instance's label; −1 for a miss.
    pub label: &'a mut [i32],
    /// The cosine of the angle between the beam and the normal; zero for a miss.
    pub incidence: &'a mut [f32],
}

impl<'a> Readings<'a> {
    /// Asks for ranges. Set other fields to ask for more.
    pub fn of_ranges(range: &'a mut [f32]) -> Self {
        Self { range, ..Self::default() }
    }

    pub(super) fn validate(&self, robots: usize, beams: usize) -> Result<(), Error> {
        let Self { range, point, normal, instance, label, incidence } = self;
        let lengths =
            [range.len(), point.len(), normal.len(), instance.len(), label.len(), incidence.len()];
        match lengths.into_iter().find(|&length| length != 0 && length != robots * beams) {
            Some(length) => Err(Error::InvalidOption(format!(
                "an array of readings has {length} items; {robots} environments of {beams} beams need {}",
                robots * beams
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn needs_hits(&self) -> bool {
        self.normal.len() + self.instance.len() + self.label.len() + self.incidence.len() > 0
    }

    pub(super) fn needs_rays(&self) -> bool {
        self.needs_hits() || !self.point.is_empty()
    }

    /// Lends `count` beams from the `first` on.
    pub(super) fn part(&mut self, first: usize, count: usize) -> Readings<'_> {
        fn part<T>(array: &mut [T], beams: Range<usize>) -> &mut [T] {
            array.get_mut(beams).unwrap_or_default()
        }
        let beams = || first..first + count;
        Readings {
            range: part(self.range, beams()),
            point: part(self.point, beams()),
            normal: part(self.normal, beams()),
            instance: part(self.instance, beams()),
            label: part(self.label, beams()),
            incidence: part(self.incidence, beams()),
        }
    }

    /// Takes the first `count` beams away.
    pub(super) fn split_off(&mut self, count: usize) -> Self {
        fn front<'a, T>(array: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            array.split_off_mut(..count).unwrap_or_default()
        }
        Self {
            range: front(&mut self.range, count),
            point: front(&mut self.point, count),
            normal: front(&mut self.normal, count),
            instance: front(&mut self.instance, count),
            label: front(&mut self.label, count),
            incidence: front(&mut self.incidence, count),
        }
    }
}

/// Writes one strip of one scan.
pub(super) struct Recorder<'a> {
    pub sensor: &'a Sensor,
    pub options: &'a RigOptions,
    pub fan: &'a Fan,
    pub placement: &'a Placement,
    pub noise_key: u64,
    /// The beam at which the arrays begin.
    pub first_beam: usize,
}

impl Recorder<'_> {
    pub fn record(&self, batch: Range<usize>, buffers: &mut Batch, readings: &mut Readings<'_>) {
        self.measure(batch.clone(), &mut buffers.distances);
        if readings.needs_rays() {
            self.record_details(batch.clone(), buffers, readings);
        }
        if readings.range.is_empty() {
            return;
        }
        for (&place, &reading) in self.fan.places[batch].iter().zip(&buffers.distances) {
            readings.range[place as usize - self.first_beam] =
                if reading.is_nan() { self.options.miss } else { reading };
        }
    }

    /// Records ranges from distances that come ring after ring, and not in the order of tracing. They fill whole bands.
    pub fn record_rings(
        &self,
        beams: Range<usize>,
        distances: &[f32],
        buffers: &mut Batch,
        readings: &mut Readings<'_>,
    ) {
        let &Sensor { noise, dropout, limits: [nearest, _], .. } = self.sensor;
        if noise > 0.0 || dropout > 0.0 || readings.range.is_empty() {
            let in_order = self.fan.places[beams.clone()]
                .iter()
                .map(|&place| distances[place as usize - beams.start]);
            buffers.distances.clear();
            buffers.distances.extend(in_order);
            return self.record(beams, buffers, readings);
        }
        let (nearest, miss) = (nearest as f32, self.options.miss);
        let ranges = readings.range[beams.start - self.first_beam..].iter_mut().zip(distances);
        match &self.fan.scales_by_place {
            None => ranges.for_each(|(range, &distance)| *range = within(distance, nearest, miss)),
            Some(scales) => ranges.zip(&scales[beams]).for_each(|((range, distance), scale)| {
                *range = within(distance * scale, nearest, miss)
            }),
        }
    }

    /// Replaces distances with readings, which are NaN for a miss.
    fn measure(&self, batch: Range<usize>, distances: &mut [f32]) {
        let &Sensor { noise, dropout, limits: [nearest, _], .. } = self.sensor;
        for (distance, scale) in distances.iter_mut().zip(&self.fan.scales[batch.clone()]) {
            *distance = within(*distance * scale, nearest as f32, f32::NAN);
        }
        if noise > 0.0 {
            noise::add_gaussian(distances, self.noise_key, batch.start, noise as f32);
        }
        if dropout > 0.0 {
            for (beam, reading) in batch.zip(distances) {
                *reading = if noise::is_dropped(self.noise_key, beam, dropout) {
                    f32::NAN
                } else {
                    *reading
                };
            }
        }
    }

    fn record_details(&self, batch: Range<usize>, buffers: &Batch, readings: &mut Readings<'_>) {
        let Self { options, fan, placement, .. } = *self;
        let singles = |vector: Vec3| vector.to_array().map(|along| along as f32);
        let needs_hits = readings.needs_hits();
        for (index, (beam, ray)) in batch.zip(&buffers.rays).enumerate() {
            let (place, reading) =
                (fan.places[beam] as usize - self.first_beam, buffers.distances[index]);
            put(readings.point, place, || {
                let metres = f64::from(
                    if reading.is_nan() { options.miss } else { reading } / fan.scales[beam],
                );
                let [origin, direction] = fan.beams[beam];
                let own = origin + direction * metres;
                singles(match options.in_sensor_frame {
                    true => placement.twist.map_or(own, |twist| twist.transform_vector(own)),
                    false => ray.point_at(metres),
                })
            });
            if !needs_hits {
                continue;
            }
            let hit = buffers.hits[index].as_ref().filter(|_| !reading.is_nan());
            let instance = hit.and_then(|hit| hit.part.instance()).map(|id| id.index());
            let label =
                || options.labels.get(instance.unwrap_or(0)).map_or(0, |&label| label.into());
            let cosine = || hit.map_or(0.0, |hit| hit.normal.dot(ray.direction()));
            put(readings.instance, place, || instance.map_or(-1, |index| index as i32));
            put(readings.label, place, || hit.map_or(-1, |_| label()));
            put(readings.incidence, place, || cosine().abs() as f32);
            put(readings.normal, place, || {
                let normal =
                    hit.map_or(
                        Vec3::ZERO,
                        |hit| if cosine() > 0.0 { -hit.normal } else { hit.normal },
                    );
                singles(match options.in_sensor_frame {
                    true => fan.pose_at(placement, beam).axes().map(|axis| axis.dot(normal)).into(),
                    false => normal,
                })
            });
        }
    }
}

/// The reading, or `miss` if it is too near or no hit.
#[inline(always)]
fn within(reading: f32, nearest: f32, miss: f32) -> f32 {
    if (reading >= nearest) & (reading < f32::INFINITY) { reading } else { miss }
}

/// Computes and writes an item only if its array is wanted.
#[inline(always)]
fn put<T>(array: &mut [T], place: usize, value: impl FnOnce() -> T) {
    if let Some(item) = array.get_mut(place) {
        *item = value();
    }
}
