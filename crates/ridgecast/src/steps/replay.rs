//! Applies the steps to windows of generated heights, block by block.

use super::Steps;
use super::earthworks::{Earthworks, Frontage};
use super::profile::Section;
use super::shapes::{Edge, PlacedStamp, edges_of, fade, mix, range_of, signed_distance};
use crate::authoring::{Action, Level};
use crate::edit::{Stroke, Tool};
use crate::fractal::plan::Plan;
use crate::fractal::pyramid::PatchPyramid;
use crate::limits::MAX_LATTICE_INDEX;
use crate::math::{Lattice, Rect, Region};
use crate::simd::SimdPath;
use std::cell::Cell;

/// A window is halved until it is no wider than this, or no step reaches it.
const BLOCK_SIDE: usize = 24;
/// A polygon's level is the mean of the ground at no more than this many corners.
const MOST_CORNERS: usize = 64;

/// The steps, and the ground that they lie on.
#[derive(Clone, Copy)]
pub(crate) struct Replay<'a> {
    pub steps: &'a Steps,
    pub plan: &'a Plan,
    pub path: SimdPath,
}

/// What a step must take from the ground before it can act: a section of its profile, or its level.
type Need = (usize, Section);

/// Gets a cell's samples, a place within it, and the pieces that lie on it.
type CellWork<'a> = dyn FnMut(Region, [f64; 2], &[u32]) + 'a;

/// Some points of a level, within a window of their heights.
struct Block<'a> {
    lattice: &'a Lattice,
    level: u32,
    points: Region,
    window: Region,
    heights: &'a mut [f32],
}

impl Block<'_> {
    fn rect(&self) -> Rect {
        Rect::of_points(self.lattice, self.level, self.points)
    }

    /// Calls `change` with the lattice index and the height of each point.
    #[inline(always)]
    fn for_each(&mut self, mut change: impl FnMut([i64; 2], &mut f32)) {
        let ([west, south], [width, rows]) = (self.points.origin(), self.points.size());
        for y in south..south + rows as i64 {
            for (x, height) in
                (west..).zip(&mut self.heights[self.window.offset([west, y])..][..width])
            {
                change([x << self.level, y << self.level], height);
            }
        }
    }

    /// Replaces each height by what `change` gives for its position. Holes stay.
    fn change(&mut self, change: &dyn Fn([f64; 2], f64) -> f64) {
        let lattice = self.lattice;
        self.for_each(|index, height| {
            if !height.is_nan() {
                let new = change(lattice.position(index), f64::from(*height)) as f32;
                *height = if new.is_nan() { f32::NAN } else { new + 0.0 };
            }
        });
    }

    fn range(&self) -> [f64; 2] {
        range_of(self.points.indices().map(|point| &self.heights[self.window.offset(point)])).0
    }
}

