//! What observers see of the ground. Every sample gets the answer that its own sight line would.

mod backdrop;
mod blocks;
mod outlook;
mod voids;
mod wedge;

use crate::error::Error;
use crate::ground::{Grid, Ground, Index, Patches, Samples, Source};
use crate::line::{Eye, SightOptions};
use crate::progress::Tally;
use crate::sweep::Quadrant;
use blocks::Blocks;
use outlook::{Answers, Outlook, UNKNOWN, VISIBLE, window_of};
use rayon::prelude::*;
use ridgecast::Region;
use ridgecast_io::{HeightMap, Heights, Mask, Observer, Progress};
use std::sync::atomic::{AtomicU8, AtomicU32};
use wedge::{NEAR, Wedge};

/// Where the ground cannot be swept, no more samples than this are traced one by one.
const MOST_TRACED: usize = 1 << 20;

/// Which samples an observer sees. One that is a hole, across a hole or beyond the radius is `None`.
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
    on_map(ground, &[observer], options, |site| {
        let (window, cells) = site.visibility(observer, options, progress)?;
        Ok(Mask::new(site.spread(window, cells, None), site.grid.size, &site.ground.place))
    })
}

/// The least target height at which each sample is visible, in metres. It is too high by at most 0.03 mm for
/// each kilometre of distance, besides its rounding to `f32`, and NaN where [`viewshed`] can never say yes.
///
/// # Errors
/// As [`viewshed`].
pub fn least_visible_height(
    ground: &Ground<'_>,
    observer: [f64; 2],
    options: &SightOptions,
    progress: Progress<'_>,
) -> Result<HeightMap, Error> {
    on_map(ground, &[observer], options, |site| {
        let blank = |count| Answers::LeastHeight(bytemuck::zeroed_vec(count));
        let Outlook { window, answers: Answers::LeastHeight(cells), .. } =
            site.look(observer, options, blank, progress)?
        else {
            unreachable!("the answers keep their kind")
        };
        let heights = cells.into_iter().map(AtomicU32::into_inner).map(f32::from_bits).collect();
        Ok(HeightMap::on_grid(
            site.spread(window, heights, f32::NAN),
            site.grid.size,
            &site.ground.place,
        ))
    })
}

/// How many of the observers see each sample, or NaN in a hole. Memory does not grow with their number.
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
    on_map(ground, &positions, options, |site| {
        let Site { grid, .. } = site;
        let is_hole = |number| site.blocks.has_holes && !grid.has_corner(grid.index_of(number));
        let blank = (0..grid.heights.len())
            .into_par_iter()
            .map(|number| if is_hole(number) { f32::NAN } else { 0.0 });
        let mut counts: Vec<f32> = blank.collect();
        for (done, observer) in observers.iter().enumerate() {
            let options = SightOptions {
                observer_height: observer.height.unwrap_or(options.observer_height),
                ..*options
            };
            let progress = |share: f64| progress((done as f64 + share) / observers.len() as f64);
            let (window, cells) = site.visibility(observer.position, &options, &progress)?;
            site.merge(window, &cells, &mut counts, |count, cell| {
                *count += f32::from(cell == Some(true))
            });
        }
        Ok(HeightMap::on_grid(counts, grid.size, &site.ground.place))
    })
}

/// Stored ground, with what all its observers share.
struct Site<'a> {
    ground: &'a Ground<'a>,
    grid: &'a Grid<'a>,
    blocks: Blocks,
}

