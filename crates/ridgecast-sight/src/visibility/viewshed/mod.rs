//! Exact viewshed by a radial sweep with a horizon buffer.
//!
//! The view is cut into sectors, which threads sweep outward from the eye. Every sample gets the
//! answer that its own sight line would give: the few for which the horizon's bounds cannot decide
//! are traced one by one.

mod block_extremes;
mod block_sight;
mod hole_intervals;
mod observer_view;
mod occlusion_horizon;
mod outline;
mod sector_sweep;
mod stored_ground;

use super::line::SightOptions;
use crate::error::Error;
use crate::ground::{Ground, Samples};
use crate::parallel::tabulate;
use observer_view::{Answers, ObserverView, UNKNOWN, VISIBLE};
use ridgecast_io::{HeightMap, Mask, Observer, Progress};
use std::sync::atomic::AtomicU32;
use stored_ground::{StoredGround, with_stored_ground};

/// Which samples an observer sees. A sample is `None` if it is a hole, if its line crosses a hole
/// without being blocked, or if it lies beyond the radius.
///
/// The result has a map's own grid. On endless terrain it covers the square around the radius.
///
/// ```
/// use ridgecast::{Recipe, Terrain};
/// use ridgecast_sight::{Ground, SightOptions, viewshed};
///
/// let terrain = Terrain::new(Recipe::new(7))?;
/// let mut options = SightOptions::default();
/// (options.observer_height, options.radius) = (30.0, Some(2000.0));
/// let seen = viewshed(&Ground::of_terrain(&terrain), [0.0, 0.0], &options, &|_share_done| {})?;
/// assert!(seen.cells.contains(&Some(true)));
/// # Ok::<(), ridgecast_sight::Error>(())
/// ```
///
/// # Errors
/// If an option is out of range, the observer is not on the ground, or the ground needs a (smaller) radius.
pub fn viewshed(
    ground: &Ground<'_>,
    observer: [f64; 2],
    options: &SightOptions,
    progress: Progress<'_>,
) -> Result<Mask, Error> {
    with_stored_ground(ground, &[observer], options, |stored| {
        let (window, cells) = stored.visibility(observer, options, progress)?;
        let cells = cells.into_iter().map(|cell| (cell <= VISIBLE).then_some(cell == VISIBLE));
        Ok(Mask::new(
            stored.spread(window, cells.collect(), None),
            stored.grid.size,
            &stored.ground.place,
        ))
    })
}

/// The least target height at which each sample is visible, in metres. It is too high by at most
/// 0.03 mm for each kilometre of distance, besides its rounding to `f32`. It is NaN where
/// [`viewshed`] would call no height visible.
///
/// # Errors
/// As [`viewshed`].
pub fn least_visible_height(
    ground: &Ground<'_>,
    observer: [f64; 2],
    options: &SightOptions,
    progress: Progress<'_>,
) -> Result<HeightMap, Error> {
    with_stored_ground(ground, &[observer], options, |stored| {
        let blank = |count| Answers::LeastHeight(bytemuck::zeroed_vec(count));
        let ObserverView { window, answers: Answers::LeastHeight(cells), .. } =
            stored.look(observer, options, blank, progress)?
        else {
            unreachable!("the answers keep their kind")
        };
        let heights = cells.into_iter().map(AtomicU32::into_inner).map(f32::from_bits).collect();
        Ok(HeightMap::on_grid(
            stored.spread(window, heights, f32::NAN),
            stored.grid.size,
            &stored.ground.place,
        ))
    })
}

/// The cumulative viewshed: how many of the observers see each sample. It is NaN in a hole, and where
/// any observer's line crosses a hole without being blocked, since the count is then unknown. An
/// observer does not see what lies beyond the radius. Memory does not grow with their number.
///
/// # Errors
/// As [`viewshed`], or if there is no observer.
pub fn count_observers(
    ground: &Ground<'_>,
    observers: &[Observer],
    options: &SightOptions,
    progress: Progress<'_>,
) -> Result<HeightMap, Error> {
    let positions: Vec<_> = observers.iter().map(|observer| observer.position).collect();
    with_stored_ground(ground, &positions, options, |stored| {
        let StoredGround { grid, .. } = stored;
        let is_hole = |number| stored.blocks.has_holes && !grid.has_corner(grid.index_of(number));
        let mut counts =
            tabulate(
                grid.heights.len(),
                0.0,
                |number| if is_hole(number) { f32::NAN } else { 0.0 },
            );
        for (done, observer) in observers.iter().enumerate() {
            let options = SightOptions {
                observer_height: observer.height.unwrap_or(options.observer_height),
                ..*options
            };
            let progress = |share: f64| progress((done as f64 + share) / observers.len() as f64);
            let (window, cells) = stored.visibility(observer.position, &options, &progress)?;
            stored.merge(window, &cells, &mut counts, |count, cell| {
                *count += if cell == UNKNOWN { f32::NAN } else { f32::from(cell == VISIBLE) }
            });
        }
        Ok(HeightMap::on_grid(counts, grid.size, &stored.ground.place))
    })
}
