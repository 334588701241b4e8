//! The part of an opened map that rays or a sensor can touch.

use crate::sensors::Sensor;
use ridgecast::internals::support::RegionMath;
use ridgecast::{Ray, Region, Vec3};
use ridgecast_io::MapFile;

/// The rectangle that holds all ground under some rays, whose origins are in the map's own coordinates. Heights
/// are not known yet, so a slanted ray without an end counts as far as the map's border.
pub fn under_rays(file: &MapFile<'_>, rays: &[Ray]) -> Region {
    let reach = |ray: &Ray| {
        let direction = ray.direction().normalize();
        let travel = [direction.x, direction.y]
            .map(|part| if part == 0.0 { 0.0 } else { part * ray.max_distance() });
        (
            [ray.origin().x, ray.origin().y],
            [travel.map(|it| it.min(0.0)), travel.map(|it| it.max(0.0))],
        )
    };
    covering(file, rays.iter().map(reach))
}

/// The same for all ground that a sensor can reach from some positions, and from those between them.
pub fn around_sensor(file: &MapFile<'_>, positions: &[Vec3], sensor: &Sensor) -> Region {
    let metres = sensor.reach();
    covering(file, positions.iter().map(|at| ([at.x, at.y], [[-metres; 2], [metres; 2]])))
}

/// Each part is a position, and the metres from it to the south-west and the north-east corner of a rectangle.
fn covering(file: &MapFile<'_>, parts: impl Iterator<Item = ([f64; 2], [[f64; 2]; 2])>) -> Region {
    let (frame, lattice, last) =
        (file.place().frame(file.size()), file.place().lattice(), Region::from(file.size()).end());
    let ([west, south], scale) = (lattice.origin(), frame.scale());
    let origin = frame.to_metres([west, south, 0.0]);
    // Two samples to spare cover rounding, and keep some triangles for what lies off the map.
    let regions = parts.filter_map(|([x, y], corners)| {
        let own = (frame.to_metres([x, y, 0.0]) - origin).to_array();
        let index = |corner: usize, axis: usize, spare: i64| {
            let cells =
                (own[axis] + corners[corner][axis]) / (lattice.cell_size()[axis] * scale[axis]);
            (cells.clamp(0.0, last[axis] as f64) as i64 + spare).clamp(0, last[axis])
        };
        Region::spanning(
            [0, 1].map(|axis| index(0, axis, -2)),
            [0, 1].map(|axis| index(1, axis, 3)),
        )
    });
    regions
        .reduce(|all, region| all.joined_with(&region))
        .unwrap_or(file.size().map(|side| side.min(2)).into())
}
