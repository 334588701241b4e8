//! The work that each pixel's ray takes, as colours.

use super::film::Film;
use crate::colour::{Colour, on_ramp};
use ridgecast::{Error, Geometry};

/// Evenly spaced from no work to the most. Brightness rises throughout, so it also reads in grey.
const SCALE: [Colour; 6] =
    [[0, 0, 0], [40, 20, 120], [150, 30, 130], [235, 85, 40], [255, 195, 30], [255, 255, 255]];

/// A few dear rays must not leave the rest of the picture dark.
const SHARE_BELOW_WHITE: f64 = 0.999;

/// The pixels, and the nodes plus triangles that white stands for.
pub(super) fn draw(
    film: Film<'_>,
    geometry: &dyn Geometry,
    max_cost: Option<u32>,
) -> Result<(Vec<Colour>, u32), Error> {
    let costs = Film { samples: 1, ..film }.expose(
        |rays, _, (), costs: &mut Vec<u32>| {
            costs.clear();
            costs.extend(
                rays.iter()
                    .map(|ray| geometry.visits(ray))
                    .map(|visits| (visits.nodes + visits.primitives) as u32),
            );
            Ok(())
        },
        |costs, _| costs[0],
    )?;
    let max_cost = max_cost.unwrap_or_else(|| {
        let rank = (costs.len() as f64 * SHARE_BELOW_WHITE) as usize;
        (*costs.clone().select_nth_unstable(rank).1).max(1)
    });
    Ok((
        costs.iter().map(|&cost| on_ramp(&SCALE, f64::from(cost) / f64::from(max_cost))).collect(),
        max_cost,
    ))
}