impl Replay<'_> {
    /// Applies the steps from `first` on to the heights of some points of a level, north row first.
    pub fn apply(&self, first: usize, level: u32, points: Region, heights: &mut [f32]) {
        self.apply_within(
            first,
            &mut Block { lattice: &self.steps.lattice, level, points, window: points, heights },
        );
    }

    fn apply_within(&self, first: usize, block: &mut Block<'_>) {
        let (points, rect) = (block.points, block.rect());
        let axis = usize::from(points.size()[1] > points.size()[0]);
        if points.size()[axis] <= BLOCK_SIDE {
            self.steps.with_pieces(&rect, |pieces| {
                pieces.retain(|&piece| self.steps.step_of(piece) >= first);
                self.prepare(pieces, &rect);
                self.replay(pieces, block, true);
            });
        } else if self.steps.reach(&rect) {
            let (mut origin, mut size) = (points.origin(), points.size());
            for part in [size[axis] / 2, size[axis].div_ceil(2)] {
                size[axis] = part;
                block.points = Region::new(origin, size);
                self.apply_within(first, block);
                origin[axis] += part as i64;
            }
        }
    }

    /// Takes from the ground all that some pieces need to act on a rectangle.
    ///
    /// That ground may have earlier steps on it, with needs of their own. They wait on a list and not on the call
    /// stack, since a chain of roads that each start on the one before may be very long.
    pub(super) fn prepare(&self, pieces: &[u32], rect: &Rect) {
        let mut waiting = Vec::new();
        self.list_needs(pieces, rect, &mut waiting);
        if !waiting.is_empty() {
            let mut pyramid = Box::<PatchPyramid>::default();
            while let Some(&need) = waiting.last() {
                if self.meet(need, &mut pyramid, &mut waiting).is_some() {
                    waiting.pop();
                }
            }
        }
    }

    fn list_needs(&self, pieces: &[u32], rect: &Rect, needs: &mut Vec<Need>) {
        let steps = self.steps;
        for &piece in pieces {
            let (step, span) = (steps.step_of(piece), steps.pieces[piece as usize].span as usize);
            let mut add = |section| {
                needs.extend((needs.last() != Some(&(step, section))).then_some((step, section)))
            };
            if let Some((_, works)) = steps.earthworks(step) {
                works
                    .frontages(span, rect)
                    .flat_map(|frontage| works.profile.missing_within(frontage.stretch))
                    .for_each(add);
            } else if let Action::Level(level) = &steps.recipe.steps[step].action
                && self.level_of(step, level).is_none()
            {
                add([0; 2]);
            }
        }
    }

    pub(super) fn level_of(&self, step: usize, level: &Level) -> Option<f64> {
        level.height.or(self.steps.works[step].level.get().copied())
    }

    /// Meets a need, or adds those of earlier steps to the list and gives `None`.
    fn meet(
        &self,
        (step, section): Need,
        pyramid: &mut PatchPyramid,
        waiting: &mut Vec<Need>,
    ) -> Option<()> {
        let (steps, work) = (self.steps, &self.steps.works[step]);
        let allowed = |height: f64| height.clamp(work.effect.toward[0], work.effect.toward[1]);
        if let Some((road, works)) = steps.earthworks(step) {
            return works.profile.fit(section, &mut |chainages| {
                let positions: Vec<_> =
                    chainages.iter().map(|&at| works.alignment.position_at(at)).collect();
                let ground = self.survey(step, &positions, pyramid, waiting)?.into_iter();
                Some(
                    ground
                        .map(|height| {
                            allowed(height.max(road.lowest.unwrap_or(height)) - road.depth)
                        })
                        .collect(),
                )
            });
        }
        if let (Action::Level(Level { points, .. }), None) =
            (&steps.recipe.steps[step].action, work.level.get())
        {
            let corners: Vec<_> =
                points.iter().copied().step_by(points.len().div_ceil(MOST_CORNERS)).collect();
            let ground = self.survey(step, &corners, pyramid, waiting)?;
            let _ = work.level.set(allowed(ground.iter().sum::<f64>() / ground.len() as f64));
        }
        Some(())
    }

    /// The heights that a step finds at some positions. It sees no holes. A ditch does not see earlier ditches either,
    /// so that they join at one depth.
    fn survey(
        &self,
        step: usize,
        positions: &[[f64; 2]],
        pyramid: &mut PatchPyramid,
        waiting: &mut Vec<Need>,
    ) -> Option<Vec<f64>> {
        let (steps, lattice, before) = (self.steps, &self.steps.lattice, waiting.len());
        let is_ditch = |step: usize| matches!(steps.recipe.steps[step].action, Action::Ditch(_));
        let most = (MAX_LATTICE_INDEX >> steps.recipe.level_of_detail) as f64 - 1.0;
        let with_cell = |position: [f64; 2], work: &mut CellWork<'_>| {
            let place = [0, 1].map(|axis| lattice.place(axis, position[axis]).clamp(-most, most));
            let cell = Region::square(place.map(|at| at.floor() as i64), 0);
            steps.with_pieces(&Rect::of_points(lattice, 0, cell), |pieces| {
                let is_seen = |other: usize| other < step && !(is_ditch(step) && is_ditch(other));
                pieces.retain(|&piece| is_seen(steps.step_of(piece)));
                work(cell, place.map(|at| at - at.floor()), pieces);
            });
        };
        for &position in positions {
            with_cell(position, &mut |cell, _, pieces| {
                self.list_needs(pieces, &Rect::of_points(lattice, 0, cell), waiting)
            });
        }
        (waiting.len() == before).then_some(())?;
        let mut found = Vec::with_capacity(positions.len());
        for &position in positions {
            with_cell(position, &mut |cell, [east, north], pieces| {
                let mut heights = [0.0; 4];
                pyramid.fill(self.plan, self.path, cell, &mut heights);
                self.replay(
                    pieces,
                    &mut Block {
                        lattice,
                        level: 0,
                        points: cell,
                        window: cell,
                        heights: &mut heights,
                    },
                    false,
                );
                let [north_west, north_east, south_west, south_east] = heights.map(f64::from);
                found.push(mix(
                    mix(south_west, south_east, east),
                    mix(north_west, north_east, east),
                    north,
                ));
            });
        }
        Some(found)
    }

    /// The pieces must be [prepared](Self::prepare) for the block.
    fn replay(&self, pieces: &[u32], block: &mut Block<'_>, cuts_holes: bool) {
        let steps = self.steps;
        for (step, own) in steps.by_step(pieces) {
            if let Some((_, works)) = steps.earthworks(step) {
                self.lay_road(works, own, block);
                continue;
            }
            match &steps.recipe.steps[step].action {
                Action::Edit(edit) => self.edit(&edit.0, block, cuts_holes),
                Action::Level(level) => {
                    let height = self.level_of(step, level).expect("the step is prepared");
                    self.level(level, height, block);
                }
                Action::Stamp(stamp) => {
                    let stamp = PlacedStamp::new(stamp);
                    block.change(&|position, old| stamp.height(position, old));
                }
                Action::Road(_) | Action::Ditch(_) | Action::Area(_) => {}
            }
        }
    }

    fn edit(&self, tool: &Tool, block: &mut Block<'_>, cuts_holes: bool) {
        match *tool {
            Tool::Brush { stroke: Stroke::Hole, .. } if !cuts_holes => {}
            Tool::Brush { centre, radius, stroke } => {
                // A coarse vertex is a hole only if all the ground that it stands for is one.
                let is_coarse_hole = stroke == Stroke::Hole && block.level > 0;
                let radius = radius
                    - if is_coarse_hole {
                        self.steps.margin * f64::from(1u32 << (block.level - 1))
                    } else {
                        0.0
                    };
                block.change(&|position, old| match super::alignment::distance(centre, position) {
                    distance if distance <= radius => stroke.height(old, distance, radius),
                    _ => old,
                });
            }
            Tool::Stamp { region, ref heights } => {
                let cuts_holes = cuts_holes && block.level == 0;
                block.for_each(|index, height| {
                    if region.contains(&Region::new(index, [1, 1])) {
                        match heights[region.offset(index)] {
                            new if !new.is_nan() => *height = new + 0.0,
                            _ if cuts_holes => *height = f32::NAN,
                            _ => {}
                        }
                    }
                });
            }
        }
    }

    fn lay_road(&self, works: &Earthworks, pieces: &[u32], block: &mut Block<'_>) {
        thread_local! {
            static FRONTAGES: Cell<Vec<Frontage>> = const { Cell::new(Vec::new()) };
        }
        let (mut near, rect) = (FRONTAGES.take(), block.rect());
        near.clear();
        near.extend(pieces.iter().flat_map(|&piece| {
            works.frontages(self.steps.pieces[piece as usize].span as usize, &rect)
        }));
        if !near.is_empty() {
            let range = block.range();
            near.retain(|frontage| !works.spares(frontage, range));
        }
        if !near.is_empty() {
            block.change(&|position, old| works.height(&near, position, old));
        }
        FRONTAGES.set(near);
    }

    fn level(&self, level: &Level, height: f64, block: &mut Block<'_>) {
        thread_local! {
            static EDGES: Cell<Vec<Edge>> = const { Cell::new(Vec::new()) };
        }
        let (mut near, margin) = (EDGES.take(), self.steps.margin);
        let rect = block.rect().grown(2.0 * margin + level.blend);
        near.clear();
        near.extend(edges_of(&level.points).filter(|&[from, to]| {
            from[1].min(to[1]) <= rect.high[1] && from[1].max(to[1]) >= rect.low[1]
        }));
        block.change(&|position, old| {
            mix(
                old,
                height,
                fade(signed_distance(near.iter().copied(), position) - margin, level.blend),
            )
        });
        EDGES.set(near);
    }
}
