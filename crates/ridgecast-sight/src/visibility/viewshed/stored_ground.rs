//! Runs one observer's viewshed on stored ground: cuts the view into sectors, sweeps them on all
//! threads, and traces the samples next to the eye.

use super::block_extremes::{BLOCK, BlockExtremes};
use super::observer_view::{Answers, ObserverView};
use super::outline::Outline;
use super::reach::Reach;
use super::sector_sweep::{NEAR, Sector};
use super::targets::{Base, Targets};
use crate::error::Error;
use crate::ground::{Ground, Index, Layers, Samples, region_of};
use crate::parallel::{for_each_range, for_each_task};
use crate::progress::ProgressCounter;
use crate::visibility::sweep::Quadrant;
use ridgecast::Region;
use ridgecast::internals::support::RegionMath;
use ridgecast_io::Progress;
use std::sync::atomic::{AtomicU8, AtomicU32};

/// Where the ground cannot be swept, no more samples than this are traced one by one.
const MOST_TRACED: usize = 1 << 20;

/// The sweep looks at whole blocks and their neighbours. With these samples around a window, it meets the same
/// ones as on the whole map.
const MARGIN: i64 = 3 * BLOCK;

/// A window of the ground in memory, with what all its observers share.
pub(super) struct StoredGround<'a> {
    layers: Layers<'a>,
    blocks: BlockExtremes,
}

impl<'a> StoredGround<'a> {
    /// Reads what the first observer reaches, and what the next ones do as long as that adds little.
    pub fn new(ground: &'a Ground<'_>, reaches: &[Reach<'_>]) -> Result<Self, Error> {
        let area = |region: &Region| region.size()[0] as f64 * region.size()[1] as f64;
        let first = region_of(reaches[0].window);
        let joined = reaches.iter().scan(first, |all, reach| {
            *all = all.joined_with(&region_of(reach.window));
            Some(*all)
        });
        let region = joined
            .take_while(|all| area(all) <= 1.5 * area(&first) && all.sample_count().is_ok())
            .last();
        let layers = ground.layers(ground.around(region.unwrap_or(first), MARGIN))?;
        Ok(Self { blocks: BlockExtremes::of(&layers.surface), layers })
    }

    pub fn serves(&self, ground: &Ground<'_>, reach: &Reach<'_>) -> bool {
        let needed = ground.around(region_of(reach.window), MARGIN);
        self.layers.surface.region().shared_with(&needed) == Some(needed)
    }

    /// The answer for each sample of the observer's window.
    pub fn visibility(&self, reach: &Reach<'_>, progress: Progress<'_>) -> Result<Vec<u8>, Error> {
        let blank = |count| Answers::Visibility(bytemuck::zeroed_vec(count));
        let Answers::Visibility(cells) = self.look(reach, blank, progress)? else {
            unreachable!("the answers keep their kind")
        };
        Ok(cells.into_iter().map(AtomicU8::into_inner).collect())
    }

    /// The least height above the ground that is visible, for each sample of the observer's window.
    pub fn least_heights(
        &self,
        reach: &Reach<'_>,
        progress: Progress<'_>,
    ) -> Result<Vec<f32>, Error> {
        debug_assert!(!reach.options.is_target_above_sea);
        let blank = |count| Answers::LeastHeight(bytemuck::zeroed_vec(count));
        let Answers::LeastHeight(cells) = self.look(reach, blank, progress)? else {
            unreachable!("the answers keep their kind")
        };
        Ok(cells.into_iter().map(AtomicU32::into_inner).map(f32::from_bits).collect())
    }

    /// Answers every sample within the observer's radius. `blank` makes room for that many answers,
    /// and its kind chooses between visibility and least heights.
    fn look(
        &self,
        &Reach { eye, ref options, window }: &Reach<'_>,
        blank: fn(usize) -> Answers,
        progress: Progress<'_>,
    ) -> Result<Answers, Error> {
        let (Self { layers: Layers { surface: grid, floor }, blocks }, [first, last]) =
            (self, window);
        let base = if options.is_target_above_sea {
            Base::Sea
        } else {
            floor.as_ref().map_or(Base::Surface, Base::Floor)
        };
        let (count, targets) =
            (region_of(window).sample_count()?, Targets { height: options.target_height, base });
        let view = ObserverView { grid, blocks, eye, targets, window, answers: blank(count) };

        if eye.depth.is_some() {
            let needed = |index| if grid.has_corner(index) { f64::INFINITY } else { f64::NAN };
            for_each_sample(window, |index| view.answer(index, needed(index), true));
        } else if view.can_sweep() {
            sweep(&view, progress);
            let near = [-NEAR, NEAR].map(|step| {
                [0, 1]
                    .map(|axis| (eye.grid_point[axis] as i64 + step).clamp(first[axis], last[axis]))
            });
            for_each_sample(near, |index| view.settle_by_tracing(index));
        } else if count <= MOST_TRACED {
            for_each_sample(window, |index| view.settle_by_tracing(index));
        } else {
            return Err(Error::TooFar(
                "the meridians converge too much over this view; give a smaller radius, or use a projected map".into(),
            ));
        }

        let has_limits = options.has_angular_limits();
        if blocks.has_holes || options.radius.is_some() || has_limits {
            let reach = options.radius.map_or(f64::INFINITY, |metres| metres * metres);
            for_each_sample(window, |index| {
                let toward = eye.project(index);
                let rise = || if grid.has_corner(index) { view.rise(index) } else { f64::NAN };
                if eye.distance_squared(toward) > reach
                    || has_limits && !eye.faces(toward, rise(), options)
                {
                    view.mark_out_of_range(index);
                } else if grid.height(index).is_nan() {
                    view.answer(index, f64::NAN, false);
                }
            });
        }
        Ok(view.answers)
    }
}

fn for_each_sample([first, last]: [Index; 2], visit: impl Fn(Index) + Sync) {
    for_each_range(region_of([first, last]).size()[1], &|rows| {
        for y in rows.map(|row| first[1] + row as i64) {
            (first[0]..last[0] + 1).for_each(|x| visit([x, y]));
        }
    });
}

fn sweep(view: &ObserverView<'_>, progress: Progress<'_>) {
    /// A quadrant gets one sector for every so many of its columns. Narrower sectors have shorter
    /// envelopes to search, but more cells on their borders are swept twice.
    const COLUMNS_PER_SECTOR: i64 = 256;
    let outlines: Vec<_> = Quadrant::all().map(|quadrant| Outline::of(view, quadrant)).collect();
    let sectors = Quadrant::all().zip(&outlines).flat_map(|(quadrant, outline)| {
        let columns =
            quadrant.window(view.window)[1][0] - quadrant.turn(view.eye.grid_point)[0] as i64;
        let count = columns / COLUMNS_PER_SECTOR + 1;
        (0..count).map(move |number| {
            let directions =
                [number, number + 1].map(|border| (2 * border - count) as f64 / count as f64);
            (quadrant, directions, outline)
        })
    });
    let sectors: Vec<_> = sectors.collect();
    let counter = ProgressCounter::new(sectors.len(), progress);
    for_each_task(sectors.len(), &|number| {
        let (quadrant, directions, outline) = sectors[number];
        Sector::new(view, quadrant, directions).sweep(outline);
        counter.add(1);
    });
}
