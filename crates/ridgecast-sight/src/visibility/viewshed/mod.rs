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
mod reach;
mod runs;
mod sector_sweep;
mod sheet;
mod stored_ground;
mod study;
mod targets;

use super::line::SightOptions;
use crate::error::Error;
use crate::ground::{Ground, region_of};
use reach::{Reach, reaches_of, result_region};
use ridgecast::Region;
use ridgecast::internals::support::RegionMath;
use ridgecast_io::{HeightMap, Mask, Observer, Progress};
use runs::{Tally, for_each_view};
use sheet::Content;
pub use sheet::Sheet;
use stored_ground::StoredGround;
pub use study::{Viewsheds, count_sheet};

/// Which samples an observer sees. A sample is `None` if it is a hole, if its line crosses a hole
/// without being blocked, or if it lies beyond the radius.
///
/// The result has a map's own grid, unless it is cropped. On endless terrain it covers the square around the radius.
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
    Ok(viewshed_sheet(ground, observer, options, progress)?.to_mask().expect("it holds visibility"))
}

/// The least target height at which each sample is visible, in metres. It is too high by at most
/// 0.03 mm for each kilometre of distance, besides its rounding to `f32`. It is NaN where
/// [`viewshed`] would call no height visible.
///
/// # Errors
/// As [`viewshed`], or if there are vertical limits.
pub fn least_visible_height(
    ground: &Ground<'_>,
    observer: [f64; 2],
    options: &SightOptions,
    progress: Progress<'_>,
) -> Result<HeightMap, Error> {
    least_height_sheet(ground, observer, options, progress)?.to_map()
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
    tally_sheet(ground, observers, options, None, progress)?.to_map()
}

/// [`viewshed`], before it is spread over its grid.
pub fn viewshed_sheet<'a>(
    ground: &'a Ground<'a>,
    observer: [f64; 2],
    options: &SightOptions,
    progress: Progress<'_>,
) -> Result<Sheet<'a>, Error> {
    single_sheet(ground, observer, options, &|stored, reach| {
        Ok(Content::Visibility(region_of(reach.window), stored.visibility(reach, progress)?))
    })
}

/// The same for [`least_visible_height`].
pub fn least_height_sheet<'a>(
    ground: &'a Ground<'a>,
    observer: [f64; 2],
    options: &SightOptions,
    progress: Progress<'_>,
) -> Result<Sheet<'a>, Error> {
    if options.vertical_limits.is_some() {
        return Err(Error::InvalidOption(
            "vertical limits need a target of a known height; drop them".into(),
        ));
    }
    single_sheet(
        ground,
        observer,
        &SightOptions { is_target_above_sea: false, ..*options },
        &|stored, reach| {
            Ok(Content::LeastHeights(
                region_of(reach.window),
                stored.least_heights(reach, progress)?,
            ))
        },
    )
}

fn single_sheet<'a>(
    ground: &'a Ground<'a>,
    observer: [f64; 2],
    options: &SightOptions,
    look: &dyn Fn(&StoredGround<'_>, &Reach<'_>) -> Result<Content, Error>,
) -> Result<Sheet<'a>, Error> {
    let reaches = reaches_of(ground, &[Observer::new(observer, None)], options)?;
    let region = result_region(ground, &reaches, options)?;
    Ok(Sheet { ground, region, content: look(&StoredGround::new(ground, &reaches)?, &reaches[0])? })
}

/// The same for [`count_observers`]. `part` chooses some of a map's samples, counted from its south-west one, and
/// only the observers that reach those are looked from.
pub fn tally_sheet<'a>(
    ground: &'a Ground<'a>,
    observers: &[Observer],
    options: &SightOptions,
    part: Option<Region>,
    progress: Progress<'_>,
) -> Result<Sheet<'a>, Error> {
    let (reaches, mut tally) = (reaches_of(ground, observers, options)?, Tally::default());
    let region = match part {
        Some(part) => part
            .sample_count()
            .map(|_| part.counted_from(ground.source.region().origin().map(|at| -at)))?,
        None => result_region(ground, &reaches, options)?,
    };
    for_each_view(ground, &reaches, region, progress, &mut |runs| tally.add(&runs))?;
    Ok(Sheet { ground, region, content: Content::Counts(tally) })
}

/// The samples of a map, counted from its south-west one, that each observer can reach.
pub fn reached_regions(
    ground: &Ground<'_>,
    observers: &[Observer],
    options: &SightOptions,
) -> Result<Vec<Region>, Error> {
    let of_reach =
        |reach: Reach<'_>| region_of(reach.window).counted_from(ground.source.region().origin());
    Ok(reaches_of(ground, observers, options)?.into_iter().map(of_reach).collect())
}
