//! Scattered objects: which of a rule's darts find ground that suits them.
//!
//! Each object is decided alone, from the recipe's ground around it. So windows agree wherever they meet.

use super::Terrain;
use super::darts::Darts;
use super::pages::PAGE_SHIFT;
use super::surface::Surface;
use crate::authoring::ScatterRule;
use crate::error::Error;
use crate::limits::{MAX_ITERATIONS, MAX_OBJECTS};
use crate::math::{Pose, Rect, Region, Vec3};
use crate::query::ObjectId;
use crate::{memory, parallel};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

/// A tree, a rock or whatever else a [`ScatterRule`] has placed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Its rule, and which of that rule's objects it is.
    pub id: ObjectId,
    /// Of its model's origin: on the ground, unless its rule lifts it.
    pub position: Vec3,
    /// Degrees counter-clockwise about z.
    pub yaw: f64,
    /// The factor by which its model is scaled.
    pub scale: f64,
}

impl Object {
    /// Where its model stands, once that is scaled.
    pub fn pose(&self) -> Pose {
        Pose::with_heading(Pose::heading(self.yaw), self.position)
    }
}

impl Terrain {
    /// The objects that the recipe's rules place in a window, ordered by their ids. The window's east and north border
    /// belong to its neighbours, so tiles that share their border samples list each object once.
    ///
    /// Edits do not change which objects there are. Objects stand on the edited ground, and vanish in its holes.
    ///
    /// # Errors
    /// If the region is empty or outside the [`limits`](crate::limits), or memory is refused.
    pub fn objects(&self, region: impl Into<Region>) -> Result<Vec<Object>, Error> {
        let region = region.into();
        self.sample_count(region)?;
        self.objects_within(&Rect::of_points(&self.lattice, 0, region))
    }

    fn objects_within(&self, rect: &Rect) -> Result<Vec<Object>, Error> {
        /// One task places about this many objects.
        const PER_TASK: f64 = 8192.0;
        let size = [0, 1].map(|axis| rect.high[axis] - rect.low[axis]);
        let most =
            |rule: &ScatterRule| (size[0] / rule.pitch() + 1.0) * (size[1] / rule.pitch() + 1.0);
        let most: f64 = self.recipe.scatter.iter().map(most).sum();
        if most > MAX_OBJECTS as f64 {
            let remedy = format!("the limit is {MAX_OBJECTS} (2^26), so work in several windows");
            return Err(Error::invalid(
                "the number of objects that the window may hold",
                most.ceil() as u64,
                remedy,
            ));
        }
        let (scatter, side) = (Scatter::new(self), (size[0] * size[1] * PER_TASK / most).sqrt());
        let counts = size
            .map(|metres| (metres / side).ceil().clamp(1.0, (most / PER_TASK).max(1.0)) as usize);
        let border = |axis: usize, number: i64| match number as usize == counts[axis] {
            true => rect.high[axis],
            false => rect.low[axis] + size[axis] * (number as f64 / counts[axis] as f64),
        };
        let lists = parallel::map(Region::from(counts).indices().collect(), |[x, y]| {
            let part = Rect {
                low: [border(0, x), border(1, y)],
                high: [border(0, x + 1), border(1, y + 1)],
            };
            let (mut placer, mut list) = (scatter.placer()?, Vec::new());
            for rule in 0..self.recipe.scatter.len() {
                placer.for_each(rule, &part, &mut |object| list.push(object))?;
            }
            Ok(list)
        });
        let lists = lists.into_iter().collect::<Result<Vec<_>, Error>>()?;
        let mut objects = memory::reserved(lists.iter().map(Vec::len).sum())?;
        objects.extend(lists.into_iter().flatten());
        objects.sort_unstable_by_key(|object: &Object| object.id);
        Ok(objects)
    }

