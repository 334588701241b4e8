//! The skyline around a point.

use super::{Eye, SightOptions, Track};
use crate::error::{Error, check};
use crate::ground::{Ground, Source, with_samples};
use rayon::prelude::*;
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
    options.validate()?;
    let eye = Eye::new(
        ground,
        with_samples!(ground, samples => ground.stand(samples, "observer", observer))?,
        options,
    );
    if matches!(ground.source, Source::Terrain(_)) && options.radius.is_none() {
        return Err(Error::InvalidOption("an endless terrain's horizon needs a radius".into()));
    }
    let [first, last] = ground.extent();
    let along = |&bearing: &f64| {
        check("a bearing", bearing, -720.0..=720.0)?;
        let (sine, cosine) = libm::sincos(bearing.to_radians());
        // Due east is exactly that, so that it can follow the map's border.
        let [east, north] = [sine, cosine].map(|part| if part.abs() < 1e-14 { 0.0 } else { part });
        let step = [east / eye.cell[0], north / eye.cell[1]];
        let to_border = |axis: usize| {
            let border = if step[axis] > 0.0 { last[axis] } else { first[axis] };
            if step[axis] == 0.0 {
                f64::INFINITY
            } else {
                (border as f64 - eye.spot[axis]) / step[axis]
            }
        };
        let far_spot = |metres: f64| eye.spot_of(step.map(|step| step * metres));
        let (radius, mut metres) =
            (options.radius.unwrap_or(f64::INFINITY), to_border(0).min(to_border(1)));
        // A line that bends leaves the map elsewhere than a straight one.
        loop {
            metres = metres.min(radius);
            let straight = [0, 1].map(|axis| eye.spot[axis] + step[axis] * metres);
            eye.check_reach(ground, straight, "give a smaller radius")?;
            if !eye.is_on_globe() || metres == radius || !ground.covers(far_spot(metres)) {
                break;
            }
            metres = metres * 1.05 + eye.cell[1];
        }
        Ok(with_samples!(ground, samples => {
            let track = Track::new(samples, &eye, far_spot(metres));
            let skyline = track.skyline(0.0);
            let within = |share: f64| eye.spot_of(track.toward.map(|whole| whole * share));
            skyline.top.map(|top| HorizonPoint {
                elevation: libm::atan2(skyline.reach, track.length).to_degrees(),
                distance: top.share * track.length,
                point: ground.own(within(top.share), eye.height + top.rise),
            })
        }))
    };
    let points: Vec<_> = bearings.par_iter().map(along).collect();
    points.into_iter().collect()
}
