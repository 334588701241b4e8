//! One scan as a range image, and a LiDAR's points from above.

use super::canvas::{INK, Plot};
use super::legend::{LEAST_WIDTH, LEGEND_HEIGHT, Scale, draw_ruler};
use crate::error::Error;
use crate::sensors::{ScanOptions, Sensor, Surroundings, Trajectory, scan};

const WIDTH: usize = 1024;
const TOP_VIEW_HEIGHT: usize = 720;

/// Draws each beam's range as a pixel, ring under ring. A LiDAR's points are shown from above too, by their height.
///
/// # Errors
/// As [`scan`].
pub fn plot_scan<'a>(
    surroundings: impl Into<Surroundings<'a>>,
    sensor: &Sensor,
    trajectory: &Trajectory,
    time: f64,
    options: &ScanOptions<'_>,
) -> Result<Plot, Error> {
    draw(surroundings.into(), sensor, trajectory, time, options)
}

fn draw(
    surroundings: Surroundings<'_>,
    sensor: &Sensor,
    trajectory: &Trajectory,
    time: f64,
    options: &ScanOptions<'_>,
) -> Result<Plot, Error> {
    let (mut points, [columns, rings]) = (Vec::new(), sensor.size());
    scan(
        surroundings,
        sensor,
        trajectory,
        time,
        &ScanOptions { keeps_misses: true, in_sensor_frame: false, ..options.clone() },
        &mut points,
    )?;
    let zoom = WIDTH as f64 / columns.max(rings) as f64;
    let [width, height] = if sensor.is_lidar() {
        [WIDTH, 128]
    } else {
        [columns, rings].map(|side| (side as f64 * zoom).ceil() as usize)
    };
    let top_view = if sensor.is_lidar() { TOP_VIEW_HEIGHT + LEGEND_HEIGHT } else { 0 };
    let mut plot = Plot::blank([width.max(LEAST_WIDTH), top_view + height + LEGEND_HEIGHT]);

    let scale = Scale::of(&points.iter().map(|point| point.range as f32).collect::<Vec<_>>());
    for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
        // A LiDAR's columns run counter-clockwise from ahead. Mirror and shift them, so that ahead
        // is in the middle and left is on the left.
        let across = if sensor.spins() { (width + width / 2 - x) % width } else { x };
        let range = points[y * rings / height * columns + across * columns / width].range;
        plot.blend([x, top_view + y], if range.is_nan() { INK } else { scale.colour(range) }, 1.0);
    }
    scale.draw(&mut plot, top_view + height, "range in m:", |colour| colour);
    if !sensor.is_lidar() {
        return Ok(plot);
    }

    let (centre, hits) = (
        trajectory.pose_at(time).translation(),
        points.iter().filter(|point| !point.range.is_nan()),
    );
    let reach = hits.clone().map(|point| point.position - centre).fold(1e-6, |reach: f64, step| {
        reach.max(step.x.abs() / WIDTH as f64).max(step.y.abs() / TOP_VIEW_HEIGHT as f64)
    });
    let (pixel, middle) = (2.05 * reach, [WIDTH, TOP_VIEW_HEIGHT].map(|side| side as f64 / 2.0));
    let scale = Scale::of(&hits.clone().map(|point| point.position.z as f32).collect::<Vec<_>>());
    plot.rectangle([0, 0], [WIDTH, TOP_VIEW_HEIGHT], INK);
    for point in hits {
        let step = (point.position - centre) / pixel;
        plot.blend(
            [middle[0] + step.x, middle[1] - step.y].map(|at| at as usize),
            scale.colour(point.position.z),
            1.0,
        );
    }
    plot.mark(middle, [200, 0, 60]);
    scale.draw(&mut plot, TOP_VIEW_HEIGHT, "height in m:", |colour| colour);
    draw_ruler(&mut plot, TOP_VIEW_HEIGHT, pixel);
    Ok(plot)
}
