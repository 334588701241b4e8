//! Viewsheds as runs of samples (run-length encoding), which take little room and add up quickly.

use super::observer_view::{UNKNOWN, VISIBLE};
use super::reach::Reach;
use super::stored_ground::StoredGround;
use crate::error::Error;
use crate::ground::{Ground, region_of};
use crate::parallel::tabulate;
use ridgecast::Region;
use ridgecast::internals::support::RegionMath;
use ridgecast_io::Progress;
use std::collections::HashMap;
use std::ops::Range;

/// Neighbouring samples in a row that an observer sees, or of which that is unknown.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// Offsets in the result, which has at most 2^31 samples.
    start: u32,
    end: u32,
    pub is_known: bool,
}

impl Run {
    pub fn offsets(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Calls `take` with each observer's runs in a result on `region`.
pub(super) fn for_each_view(
    ground: &Ground<'_>,
    reaches: &[Reach<'_>],
    region: Region,
    progress: Progress<'_>,
    take: &mut dyn FnMut(Vec<Run>),
) -> Result<(), Error> {
    let mut kept: Option<StoredGround<'_>> = None;
    for (done, reach) in reaches.iter().enumerate() {
        let window = region_of(reach.window);
        let Some(shared) = window.shared_with(&region) else {
            take(Vec::new());
            continue;
        };
        kept.take_if(|stored| !stored.serves(ground, reach));
        let stored = match &kept {
            Some(stored) => stored,
            None => kept.insert(StoredGround::new(ground, &reaches[done..])?),
        };
        let cells = stored
            .visibility(reach, &|share| progress((done as f64 + share) / reaches.len() as f64))?;
        let rows: Vec<_> = window.rows_of(&shared).zip(region.rows_of(&shared)).collect();
        let runs_in = |row: usize| runs_of(&cells[rows[row].0.clone()], rows[row].1.start as u32);
        take(tabulate(rows.len(), Vec::new(), runs_in).concat());
    }
    Ok(())
}

fn runs_of(cells: &[u8], mut end: u32) -> Vec<Run> {
    let run = |equal: &[u8]| {
        let start = end;
        end += equal.len() as u32;
        matches!(equal[0], VISIBLE | UNKNOWN).then_some(Run {
            start,
            end,
            is_known: equal[0] == VISIBLE,
        })
    };
    cells.chunk_by(u8::eq).filter_map(run).collect()
}

/// How many observers see each sample, or NaN if that is unknown. Only the pages that are not all zero are kept.
#[derive(Default)]
pub(super) struct Tally {
    pages: HashMap<usize, Box<[f32; PAGE]>>,
    pub observers: usize,
}

const PAGE: usize = 256;

/// The pages that some offsets fall on, each with the range of it that they take.
fn pages_of(offsets: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    (offsets.start / PAGE..offsets.end.div_ceil(PAGE)).map(move |page| {
        (page, offsets.start.saturating_sub(page * PAGE)..PAGE.min(offsets.end - page * PAGE))
    })
}

impl Tally {
    pub fn add(&mut self, runs: &[Run]) {
        self.observers += 1;
        for run in runs {
            let step = if run.is_known { 1.0 } else { f32::NAN };
            for (page, part) in pages_of(run.offsets()) {
                let counts = self.pages.entry(page).or_insert_with(|| Box::new([0.0; PAGE]));
                counts[part].iter_mut().for_each(|count| *count += step);
            }
        }
    }

    pub fn read(&self, offsets: Range<usize>, mut counts: &mut [f32]) {
        for (page, part) in pages_of(offsets) {
            let own = counts.split_off_mut(..part.len()).expect("there is room for each offset");
            own.copy_from_slice(&self.pages.get(&page).map_or(&[0.0; PAGE], |page| &**page)[part]);
        }
    }
}
