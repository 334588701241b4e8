//! The work that each pixel's ray takes, as colours.

use super::film::Film;
use ridgecast::{Error, Geometry};

/// Evenly spaced from no work to the most. Brightness rises throughout, so it also reads in grey.
const SCALE: [[f64; 3]; 6] = [
    [0.0, 0.0, 0.0],
    [40.0, 20.0, 120.0],
    [150.0, 30.0, 130.0],
    [235.0, 85.0, 40.0],
    [255.0, 195.0, 30.0],
    [255.0, 255.0, 255.0],
];

/// A few dear rays must not leave the rest of the picture dark.
const SHARE_BELOW_WHITE: f64 = 0.999;

/// The pixels, and the nodes plus triangles that white stands for.
pub(super) fn draw(
    film: Film<'_>,
    geometry: &dyn Geometry,
    max_cost: Option<u32>,
) -> Result<(Vec<[u8; 3]>, u32), Error> {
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
        costs.iter().map(|&cost| colour(f64::from(cost) / f64::from(max_cost))).collect(),
        max_cost,
    ))
}

fn colour(share: f64) -> [u8; 3] {
    let place = share.min(1.0) * (SCALE.len() - 1) as f64;
    let below = (place as usize).min(SCALE.len() - 2);
    let (low, high, rest) = (SCALE[below], SCALE[below + 1], place - below as f64);
    std::array::from_fn(|channel| {
        (low[channel] + (high[channel] - low[channel]) * rest).round() as u8
    })
}