/// Of an endless terrain, what the observers can reach is stored first.
fn on_map<T>(
    ground: &Ground<'_>,
    observers: &[[f64; 2]],
    options: &SightOptions,
    work: impl FnOnce(&Site<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    options.validate()?;
    let refused = |cause: &str| Error::InvalidOption(cause.to_owned());
    if observers.is_empty() {
        return Err(refused("there is no observer"));
    }
    let terrain = match &ground.source {
        Source::Map(grid) => return work(&Site { ground, grid, blocks: Blocks::of(grid) }),
        Source::Terrain(terrain) => terrain,
    };
    options.radius.ok_or_else(|| refused("a viewshed on endless terrain needs a radius"))?;
    let (mut first, mut last) = ([i64::MAX; 2], [i64::MIN; 2]);
    for &observer in observers {
        let eye =
            Eye::new(ground, ground.stand(&Patches::new(terrain), "observer", observer)?, options);
        let [low, high] = window_of(ground, &eye, options)?;
        (first, last) = (
            [0, 1].map(|axis| first[axis].min(low[axis])),
            [0, 1].map(|axis| last[axis].max(high[axis])),
        );
    }
    let map = Heights::of_window(terrain, Region::new(first, size_of([first, last])))?.to_map()?;
    on_map(&Ground::of_map(&map)?, observers, options, work)
}

fn size_of([first, last]: [Index; 2]) -> [usize; 2] {
    [0, 1].map(|axis| (last[axis] - first[axis] + 1) as usize)
}

type Cells = Vec<Option<bool>>;

impl Site<'_> {
    fn visibility(
        &self,
        observer: [f64; 2],
        options: &SightOptions,
        progress: Progress<'_>,
    ) -> Result<([Index; 2], Cells), Error> {
        let blank = |count| Answers::Visibility(bytemuck::zeroed_vec(count));
        let Outlook { window, answers: Answers::Visibility(cells), .. } =
            self.look(observer, options, blank, progress)?
        else {
            unreachable!("the answers keep their kind")
        };
        let cells = cells.into_iter().map(AtomicU8::into_inner);
        Ok((window, cells.map(|cell| (cell != UNKNOWN).then_some(cell == VISIBLE)).collect()))
    }

    fn look(
        &self,
        observer: [f64; 2],
        options: &SightOptions,
        blank: impl FnOnce(usize) -> Answers,
        progress: Progress<'_>,
    ) -> Result<Outlook<'_>, Error> {
        options.validate()?;
        let Self { ground, grid, blocks } = self;
        let eye = Eye::new(ground, ground.stand(*grid, "observer", observer)?, options);
        let window @ [first, last] = window_of(ground, &eye, options)?;
        let (count, target_height) = (size_of(window).iter().product(), options.target_height);
        let outlook = Outlook { grid, blocks, eye, target_height, window, answers: blank(count) };

        let mut traced = window;
        if outlook.can_sweep() {
            sweep(&outlook, progress);
            traced = [-NEAR, NEAR].map(|step| {
                [0, 1].map(|axis| (eye.spot[axis] as i64 + step).clamp(first[axis], last[axis]))
            });
        } else if count > MOST_TRACED {
            return Err(Error::TooFar(
                "the meridians converge too much over this view; give a smaller radius, or use a projected map".into(),
            ));
        }
        for_each_sample(traced, |index| outlook.settle_by_tracing(index));
        if blocks.has_holes || options.radius.is_some() {
            let reach = options.radius.map_or(f64::INFINITY, |metres| metres * metres);
            for_each_sample(window, |index| {
                if grid.height(index).is_nan() || eye.distance_squared(eye.chart(index)) > reach {
                    outlook.answer(index, f64::NAN, false);
                }
            });
        }
        Ok(outlook)
    }

    /// From a window to the whole grid.
    fn spread<T: Copy + Send + Sync>(
        &self,
        window: [Index; 2],
        cells: Vec<T>,
        outside: T,
    ) -> Vec<T> {
        if size_of(window) == self.grid.size {
            return cells;
        }
        let mut whole = vec![outside; self.grid.heights.len()];
        self.merge(window, &cells, &mut whole, |own, cell| *own = cell);
        whole
    }

    fn merge<T: Copy + Sync, U: Send>(
        &self,
        window: [Index; 2],
        cells: &[T],
        whole: &mut [U],
        take: impl Fn(&mut U, T) + Sync,
    ) {
        let first = self.grid.number_of([window[0][0], window[1][1]]).unwrap_or_default();
        let rows = whole[first..]
            .par_chunks_mut(self.grid.size[0])
            .zip(cells.par_chunks(size_of(window)[0]));
        rows.for_each(|(row, cells)| {
            row.iter_mut().zip(cells).for_each(|(own, &cell)| take(own, cell))
        });
    }
}

fn for_each_sample([first, last]: [Index; 2], visit: impl Fn(Index) + Sync) {
    (first[1]..=last[1])
        .into_par_iter()
        .for_each(|y| (first[0]..last[0] + 1).for_each(|x| visit([x, y])));
}

fn sweep(outlook: &Outlook<'_>, progress: Progress<'_>) {
    /// Narrow wedges keep their horizons short, and wide ones share fewer cells.
    const COLUMNS_PER_WEDGE: i64 = 256;
    let wedges = Quadrant::all().flat_map(|quadrant| {
        let columns =
            quadrant.window(outlook.window)[1][0] - quadrant.turn(outlook.eye.spot)[0] as i64;
        let count = columns / COLUMNS_PER_WEDGE + 1;
        (0..count).map(move |number| {
            (
                quadrant,
                [number, number + 1].map(|border| (2 * border - count) as f64 / count as f64),
            )
        })
    });
    let wedges: Vec<_> = wedges.collect();
    let tally = Tally::new(wedges.len(), progress);
    wedges.into_par_iter().with_max_len(1).for_each(|(quadrant, directions)| {
        Wedge::new(outlook, quadrant, directions).sweep();
        tally.add(1);
    });
}
