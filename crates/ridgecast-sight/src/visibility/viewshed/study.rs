//! The viewsheds of many observers, kept apart: what each one sees, who sees each sample, and who sees the most.

use super::reach::{reaches_of, result_region};
use super::runs::{Run, Tally, for_each_view};
use super::sheet::{Content, Sheet, mark_holes};
use crate::error::Error;
use crate::ground::Ground;
use crate::visibility::line::SightOptions;
use ridgecast::Region;
use ridgecast::internals::support::{RegionMath, zeroed};
use ridgecast_io::{HeightMap, Observer, Progress};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::ops::Range;

/// One viewshed for each observer. Its memory grows with the length of their outlines.
///
/// ```
/// use ridgecast::{Recipe, Terrain};
/// use ridgecast_io::Observer;
/// use ridgecast_sight::{Ground, SightOptions, Viewsheds};
///
/// let terrain = Terrain::new(Recipe::new(7))?;
/// let (ground, mut options) = (Ground::of_terrain(&terrain), SightOptions::default());
/// options.radius = Some(1000.0);
/// let masts = [[0.0, 0.0], [300.0, 0.0], [0.0, 900.0]].map(|at| Observer::new(at, Some(30.0)));
/// let seen = Viewsheds::new(&ground, &masts, &options, &|_share_done| {})?;
/// let (best, area) = seen.best(2)[0];
/// assert!(seen.areas()[best] == area && seen.areas().iter().all(|&other| other <= area));
/// # Ok::<(), ridgecast_sight::Error>(())
/// ```
pub struct Viewsheds<'a> {
    ground: &'a Ground<'a>,
    region: Region,
    views: Vec<Vec<Run>>,
    /// The square metres of a sample in each row, from the north.
    cell_areas: Vec<f64>,
}

impl<'a> Viewsheds<'a> {
    /// Finds each one's [`viewshed`](crate::viewshed).
    ///
    /// # Errors
    /// As that, or if there is no observer.
    pub fn new(
        ground: &'a Ground<'a>,
        observers: &[Observer],
        options: &SightOptions,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let reaches = reaches_of(ground, observers, options)?;
        let (region, mut views) = (result_region(ground, &reaches, options)?, Vec::new());
        for_each_view(ground, &reaches, region, progress, &mut |runs| views.push(runs))?;
        let cell_areas =
            (region.origin()[1]..=region.end()[1]).rev().map(|row| ground.cell_area(row)).collect();
        Ok(Self { ground, region, views, cell_areas })
    }

    /// The square metres that each observer is known to see. A sample stands for its cell.
    pub fn areas(&self) -> Vec<f64> {
        (0..self.views.len()).map(|observer| self.area(observer, |offsets| offsets.len())).collect()
    }

    /// The same as [`count_observers`](crate::count_observers).
    ///
    /// # Errors
    /// If the ground cannot be read.
    pub fn counts(&self) -> Result<HeightMap, Error> {
        count_sheet(self).to_map()
    }

