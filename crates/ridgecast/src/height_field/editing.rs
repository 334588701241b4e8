//! Edits of a field's heights, with a refit of just the part of its tree that they touch.

use super::rays::Tracer;
use super::rays::cull_ray::CullSpace;
use super::{HeightField, bounds_of};
use crate::edit::Edit;
use crate::error::Error;
use crate::limits::MAX_LATTICE_INDEX;
use crate::math::Region;
use crate::memory;

impl HeightField {
    /// Changes the ground, in time that follows the area of the edit. What of the edit lies beyond the
    /// field is left out, so one edit can be applied to each of several tiles.
    ///
    /// Gives the smallest region that holds every changed sample, or `None` if there is none.
    ///
    /// # Errors
    /// If the edit reaches off the lattice, or would take a height past the [`limits`](crate::limits).
    /// The field then stays as it was.
    pub fn edit(&mut self, edit: &Edit) -> Result<Option<Region>, Error> {
        let (whole, lattice) = (self.region(), self.lattice());
        let Some(region) =
            edit.footprint(&lattice, MAX_LATTICE_INDEX)?.and_then(|all| all.overlap(&whole))
        else {
            return Ok(None);
        };
        let mut before = memory::zeroed(region.sample_count()?)?;
        region.paste(&mut before, &whole, self.heights());
        let after = edit.applied(&lattice, region, &before)?;
        self.write(region, &after);
        self.history.record(region);
        Ok(region.of_differences(&before, &after))
    }

    /// Takes the heights of a region where it overlaps the field. They must be within the limits.
    pub(crate) fn write(&mut self, region: Region, heights: &[f32]) {
        let grid = &mut self.tracer.grid;
        if let Some(shared) = grid.region.overlap(&region) {
            grid.region.paste(&mut grid.heights, &region, heights);
            self.refit(shared);
        }
    }

    /// Turns this into another field of the same size, and reuses its memory.
    pub(crate) fn refill(&mut self, origin: [i64; 2], fill: impl FnOnce(&mut [f32])) {
        let grid = &mut self.tracer.grid;
        grid.region = Region::new(origin, grid.region.size());
        fill(&mut grid.heights);
        self.refit(self.region());
    }

    fn refit(&mut self, changed: Region) {
        let Tracer { grid, tree, space, path } = &mut self.tracer;
        let local = |index: [i64; 2]| {
            [0, 1].map(|axis| (index[axis] - grid.region.origin()[axis]) as usize)
        };
        tree.refit(grid, *path, local(changed.origin()), local(changed.last()));
        *space = CullSpace::new(grid, bounds_of(grid, tree));
    }
}
