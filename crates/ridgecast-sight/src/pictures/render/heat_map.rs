//! Traversal heat map: the nodes and triangles that each pixel's ray visits, as colours.

use super::film::Film;
use crate::error::Error;
use crate::numeric::nth_smallest;
use crate::pictures::colour::{Colour, on_ramp};
use ridgecast::Geometry;

/// Evenly spaced from no work to the most. Brightness rises throughout, so it also reads in grey.
const SCALE: [Colour; 6] =
    [[0, 0, 0], [40, 20, 120], [150, 30, 130], [235, 85, 40], [255, 195, 30], [255, 255, 255]];

/// White stands for this quantile of the costs, so that a few expensive rays do not leave the rest
/// of the picture dark.
const SHARE_BELOW_WHITE: f64 = 0.999;

/// The pixels, and the nodes plus triangles that white stands for.
pub(super) fn draw(
    film: Film<'_>,
    geometry: &dyn Geometry,
    max_cost: Option<u32>,
) -> Result<(Vec<Colour>, u32), Error> {
    let costs = Film { samples: 1, ..film }.trace_pixels(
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
        let mut costs: Vec<f64> = costs.iter().map(|&cost| cost.into()).collect();
        (nth_smallest(&mut costs, rank) as u32).max(1)
    });
    Ok((
        costs.iter().map(|&cost| on_ramp(&SCALE, f64::from(cost) / f64::from(max_cost))).collect(),
        max_cost,
    ))
}