    /// Who sees each sample: a map of numbers, and for each number the observers that see the samples which have
    /// it. Nobody sees those with 0. The map is NaN where [`counts`](Self::counts) is.
    ///
    /// # Errors
    /// If the ground cannot be read, or the lists would have more than 2^24 entries in all.
    pub fn combinations(&self) -> Result<(HeightMap, Vec<Vec<usize>>), Error> {
        const MOST_ENTRIES: usize = 1 << 24;
        let mut changes = Vec::new();
        let mut numbers = zeroed(self.region.sample_count()?)?;
        for (observer, runs) in self.views.iter().enumerate() {
            for run in runs {
                match run.is_known {
                    true => changes
                        .extend([(run.offsets().start, observer), (run.offsets().end, observer)]),
                    false => numbers[run.offsets()].fill(f32::NAN),
                }
            }
        }
        changes.sort_unstable();
        let (mut lists, mut known, mut entries) = (vec![Vec::new()], HashMap::new(), 0);
        let mut seeing: Vec<usize> = Vec::new();
        for pair in changes.windows(2) {
            let [(start, observer), (end, _)] = [pair[0], pair[1]];
            match seeing.binary_search(&observer) {
                Ok(at) => _ = seeing.remove(at),
                Err(at) => seeing.insert(at, observer),
            }
            let samples = &mut numbers[start..end];
            if seeing.is_empty() || samples.iter().all(|number| number.is_nan()) {
                continue;
            } else if !known.contains_key(&seeing) {
                entries += seeing.len();
                if entries > MOST_ENTRIES {
                    return Err(Error::TooFar(format!(
                        "the lists of who sees each sample pass the limit of {MOST_ENTRIES} entries; use fewer observers at a time"
                    )));
                }
                known.insert(seeing.clone(), lists.len() as f32);
                lists.push(seeing.clone());
            }
            let number = known[&seeing];
            samples.iter_mut().for_each(|own| *own += number);
        }
        mark_holes(self.ground, self.region, &mut numbers)?;
        Ok((
            HeightMap::on_grid(numbers, self.region.size(), &self.ground.place_of(self.region)),
            lists,
        ))
    }

    /// At most `count` observers that together see much, each with the square metres that it adds to those before.
    ///
    /// This is the greedy solution of maximum coverage: each step takes the one that adds the most, and the first
    /// among equals. Together they see at least 63% of what the best choice does, and usually nearly all of it.
    pub fn best(&self, count: usize) -> Vec<(usize, f64)> {
        let mut covered = vec![0u64; self.region.size().iter().product::<usize>().div_ceil(64)];
        // What an observer adds only shrinks, so it is found anew only once its old value is the greatest. The
        // bits of positive floats sort as they do.
        let entry = |observer: usize, area: f64| (area.to_bits(), Reverse(observer));
        let mut waiting: BinaryHeap<_> =
            self.areas().into_iter().enumerate().map(|(it, area)| entry(it, area)).collect();
        let mut chosen = Vec::new();
        while chosen.len() < count
            && let Some((_, Reverse(observer))) = waiting.pop()
        {
            let uncovered = |offsets| {
                words_of(offsets)
                    .map(|(word, bits)| (bits & !covered[word]).count_ones() as usize)
                    .sum()
            };
            let added = self.area(observer, uncovered);
            if waiting.peek().is_some_and(|&next| next > entry(observer, added)) {
                waiting.push(entry(observer, added));
            } else if added > 0.0 {
                self.seen(observer)
                    .flat_map(words_of)
                    .for_each(|(word, bits)| covered[word] |= bits);
                chosen.push((observer, added));
            }
        }
        chosen
    }

    fn seen(&self, observer: usize) -> impl Iterator<Item = Range<usize>> {
        self.views[observer].iter().filter(|run| run.is_known).map(Run::offsets)
    }

    /// The area of as many of each run's samples as `count` says.
    fn area(&self, observer: usize, count: impl Fn(Range<usize>) -> usize) -> f64 {
        let of_run = |offsets: Range<usize>| {
            self.cell_areas[offsets.start / self.region.size()[0]] * count(offsets) as f64
        };
        self.seen(observer).map(of_run).fold(0.0, |sum, area| sum + area)
    }
}

/// [`Viewsheds::counts`], before it is spread over its grid.
pub fn count_sheet<'a>(viewsheds: &Viewsheds<'a>) -> Sheet<'a> {
    let mut tally = Tally::default();
    viewsheds.views.iter().for_each(|runs| tally.add(runs));
    Sheet { ground: viewsheds.ground, region: viewsheds.region, content: Content::Counts(tally) }
}

/// The words of a bit set that some offsets fall on, each with the bits that they take.
fn words_of(offsets: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    (offsets.start / 64..offsets.end.div_ceil(64)).map(move |word| {
        let (skipped, left) = (
            offsets.start.saturating_sub(word * 64),
            ((word + 1) * 64).saturating_sub(offsets.end),
        );
        (word, u64::MAX << skipped & u64::MAX >> left)
    })
}
