//! Output: turns distances into readings with noise and dropout, and writes the caller's arrays.

use super::fan::{Fan, Placement};
use super::options::RigOptions;
use super::tracing::Buffers;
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
    pub fn record(&self, batch: Range<usize>, buffers: &mut Buffers, readings: &mut Readings<'_>) {
        self.measure(batch.clone(), &mut buffers.distances);
        if readings.needs_rays() {
            self.record_details(batch.clone(), buffers, readings);
        }
        if readings.range.is_empty() {
            return;
        }
        let (miss, distances) = (self.options.miss, &mut buffers.distances);
        distances
            .iter_mut()
            .for_each(|reading| *reading = if reading.is_nan() { miss } else { *reading });
        if self.fan.probes.is_some() {
            readings.range[batch.start - self.first_beam..][..batch.len()]
                .copy_from_slice(distances);
        } else {
            for (&place, &reading) in self.fan.places[batch].iter().zip(&*distances) {
                readings.range[place as usize - self.first_beam] = reading;
            }
        }
    }

    /// Replaces distances with readings, which are NaN for a miss.
    fn measure(&self, batch: Range<usize>, distances: &mut [f32]) {
        let &Sensor { noise, dropout, limits: [nearest, _], .. } = self.sensor;
        for (distance, scale) in distances.iter_mut().zip(&self.fan.scales[batch.clone()]) {
            let reading = *distance * scale;
            *distance = if (reading >= nearest as f32) & (reading < f32::INFINITY) {
                reading
            } else {
                f32::NAN
            };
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

    fn record_details(&self, batch: Range<usize>, buffers: &Buffers, readings: &mut Readings<'_>) {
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

/// Computes and writes an item only if its array is wanted.
#[inline(always)]
fn put<T>(array: &mut [T], place: usize, value: impl FnOnce() -> T) {
    if let Some(item) = array.get_mut(place) {
        *item = value();
    }
}
