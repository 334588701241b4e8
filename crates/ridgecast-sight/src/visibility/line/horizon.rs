//! The horizon (skyline) around a point: the greatest elevation angle along each bearing.

use super::eye::Eye;
use super::options::SightOptions;
use super::triangle_walk::Profile;
use crate::error::{Error, check};
use crate::ground::{Ground, with_samples};
use crate::parallel::{task_length, try_for_each_chunk};
use ridgecast::Vec3;

/// The ground that stands highest in one direction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HorizonPoint {
    /// Degrees above the horizontal, or below it if negative.
    pub elevation: f64,
    /// In metres.
    pub distance: f64,
    /// In the map's own coordinates.
    pub point: Vec3,
}

/// The horizon at each of `bearings`, which are degrees clockwise from the map's north, or `None` where no
/// ground lies that way. Holes hide nothing.
///
/// # Errors
/// If an option is out of range, the observer is not on the ground, or the ground needs a (smaller) radius.
pub fn horizon(
    ground: &Ground<'_>,
    observer: [f64; 2],
    bearings: &[f64],
    options: &SightOptions,
) -> Result<Vec<Option<HorizonPoint>>, Error> {
    let eye = with_samples!(ground, samples => Eye::new(ground, samples, observer, options))?;
    if eye.depth.is_some() {
        let [x, y] = observer;
        return Err(Error::NoGround(format!(
            "the observer at {x},{y} is inside the screens, and has no horizon; raise it"
        )));
    } else if ground.is_endless() && options.radius.is_none() {
        return Err(Error::InvalidOption("an endless terrain's horizon needs a radius".into()));
    }
    let [first, last] = ground.extent();
    let along = |&bearing: &f64| -> Result<_, Error> {
        check("a bearing", bearing, -720.0..=720.0)?;
        let (sine, cosine) = libm::sincos(bearing.to_radians());
        // The cosine of 90° rounds to a tiny number. Make it zero, or a line along the map's border
        // would leave the map.
        let [east, north] = [sine, cosine].map(|part| if part.abs() < 1e-14 { 0.0 } else { part });
        let step = [east / eye.cell[0], north / eye.cell[1]];
        let to_border = |axis: usize| {
            let border = if step[axis] > 0.0 { last[axis] } else { first[axis] };
            if step[axis] == 0.0 {
                f64::INFINITY
            } else {
                (border as f64 - eye.grid_point[axis]) / step[axis]
            }
        };
        let far_point = |metres: f64| eye.unproject(step.map(|step| step * metres));
        let (radius, mut metres) =
            (options.radius.unwrap_or(f64::INFINITY), to_border(0).min(to_border(1)));
        // On a globe the line bends, and may leave the map later than a straight one. Lengthen it
        // until it has left.
        loop {
            metres = metres.min(radius);
            let straight = [0, 1].map(|axis| eye.grid_point[axis] + step[axis] * metres);
            eye.check_reach(ground, straight, "give a smaller radius")?;
            if !eye.is_on_globe() || metres == radius || !ground.covers(far_point(metres)) {
                break;
            }
            metres = metres * 1.05 + eye.cell[1];
        }
        with_samples!(ground, samples => {
            let profile = Profile::new(samples, &eye, far_point(metres));
            let skyline = profile.skyline(0.0);
            let within = |fraction: f64| eye.unproject(profile.toward.map(|whole| whole * fraction));
            Ok(skyline.top.map(|top| HorizonPoint {
                elevation: libm::atan2(skyline.reach, profile.length).to_degrees(),
                distance: top.fraction * profile.length,
                point: ground.to_map_coordinates(within(top.fraction), eye.height + top.rise),
            }))
        })
    };
    let mut points = vec![None; bearings.len()];
    try_for_each_chunk(&mut points, task_length(bearings.len()), &|first, points| {
        for (point, bearing) in points.iter_mut().zip(&bearings[first..]) {
            *point = along(bearing)?;
        }
        Ok(())
    })?;
    Ok(points)
}
