//! The recipe's steps on a terrain: they lie on the generated ground, and under the edits.

use super::Terrain;
use super::pages::{PAGE_SHIFT, Samples};
use crate::authoring::Step;
use crate::error::Error;
use crate::fractal::pyramid::PatchPyramid;
use crate::limits::MAX_STEPS;
use crate::math::{Rect, Region};
use crate::parallel::for_each_chunk;
use crate::revision::Revision;
use crate::steps::{Replay, Steps, union};
use std::sync::Arc;

impl Terrain {
    /// Adds a step to the end of the recipe, in time that follows the number of steps and not their size. It acts on
    /// edited ground too, but a road or polygon takes its heights from the ground without edits.
    ///
    /// Gives a region that holds every changed sample, or `None` if the step is off the lattice.
    ///
    /// # Errors
    /// If a field of the step is outside its documented range or the [`limits`](crate::limits). The terrain then stays
    /// as it was.
    pub fn add_step(&mut self, step: impl Into<Step>) -> Result<Option<Region>, Error> {
        self.push_step(step.into())
    }

    fn push_step(&mut self, step: Step) -> Result<Option<Region>, Error> {
        step.validate()?;
        let index = self.recipe.steps.len();
        crate::error::check_range("the number of steps", index + 1, 0..=MAX_STEPS)?;
        let mut recipe = Arc::new((*self.recipe).clone());
        Arc::make_mut(&mut recipe).steps.push(step);
        let steps = Steps::new(&recipe, self.lattice, self.bounds.whole, self.steps.as_deref())?
            .map(Arc::new);
        let changed =
            steps.as_ref().and_then(|steps| steps.latest.samples(&self.lattice, self.max_index()));
        (self.recipe, self.steps) = (recipe, steps);
        if let (Some(changed), Some(replay)) = (changed, self.replay()) {
            let mut pages = Vec::new();
            self.changes.for_each_page(changed, &mut |square, page| {
                let mut both = [page.original, page.heights];
                both.iter_mut().for_each(|heights| replay.apply(index, 0, square, heights));
                pages.push((square.origin().map(|at| at >> PAGE_SHIFT), both));
            });
            let changes = Arc::make_mut(&mut self.changes);
            pages
                .iter()
                .for_each(|(page, [original, heights])| changes.replace(*page, *original, heights));
            changes.revise_for_a_step(changed);
        }
        self.update_height_range();
        Ok(changed)
    }

    pub(super) fn update_height_range(&mut self) {
        let unedited = self.steps.as_ref().map_or(self.bounds.whole, |steps| steps.range);
        self.height_range = self.changes.whole_range().into_iter().fold(unedited, union);
    }

    /// The terrain as its recipe gives it, with the same cache.
    pub(super) fn without_edits(&self) -> Self {
        let mut terrain = Self { changes: Arc::new(self.changes.without_pages()), ..self.clone() };
        terrain.update_height_range();
        terrain
    }

    /// Names the state of the heights.
    pub(crate) fn revision(&self) -> Revision {
        self.changes.history.current
    }

    /// The regions that edits and steps have changed since then, if that is a recent revision of this terrain.
    pub(crate) fn changes_since(&self, older: Revision) -> Option<Vec<Region>> {
        if older == self.revision() { Some(Vec::new()) } else { self.changes.history.since(older) }
    }

    #[inline]
    pub(super) fn replay(&self) -> Option<Replay<'_>> {
        Some(Replay { steps: self.steps.as_deref()?, plan: &self.plan, path: self.path })
    }

    /// Whether a step may change a sample of the region, or one within `cells` of it.
    pub(super) fn steps_reach(&self, region: Region, cells: f64) -> bool {
        let rect =
            || Rect::of_points(&self.lattice, 0, region).grown(cells * self.lattice.cell_size()[0]);
        self.steps.as_ref().is_some_and(|steps| steps.reach(&rect()))
    }

    /// Applies the steps to generated heights, on the calling thread.
    #[inline]
    pub(super) fn replay_on(&self, region: Region, heights: &mut [f32]) {
        if let Some(replay) = self.replay() {
            replay.apply(0, 0, region, heights);
        }
    }

    /// The same for points of any level, on all threads if they are many.
    pub(super) fn replay_in_bands(&self, level: u32, points: Region, heights: &mut [f32]) {
        const ROWS: usize = 192;
        let Some(replay) = self.replay() else { return };
        let ([west, _], [width, _]) = (points.origin(), points.size());
        for_each_chunk(heights, width.saturating_mul(ROWS), |first, band| {
            let south = points.last()[1] + 1 - ((first + band.len()) / width) as i64;
            replay.apply(0, level, Region::new([west, south], [width, band.len() / width]), band);
        });
    }

    /// Turns generated heights into the terrain's.
    #[inline]
    pub(super) fn finish(&self, region: Region, heights: &mut [f32]) {
        self.replay_on(region, heights);
        self.changes.paste(region, heights);
    }

    /// As [`unedited_page`](Self::unedited_page), with the steps.
    pub(super) fn stepped_page(
        &self,
        pyramid: &mut PatchPyramid,
        index: [i64; 2],
        in_demand: bool,
        page: &mut Samples,
    ) -> bool {
        let is_had = self.unedited_page(pyramid, index, in_demand, page);
        if is_had {
            self.replay_on(Region::square(index, PAGE_SHIFT), page);
        }
        is_had
    }
}