    /// One object, unless there is none with this id, or it was removed.
    ///
    /// # Errors
    /// If memory is refused.
    pub fn object(&self, id: ObjectId) -> Result<Option<Object>, Error> {
        match id.rule() < self.recipe.scatter.len() {
            true => Scatter::new(self).placer()?.object(id, &|_| true),
            false => Ok(None),
        }
    }

    /// Removes an object, by noting it in its rule's [`removed`](ScatterRule::removed). Gives it, if it was there.
    ///
    /// # Errors
    /// If memory is refused.
    pub fn remove_object(&mut self, id: ObjectId) -> Result<Option<Object>, Error> {
        let object = self.object(id)?;
        if object.is_some() {
            Arc::make_mut(&mut self.recipe).scatter[id.rule()].removed.insert(id.cell());
        }
        Ok(object)
    }
}

/// What all placing on one state of a terrain shares.
pub(crate) struct Scatter<'a> {
    terrain: &'a Terrain,
    /// `None` if that is the terrain itself.
    unedited: Option<Terrain>,
    darts: Vec<Darts>,
}

/// A row of wet samples: its index, and those of its first and last column.
type WetRun = [i64; 3];

/// Places objects on one thread.
pub(crate) struct Placer<'a> {
    scatter: &'a Scatter<'a>,
    ground: &'a Terrain,
    surface: Surface<'a>,
    /// The wet samples around squares of ground, by the power of two of the reach in cells, and the square's index.
    waters: FxHashMap<(u32, [i64; 2]), Vec<WetRun>>,
}

impl<'a> Scatter<'a> {
    pub fn new(terrain: &'a Terrain) -> Self {
        let (recipe, unedited) =
            (&terrain.recipe, (!terrain.changes.is_empty()).then(|| terrain.without_edits()));
        Self {
            terrain,
            unedited,
            darts: recipe.scatter.iter().map(|rule| Darts::new(recipe.seed, rule)).collect(),
        }
    }

    pub fn placer(&self) -> Result<Placer<'_>, Error> {
        let ground = self.unedited.as_ref().unwrap_or(self.terrain);
        Ok(Placer {
            scatter: self,
            ground,
            surface: ground.surface()?,
            waters: FxHashMap::default(),
        })
    }
}

