//! Runs one observer's viewshed on stored ground: cuts the view into sectors, sweeps them on all
//! threads, and traces the samples next to the eye.

use super::block_extremes::BlockExtremes;
use super::observer_view::{Answers, ObserverView, window_of};
use super::outline::Outline;
use super::sector_sweep::{NEAR, Sector};
use crate::error::Error;
use crate::ground::{Grid, Ground, Index, Samples, Source, TerrainTiles};
use crate::parallel::{for_each_chunk, for_each_range, for_each_task, task_length};
use crate::progress::ProgressCounter;
use crate::visibility::line::{Eye, SightOptions};
use crate::visibility::sweep::Quadrant;
use ridgecast::Region;
use ridgecast_io::{HeightMap, Heights, Progress};
use std::sync::atomic::AtomicU8;

/// Where the ground cannot be swept, no more samples than this are traced one by one.
const MOST_TRACED: usize = 1 << 20;

/// Stored ground, with what all its observers share.
pub(super) struct StoredGround<'a> {
    pub ground: &'a Ground<'a>,
    pub grid: &'a Grid<'a>,
    pub blocks: BlockExtremes,
}

/// Checks the options, and calls `work` with the ground in stored form. Of an endless terrain, the
/// part that the observers can reach is generated first.
pub(super) fn with_stored_ground<T>(
    ground: &Ground<'_>,
    observers: &[[f64; 2]],
    options: &SightOptions,
    work: impl FnOnce(&StoredGround<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    options.validate()?;
    if observers.is_empty() {
        return Err(Error::InvalidOption("there is no observer".into()));
    }
    match &ground.source {
        Source::Map(grid) => work(&StoredGround { ground, grid, blocks: BlockExtremes::of(grid) }),
        Source::Terrain(terrain) => {
            let map = map_in_reach(ground, terrain, observers, options)?;
            with_stored_ground(&Ground::of_map(&map)?, observers, options, work)
        }
    }
}

fn map_in_reach(
    ground: &Ground<'_>,
    terrain: &ridgecast::Terrain,
    observers: &[[f64; 2]],
    options: &SightOptions,
) -> Result<HeightMap, Error> {
    if options.radius.is_none() {
        return Err(Error::InvalidOption("a viewshed on endless terrain needs a radius".into()));
    }
    let (mut first, mut last) = ([i64::MAX; 2], [i64::MIN; 2]);
    for &observer in observers {
        let eye = Eye::new(
            ground,
            ground.stand(&TerrainTiles::new(terrain), "observer", observer)?,
            options,
        );
        let [low, high] = window_of(ground, &eye, options)?;
        (first, last) = (
            [0, 1].map(|axis| first[axis].min(low[axis])),
            [0, 1].map(|axis| last[axis].max(high[axis])),
        );
    }
    Ok(Heights::of_window(terrain, Region::new(first, size_of([first, last])))?.to_map()?)
}

fn size_of([first, last]: [Index; 2]) -> [usize; 2] {
    [0, 1].map(|axis| (last[axis] - first[axis] + 1) as usize)
}

impl StoredGround<'_> {
    /// The window within the observer's radius, and the answer for each of its samples.
    pub fn visibility(
        &self,
        observer: [f64; 2],
        options: &SightOptions,
        progress: Progress<'_>,
    ) -> Result<([Index; 2], Vec<u8>), Error> {
        let blank = |count| Answers::Visibility(bytemuck::zeroed_vec(count));
        let ObserverView { window, answers: Answers::Visibility(cells), .. } =
            self.look(observer, options, blank, progress)?
        else {
            unreachable!("the answers keep their kind")
        };
        Ok((window, cells.into_iter().map(AtomicU8::into_inner).collect()))
    }

    /// Answers every sample within the observer's radius. `blank` makes room for that many answers,
    /// and its kind chooses between visibility and least heights.
    pub fn look(
        &self,
        observer: [f64; 2],
        options: &SightOptions,
        blank: fn(usize) -> Answers,
        progress: Progress<'_>,
    ) -> Result<ObserverView<'_>, Error> {
        options.validate()?;
        let Self { ground, grid, blocks } = self;
        let eye = Eye::new(ground, ground.stand(*grid, "observer", observer)?, options);
        let window @ [first, last] = window_of(ground, &eye, options)?;
        let (count, target_height) = (size_of(window).iter().product(), options.target_height);
        let view = ObserverView { grid, blocks, eye, target_height, window, answers: blank(count) };

        let mut traced = window;
        if view.can_sweep() {
            sweep(&view, progress);
            traced = [-NEAR, NEAR].map(|step| {
                [0, 1]
                    .map(|axis| (eye.grid_point[axis] as i64 + step).clamp(first[axis], last[axis]))
            });
        } else if count > MOST_TRACED {
            return Err(Error::TooFar(
                "the meridians converge too much over this view; give a smaller radius, or use a projected map".into(),
            ));
        }
        for_each_sample(traced, |index| view.settle_by_tracing(index));
        if blocks.has_holes || options.radius.is_some() {
            let reach = options.radius.map_or(f64::INFINITY, |metres| metres * metres);
            for_each_sample(window, |index| {
                if eye.distance_squared(eye.project(index)) > reach {
                    view.mark_out_of_range(index);
                } else if grid.height(index).is_nan() {
                    view.answer(index, f64::NAN, false);
                }
            });
        }
        Ok(view)
    }

    /// Places a window's cells in the whole grid, and fills the rest with `outside`.
    pub fn spread<T: Copy + Send + Sync>(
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

    /// Calls `take` with each of a window's cells, and the value at the same sample of the whole
    /// grid.
    pub fn merge<T: Copy + Sync, U: Send>(
        &self,
        window: [Index; 2],
        cells: &[T],
        whole: &mut [U],
        take: impl Fn(&mut U, T) + Sync,
    ) {
        let first = self.grid.offset_of([window[0][0], window[1][1]]).unwrap_or_default();
        let (stride, [width, height]) = (self.grid.size[0], size_of(window));
        debug_assert!(cells.len() == width * height && whole.len() == self.grid.heights.len());
        let rows = &mut whole[first..first + (height - 1) * stride + width];
        for_each_chunk(rows, stride * task_length(height), &|first, rows| {
            let cells = cells[first / stride * width..].chunks(width);
            for (row, cells) in rows.chunks_mut(stride).zip(cells) {
                row.iter_mut().zip(cells).for_each(|(own, &cell)| take(own, cell));
            }
        });
    }
}

fn for_each_sample([first, last]: [Index; 2], visit: impl Fn(Index) + Sync) {
    for_each_range(size_of([first, last])[1], &|rows| {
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