impl Placer<'_> {
    /// Visits the objects of one rule that a rectangle [holds](Rect::holds).
    pub fn for_each(
        &mut self,
        rule: usize,
        rect: &Rect,
        visit: &mut dyn FnMut(Object),
    ) -> Result<(), Error> {
        for cell in self.scatter.darts[rule].cells_under(rect).iter().flat_map(Region::indices) {
            let id = ObjectId::of_valid(rule, cell);
            self.object(id, &|position| rect.holds(position))?.into_iter().for_each(&mut *visit);
        }
        Ok(())
    }

    fn object(
        &mut self,
        id: ObjectId,
        is_wanted: &dyn Fn([f64; 2]) -> bool,
    ) -> Result<Option<Object>, Error> {
        let (scatter, index, cell) = (self.scatter, id.rule(), id.cell());
        let (rule, darts) = (&scatter.terrain.recipe.scatter[index], &scatter.darts[index]);
        let Some(position @ [x, y]) = darts.position(cell).filter(|&position| is_wanted(position))
        else {
            return Ok(None);
        };
        if rule.removed.contains(&cell)
            || !self.suits(index, cell, position)?
            || self.is_crowded(index, position)?
        {
            return Ok(None);
        }
        let [_, turn, size] = darts.draws(cell);
        let [yaw, scale] = [(rule.yaw, turn), (rule.scale, size)]
            .map(|([least, most], share)| least + (most - least) * share);
        let on_ground =
            |z: f64| Object { id, position: Vec3::new(x, y, z + rule.lift * scale), yaw, scale };
        Ok(scatter.terrain.height_at(position).map(on_ground))
    }

    /// Whether a dart of an earlier rule is too near, on ground that suits it. A removed object still counts, or
    /// another would appear in its place.
    fn is_crowded(&mut self, index: usize, position: [f64; 2]) -> Result<bool, Error> {
        let (scatter, near) = (self.scatter, Rect::at(position));
        let rules = &scatter.terrain.recipe.scatter;
        for (earlier, darts) in scatter.darts[..index].iter().enumerate() {
            let spacing = rules[index].spacing.min(rules[earlier].spacing);
            for cell in darts.cells_under(&near.grown(spacing)).iter().flat_map(Region::indices) {
                if let Some(other) =
                    darts.position(cell).filter(|&other| near.distance_to(other) < spacing)
                    && self.suits(earlier, cell, other)?
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The cheaper conditions come first.
    fn suits(&mut self, index: usize, cell: [i64; 2], position: [f64; 2]) -> Result<bool, Error> {
        let (ground, within) =
            (self.ground, |value: f64, [least, most]: [f64; 2]| least <= value && value <= most);
        let rule = &ground.recipe.scatter[index];
        let is_at_its_height =
            ground.height_at(position).is_some_and(|height| within(height, rule.height));
        let Some(point) = is_at_its_height.then(|| self.surface.at(position)).flatten() else {
            return Ok(false);
        };
        let weight: f32 = rule.materials.iter().map(|&material| point.weight(material)).sum();
        let is_wet = self.surface.has_land && !point.water.surface.is_nan();
        Ok((rule.materials.is_empty() || self.scatter.darts[index].draws(cell)[0] < weight.into())
            && is_wet == rule.is_submerged
            && within(point.slope().into(), rule.slope)
            && !ground
                .steps
                .as_ref()
                .is_some_and(|steps| steps.clear(position, 0.5 * rule.spacing))
            && (is_wet
                || rule.water == [0.0, f64::INFINITY]
                || within(self.distance_to_water(position, rule.water_reach())?, rule.water)))
    }

    /// The distance to the nearest wet sample, or some greater one than `reach`.
    fn distance_to_water(&mut self, position: [f64; 2], reach: f64) -> Result<f64, Error> {
        /// A longer reach is measured on a coarser level, of which it spans no more than 2 to this power cells.
        const FINEST_SHIFT: u32 = 8;
        let (ground, lattice) = (self.ground, &self.ground.lattice);
        let span = (reach * ground.cells_per_metre).min(ground.max_index() as f64) as u64 + 2;
        let span = span.next_power_of_two().ilog2().min(MAX_ITERATIONS + FINEST_SHIFT);
        let level = span.saturating_sub(FINEST_SHIFT);
        let place =
            [0, 1].map(|axis| lattice.place(axis, position[axis]) / f64::from(1u32 << level));
        let (cells, shift) = (1 << (span - level), (span - level).max(PAGE_SHIFT));
        let square = place.map(|at| at.floor() as i64 >> shift);
        let runs = match self.waters.entry((span, square)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let (own, mut runs) = (Region::square(square, shift), Vec::<WetRun>::new());
                let around = Region::new(
                    own.origin().map(|at| at - cells),
                    own.size().map(|side| side + 2 * cells as usize),
                );
                let water = ground.water_over(level, around, &ground.at_level(level, around)?)?;
                for ([x, y], _) in around
                    .indices()
                    .zip(water)
                    .filter(|(_, water)| self.surface.has_land && !water.surface.is_nan())
                {
                    match runs.last_mut() {
                        Some([row, _, last]) if *row == y && *last + 1 == x => *last = x,
                        _ => runs.push([y, x, x]),
                    }
                }
                slot.insert(runs)
            }
        };
        let nearest = |&[row, first, last]: &WetRun| {
            [(place[0].round() as i64).clamp(first, last), row].map(|at| at << level)
        };
        Ok(runs
            .iter()
            .map(|run| Rect::at(position).distance_to(lattice.position(nearest(run))))
            .fold(f64::INFINITY, f64::min))
    }
}
